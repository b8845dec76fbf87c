// What this page shows, and what it last heard about the review.

/** @import { PageState } from "../../types/page-state.js" */
/** @import { Params } from "../shared/server.js" */
import { one } from "../shared/dom.js";
import { get } from "../shared/server.js";

const { dataset } = one("#review");

/** The review on this page. */
export const page = {
  review: dataset.review ?? "",
  /** The snapshot never changes while the page is open. Comments and verdicts name it. */
  snapshot: dataset.snapshot ?? "",
  /** The snapshot that it is compared with, or `start`. */
  since: dataset.since ?? "start",
  /** The one commit that is shown, or `uncommitted`. Undefined when all are. */
  commit: dataset.commit,
  /** `guide` or `path`. */
  order: dataset.order,
  /** `folded` if the page goes by what is to read, and `pending` if that was not known in time. */
  folding: dataset.folding,
  /** @type {PageState} */
  state: JSON.parse(dataset.state ?? ""),
  /** How diffs are drawn, as the server reads it. */
  settings: "",
};

/** Fetches a part of the review, for this page's snapshots and settings. */
export function fetchPart(/** @type {string} */ part, /** @type {Params} */ params = {}) {
  const view = { round: page.snapshot, since: page.since, commit: page.commit, settings: page.settings };
  const fold = page.folding === "folded" || undefined;
  const flags = page.folding !== "pending" || undefined;
  return get(`/reviews/${page.review}/${part}`, { ...view, order: page.order, fold, flags, ...params });
}
