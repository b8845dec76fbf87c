//! Reading a notebook's JSON.

use std::{collections::BTreeMap, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::{Map, Value, value::RawValue};
use sha2::{Digest, Sha256};

use super::{Cell, FileLines, Form, Item, Notebook, Picture};
use crate::diff::Text;

const SVG: &str = "image/svg+xml";
/// The pictures that a browser draws. Of several in one output, the first in this list is shown.
const PICTURE_TYPES: [&str; 5] = ["image/png", "image/jpeg", "image/gif", "image/webp", SVG];
/// The keys of a cell that are read one by one, or that say nothing about its content.
const CELL_KEYS: [&str; 6] =
    ["attachments", "cell_type", "execution_count", "id", "outputs", "source"];
/// The keys of a cell's metadata that only say when it ran, and how it was folded on the screen.
const INCIDENTAL_METADATA: [&str; 4] = ["execution", "ExecuteTime", "collapsed", "scrolled"];

/// As in Python, the last of two equal keys counts.
type Fields<'a> = BTreeMap<String, &'a RawValue>;

/// Finds where the parts of a notebook are in its file.
struct File<'a> {
    json: &'a str,
    /// The offset of each line break.
    breaks: Vec<usize>,
}

impl File<'_> {
    /// `part` must have been read from this file.
    fn lines_of(&self, part: &RawValue) -> FileLines {
        let start = part.get().as_ptr().addr() - self.json.as_ptr().addr();
        let line_at = |offset| self.breaks.partition_point(|at| *at < offset) as u32 + 1;
        (line_at(start), line_at(start + part.get().len()))
    }
}

/// `None` if `json` is not a `T`. The reason is of no use, since the file is then shown as it is.
fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Option<T> {
    serde_json::from_str(json).ok()
}

/// The same for a field, which counts as empty if it is missing or null.
fn parse_field<'a, T: Default + Deserialize<'a>>(fields: &Fields<'a>, key: &str) -> Option<T> {
    match fields.get(key) {
        Some(&raw) => parse::<Option<T>>(raw.get()).map(Option::unwrap_or_default),
        None => Some(T::default()),
    }
}

impl Notebook {
    /// `None` unless `text` is a notebook in Jupyter's format 4.
    pub fn read(text: &Text) -> Option<Self> {
        let json = text.as_str().trim_start_matches('\u{feff}');
        let breaks = json.match_indices('\n').map(|(offset, _)| offset).collect();
        let file = File { json, breaks };
        let fields: Fields = parse(json)?;
        let cells: Vec<&RawValue> = parse(fields.get("cells")?.get())?;
        let metadata: Value = parse_field(&fields, "metadata")?;
        let language = metadata["language_info"]["name"].as_str();
        let language = language.or(metadata["kernelspec"]["language"].as_str());
        Some(Self {
            cells: cells.into_iter().map(|cell| read_cell(&file, cell)).collect::<Option<_>>()?,
            language: language.unwrap_or("python").to_owned(),
            fields: other_fields(&file, &fields, &["cells", "nbformat", "nbformat_minor"])?,
        })
    }
}

fn read_cell(file: &File, raw: &RawValue) -> Option<Cell> {
    let fields: Fields = parse(raw.get())?;
    let (source, source_lines) = match fields.get("source") {
        Some(source) => read_source(file, source)?,
        None => Default::default(),
    };
    let mut outputs = Vec::new();
    for output in parse_field::<Vec<&RawValue>>(&fields, "outputs")? {
        outputs.push(read_output(file.lines_of(output), parse(output.get())?));
    }
    let mut cell = Cell {
        kind: parse(fields.get("cell_type")?.get())?,
        id: parse_field::<Value>(&fields, "id")?.as_str().map(str::to_owned),
        lines: file.lines_of(raw),
        source: Arc::new(Text::of_str(&source)),
        source_lines,
        outputs,
        attachments: Vec::new(),
        fields: other_fields(file, &fields, &CELL_KEYS)?,
    };
    let addresses = percent_decode_str(&source).decode_utf8_lossy();
    for (name, raw) in parse_field::<Fields>(&fields, "attachments")? {
        let mut data: Map<String, Value> = parse(raw.get())?;
        let is_used = cell.kind == "markdown" && addresses.contains(&format!("attachment:{name}"));
        match take_picture(&mut data) {
            Some(picture) if is_used && data.is_empty() => cell.attachments.push((name, picture)),
            // No Markdown shows it, so it is listed by itself.
            _ => {
                let data: Value = parse(raw.get())?;
                let name = format!("Attachment {name}");
                let forms = data.as_object()?.iter().map(|(name, data)| form(name, data)).collect();
                let hash = hash(&format!("{name}{data}"));
                cell.fields.push(Item {
                    name,
                    lines: file.lines_of(raw),
                    hash,
                    picture: None,
                    forms,
                });
            }
        }
    }
    Some(cell)
}

/// A cell's text, and where each of its lines is. It is saved as a list of strings, or as one.
fn read_source(file: &File, source: &RawValue) -> Option<(String, Vec<FileLines>)> {
    let strings = if source.get().starts_with('[') { parse(source.get())? } else { vec![source] };
    let mut text = String::new();
    let mut lines: Vec<FileLines> = Vec::new();
    for string in strings {
        let (line, _) = file.lines_of(string);
        for piece in parse::<String>(string.get())?.split_inclusive('\n') {
            match lines.last_mut() {
                Some((_, last)) if !text.ends_with('\n') => *last = line,
                _ => lines.push((line, line)),
            }
            text += piece;
        }
    }
    Some((text, lines))
}

