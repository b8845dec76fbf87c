//! Addresses of pages, and opening them.

use std::{
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    error::{Atom, Result},
    platform,
    review::{Env, not_running},
};

/// A launcher that fails does so at once. One that is still running has become the browser.
const LAUNCH: Duration = Duration::from_millis(700);

#[derive(Serialize, JsonSchema)]
pub struct Url {
    /// It holds no secret.
    url: String,
    /// Whether a viewer is running.
    running: bool,
}

impl Url {
    pub fn of(env: &Env, url: String) -> Self {
        let running = env.dirs.is_serving();
        if !running {
            env.warn(&not_running().message);
        }
        Self { url, running }
    }
}

pub fn open_url(env: &Env, url: String) -> Result<Url> {
    if !env.dirs.is_serving() {
        return Err(not_running());
    }
    // The address is the result. Whoever asked can still pass it on.
    open(&url).unwrap_or_else(|error| env.warn(&error.with_hint()));
    Ok(Url { url, running: true })
}

/// Tries each command in `$BROWSER`, or if it is unset, the system's own ways.
pub fn open(url: &str) -> Result<()> {
    let commands = match std::env::var("BROWSER").ok().filter(|list| !list.trim().is_empty()) {
        Some(list) => list.split(':').filter_map(|entry| command(entry, url)).collect(),
        None => open::commands(url),
    };
    let opened = commands.into_iter().any(launch);
    opened.then_some(()).ok_or_else(|| {
        Atom::IoError
            .error("No browser could be opened", format!("Open {url} yourself, or set $BROWSER."))
    })
}

/// No shell is involved: the address is one argument, in place of `%s` or at the end.
fn command(entry: &str, url: &str) -> Option<Command> {
    let words = if std::path::Path::new(entry).is_file() {
        vec![entry]
    } else {
        entry.split_whitespace().collect()
    };
    let mut command = Command::new(words.first()?);
    command
        .args(words[1..].iter().map(|word| word.replace("%s", url)))
        .args((!entry.contains("%s")).then_some(url));
    Some(command)
}

fn launch(mut command: Command) -> bool {
    // Its own group, so that Ctrl-C ends the viewer and not the browser.
    platform::own_group(&mut command);
    platform::withhold_open_files();
    let Ok(mut child) =
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
    else {
        return false;
    };
    let started = Instant::now();
    while started.elapsed() < LAUNCH {
        match child.try_wait() {
            Ok(Some(status)) => return status.success(),
            _ => std::thread::sleep(Duration::from_millis(5)),
        }
    }
    true
}
