//! The `suggestion` blocks of a comment's Markdown.

use comrak::{Arena, Options, nodes::NodeValue};

/// The text of each `suggestion` block in `body`. One in a quotation only repeats someone else's.
pub fn suggestions(body: &str) -> Vec<String> {
    if !body.contains("suggestion") {
        return Vec::new();
    }
    let arena = Arena::new();
    let mut found = Vec::new();
    let mut pending = vec![comrak::parse_document(&arena, body, &Options::default())];
    while let Some(node) = pending.pop() {
        match &node.data.borrow().value {
            NodeValue::CodeBlock(code) if code.info.trim() == "suggestion" => {
                found.push(code.literal.clone());
            }
            NodeValue::BlockQuote => {}
            _ => pending.extend(node.reverse_children()),
        }
    }
    found
}

/// A block of code that holds exactly `text`, each of whose lines ends in a newline.
pub fn fenced(language: &str, text: &str) -> String {
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{text}{fence}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_gives_back_exactly_its_text() {
        for text in ["", "\n", "\tone  \n\n  two\n", "```\n````rust\n", "> $a$ | b\n"] {
            assert_eq!(suggestions(&format!("Why:\n\n{}", fenced("suggestion", text))), [text]);
        }
    }

    #[test]
    fn a_block_that_is_quoted_or_only_shown_suggests_nothing() {
        let block = fenced("suggestion", "a\n") + "\n";
        assert!(suggestions(&fenced("md", &block)).is_empty());
        assert!(suggestions("> ```suggestion\n> a\n> ```").is_empty());
        assert_eq!(suggestions("- So:\n  ```suggestion\n  a\n  ```"), ["a\n"]);
    }
}
