//! The checks that were run on a review, with what they printed.

use super::review_view::ReviewView;
use crate::{
    error::{Atom, Result},
    model::{CheckId, CheckRecord},
    review::{
        approval::{self, CheckState},
        content::CurrentContent,
        open_review::OpenReview,
    },
    text,
};

/// How many bytes from the end of a check's output come with the page.
const TAIL_BYTES: usize = 4000;

/// The latest run of one check.
pub struct CheckView {
    pub state: CheckState,
    /// The last lines of its output, or why those cannot be read.
    pub tail: String,
    /// Whether the review holds more of the output than `tail`.
    pub has_more: bool,
}

/// The latest check of each name. `content` is the review's current content.
pub fn checks(view: &ReviewView, content: &CurrentContent) -> Vec<CheckView> {
    let mut checks = Vec::new();
    for state in approval::current_checks(view.review(), content) {
        let output =
            plain_output(view.open, &state.record).unwrap_or_else(|error| error.with_hint());
        let mut start = output.ceil_char_boundary(output.len().saturating_sub(TAIL_BYTES));
        if start > 0 {
            start += output[start..].trim_end().find('\n').map_or(0, |newline| newline + 1);
        }
        checks.push(CheckView { state, tail: output[start..].to_owned(), has_more: start > 0 });
    }
    checks
}

/// All that the review holds of a check's output.
pub fn check_output(open: &OpenReview, id: Option<CheckId>) -> Result<String> {
    match open.review().checks.iter().find(|check| Some(check.id) == id) {
        Some(check) => plain_output(open, check),
        None => Err(Atom::NotFound.error("There is no such check", "Open the review's page.")),
    }
}

/// The output as a terminal would have left it, without colours.
fn plain_output(open: &OpenReview, check: &CheckRecord) -> Result<String> {
    let bytes = open.workspace().repo().blob(check.output)?;
    let output = anstream::adapter::strip_str(&text::lossy(&bytes)).to_string();
    // A progress bar goes back to the start of its line, and writes over it.
    let lines = output.lines().map(|line| line.rsplit('\r').find(|part| !part.is_empty()));
    Ok(lines.map(Option::unwrap_or_default).collect::<Vec<_>>().join("\n"))
}
