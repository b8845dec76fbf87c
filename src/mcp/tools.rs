//! The tools. None gives a verdict, resolves a thread, or writes as a person. Nor does one run a
//! check: the server runs outside the host's sandbox, and so would the command.

use std::{
    mem,
    path::PathBuf,
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

use parking_lot::Mutex;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject, Tool, ToolAnnotations};
use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{first_round, repository, transport::Receipt};
use crate::{
    error::{Atom, Result},
    local::Waiting,
    model::{Body, IdQuery, Kind, RepoPath, ReviewId, Role, RoundScope, parse_json},
    output::{
        Annotated, Critique, Done, GateAnswer, Patch, Replied, ReviewList, Shown, Synced, Waited,
    },
    review::{
        Env, OpenReview, Process, SendSchedule,
        agent::{self, Detail, FeedbackOptions, WaitLimit, WaitOptions},
        lifecycle::{self, GivenDocument, StartRequest},
        sync::{self, Consent, ShareRequest},
    },
};

/// Under the minute after which hosts give up on a call.
const DEFAULT_WAIT: f64 = 50.0;

#[derive(Deserialize, JsonSchema)]
struct Start {
    /// `worktree`: the branch's commits and all uncommitted work. `git_diff`: commits only.
    /// `file_selection`: whole files, such as a plan. `document`: a text that is not in the
    /// repository. By default it follows from `files`, `head` and `document`.
    kind: Option<Kind>,
    /// The root of the repository. By default, the one that the server was started in.
    repository: Option<PathBuf>,
    name: Option<String>,
    /// What you changed and why, in Markdown.
    description: Option<String>,
    /// What the work is measured from. By default, the default branch.
    base: Option<String>,
    /// For `git_diff`, the branch or commit to review. By default, HEAD.
    head: Option<String>,
    /// For `file_selection`, files and folders relative to the root.
    files: Option<Vec<RepoPath>>,
    /// For `document`, its whole text in Markdown. It is no path.
    document: Option<String>,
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
    /// The whole text of a new version, for `document`.
    document: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Wait {
    review_id: String,
    /// How long to wait. By default, 50.
    #[serde(alias = "timeout")]
    timeout_seconds: Option<f64>,
    /// Your name, if you are not the work's author. You then take nothing that is meant for them.
    #[serde(rename = "as")]
    agent: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Export {
    review_id: String,
    /// By default true: only the threads that you owe. False adds the rest, and the files' content.
    brief: Option<bool>,
    /// A round such as "2", a range such as "1-3", or "all". By default, the latest.
    rounds: Option<String>,
    /// Your name, if you are not the work's author.
    #[serde(rename = "as")]
    agent: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Reply {
    comment_id: String,
    /// What you did, or your answer, in Markdown.
    body: String,
    /// Your name, if you are not the work's author. Your reply then answers nothing for them.
    #[serde(rename = "as")]
    agent: Option<String>,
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

/// Every tool, as the host is told of it.
pub fn list() -> Vec<Tool> {
    let start_review = tool::<Start, Started>(
        "start_review",
        "Put your work up for a person to review, and get the url to give them. With no arguments \
         it reviews all the work on this branch, committed or not, and takes up the branch's \
         review if there is one. Then call wait.",
    );
    let update_review = tool::<Update, Started>(
        "update_review",
        "Show a review's latest content now, and optionally change its name, range or files. \
         wait also picks up your edits.",
    );
    let wait = tool::<Wait, Waited>(
        "wait",
        "Pick up your latest edits, then block until the reviewer submits (`reason` is \
         `submission`), asks something (`question`) or lifts the last veto (`approved`). Returns \
         the verdict and the comments that you owe an answer or a fix. On `status: timeout`, call \
         it again. But if `owed` is above 0, first call export and deal with the comments that \
         are not `answered`, or are `reopened`: a result may have been lost. The work is accepted only if `approved` is true.",
    );
    let export = tool::<Export, Critique>(
        "export",
        "Read a review's present verdict and comments, without waiting.",
    );
    let reply = tool::<Reply, Replied>(
        "reply",
        "Answer one comment, or say how you fixed it. Safe to retry. It does not resolve the \
         thread.",
    );
    let share = tool::<Share, Synced>(
        "share",
        "Push a review to a git remote, for reviewers on other machines. This publishes the \
         reviewed files, uncommitted ones too, to everyone who can fetch there. Use it only if \
         the person asked you to.",
    );
    let describe = tool::<first_round::Describe, Done>(
        "describe",
        "Before you wait, tell the reviewer what you changed and why, and give a guide: sections \
         that put the files in the order to read them. Each replaces the one before.",
    );
    let annotate = tool::<first_round::Annotate, Annotated>(
        "annotate",
        "Leave a finding on a file or its lines, or import a linter's SARIF report. A person \
         accepts it or sets it aside. It blocks nothing, and is no verdict. Safe to retry.",
    );
    let show = tool::<first_round::Show, Shown>(
        "show",
        "Read a review's description, guide, checks, commits and files.",
    );
    let diff = tool::<first_round::Diff, Patch>(
        "diff",
        "Read a review's change as a patch: all of it, one commit, or what changed since a round.",
    );
    let list_reviews = tool::<repository::List, ReviewList>(
        "list_reviews",
        "List the repository's reviews, newest first. Use it to find a review's id.",
    );
    let gate = tool::<repository::Gate, GateAnswer>(
        "gate",
        "Ask whether exactly this change is approved, and so may be merged. If `approved` is \
         false, `blockers` says why. It does not fetch.",
    );
    let closed = || ToolAnnotations::new().destructive(false).open_world(false);
    // Once a review is shared, every write to it is pushed, and a wait fetches.
    let may_sync = || closed().open_world(true);
    vec![
        start_review.annotate(may_sync()),
        update_review.annotate(may_sync().idempotent(true)),
        wait.annotate(may_sync()),
        export.annotate(closed().read_only(true)),
        reply.annotate(may_sync().idempotent(true)),
        share.annotate(may_sync().idempotent(true)),
        describe.annotate(may_sync().idempotent(true)),
        annotate.annotate(may_sync().idempotent(true)),
        show.annotate(closed().read_only(true)),
        diff.annotate(closed().read_only(true)),
        list_reviews.annotate(closed().read_only(true)),
        gate.annotate(closed().read_only(true)),
    ]
}

fn tool<Input: JsonSchema, Output: JsonSchema>(
    name: &'static str,
    description: &'static str,
) -> Tool {
    let mut output = schema::<Output>(SchemaSettings::draft2020_12().for_serialize());
    // Any result can have one. See `add_warnings`.
    let properties = Arc::make_mut(&mut output).entry("properties").or_insert(json!({}));
    if properties.get("warning").is_none() {
        properties["warning"] = json!({ "type": "string" });
    }
    Tool::new(name, description, schema::<Input>(SchemaSettings::draft2020_12()))
        .with_raw_output_schema(output)
}

/// A schema in the form that hosts accept: an object, with no references to look up.
fn schema<T: JsonSchema>(mut settings: SchemaSettings) -> Arc<JsonObject> {
    settings.inline_subschemas = true;
    // Hosts complain of formats that they do not know, such as `uint32`.
    let remove_formats = RecursiveTransform(|schema: &mut Schema| {
        schema.remove("format");
    });
    let generator = settings.with_transform(remove_formats).into_generator();
    let mut schema = generator.into_root_schema_for::<T>();
    schema.insert("type".into(), "object".into());
    Arc::new(mem::take(schema.ensure_object()))
}

/// Runs the tool `name`, and adds its warnings to its result. `None` if there is no such tool.
pub fn call(
    name: &str,
    arguments: JsonObject,
    cancelled: Arc<AtomicBool>,
    schedule: Arc<SendSchedule>,
) -> Option<(CallToolResult, Option<Receipt>)> {
    let warnings = Arc::new(Mutex::new(Vec::new()));
    let env = Env::load({
        let warnings = warnings.clone();
        move |text| warnings.lock().push(text.to_owned())
    });
    let env = env.map(|env| env.for_mcp_server(schedule));
    let mut receipt = None;
    let outcome = match name {
        "start_review" => run(env, arguments, start),
        "update_review" => run(env, arguments, update),
        "wait" => run(env, arguments, |env, input| wait(env, &input, cancelled, &mut receipt)),
        "export" => run(env, arguments, |env, input| export(env, &input, &mut receipt)),
        "reply" => run(env, arguments, reply),
        "share" => run(env, arguments, |env, input| share(env, input, cancelled)),
        "describe" => run(env, arguments, first_round::describe),
        "annotate" => run(env, arguments, first_round::annotate),
        "show" => run(env, arguments, first_round::show),
        "diff" => run(env, arguments, first_round::diff),
        "list_reviews" => run(env, arguments, repository::list),
        "gate" => run(env, arguments, repository::gate),
        _ => return None,
    };
    let mut warnings = mem::take(&mut *warnings.lock());
    warnings.dedup();
    let mut result = match outcome {
        Ok(output) => CallToolResult::structured(add_warnings(output, &warnings)),
        Err(error) => {
            let failure =
                json!({ "error": error.atom, "message": error.message, "hint": error.hint });
            let text = add_warnings(failure, &warnings).to_string();
            CallToolResult::error(vec![ContentBlock::text(text)])
        }
    };
    let blocks = warnings.iter().map(|text| ContentBlock::text(format!("warning: {text}")));
    result.content.extend(blocks);
    Some((result, receipt))
}

/// Adds `warnings` to the result's `warning`, one a line. Some hosts show the structured result
/// alone, and drop every text block.
fn add_warnings(mut result: Value, warnings: &[String]) -> Value {
    let mut lines = Vec::from_iter(result["warning"].as_str());
    for warning in warnings {
        if !lines.contains(&warning.as_str()) {
            lines.push(warning);
        }
    }
    if !lines.is_empty() {
        result["warning"] = lines.join("\n").into();
    }
    result
}

/// Parses the arguments for `tool`, calls it, and gives its output as JSON.
fn run<Input: DeserializeOwned, Output: Serialize>(
    env: Result<Env>,
    arguments: JsonObject,
    tool: impl FnOnce(&Env, Input) -> Result<Output>,
) -> Result<Value> {
    let env = env?;
    let mut warn_of_unknown = |key| {
        env.warn(&format!("The argument `{key}` is unknown, and was ignored."));
    };
    let arguments = Value::Object(arguments).to_string();
    let input = parse_json(arguments.as_bytes(), "input", &mut warn_of_unknown)?;
    let output = tool(&env, input)?;
    Ok(json!(output))
}

fn started(open: &OpenReview) -> Started {
    let env = open.workspace().env();
    Started {
        review_id: open.id(),
        url: env.review_url(open.id()),
        round: open.review().round(),
        viewer_running: env.dirs.is_serving(),
    }
}

fn start(env: &Env, input: Start) -> Result<Started> {
    let workspace = repository::open(env, input.repository.as_deref())?;
    let kind = kind_of(&input)?;
    let Start { name, description, base, head, files, document, .. } = input;
    let limit = env.config.limits.comment_bytes;
    let description = description.map(|text| Body::new(&text, limit)).transpose()?;
    // The server runs outside the host's sandbox, so it takes the text and never a path.
    if let Some(text) = document {
        let text = GivenDocument::Text(text.into_bytes());
        let open =
            lifecycle::create_document(&workspace, text, name.as_deref(), description.as_ref())?;
        return Ok(started(&open));
    }
    let request = StartRequest { kind, name, base, head, files };
    let mut open = lifecycle::start(&workspace, request, Role::Agent)?;
    if description.is_some() {
        agent::describe(&mut open, description.as_ref(), None)?;
    }
    Ok(started(&open))
}

/// The kind of review that is asked for. An argument that it would ignore is refused.
fn kind_of(input: &Start) -> Result<Kind> {
    let kind = match input.kind {
        Some(kind) => kind,
        None if input.document.is_some() => Kind::Document,
        None if input.files.is_some() => Kind::FileSelection,
        None if input.head.is_some() => Kind::GitDiff,
        None => Kind::Worktree,
    };
    let misfit = if input.files.is_some() && kind != Kind::FileSelection {
        "files"
    } else if input.head.is_some() && kind != Kind::GitDiff {
        "head"
    } else if input.base.is_some() && !kind.is_a_change() {
        "base"
    } else if input.document.is_some() && kind != Kind::Document {
        "document"
    } else {
        return Ok(kind);
    };
    let message = format!("{misfit}: a review of the kind {} has none", json!(kind));
    Err(Atom::InvalidPayload.error(message, "Leave it out, or give another `kind`."))
}

fn update(env: &Env, input: Update) -> Result<Started> {
    let mut open = lifecycle::open(env, &IdQuery::new(&input.review_id))?;
    if let Some(text) = input.document {
        lifecycle::update_document(&mut open, GivenDocument::Text(text.into_bytes()))?;
    }
    lifecycle::update(&mut open, input.base.as_deref(), input.head.as_deref())?;
    if let Some(files) = input.files {
        lifecycle::set_files(&mut open, &files)?;
    }
    if let Some(name) = input.name {
        lifecycle::rename(&mut open, &name, Role::Agent)?;
    }
    Ok(started(&open))
}

fn wait(
    env: &Env,
    input: &Wait,
    cancelled: Arc<AtomicBool>,
    receipt: &mut Option<Receipt>,
) -> Result<Waited> {
    let seconds = input.timeout_seconds.unwrap_or(DEFAULT_WAIT);
    let Ok(timeout) = Duration::try_from_secs_f64(seconds) else {
        let message = "timeout_seconds is not a length of time";
        return Err(Atom::InvalidPayload.error(message, "Give 0 or more seconds."));
    };
    let options = WaitOptions {
        feedback: FeedbackOptions { rounds: RoundScope::Latest, detail: Detail::Brief },
        waiting: Waiting::ForAnything,
        after: None,
        limit: WaitLimit { timeout: Some(timeout), cancelled: Some(cancelled) },
    };
    let env = env.as_agent(input.agent.as_deref())?.for_process(Process::Waiter);
    let mut open = lifecycle::open(&env, &IdQuery::new(&input.review_id))?;
    let delivery = agent::wait(&mut open, &options)?;
    *receipt = Some(confirm_later(&open, delivery.receipt));
    Ok(delivery.output.into())
}

/// What confirms a delivery once its answer is written.
fn confirm_later(open: &OpenReview, receipt: agent::Receipt) -> Receipt {
    // The answer is written on another thread, to which an open review cannot be sent.
    let env = open.workspace().env().clone();
    let id = open.id();
    Box::new(move || {
        // If the review has been deleted meanwhile, there is nothing left to mark.
        if let Ok(open) = lifecycle::open(&env, &id.into()) {
            agent::confirm(&open, &receipt);
        }
    })
}

fn export(env: &Env, input: &Export, receipt: &mut Option<Receipt>) -> Result<Critique> {
    let rounds = match input.rounds.as_deref() {
        None => RoundScope::Latest,
        Some("all") => RoundScope::All,
        Some(text) => text.parse().map_err(|hint: &str| {
            Atom::InvalidPayload.error(format!("rounds: {hint}"), "Or give \"all\".")
        })?,
    };
    let detail = if input.brief == Some(false) { Detail::Full } else { Detail::Brief };
    let env = env.as_agent(input.agent.as_deref())?;
    let open = lifecycle::open(&env, &IdQuery::new(&input.review_id))?;
    let delivery = agent::export(&open, FeedbackOptions { rounds, detail })?;
    *receipt = Some(confirm_later(&open, delivery.receipt));
    Ok(delivery.output.into())
}

fn reply(env: &Env, input: Reply) -> Result<Replied> {
    let env = &env.as_agent(input.agent.as_deref())?;
    let (mut open, comment) = lifecycle::open_comment(env, &IdQuery::new(&input.comment_id))?;
    let body = Body::new(&input.body, env.config.limits.comment_bytes)?;
    Ok(agent::reply(&mut open, comment, &body)?.into())
}

fn share(env: &Env, input: Share, cancelled: Arc<AtomicBool>) -> Result<Synced> {
    let open = lifecycle::open(env, &IdQuery::new(&input.review_id))?;
    let as_branches = input.as_branches.unwrap_or_default();
    let consent = Consent::Explicit;
    let request = ShareRequest { remote: input.remote, consent, as_branches, cancelled };
    Ok(sync::share(open.workspace(), open.id(), request)?.into())
}
