// The MCP server, driven by the official SDK's client, which checks each result against its schema.

import { expect } from "./support/fixtures.js";
import { test } from "./support/mcp.js";
import { code, notebook } from "./support/notebook.js";

test("no tool gives a verdict, resolves or runs a command", async ({ client }) => {
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual([
    "start_review",
    "update_review",
    "wait",
    "export",
    "reply",
    "share",
    "describe",
    "annotate",
    "show",
    "diff",
    "outline",
    "list_reviews",
    "gate",
  ]);
  for (const tool of tools) expect(tool.outputSchema.type).toBe("object");
  await expect(client.callTool({ name: "submit", arguments: {} })).rejects.toThrow('No tool "submit"');
});

test("a question, a veto, a fix and an approval", async ({ ana, call }) => {
  ana.write("new.txt", "one\n");
  const { review_id, ...started } = await call("start_review", { name: "By MCP" });
  expect(started).toMatchObject({ round: 1, viewer_running: false });
  expect(await call("start_review", {})).toMatchObject({ review_id });
  expect(await call("wait", { review_id, timeout_seconds: 0 })).toMatchObject({ status: "timeout" });

  const waiting = call("wait", { review_id });
  const { id } = await ana.act(review_id, {
    action: "comment",
    path: "new.txt",
    start_line: 1,
    body: "Why?",
    send: "ask",
  });
  expect(await waiting).toMatchObject({
    reason: "question",
    artifacts: [{ comments: [{ id, body: "Why?" }] }],
  });
  const reply = await call("reply", { comment_id: id, body: "To count." });
  expect(await call("reply", { comment_id: id, body: "To count." })).toEqual(reply);

  await ana.act(review_id, { action: "submit", verdict: "request_changes", body: "Count to two." });
  expect(await call("wait", { review_id })).toMatchObject({
    reason: "submission",
    verdict: "request_changes",
  });
  expect(await call("wait", { review_id, timeout_seconds: 0 })).toMatchObject({ status: "timeout" });
  ana.write("new.txt", "one\ntwo\n");
  expect(await call("update_review", { review_id, name: "Two" })).toMatchObject({
    round: 2,
    viewer_running: true,
  });
  await ana.act(review_id, { action: "submit", verdict: "approve" });
  expect(await call("wait", { review_id })).toMatchObject({ name: "Two", approved: true });
  const exported = await call("export", { review_id, brief: false, rounds: "all" });
  expect({ ...exported, error: null }).toEqual(ana.suikou("review", "export", review_id, "--all"));
});

test("an edit and a deletion end a wait, and a reply may cross the deletion", async ({ ana, call }) => {
  const { review_id } = await call("start_review", {});
  const { id } = await ana.act(review_id, { action: "comment", body: "use 3" });
  await ana.act(review_id, { action: "submit", verdict: "request_changes" });
  await call("wait", { review_id });
  await call("reply", { comment_id: id, body: "It is 3." });

  await ana.act(review_id, { action: "edit", id, body: "use 30" });
  expect((await call("wait", { review_id })).artifacts[0].comments).toMatchObject([
    { id, body: "use 30", edited: true, answered: false },
  ]);
  await ana.act(review_id, { action: "delete", id });
  expect(await call("reply", { comment_id: id, body: "It is 30." })).toHaveProperty("reply_id");
  expect((await call("wait", { review_id })).artifacts[0].comments).toMatchObject([
    { id, withdrawn: id, critique_type: "note", resolved: true },
  ]);
  expect(await call("wait", { review_id, timeout_seconds: 0 })).toMatchObject({ status: "timeout", owed: 0 });
});

test("one agent explains its work, and another reads it and leaves findings", async ({ ana, call }) => {
  const { review_id } = await call("start_review", { head: "topic", description: "Words" });
  const guide = { sections: [{ title: "All", files: ["a.txt"] }] };
  await call("describe", { review_id, guide });
  const shown = await call("show", { review_id });
  expect(shown).toMatchObject({ description: "Words", guide, commits: [{ subject: "Spell ten" }] });
  expect((await call("diff", { review_id, commit: shown.commits[0].id })).patch).toContain("+ten");
  const missing = { sections: [{ title: "None", files: ["no.txt"] }] };
  expect(await call("describe", { review_id, guide: missing })).toMatchObject({ error: "file_not_found" });

  const finding = { review_id, path: "a.txt", line: "10-11", body: "Mixed.", as: "critic" };
  const { comment_id } = await call("annotate", finding);
  expect(await call("annotate", finding)).toMatchObject({ comment_id, added: 0 });
  expect(await call("annotate", { review_id, sarif: { version: "2.1.0", runs: [] } })).toMatchObject({
    added: 0,
  });
  await ana.act(review_id, { action: "accept", comment_id });
  await ana.act(review_id, { action: "submit", verdict: "request_changes" });
  expect(await call("wait", { review_id, as: "critic" })).toMatchObject({ reason: "submission" });
  await call("reply", { comment_id, body: "As I said.", as: "critic" });
  const { artifacts } = await call("wait", { review_id });
  expect(artifacts[0].comments).toMatchObject([{ id: comment_id, agent_name: "critic", answered: false }]);
});

