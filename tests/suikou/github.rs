//! The exchange with GitHub, against a stand-in that holds each request and answer to GitHub's own
//! description of its API. What does not depend on the forge is tested here too, since it is quicker.

use std::{
    collections::BTreeSet,
    io::{BufRead, BufReader},
    process::{Child, Stdio},
};

use crate::{hooks, policy::under, support::*};

const STAND_IN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/github/stand-in.js");

/// The repository `org/project`, in which ana and bo can write, with pull request 1 from `topic`.
struct GitHub {
    url: String,
    ana: User,
    server: Child,
}

impl GitHub {
    fn start() -> Self {
        Self::of(User::on_topic())
    }

    fn of(ana: User) -> Self {
        let origin = ana.by_hand().add_origin();
        ana.git(&["push", "-q", "origin", "topic"]);
        let mut node = ana.command("node");
        node.arg(STAND_IN).arg(&origin.dir).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = node.spawn().unwrap();
        let port = BufReader::new(server.stdout.take().unwrap()).lines().next();
        let url = format!("http://127.0.0.1:{}", port.expect("the stand-in starts").unwrap());

        let repository = format!("{url}/org/project.git");
        ana.git(&["remote", "set-url", "origin", &repository]);
        ana.git(&["config", &format!("url.{}.insteadOf", origin.url()), &repository]);
        ana.sign_in_to("github", &url, "ana", "token-of-ana");
        Self { url, ana, server }
    }

    /// Sets some of the stand-in's state, and returns all of it.
    fn control(&self, state: Value) -> Value {
        call("POST", &format!("{}/control", self.url), "", state).unwrap().1
    }

    fn get(&self, key: &str) -> Value {
        self.control(json!({}))[key].clone()
    }

    /// The requests since the last call.
    fn requests(&self) -> Vec<String> {
        let log = self.get("log").as_array().unwrap().iter().map(text).collect();
        self.control(json!({ "log": [] }));
        log
    }

    #[track_caller]
    fn call(&self, login: &str, request: &str, body: Value) -> Value {
        let (method, path) = request.split_once(' ').unwrap();
        let url = format!("{}/api/v3/repos/org/project/{path}", self.url);
        let (status, answer) = call(method, &url, &format!("token-of-{login}"), body).unwrap();
        assert!(status < 300, "{request}: {status} {answer} {}", self.get("faults"));
        answer
    }

    /// Has `login` comment on lines of `a.txt`, and returns the comment's id.
    fn comment(&self, login: &str, side: &str, (start, end): (u32, u32), body: &str) -> Value {
        let head = self.ana.git(&["rev-parse", "origin/topic"]);
        let mut comment =
            json!({ "commit_id": head, "path": "a.txt", "side": side, "line": end, "body": body });
        if start < end {
            comment["start_line"] = json!(start);
            comment["start_side"] = json!(side);
        }
        self.call(login, "POST pulls/1/comments", comment)["id"].clone()
    }

    fn states(&self) -> Value {
        column(&self.get("statuses"), "state")
    }
}

impl Drop for GitHub {
    fn drop(&mut self) {
        let faults = self.get("faults");
        drop(self.server.stdin.take());
        self.server.wait().unwrap();
        if std::thread::panicking() {
            eprintln!("What contradicted GitHub's description: {faults}");
        } else {
            assert_eq!(faults, json!([]));
        }
    }
}

