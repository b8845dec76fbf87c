//! Text that users hand us: bodies, names, and files in the encodings that editors save.

use std::ops::RangeInclusive;

use encoding_rs::UTF_8;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, value::RawValue};

use super::Picture;
use crate::{
    error::{Error, ErrorCode, Result},
    text,
};

/// How deep serde_json lets values nest.
const MAX_JSON_DEPTH: usize = 128;

/// The most characters in a project's or a review's name.
const MAX_NAME_LENGTH: usize = 1000;

/// The text of a comment or reply: not blank, within the limit, with `\n` line ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Body {
    text: String,
    pictures: Vec<Picture>,
}

impl Body {
    /// Checks `text`, and normalises its line ends. `limit` is in bytes.
    pub fn new(text: &str, limit: u64) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        if text.len() as u64 > limit {
            return Err(Error::too_large("The body's size in bytes", limit, "comment_bytes"));
        }
        if text.trim().is_empty() {
            let hint = "Write some text, then send it.";
            return Err(ErrorCode::BlankBody.error("The body is blank", hint));
        }
        Ok(Self { text, pictures: Vec::new() })
    }

    /// Adds a paragraph that shows these pictures, each with its label.
    pub fn with_pictures(self, labelled: Vec<(String, Picture)>) -> Self {
        if labelled.is_empty() {
            return self;
        }
        let shown = Vec::from_iter(labelled.iter().map(|(label, picture)| picture.markdown(label)));
        let text = format!("{}\n\n{}", self.text.trim_end(), shown.join(" "));
        Self { text, pictures: labelled.into_iter().map(|(_, picture)| picture).collect() }
    }

    /// The pictures that have to be stored with it.
    pub fn pictures(&self) -> &[Picture] {
        &self.pictures
    }

    /// The text, as it is stored.
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl From<Body> for String {
    fn from(body: Body) -> Self {
        body.text
    }
}

/// Reads UTF-8, with or without a byte-order mark, or UTF-16 with one. `what` names the input.
pub fn decode_input(bytes: &[u8], what: &str) -> Result<String> {
    let decoded = text::decode(bytes, UTF_8);
    // UTF-16 without its mark can pass for UTF-8, with a NUL after every letter.
    if !decoded.invalid_bytes.is_empty() || decoded.text.contains('\0') {
        let message = format!("{what} is neither UTF-8 nor UTF-16 with a byte-order mark");
        return Err(ErrorCode::InvalidEncoding.error(message, "Save it as UTF-8."));
    }
    Ok(decoded.text.into_owned())
}

/// Parses a JSON object. An error names the field at fault, and `what` names the whole input.
/// `unknown` is called with each key that `T` lacks.
pub fn parse_json<T: DeserializeOwned>(
    bytes: &[u8],
    what: &str,
    unknown: &mut dyn FnMut(String),
) -> Result<T> {
    // Parse into a `Value` first. Going straight to `T`, serde would skip the value of an unknown
    // key however deeply it nests, and would accept an array in place of an object.
    let mut value: Value =
        serde_json::from_slice(bytes).map_err(|cause| syntax_error(what, &cause))?;
    if !value.is_object() {
        return Err(invalid_payload(format!("The {what} is not a JSON object")));
    }
    whole_numbers_to_integers(&mut value);

    // serde_ignored writes `.?` for each `Option` on the way, which means nothing to the user.
    let mut report = |key: serde_ignored::Path| unknown(key.to_string().replace(".?", ""));
    let deserializer = serde_ignored::Deserializer::new(value, &mut report);
    serde_path_to_error::deserialize(deserializer).map_err(|cause| shape_error(what, &cause))
}

/// Reads a JSON object straight into `T`, which may borrow from it. [`parse_json`] would take 25
/// times the text's size in memory. `what` names the input, or the part of one that `text` is.
pub fn parse_large_json<'a, T: Deserialize<'a>>(text: &'a str, what: &str) -> Result<T> {
    let whole: &RawValue =
        serde_json::from_str(text).map_err(|cause| syntax_error(what, &cause))?;
    if !whole.get().starts_with('{') {
        return Err(invalid_payload(format!("The {what} is not a JSON object")));
    }
    serde_path_to_error::deserialize(whole).map_err(|cause| {
        let Error { message, .. } = shape_error("", &cause);
        invalid_payload(format!("In the {what}: {}", message.trim_start_matches(": ")))
    })
}

fn syntax_error(what: &str, cause: &serde_json::Error) -> Error {
    let reason = cause.to_string();
    // serde_json keeps its error codes private, so only the text tells this one from the others.
    if reason.starts_with("recursion limit") {
        let message = format!("The {what} is nested past the limit of {MAX_JSON_DEPTH} levels");
        return ErrorCode::TooLarge.error(message, "Flatten it.");
    }
    invalid_payload(format!("The {what} is not JSON: {reason}"))
}

/// The error for valid JSON that lacks a key, or has a value of the wrong type.
fn shape_error(what: &str, cause: &serde_path_to_error::Error<serde_json::Error>) -> Error {
    let path = cause.path().to_string();
    let item = if path == "." { what } else { &path };
    let reason = cause.inner().to_string().replace("expected u32", "expected a line number");
    invalid_payload(format!("{item}: {}", shorten(&reason, 200)))
}

fn invalid_payload(message: String) -> Error {
    ErrorCode::InvalidPayload
        .error(message, "Correct that, then send it again. Nothing was written.")
}

/// Turns `12.0` into `12`. JSON Schema and JavaScript call it an integer, but serde would refuse it.
fn whole_numbers_to_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(whole_numbers_to_integers),
        Value::Object(fields) => fields.values_mut().for_each(whole_numbers_to_integers),
        Value::Number(number) => {
            // Rust prints a whole `f64` without a point, so this parses for those alone.
            if let Some(real) = number.as_f64()
                && let Ok(whole) = real.to_string().parse::<u32>()
            {
                *number = whole.into();
            }
        }
        _ => {}
    }
}

/// A number with its noun, as in "1 file" and "2 files".
pub fn count(number: usize, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// A project's or review's name, on one line.
pub fn clean_name(name: &str) -> Result<String> {
    let name = name.replace(char::is_control, " ");
    let name = name.trim();
    if name.is_empty() {
        return Err(
            ErrorCode::BlankName.error("The name is blank", "Give a name with some text in it.")
        );
    }
    if name.chars().count() > MAX_NAME_LENGTH {
        let message = format!("The name is over the limit of {MAX_NAME_LENGTH} characters");
        return Err(ErrorCode::TooLarge.error(message, "Give a shorter name."));
    }
    Ok(name.to_owned())
}

/// The first line of `text` that is not blank, cut to `length` characters.
pub fn shorten(text: &str, length: usize) -> String {
    let mut lines = text.lines().map(str::trim);
    let line = lines.find(|line| !line.is_empty()).unwrap_or("");
    let mut letters = line.chars().map(|letter| if letter.is_control() { ' ' } else { letter });
    let mut short: String = letters.by_ref().take(length).collect();
    let was_cut = letters.next().is_some();
    if was_cut {
        short.pop();
        short.push('…');
    }
    short
}

/// Reads `12` or `12-14`. The error completes a sentence about what was typed.
pub fn parse_lines(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first), Ok(last)) => Ok(first..=last),
        _ => Err("give a line, such as 12, or a range, such as 12-14"),
    }
}
