// A branch of several commits, with a description, a guide, a check, findings and moved code.

const BACKOFF = `pub fn backoff(attempt: u32) -> Duration {
    let base = Duration::from_millis(200);
    let factor = 2u32.saturating_pow(attempt);
    let pause = base.saturating_mul(factor);
    let longest = Duration::from_secs(10);
    let capped = pause.min(longest);
    capped + jitter(capped)
}
`;
const SEND = `pub fn send(part: &Part, tries: u32) -> Result<()> {
    for attempt in 0..tries {
        if put(part).is_ok() {
            return Ok(());
        }
        sleep(backoff(attempt));
    }
    Err(Error::GaveUp)
}
`;
const MAIN = `fn main() {
    for part in parts() {
        send(&part, 3).expect("the upload failed");
    }
}
`;
const GUIDE = {
  sections: [
    {
      title: "The deadline",
      body: "`send` takes seconds now. Start at upload.rs:1.",
      files: ["src/upload.rs"],
    },
    { title: "Moved, with one edit", files: ["src/retry"] },
  ],
};

export const CHECK = ["tests", "--", "sh", "-c", "grep -c seconds src/upload.rs && echo all tests passed"];

/** Returns the review's id. The defect is in `src/main.rs`, which the change leaves alone. */
export function firstRound(user) {
  user.start({ "src/upload.rs": `${SEND}\n${BACKOFF}`, "src/main.rs": MAIN, "README.md": "# Uploader\n" });
  user.write("src/upload.rs", SEND).write("src/retry/backoff.rs", BACKOFF.replace("(10)", "(60)"));
  user.write("src/retry/mod.rs", "mod backoff;\n").commit("Move the backoff\n\nIt will grow.");
  user
    .edit("src/upload.rs", "tries: u32", "seconds: u32")
    .edit("src/upload.rs", "0..tries", "until(seconds)");
  user.edit("src/upload.rs", "        sleep(", "        dbg!(attempt);\n        sleep(").commit("wip");
  user
    .edit("src/upload.rs", "        dbg!(attempt);\n", "")
    .write("README.md", "# Uploader\n\nIt retries.\n");
  user.commit("Say that it retries");

  const description = "Uploads now retry **until a deadline**, and not a number of times.";
  const id = user.suikou("review", "create-diff", "--description", description).review_id;
  user.exec(user.world.binary, ["review", "describe", id, "--guide", "-"], JSON.stringify(GUIDE));
  user.suikou("check", id, ...CHECK);
  const find = (path, line, body) =>
    user.suikou("annotate", id, "--as", "critic", "--path", path, "--line", line, "--body", body);
  find("src/upload.rs", "2", "A deadline of 0 never tries.");
  find("src/retry/backoff.rs", "5", "Sixty seconds is a long pause.");
  return id;
}
