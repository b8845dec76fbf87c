// Where the editor and git count lines differently.
//
// git ends a line only at a line feed. The editor also ends one at a lone carriage return, which is
// one that no line feed follows.

/** @import * as vscode from "vscode" */

const LONE_RETURNS = /\r(?!\n)/g;
/** As the page spells it. */
const SPELT_RETURN = "⟨U+000D⟩";
/** How far git looks for a NUL, to tell a binary file from text. */
const BINARY_PROBE = 8000;

/** How to read a file's bytes as a string and back, leaving all but line breaks as they are. */
function codingOf(/** @type {Buffer} */ bytes) {
  const mark = bytes.length % 2 === 0 ? bytes.toString("hex", 0, 2) : "";
  // Node.js reads and writes UTF-16 only in little-endian order.
  const inOrder = (/** @type {Buffer} */ units) => (mark === "feff" ? Buffer.from(units).swap16() : units);
  const isUtf16 = mark === "fffe" || mark === "feff";
  // Latin-1 has one character for each byte, so it passes any other encoding through.
  const encoding = isUtf16 ? "utf16le" : "latin1";
  return {
    isUtf16,
    text: inOrder(bytes).toString(encoding),
    encode: (/** @type {string} */ text) => inOrder(Buffer.from(text, encoding)),
  };
}

/**
 * Spells out the lone carriage returns in a text file, so that the editor's lines are git's.
 * @param {Uint8Array} content
 * @returns {Uint8Array}
 */
function spellOutReturns(content) {
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
  const { isUtf16, text, encode } = codingOf(bytes);
  if (!isUtf16 && bytes.subarray(0, BINARY_PROBE).includes(0)) return content;
  const spelt = isUtf16 ? SPELT_RETURN : Buffer.from(SPELT_RETURN).toString("latin1");
  return encode(text.replace(LONE_RETURNS, spelt));
}

/**
 * The editor's number for git's line `line`, in a file that is shown as it is. Both count from 1.
 * @param {Buffer} bytes
 * @param {number} line
 */
function lineInEditor(bytes, line) {
  const above = codingOf(bytes).text.split("\n", line - 1);
  return line + (`${above.join("\n")}\n`.match(LONE_RETURNS)?.length ?? 0);
}

/**
 * The first and the last line of a selection, counted from 1. Undefined if the document is empty.
 * @param {vscode.TextDocument} document
 * @param {vscode.Range} range
 */
function selectedLines(document, { start, end }) {
  // The editor shows one more line after the final line break.
  const count = document.lineCount - (document.lineAt(document.lineCount - 1).text ? 0 : 1);
  if (count === 0) return undefined;
  // A selection of whole lines ends at the start of the next one.
  const endsBeforeLine = end.character === 0 && end.line > start.line;
  const last = endsBeforeLine ? end.line : end.line + 1;
  return { start_line: Math.min(start.line + 1, count), end_line: Math.min(last, count) };
}

module.exports = { lineInEditor, selectedLines, spellOutReturns };
