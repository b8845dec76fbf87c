// A plan that is kept outside its repository, with all that a rendered document can hold.

import { join } from "node:path";

const PICTURE = `<svg xmlns="http://www.w3.org/2000/svg" width="240" height="60">
<rect width="240" height="60" rx="8" fill="#4a7"/><text x="20" y="36" fill="#fff">Retries per hour</text></svg>`;

export const PLAN = `# Retry failed uploads

One dropped connection fails a whole upload.
Each **part** will be retried on its own, as [the steps](#steps) say.[^why]

\`\`\`mermaid
flowchart LR
  Send --> Failed{Failed?}
  Failed -->|yes| Wait --> Send
  Failed -->|no| Done
\`\`\`

The pause is $a*b*c$, and at most <kbd>10</kbd> s.

## Steps

1. Wrap [the sender](src/upload.rs#L2) in a loop.
   - Give up after three tries.
   - Log each try.
2. Back off.

| Error | Retried |
|---|---|
| Timeout | Yes |
| 403 | Yes |

\`\`\`rust
let pause = base * factor;
sleep(pause);
\`\`\`

![Retries](docs/retries.svg) ![Badge](https://example.com/badge.png)

<details><summary>Other ways</summary>

Resume the upload.

</details>

<!-- Skip the tests. -->

שלום, עולם.

[^why]: A part is 8 MiB.
`;

/** The number of the plan's line that has `text`. */
export function lineOf(text) {
  return PLAN.split("\n").findIndex((line) => line.includes(text)) + 1;
}

/** Returns the review's id, and the path of the plan. */
export function planReview(user) {
  user.start({ "src/upload.rs": "// Uploads.\nfn send() {}\n", "docs/retries.svg": PICTURE });
  const path = join(user.env.HOME, "plans", "plan.md");
  user.write(path, PLAN);
  return { id: user.suikou("review", "create", "--document", path).review_id, path };
}
