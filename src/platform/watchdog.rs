//! Ending the programs that suikou started, when suikou itself is ended.
//!
//! A watchdog is a shell that blocks on reading a pipe from this process. The system closes the
//! pipe when this process exits, and the shell then ends the programs. So it needs no signal
//! handler, and works even after `kill -9`.

use std::{
    fs::File,
    io::{self, PipeReader, Write},
    os::unix::process::CommandExt,
    path::Path,
    process::{Child, Command, Stdio},
};

/// Ends the process group that it leads. `$1` is the number of seconds between TERM and KILL, and
/// `$2`, if given, is a folder to remove.
const END_GROUP: &str = r#"
    trap '' TERM
    read -r _
    kill -TERM 0
    sleep "$1"
    [ -z "$2" ] || rm -rf -- "$2"
    kill -KILL 0
"#;

/// Ends the process whose id is its first line of input, with all its descendants. Each is stopped
/// before its children are listed, so that it cannot start one that the list lacks. `/proc` lists
/// them where there is no `pgrep`, as in a small container.
///
/// The pipe closes a moment before suikou is gone. A process that is stopped in that moment would be
/// hung up on by the system, and its children lost. So the shell first waits to get a new parent.
const END_DESCENDANTS: &str = r#"
    stop_all() {
        for pid; do
            kill -STOP "$pid" && echo "$pid" &&
                stop_all $(pgrep -P "$pid" || cat /proc/"$pid"/task/*/children)
        done
    }
    read -r root || exit
    read -r _
    while [ "$(ps -o ppid= -p $$)" -eq "$PPID" ]; do sleep 0.01; done
    all=$(stop_all "$root")
    kill -TERM $all
    kill -CONT $all
    sleep "$1"
    kill -KILL $(stop_all $all)
"#;

/// The seconds between TERM and KILL for a program such as git, which has only to remove its locks.
const SHORT_GRACE: &str = "0.2";
/// The seconds between TERM and KILL for a user's command, which may have servers or containers to
/// shut down.
const LONG_GRACE: &str = "5";

/// A running watchdog. Dropping it kills only the shell, and spares whatever is still running, such
/// as a credential cache that git has started.
pub struct Watchdog {
    shell: Child,
}

impl Watchdog {
    fn start(shell: &mut Command) -> io::Result<Self> {
        Ok(Self { shell: shell.stdin(Stdio::piped()).stderr(Stdio::null()).spawn()? })
    }

    fn lead(&self, command: &mut Command) {
        command.process_group(self.shell.id().cast_signed());
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // Both fail only if the shell is gone already.
        let _ = self.shell.kill();
        let _ = self.shell.wait();
    }
}

fn shell(script: &str, grace: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", script, "suikou-watchdog", grace]);
    shell
}

/// A group of processes that cannot outlive this one. They cannot use the terminal.
pub struct ProcessGroup(Watchdog);

impl ProcessGroup {
    /// Starts an empty group. If the group has to be ended, `scratch` is removed too.
    pub fn start(scratch: Option<&Path>) -> io::Result<Self> {
        let mut shell = shell(END_GROUP, SHORT_GRACE);
        Ok(Self(Watchdog::start(shell.args(scratch).stdout(Stdio::null()).process_group(0))?))
    }

    /// Has `command`, and all that it starts, run in this group.
    pub fn add(&self, command: &mut Command) {
        self.0.lead(command);
    }

    /// Ends every process in the group, and waits until that is done.
    pub fn end(mut self) {
        // Waiting closes the shell's input. It fails only if the shell is gone already.
        let _ = self.0.shell.wait();
    }
}

/// Starts a user's command, which is ended with all that it started if this process ends first.
///
/// The watchdog keeps `output`, the pipe that the command writes to, open. Otherwise the command
/// would die of SIGPIPE at its next line, with no chance to clean up.
pub fn spawn_watched(mut command: Command, output: PipeReader) -> io::Result<(Child, Watchdog)> {
    let has_terminal = File::open("/dev/tty").is_ok();
    if !has_terminal {
        let watchdog =
            Watchdog::start(shell(END_GROUP, LONG_GRACE).stdout(output).process_group(0))?;
        watchdog.lead(&mut command);
        return Ok((command.spawn()?, watchdog));
    }

    // Only in this process's group can the command ask for a password, and get Ctrl-C and Ctrl-Z.
    // The watchdog stays in the group too: Ctrl-C ends it, so the command gets no second signal.
    let mut watchdog = Watchdog::start(shell(END_DESCENDANTS, LONG_GRACE).stdout(output))?;
    let child = command.spawn()?;
    if let Some(input) = &mut watchdog.shell.stdin {
        // This fails only if someone has killed the watchdog, which is no reason to stop the command.
        let _ = writeln!(input, "{}", child.id());
    }
    Ok((child, watchdog))
}
