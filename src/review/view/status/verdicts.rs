//! The vetoes that the page offers to dismiss. Nothing is decided here.

use crate::{
    error::Result,
    model::{Assessment, Author, RepoPath, Veto},
    review::{approval, open_review::OpenReview},
};

/// What stands in the way of an approval, as one person sees it.
pub struct Vetoes {
    /// The latest of each reviewer.
    pub list: Vec<Veto>,
    /// The unreadable records that block.
    pub unreadable: Vec<RepoPath>,
    /// Whether the policy lets this person dismiss them.
    pub may_dismiss: bool,
}

/// The vetoes and unreadable records of a deleted review that still block its change. `None` if
/// there are none.
pub fn vetoes_of_deleted(open: &OpenReview) -> Result<Option<Vetoes>> {
    let assessment = approval::assess_now(open.workspace(), open.review())?;
    let has_policy = assessment.facts.policy.is_some();
    if !open.review().vetoes_outlive_deletion(has_policy) || !assessment.objects() {
        return Ok(None);
    }
    Ok(Some(vetoes_among(&assessment, &open.me(), |_| true)))
}

/// The latest veto of each reviewer but `me`, whose own approval would lift theirs.
pub fn vetoes_of_others(assessment: &Assessment, me: &Author) -> Vetoes {
    vetoes_among(assessment, me, |reviewer| !reviewer.is(me))
}

fn vetoes_among(
    assessment: &Assessment,
    me: &Author,
    is_included: impl Fn(&Author) -> bool,
) -> Vetoes {
    let mut list: Vec<Veto> = Vec::new();
    for veto in assessment.dismissible_vetoes().filter(|veto| is_included(&veto.author)) {
        list.retain(|earlier| !earlier.author.is(&veto.author));
        list.push(veto.clone());
    }
    let unreadable = assessment.blocking_records().map(|record| record.path.clone()).collect();
    Vetoes { list, unreadable, may_dismiss: !assessment.facts.is_author(me) }
}
