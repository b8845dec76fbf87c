//! The review's page.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::{
    account, checks, commits, dialogs, file, flags, layout, overview, policy,
    repeats::{self, Folding},
    status, thread, thread_list, timeline,
    toolbar::{round_selects, toolbar},
    tree,
};
use crate::{
    model::{Review, SnapshotId, count},
    review::view::{
        CheckView, ChecklistItem, Commits, Event, FileOrder, Flags, Header, Inclusion, ListedFile,
        NamedLines, NewerContent, Notices, ResolvedSpec, Rounds, ThreadStatus, is_in_path_order,
    },
    viewer::{
        page_state::{PageParts, PageState},
        render::{
            address::{page_address, since_param},
            code::visible,
            prose::{RenderedDescription, RenderedSection, RenderedThread},
            section::FileSection,
            settings::Settings,
        },
    },
};

/// A tree of more files than this is laid out only once the first lines have been painted.
const LONG_TREE: usize = 100;

/// All that a review's page shows.
pub struct ReviewPage<'a> {
    pub review: &'a Review,
    pub project_name: String,
    pub spec: ResolvedSpec,
    /// The snapshot of this reviewer's last verdict.
    pub last_reviewed: Option<SnapshotId>,
    pub settings: Settings,
    /// Whether the configuration has a link to an editor.
    pub has_editor: bool,
    pub state: PageState,
    pub live: LiveParts<'a>,
    /// Whether the review has a guide, even if the files are in path order.
    pub has_guide: bool,
    /// The sections that order `files`, if any do.
    pub guide: Vec<RenderedSection<'a>>,
    pub named_lines: Vec<NamedLines>,
    pub folding: Folding<'a>,
    /// Those with nothing to read come last.
    pub files: Vec<ListedFile>,
    /// The files that are drawn, by their index in `files`. The others get an empty section.
    pub sections: BTreeMap<usize, FileSection<'a>>,
    /// How many files there would be without the comparison.
    pub files_in_whole_change: usize,
    /// How many of those are not marked as viewed, if the reviewer uses the marks.
    pub unviewed_files: Option<usize>,
}

impl ReviewPage<'_> {
    /// The files that have something to read, and the others.
    fn split_files(&self) -> (&[ListedFile], &[ListedFile]) {
        self.files.split_at(self.files.partition_point(|file| file.explained_by.is_none()))
    }

    /// Whether the files to read come in another order than that of their paths.
    fn is_reordered(&self) -> bool {
        !is_in_path_order(self.split_files().0.iter().map(|file| &file.change.path))
    }
}

/// What can change while a page is open, apart from its files.
pub struct LiveParts<'a> {
    pub header: Header,
    pub rounds: Rounds,
    pub notices: Notices<'a>,
    pub description: Option<RenderedDescription<'a>>,
    pub checklist: Vec<ChecklistItem>,
    pub flags: &'a Flags,
    pub checks: Vec<CheckView>,
    pub commits: Commits,
    pub thread_counts: BTreeMap<ThreadStatus, usize>,
    pub timeline: Vec<Event<'a>>,
    /// The threads on the review as a whole.
    pub discussion: Vec<RenderedThread<'a>>,
}

/// The markup with which a poll replaces those parts.
pub fn parts(live: &LiveParts, spec: ResolvedSpec) -> PageParts {
    PageParts {
        status: status::status(&live.header).into_string(),
        rounds: round_selects(&live.rounds, spec).into_string(),
        picker: commits::picker(&live.commits, spec).into_string(),
        notices: overview::notices(&live.notices).into_string(),
        step: commits::shown_step(&live.commits, spec).into_string(),
        coverage: flags::coverage(live.flags.coverage(), &live.checks, spec).into_string(),
        flags: flags::list(live.flags, spec).into_string(),
        description: account::description(live.description.as_ref()).into_string(),
        stack: policy::stack(live.header.stack.as_ref()).into_string(),
        policy: policy::checklist(&live.checklist).into_string(),
        checks: checks::checks(spec.review, &live.checks).into_string(),
        commits: commits::list(&live.commits, spec).into_string(),
        thread_counts: thread_list::summary(&live.thread_counts).into_string(),
        timeline: timeline::timeline(&live.timeline).into_string(),
        discussion: thread::threads(&live.discussion).into_string(),
    }
}

