//! The tools that explain a change, read it, and leave findings on it.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::pictures::{self, GivenPicture};
use crate::{
    error::{ErrorCode, Result},
    model::{Body, CritiqueType, Guide, IdQuery, RepoPath, Side, parse_lines},
    output::{Annotated, Done, Outline, Patch, PatchPage, Shown},
    review::{
        Env,
        agent::{self, Finding, Report},
        content::{self, Part},
        lifecycle, view,
    },
};

#[derive(Deserialize, JsonSchema)]
pub struct Describe {
    review_id: String,
    /// What you changed and why, in Markdown.
    #[serde(alias = "body")]
    description: Option<String>,
    /// Pictures to show under the description, such as before and after.
    attachments: Option<Vec<GivenPicture>>,
    /// The order to read the files in.
    guide: Option<Guide>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Annotate {
    review_id: String,
    /// The file, relative to the root.
    path: Option<RepoPath>,
    /// A line such as "12", or a range such as "12-14". By default, the whole file.
    line: Option<Lines>,
    side: Option<Side>,
    /// What it asks of the author once a person accepts it. By default, `fix_required`.
    #[serde(rename = "type")]
    critique_type: Option<CritiqueType>,
    /// What you found, in Markdown.
    body: Option<String>,
    /// In place of all the above, a linter's whole report in SARIF.
    sarif: Option<Map<String, Value>>,
    /// Your name, which the reviewer is shown.
    #[serde(rename = "as")]
    agent: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum Lines {
    One(u32),
    Range(String),
}

#[derive(Deserialize, JsonSchema)]
pub struct Show {
    review_id: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Diff {
    review_id: String,
    /// Only this commit, by the start of its id, or "uncommitted".
    commit: Option<String>,
    /// Only the author's changes after this round's submission.
    since: Option<u32>,
    /// Which page of the patch. By default, 1.
    page: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
pub struct AskOutline {
    review_id: String,
    /// Only the author's changes after this round's submission.
    since: Option<u32>,
}

pub fn describe(env: &Env, input: Describe) -> Result<Done> {
    let mut open = lifecycle::open(env, &IdQuery::new(&input.review_id))?;
    if input.description.is_none() && input.guide.is_none() {
        let hint = "Give `description`, `guide` or both.";
        return Err(ErrorCode::InvalidPayload.error("There is nothing to write", hint));
    }
    if input.description.is_none() && input.attachments.as_ref().is_some_and(|all| !all.is_empty())
    {
        let message = "Pictures are a part of the description";
        return Err(ErrorCode::InvalidPayload.error(message, "Give `description` too."));
    }
    let with_pictures = |text: String| pictures::body_with(env, &text, input.attachments);
    let description = input.description.map(with_pictures).transpose()?;
    agent::describe(&mut open, description.as_ref(), input.guide.as_ref())?;
    Ok(Done {})
}

pub fn annotate(env: &Env, input: Annotate) -> Result<Annotated> {
    let env = env.as_agent(input.agent.as_deref())?;
    let mut open = lifecycle::open(&env, &IdQuery::new(&input.review_id))?;
    let (path, body) = match (input.sarif, input.path, input.body) {
        (None, Some(path), Some(body)) => (path, body),
        (Some(sarif), None, None) => {
            let report = Value::Object(sarif).to_string();
            return Ok(agent::import_sarif(&mut open, &Report::parse(&report)?, &[])?.into());
        }
        _ => {
            let message = "A finding needs `path` and `body`, or else `sarif` alone";
            return Err(ErrorCode::InvalidPayload.error(message, "Give one or the other."));
        }
    };
    let lines = match input.line {
        None => None,
        Some(Lines::One(line)) => Some(line..=line),
        Some(Lines::Range(text)) => Some(parse_lines(&text).map_err(|hint| {
            ErrorCode::InvalidRange.error(format!("line: {hint}"), "Or leave it out.")
        })?),
    };
    let finding = Finding {
        path: path.tidied(),
        lines: lines.map(Into::into),
        side: input.side,
        critique_type: input.critique_type.unwrap_or(CritiqueType::FixRequired),
        body: Body::new(&body, env.config.limits.comment_bytes)?,
        tool: None,
    };
    Ok(agent::annotate(&mut open, &finding)?.into())
}

pub fn show(env: &Env, input: Show) -> Result<Shown> {
    Shown::read(&lifecycle::open_to_read(env, &IdQuery::new(&input.review_id))?)
}

pub fn diff(env: &Env, input: Diff) -> Result<PatchPage> {
    let open = lifecycle::open(env, &IdQuery::new(&input.review_id))?;
    let part = Part::of(input.since, input.commit.as_deref())?;
    Patch::of(content::patch(open.workspace(), open.review(), part)?)?.page(input.page.unwrap_or(1))
}

pub fn outline(env: &Env, input: AskOutline) -> Result<Outline> {
    let open = lifecycle::open_to_read(env, &IdQuery::new(&input.review_id))?;
    Ok(Outline::from(&view::current_reading(&open, input.since)?))
}
