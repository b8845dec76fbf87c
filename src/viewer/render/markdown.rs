//! Markdown as HTML in which text stays text: raw HTML is shown escaped, and no image is loaded.

use std::ops::Range;

use comrak::{
    Arena, Node, Options, format_html,
    nodes::{ListType, NodeValue},
    parse_document,
};
use maud::{Markup, PreEscaped, html};

use super::code::{excerpt, spell_out};
use crate::diff::{Text, Whitespace, hunks};

/// A part of a document that can be commented on.
pub struct Block {
    /// Its source lines, counted from 0, with the blank ones that follow.
    pub lines: Range<usize>,
    /// Its first and last line with text, counted from 1.
    pub anchor: (usize, usize),
    pub html: Markup,
}

fn options(hard_breaks: bool) -> Options<'static> {
    let mut options = Options::default();
    options.extension.strikethrough = true;
    options.extension.table = true;
    options.extension.alerts = true;
    options.extension.autolink = true;
    options.extension.tasklist = true;
    options.extension.front_matter_delimiter = (!hard_breaks).then(|| "---".to_owned());
    options.render.escape = true;
    options.render.hardbreaks = hard_breaks;
    options
}

/// A comment or a reply. With the `quote` of its lines, a `suggestion` block is shown as a diff.
pub fn message(body: &str, quote: Option<&str>) -> Markup {
    let (arena, options) = (Arena::new(), options(true));
    let root = parse_document(&arena, body, &options);
    mend_links(root, &|_| None);
    render(root, &options, quote)
}

/// A document in blocks. Each item of a list is one, and so is any source that renders as nothing.
///
/// `link` gives the address in the page for a relative link, if there is one.
pub fn blocks(text: &Text, link: &dyn Fn(&str) -> Option<String>) -> Vec<Block> {
    let (arena, options) = (Arena::new(), options(false));
    // A lone CR ends a line for Markdown, but not for git.
    let source = text.lines().map(|line| line.replace('\r', " ") + "\n").collect::<String>();
    let mut parts: Vec<(usize, usize, Markup)> = Vec::new();
    let root = parse_document(&arena, &source, &options);
    mend_links(root, link);
    for node in root.children() {
        let mut add = |node: Node, html| {
            let at = node.data.borrow().sourcepos;
            parts.push((at.start.line, at.end.line, html));
        };
        let value = node.data.borrow().value.clone();
        match value {
            NodeValue::FrontMatter(_) | NodeValue::HtmlBlock(_) => {}
            NodeValue::List(list) => node.children().enumerate().for_each(|(index, item)| {
                let inner = render(item, &options, None);
                add(item, html! { @if list.list_type == ListType::Ordered { ol start=(list.start + index) { (inner) } } @else { ul { (inner) } } });
            }),
            _ => add(node, render(node, &options, None)),
        }
    }

    let has_text = |line: &usize| !text.line(line - 1).trim().is_empty();
    let (mut blocks, mut next): (Vec<Block>, _) = (Vec::new(), 1);
    let mut add = |lines: Range<usize>, html: Option<Markup>| {
        let Some((start, end)) = lines.clone().find(has_text).zip(lines.clone().rfind(has_text))
        else {
            return;
        };
        let source = || html! { pre.source { (spell_out(&(start..=end).map(|line| text.line(line - 1)).collect::<Vec<_>>().join("\n"))) } };
        let from = blocks.last_mut().map_or(0, |last| {
            last.lines.end = start - 1;
            start - 1
        });
        blocks.push(Block {
            lines: from..text.len(),
            anchor: (start, end),
            html: html.unwrap_or_else(source),
        });
    };
    for (start, end, html) in parts {
        let (start, end) = (start.max(next).min(text.len() + 1), end.min(text.len()));
        add(next..start, None);
        add(start..end + 1, Some(html));
        next = start.max(end + 1);
    }
    add(next..text.len() + 1, None);
    blocks
}

/// A relative link means a file of the project. Where the page has no such file, only its text stays.
fn mend_links<'a>(root: Node<'a>, address: &dyn Fn(&str) -> Option<String>) {
    for node in root.descendants().collect::<Vec<_>>() {
        let mut data = node.data.borrow_mut();
        let NodeValue::Link(link) = &mut data.value else { continue };
        let has_scheme =
            link.url.split(['/', '#', '?']).next().is_some_and(|first| first.contains(':'));
        if has_scheme || link.url.starts_with("//") {
            continue;
        }
        match address(&link.url) {
            Some(address) => link.url = address,
            None => {
                drop(data);
                node.children()
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|child| node.insert_before(child));
                node.detach();
            }
        }
    }
}

fn render<'a>(root: Node<'a>, options: &Options, quote: Option<&str>) -> Markup {
    for node in root.descendants().collect::<Vec<_>>() {
        let replacement = match &node.data.borrow().value {
            // Loading it would tell its host who reads what, and when.
            NodeValue::Image(link) => {
                let label = node
                    .descendants()
                    .filter_map(|inner| inner.data.borrow().value.text().map(str::to_owned))
                    .collect::<String>();
                html! { span.image-link { "Image: " @if !label.is_empty() { (label) " " } code { (crate::model::shorten(&link.url, 200)) } } }
            }
            NodeValue::CodeBlock(code) if code.info.trim() == "suggestion" => match quote {
                Some(quote) => suggestion(quote, &code.literal),
                None => continue,
            },
            // A table's cell has no other way to break a line.
            NodeValue::HtmlInline(tag) if ["<br>", "<br/>", "<br />"].contains(&tag.as_str()) => {
                html! { br; }
            }
            NodeValue::HtmlBlock(block) => html! { pre.source { (block.literal) } },
            _ => continue,
        };
        node.children().collect::<Vec<_>>().into_iter().for_each(|child| child.detach());
        node.data.borrow_mut().value = NodeValue::Raw(replacement.into_string());
    }
    let mut output = String::new();
    format_html(root, options, &mut output).expect("writing to a string cannot fail");
    // Any such text from the user has been escaped, so this touches only comrak's own tags.
    let output =
        output.replace("<input type=\"checkbox\"", "<input aria-label=\"Done\" type=\"checkbox\"");
    let output = output.replace("<table>", "<table tabindex=\"0\">");
    let outside = "<a target=\"_blank\" rel=\"noreferrer\" href=\"";
    let output =
        output.replace("<a href=\"", outside).replace(&format!("{outside}#"), "<a href=\"#");
    PreEscaped(spell_out(&output))
}

fn suggestion(quote: &str, replacement: &str) -> Markup {
    let text = |text: String| Text::decode(text.into_bytes()).unwrap_or_default();
    let (old, new) = (text(format!("{quote}\n")), text(replacement.to_owned()));
    html! {
        .suggestion {
            .caption { "Suggested change" }
            (excerpt(&old, &new, &hunks(&old, &new, Whitespace::Compare), false))
        }
    }
}
