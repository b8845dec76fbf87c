//! A review's verdict on its own content, as that is now.

use super::{
    checks::{CheckState, check_states},
    reason::explain,
    reason_kind::Reason,
};
use crate::{
    error::{Atom, Error, Result},
    model::{Assessment, Blocker, Changeset, Match, Oid, Review},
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
    pub checks: Vec<CheckState>,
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
        checks: current_checks(review, content),
    }
}

/// The assessment alone, which is quicker.
pub fn assess_current(review: &Review, content: &CurrentContent) -> Assessment {
    let (assessment, _) = assess_with_doubt(review, content);
    assessment
}

/// Reads the content, and assesses it. A deleted review has none, so there every veto that was not
/// withdrawn on its own snapshot counts.
pub fn assess_now(workspace: &Workspace, review: &Review) -> Result<Assessment> {
    if !review.deleted {
        return Ok(assess_current(review, &content::current(workspace, review)?));
    }
    let change = workspace.store().latest_changeset(review)?;
    let mut assessment = Matcher::new(workspace, review, &change).assess();
    for snapshot in &review.snapshots {
        let earlier = workspace.store().changeset(snapshot)?;
        for veto in Matcher::new(workspace, review, &earlier).assess().vetoes() {
            if !assessment.blockers.contains(&Blocker::Veto(veto)) {
                assessment.blockers.insert(0, Blocker::Veto(veto));
            }
        }
    }
    Ok(assessment)
}

/// What the review says of `change`, its latest snapshot, and how its checks stand on that.
pub fn assess_snapshot(
    workspace: &Workspace,
    review: &Review,
    change: &Changeset,
) -> (Assessment, Vec<CheckState>) {
    let mut matcher = Matcher::new(workspace, review, change);
    (matcher.assess(), check_states(review, Some(&mut matcher)))
}

/// What can be told without reading the content: the policy, and the vetoes that stand.
pub fn assess_vetoes(workspace: &Workspace, review: &Review) -> Result<Assessment> {
    let change = workspace.store().latest_changeset(review)?;
    Ok(Matcher::new(workspace, review, &change).assuming(Match::Different).assess())
}

/// The latest check of each name, and whether it is about the current content.
pub fn current_checks(review: &Review, content: &CurrentContent) -> Vec<CheckState> {
    match subject(review, content) {
        Subject::Change(change) => {
            check_states(review, Some(&mut Matcher::new(&content.read_in, review, change)))
        }
        Subject::Unseen | Subject::Unknown(_) => check_states(review, None),
    }
}

/// Also returns why some content could not be read or compared, if any could not.
fn assess_with_doubt(review: &Review, content: &CurrentContent) -> (Assessment, Option<Error>) {
    let assuming =
        |answer| Matcher::new(&content.read_in, review, &content.change).assuming(answer).assess();
    match subject(review, content) {
        Subject::Change(change) => {
            let mut matcher = Matcher::new(&content.read_in, review, change);
            let assessment = matcher.assess();
            (assessment, matcher.failure)
        }
        Subject::Unseen => (assuming(Match::Different), None),
        Subject::Unknown(cause) => (assuming(Match::Unknown), Some(cause)),
    }
}

/// What a verdict or a check has to be about, if it is to count.
enum Subject<'a> {
    Change(&'a Changeset),
    /// Something that no snapshot holds.
    Unseen,
    Unknown(Error),
}

fn subject<'a>(review: &Review, content: &'a CurrentContent) -> Subject<'a> {
    match &content.state {
        SourceState::Unchanged(capture)
        | SourceState::Edited(capture)
        | SourceState::NotCheckedOut(capture)
        | SourceState::Outgrown(_, capture) => Subject::Change(&capture.change),
        SourceState::Landed(_, landed) => Subject::Change(landed),
        SourceState::Elsewhere => Subject::Change(&content.change),
        SourceState::LandedWithMore => Subject::Unseen,
        SourceState::Rebasing => Subject::Unknown(
            Atom::NotApproved.error("a rebase is under way", "Finish it, or abort it."),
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
    Atom::NotApproved.error(message, hint)
}
