//! Plans that an agent's host puts up for review, one conversation at a time.

use std::{
    collections::{BTreeSet, HashSet},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

use uuid::Uuid;

use super::{
    block::WaitLimit,
    conversation::{Caller, open_owned},
    delivery::{Delivery, Receipt, confirm},
    feedback::Feedback,
    listen::HOST_POLL,
    wait::{WaitOptions, WaitOutcome, WakeReason, all_news, delivered_or, wait_for_news},
};
use crate::{
    error::{ErrorCode, Result},
    local::{ConversationFile, OwnedReview, Plan},
    model::{Item, Role, Undelivered, Verdict, shorten},
    platform,
    review::{
        env::Env,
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
    file: ConversationFile,
    /// The name of this run of the hook. See [`Plan::hook`].
    hook: Uuid,
}

/// Puts `plan` up as the next round of the review that the conversation has, or else as a new one.
pub fn put_up_plan(workspace: &Workspace, caller: &Caller, plan: &str) -> Result<PlanReview> {
    let file = ConversationFile::new(&workspace.env().dirs, &caller.conversation);
    let _lock = file.lock()?;
    let mut conversation = caller.at_work(file.read());
    let unapproved = conversation.plan.take().filter(|plan| !plan.is_approved);
    let earlier = match unapproved.map(|plan| OpenReview::open(workspace, plan.review.id)) {
        Some(Err(error)) if error.code == ErrorCode::ReviewNotFound => None,
        earlier => earlier.transpose()?,
    };
    let is_new = earlier.is_none();
    let text = GivenDocument::Text(plan.as_bytes().to_vec());
    let open = match earlier {
        Some(mut open) => {
            lifecycle::update_document(&mut open, text)?;
            open
        }
        None => lifecycle::create_document(workspace, text, Some(&title(plan)), None)?,
    };
    let hook = Uuid::new_v4();
    let review = OwnedReview::new(open.id(), workspace.root());
    conversation.plan = Some(Plan { review, hook: Some(hook), is_approved: false });
    file.write(&conversation)?;
    file.take(open.id())?;
    Ok(PlanReview { open, is_new, file, hook })
}

impl PlanReview {
    /// Blocks until a person has judged `plan` or asked something, and calls `answer` with that.
    ///
    /// The host shows a dialog of its own meanwhile, and leaves this hook running when the person
    /// answers there. It then ends without calling `answer`, which nobody would hear.
    pub fn await_answer(
        &mut self,
        plan: &str,
        answer: impl FnOnce(WakeReason, Feedback) -> Result<()>,
    ) -> Result<()> {
        let Self { open, file, hook, .. } = self;
        let is_wanted = || {
            let conversation = file.read().filter(|it| platform::is_running(it.process));
            conversation.and_then(|it| it.plan?.hook) == Some(*hook)
        };
        let cancelled = Arc::new(AtomicBool::new(false));
        let news = thread::scope(|scope| {
            let watcher = scope.spawn(|| {
                while !cancelled.load(Ordering::Relaxed) && is_wanted() {
                    thread::park_timeout(HOST_POLL);
                }
                cancelled.store(true, Ordering::Relaxed);
            });
            let news = wait_for_judgement(open, cancelled.clone());
            cancelled.store(true, Ordering::Relaxed);
            watcher.thread().unpark();
            news
        });

        let _lock = file.lock()?;
        let Some(mut conversation) = file.read().filter(|_| is_wanted()) else { return Ok(()) };
        let Some(Delivery { output: WaitOutcome::Woken(reason, feedback), receipt }) = news? else {
            return Ok(());
        };
        let is_approved = feedback.judgement.assessment.is_approved();
        if is_approved {
            require_plan(open, plan)?;
        }
        // The host passes no words on with an approval, so those are left for `finish_plan`.
        let is_all_told = !is_approved || feedback.thread_count() == 0;
        answer(reason, *feedback)?;
        confirm(open, if is_all_told { &receipt } else { &Receipt::Nothing });
        conversation.plan = conversation.plan.map(|plan| Plan { hook: None, is_approved, ..plan });
        file.write(&conversation)
    }
}

/// `None` if it was cancelled.
fn wait_for_judgement(
    open: &mut OpenReview,
    cancelled: Arc<AtomicBool>,
) -> Result<Option<Delivery<WaitOutcome>>> {
    // The host takes any answer but an approval as a refusal of the plan. So an edited comment does
    // not end the wait, and is delivered with the next verdict.
    let limit = WaitLimit { timeout: None, cancelled: Some(cancelled) };
    let options = WaitOptions { wakes_for_corrections: false, ..WaitOptions::for_hook(limit) };
    let mut passed_over = BTreeSet::new();
    loop {
        let delivered = delivered_or(open, &passed_over);
        let news = wait_for_news(open, &delivered, &options)?;
        let Some(WaitOutcome::Woken(WakeReason::Submission, feedback)) =
            news.as_ref().map(|news| &news.output)
        else {
            return Ok(news);
        };
        // An approval of an earlier version is no critique of this one, even if it has comments.
        let submissions = &open.review().submissions;
        let ends_in_approval = submissions.last().is_some_and(|it| it.verdict == Verdict::Approve);
        let assessment = &feedback.judgement.assessment;
        let wants_edits = assessment.vetoes().any(|veto| veto.awaits_edits);
        if !ends_in_approval || assessment.is_approved() || wants_edits {
            return Ok(news);
        }
        // These are also kept here, since the delivery log may be impossible to write.
        passed_over.extend(submissions.iter().map(|submission| submission.id.0));
        confirm(open, &Receipt::Handed(passed_over.iter().copied().collect()));
    }
}

/// Ends the plan hook that is still waiting, if one is, because the host has had its answer.
pub fn release_plan_hook(env: &Env, conversation: &str) -> Result<()> {
    ConversationFile::new(&env.dirs, conversation).update(|conversation| {
        conversation.plan = conversation.plan.take().map(|plan| Plan { hook: None, ..plan });
    })
}

/// Ends the review of a plan that a person has approved, in suikou or in the host's own dialog.
///
/// `tell` is called with the comments that the agent has not had, if there are any. A review in which
/// nobody has written is deleted, or it would ask for a reviewer for ever.
pub fn finish_plan(
    env: &Env,
    conversation: &str,
    tell: impl FnOnce(Feedback) -> Result<()>,
) -> Result<()> {
    let mut plan = None;
    ConversationFile::new(&env.dirs, conversation).update(|it| plan = it.plan.take())?;
    let Some(plan) = plan else { return Ok(()) };
    let open = open_owned(env, &plan.review)?;
    let review = open.review();
    let (drafts, _) = open.workspace().drafts(review.id).drafts();
    if review.submissions.is_empty() && review.threads.is_empty() && drafts.is_empty() {
        return lifecycle::delete(open.workspace(), review.id, Role::Agent);
    }

    let delivered = delivered_or(&open, &BTreeSet::new());
    let Some(Delivery { output: WaitOutcome::Woken(_, mut feedback), receipt }) =
        all_news(&open, &delivered)?
    else {
        return Ok(());
    };
    // The threads of earlier rounds may still be open, and have been dealt with in the plan.
    let undelivered = Undelivered::of(review, &delivered);
    let messages = undelivered.items().filter(|item| !matches!(item, Item::Submission(_)));
    let new: HashSet<_> =
        messages.flat_map(|item| undelivered.threads_of(item)).map(|it| it.id()).collect();
    for file in &mut feedback.files {
        file.threads.retain(|located| new.contains(&located.thread.id()));
    }
    if feedback.thread_count() > 0 {
        tell(*feedback)?;
    }
    confirm(&open, &receipt);
    Ok(())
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
