//! Generates `schema/` from the types, and `docs/commands.md` from the help, and keeps them current.
//!
//! `UPDATE_GENERATED=1 cargo test --lib` rewrites them.

mod jsdoc;

use std::{collections::BTreeMap, env, fs, path::Path};

use clap::CommandFactory;
use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Value, json};

use super::{
    browser::Url,
    commands::Cli,
    event_loop::Check as HasChanges,
    shell::{CommandHelp, all_help},
    status::Status,
    ui::{Line, blank},
};
use crate::{model::*, output::*, review::agent::PushPayload, viewer};

/// The schema of a `T` as suikou writes it.
fn written<T: JsonSchema>() -> Value {
    let generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    generator.into_root_schema_for::<T>().to_value()
}

/// The schema of a `T` as suikou reads it, in which a key with a default is optional.
fn accepted<T: JsonSchema>() -> Value {
    let generator = SchemaSettings::draft2020_12().into_generator();
    generator.into_root_schema_for::<T>().to_value()
}

/// A command's line: `Success`, or a failure with the keys of `Shape`.
fn output<Success: JsonSchema, Shape: JsonSchema>() -> Value {
    let mut generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let success = Success::json_schema(&mut generator);
    json!({
        "$schema": generator.settings().meta_schema,
        "anyOf": [success, failure::<Shape>()],
        "$defs": generator.definitions(),
    })
}

/// A failure with the keys of `Shape`.
fn failure<Shape: JsonSchema>() -> Value {
    let mut keys: Vec<_> = blank::<Shape>().keys().cloned().collect();
    keys.push("error".to_owned());
    keys.push("message".to_owned());
    json!({
        "description": "A failure. Its results are null or empty.",
        "type": "object",
        "properties": {
            "error": { "type": "string", "pattern": "^[a-z_]+$" },
            "message": { "type": "string" },
        },
        "required": keys,
    })
}

/// The gate's line. Unlike other failures, a refusal has results of its own.
fn gate() -> Value {
    let mut generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let passed = Line::<GatePassed>::json_schema(&mut generator);
    let mut refused = failure::<Done>();
    refused["description"] = "A refusal.".into();
    refused["allOf"] = json!([GateRefused::json_schema(&mut generator)]);
    json!({
        "$schema": generator.settings().meta_schema,
        "anyOf": [passed, refused],
        "$defs": generator.definitions(),
    })
}

/// The line of a command whose result is a `T`.
fn line<T: JsonSchema>() -> Value {
    output::<Line<T>, T>()
}

fn schemas() -> BTreeMap<&'static str, Value> {
    BTreeMap::from([
        ("records/review", written::<ReviewRecord>()),
        ("records/purged", written::<TombstoneRecord>()),
        ("records/round", written::<RoundRecord>()),
        ("records/snapshot", written::<SnapshotRecord>()),
        ("records/comment", written::<CommentRecord>()),
        ("records/reply", written::<ReplyRecord>()),
        ("records/submission", written::<SubmissionRecord>()),
        ("records/change", written::<ChangeRecord>()),
        ("records/check", written::<CheckRecord>()),
        ("records/import", written::<ImportRecord>()),
        ("output/pr-link", line::<Linked>()),
        ("output/pr-sync", line::<PullRequestsSynced>()),
        ("output/project-list", output::<ProjectList, ProjectList>()),
        ("output/project-create", line::<ProjectCreated>()),
        ("output/review-list", line::<ReviewList>()),
        ("output/review-create", line::<Created>()),
        ("output/review-show", line::<Shown>()),
        ("output/review-files", line::<Files>()),
        ("output/review-update", line::<Updated>()),
        ("output/review-export", line::<Critique>()),
        ("output/review-apply", line::<Applied>()),
        ("output/review-diff", line::<Patch>()),
        ("output/review-outline", line::<Outline>()),
        ("output/review-check", output::<HasChanges, HasChanges>()),
        ("output/wait", output::<Waited, Critique>()),
        ("output/event", output::<Event, Event>()),
        ("output/comment-reply", line::<Replied>()),
        ("output/check", line::<Checked>()),
        ("output/check-all", line::<AllChecked>()),
        ("output/policy-init", line::<PolicyWritten>()),
        ("output/policy-show", line::<PolicyShown>()),
        ("output/why", line::<Why>()),
        ("input/policy", accepted::<Policy>()),
        ("output/annotate", line::<Annotated>()),
        ("output/url", line::<Url>()),
        ("output/done", line::<Done>()),
        ("output/sync", line::<Synced>()),
        ("output/notes", line::<Notes>()),
        ("output/gate", gate()),
        ("output/audit", line::<Audit>()),
        ("output/status", line::<Status>()),
        ("input/push-payload", accepted::<PushPayload>()),
        ("output/hook-plan", written::<HookAnswer>()),
        ("output/hook-after-tool", written::<AfterTool>()),
        ("output/hook-stop", written::<GoOn>()),
        ("input/guide", accepted::<Guide>()),
        ("api/review", output::<viewer::ReviewState, Done>()),
        ("api/reviews", output::<viewer::ApiInbox, Done>()),
        ("api/files", output::<viewer::ApiFiles, Done>()),
        ("api/threads", output::<viewer::ApiThreads, Done>()),
        ("api/news", output::<viewer::ApiNews, Done>()),
        ("output/notify", written::<viewer::NewsEvent>()),
        ("api/picture", output::<viewer::DraftedPicture, Done>()),
        ("api/action", accepted::<viewer::Action>()),
        ("api/action-result", output::<viewer::Outcome, Done>()),
        ("page/review", written::<viewer::PageState>()),
        ("page/outline", written::<viewer::PageOutline>()),
        ("page/found-file", written::<viewer::FoundFile>()),
        ("page/board", written::<viewer::BoardUpdate>()),
    ])
}

