//! Whatever a person changes, the agent hears: edits, deletions, and second thoughts.

use crate::{
    delivery::{comments_in, log_path},
    support::*,
    sync::{MANUAL, team},
};

fn edit(review: &Review, message: &str, body: &str) {
    review.act(json!({ "action": "edit", "id": message, "body": body }));
}

fn delete(review: &Review, message: &str) {
    review.act(json!({ "action": "delete", "id": message }));
}

fn push_reply(user: &User, thread: &str) -> Value {
    let payload = json!({ "replies": [{ "threadId": thread, "body": "Done" }] }).to_string();
    user.pipe(&["review", "--push", "-", "--timeout", "0"], payload.as_bytes()).succeeded().json()
}

/// A worktree review whose agent has had a veto, with one thread that says "use 3".
fn vetoed() -> (User, Review, String) {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    let thread = review.comment("a.txt", (10, 10), "use 3", "draft");
    review.submit("request_changes");
    assert_eq!(ana.event(&[])["verdict"], "declined");
    (ana, review, thread)
}

#[test]
fn an_edit_ends_a_wait_and_is_owed_until_the_agent_has_answered_it() {
    let (_, review, thread) = vetoed();
    review.reply(&thread, "It is 3");
    let waiter = review.waiter(&["--brief"]);
    edit(&review, &thread, "use 30");
    let critique = waiter.json();
    assert_eq!(critique["reason"], "submission");
    let comment = &comments_in(&critique)[0];
    assert_eq!(comment["body"], "use 30");
    assert_eq!((&comment["edited"], &comment["answered"]), (&json!(true), &json!(false)));
    assert_eq!(review.poll(&[])["status"], "timeout");
    let markdown = ["review", "export", &review.id, "--format", "markdown"];
    review.user.run(&markdown).succeeded().prints("(edited):\n\nuse 30");
    review.reply(&thread, "It is 30");
    assert_eq!(review.thread(&thread)["answered"], true);
}

#[test]
fn the_same_words_are_a_new_reply_once_the_agent_has_heard_something_new() {
    let (ana, review, thread) = vetoed();
    let replies_after_two_tries = || {
        review.poll(&[]);
        review.reply(&thread, "Done");
        push_reply(&ana, &thread);
        review.thread(&thread)["replies"].as_array().unwrap().len()
    };
    assert_eq!(replies_after_two_tries(), 1);
    edit(&review, &thread, "use 30");
    assert_eq!(replies_after_two_tries(), 2);
    assert_eq!(review.thread(&thread)["answered"], true);
    review.submit("request_changes");
    assert_eq!(replies_after_two_tries(), 3);
    review.resolve(&thread);
    review.act(json!({ "action": "reopen", "comment_id": thread }));
    review.submit("comment");
    assert_eq!(replies_after_two_tries(), 4);
}

#[test]
fn a_reply_to_the_old_words_leaves_an_edit_in_another_clone_unanswered() {
    let (ana, bo, _origin) = team(MANUAL);
    let thread = bo.comment("a.txt", (10, 10), "Why 3?", "ask");
    bo.user.ok(&["push"]);
    ana.user.ok(&["pull"]);
    assert_eq!(ana.poll(&["--questions"])["reason"], "question");
    edit(&bo, &thread, "Why 30?");
    ana.reply(&thread, "Let me see");
    ana.reply(&thread, "Because");
    bo.user.ok(&["push"]);
    ana.user.ok(&["pull"]);
    let critique = ana.poll(&["--brief", "--questions"]);
    assert_eq!(critique["reason"], "question");
    assert_eq!(column(&json!(comments_in(&critique)), "answered"), json!([false]));
}

#[test]
fn an_edit_is_the_kind_of_event_that_its_message_was() {
    let (ana, review, fix) = vetoed();
    edit(&review, &fix, "use 30");
    let event = ana.event(&[]);
    assert_eq!(event["verdict"], "declined");
    assert_eq!(column(&event["comments"], "body"), json!(["use 30"]));
    assert_eq!(event["comments"][0]["edited"], true);

    for (send, kind) in [("ask", "question"), ("now", "comment")] {
        let message = review.comment("a.txt", (1, 1), "First", send);
        assert_eq!(ana.event(&[]).get("edited"), None);
        edit(&review, &message, "Second");
        let event = ana.event(&[]);
        assert_eq!((&event["type"], &event["body"]), (&json!(kind), &json!("Second")));
        assert_eq!(event["edited"], true);
        assert_eq!(ana.event(&[])["type"], "idle");
    }
}

#[test]
fn the_body_of_a_decision_has_every_message_that_it_delivers() {
    let (ana, review, thread) = vetoed();
    review.answer(&thread, "And here", "draft");
    review.answer(&thread, "And there", "draft");
    review.submit("request_changes");
    assert_eq!(ana.event(&[])["comments"][0]["body"], "And here\n\nAnd there");
}

#[test]
fn a_deletion_is_a_resolved_note_that_does_not_repeat_the_message() {
    for options in [&["--brief"][..], &[], &["--rounds", "7"]] {
        let (_, review, thread) = vetoed();
        delete(&review, &thread);
        let critique = review.poll(options);
        let [note] = &comments_in(&critique)[..] else { panic!("{critique}") };
        assert_eq!((&note["id"], &note["withdrawn"]), (&json!(thread), &json!(thread)));
        assert_eq!((&note["critique_type"], &note["resolved"]), (&json!("note"), &json!(true)));
        assert!(text(&note["body"]).contains("withdrawn"));
        assert!(!critique.to_string().contains("use 3"));
        assert_eq!(review.poll(options)["status"], "timeout");
    }
}

