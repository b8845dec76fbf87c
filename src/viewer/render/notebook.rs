//! A Jupyter notebook as blocks: each cell's caption, its source and its outputs.
//!
//! Jupyter writes each line of a cell on a line of the file, and a block has that line's number. So
//! a comment on it is an ordinary one on the file.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use super::{
    code::spell_out,
    markdown::{self, Block, BlockKind, Content, Fence, Links, Unrenderable},
};
use crate::diff::Text;

/// How many bytes of one output are shown.
const LONGEST_OUTPUT: usize = 20_000;
const DRAWN_TYPES: [&str; 3] = ["image/png", "image/jpeg", "image/gif"];
/// The keys of a cell that its blocks show, or that say nothing about its content.
const PLAIN_KEYS: [&str; 5] = ["cell_type", "execution_count", "id", "outputs", "source"];

type Fields<'a> = BTreeMap<String, &'a RawValue>;

#[derive(Deserialize)]
struct Notebook<'a> {
    #[serde(borrow)]
    cells: Vec<&'a RawValue>,
}

/// Finds where the parts of a notebook are in its file.
struct File<'a> {
    json: &'a str,
    /// The offset of each line break.
    breaks: Vec<usize>,
}

impl<'a> File<'a> {
    fn new(text: &'a Text) -> Self {
        let json = text.as_str().trim_start_matches('\u{feff}');
        Self { json, breaks: json.match_indices('\n').map(|(offset, _)| offset).collect() }
    }

    /// The first and the last line of `part`, which must have been read from this file.
    fn lines_of(&self, part: &RawValue) -> (usize, usize) {
        let start = part.get().as_ptr().addr() - self.json.as_ptr().addr();
        let line_at = |offset| self.breaks.partition_point(|at| *at < offset) + 1;
        (line_at(start), line_at(start + part.get().len()))
    }
}

fn read<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, Unrenderable> {
    serde_json::from_str(json).map_err(|_| Unrenderable::NotANotebook)
}

/// `image_address` is that of the notebook's side, to which the place of an output is added.
pub fn blocks(text: &Text, links: &Links, image_address: &str) -> Result<Vec<Block>, Unrenderable> {
    let file = File::new(text);
    let top: Fields = read(file.json)?;
    let language = language_of(&top);
    let mut blocks = Vec::new();
    for (number, cell) in read::<Notebook>(file.json)?.cells.into_iter().enumerate() {
        let fields: Fields = read(cell.get())?;
        let kind: String = read(fields.get("cell_type").ok_or(Unrenderable::NotANotebook)?.get())?;
        let (first_line, _) = file.lines_of(cell);
        let caption = html! { p { "Cell " (number + 1) " · " (spell_out(&kind)) } };
        blocks.push(Block::new(
            (first_line, first_line),
            BlockKind::Caption,
            Content::Html(caption.0),
            kind.clone(),
        ));

        if let Some(source) = fields.get("source") {
            let language = if kind == "code" { &language } else { "" };
            blocks.extend(source_blocks(&file, source, kind == "markdown", language, links)?);
        }
        let outputs: Vec<&RawValue> = match fields.get("outputs") {
            Some(outputs) => read(outputs.get())?,
            None => Vec::new(),
        };
        for (index, raw) in outputs.into_iter().enumerate() {
            let address = format!("{image_address}&cell={number}&output={index}");
            blocks.push(output_block(file.lines_of(raw), read(raw.get())?, &address));
        }
        blocks.extend(other_fields(&file, &fields, &PLAIN_KEYS));
    }
    blocks.extend(other_fields(&file, &top, &["cells", "nbformat", "nbformat_minor"]));
    Ok(blocks)
}

/// The language of the code cells. It only chooses colours, so unreadable metadata is no error.
fn language_of(notebook: &Fields) -> String {
    let metadata: Value = match notebook.get("metadata") {
        Some(raw) => read(raw.get()).unwrap_or_default(),
        None => Value::Null,
    };
    let named =
        metadata["language_info"]["name"].as_str().or(metadata["kernelspec"]["language"].as_str());
    named.unwrap_or("python").to_owned()
}

