// What this page shows, and what it last heard about the review.

import { one } from "../shared/dom.js";
import { get } from "../shared/server.js";

/**
 * @typedef {object} FileState
 * @property {string} mark Changes whenever the file has to be drawn again.
 * @property {number} open
 * @property {boolean} viewed
 * @property {boolean} needed Whether it has threads that call for a section.
 *
 * @typedef {{id: string, path: string | null, open: boolean, answered: boolean}} ThreadState
 *
 * @typedef {object} State
 * @property {string} version
 * @property {string} name
 * @property {string} title
 * @property {number} drafts
 * @property {string | null} newer
 * @property {[string, FileState][]} files Only those with threads or a viewed mark.
 * @property {ThreadState[]} threads In the order of the page.
 * @property {Record<string, string>} [parts] Markup, by the id of its element.
 */

const { dataset } = one("#review");

export const page = {
  review: dataset.review ?? "",
  /** The snapshot never changes while the page is open. Comments and verdicts name it. */
  snapshot: dataset.snapshot ?? "",
  /** The snapshot that it is compared with, or `start`. */
  since: dataset.since ?? "start",
  /** @type {State} */
  state: JSON.parse(dataset.state ?? ""),
  /** How diffs are drawn, as the server reads it. */
  settings: "",
};

/**
 * @param {string} part
 * @param {import("../shared/server.js").Params} [params]
 */
export function read(part, params = {}) {
  const view = { round: page.snapshot, since: page.since, settings: page.settings };
  return get(`/reviews/${page.review}/${part}`, { ...view, ...params });
}
