// The parts of the review's page that no first line waits for. `review.js` loads this afterwards.

import { watchColumns } from "./later/columns.js";
import { watchDeleting } from "./later/deleting.js";
import { watchEditor } from "./later/editor.js";
import { watchFinish } from "./later/finish.js";
import { watchGroups } from "./later/groups.js";
import { watchLongLines } from "./later/long-lines.js";
import { watchNames } from "./later/names.js";
import { showOutline } from "./later/outline.js";
import { watchPhraseMarks } from "./later/phrase-marks.js";
import { watchPictures } from "./later/pictures.js";
import { watchProjectFiles } from "./later/project-files.js";
import { watchSearch } from "./later/search.js";
import { watchShare } from "./later/share.js";
import { watchThreadList } from "./later/thread-list.js";
import { watchTreeDrawer } from "./later/tree-drawer.js";
import { watchUndo } from "./later/undo.js";
import { attempt } from "./shared/actions.js";
import { watchCalls } from "./shared/calls.js";

watchCalls();
watchColumns();
watchDeleting();
watchEditor();
watchFinish();
watchGroups();
watchLongLines();
watchNames();
watchPhraseMarks();
watchPictures();
watchProjectFiles();
watchSearch();
watchShare();
watchThreadList();
watchTreeDrawer();
watchUndo();
attempt(showOutline);
