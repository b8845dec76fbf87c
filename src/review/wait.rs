//! `wait`: blocks until there is a submission, or a question, that the agent has not had.

use schemars::JsonSchema;
use serde::Serialize;
use uuid::Uuid;

use super::{Critique, CritiqueOptions, Delivery, Env, Handle, WaitLimit, critique::Reason};
use crate::{
    error::Result,
    local::Waiting,
    model::{Delivered, Review, RoundScope},
};

#[derive(Clone, Debug, Default)]
pub struct WaitOptions {
    pub critique: CritiqueOptions,
    /// Return on a question too.
    pub questions: bool,
    /// Ignore the cursor, and return once `submission_version` exceeds this.
    pub after: Option<usize>,
    pub patience: WaitLimit,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Waited {
    Critique(Box<Critique>),
    Timeout(Timeout),
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Timeout {
    Timeout {
        submission_version: usize,
        #[serde(skip_serializing_if = "Option::is_none")]
        warning: Option<String>,
    },
}

impl Handle<'_> {
    pub fn wait(&mut self, options: &WaitOptions) -> Result<Delivery<Waited>> {
        self.refresh_or_warn()?;
        let warning = self.warn_of_blind_spot();
        if !self.env.dirs.is_serving() && !self.is_shared() {
            self.env.warn(&Env::not_running().message);
        }
        // Read once: calls that are blocked together must all wake, whichever marks first.
        let handed =
            if options.after.is_some() { Delivered::default() } else { self.cursor().handed() };
        let waiting = if options.questions { Waiting::ForAnything } else { Waiting::ForVerdict };
        let Some((reason, mut ids)) = self.block(&options.patience, waiting, |handle| {
            Ok(news(handle.review(), &handed, options))
        })?
        else {
            let submission_version = self.review().submissions.len();
            return Ok(Delivery::of_nothing(Waited::Timeout(Timeout::Timeout {
                submission_version,
                warning,
            })));
        };

        let is_usual =
            options.after.is_none() && matches!(options.critique.scope, RoundScope::Latest);
        let owed = if is_usual { self.review().undelivered_summaries(&handed) } else { Vec::new() };
        let present = self.present_or_warn()?;
        let critique = Critique {
            reason: Some(reason),
            warning: self.blind_spot(&present).inspect(|warning| self.env.warn(warning)),
            ..self.critique(&present, options.critique, &owed)
        };
        for comment in critique.artifacts.iter().flat_map(|artifact| &artifact.comments) {
            ids.extend(comment.replies.iter().map(|reply| reply.id.0).chain([comment.id.0]));
        }
        ids.retain(|_| options.after.is_none());
        Ok(Delivery { output: Waited::Critique(Box::new(critique)), ids, declined: false })
    }
}

/// Why to return, with the ids of what causes it.
fn news(review: &Review, handed: &Delivered, options: &WaitOptions) -> Option<(Reason, Vec<Uuid>)> {
    let submissions: Vec<_> =
        review.undelivered_submissions(handed).map(|submission| submission.id.0).collect();
    if submissions.len() > options.after.unwrap_or(0) {
        return Some((Reason::Submission, submissions));
    }
    let questions: Vec<_> =
        review.undelivered_questions(handed).map(|question| question.id.0).collect();
    (options.questions && !questions.is_empty()).then_some((Reason::Question, questions))
}
