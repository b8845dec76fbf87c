//! Writing parsed Markdown as HTML.

use std::{cell::Cell, collections::HashMap, mem, sync::Arc};

use comrak::{
    Arena, Node,
    nodes::{ListType, NodeAlert, NodeCodeBlock, NodeValue},
};
use math_core::MathDisplay;
use maud::{Markup, PreEscaped, Render, html};

use super::{
    fence::Fence,
    links::Links,
    math::math,
    parse::parse_message,
    safe_html::{self, Piece, Tag},
    table,
};
use crate::{
    diff::{Text, Whitespace, hunks},
    model::{Side, shorten},
    review::view::Reference,
    viewer::render::{
        address::line_link,
        code::{self, ExcerptKind, excerpt, spell_out},
        diagram,
        highlight::Colours,
    },
};

/// How much of an address is shown where it cannot be followed.
const LONGEST_ADDRESS: usize = 2000;
/// Each suggestion repeats the quoted lines. Once a message has repeated this many bytes, its other
/// suggestions are shown as plain code.
const MOST_QUOTED: usize = 64 << 10;
/// Past this many open tags, more are shown as text. Parsing them would take quadratic time.
const MOST_OPEN_TAGS: usize = 40;
/// Stands in for markup of our own while the sanitiser runs. No allowed tag has this attribute.
const PART: &str = r#"<span data-part=""#;

/// Gives the colours of a fence, if they are ready.
type FenceColours<'a> = &'a dyn Fn(&Fence) -> Option<Arc<Colours>>;

/// A comment, a reply or a description. With the `quote` of its lines, a `suggestion` block is
/// shown as a diff.
pub fn message(body: &str, quote: Option<&str>, links: &Links, colours: FenceColours) -> Markup {
    // A lone CR ends a line for Markdown, so the lines' numbers would differ from `str::lines`.
    let source = body.replace("\r\n", "\n").replace('\r', "\n");
    let arena = Arena::new();
    let root = match parse_message(&arena, &source) {
        Ok(root) => root,
        Err(reason) => return html! { p { em { (reason) } } pre.source { (spell_out(body)) } },
    };
    let renderer =
        Renderer { quote, is_message: true, ..Renderer::new(root, &source, links, colours) };
    PreEscaped(renderer.render(&[root]))
}

/// What is needed to render any part of one text.
pub(super) struct Renderer<'a> {
    links: &'a Links<'a>,
    colours: FenceColours<'a>,
    pub lines: Vec<&'a str>,
    /// By a footnote's name in lower case: its number, and the line that it is defined on.
    footnotes: HashMap<String, (usize, usize)>,
    quote: Option<&'a str>,
    quoted_bytes: Cell<usize>,
    /// A message keeps the line breaks in its paragraphs, as people expect of a comment.
    is_message: bool,
}

/// The HTML written so far, before it is sanitised.
#[derive(Default)]
struct Output {
    html: String,
    /// What each [`PART`] stands for.
    parts: Vec<Markup>,
    /// The writer's own tags that are not closed yet.
    open_tags: Vec<&'static str>,
    has_writers_tags: bool,
    is_in_link: bool,
    /// In a block of a document, the line of the source that the block starts on.
    first_line: Option<usize>,
}

impl Output {
    fn text(&mut self, text: &str) {
        text.render_to(&mut self.html);
    }

