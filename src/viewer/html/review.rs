//! The review's page.

use maud::{Markup, html};

use super::{
    dialogs,
    file::{self, Filling},
    layout, overview, status, tree,
};
use crate::{
    diff::Whitespace,
    error::Result,
    model::count,
    review::content::CurrentContent,
    viewer::render::code::visible,
    viewer::{
        file_view::{Choices, FileView},
        page_state::PageState,
        view::{Item, Part, View, last_reviewed},
    },
};

/// Enough to fill the first screen before any script has run.
const FIRST_ROWS: usize = 45;
/// A tree of more files than this is laid out only once the first lines have been painted.
const LONG_TREE: usize = 100;

pub fn title(view: &View, present: &CurrentContent) -> String {
    let review = view.handle.review();
    let news = if status::newer(view, present).is_some() { "● " } else { "" };
    format!("{news}Round {} · {} · suikou", review.round(), visible(&review.name))
}

/// Stands in for the page while its script takes a snapshot of what has changed.
pub fn refreshing(view: &View) -> Markup {
    let body = html! {
        header.bar { .bar-row { (layout::brand()) } }
        main.empty #refreshing data-review=(view.handle.id()) {
            h1 { (visible(&view.handle.review().name)) }
            p role="status" { "Reading the latest changes…" }
            a.button href="?as-is" hidden { "Show the last snapshot" }
        }
    };
    layout::page("suikou", Some("refresh.js"), view.settings, &body)
}

pub fn page(view: &View, present: &CurrentContent, state: &PageState) -> Result<Markup> {
    let (review, items) = (view.handle.review(), view.items(None)?);
    let since = view.since.map_or("start".to_owned(), |since| since.record.id.to_string());
    let body = html! {
        header.bar #bar {
            .bar-row {
                (layout::brand())
                span.crumb { (visible(view.handle.workspace().project().name)) }
                h1 #name { (visible(&review.name)) }
                @if review.name != review.source.to_string() { code.source { (visible(&review.source)) } }
                #status .status { (status::status(view, present)) }
                button.primary data-action="finish" { "Finish review" span #drafts {} }
            }
            (toolbar(view))
        }
        .columns {
            main #review data-review=(review.id) data-snapshot=(view.snapshot.record.id) data-since=(since) data-state=(state.to_json()) {
                .overview {
                    #notices { (overview::notices(view, present)) }
                    (scope_note(view, &items))
                    (overview::commits(view))
                    #discussion { (overview::discussion(view)) }
                    #loose {}
                }
                #files { (files(view, &items)) }
                p #no-match .empty hidden { "No file matches the filter." }
            }
            // After the files, so that a browser paints the first lines before it has read a long tree.
            nav #tree .tree aria-label="Files" {
                input #filter type="search" placeholder="Filter files…" aria-label="Filter files" autocomplete="off";
                #entries .late[items.len() > LONG_TREE] { (tree::tree(view, &items, 0)) }
            }
        }
        aside #newer .banner aria-label="Newer content" hidden { span role="status" {} button.primary data-action="show-newer" { "Show latest" } }
        (dialogs::for_review(view))
    };
    Ok(layout::page(&title(view, present), Some("review.js"), view.settings, &body))
}

/// The first screenful is drawn here. Every other file is an empty section, whatever its size.
fn files(view: &View, items: &[Item]) -> Markup {
    let mut rows = 0;
    let mut draw = |item| {
        let sheet = (rows < FIRST_ROWS)
            .then(|| FileView::new(view, item, &Choices::default()).ok())
            .flatten()?;
        rows += 4 + if sheet.folded { 0 } else { sheet.rows.len() };
        Some(file::section(&sheet, &Filling { blocks: [0].into(), highlight: false }))
    };
    html! { @for item in items { (draw(item).unwrap_or_else(|| file::shell(view, item))) } }
}

