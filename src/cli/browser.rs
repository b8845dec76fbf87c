//! Addresses of pages, and opening them.

use std::{
    env,
    path::Path,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    error::{ErrorCode, Result},
    platform,
    review::{Env, not_running},
};

/// A launcher that fails does so at once. One that is still running has become the browser.
const LAUNCH_TIME: Duration = Duration::from_millis(700);
const POLL_INTERVAL: Duration = Duration::from_millis(5);

// The address of a page. A doc comment here would become part of the published schema.
#[derive(Serialize, JsonSchema)]
pub struct Url {
    /// It holds no secret.
    url: String,
    /// Whether a viewer is running.
    running: bool,
}

impl Url {
    /// Warns if no viewer is running to answer at `url`.
    pub fn of(env: &Env, url: String) -> Self {
        let running = env.dirs.is_serving();
        if !running {
            env.warn(&not_running().message);
        }
        Self { url, running }
    }
}

/// Opens a page of the running viewer. It is an error if none is running.
pub fn open_url(env: &Env, url: String) -> Result<Url> {
    if !env.dirs.is_serving() {
        return Err(not_running());
    }
    // Without a browser the command still succeeds, since whoever asked can pass the address on.
    env.or_warn(open(&url));
    Ok(Url { url, running: true })
}

/// Tries each command in `$BROWSER`, or if it is unset, the system's own ways.
pub fn open(url: &str) -> Result<()> {
    let commands = match env::var("BROWSER") {
        Ok(list) if !list.trim().is_empty() => {
            list.split(':').filter_map(|entry| browser_command(entry, url)).collect()
        }
        _ => open::commands(url),
    };
    for command in commands {
        if launch(command) {
            return Ok(());
        }
    }
    let hint = format!("Open {url} yourself, or set $BROWSER.");
    Err(ErrorCode::IoError.error("No browser could be opened", hint))
}

/// The command for one entry of `$BROWSER`, unless it is blank.
///
/// No shell is involved: the address is one argument, in place of `%s` or at the end.
fn browser_command(entry: &str, url: &str) -> Option<Command> {
    // The path of a program may have spaces in it.
    let words =
        if Path::new(entry).is_file() { vec![entry] } else { entry.split_whitespace().collect() };
    let (program, arguments) = words.split_first()?;
    let mut command = Command::new(program);
    for argument in arguments {
        command.arg(argument.replace("%s", url));
    }
    if !entry.contains("%s") {
        command.arg(url);
    }
    Some(command)
}

/// Runs a launcher, and says whether it seems to have opened a browser.
fn launch(mut command: Command) -> bool {
    // In our process group, the Ctrl-C that ends the viewer would end the browser too.
    platform::own_group(&mut command);
    platform::withhold_open_files();
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // Most of the system's launchers are not installed. The caller goes on to the next.
    let Ok(mut child) = command.spawn() else { return false };
    let started = Instant::now();
    while started.elapsed() < LAUNCH_TIME {
        // A launcher whose status cannot be read is taken to be running still.
        if let Ok(Some(status)) = child.try_wait() {
            return status.success();
        }
        thread::sleep(POLL_INTERVAL);
    }
    true
}
