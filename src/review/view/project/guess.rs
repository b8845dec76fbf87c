//! Guessing from one line whether it defines a name, where there is no syntax tree to say so.

use crate::reading::Mention;

/// The words that introduce a name.
const KEYWORDS: [&str; 24] = [
    "class",
    "const",
    "def",
    "define",
    "defmodule",
    "defp",
    "enum",
    "fn",
    "fun",
    "func",
    "function",
    "interface",
    "let",
    "mod",
    "module",
    "namespace",
    "record",
    "static",
    "struct",
    "trait",
    "type",
    "union",
    "val",
    "var",
];
/// The words that make what follows a use, though it looks like a function's header.
const STATEMENTS: [&str; 12] = [
    "await", "case", "else", "for", "if", "impl", "match", "new", "return", "switch", "throw",
    "while",
];

/// What the name is that stands between `before` and `after`.
pub fn guess(before: &str, after: &str) -> Mention {
    let last_word = before.split([' ', '\t', '(']).rfind(|word| !word.is_empty());
    let is_variable = matches!(last_word, Some("let" | "var" | "val" | "const"));
    if !is_definition(before, after) {
        Mention::Use
    } else if is_variable && before.starts_with([' ', '\t']) {
        Mention::LocalVariable
    } else {
        Mention::Definition
    }
}

fn is_definition(before: &str, after: &str) -> bool {
    let mut words = before.split(|letter| !is_in_name(letter)).filter(|word| !word.is_empty());
    let lead = before.trim_end();
    let after = after.trim();
    if lead.trim_start().starts_with(['/', '*']) || lead.trim_start().starts_with("# ") {
        return false;
    }
    let last_word = lead.trim_end_matches('*').rsplit([' ', '\t', '#', '(']).next();
    match last_word {
        // C++ names a type with its keyword wherever it is used, as in `struct name *pointer`.
        Some("struct" | "enum" | "union") if after.starts_with(|c| c == '*' || is_in_name(c)) => {
            return after.starts_with("where");
        }
        Some(word) if KEYWORDS.contains(&word) && !after.starts_with(is_in_name) => return true,
        Some("class" | "interface" | "define" | "type" | "const" | "var") => return true,
        _ => {}
    }
    // A value at the top of a script.
    if before.is_empty() && after.starts_with('=') && !after.starts_with("==") {
        return true;
    }
    // A function with no keyword, as in C++ and C#.
    let is_plain_lead = !lead.contains(['=', '.', '(', '!', '|', '{']);
    let opens_body =
        after.ends_with('{') && after.matches('(').count() == after.matches(')').count();
    let is_at_the_margin = !before.starts_with([' ', '\t']) && !lead.is_empty();
    after.starts_with('(')
        && is_plain_lead
        && !words.any(|word| STATEMENTS.contains(&word))
        && (opens_body || is_at_the_margin && !after.ends_with(';'))
}

fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

#[cfg(test)]
mod tests {
    use super::*;

    fn defines(line: &str) -> bool {
        let (before, after) = line.split_once("NAME").unwrap();
        is_definition(before, after)
    }

    #[test]
    fn definitions_are_known_in_common_languages() {
        for line in [
            "    private fun NAME(a: Int): Int {",
            "public struct NAME {",
            "let NAME = 1",
            "  def NAME(a)",
            "NAME = 30",
            "final class NAME extends Base {",
            "#define NAME 12",
            "static int NAME(struct file *file)",
            "    public static void NAME(string[] args) {",
        ] {
            assert!(defines(line), "{line}");
        }
    }

    #[test]
    fn uses_are_not_taken_for_definitions() {
        for line in [
            "    let total = NAME(1, 2);",
            "    if NAME(a) {",
            "    NAME(a);",
            "    self.NAME(|a| {",
            "  NAME('a', () => {",
            "    struct NAME *pointer;",
            "impl NAME for Thing {",
            "// the function NAME()",
            "int NAME(void);",
            "    return NAME(a)",
        ] {
            assert!(!defines(line), "{line}");
        }
    }
}