test("a comment on a notebook comes by cell and line", async ({ ana, call }) => {
  const file = notebook([code("import os"), code('x = 1\nname = "a"')]);
  ana.write("n.ipynb", file).commit("Add a notebook");
  const { review_id } = await call("start_review", { head: "topic" });
  const start_line = file.split("\n").findIndex((line) => line.includes("name =")) + 1;
  await ana.act(review_id, { action: "comment", path: "n.ipynb", start_line, body: "Rename it." });
  await ana.act(review_id, { action: "submit", verdict: "request_changes" });
  expect((await call("wait", { review_id })).artifacts[0].comments[0].anchor).toMatchObject({
    cell: { number: 2, start_line: 2, end_line: 2 },
    quote: 'name = "a"',
  });
});

test("a document is given as text, and never read from a path", async ({ ana, call }) => {
  const { review_id } = await call("start_review", { name: "Plan", document: "b.txt" });
  expect((await call("diff", { review_id })).patch).toContain("+b.txt");
  await ana.act(review_id, { action: "submit", verdict: "request_changes" });
  expect(await call("update_review", { review_id, document: "# Better\n" })).toMatchObject({ round: 2 });
  expect(await call("show", { review_id })).toMatchObject({ kind: "document" });
});

test("a cancelled wait ends, and delivers nothing", async ({ ana, call }) => {
  const { review_id } = await call("start_review", { head: "topic" });
  const isWaiting = async () => (await ana.api(review_id)).agent_waiting;
  const stop = new AbortController();
  const waiting = call("wait", { review_id }, { signal: stop.signal });
  await expect.poll(isWaiting).toBe(true);
  stop.abort();
  await expect(waiting).rejects.toThrow();
  await ana.act(review_id, { action: "submit", verdict: "approve" });
  await expect.poll(isWaiting).toBe(false);
  expect(await call("wait", { review_id, timeout_seconds: 0 })).toMatchObject({ approved: true });
});

test("a selection is shared, and failures name their cause and remedy", async ({ world, ana, call }) => {
  const { review_id } = await call("start_review", { files: ["b.txt"] });
  expect(await call("share", { review_id })).toMatchObject({
    error: "remote_not_found",
    hint: expect.stringContaining("git remote add"),
  });
  expect(await call("start_review", { files: ["nope"] })).toMatchObject({ error: "file_not_found" });
  const misfit = await call("start_review", { kind: "worktree", files: ["b.txt"] });
  expect(misfit).toMatchObject({ error: "invalid_payload", message: expect.stringContaining("files") });
  expect(await call("reply", { comment_id: 7 })).toMatchObject({ error: "invalid_payload" });
  expect(await call("wait", { review_id, timeout_seconds: -1 })).toMatchObject({ error: "invalid_payload" });

  const hub = world.user("hub");
  hub.git("init", "-q", "--bare");
  ana.git("remote", "add", "origin", hub.dir);
  expect(await call("share", { review_id })).toMatchObject({ pushed: [review_id] });
  ana.write(".env", "a secret\n");
  const secret = await call("start_review", { files: [".env"] });
  for (const extra of [{}, { include: [".env"] }]) {
    expect(await call("share", { review_id: secret.review_id, ...extra })).toHaveProperty("error");
  }
  expect((await call("share", { review_id: secret.review_id })).message).toContain("does not track: .env");
  expect(hub.git("for-each-ref", "--format=%(refname)")).toBe(`refs/suikou/reviews/${review_id}`);
});

