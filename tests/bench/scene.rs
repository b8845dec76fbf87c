//! The repositories and reviews that are measured.

use std::{
    process::{Command, Stdio},
    thread::sleep,
    time::Duration,
};

use crate::{measure::time, support::*};

/// A clone of `tokio` or `linux`, packed as any clone is.
pub fn corpus(name: &str) -> User {
    let mut build = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/bench/corpus"));
    let built = build.arg(name).stderr(Stdio::inherit()).output().unwrap();
    assert!(built.status.success(), "the {name} corpus could not be built");
    let (user, path) = (User::init(&[]).stranger(name), String::from_utf8(built.stdout).unwrap());
    let local = if name == "linux" { "--local" } else { "--no-local" };
    let mut clone = user.command("git");
    clone.args(["clone", "-q", local, path.trim(), "."]);
    time(clone);
    // Until the index is newer than the files, every `git status` has to read them all.
    sleep(Duration::from_secs(1));
    user.git(&["status"]);
    user
}

/// Adds a line to each of the first `count` source files, and returns their paths.
pub fn touch(user: &User, count: usize, mark: usize) -> Vec<String> {
    let sources = user.git(&["ls-files", "src/*.rs", "kernel/*.c"]);
    let edit = |path: &str| {
        user.write(path, format!("{}// Edit {mark}\n", user.read(path)));
        path.to_owned()
    };
    sources.lines().take(count).map(edit).collect()
}

/// A review on tokio that has had its first round.
pub struct Scene {
    pub review: Review,
    thread: String,
    tip: String,
}

impl Scene {
    /// 20 files, and 50 threads with a reply each. It also has a description, a guide, two checks and
    /// ten findings, under a signed policy.
    pub fn typical(kind: &str) -> Self {
        Self::with_threads(kind, 50)
    }

    pub fn with_threads(kind: &str, count: usize) -> Self {
        let user = corpus("tokio");
        add_policy(&user);
        user.git(&["checkout", "-qb", "topic"]);
        let files = touch(&user, 20, 0);
        user.commit("Edit twenty files");
        let review = match kind {
            "git_diff" => user.create_diff(&[]),
            "worktree" => user.worktree(&[]),
            _ => user.select(&files.join(",")),
        };
        add_evidence(&review, &files);
        let comment = |index: usize| {
            let body = format!("Remark {index}: this needs a test for the case that it fails.");
            review.comment(&files[index % files.len()], (1, 2), &body, "draft")
        };
        let threads: Vec<_> = (0..count).map(comment).collect();
        review.submit("request_changes");
        review.poll(&[]);
        for thread in &threads {
            review.reply(thread, "Added one, next to the test for the usual case.");
        }
        Self { thread: threads[0].clone(), tip: review.tip(), review }
    }

    pub fn user(&self) -> &User {
        &self.review.user
    }

    /// The arguments for `show`, `export` or `reply`, on the review as it first was.
    pub fn arguments(&self, command: &str) -> Vec<&str> {
        self.rewind();
        match command {
            "review show" => vec!["review", "show", &self.review.id],
            "export --brief" => vec!["review", "export", &self.review.id, "--brief"],
            _ => vec!["comment", "reply", &self.thread, "--body", "One more thing."],
        }
    }

    pub fn time(&self, command: &str) -> f64 {
        time(self.user().suikou(&self.arguments(command)))
    }

    /// Takes back what a run wrote, so that every run meets a review of the same size.
    pub fn rewind(&self) {
        self.user().git(&["update-ref", &self.review.reference(), &self.tip]);
    }
}

fn add_policy(user: &User) {
    let policy = "approvals = 2\nself_approval = false\nresolved = true\nsigned = true\n\
        [checks]\ntests = 'seq 20000'\n\
        [[rule]]\npaths = ['src/**']\nreviewers = ['owner@example.com']\n";
    let signer = format!("{} {}\n", user.git(&["config", "user.email"]), user.make_key("ed25519"));
    user.write(".suikou/policy.toml", policy).write(".suikou/allowed_signers", signer);
    user.commit("Add a policy");
    user.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
}

fn add_evidence(review: &Review, files: &[String]) {
    let user = &review.user;
    let sections = files.chunks(5).map(|files| json!({ "title": "Five files", "files": files }));
    let guide = json!({ "sections": Vec::from_iter(sections) }).to_string();
    let describe = ["review", "describe", &review.id, "--body", "Twenty edits.", "--guide", "-"];
    user.pipe(&describe, guide.as_bytes()).succeeded();
    for name in ["tests", "lint"] {
        user.ok(&["check", &review.id, name, "--", "seq", "20000"]);
    }
    for file in &files[..10] {
        user.ok(&[
            "annotate",
            &review.id,
            "--path",
            file,
            "--line",
            "1",
            "--body",
            "Is this needed?",
        ]);
    }
}

/// Adds reviews of other work than the scene's, each a loose ref. Otherwise each would take over the
/// scene's veto from all before it.
pub fn add_reviews(user: &User, count: usize) {
    user.git(&["checkout", "-qb", "other", "main"]);
    user.write("other.txt", "Other work\n").commit("Do other work");
    for index in 0..count {
        time(user.suikou(&["review", "create-diff", "--name", &format!("Review {index}")]));
    }
    user.git(&["checkout", "-q", "-"]);
}
