// Small pieces of the text that the extension shows.

const LONGEST_GIST = 60;

/** A number with its noun, as in "1 file" and "2 files". */
function count(/** @type {number} */ number, /** @type {string} */ noun) {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

/** The start of a comment, on one line. */
function gist(/** @type {string} */ text) {
  const letters = [...text.trim().replace(/\s+/g, " ")];
  return letters.slice(0, LONGEST_GIST).join("") + (letters.length > LONGEST_GIST ? "…" : "");
}

/** A name comes from an agent or a remote, and a notification would make a link of `[x](command:y)`. */
function plain(/** @type {string} */ name) {
  return name.replaceAll("](", "] (");
}

module.exports = { count, gist, plain };