test("reviews are listed, and the gate answers without failing", async ({ ana, call }) => {
  const plan = await call("start_review", { files: ["b.txt"] });
  const { review_id } = await call("start_review", { head: "topic" });
  const { reviews } = await call("list_reviews", {});
  expect(reviews.map(({ id }) => id)).toEqual([review_id, plan.review_id]);
  expect(await call("list_reviews", { limit: 1 })).toMatchObject({
    reviews: [{ id: review_id }],
    warning: expect.stringContaining("1 of 2"),
  });

  const outline = await call("outline", { review_id });
  expect(outline.to_read).toBeGreaterThan(0);
  expect(outline).toMatchObject({ changed_lines: outline.to_read, flags: [], repeats: [] });

  expect(await call("gate", {})).toMatchObject({ approved: false, blockers: [{ kind: "no_approval" }] });
  await ana.act(review_id, { action: "submit", verdict: "approve" });
  expect(await call("gate", { revision: "topic", base: "main" })).toMatchObject({
    approved: true,
    review_id,
  });
  expect(await call("gate", { base: "nope" })).toMatchObject({ error: "base_ref_not_found" });
});

test("every tool that may reach a remote says so", async ({ client }) => {
  const { tools } = await client.listTools();
  const closed = tools.filter(({ annotations }) => !annotations.openWorldHint);
  expect(closed.map(({ name }) => name)).toEqual([
    "export",
    "show",
    "diff",
    "outline",
    "list_reviews",
    "gate",
  ]);
});

test("warnings are in the structured result", async ({ call }) => {
  const { review_id, warning } = await call("start_review", { nmae: "Typo" });
  expect(warning).toContain("`nmae` is unknown");
  expect((await call("wait", { review_id, timeout_seconds: 0 })).warning).toContain("not running");
  const failure = await call("reply", { comment_id: "abcdef", body: "x", extra: 1 });
  expect(failure.warning).toContain("`extra` is unknown");
});

test("a timeout tells of a result that the host dropped", async ({ ana, call }) => {
  const { review_id } = await call("start_review", {});
  await ana.act(review_id, { action: "submit", verdict: "request_changes", body: "Fix it." });
  await call("wait", { review_id });
  expect(await call("wait", { review_id, timeout_seconds: 0 })).toEqual({
    status: "timeout",
    submission_version: 1,
    verdict: "request_changes",
    approved: false,
    owed: 1,
  });
  expect(await call("export", { review_id })).toMatchObject({
    artifacts: [{ comments: [{ body: "Fix it.", answered: false }] }],
  });
});

test("pictures come and go as content, and never by a path", async ({ ana, client, call }) => {
  const { review_id } = await call("start_review", {});
  const gif = "R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==";
  await call("describe", {
    review_id,
    description: "Blue now.",
    attachments: [{ data: gif, name: "After" }],
  });
  const markdown = ana.suikou("review", "show", review_id).description.split("\n").at(-1);
  expect(markdown).toMatch(/^!\[After\]\(attachment:\w+\.gif\)$/);
  const { id } = await ana.act(review_id, { action: "comment", body: markdown, send: "ask" });

  const { content, structuredContent } = await client.callTool({ name: "wait", arguments: { review_id } });
  expect(content.filter(({ type }) => type === "image")).toEqual([
    { type: "image", data: gif, mimeType: "image/gif" },
  ]);
  const [{ path }] = structuredContent.artifacts[0].comments[0].attachments;
  const reply = (attachment) => call("reply", { comment_id: id, body: "Here.", attachments: [attachment] });
  expect((await reply({ path })).error).toBe("invalid_payload");
  expect((await reply({ data: path })).error).toBe("not_a_picture");
  expect(await reply({ data: gif })).toHaveProperty("reply_id");
});

test("a long patch comes in pages that a host does not cut", async ({ ana, call }) => {
  ana.write("many.txt", "A line\n".repeat(5000)).write("wide.txt", `${"é".repeat(20_000)}\n`);
  const { review_id } = await call("start_review", {});
  const { pages } = await call("diff", { review_id });
  const parts = [];
  for (let page = 1; page <= pages; page++) parts.push((await call("diff", { review_id, page })).patch);
  expect(Math.max(...parts.map((part) => Buffer.byteLength(part)))).toBeLessThanOrEqual(16_000);
  expect(parts[0]).toMatch(/\n$/);
  expect(parts.join("")).toBe(ana.suikou("review", "diff", review_id).patch);
  for (const page of [0, pages + 1])
    expect(await call("diff", { review_id, page })).toMatchObject({ error: "invalid_range" });
});
