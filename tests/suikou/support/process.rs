//! Running a process, and what it printed.

use std::{
    io::{Read, Write},
    process::{Child, Command, Stdio},
    thread::{self, JoinHandle},
};

use super::{BINARY, Value, eventually, schema};

/// Killed when dropped.
pub struct Running {
    pub child: Child,
    /// For suikou itself, its arguments.
    arguments: Option<Vec<String>>,
    readers: Vec<JoinHandle<Vec<u8>>>,
}

#[derive(Debug)]
pub struct Ran {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub raw: Vec<u8>,
    arguments: Option<Vec<String>>,
}

impl Running {
    /// Without `input`, the standard input stays open.
    pub fn start(mut command: Command, input: Option<&[u8]>) -> Self {
        let arguments =
            command.get_args().map(|argument| argument.to_string_lossy().into_owned()).collect();
        let arguments = (command.get_program() == BINARY).then_some(arguments);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        if let Some(input) = input.map(<[u8]>::to_vec) {
            let mut stdin = child.stdin.take().unwrap();
            thread::spawn(move || stdin.write_all(&input));
        }
        let pipes: [Box<dyn Read + Send>; 2] =
            [Box::new(child.stdout.take().unwrap()), Box::new(child.stderr.take().unwrap())];
        let drain = |mut pipe: Box<dyn Read + Send>| {
            thread::spawn(move || {
                let mut bytes = Vec::new();
                pipe.read_to_end(&mut bytes).unwrap();
                bytes
            })
        };
        Self { child, arguments, readers: pipes.map(drain).into() }
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    pub fn finish(mut self) -> Ran {
        for _ in 0..400 {
            if self.readers.iter().all(JoinHandle::is_finished) {
                break;
            }
            thread::sleep(std::time::Duration::from_micros(250));
        }
        eventually(&format!("{:?} ends", self.arguments), || {
            self.readers.iter().all(JoinHandle::is_finished)
        });
        let status = self.child.wait().unwrap().code();
        let (stderr, raw) =
            (self.readers.remove(1).join().unwrap(), self.readers.remove(0).join().unwrap());
        let (stdout, stderr) = (
            String::from_utf8_lossy(&raw).into_owned(),
            String::from_utf8_lossy(&stderr).into_owned(),
        );
        assert!(!stderr.contains("panicked"), "{:?}: {stderr}", self.arguments);
        Ran { status, stdout, stderr, raw, arguments: self.arguments.take() }
    }

    /// The line of a command that succeeds.
    #[track_caller]
    pub fn json(self) -> Value {
        self.finish().succeeded().json()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Ran {
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.status, Some(0), "{:?}\n{}{}", self.arguments, self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn failed(self, code: &str) -> Self {
        assert_eq!(self.status, Some(1), "{:?}\n{}{}", self.arguments, self.stdout, self.stderr);
        assert_eq!(self.json()["error"], code, "{}", self.stdout);
        assert!(
            self.stderr.contains("error: ") && self.stderr.contains("\nhint: "),
            "{}",
            self.stderr
        );
        self
    }

    /// Asserts that stderr has `text`.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "{text:?} is not in: {}", self.stdout);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "{text:?} is not in: {}", self.stderr);
        self
    }

    /// The one line, checked against the command's schema.
    #[track_caller]
    pub fn json(&self) -> Value {
        assert!(
            self.stdout.ends_with('\n') && self.stdout.lines().count() == 1,
            "not one line: {}",
            self.stdout
        );
        let line = serde_json::from_str(&self.stdout).unwrap();
        if let Some(arguments) = &self.arguments {
            schema::assert_valid(&format!("output/{}", schema::of_command(arguments)), &line);
        }
        line
    }

    /// The status and both outputs, for a snapshot.
    pub fn transcript(&self) -> String {
        format!(
            "status: {}\nstdout: {}\nstderr: {}",
            self.status.unwrap(),
            self.stdout.trim_end(),
            self.stderr.trim_end()
        )
    }
}
