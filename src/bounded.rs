//! Running a program that may hang, or print without end.

use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    process::Command,
    thread,
    time::{Duration, Instant},
};

use crate::{platform::ProcessGroup, text};

const POLL_INTERVAL: Duration = Duration::from_millis(2);

#[derive(Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    pub output_bytes: u64,
}

/// Runs `command` with `input` on its standard input, and returns its standard output. If it fails
/// or exceeds `limits`, the error is a phrase that says why, for use in a message.
pub fn run(command: Command, input: &[u8], limits: Limits) -> Result<Vec<u8>, String> {
    try_to_run(command, input, limits).map_err(|cause| cause.to_string())
}

fn try_to_run(mut command: Command, input: &[u8], limits: Limits) -> io::Result<Vec<u8>> {
    // With files in place of pipes, neither side can block the other.
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(input)?;
    stdin.rewind()?;
    let stdout = tempfile::tempfile()?;
    let stderr = tempfile::tempfile()?;
    let group = ProcessGroup::start(None)?;
    group.add(&mut command);
    let mut child =
        command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;

    let started = Instant::now();
    loop {
        let status = child.try_wait()?;
        let problem = if stdout.metadata()?.len() + stderr.metadata()?.len() > limits.output_bytes {
            "the result is too large".to_owned()
        } else if let Some(status) = status {
            if status.success() {
                return contents(stdout);
            }
            let complaint = text::lossy(&contents(stderr)?).trim().to_owned();
            if complaint.is_empty() { format!("it ended with {status}") } else { complaint }
        } else if started.elapsed() >= limits.time {
            format!("it takes over {} seconds", limits.time.as_secs())
        } else {
            thread::sleep(POLL_INTERVAL);
            continue;
        };
        if status.is_none() {
            group.end();
            child.wait()?;
        }
        return Err(io::Error::other(problem));
    }
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[test]
fn a_program_that_hangs_floods_or_fails_gives_a_reason() {
    let limits = Limits { time: Duration::from_secs(1), output_bytes: 1000 };
    let shell = |script: &str| {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        run(command, b"in", limits)
    };
    assert_eq!(shell("sleep 100").unwrap_err(), "it takes over 1 seconds");
    let limits = Limits { time: Duration::from_secs(60), ..limits };
    assert_eq!(run(Command::new("cat"), b"in", limits).unwrap(), b"in");
    assert_eq!(run(Command::new("yes"), b"", limits).unwrap_err(), "the result is too large");
    assert!(run(Command::new("false"), b"", limits).unwrap_err().starts_with("it ended with"));
}