/// The title of the browser's tab. It has a dot if there is newer content.
pub fn title(review: &Review, newer: Option<NewerContent>) -> String {
    let dot = if newer.is_some() { "● " } else { "" };
    format!("{dot}Round {} · {} · suikou", review.round(), visible(&review.name))
}

/// Stands in for the page while its script takes a snapshot of what has changed.
pub fn refreshing(review: &Review, settings: Settings) -> Markup {
    let body = html! {
        (layout::plain_bar(layout::Root::REVIEW))
        main.empty #refreshing data-review=(review.id) {
            h1 { (visible(&review.name)) }
            p role="status" { "Reading the latest changes…" }
            a.button href="?as-is" hidden { "Show the last snapshot" }
        }
    };
    layout::page(layout::Root::REVIEW, "suikou", Some("refresh.js"), settings, &body)
}

/// The whole page.
pub fn page(page: &ReviewPage) -> Markup {
    let (to_read, explained) = page.split_files();
    let chapters = account::chapters(&page.guide, &page.named_lines, to_read, page.spec);
    let body = html! {
        (top_bar(page))
        .columns {
            (main_column(page, &chapters))
            // The tree comes last, so that a browser paints the first lines before it has read it.
            nav #tree .tree aria-label="Files" {
                input #filter type="search" placeholder="Filter, or open any file…" aria-label="Filter files"
                    autocomplete="off";
                #entries .late[page.files.len() > LONG_TREE] {
                    @if !page.guide.is_empty() {
                        (tree::guided_tree(&chapters, page.spec))
                    } @else if page.is_reordered() {
                        (tree::grouped_tree(to_read, page.spec))
                    } @else {
                        (tree::tree(to_read, page.spec))
                    }
                    @if !explained.is_empty() { (tree::explained_tree(explained, page.spec)) }
                }
                #project-files {}
            }
        }
        aside #newer .banner aria-label="Newer content" hidden {
            span role="status" {}
            button.primary data-action="show-newer" { "Show latest" }
        }
        aside #next .banner aria-label="Next review" hidden {
            span { "Next, " strong {} " needs you." }
            a.button.primary { "Open it" }
            button.quiet.icon aria-label="Close" { "×" }
        }
        @if matches!(page.folding, Folding::Pending) { (repeats::offer()) }
        (dialogs::for_review(page.has_editor, page.review.source.kind().is_a_change()))
    };
    layout::page(layout::Root::REVIEW, &page.state.title, Some("review.js"), page.settings, &body)
}

fn top_bar(page: &ReviewPage) -> Markup {
    let review = page.review;
    html! {
        header.bar #bar {
            .bar-row {
                (layout::brand(layout::Root::REVIEW))
                span.crumb { (visible(&page.project_name)) }
                h1 #name { (visible(&review.name)) }
                @if review.name != review.source.to_string() {
                    code.source { (visible(&review.source)) }
                }
                #status .status { (status::status(&page.live.header)) }
                button.primary data-action="finish" { "Finish review" span #drafts {} }
            }
            (toolbar(&page.live.rounds, &page.live.commits, page.spec, page.settings))
        }
    }
}

