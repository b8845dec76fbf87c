// Generated from schema/page/ by `UPDATE_GENERATED=1 cargo test --lib`. Do not edit.

/**
 * The answer to the board's poll, when the board has changed.
 * @typedef {object} BoardUpdate
 * @property {string} version Changes whenever `list` does.
 * @property {string} title The title of the browser's tab.
 * @property {string} list The markup of every project's reviews.
 */

/**
 * The size of one file's change, and its moved lines.
 * @typedef {object} FileOutline
 * @property {string} path As the page has it.
 * @property {number} added How many lines were added.
 * @property {number} removed How many lines were removed.
 * @property {Array<MovedLines>} moved Those of them that only moved.
 */

/**
 * The threads and the viewed mark of one file.
 * @typedef {object} FileState
 * @property {string} mark Changes whenever the file has to be drawn again.
 * @property {number} open How many of its threads are open.
 * @property {number} findings How many of its findings nobody has accepted or set aside.
 * @property {boolean} viewed Whether the reviewer has marked it as viewed.
 * @property {boolean} needed Whether its threads call for a section, even if the file is not in the comparison.
 */

/**
 * Where a file is that the page does not show.
 * @typedef {object} FoundFile
 * @property {boolean} is_in_change False if it is a file of the project that the change leaves alone.
 */

/**
 * A comment or a reply. A thread has the id of its comment.
 * @typedef {string} MessageId
 */

/**
 * A run of lines that was removed in one place, and added in another.
 * @typedef {object} MovedLines
 * @property {string} side `old` where it was removed, and `new` where it was added.
 * @property {number} line The number of its first line.
 * @property {number} length How many lines it has.
 * @property {number} other_file The index, in the outline, of the file with its other end.
 * @property {number} other_line The number of the first line there.
 */

/**
 * What takes a diff of every file to know.
 * @typedef {object} PageOutline
 * @property {Array<FileOutline>} files The files that changed.
 * @property {boolean} is_partial Whether some are left out, because the change is too large or they cannot be read.
 */

/**
 * The markup that a poll replaces. Each field is named after the id of its element.
 * @typedef {object} PageParts
 * @property {string} status The badges in the header.
 * @property {string} rounds The toolbar's choice of rounds.
 * @property {string} picker The toolbar's picker of commits.
 * @property {string} notices The notices above the files.
 * @property {string} step The message of the one commit that is shown.
 * @property {string} description The agent's description.
 * @property {string} stack The reviews that this one is stacked on.
 * @property {string} policy The policy's checklist.
 * @property {string} checks The latest run of each check.
 * @property {string} commits The list of commits.
 * @property {string} thread_counts How many threads have each status.
 * @property {string} timeline What has happened in the review.
 * @property {string} discussion The threads on the whole review.
 */

/**
 * What a review's page knows about the review. It comes with the page, and again with each poll.
 * @typedef {object} PageState
 * @property {string} version Changes whenever anything that the page shows does, apart from the files on disk.
 * @property {string} name The review's name.
 * @property {string} title The title of the browser's tab.
 * @property {number} drafts How many drafts this reviewer has.
 * @property {string | null} newer The banner's text, if there is newer content than the page shows.
 * @property {string} guide Changes whenever the guide does. A page keeps the order that it was loaded with.
 * @property {boolean} has_new_commits Whether other commits hold the same change now. A `refresh` then records them.
 * @property {Array<[string, FileState]>} files By path, the files that have threads, a verdict or a viewed mark.
 * @property {Array<ThreadState>} threads In the order of the page.
 * @property {PageParts | null} [parts] Sent only in answer to a poll, since a new page has this markup already.
 */

/**
 * What the page needs in order to find a thread that is not drawn.
 * @typedef {object} ThreadState
 * @property {MessageId} id The id of its comment.
 * @property {string | null} path Null for a thread on the whole review.
 * @property {boolean} open Whether it is unresolved, or has a draft in it.
 * @property {boolean} answered Whether the author's agent wrote its last reply, and the reviewer has yet to deal with that.
 * @property {boolean} finding Whether it is a finding that nobody has accepted or set aside.
 */

export {};
