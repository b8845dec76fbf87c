//! `suikou`, `start`, `stop` and `login`

use std::{
    env,
    fmt::Display,
    fs::File,
    io::{self, BufRead, BufReader},
    process::{Child, Command, ExitCode, Stdio},
    thread,
    time::{Duration, Instant},
};

use clap::Args;

use super::{browser, ui::Ui};
use crate::{
    error::{At, Atom, Error, FileAction, Result},
    local::ServerInfo,
    platform,
    review::{Env, Workspace, not_running},
    viewer::Server,
};

/// How long a viewer is given to say where it listens, or to stop.
const WAIT_LIMIT: Duration = Duration::from_secs(10);
const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// The one line that the daemon prints: `null` once it listens, or else a message and a hint.
type DaemonReport = Option<(String, String)>;

/// Whether this command started the viewer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Startup {
    Started,
    AlreadyRunning,
}

// The arguments of the commands that start a viewer. clap would show a doc comment as their help.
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
        return welcome(ui, env, args, page, Startup::AlreadyRunning);
    };
    // The browser may start before this thread accepts: its connection waits in the queue.
    welcome(ui, env, args, page, Startup::Started)?;
    // The link has been printed. A reader that took only that must not end the viewer.
    let _ = ui.say("Press Ctrl-C to stop.");
    server.run()
}

/// Starts a viewer in the background, unless one is running.
pub fn start(ui: &Ui, env: &Env, args: &ServeArgs) -> Result<()> {
    register_here(env);
    let startup = ensure_running(env, args)?;
    welcome(ui, env, args, "/", startup)
}

/// Like [`start`], but it prints nothing and opens no browser.
pub fn ensure_running(env: &Env, args: &ServeArgs) -> Result<Startup> {
    if env.dirs.is_serving() {
        return Ok(Startup::AlreadyRunning);
    }
    // Making the token creates the folder that the daemon's log goes in.
    env.dirs.token()?;
    let child = spawn_daemon(env, args)?;
    match read_report(child) {
        Ok(None) => Ok(Startup::Started),
        Ok(Some((message, hint))) => Err(Atom::ServerFailed.error(message, hint)),
        // It died before it could report, so only its log can say why.
        Err(_) => Err(did_not_start(format!("see {}", env.dirs.server_log().display()))),
    }
}

fn spawn_daemon(env: &Env, args: &ServeArgs) -> Result<Child> {
    let mut daemon = Command::new(env::current_exe().map_err(did_not_start)?);
    daemon.arg("daemon");
    if let Some(port) = args.port {
        daemon.arg(format!("--port={port}"));
    }
    daemon.current_dir("/");
    platform::clear_git_location(&mut daemon);
    // It holds none of our pipes, or `suikou start | cat` would never end.
    platform::withhold_open_files();
    let log = env.dirs.server_log();
    daemon.stdin(Stdio::null());
    daemon.stdout(Stdio::piped());
    daemon.stderr(File::create(&log).at(FileAction::Write, &log)?);
    daemon.spawn().map_err(did_not_start)
}

fn read_report(mut daemon: Child) -> io::Result<DaemonReport> {
    let stdout = daemon.stdout.take().expect("the daemon's output is piped");
    let mut line = String::new();
    BufReader::new(stdout).read_line(&mut line)?;
    Ok(serde_json::from_str(&line)?)
}

fn did_not_start(cause: impl Display) -> Error {
    let message = format!("The viewer did not start: {cause}");
    Atom::ServerFailed.error(message, "Run `suikou` to see why.")
}

/// Runs the viewer that [`start`] leaves behind.
pub fn daemon(ui: &Ui, args: &ServeArgs) -> ExitCode {
    platform::leave_terminal();
    let bound = ui.env().and_then(|env| Server::bind(&env, args.port));
    let report: DaemonReport = match &bound {
        Ok(_) => None,
        Err(error) => Some((error.message.clone(), error.hint.clone())),
    };
    // `start` may have been interrupted. The viewer is of use all the same.
    let _ = ui.line(&report);
    ui.finish(match bound {
        Ok(Some(server)) => server.run(),
        // Another viewer started at the same moment, and that one serves.
        Ok(None) => Ok(()),
        Err(error) => Err(error),
    })
}

/// Ends the running viewer, and waits until it has gone.
pub fn stop(ui: &Ui, env: &Env) -> Result<()> {
    if !env.dirs.is_serving() {
        return ui.say("Suikou is not running.");
    }
    let pid = running_server(env)?.pid;
    platform::terminate(pid).map_err(|cause| cannot_stop(pid, cause))?;
    let started = Instant::now();
    while env.dirs.is_serving() {
        if started.elapsed() >= WAIT_LIMIT {
            return Err(cannot_stop(pid, "it is still running"));
        }
        thread::sleep(POLL_INTERVAL);
    }
    ui.say("Stopped.")
}

fn cannot_stop(pid: u32, cause: impl Display) -> Error {
    let message = format!("Cannot stop the viewer: {cause}");
    Atom::ServerFailed.error(message, format!("End process {pid} yourself."))
}

/// Prints the link that signs a browser in.
pub fn login(ui: &Ui, env: &Env) -> Result<()> {
    if !env.dirs.is_serving() {
        ui.warn(&not_running().message);
    }
    ui.say(&sign_in_link(env, "/")?)
}

fn register_here(env: &Env) {
    // The viewer can be started from anywhere, so having no repository here is no error.
    if let Ok(workspace) = Workspace::current(env) {
        workspace.register();
        workspace.note_as_current();
    }
}

fn welcome(ui: &Ui, env: &Env, args: &ServeArgs, page: &str, startup: Startup) -> Result<()> {
    let state = match startup {
        Startup::Started => "running",
        Startup::AlreadyRunning => "already running",
    };
    let server = running_server(env)?;
    let link = sign_in_link(env, page)?;
    ui.say(&format!("Suikou is {state} (process {}). This link signs you in:", server.pid))?;
    ui.say(&format!("  {link}"))?;
    open_page(ui, env, args, page)
}

/// Signs the browser in and shows `page`, unless the user has asked for no browser.
pub fn open_page(ui: &Ui, env: &Env, args: &ServeArgs, page: &str) -> Result<()> {
    running_server(env)?;
    if !args.no_open && browser::open(&sign_in_link(env, page)?).is_err() {
        ui.warn("No browser could be opened. Open the link above yourself, or set $BROWSER.");
    }
    Ok(())
}

fn sign_in_link(env: &Env, page: &str) -> Result<String> {
    let next = if page == "/" { String::new() } else { format!("&next={page}") };
    Ok(format!("{}/login?token={}{next}", env.board_url(), env.dirs.token()?))
}

/// Waits for the viewer to say where it listens, which it does a moment after it takes its lock.
fn running_server(env: &Env) -> Result<ServerInfo> {
    let started = Instant::now();
    loop {
        if let Some(server) = env.dirs.server() {
            return Ok(server);
        }
        if started.elapsed() >= WAIT_LIMIT {
            return Err(Atom::ServerFailed.error(
                "A viewer holds the lock, but has not said where it listens",
                "End that suikou process, then try again.",
            ));
        }
        thread::sleep(POLL_INTERVAL);
    }
}