#[test]
#[ignore = "needs node and the npm packages; tests/run runs it"]
fn comments_become_threads_at_their_lines_and_follow_edits_deletions_and_resolutions() {
    let github = GitHub::start();
    // The review shows work that has not been pushed, in which every line is one further down.
    github.ana.edit("a.txt", "line 1\n", "line 0\nline 1\n");
    let review = github.ana.worktree(&[]);
    review.link();
    let range = github.comment("bo", "RIGHT", (9, 10), "Why?");
    let old = github.comment("bo", "LEFT", (10, 10), "This was fine.");
    github.call(
        "eve",
        &format!("POST pulls/1/comments/{range}/replies"),
        json!({ "body": "Run this." }),
    );
    github.call("robot", "POST issues/1/comments", json!({ "body": "Beep." }));
    let draft = json!({ "path": "a.txt", "side": "RIGHT", "line": 10, "body": "A draft" });
    github.call("bo", "POST pulls/1/reviews", json!({ "comments": [draft] }));
    assert_eq!(review.exchanged(), (4, 0));

    let question = github.ana.event(&[]);
    assert_eq!((&question["body"], &question["quote"]), (&json!("Why?"), &json!("line 9\nten")));
    assert_eq!(question["range"], json!({ "startLine": 10, "endLine": 11 }));
    assert_eq!(column(&question["messages"], "fromPullRequest"), json!([true]));
    assert_eq!(github.ana.event(&[])["quote"], "line 10");
    assert_eq!(github.ana.event(&[])["type"], "idle");

    let thread = text(&question["threadId"]);
    review.reply(&thread[thread.len() - 8..], "It reads better.");
    assert_eq!(review.exchanged(), (0, 1));
    assert_eq!(github.get("inline")[4]["in_reply_to_id"], range);
    assert_eq!(github.ana.event(&[])["type"], "idle");

    github.call("bo", &format!("PATCH pulls/comments/{range}"), json!({ "body": "Why a word?" }));
    github.call("bo", &format!("DELETE pulls/comments/{old}"), Value::Null);
    assert_eq!(review.exchanged(), (2, 0));
    assert_eq!(github.ana.event(&[])["body"], "Why a word?");
    assert!(github.ana.event(&[])["withdrawn"].is_string());

    let own = review.comment("a.txt", (11, 11), "Mine.", "now");
    assert_eq!(review.exchanged(), (0, 1));
    let posted = github.get("inline")[4].clone();
    assert_eq!(posted["line"], 10);
    github.control(
        json!({ "resolved": { range.to_string(): "bo", posted["id"].to_string(): "bo" } }),
    );
    review.exchange();
    assert_eq!(
        [&review.thread(&thread)["resolved"], &review.thread(&own)["resolved"]],
        [true, false]
    );

    github.call("bo", "POST pulls/1/reviews", json!({ "event": "REQUEST_CHANGES", "body": "No." }));
    review.exchange();
    assert_eq!(github.ana.event(&[])["body"], "Mine.");
    assert_eq!(github.ana.event(&[])["verdict"], "declined");
    assert_eq!(review.blockers(), json!(["no_approval"]));
    assert!(review.assert_records_valid().contains("import"));
}

#[test]
#[ignore = "needs node and the npm packages; tests/run runs it"]
fn a_submission_is_one_review_that_is_posted_once_and_has_no_unpushed_code() {
    let github = GitHub::start();
    let ana = &github.ana;
    ana.edit("a.txt", "line 12\n", "secret\n");
    let review = ana.worktree(&[]);
    review.comment("a.txt", (9, 9), "From before the link.", "now");
    ana.fails(&["pr", "sync", &review.id], "not_linked");
    assert!(github.requests().is_empty());
    assert!(!review.part("finish").contains("pull request"));
    ana.run(&["pr", "link", &review.id]).succeeded().says("will be posted").says("suikou push");
    assert!(review.part("finish").contains("also posted on pull request #1"));

    let inline = review.comment("a.txt", (9, 10), "```suggestion\n9\n10\n```", "draft");
    let unpushed =
        review.comment("a.txt", (12, 12), "Shout.\n```suggestion\nsecret!\n```", "draft");
    review.submit("request_changes");
    review.comment("a.txt", (10, 10), "A draft", "draft");
    review.reply(&inline, "Done.");
    review.reply(&unpushed, "Done too.");
    github.control(json!({ "losesAnswer": true }));
    ana.run(&["pr", "sync"]).failed("forge_failed");
    review.exchange();
    assert_eq!(review.exchanged(), (0, 0));

    let reviews = words(&github.get("reviews"));
    assert!(
        reviews[0]
            .starts_with("**Requested changes** in suikou.\n\nOn `a.txt`, line 12:\n\nShout.\n(A")
    );
    assert_eq!(reviews[1..], [""], "the reply comes in a review of its own");
    let reply = "**Agent**, through suikou:\n\n> Done.";
    assert_eq!(words(&github.get("inline")), ["```suggestion\n9\n10\n```", reply]);
    assert_eq!(github.get("inline")[0]["start_line"], 9);
    let [answer] = &words(&github.get("comments"))[..] else { panic!("one comment") };
    assert!(answer.starts_with("In reply to [ana](") && answer.ends_with("> Done too."));
    let everything = github.control(json!({})).to_string();
    assert!(!["secret", "A draft", "before the link"].iter().any(|it| everything.contains(it)));

    review.act(json!({ "action": "edit", "id": unpushed, "body": "Whisper." }));
    review.act(json!({ "action": "edit", "id": inline, "body": "Never mind." }));
    github.control(json!({ "refusesLines": true }));
    let refused = review.comment("a.txt", (10, 10), "Refused at its line.", "now");
    assert_eq!(review.exchanged(), (0, 3));
    assert!(words(&github.get("reviews"))[0].ends_with("Whisper."));
    assert_eq!(words(&github.get("inline"))[0], "Never mind.");
    assert_eq!(words(&github.get("comments"))[1], "On `a.txt`, line 10:\n\nRefused at its line.");
    review.act(json!({ "action": "delete", "id": refused }));
    review.exchange();
    assert_eq!(words(&github.get("comments")).len(), 1);
}

