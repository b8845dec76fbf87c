//! `suikou`, `start`, `stop` and `login`

use std::{
    fs::File,
    io::{BufRead, BufReader},
    process::{Command, ExitCode, Stdio},
    time::{Duration, Instant},
};

use clap::Args;

use super::{browser, ui::Ui};
use crate::{
    error::{At, Atom, Result},
    local::ServerInfo,
    platform,
    review::{Env, Workspace, not_running},
    viewer::Server,
};

const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Args)]
pub struct ServeArgs {
    /// The port to listen on. 0 picks a free one [default: `port` in config.toml, or 47100]
    #[arg(long)]
    port: Option<u16>,
    /// Do not open the browser
    #[arg(long)]
    no_open: bool,
}

/// Shows `page`, in the viewer that is running or else in one that runs until it is interrupted.
pub fn foreground(ui: &Ui, env: &Env, args: &ServeArgs, page: &str) -> Result<()> {
    register_here(env);
    let Some(server) = Server::bind(env, args.port)? else {
        return welcome(ui, env, args, page, "already running");
    };
    // The browser may start before this thread accepts: its connection waits in the queue.
    welcome(ui, env, args, page, "running")?;
    let _ = ui.say("Press Ctrl-C to stop.");
    server.run()
}

pub fn start(ui: &Ui, env: &Env, args: &ServeArgs) -> Result<()> {
    register_here(env);
    if env.dirs.is_serving() {
        return welcome(ui, env, args, "/", "already running");
    }
    // This also makes the folder for the log.
    env.dirs.token()?;
    let (log, failed) = (env.dirs.server_log(), |cause: String| {
        Atom::ServerFailed
            .error(format!("The viewer did not start: {cause}"), "Run `suikou` to see why.")
    });
    let mut daemon =
        Command::new(std::env::current_exe().map_err(|cause| failed(cause.to_string()))?);
    daemon.arg("daemon").args(args.port.map(|port| format!("--port={port}"))).current_dir("/");
    platform::clear_git_location(&mut daemon);
    // It holds none of our pipes, or `suikou start | cat` would never end.
    platform::withhold_open_files();
    daemon
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(File::create(&log).at("write", &log)?);
    let mut child = daemon.spawn().map_err(|cause| failed(cause.to_string()))?;
    let mut answer = String::new();
    child.stdout.take().map(|stdout| BufReader::new(stdout).read_line(&mut answer));
    match serde_json::from_str::<Option<(String, String)>>(&answer) {
        Ok(None) => welcome(ui, env, args, "/", "running"),
        Ok(Some((message, hint))) => Err(Atom::ServerFailed.error(message, hint)),
        Err(_) => Err(failed(format!("see {}", log.display()))),
    }
}

/// Tells `start` in one line how it went: `null`, or a message and a hint.
pub fn daemon(ui: &Ui, args: &ServeArgs) -> ExitCode {
    platform::leave_terminal();
    let bound = ui.env().and_then(|env| Server::bind(&env, args.port));
    let _ = ui.line(&bound.as_ref().err().map(|error| (&error.message, &error.hint)));
    ui.finish(bound.and_then(|server| server.map_or(Ok(()), Server::run)))
}

pub fn stop(ui: &Ui, env: &Env) -> Result<()> {
    if !env.dirs.is_serving() {
        return ui.say("Suikou is not running.");
    }
    let pid = running(env)?.pid;
    let stuck = |why: String| {
        Atom::ServerFailed
            .error(format!("Cannot stop the viewer: {why}"), format!("End process {pid} yourself."))
    };
    platform::terminate(pid).map_err(|cause| stuck(cause.to_string()))?;
    until(|| (!env.dirs.is_serving()).then_some(()))
        .ok_or_else(|| stuck("it is still running".to_owned()))?;
    ui.say("Stopped.")
}

pub fn login(ui: &Ui, env: &Env) -> Result<()> {
    if !env.dirs.is_serving() {
        ui.warn(&not_running().message);
    }
    ui.say(&sign_in_link(env, "/")?)
}

fn register_here(env: &Env) {
    if let Ok(workspace) = Workspace::current(env) {
        workspace.register();
    }
}

fn welcome(ui: &Ui, env: &Env, args: &ServeArgs, page: &str, state: &str) -> Result<()> {
    let server = running(env)?;
    let link = sign_in_link(env, page)?;
    ui.say(&format!("Suikou is {state} (process {}). This link signs you in:", server.pid))?;
    ui.say(&format!("  {link}"))?;
    if !args.no_open && browser::open(&link).is_err() {
        ui.warn("No browser could be opened. Open the link above yourself, or set $BROWSER.");
    }
    Ok(())
}

fn sign_in_link(env: &Env, page: &str) -> Result<String> {
    let next = if page == "/" { String::new() } else { format!("&next={page}") };
    Ok(format!("{}/login?token={}{next}", env.board_url(), env.dirs.token()?))
}

/// A viewer takes its lock a moment before it listens.
fn running(env: &Env) -> Result<ServerInfo> {
    until(|| env.dirs.server()).ok_or_else(|| {
        Atom::ServerFailed.error(
            "A viewer holds the lock, but has not said where it listens",
            "End that suikou process, then try again.",
        )
    })
}

fn until<T>(mut check: impl FnMut() -> Option<T>) -> Option<T> {
    let started = Instant::now();
    loop {
        match check() {
            None if started.elapsed() < PATIENCE => std::thread::sleep(Duration::from_millis(5)),
            found => return found,
        }
    }
}
