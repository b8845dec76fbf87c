// What has to work in every host.

import { readFileSync } from "node:fs";
import {
  expect,
  expectHeard,
  expectShown,
  expectState,
  joinReview,
  newest,
  requestChanges,
  setUp,
  test,
  trustHooks,
} from "./fixtures.js";

/** Types a message at the host's prompt, and waits until the model has it. */
async function say(agent, text) {
  await expect(async () => {
    if (!agent.screen().includes(text)) agent.press(text);
    await expect.poll(() => agent.screen(), { timeout: 10_000 }).toContain(text);
  }).toPass();
  // A host takes an Enter that follows the text closely for a part of something pasted.
  await expect(async () => {
    agent.press("Enter");
    await expect.poll(() => agent.model.heard(), { timeout: 3_000 }).toContain(text);
  }).toPass();
}

function replies(user, id) {
  return user.comments(id).flatMap((comment) => comment.replies.map((reply) => reply.body));
}

test("an agent puts work up and ends its turn, and then hears each verdict", async ({ agent, ana }) => {
  const { model } = agent;
  // Gemini CLI cannot be woken. Its agent hears at the end of its next turn.
  const canBeWoken = agent.name !== "gemini";
  const rests = () => expectState(ana, id, { agent_waiting: canBeWoken, agent_working: false });
  setUp(agent);
  model.will(agent.tool("start_review", {}));
  agent.open("Put this up for review");
  await trustHooks(agent);
  const id = await joinReview(ana);
  await expectShown(agent, "Review it at");
  await expectHeard(agent, `Give the person ${ana.link.origin}/reviews/${id}`);
  expect(model.heard()).toMatch(/suikou:review|Use when asked to put code/);
  await expect.poll(() => model.turns).toBe(1);
  await rests();

  await say(agent, "Are you there");
  await expect.poll(() => model.turns).toBe(2);
  await rests();

  const comment = await ana.act(id, {
    action: "comment",
    path: "a.txt",
    start_line: 10,
    body: "Use a digit",
  });
  // Codex is woken with no more than the news that there is an answer.
  if (agent.name === "codex") model.will(agent.tool("wait", { review_id: id }));
  if (!canBeWoken) model.will(undefined);
  model.will(() => {
    ana.edit("a.txt", "ten\n", "10\n");
    return agent.tool("reply", { comment_id: comment.id, body: "It is a digit now." });
  });
  await ana.act(id, { action: "submit", verdict: "request_changes" });
  if (!canBeWoken) await say(agent, "See my review");
  await expectHeard(agent, "Use a digit");
  await expectState(ana, id, { round: 2 });
  await rests();
  expect(replies(ana, id)).toEqual(["It is a digit now."]);

  await ana.act(id, { action: "submit", verdict: "approve" });
  if (!canBeWoken) await say(agent, "See it again");
  await expectHeard(agent, "a person has approved your work");
  expect(ana.suikou("gate").approved).toBe(true);
});

test("in a project's setup, the page's command resumes a conversation that has ended", async ({
  agent,
  ana,
}) => {
  setUp(agent, "--project");
  ana.write(".git/info/exclude", ".claude\n.codex\n.gemini\n.opencode\n");
  agent.model.will(agent.tool("start_review", {}));
  await agent.once("Put this up for review");
  // With nobody to ask, Gemini CLI offers no skills.
  if (agent.name !== "gemini")
    expect(agent.model.heard()).toMatch(/suikou-review|Use when asked to put code/);
  const id = await joinReview(ana);
  await expectState(ana, id, { agent_waiting: false, resume_command: expect.any(String) });
  await requestChanges(ana, id, "Use a digit");

  agent.openCommand((await ana.api(id)).resume_command);
  await trustHooks(agent);
  if (["gemini", "opencode"].includes(agent.name)) {
    await expectShown(agent, "That is all for now.");
    await say(agent, "See my review");
  }
  await expectHeard(agent, "Use a digit");
  expect(agent.model.heard()).toContain("Put this up for review");
  await expectHeard(agent, "waiting for your reply");
});

test("nothing is allowed that runs a program, publishes, or reads outside the checkout", async ({
  agent,
  ana,
  world,
}) => {
  const { model, shell, tool } = agent;
  const origin = `${world.dir}/origin`;
  const secret = `${ana.env.HOME}/secret`;
  const id = ana.suikou("review", "--worktree", "--timeout", "0").reviewId;
  ana.git("init", "-q", "--bare", origin);
  ana.git("remote", "add", "origin", origin);
  ana.write(secret, "A secret\n");
  setUp(agent);
  // A host that has nobody to ask may end the turn at the first refusal, so each has a run of its own.
  for (const step of [
    shell(`suikou check ${id} tests -- tee ${secret}`),
    shell(`suikou push ${id}`),
    shell(`suikou review delete ${id}`),
    tool("share", { review_id: id }),
    shell(`suikou review describe ${id} --body-file ${secret}`),
  ]) {
    model.will(step);
    await agent.once("Go on");
    expect(model.steps).toEqual([]);
  }
  model.will(tool("start_review", { repository: origin }));
  await agent.once("Go on");
  expect(JSON.stringify(model.conversation().slice(-2))).toContain("path_outside_project");

  expect(readFileSync(secret, "utf8")).toBe("A secret\n");
  expect(ana.git("ls-remote", "origin")).toBe("");
  expect(newest(ana)).toBe(id);
  expect(ana.suikou("review", "show", id).description).toBeNull();

  // Codex runs commands in its sandbox, where they cannot write.
  const command = shell(`suikou review describe ${id} --body 'Allowed'`);
  model.will(agent.name === "codex" ? tool("describe", { review_id: id, description: "Allowed" }) : command);
  await agent.once("Go on");
  expect(ana.suikou("review", "show", id).description).toBe("Allowed");
});
