//! The critique: what `export` and `wait` tell an agent.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use uuid::Uuid;

use super::{CurrentContent, Handle, Place, ThreadLocator};
use crate::{error::Result, model::*};

/// In a larger review, only files with comments come with their content.
const MOST_FILES_WITH_CONTENT: usize = 10;

#[derive(Clone, Copy, Debug, Default)]
pub struct CritiqueOptions {
    pub scope: RoundScope,
    /// Only the threads that the agent owes, and no content.
    pub brief: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Critique {
    pub review_id: ReviewId,
    pub name: String,
    pub project_id: ProjectId,
    /// The number of submissions. It only grows.
    pub submission_version: usize,
    /// The latest round with a submission, else 1.
    pub round: u32,
    pub verdict: Option<Verdict>,
    /// Whether the content as it is now is approved.
    pub approved: bool,
    /// Whether the latest submission was about a different change.
    pub stale: bool,
    /// Work that an approval does not cover.
    pub uncovered: Vec<RepoPath>,
    /// Why `wait` returned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
    /// Files with comments first, each group by path.
    pub artifacts: Vec<Artifact>,
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Submission,
    Question,
}

/// A file. Its `round`, `verdict`, `approved` and `approved_round` are always the review's.
#[derive(Serialize, JsonSchema)]
pub struct Artifact {
    pub artifact_id: Uuid,
    /// The file's path.
    pub title: RepoPath,
    pub round: u32,
    pub verdict: Option<Verdict>,
    pub approved: bool,
    pub approved_round: Option<u32>,
    /// This file's own verdict in the latest submission.
    pub file_verdict: Option<Verdict>,
    pub comments: Vec<Comment>,
    /// Absent under `--brief`. Null for a file that is gone, binary or oversized, and in a review
    /// of more than ten files, for one without comments.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<Option<String>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CommentScope {
    Review,
    Artifact,
    Located,
}

#[derive(Serialize, JsonSchema)]
pub struct Comment {
    pub id: MessageId,
    pub scope: CommentScope,
    pub critique_type: CritiqueType,
    /// Empty if the comment was deleted and only its replies remain.
    pub body: String,
    /// The lines in the present text. If `outdated`, those that replaced the quote.
    pub anchor: Option<Anchor>,
    pub original_round: u32,
    pub resolved_round: Option<u32>,
    pub resolved: bool,
    pub outdated: bool,
    pub line_anchor: bool,
    pub author: Role,
    pub author_name: String,
    /// Whether no person's message awaits the agent.
    pub answered: bool,
    pub deleted: bool,
    pub replies: Vec<Reply>,
}

#[derive(Serialize, JsonSchema)]
pub struct Reply {
    pub id: MessageId,
    pub author: Role,
    pub author_name: String,
    pub body: String,
}

impl Handle<'_> {
    pub fn export(&self, options: CritiqueOptions) -> Result<Critique> {
        Ok(self.critique(&self.present_or_warn()?, options, &[]))
    }

    /// `owed` are threads that the agent gets whatever the options say, unless the work is approved.
    pub(super) fn critique(
        &self,
        present: &CurrentContent,
        options: CritiqueOptions,
        owed: &[MessageId],
    ) -> Critique {
        let review = self.review();
        let (standing, locator) =
            (self.standing(present), ThreadLocator::for_present(self, present));
        let round = review.submitted_round();
        let file_verdicts: BTreeMap<_, _> = (review.submissions.last().into_iter())
            .flat_map(|latest| {
                latest
                    .files
                    .iter()
                    .map(|(path, verdict)| (locator.follow(path, latest.snapshot), *verdict))
            })
            .collect();
        let artifact = |(path, comments): (RepoPath, Vec<Comment>)| {
            let has_content =
                !comments.is_empty() || present.change.files.len() <= MOST_FILES_WITH_CONTENT;
            let text =
                || self.text(locator.entry(&path, Side::New).filter(|_| has_content)?).ok()?;
            Artifact {
                artifact_id: self.artifact_id(present, &path),
                round,
                verdict: standing.verdict,
                approved: standing.approved,
                approved_round: standing.approved_round,
                file_verdict: file_verdicts.get(&path).copied(),
                comments,
                content: (!options.brief).then(|| text().map(|text| text.as_str().to_owned())),
                title: path,
            }
        };
        Critique {
            review_id: review.id,
            name: review.name.clone(),
            project_id: self.project().id,
            submission_version: review.submissions.len(),
            round,
            verdict: standing.verdict,
            approved: standing.approved,
            stale: standing.stale,
            uncovered: present.change.uncovered(),
            reason: None,
            warning: present.outgrown_warning(),
            artifacts: self
                .comments_by_file(
                    present,
                    &locator,
                    options,
                    if standing.approved { &[] } else { owed },
                )
                .into_iter()
                .map(artifact)
                .collect(),
        }
    }

