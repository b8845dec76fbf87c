//! All that commands and the API say about a review's approval, in one call.

use super::{
    judgement::{assess_current, current_checks},
    landing::landed,
};
use crate::{
    model::{Assessment, CheckState, Landed, Review},
    review::content::CurrentContent,
};

pub struct Judgement {
    /// Of the content as it is now.
    pub assessment: Assessment,
    pub landed: Option<Landed>,
    pub checks: Vec<CheckState>,
}

/// Assesses the review's current content, and looks for where it landed.
pub fn judge(review: &Review, content: &CurrentContent) -> Judgement {
    Judgement {
        assessment: assess_current(review, content),
        landed: landed(review, content),
        checks: current_checks(review, content),
    }
}
