//! Running a check's command, and keeping the end of what it prints.

use std::{
    collections::VecDeque,
    io::{self, PipeReader, Read, Write},
    path::Path,
    process::{Command, Stdio},
    sync::{Arc, mpsc},
    thread,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use crate::{
    error::{Atom, Result},
    platform,
};

const KEPT_BYTES: usize = 64 << 10;
/// A server that the command leaves running keeps its output open, so the end is not waited for
/// any longer than this.
const LAST_OUTPUT_WAIT: Duration = Duration::from_secs(2);

pub(super) struct Ran {
    pub exit_status: i32,
    pub duration: Duration,
    /// The standard output and the standard error together, in the order written.
    pub end_of_output: Vec<u8>,
    pub output_bytes: u64,
}

#[derive(Default)]
struct Output {
    end: VecDeque<u8>,
    bytes: u64,
}

/// Runs a program with no shell and no input, and copies its output to `echo` as it comes.
pub(super) fn run_command(
    command: &[String],
    folder: &Path,
    echo: impl Write + Send + 'static,
) -> Result<Ran> {
    run(command, folder, echo).map_err(|cause| {
        Atom::CommandNotFound.error(
            format!("Cannot run {:?}: {cause}", command[0]),
            "Give the program and each argument as words of their own. For a shell, use `sh -c '…'`.",
        )
    })
}

fn run(command: &[String], folder: &Path, echo: impl Write + Send + 'static) -> io::Result<Ran> {
    let (reader, writer) = io::pipe()?;
    let started = Instant::now();
    let mut child = Command::new(&command[0])
        .args(&command[1..])
        .current_dir(folder)
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer)
        .spawn()?;

    let output = Arc::new(Mutex::new(Output::default()));
    let (copying, copied) = mpsc::channel::<()>();
    thread::spawn({
        let output = output.clone();
        move || {
            copy(reader, echo, &output);
            drop(copying);
        }
    });
    let exit_status = platform::shell_status(child.wait()?);
    let duration = started.elapsed();
    // Nothing is ever sent: the channel closes when the output ends.
    let _ = copied.recv_timeout(LAST_OUTPUT_WAIT);

    let output = output.lock();
    let end_of_output = output.end.iter().copied().collect();
    Ok(Ran { exit_status, duration, end_of_output, output_bytes: output.bytes })
}

fn copy(mut reader: PipeReader, mut echo: impl Write, output: &Mutex<Output>) {
    let mut buffer = vec![0; KEPT_BYTES];
    // Reading a pipe fails only if it is interrupted, and this process handles no signals.
    while let Ok(length @ 1..) = reader.read(&mut buffer) {
        let mut kept = output.lock();
        kept.bytes += length as u64;
        kept.end.extend(&buffer[..length]);
        let excess = kept.end.len().saturating_sub(KEPT_BYTES);
        kept.end.drain(..excess);
        drop(kept);
        // That nobody reads along is no reason to lose the check.
        let _ = echo.write_all(&buffer[..length]);
    }
}
