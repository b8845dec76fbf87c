// The page of a deleted review, on which a veto can still be dismissed.

import { watchDismissal } from "./later/dismissal.js";
import { all, one } from "./shared/dom.js";
import { post } from "./shared/server.js";

watchDismissal(async (action) => {
  await post(`/api/reviews/${one("#deleted").dataset.review}/actions`, action);
  // With its last veto gone, the review has no page any more.
  if (all(".notice").length > 1) location.reload();
  else location.assign("../");
});
