// The page of a browser that is not signed in. It goes on by itself once another tab has signed in.

import { request } from "./shared/server.js";

const PAUSE = 1000;

async function goOnIfSignedIn() {
  try {
    await request("/signed-in");
    location.reload();
  } catch {
    // The page already says what to do.
    setTimeout(goOnIfSignedIn, PAUSE);
  }
}

setTimeout(goOnIfSignedIn, PAUSE);
