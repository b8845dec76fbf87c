//! Running a check's command, and keeping the end of what it prints.

use std::{
    collections::VecDeque,
    io::{self, PipeReader, Read, Write},
    path::Path,
    process::{Command, ExitStatus, Stdio},
    sync::mpsc::{self, Receiver, SyncSender},
    thread,
    time::{Duration, Instant},
};

use crate::{
    error::{ErrorCode, Result},
    platform,
};

const KEPT_BYTES: usize = 64 << 10;

/// A server that the command leaves running keeps its output open. So once the command has exited,
/// the end of the output is waited for no longer than this.
const LAST_OUTPUT_WAIT: Duration = Duration::from_secs(2);
/// How much is read in that time. It is more than any pipe holds.
const MOST_LAST_BYTES: usize = 4 << 20;

pub(super) struct Ran {
    pub exit_status: i32,
    pub duration: Duration,
    /// The standard output and the standard error together, in the order written.
    pub end_of_output: Vec<u8>,
    pub output_bytes: u64,
}

enum Event {
    Printed(Vec<u8>),
    Exited(io::Result<ExitStatus>, Duration),
}

/// Runs a program with no shell and no input, and copies its output to `echo` as it comes. If this
/// process is ended first, so is the program, with all that it started.
pub(super) fn run_command(command: &[String], folder: &Path, echo: impl Write) -> Result<Ran> {
    run(command, folder, echo).map_err(|cause| {
        ErrorCode::CommandNotFound.error(
            format!("Cannot run {:?}: {cause}", command[0]),
            "Give the program and each argument as words of their own. For a shell, use `sh -c '…'`.",
        )
    })
}

fn run(words: &[String], folder: &Path, mut echo: impl Write) -> io::Result<Ran> {
    let (reader, writer) = io::pipe()?;
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).current_dir(folder);
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let started = Instant::now();
    let (mut child, watchdog) = platform::spawn_watched(command, reader.try_clone()?)?;

    // The channel holds nothing, so a slow `echo` slows the command down and fills no memory.
    let (sender, events) = mpsc::sync_channel(0);
    let output_sender = sender.clone();
    thread::spawn(move || read_output(reader, &output_sender));
    thread::spawn(move || {
        let status = child.wait();
        drop(watchdog);
        sender.send(Event::Exited(status, started.elapsed()))
    });

    let mut end = VecDeque::new();
    let mut output_bytes = 0;
    let mut pass_on = |bytes: &[u8]| {
        output_bytes += bytes.len() as u64;
        end.extend(bytes);
        end.drain(..end.len().saturating_sub(KEPT_BYTES));
        // If `echo` is closed, as by `| head`, the check still runs and is recorded.
        let _ = echo.write_all(bytes);
    };
    let (status, duration) = loop {
        match events.recv().map_err(io::Error::other)? {
            Event::Printed(bytes) => pass_on(&bytes),
            Event::Exited(status, duration) => break (status?, duration),
        }
    };
    pass_on(&last_output(&events));

    let exit_status = platform::shell_status(status);
    Ok(Ran { exit_status, duration, end_of_output: end.into(), output_bytes })
}

fn read_output(mut reader: PipeReader, events: &SyncSender<Event>) {
    let mut buffer = vec![0; KEPT_BYTES];
    // Reading a pipe fails only if it is interrupted, and this process handles no signals.
    while let Ok(length @ 1..) = reader.read(&mut buffer) {
        // Once the check is over, nobody listens. Reading goes on, so that a server which the
        // command left running can still print while the next check uses it.
        let _ = events.send(Event::Printed(buffer[..length].to_vec()));
    }
}

/// What is still to be read once the command has exited. None of it is passed on meanwhile, since a
/// slow reader, such as a pager, would use up the time.
fn last_output(events: &Receiver<Event>) -> Vec<u8> {
    let deadline = Instant::now() + LAST_OUTPUT_WAIT;
    let mut output = Vec::new();
    while output.len() < MOST_LAST_BYTES
        && let Some(time_left) = deadline.checked_duration_since(Instant::now())
        && let Ok(Event::Printed(bytes)) = events.recv_timeout(time_left)
    {
        output.extend(bytes);
    }
    output
}
