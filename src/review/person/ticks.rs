//! Ticking flags off. The ticks are private, and enter no record.

use std::collections::BTreeSet;

use crate::{error::Result, review::open_review::OpenReview};

/// Ticks the flags with these ids off, or takes that back. A flag's id changes with its code, so a
/// tick ends by itself.
pub fn tick_flags(open: &OpenReview, ids: &BTreeSet<String>, is_ticked: bool) -> Result<()> {
    // All the ticks are in one file, so two requests at once would otherwise lose one.
    let _lock = open.workspace().repo().lock_for_writing()?;
    let drafts = open.workspace().drafts(open.id());
    let before = drafts.ticked();
    drafts.set_ticked(&if is_ticked { &before | ids } else { &before - ids })
}