    /// Adds markup that the sanitiser is not to see.
    fn part(&mut self, markup: Markup) {
        self.html += &format!(r#"{PART}{}"></span>"#, self.parts.len());
        self.parts.push(markup);
    }

    /// Notes that what follows is on this `line` of the source, so that the page can tell which
    /// line a selected phrase is on. It is counted from the block's first.
    fn mark_line(&mut self, line: usize) {
        if let Some(first) = self.first_line.filter(|first| line > *first) {
            self.part(html! { span data-below=(line - first) {} });
        }
    }

    fn finish(self) -> String {
        let html = if self.has_writers_tags { safe_html::clean(&self.html) } else { self.html };
        let mut between_parts = html.split(PART);
        let mut whole = between_parts.next().unwrap_or_default().to_owned();
        for rest in between_parts {
            let (number, rest) =
                rest.split_once(r#""></span>"#).expect("a part is an empty element");
            let number: usize = number.parse().expect("only this module writes that attribute");
            whole += &self.parts[number].0;
            whole += rest;
        }
        spell_out(&whole)
    }
}

impl<'a> Renderer<'a> {
    /// `root` was parsed from `source`.
    pub fn new(root: Node, source: &'a str, links: &'a Links, colours: FenceColours<'a>) -> Self {
        let mut footnotes = HashMap::new();
        for node in root.descendants() {
            let data = node.data.borrow();
            if let NodeValue::FootnoteDefinition(footnote) = &data.value {
                let place = (footnotes.len() + 1, data.sourcepos.start.line);
                footnotes.entry(footnote.name.to_lowercase()).or_insert(place);
            }
        }
        let lines = source.lines().collect();
        let quoted_bytes = Cell::new(0);
        Self { links, colours, lines, footnotes, quote: None, quoted_bytes, is_message: false }
    }

    /// Some nodes that follow each other, as well-formed HTML.
    pub fn render(&self, nodes: &[Node]) -> String {
        let first = nodes.first().filter(|_| !self.is_message);
        let first_line = first.map(|node| node.data.borrow().sourcepos.start.line);
        let mut output = Output { first_line, ..Output::default() };
        for node in nodes {
            self.node(node, &mut output);
        }
        output.finish()
    }

    /// One row of a table. Each cell is finished by itself, since a row alone is no valid HTML.
    pub fn render_row(&self, row: Node) -> String {
        let data = row.data.borrow();
        let tag =
            if matches!(&data.value, NodeValue::TableRow(row) if row.header) { "th" } else { "td" };
        let line = self.lines.get(data.sourcepos.start.line - 1).unwrap_or(&"");
        let surplus = table::surplus_cells(row, line);
        let mut html = "<tr>".to_owned();
        for (cell, alignment) in row.children().zip(table::alignments(row)) {
            let mut output = Output::default();
            self.children(cell, &mut output);
            if let Some(surplus) = surplus
                && cell.next_sibling().is_none()
            {
                show_as_text(&format!("| {surplus}"), &mut output);
            }
            let alignment = alignment.map(|side| format!(r#" align="{side}""#)).unwrap_or_default();
            html += &format!(r#"<{tag} dir="auto"{alignment}>{}</{tag}>"#, output.finish());
        }
        html + "</tr>"
    }

    /// The lines `first` to `last` of the source, counted from 1.
    pub fn source_of(&self, first: usize, last: usize) -> String {
        let last = last.min(self.lines.len());
        self.lines.get(first.saturating_sub(1)..last).unwrap_or_default().join("\n")
    }

    /// A footnote's number, and its name if that differs. Otherwise text could be hidden in the name.
    pub fn footnote_label(&self, name: &str) -> Markup {
        let number = self.footnotes.get(&name.to_lowercase()).map_or(0, |(number, _)| *number);
        html! {
            span.label { (number) @if name != number.to_string() { " (" (spell_out(name)) ")" } "." }
        }
    }

    fn children(&self, node: Node, output: &mut Output) {
        for child in node.children() {
            self.node(child, output);
        }
    }

    /// `opening` is a tag's name, with any attributes.
    fn wrap(&self, opening: &str, node: Node, output: &mut Output) {
        output.html.extend(["<", opening, ">"]);
        self.children(node, output);
        output.html.extend(["</", opening.split(' ').next().unwrap_or(opening), ">"]);
    }

    /// The parser has refused any nesting that would be too deep for this recursion.
    fn node(&self, node: Node, output: &mut Output) {
        let data = node.data.borrow();
        match &data.value {
            NodeValue::Paragraph => {
                output.html += r#"<p dir="auto">"#;
                output.mark_line(data.sourcepos.start.line);
                self.children(node, output);
                output.html += "</p>";
            }
            NodeValue::Heading(heading) => {
                self.wrap(&format!(r#"h{} dir="auto""#, heading.level), node, output)
            }
            NodeValue::BlockQuote => self.wrap(r#"blockquote dir="auto""#, node, output),
            NodeValue::Emph(_) => self.wrap("em", node, output),
            NodeValue::Strong(_) => self.wrap("strong", node, output),
            NodeValue::Strikethrough(_) => self.wrap("s", node, output),
            NodeValue::List(list) if list.list_type == ListType::Bullet => {
                self.wrap(r#"ul dir="auto""#, node, output)
            }
            NodeValue::List(list) => {
                self.wrap(&format!(r#"ol dir="auto" start="{}""#, list.start), node, output)
            }
            NodeValue::Item(_) => self.wrap("li", node, output),
            NodeValue::TaskItem(task) => {
                output.html += r#"<li class="task">"#;
                output.part(checkbox(task.symbol.is_some()));
                self.children(node, output);
                output.html += "</li>";
            }
            NodeValue::Alert(alert) => {
                output.html += &alert_opening(alert);
                output.html += &alert_title(alert).0;
                self.children(node, output);
                output.html += "</div>";
            }
            NodeValue::FootnoteDefinition(footnote) => {
                output.html += r#"<div class="footnote">"#;
                output.html += &self.footnote_label(&footnote.name).0;
                self.children(node, output);
                output.html += "</div>";
            }
            NodeValue::FootnoteReference(reference) => {
                output.part(self.footnote_reference(&reference.name))
            }
            NodeValue::Table(_) => {
                let rows = String::from_iter(node.children().map(|row| self.render_row(row)));
                output.part(html! { table tabindex="0" { (PreEscaped(rows)) } });
            }
            NodeValue::ThematicBreak(_) => output.html += "<hr>",
            NodeValue::SoftBreak | NodeValue::LineBreak => {
                let is_kept = self.is_message || matches!(data.value, NodeValue::LineBreak);
                output.html += if is_kept { "<br>\n" } else { "\n" };
                output.mark_line(data.sourcepos.start.line + 1);
            }
            NodeValue::Text(text) => self.text_with_references(text, output),
            NodeValue::Code(code) => {
                output.html += "<code>";
                self.text_with_references(&code.literal, output);
                output.html += "</code>";
            }
            NodeValue::Math(formula) => {
                let display =
                    if formula.display_math { MathDisplay::Block } else { MathDisplay::Inline };
                output.part(math(&formula.literal, display));
            }
            NodeValue::CodeBlock(code) => output.part(self.code_block(code)),
            NodeValue::Link(link) => {
                self.link(node, &link.url, output);
                title(&link.title, output);
            }
            NodeValue::Image(image) => {
                self.image(&image.url, &self.plain_text(node), None, output);
                title(&image.title, output);
            }
            NodeValue::HtmlInline(html) => self.writers_html(html, output),
            NodeValue::HtmlBlock(block) => self.writers_html(&block.literal, output),
            NodeValue::FrontMatter(_) | NodeValue::LinkReferenceDefinition(_) => {
                let source = self.source_of(data.sourcepos.start.line, data.sourcepos.end.line);
                output.html += &html! { pre.source { (source.trim_end()) } }.0;
            }
            // The rest belong to extensions that are switched off.
            _ => self.children(node, output),
        }
    }

    /// Makes a link of each `path:line`.
    fn text_with_references(&self, text: &str, output: &mut Output) {
        let references =
            if output.is_in_link { Vec::new() } else { self.links.references.find(text) };
        let mut done = 0;
        for Reference { bytes, path, lines } in references {
            let address = line_link(path, Side::New, *lines.start() as usize);
            output.text(&text[done..bytes.start]);
            done = bytes.end;
            output.html +=
                &html! { a href={ (address) "&end=" (lines.end()) } { (text[bytes]) } }.0;
        }
        output.text(&text[done..]);
    }

    fn footnote_reference(&self, name: &str) -> Markup {
        let Some(&(number, line)) = self.footnotes.get(&name.to_lowercase()) else {
            return html! { "[^" (name) "]" };
        };
        html! {
            sup {
                @match self.links.own_line(line) {
                    Some(address) => a href=(address) { (number) },
                    None => (number),
                }
            }
        }
    }

    /// The opening tag of a link to `url`, if it leads anywhere that is safe to go.
    fn link_opening(&self, url: &str) -> Option<String> {
        if is_outside(url) {
            return Some(format!(
                r#"<a target="_blank" rel="noreferrer" href="{}">"#,
                url.render().0
            ));
        }
        Some(format!(r#"<a href="{}">"#, self.links.address(url)?.render().0))
    }

    fn link(&self, node: Node, url: &str, output: &mut Output) {
        let Some(opening) = self.link_opening(url) else {
            self.children(node, output);
            output.html += &html! { " " code.source { (shorten(url, LONGEST_ADDRESS)) } }.0;
            return;
        };
        output.html += &opening;
        let was_in_link = mem::replace(&mut output.is_in_link, true);
        self.children(node, output);
        if node.first_child().is_none() {
            output.text(url);
        }
        output.is_in_link = was_in_link;
        output.html += "</a>";
    }

    /// Only a file of the review or the project is loaded. Any other image would tell its host who
    /// reads what, and when.
    fn image(&self, url: &str, label: &str, width: Option<&str>, output: &mut Output) {
        let shown_url = shorten(url, LONGEST_ADDRESS);
        let address = if is_outside(url) { None } else { self.links.image(url) };
        let markup = match address {
            Some(address) => html! {
                span.picture {
                    img src=(address) alt=(label) width=[width];
                    @if !label.is_empty() { span.meta aria-hidden="true" { (label) } }
                }
            },
            None => html! {
                span.image-link {
                    "Image: "
                    @if !label.is_empty() { (label) " " }
                    @if is_outside(url) && !output.is_in_link {
                        a target="_blank" rel="noreferrer" href=(url) { (shown_url) }
                    } @else {
                        code { (shown_url) }
                    }
                }
            },
        };
        output.part(markup);
    }

    /// All that an image's label says, with the addresses and the markup within it.
    fn plain_text(&self, image: Node) -> String {
        let mut label = String::new();
        for node in image.descendants().skip(1) {
            match &node.data.borrow().value {
                NodeValue::Text(text) => label += text,
                NodeValue::Code(code) => label += &code.literal,
                NodeValue::Math(formula) => label += &formula.literal,
                NodeValue::HtmlInline(html) => label += html,
                NodeValue::Link(link) | NodeValue::Image(link) => {
                    label.extend([&*link.url, " ", &link.title, " "])
                }
                NodeValue::SoftBreak | NodeValue::LineBreak => label += " ",
                _ => {}
            }
        }
        label
    }

    fn code_block(&self, code: &NodeCodeBlock) -> Markup {
        let info = code.info.trim();
        match (info, self.quote) {
            ("math", _) => return html! { p { (math(&code.literal, MathDisplay::Block)) } },
            ("mermaid", _) => return diagram::figure(&code.literal),
            ("suggestion", Some(quote)) if self.quoted_bytes.get() < MOST_QUOTED => {
                self.quoted_bytes.update(|bytes| bytes + quote.len());
                return suggestion(quote, &code.literal);
            }
            _ => {}
        }
        let fence = Fence::new(info, &code.literal);
        let colours = (self.colours)(&fence).unwrap_or_default();
        html! {
            pre.fence {
                @if !info.is_empty() { span.language { (info) } }
                code {
                    @for (index, line) in fence.text.lines().enumerate() {
                        (code::line(line, colours.line(index), &[])) "\n"
                    }
                }
            }
        }
    }

    fn writers_html(&self, html: &str, output: &mut Output) {
        for piece in safe_html::pieces(html) {
            match piece {
                // Its entities are left for the sanitiser to read.
                Piece::Text(text) => {
                    output.has_writers_tags |= !text.is_empty();
                    output.html += &text.replace('<', "&lt;");
                }
                Piece::Open(tag) if output.open_tags.len() < MOST_OPEN_TAGS => {
                    self.open_tag(&tag, output)
                }
                Piece::Close(tag) if output.open_tags.contains(&tag.name) => {
                    let last = output.open_tags.iter().rposition(|name| *name == tag.name);
                    output.open_tags.remove(last.expect("it was just found"));
                    output.html += &format!("</{}>", tag.name);
                }
                Piece::Open(Tag { source, .. })
                | Piece::Close(Tag { source, .. })
                | Piece::Refused(source) => {
                    show_as_text(source, output);
                }
            }
        }
    }

    fn open_tag(&self, tag: &Tag, output: &mut Output) {
        let address = |name| tag.attribute(name).unwrap_or_default().replace("&amp;", "&");
        let opening = match tag.name {
            "img" => {
                let label = tag.attribute("alt").unwrap_or_default();
                return self.image(&address("src"), label, tag.attribute("width"), output);
            }
            "a" => match self.link_opening(&address("href")) {
                Some(opening) => opening,
                None => return show_as_text(tag.source, output),
            },
            // What is folded away would not be reviewed.
            "details" => "<details open>".to_owned(),
            name => {
                let attributes =
                    tag.attributes.iter().map(|(name, value)| format!(r#" {name}="{value}""#));
                format!("<{name}{}>", String::from_iter(attributes))
            }
        };
        output.html += &opening;
        output.has_writers_tags = true;
        if !tag.is_empty() {
            output.open_tags.push(tag.name);
        }
    }
}

fn show_as_text(markup: &str, output: &mut Output) {
    output.html += &html! { code.source { (markup) } }.0;
}

/// Shows the title of a link or an image as text, since a reviewer would miss a tooltip.
fn title(title: &str, output: &mut Output) {
    if !title.is_empty() {
        output.html += &html! { " " span.meta { "(" (title) ")" } }.0;
    }
}

fn is_outside(url: &str) -> bool {
    let starts_with = |scheme: &str| {
        url.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme))
    };
    ["http://", "https://", "mailto:"].into_iter().any(starts_with)
}

pub(super) fn checkbox(is_done: bool) -> Markup {
    html! { input type="checkbox" aria-label="Done" checked[is_done] disabled; }
}

pub(super) fn alert_opening(alert: &NodeAlert) -> String {
    format!(r#"<div class="alert {}">"#, alert.alert_type.default_title().to_lowercase())
}

pub(super) fn alert_title(alert: &NodeAlert) -> Markup {
    let title = alert.title.as_deref().unwrap_or(alert.alert_type.default_title());
    html! { p.alert-title { (spell_out(title)) } }
}

fn suggestion(quote: &str, replacement: &str) -> Markup {
    let old = Text::of_str(&format!("{quote}\n"));
    let new = Text::of_str(replacement);
    let hunks = hunks(&old, &new, Whitespace::Compare);
    html! {
        .suggestion {
            .caption { "Suggested change" }
            (excerpt(&old, &new, &hunks, ExcerptKind::Suggestion))
        }
    }
}
