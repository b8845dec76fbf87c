// Calling the reviewer with a desktop notification, if they have allowed that.

/** @import { ApiNews, NewsEvent } from "../../types/page-state.js" */
import { all } from "./dom.js";
import { addressOf, get } from "./server.js";

const PAUSE = 2000;

/** A browser has no notifications for a page that it reaches over plain HTTP from another machine. */
function permission() {
  return "Notification" in window ? Notification.permission : "denied";
}

function call(/** @type {NewsEvent} */ { event, review_id, name, thread, number }) {
  const page = addressOf(`/reviews/${review_id}`);
  // That page has its own way to say so.
  if (document.hasFocus() && location.href.startsWith(page)) return;
  const title = event === "answer" ? "The agent has answered" : "A review needs you";
  // Every open tab gets the event, and the tag makes one notification of them.
  const notification = new Notification(title, { body: name, tag: `suikou-${number}` });
  notification.addEventListener("click", () => {
    const place = thread ? `${page}#thread=${thread}` : page;
    notification.close();
    // Another review stays open in its tab.
    if (all("#review").length && !location.href.startsWith(page)) return window.open(place);
    window.focus();
    location.assign(place);
  });
}

/** Offers the permission, and raises a notification for each event once it is given. */
export async function watchCalls() {
  for (const button of all("[data-action=allow-calls]")) {
    button.hidden = permission() !== "default";
    button.addEventListener("click", async () => {
      button.hidden = (await Notification.requestPermission()) !== "default";
    });
  }
  /** @type {number | undefined} */
  let after;
  while (true) {
    if (permission() === "granted") {
      /** @type {ApiNews | undefined} The page's own poll tells of a viewer that cannot be reached. */
      const news = await get("/api/news", { after })
        .then((answer) => answer.json())
        .catch(() => undefined);
      after = news?.cursor ?? after;
      for (const event of news?.events ?? []) call(event);
    }
    await new Promise((resolve) => setTimeout(resolve, PAUSE));
  }
}
