// After a submit, offering the next review that needs the reviewer.

/** @import { ApiInbox } from "../../types/page-state.js" */
import { page } from "../page/state.js";
import { one } from "../shared/dom.js";
import { addressOf, request } from "../shared/server.js";

/** Shows the offer, if there is such a review. */
export async function offerNextReview() {
  /** @type {ApiInbox} */
  const { reviews } = await (await request("/api/reviews")).json();
  const next = reviews.find(({ id, state }) => state === "needs_you" && id !== page.review);
  one("#next").hidden = !next;
  if (!next) return;
  one("#next strong").textContent = next.name;
  one("#next a").setAttribute("href", addressOf(`/reviews/${next.id}`));
  one("#next a").focus({ preventScroll: true });
  one("#next button").onclick = () => one("#next").setAttribute("hidden", "");
}
