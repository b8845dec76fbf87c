// A stacked review under a signed policy, for the browser tests and the screenshots.

import { lines } from "./world.js";

const POLICY = `approvals = 2
self_approval = false
resolved = true
signed = true

[checks]
tests = "test -f src/auth/session.rs"

[[rule]]
paths = ["src/auth/**"]
reviewers = ["sam@example.com"]
`;

/** Gives a user a signing key, and returns their line of the signers. */
export function signer(user) {
  user.exec("sh", ["-c", "ssh-keygen -q -t ed25519 -N '' -C '' -f ~/key"]);
  user.git("config", "--global", "suikou.signingKey", "~/key");
  return `${user.git("config", "--global", "user.email")} ${user.exec("sh", ["-c", "cat ~/key.pub"])}`;
}

/** Ada's review, which Bo, Cy and Sam can sign. They all work in one folder. */
export function guardedReview(world) {
  const [ada, bo, cy, sam] = ["Ada", "Bo", "Cy", "Sam"].map((name) => world.user(name, "guarded"));
  ada.start({
    ".suikou/policy.toml": POLICY,
    ".suikou/allowed_signers": [ada, bo, cy, sam].map(signer).join(""),
    "src/auth/session.rs": lines(12, "// line"),
  });
  ada.write("src/clock.rs", "pub fn now() -> u64 {\n    0\n}\n").commit("Add a clock");
  const lower = ada.suikou("review", "create-diff").review_id;
  ada.git("checkout", "-qb", "expiry", "--track", "topic");
  ada
    .edit("src/auth/session.rs", "// line 6\n", "const LIFETIME: u64 = 3600;\n")
    .commit("Let sessions expire");
  return { ada, bo, cy, sam, lower, id: ada.suikou("review", "create-diff").review_id };
}
