// Generated from the schemas by `UPDATE_GENERATED=1 cargo test --lib`. Do not edit.

/**
 * A file that has changed, or has threads.
 * @typedef {object} ApiFile
 * @property {string} path
 * @property {string | null} old_path
 * @property {FileStatus | null} status Null if there is nothing to compare it with, or it is the same on both sides.
 * @property {Mode | null} old_mode What it is on each side, or null where it does not exist. Its bytes do not show a change of this.
 * @property {Mode | null} new_mode
 * @property {boolean} too_large
 * @property {boolean | null} viewed Null if it is no part of the snapshot, and so cannot be marked.
 */

/**
 * The answer to `GET /api/reviews/<id>/files`.
 * @typedef {object} ApiFiles
 * @property {string} snapshot The snapshot that these files are of.
 * @property {number} round
 * @property {string | null} since The snapshot that it is compared with. Null for the whole change.
 * @property {string | null} last_reviewed The snapshot of this reviewer's last submission.
 * @property {number | null} unviewed How many files of the whole change are not marked as viewed. Null if this reviewer has marked none.
 * @property {Array<ApiFile>} files In the order of the page.
 * @property {Array<ApiFlag>} flags The most serious first.
 */

/**
 * A fact about the change that is worth a glance.
 * @typedef {object} ApiFlag
 * @property {string} id It changes with the flagged code. The action `tick` takes it.
 * @property {FlagKind} kind
 * @property {string | null} path Null if it is about a check. It need not be one of `files`.
 * @property {Side} side
 * @property {number | null} line Counted from 1. Null if it is about no line.
 * @property {string} message One sentence, with code between backticks.
 * @property {string | null} before The code or the command as it was and as it is, where that matters.
 * @property {string | null} after
 * @property {boolean} ticked Whether this reviewer has ticked it off.
 */

/**
 * The answer to `GET /api/reviews`.
 * @typedef {object} ApiInbox
 * @property {Array<InboxReview>} reviews Those under way, the most urgent first. Then the 50 that landed last, the latest first.
 */

/**
 * A comment or a reply.
 * @typedef {object} ApiMessage
 * @property {MessageId} id
 * @property {Role} author
 * @property {string} author_name
 * @property {string} body Markdown.
 * @property {string} time
 * @property {boolean} draft
 * @property {boolean} deleted
 * @property {boolean} editable Whether this reviewer may edit and delete it.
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
 * A thread, with this reviewer's drafts in it.
 * @typedef {object} ApiThread
 * @property {MessageId} id
 * @property {string | null} path Null for a thread on the review.
 * @property {Side | null} side The side and the lines are null unless it stands on lines.
 * @property {number | null} start_line
 * @property {number | null} end_line
 * @property {boolean} outdated Whether the lines that it was written on are gone. It stands on what took their place.
 * @property {string | null} quote The lines that it was written on.
 * @property {CritiqueType} critique_type
 * @property {boolean} resolved
 * @property {boolean} draft Whether nothing in it is published.
 * @property {boolean} finding Whether it is a finding that nobody has accepted.
 * @property {boolean} awaits_agent Whether it has a question that the agent has yet to answer.
 * @property {OnDisk | null} on_disk Where an open thread stands in the working file, if there is one.
 * @property {Array<ApiMessage>} messages The comment, and then the replies.
 */

/**
 * The answer to `GET /api/reviews/<id>/threads`.
 * @typedef {object} ApiThreads
 * @property {string} snapshot The snapshot that the lines are of.
 * @property {Array<ApiThread>} threads
 */

/**
 *
 * @typedef {object} Blocker
 * @property {BlockerKind} kind
 * @property {string} message
 */

/**
 * Later versions may add kinds. Every kind blocks.
 * @typedef {"no_approval" | "veto" | "edits_pending" | "content_changed" | "content_unknown" | "unreadable_record" | "approvals" | "rule" | "check" | "open_thread" | "unsigned" | "policy"} BlockerKind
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
 * What a comment asks of the agent.
 * @typedef {"fix_required" | "needs_answer" | "note"} CritiqueType
 */

/**
 *
 * @typedef {"needs_you" | "answer"} EventKind
 */

/**
 *
 * @typedef {object} FileState
 * @property {string} path
 * @property {boolean} viewed
 */

/**
 * What a change does to a file.
 * @typedef {"added" | "modified" | "deleted" | "renamed"} FileStatus
 */

/**
 * What a flag is about. The most serious kind comes first.
 * @typedef {"test_removed" | "assertion_changed" | "check_retried" | "check_silenced" | "rules_changed" | "unasked_edit" | "leftover_use" | "not_run" | "dependency_added" | "only_in_history"} FlagKind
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
 * What kind of thing a git tree holds under a name.
 * @typedef {"file" | "executable" | "symlink" | "submodule" | "folder"} Mode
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
 * Lines of a working file.
 * @typedef {object} OnDisk
 * @property {string} file An absolute path.
 * @property {number} start_line
 * @property {number} end_line
 */

/**
 * The answer to `GET /api/reviews/<id>`.
 * @typedef {object} ReviewState
 * @property {string} id
 * @property {string} name
 * @property {Kind} kind
 * @property {string | null} description The agent's account of its work, in Markdown.
 * @property {string} snapshot The latest snapshot.
 * @property {number} round
 * @property {number} submission_version
 * @property {Verdict | null} verdict
 * @property {boolean} approved
 * @property {Array<Blocker>} blockers Why it is not approved. Empty exactly when it is.
 * @property {ObjectId | null} landed The commit of the base that took the change, or null.
 * @property {LandingState | null} landed_as How that landing stands, as `suikou audit` says it. Null if it has not landed.
 * @property {boolean} stale
 * @property {Array<Check>} checks The latest run of each check, by name.
 * @property {boolean} agent_waiting Whether an agent is blocked on this review, in this repository.
 * @property {boolean} agent_takes_questions
 * @property {boolean} agent_working Whether its agent is in a turn, at whose end a hook will give it any feedback.
 * @property {string | null} resume_command If nobody listens, the shell command that opens the agent's conversation again. Else null.
 * @property {boolean} shared
 * @property {boolean} unsent Whether a remote lacks a part of the review.
 * @property {number} drafts How many drafts this reviewer has.
 * @property {Array<FileState>} files
 * @property {Array<string>} untracked The files that the latest snapshot leaves out because git does not track them. Name them to the reviewer before an approval: any could be new source code.
 * @property {Array<string>} vetoes The vetoes that are in the way. `dismiss` takes these.
 * @property {Array<string>} unreadable The records that cannot be read. `dismiss` takes these too.
 */

/**
 * Whether a person or an agent wrote a record.
 * @typedef {"human" | "agent"} Role
 */

/**
 * Before the change, or after it.
 * @typedef {"old" | "new"} Side
 */

/**
 * Where a review stands, for one person. A list shows them in this order.
 * @typedef {"needs_you" | "with_author" | "with_others" | "approved" | "landed"} State
 */

/**
 * From the most lenient to the strictest.
 * @typedef {"approve" | "comment" | "request_changes"} Verdict
 */

module.exports = {};
