// Opening a review refreshes its content. That is a write, so it takes a POST and then a reload.

import { messageOf } from "./shared/actions.js";
import { one } from "./shared/dom.js";
import { noteArrival } from "./shared/reading.js";
import { post } from "./shared/server.js";

noteArrival();
try {
  await post(`/api/reviews/${one("#refreshing").dataset.review}/actions`, { action: "refresh" });
  // Without `as-is`, files that keep changing would bring the reader back here for ever.
  const url = new URL(location.href);
  url.searchParams.set("as-is", "");
  location.replace(url);
} catch (error) {
  one("#refreshing p").textContent = messageOf(error);
  one("#refreshing a").hidden = false;
}
