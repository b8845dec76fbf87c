//! The tools. None gives a verdict, resolves a thread, or writes as a person.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError, atomic::AtomicBool},
    time::Duration,
};

use rmcp::model::{CallToolResult, ContentBlock, JsonObject, Tool, ToolAnnotations};
use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::transport::Receipt;
use crate::{
    error::{Atom, Result},
    model::{Body, IdQuery, Kind, RepoPath, ReviewId, Role, RoundScope, parse_json},
    review::*,
};

/// Under the minute after which hosts give up on a call.
const DEFAULT_WAIT: f64 = 50.0;

#[derive(Deserialize, JsonSchema)]
struct Start {
    /// `worktree`: the branch's commits and all uncommitted work. `git_diff`: commits only.
    /// `file_selection`: whole files, such as a plan. By default it follows from `files` and `head`.
    kind: Option<Kind>,
    /// The root of the repository. By default, the one that the server was started in.
    repository: Option<PathBuf>,
    name: Option<String>,
    /// What the work is measured from. By default, the default branch.
    base: Option<String>,
    /// For `git_diff`, the branch or commit to review. By default, HEAD.
    head: Option<String>,
    /// For `file_selection`, files and folders relative to the root.
    files: Option<Vec<RepoPath>>,
}

#[derive(Deserialize, JsonSchema)]
struct Update {
    review_id: String,
    /// Another name.
    name: Option<String>,
    /// Another base.
    base: Option<String>,
    /// Another head, for `git_diff`.
    head: Option<String>,
    /// Other files, for `file_selection`.
    files: Option<Vec<RepoPath>>,
}

#[derive(Deserialize, JsonSchema)]
struct Wait {
    review_id: String,
    /// How long to wait. By default, 50.
    #[serde(alias = "timeout")]
    timeout_seconds: Option<f64>,
}

