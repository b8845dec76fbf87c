//! `suikou`, `start`, `stop` and `login`

use std::{
    env,
    fmt::Display,
    fs::File,
    io::{self, BufRead, BufReader},
    process::{Child, ExitCode, Stdio},
    thread,
    time::{Duration, Instant},
};

use clap::Args;

use super::{browser, ui::Ui};
use crate::{
    error::{At, Error, ErrorCode, FileAction, Result},
    local::{Dirs, ServerInfo},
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

#[derive(Args)]
pub struct LoginArgs {
    /// Print a link without the token, which works once and for two minutes. Use it to open a browser
    #[arg(long)]
    once: bool,
}

/// Shows `page`, in the viewer that is running or else in one that runs until it is interrupted.
pub fn foreground(ui: &Ui, env: &Env, args: &ServeArgs, page: &str) -> Result<()> {
    register_here(env);
    let freed_port = stop_other_version(env)?;
    let Some(server) = Server::bind(env, args.port.or(freed_port))? else {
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
    let freed_port = stop_other_version(env)?;
    if env.dirs.is_serving() {
        return Ok(Startup::AlreadyRunning);
    }
    // Making the token creates the folder that the daemon's log goes in.
    env.dirs.token()?;
    let child = spawn_daemon(env, args.port.or(freed_port))?;
    match read_report(child) {
        Ok(None) => Ok(Startup::Started),
        Ok(Some((message, hint))) => Err(ErrorCode::ServerFailed.error(message, hint)),
        // It died before it could report, so only its log can say why.
        Err(_) => Err(did_not_start(format!("see {}", env.dirs.server_log().display()))),
    }
}

/// Stops a viewer that runs another version of suikou, since it may not understand this one's sign-in
/// links. Returns its port, so that the new viewer can serve the tabs that are open.
fn stop_other_version(env: &Env) -> Result<Option<u16>> {
    match env.dirs.server() {
        Some(server) if server.version != ServerInfo::THIS_VERSION => {
            end_viewer(&env.dirs, server.pid)?;
            Ok(Some(server.port))
        }
        _ => Ok(None),
    }
}

fn spawn_daemon(env: &Env, port: Option<u16>) -> Result<Child> {
    let mut daemon = platform::orphan(&env::current_exe().map_err(did_not_start)?);
    daemon.arg("daemon");
    if let Some(port) = port {
        daemon.arg(format!("--port={port}"));
    }
    daemon.current_dir("/");
    platform::clear_git_location(&mut daemon);
    let log = env.dirs.server_log();
    daemon.stdout(Stdio::piped());
    daemon.stderr(File::create(&log).at(FileAction::Write, &log)?);
    daemon.spawn().map_err(did_not_start)
}

fn read_report(mut daemon: Child) -> io::Result<DaemonReport> {
    let stdout = daemon.stdout.take().expect("the daemon's output is piped");
    // That is only the shell that started it.
    daemon.wait()?;
    let mut line = String::new();
    BufReader::new(stdout).read_line(&mut line)?;
    Ok(serde_json::from_str(&line)?)
}

fn did_not_start(cause: impl Display) -> Error {
    let message = format!("The viewer did not start: {cause}");
    ErrorCode::ServerFailed.error(message, "Run `suikou` to see why.")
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

/// Ends the running viewer, if there is one. It reads no configuration, so a mistake there cannot
/// keep the viewer running.
pub fn stop(ui: &Ui) -> Result<()> {
    let dirs = Dirs::find()?;
    if !dirs.is_serving() {
        return ui.say("Suikou is not running.");
    }
    end_viewer(&dirs, running_server(&dirs)?.pid)?;
    ui.say("Stopped.")
}

/// Ends the viewer whose process is `pid`, and waits until it has gone.
fn end_viewer(dirs: &Dirs, pid: u32) -> Result<()> {
    platform::terminate(pid).map_err(|cause| cannot_stop(pid, cause))?;
    let started = Instant::now();
    // Another command may start the next viewer at once, so the lock alone does not tell.
    while dirs.server().is_some_and(|server| server.pid == pid) {
        if started.elapsed() >= WAIT_LIMIT {
            return Err(cannot_stop(pid, "it is still running"));
        }
        thread::sleep(POLL_INTERVAL);
    }
    Ok(())
}

fn cannot_stop(pid: u32, cause: impl Display) -> Error {
    let message = format!("Cannot stop the viewer: {cause}");
    ErrorCode::ServerFailed.error(message, format!("End process {pid} yourself."))
}

/// Prints the link that signs a browser in.
pub fn login(ui: &Ui, env: &Env, args: &LoginArgs) -> Result<()> {
    if !env.dirs.is_serving() {
        // The next viewer will pick a port of its own, so there is no link yet.
        if env.config.port == 0 {
            return Err(not_running());
        }
        ui.warn(&not_running().message);
    }
    let link = if args.once { one_time_link(env, "/")? } else { lasting_link(env, "/")? };
    ui.say(&link)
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
    let server = running_server(&env.dirs)?;
    if args.port.is_some_and(|port| port != 0 && port != server.port) {
        ui.warn("The viewer keeps its port. To use another, run `suikou stop` first.");
    }
    let link = lasting_link(env, page)?;
    ui.say(&format!("Suikou is {state} (process {}). This link signs you in:", server.pid))?;
    ui.say(&format!("  {link}"))?;
    open_page(ui, env, args, page)
}

/// Signs the browser in and shows `page`, unless the user has asked for no browser.
pub fn open_page(ui: &Ui, env: &Env, args: &ServeArgs, page: &str) -> Result<()> {
    running_server(&env.dirs)?;
    if !args.no_open && browser::open(&one_time_link(env, page)?).is_err() {
        ui.warn("No browser could be opened. Open the link that `suikou login` prints, or set $BROWSER.");
    }
    Ok(())
}

/// A sign-in link that holds the token. It is only ever printed.
fn lasting_link(env: &Env, page: &str) -> Result<String> {
    Ok(sign_in_link(env, &format!("token={}", env.dirs.token()?), page))
}

/// A sign-in link to pass to another program, whose arguments other users of the machine can list.
fn one_time_link(env: &Env, page: &str) -> Result<String> {
    Ok(sign_in_link(env, &format!("code={}", env.dirs.create_sign_in_code()?), page))
}

fn sign_in_link(env: &Env, secret_param: &str, page: &str) -> String {
    let next = if page == "/" { String::new() } else { format!("&next={page}") };
    format!("{}/login?{secret_param}{next}", env.inbox_url())
}

/// Waits for the viewer to say where it listens, which it does a moment after it takes its lock.
fn running_server(dirs: &Dirs) -> Result<ServerInfo> {
    let started = Instant::now();
    loop {
        if let Some(server) = dirs.server() {
            return Ok(server);
        }
        if started.elapsed() >= WAIT_LIMIT {
            return Err(ErrorCode::ServerFailed.error(
                "A viewer holds the lock, but has not said where it listens",
                "End that suikou process, then try again.",
            ));
        }
        thread::sleep(POLL_INTERVAL);
    }
}
