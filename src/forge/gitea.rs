//! Gitea, and Forgejo.
//!
//! These have no replies: the comments at one line are a thread. Nor do they have ranges of lines.

use std::{collections::BTreeMap, time::Duration};

use chrono::{DateTime, Utc};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};
use ureq::http::Method;

use super::{dialect::Dialect, http::Http, wire};
use crate::{
    error::{ErrorCode, Result},
    model::{
        Conversation, DiffLines, DiffPlace, ForgeComment, ForgeItemKind, Oid, PendingReview,
        RepoPath, Side, Verdict,
    },
};

/// The status with which Gitea refuses to list the teams of a person's repository.
const NOT_AN_ORGANISATION: u16 = 405;

pub(super) struct Gitea;

#[derive(Deserialize)]
struct Review {
    #[serde(flatten)]
    comment: wire::Comment,
    state: String,
    dismissed: bool,
    comments_count: u32,
    /// The head at the time. It is empty in a request for a review.
    commit_id: String,
}

/// Its own `commit_id` is that which last changed its line, so the review's is used.
#[derive(Deserialize)]
struct InlineComment {
    #[serde(flatten)]
    comment: wire::Comment,
    path: String,
    /// The line on the new side, or else 0.
    position: u64,
    /// The line on the old side, or else 0.
    original_position: u64,
    resolver: Option<wire::User>,
}

/// An entry of a pull request's timeline.
#[derive(Deserialize)]
struct Event {
    #[serde(rename = "type")]
    kind: String,
    review_id: u64,
    body: String,
    updated_at: DateTime<Utc>,
}

#[derive(Deserialize)]
struct Team {
    id: u64,
    permission: String,
    units_map: Option<BTreeMap<String, String>>,
}

impl Team {
    fn can_write_code(&self) -> bool {
        let of_code = self.units_map.as_ref().and_then(|units| units.get("repo.code"));
        matches!(self.permission.as_str(), "admin" | "owner")
            || of_code.is_some_and(|access| access == "write")
    }
}

impl Dialect for Gitea {
    fn open_pulls_query(&self, _owner: &str, _branch: &str) -> String {
        "state=open".to_owned()
    }

    fn conversation(&self, http: &Http, number: u64) -> Result<Conversation> {
        // Of all the lists, only that of the reviews has pages.
        let plain: Vec<wire::Comment> =
            http.get(&http.in_repository(&format!("issues/{number}/comments")))?;
        let reviews: Vec<Review> =
            http.list(&http.in_repository(&format!("pulls/{number}/reviews")))?;

        let mut timeline: Vec<Event> = Vec::new();
        if !reviews.is_empty() {
            timeline = http.get(&http.in_repository(&format!("issues/{number}/timeline")))?;
        }

        let mut found = Conversation::default();
        found.comments.extend(plain.into_iter().map(|it| it.read(ForgeItemKind::Comment)));
        let mut inline = Vec::new();
        for review in reviews {
            let id = review.comment.id;
            let mut comments: Vec<InlineComment> = Vec::new();
            if review.comments_count > 0 {
                let path = format!("pulls/{number}/reviews/{id}/comments");
                comments = http.get(&http.in_repository(&path))?;
            }
            let verdict = match review.state.as_str() {
                "PENDING" => {
                    let bodies = comments.into_iter().filter_map(|it| it.comment.body).collect();
                    found.pending.push(PendingReview { id, login: review.comment.login(), bodies });
                    continue;
                }
                "APPROVED" if !review.dismissed => Verdict::Approve,
                "REQUEST_CHANGES" if !review.dismissed => Verdict::RequestChanges,
                _ => Verdict::Comment,
            };
            let summary = ForgeComment { verdict, ..review.comment.read(ForgeItemKind::Review) };
            let commit = review.commit_id.parse().ok();
            inline.extend(comments.into_iter().map(|it| read_inline(it, &summary, commit)));
            found.comments.extend(as_it_reads_now(summary, &timeline));
        }
        join_threads(&mut inline);
        found.comments.append(&mut inline);
        Ok(found)
    }

