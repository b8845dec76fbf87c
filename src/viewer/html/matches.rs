//! What a search found: lines with some text, lines with a name, and paths.

use maud::{Markup, html};

use super::layout::with_code;
use crate::{
    model::{RepoPath, count},
    review::view::{MOST_MATCHES, MOST_PATHS, NameMatches, SearchMatch},
    viewer::render::{
        address::{file_link, line_link},
        code::visible,
    },
};

/// The matches in the change.
pub fn in_change(matches: &[SearchMatch]) -> Markup {
    html! {
        p.meta {
            @if matches.is_empty() { "No line matches" } @else { (how_many(matches)) }
            " in the change."
        }
        (by_file(matches))
    }
}

/// The matches in unchanged files. `missing` says why those could not be searched, if so.
pub fn in_project(matches: &[SearchMatch], missing: Option<&str>) -> Markup {
    html! {
        @if let Some(missing) = missing {
            p.meta.rest { (with_code(missing)) }
        } @else if !matches.is_empty() {
            p.meta.rest { (how_many(matches)) " in the rest of the project." }
        }
        (by_file(matches))
    }
}

/// Where a name is defined and used. `missing` is as for [`in_project`].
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
            (by_file(&matches.definitions))
        }
        section.uses {
            p.meta.rest {
                @if matches.is_partial { "At least " }
                (count(matches.uses.len(), "use"))
                @if matches.uses.len() > MOST_MATCHES { ". These are the first " (MOST_MATCHES) "." }
            }
            (by_file(&matches.uses))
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

fn how_many(matches: &[SearchMatch]) -> String {
    if matches.len() > MOST_MATCHES {
        return format!("The first {MOST_MATCHES} matching lines");
    }
    count(matches.len(), "matching line")
}

fn by_file(matches: &[SearchMatch]) -> Markup {
    let shown = &matches[..matches.len().min(MOST_MATCHES)];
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
                (visible(&found.before))
                mark { (visible(&found.matched)) }
                (visible(&found.after))
            }
        }
    }
}
