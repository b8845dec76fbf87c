//! A seeded walk of three clones in which work lands, and every way of asking has to give one answer.
//!
//! Ana works on one branch after another. Each edits a line of its own in one file, which `main`
//! moves in and out of a guarded folder. She lands a branch whether or not it is approved. Bo and Cy
//! give verdicts, some with edits, and all three run checks.

use std::collections::{BTreeMap, BTreeSet};

use crate::{policy::POLICY, support::*, sync::MANUAL};

const STEPS: usize = 26;
const STRICT: &str = "[checks]\ntests = 'test ! -e ~/broken'
[[rule]]\npaths = ['guarded/**']\nreviewers = ['cy@example.com']";
const CY: usize = 2;
const WAYS_TO_LAND: [&str; 3] = [
    "git merge -q --no-ff --no-edit $branch",
    "git merge -q --squash $branch; git commit -qm Squashed",
    "git rebase -q main $branch; git checkout -q main; git merge -q --ff-only $branch",
];

/// The branch that Ana is working on.
#[derive(Default)]
struct Work {
    branch: String,
    /// The line that it edits, and which of two texts it puts there.
    line: usize,
    version: usize,
    /// Whether the same line was edited before, and that edit reverted.
    is_redo: bool,
    reviews: Vec<String>,
    /// By review and reviewer, each verdict and the version that it was on.
    verdicts: BTreeMap<(String, usize), Vec<(&'static str, usize)>>,
    /// By review and version, whether all of the last runs of the check passed.
    checks: BTreeMap<(String, usize), bool>,
}

/// A branch that has landed.
struct Landing {
    line: usize,
    /// `main` before and after it.
    range: (String, String),
    /// Whether the gate passed it just before.
    has_passed: bool,
    /// Each review, and whether it was approved just before.
    reviews: Vec<(String, bool)>,
    is_reverted: bool,
}

struct World {
    users: [User; 3],
    is_strict: bool,
    work: Work,
    landings: Vec<Landing>,
    branches: usize,
}

impl World {
    fn new(is_strict: bool) -> Self {
        let ana = User::new();
        ana.write("a.txt", lines(200));
        if is_strict {
            ana.write(POLICY, STRICT);
        }
        ana.commit("Set up");
        let origin = ana.add_origin();
        let users = [ana, origin.clone_as("bo", &[]), origin.clone_as("cy", &[])];
        users.iter().for_each(|user| _ = user.configure(MANUAL));
        let mut world =
            Self { users, is_strict, work: Work::default(), landings: Vec::new(), branches: 0 };
        world.start_branch(None);
        world
    }

    fn ana(&self) -> &User {
        &self.users[0]
    }

    fn run(&self, script: &str) {
        self.ana().shell(&format!("branch={}; {script}", self.work.branch)).succeeded();
    }

    fn on_main(&self, script: &str) {
        self.run(&format!("git checkout -q main; {script}; git checkout -q $branch"));
    }

    fn is_guarded(&self, revision: &str) -> bool {
        !self.ana().git(&["ls-tree", revision, "guarded"]).is_empty()
    }

    fn start_branch(&mut self, redone_line: Option<usize>) {
        self.branches += 1;
        self.work = Work {
            branch: format!("topic-{}", self.branches),
            line: redone_line.unwrap_or(self.branches * 10),
            is_redo: redone_line.is_some(),
            ..Work::default()
        };
        self.run("git checkout -qb $branch main");
        self.write_version();
        self.start_review();
    }

    fn write_version(&self) {
        let Work { line, version, .. } = self.work;
        let path = if self.is_guarded("HEAD") { "guarded/a.txt" } else { "a.txt" };
        self.run(&format!(
            "sed -i '{line}s/.*/edit {line}.{version}/' {path}; git commit -qam Edit"
        ));
    }

    fn start_review(&mut self) {
        let review = self.ana().create_diff(&[]);
        self.ana().ok(&["push", &review.id]);
        self.work.reviews.push(review.id);
    }

    fn vote(&mut self, review: &str, reviewer: usize, verdict: &'static str) {
        self.users[reviewer].review(review).submit(verdict);
        let given = self.work.verdicts.entry((review.to_owned(), reviewer)).or_default();
        given.push((verdict, self.work.version));
    }

    /// Approves with the other text in the line. That is a veto on this text, and an approval of that.
    fn approve_with_edits(&mut self, id: &str, reviewer: usize) {
        let Work { line, version, .. } = self.work;
        let review = self.users[reviewer].review(id);
        let path = text(&review.state()["files"][0]["path"]);
        review.suggest(
            &path,
            (line as u32, line as u32),
            &format!("edit {line}.{}\n", 1 - version),
        );
        review.approve_with_edits();
        let given = self.work.verdicts.entry((id.to_owned(), reviewer)).or_default();
        given.extend([("request_changes", version), ("approve", 1 - version)]);
    }

    fn apply_edits(&mut self, id: &str) {
        self.sync();
        assert!(!self.check_work("before the edits"), "the work passes without the edits");
        self.ana().review(id).ok("apply", &[]);
        self.run("git commit -qam 'Make the edits'");
        self.work.version = 1 - self.work.version;
    }

