//! Preparing a flowchart for the crate that draws it.
//!
//! Of a chain with a label, such as `A -->|yes| B --> C`, that crate draws one link and drops the
//! rest without a word. The reviewer would judge another plan than the one that was written.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// `-- text -->` or `-->`, in any style of line, and then perhaps `|text|`.
static LINK: LazyLock<Regex> = LazyLock::new(|| {
    let with_text = r"(?:--|==|-\.)\s+\S.*?\s*(?:-{2,}|={2,}|\.-+)";
    let plain = r"-{2,}|={2,}|-\.+-";
    Regex::new(&format!(r"(?-u)<?(?:{with_text}|{plain})(?:>|[ox]\s)?(?:\s*\|[^|]*\|)?"))
        .expect("the pattern is valid")
});

/// The same diagram, with each link of a flowchart's chains on a line of its own.
pub fn without_chains(source: &str) -> String {
    let is_heading =
        |line: &str| matches!(line.split_whitespace().next(), Some("flowchart" | "graph"));
    if !source.lines().any(is_heading) {
        return source.to_owned();
    }
    let mut lines = Vec::new();
    for line in source.lines() {
        let bare = without_labels(line);
        if line.trim_start().starts_with("%%") || LINK.find_iter(&bare).count() < 2 {
            lines.push(line.to_owned());
            continue;
        }
        let mut start = 0;
        for statement in bare.split(|byte| *byte == b';') {
            lines.extend(split_chain(&line[start..start + statement.len()], statement));
            start += statement.len() + 1;
        }
    }
    lines.join("\n")
}

/// `bare` is `statement` without its labels.
fn split_chain(statement: &str, bare: &[u8]) -> Vec<String> {
    let links: Vec<_> = LINK.find_iter(bare).collect();
    if links.len() < 2 {
        return vec![statement.to_owned()];
    }
    let mut single_links = Vec::new();
    let mut start = 0;
    for (index, link) in links.iter().enumerate() {
        let end = links.get(index + 1).map_or(statement.len(), |next| next.start());
        single_links.push(statement[start..end].trim().to_owned());
        start = link.end();
    }
    single_links
}

/// The line's bytes, with `_` for each between quotes, brackets or bars, where an arrow is only text.
fn without_labels(line: &str) -> Vec<u8> {
    let mut bare = Vec::new();
    let mut depth = 0_usize;
    let mut closing = None;
    for byte in line.bytes() {
        let was_inside = depth > 0 || closing.is_some();
        match (byte, closing) {
            (_, Some(end)) if byte == end => closing = None,
            (_, Some(_)) => {}
            (b'"', None) => closing = Some(byte),
            (b'|', None) if depth == 0 => closing = Some(byte),
            (b'[' | b'(' | b'{', None) => depth += 1,
            (b']' | b')' | b'}', None) => depth = depth.saturating_sub(1),
            _ => {}
        }
        let is_inside = was_inside && (depth > 0 || closing.is_some());
        bare.push(if is_inside { b'_' } else { byte });
    }
    bare
}

#[test]
fn a_chain_becomes_its_links_and_nothing_else_changes() {
    for (line, expected) in [
        ("A -->|yes| B --> C", "A -->|yes| B\nB --> C"),
        ("A -- ja --> B[Bär] -. no .-> C ==> D", "A -- ja --> B[Bär]\nB[Bär] -. no .-> C\nC ==> D"),
        ("A --- B --- C; D-->E", "A --- B\nB --- C\n D-->E"),
        ("A[\"a --> b; c\"] -->|c --> d| B", "A[\"a --> b; c\"] -->|c --> d| B"),
        ("%% A --> B --> C", "%% A --> B --> C"),
    ] {
        assert_eq!(without_chains(&format!("graph TD\n{line}")), format!("graph TD\n{expected}"));
    }
    let sequence = "sequenceDiagram\nA-->>B: one --> two";
    assert_eq!(without_chains(sequence), sequence);
}
