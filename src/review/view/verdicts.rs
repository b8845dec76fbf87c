//! The assessment, in the form that the page shows it. Nothing is decided here.

use crate::{
    model::{Assessment, Author, Blocker, Review, SubmissionId},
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
    pub fn vetoes_of_others(&self, me: &Author) -> Vec<Veto> {
        let mut latest = Vec::new();
        for other in self.assessment.reviewers.iter().filter(|other| !other.author.is(me)) {
            latest.extend(self.vetoes.iter().rfind(|veto| veto.author.is(&other.author)).cloned());
        }
        latest
    }

    /// Whether an unreadable record blocks approval.
    pub fn has_unreadable_record(&self) -> bool {
        let mut blockers = self.assessment.blockers.iter();
        blockers.any(|blocker| matches!(blocker, Blocker::UnreadableRecord(_)))
    }
}
