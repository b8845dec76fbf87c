//! Verdicts on single files, at the paths that those files have in some later content.

use super::locator::ThreadLocator;
use crate::model::{Author, RepoPath, SubmissionId, SubmissionRecord, Verdict};

/// One reviewer's verdict on one file.
#[derive(Clone, Debug)]
pub struct FileVerdict {
    pub path: RepoPath,
    pub verdict: Verdict,
    pub author: Author,
    pub submission: SubmissionId,
}

/// The verdicts that `submissions` give on single files, in their order.
pub fn file_verdicts(
    locator: &ThreadLocator,
    submissions: &[&SubmissionRecord],
) -> Vec<FileVerdict> {
    let mut verdicts = Vec::new();
    for submission in submissions {
        for (path, verdict) in &submission.files {
            verdicts.push(FileVerdict {
                path: locator.follow(path, submission.snapshot),
                verdict: *verdict,
                author: submission.stamp.author.clone(),
                submission: submission.id,
            });
        }
    }
    verdicts
}