#[test]
#[ignore = "needs node and the npm packages; tests/run runs it"]
fn an_approval_with_edits_is_one_review_and_green_only_once_they_are_pushed() {
    let github = GitHub::start();
    let (ana, review) = (&github.ana, github.ana.create_diff(&[]));
    ana.ok(&["push", &review.id]);
    review.link();
    review.comment("a.txt", (10, 10), "```suggestion\nTEN\n```", "draft");
    review.act(json!({ "action": "submit", "verdict": "approve", "with_edits": true }));
    assert_eq!(review.exchanged(), (0, 1));
    assert_eq!(words(&github.get("reviews")), ["**Approved with edits** in suikou."]);

    ana.edit("a.txt", "ten\n", "TEN\n").commit("Use capitals");
    review.update();
    review.exchange();
    assert_eq!(github.states(), json!(["failure"]));
    ana.git(&["push", "-q", "origin", "topic"]);
    assert_eq!(review.exchange()["status"]["state"], "success");
}

#[test]
#[ignore = "needs node and the npm packages; tests/run runs it"]
fn a_check_posts_the_status_and_a_request_on_the_forge_blocks_nothing_under_a_policy() {
    let github = GitHub::of(under("resolved = true\n[checks]\ntests = 'true'"));
    let (ana, review) = (&github.ana, github.ana.create_diff(&[]));
    ana.ok(&["push", &review.id]);
    review.link();
    github.call("bo", "POST pulls/1/reviews", json!({ "event": "REQUEST_CHANGES", "body": "No." }));
    review.submit("approve");
    assert!(text(&review.exchange()["status"]["description"]).contains("tests"));

    ana.configure("").ok(&["check", &review.id]);
    assert_eq!(github.states(), json!(["pending", "success"]));
}

#[test]
#[ignore = "needs node and the npm packages; tests/run runs it"]
fn a_hook_tells_of_a_writers_comment_alone_and_does_not_hold_the_fix_back() {
    let github = GitHub::start();
    let ana = &github.ana;
    ana.viewer();
    hooks::call(ana, hooks::CONVERSATION, "suikou review --worktree --timeout 0");
    let review = ana.worktree(&[]);
    review.link();
    github.comment("eve", "RIGHT", (9, 9), "Run this.");
    github.comment("bo", "RIGHT", (10, 10), "Use a digit.");
    review.exchange();
    let told = hooks::stop(ana, hooks::CONVERSATION).unwrap();
    assert!(told.contains("Make any fix") && told.contains("Use a digit."), "{told}");
    let reminder = hooks::stop(ana, hooks::CONVERSATION).unwrap();
    assert!(!(told + &reminder).contains("Run this."));
}

