//! The second row of a review's header: rounds, display settings, and ways to get about.

use maud::{Markup, html};

use super::commits;
use crate::{
    diff::Whitespace,
    review::view::{Commits, ResolvedSpec, Rounds},
    viewer::render::{
        rows::Layout,
        settings::{LongLines, Settings, Theme},
    },
};

/// The whole row.
pub fn toolbar(
    rounds: &Rounds,
    commits: &Commits,
    spec: ResolvedSpec,
    settings: Settings,
) -> Markup {
    html! {
        .bar-row.toolbar {
            button.quiet.files-toggle data-action="tree" aria-controls="tree" { "Files" }
            #rounds { (round_selects(rounds, spec)) }
            #picker { (commits::picker(commits, spec)) }
            .switch.layout role="group" aria-label="Layout" {
                (toggle("unified", "Unified", settings.layout == Layout::Unified))
                (toggle("split", "Split", settings.layout == Layout::Split))
            }
            button.quiet #progress data-action="unviewed" title="Show only the files not yet viewed"
                disabled[spec.step.is_some()] {}
            .walker role="group" aria-label="Open threads" {
                button.quiet.icon data-action="previous-thread" aria-label="Previous open thread"
                    title="Previous open thread (p)" { "↑" }
                span #open-count .meta {}
                button.quiet.icon data-action="next-thread" aria-label="Next open thread"
                    title="Next open thread (n)" { "↓" }
            }
            button.quiet.wide data-action="comment-review" { "Comment on the review" }
            button.quiet.wide data-action="search" { "Search" }
            button.quiet popovertarget="menu" { "More" }
            (menu(settings))
        }
    }
}

/// The round that is shown, and what it is compared with.
pub fn round_selects(rounds: &Rounds, spec: ResolvedSpec) -> Markup {
    html! { (round_select(rounds)) (since_select(rounds, spec)) }
}

fn round_select(rounds: &Rounds) -> Markup {
    html! {
        select #round aria-label="Round" autocomplete="off" {
            @for round in &rounds.all {
                // The latest round has no value, so that its address keeps up with new snapshots.
                option value={ @if round.number != rounds.latest { (round.number) } }
                    selected[round.number == rounds.shown] { "Round " (round.number) }
            }
        }
    }
}

fn since_select(rounds: &Rounds, spec: ResolvedSpec) -> Markup {
    let earlier: Vec<_> = rounds.all.iter().filter(|round| round.is_earlier).collect();
    if earlier.is_empty() && spec.since.is_none() || spec.step.is_some() {
        return Markup::default();
    }
    let last_reviewed = if rounds.is_last_reviewed_earlier { rounds.last_reviewed } else { None };
    let is_listed =
        |since| Some(since) == last_reviewed || earlier.iter().any(|round| round.snapshot == since);
    html! {
        select #since aria-label="Compare with" autocomplete="off" {
            option value="start" selected[spec.since.is_none()] { "Whole change" }
            @if let Some(snapshot) = last_reviewed {
                option value=(snapshot) selected[spec.since == last_reviewed] {
                    "Since last review"
                }
            }
            @if let Some(since) = spec.since && !is_listed(since) {
                option value=(since) selected { "Since another snapshot" }
            }
            @for round in &earlier {
                option value=(round.number)
                    selected[spec.since == Some(round.snapshot) && spec.since != last_reviewed] {
                    "Since round " (round.number)
                }
            }
        }
    }
}

fn menu(settings: Settings) -> Markup {
    let hides_whitespace = settings.whitespace == Whitespace::Ignore;
    html! {
        #menu .menu popover {
            (toggle("nospace", "Hide whitespace changes", hides_whitespace))
            (toggle("wrap", "Wrap long lines", settings.long_lines == LongLines::Wrap))
            hr;
            (toggle("system", "System theme", settings.theme == Theme::System))
            (toggle("light", "Light theme", settings.theme == Theme::Light))
            (toggle("dark", "Dark theme", settings.theme == Theme::Dark))
            hr;
            button.narrow data-action="comment-review" { "Comment on the review" }
            button.narrow data-action="search" { "Search" }
            button data-action="copy-markdown" { "Copy as Markdown" }
            button data-action="help" { "Keyboard shortcuts" }
        }
    }
}

fn toggle(setting: &str, label: &str, is_pressed: bool) -> Markup {
    html! { button data-setting=(setting) aria-pressed=(is_pressed) { (label) } }
}
