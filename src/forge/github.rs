//! GitHub, and GitHub Enterprise.

use std::{collections::BTreeMap, time::Duration};

use serde::Deserialize;
use serde_json::{Value, json};
use ureq::http::Method;

use super::{dialect::Dialect, http::Http, wire};
use crate::{
    error::{ErrorCode, Result},
    model::{
        Conversation, DiffLines, DiffPlace, ForgeComment, ForgeItemKind, ForgeUser, Oid,
        PendingReview, RepoPath, Side, Verdict,
    },
};

/// Only the GraphQL API tells whether a thread is resolved.
const THREADS_QUERY: &str =
    "query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { isResolved resolvedBy { login } comments(first: 1) { nodes { fullDatabaseId } } }
    }
  } }
}";
const MOST_THREAD_PAGES: usize = 200;

pub(super) struct GitHub;

#[derive(Deserialize)]
struct Review {
    #[serde(flatten)]
    comment: wire::Comment,
    state: String,
}

#[derive(Deserialize)]
struct InlineComment {
    #[serde(flatten)]
    comment: wire::Comment,
    pull_request_review_id: Option<u64>,
    in_reply_to_id: Option<u64>,
    path: String,
    /// The `original_` fields stay as they were written. The others move with each push.
    original_commit_id: Oid,
    original_line: Option<u32>,
    original_start_line: Option<u32>,
    side: Option<String>,
    start_side: Option<String>,
    subject_type: Option<String>,
}

impl InlineComment {
    fn place(&self) -> DiffPlace {
        let side = if self.side.as_deref() == Some("LEFT") { Side::Old } else { Side::New };
        // A range can start among the old lines and end among the new. Its end then stands for it.
        let start = self.original_start_line.filter(|_| self.start_side == self.side);
        let end = self.original_line.filter(|_| self.subject_type.as_deref() != Some("file"));
        DiffPlace {
            commit: self.original_commit_id,
            path: RepoPath::from_bytes(self.path.as_bytes()),
            lines: end.map(|end| DiffLines { side, start: start.unwrap_or(end), end }),
        }
    }
}

impl Dialect for GitHub {
    fn open_pulls_query(&self, owner: &str, branch: &str) -> String {
        let mut query = form_urlencoded::Serializer::new(String::new());
        query
            .append_pair("state", "open")
            .append_pair("head", &format!("{owner}:{branch}"))
            .finish()
    }

    fn conversation(&self, http: &Http, number: u64) -> Result<Conversation> {
        let plain: Vec<wire::Comment> =
            http.list(&http.in_repository(&format!("issues/{number}/comments")))?;
        // The comments come first, so that the review of each is among the reviews.
        let inline: Vec<InlineComment> =
            http.list(&http.in_repository(&format!("pulls/{number}/comments")))?;
        let reviews: Vec<Review> =
            http.list(&http.in_repository(&format!("pulls/{number}/reviews")))?;
        let resolvers = if inline.is_empty() { BTreeMap::new() } else { resolvers(http, number)? };

        let mut found = Conversation::default();
        found.comments.extend(plain.into_iter().map(|it| it.read(ForgeItemKind::Comment)));
        let mut verdicts = BTreeMap::new();
        for Review { comment, state } in reviews {
            let verdict = match state.as_str() {
                "PENDING" => {
                    let id = comment.id;
                    let login = comment.login();
                    found.pending.push(PendingReview { id, login, bodies: Vec::new() });
                    continue;
                }
                "APPROVED" => Verdict::Approve,
                "CHANGES_REQUESTED" => Verdict::RequestChanges,
                _ => Verdict::Comment,
            };
            verdicts.insert(comment.id, verdict);
            found.comments.push(ForgeComment { verdict, ..comment.read(ForgeItemKind::Review) });
        }
        for comment in inline {
            let verdict = match comment.pull_request_review_id.map(|id| verdicts.get(&id)) {
                // Its review is still a draft.
                Some(None) => continue,
                Some(Some(verdict)) => *verdict,
                None => Verdict::Comment,
            };
            let thread = comment.in_reply_to_id.unwrap_or(comment.comment.id);
            found.comments.push(ForgeComment {
                verdict,
                thread: Some(thread),
                place: Some(comment.place()),
                resolved_by: resolvers.get(&thread).cloned(),
                ..comment.comment.read(ForgeItemKind::Inline)
            });
        }
        Ok(found)
    }

