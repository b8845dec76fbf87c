//! Telling the dollar signs of formulas from those of prices and variables.
//!
//! comrak takes nearly any two for a formula, even if the second is in code, as in
//! ``It costs $10, so set `$CACHE` ``. On GitHub, code comes first, and a formula is no part of a
//! word. So every other dollar sign is swapped for a stand-in while comrak parses, and then put back.

use std::sync::LazyLock;

use comrak::{Node, nodes::NodeValue};
use regex::Regex;

/// A currency sign that is hardly ever used. Like `$`, it is punctuation to Markdown.
const STAND_IN: char = '\u{1ecb0}';

/// An escaped character, something that may be a formula, or a dollar sign. No formula has a blank
/// line in it, and only the form `` $`…`$ `` has backticks.
static DOLLARS: LazyLock<Regex> = LazyLock::new(|| {
    let escaped = r"\\[\\$]";
    let within = r"(?:[^$`\\\n]|\\[^`\n]|\\?\n[ \t>]*(?:[^$`\\\s]|\\[^`\n]))";
    let code = r"\$`[^`]+`\$";
    let display = format!(r"\$\$(?:{within}|\$[^$`\n])+?(?:\n[ \t>]*)?\$\$");
    let pattern = format!(r"{escaped}|{code}|{display}|(?<inline>\${within}+\$)|(?<lone>\$)");
    Regex::new(&pattern).expect("the pattern is valid")
});

/// `source` with a stand-in for each dollar sign that is no part of a formula. `None` if it has the
/// stand-in already, which could then not be told from a dollar sign.
pub(super) fn hide(source: &str) -> Option<String> {
    if source.contains(STAND_IN) {
        return None;
    }
    let mut hidden = String::with_capacity(source.len());
    let mut done = 0;
    while let Some(found) = DOLLARS.captures_at(source, done) {
        let start = found.get_match().start();
        let end = found.get_match().end();
        let is_text = match found.name("inline") {
            Some(_) => !is_formula(&source[..start], &source[start + 1..end - 1], &source[end..]),
            None => found.name("lone").is_some(),
        };
        if is_text {
            hidden += &source[done..start];
            hidden.push(STAND_IN);
            done = start + 1;
        } else {
            hidden += &source[done..end];
            done = end;
        }
    }
    Some(hidden + &source[done..])
}

/// Whether what stands `between` two dollar signs is a formula. In `$HOME/$USER`, `$5-$10` and
/// `$(dir)/$(name)`, the second sign starts something of its own.
fn is_formula(before: &str, between: &str, after: &str) -> bool {
    let is_in_word = |letter: char| letter.is_ascii_alphanumeric();
    between.trim() == between
        && !before.ends_with(is_in_word)
        && !after.starts_with(is_in_word)
        && !after.starts_with(['(', '{'])
}

/// Puts the dollar signs back in all the text under `root`.
pub(super) fn restore(root: Node) {
    for node in root.descendants() {
        let value = &mut node.data.borrow_mut().value;
        let texts = match value {
            NodeValue::Text(text) => vec![text.to_mut()],
            NodeValue::Code(code) => vec![&mut code.literal],
            NodeValue::CodeBlock(code) => vec![&mut code.info, &mut code.literal],
            NodeValue::Math(formula) => vec![&mut formula.literal],
            NodeValue::HtmlInline(html) => vec![html],
            NodeValue::HtmlBlock(block) => vec![&mut block.literal],
            NodeValue::Link(link) | NodeValue::Image(link) => vec![&mut link.url, &mut link.title],
            NodeValue::FootnoteDefinition(footnote) => vec![&mut footnote.name],
            NodeValue::FootnoteReference(reference) => vec![&mut reference.name],
            NodeValue::Alert(alert) => Vec::from_iter(&mut alert.title),
            // The others have no text of their own, or are shown from the source.
            _ => continue,
        };
        for text in texts.into_iter().filter(|text| text.contains(STAND_IN)) {
            *text = text.replace(STAND_IN, "$");
        }
    }
}
