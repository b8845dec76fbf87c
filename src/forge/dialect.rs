//! What differs between forges.

use std::time::Duration;

use serde_json::{Value, json};
use ureq::http::Method;

use super::http::Http;
use crate::{
    error::Result,
    model::{Conversation, DiffPlace, ForgeComment, Oid},
};

/// The requests that each forge takes in a form of its own. `number` is that of a pull request.
pub(super) trait Dialect {
    /// The query that lists the open pull requests, or at least those from this branch of `owner`'s.
    fn open_pulls_query(&self, owner: &str, branch: &str) -> String;

    /// Everything that is published, in any order, and the token's own pending review.
    fn conversation(&self, http: &Http, number: u64) -> Result<Conversation>;

    /// Whether someone other than the repository's owner can write to it. False if the forge will
    /// not tell this token.
    fn can_write(&self, http: &Http, login: &str) -> Result<bool>;

    /// Posts a review that only comments. Nobody can give a verdict on their own pull request, and an
    /// agent's is usually its reviewer's own.
    fn review(
        &self,
        http: &Http,
        number: u64,
        head: Oid,
        body: &str,
        comments: &[(DiffPlace, String)],
    ) -> Result<()> {
        let comments: Vec<_> =
            comments.iter().map(|(place, body)| self.inline_json(place, body)).collect();
        let review =
            json!({ "commit_id": head, "event": "COMMENT", "body": body, "comments": comments });
        http.send(
            Method::POST,
            &http.in_repository(&format!("pulls/{number}/reviews")),
            Some(&review),
        )
    }

    /// A new comment on lines, as a part of a review.
    fn inline_json(&self, place: &DiffPlace, body: &str) -> Value;

    fn inline(&self, http: &Http, number: u64, place: &DiffPlace, body: &str) -> Result<()>;

    fn reply(&self, http: &Http, number: u64, to: &ForgeComment, body: &str) -> Result<()>;

    /// Gives a comment another body. Without one, it deletes the comment.
    fn change(
        &self,
        http: &Http,
        number: u64,
        comment: &ForgeComment,
        body: Option<&str>,
    ) -> Result<()>;

    /// How long to wait between two requests that post.
    fn post_spacing(&self) -> Duration;
}
