// Jupyter notebooks, in the ways that programs save them.

export const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

export function code(source, ...outputs) {
  return { cell_type: "code", metadata: {}, outputs, source };
}

export function markdown(source, attachments) {
  return { attachments, cell_type: "markdown", metadata: {}, source };
}

export function printed(text) {
  return { output_type: "stream", name: "stdout", text };
}

/** A picture, which is another for each `name`. */
export function plot(name, more = {}) {
  const bytes = Buffer.concat([Buffer.from(PIXEL, "base64"), Buffer.from(name)]);
  return {
    output_type: "display_data",
    metadata: {},
    data: { "image/png": bytes.toString("base64"), ...more },
  };
}

/** Each turns cells into a file. */
export const SAVERS = {
  "as Jupyter saves it": (cells) =>
    save(cells.map((cell) => ({ ...cell, source: cell.source.split(/(?<=\n)/) }))),
  "with each source as one string": (cells) => save(cells),
  "on one line": (cells) => save(cells, 0),
};

function save(cells, indent = 1) {
  return `${JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor: 5 }, null, indent)}\n`;
}

export const notebook = SAVERS["as Jupyter saves it"];
