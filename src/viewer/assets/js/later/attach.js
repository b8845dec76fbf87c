// Pasting or dropping a picture into a message. The viewer keeps it as a draft, and the text names it.

import { page } from "../page/state.js";
import { submitForm } from "../shared/actions.js";
import { closest, one } from "../shared/dom.js";
import { query, request } from "../shared/server.js";

const FORMS = ".composer, #finish form";
/** @type {Promise<unknown>} A form runs one request at a time, so each picture waits for the last. */
let uploads = Promise.resolve();

/** Returns the Markdown that shows `file`. */
async function upload(/** @type {File} */ file) {
  // Browsers call whatever comes from the clipboard "image.png", which is no caption.
  const name = file.name === "image.png" ? undefined : file.name;
  // One byte past the limit is enough for the viewer to refuse it, however large the file is.
  const body = file.slice(0, page.state.picture_bytes + 1);
  const response = await request(`/api/reviews/${page.review}/pictures?${query({ name })}`, {
    method: "POST",
    body,
  });
  return (await response.json()).markdown;
}

/** Puts `markdown` on a line of its own at the caret, and replaces no text. */
function insert(/** @type {HTMLTextAreaElement} */ field, /** @type {string} */ markdown) {
  const at = field.selectionEnd;
  const startsLine = at === 0 || field.value[at - 1] === "\n";
  field.setRangeText(`${startsLine ? "" : "\n\n"}${markdown}\n`, at, at, "end");
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

/**
 * Adds the files that an event brings to the form that it is in.
 * @param {Event} event
 * @param {DataTransfer | null} data
 */
function attach(event, data) {
  const form = closest(event.target, FORMS);
  const files = [...(data?.files ?? [])];
  if (!form || !files.length) return;
  event.preventDefault();
  // While the form is busy it cannot be sent, so no message goes out without its picture.
  const addAll = async () => {
    for (const file of files) insert(one("textarea", form), await upload(file));
  };
  uploads = uploads.then(() => submitForm(form, addAll));
}

/** Takes pictures in every composer, and in the summary. */
export function watchAttaching() {
  document.addEventListener("paste", (event) => {
    // Spreadsheets and word processors offer a picture of the text that was copied.
    const types = event.clipboardData?.types ?? [];
    const isText = types.includes("text/plain") && types.includes("text/html");
    if (!isText) attach(event, event.clipboardData);
  });
  document.addEventListener("dragover", (event) => {
    if (closest(event.target, FORMS) && event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
  document.addEventListener("drop", (event) => attach(event, event.dataTransfer));
}
