import { expect, newest, setUp, test } from "./fixtures.js";

test("a check is recorded while its command stays in the sandbox", async ({ agent, ana }) => {
  setUp(agent);
  const script = "! touch .git/escaped && ! touch ~/escaped && grep -x 10 a.txt && cp ~/lcov lcov.info";
  ana.write(`${ana.env.HOME}/lcov`, "SF:a.txt\nDA:10,1\nend_of_record\n");
  agent.model.will(
    agent.tool("start_review", {}),
    agent.shell("sed -i s/ten/10/ a.txt"),
    () => agent.shell(`suikou check ${newest(ana)} tests --coverage lcov.info -- sh -c '${script}'`),
    () => agent.tool("wait", { review_id: newest(ana), timeout_seconds: 0 }),
  );
  await agent.once("Put this up for review");
  const { checks } = ana.suikou("review", "show", newest(ana));
  expect(checks).toMatchObject([{ name: "tests", passed: true, current: true }]);
  expect(agent.model.heard()).toContain('"status":"timeout"');
});

test("the model is told what the skill is for, and can read it", async ({ agent }) => {
  setUp(agent);
  agent.model.will(() => {
    const heard = agent.model.heard();
    const [, root, file] = heard.match(/suikou:review.*file: (r\d+)(\S+SKILL\.md)/);
    return agent.shell(`cat ${heard.match(new RegExp(`\`${root}\` = \`(.*?)\``))[1]}${file}`);
  });
  await agent.once("Put this up for review");
  expect(agent.model.heard()).toContain("# Getting your work reviewed with suikou");
  expect(JSON.stringify(agent.model.requests[0].tools)).toContain("When asked to put work up for review");
  expect(agent.user.exec("codex", ["plugin", "list"])).toMatch(/suikou@suikou\s+installed, enabled/);
});