fn scope_note(view: &View, items: &[Item]) -> Markup {
    let changed =
        items.iter().filter(|item| matches!(item.part, Part::Changed | Part::Conflicted)).count();
    let all = view.locator.change().files.len();
    let whole = if view.is_latest() {
        "?since=start".to_owned()
    } else {
        format!("?round={}&since=start", view.snapshot.record.id)
    };
    html! {
        @if let Some(since) = view.since {
            @let is_own = last_reviewed(view.handle, &view.reviewer).is_some_and(|last| last.record.id == since.record.id);
            @let when = if is_own { "your last review".to_owned() } else { format!("round {}", since.record.round) };
            p.notice.accent {
                span { @if changed == 0 { "The author has changed nothing since " (when) "." } @else { (count(changed, "file")) " changed since " (when) "." } }
                a href=(whole) { "Show the whole change (" (count(all, "file")) ")" }
            }
        } @else if all == 0 {
            p.notice { "There is nothing to review in this round: the work was reverted." }
        }
    }
}

fn toolbar(view: &View) -> Markup {
    let (review, settings) = (view.handle.review(), view.settings);
    let rounds: Vec<_> = review
        .rounds
        .iter()
        .filter_map(|round| Some((*round, review.snapshot_in_round(*round)?)))
        .collect();
    let is_earlier = |snapshot: &&crate::model::Snapshot| {
        snapshot.record.stamp.clock < view.snapshot.record.stamp.clock
    };
    let own =
        last_reviewed(view.handle, &view.reviewer).filter(is_earlier).map(|own| own.record.id);
    let since = view.since.map(|since| since.record.id);
    let shown = if view.is_latest() {
        review.round()
    } else {
        rounds
            .iter()
            .find(|(_, of)| of.record.id == view.snapshot.record.id)
            .map_or(view.snapshot.record.round, |found| found.0)
    };
    let toggle = |setting: &str, label: &str, on: bool| html! { button data-setting=(setting) aria-pressed=(on) { (label) } };
    html! {
        .bar-row.toolbar {
            button.quiet.files-toggle data-action="tree" aria-controls="tree" { "Files" }
            select #round aria-label="Round" {
                @for (round, _) in rounds.iter().rev() {
                    option value=(if *round == review.round() { String::new() } else { round.to_string() }) selected[*round == shown] { "Round " (round) }
                }
            }
            @if rounds.iter().any(|(_, snapshot)| is_earlier(snapshot)) {
                select #since aria-label="Compare with" {
                    option value="start" selected[since.is_none()] { "Whole change" }
                    @if let Some(own) = own { option value=(own) selected[since == Some(own)] { "Since last review" } }
                    @for (round, snapshot) in rounds.iter().rev().filter(|(_, snapshot)| is_earlier(snapshot)) {
                        option value=(round) selected[since == Some(snapshot.record.id) && since != own] { "Since round " (round) }
                    }
                }
            }
            .switch.layout role="group" aria-label="Layout" { (toggle("unified", "Unified", !settings.split)) (toggle("split", "Split", settings.split)) }
            span #progress .meta {}
            .walker role="group" aria-label="Open threads" {
                button.quiet.icon data-action="previous-thread" aria-label="Previous open thread" title="Previous open thread (p)" { "↑" }
                span #open-count .meta {}
                button.quiet.icon data-action="next-thread" aria-label="Next open thread" title="Next open thread (n)" { "↓" }
            }
            button.quiet.wide data-action="comment-review" { "Comment on the review" }
            button.quiet.wide data-action="search" { "Search" }
            button.quiet popovertarget="menu" { "More" }
            #menu .menu popover {
                (toggle("nospace", "Hide whitespace changes", settings.whitespace == Whitespace::Ignore))
                (toggle("wrap", "Wrap long lines", !settings.no_wrap))
                hr;
                (toggle("system", "System theme", settings.theme.is_none()))
                (toggle("light", "Light theme", settings.theme == Some("light")))
                (toggle("dark", "Dark theme", settings.theme == Some("dark")))
                hr;
                button.narrow data-action="comment-review" { "Comment on the review" }
                button.narrow data-action="search" { "Search" }
                button data-action="copy-markdown" { "Copy as Markdown" }
                button data-action="help" { "Keyboard shortcuts" }
            }
        }
    }
}
