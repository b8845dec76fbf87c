//! Whether a review has landed. The inbox, the page and every command ask here.

use crate::{
    error::Result,
    model::{Changeset, Landed, LandingState, Oid, Review, Source},
    review::{
        approval::judgement::assess_change,
        content::CurrentContent,
        facts::{assess_alone, find_arrival, recorded_change},
        workspace::Workspace,
    },
    source::{Landing, SourceState},
};

/// `None` if the review has not landed. `content` is its current content.
pub fn landed(review: &Review, content: &CurrentContent) -> Option<Landed> {
    let workspace = &content.read_in;
    let find = || -> Result<Option<Landed>> {
        let change = match &content.state {
            SourceState::Landed(change) => change.clone(),
            // The branch may hold the same change anew, after its first landing was reverted.
            SourceState::Unchanged(_) => content.change.clone(),
            _ => recorded_change(workspace, review)?,
        };
        let landing = find_landing(workspace, review, &content.source, &change, None)?;
        Ok(landing.map(|Landing { commit, .. }| {
            let assessment = assess_change(workspace, review, &content.source, &change);
            Landed { commit, state: LandingState::of(&assessment.blockers) }
        }))
    };
    // The verdict must still be reported if the base's history cannot be searched, so only warn.
    workspace.env().or_warn(find()).flatten()
}

/// Where `change` has landed as the content of `review`. Work that was in the history before its
/// review counts only once it is approved. The history of the commit `searched` is skipped, being
/// known to lack the change.
pub(super) fn find_landing(
    workspace: &Workspace,
    review: &Review,
    source: &Source,
    change: &Changeset,
    searched: Option<Oid>,
) -> Result<Option<Landing>> {
    let Some(arrived) = find_arrival(workspace, review, source, change, searched)? else {
        return Ok(None);
    };
    let is_still_under_review =
        source.may_be_of_landed_work() && !assess_alone(workspace, review, change).is_approved();
    Ok(if is_still_under_review { None } else { Some(arrived.landing) })
}