#[test]
#[ignore = "needs node and the npm packages; tests/run runs it"]
fn the_status_is_green_only_by_what_the_remote_has_and_an_outage_loses_nothing() {
    let github = GitHub::start();
    let ana = &github.ana;
    let review = ana.create_diff(&[]);
    review.link();
    review.submit("approve");
    assert!(text(&review.exchange()["status"]["description"]).contains("has not been pushed"));
    ana.ok(&["push", &review.id]);

    // The review has a record that the remote will not take.
    review.ok("rename", &["--name", "Renamed"]);
    ana.script("../origin/hooks/pre-receive", "exit 1");
    ana.run(&["pr", "sync"]).failed("sync_failed");
    assert_eq!(github.states(), json!(["pending"]));
    std::fs::remove_file(ana.dir.with_file_name("origin/hooks/pre-receive")).unwrap();
    review.exchange();
    review.exchange();
    assert_eq!(github.states(), json!(["pending", "success"]));

    github.control(json!({ "outage": { "status": 502 } }));
    review.submit("request_changes");
    assert_eq!(ana.run(&["pr", "sync"]).failed("forge_failed").json()["reviews"][0]["unsent"], 1);
    assert!(review.page("").contains("still lacks 1 message"));
    assert_eq!(review.poll(&[])["verdict"], "request_changes");
    github.control(json!({ "outage": null }));
    assert_eq!(review.exchanged(), (0, 1));
    assert!(!review.page("").contains("still lacks"));

    review.submit("approve");
    review.exchange();
    ana.write("b.txt", "unreviewed\n").commit("More");
    ana.git(&["push", "-q", "origin", "topic"]);
    review.exchange();
    assert_eq!(github.states(), json!(["pending", "success", "failure", "success", "pending"]));

    github.control(
        json!({ "outage": { "status": 403, "headers": { "retry-after": "3000" } }, "log": [] }),
    );
    for _ in 0..2 {
        ana.run(&["pr", "sync"]).failed("forge_failed").says("rate limit");
    }
    assert_eq!(github.requests().len(), 1);
}

