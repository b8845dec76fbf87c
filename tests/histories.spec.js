// The rule of delivery, through the real binary and over seeded random histories: once the agent has
// drained its feedback, the last thing that it was told of each message is what the person now sees.
// `src/model/delivery_tests.rs` tries many more histories, on the pure rules alone.

import { createWorktree, expect } from "./support/fixtures.js";
import { test } from "./support/mcp.js";

const STEPS = 60;

/** Returns a function that picks from a list, in a way that depends only on `seed`. */
function picker(seed) {
  let state = seed;
  return (list) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return list[(state >>> 16) % list.length];
  };
}

/** What a critique says of each message, as pairs of an id and its words. A withdrawn one has null. */
function readCritique(critique) {
  if (critique.status === "timeout") return undefined;
  return critique.artifacts
    .flatMap((artifact) => artifact.comments)
    .flatMap((comment) => {
      if (comment.withdrawn) return [[comment.withdrawn, null]];
      const messages = comment.deleted ? comment.replies : [comment, ...comment.replies];
      return messages.filter(({ author }) => author === "human").map(({ id, body }) => [id, body]);
    });
}

/** The same for an event. An agent may read nothing but `body`, so only the words in that count. */
function readEvent(event) {
  if (event.type === "idle") return undefined;
  return (event.comments ?? [event]).flatMap(({ withdrawn, messages, body }) => {
    if (withdrawn) return [[withdrawn, null]];
    return messages.filter((message) => body.includes(message.body)).map(({ id, body }) => [id, body]);
  });
}

/** How an agent listens and replies in each loop. */
const LOOPS = {
  wait: ({ ana, id }) => ({
    listen: () => readCritique(ana.suikou("wait", id, "--brief", "--questions", "--timeout", "0")),
    reply: (thread, body) => ana.suikou("comment", "reply", thread, "--body", body),
  }),
  events: ({ ana }) => ({
    listen: () => readEvent(ana.suikou("review", "--worktree", "--timeout", "0")),
    // A push would print the next event too.
    reply: (thread, body) => ana.suikou("comment", "reply", thread, "--body", body),
  }),
  MCP: ({ call, id }) => ({
    listen: async () => readCritique(await call("wait", { review_id: id, timeout_seconds: 0 })),
    reply: (thread, body) => call("reply", { comment_id: thread, body }),
  }),
};

/** A person and an agent who take random steps in one review. */
class History {
  /** The words of each message that the person has not deleted. */
  seen = new Map();
  /** The last words that the agent was told of each message. */
  told = new Map();
  threadOf = new Map();
  drafts = new Set();
  texts = 0;

  constructor(act, agent, pick) {
    Object.assign(this, { act, agent, pick });
  }

  newText() {
    return `<${++this.texts}>`;
  }

  /** A message that is published and not deleted, if there is one. */
  pickPublished() {
    return this.pick([...this.seen.keys()].filter((id) => !this.drafts.has(id)));
  }

  async write(action, thread) {
    const [body, send] = [this.newText(), this.pick(["draft", "now", "ask"])];
    const { id } = await this.act({ ...action, body, send });
    this.seen.set(id, body);
    this.threadOf.set(id, thread ?? id);
    if (send === "draft") this.drafts.add(id);
  }

  comment() {
    return this.write({
      action: "comment",
      critique_type: this.pick(["fix_required", "needs_answer", "note"]),
    });
  }

  async reply() {
    const thread = this.threadOf.get(this.pickPublished());
    if (thread) await this.write({ action: "reply", comment_id: thread }, thread);
  }

  async edit() {
    const id = this.pick([...this.seen.keys()]);
    if (!id) return;
    this.seen.set(id, this.newText());
    await this.act({ action: "edit", id, body: this.seen.get(id) });
  }

  async delete() {
    const id = this.pickPublished();
    if (this.seen.delete(id)) await this.act({ action: "delete", id });
  }

  async resolve() {
    const thread = this.threadOf.get(this.pickPublished());
    if (thread) await this.act({ action: this.pick(["resolve", "reopen"]), comment_id: thread });
  }

  async submit() {
    await this.act({ action: "submit", verdict: this.pick(["comment", "request_changes"]) });
    this.drafts.clear();
  }

  /** The message may have been deleted since the agent was told of it. */
  async answer() {
    const thread = this.threadOf.get(this.pick([...this.told.keys()]));
    if (thread) expect(await this.agent.reply(thread, `Answer ${++this.texts}`)).toHaveProperty("reply_id");
  }

  /** One call. Returns whether it brought anything. */
  async listen() {
    const news = await this.agent.listen();
    for (const [id, body] of news ?? []) this.told.set(id, body);
    return news !== undefined;
  }

  async drain() {
    while (await this.listen());
    for (const [id, body] of this.told) expect(body, id).toBe(this.seen.get(id) ?? null);
  }
}

const WEIGHTS = {
  comment: 3,
  reply: 2,
  edit: 4,
  delete: 2,
  resolve: 1,
  submit: 2,
  answer: 2,
  listen: 3,
  drain: 1,
};
const ACTIONS = Object.entries(WEIGHTS).flatMap(([action, weight]) => Array(weight).fill(action));

for (const [name, loop] of Object.entries(LOOPS)) {
  for (const seed of [1, 2, 3]) {
    test(`by ${name}, the agent ends up with what the person sees: seed ${seed}`, async ({ ana, call }) => {
      const id = createWorktree(ana);
      const pick = picker(seed);
      const history = new History((action) => ana.act(id, action), loop({ ana, call, id }), pick);
      for (let step = 0; step < STEPS; step++) await history[pick(ACTIONS)]();
      await history.drain();
      // New remarks wait for a verdict. After one, every message has to have arrived.
      await history.submit();
      await history.drain();
      const standing = [...history.told].filter(([, body]) => body !== null);
      expect(new Map(standing)).toEqual(history.seen);
      expect(standing.length).toBeGreaterThan(0);
    });
  }
}
