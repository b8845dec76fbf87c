//! What a search found: lines with some text, lines with a name, and paths.

use maud::{Markup, html};

use super::layout::with_code;
use crate::{
    model::{RepoPath, count},
    review::view::{MOST_MATCHES, MOST_PATHS, NameMatches, SearchMatch, SearchPlace},
    viewer::render::{
        address::{file_link, line_link},
        code::visible,
    },
};

/// How many lines of one list are shown, until the reader asks for more.
pub const FIRST_MATCHES: usize = 200;

/// What a search found in one place.
pub struct Found<'a> {
    pub place: SearchPlace,
    /// The filter on files that was applied.
    pub filter: &'a str,
    /// If there are more matches than this, there are yet more to be had.
    pub limit: usize,
    pub matches: &'a [SearchMatch],
    /// Why the place could not be searched, if it could not.
    pub missing: Option<&'a str>,
}

/// The lines that have some text. Only the first place says that it has none.
pub fn of_text(found: &Found) -> Markup {
    let limit = found.limit.min(MOST_MATCHES);
    let has_more = found.matches.len() > limit;
    let place = match found.place {
        SearchPlace::Change => "in the change",
        SearchPlace::Removed => "that the change removes",
        SearchPlace::Project => "in the rest of the project",
    };
    let is_first = found.place == SearchPlace::Change;
    html! {
        @if let Some(missing) = found.missing {
            p.meta.rest { (with_code(missing)) }
        } @else if is_first || !found.matches.is_empty() {
            p.meta.rest[!is_first] {
                @match found.matches.len() {
                    0 => "No line matches",
                    _ if has_more => { "The first " (limit) " matching lines" },
                    lines => (count(lines, "matching line")),
                }
                " " (place)
                @if !found.filter.is_empty() { ", with the filter " code { (visible(found.filter)) } }
                "."
            }
        }
        (by_file(found.matches, limit))
        @if has_more && limit < MOST_MATCHES {
            button data-action="more-matches" data-limit=(limit * 5) { "Show more" }
        }
    }
}

/// Where a name is defined and used. `missing` says why the unchanged files could not be searched.
pub fn of_name(matches: &NameMatches, missing: Option<&str>) -> Markup {
    html! {
        @if let Some(missing) = missing { p.meta { (with_code(missing)) } }
        section.definitions {
            p.meta {
                @if matches.definitions.is_empty() {
                    "No line looks like its definition."
                } @else {
                    (count(matches.definitions.len(), "definition"))
                }
            }
            (by_file(&matches.definitions, FIRST_MATCHES))
        }
        section.uses {
            p.meta.rest {
                @if matches.is_partial { "At least " }
                (count(matches.uses.len(), "use"))
                @if matches.uses.len() > FIRST_MATCHES { ". These are the first " (FIRST_MATCHES) "." }
            }
            (by_file(&matches.uses, FIRST_MATCHES))
        }
    }
}

/// The unchanged files that match the filter.
pub fn paths(paths: &[RepoPath], missing: Option<&str>) -> Markup {
    html! {
        @if let Some(missing) = missing { p.meta { (with_code(missing)) } }
        @if !paths.is_empty() { h2.meta { "Not in the change" } }
        @for path in paths.iter().take(MOST_PATHS) {
            a href=(file_link(path)) title=(visible(path)) {
                (visible(path.file_name()))
                @if let Some(folder) = path.parent() { " " span.meta { (visible(folder)) } }
            }
        }
        @if paths.len() > MOST_PATHS { p.meta { "More match. Type more of the path." } }
    }
}

fn by_file(matches: &[SearchMatch], limit: usize) -> Markup {
    let shown = &matches[..matches.len().min(limit)];
    html! {
        @for in_file in shown.chunk_by(|a, b| a.path == b.path) {
            h3 { (visible(&in_file[0].path)) }
            @for found in in_file { (match_link(found)) }
        }
    }
}

fn match_link(found: &SearchMatch) -> Markup {
    html! {
        a href=(line_link(&found.path, found.side, found.line)) data-match=(found.side.name()) {
            span.number { (found.line) }
            code {
                (visible(found.before.trim_start()))
                mark { (visible(&found.matched)) }
                (visible(&found.after))
            }
        }
    }
}
