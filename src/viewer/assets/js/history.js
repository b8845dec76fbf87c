// The history of finished reviews. Its search is a plain form.

import { watchCalls } from "./shared/calls.js";
import { one } from "./shared/dom.js";
import { watchRowKeys } from "./shared/rows.js";

watchRowKeys({ "/": () => one("#words").focus() });
watchCalls();