    fn can_write(&self, http: &Http, login: &str) -> Result<bool> {
        let address = http.in_repository(&format!("collaborators/{login}/permission"));
        Ok(http.get_if_allowed::<wire::Permission>(&address)?.is_some_and(|it| it.can_write()))
    }

    fn inline_json(&self, place: &DiffPlace, body: &str) -> Value {
        let mut comment = json!({ "path": place.path, "body": body });
        if let Some(DiffLines { side, start, end }) = place.lines {
            let side = if side == Side::Old { "LEFT" } else { "RIGHT" };
            comment["line"] = json!(end);
            comment["side"] = json!(side);
            if start < end {
                comment["start_line"] = json!(start);
                comment["start_side"] = json!(side);
            }
        }
        comment
    }

    fn inline(&self, http: &Http, number: u64, place: &DiffPlace, body: &str) -> Result<()> {
        let mut comment = self.inline_json(place, body);
        comment["commit_id"] = json!(place.commit);
        let address = http.in_repository(&format!("pulls/{number}/comments"));
        http.send(Method::POST, &address, Some(&comment))
    }

    fn reply(&self, http: &Http, number: u64, to: &ForgeComment, body: &str) -> Result<()> {
        let address =
            http.in_repository(&format!("pulls/{number}/comments/{}/replies", to.item.id));
        http.send(Method::POST, &address, Some(&json!({ "body": body })))
    }

    fn change(
        &self,
        http: &Http,
        number: u64,
        comment: &ForgeComment,
        body: Option<&str>,
    ) -> Result<()> {
        let id = comment.item.id;
        let (method, path) = match comment.item.kind {
            ForgeItemKind::Comment => (Method::PATCH, format!("issues/comments/{id}")),
            ForgeItemKind::Inline => (Method::PATCH, format!("pulls/comments/{id}")),
            ForgeItemKind::Review => (Method::PUT, format!("pulls/{number}/reviews/{id}")),
        };
        match body {
            Some(body) => {
                http.send(method, &http.in_repository(&path), Some(&json!({ "body": body })))
            }
            None => http.send(Method::DELETE, &http.in_repository(&path), None),
        }
    }

    /// GitHub asks for this, to stay below its secondary rate limits.
    fn post_spacing(&self) -> Duration {
        Duration::from_secs(1)
    }
}

/// Who resolved each resolved thread, by the id of its first comment.
fn resolvers(http: &Http, number: u64) -> Result<BTreeMap<u64, ForgeUser>> {
    let site = &http.site;
    let api = site.api();
    let address = format!("{}/graphql", api.strip_suffix("/v3").unwrap_or(&api));
    let mut resolvers = BTreeMap::new();
    let mut after = Value::Null;
    for _ in 0..MOST_THREAD_PAGES {
        let variables =
            json!({ "owner": site.owner, "name": site.name, "number": number, "after": after });
        let answer: Value =
            http.post(&address, &json!({ "query": THREADS_QUERY, "variables": variables }))?;
        let threads = &answer["data"]["repository"]["pullRequest"]["reviewThreads"];
        // GraphQL reports a failure, even a rate limit, with the status 200 and no data.
        let Some(nodes) = threads["nodes"].as_array() else { break };
        for thread in nodes.iter().filter(|thread| thread["isResolved"] == true) {
            let first = thread["comments"]["nodes"][0]["fullDatabaseId"].as_str();
            if let Some(first) = first.and_then(|id| id.parse().ok()) {
                let user = serde_json::from_value(thread["resolvedBy"].clone()).ok();
                resolvers.insert(first, wire::user(user));
            }
        }
        if threads["pageInfo"]["hasNextPage"] != true {
            return Ok(resolvers);
        }
        after = threads["pageInfo"]["endCursor"].clone();
    }
    Err(ErrorCode::ForgeFailed.error(
        format!("{site} did not say which threads are resolved"),
        "Nothing is lost. Try again later with `suikou pr sync`.",
    ))
}
