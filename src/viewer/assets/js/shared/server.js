// Requests to the viewer. A failure becomes an error whose message is fit to show.

/** @typedef {Record<string, string | number | boolean | undefined>} Params */

export class Refusal extends Error {
  /**
   * @param {string} atom
   * @param {string} message
   */
  constructor(atom, message) {
    super(message);
    this.atom = atom;
  }
}

/**
 * @param {string} url
 * @param {RequestInit} [options]
 */
async function request(url, options) {
  const response = await fetch(url, { ...options, headers: { "X-Suikou": "page" } }).catch(() => {
    throw new Error("The viewer cannot be reached. What you typed is kept here.");
  });
  if (response.ok) return response;
  const failure = await response
    .json()
    .catch(() => ({ message: `The viewer answered ${response.status}`, hint: "" }));
  throw new Refusal(failure.error, `${failure.message}. ${failure.hint}`.replaceAll("`", ""));
}

/** @param {Params} params */
export function query(params) {
  const given = Object.entries(params).filter(([, value]) => value !== undefined);
  return new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
}

/**
 * @param {string} path
 * @param {Params} params
 */
export function get(path, params) {
  return request(`${path}?${query(params)}`);
}

/**
 * @param {string} path
 * @param {object} body
 * @returns {Promise<Record<string, string>>}
 */
export async function post(path, body) {
  // A lone surrogate, as from half an emoji, would make the whole request invalid.
  const json = JSON.stringify(body, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
  return (await request(path, { method: "POST", body: json })).json();
}
