use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::diff::Text;

fn as_message(source: &str) -> String {
    message(source, None, &Links::default(), &|_| None).into_string()
}

fn split(source: &str) -> Vec<Block> {
    blocks(&Text::of_str(source), &Links::default()).unwrap()
}

fn html_of(block: &Block) -> String {
    let content = match &block.content {
        Content::Html(html) => html.clone(),
        Content::Code(fence, line) => maud::html! { (fence.text.line(*line)) }.0,
    };
    format!("{}{content}{}", block.opening, block.closing)
}

/// What a reader sees: all that is not inside a tag.
fn text_of(html: &str) -> String {
    html.split('<').map(|part| part.split_once('>').map_or(part, |(_, text)| text)).collect()
}

/// Ways to write, or to hide, the word `WORD`.
const SHAPES: [&str; 38] = [
    "WORD",
    "$1 WORD `$a`",
    "[$](a$ '$ WORD') <b $> [^$]",
    "# WORD",
    "- WORD",
    "  1. [x] WORD",
    "> WORD",
    "> [!NOTE] WORD",
    "| WORD |\n|---|",
    "| a |\n|---|\n| b | WORD |",
    "```rust WORD\nx\n```",
    "```\nWORD",
    "    WORD",
    "<!-- WORD -->",
    "a <!-- WORD --> b",
    "<!-- WORD",
    "[WORD]: https://example.com",
    "[a]: https://example.com 'WORD'\nb",
    "[a](https://example.com 'WORD')",
    "[a](WORD)",
    "[a](javascript:WORD)",
    "![WORD](https://example.com/a.png)",
    "![`WORD`](a.png)",
    "[^WORD]: unused",
    "[^1]: WORD",
    "a[^1]",
    "<script>WORD</script>",
    "<div style='display:none'>WORD</div>",
    "<b title=WORD>a</b>",
    "<p align=WORD-is-long>",
    "<details><summary>a</summary>\n\nWORD\n\n</details>",
    "<table><td><li><div>WORD",
    "</div></li></table>WORD",
    "<img src=x onerror=WORD>",
    "<svg><style>WORD</style></svg>",
    "<?WORD?> <![CDATA[a]]>",
    "$a % WORD$",
    "$\\phantom{\\text{WORD}}$",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_word_is_seen_and_no_markup_can_run_or_fetch(
        shapes in prop::collection::vec((prop::sample::select(&SHAPES[..]), prop::bool::ANY), 1..5),
    ) {
        let mut source = String::new();
        for (number, (shape, is_apart)) in shapes.iter().enumerate() {
            source += &shape.replace("WORD", &format!("word{number}"));
            source += if *is_apart { "\n\n" } else { "\n" };
        }
        for html in [as_message(&source), split(&source).iter().map(html_of).collect()] {
            for (number, _) in shapes.iter().enumerate().filter(|(_, (shape, _))| shape.contains("WORD")) {
                prop_assert!(text_of(&html).contains(&format!("word{number}")), "{source}\n{html}");
            }
            for tag in html.split('<').skip(1).map(|rest| rest.split('>').next().unwrap()) {
                let is_active = ["script", "svg", "style", "img", "!"].iter().any(|name| tag.starts_with(name))
                    || [" style=", " on", "javascript:"].iter().any(|text| tag.contains(text));
                prop_assert!(!is_active, "{source}\n{html}");
            }
            prop_assert!(!html.contains('\u{1ecb0}'), "a dollar sign was not put back: {html}");
            prop_assert_eq!(html.matches("<div").count(), html.matches("</div>").count());
        }
    }
}

#[test]
fn each_item_row_and_line_of_a_fence_has_its_own_line() {
    let source = "# T\n\n- a\n  b\n  - c\n\n    ```js\n    d\n\n    ```\n- e\n\n| f |\n|---|\n| g |\n\n> h\n>\n> i\n";
    let found =
        Vec::from_iter(split(source).iter().map(|block| (block.lines, text_of(&html_of(block)))));
    let expected = [
        ((1, 1), "T"),
        ((3, 4), "a\nb"),
        ((5, 5), "c"),
        ((7, 7), "js"),
        ((8, 8), "d"),
        ((9, 9), ""),
        ((11, 11), "e"),
        ((13, 13), "f"),
        ((15, 15), "g"),
        ((17, 17), "h"),
        ((19, 19), "i"),
    ];
    assert_eq!(found, expected.map(|(lines, text)| (lines, text.to_owned())));
}

