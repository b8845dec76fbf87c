// Finding the viewer, starting it if need be, and speaking its HTTP API.

const { execFile } = require("node:child_process");
const { homedir } = require("node:os");
const vscode = require("vscode");

/** @typedef {Record<string, string | number | undefined>} Params */

/** The viewer was reached, and answered with an error. */
class ViewerError extends Error {
  constructor(/** @type {string} */ code, /** @type {string} */ message) {
    super(message);
    this.code = code;
  }
}

/** The viewer gave no answer. */
class Unreachable extends Error {}

/** @type {{origin: string, token: string} | undefined} */
let connection;
/** @type {Map<string, Promise<void>>} The attempt that is under way in each mode. */
const attempts = new Map();

/**
 * Runs suikou in the window's folder, which `start` then puts in the inbox.
 * @param {string[]} words
 * @returns {Promise<string>} What it prints.
 */
function suikou(...words) {
  const program = vscode.workspace.getConfiguration("suikou").get("path", "suikou");
  const cwd = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir();
  return new Promise((resolve, reject) => {
    execFile(program, words, { cwd, maxBuffer: 1 << 28 }, (error, stdout, stderr) => {
      if (!error) resolve(stdout);
      else reject(new Error(stderr.trim() || `Cannot run ${program}. Set suikou.path. ${error.message}`));
    });
  });
}

async function findViewer(/** @type {"start" | "only find"} */ mode) {
  if (mode === "start") await suikou("start", "--no-open");
  const status = JSON.parse(await suikou("status", "--json"));
  if (!status.running) throw new Error("The suikou viewer is not running.");
  const token = new URL(await suikou("login")).searchParams.get("token") ?? "";
  // The extension runs on the viewer's machine, even in a remote window, so it needs no proxy.
  connection = { origin: `http://127.0.0.1:${status.port}`, token };
}

/**
 * Learns where the viewer listens. Calls at the same time share one attempt if they have the same
 * mode. A start must not share the poll's attempt, which would only find that no viewer runs.
 */
function connect(/** @type {"start" | "only find"} */ mode) {
  const attempt = attempts.get(mode) ?? findViewer(mode).finally(() => attempts.delete(mode));
  attempts.set(mode, attempt);
  return attempt;
}

/**
 * @param {string} path Below `/api/`.
 * @param {Params} params
 * @param {object} [body] It is posted, if there is one.
 */
async function request(path, params, body) {
  if (!connection) await connect("start");
  const url = new URL(`${connection?.origin}/api/${path}`);
  for (const [name, value] of Object.entries(params)) {
    if (value !== undefined) url.searchParams.set(name, String(value));
  }
  const headers = { Authorization: `Bearer ${connection?.token}` };
  const options = { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) };
  const response = await fetch(url, options).catch((cause) => {
    throw new Unreachable("The suikou viewer does not answer. Run `suikou start`.", { cause });
  });
  if (response.ok) return response;
  const failure = /** @type {Record<string, string>} */ (await response.json());
  throw new ViewerError(failure.error, `${failure.message}. ${failure.hint}`);
}

/**
 * @template T
 * @param {string} path
 * @param {Params} [params]
 * @returns {Promise<T>}
 */
async function get(path, params = {}) {
  return /** @type {T} */ (await (await request(path, params)).json());
}

/** The bytes of an answer that is no JSON. */
async function getBytes(/** @type {string} */ path, /** @type {Params} */ params) {
  return new Uint8Array(await (await request(path, params)).arrayBuffer());
}

/**
 * Runs a task that the reviewer has asked for. If the viewer has gone, it is started, and the task is
 * run once more. What runs in the background must not do this, or nobody could stop the viewer.
 * @template T
 * @param {() => Promise<T>} task
 */
async function withViewer(task) {
  try {
    return await task();
  } catch (error) {
    if (error instanceof ViewerError) throw error;
    await connect("start");
    return task();
  }
}

/**
 * One of the reviewer's actions. It may be sent twice, so a write needs a `request_id`.
 * @param {string} review
 * @param {Record<string, unknown>} action
 */
function act(review, action) {
  return withViewer(async () => (await request(`reviews/${review}/actions`, {}, action)).json());
}

/** Opens a page in the user's browser, signed in. The editor forwards the port of a remote machine. */
async function openPage(/** @type {string} */ path) {
  await connect("start");
  // code-server drops the path and the query of an address that it forwards, so they are added afterwards.
  const root = await vscode.env.asExternalUri(vscode.Uri.parse(`${connection?.origin}/`));
  // Other users of the machine can list a browser's arguments, so the link must not hold the token.
  const code = new URL(await suikou("login", "--once")).searchParams.get("code");
  await vscode.env.openExternal(
    vscode.Uri.joinPath(root, "login").with({ query: `code=${code}&next=${path}` }),
  );
}

module.exports = { Unreachable, ViewerError, act, connect, get, getBytes, openPage, withViewer };
