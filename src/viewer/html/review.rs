//! The review's page.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::{dialogs, file, layout, overview, status, thread, toolbar::toolbar, tree::tree};
use crate::{
    model::{Review, count},
    review::view::{
        Commits, Header, Inclusion, ListedFile, NewerContent, Notices, ResolvedSpec, Rounds,
        ThreadView,
    },
    viewer::{
        page_state::PageState,
        render::{address::since_param, code::visible, section::FileSection, settings::Settings},
    },
};

/// A tree of more files than this is laid out only once the first lines have been painted.
const LONG_TREE: usize = 100;

/// All that a review's page shows.
pub struct ReviewPage<'a> {
    pub review: &'a Review,
    pub project_name: String,
    pub spec: ResolvedSpec,
    pub settings: Settings,
    pub state: PageState,
    pub header: Header,
    pub rounds: Rounds,
    pub notices: Notices<'a>,
    pub commits: Commits<'a>,
    /// The threads on the review as a whole.
    pub discussion: Vec<ThreadView<'a>>,
    pub files: Vec<ListedFile>,
    /// The files that are drawn, by their index in `files`. The others get an empty section.
    pub sections: BTreeMap<usize, FileSection<'a>>,
    /// How many files there would be without the comparison.
    pub files_in_whole_change: usize,
}

/// The title of the browser's tab. It has a dot if there is newer content.
pub fn title(review: &Review, newer: Option<NewerContent>) -> String {
    let dot = if newer.is_some() { "● " } else { "" };
    format!("{dot}Round {} · {} · suikou", review.round(), visible(&review.name))
}

/// Stands in for the page while its script takes a snapshot of what has changed.
pub fn refreshing(review: &Review, settings: Settings) -> Markup {
    let body = html! {
        header.bar { .bar-row { (layout::brand()) } }
        main.empty #refreshing data-review=(review.id) {
            h1 { (visible(&review.name)) }
            p role="status" { "Reading the latest changes…" }
            a.button href="?as-is" hidden { "Show the last snapshot" }
        }
    };
    layout::page("suikou", Some("refresh.js"), settings, &body)
}

/// The whole page.
pub fn page(page: &ReviewPage) -> Markup {
    let body = html! {
        (top_bar(page))
        .columns {
            (main_column(page))
            // The tree comes last, so that a browser paints the first lines before it has read it.
            nav #tree .tree aria-label="Files" {
                input #filter type="search" placeholder="Filter files…" aria-label="Filter files"
                    autocomplete="off";
                #entries .late[page.files.len() > LONG_TREE] { (tree(&page.files, page.spec)) }
            }
        }
        aside #newer .banner aria-label="Newer content" hidden {
            span role="status" {}
            button.primary data-action="show-newer" { "Show latest" }
        }
        (dialogs::for_review())
    };
    layout::page(&page.state.title, Some("review.js"), page.settings, &body)
}

fn top_bar(page: &ReviewPage) -> Markup {
    let review = page.review;
    html! {
        header.bar #bar {
            .bar-row {
                (layout::brand())
                span.crumb { (visible(&page.project_name)) }
                h1 #name { (visible(&review.name)) }
                @if review.name != review.source.to_string() {
                    code.source { (visible(&review.source)) }
                }
                #status .status { (status::status(&page.header)) }
                button.primary data-action="finish" { "Finish review" span #drafts {} }
            }
            (toolbar(&page.rounds, page.spec, page.settings))
        }
    }
}

fn main_column(page: &ReviewPage) -> Markup {
    html! {
        main #review data-review=(page.review.id) data-snapshot=(page.spec.snapshot)
            data-since=(since_param(page.spec)) data-state=(page.state.to_json()) {
            .overview {
                #notices { (overview::notices(&page.notices)) }
                @if let Some(round) = page.rounds.since {
                    (comparison_notice(page, round))
                } @else if page.files_in_whole_change == 0 {
                    p.notice { "There is nothing to review in this round: the work was reverted." }
                }
                (overview::commits(&page.commits))
                #discussion { (thread::threads(&page.discussion)) }
                #loose {}
            }
            #files {
                @for (index, listed) in page.files.iter().enumerate() {
                    @match page.sections.get(&index) {
                        Some(section) => (file::section(section, page.settings)),
                        None => (file::empty_section(listed)),
                    }
                }
            }
            p #no-match .empty hidden { "No file matches the filter." }
        }
    }
}

/// Says that the page shows only what changed since `round`, and links to the whole change.
fn comparison_notice(page: &ReviewPage, round: u32) -> Markup {
    let inclusions = page.files.iter().map(|file| file.inclusion);
    let changed = inclusions
        .filter(|inclusion| matches!(inclusion, Inclusion::Changed | Inclusion::Conflicted))
        .count();
    let since = if page.spec.since == page.rounds.last_reviewed {
        "your last review".to_owned()
    } else {
        format!("round {round}")
    };
    let whole_change = if page.spec.is_latest {
        "?since=start".to_owned()
    } else {
        format!("?round={}&since=start", page.spec.snapshot)
    };
    html! {
        p.notice.accent {
            span {
                @if changed == 0 {
                    "The author has changed nothing since " (since) "."
                } @else {
                    (count(changed, "file")) " changed since " (since) "."
                }
            }
            a href=(whole_change) {
                "Show the whole change (" (count(page.files_in_whole_change, "file")) ")"
            }
        }
    }
}
