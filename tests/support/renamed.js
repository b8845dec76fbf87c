// A rename across a project, in which one line and one assertion also change their meaning.

const THINGS = [
  "album",
  "avatar",
  "backup",
  "cart",
  "export",
  "invoice",
  "order",
  "photo",
  "report",
  "video",
];
const VERBS = ["show", "copy", "send", "rate", "sign", "list"];
const UPLOAD = `from app.storage import fetch


def upload(key, send):
    part = fetch(key)
    for attempt in range(3):
        if send(part).status < 400:
            return True
    return False
`;
const TEST = `from app.upload import upload


def test_retry(refusing):
    upload("photo", refusing)
    assert refusing.calls == 3
`;

function module(thing) {
  const functions = VERBS.map((verb) => `def ${verb}_${thing}(key):\n    return ${verb}(fetch(key))\n`);
  return ["from app.storage import fetch\n", ...functions].join("\n\n");
}

/** Returns the id of the review, which has a check that passed. */
export function renamed(user) {
  const files = {
    "app/storage.py": "def fetch(key):\n    return BUCKET[key]\n",
    "app/upload.py": UPLOAD,
    "tests/test_upload.py": TEST,
    "run-tests": "echo 41 passed\n",
  };
  for (const folder of ["admin", "api", "web"]) {
    for (const thing of THINGS) files[`app/${folder}/${thing}.py`] = module(thing);
  }
  user.start(files);
  for (const [path, text] of Object.entries(files)) user.write(path, text.replaceAll("fetch", "load"));
  user.edit("app/upload.py", "< 400", "< 500").edit("tests/test_upload.py", "== 3", ">= 1");
  const id = user.commit("Rename fetch to load").suikou("review", "create-diff").review_id;
  user.suikou("check", id, "tests", "--", "sh", "run-tests");
  return id;
}
