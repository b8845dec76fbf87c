//! The checks that were run on a review, with what they printed.

use crate::{
    error::{ErrorCode, Result},
    model::{CheckId, CheckRecord, CheckState, OutputSharing},
    review::{
        approval, content::CurrentContent, open_review::OpenReview, view::review_view::ReviewView,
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
    /// Whether more of the output was kept than `tail`.
    pub has_more: bool,
    /// Whether the output stayed in another clone.
    pub is_output_elsewhere: bool,
}

/// The latest check of each name. `content` is the review's current content.
pub fn checks(view: &ReviewView, content: &CurrentContent) -> Vec<CheckView> {
    let mut checks = Vec::new();
    for state in approval::current_checks(view.review(), content) {
        let output =
            plain_output(view.open, &state.record).unwrap_or_else(|error| Some(error.with_hint()));
        let is_output_elsewhere = output.is_none() && state.record.output_bytes > 0;
        let output = output.unwrap_or_default();
        let mut start = output.ceil_char_boundary(output.len().saturating_sub(TAIL_BYTES));
        if start > 0 {
            start += output[start..].trim_end().find('\n').map_or(0, |newline| newline + 1);
        }
        let tail = output[start..].to_owned();
        checks.push(CheckView { state, tail, has_more: start > 0, is_output_elsewhere });
    }
    checks
}

/// All that was kept of a check's output.
pub fn check_output(open: &OpenReview, id: Option<CheckId>) -> Result<String> {
    let Some(check) = open.review().checks.iter().find(|check| Some(check.id) == id) else {
        return Err(ErrorCode::NotFound.error("There is no such check", "Open the review's page."));
    };
    plain_output(open, check)?.ok_or_else(|| {
        let hint = "Run it here, or with `suikou check --share-output` there.";
        ErrorCode::NotFound.error("This check's output stayed in the clone that ran it", hint)
    })
}

/// The output as a terminal would have left it, without colours. `None` if another clone has it.
fn plain_output(open: &OpenReview, check: &CheckRecord) -> Result<Option<String>> {
    let workspace = open.workspace();
    let bytes = match check.output_sharing {
        OutputSharing::Private => workspace.check_outputs(open.id()).read(check.id)?,
        OutputSharing::Shared | OutputSharing::Unasked => {
            Some(workspace.repo().blob(check.output)?)
        }
    };
    let Some(bytes) = bytes else { return Ok(None) };
    let output = anstream::adapter::strip_str(&text::lossy(&bytes)).to_string();
    // A progress bar goes back to the start of its line, and writes over it.
    let lines = output.lines().map(|line| line.rsplit('\r').find(|part| !part.is_empty()));
    Ok(Some(lines.map(Option::unwrap_or_default).collect::<Vec<_>>().join("\n")))
}
