//! Whether a review is approved, as its content is now.
//!
//! A review of a change is approved if it approves that change, and the gate passes it against the
//! review's base. Once the change has landed, the gate is asked about that landing instead. Files and
//! documents go by their own verdicts.

use std::{hash::Hash, sync::Arc};

use super::gate::{Gate, ReviewIndex};
use crate::{
    error::{Error, ErrorCode, Result},
    model::{
        Assessment, Changeset, CheckState, GateDecision, Match, Refusal, Review, Revision, Source,
        Verdict, check_states,
    },
    review::{
        content::{self, CurrentContent},
        facts::{self, Arrived, Base, Matcher, find_arrival, recorded_change},
        workspace::Workspace,
    },
    source::{self, Missing, ProjectPolicy, SourceState},
};

/// Assesses the review's current content.
pub fn assess_current(review: &Review, content: &CurrentContent) -> Assessment {
    let workspace = &content.read_in;
    let assuming = |answer| {
        let base = base_for(workspace, review, &content.source, &content.change);
        Matcher::new(workspace, review, &content.change).assuming(answer).assess(&base)
    };
    match subject(review, content) {
        Subject::Change(change) => assess_change(workspace, review, &content.source, &change),
        Subject::Unseen => assuming(Match::Different),
        Subject::Unknown(cause) => assuming(Match::Unknown).with_cause_of_doubt(Some(&cause)),
    }
}

/// Assesses `change` as the content of `review`, whose source is `source`.
pub(super) fn assess_change(
    workspace: &Workspace,
    review: &Review,
    source: &Source,
    change: &Changeset,
) -> Assessment {
    let arrived = arrival_that_matters(workspace, review, source, change);
    let base = Base::or_unreadable(Base::of_review(workspace, source, change, arrived.as_ref()));
    let own = Matcher::new(workspace, review, change).assess(&base);
    if !own.is_approved() || !source.kind().is_a_change() {
        return own;
    }
    let decision = ReviewIndex::read(workspace).and_then(|reviews| {
        let gate = Gate { workspace, reviews: &reviews, base: &base, without: None };
        match &arrived {
            None => gate.decide_with(review, own.clone(), change),
            Some(Arrived { landing, .. }) => {
                let all = source::between(&workspace.reader(None), landing.before, landing.commit)?;
                gate.decide(&all.change)
            }
        }
    });
    let decision = decision.unwrap_or_else(|error| GateDecision::Refused(Refusal::of_error(error)));
    own.limited_by(decision, arrived.map(|arrived| arrived.landing.commit))
}

/// Where `change` has landed, if that can affect its assessment. In a review with no approval, a
/// landing only decides which version of the policy applies. So the search is skipped if the policy
/// is the same as at the change's base.
fn arrival_that_matters(
    workspace: &Workspace,
    review: &Review,
    source: &Source,
    change: &Changeset,
) -> Option<Arrived> {
    if !review.has_verdict(Verdict::Approve) {
        // If the change's base cannot be read, no landing can be found from it either.
        let at_start = source::policy_version(workspace.repo(), change.base_commit).ok()?;
        if Vec::from_iter(at_start) == facts::policy_version(workspace, source) {
            return None;
        }
    }
    // The verdict must still be reported if the base's history cannot be searched, so only warn.
    workspace.env().or_warn(find_arrival(workspace, review, source, change, None)).flatten()
}

fn base_for(workspace: &Workspace, review: &Review, source: &Source, change: &Changeset) -> Base {
    let arrived = arrival_that_matters(workspace, review, source, change);
    Base::or_unreadable(Base::of_review(workspace, source, change, arrived.as_ref()))
}

/// The policy that the review's current content is held to.
pub fn policy_of(review: &Review, content: &CurrentContent) -> Result<Arc<ProjectPolicy>> {
    let change = match subject(review, content) {
        Subject::Change(change) => change,
        Subject::Unseen | Subject::Unknown(_) => content.change.clone(),
    };
    base_for(&content.read_in, review, &content.source, &change).policy
}

