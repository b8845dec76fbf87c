//! Running one fetch or push: who may be prompted, when it is ended, and what is cleared up.

use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Output, Stdio},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use crate::{
    error::{At, FileAction, Result},
    git::{Repo, failure::not_started, prompts::Askpass},
    platform::{ProcessGroup, TemporaryFolder},
    progress::Progress,
    text,
};

/// How often a running transfer is looked at.
const TICK: Duration = Duration::from_millis(100);

/// Who started a fetch or a push. That decides whether it may ask for a password, and whether it is
/// ended when it stalls.
#[derive(Clone, Debug)]
pub enum Attendance {
    /// A command in a terminal, which its user can interrupt. git's progress is passed on.
    Command(Progress),
    /// A request to the viewer or over MCP. It ends if it stalls, or once `cancelled` is set.
    Asked { stall_limit: Duration, cancelled: Arc<AtomicBool> },
    /// Background syncing. It ends if it stalls, and runs no program that asks for a password.
    Automatic { stall_limit: Duration },
}

impl Attendance {
    /// How long the transfer may go without progress. `None` if it is never ended.
    pub(in crate::git) fn stall_limit(&self) -> Option<Duration> {
        match self {
            Self::Command(_) => None,
            Self::Asked { stall_limit, .. } | Self::Automatic { stall_limit } => Some(*stall_limit),
        }
    }

    fn is_cancelled(&self) -> bool {
        matches!(self, Self::Asked { cancelled, .. } if cancelled.load(Ordering::Relaxed))
    }

    fn askpass(&self) -> Askpass {
        match self {
            Self::Automatic { .. } => Askpass::Forbidden,
            _ => Askpass::Allowed,
        }
    }
}

/// The process group and the temporary folder for the git commands of one fetch or push. Dropping
/// it removes the folder.
pub(in crate::git) struct Transfer<'a> {
    repo: &'a Repo,
    attendance: &'a Attendance,
    /// `None` if the transfer stays in this process's group, where Ctrl-C reaches it.
    group: Option<ProcessGroup>,
    scratch: TemporaryFolder,
}

impl<'a> Transfer<'a> {
    pub fn new(repo: &'a Repo, attendance: &'a Attendance) -> Result<Self> {
        let scratch = repo.scratch_among_objects()?;
        let group = match attendance.stall_limit() {
            Some(_) => Some(ProcessGroup::start(Some(scratch.path())).map_err(not_started)?),
            None => None,
        };
        Ok(Self { repo, attendance, group, scratch })
    }

    /// A folder that goes when the transfer ends, however it ends.
    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// Runs `git`, and leaves its exit status to the caller. If it had to be ended, `stderr` says why.
    pub fn run(&mut self, git: &mut Command) -> Result<Output> {
        // These are files and not pipes, since a daemon that git starts, such as a credential cache,
        // would hold a pipe open. Their growth also shows that the transfer is making progress.
        let stdout = Log::create(self.scratch().join("stdout"))?;
        let stderr = Log::create(self.scratch().join("stderr"))?;
        git.stdin(Stdio::null()).stdout(stdout.writer()?).stderr(stderr.writer()?);
        git.env("LC_ALL", "C");
        self.repo.forbid_prompts(git, self.attendance.askpass());

        // git prints no progress while it receives one large file, but it does copy the bytes here.
        let received = Log::create(self.scratch().join("received"))?;
        if let Some(group) = &self.group {
            git.env("GIT_TRACE_PACKFILE", &received.path);
            group.add(git);
        }
        let child = git.spawn().map_err(not_started)?;
        let mut logs = Logs { stdout, stderr, received, printed: 0 };
        let (status, ended_because) = self.supervise(child, &mut logs)?;

        let stderr = match ended_because {
            Some(reason) => reason.into_bytes(),
            None => without_progress(&logs.stderr.read()?),
        };
        Ok(Output { status, stdout: logs.stdout.read()?, stderr })
    }

