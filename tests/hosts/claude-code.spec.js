import { readFileSync } from "node:fs";
import { button, finish } from "../support/fixtures.js";
import {
  answerDialog,
  expect,
  expectHeard,
  expectState,
  joinReview,
  newest,
  setUp,
  test,
} from "./fixtures.js";

const PLAN = ".suikou-document/document.md";
const DIALOG = "Would you like to proceed?";
const PRESENT = { name: "ExitPlanMode", input: {} };

/** The step by which the model writes its plan, in the file that the host has named. */
function writePlan(agent, content) {
  return () => {
    const file_path = agent.model.heard().match(/\/\S+\/plans\/\S+\.md/)[0];
    return { name: "Write", input: { file_path, content } };
  };
}

/** Has the agent present a plan, and returns its review's id once the hook is waiting. */
async function presentPlan(agent) {
  setUp(agent);
  const load = { name: "ToolSearch", input: { query: "select:ExitPlanMode" } };
  agent.model.will(load, writePlan(agent, "# Retry\n\nFor ever.\n"), PRESENT);
  agent.open("Plan the retries", "--permission-mode", "plan");
  const id = await joinReview(agent.user);
  await expectState(agent.user, id, { agent_waiting: true });
  return id;
}

test("a plan is questioned, sent back, and approved with a remark", async ({ agent, ana, page }) => {
  const { model } = agent;
  const id = await presentPlan(agent);
  const reply = () => agent.shell(`suikou comment reply ${ana.comments(id)[0].id} --body 'It is simple.'`);
  model.will(reply, PRESENT);
  await ana.act(id, { action: "comment", path: PLAN, start_line: 3, body: "Why for ever?", send: "ask" });
  await expectHeard(agent, "Why for ever?");
  await expect.poll(() => ana.comments(id)[0].answered).toBe(true);
  await expectState(ana, id, { agent_waiting: true });

  model.will(writePlan(agent, "# Retry\n\nThree times.\n"), PRESENT);
  await ana.open(page, id);
  await finish(page, "Request changes", "Give up at some point.");
  await expectHeard(agent, "Give up at some point.");
  await expectState(ana, id, { round: 2, agent_waiting: true });

  // The page still shows the first plan, so this approval allows nothing, and brings up the second.
  await page.getByRole("button", { name: "Finish review" }).click();
  await page.getByRole("radio", { name: "Approve", exact: true }).check();
  await button(page, "Submit review").click();
  await expect(page.getByRole("paragraph").filter({ hasText: "Three times." })).toBeVisible();
  expect(await ana.api(id)).toMatchObject({ submission_version: 2, agent_waiting: true });
  await ana.act(id, { action: "submit", verdict: "approve", body: "Log each try." });
  await expectHeard(agent, "Log each try.");
  expect(model.heard()).toContain("The plan is approved.");
});

test("approving a plan in the terminal ends its review", async ({ agent, ana }) => {
  await presentPlan(agent);
  await answerDialog(agent, DIALOG, ["2"]);
  await expect.poll(() => newest(ana)).toBeUndefined();
});

test("refusing a plan in the terminal ends its hook, so no critique is swallowed", async ({ agent, ana }) => {
  const id = await presentPlan(agent);
  agent.model.will(async () => {
    await expectState(ana, id, { agent_waiting: false });
    await ana.act(id, { action: "submit", verdict: "request_changes", body: "Give up at some point." });
    return PRESENT;
  });
  await answerDialog(agent, DIALOG, ["3"], () => /❯ 3\./.test(agent.screen()));
  await answerDialog(agent, DIALOG, ["Think again"], () => agent.screen().includes("Think again"));
  await answerDialog(agent, DIALOG, ["Enter"], () => agent.model.heard().includes("Think again"));
  await expectHeard(agent, "Give up at some point.");
});

test("the viewer outlives the hook that Esc has ended", async ({ agent, ana }) => {
  const id = await presentPlan(agent);
  await answerDialog(agent, DIALOG, ["Escape"]);
  await expectState(ana, id, { agent_waiting: false });
});

test("the skill's commands need no permission, and in the sandbox nothing is uncovered", async ({
  agent,
  ana,
}) => {
  const { model } = agent;
  ana.write("docs/plan.md", "# Plan\n");
  setUp(agent);
  const blocks = [...ana.exec("suikou", ["skill"]).matchAll(/```sh\n(.*?)\n```/gs)].map((found) => found[1]);
  const step = (words) => () => {
    const block = blocks.find((command) => command.startsWith(`suikou ${words}`));
    const thread = () => ana.comments(newest(ana))[0].id;
    return agent.shell(block.replace('"$REVIEW"', () => newest(ana)).replace('"$COMMENT"', thread));
  };
  const load = { name: "Skill", input: { skill: "suikou" } };
  model.will(load, ...["review --worktree", "review describe", "annotate", "comment reply"].map(step));
  await agent.once("Put this up for review");
  const id = newest(ana);
  expect(model.heard()).toContain("# Getting your work reviewed with suikou");
  expect(ana.suikou("review", "show", id).guide.sections[0].title).toBe("The plan");
  expect(ana.comments(id)[0].replies[0].body).toContain("`RetryPolicy`");

  const file = `${ana.env.HOME}/.claude/settings.json`;
  const sandbox = { enabled: true, failIfUnavailable: true, allowUnsandboxedCommands: false };
  const settings = { ...JSON.parse(readFileSync(file, "utf8")), sandbox };
  // This stands for the person's answer to the host's prompt.
  settings.permissions.allow.push("Bash(suikou check *)");
  ana.write(file, JSON.stringify(settings));
  model.will(
    agent.shell(`suikou check ${id} confined -- test ! -w ${ana.env.HOME}`),
    agent.shell(`suikou review export ${id}`),
  );
  await agent.once("Check it");
  expect(model.heard().match(/"uncovered":\[.*?\]/g)).toEqual(['"uncovered":[]', '"uncovered":[]']);
  expect(ana.suikou("review", "show", id).checks).toMatchObject([{ passed: true, current: true }]);
});

test("under -p, feedback arrives after the host would have ended a wait in the background", async ({
  agent,
  ana,
}) => {
  const { model } = agent;
  setUp(agent);
  // The host would otherwise allow the command ten minutes.
  ana.env.CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS = "1";
  model.will(agent.tool("start_review", {}), () => {
    const input = { command: `suikou wait ${newest(ana)} --brief`, run_in_background: true };
    return { name: "Bash", input };
  });
  const ended = agent.once("Put this up for review");
  const id = await joinReview(ana);
  // That wait takes no questions, so this is the hook, which has outlasted the turn.
  await expectState(ana, id, { agent_takes_questions: true });
  await ana.act(id, { action: "comment", path: "a.txt", start_line: 10, body: "Why ten?", send: "ask" });
  await expectHeard(agent, "Why ten?");
  await ana.act(id, { action: "submit", verdict: "approve" });
  await ended;
});
