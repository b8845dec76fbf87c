//! `wait`: blocks until there is a submission, a question, a correction or an approval that the
//! agent has not had.

use std::collections::{BTreeSet, HashSet};

use uuid::Uuid;

use super::{
    apply::show_made_edits,
    block::{WaitLimit, block},
    check::record_left_checks,
    delivery::{Delivery, Receipt},
    feedback::{Detail, Feedback, FeedbackOptions, News, gather},
};
use crate::{
    error::Result,
    local::Waiting,
    model::{Delivered, Item, RoundScope, Undelivered, Verdict, Wake, count_owed},
    review::{
        approval,
        content::{self, CurrentContent},
        env::not_running,
        lifecycle,
        open_review::OpenReview,
    },
};

#[derive(Clone, Debug)]
pub struct WaitOptions {
    pub feedback: FeedbackOptions,
    /// Whether a question ends the wait too.
    pub waiting: Waiting,
    /// Whether the edit or deletion of a message that the agent has had ends the wait too.
    pub wakes_for_corrections: bool,
    /// Ignore what was delivered, and return once there are more submissions than this.
    pub after: Option<usize>,
    pub limit: WaitLimit,
}

impl WaitOptions {
    /// What a hook waits for: all that `wait --brief --questions` does.
    pub(super) fn for_hook(limit: WaitLimit) -> Self {
        Self {
            feedback: FeedbackOptions { rounds: RoundScope::Latest, detail: Detail::Brief },
            waiting: Waiting::ForAnything,
            wakes_for_corrections: true,
            after: None,
            limit,
        }
    }
}

/// Why a wait ended before its time was up.
#[derive(Clone, Copy, Debug)]
pub enum WakeReason {
    Submission,
    Question,
    /// The review has come to be approved with no new verdict, as by a dismissal, a check or a rebase.
    Approved,
}

pub enum WaitOutcome {
    Woken(WakeReason, Box<Feedback>),
    TimedOut {
        submissions: usize,
        /// Only for [`Detail::Brief`].
        standing: Option<Standing>,
        warning: Option<String>,
    },
}

/// How the review stands, whatever was delivered. By this an agent notices an answer that its host
/// has dropped.
pub struct Standing {
    pub verdict: Option<Verdict>,
    pub approved: bool,
    pub owed: usize,
}

/// Takes a snapshot, then blocks.
pub fn wait(open: &mut OpenReview, options: &WaitOptions) -> Result<Delivery<WaitOutcome>> {
    let workspace = open.workspace().clone();
    let env = workspace.env();
    // A second agent's wait takes no snapshot, or it would show the author's half-finished work.
    if env.agent_name().is_none() {
        record_left_checks(&workspace);
        lifecycle::refresh_or_warn(open)?;
    }
    let warning = content::warn_of_unseen_work(&workspace, open.review());
    if open.is_unattended() {
        env.warn(&not_running().message);
    }

    // The log is read once, before blocking. If several calls wait together, the first to print marks
    // the feedback as delivered, and the others still have to return it.
    let delivered = match options.after {
        Some(_) => approval_so_far(open)?,
        None => workspace.delivery_log(open.id()).delivered(open.review()),
    };
    if let Some(delivery) = wait_for_news(open, &delivered, options)? {
        if let WaitOutcome::Woken(_, feedback) = &delivery.output
            && feedback.judgement.assessment.is_approved()
        {
            show_made_edits(open)?;
        }
        return Ok(delivery);
    }
    let standing = match options.feedback.detail {
        Detail::Brief => Some(standing(open)?),
        Detail::Full => None,
    };
    let submissions = open.review().submissions.len();
    let output = WaitOutcome::TimedOut { submissions, standing, warning };
    Ok(Delivery { output, receipt: Receipt::Nothing })
}

/// What has been delivered, with the ids `told` counted among it.
pub(super) fn delivered_or(open: &OpenReview, told: &BTreeSet<Uuid>) -> Delivered {
    let mut delivered = open.workspace().delivery_log(open.id()).delivered(open.review());
    delivered.handed.extend(told);
    delivered
}

/// Blocks as [`wait`] does, but takes no snapshot. `None` if the time ran out.
pub(super) fn wait_for_news(
    open: &mut OpenReview,
    delivered: &Delivered,
    options: &WaitOptions,
) -> Result<Option<Delivery<WaitOutcome>>> {
    let mut has_lapsed = false;
    let check = |open: &OpenReview| find_news(open, delivered, options, &mut has_lapsed);
    block(open, &options.limit, options.waiting, check)
}

/// All that is undelivered now, without blocking or fetching. Unlike a wait, this does not hold a
/// plain comment back until the next verdict.
pub(super) fn all_news(
    open: &OpenReview,
    delivered: &Delivered,
) -> Result<Option<Delivery<WaitOutcome>>> {
    let options = WaitOptions::for_hook(WaitLimit::default());
    if let Some(news) = find_news(open, delivered, &options, &mut false)? {
        return Ok(Some(news));
    }
    let undelivered = Undelivered::of(open.review(), delivered);
    if undelivered.items().all(|item| undelivered.threads_of(item).is_empty()) {
        return Ok(None);
    }
    let content = content::current_or_warn(open.workspace(), open.review())?;
    let feedback = critique(open, &content, &undelivered, &options);
    let receipt = Receipt::Handed(printed(&undelivered, &feedback));
    let output = WaitOutcome::Woken(WakeReason::Question, Box::new(feedback));
    Ok(Some(Delivery { output, receipt }))
}

