//! The line breaks that end something in the real language, though its grammar passes over them.
//!
//! The grammars are made for editors, and forgive much. That of JavaScript takes `return` with `(a)`
//! on the next line for one statement, where the language returns nothing.

use super::{language::Language, tree::Node, words::is_in_word};

/// In JavaScript and TypeScript, what follows one of these has to be on the same line.
#[rustfmt::skip]
const SAME_LINE_WORDS: [&str; 12] = [
    "return", "throw", "yield", "break", "continue", "async", "using", "type", "declare",
    "abstract", "namespace", "module",
];

/// Whether a line break would end the statement, between the code `before` and the code `after`.
pub(super) fn ends_statement(
    language: Language,
    before: &str,
    after: &str,
    is_in_brackets: bool,
) -> bool {
    match language {
        Language::Rust | Language::Java | Language::C => false,
        Language::Python => !is_in_brackets,
        Language::Go => before.ends_with(|last| is_in_word(last) || ")]}\"'`".contains(last)),
        Language::JavaScript | Language::TypeScript | Language::Tsx => {
            let rest = before.trim_end_matches(is_in_word);
            SAME_LINE_WORDS.contains(&&before[rest.len()..]) && !rest.ends_with('.')
                || ["++", "--", "=>"].iter().any(|sign| after.starts_with(sign))
        }
    }
}

/// Whether the statements of a block are laid out as the language demands. Python refuses those that
/// are not aligned, and C ignores one that stands behind a directive such as `#endif`.
pub(super) fn is_well_laid_out(language: Language, text: &str, block: &[Node]) -> bool {
    let mut leads = block.iter().filter(|child| child.is_part()).map(|child| {
        let start = child.raw.start_byte();
        &text[start - child.raw.start_position().column..start]
    });
    match language {
        Language::Python => {
            let mut indentations = leads.filter(|lead| lead.trim_ascii().is_empty());
            let first = indentations.next();
            indentations.all(|indentation| Some(indentation) == first)
        }
        Language::C => !leads.any(|lead| lead.trim_ascii_start().starts_with('#')),
        _ => true,
    }
}
