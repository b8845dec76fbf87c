//! All output, and the one place that turns errors into messages and exit codes.

use std::{
    collections::HashSet,
    io::{self, Write},
    path::Path,
    process::ExitCode,
    sync::Arc,
};

use clap::builder::styling::{AnsiColor, Style};
use parking_lot::Mutex;
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::{
    error::{Error, ErrorCode, FileAction, Result},
    hosts,
    review::{Env, Workspace},
};

/// What a shell reports for a program whose reader went away.
const CLOSED_PIPE: u8 = 141;
/// How many warnings are remembered, so as not to repeat them.
const MOST_WARNINGS: usize = 1000;

/// The standard output and the standard error. Clones share what has been warned of.
#[derive(Clone, Default)]
pub struct Ui {
    warned: Arc<Mutex<HashSet<String>>>,
}

/// A command's line on success.
#[derive(Serialize, JsonSchema)]
pub struct Line<T> {
    #[serde(flatten)]
    result: T,
    error: (),
}

impl Ui {
    /// Loads the configuration, with warnings going to the standard error. A command that an agent's
    /// host has run without asking is confined to its checkout.
    pub fn env(&self) -> Result<Env> {
        let ui = self.clone();
        let env = Env::load(move |text| ui.warn(text))?;
        let arguments: Vec<_> = std::env::args_os().skip(1).collect();
        if hosts::runs_unasked(&env.dirs, &arguments) { Workspace::confine(&env) } else { Ok(env) }
    }

    /// Runs a command for people.
    pub fn plain(&self, command: impl FnOnce(&Env) -> Result<()>) -> ExitCode {
        self.finish(self.env().and_then(|env| command(&env)))
    }

    /// Runs a command whose result is its one line of JSON.
    pub fn json<T: Serialize + JsonSchema>(
        &self,
        command: impl FnOnce(&Env) -> Result<T>,
    ) -> ExitCode {
        self.shaped::<T>(|env| self.succeed(&command(env)?))
    }

    /// Runs a command that prints for itself. If it fails, its line is a `T` with nothing in it.
    pub fn shaped<T: JsonSchema>(&self, command: impl FnOnce(&Env) -> Result<()>) -> ExitCode {
        match self.env().and_then(|env| command(&env)) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => self.fail(blank::<T>(), error),
        }
    }

    /// Prints the result of a command that has failed all the same, with the error added to it.
    pub fn fail_with(&self, result: &impl Serialize, error: Error) -> ExitCode {
        let Value::Object(line) = json!(result) else { unreachable!("every result is a struct") };
        self.fail(line, error)
    }

    /// Prints `line` with the error added to it.
    pub fn fail(&self, mut line: Map<String, Value>, error: Error) -> ExitCode {
        line.insert("error".to_owned(), json!(error.code));
        line.insert("message".to_owned(), json!(error.message));
        // If the line cannot be printed, the first error is still the one to report.
        let _ = self.line(&line);
        self.finish(Err(error))
    }

    /// Reports the error, if there is one, and gives the status to exit with.
    pub fn finish(&self, result: Result<()>) -> ExitCode {
        match result {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) if error.code == ErrorCode::ClosedPipe => ExitCode::from(CLOSED_PIPE),
            Err(error) => {
                label("error", AnsiColor::Red, &error.message);
                self.hint(&error.hint);
                ExitCode::FAILURE
            }
        }
    }

    /// Prints a result as a line of JSON whose `error` is null.
    pub fn succeed(&self, result: &impl Serialize) -> Result<()> {
        self.line(&Line { result, error: () })
    }

    /// Prints a value as one line of JSON.
    pub fn line(&self, value: &impl Serialize) -> Result<()> {
        let mut line = serde_json::to_vec(value).expect("outputs have only string keys");
        line.push(b'\n');
        self.bytes(&line)
    }

    /// One line for people.
    pub fn say(&self, text: &str) -> Result<()> {
        self.bytes(format!("{}\n", escape_controls(text)).as_bytes())
    }

    /// Writes and flushes, so that success means that the reader can have it.
    pub fn bytes(&self, bytes: &[u8]) -> Result<()> {
        let mut stdout = io::stdout().lock();
        match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
            Ok(()) => Ok(()),
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => {
                Err(ErrorCode::ClosedPipe.error("The output was closed", "Run the command again."))
            }
            Err(cause) => Err(Error::io(FileAction::Write, Path::new("the output"), &cause)),
        }
    }

    /// Prints a warning on the standard error, unless it has been printed already.
    pub fn warn(&self, text: &str) {
        let mut warned = self.warned.lock();
        // A viewer runs for weeks, and would otherwise remember without end.
        if warned.len() >= MOST_WARNINGS {
            warned.clear();
        }
        if warned.insert(text.to_owned()) {
            label("warning", AnsiColor::Yellow, text);
        }
    }

    /// Says on the standard error what to do next.
    pub fn hint(&self, text: &str) {
        label("hint", AnsiColor::Cyan, text);
    }

    /// Prints a remark on the standard error, under the label `name`.
    pub fn note(&self, name: &str, text: &str) {
        label(name, AnsiColor::Green, text);
    }
}

/// anstream drops the colour off a terminal, and under `NO_COLOR`.
fn label(name: &str, colour: AnsiColor, text: &str) {
    let style = Style::new().bold().fg_color(Some(colour.into()));
    let line = format!("{style}{name}:{style:#} {}\n", escape_controls(text));
    // If the standard error is closed, there is nowhere left to report that.
    let _ = anstream::stderr().write_all(line.as_bytes());
}

/// Names and paths can hold anything, and a control character in one could drive the terminal.
fn escape_controls(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        if letter.is_control() {
            escaped.extend(letter.escape_default());
        } else {
            escaped.push(letter);
        }
    }
    escaped
}

/// The keys that a `T` always has, each null, empty or false.
pub fn blank<T: JsonSchema>() -> Map<String, Value> {
    let generator = SchemaSettings::default().for_serialize().into_generator();
    let schema = generator.into_root_schema_for::<T>().to_value();
    let mut line = Map::new();
    for key in keys_of_every_variant(&schema).into_iter().chain(required_keys(&schema)) {
        let empty = match schema["properties"][key]["type"].as_str() {
            Some("array") => json!([]),
            Some("boolean") => json!(false),
            _ => Value::Null,
        };
        line.insert(key.to_owned(), empty);
    }
    line
}

/// The keys that all variants of an enum require. There are none for a struct.
fn keys_of_every_variant(schema: &Value) -> Vec<&str> {
    let mut variants = schema["oneOf"].as_array().into_iter().flatten();
    let Some(first) = variants.next() else { return Vec::new() };
    let mut keys = required_keys(first);
    for variant in variants {
        let required = required_keys(variant);
        keys.retain(|key| required.contains(key));
    }
    keys
}

fn required_keys(schema: &Value) -> Vec<&str> {
    let keys = schema["required"].as_array().into_iter().flatten();
    keys.filter_map(Value::as_str).collect()
}
