// What every test in a host starts from, and the steps that they share.

import { test as base, expect, lines } from "../support/fixtures.js";
import { World } from "../support/world.js";
import { Agent } from "./agent.js";

export { expect };

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  world: async ({}, use) => {
    // A host's sandbox may write all of /tmp, so the home directory must be elsewhere.
    const world = new World(undefined, "/var/tmp");
    await use(world);
    await world.close();
  },
  /** She has an uncommitted change to line 10 of `a.txt`. */
  ana: async ({ world }, use) => {
    const ana = world.user("ana").start({ "a.txt": lines(20) });
    await use(ana.edit("a.txt", "line 10\n", "ten\n"));
  },
  /** The host that the project is named after. suikou is not set up in it yet. */
  agent: async ({ ana }, use, { project }) => {
    const agent = await Agent.create(ana, project.name);
    await use(agent);
    if (test.info().status !== "passed") console.log(agent.account());
    await agent.close();
  },
});

export function setUp(agent, ...options) {
  agent.user.exec("suikou", ["setup", agent.name, ...options]);
}

/** The id of the newest review, if there is one. */
export function newest(user) {
  return user.suikou("review", "list").reviews[0]?.id;
}

/** Signs in to the viewer that a hook has started, and returns the newest review's id. */
export async function joinReview(user) {
  await expect.poll(() => Boolean(newest(user) && user.suikou("status", "--json").url)).toBe(true);
  await expect.poll(() => user.suikou("status", "--json").url).not.toMatch(/:0$/);
  user.link = new URL(user.exec("suikou", ["login"]));
  return newest(user);
}

/** Waits until the API says this of a review. */
export function expectState(user, id, state) {
  return expect.poll(() => user.api(id)).toMatchObject(state);
}

export function expectHeard(agent, text) {
  return expect.poll(() => agent.model.heard().includes(text), `the model hears "${text}"`).toBe(true);
}

export function expectShown(agent, text) {
  return expect.poll(() => agent.screen()).toContain(text);
}

/** Sends keys to a dialog until `isDone`. A host ignores those that come just as it opens. */
export async function answerDialog(agent, title, keys, isDone = () => !agent.screen().includes(title)) {
  await expectShown(agent, title);
  await expect(async () => {
    if (!isDone()) agent.press(...keys);
    await expect.poll(isDone, { timeout: 5_000 }).toBe(true);
  }).toPass({ timeout: 90_000 });
}

/** Answers the one question that a host asks once suikou is set up. */
export async function trustHooks(agent) {
  if (agent.name === "codex") await answerDialog(agent, "Hooks need review", ["2", "Enter"]);
}

/** Requests changes with one comment, and returns its id. */
export async function requestChanges(user, id, body) {
  const comment = await user.act(id, { action: "comment", path: "a.txt", start_line: 10, body });
  await user.act(id, { action: "submit", verdict: "request_changes" });
  return comment.id;
}
