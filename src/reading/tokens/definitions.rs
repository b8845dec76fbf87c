//! Which statements define a function, a type or a test.

use std::ops::Range;

use super::{language::Role, tree::Node};

/// The functions that declare a test in JavaScript.
const TEST_FUNCTIONS: [&str; 3] = ["describe", "it", "test"];

/// If `statement` is a function, a type or a test, the bytes of its name.
#[rustfmt::skip]
pub(super) fn name_of(statement: Node, text: &str) -> Option<Range<usize>> {
    match statement.kind {
        "decorated_definition" => name_of(statement.field("definition")?, text),
        "export_statement" => name_of(statement.field("declaration")?, text),
        "type_declaration" => Some(statement.first_part()?.field("name")?.bytes()),
        "impl_item" => {
            let implementer = statement.field("type")?;
            let first = statement.field("trait").unwrap_or(implementer);
            Some(first.bytes().start..implementer.bytes().end)
        }
        "function_item" | "function_declaration" | "generator_function_declaration"
        | "function_definition" | "method_definition" | "method_declaration"
        | "constructor_declaration" | "class_definition" | "class_declaration"
        | "abstract_class_declaration" | "interface_declaration" | "record_declaration"
        | "enum_declaration" | "type_alias_declaration" | "type_definition" | "struct_item"
        | "enum_item" | "union_item" | "trait_item" | "type_item" => {
            let name = declared_name(statement)?.bytes();
            // In Go, the methods of several types stand side by side.
            let start = statement.field("receiver").map_or(name.start, |first| first.bytes().start);
            Some(start..name.end)
        }
        "mod_item" | "struct_specifier" | "enum_specifier" | "union_specifier" => {
            statement.field("body").and(statement.field("name")).map(Node::bytes)
        }
        "lexical_declaration" if statement.raw.named_child_count() == 1 => {
            let variable = statement.first_part()?;
            let is_function = variable.field("value")?.role == Role::Function;
            variable.field("name").filter(|_| is_function).map(Node::bytes)
        }
        "expression_statement" => {
            let call = statement.first_part().filter(|call| call.kind == "call_expression")?;
            if !TEST_FUNCTIONS.contains(&&text[call.field("function")?.bytes()]) {
                return None;
            }
            let arguments = call.field("arguments")?;
            let has_body = arguments.raw.named_child(1)?.child_by_field_name("body").is_some();
            arguments.first_part().filter(|name| has_body && name.role == Role::String).map(Node::bytes)
        }
        _ => None,
    }
}

/// The name that a declaration gives. C wraps it in declarators, as in `int *(*name)(void)`.
pub(super) fn declared_name(node: Node) -> Option<Node> {
    if let Some(name) = node.field("name") {
        return Some(name);
    }
    let mut inner = node.field("declarator")?;
    while inner.raw.child_count() > 0 {
        inner = inner.field("declarator").or(inner.first_part())?;
    }
    Some(inner)
}
