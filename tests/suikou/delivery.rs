//! All that a person publishes reaches the agent, and only what was printed counts as delivered.

use std::{collections::BTreeSet, fs};

use crate::{
    support::*,
    sync::{MANUAL, team},
};

pub fn comments_in(critique: &Value) -> Vec<Value> {
    let artifacts = critique["artifacts"].as_array().unwrap();
    artifacts.iter().flat_map(|file| file["comments"].as_array().unwrap().clone()).collect()
}

fn judge_file(review: &Review, verdict: &str, path: &str, file_verdict: &str) -> Value {
    review.act(json!({ "action": "submit", "verdict": verdict, "files": { path: file_verdict } }))
}

fn reopen(review: &Review, thread: &str) {
    review.act(json!({ "action": "reopen", "comment_id": thread }));
}

pub fn log_path(review: &Review) -> String {
    format!(".git/suikou/cursors/{}", review.id)
}

/// A worktree review whose agent has had a veto, and has answered its one thread.
fn vetoed_and_answered() -> (User, Review, String) {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    let thread = review.comment("a.txt", (10, 10), "Fix", "draft");
    review.submit("request_changes");
    assert_eq!(ana.event(&[])["verdict"], "declined");
    review.reply(&thread, "Done");
    (ana, review, thread)
}

#[test]
fn a_reply_in_a_resolved_thread_is_delivered_once() {
    let (_, review, thread) = vetoed_and_answered();
    review.answer(&thread, "Good, and do so elsewhere too", "draft");
    review.resolve(&thread);
    review.submit("approve");
    let comments = comments_in(&review.poll(&["--brief"]));
    assert_eq!(comments[0]["replies"][1]["body"], "Good, and do so elsewhere too");
    assert_eq!(comments[0]["resolved"], true);
    assert_eq!(comments_in(&review.poll(&["--brief", "--after", "1"])), comments);
    review.submit("approve");
    assert!(comments_in(&review.poll(&["--brief"])).is_empty());
}

#[test]
fn verdicts_on_a_file_without_a_thread_reach_a_brief_wait_and_the_page() {
    let review = User::on_topic().create_diff(&[]);
    judge_file(&review, "comment", "a.txt", "request_changes");
    assert!(review.section("a.txt").contains("ana requested changes"));
    judge_file(&review, "comment", "a.txt", "approve");
    let artifact = review.poll(&["--brief"])["artifacts"][0].take();
    assert_eq!(artifact["title"], "a.txt");
    assert_eq!(artifact["file_verdict"], "approve");
    assert_eq!(
        column(&artifact["file_verdicts"], "verdict"),
        json!(["request_changes", "approve"])
    );
    assert_eq!(review.ok("export", &["--brief"])["artifacts"][0]["file_verdict"], "approve");
}

#[test]
fn a_verdict_on_a_file_is_an_event_or_rides_on_a_decline() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    let expected = json!([{ "file": "a.txt", "verdict": "request_changes", "authorName": "ana" }]);
    for (verdict, kind) in [("comment", "comment"), ("request_changes", "decision")] {
        judge_file(&review, verdict, "a.txt", "request_changes");
        let event = ana.event(&[]);
        assert_eq!(event["type"], kind);
        assert_eq!(event["fileVerdicts"], expected);
        assert_eq!(ana.event(&[])["type"], "idle");
    }
}

#[test]
fn a_question_on_a_deselected_file_is_printed_until_it_is_answered() {
    let review = User::new().select("a.txt,b.txt");
    let thread = review.comment("b.txt", (1, 1), "Why?", "ask");
    review.ok("set-files", &["--files", "a.txt"]);
    assert_eq!(comments_in(&review.poll(&["--brief", "--questions"]))[0]["id"], thread);
    assert_eq!(review.poll(&["--brief", "--questions"])["owed"], 1);
    assert_eq!(column(&review.comments(&["--brief"]), "id"), json!([thread]));
    review.reply(&thread, "Because");
    assert_eq!(review.comments(&["--brief"]), json!([]));
}

#[test]
fn a_question_outside_the_chosen_rounds_is_printed() {
    let review = User::on_topic().create_diff(&[]);
    let thread = review.comment("a.txt", (1, 1), "Why?", "ask");
    assert_eq!(comments_in(&review.poll(&["--questions", "--rounds", "7"]))[0]["id"], thread);
}