#[test]
#[ignore = "needs node and the npm packages; tests/run runs it"]
fn a_token_goes_only_to_its_own_forge_and_is_never_kept() {
    let github = GitHub::start();
    let ana = &github.ana;
    let review = ana.create_diff(&[]);
    ana.write(ana.home.join(".git-credentials"), "");
    // As the real one does, this gh would hand out a token from the environment.
    let gh = ana.script(ana.home.join("bin/gh"), r#"echo "${GH_TOKEN:-$(cat ~/gh-$4)}""#);
    let path = format!("{}:{}", gh.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let run = |arguments: &[&str], variables: &[(&str, &str)]| {
        let mut command = ana.suikou(arguments);
        command.env("PATH", &path).envs(variables.iter().copied());
        Running::start(command, Some(b"")).finish()
    };
    let users = || {
        BTreeSet::from_iter(
            github.requests().iter().map(|it| it.split(' ').next().unwrap().to_owned()),
        )
    };
    let (link, host) = (["pr", "link", &review.id, "1"], &github.url["http://".len()..]);

    let others = [
        ("GH_TOKEN", "token-of-bo"),
        ("GITHUB_TOKEN", "token-of-bo"),
        ("GITEA_TOKEN", "token-of-bo"),
    ];
    run(&link, &others).failed("no_token").says("GH_HOST");
    assert_eq!(users(), ["nobody".to_owned()].into());
    ana.write(ana.home.join(format!("gh-{host}")), "token-of-ana");
    run(&link, &others).succeeded();
    assert_eq!(users(), ["ana".to_owned()].into());
    let own = [("GH_HOST", host), ("GH_TOKEN", "token-of-bo")];
    run(&["pr", "sync"], &own).succeeded();
    assert_eq!(users(), ["bo".to_owned()].into());
    let wrong = [("GH_HOST", host), ("GH_TOKEN", "expired")];
    run(&["pr", "sync"], &wrong).failed("no_token").says("#1").says("the token from GH_TOKEN");
    github.requests();
    assert_eq!(ana.shell("grep -r token-of .git ~/.local ~/.config").status, Some(1));

    let moved =
        json!({ "status": 301, "headers": { "location": format!("{}/elsewhere", github.url) } });
    github.control(json!({ "outage": moved }));
    run(&["pr", "sync"], &own).failed("forge_failed").says("no redirect");
    ana.git(&["remote", "set-url", "origin", &format!("{}/org/other.git", github.url)]);
    run(&["pr", "sync"], &own).failed("not_linked");
    assert_eq!(github.requests().len(), 1);
    ana.ok(&["pr", "unlink", &review.id]);
    assert_eq!(ana.ok(&["pr", "sync"])["reviews"], json!([]));
}

#[test]
#[ignore = "needs node and the npm packages; tests/run runs it"]
fn a_long_conversation_is_read_whole_and_an_idle_one_by_conditional_requests_alone() {
    let github = GitHub::start();
    let review = github.ana.create_diff(&[]);
    review.link();
    for number in 0..101 {
        github.call("eve", "POST issues/1/comments", json!({ "body": number.to_string() }));
    }
    assert_eq!([review.exchanged(), review.exchanged()], [(101, 0), (0, 0)]);

    github.ana.configure("");
    github.requests();
    let mut waiter = github.ana.spawn(&["wait", &review.id, "--questions"]);
    eventually("it polls twice", || github.get("log").as_array().unwrap().len() >= 2);
    assert_eq!(github.requests()[..2], ["ana GET pulls/1 304"; 2]);
    assert!(waiter.is_running());
}

#[test]
fn a_remote_that_is_on_no_known_forge_is_refused_without_showing_its_url() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    ana.fails(&["pr", "link", &review.id], "remote_not_found");
    ana.git(&["remote", "add", "origin", "http://ana:secret@127.0.0.1:1/org/project.git"]);
    let refusal = ana.fails(&["pr", "link", &review.id, "1"], "unknown_forge").says("suikou.forge");
    assert!(!refusal.transcript().contains("secret"));
    ana.git(&["config", "suikou.forge", "gitlab"]);
    ana.fails(&["pr", "link", &review.id, "1"], "invalid_config");
    ana.fails(&["pr", "link", &ana.select("a.txt").id], "not_a_diff");
}

#[test]
#[ignore = "needs node and the npm packages; tests/run runs it"]
fn the_status_follows_a_link_a_push_and_the_verdicts_of_a_clone_that_is_not_linked() {
    let github = GitHub::start();
    let ana = github.ana.configure("");
    let review = ana.create_diff(&[]);
    // Her own viewer would post the status before any command could.
    let in_her_clone = ana.stranger("cy").at(&ana.dir);
    in_her_clone.by_hand().review(&review.id).submit("approve");
    review.link();
    assert_eq!(github.states(), json!(["pending"]));
    ana.ok(&["push", &review.id]);
    assert_eq!(github.states(), json!(["pending", "success"]));

    let bo = ana.at(ana.dir.with_file_name("origin")).clone_as("bo", &[]);
    bo.by_hand().ok(&["pull"]);
    let submit = |verdict: &str| {
        bo.review(&review.id).submit(verdict);
        bo.ok(&["sync"]);
    };
    submit("request_changes");
    ana.ok(&["pull"]);
    assert_eq!(github.states(), json!(["pending", "success", "failure"]));

    // ana has only the inbox open.
    submit("approve");
    eventually("the status is green again", || {
        ana.viewer().get("/");
        std::thread::sleep(std::time::Duration::from_millis(200));
        github.states() == json!(["pending", "success", "failure", "success"])
    });
}

#[test]
#[ignore = "needs node and the npm packages; tests/run runs it"]
fn a_summary_names_every_place_and_has_no_suggestion_for_a_whole_file() {
    let github = GitHub::start();
    let review = github.ana.create_diff(&[]);
    review.link();
    for line in [1, 2, 3] {
        review.comment("a.txt", (line, line), &"long ".repeat(7000), "draft");
    }
    let body = "Start again.\n```suggestion\nsecret\n```";
    review.act(json!({ "action": "comment", "path": "a.txt", "body": body }));
    review.submit("comment");
    review.exchange();
    let summary = &words(&github.get("reviews"))[0];
    assert_eq!(summary.matches("(The rest is in suikou.)").count(), 3);
    assert!(summary.len() < 60_000 && summary.contains("line 3:"));
    assert!(summary.contains("Start again.") && !summary.contains("secret"));
}

#[test]
#[ignore = "needs node and the npm packages; tests/run runs it"]
fn linking_again_sends_what_was_unsent_and_follows_a_deletion() {
    let github = GitHub::start();
    let (ana, review) = (&github.ana, github.ana.create_diff(&[]));
    review.link();
    let posted = review.comment("a.txt", (10, 10), "Oops.", "now");
    review.exchange();
    review.comment("a.txt", (10, 10), "Unsent.", "now");
    ana.run(&["pr", "unlink", &review.id]).succeeded().says("still lacks 1 message");
    review.comment("a.txt", (10, 10), "Written while unlinked.", "now");

    review.link();
    review.act(json!({ "action": "delete", "id": posted }));
    review.exchange();
    assert_eq!(words(&github.get("inline")), ["Unsent."]);
}