    fn comments_by_file(
        &self,
        present: &CurrentContent,
        locator: &ThreadLocator,
        options: CritiqueOptions,
        owed: &[MessageId],
    ) -> Vec<(RepoPath, Vec<Comment>)> {
        let review = self.review();
        // Each comment with its index among the threads, which is the order written.
        let mut files: BTreeMap<RepoPath, Vec<(usize, Comment)>> = BTreeMap::new();
        let mut general = Vec::new();
        if !options.brief && !review.submissions.is_empty() {
            files.extend(present.change.files.iter().map(|file| (file.path.clone(), Vec::new())));
        }
        for (index, thread) in review.threads.iter().enumerate() {
            let wanted = owed.contains(&thread.id())
                || (options.scope.includes(review, thread) && (!options.brief || thread.is_owed()));
            match locator.path(thread) {
                Some(path) if review.source.deselects(&path) => {}
                Some(path) if wanted => files
                    .entry(path)
                    .or_default()
                    .push((index, comment(thread, &locator.place(thread)))),
                Some(path) if !options.brief && present.change.file(&path).is_some() => {
                    _ = files.entry(path).or_default()
                }
                None if wanted => general.push((index, comment(thread, &locator.place(thread)))),
                _ => {}
            }
        }
        let mut files: Vec<_> = files.into_iter().collect();
        files.sort_by_key(|(_, comments)| comments.is_empty());
        if !general.is_empty() {
            if files.is_empty() {
                files.push((self.first_file(present), Vec::new()));
            }
            files[0].1.append(&mut general);
            files[0].1.sort_by_key(|(index, _)| *index);
        }
        files
            .into_iter()
            .map(|(path, comments)| {
                (path, comments.into_iter().map(|(_, comment)| comment).collect())
            })
            .collect()
    }

    /// Comments on the review need a file to ride on, even when all the work was reverted.
    fn first_file(&self, present: &CurrentContent) -> RepoPath {
        let earlier = self
            .review()
            .snapshots
            .iter()
            .rev()
            .filter_map(|snapshot| self.changeset(snapshot).ok());
        let mut changes = std::iter::once(present.change.clone()).chain(earlier);
        changes
            .find_map(|change| Some(change.files.first()?.path.clone()))
            .unwrap_or_else(|| ".".into())
    }
}

fn comment(thread: &Thread, place: &Place) -> Comment {
    let anchor = thread.target.anchor().zip(place.position);
    let reply = |reply: &Message| Reply {
        id: reply.id,
        author: reply.stamp.author.role,
        author_name: reply.stamp.author.name.clone(),
        body: reply.body.clone(),
    };
    Comment {
        id: thread.id(),
        scope: match thread.target {
            Target::Review => CommentScope::Review,
            Target::File { .. } => CommentScope::Artifact,
            Target::Located { .. } => CommentScope::Located,
        },
        critique_type: thread.critique_type,
        body: thread.comment.body.clone(),
        anchor: anchor.map(|(anchor, at)| Anchor {
            start_line: at.start,
            end_line: at.end,
            ..anchor.clone()
        }),
        original_round: thread.comment.round,
        resolved_round: thread.resolution.as_ref().map(|resolution| resolution.round),
        resolved: !thread.is_open(),
        outdated: place.is_outdated(),
        line_anchor: anchor.is_some() && !place.is_outdated(),
        author: thread.comment.stamp.author.role,
        author_name: thread.comment.stamp.author.name.clone(),
        answered: thread.is_answered(),
        deleted: thread.comment.deleted,
        replies: thread.replies.iter().map(reply).collect(),
    }
}
