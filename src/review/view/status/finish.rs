//! What a reviewer should know as they finish a review.

use std::collections::BTreeSet;

use super::{
    edits::{OwnEdits, own_edits},
    header::{NewerContent, newer_content},
    verdicts::{Vetoes, vetoes_of_others},
};
use crate::{
    error::Result,
    local::Draft,
    model::{
        ACCEPTANCE, CheckState, CommentedCommit, Facts, LeftOut, Message, NotCountedReason,
        RepoPath, Stance, Thread, Verdict,
    },
    review::{
        approval,
        content::CurrentContent,
        view::{
            files::order::page_order, review_view::ReviewView, threads::thread_view::ThreadLines,
        },
    },
};

/// In a larger change, only files with threads, and the one being read, are offered a verdict.
const MOST_FILES: usize = 40;

/// The facts on the form that submits a review.
pub struct FinishForm<'a> {
    /// What the submission will publish, in the order written.
    pub drafts: Vec<DraftSummary<'a>>,
    /// The verdict that is preselected. It is `Approve` only if this reviewer already approves what
    /// is shown.
    pub default_verdict: Verdict,
    /// Whether this reviewer's approval holds now. Any other verdict would end it.
    pub has_approved: bool,
    /// The files that are offered a verdict of their own, in the order of the page.
    pub files: Vec<&'a RepoPath>,
    /// Content that an approval would not cover, because it is newer than what is shown.
    pub newer: Option<NewerContent>,
    /// How many of the drafts ask for a fix, by opening a thread or by accepting a finding.
    pub drafted_fixes: usize,
    /// What the reviewer's suggestions would change, or why they cannot be made. `None` if there are
    /// none, or the policy lets nobody approve their own edits.
    pub edits: Option<Result<OwnEdits>>,
    /// How many of `drafted_fixes` are not among those edits.
    pub fixes_beyond_edits: usize,
    /// How many open threads require a fix.
    pub unfixed_threads: usize,
    /// The checks that failed, or that were run on another version of the change.
    pub doubtful_checks: Vec<CheckState>,
    /// How many files are not marked as viewed. It is 0 for a reviewer who does not use the marks.
    pub unviewed_files: usize,
    /// How many of the view's flags the reviewer has not ticked off.
    pub flags_left: usize,
    /// How many findings nobody has accepted or set aside.
    pub undecided_findings: usize,
    /// The vetoes that would outweigh this reviewer's approval.
    pub vetoes_of_others: Vetoes,
    /// The number of the pull request on which the submission will be posted.
    pub pull_request: Option<u64>,
    /// Whether the verdict will be signed.
    pub is_signed: bool,
    /// Why the policy would not count this reviewer's approval, as far as that is known by now.
    pub not_counted: Option<NotCountedReason>,
    /// The untracked files that the shown snapshot leaves out. Any of them could be new source code.
    pub unseen_files: BTreeSet<&'a RepoPath>,
    /// The other files that an approval would not cover.
    pub left_out: Vec<&'a LeftOut>,
}

/// A draft, and where its thread stands.
pub struct DraftSummary<'a> {
    pub draft: &'a Draft,
    /// The finding that it accepts, if that is all that it says.
    pub accepts: Option<&'a Message>,
    /// `None` if it is on the review as a whole.
    pub path: Option<RepoPath>,
    /// `None` unless it is on lines that are still there.
    pub lines: Option<ThreadLines>,
    /// The one commit that it is about, if it is.
    pub commit: Option<&'a CommentedCommit>,
}

