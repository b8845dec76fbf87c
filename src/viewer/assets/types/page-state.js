// Generated from the schemas by `UPDATE_GENERATED=1 cargo test --lib`. Do not edit.

/**
 * The answer to `GET /api/reviews`.
 * @typedef {object} ApiInbox
 * @property {Array<InboxReview>} reviews Those under way, the most urgent first. Then the 50 that landed last, the latest first.
 */

/**
 * The answer to `GET /api/news`.
 * @typedef {object} ApiNews
 * @property {number} cursor Send this as `after` the next time.
 * @property {Array<NewsEvent>} events Those after `after`, oldest first. Without it, none.
 * @property {string} inbox Changes whenever the inbox does.
 * @property {string | null} review Changes whenever the review `review` does, with its drafts. Null if it is gone, or none is named.
 */

/**
 * The answer to the inbox's poll, when the inbox has changed.
 * @typedef {object} BoardUpdate
 * @property {string} projects The options of the form's choice of a project.
 * @property {string} version Changes whenever `list` or `projects` does.
 * @property {string} title The title of the browser's tab.
 * @property {string} list The markup of every project's reviews.
 */

/**
 * The latest run of one check.
 * @typedef {object} Check
 * @property {string} name
 * @property {string} command The program and its arguments, quoted as for a shell.
 * @property {boolean} passed
 * @property {boolean} current Whether it was run on the change as that is now.
 */

/**
 *
 * @typedef {"needs_you" | "answer"} EventKind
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
 * One review in the inbox.
 * @typedef {object} InboxReview
 * @property {string} id
 * @property {string} name
 * @property {State} state For the person whom git names as the author in that repository.
 * @property {string} turn Why it is in that state, in a few words for people.
 * @property {boolean} changes_requested Whether a veto blocks it.
 * @property {Kind} kind
 * @property {string} url
 * @property {string} project The name of its repository, with that of its linked worktree.
 * @property {string} root The top folder of its home, or else of the repository's main checkout.
 * @property {string | null} author The name of whoever started it. Null if it cannot be read.
 * @property {number} round
 * @property {string | null} snapshot The latest.
 * @property {number} files
 * @property {number | null} added Lines. Null if they were not counted.
 * @property {number | null} removed
 * @property {number} open_threads
 * @property {Array<Check>} checks
 * @property {boolean} agent_waiting
 * @property {string | null} waiting_since Since when an agent in this repository has waited for this verdict.
 * @property {boolean} agent_working Whether its agent is in a turn, at whose end a hook will give it any feedback.
 * @property {string | null} resume_command If nobody listens, the shell command that opens the agent's conversation again. Else null.
 * @property {boolean} shared
 * @property {boolean} unsent Whether a remote lacks a part of it.
 * @property {ObjectId | null} landed The commit of the base that took its change.
 * @property {LandingState | null} landed_as How that landing stands, as `suikou audit` says it. Null if it has not landed.
 * @property {string} updated
 */

/**
 *
 * @typedef {"file_selection" | "git_diff" | "worktree" | "document"} Kind
 */

/**
 * How a change stands that has landed.
 * @typedef {"approved" | "vetoed" | "edited" | "unapproved" | "unreviewed"} LandingState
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
 * Something that the reviewer should be called for.
 * @typedef {object} NewsEvent
 * @property {EventKind} event Later versions may add kinds.
 * @property {string} review_id
 * @property {string} name
 * @property {string} url The place to go to. It holds no secret.
 * @property {MessageId | null} thread For an answer, its thread.
 * @property {number} number It grows with each event, even across restarts.
 */

/**
 *
 * @typedef {string} ObjectId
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
 * @property {string} coverage How many of the new lines ran.
 * @property {string} flags The list "Look here".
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
 * @property {number} picture_bytes The most bytes that a picture in a message may have.
 * @property {string | null} newer The banner's text, if there is newer content than the page shows.
 * @property {boolean} is_plan Whether an agent in plan mode needs a verdict on the latest version before it can go on.
 * @property {string} guide Changes whenever the guide does. A page keeps the order that it was loaded with.
 * @property {boolean} has_new_commits Whether other commits hold the same change now. A `refresh` then records them.
 * @property {Array<[string, FileState]>} files By path, the files that have threads, a verdict, a viewed mark, flags or coverage.
 * @property {Array<ThreadState>} threads In the order of the page.
 * @property {PageParts | null} [parts] Sent only in answer to a poll, since a new page has this markup already.
 */

/**
 * Where a review stands, for one person. A list shows them in this order.
 * @typedef {"needs_you" | "with_author" | "with_others" | "approved" | "landed"} State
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