fn read_output(lines: FileLines, mut output: Map<String, Value>) -> Item {
    let mut take = |key| output.shift_remove(key).unwrap_or_default();
    // Every run counts anew, which is no change worth showing.
    take("execution_count");
    let name = match (take("output_type").as_str(), take("name").as_str()) {
        (Some("error"), _) => "Error",
        (_, Some("stderr")) => "Error stream",
        _ => "Output",
    };
    let mut printed = joined(&take("text"));
    let error = take("ename");
    let cause = take("evalue");
    let traceback = take("traceback");
    if !error.is_null() {
        printed += &format!("{}: {}\n", joined(&error), joined(&cause));
    }
    for line in traceback.as_array().into_iter().flatten() {
        printed += &(joined(line) + "\n");
    }
    let mut data = match take("data") {
        Value::Object(data) => data,
        Value::Null => Map::new(),
        other => Map::from_iter([("data".to_owned(), other)]),
    };
    let mut picture = take_picture(&mut data);
    if let (Some(picture), Some(metadata)) = (&mut picture, output.get("metadata")) {
        picture.needs_dark = metadata["needs_background"] == "dark";
    }

    let mut forms = Vec::new();
    if !printed.is_empty() {
        forms.push(Form { name: "text/plain".to_owned(), text: printed });
    }
    let rest = output.iter().filter(|(_, value)| !is_empty(value));
    forms.extend(data.iter().chain(rest).map(|(name, value)| form(name, value)));
    forms.sort_by_key(|form| (form.name != "text/plain", form.name.clone()));

    let texts = Vec::from_iter(forms.iter().map(|form| (&form.name, &form.text)));
    let hash = hash(&format!("{:?}", (name, picture.as_ref().map(|it| &it.hash), texts)));
    for form in &mut forms {
        form.text = as_on_a_terminal(&form.text);
    }
    Item { name: name.to_owned(), lines, hash, picture, forms }
}

/// Takes the best picture out of the forms of an output or an attachment.
fn take_picture(data: &mut Map<String, Value>) -> Option<Picture> {
    let media_type = PICTURE_TYPES.into_iter().find(|name| data.contains_key(*name))?;
    let mut data = joined(&data.shift_remove(media_type)?);
    if !data.contains('<') {
        data.retain(|letter| !letter.is_ascii_whitespace());
    }
    Some(Picture { media_type, hash: hash(&data), data, needs_dark: false })
}

impl Picture {
    /// The bytes of the image file. `None` if its base64 is damaged.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        if self.media_type == SVG && self.data.contains('<') {
            return Some(self.data.clone().into_bytes());
        }
        BASE64_STANDARD.decode(&self.data).ok()
    }
}

fn form(name: &str, value: &Value) -> Form {
    let is_json = name.ends_with("json") || !name.contains('/');
    let mut text = if is_json { as_json(value.clone()) } else { joined(value) };
    if name.starts_with("image/") || name == "application/pdf" {
        text = format!("{} bytes of {name}, with the hash {}", text.len(), hash(&text));
    }
    Form { name: name.to_owned(), text }
}

/// An item for each of `fields` that is not among `known` and is not empty.
fn other_fields(file: &File, fields: &Fields, known: &[&str]) -> Option<Vec<Item>> {
    let mut items = Vec::new();
    for (key, raw) in fields.iter().filter(|(key, _)| !known.contains(&key.as_str())) {
        let mut value: Value = parse(raw.get())?;
        if let ("metadata", Some(metadata)) = (key.as_str(), value.as_object_mut()) {
            metadata.retain(|key, _| !INCIDENTAL_METADATA.contains(&key.as_str()));
        }
        if is_empty(&value) {
            continue;
        }
        let text = as_json(value);
        items.push(Item {
            name: if key == "metadata" { "Metadata".to_owned() } else { key.clone() },
            lines: file.lines_of(raw),
            hash: hash(&format!("{key}\n{text}")),
            picture: None,
            forms: vec![Form { name: "text/plain".to_owned(), text }],
        });
    }
    Some(items)
}

fn is_empty(value: &Value) -> bool {
    value.is_null() || value.as_object().is_some_and(Map::is_empty)
}

/// The same text whatever the order of the keys.
fn as_json(mut value: Value) -> String {
    value.sort_all_objects();
    format!("{value:#}")
}

/// A notebook's long texts are lists of lines.
fn joined(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(lines) => lines.iter().map(joined).collect(),
        other => other.to_string(),
    }
}

/// Without colour codes, and with only the last state of each progress bar.
fn as_on_a_terminal(text: &str) -> String {
    let plain = anstream::adapter::strip_str(text).to_string();
    let lines = plain.lines().map(|line| line.rsplit('\r').find(|it| !it.is_empty()).unwrap_or(""));
    Vec::from_iter(lines).join("\n")
}

/// It decides what is folded, so an author must not be able to find two texts with one hash.
fn hash(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..16])
}
