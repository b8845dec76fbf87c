// What the extension remembers through reloads, as JSON files in a folder that the editor gives it.
//
// The editor's own `workspaceState` is saved only now and then, so a reload can lose its last change.

const fs = require("node:fs");
const { join } = require("node:path");

let folder = "";

/** Chooses the folder. It has to be called before anything is read or written. */
function useFolder(/** @type {string} */ path) {
  fs.mkdirSync(path, { recursive: true, mode: 0o700 });
  folder = path;
}

function fileOf(/** @type {string} */ name) {
  return join(folder, `${name}.json`);
}

/**
 * @template T
 * @param {string} name
 * @returns {T | undefined} Undefined if nothing is stored under that name, or it cannot be parsed.
 */
function read(name) {
  if (!fs.existsSync(fileOf(name))) return undefined;
  try {
    return JSON.parse(fs.readFileSync(fileOf(name), "utf8"));
  } catch (error) {
    // One damaged file must not keep the extension from starting. It is left for the user to read.
    console.error(`Cannot read ${fileOf(name)}`, error);
    return undefined;
  }
}

/** Replaces what is stored under a name, in one step. */
function write(/** @type {string} */ name, /** @type {unknown} */ value) {
  const temporary = join(folder, `${name}.${process.pid}.tmp`);
  fs.writeFileSync(temporary, JSON.stringify(value));
  fs.renameSync(temporary, fileOf(name));
}

function remove(/** @type {string} */ name) {
  fs.rmSync(fileOf(name), { force: true });
}

/** The stored names that start with `prefix`. */
function names(/** @type {string} */ prefix) {
  const files = fs.readdirSync(folder).filter((file) => file.startsWith(prefix) && file.endsWith(".json"));
  return files.map((file) => file.slice(0, -".json".length));
}

module.exports = { names, read, remove, useFolder, write };
