//! Plans that an agent's host puts up for review, one conversation at a time.

use super::{
    block::WaitLimit,
    delivery::{Delivery, Receipt, confirm},
    feedback::{Detail, Feedback, FeedbackOptions},
    wait::{WaitOptions, WaitOutcome, wait},
};
use crate::{
    error::{ErrorCode, Result},
    local::Waiting,
    model::{Verdict, shorten},
    review::{
        lifecycle::{self, GivenDocument},
        open_review::OpenReview,
        workspace::Workspace,
    },
};

/// A plan that has been put up.
pub struct PlanReview {
    pub open: OpenReview,
    /// False for a later round.
    pub is_new: bool,
}

/// Puts `plan` up as the next round of the review that the conversation has, or else as a new one.
pub fn put_up_plan(workspace: &Workspace, conversation: &str, plan: &str) -> Result<PlanReview> {
    let text = || GivenDocument::Text(plan.as_bytes().to_vec());
    if let Some(id) = workspace.checkout().plan_review(conversation) {
        match OpenReview::open(workspace, id) {
            Ok(mut open) => {
                lifecycle::update_document(&mut open, text())?;
                return Ok(PlanReview { open, is_new: false });
            }
            Err(error) if error.code == ErrorCode::ReviewNotFound => {}
            Err(error) => return Err(error),
        }
    }
    let open = lifecycle::create_document(workspace, text(), Some(&title(plan)), None)?;
    workspace.checkout().note_plan_review(conversation, open.id())?;
    Ok(PlanReview { open, is_new: true })
}

/// Blocks until a person has judged `plan`.
pub fn wait_for_plan(open: &mut OpenReview, plan: &str) -> Result<Delivery<Feedback>> {
    let mut options = WaitOptions {
        feedback: FeedbackOptions { detail: Detail::Brief, ..FeedbackOptions::default() },
        waiting: Waiting::ForVerdict,
        // The host takes any answer but an approval as a refusal of the plan. So an edited comment
        // does not end the wait, and is delivered with the next verdict.
        wakes_for_corrections: false,
        after: None,
        limit: WaitLimit { timeout: None, cancelled: None },
    };
    loop {
        let Delivery { output: WaitOutcome::Woken(_, feedback), receipt } = wait(open, &options)?
        else {
            continue;
        };
        if feedback.judgement.assessment.is_approved() {
            require_plan(open, plan)?;
            // The host does not show the agent any text with an approval, so the comments that came
            // with it are not marked as delivered.
            let receipt = if feedback.thread_count() == 0 { receipt } else { Receipt::Nothing };
            return Ok(Delivery { output: *feedback, receipt });
        }
        // An approval of an earlier version is no critique of this one.
        let last = open.review().submissions.last();
        let is_approval = last.is_some_and(|last| last.verdict == Verdict::Approve);
        if !is_approval || feedback.thread_count() > 0 {
            return Ok(Delivery { output: *feedback, receipt });
        }
        confirm(open, &receipt);
        // Wait for a later submission by count, since the delivery log may be impossible to write.
        options.after = Some(open.review().submissions.len());
    }
}

/// Has the conversation's next plan start a review of its own.
pub fn close_plan(open: &OpenReview, conversation: &str) {
    open.workspace().checkout().forget_plan_review(conversation);
}

/// Fails if the review has been given another text, since the approval is then of that one.
fn require_plan(open: &OpenReview, plan: &str) -> Result<()> {
    let workspace = open.workspace();
    let blob = workspace.repo().hash_blob(plan.as_bytes())?;
    let change = workspace.store().latest_changeset(open.review())?;
    if change.files.iter().any(|file| file.new.is_some_and(|entry| entry.id == blob)) {
        return Ok(());
    }
    let message = "The review has approved another version of the plan";
    Err(ErrorCode::NotApproved.error(message, "Put this one up again."))
}

/// The plan's first line, without the marks of a heading.
fn title(plan: &str) -> String {
    let mut lines = plan.lines().map(|line| line.trim_matches(['#', '\u{feff}', ' ', '\t']));
    shorten(lines.find(|line| line.contains(char::is_alphanumeric)).unwrap_or("A plan"), 80)
}
