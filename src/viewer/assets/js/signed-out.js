// The page of a browser that is not signed in. It goes on by itself once another tab has signed in.

import { addressOf, request } from "./shared/server.js";

const PAUSE = 1000;

function goOn() {
  if (!location.pathname.endsWith("/login")) return location.reload();
  // A sign-in link that was refused would be refused again, so go to where it was meant to lead.
  const next = new URLSearchParams(location.search).get("next");
  location.replace(addressOf(next?.startsWith("/") ? next : "/"));
}

async function goOnIfSignedIn() {
  try {
    await request("/signed-in");
    goOn();
  } catch {
    // The page already says what to do.
    setTimeout(goOnIfSignedIn, PAUSE);
  }
}

setTimeout(goOnIfSignedIn, PAUSE);
