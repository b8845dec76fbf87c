//! A review's files as they are now, for `review show` and `review files`.

use std::collections::HashSet;

use uuid::Uuid;

use crate::{
    error::Result,
    model::{FileChange, Guide, Rename, RepoPath, Review, Series},
    review::{
        content::{self, CurrentContent, ThreadLocator},
        open_review::OpenReview,
    },
};

pub struct Overview {
    pub content: CurrentContent,
    /// Sorted by path.
    pub files: Vec<FileOverview>,
}

impl Overview {
    /// The commits that hold the content.
    pub fn series(&self, review: &Review) -> Result<Series> {
        content::current_series(review, &self.content)
    }

    /// The guide, with the paths that its files have in the content.
    pub fn guide(&self, review: &Review) -> Option<Guide> {
        let guide = review.guide_in(review.latest_snapshot()?.record.id)?;
        Some(guide.with_paths(|path| Rename::forward(&self.content.moves, path).clone()))
    }
}

pub struct FileOverview {
    pub change: FileChange,
    /// `None` until the file has a published comment, or the review a submission.
    pub artifact_id: Option<Uuid>,
}

pub fn overview(open: &OpenReview) -> Result<Overview> {
    let workspace = open.workspace();
    let review = open.review();
    let content = content::current_or_warn(workspace, review)?;
    if let Some(file) = content.change.files.iter().find(|file| file.oversized) {
        workspace.env().warn(&format!(
            "{} is too large to read. Raise `file_bytes` under [limits] in suikou's config.toml to \
             review it.",
            file.path
        ));
    }

    let locator = ThreadLocator::for_current(workspace, review, &content);
    let threads = review.threads.iter().filter(|thread| !thread.is_unaccepted());
    let commented: HashSet<RepoPath> = threads.filter_map(|thread| locator.path(thread)).collect();
    let mut files = Vec::new();
    for change in content.change.files.iter().cloned() {
        let mut artifact_id = None;
        if !review.submissions.is_empty() || commented.contains(&change.path) {
            artifact_id = Some(content::artifact_id(review, &content, &change.path));
        }
        files.push(FileOverview { change, artifact_id });
    }
    Ok(Overview { content, files })
}
