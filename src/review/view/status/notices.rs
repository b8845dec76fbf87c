//! What a reviewer has to be told before they read the files.

use std::path::PathBuf;

use crate::{
    error::Result,
    model::{Assessment, Damaged, LeftOut, ReviewId, count},
    review::{
        content::{self, CurrentContent},
        pull_request::{self, LinkStanding},
        sync,
        view::review_view::ReviewView,
    },
};

/// Whatever is wrong with a review, or missing from it.
pub struct Notices<'a> {
    /// Whole sentences, with commands between backticks.
    pub warnings: Vec<String>,
    /// What other reviews hold against the change, in a sentence each.
    pub from_other_reviews: Vec<(ReviewId, String)>,
    /// The records that cannot be read and are not dismissed, each with whether it blocks approval.
    pub damaged_records: Vec<(Damaged, bool)>,
    /// The files of the drafts that cannot be read.
    pub damaged_drafts: &'a [PathBuf],
    /// The files that an approval would not cover.
    pub left_out: &'a [LeftOut],
    /// Whether this checkout has the files that are withheld, so that they can be included from here.
    pub can_include: bool,
    /// The command that has git track a file, between backticks.
    pub command_to_track: &'static str,
}

/// Gathers the notices. `content` is the review's current content, and `assessment` is of that.
pub fn notices<'a>(
    view: &'a ReviewView,
    content: &'a CurrentContent,
    assessment: &Assessment,
) -> Result<Notices<'a>> {
    let review = view.review();
    let mut warnings = Vec::new();
    warnings.extend(content::source_warning(view.workspace(), review, content));
    if let Some(problem) = content.problem() {
        warnings.push(format!(
            "This is the last snapshot, since the files cannot be read now. {}",
            problem.with_hint()
        ));
    }
    for blocker in assessment.blockers.iter().filter(|blocker| blocker.review.is_none()) {
        warnings.push(format!("{}. {}", blocker.message(), blocker.hint()));
    }
    let sharing = sync::share_status(view.workspace(), review.id)?;
    if let Some(failure) = sharing.failure {
        let effect = if sharing.unsent {
            "Some of this review is not yet sent. It is kept here, and suikou goes on trying."
        } else {
            "This review may have news that has not arrived."
        };
        warnings.push(format!("{effect} {failure}"));
    }
    warnings.extend(pull_request::standing(view.open)?.and_then(pull_request_warning));

    // What is left out can change without a new snapshot, so the snapshot's list may be behind.
    let shows_current = view.is_latest() && !content.is_new();
    let change = if shows_current { &content.change } else { view.change() };
    let policy = assessment.facts.policy.as_ref();
    Ok(Notices {
        warnings,
        from_other_reviews: from_other_reviews(assessment),
        damaged_records: assessment
            .damaged
            .iter()
            .map(|it| (it.clone(), it.blocks(policy)))
            .collect(),
        damaged_drafts: &view.reviewer.damaged_drafts,
        left_out: &change.left_out,
        can_include: shows_current && view.open.is_home() && !content.has_landed(),
        command_to_track: content::command_to_track(view.workspace()),
    })
}

fn pull_request_warning(standing: LinkStanding) -> Option<String> {
    let LinkStanding { number, posts, unsent, failure, .. } = standing;
    let failure = failure?;
    Some(match unsent {
        _ if !posts => {
            format!("Pull request #{number} may have news that has not arrived. {failure}")
        }
        0 => format!("Pull request #{number} and its status may be out of date. {failure}"),
        _ => format!(
            "Pull request #{number} still lacks {} from here, and its status may be out of date. {failure}",
            count(unsent, "message")
        ),
    })
}

fn from_other_reviews(assessment: &Assessment) -> Vec<(ReviewId, String)> {
    let mut notices = Vec::new();
    for blocker in &assessment.blockers {
        let source = blocker.veto().map(|veto| veto.review).or(blocker.review);
        if let Some(other) = source.filter(|id| *id != assessment.review) {
            let message = blocker
                .message()
                .replace(&format!("review {other}"), "another review of this work");
            notices.push((other, format!("{message}. {}", blocker.hint())));
        }
    }
    notices
}