#[derive(Deserialize, JsonSchema)]
struct Export {
    review_id: String,
    /// By default true: only the threads that you owe. False adds the rest, and the files' content.
    brief: Option<bool>,
    /// A round such as "2", a range such as "1-3", or "all". By default, the latest.
    rounds: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Reply {
    comment_id: String,
    /// What you did, or your answer, in Markdown.
    body: String,
}

#[derive(Deserialize, JsonSchema)]
struct Share {
    review_id: String,
    /// By default, the branch's remote, or `origin`.
    remote: Option<String>,
    /// For hosts that accept only branches.
    as_branches: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
struct Started {
    review_id: ReviewId,
    /// Give this to the person.
    url: String,
    round: u32,
    /// If false, ask the person to run `suikou`.
    viewer_running: bool,
}

pub fn list() -> Vec<Tool> {
    let local = || ToolAnnotations::new().destructive(false).open_world(false);
    vec![
        tool::<Start, Started>(
            "start_review",
            "Put your work up for a person to review, and get the url to give them. With no arguments it reviews all the \
             work on this branch, committed or not, and takes up the branch's review if there is one. Then call wait.",
        )
        .annotate(local()),
        tool::<Update, Started>(
            "update_review",
            "Show a review's latest content now, and optionally change its name, range or files. wait also picks up your edits.",
        )
        .annotate(local().idempotent(true)),
        tool::<Wait, Waited>(
            "wait",
            "Pick up your latest edits, then block until the reviewer submits (`reason` is `submission`) or asks something \
             (`question`). Returns the verdict and the comments that you owe an answer or a fix. On `status: timeout`, call \
             it again: nothing is lost between calls. The work is accepted only if `approved` is true.",
        )
        .annotate(local()),
        tool::<Export, Critique>("export", "Read a review's present verdict and comments, without waiting.").annotate(local().read_only(true)),
        tool::<Reply, Replied>("reply", "Answer one comment, or say how you fixed it. Safe to retry. It does not resolve the thread.")
            .annotate(local().idempotent(true)),
        tool::<Share, Synced>(
            "share",
            "Push a review to a git remote, for reviewers on other machines. This publishes the reviewed files, uncommitted \
             ones too, to everyone who can fetch there. Use it only if the person asked you to.",
        )
        .annotate(local().open_world(true).idempotent(true)),
    ]
}

fn tool<Input: JsonSchema, Output: JsonSchema>(
    name: &'static str,
    description: &'static str,
) -> Tool {
    let output = schema::<Output>(SchemaSettings::draft2020_12().for_serialize());
    Tool::new(name, description, schema::<Input>(SchemaSettings::draft2020_12()))
        .with_raw_output_schema(output)
}

/// Hosts want an object with nothing to look up, and complain of formats such as `uint32`.
fn schema<T: JsonSchema>(settings: SchemaSettings) -> Arc<JsonObject> {
    let plain = RecursiveTransform(|schema: &mut Schema| drop(schema.remove("format")));
    let settings =
        settings.with(|settings| settings.inline_subschemas = true).with_transform(plain);
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.insert("type".into(), "object".into());
    Arc::new(schema.as_object().cloned().unwrap_or_default())
}

/// `None` if there is no such tool.
pub fn call(
    name: &str,
    arguments: JsonObject,
    cancelled: Arc<AtomicBool>,
) -> Option<(CallToolResult, Option<Receipt>)> {
    let (warnings, mut receipt) = (Arc::new(Mutex::new(Vec::new())), None);
    let collected = warnings.clone();
    let env = Env::load(move |text| {
        collected.lock().unwrap_or_else(PoisonError::into_inner).push(format!("warning: {text}"))
    });
    let outcome = match name {
        "start_review" => run(env, arguments, start),
        "update_review" => run(env, arguments, update),
        "wait" => run(env, arguments, |env, input| wait(env, &input, cancelled, &mut receipt)),
        "export" => run(env, arguments, export),
        "reply" => run(env, arguments, reply),
        "share" => run(env, arguments, share),
        _ => return None,
    };
    let mut result = outcome.map_or_else(
        |error| {
            CallToolResult::error(vec![ContentBlock::text(
                json!({ "error": error.atom, "message": error.message, "hint": error.hint })
                    .to_string(),
            )])
        },
        CallToolResult::structured,
    );
    let mut warnings =
        std::mem::take(&mut *warnings.lock().unwrap_or_else(PoisonError::into_inner));
    warnings.dedup();
    result.content.extend(warnings.into_iter().map(ContentBlock::text));
    Some((result, receipt))
}

fn run<Input: DeserializeOwned, Output: Serialize>(
    env: Result<Env>,
    arguments: JsonObject,
    tool: impl FnOnce(&Env, Input) -> Result<Output>,
) -> Result<Value> {
    let env = env?;
    let unknown =
        &mut |key| env.warn(&format!("The argument `{key}` is unknown, and was ignored."));
    let input = parse_json(Value::Object(arguments).to_string().as_bytes(), "input", unknown)?;
    Ok(json!(tool(&env, input)?))
}

fn started(handle: &Handle) -> Started {
    let (env, review_id) = (handle.env, handle.id());
    Started {
        review_id,
        url: env.review_url(review_id),
        round: handle.review().round(),
        viewer_running: env.dirs.is_serving(),
    }
}

fn start(env: &Env, input: Start) -> Result<Started> {
    let repo = input.repository.as_deref().map_or_else(|| env.current_repo(), Repo::open)?;
    let implied = input
        .files
        .as_ref()
        .map(|_| Kind::FileSelection)
        .or(input.head.as_ref().map(|_| Kind::GitDiff));
    let kind = input.kind.or(implied).unwrap_or(Kind::Worktree);
    let misfits = [
        ("files", input.files.is_some() && kind != Kind::FileSelection),
        ("head", input.head.is_some() && kind != Kind::GitDiff),
        ("base", input.base.is_some() && kind == Kind::FileSelection),
    ];
    if let Some((key, _)) = misfits.into_iter().find(|(_, misfits)| *misfits) {
        let message = format!("{key}: a review of the kind {} has none", json!(kind));
        return Err(Atom::InvalidPayload.error(message, "Leave it out, or give another `kind`."));
    }
    let request =
        Request { kind, name: input.name, base: input.base, head: input.head, files: input.files };
    Ok(started(&env.start(repo, request, Role::Agent)?))
}

fn update(env: &Env, input: Update) -> Result<Started> {
    let mut handle = env.open(&IdQuery::new(&input.review_id))?;
    handle.update(input.base.as_deref(), input.head.as_deref())?;
    input.files.map(|files| handle.set_files(&files)).transpose()?;
    input.name.map(|name| handle.rename(&name, Role::Agent)).transpose()?;
    handle.send_if_shared();
    Ok(started(&handle))
}

fn wait(
    env: &Env,
    input: &Wait,
    cancelled: Arc<AtomicBool>,
    receipt: &mut Option<Receipt>,
) -> Result<Value> {
    let timeout = Duration::try_from_secs_f64(input.timeout_seconds.unwrap_or(DEFAULT_WAIT))
        .map_err(|_| {
            Atom::InvalidPayload
                .error("timeout_seconds is not a length of time", "Give 0 or more seconds.")
        })?;
    let (critique, patience) = (
        CritiqueOptions { scope: RoundScope::Latest, brief: true },
        WaitLimit { timeout: Some(timeout), cancelled: Some(cancelled) },
    );
    let mut handle = env.open(&IdQuery::new(&input.review_id))?;
    let delivery =
        handle.wait(&WaitOptions { critique, questions: true, after: None, patience })?;
    let (output, env, id) = (json!(delivery.output), env.clone(), handle.id());
    *receipt =
        Some(Box::new(move || drop(env.open(&id.into()).map(|handle| handle.confirm(&delivery)))));
    Ok(output)
}

fn export(env: &Env, input: Export) -> Result<Critique> {
    let scope = match input.rounds.as_deref() {
        None => RoundScope::Latest,
        Some("all") => RoundScope::All,
        Some(text) => text.parse().map_err(|hint: &str| {
            Atom::InvalidPayload.error(format!("rounds: {hint}"), "Or give \"all\".")
        })?,
    };
    env.open(&IdQuery::new(&input.review_id))?
        .export(CritiqueOptions { scope, brief: input.brief.unwrap_or(true) })
}

fn reply(env: &Env, input: Reply) -> Result<Replied> {
    let (mut handle, comment) = env.open_comment(&IdQuery::new(&input.comment_id))?;
    handle.reply(comment, &Body::new(&input.body, env.config.limits.comment_bytes)?)
}

fn share(env: &Env, input: Share) -> Result<Synced> {
    env.open(&IdQuery::new(&input.review_id))?
        .share(input.remote, input.as_branches.unwrap_or(false))
}
