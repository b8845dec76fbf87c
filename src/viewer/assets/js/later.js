// The parts of the review's page that no first line waits for. `review.js` loads this afterwards.

import { watchGroups } from "./later/groups.js";
import { watchNames } from "./later/names.js";
import { showOutline } from "./later/outline.js";
import { watchProjectFiles } from "./later/project-files.js";
import { watchThreadList } from "./later/thread-list.js";
import { attempt } from "./shared/actions.js";

watchGroups();
watchNames();
watchProjectFiles();
watchThreadList();
attempt(showOutline);
