//! What reviewers have said, by file: the substance of the critique that `export` and `wait` print.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use uuid::Uuid;

use super::{
    delivery::{Delivery, Receipt},
    pictures::PicturePaths,
};
use crate::{
    diff::Text,
    error::Result,
    model::{
        ProjectId, RepoPath, Review, ReviewId, RoundScope, Side, SubmissionRecord, Thread, Verdict,
        is_set_aside,
    },
    review::{
        approval::{self, Judgement},
        content::{self, CurrentContent, FileVerdict, LocatedThread, ThreadLocator},
        open_review::OpenReview,
    },
    source::SourceState,
};

/// In a larger review, only files with comments come with their text.
const MOST_FILES_WITH_TEXT: usize = 10;

/// How much an agent is told.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    /// Every file with its text, and every thread of the chosen rounds.
    #[default]
    Full,
    /// Only the threads that the agent owes something on or has not had, and verdicts on files.
    Brief,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct FeedbackOptions {
    pub rounds: RoundScope,
    pub detail: Detail,
}

/// A review's verdict and threads, as they stand in its current content.
pub struct Feedback {
    pub review_id: ReviewId,
    pub name: String,
    pub project_id: ProjectId,
    pub submissions: usize,
    /// The latest round with a submission, else 1.
    pub round: u32,
    pub judgement: Judgement,
    pub uncovered: Vec<RepoPath>,
    pub warning: Option<String>,
    pub detail: Detail,
    /// Files with threads first, each group by path.
    pub files: Vec<FileFeedback>,
    pub pictures: PicturePaths,
}

impl Feedback {
    /// Every thread that it holds.
    pub(super) fn threads(&self) -> impl Iterator<Item = &Thread> {
        self.files.iter().flat_map(|file| &file.threads).map(|located| &located.thread)
    }

    pub(super) fn thread_count(&self) -> usize {
        self.threads().count()
    }

    /// What a delivery log notes once all its threads have been printed.
    pub(super) fn read_marks(&self) -> Vec<Uuid> {
        self.threads().flat_map(Thread::read_marks).collect()
    }
}

/// What the agent has not had, and so gets whatever the options say.
#[derive(Default)]
pub(super) struct News<'a> {
    /// Threads of the review, and the notes about withdrawn messages.
    pub threads: Vec<&'a Thread>,
    pub submissions: Vec<&'a SubmissionRecord>,
}

/// What was said about one file. The JSON lists threads only under files, so threads on the review
/// as a whole are put under the first file.
pub struct FileFeedback {
    pub path: RepoPath,
    pub artifact_id: Uuid,
    /// This file's own verdict in the latest submission.
    pub verdict: Option<Verdict>,
    /// That verdict, and those of earlier submissions that the agent has not had, oldest first.
    pub verdicts: Vec<FileVerdict>,
    /// In the order that they were opened.
    pub threads: Vec<LocatedThread>,
    /// The present text, if it is wanted and there is one.
    pub text: Option<Arc<Text>>,
}

/// The feedback as it is now. Nothing is marked as delivered.
pub fn export(open: &OpenReview, options: FeedbackOptions) -> Result<Delivery<Feedback>> {
    let content = content::current_or_warn(open.workspace(), open.review())?;
    let mut feedback = gather(open, &content, options, &News::default());
    // Other warnings need the files on disk to be read, which would slow a quick look.
    if matches!(content.state, SourceState::Outgrown(..)) {
        feedback.warning = content::unseen_work_warning(open.workspace(), open.review(), &content);
    }
    let receipt = Receipt::Shown(feedback.read_marks());
    Ok(Delivery { output: feedback, receipt })
}

