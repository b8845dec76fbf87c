//! `wait`: blocks until there is a submission, or a question, that the agent has not had.

use uuid::Uuid;

use super::{
    block::{WaitLimit, block},
    delivery::{Delivery, Receipt},
    feedback::{Feedback, FeedbackOptions, gather},
};
use crate::{
    error::Result,
    local::Waiting,
    model::{
        Delivered, Review, RoundScope, undelivered_questions, undelivered_submissions,
        undelivered_summaries,
    },
    review::{content, env::not_running, lifecycle, open_review::OpenReview},
};

#[derive(Clone, Debug)]
pub struct WaitOptions {
    pub feedback: FeedbackOptions,
    /// Whether a question ends the wait too.
    pub waiting: Waiting,
    /// Ignore what was delivered, and return once there are more submissions than this.
    pub after: Option<usize>,
    pub limit: WaitLimit,
}

/// Why a wait ended before its time was up.
#[derive(Clone, Copy, Debug)]
pub enum WakeReason {
    Submission,
    Question,
}

pub enum WaitOutcome {
    Woken(WakeReason, Box<Feedback>),
    TimedOut { submissions: usize, warning: Option<String> },
}

/// Takes a snapshot, then blocks.
pub fn wait(open: &mut OpenReview, options: &WaitOptions) -> Result<Delivery<WaitOutcome>> {
    let workspace = open.workspace().clone();
    let env = workspace.env();
    lifecycle::refresh_or_warn(open)?;
    let warning = content::warn_of_blind_spot(&workspace, open.review());
    if !env.dirs.is_serving() && !open.is_shared() {
        env.warn(&not_running().message);
    }

    // This is read only once. Calls that are blocked together must all wake, whichever marks first.
    let delivered = match options.after {
        Some(_) => Delivered::default(),
        None => workspace.delivery_log(open.id()).handed(),
    };
    let check = |open: &OpenReview| Ok(find_news(open.review(), &delivered, options));
    let Some((reason, mut ids)) = block(open, &options.limit, options.waiting, check)? else {
        let output =
            WaitOutcome::TimedOut { submissions: open.review().submissions.len(), warning };
        return Ok(Delivery { output, receipt: Receipt::default() });
    };

    let review = open.review();
    let summaries = match (options.after, options.feedback.rounds) {
        (None, RoundScope::Latest) => undelivered_summaries(review, &delivered),
        _ => Vec::new(),
    };
    let content = content::current_or_warn(&workspace, review)?;
    let mut feedback = gather(open, &content, options.feedback, &summaries);
    feedback.warning = content::blind_spot(&workspace, review, &content);
    if let Some(warning) = &feedback.warning {
        env.warn(warning);
    }

    for located in feedback.files.iter().flat_map(|file| &file.threads) {
        ids.push(located.thread.id().0);
        ids.extend(located.thread.replies.iter().map(|reply| reply.id.0));
    }
    // Such a caller keeps its own count, and must not use up what another is waiting for.
    if options.after.is_some() {
        ids.clear();
    }
    let output = WaitOutcome::Woken(reason, Box::new(feedback));
    Ok(Delivery { output, receipt: Receipt { ids, declined: false } })
}

/// Why to return, with the ids of what causes it.
fn find_news(
    review: &Review,
    delivered: &Delivered,
    options: &WaitOptions,
) -> Option<(WakeReason, Vec<Uuid>)> {
    let submissions = undelivered_submissions(review, delivered);
    let submissions: Vec<_> = submissions.iter().map(|submission| submission.id.0).collect();
    if submissions.len() > options.after.unwrap_or(0) {
        return Some((WakeReason::Submission, submissions));
    }
    let questions = undelivered_questions(review, delivered);
    let questions: Vec<_> = questions.iter().map(|question| question.id.0).collect();
    if options.waiting == Waiting::ForAnything && !questions.is_empty() {
        return Some((WakeReason::Question, questions));
    }
    None
}
