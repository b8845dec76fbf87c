//! Each review's state for each person, the order of the inbox, the history, and calling.

use std::fs;

use crate::{
    policy::under,
    support::*,
    sync::{MANUAL, team},
};

fn inbox(user: &User) -> Value {
    user.viewer().api("reviews", "reviews")["reviews"].clone()
}

/// The review's state for this person, on which the API and `status` have to agree.
#[track_caller]
fn state_for(review: &Review, name: &str) -> String {
    let user = &review.user;
    user.git(&["config", "user.email", &format!("{name}@example.com")]);
    let find = |rows: &Value| {
        text(&rows.as_array().unwrap().iter().find(|row| row["id"] == review.id).unwrap()["state"])
    };
    let state = find(&inbox(user));
    assert_eq!(find(&user.ok(&["status", "--json"])["reviews"]), state);
    user.git(&["config", "--remove-section", "user"]);
    state
}

#[test]
fn each_reviewer_is_told_whose_turn_it_is() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    let states = || ["ana", "bo", "cy"].map(|name| state_for(&review, name)).join(" ");
    assert_eq!(states(), "needs_you needs_you needs_you");
    review.submit_as("bo", "request_changes");
    assert_eq!(states(), "needs_you with_author needs_you");
    review.submit_as("cy", "approve");
    assert_eq!(states(), "needs_you with_author with_author");

    ana.edit("a.txt", "ten", "10").commit("Fix");
    review.update();
    review.submit_as("cy", "approve");
    assert_eq!(states(), "needs_you needs_you with_others");
    review.submit_as("bo", "approve");
    assert_eq!(states(), "approved approved approved");
    ana.shell("git checkout -q main && git merge -q topic").succeeded();
    assert_eq!(states(), "landed landed landed");
}

#[test]
fn it_is_the_reviewers_turn_once_the_agent_has_answered_every_thread() {
    let review = User::on_topic().create_diff(&[]);
    let threads = [1, 2].map(|line| review.comment("a.txt", (line, line), "Fix", "draft"));
    review.submit("request_changes");
    review.poll(&[]);
    review.reply(&threads[0], "No need.");
    assert_eq!(state_for(&review, "ana"), "with_author");
    review.reply(&threads[1], "Nor here.");
    assert_eq!(state_for(&review, "ana"), "needs_you");
}

#[test]
fn under_a_policy_the_turn_follows_what_is_missing() {
    let ana = under("approvals = 2\nself_approval = false\n[checks]\ntests = 'true'");
    let review = ana.create_diff(&[]);
    review.submit_as("bo", "approve");
    assert_eq!(state_for(&review, "bo"), "with_author");
    ana.ok(&["check", &review.id]);
    let states = ["ana", "bo", "cy"].map(|name| state_for(&review, name));
    assert_eq!(states, ["with_others", "with_others", "needs_you"]);
}

#[test]
fn a_veto_shows_through_a_later_comment_and_among_many_newer_reviews() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    for verdict in ["approve", "request_changes", "comment"] {
        review.submit(verdict);
    }
    for _ in 0..13 {
        ana.select("a.txt").submit("approve");
    }
    let first = &inbox(&ana)[0];
    assert_eq!((&first["id"], &first["changes_requested"]), (&json!(review.id), &json!(true)));
    assert_eq!(ana.viewer().get("/").body.matches("Changes requested").count(), 1);
    ana.run(&["status"]).prints("Changes requested");
}

#[test]
fn blocked_agents_come_first_and_the_longest_wait_outlasts_its_calls() {
    let ana = User::on_topic();
    let [first, second, _] =
        ["First", "Second", "Idle"].map(|name| ana.create_diff(&["--name", name]));
    drop(second.waiter(&[]));
    let _waiters = [first.waiter(&[]), second.waiter(&[])];
    assert_eq!(column(&inbox(&ana), "name"), json!(["Second", "First", "Idle"]));
    assert_eq!(column(&inbox(&ana), "agent_waiting"), json!([true, true, false]));
}

#[test]
fn a_row_has_its_facts_and_a_linked_worktree_is_under_its_repository() {
    let ana = User::new();
    ana.git(&["worktree", "add", "-q", "../side"]);
    let side = ana.at(ana.dir.with_file_name("side"));
    let review = side.edit("a.txt", "line 3\n", "three\nmore\n").worktree(&[]);
    side.ok(&["check", &review.id, "tests", "--", "true"]);
    ana.ok(&["project", "create"]);

    let listed = inbox(&ana);
    let elsewhere = ana.at(&ana.home);
    let status = elsewhere.ok(&["status", "--json"]);
    assert_eq!(column(&status["reviews"], "state"), json!(["needs_you"]));
    assert_eq!(status["inbox"], listed);
    let row = &status["inbox"][0];
    let facts = ["project", "author", "files", "added", "removed", "round"].map(|key| &row[key]);
    assert_eq!(json!(facts), json!(["ana › side", "ana", 1, 2, 1, 1]));
    assert_eq!(row["root"], side.dir.to_str().unwrap());
    elsewhere.run(&["status"]).prints("ana › side · ana · 1 file +2 -1 · round 1 · tests passed");
}

