//! What a leaf of a syntax tree means for an edit.

use super::{language::Role, token::Class, tree::Node, words};

/// The class of the leaf `node`, which has `text`. A sign goes by its parent, as `<` has to.
pub(super) fn class_of(text: &str, node: Node, parent: Node) -> Class {
    let is_name = matches!(node.role, Role::Name | Role::Member);
    if is_name || text.starts_with(words::is_in_word) {
        // Some grammars let a name have signs that cannot be seen.
        let has_odd_sign =
            text.contains(|letter: char| !letter.is_ascii() && !letter.is_alphanumeric());
        // `delete` is an operator only where it is no name.
        let is_logic = has_odd_sign
            || words::is_logic(text)
            || !is_name && matches!(text, "lambda" | "new" | "synchronized" | "volatile")
            || parent.kind == "unary_expression" && !node.is_part();
        return match (is_logic, is_name) {
            (true, _) => Class::Logic,
            (false, true) => Class::Name,
            (false, false) => Class::Keyword,
        };
    }
    match (text, parent.kind) {
        ("(" | "[" | "{" | "${", _) | ("<", "type_arguments" | "type_parameters") => Class::Open,
        (")" | "]" | "}", _) | (">", "type_arguments" | "type_parameters") => Class::Close,
        (",", _) => Class::Comma,
        (":", "ternary_expression" | "conditional_expression" | "slice" | "slice_expression") => {
            Class::Logic
        }
        ("." | "::" | ":" | "->" | "'", _)
        | ("!", "macro_invocation")
        | ("&", "reference_expression")
        | ("&" | "*", "reference_type" | "pointer_type" | "pointer_declarator")
        | ("=", "keyword_argument" | "default_parameter" | "typed_default_parameter")
        | ("=", "jsx_attribute") => Class::Punctuation,
        _ => Class::Logic,
    }
}
