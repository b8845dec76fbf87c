//! Markdown as HTML in which text stays text: raw HTML is shown escaped, and no image is loaded.

use std::{iter, ops::Range};

use comrak::{
    Arena, Node, Options, format_html,
    nodes::{ListType, NodeValue},
};
use maud::{Markup, PreEscaped, html};

use super::{
    address::line_link,
    code::{ExcerptKind, excerpt, spell_out},
    markdown_limits::{Unrenderable, parse},
};
use crate::{
    diff::{Text, Whitespace, hunks},
    model::{Side, shorten},
    review::view::{Reference, References},
};

/// How much of an image's URL is shown in its place.
const LONGEST_IMAGE_URL: usize = 200;
/// Each suggestion repeats the quoted lines. Once a message has repeated this many bytes, its other
/// suggestions are shown as plain code.
const MOST_QUOTED: usize = 64 << 10;

/// A part of a document that can be commented on.
pub struct Block {
    /// Its source lines, counted from 0, with the blank ones that follow.
    pub lines: Range<usize>,
    /// Its first and last line with text, counted from 1.
    pub text_lines: (usize, usize),
    /// Its rendering, or its source if it renders as nothing.
    pub html: Markup,
}

/// A node at the top of a document, or an item of a list there, rendered.
struct RenderedNode {
    /// Counted from 1, as is `last_line`.
    first_line: usize,
    last_line: usize,
    html: Markup,
}

impl RenderedNode {
    fn new(node: Node, html: Markup) -> Self {
        let position = node.data.borrow().sourcepos;
        Self { first_line: position.start.line, last_line: position.end.line, html }
    }
}

/// Gives the address in the page for a relative link, if the page has the file.
type LinkResolver<'a> = &'a dyn Fn(&str) -> Option<String>;

fn common_options() -> Options<'static> {
    let mut options = Options::default();
    options.extension.strikethrough = true;
    options.extension.table = true;
    options.extension.alerts = true;
    options.extension.autolink = true;
    options.extension.tasklist = true;
    options.render.escape = true;
    options
}

/// A comment or a reply. With the `quote` of its lines, a `suggestion` block is shown as a diff.
pub fn message(body: &str, quote: Option<&str>, references: &References) -> Markup {
    let mut options = common_options();
    options.render.hardbreaks = true;
    let arena = Arena::new();
    let root = match parse(&arena, body, &options) {
        Ok(root) => root,
        Err(reason) => return html! { p { em { (reason) } } pre.source { (spell_out(body)) } },
    };
    resolve_relative_links(root, &|_| None);
    link_references(root, references);
    render(root, &options, quote)
}

/// A document in blocks. Each item of a list is one, and so is any source that renders as nothing,
/// which would otherwise be hidden from the reviewer.
pub fn blocks(text: &Text, resolve_link: LinkResolver) -> Result<Vec<Block>, Unrenderable> {
    let mut blocks = Vec::new();
    let past_last_line = text.len() + 1;
    let mut next_line = 1;
    for node in render_top_level(text, resolve_link)? {
        // The lines that comrak gives may overlap those of the node before, or pass the file's end.
        let start = node.first_line.max(next_line).min(past_last_line);
        let end = (node.last_line + 1).min(past_last_line);
        push_block(&mut blocks, text, next_line..start, None);
        push_block(&mut blocks, text, start..end, Some(node.html));
        next_line = start.max(end);
    }
    push_block(&mut blocks, text, next_line..past_last_line, None);
    Ok(blocks)
}

fn render_top_level(
    text: &Text,
    resolve_link: LinkResolver,
) -> Result<Vec<RenderedNode>, Unrenderable> {
    let mut options = common_options();
    options.extension.front_matter_delimiter = Some("---".to_owned());
    // A lone CR ends a line for Markdown but not for git, so the line numbers would drift apart.
    let source: String = text.lines().map(|line| line.replace('\r', " ") + "\n").collect();
    let arena = Arena::new();
    let root = parse(&arena, &source, &options)?;
    resolve_relative_links(root, resolve_link);

    let mut rendered = Vec::new();
    for node in root.children() {
        let value = node.data.borrow().value.clone();
        match value {
            // The caller shows the source of any lines that no node covers.
            NodeValue::FrontMatter(_) | NodeValue::HtmlBlock(_) => {}
            NodeValue::List(list) => {
                for (index, item) in node.children().enumerate() {
                    let content = render(item, &options, None);
                    let html = match list.list_type {
                        ListType::Ordered => html! { ol start=(list.start + index) { (content) } },
                        ListType::Bullet => html! { ul { (content) } },
                    };
                    rendered.push(RenderedNode::new(item, html));
                }
            }
            _ => rendered.push(RenderedNode::new(node, render(node, &options, None))),
        }
    }
    Ok(rendered)
}

/// Adds a block for `lines`, counted from 1, unless they are all blank. Without `html`, it shows
/// their source.
fn push_block(blocks: &mut Vec<Block>, text: &Text, lines: Range<usize>, html: Option<Markup>) {
    let mut lines_with_text = lines.filter(|number| !text.line(number - 1).trim().is_empty());
    let Some(first) = lines_with_text.next() else {
        return;
    };
    let last = lines_with_text.next_back().unwrap_or(first);
    let html = html.unwrap_or_else(|| {
        let source: Vec<_> = (first..=last).map(|number| text.line(number - 1)).collect();
        html! { pre.source { (spell_out(&source.join("\n"))) } }
    });
    // Every line must belong to a block, or a thread on a blank line would have no row. So the first
    // block starts at the top, and each runs on until the next one starts.
    let mut start = 0;
    if let Some(previous) = blocks.last_mut() {
        start = first - 1;
        previous.lines.end = start;
    }
    blocks.push(Block { lines: start..text.len(), text_lines: (first, last), html });
}

