//! A person's comments and replies: drafting, publishing, editing and deleting them.

use super::{
    Reviewer,
    actions::{NewComment, Send},
};
use crate::{
    error::{Atom, Result},
    local::{Draft, DraftPlace},
    model::*,
    review::{
        Handle, ThreadLocator,
        locate::comment_not_found,
        place::{anchor, file_in},
    },
    store::Transaction,
};

impl Handle<'_> {
    pub(super) fn body(&self, text: &str) -> Result<String> {
        Body::new(text, self.env.config.limits.comment_bytes).map(String::from)
    }

    pub(super) fn comment(&mut self, comment: &NewComment) -> Result<MessageId> {
        let usual = if comment.send == Send::Ask {
            CritiqueType::NeedsAnswer
        } else {
            CritiqueType::FixRequired
        };
        let (snapshot, target) = self.target(comment)?;
        let place = DraftPlace::Comment {
            snapshot,
            target,
            critique_type: comment.critique_type.unwrap_or(usual),
        };
        self.send(&self.desk().draft(self.body(&comment.body)?, place), comment.send)
    }

    pub(super) fn answer(
        &mut self,
        comment: MessageId,
        body: &str,
        send: Send,
    ) -> Result<MessageId> {
        self.send(&self.desk().draft(self.body(body)?, DraftPlace::Reply { comment }), send)
    }

    fn target(&self, comment: &NewComment) -> Result<(SnapshotId, Target)> {
        let snapshot = self.snapshot(comment.snapshot)?;
        let (id, change) = (snapshot.record.id, self.changeset(snapshot)?);
        let incomplete = |missing: &str| {
            Atom::InvalidPayload.error(
                format!("A comment on lines needs `{missing}`"),
                "Add it, or leave the lines out.",
            )
        };
        let (path, lines) = match (comment.path.clone(), comment.start_line, comment.end_line) {
            (None, None, None) => return Ok((id, Target::Review)),
            (None, ..) => return Err(incomplete("path")),
            (_, None, Some(_)) => return Err(incomplete("start_line")),
            (Some(path), start, end) => (path, start.map(|start| (start, end.unwrap_or(start)))),
        };
        // A comparison also shows text, and whole files, that only the earlier snapshot has.
        if let Some(since) = comment
            .since
            .filter(|_| comment.side == Some(Side::Old) || change.file(&path).is_none())
        {
            return self.target_in_comparison(
                self.snapshot(Some(since))?,
                snapshot,
                &path,
                lines.map(|lines| (comment.side.unwrap_or_default(), lines)),
            );
        }
        file_in(&change, &path)?;
        Ok(match lines {
            Some(lines) => (
                id,
                Target::Located {
                    anchor: anchor(&self.repo, &change, &path, comment.side, lines)?,
                    path,
                },
            ),
            None => (id, Target::File { path }),
        })
    }

    /// Anchors lines of a comparison in a stored file that has them: its own text may be a replay.
    fn target_in_comparison(
        &self,
        earlier: &Snapshot,
        later: &Snapshot,
        path: &RepoPath,
        lines: Option<(Side, (u32, u32))>,
    ) -> Result<(SnapshotId, Target)> {
        let (then, now) = (self.changeset(earlier)?, self.changeset(later)?);
        let locator = ThreadLocator::for_snapshot(self, later)?;
        let compared = Changeset {
            files: self.compare(earlier, &locator, Some(path))?.files,
            ..Changeset::default()
        };
        let file = file_in(&compared, path).or_else(|_| file_in(&now, path))?;
        let old_path = self.review().follow(path, later.record.id, earlier.record.id);
        let old_path = then
            .file(&old_path)
            .or(then.file(file.base_path()))
            .map_or(old_path, |file| file.path.clone());
        let Some((side, (start, end))) = lines else {
            return Ok((earlier.record.id, Target::File { path: old_path }));
        };
        // A file that did not change between the rounds is shown with its new text on both sides.
        let shown = if compared.files.is_empty() { file.new } else { file.side(side) };
        let homes = [
            (later, &now, path, Side::New),
            (later, &now, path, Side::Old),
            (earlier, &then, &old_path, Side::New),
            (earlier, &then, &old_path, Side::Old),
        ];
        for (snapshot, change, path, side) in homes {
            let stored = change.file(path).and_then(|file| file.side(side));
            let found = shown
                .zip(stored)
                .and_then(|(shown, stored)| locator.tracker(shown, stored))
                .map(|tracker| tracker.follow(start, end));
            if let Some(at) = found.filter(|at| !at.outdated) {
                let anchor = anchor(&self.repo, change, path, Some(side), (at.start, at.end))?;
                return Ok((snapshot.record.id, Target::Located { path: path.clone(), anchor }));
            }
        }
        Err(Atom::InvalidRange.error(
            "Those lines stand together in no round of this review",
            "Choose fewer lines, or lines on the new side.",
        ))
    }

    fn send(&mut self, draft: &Draft, send: Send) -> Result<MessageId> {
        let sent = if send == Send::Ask { Sent::Ask } else { Sent::Now };
        let parent = self.write(Role::Human, |handle, transaction, _| {
            let reviewer = Reviewer::of(handle);
            let parent = reviewer.draft(draft.thread());
            if draft.thread() != draft.id
                && parent.is_none_or(|parent| parent.thread() != parent.id)
            {
                handle
                    .review()
                    .thread(draft.thread())
                    .ok_or_else(|| comment_not_found(draft.thread()))?;
            }
            if send == Send::Draft {
                return handle.desk().save(draft).map(|()| None);
            }
            let round = match draft.place {
                DraftPlace::Comment { snapshot, .. } => {
                    handle.review().round_for(&reviewer.author, handle.review().snapshot(snapshot))
                }
                DraftPlace::Reply { .. } => handle.round_for(&reviewer),
            };
            // A reply makes no sense without the comment that it answers.
            parent.map(|parent| publish(transaction, parent, round, Sent::Now)).transpose()?;
            transaction.describe(format!(
                "{}: {}",
                if sent == Sent::Ask { "Ask" } else { "Comment" },
                shorten(&draft.body, 60)
            ));
            publish(transaction, draft, round, sent).map(|()| parent.map(|parent| parent.id))
        })?;
        parent.map(|parent| self.desk().discard(parent));
        Ok(draft.id)
    }

    /// Gives a message another body, or with none, deletes it.
    pub(super) fn amend(&mut self, id: MessageId, body: Option<&str>) -> Result<()> {
        let body = body.map(|body| self.body(body)).transpose()?;
        self.write(Role::Human, |handle, transaction, _| {
            let (reviewer, desk) = (Reviewer::of(handle), handle.desk());
            match (reviewer.draft(id).cloned(), &body) {
                (Some(mut draft), Some(body)) => {
                    draft.body.clone_from(body);
                    return desk.save(&draft);
                }
                (Some(_), None) => {
                    let mut doomed = reviewer
                        .drafts
                        .iter()
                        .rev()
                        .filter(|draft| draft.id == id || draft.thread() == id);
                    return doomed.try_for_each(|draft| desk.discard(draft.id));
                }
                (None, _) => {}
            }
            let message = handle.review().message(id).ok_or_else(|| comment_not_found(id))?;
            if !message.stamp.author.is(&reviewer.author) {
                return Err(Atom::NotAuthor.error(
                    "Only its author can edit or delete a message",
                    "Reply to it instead.",
                ));
            }
            let (subject, change) = match &body {
                Some(body) if *body == message.body => return Ok(()),
                Some(body) => ("Edit a message", Change::Edit { message: id, body: body.clone() }),
                None => ("Delete a message", Change::Delete { message: id }),
            };
            transaction.describe(subject);
            transaction.add_change(handle.round_for(&reviewer), change)
        })
    }
}

pub(super) fn publish(
    transaction: &mut Transaction,
    draft: &Draft,
    round: u32,
    sent: Sent,
) -> Result<()> {
    let (id, body, stamp) = (draft.id, draft.body.clone(), transaction.stamp());
    match draft.place.clone() {
        DraftPlace::Comment { snapshot, target, critique_type } => {
            transaction.add_comment(CommentRecord {
                id,
                round,
                snapshot,
                target,
                critique_type,
                body,
                sent,
                stamp,
            })
        }
        DraftPlace::Reply { comment } => transaction.add_reply(ReplyRecord {
            id,
            comment,
            round,
            body,
            sent,
            answers: Vec::new(),
            stamp,
        }),
    }
}