    /// Only an administrator of the repository may ask about someone else, and the answer can leave
    /// out what a team may do with the code. So this goes on to two lists that anyone may ask for.
    fn can_write(&self, http: &Http, login: &str) -> Result<bool> {
        let address = http.in_repository(&format!("collaborators/{login}/permission"));
        if http.get_if_allowed::<wire::Permission>(&address)?.is_some_and(|it| it.can_write()) {
            return Ok(true);
        }
        let assignees: Option<Vec<wire::User>> =
            http.get_if_allowed(&http.in_repository("assignees"))?;
        if !assignees.unwrap_or_default().iter().any(|user| user.login == login) {
            return Ok(false);
        }
        // In a person's repository, only those who can write can be assigned. In an organisation's,
        // so can the members of a team that only reads.
        let address = http.in_repository("teams");
        let Some(teams) = http.get_if_allowed::<Vec<Team>>(&address)? else {
            return Ok(http.status_of(&address)? == NOT_AN_ORGANISATION);
        };
        for team in teams.iter().filter(|team| team.can_write_code()) {
            let member = format!("{}/teams/{}/members/{login}", http.site.api(), team.id);
            if http.get_if_allowed::<IgnoredAny>(&member)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn inline_json(&self, place: &DiffPlace, body: &str) -> Value {
        let mut comment = json!({ "path": place.path, "body": body });
        if let Some(DiffLines { side, start, end }) = place.lines {
            comment[if side == Side::Old { "old_position" } else { "new_position" }] = json!(end);
            if start < end {
                comment["body"] = json!(format!("{body}\n\n(On lines {start}–{end}.)"));
            }
        }
        comment
    }

    fn inline(&self, http: &Http, number: u64, place: &DiffPlace, body: &str) -> Result<()> {
        self.review(http, number, place.commit, "", &[(place.clone(), body.to_owned())])
    }

    fn reply(&self, http: &Http, number: u64, to: &ForgeComment, body: &str) -> Result<()> {
        let place = to.place.as_ref().expect("only a comment with a place has a thread");
        self.inline(http, number, place, body)
    }

    fn change(
        &self,
        http: &Http,
        _number: u64,
        comment: &ForgeComment,
        body: Option<&str>,
    ) -> Result<()> {
        // A review's summary is shown by a comment, whose id is only in the review's address.
        let id = match comment.item.kind {
            ForgeItemKind::Review => {
                let id =
                    comment.url.rsplit_once("#issuecomment-").and_then(|(_, id)| id.parse().ok());
                id.ok_or_else(|| {
                    let message = format!("{} cannot edit the summary of a review", http.site);
                    ErrorCode::ForgeRefused.error(message, "Edit it on the pull request.")
                })?
            }
            ForgeItemKind::Comment | ForgeItemKind::Inline => comment.item.id,
        };
        let address = http.in_repository(&format!("issues/comments/{id}"));
        match body {
            Some(body) => http.send(Method::PATCH, &address, Some(&json!({ "body": body }))),
            None => http.send(Method::DELETE, &address, None),
        }
    }

    fn post_spacing(&self) -> Duration {
        Duration::ZERO
    }
}

/// A review keeps the summary that it was submitted with. Edits go to the comment that shows it, and
/// once that is deleted, the review has no address.
fn as_it_reads_now(summary: ForgeComment, timeline: &[Event]) -> Option<ForgeComment> {
    if summary.url.is_empty() {
        return None;
    }
    let shows_it = |event: &&Event| event.kind == "review" && event.review_id == summary.item.id;
    Some(match timeline.iter().find(shows_it) {
        Some(event) => {
            ForgeComment { body: event.body.clone(), updated: event.updated_at, ..summary }
        }
        None => summary,
    })
}

fn read_inline(inline: InlineComment, review: &ForgeComment, commit: Option<Oid>) -> ForgeComment {
    let (side, line) = match inline.position {
        0 => (Side::Old, inline.original_position),
        line => (Side::New, line),
    };
    let line = u32::try_from(line).ok().filter(|line| *line > 0);
    let lines = line.map(|line| DiffLines { side, start: line, end: line });
    let path = RepoPath::from_bytes(inline.path);
    let comment = inline.comment.read(ForgeItemKind::Inline);
    // A later reply is filed under the review that it answers, and has no part in its verdict.
    let is_part_of_review = comment.user == review.user && comment.created <= review.updated;
    ForgeComment {
        verdict: if is_part_of_review { review.verdict } else { Verdict::Comment },
        place: commit.map(|commit| DiffPlace { commit, path, lines }),
        resolved_by: inline.resolver.map(|user| wire::user(Some(user))),
        ..comment
    }
}

/// Makes one thread of the comments at each place. Its first comment says whether it is resolved.
fn join_threads(comments: &mut [ForgeComment]) {
    comments.sort_by_key(|comment| comment.item.id);
    for index in 0..comments.len() {
        let Some(place) = &comments[index].place else { continue };
        let first = comments.iter().find(|other| other.place.as_ref() == Some(place));
        let first = first.unwrap_or(&comments[index]);
        let thread = first.item.id;
        let resolved_by = first.resolved_by.clone();
        comments[index].thread = Some(thread);
        comments[index].resolved_by = resolved_by;
    }
}