/// What counts as delivered for `--after`. That counts only submissions, so the dismissals so far,
/// and an approval that holds already, would otherwise end every such wait at once.
fn approval_so_far(open: &OpenReview) -> Result<Delivered> {
    let review = open.review();
    let mut handed: HashSet<_> = review.dismissals.iter().map(|dismissal| dismissal.id.0).collect();
    if review.has_verdict(Verdict::Approve) {
        handed.extend(approval::assess_now(open.workspace(), review)?.approval_mark);
    }
    Ok(Delivered { handed, ..Delivered::default() })
}

fn standing(open: &OpenReview) -> Result<Standing> {
    let review = open.review();
    let owed = count_owed(review);
    // Reading the worktree is the slow part, and without a submission the content decides nothing.
    if review.submissions.is_empty() {
        return Ok(Standing { verdict: None, approved: false, owed });
    }
    let content = content::current_or_warn(open.workspace(), review)?;
    let assessment = approval::assess_current(review, &content);
    Ok(Standing { verdict: assessment.verdict, approved: assessment.is_approved(), owed })
}

/// The critique, if there is a reason to return. `has_lapsed` is whether this wait has seen an approval
/// fail to hold, as during a rebase.
fn find_news(
    open: &OpenReview,
    delivered: &Delivered,
    options: &WaitOptions,
    has_lapsed: &mut bool,
) -> Result<Option<Delivery<WaitOutcome>>> {
    let review = open.review();
    let undelivered = Undelivered::of(review, delivered);
    let has_dismissal = undelivered.dismissals().next().is_some();
    let takes_questions = options.waiting == Waiting::ForAnything;
    let correction = undelivered.corrections().filter(|_| options.wakes_for_corrections);
    let has_submission = undelivered.submissions().count() > options.after.unwrap_or(0);
    let has_request =
        options.after.is_none() && undelivered.items().any(Item::is_request_from_forge);
    let reason = if has_submission || has_request {
        WakeReason::Submission
    } else if let Some(wake) = correction {
        match wake {
            Wake::AsQuestion if takes_questions => WakeReason::Question,
            Wake::AsQuestion | Wake::AsSubmission => WakeReason::Submission,
        }
    } else if takes_questions && undelivered.items().any(Item::is_open_question) {
        WakeReason::Question
    } else if review.has_verdict(Verdict::Approve) {
        WakeReason::Approved
    } else {
        return Ok(None);
    };
    let content = content::current_or_warn(open.workspace(), review)?;
    if matches!(reason, WakeReason::Approved) {
        let Some(mark) = approval::assess_current(review, &content).approval_mark else {
            *has_lapsed = true;
            return Ok(None);
        };
        let is_news = !delivered.handed.contains(&mark) || has_dismissal || *has_lapsed;
        if !is_news {
            return Ok(None);
        }
    }

    let feedback = critique(open, &content, &undelivered, options);
    let receipt = match options.after {
        // A caller with `--after` keeps its own count. Marking the feedback as delivered would hide
        // it from a plain `wait` in the same checkout.
        Some(_) => Receipt::Shown(feedback.read_marks()),
        None => Receipt::Handed(printed(&undelivered, &feedback)),
    };
    Ok(Some(Delivery { output: WaitOutcome::Woken(reason, Box::new(feedback)), receipt }))
}

fn critique(
    open: &OpenReview,
    content: &CurrentContent,
    undelivered: &Undelivered,
    options: &WaitOptions,
) -> Feedback {
    let submissions: Vec<_> = undelivered.submissions().skip(options.after.unwrap_or(0)).collect();
    let published: HashSet<_> = submissions.iter().flat_map(|one| &one.published).collect();
    let mut threads = Vec::new();
    for item in undelivered.items() {
        let is_news = match item {
            // Whatever ends a wait has to be printed. Otherwise it would stay undelivered, and end
            // every later wait too.
            _ if item.is_open_question() && options.waiting == Waiting::ForAnything => true,
            _ if item.is_correction() || item.is_request_from_forge() => true,
            _ if matches!(options.feedback.rounds, RoundScope::Range(..)) => false,
            Item::Message(_, message) if options.after.is_some() => published.contains(&message.id),
            Item::Submission(submission) => submissions.iter().any(|new| new.id == submission.id),
            _ => true,
        };
        if is_news {
            threads.extend(undelivered.threads_of(item));
        }
    }
    // `--after` counts only submissions, so the delivery log says which edits and deletions are new.
    if options.after.is_some() {
        let log = open
            .workspace()
            .delivery_log(open.id())
            .delivered(open.review())
            .with_shown_as_handed();
        let unread = Undelivered::of(open.review(), &log);
        let corrections = unread.items().filter(|item| item.is_correction());
        threads.extend(corrections.flat_map(|item| unread.threads_of(item)));
    }

    let mut feedback = gather(open, content, options.feedback, &News { threads, submissions });
    let mut warnings =
        Vec::from_iter(content::unseen_work_warning(open.workspace(), open.review(), content));
    let stack = open.workspace().env().or_warn(approval::stack(open.review(), content)).flatten();
    warnings.extend(stack.and_then(|it| it.warning(feedback.judgement.assessment.is_approved())));
    feedback.warning = (!warnings.is_empty()).then(|| warnings.join(" "));
    if let Some(warning) = &feedback.warning {
        open.workspace().env().warn(warning);
    }
    feedback
}

/// The ids of all that `feedback` tells the agent.
fn printed(undelivered: &Undelivered, feedback: &Feedback) -> Vec<Uuid> {
    let mut ids = undelivered.delivered_with(feedback.threads());
    if feedback.judgement.assessment.is_approved() {
        ids.extend(undelivered.dismissals().chain(feedback.judgement.assessment.approval_mark));
    }
    ids
}
