//! Adding to a host's JSON settings, and taking out again, with the rest of the text as it was.

use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstNode, CstObject, CstRootNode},
};
use serde_json::Value;

/// The key under which settings have an object that is all ours, such as the MCP server's.
const OWN_KEY: &str = "suikou";
/// How the command of each of our hooks starts.
pub const HOOK_COMMAND: &str = "exec suikou hook ";

/// Comments and trailing commas, and nothing else that JSON lacks.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// `text` with all that `ours` has: each key of an object, and each element of an array. The error
/// says what is wrong with `text`.
pub fn add(text: &str, ours: &Value) -> Result<String, String> {
    let (root, top) = parse(text)?;
    add_to(&top, ours)?;
    Ok(root.to_string())
}

/// `text` without what [`add`] adds. It is empty if nothing else is left.
pub fn remove(text: &str, ours: &Value) -> Result<String, String> {
    let (root, top) = parse(text)?;
    if !remove_from(&top, ours) {
        return Ok(text.to_owned());
    }
    let rest = root.to_string();
    Ok(if is_bare(&rest) { String::new() } else { rest })
}

fn parse(text: &str) -> Result<(CstRootNode, CstObject), String> {
    let root = CstRootNode::parse(text, &SYNTAX).map_err(|mistake| mistake.to_string())?;
    let top = root.object_value_or_create().ok_or("It does not hold an object")?;
    Ok((root, top))
}

fn add_to(object: &CstObject, ours: &Value) -> Result<(), String> {
    for (key, wanted) in ours.as_object().into_iter().flatten() {
        let is_new = object.get(key).is_none();
        let property = object.get(key).unwrap_or_else(|| object.append(key, empty_like(wanted)));
        match wanted {
            Value::Object(_) => {
                let inner = property.object_value();
                add_to(&inner.ok_or_else(|| format!("`{key}` is not an object"))?, wanted)?;
            }
            // The order of a command's arguments matters, so they are not merged as a list is.
            Value::Array(elements) if key != "args" => {
                let array = property.array_value();
                let array = array.ok_or_else(|| format!("`{key}` is not a list"))?;
                if is_new {
                    array.ensure_multiline();
                }
                for element in array.elements() {
                    if is_our_hook(&element) && !elements.contains(&value_of(&element)) {
                        element.remove();
                    }
                }
                let present: Vec<_> = array.elements().iter().map(value_of).collect();
                for element in elements.iter().filter(|element| !present.contains(element)) {
                    array.append(input(element));
                }
            }
            _ if property.value().is_some_and(|node| value_of(&node) == *wanted) => {}
            _ => property.set_value(input(wanted)),
        }
    }
    Ok(())
}

/// Says whether anything was removed. An object or a list that this empties goes too.
fn remove_from(object: &CstObject, ours: &Value) -> bool {
    let mut has_removed = false;
    for (key, added) in ours.as_object().into_iter().flatten() {
        let Some(property) = object.get(key) else { continue };
        if key == OWN_KEY {
            property.remove();
            has_removed = true;
            continue;
        }
        let mut has_shrunk = property.object_value().is_some_and(|it| remove_from(&it, added));
        for element in property.array_value().iter().flat_map(|array| array.elements()) {
            let was_added = added.as_array().is_some_and(|all| all.contains(&value_of(&element)));
            if was_added || is_our_hook(&element) {
                element.remove();
                has_shrunk = true;
            }
        }
        if has_shrunk && property.value().is_some_and(|rest| is_bare(&rest.to_string())) {
            property.remove();
        }
        has_removed |= has_shrunk;
    }
    has_removed
}

/// Whether this is a group of hooks that some release of suikou has added.
fn is_our_hook(element: &CstNode) -> bool {
    let group = value_of(element);
    let Some([hook]) = group["hooks"].as_array().map(Vec::as_slice) else { return false };
    hook["command"].as_str().is_some_and(|command| command.starts_with(HOOK_COMMAND))
}

/// Whether this is an object or a list with nothing in it, not even a comment.
fn is_bare(text: &str) -> bool {
    matches!(text.split_whitespace().collect::<String>().as_str(), "{}" | "[]")
}

fn value_of(node: &CstNode) -> Value {
    node.to_serde_value().unwrap_or_default()
}

/// An object or a list starts empty, so that each of its entries is added on a line of its own.
fn empty_like(value: &Value) -> CstInputValue {
    match value {
        Value::Object(_) => CstInputValue::Object(Vec::new()),
        Value::Array(_) => CstInputValue::Array(Vec::new()),
        _ => CstInputValue::Null,
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(elements) => CstInputValue::Array(elements.iter().map(input).collect()),
        Value::Object(object) => {
            CstInputValue::Object(object.iter().map(|(key, it)| (key.clone(), input(it))).collect())
        }
    }
}
