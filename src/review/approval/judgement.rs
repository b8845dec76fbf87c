//! A review's verdict on its own content, as that is now.

use super::reason::{Reason, explain};
use crate::{
    error::{Atom, Error},
    model::{Assessment, Changeset, Match, Oid, Review, assess},
    review::{
        content::{self, CurrentContent, Matcher},
        workspace::Workspace,
    },
    source::{Missing, SourceState},
};

/// All that commands and the API say about a review's approval.
pub struct Judgement {
    pub assessment: Assessment,
    /// The assessment's blockers, in words.
    pub reasons: Vec<Reason>,
    /// The commit of the base that took the change. It decides nothing.
    pub landed: Option<Oid>,
}

/// Assesses the review's current content, and looks for where it landed.
pub fn judge(workspace: &Workspace, review: &Review, content: &CurrentContent) -> Judgement {
    let (assessment, doubt) = assess_with_doubt(review, content);
    // The verdict has to be told even if the base's history cannot be searched.
    let landing = workspace.env().or_warn(content::landing(review, content)).flatten();
    Judgement {
        reasons: explain(review, &assessment, doubt.as_ref()),
        assessment,
        landed: landing.map(|landing| landing.commit),
    }
}

/// The assessment alone, which is quicker.
pub fn assess_current(review: &Review, content: &CurrentContent) -> Assessment {
    let (assessment, _) = assess_with_doubt(review, content);
    assessment
}

/// Also returns why some content could not be read or compared, if any could not.
fn assess_with_doubt(review: &Review, content: &CurrentContent) -> (Assessment, Option<Error>) {
    let compare_with = |change: &Changeset| {
        let mut matcher = Matcher::new(&content.read_in, review, change);
        let assessment = matcher.assess();
        (assessment, matcher.failure)
    };
    let unknown = |cause: Error| (assess(review, |_| Match::Unknown), Some(cause));
    match &content.state {
        SourceState::Unchanged(capture)
        | SourceState::Edited(capture)
        | SourceState::NotCheckedOut(capture)
        | SourceState::Outgrown(_, capture) => compare_with(&capture.change),
        SourceState::Landed(_, landed) => compare_with(landed),
        SourceState::Elsewhere => compare_with(&content.change),
        SourceState::LandedWithMore => (assess(review, |_| Match::Different), None),
        SourceState::Rebasing => {
            unknown(Atom::NotApproved.error("a rebase is under way", "Finish it, or abort it."))
        }
        SourceState::Gone(missing) => unknown(gone(review, missing)),
        SourceState::Unreadable(error) => unknown(error.clone()),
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
    Atom::NotApproved.error(message, hint)
}