/// Reads the review's content and assesses it. A deleted review has no current content, so its
/// assessment lists the vetoes that block any of its snapshots.
pub fn assess_now(workspace: &Workspace, review: &Review) -> Result<Assessment> {
    if !review.deleted {
        return Ok(assess_current(review, &content::current(workspace, review)?));
    }
    let change = recorded_change(workspace, review)?;
    let mut assessment = facts::assess_alone(workspace, review, &change);
    for snapshot in &review.snapshots {
        let earlier = workspace.store().changeset(snapshot)?;
        assessment.add_vetoes_of(&facts::assess_alone(workspace, review, &earlier));
    }
    Ok(assessment)
}

/// An assessment that does not read the source. Only its policy and its standing vetoes are
/// meaningful, since the change is taken to differ from every snapshot.
pub fn assess_vetoes(workspace: &Workspace, review: &Review) -> Result<Assessment> {
    let change = recorded_change(workspace, review)?;
    let base = base_for(workspace, review, &review.source, &change);
    Ok(Matcher::new(workspace, review, &change).assuming(Match::Different).assess(&base))
}

/// The run of each check that counts, and whether it is about the current content.
pub fn current_checks(review: &Review, content: &CurrentContent) -> Vec<CheckState> {
    let Subject::Change(change) = subject(review, content) else {
        return check_states(review, |_| Match::Different);
    };
    let mut matcher = Matcher::new(&content.read_in, review, &change);
    check_states(review, |snapshot| matcher.compare(snapshot))
}

/// Whether this review has a standing veto, while its new content passes the gate through another
/// review. Snapshotting that content here would bring it under the veto, and merely opening the
/// page must not block an approved change.
pub fn is_settled_elsewhere(review: &Review, content: &CurrentContent) -> Result<bool> {
    let workspace = &content.read_in;
    if !review.source.kind().is_a_change() || !assess_vetoes(workspace, review)?.objects() {
        return Ok(false);
    }
    let base = base_for(workspace, review, &content.source, &content.change);
    let reviews = ReviewIndex::read(workspace)?;
    let gate = Gate { workspace, reviews: &reviews, base: &base, without: None };
    Ok(gate.decide(&content.change)?.has_passed())
}

/// A value that changes when anything outside the review changes that affects its approval: the
/// base, the policy or another review. It does not cover the work itself.
pub fn version(workspace: &Workspace, review: &Review) -> Result<impl Hash + use<>> {
    let base = review.source.base();
    let base_tips = base.map(|base| source::tips_of(workspace.repo(), base)).transpose()?;
    let may_be_stacked = matches!(base, Some(Revision::Branch { .. }));
    let asks_others = review.has_verdict(Verdict::Approve) || !review.follows.is_empty();
    let mut others = None;
    if base.is_some() && (asks_others || may_be_stacked) {
        others = Some(Vec::from_iter(ReviewIndex::read(workspace)?.all().map(|other| other.tip)));
    }
    Ok((base_tips, facts::policy_version(workspace, &review.source), others))
}

/// The change that a verdict or a check must be about in order to count for the review now.
enum Subject {
    Change(Arc<Changeset>),
    /// Content that is known to differ from every snapshot.
    Unseen,
    Unknown(Error),
}

fn subject(review: &Review, content: &CurrentContent) -> Subject {
    match &content.state {
        SourceState::Unchanged(capture)
        | SourceState::Edited(capture)
        | SourceState::NotCheckedOut(capture)
        | SourceState::Outgrown(_, capture) => Subject::Change(Arc::new(capture.change.clone())),
        SourceState::Landed(landed) => Subject::Change(landed.clone()),
        SourceState::Elsewhere => {
            recorded_change(&content.read_in, review).map_or_else(Subject::Unknown, Subject::Change)
        }
        SourceState::LandedWithMore => Subject::Unseen,
        SourceState::Rebasing => Subject::Unknown(
            ErrorCode::NotApproved.error("a rebase is under way", "Finish it, or abort it."),
        ),
        SourceState::Gone(missing) => Subject::Unknown(gone(review, missing)),
        SourceState::Unreadable(error) => Subject::Unknown(error.clone()),
    }
}

fn gone(review: &Review, missing: &Missing) -> Error {
    let message = match missing {
        Missing::Head(revision) | Missing::Base(revision) => format!("{revision} is gone"),
        Missing::Checkout => "its work is no longer checked out, and is on no branch".to_owned(),
    };
    let hint = format!(
        "Bring it back, or point the review elsewhere with `suikou review update {}`.",
        review.id
    );
    ErrorCode::NotApproved.error(message, hint)
}
