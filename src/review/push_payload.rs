//! What an agent pushes into a worktree review: replies, and notes of its own. All or nothing.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Env, Handle, Scope, ThreadLocator,
    events::LineRange,
    place::{anchor, file_in},
    reply::{add_reply, already_said},
};
use crate::{
    error::{Atom, Error, Result},
    git::Repo,
    model::*,
    store::Transaction,
};

/// The file given to `review --push`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct PushPayload {
    /// Answers in existing threads.
    replies: Option<Vec<PushedReply>>,
    /// New threads, which are notes marked as the agent's.
    comments: Option<Vec<PushedComment>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct PushedReply {
    thread_id: String,
    body: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct PushedComment {
    file: RepoPath,
    /// Without it, the note is on the whole file.
    range: Option<LineRange>,
    side: Option<Side>,
    body: String,
}

/// Names the item at fault. A limit keeps its own atom.
fn at(item: String) -> impl FnOnce(Error) -> Error {
    move |error| {
        let atom = if error.atom == Atom::TooLarge { error.atom } else { Atom::InvalidPayload };
        atom.error(
            format!("{item}: {}", error.message),
            format!("{} Nothing was written.", error.hint),
        )
    }
}

impl PushPayload {
    pub fn parse(env: &Env, bytes: &[u8]) -> Result<Self> {
        let text = decode_input(bytes, "The file").map_err(at("payload".to_owned()))?;
        let mut unknown = Vec::new();
        let payload: Self = parse_json(text.as_bytes(), "payload", &mut |key| unknown.push(key))?;
        // With a misspelt key, all that the agent wrote would vanish without a word.
        if let Some(key) =
            unknown.first().filter(|_| payload.replies.is_none() && payload.comments.is_none())
        {
            return Err(Atom::InvalidPayload
                .error(format!("{key}: unknown key"), "A payload has `replies` and `comments`."));
        }
        unknown.iter().take(5).for_each(|key| {
            env.warn(&format!("The payload has the unknown key `{key}`, which is ignored."))
        });
        Ok(payload)
    }

    /// The replies by thread, each thread's in order.
    fn replies<'a>(
        &self,
        env: &Env,
        review: Option<&'a Review>,
    ) -> Result<Vec<(&'a Thread, Vec<Body>)>> {
        let mut threads: BTreeMap<MessageId, (&Thread, Vec<Body>)> = BTreeMap::new();
        for (index, reply) in self.replies.iter().flatten().enumerate() {
            let query = IdQuery::new(&reply.thread_id);
            let mut found = review
                .iter()
                .flat_map(|review| &review.threads)
                .filter(|thread| query.matches(thread.id().0));
            let (Some(thread), None) = (found.next(), found.next()) else {
                let error = Atom::CommentNotFound.error(
                    format!("No thread {query} in this review"),
                    "Use the `threadId` of an event.",
                );
                return Err(at(format!("replies[{index}].threadId"))(error));
            };
            let body = Body::new(&reply.body, env.config.limits.comment_bytes)
                .map_err(at(format!("replies[{index}].body")))?;
            let (_, bodies) = threads.entry(thread.id()).or_insert((thread, Vec::new()));
            bodies.extend((bodies.last() != Some(&body)).then_some(body));
        }
        Ok(threads.into_values().collect())
    }

    fn comments(&self, env: &Env, repo: &Repo, change: &Changeset) -> Result<Vec<(Target, Body)>> {
        let check = |(index, comment): (usize, &PushedComment)| {
            let item = |key: &str| at(format!("comments[{index}].{key}"));
            let path = comment.file.to_string();
            let path = RepoPath::from(path.strip_prefix("./").unwrap_or(&path));
            file_in(change, &path).map_err(item("file"))?;
            let target = match comment.range {
                Some(range) => {
                    let lines = (range.start_line, range.end_line);
                    Target::Located {
                        anchor: anchor(repo, change, &path, comment.side, lines)
                            .map_err(item("range"))?,
                        path,
                    }
                }
                None => Target::File { path },
            };
            Ok((
                target,
                Body::new(&comment.body, env.config.limits.comment_bytes).map_err(item("body"))?,
            ))
        };
        self.comments.iter().flatten().enumerate().map(check).collect()
    }
}

impl Env {
    /// Applies the payload in one commit, together with a snapshot for its comments to stand on.
    pub fn apply_payload(&self, repo: &Repo, scope: &Scope, payload: &PushPayload) -> Result<()> {
        let mut handle = match self.find_worktree_review(repo)? {
            Some(handle) => handle,
            None => {
                payload.replies(self, None)?;
                payload.comments(self, repo, &self.read_new(repo, &scope.source(repo, None)?)?)?;
                self.worktree_review(repo.reopen()?, scope, Role::Agent)?.0
            }
        };
        handle.write(Role::Agent, |handle, transaction, _| handle.add_payload(transaction, payload))
    }
}

impl Handle<'_> {
    fn add_payload(&self, transaction: &mut Transaction, payload: &PushPayload) -> Result<()> {
        let (review, present) = (self.review(), self.present_or_warn()?);
        let replies = payload.replies(self.env, Some(review))?;
        let comments = payload.comments(self.env, &self.repo, &present.change)?;
        let snapshot = self.snapshot_in(transaction, &present)?;
        let (round, handed) = (transaction.review().round(), self.cursor().handed());

        let mut added = 0;
        for (thread, bodies) in &replies {
            let bodies: Vec<_> = bodies.iter().collect();
            let said = (1..=bodies.len())
                .rev()
                .find(|count| already_said(thread, &bodies[..*count]).is_some())
                .unwrap_or(0);
            for body in &bodies[said..] {
                add_reply(transaction, thread, &handed, round, body)?;
                added += 1;
            }
        }
        let locator = ThreadLocator::for_present(self, &present);
        let own = review
            .threads
            .iter()
            .filter(|thread| thread.is_open() && !thread.comment.is_from_person());
        let mut open: Vec<_> = own
            .flat_map(|thread| {
                [thread.target.clone(), locator.target(thread)]
                    .map(|target| (target, thread.comment.body.clone()))
            })
            .collect();
        for (target, body) in comments {
            let (id, body) = (transaction.message_id(), String::from(body));
            if !open.iter().any(|known| (&known.0, &known.1) == (&target, &body)) {
                open.push((target.clone(), body.clone()));
                let (critique_type, stamp) = (CritiqueType::Note, transaction.stamp());
                transaction.add_comment(CommentRecord {
                    id,
                    round,
                    snapshot,
                    target,
                    critique_type,
                    body,
                    sent: Sent::Now,
                    stamp,
                })?;
                added += 1;
            }
        }
        if added > 0 {
            transaction.describe(format!("Push {} from the agent", count(added, "message")));
        }
        Ok(())
    }
}