#[test]
fn html_that_wraps_markdown_is_one_block_and_starts_unfolded() {
    let blocks =
        split("<details>\n<summary>More</summary>\n\n- a\n\n</details>\n\nAfter <kbd>K</kbd>\n");
    assert_eq!(Vec::from_iter(blocks.iter().map(|block| block.lines)), [(1, 6), (8, 8)]);
    assert!(html_of(&blocks[0]).starts_with(r#"<details open="">"#));
    assert!(html_of(&blocks[1]).contains("<kbd>K</kbd>"));
}

#[test]
fn math_keeps_its_stars_and_prices_are_no_math() {
    let html = as_message("$a*b*c$ costs $5 or $10.");
    assert!(html.contains("<math>") && text_of(&html).ends_with("c costs $5 or $10."), "{html}");
    assert_eq!(text_of(&html).matches(['*', '∗']).count(), 2);
    let aligned = as_message(r"$$\begin{aligned} a &= \color{white} \frac{1}{2} \end{aligned}$$");
    assert!(aligned.contains(r#"class="right""#) && !aligned.contains(" style="), "{aligned}");
    assert!(text_of(&as_message(r"$\nosuch$")).starts_with(r"$\nosuch$ (Unknown command"));
    for command in [r"\sqrt", r"\frac", r"\left(", "{", r"\hat", r"\bf", "a^"] {
        assert!(!as_message(&format!("${}x$", command.repeat(3990 / command.len()))).is_empty());
    }
}

#[test]
fn headings_have_githubs_anchors() {
    let text = Text::of_str("# A `b`!\n\n```\n# no\n```\n\nA b\n---\n");
    let found =
        Vec::from_iter(headings(&text).into_iter().map(|heading| (heading.anchor, heading.line)));
    assert_eq!(found, [("a-b".to_owned(), 1), ("a-b-1".to_owned(), 7)]);
}

#[test]
fn changed_words_are_marked_and_removed_blocks_are_kept() {
    let old = "Same.\n\nRetry **three** times, and [stop](https://a.example).\n\nDropped entirely.\n\n- [ ] Do\n";
    let new =
        "Same.\n\nRetry **five** times, and [stop](https://b.example).\n\n- [x] Do\n\n# New\n";
    let blocks = mark_changes(split(old), split(new));
    let changes = Vec::from_iter(blocks.iter().map(|block| &block.change));
    use BlockChange::*;
    assert_eq!(changes, [&None, &Reworded, &Removed, &SourceWas("- [ ] Do".to_owned()), &Added]);
    let marked = html_of(&blocks[1]);
    assert!(
        marked.contains(
            r#"<strong><del class="was">three</del><ins class="now">five</ins></strong>"#
        )
    );
    assert!(marked.contains(r#"<ins class="now">stop</ins></a>"#), "{marked}");
}

#[test]
fn dollars_of_prices_and_variables_stay_text() {
    for source in [
        "It costs $10, so set `$CACHE`",
        "`$a` costs $1 and `$b` costs $2, or `$$` and `$$`",
        "Copy $HOME/$USER, ${A}/${B} and $(dir)/$(name)",
        "From $5-$10, US$3 or CA$ 4",
        "The PID is $$, so `echo $$`",
        "$5 a month\n\nor 50$.",
    ] {
        let html = as_message(source);
        assert_eq!(text_of(&html), source.replace(['`', '\n'], ""), "{html}");
        assert_eq!(html.matches("<code>").count(), source.matches('`').count() / 2, "{html}");
    }
    let link = as_message("[$a](https://example.com/$b) **$3** \\$4 \n```$x\necho $1 $2\n```");
    assert!(link.contains(r#"href="https://example.com/$b""#), "{link}");
    assert!(link.contains("<strong>$3</strong> $4") && link.contains("echo $1 $2"), "{link}");
    assert_eq!(text_of(&as_message("\u{1ecb0} $5")), "\u{1ecb0} $5");
}

#[test]
fn formulas_are_found_among_other_dollars() {
    for source in [
        "$x$",
        "For $5, ($x$) and `$y`",
        "値は$x$です",
        "$`x`$ and $2",
        "$a \\$ b$",
        "$a +\nb$",
        "$$\na \\\\\nb\n$$",
        "> $$\n> a\n> $$",
        "- $$ a $$",
    ] {
        assert_eq!(as_message(source).matches("<math").count(), 1, "{source}");
    }
}

#[test]
fn a_new_step_stands_out_though_the_later_ones_are_renumbered() {
    let list = |steps: &[usize]| {
        let item = |(index, step): (usize, &usize)| {
            let number = format!("{}. ", index + 1);
            let pad = " ".repeat(number.len());
            format!(
                "{number}Do step {step}\n{pad}now.\n{pad}- Check\n{pad}```\n{pad}run\n{pad}```\n"
            )
        };
        split(&String::from_iter(steps.iter().enumerate().map(item)))
    };
    let old = Vec::from_iter(1..=10);
    let new = [&old[..2], &[99], &old[2..]].concat();
    let mut marked = mark_changes(list(&old), list(&new));
    marked.retain(|block| block.change != BlockChange::None);
    assert!(marked.iter().all(|block| block.change == BlockChange::Added));
    assert_eq!(marked.len(), list(&[99]).len());
    assert!(marked.iter().any(|block| block.source.starts_with("3. Do step 99")));

    // What the indentation means is still compared.
    for (old, new) in [
        ("1. a\n2. b\n", "1. a\n   1. b\n"),
        ("1. a\n\n2. b\n", "1. a\n\n   b\n"),
        ("1. a\n   ```\n   b\n   ```\n", "1. a\n   ```\n     b\n   ```\n"),
    ] {
        let marked = mark_changes(split(old), split(new));
        assert!(marked.iter().any(|block| block.change != BlockChange::None), "{new}");
    }
}

#[test]
fn an_edited_diagram_is_shown_once_with_its_earlier_source() {
    let diagram = |edge: &str| format!("```mermaid\nflowchart LR\n  {edge}\n```");
    let marked = mark_changes(split(&diagram("A --> B")), split(&diagram("B --> A")));
    let changes = Vec::from_iter(marked.into_iter().map(|block| block.change));
    assert_eq!(changes, [BlockChange::SourceWas(diagram("A --> B"))]);
}

#[test]
fn a_changed_word_of_a_table_stays_in_its_cell() {
    let table = |row: &str| split(&format!("|a|b|c|d|\n|-|-|-|-|\n|The queue is full|{row}|\n"));
    let marked = mark_changes(table("503|Yes|Soon"), table("429|Always|"));
    let cells =
        Vec::from_iter(html_of(&marked[1]).split(r#"<td dir="auto">"#).skip(2).map(text_of));
    assert_eq!(cells, ["503429", "YesAlways", "Soon"]);
}
