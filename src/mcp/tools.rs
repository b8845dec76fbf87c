//! The list of tools, and calling one by its name.
//!
//! No tool gives a verdict, resolves a thread, or writes as a person. Nor does one run a check: the
//! server runs outside the host's sandbox, and so would the command.

use std::{
    mem,
    sync::{Arc, atomic::AtomicBool},
};

use parking_lot::Mutex;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject, Tool, ToolAnnotations};
use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{
    first_round, pictures, repository,
    review_loop::{self, Started},
    transport::Receipt,
};
use crate::{
    error::Result,
    model::parse_json,
    output::{
        Annotated, Critique, Done, GateAnswer, Outline, PatchPage, Replied, ReviewList, Shown,
        Synced, Waited,
    },
    review::{Env, Process, Workspace},
};

/// Every tool, as the host is told of it.
pub fn list() -> Vec<Tool> {
    let start_review = tool::<review_loop::Start, Started>(
        "start_review",
        "Put your work up for a person to review, and get the url to give them. With no arguments \
         it reviews all the work on this branch, committed or not, and takes up the branch's \
         review if there is one. Then call wait.",
    );
    let update_review = tool::<review_loop::Update, Started>(
        "update_review",
        "Show a review's latest content now, and optionally change its name, range or files. \
         wait also picks up your edits.",
    );
    let wait = tool::<review_loop::Wait, Waited>(
        "wait",
        "Pick up your latest edits, then block until the reviewer submits (`reason` is \
         `submission`), asks something (`question`) or lifts the last veto (`approved`). Returns \
         the verdict and the comments that you owe an answer or a fix. It also returns when a \
         message that you had is `edited`, or `withdrawn`. On `status: timeout`, call \
         it again. But if `owed` is above 0, first call export and deal with the comments that \
         are not `answered`, or are `reopened`: a result may have been lost. The work is accepted only if `approved` is true.",
    );
    let export = tool::<review_loop::Export, Critique>(
        "export",
        "Read a review's present verdict and comments, without waiting.",
    );
    let reply = tool::<review_loop::Reply, Replied>(
        "reply",
        "Answer one comment, or say how you fixed it. Safe to retry. It does not resolve the \
         thread.",
    );
    let share = tool::<review_loop::Share, Synced>(
        "share",
        "Push a review to a git remote, for reviewers on other machines. This publishes the \
         reviewed files, uncommitted edits too, to everyone who can fetch there. It is refused \
         if the review holds a file that git does not track. Use it only if the person asked you to.",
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
    let diff = tool::<first_round::Diff, PatchPage>(
        "diff",
        "Read a review's change as a patch: all of it, one commit, or what changed since a round. \
         A long one comes in `pages`.",
    );
    let outline = tool::<first_round::AskOutline, Outline>(
        "outline",
        "See what the reviewer has to read: the changed lines that no repeated edit, layout or \
         moved definition explains, and the `flags` that they are told to look at. Before you wait, \
         check that you meant each line, and mend each flag or explain it in the description.",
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
    let local = || ToolAnnotations::new().destructive(false).open_world(false);
    // Once a review is shared, every write to it is pushed, and a wait fetches.
    let may_sync = || local().open_world(true);
    vec![
        start_review.annotate(may_sync()),
        update_review.annotate(may_sync().idempotent(true)),
        wait.annotate(may_sync()),
        export.annotate(local().read_only(true)),
        reply.annotate(may_sync().idempotent(true)),
        share.annotate(may_sync().idempotent(true)),
        describe.annotate(may_sync().idempotent(true)),
        annotate.annotate(may_sync().idempotent(true)),
        show.annotate(local().read_only(true)),
        diff.annotate(local().read_only(true)),
        outline.annotate(local().read_only(true)),
        list_reviews.annotate(local().read_only(true)),
        gate.annotate(local().read_only(true)),
    ]
}

#[cfg(test)]
pub fn tool_names() -> Vec<String> {
    list().into_iter().map(|tool| tool.name.into_owned()).collect()
}

fn tool<Input: JsonSchema, Output: JsonSchema>(
    name: &'static str,
    description: &'static str,
) -> Tool {
    let mut output = schema::<Output>(SchemaSettings::draft2020_12().for_serialize());
    // `add_warnings` may put a `warning` in any result, so every schema has to allow it.
    let properties = Arc::make_mut(&mut output).entry("properties").or_insert(json!({}));
    if properties.get("warning").is_none() {
        properties["warning"] = json!({ "type": "string" });
    }
    allow_failure(Arc::make_mut(&mut output));
    Tool::new(name, description, schema::<Input>(SchemaSettings::draft2020_12()))
        .with_raw_output_schema(output)
}

/// Gemini CLI checks even a failure's JSON against the schema of a result. If that does not allow it,
/// the model is told of the mismatch, and not of the error.
fn allow_failure(output: &mut JsonObject) {
    let keywords = ["required", "anyOf", "oneOf"].into_iter();
    let success: JsonObject =
        keywords.filter_map(|key| Some((key.to_owned(), output.remove(key)?))).collect();
    let failure = json!({ "required": ["error", "message", "hint"] });
    output.insert("anyOf".to_owned(), json!([success, failure]));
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
    is_confined: bool,
    cancelled: Arc<AtomicBool>,
) -> Option<(CallToolResult, Option<Receipt>)> {
    let warnings = Arc::new(Mutex::new(Vec::new()));
    let env = Env::load({
        let warnings = warnings.clone();
        move |text| warnings.lock().push(text.to_owned())
    });
    let env = env.map(|env| env.for_process(Process::McpServer));
    let env = if is_confined { env.and_then(|env| Workspace::confine(&env)) } else { env };
    let mut receipt = None;
    let mut images = Vec::new();
    let outcome = match name {
        "start_review" => run(env, arguments, review_loop::start),
        "update_review" => run(env, arguments, review_loop::update),
        "wait" => run(env, arguments, |env, input| {
            let waited = review_loop::wait(env, &input, cancelled, &mut receipt)?;
            if let Waited::Critique(critique) = &waited {
                images = pictures::as_content(env, critique);
            }
            Ok(waited)
        }),
        "export" => run(env, arguments, |env, input| {
            let critique = review_loop::export(env, &input, &mut receipt)?;
            images = pictures::as_content(env, &critique);
            Ok(critique)
        }),
        "reply" => run(env, arguments, review_loop::reply),
        "share" => run(env, arguments, |env, input| review_loop::share(env, input, cancelled)),
        "describe" => run(env, arguments, first_round::describe),
        "annotate" => run(env, arguments, first_round::annotate),
        "show" => run(env, arguments, first_round::show),
        "diff" => run(env, arguments, first_round::diff),
        "outline" => run(env, arguments, first_round::outline),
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
                json!({ "error": error.code, "message": error.message, "hint": error.hint });
            let text = add_warnings(failure, &warnings).to_string();
            CallToolResult::error(vec![ContentBlock::text(text)])
        }
    };
    let blocks = warnings.iter().map(|text| ContentBlock::text(format!("warning: {text}")));
    result.content.extend(blocks.chain(images));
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