#[test]
fn a_reply_does_not_answer_a_question_that_came_after_the_reading() {
    let readers: [fn(&Review) -> Value; 3] =
        [Review::export, |review| review.poll(&["--after", "0"]), |_| Value::Null];
    for read in readers {
        let review = User::on_topic().create_diff(&[]);
        let thread = review.comment("a.txt", (10, 10), "Fix", "draft");
        review.submit("request_changes");
        read(&review);
        review.answer(&thread, "And this?", "ask");
        review.reply(&thread, "Fixed");
        assert_eq!(review.poll(&["--after", "1", "--questions"])["reason"], "question");
        review.reply(&thread, "That too");
        assert_eq!(review.thread(&thread)["answered"], true);
    }
}

#[test]
fn a_dismissal_ends_a_wait_only_if_it_leaves_the_review_approved() {
    let review = User::on_topic().create_diff(&[]);
    let vetoes = ["bo", "cy"].map(|name| review.submit_as(name, "request_changes")["id"].take());
    review.submit("approve");
    assert_eq!(review.poll(&[])["approved"], false);
    review.act(json!({ "action": "dismiss", "id": vetoes[0] }));
    assert_eq!(review.poll(&[])["status"], "timeout");

    let waiter = review.waiter(&["--brief"]);
    review.act(json!({ "action": "dismiss", "id": vetoes[1] }));
    let critique = waiter.json();
    assert_eq!(critique["reason"], "approved");
    assert_eq!(critique["approved"], true);
    assert_eq!(review.poll(&[])["status"], "timeout");
}

#[test]
fn a_fix_that_is_still_owed_arrives_as_another_decline() {
    let (ana, review, thread) = vetoed_and_answered();
    review.answer(&thread, "Still wrong", "draft");
    review.submit("comment");
    let event = ana.event(&[]);
    assert_eq!(event["verdict"], "declined");
    assert_eq!(column(&event["comments"], "body"), json!(["Still wrong"]));
    assert_eq!(ana.event(&[])["type"], "idle");

    review.reply(&thread, "Done now");
    review.resolve(&thread);
    reopen(&review, &thread);
    let event = ana.event(&[]);
    assert_eq!(event["verdict"], "declined");
    assert_eq!(event["comments"][0]["reopened"], true);

    review.act(json!({ "action": "comment", "body": "Why?", "critique_type": "needs_answer" }));
    review.submit("comment");
    assert_eq!(ana.event(&[])["type"], "question");
    assert_eq!(ana.event(&[])["type"], "idle");
}

#[test]
fn a_reopened_note_is_an_event_and_is_owed_until_the_agent_replies() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    let note = json!({ "action": "comment", "body": "Hm", "critique_type": "note", "send": "now" });
    let thread = text(&review.act(note)["id"]);
    ana.event(&[]);
    review.reply(&thread, "Noted");
    review.resolve(&thread);
    reopen(&review, &thread);
    let event = ana.event(&[]);
    assert_eq!(event["type"], "comment");
    assert_eq!(event["reopened"], true);
    assert_eq!(ana.event(&[])["owed"], 1);
    review.reply(&thread, "Looked again");
    assert_eq!(ana.event(&[])["owed"], 0);
}

#[test]
fn a_timeout_tells_of_an_answer_that_was_dropped() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    let thread = review.comment("a.txt", (10, 10), "Fix", "draft");
    review.submit("request_changes");
    review.poll(&["--brief"]);
    assert_eq!(review.poll(&[]), json!({ "status": "timeout", "submission_version": 1 }));
    assert_eq!(
        review.poll(&["--brief"]),
        json!({
            "status": "timeout", "submission_version": 1,
            "verdict": "request_changes", "approved": false, "owed": 1,
        })
    );
    assert_eq!(ana.event(&[])["owed"], 1);

    review.resolve(&thread);
    review.submit("approve");
    review.poll(&["--brief"]);
    let timeout = review.poll(&["--brief"]);
    assert_eq!(timeout["approved"], true);
    assert_eq!(timeout["owed"], 0);
}

#[test]
fn a_long_critique_comes_with_a_warning() {
    let review = User::new().write("long.txt", lines(6000)).select("long.txt");
    review.submit("comment");
    review.user.run(&["wait", &review.id]).succeeded().says("export --brief");
    review.submit("comment");
    assert_eq!(review.user.run(&["wait", &review.id, "--brief"]).succeeded().stderr, "");
}

