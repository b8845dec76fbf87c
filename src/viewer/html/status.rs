//! The live part of the header: verdicts, the agent, and sharing.

use maud::{Markup, html};

use crate::{
    local::Waiting,
    model::{ReviewerState, Stance},
    review::view::{AgentState, Header, NewerContent, SharingState},
    viewer::render::code::visible,
};

/// The badges in the header.
pub fn status(header: &Header) -> Markup {
    html! {
        @if header.verdicts.assessment.is_approved() { span.badge.solid { "Approved" } }
        @for reviewer in &header.verdicts.assessment.reviewers { (reviewer_badge(reviewer)) }
        (agent(header.agent))
        (sharing(&header.sharing))
    }
}

fn reviewer_badge(reviewer: &ReviewerState) -> Markup {
    let (class, text) = match reviewer.stance {
        Stance::RequestsChanges => ("bad", "requested changes"),
        Stance::Approves => ("good", "approved"),
        Stance::ApprovedUnknownContent => ("", "approved, but perhaps another version"),
        Stance::ApprovedOtherContent => ("", "approved an earlier version"),
        Stance::VetoDismissed(_) => ("", "had a veto dismissed"),
        Stance::Commented => ("", "commented"),
    };
    html! {
        span class={ "badge " (class) } title=(reviewer.author.email) {
            (visible(&reviewer.author.name)) " " (text)
            @if let Stance::VetoDismissed(by) = &reviewer.stance {
                " by " (visible(&by.name))
            }
        }
    }
}

fn agent(state: AgentState) -> Markup {
    html! {
        @match state {
            AgentState::Waiting(Waiting::ForAnything) => {
                span.agent-state.on { "Agent is waiting, and takes questions" }
            },
            AgentState::Waiting(Waiting::ForVerdict) => {
                span.agent-state.on { "Agent is waiting for a verdict" }
            },
            AgentState::VerdictKept => span.agent-state.kept { "Verdict kept for the agent" },
            AgentState::Absent => span.agent-state { "No agent is waiting here" },
        }
    }
}

fn sharing(state: &SharingState) -> Markup {
    html! {
        @match state {
            SharingState::NoRemote => {},
            SharingState::Private => button.quiet data-action="share" { "Private · Share…" },
            SharingState::SendFailed => {
                span.badge.bad { "Not yet sent" }
                button.quiet.failed data-action="sync" { "Sync failed · Retry" }
            },
            SharingState::SyncFailed => {
                button.quiet.failed data-action="sync" { "Sync failed · Retry" }
            },
            SharingState::Unsent => button.quiet data-action="sync" { "Not yet sent · Send" },
            SharingState::Shared(remotes) => span.meta { "Shared with " (remotes.join(", ")) },
        }
    }
}

/// What to say of content that is newer than what is shown.
pub fn newer_text(newer: NewerContent) -> String {
    match newer {
        NewerContent::Files => "The files have changed since this page was loaded.".to_owned(),
        NewerContent::Round(round) => format!("Round {round} is ready."),
        NewerContent::Snapshot => "This round has newer content.".to_owned(),
    }
}
