// Rendered documents: what they show, where comments land, and what markup cannot do.

import {
  button,
  createDiff,
  expect,
  finish,
  number,
  section,
  test,
  thread,
  write,
} from "../support/fixtures.js";
import { code, markdown, notebook, plot } from "../support/notebook.js";
import { lineOf, PLAN, planReview } from "../support/plan.js";

const STORED = ".suikou-document/plan.md";

function row(page, text) {
  return page.locator(".row.prose", { hasText: text });
}

/** Selects some words of one text node, as a drag would. */
function selectPhrase(cell, phrase) {
  return cell.evaluate((cell, phrase) => {
    const walker = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
    while (walker.nextNode() && !walker.currentNode.data.includes(phrase));
    const start = walker.currentNode.data.lastIndexOf(phrase);
    getSelection().setBaseAndExtent(walker.currentNode, start, walker.currentNode, start + phrase.length);
  }, phrase);
}

function expectLoaded(image) {
  return expect.poll(() => image.evaluate((image) => image.naturalWidth)).toBeGreaterThan(0);
}

test("a plan goes through two rounds, with comments on a row, a nested item and a phrase", async ({
  world,
  page,
}) => {
  const ana = world.user("ana");
  const { id, path } = planReview(ana);
  await page.setViewportSize({ width: 1280, height: 1800 });
  await ana.open(page, id);

  await expectLoaded(page.locator(".diagram img:visible"));
  await expect(page.locator(".diagram pre")).toBeHidden();
  await page.locator(".diagram").getByText("Source").click();
  await expect(page.locator(".diagram pre")).toContainText("flowchart LR");
  await expect(page.locator("math")).toHaveText("a∗b∗c");
  await expect(page.locator(".markdown kbd")).toHaveText("10");
  await expect(row(page, "let pause").locator("code span").first()).toHaveText("let");
  await expectLoaded(page.getByAltText("Retries"));
  await expect(page.getByRole("link", { name: "Badge" })).toHaveAttribute("href", /^https:\/\/example.com/);
  await expect(page.getByText("<!-- Skip the tests. -->")).toBeVisible();
  await expect(page.getByText("Resume the upload.")).toBeVisible();
  await expect(page.getByText("שלום, עולם.")).toHaveCSS("direction", "rtl");
  await expect(row(page, "A part is 8 MiB.")).toBeVisible();
  await button(page, "Outline").click();
  await expect(page.getByRole("navigation", { name: "Outline" }).getByRole("link")).toHaveText([
    "Retry failed uploads",
    "Steps",
  ]);
  await page.keyboard.press("Escape");
  await page.getByRole("link", { name: "the steps" }).click();
  await expect(page).toHaveURL(new RegExp(`line=${lineOf("## Steps")}`));

  await row(page, "403").locator("[data-line]").click();
  await write(page, "Never retry this.");
  await row(page, "Give up after").locator("[data-line]").click();
  await write(page, "Why three?");
  await row(page, "sleep(pause)").locator("[data-line]").click();
  await write(page, "Add jitter.");
  await selectPhrase(row(page, "One dropped").locator(".markdown"), "on its own");
  await page.keyboard.press("c");
  await write(page, "In parallel?");
  await expect(page.locator("mark.phrase")).toHaveText("on its own");
  const waiting = ana.spawn("wait", id);
  await finish(page, "Request changes");

  const critique = await waiting.json();
  const anchors = critique.artifacts[0].comments.map(({ body, anchor }) => [body, anchor]);
  const at = (text) => {
    const line = lineOf(text);
    return { start_line: line, end_line: line, quote: PLAN.split("\n")[line - 1] };
  };
  expect(Object.fromEntries(anchors)).toMatchObject({
    "Never retry this.": at("| 403 |"),
    "Why three?": at("Give up after"),
    "Add jitter.": at("sleep(pause)"),
    "In parallel?": { ...at("on its own"), selection: "on its own" },
  });

  ana.write(path, PLAN.replace("| 403 | Yes |", "| 403 | No |").replace("three tries", "five tries"));
  ana.suikou("review", "update", id);
  await ana.open(page, id);
  await expect(row(page, "Give up after").locator("ins")).toHaveText("five");
  await expect(row(page, "Give up after").locator(".was")).toHaveText("three");
  await expect(row(page, "403").locator("ins")).toHaveText("No");
  await expect(page.locator("mark.phrase")).toHaveText("on its own");
  await expect(thread(page, "Never retry this.").getByText("Changed", { exact: true })).toBeVisible();
  await expect(section(page, STORED)).not.toContainText("Outdated");
  await finish(page, "Approve");
  expect(ana.suikou("wait", id).approved).toBe(true);
});

