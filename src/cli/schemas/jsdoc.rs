//! Turns JSON Schemas into JSDoc types, for the viewer's scripts.
//!
//! It knows only what those schemas use, and panics on anything else. Falling back to `any` would
//! switch the type check off without anyone noticing.

use std::collections::BTreeMap;

use serde_json::Value;

const HEADER: &str =
    "// Generated from the schemas by `UPDATE_GENERATED=1 cargo test --lib`. Do not edit.\n";

/// A module with a `@typedef` for each schema, named by its title, and for each definition in them.
pub fn module(schemas: &[Value]) -> String {
    let mut types = BTreeMap::new();
    for schema in schemas {
        types.insert(schema["title"].as_str().unwrap(), schema);
        if let Some(definitions) = schema["$defs"].as_object() {
            for (name, definition) in definitions {
                types.insert(name, definition);
            }
        }
    }
    let mut module = HEADER.to_owned();
    for (name, schema) in types {
        module += &typedef(name, schema);
    }
    module + "\nexport {};\n"
}

fn typedef(name: &str, schema: &Value) -> String {
    let mut lines = vec![description(schema)];
    if let Some(properties) = schema["properties"].as_object() {
        lines.push(format!("@typedef {{object}} {name}"));
        let required = schema["required"].as_array().cloned().unwrap_or_default();
        for (key, property) in properties {
            let is_required = required.iter().any(|name| name == key);
            let key = if is_required { key.clone() } else { format!("[{key}]") };
            lines.push(format!(
                "@property {{{}}} {key} {}",
                type_of(property),
                description(property)
            ));
        }
    } else {
        lines.push(format!("@typedef {{{}}} {name}", type_of(schema)));
    }
    let mut comment = "\n/**\n".to_owned();
    for line in lines {
        comment += format!(" * {line}").trim_end();
        comment += "\n";
    }
    comment + " */\n"
}

fn description(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().replace('\n', " ")
}

fn type_of(schema: &Value) -> String {
    if let Some(reference) = schema["$ref"].as_str() {
        return reference.strip_prefix("#/$defs/").unwrap().to_owned();
    }
    if let Some(choices) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        return join(choices, " | ", type_of);
    }
    if let Some(values) = schema["enum"].as_array() {
        return join(values, " | ", Value::to_string);
    }
    if let Some(value) = schema.get("const") {
        return value.to_string();
    }
    match &schema["type"] {
        Value::Array(kinds) => join(kinds, " | ", |kind| type_of_kind(kind, schema)),
        kind => type_of_kind(kind, schema),
    }
}

/// The type for `kind`, which is one of the values of the `type` keyword in `schema`.
fn type_of_kind(kind: &Value, schema: &Value) -> String {
    match kind.as_str() {
        Some(name @ ("string" | "boolean" | "null")) => name.to_owned(),
        Some("integer" | "number") => "number".to_owned(),
        Some("array") => match schema["prefixItems"].as_array() {
            Some(members) => format!("[{}]", join(members, ", ", type_of)),
            None => format!("Array<{}>", type_of(&schema["items"])),
        },
        _ => panic!("no JSDoc type is known for {schema}"),
    }
}

fn join(values: &[Value], separator: &str, show: impl Fn(&Value) -> String) -> String {
    values.iter().map(show).collect::<Vec<_>>().join(separator)
}
