// Generated from schema/page/ by `UPDATE_GENERATED=1 cargo test --lib`. Do not edit.

/**
 * The answer to the board's poll, when the board has changed.
 * @typedef {object} BoardUpdate
 * @property {string} version Changes whenever `list` does.
 * @property {string} title The title of the browser's tab.
 * @property {string} list The markup of every project's reviews.
 */

/**
 * The threads and the viewed mark of one file.
 * @typedef {object} FileState
 * @property {string} mark Changes whenever the file has to be drawn again.
 * @property {number} open How many of its threads are open.
 * @property {boolean} viewed Whether the reviewer has marked it as viewed.
 * @property {boolean} needed Whether its threads call for a section, even if the file is not in the comparison.
 */

/**
 * A comment or a reply. A thread has the id of its comment.
 * @typedef {string} MessageId
 */

/**
 * The markup that a poll replaces. Each field is named after the id of its element.
 * @typedef {object} PageParts
 * @property {string} status The badges in the header.
 * @property {string} notices The notices above the files.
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
 * @property {boolean} answered Whether it is unresolved and an agent wrote its last reply.
 */

export {};
