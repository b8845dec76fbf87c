// Notebooks: which cells are shown, and what the agent is told of a comment on one.

import { button, createDiff, expect, finish, test, thread, write } from "../support/fixtures.js";
import { code, markdown, notebook, PIXEL, plot, printed, SAVERS } from "../support/notebook.js";

const PATH = "n.ipynb";

async function openChange(world, page, before, after) {
  const ana = world.user("ana").start({ [PATH]: before });
  const id = createDiff(ana.write(PATH, after).commit("Edit"));
  await ana.open(page, id);
  return { ana, id };
}

function gutter(page, text) {
  return page.locator(".row:not(.gone)", { hasText: text }).locator("[data-line]");
}

function expectDrawn(image) {
  return expect.poll(() => image.evaluate((image) => image.naturalWidth)).toBe(1);
}

for (const [how, save] of Object.entries(SAVERS)) {
  test(`a notebook ${how} folds unchanged cells, and takes comments by cell and line`, async ({
    world,
    page,
  }) => {
    const steps = (name) => [1, 2, 3].map((number) => code(`${name}${number}()`));
    const cells = (middle) => [
      ...steps("early"),
      markdown("# Sums\n\nOne\ntwo three"),
      middle,
      ...steps("late"),
    ];
    const before = code('x = 1\nname = "a"\nprint(x + 40)', printed("41\n"));
    const after = code('x = 2\nname = "a"\nprint(x + 40)', printed("42\n"));
    const { ana, id } = await openChange(world, page, save(cells(before)), save(cells(after)));
    await expect(page.locator(".gap button")).toHaveText([
      "Show 4 unchanged cells",
      "Show 3 unchanged cells",
    ]);
    await expect(page.locator(".row.listing")).toHaveText([/x = 1/, /x = 2/, /2name/, /3print/]);
    await expect(page.locator(".row.cell-output")).toHaveText([/Before\s*41/, /After\s*42/], {
      useInnerText: true,
    });

    await gutter(page, "name =").click();
    await expect(page.locator(".composer")).toContainText("cell 5, line 2");
    await expect(page.locator(".selected")).toHaveCount(1);
    await button(page, "Suggest").click();
    const field = page.locator(".composer").getByRole("textbox");
    await expect(field).toHaveValue('```suggestion\nname = "a"\n```');
    await write(page, '```suggestion\nname = "b"\n```');
    await expect(thread(page, "Suggested").locator(".line")).toHaveText(['name = "a"', 'name = "b"']);
    await expect(page.locator(".row:has(+ .thread)")).toHaveText(/name =/);

    await gutter(page, "x = 2").dragTo(gutter(page, "print(x"));
    await write(page, "All three");

    await button(page, "Show 4 unchanged cells").click();
    await expect(page.locator(".gap")).toHaveCount(1);
    await page.getByText("two three").evaluate((paragraph) => {
      const text = paragraph.lastChild;
      getSelection().setBaseAndExtent(text, text.length - 5, text, text.length);
      document.activeElement.blur();
    });
    await page.keyboard.press("c");
    await write(page, "Which three?");
    await finish(page, "Comment");
    expect(ana.comments(id).map(({ anchor }) => [anchor.cell, anchor.quote])).toEqual([
      [{ number: 5, start_line: 2, end_line: 2 }, 'name = "a"'],
      [{ number: 5, start_line: 1, end_line: 3 }, after.source],
      [{ number: 4, start_line: 4, end_line: 4 }, "two three"],
    ]);

    // A cell with a thread is never folded.
    await page.reload();
    await expect(page.locator("mark.phrase")).toHaveText("three");
    await expect(page.locator(".gap button")).toHaveText([
      "Show 3 unchanged cells",
      "Show 3 unchanged cells",
    ]);
  });
}

test("a changed plot is shown before and after, on white, and a comment names it", async ({
  world,
  page,
}) => {
  await page.emulateMedia({ colorScheme: "dark" });
  const drawing = (name) => notebook([code("draw()", printed("Done\n"), plot(name.repeat(30_000)))]);
  const { ana, id } = await openChange(world, page, drawing("a"), drawing("b"));
  const plots = page.locator(".row:has(img)");
  await expect(plots).toHaveText([/Before/, /After/]);
  const images = await plots.locator("img").all();
  expect(await images[0].getAttribute("src")).not.toBe(await images[1].getAttribute("src"));
  for (const image of images) {
    await expectDrawn(image);
    await expect(image).toHaveCSS("background-color", "rgb(255, 255, 255)");
  }

  await gutter(page, "After").click();
  await expect(button(page, "Suggest")).toBeHidden();
  await write(page, "Label the axes");
  await finish(page, "Request changes");
  expect(ana.comments(id)[0].anchor).toMatchObject({ cell: { number: 1, output: 2 }, quote: "[image/png]" });

  ana.write(PATH, drawing("c")).commit("Again").suikou("review", "update", id);
  await ana.open(page, id);
  await expect(page.locator(".row:has(+ .thread)")).toHaveText(/After/);
  expect((await thread(page, "Label the axes").boundingBox()).height).toBeLessThan(300);
});

test("a picture that is attached to a cell is drawn, and is marked when it changes", async ({
  world,
  page,
}) => {
  const withRig = (data) =>
    notebook([markdown("The rig: ![rig](attachment:my%20rig.png)", { "my rig.png": data })]);
  await openChange(world, page, withRig({ "image/png": PIXEL }), withRig(plot("new").data));
  await expectDrawn(page.locator("del").getByAltText("rig"));
  await expectDrawn(page.locator("ins").getByAltText("rig"));
});
