//! A seeded walk of three clones, in which the gate, `export` and the event loop have to agree.
//!
//! The author edits, commits and rebases. All three give verdicts, some with edits, and go offline. The model knows a
//! change by the version of each edited line, and knows which submissions each clone has. From that
//! alone it works out what the answer has to be.

use std::collections::BTreeSet;

use crate::{
    support::*,
    sync::{MANUAL, join},
};

const STEPS: usize = 45;

/// The version of the author's edit to each of two files.
type Version = [usize; 2];

struct Vote {
    reviewer: usize,
    verdict: &'static str,
    version: Version,
}

/// The latest snapshot that a copy has. A higher number is a later one.
#[derive(Clone, Copy)]
struct Shown {
    number: usize,
    version: Version,
}

/// What one copy of the review holds.
#[derive(Clone)]
struct Copy {
    votes: BTreeSet<usize>,
    shown: Shown,
}

struct World {
    reviews: [Review; 3],
    copies: [Copy; 3],
    remote: Copy,
    offline: [bool; 3],
    votes: Vec<Vote>,
    /// What is on the author's disk.
    version: Version,
    upstream_commits: usize,
}

impl World {
    fn new() -> Self {
        let ana = User::new();
        ana.write("b.txt", lines(30)).commit("Lines");
        let origin = ana.add_origin();
        ana.configure(MANUAL).git(&["checkout", "-qb", "topic"]);
        write_version(&ana, [0, 0]);
        let review = ana.worktree(&[]);
        ana.ok(&["push", &review.id]);
        let [bo, cy] = ["bo", "cy"].map(|name| join(&origin, name, &review, MANUAL));
        let copy = Copy { votes: BTreeSet::new(), shown: Shown { number: 0, version: [0, 0] } };
        Self {
            reviews: [review, bo, cy],
            copies: [copy.clone(), copy.clone(), copy.clone()],
            remote: copy,
            offline: [false; 3],
            votes: Vec::new(),
            version: [0, 0],
            upstream_commits: 0,
        }
    }

    fn author(&self) -> &User {
        &self.reviews[0].user
    }

    fn edit(&mut self, file: usize, version: usize) {
        self.version[file] = version;
        write_version(self.author(), self.version);
    }

    /// Upstream edits the same files, well away from the author's lines.
    fn rebase(&mut self) {
        self.upstream_commits += 1;
        let line = format!("upstream {}\nline 1\n", self.upstream_commits);
        let path = ["a.txt", "b.txt"][self.upstream_commits % 2];
        self.author().commit("Work");
        self.author().upstream(|main| _ = main.edit(path, "line 1\n", &line));
        self.author().git(&["rebase", "-q", "main"]);
        self.author().git(&["push", "-q", "origin", "main"]);
    }

    fn vote(&mut self, reviewer: usize, verdict: &'static str) {
        self.reviews[reviewer].submit(verdict);
        self.copies[reviewer].votes.insert(self.votes.len());
        self.votes.push(Vote { reviewer, verdict, version: self.copies[reviewer].shown.version });
    }

    /// Approves with the other version of the first file. That is a veto on what is shown, and an
    /// approval of the result.
    fn approve_with_edits(&mut self, reviewer: usize) {
        let review = &self.reviews[reviewer];
        let shown = self.copies[reviewer].shown.version;
        let edited = [1 - shown[0], shown[1]];
        let file = review.user.viewer().get(&format!("/api/reviews/{}/file?path=a.txt", review.id));
        let line =
            file.body.lines().position(|line| line.starts_with("version")).unwrap() as u32 + 1;
        review.suggest("a.txt", (line, line), &format!("version {}\n", edited[0]));
        review.approve_with_edits();
        for (verdict, version) in [("request_changes", shown), ("approve", edited)] {
            self.copies[reviewer].votes.insert(self.votes.len());
            self.votes.push(Vote { reviewer, verdict, version });
        }
    }

    /// Has the author make the edits that `reviewer` has just approved with, if those have arrived.
    fn apply_edits(&mut self, reviewer: usize) {
        let has_arrived = self.copies[0].votes.contains(&(self.votes.len() - 1));
        if has_arrived
            && !self.offline[reviewer]
            && self.copies[reviewer].shown.version == self.version
        {
            self.reviews[0].ok("apply", &[]);
            self.version[0] = 1 - self.version[0];
        }
    }

