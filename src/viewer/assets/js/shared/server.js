// Requests to the viewer. A failure becomes an error whose message is fit to show.

import { storedKey } from "./key.js";

/** @typedef {Record<string, string | number | boolean | undefined>} Params */

/** The viewer was reached, and answered with an error. */
export class ServerError extends Error {
  constructor(/** @type {string} */ code, /** @type {string} */ message) {
    super(message);
    this.code = code;
  }
}

/** The address of a path from the viewer's root, which a proxy may have put under any folder. */
export function addressOf(/** @type {string} */ path) {
  return new URL(path.replace(/^\//, "../../../"), import.meta.url).href;
}

/** Waits for the end of the answer too, since one that is cut off is as good as none. */
async function fetchWhole(/** @type {string} */ address, /** @type {RequestInit} */ options) {
  try {
    const response = await fetch(address, options);
    return { ok: response.ok, status: response.status, body: await response.arrayBuffer() };
  } catch {
    throw new Error("The viewer cannot be reached. What you typed is kept here.");
  }
}

/** Fetches a path, or a whole address. */
export async function request(/** @type {string} */ path, /** @type {RequestInit} */ options = {}) {
  const headers = { "X-Suikou": "page", "X-Suikou-Key": storedKey() };
  const { ok, status, body } = await fetchWhole(addressOf(path), { ...options, headers });
  const response = new Response(body);
  if (ok) return response;
  // A proxy's error page is not JSON.
  const fallback = { message: `The viewer answered ${status}`, hint: "" };
  const failure = await response.json().catch(() => fallback);
  throw new ServerError(failure.error, `${failure.message}. ${failure.hint}`.replaceAll("`", ""));
}

/** A query string, without the undefined values. */
export function query(/** @type {Params} */ params) {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(params)) {
    if (value !== undefined) search.append(name, String(value));
  }
  return search.toString();
}

/** Sends a GET, and returns the response. */
export function get(/** @type {string} */ path, /** @type {Params} */ params) {
  return request(`${path}?${query(params)}`);
}

/**
 * Sends JSON, and returns the parsed answer.
 * @param {string} path
 * @param {object} body
 * @returns {Promise<Record<string, string>>}
 */
export async function post(path, body) {
  // A lone surrogate, as from half an emoji, would make the whole request invalid.
  const json = JSON.stringify(body, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
  const response = await request(path, { method: "POST", body: json });
  return response.json();
}

/** A name for one write. If its answer is lost, the server knows the retry by this name. */
export function newRequestId() {
  // `crypto.randomUUID` is missing where the viewer is reached over plain HTTP from another machine.
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  const hex = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return hex.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}
