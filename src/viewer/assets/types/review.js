// Types that several scripts of a review's page share. No browser loads this folder.

/**
 * A file on the page. Its rows are drawn in *blocks* of 50, and a section or a block that is far
 * from the reader is an empty element.
 * @typedef {object} FileSection
 * @property {string} path
 * @property {HTMLElement} section
 * @property {Set<string>} unfolded The lines that were unfolded, as `n10-29`: a side, then a range.
 *   A notebook's cells are as `c2-5`.
 * @property {Map<string, number>} heights What each block measured when it was last drawn.
 * @property {number} lastRequest Counts requests, so that only the last one's answer is used.
 * @property {number} openRequests How many of those are unanswered.
 * @property {Promise<void>} [drawing] The last of them, which ends once its answer is drawn.
 * @property {string} version The version of the page's state when the section was last asked for.
 * @property {boolean} [folded] Undefined leaves it to the server.
 * @property {boolean} [rendered] Whether Markdown is rendered. Undefined leaves it to the server.
 */

/**
 * Where the reader is, as a line of a file. It is stored in the history and in session storage.
 * @typedef {object} ReadingPosition
 * @property {string} snapshot
 * @property {string} since
 * @property {string} [commit]
 * @property {string} [order]
 * @property {number} top How far below the header it is. Without a path, how far the page is scrolled.
 * @property {string} [path]
 * @property {boolean} [rendered]
 * @property {string} [side]
 * @property {number} [line]
 */

/**
 * How to leave the page for a target that it lacks: the method of `location`. An address that names
 * the target must be replaced, or Back would follow it again and return the reader straight away.
 * @typedef {"assign" | "replace"} Leaving
 */

/**
 * What a composer is writing, and on what. It is kept in local storage, so renaming a field would
 * lose what reviewers have typed.
 * @typedef {object} UnsentMessage
 * @property {"comment" | "reply" | "edit"} kind
 * @property {string} body
 * @property {string} [type] The critique type, once the reviewer has chosen one.
 * @property {string} [thread] The id of the thread, for a reply or an edit.
 * @property {string} [message] The id of the message that is edited.
 * @property {boolean} [isDraft] Whether the message that is edited is still private.
 * @property {string} [snapshot]
 * @property {string} [since]
 * @property {string} [commit] The commit that was shown. Without `path`, the comment is on its message.
 * @property {string} [path]
 * @property {string} [side]
 * @property {number} [start]
 * @property {number} [end]
 * @property {CellPlace} [cell] In a notebook, the place within those lines.
 * @property {string} [selection] The phrase within the lines that it is about.
 * @property {number} [selectionIndex] How many times the same phrase comes before it there.
 * @property {string} [repeat] The id of the repeat that it is about.
 * @property {string} [flag] The id of the flag that it was made from.
 * @property {string} [lead] What is sent before the text, to name that repeat.
 * @property {{body: string, type?: string}} [before] For an edit, the message as it stands.
 * @property {string} [quote] The text of the lines.
 * @property {string} [requestId] The name of the write, once it has been tried.
 */

/**
 * The selected lines. `from` is the row where the selection began and `to` is where the cursor is,
 * each as its first and last line, since a row of rendered Markdown stands for several.
 * @typedef {{file: FileSection, side: string, from: RowLines, to: RowLines}} LineSelection
 */

/** @typedef {number[] & {cell?: CellPlace}} RowLines */

/**
 * Some lines of a notebook's cell, one of its outputs, or with neither, the whole cell.
 * @typedef {{number: number, start_line?: number, end_line?: number, output?: number}} CellPlace
 */

export {};