#[test]
fn landed_reviews_leave_for_a_history_that_can_be_searched() {
    let ana = User::new();
    for (name, file) in [("Bees", "hive.txt"), ("Wasps", "nest.txt")] {
        ana.git(&["checkout", "-qB", "work", "main"]);
        ana.write(file, "text\n").commit("Add a file");
        let review = ana.create_diff(&["--name", name]);
        review.comment(file, (1, 1), &format!("Mind the Ünusual {}", name.len()), "now");
        review.submit_as(
            &format!("keeper-of-{name}"),
            if name == "Bees" { "approve" } else { "comment" },
        );
        ana.git(&["checkout", "-qB", "main"]);
    }
    assert!(!ana.viewer().get("/").body.contains("data-review="));
    assert_eq!(column(&inbox(&ana), "name"), json!(["Wasps", "Bees"]));
    let found = |query: &str| {
        let page = ana.viewer().get(&format!("/history?q={query}")).body;
        ["Bees", "Wasps"].map(|name| page.contains(&format!("data-name=\"{name}\"")))
    };
    assert_eq!(found(""), [true, true]);
    for query in ["bees", "HIVE.txt", "keeper-of-bees@", "%C3%BCnusual+4"] {
        assert_eq!(found(query), [true, false], "{query}");
    }
    assert_eq!(found("bees+nest"), [false, false]);
}

#[test]
fn a_review_of_commits_that_main_already_has_still_needs_a_verdict() {
    let ana = User::new();
    ana.write("c.txt", "sea\n").commit("Add");
    let review = ana.create_diff(&["--base", "HEAD~1"]);
    assert_eq!(state_for(&review, "ana"), "needs_you");
    review.submit("approve");
    assert_eq!(state_for(&review, "ana"), "landed");
}

#[test]
fn another_clone_does_not_claim_that_no_agent_waits_and_names_who_deleted() {
    for options in [&[][..], &["--purge"]] {
        let (ana, bo, _) = team(MANUAL);
        assert!(bo.page("").contains("The agent is in another clone"));
        bo.ok("delete", options);
        bo.user.ok(&["sync"]);
        ana.user.ok(&["pull"]);
        ana.user.fails(&["wait", &ana.id], "review_not_found").says("was deleted by bo");
        assert!(
            ana.user
                .viewer()
                .get(&format!("/reviews/{}", ana.id))
                .body
                .contains("was deleted by bo")
        );
    }
}

/// The events that the command has been given.
fn calls(user: &User) -> Vec<Value> {
    let log = fs::read_to_string(user.home.join("calls")).unwrap_or_default();
    log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_command_is_run_once_for_each_event_and_a_restart_repeats_none() {
    let ana = User::on_topic();
    ana.configure("[notify]\ncommand = ['tee', '-a', 'calls']");
    let old = ana.create_diff(&["--name", "From before"]);
    ana.viewer();
    let review = ana.create_diff(&["--name", "$(touch ran) \"x\""]);
    eventually("the review calls", || calls(&ana).len() == 1);
    let question = review.comment("a.txt", (10, 10), "Why?", "ask");
    review.reply(&question, "Because.");
    review.reply(&question, "And more.");
    eventually("the answer calls", || calls(&ana).len() == 2);

    review.submit("request_changes");
    old.submit("approve");
    ana.edit("a.txt", "ten", "10").commit("Fix");
    old.ok("delete", &[]);
    review.update();
    eventually("the fix calls", || {
        calls(&ana).iter().filter(|call| call["review_id"] == review.id).count() == 3
    });

    let mut calls = calls(&ana);
    calls.retain(|call| call["review_id"] == review.id);
    calls.iter().for_each(|call| assert_valid("output/notify", call));
    assert_eq!(column(&json!(calls), "event"), json!(["needs_you", "answer", "needs_you"]));
    assert_eq!(calls[0]["name"], "$(touch ran) \"x\"");
    assert!(text(&calls[1]["url"]).ends_with(&format!("/reviews/{}#thread={question}", review.id)));
}

#[test]
fn a_failing_command_is_logged_and_a_repositorys_own_is_never_run() {
    let ana = User::on_topic();
    let own = "[notify]\ncommand = ['touch', 'ran']";
    ana.write(".suikou/config.toml", own).write("config.toml", own).commit("Configure");
    ana.configure("[notify]\ncommand = ['sh', '-c', 'echo no network >&2; exit 1']");
    ana.run(&["start", "--port", "0", "--no-open"]).succeeded();
    ana.create_diff(&[]);
    let log = ana.home.join(".local/state/suikou/server.log");
    let is_logged = || fs::read_to_string(&log).unwrap().contains("command sh failed: no network");
    let waited = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        eventually("it is logged", is_logged)
    }));
    ana.run(&["stop"]).succeeded();
    assert!(waited.is_ok() && !ana.dir.join("ran").exists() && !ana.home.join("ran").exists());
}

