//! Guessing whether a line defines a name, in any common language, from that line alone.

/// The words that introduce a name.
const KEYWORDS: [&str; 26] = [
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
    "macro_rules",
    "mod",
    "module",
    "mut",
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

/// Whether a line defines the name that stands between `before` and `after`.
pub fn is_definition(before: &str, after: &str) -> bool {
    let mut words = before.split(|letter| !is_in_name(letter)).filter(|word| !word.is_empty());
    let lead = before.trim_end();
    let after = after.trim();
    if lead.trim_start().starts_with(['/', '*']) || lead.trim_start().starts_with("# ") {
        return false;
    }
    let last_word = lead.trim_end_matches(['!', '*']).rsplit([' ', '\t', '#', '(']).next();
    match last_word {
        // `&mut name` is a use, and `let mut name` is not.
        Some("mut") => return words.any(|word| matches!(word, "let" | "static")),
        // C names a type with its keyword wherever it is used, as in `struct name *pointer`.
        Some("struct" | "enum" | "union") if after.starts_with(|c| c == '*' || is_in_name(c)) => {
            return after.starts_with("where");
        }
        Some(word) if KEYWORDS.contains(&word) && !after.starts_with(is_in_name) => return true,
        Some("class" | "interface" | "define" | "type" | "const" | "var") => return true,
        _ => {}
    }
    // A method in Go: `func (receiver) name(`.
    if lead.starts_with("func (") && lead.ends_with(')') && lead.matches('(').count() == 1 {
        return true;
    }
    // A value at the top of a script.
    if before.is_empty() && after.starts_with('=') && !after.starts_with("==") {
        return true;
    }
    // A function with no keyword, as in C, Java and the classes of JavaScript.
    let is_plain_lead = !lead.contains(['=', '.', '(', '!', '|', '{']);
    let opens_body =
        after.ends_with('{') && after.matches('(').count() == after.matches(')').count();
    let is_at_the_margin = !before.starts_with([' ', '\t']) && !lead.is_empty();
    after.starts_with('(')
        && is_plain_lead
        && !words.any(|word| STATEMENTS.contains(&word))
        && (opens_body || is_at_the_margin && !after.ends_with(';'))
}

/// Whether a letter can be part of a name, as `git grep -w` has it.
pub fn is_in_name(letter: char) -> bool {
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
            "    pub(crate) async fn NAME<T>(a: u8) -> u8 {",
            "pub struct NAME {",
            "let mut NAME = 1;",
            "macro_rules! NAME {",
            "    def NAME(self):",
            "NAME = 30",
            "export default class NAME extends Base {",
            "function* NAME() {",
            "  async NAME(request) {",
            "func (s *Server) NAME(w Writer) error {",
            "type NAME struct {",
            "#define NAME 12",
            "static int NAME(struct file *file)",
            "    public static void NAME(String[] args) throws Exception {",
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
            "    read(&mut NAME);",
            "    struct NAME *pointer;",
            "impl NAME for Thing {",
            "use crate::NAME;",
            "// the function NAME()",
            "int NAME(void);",
            "    return NAME(a)",
        ] {
            assert!(!defines(line), "{line}");
        }
    }
}