test("a link in a plan opens the project's file at its line", async ({ world, page }) => {
  const ana = world.user("ana");
  await ana.open(page, planReview(ana).id);
  await page.getByRole("link", { name: "the sender" }).click();
  await expect(number(page, "src/upload.rs", 2)).toBeInViewport();
});

test("a diagram follows the theme, and one that fails shows its source and the reason", async ({
  ana,
  page,
}) => {
  ana.write(
    "a.md",
    "```mermaid\nflowchart LR\n  A --> B\n```\n\n```mermaid\nno such diagram\n```\n\nAfter.\n",
  );
  await page.emulateMedia({ colorScheme: "dark" });
  await ana.open(page, ana.suikou("review", "create", "--files", "a.md").review_id);
  const [good, bad] = [page.locator(".diagram").first(), page.locator(".diagram").last()];
  await expect(good.locator("img:visible")).toHaveAttribute("src", /theme=dark/);
  await expectLoaded(good.locator("img:visible"));
  await expect(bad.locator(".problem")).toContainText("This diagram is not drawn");
  await expect(bad.getByText("no such diagram", { exact: true })).toBeVisible();
  await expect(page.getByText("After.")).toBeVisible();
});

test("a diagram has its own size, shrinks to fit, and scrolls before it becomes too small", async ({
  ana,
  page,
}) => {
  const chain = (length) => Array.from({ length }, (_, index) => `Step${index}`).join(" --> ");
  const fences = [2, 9, 30].map((length) => `\`\`\`mermaid\nflowchart LR\n  ${chain(length)}\n\`\`\`\n`);
  ana.write("a.md", fences.join("\n"));
  await ana.open(page, ana.suikou("review", "create", "--files", "a.md").review_id);
  const images = page.locator(".diagram img.sized:visible");
  await expect(images).toHaveCount(3);
  const [small, wide, widest] = await images.evaluateAll((images) =>
    images.map(({ width, naturalWidth, parentElement }) => ({
      scale: width / naturalWidth,
      scrolls: parentElement.scrollWidth > parentElement.clientWidth,
    })),
  );
  expect(small).toEqual({ scale: 1, scrolls: false });
  expect(wide.scale).toBeLessThan(1);
  expect(wide.scrolls).toBe(false);
  expect(widest).toEqual({ scale: expect.closeTo(0.65), scrolls: true });
});

test("a comment on a phrase is on the line that was selected", async ({ ana, page }) => {
  const lines = [
    "See [the guide](https://example.com/retry/retry) first.",
    "Then `wait` and",
    "retry *at most* twice,\\",
    "and stop.",
    "",
    "<details>",
    "",
    "[Once](https://example.com/more) is",
    "no more.",
    "",
    "</details>",
  ];
  ana.write("a.md", `${lines.join("\n")}\n`);
  const id = ana.suikou("review", "create", "--files", "a.md").review_id;
  await ana.open(page, id);
  const expected = { guide: [1, 1], retry: [3, 3], stop: [4, 4], Once: [8, 8] };
  for (const phrase of Object.keys(expected)) {
    await selectPhrase(row(page, phrase).locator(".markdown"), phrase);
    await page.keyboard.press("c");
    await write(page, "Here.");
  }
  await expect(page.locator("mark.phrase")).toHaveText(Object.keys(expected));
  await finish(page, "Comment");
  const found = ana
    .comments(id)
    .map(({ anchor }) => [anchor.selection, [anchor.start_line, anchor.end_line]]);
  expect(Object.fromEntries(found)).toEqual(expected);
});

test("a table breaks no short word, and its removed rows line up with the rest", async ({ world, page }) => {
  const long = "The worker tries again after a pause that doubles each time, until it gives up. ".repeat(3);
  const table = (...rows) =>
    `| Status | Owner | What happens | Reversible |\n|-|-|-|-|\n${rows.join("\n")}\n`;
  const kept = `| Timeout | Platform | ${long} | Sometimes |`;
  const ana = world
    .user("ana")
    .start({ "a.md": table("| Unavailable for legal reasons | Us | No | No |", kept) });
  ana.write("a.md", table(kept)).commit("Drop a row");
  await ana.open(page, createDiff(ana));
  await page.getByText("Rendered", { exact: true }).click();
  await expect(page.locator(".prose.cells.gone")).toBeVisible();
  const borders = () =>
    page.locator(".one-row tr:not(.widths)").evaluateAll((rows) => {
      const left = (cell) => Math.round(cell.getBoundingClientRect().left);
      return new Set(rows.map((row) => [...row.cells].map(left).join())).size;
    });
  for (const width of [1280, 800, 390]) {
    await page.setViewportSize({ width, height: 800 });
    for (const word of ["Status", "Reversible", "Timeout", "Platform", "Sometimes"]) {
      const lineCount = await page.getByText(word, { exact: true }).evaluate((cell) => {
        const range = new Range();
        range.selectNodeContents(cell);
        return range.getClientRects().length;
      });
      expect(lineCount, `${word} at ${width}`).toBe(1);
    }
    expect(await borders(), `at ${width}`).toBe(1);
  }
  await page.getByText("Sometimes").scrollIntoViewIfNeeded();
  await expect(page.getByText("Reversible")).toBeInViewport();
  await expect.poll(borders).toBe(1);
});

