//! The assessment, in the form that the page shows it. Nothing is decided here.

use crate::{
    error::Result,
    model::{Assessment, Author, Blocker, RepoPath, Review, Role, SubmissionId},
    review::{approval, content::CurrentContent, open_review::OpenReview},
};

/// The verdicts on a review's current content.
pub struct Verdicts {
    pub assessment: Assessment,
    /// The vetoes that a person could dismiss, oldest first.
    vetoes: Vec<Veto>,
}

/// A request for changes that is in the way.
#[derive(Clone)]
pub struct Veto {
    pub id: SubmissionId,
    pub author: Author,
    pub round: u32,
}

/// What stands in the way of an approval, as one person sees it.
pub struct Vetoes {
    /// The latest of each reviewer.
    pub list: Vec<Veto>,
    /// The unreadable records that block.
    pub unreadable: Vec<RepoPath>,
    /// Whether the policy lets this person dismiss them.
    pub may_dismiss: bool,
}

/// What a deleted review still holds against its change. `None` if that is nothing.
pub fn vetoes_of_deleted(open: &OpenReview) -> Result<Option<Vetoes>> {
    let assessment = approval::assess_now(open.workspace(), open.review())?;
    let has_policy = assessment.facts.policy.is_some();
    if !open.review().vetoes_outlive_deletion(has_policy) || !assessment.objects() {
        return Ok(None);
    }
    let verdicts = Verdicts { vetoes: vetoes(open.review(), &assessment), assessment };
    let me = open.workspace().repo().author(Role::Human);
    Ok(Some(verdicts.vetoes_among(&me, |_| true)))
}

/// Assesses `content`, which is the review's current content.
pub fn verdicts(open: &OpenReview, content: &CurrentContent) -> Verdicts {
    let assessment = approval::assess_current(open.review(), content);
    Verdicts { vetoes: vetoes(open.review(), &assessment), assessment }
}

fn vetoes(review: &Review, assessment: &Assessment) -> Vec<Veto> {
    let records = assessment.dismissible_vetoes().filter_map(|id| review.submission(id));
    records
        .map(|veto| Veto { id: veto.id, author: veto.stamp.author.clone(), round: veto.round })
        .collect()
}

impl Verdicts {
    /// The latest veto of each reviewer but `me`, whose own approval would lift theirs.
    pub fn vetoes_of_others(&self, me: &Author) -> Vetoes {
        self.vetoes_among(me, |reviewer| !reviewer.is(me))
    }

    fn vetoes_among(&self, me: &Author, is_included: impl Fn(&Author) -> bool) -> Vetoes {
        let mut list = Vec::new();
        for other in self.assessment.reviewers.iter().filter(|other| is_included(&other.author)) {
            list.extend(self.vetoes.iter().rfind(|veto| veto.author.is(&other.author)).cloned());
        }
        let mut unreadable = Vec::new();
        for blocker in &self.assessment.blockers {
            if let Blocker::UnreadableRecord(path) = blocker {
                unreadable.push(path.clone());
            }
        }
        Vetoes { list, unreadable, may_dismiss: !self.assessment.facts.is_author(me) }
    }
}