/// A relative link means a file of the project. Where the page has no such file, only its text stays.
fn resolve_relative_links(root: Node, resolve_link: LinkResolver) {
    let nodes: Vec<_> = root.descendants().collect();
    for node in nodes {
        let mut data = node.data.borrow_mut();
        let NodeValue::Link(link) = &mut data.value else {
            continue;
        };
        if is_absolute(&link.url) {
            continue;
        }
        if let Some(address) = resolve_link(&link.url) {
            link.url = address;
            continue;
        }
        drop(data);
        while let Some(child) = node.first_child() {
            node.insert_before(child);
        }
        node.detach();
    }
}

/// Makes a link of each `path:line` in running text, and in code within it.
fn link_references(node: Node, references: &References) {
    let mut data = node.data.borrow_mut();
    let markup = match &data.value {
        NodeValue::Link(_) | NodeValue::Image(_) => return,
        NodeValue::Text(text) => with_links(text, &references.find(text)),
        NodeValue::Code(code) => {
            let linked = with_links(&code.literal, &references.find(&code.literal));
            linked.map(|linked| html! { code { (linked) } })
        }
        _ => None,
    };
    if let Some(markup) = markup {
        data.value = NodeValue::Raw(markup.into_string());
    }
    // The parser has refused any nesting that would be too deep for this.
    for child in node.children() {
        link_references(child, references);
    }
}

/// `None` if there are no references, so that the text can stay as it is.
fn with_links(text: &str, references: &[Reference]) -> Option<Markup> {
    let last = references.last()?;
    let starts = iter::once(0).chain(references.iter().map(|reference| reference.bytes.end));
    Some(html! {
        @for (start, Reference { bytes, path, lines }) in starts.zip(references) {
            (text[start..bytes.start])
            a href={ (line_link(path, Side::New, *lines.start() as usize)) "&end=" (lines.end()) } {
                (text[bytes.clone()])
            }
        }
        (text[last.bytes.end..])
    })
}

fn is_absolute(url: &str) -> bool {
    let first_segment = url.split(['/', '#', '?']).next().unwrap_or_default();
    first_segment.contains(':') || url.starts_with("//")
}

fn render(root: Node, options: &Options, quote: Option<&str>) -> Markup {
    let mut quoted_bytes = 0;
    let nodes: Vec<_> = root.descendants().collect();
    for node in nodes {
        let Some(markup) = custom_markup(node, quote, &mut quoted_bytes) else {
            continue;
        };
        // Every level is taken apart, or each image inside an image would be read once more.
        let inner: Vec<_> = node.descendants().skip(1).collect();
        for inner in inner {
            inner.detach();
        }
        node.data.borrow_mut().value = NodeValue::Raw(markup.into_string());
    }
    let mut html = String::new();
    format_html(root, options, &mut html).expect("writing to a string cannot fail");
    PreEscaped(spell_out(&add_attributes(&html)))
}

/// The markup for a node that is not left to comrak. `quoted_bytes` counts what suggestions repeat.
fn custom_markup(node: Node, quote: Option<&str>, quoted_bytes: &mut usize) -> Option<Markup> {
    match &node.data.borrow().value {
        // Loading an image would tell its host who reads what, and when.
        NodeValue::Image(link) => Some(image_placeholder(node, &link.url)),
        NodeValue::CodeBlock(code)
            if code.info.trim() == "suggestion" && *quoted_bytes < MOST_QUOTED =>
        {
            let quote = quote?;
            *quoted_bytes += quote.len();
            Some(suggestion(quote, &code.literal))
        }
        // A table's cell has no other way to break a line.
        NodeValue::HtmlInline(tag) if ["<br>", "<br/>", "<br />"].contains(&tag.as_str()) => {
            Some(html! { br; })
        }
        NodeValue::HtmlBlock(block) => Some(html! { pre.source { (block.literal) } }),
        _ => None,
    }
}

fn image_placeholder(image: Node, url: &str) -> Markup {
    let mut label = String::new();
    for node in image.descendants() {
        if let Some(text) = node.data.borrow().value.text() {
            label += text;
        }
    }
    html! {
        span.image-link {
            "Image: "
            @if !label.is_empty() { (label) " " }
            code { (shorten(url, LONGEST_IMAGE_URL)) }
        }
    }
}

/// Labels checkboxes, lets the keyboard scroll tables, and opens outside links in a new tab.
///
/// Replacing text is safe here: a `<` that the user wrote has been escaped, so only comrak's own
/// tags match.
fn add_attributes(html: &str) -> String {
    const OUTSIDE_LINK: &str = r#"<a target="_blank" rel="noreferrer" href=""#;
    html.replace(r#"<input type="checkbox""#, r#"<input aria-label="Done" type="checkbox""#)
        .replace("<table>", r#"<table tabindex="0">"#)
        .replace(r#"<a href=""#, OUTSIDE_LINK)
        // That also caught the links within the page, so those are changed back.
        .replace(&format!("{OUTSIDE_LINK}#"), r##"<a href="#"##)
}

fn suggestion(quote: &str, replacement: &str) -> Markup {
    // Decoding fails only for text that looks binary. That side of the diff is then left empty.
    let old = Text::decode(format!("{quote}\n").into_bytes()).unwrap_or_default();
    let new = Text::decode(replacement.as_bytes().to_vec()).unwrap_or_default();
    let hunks = hunks(&old, &new, Whitespace::Compare);
    html! {
        .suggestion {
            .caption { "Suggested change" }
            (excerpt(&old, &new, &hunks, ExcerptKind::Suggestion))
        }
    }
}