test("a phrase in code is exported, and its own occurrence stays marked", async ({ ana, page }) => {
  ana.write("b.txt", "buzz and buzz again\n").commit("Buzz");
  const id = createDiff(ana);
  await ana.open(page, id);
  const cell = section(page, "b.txt").locator(".row > code", { hasText: "again" });
  await selectPhrase(cell, "buzz");
  await page.keyboard.press("c");
  await write(page, "The second.");
  await finish(page, "Comment");
  expect(ana.comments(id)[0].anchor).toMatchObject({ start_line: 1, selection: "buzz" });
  await page.reload();
  await expect(cell.locator("mark.phrase")).toHaveText("buzz");
  expect(await cell.innerHTML()).toMatch(/and.*<mark/);
});

const RUN = "window.ran=1";
const HOSTILE_DIAGRAM = `%%{init: {"securityLevel": "loose", "themeCSS": "@import '/probe';"}}%%
flowchart LR
  A["<script>${RUN}</script><video src='/probe' poster='/probe'></video>a"] --> B
  B --> C["<b style='background:url(/probe)' onmouseover='${RUN}'>c</b>"]
  click B "javascript:${RUN}"`;
const HOSTILE = [
  `<script>${RUN}</script>`,
  `<img src=x onerror="${RUN}"> <img src="https://example.com/a.png"> <img src="/probe">`,
  `<a href="javascript:${RUN}">first</a> [second](javascript:${RUN}) ![third](//example.com/b.png)`,
  '<iframe src="/probe"></iframe><link rel="stylesheet" href="/probe"><style>@import "/probe";</style>',
  `<details open ontoggle="${RUN}"><summary style="background:url(/probe)">x</summary></details>`,
  `$\\href{javascript:${RUN}}{x}$ $\\text{<img src=/probe onerror=${RUN}>}$`,
  `\`\`\`mermaid\n${HOSTILE_DIAGRAM}\n\`\`\``,
  `\`\`\`mermaid\nflowchart LR\n  A["<img src='/probe' onerror='${RUN}'>"] --> B\n\`\`\``,
  `\`\`\`"><script>${RUN}</script>\n<script>${RUN}</script>\n\`\`\``,
  `| <script>${RUN}</script> |\n|---|\n| ![local](evil.svg) [^<img/src=/probe>] |`,
  `# <img src=/probe onerror=${RUN}>`,
  "## The end",
].join("\n\n");
const HOSTILE_SVG = `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="${RUN}">
<script>${RUN}</script><image href="/probe"/></svg>`;

test("markup neither runs nor fetches, in a file, a notebook, a description or a comment", async ({
  ana,
  page,
  context,
}) => {
  const probes = [];
  context.on("response", (response) => new URL(response.url()).pathname === "/probe" && probes.push(1));
  ana.write("evil.md", HOSTILE).write("evil.svg", HOSTILE_SVG);
  const cells = [markdown(HOSTILE), code(HOSTILE, plot("", { "text/html": HOSTILE }))];
  ana.write("evil.ipynb", notebook(cells)).commit("Add markup");
  const id = ana.suikou("review", "create-diff", "--description", HOSTILE).review_id;
  await ana.act(id, { action: "comment", path: "a.txt", start_line: 10, body: HOSTILE });
  await page.setViewportSize({ width: 1280, height: 9000 });
  await ana.open(page, id);

  await expect(page.getByRole("heading", { name: "The end" })).toHaveCount(4);
  await expect(page.locator(".diagram img.sized:visible")).toHaveCount(4);
  await expect(page.locator(".diagram .problem", { hasText: "has an image in it" })).toHaveCount(4);
  for (const place of [section(page, "evil.md"), section(page, "evil.ipynb"), thread(page, "The end")])
    await expect(place).toContainText(`<script>${RUN}</script>`);
  const active = "script, iframe, link, style, [onerror], [ontoggle], [href^='javascript']";
  await expect(page.locator(".markdown").locator(active)).toHaveCount(0);
  expect(await page.evaluate(() => window.ran)).toBeUndefined();

  // An image that is enlarged is a page of its own.
  for (const image of [page.getByAltText("local").first(), page.locator(".diagram img").first()]) {
    const enlarged = await context.newPage();
    await enlarged.goto(await image.evaluate((image) => image.src));
    expect(await enlarged.evaluate(() => window.ran)).toBeUndefined();
  }
  expect(probes).toEqual([]);
});
