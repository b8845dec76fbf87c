//! Checking real output against `schema/`.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

use super::Value;

#[track_caller]
pub fn assert_valid(name: &str, value: &Value) {
    static VALIDATORS: Mutex<BTreeMap<String, Arc<jsonschema::Validator>>> =
        Mutex::new(BTreeMap::new());
    let load = || {
        let text =
            std::fs::read_to_string(format!("{}/schema/{name}.json", env!("CARGO_MANIFEST_DIR")))
                .unwrap();
        Arc::new(
            jsonschema::options()
                .should_validate_formats(true)
                .build(&serde_json::from_str(&text).unwrap())
                .unwrap(),
        )
    };
    let validator = VALIDATORS.lock().unwrap().entry(name.to_owned()).or_insert_with(load).clone();
    if let Err(error) = validator.validate(value) {
        panic!("schema/{name}.json rejects {value}: {error}");
    }
}

pub fn of_command(arguments: &[String]) -> String {
    let words: Vec<_> = arguments.iter().map(String::as_str).collect();
    match words[..] {
        ["review", flag, ..] if flag.starts_with("--") => {
            if words.contains(&"--check") {
                "review-check"
            } else {
                "event"
            }
        }
        ["review"] => "event",
        ["wait", ..] | ["review", "wait", ..] => "wait",
        ["open"] | ["review", "url" | "open", ..] => "url",
        ["project", "remove", ..]
        | ["pr", "unlink", ..]
        | [
            "review",
            "rename" | "set-files" | "add-files" | "remove-files" | "delete" | "describe",
            ..,
        ] => "done",
        ["review", "create-diff", ..] => "review-create",
        ["push" | "pull" | "sync", ..] => "sync",
        ["check", _] => "check-all",
        [command @ ("gate" | "audit" | "notes" | "status" | "check" | "annotate" | "why"), ..] => {
            command
        }
        [group, verb, ..] => return format!("{group}-{verb}"),
        _ => panic!("{words:?} has no schema"),
    }
    .to_owned()
}
