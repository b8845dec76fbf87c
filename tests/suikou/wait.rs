//! Delivery: nothing is lost between calls, and nothing is delivered twice.

use std::process::Stdio;

use crate::support::*;

#[test]
fn a_submit_while_nobody_waits_is_delivered_once() {
    let review = User::on_topic().create_diff(&[]);
    review.submit("comment");
    review.submit("request_changes");
    review.export();
    let critique = review.user.ok(&["wait", &review.id]);
    assert_eq!(
        (&critique["reason"], &critique["submission_version"]),
        (&json!("submission"), &json!(2))
    );
    assert_eq!(
        review.ok("wait", &["--timeout", "0.05"]),
        json!({ "status": "timeout", "submission_version": 2 })
    );
}

#[test]
fn waiters_that_are_blocked_together_all_wake() {
    let review = User::on_topic().create_diff(&[]);
    let waiters = [review.waiter(&[]), review.blocked(&["wait", &review.id, "--questions"])];
    eventually("both wait", || review.state()["agent_takes_questions"] == true);
    review.submit("approve");
    for waiter in waiters {
        assert_eq!(waiter.json()["approved"], true);
    }
    assert_eq!(review.state()["agent_waiting"], false);
}

#[test]
fn an_approval_wakes_the_agent_with_its_note_or_without_one() {
    let review = User::on_topic().create_diff(&[]);
    let waiter = review.waiter(&["--brief"]);
    review.submit("approve");
    assert_eq!(waiter.json()["verdict"], "approve");
    let waiter = review.waiter(&["--brief"]);
    review.act(json!({ "action": "submit", "verdict": "approve", "body": "Ship it" }));
    assert_eq!(waiter.json()["artifacts"][0]["comments"][0]["body"], "Ship it");
}

#[test]
fn a_waiter_that_is_killed_or_cut_off_delivers_nothing() {
    let review = User::on_topic().create_diff(&[]);
    drop(review.waiter(&[]));
    assert_eq!(review.state()["agent_waiting"], false);

    let mut cut_off = review
        .user
        .suikou(&["wait", &review.id])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    drop(cut_off.stdout.take());
    eventually("it waits", || review.state()["agent_waiting"] == true);
    review.submit("request_changes");
    assert_eq!(cut_off.wait().unwrap().code(), Some(141));
    assert_eq!(review.poll(&[])["verdict"], "request_changes");
}

#[test]
fn after_neither_reads_nor_moves_the_cursor() {
    let review = User::on_topic().create_diff(&[]);
    review.submit("comment");
    assert_eq!(review.poll(&["--after", "1"])["status"], "timeout");
    assert_eq!(review.poll(&["--after", "0"])["submission_version"], 1);
    assert_eq!(review.poll(&[])["reason"], "submission");
    assert_eq!(review.poll(&["--after", "0"])["reason"], "submission");
}

#[test]
fn only_a_waiter_that_takes_questions_wakes_for_one() {
    let review = User::on_topic().create_diff(&[]);
    review.comment("a.txt", (1, 1), "Just a remark", "now");
    assert_eq!(review.poll(&["--questions"])["status"], "timeout");
    let waiter = review.waiter(&["--questions", "--brief"]);
    review.comment("a.txt", (10, 10), "Why?", "ask");
    let critique = waiter.json();
    assert_eq!((&critique["reason"], &critique["verdict"]), (&json!("question"), &Value::Null));
    assert_eq!(critique["artifacts"][0]["comments"][1]["critique_type"], "needs_answer");
    assert_eq!(review.poll(&["--questions"])["status"], "timeout");
    review.comment("a.txt", (10, 10), "And?", "ask");
    assert_eq!(review.poll(&[])["status"], "timeout");
}

#[test]
fn a_reply_answers_only_what_the_agent_was_handed() {
    let review = User::on_topic().create_diff(&[]);
    let thread = review.comment("a.txt", (10, 10), "Why?", "ask");
    review.poll(&["--questions"]);
    review.answer(&thread, "And another thing?", "ask");
    review.reply(&thread, "Because");
    assert_eq!(review.thread(&thread)["answered"], false);
    assert_eq!(review.poll(&["--questions"])["reason"], "question");
    review.reply(&thread, "That too");
    assert_eq!(review.thread(&thread)["answered"], true);
}

#[test]
fn a_waiter_survives_packing_and_ends_when_its_review_is_deleted() {
    let review = User::on_topic().create_diff(&[]);
    let waiter = review.waiter(&[]);
    review.user.git(&["gc", "-q"]);
    review.submit("comment");
    assert_eq!(waiter.json()["verdict"], "comment");
    let waiter = review.waiter(&[]);
    review.ok("delete", &[]);
    waiter.finish().failed("review_not_found");
}

/// With notify's default mask, a waiter's own reads would wake it, over and over.
#[cfg(target_os = "linux")]
#[test]
fn a_waiter_does_not_wake_itself() {
    let review = User::on_topic().create_diff(&[]);
    let waiter = review.waiter(&[]);
    // The kernel lists each watch with the events that it reports.
    let watches =
        review.user.shell(&format!("grep -rhs ^inotify /proc/{}/fdinfo", waiter.child.id()));
    let masks: Vec<_> =
        watches.stdout.split(' ').filter_map(|it| it.strip_prefix("mask:")).collect();
    assert!(!masks.is_empty());
    let (access, close_after_reading, open) = (0x1, 0x10, 0x20);
    for mask in masks {
        let events = u32::from_str_radix(mask, 16).unwrap();
        assert_eq!(events & (access | close_after_reading | open), 0, "{mask}");
    }
}

#[test]
fn a_summary_arrives_even_if_the_next_submit_has_resolved_it() {
    let review = User::on_topic().create_diff(&[]);
    let veto = |body| {
        review.act(json!({ "action": "submit", "verdict": "request_changes", "body": body }))
    };
    let bodies = || column(&review.poll(&["--brief"])["artifacts"][0]["comments"], "body");
    for body in ["Fix X", "And Y", "And Z"] {
        veto(body);
    }
    assert_eq!(bodies(), json!(["Fix X", "And Y", "And Z"]));
    veto("One more");
    assert_eq!(bodies(), json!(["One more"]));
}