#[test]
fn the_form_offers_a_branchs_review_and_speaks_of_no_flag() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    let twin = ana.at("../twin/ana");
    fs::create_dir_all(&twin.dir).unwrap();
    twin.git(&["init", "-q"]);
    twin.ok(&["project", "create"]);
    let project = text(&review.export()["project_id"]);
    let create = |mut form: Value| {
        form["project"] = json!(project);
        ana.viewer().post("/reviews", form.to_string().as_bytes()).json()
    };
    assert_eq!(create(json!({ "kind": "git_diff" }))["review_id"], review.id);
    for form in [
        json!({ "kind": "git_diff", "base": "topic" }),
        json!({ "kind": "git_diff", "head": "nothing-like-it" }),
        json!({ "kind": "worktree", "base": "nothing-like-it" }),
        json!({ "kind": "file_selection", "files": [] }),
        json!({ "kind": "file_selection", "files": ["none"] }),
    ] {
        let failure = create(form);
        assert!(!text(&failure["hint"]).contains("--"), "{failure}");
    }
    assert_eq!(
        create(json!({ "kind": "git_diff", "base": "mian" }))["hint"],
        "Did you mean \"main\"?"
    );
    let chosen = format!("value=\"{project}\" selected>ana ({})<", ana.dir.display());
    assert!(ana.viewer().get("/").body.contains(&chosen));

    ana.git(&["branch", "-m", "main", "release"]);
    let failure = create(json!({ "kind": "git_diff" }));
    assert_eq!(failure["hint"], "Give a branch or a commit as the Base.");
}

#[test]
fn a_later_round_has_the_size_of_what_is_new_to_this_reviewer() {
    let ana = User::on_topic();
    ana.write("big.txt", lines(900)).commit("Add much");
    let review = ana.create_diff(&[]);
    review.submit("request_changes");
    ana.run(&["status"]).prints("2 files +901 -1 · round 1");
    ana.edit("big.txt", "line 5\n", "five\nand a half\n").commit("Fix");
    ana.upstream(|ana| _ = ana.edit("a.txt", "line 25\n", "upstream\n"));
    ana.git(&["rebase", "-q", "main"]);
    review.update();
    ana.run(&["status"]).prints("1 file +2 -1 since your review · round 2");
    let page = ana.viewer().get("/").body;
    assert!(page.contains(">+2<") && page.contains("since your review"), "{page}");
    assert_eq!(inbox(&ana)[0]["added"], 902);

    ana.git(&["config", "user.email", "bo@example.com"]);
    ana.run(&["status"]).prints("2 files +902 -1 · round 2");
}

#[test]
fn the_inbox_says_that_a_remote_is_down_though_nothing_is_unsent() {
    let (_, theirs, origin) = team(MANUAL);
    let bo = &theirs.user;
    let warning = "The reviews of bo may be out of date. Cannot fetch from origin";
    bo.git(&["remote", "set-url", "origin", &format!("{}-moved", origin.url())]);
    bo.run(&["pull"]).failed("sync_failed");
    assert!(bo.viewer().get("/").body.contains(warning));
    bo.run(&["status"]).prints(warning);

    bo.git(&["remote", "set-url", "origin", &origin.url()]);
    bo.ok(&["pull"]);
    assert!(!bo.viewer().get("/").body.contains("out of date"));
}

#[test]
fn a_landed_review_is_found_by_its_project_and_its_id_and_says_that_it_landed() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    review.submit("approve");
    ana.shell("git checkout -q main && git merge -q topic").succeeded();
    let copy = ana.dir.with_file_name("Orchard");
    fs::rename(&ana.dir, &copy).unwrap();
    let moved = ana.at(&copy);
    moved.ok(&["project", "create"]);

    let viewer = moved.viewer();
    let finds =
        |query: &str| viewer.get(&format!("/history?q={query}")).body.contains("data-review");
    let short_id = &review.id[review.id.len() - 8..];
    for query in ["orchard", "orchard+a.txt", short_id, &review.id] {
        assert!(finds(query), "{query}");
    }
    assert!(!finds("orchard+pears") && !finds(&review.id[9..18]));
    let page = moved.review(&review.id).page("");
    assert!(page.contains("Approved and landed") && page.contains("It landed in"));
    assert!(!page.contains("agent-state"));
}