    /// Runs the check in each of these clones, of which none sees the others' runs.
    fn check(&mut self, review: &str, runs: &[(usize, bool)]) {
        for (clone, passes) in runs {
            let user = &self.users[*clone];
            if *clone != 0 {
                user.git(&["checkout", "-q", &format!("origin/{}", self.work.branch)]);
            }
            user.shell(if *passes { "rm -f ~/broken" } else { "touch ~/broken" }).succeeded();
            assert_eq!(user.run(&["check", review]).status == Some(0), *passes);
        }
        let all_pass = runs.iter().all(|(_, passes)| *passes);
        self.work.checks.insert((review.to_owned(), self.work.version), all_pass);
    }

    fn land(&mut self, how: &str, deletes_branch: bool) {
        let ana = self.ana();
        let has_passed = ana.run(&["gate", &self.work.branch]).json()["approved"] == true;
        let reviews = self.work.reviews.iter().map(|id| (id.clone(), ana.review(id).is_approved()));
        let reviews = reviews.collect();
        let before = ana.git(&["rev-parse", "main"]);
        self.run(&format!("git checkout -q main; {how}"));
        if deletes_branch {
            self.run("git branch -qD $branch");
        }
        let range = (before, ana.git(&["rev-parse", "main"]));
        let line = self.work.line;
        self.landings.push(Landing { line, range, has_passed, reviews, is_reverted: false });
    }

    /// Takes the last landing back, and returns its line.
    fn revert(&mut self) -> Option<usize> {
        let landing = self.landings.last_mut().filter(|landing| !landing.is_reverted)?;
        landing.is_reverted = true;
        let line = landing.line;
        let path = if self.is_guarded("main") { "guarded/a.txt" } else { "a.txt" };
        self.run(&format!(
            "git checkout -q main; sed -i '{line}s/.*/line {line}/' {path}; git commit -qam Revert"
        ));
        Some(line)
    }

    fn sync(&self) {
        for id in &self.work.reviews {
            self.ana().review(id).update();
        }
        self.run("git push -qf --prune origin 'refs/heads/*'");
        for clone in [0, 1, 2, 0, 1] {
            self.users[clone].git(&["fetch", "-qp"]);
            self.users[clone].ok(&["sync"]);
        }
    }

    /// The gate's answer, which has to be the same in every clone.
    fn gate(&self, step: &str) -> Value {
        let answers = self.users.each_ref().map(|user| {
            let answer = user.run(&["gate", &format!("origin/{}", self.work.branch)]).json();
            json!([answer["approved"], answer["review_id"], column(&answer["blockers"], "kind")])
        });
        assert!(answers.iter().all(|answer| *answer == answers[0]), "{step}: {answers:?}");
        answers[0].clone()
    }

    /// Whether a review is approved, and as what it has landed. Everything has to agree on both.
    fn ask(&self, id: &str, step: &str) -> (bool, Value) {
        let answers = self.users.each_ref().map(|user| {
            let review = user.review(id);
            let export = review.export();
            let (approved, landed_as) = (export["approved"] == true, export["landed_as"].clone());
            review.page("");
            assert_eq!(review.state()["blockers"], export["blockers"], "the API, {step}");
            let rows = user.ok(&["status", "--json"])["reviews"].clone();
            let row = rows.as_array().unwrap().iter().find(|row| row["id"] == id).unwrap();
            assert_eq!(row["state"] == "landed", !landed_as.is_null(), "the inbox, {step}");
            if landed_as.is_null() {
                assert_eq!(row["state"] == "approved", approved, "the inbox, {step}");
            }
            (approved, landed_as)
        });
        assert!(answers.iter().all(|answer| *answer == answers[0]), "{id}, {step}: {answers:?}");
        let woken = self.ana().review(id).poll(&[]);
        if woken["status"] != "timeout" {
            assert_eq!(woken["approved"], answers[0].0, "wait, {step}");
        }
        answers[0].clone()
    }

    /// What the model knows that an approval needs, whatever other reviews say.
    fn may_be_approved(&self, id: &str) -> bool {
        let version = self.work.version;
        let given = |reviewer| {
            self.work.verdicts.get(&(id.to_owned(), reviewer)).cloned().unwrap_or_default()
        };
        let approves = |reviewer| {
            given(reviewer).iter().rfind(|(_, on)| *on == version) == Some(&("approve", version))
        };
        let vetoes = |reviewer| given(reviewer).last().is_some_and(|last| last.0 != "approve");
        let needs_cy = self.is_guarded("main") || self.is_guarded(&self.work.branch);
        let meets_policy = self.work.checks.get(&(id.to_owned(), version)) == Some(&true)
            && (!needs_cy || approves(CY));
        (approves(1) && !vetoes(1) || approves(CY) && !vetoes(CY))
            && (!self.is_strict || meets_policy)
    }

