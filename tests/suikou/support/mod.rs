//! A hermetic world for each test: its own home directories, and no git configuration but its own.
//!
//! Every line that a command prints is checked against its schema on the way.

mod forge;
mod gitea;
mod keys;
mod process;
mod review;
mod schema;
mod viewer;

use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

pub use forge::{call, words};
pub use gitea::Gitea;
pub use keys::stored_path;
pub use process::{Ran, Running};
use proptest::{
    prelude::Rng,
    test_runner::{RngAlgorithm, TestRng},
};
pub use review::Review;
pub use schema::assert_valid;
pub use serde_json::{Value, json};
pub use viewer::{Answer, Viewer};

pub const BINARY: &str = env!("CARGO_BIN_EXE_suikou");

/// One person's checkout, on a machine of their own.
#[derive(Clone)]
pub struct User {
    pub dir: PathBuf,
    pub home: PathBuf,
    viewer: Arc<OnceLock<Viewer>>,
    world: Arc<tempfile::TempDir>,
}

/// `line 1` to `line <count>`, each with its newline.
pub fn lines(count: usize) -> String {
    (1..=count).map(|number| format!("line {number}\n")).collect()
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string")).to_owned()
}

/// One key of each element of an array.
pub fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

/// Waits for something that another process brings about. The limit only ends a failing test.
#[track_caller]
pub fn eventually(what: &str, mut check: impl FnMut() -> bool) {
    let started = Instant::now();
    while !check() {
        assert!(started.elapsed() < Duration::from_secs(60), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

impl User {
    /// An empty repository, made with these options to `git init`.
    pub fn init(options: &[&str]) -> Self {
        let user = Self::in_world(Arc::new(tempfile::tempdir().unwrap()), "ana");
        let init = user.try_git(&[&["init", "-q", "-b", "main"], options].concat());
        assert_eq!(init.status, Some(0), "the tests need git 2.45 or later: {}", init.stderr);
        user
    }

    /// A repository whose `main` has `a.txt` and `b.txt`.
    pub fn new() -> Self {
        Self::init(&[]).with_files()
    }

    pub fn with_files(self) -> Self {
        self.write("a.txt", lines(30)).write("b.txt", "bee\n").commit("Start");
        self
    }

    /// The same, on a branch `topic` that has changed line 10 of `a.txt`.
    pub fn on_topic() -> Self {
        Self::new().with_topic()
    }

    pub fn with_topic(self) -> Self {
        self.git(&["checkout", "-qb", "topic"]);
        self.edit("a.txt", "line 10\n", "ten\n").commit("Spell ten");
        self
    }

    fn in_world(world: Arc<tempfile::TempDir>, name: &str) -> Self {
        let root = world.path().canonicalize().unwrap();
        let user = Self {
            dir: root.join(name),
            home: root.join(format!("home-{name}")),
            viewer: Arc::default(),
            world,
        };
        fs::create_dir_all(&user.dir).unwrap();
        fs::create_dir_all(user.home.join("tmp")).unwrap();
        let identity = format!(
            "[user]\nname = {name}\nemail = {name}@example.com\n[gc]\nauto = 0\n[safe]\ndirectory = *\n"
        );
        fs::write(user.home.join(".gitconfig"), identity).unwrap();
        user
    }

    /// Someone else in the same world, with an empty folder.
    pub fn stranger(&self, name: &str) -> Self {
        Self::in_world(self.world.clone(), name)
    }

    /// The same person in another folder.
    pub fn at(&self, dir: impl AsRef<Path>) -> Self {
        Self { dir: self.dir.join(dir), ..self.clone() }
    }

    /// A bare `origin` that has this repository's `main`.
    pub fn add_origin(&self) -> Self {
        let origin = self.stranger("origin");
        let format = self.git(&["rev-parse", "--show-object-format"]);
        origin.git(&["init", "-q", "--bare", "-b", "main", &format!("--object-format={format}")]);
        self.git(&["remote", "add", "origin", &origin.url()]);
        self.git(&["push", "-q", "origin", "main"]);
        origin
    }

    pub fn url(&self) -> String {
        format!("file://{}", self.dir.display())
    }

    pub fn clone_as(&self, name: &str, options: &[&str]) -> Self {
        let user = self.stranger(name);
        user.git(&[&["clone", "-q"], options, &[&self.url(), "."]].concat());
        user
    }

    pub fn configure(&self, toml: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.home.join(".config/suikou")).unwrap();
        fs::write(self.home.join(".config/suikou/config.toml"), toml).unwrap();
        self
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let path = self.dir.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn script(&self, path: impl AsRef<Path>, body: &str) -> PathBuf {
        let path = self.dir.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        // Written by another process: a file that a thread of ours holds open cannot be executed.
        let mut write = self.command("sh");
        write.args(["-c", "cat > \"$0\" && chmod +x \"$0\""]).arg(&path);
        Running::start(write, Some(format!("#!/bin/sh\n{body}\n").as_bytes())).finish().succeeded();
        path
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.dir.join(path)).unwrap()
    }

    #[track_caller]
    pub fn edit(&self, path: &str, from: &str, to: &str) -> &Self {
        assert!(self.read(path).contains(from), "{path} has no {from:?}");
        self.write(path, self.read(path).replacen(from, to, 1))
    }

    pub fn commit(&self, message: &str) -> String {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// Commits on `main` and comes back.
    pub fn upstream(&self, change: impl FnOnce(&Self)) {
        self.git(&["checkout", "-q", "main"]);
        change(self);
        self.commit("Upstream");
        self.git(&["checkout", "-q", "-"]);
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let binaries = Path::new(BINARY).parent().unwrap().display();
        let mut command = Command::new(program);
        command
            .env_clear()
            .current_dir(&self.dir)
            .env("HOME", &self.home)
            .env("TMPDIR", self.home.join("tmp"));
        command.env("PATH", format!("{binaries}:{}", std::env::var("PATH").unwrap()));
        command.envs([("GIT_CONFIG_NOSYSTEM", "1"), ("GIT_EDITOR", "true"), ("BROWSER", "false")]);
        command
    }

    pub fn try_git(&self, arguments: &[&str]) -> Ran {
        let mut git = self.command("git");
        git.args(arguments);
        Running::start(git, Some(b"")).finish()
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        self.try_git(arguments).succeeded().stdout.trim_end().to_owned()
    }

    pub fn shell(&self, script: &str) -> Ran {
        let mut shell = self.command("sh");
        shell.args(["-ec", script]);
        Running::start(shell, Some(b"")).finish()
    }

    pub fn suikou(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(BINARY);
        command.args(arguments);
        command
    }

    /// Starts a command. Its standard input stays open.
    pub fn spawn(&self, arguments: &[&str]) -> Running {
        Running::start(self.suikou(arguments), None)
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.pipe(arguments, b"")
    }

    pub fn pipe(&self, arguments: &[&str], input: &[u8]) -> Ran {
        Running::start(self.suikou(arguments), Some(input)).finish()
    }

    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> Value {
        self.run(arguments).succeeded().json()
    }

    /// Runs a command that has to fail with `code`, and to write nothing.
    #[track_caller]
    pub fn fails(&self, arguments: &[&str], code: &str) -> Ran {
        let state = || {
            self.try_git(&["for-each-ref", "refs/suikou/"]).stdout
                + &self.try_git(&["count-objects"]).stdout
        };
        let before = state();
        let ran = self.run(arguments).failed(code);
        assert_eq!(before, state(), "a failure wrote something");
        ran
    }

    /// All that a script prints when it runs on a terminal.
    pub fn on_terminal(&self, script: &str) -> String {
        use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
        let outside = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        rustix::io::fcntl_setfd(&outside, rustix::io::FdFlags::CLOEXEC).unwrap();
        grantpt(&outside).and_then(|()| unlockpt(&outside)).unwrap();
        let inside = ptsname(&outside, Vec::new()).unwrap().into_string().unwrap();
        self.shell(&format!("export TERM=xterm; exec 0<>{inside} 1>&0 2>&0; {script}"));
        let mut printed = Vec::new();
        // Reading fails once the other end is closed and all has been read.
        let _ = std::io::Read::read_to_end(&mut fs::File::from(outside), &mut printed);
        String::from_utf8_lossy(&printed).into_owned()
    }

    /// How many times a command runs git.
    pub fn count_git(&self, arguments: &[&str]) -> usize {
        let (log, git) = (
            self.write(self.home.join("calls"), "").home.join("calls"),
            self.shell("command -v git").stdout,
        );
        let spy = self.script(
            self.home.join("spy/git"),
            &format!("echo >> {}; exec {} \"$@\"", log.display(), git.trim()),
        );
        let mut command = self.suikou(arguments);
        command.env(
            "PATH",
            format!("{}:{}", spy.parent().unwrap().display(), std::env::var("PATH").unwrap()),
        );
        Running::start(command, Some(b"")).finish().succeeded();
        fs::read(log).unwrap().len()
    }

    pub fn pack_count(&self) -> usize {
        let counts = self.git(&["count-objects", "-v"]);
        counts.lines().find_map(|line| line.strip_prefix("packs: ")).unwrap().parse().unwrap()
    }

    pub fn review(&self, id: &str) -> Review {
        Review { user: self.clone(), id: id.to_owned() }
    }

    #[track_caller]
    pub fn create_diff(&self, options: &[&str]) -> Review {
        self.review(&text(&self.ok(&[&["review", "create-diff"], options].concat())["review_id"]))
    }

    #[track_caller]
    pub fn select(&self, files: &str) -> Review {
        self.review(&text(&self.ok(&["review", "create", "--files", files])["review_id"]))
    }

    /// The next event, without waiting for one.
    #[track_caller]
    pub fn event(&self, options: &[&str]) -> Value {
        self.ok(&[&["review", "--worktree", "--timeout", "0"], options].concat())
    }

    #[track_caller]
    pub fn worktree(&self, options: &[&str]) -> Review {
        self.review(&text(&self.event(options)["reviewId"]))
    }

    /// This user's viewer, which is started on first use.
    pub fn viewer(&self) -> &Viewer {
        self.viewer.get_or_init(|| Viewer::start(self, self.suikou(&["--port", "0", "--no-open"])))
    }

    #[track_caller]
    pub fn assert_sound(&self) {
        let report = self
            .try_git(&[
                "-c",
                "advice.sparseIndexExpanded=false",
                "fsck",
                "--strict",
                "--no-dangling",
                "--no-progress",
            ])
            .succeeded();
        assert_eq!(report.stdout + &report.stderr, "");
    }
}

/// The same numbers on every run.
pub struct Random(TestRng);

impl Random {
    pub fn seeded(seed: u8) -> Self {
        Self(TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }
}