fn assert_current(path: &str, expected: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if env::var_os("UPDATE_GENERATED").is_some() {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, expected).unwrap();
    }
    // A file that is missing is out of date too, and has the same remedy.
    let found = fs::read_to_string(&path).unwrap_or_default();
    assert!(
        found == expected,
        "{} is out of date: run `UPDATE_GENERATED=1 cargo test --lib`",
        path.display()
    );
}

#[test]
fn the_schemas_match_the_types() {
    for (name, mut schema) in schemas() {
        schema["title"] = name.into();
        assert_current(&format!("schema/{name}.json"), &format!("{schema:#}\n"));
    }
}

#[test]
fn the_scripts_types_match_the_schemas() {
    let schemas = [
        written::<viewer::PageState>(),
        written::<viewer::BoardUpdate>(),
        written::<viewer::PageOutline>(),
        written::<viewer::FoundFile>(),
        written::<viewer::ApiInbox>(),
        written::<viewer::ApiNews>(),
    ];
    assert_current("src/viewer/assets/types/page-state.js", &jsdoc::module(&schemas));
}

#[test]
fn the_extensions_types_match_the_schemas() {
    let schemas = [
        written::<viewer::ApiInbox>(),
        written::<viewer::ApiNews>(),
        written::<viewer::ApiFiles>(),
        written::<viewer::ApiThreads>(),
        written::<viewer::ReviewState>(),
    ];
    // The extension is CommonJS, which older editors need. Either ending only marks it as a module.
    let module = jsdoc::module(&schemas).replace("export {};", "module.exports = {};");
    assert_current("src/vscode/extension/types.js", &module);
}

/// A row of the reference for each command under `parent`, whose own name is `prefix`.
fn command_rows(parent: &clap::Command, prefix: &str) -> Vec<String> {
    let mut rows = Vec::new();
    for command in parent.get_subcommands().filter(|command| !command.is_hide_set()) {
        let name = format!("{prefix}{}", command.get_name());
        let shown = command.get_arguments().filter(|argument| !argument.is_hide_set());
        let options = shown.filter_map(|argument| Some(format!("`--{}`", argument.get_long()?)));
        let options = Vec::from_iter(options).join(" ");
        // A command such as `comment` only groups others.
        if !command.has_subcommands() || !options.is_empty() {
            rows.push(format!("| `{name}` | {} | {options} |\n", command.get_about().unwrap()));
        }
        rows.extend(command_rows(command, &format!("{name} ")));
    }
    rows
}

#[test]
fn the_help_of_every_command_has_an_example() {
    for CommandHelp { name, help } in all_help(Cli::command()) {
        assert!(help.contains("Example:\n  suikou "), "{name} has no example");
    }
}

#[test]
fn the_command_reference_matches_the_help() {
    const MARK: &str = "<!-- What follows is generated from the help. -->\n";
    let page =
        fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/commands.md")).unwrap();
    let (introduction, _) = page.split_once(MARK).unwrap();
    let rows = command_rows(&Cli::command(), "").concat();
    let expected =
        format!("{introduction}{MARK}\n| `suikou` … | Does | Options |\n|---|---|---|\n{rows}");
    assert_current("docs/commands.md", &expected);
}
