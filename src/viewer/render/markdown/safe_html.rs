//! The HTML that may stand in Markdown.
//!
//! A sanitiser drops what it refuses, which would hide it from the reviewer. So [`pieces`] first
//! tells the tags that are allowed from all else, which is then shown as text. [`clean`] has the
//! last word, and also closes whatever was left open.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use ammonia::Builder;
use regex::Regex;

const TAGS: [&str; 47] = [
    "a",
    "b",
    "blockquote",
    "br",
    "caption",
    "center",
    "cite",
    "code",
    "dd",
    "del",
    "details",
    "div",
    "dl",
    "dt",
    "em",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "hr",
    "i",
    "img",
    "ins",
    "kbd",
    "li",
    "mark",
    "ol",
    "p",
    "pre",
    "q",
    "s",
    "samp",
    "small",
    "span",
    "strong",
    "sub",
    "summary",
    "sup",
    "table",
    "tbody",
    "td",
    "th",
    "thead",
    "tr",
    "ul",
];
const EMPTY_TAGS: [&str; 3] = ["br", "hr", "img"];
/// These may be opened in one block of Markdown, and closed in a later one.
const WRAPPING_TAGS: [&str; 4] = ["center", "details", "div", "table"];
/// Their values are one short word, so that no text can be hidden in them.
const PLAIN_ATTRIBUTES: [&str; 7] =
    ["align", "colspan", "height", "open", "rowspan", "start", "width"];
const LONGEST_PLAIN_VALUE: usize = 8;

/// A comment, or a tag with its slash, its name and its attributes.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"<!--(?s:.)*?(?:-->|\z)|<(/?)([A-Za-z][A-Za-z0-9-]*)([\s/][^<>]*)?>")
        .expect("the pattern is valid")
});
static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"([^\s=]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?"#)
        .expect("the pattern is valid")
});

static SANITISER: LazyLock<Builder> = LazyLock::new(|| {
    let own_classes = HashSet::from([
        "alert",
        "alert-title",
        "caution",
        "footnote",
        "important",
        "label",
        "meta",
        "note",
        "source",
        "task",
        "tip",
        "warning",
    ]);
    let mut builder = Builder::empty();
    builder
        .tags(TAGS.into_iter().filter(|tag| *tag != "img").collect())
        .generic_attributes(PLAIN_ATTRIBUTES.into_iter().chain(["dir", "tabindex"]).collect())
        .tag_attributes(HashMap::from([
            ("a", HashSet::from(["href", "target"])),
            ("span", HashSet::from(["data-part"])),
        ]))
        .allowed_classes(
            ["code", "div", "li", "p", "pre", "span"].map(|tag| (tag, own_classes.clone())).into(),
        )
        .url_schemes(HashSet::from(["http", "https", "mailto"]))
        .link_rel(Some("noreferrer"));
    builder
});

/// A part of some raw HTML.
pub(super) enum Piece<'a> {
    /// It may hold entities, and a `<` that starts no tag.
    Text(&'a str),
    /// A comment, or a tag that is not allowed.
    Refused(&'a str),
    Open(Tag<'a>),
    Close(Tag<'a>),
}

/// A tag that is allowed, with all its attributes.
pub(super) struct Tag<'a> {
    pub source: &'a str,
    pub name: &'static str,
    /// The values are as written, with any entities.
    pub attributes: Vec<(String, &'a str)>,
}

impl<'a> Tag<'a> {
    pub fn attribute(&self, name: &str) -> Option<&'a str> {
        self.attributes.iter().find(|(other, _)| other == name).map(|(_, value)| *value)
    }

    /// Whether it has no closing tag.
    pub fn is_empty(&self) -> bool {
        EMPTY_TAGS.contains(&self.name)
    }
}

pub(super) fn pieces(html: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let mut done = 0;
    for found in MARKUP.captures_iter(html) {
        let whole = found.get_match();
        pieces.push(Piece::Text(&html[done..whole.start()]));
        done = whole.end();
        let part = |index| found.get(index).map_or("", |part| part.as_str());
        pieces.push(match (part(1), allowed_tag(whole.as_str(), part(2), part(3))) {
            ("", Some(tag)) => Piece::Open(tag),
            (_, Some(tag)) if tag.attributes.is_empty() => Piece::Close(tag),
            _ => Piece::Refused(whole.as_str()),
        });
    }
    pieces.push(Piece::Text(&html[done..]));
    pieces
}

fn allowed_tag<'a>(source: &'a str, name: &str, attributes: &'a str) -> Option<Tag<'a>> {
    let name = TAGS.into_iter().find(|tag| tag.eq_ignore_ascii_case(name))?;
    let mut tag = Tag { source, name, attributes: Vec::new() };
    for found in ATTRIBUTE.captures_iter(attributes.strip_suffix('/').unwrap_or(attributes)) {
        let attribute = found[1].to_ascii_lowercase();
        let value = (2..=4).find_map(|index| found.get(index)).map_or("", |value| value.as_str());
        let is_plain = value.len() <= LONGEST_PLAIN_VALUE
            && value.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '%');
        let is_allowed = match (name, attribute.as_str()) {
            ("a", "href") | ("img", "src" | "alt") => true,
            (_, attribute) => PLAIN_ATTRIBUTES.contains(&attribute) && is_plain,
        };
        if !is_allowed || tag.attribute(&attribute).is_some() {
            return None;
        }
        tag.attributes.push((attribute, value));
    }
    Some(tag)
}

/// How many more wrapping tags `html` opens than it closes.
pub(super) fn wrappers_opened(html: &str) -> isize {
    let change = |piece: Piece| match piece {
        Piece::Open(tag) if WRAPPING_TAGS.contains(&tag.name) => 1,
        Piece::Close(tag) if WRAPPING_TAGS.contains(&tag.name) => -1,
        _ => 0,
    };
    pieces(html).into_iter().map(change).sum()
}

/// Well-formed HTML that has only what is allowed.
pub(super) fn clean(html: &str) -> String {
    SANITISER.clean(html).to_string()
}