#[test]
fn a_log_from_release_1_brings_nothing_back() {
    let (ana, review, thread) = vetoed_and_answered();
    review.resolve(&thread);
    reopen(&review, &thread);
    let mut log = ana.read(&log_path(&review)).replace("handed\n", "");
    let reply = review.answer(&thread, "Still wrong", "draft");
    judge_file(&review, "comment", "a.txt", "request_changes");
    // Of all this, release 1's event loop noted the reply alone.
    log.push_str(&format!("\nresumed\n\n{reply}\n"));
    ana.write(log_path(&review), log);
    assert_eq!(ana.event(&[])["type"], "idle");

    review.comment("a.txt", (1, 1), "New?", "ask");
    assert_eq!(ana.event(&[])["body"], "New?");
    assert_eq!(ana.event(&[])["type"], "idle");
    review.resolve(&thread);
    reopen(&review, &thread);
    assert_eq!(ana.event(&[])["verdict"], "declined");
}

#[test]
fn a_log_that_names_no_wording_brings_only_the_edits_that_came_after_it() {
    let review = User::on_topic().create_diff(&[]);
    let thread = review.comment("a.txt", (1, 1), "Use 3", "now");
    let edit = |body: &str| review.act(json!({ "action": "edit", "id": thread, "body": body }));
    edit("Use 30");
    review.submit("comment");
    let submission = text(&review.record(&review.stored("submissions")[0])["id"]);
    review.user.write(log_path(&review), format!("\nhanded\n{submission}\n{thread}\n"));
    assert_eq!(review.poll(&[])["status"], "timeout");
    edit("Use 300");
    assert_eq!(review.poll(&[])["artifacts"][0]["comments"][0]["body"], "Use 300");
}

/// Where the thread on `old.txt` is after `steps`, with a snapshot after each.
fn path_after(content: &str, steps: &[&str]) -> Value {
    let ana = User::on_topic();
    let review = ana.write("old.txt", content).worktree(&[]);
    let thread = review.comment("old.txt", (1, 1), "Here", "now");
    for step in steps {
        ana.shell(step).succeeded();
        review.update();
    }
    let thread = review.thread(&thread);
    assert_eq!(thread["outdated"], thread["title"] == "old.txt");
    thread["title"].clone()
}

#[test]
fn a_thread_follows_a_rename_that_a_snapshot_interrupts() {
    assert_eq!(path_after(&lines(9), &["cp old.txt new.txt", "rm old.txt"]), "new.txt");
    assert_eq!(path_after(&lines(9), &["mv old.txt ../away", "mv ../away new.txt"]), "new.txt");
}

#[test]
fn a_thread_follows_a_short_file_that_is_renamed_and_edited() {
    let content = "one\nthe second line is the longer\n";
    let edited = "rm old.txt; printf 'one\\nsomething else entirely\\n' > new.txt";
    assert_eq!(path_after(content, &[edited]), "new.txt");
    assert_eq!(path_after(content, &["rm old.txt; echo unrelated > new.txt"]), "old.txt");
}

#[test]
fn a_thread_does_not_move_to_a_file_that_was_always_its_twin() {
    let ana = User::on_topic();
    let review = ana.write("one.txt", lines(9)).write("two.txt", lines(9)).worktree(&[]);
    let thread = review.comment("one.txt", (1, 1), "Here", "now");
    ana.shell("rm one.txt").succeeded();
    assert_eq!(review.thread(&thread)["title"], "one.txt");
}

#[test]
fn a_draft_reply_outlives_its_comment_in_plain_sight() {
    let review = User::on_topic().create_diff(&[]);
    let thread = review.comment("a.txt", (10, 10), "First", "now");
    let draft = review.answer(&thread, "Orphan", "draft");
    review.act(json!({ "action": "delete", "id": thread }));
    let section = review.section("a.txt");
    assert!(section.contains("Orphan") && section.contains("This comment was deleted."));
    review.act(json!({ "action": "delete", "id": draft }));
    review.submit("comment");
    assert_eq!(review.comments(&["--all"]), json!([]));
}