    /// Checks the present work, and returns whether the gate passes it.
    fn check_work(&self, step: &str) -> bool {
        let gate = self.gate(step);
        let mut any_approved = false;
        for id in &self.work.reviews {
            let (approved, landed_as) = self.ask(id, step);
            assert_eq!(landed_as, Value::Null, "{step}");
            assert!(!approved || self.may_be_approved(id), "approved too soon, {step}");
            any_approved |= approved;
        }
        // Without a policy, the approval of an edit that was reverted serves again.
        if any_approved || self.is_strict || !self.work.is_redo {
            assert_eq!(gate[0], any_approved, "the gate, {step}: {gate}");
        }
        assert_eq!(self.gate(step), gate, "reading changed the gate's answer, {step}");
        gate[0] == true
    }

    /// A landing keeps its answer, unless a later review has judged the same content again.
    fn check_landing(&self, landing: &Landing, step: &str) {
        let later_lines = self.landings.iter().map(|other| other.line).chain([self.work.line]);
        let is_judged_again = later_lines.filter(|line| *line == landing.line).count() > 1;
        let range = format!("{}..{}", landing.range.0, landing.range.1);
        let audits = self
            .users
            .each_ref()
            .map(|user| column(&user.run(&["audit", "--json", &range]).json()["commits"], "state"));
        assert!(audits.iter().all(|audit| *audit == audits[0]), "{step}: {audits:?}");
        // A series that comes back to the content of its first commit has landed with that commit.
        let states = audits[0].as_array().unwrap();
        let is_approved = match states.len() {
            ..3 => states.iter().all(|state| state == "approved"),
            _ => states.last().unwrap() == "approved",
        };
        assert!(is_judged_again || is_approved == landing.has_passed, "{step}: {audits:?}");
        for (id, was_approved) in &landing.reviews {
            let (approved, landed_as) = self.ask(id, step);
            assert!(!landed_as.is_null(), "{id} has not landed, {step}");
            assert!(is_judged_again || approved == *was_approved, "{id} is {landed_as}, {step}");
        }
    }

    /// Takes one random step, and says which.
    fn step(&mut self, random: &mut Random) -> &'static str {
        let review = self.work.reviews[random.below(self.work.reviews.len())].clone();
        match random.below(16) {
            0 | 1 => {
                self.work.version = 1 - self.work.version;
                self.write_version();
                "an edit"
            }
            2 => {
                self.run("git rebase -q main");
                "a rebase"
            }
            3 | 4 => {
                let is_guarded = self.is_guarded("main");
                let paths = if is_guarded { "guarded/a.txt ." } else { "a.txt guarded" };
                self.on_main(&format!("mkdir -p guarded; git mv {paths}; git commit -qm Move"));
                "a rename on main"
            }
            5 if self.work.reviews.len() < 3 => {
                self.start_review();
                "another review"
            }
            6 | 7 if self.is_strict => {
                let runs = [0, 1].map(|clone| (clone, random.below(3) > 0));
                self.check(&review, &runs[random.below(2)..]);
                "checks"
            }
            8 | 9 => {
                self.satisfy_everyone();
                "all approving"
            }
            10..13 => {
                self.land(WAYS_TO_LAND[random.below(3)], random.below(2) == 0);
                let reverted = if random.below(3) == 0 { self.revert() } else { None };
                self.start_branch(reverted.filter(|_| random.below(2) == 0));
                if reverted.is_some() { "a landing and its revert" } else { "a landing" }
            }
            _ => {
                let verdict = ["approve", "approve", "request_changes"][random.below(3)];
                self.vote(&review, 1 + random.below(2), verdict);
                verdict
            }
        }
    }

    fn satisfy_everyone(&mut self) {
        for review in self.work.reviews.clone() {
            self.vote(&review, 1, "approve");
            self.vote(&review, CY, "approve");
            if self.is_strict {
                self.check(&review, &[(0, true)]);
            }
        }
    }
}

fn walk(seed: u8, is_strict: bool) {
    let (mut world, mut random) = (World::new(is_strict), Random::seeded(seed));
    let mut answers = BTreeSet::new();
    world.sync();
    for number in 0..STEPS {
        // The walk is too short to leave these to chance. The last edits stay pending.
        if let Some(turn) = [4, 11, 18].iter().position(|at| *at == number) {
            let review = world.work.reviews[0].clone();
            world.approve_with_edits(&review, 1 + turn % 2);
            if turn < 2 {
                world.apply_edits(&review);
            }
            world.sync();
        }
        let kind = world.step(&mut random);
        let step = format!("after step {number} of seed {seed}, {kind}");
        world.sync();
        let passes = world.check_work(&step);
        assert!(passes || kind != "all approving" || world.work.is_redo, "blocked {step}");
        if kind.starts_with("a landing") || kind == "a rename on main" {
            world.landings.last().inspect(|landing| world.check_landing(landing, &step));
        }
        answers.insert(passes);
    }
    for landing in &world.landings {
        world.check_landing(landing, &format!("at the end of seed {seed}"));
    }
    assert!(answers.len() == 2 && !world.landings.is_empty(), "seed {seed} tries too little");
}

#[test]
fn every_answer_agrees_under_a_policy() {
    walk(1, true);
}

#[test]
fn every_answer_agrees_under_a_policy_on_another_walk() {
    walk(2, true);
}

#[test]
fn every_answer_agrees_without_a_policy() {
    walk(3, false);
}