/// The feedback that `options` choose, with all of `news`.
pub(super) fn gather(
    open: &OpenReview,
    content: &CurrentContent,
    options: FeedbackOptions,
    news: &News,
) -> Feedback {
    let workspace = open.workspace();
    let judgement = approval::judge(open.review(), content);
    let review = open.review().with_edits_of(&judgement.assessment.approvals);
    let review = &*review;
    let locator = ThreadLocator::for_current(workspace, review, content);
    let new_ids: HashSet<_> = news.threads.iter().map(|thread| thread.id()).collect();
    let is_wanted = |thread: &Thread| {
        if new_ids.contains(&thread.id()) {
            return true;
        }
        let is_left_out = options.detail == Detail::Brief && !thread.is_owed();
        options.rounds.includes(review, thread) && !is_left_out && !is_set_aside(review, thread)
    };

    let latest = review.submissions.last();
    let is_latest = |id| latest.is_some_and(|latest| latest.id == id);
    let mut submissions = news.submissions.clone();
    submissions.retain(|submission| !is_latest(submission.id));
    submissions.extend(latest);
    let all_verdicts = content::file_verdicts(&locator, &submissions);

    let is_small = content.change.files.len() <= MOST_FILES_WITH_TEXT;
    let mut files = Vec::new();
    let threads = threads_with_notes(review, news);
    for (path, threads) in
        threads_by_file(open, &locator, threads, options.detail, &all_verdicts, is_wanted)
    {
        let wants_text = options.detail == Detail::Full && (is_small || !threads.is_empty());
        let entry = if wants_text { locator.entry(&path, Side::New) } else { None };
        let verdicts: Vec<_> =
            all_verdicts.iter().filter(|one| one.path == path).cloned().collect();
        files.push(FileFeedback {
            artifact_id: content::artifact_id(review, content, &path),
            verdict: verdicts.iter().find(|one| is_latest(one.submission)).map(|one| one.verdict),
            verdicts,
            threads: threads.into_iter().map(|thread| locator.located(thread)).collect(),
            text: entry.and_then(|entry| locator.text(&path, entry)),
            path,
        });
    }
    let printed = files.iter().flat_map(|file| &file.threads).flat_map(|it| it.thread.messages());
    let pictures = PicturePaths::of(open, printed);
    Feedback {
        review_id: review.id,
        name: review.name.clone(),
        project_id: workspace.project().id,
        submissions: review.submissions.len(),
        round: review.submitted_round(),
        judgement,
        uncovered: content.change.uncovered(),
        warning: None,
        detail: options.detail,
        files,
        pictures,
    }
}

/// The review's threads, and then the notes in `news`. A note replaces the thread that has its id,
/// in which no message from a person is left.
fn threads_with_notes<'a>(review: &'a Review, news: &News<'a>) -> Vec<&'a Thread> {
    let notes: Vec<_> = news.threads.iter().copied().filter(|it| it.withdrawal.is_some()).collect();
    let mut threads: Vec<_> = review.threads.iter().collect();
    threads.retain(|thread| notes.iter().all(|note| note.id() != thread.id()));
    threads.extend(notes);
    threads
}

/// The files to list, in their order, each with its wanted threads.
fn threads_by_file<'a>(
    open: &OpenReview,
    locator: &ThreadLocator,
    threads: Vec<&'a Thread>,
    detail: Detail,
    verdicts: &[FileVerdict],
    is_wanted: impl Fn(&Thread) -> bool,
) -> Vec<(RepoPath, Vec<&'a Thread>)> {
    let review = open.review();
    let change = locator.change();
    let mut by_path: BTreeMap<RepoPath, Vec<&Thread>> = BTreeMap::new();
    if detail == Detail::Full && !review.submissions.is_empty() {
        by_path.extend(change.files.iter().map(|file| (file.path.clone(), Vec::new())));
    }
    by_path.extend(verdicts.iter().map(|verdict| (verdict.path.clone(), Vec::new())));
    let mut on_review = Vec::new();
    for thread in threads {
        match locator.path(thread) {
            Some(path) if is_wanted(thread) => by_path.entry(path).or_default().push(thread),
            // A file that has ever had a comment is listed, even before the first submission.
            Some(path)
                if detail == Detail::Full
                    && change.file(&path).is_some()
                    && !thread.is_unaccepted() =>
            {
                by_path.entry(path).or_default();
            }
            None if is_wanted(thread) => on_review.push(thread),
            _ => {}
        }
    }

    let mut files: Vec<_> = by_path.into_iter().collect();
    files.sort_by_key(|(_, threads)| threads.is_empty());
    if !on_review.is_empty() {
        if files.is_empty() {
            files.push((any_file(open, locator), Vec::new()));
        }
        let (_, threads) = &mut files[0];
        threads.append(&mut on_review);
        threads.sort_by_key(|thread| (thread.comment.stamp.clock, thread.id()));
    }
    files
}

/// A file under which to list the threads on the review as a whole. One is needed even when all the
/// work was reverted, and the change has no files.
fn any_file(open: &OpenReview, locator: &ThreadLocator) -> RepoPath {
    if let Some(file) = locator.change().files.first() {
        return file.path.clone();
    }
    for snapshot in open.review().snapshots.iter().rev() {
        // Any name will do, so a snapshot that cannot be read is passed over.
        if let Ok(change) = open.workspace().store().changeset(snapshot)
            && let Some(file) = change.files.first()
        {
            return file.path.clone();
        }
    }
    ".".into()
}