    fn sync(&mut self, clone: usize) {
        if self.offline[clone] {
            return;
        }
        self.reviews[clone].user.git(&["fetch", "-q"]);
        self.reviews[clone].user.ok(&["sync"]);
        let copy = &self.copies[clone];
        self.remote.votes.extend(&copy.votes);
        if copy.shown.number > self.remote.shown.number {
            self.remote.shown = copy.shown;
        }
        self.copies[clone] = self.remote.clone();
    }

    /// The rules as the manual gives them. Each reviewer has one clone, so their votes are in order.
    fn approves(&self, clone: usize, version: Version) -> bool {
        let mut anyone_approves = false;
        for reviewer in 0..3 {
            let (mut approves, mut veto_stands, mut has_vetoed_this) = (false, false, false);
            let known = self.copies[clone].votes.iter().map(|index| &self.votes[*index]);
            for vote in known.filter(|vote| vote.reviewer == reviewer) {
                let is_on_this = vote.version == version;
                match vote.verdict {
                    "approve" => veto_stands = false,
                    "request_changes" => (veto_stands, approves) = (true, false),
                    _ => {}
                }
                if is_on_this {
                    approves = vote.verdict == "approve";
                    has_vetoed_this =
                        !approves && (has_vetoed_this || vote.verdict == "request_changes");
                }
            }
            if veto_stands || has_vetoed_this {
                return false;
            }
            anyone_approves |= approves;
        }
        anyone_approves
    }

    /// Checks every clone, and returns whether the author's work is approved.
    fn check(&mut self, step: &str) -> bool {
        let expected = self.approves(0, self.version);
        let gate = self.author().run(&["gate"]);
        assert_eq!(self.reviews[0].is_approved(), expected, "export, after {step}");
        assert_eq!(gate.json()["approved"], expected, "the gate, after {step}: {}", gate.stdout);
        let mut event = self.author().event(&[]);
        while event["verdict"] == "declined" || event["type"] == "comment" {
            event = self.author().event(&[]);
        }
        assert_eq!(event["verdict"] == "approved", expected, "the event loop, after {step}");
        // The event loop has taken a snapshot.
        self.copies[0].shown =
            Shown { number: self.copies[0].shown.number + 1, version: self.version };

        for clone in 1..3 {
            let expected = self.approves(clone, self.copies[clone].shown.version);
            assert_eq!(self.reviews[clone].is_approved(), expected, "clone {clone}, after {step}");
        }
        expected
    }
}

fn write_version(user: &User, version: Version) {
    for (path, version) in ["a.txt", "b.txt"].into_iter().zip(version) {
        let is_edited = |line: &str| line == "line 20" || line.starts_with("version");
        let edit = |line: &str| {
            if is_edited(line) { format!("version {version}\n") } else { format!("{line}\n") }
        };
        user.write(path, user.read(path).lines().map(edit).collect::<String>());
    }
}

fn walk(seed: u8) {
    let (mut world, mut random) = (World::new(), Random::seeded(seed));
    let mut answers = BTreeSet::new();
    for number in 0..STEPS {
        let clone = random.below(3);
        let step = match random.below(14) {
            0..3 => {
                world.edit(random.below(2), random.below(2));
                "an edit"
            }
            3 => {
                world.author().commit("Work");
                "a commit"
            }
            4 => {
                world.rebase();
                "a rebase"
            }
            5 => {
                world.offline[clone] = !world.offline[clone];
                "going offline or online"
            }
            6 => {
                [0, 1, 2, 0].into_iter().for_each(|clone| world.sync(clone));
                "everyone's sync"
            }
            7 | 8 => {
                world.sync(0);
                world.sync(clone);
                world.approve_with_edits(clone);
                world.sync(clone);
                world.sync(0);
                answers.insert(
                    world.check(&format!("step {number} of seed {seed}, before the edits")),
                );
                if random.below(3) > 0 {
                    world.apply_edits(clone);
                }
                "an approval with edits"
            }
            _ => {
                let verdict = ["approve", "approve", "approve", "comment", "request_changes"]
                    [random.below(5)];
                world.sync(0);
                world.sync(clone);
                world.vote(clone, verdict);
                world.sync(clone);
                world.sync(0);
                verdict
            }
        };
        answers.insert(world.check(&format!("step {number} of seed {seed}, {step}")));
    }
    assert_eq!(answers.len(), 2, "seed {seed} never tells approved from not approved");
    assert!(!world.reviews[0].stored("requires").is_empty(), "seed {seed} has no edits");
}

#[test]
fn the_gate_export_and_the_event_loop_agree() {
    walk(1);
    walk(2);
}

#[test]
fn they_agree_on_other_walks_too() {
    walk(3);
    walk(4);
}