#[test]
fn a_caller_that_counts_submissions_hears_of_a_deletion_with_the_next() {
    let (_, review, thread) = vetoed();
    delete(&review, &thread);
    assert_eq!(review.poll(&["--after", "1"])["status"], "timeout");
    review.submit("comment");
    assert_eq!(comments_in(&review.poll(&["--brief", "--after", "1"]))[0]["withdrawn"], thread);
    review.submit("comment");
    assert!(comments_in(&review.poll(&["--brief", "--after", "2"])).is_empty());
}

#[test]
fn a_deletion_is_a_comment_event_and_a_reply_that_crosses_it_is_no_failure() {
    let (ana, review, thread) = vetoed();
    delete(&review, &thread);
    assert_eq!(push_reply(&ana, &thread)["type"], "idle");
    let event = ana.event(&[]);
    assert_eq!((&event["type"], &event["threadId"]), (&json!("comment"), &json!(thread)));
    assert!(text(&event["body"]).contains("withdrawn"));
    assert!(!event.to_string().contains("use 3"));
    assert_eq!(ana.event(&[])["owed"], 0);

    let (_, review, thread) = vetoed();
    delete(&review, &thread);
    review.reply(&thread, "It is 3");
    assert!(review.section("a.txt").contains("It is 3"));
    assert_eq!(column(&json!(comments_in(&review.poll(&[]))), "withdrawn"), json!([thread]));
}

#[test]
fn a_note_beside_a_thread_that_goes_on_has_an_id_that_takes_a_reply() {
    for deletes_reply in [true, false] {
        let (_, review, thread) = vetoed();
        let reply = review.answer(&thread, "And here?", "ask");
        review.poll(&["--questions"]);
        let deleted = if deletes_reply { &reply } else { &thread };
        delete(&review, deleted);
        let comments = comments_in(&review.poll(&["--brief"]));
        let [rest, note] = &comments[..] else { panic!("{comments:?}") };
        assert_eq!((&rest["id"], &rest["resolved"]), (&json!(thread), &json!(false)));
        assert_eq!(note["withdrawn"], *deleted);
        assert_ne!(note["id"], thread);
        let answer = review.reply(&text(&note["id"]), "Understood");
        assert!(review.thread(&thread)["replies"].to_string().contains(&answer));
    }
}

#[test]
fn a_message_that_is_deleted_before_the_agent_had_it_is_never_mentioned() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    delete(&review, &review.comment("a.txt", (1, 1), "Oops", "ask"));
    assert_eq!(ana.event(&[])["type"], "idle");
    review.submit("comment");
    assert!(comments_in(&review.poll(&[])).is_empty());
}

#[test]
fn a_log_that_names_no_wording_brings_only_the_edits_that_were_missed() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    let [early, late] = [1, 2].map(|line| review.comment("a.txt", (line, line), "Typo", "now"));
    edit(&review, &early, "Before the delivery");
    let submission = text(&review.submit("comment")["id"]);
    ana.write(log_path(&review), format!("\nhanded\n{early}\n{late}\n{submission}\n"));
    assert_eq!(ana.event(&[])["type"], "idle");
    edit(&review, &late, "After the delivery");
    assert_eq!(ana.event(&[])["body"], "After the delivery");
    assert_eq!(ana.event(&[])["type"], "idle");
}

#[test]
fn a_request_for_changes_brings_a_question_that_was_answered_with_a_promise() {
    for uses_events in [false, true] {
        let ana = User::on_topic();
        let review = ana.worktree(&[]);
        let thread = review.comment("a.txt", (10, 10), "Is this safe?", "ask");
        ana.event(&[]);
        review.reply(&thread, "I will fix that");
        assert_eq!(review.comments(&["--brief"]), json!([]));
        review.submit("request_changes");
        let brought = if uses_events {
            column(&ana.event(&[])["comments"], "threadId")
        } else {
            column(&json!(comments_in(&review.poll(&["--brief"]))), "id")
        };
        assert_eq!(brought, json!([thread]));
        assert_eq!(review.poll(&["--brief"])["owed"], 1);
        review.reply(&thread, "Fixed");
        assert_eq!(review.poll(&["--brief"])["owed"], 0);
    }
}

#[test]
fn a_finding_that_is_accepted_and_then_set_aside_does_not_reach_the_agent() {
    for (send, options) in [("draft", &[][..]), ("now", &["--brief"])] {
        let ana = User::on_topic();
        let review = ana.worktree(&[]);
        ana.ok(&["annotate", &review.id, "--as", "critic", "--path", "a.txt", "--body", "Slow"]);
        let finding = text(&review.comments(&["--all"])[0]["id"]);
        review.act(json!({ "action": "accept", "comment_id": finding, "send": send }));
        review.resolve(&finding);
        review.submit("comment");
        assert_eq!(ana.event(&[])["type"], "idle");
        assert!(comments_in(&review.poll(options)).is_empty());
    }
}

#[test]
fn drafts_are_kept_when_a_colleague_deletes_the_review() {
    let (ana, bo, _origin) = team(MANUAL);
    bo.comment("a.txt", (10, 10), "An hour of thought", "draft");
    ana.ok("delete", &[]);
    ana.user.ok(&["push"]);
    bo.user.ok(&["pull"]);
    let kept = format!(".git/suikou/kept/{}.md", bo.id);
    assert!(bo.user.viewer().get(&format!("/reviews/{}", bo.id)).body.contains(&kept));
    assert!(bo.user.read(&kept).ends_with("## bo, on a.txt:10-10\n\nAn hour of thought\n"));
}
