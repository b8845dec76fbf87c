//! The live part of the header: the verdict, the agent, and sharing.

use maud::{Markup, html};

use crate::{
    local::Waiting,
    model::{LandingState, ReviewerState, Stance, count, shorten},
    review::{
        pull_request::LinkStanding,
        view::{AgentState, Header, NewerContent, SharingState},
    },
    viewer::render::code::visible,
};

/// What stands in the header.
pub fn status(header: &Header) -> Markup {
    // Once the work has landed, it is no news that no agent waits for it.
    let is_over =
        header.judgement.landed.is_some() && !matches!(header.agent, AgentState::Waiting(_));
    html! {
        (verdict(header))
        @if !is_over { (agent(header.agent, header.resume_command.as_deref(), "resume")) }
        (sharing(&header.sharing))
        @if let Some(standing) = &header.pull_request { (pull_request(standing)) }
    }
}

/// One badge, however many have reviewed. It unfolds into what each has said.
fn verdict(header: &Header) -> Markup {
    let assessment = &header.judgement.assessment;
    let reviewers = &assessment.reviewers;
    let landed = header.judgement.landed.map(|landed| landed.state);
    let is_held_back = header.stack.as_ref().is_some_and(|stack| stack.holding_back().is_some());
    let objects = |reviewer: &ReviewerState| matches!(reviewer.stance, Stance::RequestsChanges);
    let class = if reviewers.iter().any(objects) { "bad" } else { "" };
    let lacks_only_edits =
        assessment.pending_edits().next().is_some() && !assessment.has_objection();
    let (class, label) = match &reviewers[..] {
        [] if landed.is_some() => return html! { span.badge.bad { "Landed without approval" } },
        [] => return Markup::default(),
        _ if landed.is_some_and(|state| state != LandingState::Approved) => {
            ("bad", "Landed without approval")
        }
        _ if assessment.is_approved() && landed.is_some() => ("solid", "Approved and landed"),
        _ if assessment.is_approved() && is_held_back => ("warn", "Approved, but held back"),
        _ if assessment.is_approved() => ("solid", "Approved"),
        _ if lacks_only_edits => ("warn", "Edits pending"),
        [only] if !has_more_to_say(only) => {
            return html! { span class={ "badge " (class) } title=(only.author.email) { (stance(only)) } };
        }
        _ if reviewers.iter().any(objects) => (class, "Changes requested"),
        _ => (class, "Not approved"),
    };
    let counted =
        if assessment.is_approved() { assessment.approvers().count() } else { reviewers.len() };
    html! {
        button class={ "badge " (class) } popovertarget="reviewers" {
            (label)
            @if counted > 1 { " · " (count(counted, "reviewer")) }
        }
        #reviewers .menu popover {
            @for reviewer in reviewers {
                @if assessment.awaits_edits_of(&reviewer.author) {
                    p title=(reviewer.author.email) {
                        (visible(&reviewer.author.name)) " approves once their edits are made."
                    }
                } @else {
                    (account(reviewer))
                }
            }
            @if let Some(landed) = header.judgement.landed {
                p { "It landed in " code { (landed.commit.short()) } "." }
            }
        }
    }
}

/// Whether a reviewer's stance takes more words than fit in a badge.
fn has_more_to_say(reviewer: &ReviewerState) -> bool {
    reviewer.is_verified
        || matches!(
            reviewer.stance,
            Stance::Approves
                | Stance::ApprovalNotCounted(_)
                | Stance::VetoDismissed { reason: Some(_), .. }
        )
}

fn account(reviewer: &ReviewerState) -> Markup {
    html! {
        p title=(reviewer.author.email) {
            (stance(reviewer))
            @match &reviewer.stance {
                Stance::VetoDismissed { reason: Some(reason), .. } => {
                    ": " q { (visible(shorten(reason, 200))) }
                },
                _ => ".",
            }
            @if reviewer.is_verified { " " span.badge.good { "Verified" } }
        }
    }
}

fn stance(reviewer: &ReviewerState) -> String {
    let name = visible(&reviewer.author.name);
    match &reviewer.stance {
        Stance::RequestsChanges => format!("{name} requested changes"),
        Stance::Approves => format!("{name} approved"),
        Stance::ApprovedUnknownContent => format!("{name} approved, but perhaps another version"),
        Stance::ApprovedOtherContent => format!("{name} approved an earlier version"),
        Stance::ApprovalNotCounted(not_counted) => {
            format!("The approval of {name} does not count, because {}", not_counted.cause())
        }
        Stance::VetoDismissed { by, .. } => {
            format!("{name} had a veto dismissed by {}", visible(&by.name))
        }
        Stance::Commented => format!("{name} commented"),
    }
}

/// Whether anyone is listening. With a `resume_command`, it unfolds into that, under the id `menu`.
pub fn agent(state: AgentState, resume_command: Option<&str>, menu: &str) -> Markup {
    let (class, text) = match state {
        AgentState::Waiting(Waiting::ForAnything) => {
            ("on", "Agent is waiting, and takes questions")
        }
        AgentState::Waiting(Waiting::ForVerdict) => ("on", "Agent is waiting for a verdict"),
        AgentState::Working => ("", "Agent is working"),
        AgentState::VerdictKept => ("kept", "Verdict kept for the agent"),
        AgentState::Elsewhere => ("", "The agent is in another clone"),
        AgentState::Absent => ("", "No agent is waiting here"),
    };
    let Some(command) = resume_command else {
        return html! { span class={ "agent-state " (class) } title=(text) { (text) } };
    };
    html! {
        button class={ "agent-state " (class) } popovertarget=(menu) { (text) " · Resume…" }
        .menu.resume id=(menu) popover {
            p { "Nobody is listening. Send the agent any message, and it will hear from you. If its conversation is closed, this opens it:" }
            code { (visible(command)) }
        }
    }
}

fn sharing(state: &SharingState) -> Markup {
    html! {
        @match state {
            SharingState::NoRemote => {},
            SharingState::Private => button.quiet data-action="share" { "Private · Share…" },
            SharingState::SendFailed => button.quiet.failed data-action="sync" { "Not yet sent · Retry" },
            SharingState::SyncFailed => button.quiet.failed data-action="sync" { "Sync failed · Retry" },
            SharingState::Unsent => button.quiet data-action="sync" { "Not yet sent · Send" },
            SharingState::Shared(remotes) => span.meta { "Shared with " (remotes.join(", ")) },
        }
    }
}

fn pull_request(standing: &LinkStanding) -> Markup {
    let title = if standing.posts {
        "What you publish here is posted on this pull request"
    } else {
        "Nothing is posted on this pull request until you run `suikou pr link`"
    };
    html! {
        a.meta href=(standing.url) title=(title) target="_blank" rel="noreferrer" {
            "#" (standing.number) @if !standing.posts { ", read only" }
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
