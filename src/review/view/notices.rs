//! What a reviewer has to be told before they read the files.

use std::path::PathBuf;

use super::review_view::ReviewView;
use crate::{
    error::Result,
    model::{Assessment, Damaged, LeftOut},
    review::{
        content::{self, CurrentContent},
        sync,
    },
};

/// Whatever is wrong with a review, or missing from it.
pub struct Notices<'a> {
    /// Whole sentences, with commands between backticks.
    pub warnings: Vec<String>,
    /// The records that cannot be read, and are not dismissed.
    pub damaged_records: Vec<Damaged>,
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
    let sharing = sync::share_status(view.workspace(), review.id)?;
    if let Some(failure) = sharing.failure {
        let effect = if sharing.unsent {
            "Some of this review is not yet sent. It is kept here, and suikou goes on trying."
        } else {
            "This review may have news that has not arrived."
        };
        warnings.push(format!("{effect} {failure}"));
    }

    // What is left out can change without a new snapshot, so the snapshot's list may be behind.
    let shows_current = view.is_latest() && !content.is_new();
    let change = if shows_current { &content.change } else { view.change() };
    Ok(Notices {
        warnings,
        damaged_records: assessment.damaged.clone(),
        damaged_drafts: &view.reviewer.damaged_drafts,
        left_out: &change.left_out,
        can_include: shows_current && view.open.is_home() && !content.has_landed(),
        command_to_track: content::command_to_track(view.workspace()),
    })
}
