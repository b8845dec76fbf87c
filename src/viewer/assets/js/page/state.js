// What this page shows, and what it last heard about the review.

import { one } from "../shared/dom.js";
import { get } from "../shared/server.js";

/** @import { PageState } from "../../types/page-state.js" */

const { dataset } = one("#review");

export const page = {
  review: dataset.review ?? "",
  /** The snapshot never changes while the page is open. Comments and verdicts name it. */
  snapshot: dataset.snapshot ?? "",
  /** The snapshot that it is compared with, or `start`. */
  since: dataset.since ?? "start",
  /** @type {PageState} */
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
