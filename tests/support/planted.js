// A change of 40 files in its second round, with four defects planted in it.

const NUMBERS = Array.from({ length: 38 }, (_, index) => String(index).padStart(2, "0"));
export const UPLOAD = "uploader/upload.py";
export const TEST = "tests/test_upload.py";
export const UNASKED = "uploader/part_31.py";

const BEFORE = `def upload(part, send):
    response = send(part)
    return response.status
`;
const AFTER = `def upload(part, send):
    response = send(part)
    if response.status == 403:
        part.drop_signature()
        response = send(part)
    return response.status
`;
const TESTS = `from uploader.upload import upload


def test_upload(part, send):
    assert upload(part, send) == 200
`;
/** The branch for a 403 never runs. */
const REPORT = `SF:${UPLOAD}\nDA:1,1\nDA:2,1\nDA:3,1\nDA:4,0\nDA:5,0\nDA:6,1\nend_of_record\n`;
/** It fails unless it is told to leave a test out. */
const RUNNER = `printf '${REPORT}' > lcov.info\ntest "$1" = --skip\n`;

/** No two of these edits are alike, so none is folded. */
function part(number, limit) {
  return `def size_${number}(part):\n    return min(part.size, ${limit})\n`;
}

/** Returns the agent's user, and the id of the review. */
export async function planted(world) {
  const parts = NUMBERS.map((number) => [`uploader/part_${number}.py`, part(number, `old_${number}`)]);
  const files = { [UPLOAD]: BEFORE, [TEST]: TESTS, "run-tests": RUNNER, ".gitignore": "lcov.info\n" };
  const ana = world.user("ana").start({ ...files, ...Object.fromEntries(parts) });
  for (const number of NUMBERS) ana.write(`uploader/part_${number}.py`, part(number, `new_${number}`));
  ana.write(UPLOAD, AFTER).edit(TEST, "test_upload(", "test_an_upload(").commit("Retry a refused part");
  const description = "Retries a part that the server refuses, and gives each kind of part its own limit.";
  const id = ana.suikou("review", "create-diff", "--description", description).review_id;

  const thread = await ana.act(id, { action: "comment", path: TEST, start_line: 4, body: "Keep its name." });
  await ana.act(id, { action: "submit", verdict: "request_changes" });
  ana
    .write(TEST, TESTS.replace("== 200", "< 500"))
    .edit(UNASKED, "min(", "max(")
    .commit("Address the review");
  ana.suikou("comment", "reply", thread.id, "--body", "Done. I also tidied part_31.py.");
  const check = ["check", id, "tests", "--coverage", "lcov.info", "--", "sh", "run-tests"];
  await ana.spawn(...check).json();
  ana.suikou(...check, "--skip", "test_retry");
  return { ana, id };
}