/// Gathers the form's facts. `being_read` is the file that the reviewer is looking at.
pub fn finish_form<'a>(
    view: &'a ReviewView,
    content: &'a CurrentContent,
    being_read: Option<&RepoPath>,
) -> FinishForm<'a> {
    let drafts = &view.reviewer.drafts;
    let mut doubtful_checks = approval::current_checks(view.review(), content);
    doubtful_checks.retain(|check| !check.record.passed() || !check.is_current);
    let threads = view.threads.values().flatten();
    let undecided = threads.filter(|thread| thread.is_undecided());
    let assessment = approval::assess_current(view.review(), content);
    let newer = newer_content(view, content);
    let mut reviewers = assessment.reviewers.iter();
    let own = reviewers.find(|other| other.author.is(&view.reviewer.author));
    let stance = own.map(|own| &own.stance);
    let has_approved = matches!(stance, Some(Stance::Approves));
    let has_vetoed = matches!(stance, Some(Stance::RequestsChanges))
        && !assessment.awaits_edits_of(&view.reviewer.author);
    let default_verdict = if has_asked_for_fix(view) || has_vetoed {
        Verdict::RequestChanges
    } else if has_approved && newer.is_none() {
        Verdict::Approve
    } else {
        Verdict::Comment
    };
    let unseen_files = view.change().unseen_files();
    let left_out = content.change.left_out.iter().filter(|file| !unseen_files.contains(&file.path));
    let left_out = left_out.collect();
    let suggestions =
        view.reviewer.suggestions(view.threads.values().flatten(), view.snapshot.record.id);
    let offers_edits = !suggestions.is_empty() && assessment.facts.allows_self_approval();
    let drafted_fixes = Vec::from_iter(fix_requests(view).filter(|it| view.is_draft(it)));
    let is_edit = |fix: &Message| {
        suggestions.iter().any(|it| it.thread.messages().any(|message| message.id == fix.id))
    };
    let link = view.workspace().link_files(view.open.id()).read();
    FinishForm {
        drafts: drafts.iter().map(|draft| summarize(view, draft)).collect(),
        default_verdict,
        has_approved,
        files: files_to_judge(view, being_read),
        newer,
        drafted_fixes: drafted_fixes.len(),
        edits: offers_edits.then(|| own_edits(view, &suggestions)),
        fixes_beyond_edits: drafted_fixes.iter().filter(|fix| !is_edit(fix)).count(),
        unfixed_threads: unfixed_threads(view),
        doubtful_checks,
        unviewed_files: view.unviewed_count().unwrap_or(0),
        flags_left: view.flags().left(),
        undecided_findings: undecided.count(),
        vetoes_of_others: vetoes_of_others(&assessment, &view.reviewer.author),
        pull_request: link.filter(|link| link.posts).map(|link| link.number),
        is_signed: assessment.facts.needs_signatures(),
        not_counted: why_not_counted(view, content, &assessment.facts),
        unseen_files,
        left_out,
    }
}

fn why_not_counted(
    view: &ReviewView,
    content: &CurrentContent,
    facts: &Facts,
) -> Option<NotCountedReason> {
    let me = &view.reviewer.author;
    if facts.is_author(me) {
        return Some(NotCountedReason::Author);
    }
    // Ignore an error here. The assessment has just read this policy, and reports any failure.
    if facts.needs_signatures()
        && let Ok(project) = approval::policy_of(view.review(), content)
        && !project.signers.knows(&me.email)
    {
        return Some(NotCountedReason::Unverified);
    }
    None
}

/// Whether the reviewer has opened or accepted a thread that requires a fix, since their last
/// submission. A draft counts.
fn has_asked_for_fix(view: &ReviewView) -> bool {
    let me = &view.reviewer.author;
    let last_submission = view.review().submissions_by(me).next_back();
    let submitted_at = last_submission.map_or(0, |submission| submission.stamp.clock);
    fix_requests(view).any(|it| it.stamp.author.is(me) && it.stamp.clock > submitted_at)
}

/// The first message from a person in each open thread that requires a fix. It may be a draft.
fn fix_requests<'a>(view: &'a ReviewView) -> impl Iterator<Item = &'a Message> {
    let threads = view.threads.values().flatten().filter(|thread| thread.requires_fix());
    threads.filter_map(|thread| thread.messages_from_people().next())
}

fn summarize<'a>(view: &'a ReviewView, draft: &'a Draft) -> DraftSummary<'a> {
    let mut threads = view.threads.values().flatten();
    let Some(thread) = threads.find(|thread| thread.id() == draft.thread()) else {
        // Every draft has a thread, unless the review has no readable snapshot.
        return DraftSummary { draft, accepts: None, path: None, lines: None, commit: None };
    };
    let location = view.locator.locate(thread);
    let lines = ThreadLines::at(thread, &location).filter(|lines| !lines.position.outdated);
    let accepts = (thread.is_finding() && draft.body == ACCEPTANCE).then_some(&thread.comment);
    let commit = thread.context.commit.as_ref();
    DraftSummary { draft, accepts, path: location.path, lines, commit }
}

fn files_to_judge<'a>(view: &'a ReviewView, being_read: Option<&RepoPath>) -> Vec<&'a RepoPath> {
    let mut paths: Vec<_> = view.change().files.iter().map(|file| &file.path).collect();
    // The verdict on a change of one file is the verdict on that file.
    if paths.len() == 1 {
        return Vec::new();
    }
    if paths.len() > MOST_FILES {
        paths.retain(|path| Some(*path) == being_read || view.active_threads_on(path) > 0);
    }
    paths.sort_by_cached_key(|path| page_order(view, path));
    paths
}

fn unfixed_threads(view: &ReviewView) -> usize {
    let review = view.review();
    // The reviewer's own summaries are resolved by this very submission, so they do not count.
    let is_own_summary = |thread: &Thread| {
        let mut submissions = review.submissions_by(&view.reviewer.author);
        submissions.any(|submission| submission.summary == Some(thread.id()))
    };
    review.threads.iter().filter(|thread| thread.requires_fix() && !is_own_summary(thread)).count()
}