fn source_blocks(
    file: &File,
    source: &RawValue,
    is_markdown: bool,
    language: &str,
    links: &Links,
) -> Result<Vec<Block>, Unrenderable> {
    // The source is a list of strings, or one string.
    let strings: Vec<&RawValue> =
        if source.get().starts_with('[') { read(source.get())? } else { vec![source] };
    let mut code = String::new();
    let mut file_lines = Vec::new();
    for string in strings {
        let (line, _) = file.lines_of(string);
        for piece in read::<String>(string.get())?.split_inclusive('\n') {
            if code.is_empty() || code.ends_with('\n') {
                file_lines.push(line);
            }
            code += piece;
        }
    }

    let fence = Fence::new(language, &code);
    let mut blocks = Vec::new();
    if is_markdown {
        blocks = markdown::blocks(&fence.text, links)?;
    } else {
        for (index, line) in fence.text.lines().enumerate() {
            let content = Content::Code(fence.clone(), index);
            blocks.push(Block::new(
                (index + 1, index + 1),
                BlockKind::Code,
                content,
                line.to_owned(),
            ));
        }
    }
    for block in &mut blocks {
        block.lines = (file_lines[block.lines.0 - 1], file_lines[block.lines.1 - 1]);
    }
    Ok(blocks)
}

fn output_block(lines: (usize, usize), mut output: Value, address: &str) -> Block {
    // Every run counts anew, which is no change worth marking.
    if let Some(fields) = output.as_object_mut() {
        fields.remove("execution_count");
    }
    let mut texts = Vec::new();
    for key in ["text", "ename", "evalue"] {
        texts.extend(output.get(key).map(joined));
    }
    texts.extend(output["traceback"].as_array().into_iter().flatten().map(joined));
    let mut picture = None;
    for (media_type, data) in output["data"].as_object().into_iter().flatten() {
        if picture.is_none() && DRAWN_TYPES.contains(&media_type.as_str()) {
            picture = Some(data);
        } else if media_type == "text/plain" {
            texts.push(joined(data));
        } else {
            texts.push(format!("[{media_type}]\n{}", joined(data)));
        }
    }
    let text = anstream::adapter::strip_str(&texts.join("\n")).to_string();
    let name = if output["output_type"] == "error" { "Error" } else { "Output" };
    let markup = html! {
        @if picture.is_some() { span.picture { img src=(address) alt="The cell's output"; } }
        @if !text.trim().is_empty() { (folded(name, &text)) }
    };
    Block::new(lines, BlockKind::Item, Content::Html(markup.0), output.to_string())
}

/// A block for each of `fields` that is not among `known` and is not empty, such as the metadata.
fn other_fields(file: &File, fields: &Fields, known: &[&str]) -> Vec<Block> {
    let mut blocks = Vec::new();
    for (key, value) in fields {
        if !known.contains(&key.as_str()) && !["{}", "[]", "null"].contains(&value.get()) {
            let content = Content::Html(folded(key, value.get()).0);
            blocks.push(Block::new(
                file.lines_of(value),
                BlockKind::Item,
                content,
                value.get().to_owned(),
            ));
        }
    }
    blocks
}

fn folded(name: &str, text: &str) -> Markup {
    let shown = &text[..text.floor_char_boundary(LONGEST_OUTPUT)];
    html! {
        details.cell-output {
            summary { (spell_out(name)) }
            pre { (spell_out(shown.trim_end())) }
            @if shown.len() < text.len() { p.meta { "Source has the rest." } }
        }
    }
}

/// A notebook's long texts are lists of lines.
fn joined(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(lines) => lines.iter().map(joined).collect(),
        other => other.to_string(),
    }
}

/// The picture of one output, as [`blocks`] draws it. `None` if it has none that can be decoded.
pub fn picture(text: &Text, cell: usize, output: usize) -> Option<Vec<u8>> {
    let Ok(notebook) = read::<Value>(File::new(text).json) else { return None };
    let mut data = notebook["cells"][cell]["outputs"][output]["data"].as_object()?.iter();
    let (_, encoded) = data.find(|(media_type, _)| DRAWN_TYPES.contains(&media_type.as_str()))?;
    BASE64_STANDARD.decode(joined(encoded).replace(char::is_whitespace, "")).ok()
}
