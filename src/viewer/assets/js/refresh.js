// Opening a review refreshes its content. That is a write, so it takes a POST and then a reload.

import { describe, one } from "./shared/dom.js";
import { post } from "./shared/server.js";

try {
  await post(`/api/reviews/${one("#refreshing").dataset.review}/actions`, { action: "refresh" });
  // If the files never stand still, the page is shown as it is and offers the rest.
  const url = new URL(location.href);
  url.searchParams.set("as-is", "");
  location.replace(url);
} catch (error) {
  one("#refreshing p").textContent = describe(error);
  one("#refreshing a").hidden = false;
}