    /// Waits for git to exit. If it has to be ended first, the reason is returned too.
    fn supervise(
        &mut self,
        mut child: Child,
        logs: &mut Logs,
    ) -> Result<(ExitStatus, Option<String>)> {
        let (exit, exited) = mpsc::channel();
        thread::spawn(move || exit.send(child.wait()));
        let mut last_progress = Instant::now();
        let mut ended_because = None;
        loop {
            let outcome = exited.recv_timeout(TICK);
            if let Attendance::Command(progress) = self.attendance {
                logs.stderr.report_progress(progress);
            }
            match outcome {
                Ok(status) => return Ok((status.map_err(not_started)?, ended_because)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => unreachable!("the thread always sends"),
            }
            if logs.have_grown() {
                last_progress = Instant::now();
            }
            if let Some(reason) = self.reason_to_end(last_progress.elapsed())
                && let Some(group) = self.group.take()
            {
                group.end();
                ended_because = Some(reason);
            }
        }
    }

    fn reason_to_end(&self, silence: Duration) -> Option<String> {
        if self.attendance.is_cancelled() {
            return Some("the transfer was cancelled".to_owned());
        }
        let limit = self.attendance.stall_limit()?;
        if silence < limit {
            return None;
        }
        Some(format!("no answer within {} s", limit.as_secs()))
    }
}

/// All that a transfer writes as it goes.
struct Logs {
    stdout: Log,
    stderr: Log,
    received: Log,
    /// The bytes in `stdout` and `stderr` at the last look.
    printed: u64,
}

impl Logs {
    /// Whether anything was written since the last call.
    fn have_grown(&mut self) -> bool {
        let printed = self.stdout.size() + self.stderr.size();
        let has_grown = printed > self.printed || self.received.size() > 0;
        self.printed = printed;
        // Only its growth matters, and it would become as large as the pack. If it cannot be emptied,
        // the transfer merely seems to be alive.
        let _ = self.received.file.set_len(0);
        has_grown
    }
}

/// A file that git appends to. It can be read even after its folder is removed.
struct Log {
    path: PathBuf,
    file: File,
    /// What has been read of it so far.
    content: Vec<u8>,
}

impl Log {
    fn create(path: PathBuf) -> Result<Self> {
        fs::write(&path, "").at(FileAction::Write, &path)?;
        let file = File::options().read(true).write(true).open(&path);
        Ok(Self { file: file.at(FileAction::Read, &path)?, path, content: Vec::new() })
    }

    fn writer(&self) -> Result<File> {
        File::options().append(true).open(&self.path).at(FileAction::Write, &self.path)
    }

    fn size(&self) -> u64 {
        // A file whose size is unknown shows no progress.
        self.file.metadata().map_or(0, |metadata| metadata.len())
    }

    /// Passes on the latest of git's lines of progress, if there is a new one.
    fn report_progress(&mut self, progress: &Progress) {
        let reported = self.content.len();
        // A failure to read comes up again in `read`.
        let _ = self.file.read_to_end(&mut self.content);
        let news = text::lossy(&self.content[reported..]);
        if let Some((step, done, total)) = news.rsplit(['\r', '\n']).find_map(parse_progress) {
            progress.set(step, done, total);
        }
    }

    fn read(mut self) -> Result<Vec<u8>> {
        self.file.read_to_end(&mut self.content).at(FileAction::Read, &self.path)?;
        Ok(self.content)
    }
}

/// Reads a line such as `Receiving objects:  12% (34/280), 1 MiB`, as a step and two counts.
fn parse_progress(line: &str) -> Option<(&str, usize, usize)> {
    // A remote can send any text, so only the names of git's own steps reach the terminal.
    const STEPS: [&str; 7] = [
        "Counting objects",
        "Compressing objects",
        "Writing objects",
        "Receiving objects",
        "Unpacking objects",
        "Resolving deltas",
        "Uploading LFS objects",
    ];
    let step = STEPS.into_iter().find(|step| line.contains(step))?;
    let (_, rest) = line.split_once("% (")?;
    let (counts, _) = rest.split_once(')')?;
    let (done, total) = counts.split_once('/')?;
    match (done.parse(), total.parse()) {
        (Ok(done), Ok(total)) => Some((step, done, total)),
        _ => None,
    }
}

/// What git said, apart from its progress.
fn without_progress(stderr: &[u8]) -> Vec<u8> {
    const STATISTICS: [&[u8]; 3] = [b"Delta compression", b"Total ", b"remote: Total "];
    let mut kept = Vec::new();
    for line in stderr.split_inclusive(|byte| *byte == b'\n') {
        let text = line.trim_ascii_end();
        let is_progress = text.contains(&b'\r')
            || text.ends_with(b"done.")
            || STATISTICS.iter().any(|start| text.starts_with(start));
        if !is_progress {
            kept.extend_from_slice(line);
        }
    }
    kept
}
