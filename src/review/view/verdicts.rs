//! All that the page and the HTTP API say about verdicts. They decide none of it themselves.

use crate::{
    model::{Author, Review, Standing, SubmissionId, Verdict},
    review::{approval, content::CurrentContent, open_review::OpenReview},
};

/// The verdicts on a review's current content.
pub struct Verdicts {
    pub approved: bool,
    /// The verdict of the review as a whole.
    pub verdict: Option<Verdict>,
    /// Whether the latest submission was about a different change.
    pub stale: bool,
    /// Everyone who has submitted, in the order that they first did.
    pub reviewers: Vec<ReviewerVerdict>,
    /// The vetoes that stand, oldest first.
    pub vetoes: Vec<Veto>,
    /// Whether an unreadable record blocks approval.
    pub is_blocked: bool,
}

/// One person, and what their submissions come to.
pub struct ReviewerVerdict {
    pub author: Author,
    pub state: ReviewerState,
}

/// What one person's submissions come to.
pub enum ReviewerState {
    /// A veto of theirs stands.
    RequestedChanges,
    /// Their approval holds for the current content, even if another's veto outweighs it.
    Approved,
    /// They approved something other than the current content.
    ApprovedEarlier,
    VetoDismissed {
        by: Option<Author>,
    },
    Commented,
}

/// A request for changes that still stands.
#[derive(Clone)]
pub struct Veto {
    pub id: SubmissionId,
    pub author: Author,
    pub round: u32,
}

/// Judges `content`, which is the review's current content.
pub fn verdicts(open: &OpenReview, content: &CurrentContent) -> Verdicts {
    let review = open.review();
    let standing = approval::standing(open.workspace(), review, content);
    let mut vetoes = Vec::new();
    for veto in review.vetoes() {
        vetoes.push(Veto { id: veto.id, author: veto.stamp.author.clone(), round: veto.round });
    }
    let mut reviewers = Vec::new();
    for author in review.reviewers() {
        let state = reviewer_state(review, &standing, &vetoes, author);
        reviewers.push(ReviewerVerdict { author: author.clone(), state });
    }
    Verdicts {
        approved: standing.approved,
        verdict: standing.verdict,
        stale: standing.stale,
        reviewers,
        vetoes,
        is_blocked: review.is_blocked(),
    }
}

fn reviewer_state(
    review: &Review,
    standing: &Standing,
    vetoes: &[Veto],
    author: &Author,
) -> ReviewerState {
    if vetoes.iter().any(|veto| veto.author.is(author)) {
        return ReviewerState::RequestedChanges;
    }
    let Some(latest) = review.latest_by(author) else { return ReviewerState::Commented };
    match latest.verdict {
        Verdict::Approve if standing.approvals.contains(&latest.id) => ReviewerState::Approved,
        Verdict::Approve => ReviewerState::ApprovedEarlier,
        Verdict::RequestChanges => {
            ReviewerState::VetoDismissed { by: review.dismissed.get(&latest.id).cloned() }
        }
        Verdict::Comment => ReviewerState::Commented,
    }
}

impl Verdicts {
    /// The latest standing veto of each reviewer but `me`, whose own approval would lift theirs.
    pub fn vetoes_of_others(&self, me: &Author) -> Vec<Veto> {
        let others = self.reviewers.iter().filter(|reviewer| !reviewer.author.is(me));
        others
            .filter_map(|other| self.vetoes.iter().rfind(|veto| veto.author.is(&other.author)))
            .cloned()
            .collect()
    }
}
