//! All output, and the one place that turns errors into messages and exit codes.

use std::{
    collections::HashSet,
    io::{self, Write},
    process::ExitCode,
    sync::{Arc, Mutex, PoisonError},
};

use clap::builder::styling::{AnsiColor, Style};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::{
    error::{Atom, Error, Result},
    review::Env,
};

/// What a shell reports for a program whose reader went away.
const CLOSED_PIPE: u8 = 141;
/// How many warnings are remembered, so as not to repeat them.
const MOST_WARNINGS: usize = 1000;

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
    pub fn env(&self) -> Result<Env> {
        let ui = self.clone();
        Env::load(move |text| ui.warn(text))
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
        line.extend([
            ("error".into(), json!(error.atom)),
            ("message".into(), json!(error.message)),
        ]);
        let _ = self.line(&line);
        self.finish(Err(error))
    }

    pub fn finish(&self, result: Result<()>) -> ExitCode {
        match result {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) if error.atom == Atom::ClosedPipe => ExitCode::from(CLOSED_PIPE),
            Err(error) => {
                label("error", AnsiColor::Red, &error.message);
                self.hint(&error.hint);
                ExitCode::FAILURE
            }
        }
    }

    pub fn succeed(&self, result: &impl Serialize) -> Result<()> {
        self.line(&Line { result, error: () })
    }

    pub fn line(&self, value: &impl Serialize) -> Result<()> {
        let mut line = serde_json::to_vec(value).expect("outputs have only string keys");
        line.push(b'\n');
        self.bytes(&line)
    }

    /// One line for people.
    pub fn say(&self, text: &str) -> Result<()> {
        self.bytes(format!("{}\n", harmless(text)).as_bytes())
    }

    /// Writes and flushes, so that success means that the reader can have it.
    pub fn bytes(&self, bytes: &[u8]) -> Result<()> {
        let mut stdout = io::stdout().lock();
        stdout.write_all(bytes).and_then(|()| stdout.flush()).map_err(|cause| match cause.kind() {
            io::ErrorKind::BrokenPipe => {
                Atom::ClosedPipe.error("The output was closed", "Run the command again.")
            }
            _ => Error::io("write to", "the output".as_ref(), &cause),
        })
    }

    pub fn warn(&self, text: &str) {
        let mut warned = self.warned.lock().unwrap_or_else(PoisonError::into_inner);
        if warned.len() >= MOST_WARNINGS {
            warned.clear();
        }
        if warned.insert(text.to_owned()) {
            label("warning", AnsiColor::Yellow, text);
        }
    }

    pub fn hint(&self, text: &str) {
        label("hint", AnsiColor::Cyan, text);
    }

    pub fn note(&self, name: &str, text: &str) {
        label(name, AnsiColor::Green, text);
    }
}

/// anstream drops the colour off a terminal, and under `NO_COLOR`.
fn label(name: &str, colour: AnsiColor, text: &str) {
    let style = Style::new().bold().fg_color(Some(colour.into()));
    let _ = anstream::stderr()
        .write_all(format!("{style}{name}:{style:#} {}\n", harmless(text)).as_bytes());
}

/// Names and paths can hold anything. None of it may drive the terminal.
fn harmless(text: &str) -> String {
    text.chars()
        .map(
            |letter| {
                if letter.is_control() {
                    letter.escape_default().to_string()
                } else {
                    letter.into()
                }
            },
        )
        .collect()
}

/// The keys that a `T` always has, each null, empty or false.
pub fn blank<T: JsonSchema>() -> Map<String, Value> {
    let schema = SchemaSettings::default()
        .for_serialize()
        .into_generator()
        .into_root_schema_for::<T>()
        .to_value();
    let required = |schema: &Value| schema["required"].as_array().cloned().unwrap_or_default();
    let variants: Vec<_> = schema["oneOf"].as_array().into_iter().flatten().map(required).collect();
    let shared = variants
        .first()
        .into_iter()
        .flatten()
        .filter(|key| variants.iter().all(|keys| keys.contains(key)));
    let keys =
        shared.cloned().chain(required(&schema)).filter_map(|key| key.as_str().map(str::to_owned));
    keys.map(|key| {
        let empty = match schema["properties"][&key]["type"].as_str() {
            Some("array") => json!([]),
            Some("boolean") => json!(false),
            _ => Value::Null,
        };
        (key, empty)
    })
    .collect()
}