fn main_column(page: &ReviewPage, chapters: &[account::Chapter]) -> Markup {
    let order = if page.spec.order == FileOrder::Path { "path" } else { "guide" };
    let (to_read, explained) = page.split_files();
    html! {
        main #review data-review=(page.review.id) data-snapshot=(page.spec.snapshot)
            data-since=(since_param(page.spec)) data-commit=[page.spec.step] data-order=(order)
            data-reviewed=[page.last_reviewed] data-folding=[page.folding.name()]
            data-state=(page.state.to_json()) {
            .overview {
                #notices { (overview::notices(&page.live.notices)) }
                @if let Some(round) = page.live.rounds.since {
                    (comparison_notice(page, round))
                } @else if page.files_in_whole_change == 0 {
                    p.notice { "There is nothing to review in this round: the work was reverted." }
                }
                (about(page))
                @if let Folding::Folded(reading, first) = &page.folding && !first.is_empty() {
                    section #repeats aria-label="Repeats" { (repeats::list(reading, first, page.spec)) }
                }
                #discussion { (thread::threads(&page.live.discussion)) }
                #loose {}
            }
            #files {
                @for (number, chapter) in chapters.iter().enumerate() {
                    @if !page.guide.is_empty() { (account::chapter_heading(chapter, number)) }
                    (sections(page, chapter.first, chapter.files))
                }
                @if !explained.is_empty() {
                    #explained .chapter {
                        .chapter-head {
                            h2 { "Nothing to read" }
                            span.meta { (count(explained.len(), "file")) " with only repeats, moves or layout" }
                        }
                    }
                    (sections(page, to_read.len(), explained))
                }
            }
            p #no-match .empty hidden { "No file matches the filter." }
        }
    }
}

/// The sections of `files`, of which the first has the index `first` on the page.
fn sections(page: &ReviewPage, first: usize, files: &[ListedFile]) -> Markup {
    html! {
        @for (index, listed) in (first..).zip(files) {
            @match page.sections.get(&index) {
                Some(section) => (file::section(section, page.settings)),
                None => (file::empty_section(listed)),
            }
        }
    }
}

/// The card above the files. Its script adds the number of lines to the size.
fn about(page: &ReviewPage) -> Markup {
    let live = &page.live;
    let is_step = page.spec.step.is_some();
    let has_guide = page.has_guide && !is_step;
    let has_two_orders = has_guide || page.spec.order == FileOrder::Path || page.is_reordered();
    html! {
        .about {
            #step { (commits::shown_step(&live.commits, page.spec)) }
            #size {
                @if let Some(reading) = page.folding.reading() {
                    strong.headline { (repeats::headline(reading)) }
                }
                strong { (count(changed_files(page), "file")) }
                span.added {} span.removed {} span.meta {}
                span #coverage { (flags::coverage(live.flags.coverage(), &live.checks, page.spec)) }
                @if has_two_orders { (account::order_switch(page.spec, has_guide)) }
                @if page.folding.reading().is_some() { (repeats::switch(&page.folding)) }
            }
            #flags { (flags::list(live.flags, page.spec)) }
            // These speak of the whole change, so they would mislead above one commit.
            div hidden[is_step] {
                #stack { (policy::stack(live.header.stack.as_ref())) }
                #description { (account::description(live.description.as_ref())) }
                #policy { (policy::checklist(&live.checklist)) }
                #checks { (checks::checks(page.spec.review, &live.checks)) }
                #commits { (commits::list(&live.commits, page.spec)) }
            }
            (thread_list::frame(&live.thread_counts))
            #timeline hidden[is_step] { (timeline::timeline(&live.timeline)) }
        }
    }
}

fn changed_files(page: &ReviewPage) -> usize {
    let inclusions = page.files.iter().map(|file| file.inclusion);
    inclusions
        .filter(|inclusion| matches!(inclusion, Inclusion::Changed | Inclusion::Conflicted))
        .count()
}

/// Says that the page shows only what changed since `round`, and links to the whole change.
fn comparison_notice(page: &ReviewPage, round: u32) -> Markup {
    let changed = changed_files(page);
    let since = if page.spec.since == page.live.rounds.last_reviewed {
        "your last review".to_owned()
    } else {
        format!("round {round}")
    };
    let whole_change = page_address(ResolvedSpec { since: None, ..page.spec });
    html! {
        p.notice.accent {
            span {
                @if changed > 0 {
                    (count(changed, "file")) " changed since " (since) "."
                } @else if page.live.commits.have_changed() {
                    "Only the commits' messages have changed since " (since) "."
                } @else {
                    "The author has changed nothing since " (since) "."
                }
            }
            @if let Some(unviewed @ 1..) = page.unviewed_files {
                a href={ (whole_change) "&filter=is:unviewed" } {
                    "Show what you have not viewed (" (count(unviewed, "file")) ")"
                }
            }
            a href=(whole_change) {
                "Show the whole change (" (count(page.files_in_whole_change, "file")) ")"
            }
        }
    }
}
