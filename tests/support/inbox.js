// Thirty reviews in three repositories, in every state, for the tests and the screenshots.

import { join } from "node:path";
import { lines } from "./world.js";

const NAMES = `Retry failed uploads, Let sessions expire, Cache the avatar, Drop the legacy importer, Paginate the audit log
Fix a race in the queue, Upgrade the parser, Translate the checkout, Rename the billing tables, Trim the image
Add a health check, Stream large exports, Log slow queries, Keep filters in the address, Warn of unsaved work`;

/** Returns the user whose inbox it is. */
export async function busyInbox(world) {
  const names = NAMES.split(/, |\n/);
  const users = ["api", "web", "billing"].map((folder) => world.user("Mia", `team/${folder}`));
  for (const user of users) user.start({ "README.md": "# Read me\n" });
  const [mia] = users;
  for (let index = 0; index < 30; index++) {
    let user = users[index % 3];
    if (index === 9) {
      user.git("worktree", "add", "-q", "--detach", join(world.dir, "team/api-hotfix"));
      user = world.user("Mia", "team/api-hotfix");
    }
    const name = names[index % 15] + (index < 15 ? "" : ", part two");
    user.git("checkout", "-qb", `work-${index}`, "main");
    for (let file = 0; file <= index % 5; file++)
      user.write(`src/${index}-${file}.txt`, lines(7 + index * 9));
    const author = index % 4 ? user : world.user("Bo", user.dir.slice(world.dir.length));
    const id = author.commit(name).suikou("review", "create-diff").review_id;
    mia.suikou("project", "create", "--path", user.dir);
    if (index % 3 === 0) author.suikou("check", id, "tests", "--", "true");
    const verdict = [
      undefined,
      "request_changes",
      "approve",
      undefined,
      "comment",
      "approve",
      "request_changes",
    ][index % 7];
    if (verdict)
      await mia.act(id, { action: "submit", verdict, body: verdict === "approve" ? "" : "See above." });
    if ([0, 3, 7].includes(index)) user.spawn("wait", id);
  }
  return mia;
}
