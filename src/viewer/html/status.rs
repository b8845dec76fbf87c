//! The live part of the header: verdicts, the agent, and sharing.

use maud::{Markup, html};

use crate::{
    local::Waiting,
    model::{Author, Standing, Verdict},
    review::{approval, content::CurrentContent, view::Reviewer},
    viewer::render::code::visible,
    viewer::view::View,
};

pub fn status(view: &View, present: &CurrentContent) -> Markup {
    let (handle, standing) =
        (view.handle, approval::standing(view.handle.workspace(), view.handle.review(), present));
    let share =
        crate::review::sync::share_status(handle.workspace(), handle.id()).unwrap_or_default();
    html! {
        @if standing.approved { span.badge.solid { "Approved" } }
        @for person in handle.review().reviewers() { (verdict(view, &standing, person)) }
        @match handle.waiting() {
            Some(Waiting::ForAnything) => span.agent-state.on { "Agent is waiting, and takes questions" },
            Some(Waiting::ForVerdict) => span.agent-state.on { "Agent is waiting for a verdict" },
            None if handle.is_home() && Reviewer::verdict_is_kept(handle) => span.agent-state.kept { "Verdict kept for the agent" },
            None => span.agent-state { "No agent is waiting here" },
        }
        @if share.remotes.is_empty() {
            @if !crate::review::sync::remotes(handle.workspace()).is_empty() { button.quiet data-action="share" { "Private · Share…" } }
        } @else if share.failure.is_some() {
            button.quiet.failed data-action="sync" { "Sync failed · Retry" }
        } @else if share.unsent {
            button.quiet data-action="sync" { "Not yet sent · Send" }
        } @else {
            span.meta { "Shared with " (share.remotes.join(", ")) }
        }
    }
}

fn verdict(view: &View, standing: &Standing, person: &Author) -> Markup {
    let review = view.handle.review();
    let latest = review.latest_by(person);
    let (class, text) = match latest.map(|latest| latest.verdict) {
        _ if review.vetoes().iter().any(|veto| veto.stamp.author.is(person)) => {
            ("bad", "requested changes")
        }
        _ if latest.is_some_and(|latest| standing.approvals.contains(&latest.id)) => {
            ("good", "approved")
        }
        Some(Verdict::Approve) => ("", "approved an earlier version"),
        Some(Verdict::RequestChanges) => ("", "had a veto dismissed"),
        _ => ("", "commented"),
    };
    let dismisser =
        latest.and_then(|latest| review.dismissed.get(&latest.id)).filter(|_| class.is_empty());
    html! {
        span class={ "badge " (class) } title=(person.email) {
            (visible(&person.name)) " " (text) @if let Some(by) = dismisser { " by " (visible(&by.name)) }
        }
    }
}

/// What to say if there is content newer than what is shown.
pub fn newer(view: &View, present: &CurrentContent) -> Option<String> {
    let latest = view.handle.review().latest_snapshot()?;
    if view.is_latest() {
        return present
            .is_new()
            .then(|| "The files have changed since this page was loaded.".to_owned());
    }
    Some(match latest.record.round {
        round if round > view.snapshot.record.round => format!("Round {round} is ready."),
        _ => "This round has newer content.".to_owned(),
    })
}