#[test]
fn drafts_are_kept_when_another_clone_purges_the_review() {
    let (ana, bo, _origin) = team(MANUAL);
    bo.comment("a.txt", (10, 10), "An hour of thought", "draft");
    ana.ok("delete", &["--purge"]);
    let kept = format!(".git/suikou/kept/{}.md", bo.id);
    bo.user.run(&["pull"]).succeeded().says(&kept);
    assert!(bo.user.read(&kept).ends_with("## bo, on a.txt:10-10\n\nAn hour of thought\n"));
    // A viewer may be the one that pulls, and nobody reads its warnings.
    assert!(bo.user.viewer().get(&format!("/reviews/{}", bo.id)).body.contains(&kept));
}

#[test]
fn a_named_write_is_made_once() {
    let review = User::on_topic().create_diff(&[]);
    let twice = |number: u32, mut action: Value| {
        action["request_id"] = format!("00000000-0000-4000-8000-{number:012}").into();
        let first = review.act(action.clone());
        let tip = review.tip();
        assert_eq!(review.act(action), first);
        assert_eq!(review.tip(), tip);
        first["id"].clone()
    };
    let thread = twice(1, json!({ "action": "comment", "body": "Now", "send": "now" }));
    twice(2, json!({ "action": "reply", "comment_id": thread, "body": "Reply", "send": "ask" }));
    twice(3, json!({ "action": "comment", "body": "Draft" }));
    twice(4, json!({ "action": "submit", "verdict": "approve", "body": "Summary" }));
    twice(3, json!({ "action": "comment", "body": "Draft" }));
    twice(1, json!({ "action": "comment", "body": "Now, and more", "send": "now" }));
    let comments = review.comments(&[]);
    assert_eq!(column(&comments, "body"), json!(["Now, and more", "Draft", "Summary"]));
    assert_eq!(column(&comments[0]["replies"], "body"), json!(["Reply"]));
    assert_eq!(review.state()["drafts"], 0);

    twice(4, json!({ "action": "submit", "verdict": "request_changes" }));
    assert_eq!(review.state()["submission_version"], 2);
    assert!(!review.is_approved());
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Loop {
    Critique,
    Events,
}

/// A seeded walk in which people publish at random, and an agent reads and replies at random.
struct Walk {
    review: Review,
    kind: Loop,
    random: Random,
    threads: Vec<String>,
    /// Everything that people wrote, by id.
    messages: BTreeSet<String>,
    /// Each is on a file of its own, so that it can be told from the others.
    judged_files: BTreeSet<String>,
    /// The reopened threads that have not been printed, or resolved, since.
    reopened: BTreeSet<String>,
    /// How many things people have published, and how many of them have woken the agent.
    published: usize,
    wakes: usize,
    printed: String,
    printed_verdicts: BTreeSet<String>,
}

const JUDGED_FILES: usize = 8;

impl Walk {
    fn new(kind: Loop, seed: u8) -> Self {
        let ana = User::on_topic();
        for number in 0..JUDGED_FILES {
            ana.write(format!("{number}.txt"), format!("{number}\n"));
        }
        Self {
            review: ana.worktree(&[]),
            kind,
            random: Random::seeded(seed),
            threads: Vec::new(),
            messages: BTreeSet::new(),
            judged_files: BTreeSet::new(),
            reopened: BTreeSet::new(),
            published: 0,
            wakes: 0,
            printed: String::new(),
            printed_verdicts: BTreeSet::new(),
        }
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.below(choices.len())].clone()
    }

    fn step(&mut self) {
        let send = self.pick(&["draft", "now", "ask"]);
        if self.threads.is_empty() {
            return self.open_thread("now");
        }
        let thread = self.pick(&self.threads.clone());
        match self.random.below(12) {
            0 | 1 => self.open_thread(send),
            2 | 3 => {
                self.messages.insert(self.review.answer(&thread, "More", send));
                self.published += 1;
            }
            4 => self.resolve(&thread),
            5 => {
                self.resolve(&thread);
                reopen(&self.review, &thread);
                self.reopened.insert(thread);
                self.published += 1;
            }
            6 | 7 => self.submit(),
            8 => {
                if let Some(veto) = self.review.state()["vetoes"].get(0) {
                    self.review.act(json!({ "action": "dismiss", "id": veto }));
                    self.published += 1;
                }
            }
            9 if self.printed.contains(&thread) => {
                self.review.reply(&thread, &format!("Reply {}", self.published));
            }
            _ => _ = self.read(),
        }
    }

    fn open_thread(&mut self, send: &str) {
        let kind = self.pick(&["fix_required", "needs_answer", "note"]);
        let comment = json!({
            "action": "comment", "path": "a.txt", "body": "Said", "critique_type": kind, "send": send,
        });
        let id = text(&self.review.act(comment)["id"]);
        self.messages.insert(id.clone());
        self.published += 1;
        if send != "draft" {
            self.threads.push(id);
        }
    }

    fn resolve(&mut self, thread: &str) {
        self.review.resolve(thread);
        self.reopened.remove(thread);
    }

    fn submit(&mut self) {
        let verdict = self.pick(&["approve", "comment", "request_changes"]);
        if verdict == "approve" {
            let name = self.pick(&["ana", "bo"]);
            self.review.submit_as(name, verdict);
        } else if self.judged_files.len() < JUDGED_FILES && self.random.below(2) == 0 {
            let path = format!("{}.txt", self.judged_files.len());
            let own = self.pick(&["approve", "comment", "request_changes"]);
            judge_file(&self.review, verdict, &path, own);
            self.judged_files.insert(path);
        } else {
            self.review.submit(verdict);
        }
        self.published += 1;
    }

    fn marked(&self) -> BTreeSet<String> {
        let path = self.review.user.dir.join(log_path(&self.review));
        // There is no log before the first delivery.
        let log = fs::read_to_string(path).unwrap_or_default();
        log.lines().filter(|line| line.len() == 36).map(str::to_owned).collect()
    }

    /// One call by the agent. Says whether there may be more to read.
    fn read(&mut self) -> bool {
        let before = self.marked();
        let line = match self.kind {
            Loop::Critique => self.review.poll(&["--brief", "--questions"]),
            Loop::Events => self.review.user.event(&[]),
        };
        let marked = &self.marked() - &before;
        if line["status"] == "timeout" || line["type"] == "idle" {
            assert_eq!(marked, BTreeSet::new());
            return false;
        }
        let output = line.to_string();
        for id in marked.intersection(&self.messages) {
            assert!(output.contains(id), "{id} is marked, but is not in {output}");
        }
        self.reopened.retain(|thread| !output.contains(thread));
        self.printed.push_str(&output);
        for given in line["fileVerdicts"].as_array().into_iter().flatten() {
            assert!(self.printed_verdicts.insert(text(&given["file"])), "again: {output}");
        }
        for artifact in line["artifacts"].as_array().into_iter().flatten() {
            if artifact["file_verdicts"].is_array() {
                self.printed_verdicts.insert(text(&artifact["title"]));
            }
        }
        if line["verdict"] == "approved" {
            return false;
        }
        assert!(!marked.is_empty(), "woken with nothing new: {output}");
        self.wakes += 1;
        assert!(self.wakes <= self.published, "woken twice by one thing: {output}");
        true
    }

    fn finish(mut self) {
        // This publishes the drafts, and `wait` holds remarks back until there is a submission.
        self.review.submit("comment");
        self.published += 1;
        while self.read() {}
        for id in &self.messages {
            assert!(self.printed.contains(id), "{id} was never printed");
        }
        assert_eq!(self.printed_verdicts, self.judged_files);
        assert_eq!(self.reopened, BTreeSet::new());
        assert!(!self.read());
    }
}

fn walk(kind: Loop) {
    for seed in 0..5 {
        println!("seed {seed}");
        let mut walk = Walk::new(kind, seed);
        for _ in 0..50 {
            walk.step();
        }
        walk.finish();
    }
}

#[test]
fn the_critique_loop_prints_all_that_is_published_and_wakes_once_for_it() {
    walk(Loop::Critique);
}

#[test]
fn the_event_loop_prints_all_that_is_published_and_wakes_once_for_it() {
    walk(Loop::Events);
}

#[test]
fn idle_tells_of_a_dropped_decline_that_had_no_thread() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    assert_eq!(ana.event(&[]).get("declined"), None);
    review.submit("request_changes");
    assert_eq!(ana.event(&[])["verdict"], "declined");

    let idle = ana.event(&[]);
    assert_eq!((&idle["owed"], &idle["declined"]), (&json!(0), &json!(true)));
    ana.write("b.txt", "fixed\n");
    assert_eq!(ana.event(&[]).get("declined"), None);
}
