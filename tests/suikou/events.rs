//! The worktree loop: one event a call, and pushes that are all or nothing.

use crate::support::*;

fn push(user: &User, payload: Value) -> Ran {
    user.pipe(&["review", "--push", "-", "--timeout", "0"], payload.to_string().as_bytes())
}

/// The type and the body, or the verdict, of each event up to the next `idle` or approval.
fn drain(user: &User) -> Vec<String> {
    let mut events = Vec::new();
    loop {
        let event = user.event(&[]);
        if event["type"] == "idle" {
            return events;
        }
        events.push(format!(
            "{} {}",
            text(&event["type"]),
            text(event.get("verdict").unwrap_or(&event["body"]))
        ));
        if event["verdict"] == "approved" {
            return events;
        }
    }
}

#[test]
fn all_kinds_of_work_are_snapshotted_without_touching_anything() {
    let ana = User::on_topic();
    ana.write(".gitignore", "*.log\n").write("staged.txt", "staged\n").git(&["add", "."]);
    ana.write("staged.txt", "edited since\n")
        .write("untracked.txt", "u\n")
        .write("run.log", "x")
        .shell("rm b.txt");
    let state = || {
        (
            std::fs::read(ana.dir.join(".git/index")).unwrap(),
            ana.read(".git/config"),
            ana.git(&["--no-optional-locks", "status", "-sb", "--show-stash"]),
        )
    };
    let before = state();
    let review = ana.worktree(&[]);
    assert!(before == state());
    let files = review.ok("files", &[])["files"].clone();
    assert_eq!(
        column(&files, "path"),
        json!([".gitignore", "a.txt", "b.txt", "staged.txt", "untracked.txt"])
    );
    assert_eq!(column(&files, "status"), json!(["added", "modified", "deleted", "added", "added"]));
    assert!(
        review.section("staged.txt").contains("edited since")
            && review.section("untracked.txt").contains("Untracked")
    );
    let tip = review.tip();
    assert_eq!((ana.worktree(&[]).id, review.tip()), (review.id.clone(), tip));
    ana.assert_sound();
}

#[test]
fn check_writes_nothing_and_a_clean_worktree_has_no_review() {
    let ana = User::new();
    assert_eq!(ana.ok(&["review", "--check"]), json!({ "changes": false }));
    ana.fails(&["review", "--worktree"], "no_changes");
    let ran = ana.write("new.txt", "x").run(&["review", "--worktree", "--check"]);
    assert_eq!((ran.status, ran.json()), (Some(10), json!({ "changes": true })));
    assert!(
        !ana.dir.join(".git/suikou/checkout").exists()
            && ana.git(&["for-each-ref", "refs/suikou"]).is_empty()
    );
}

#[test]
fn a_link_named_revizorro_works() {
    let ana = User::on_topic();
    let ran = ana
        .shell(&format!(
            "ln -s {BINARY} ../revizorro && ../revizorro review --worktree --timeout 0"
        ))
        .succeeded()
        .says("not running");
    let event = ran.json();
    assert_eq!(
        (&event["type"], &event["viewerRunning"], &event["round"]),
        (&json!("idle"), &json!(false), &json!(1))
    );
    ran.says(&text(&event["url"]));
}

#[test]
fn a_question_wakes_the_agent_and_its_answer_goes_in_the_thread() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    let agent = review.blocked(&["review", "--worktree"]);
    let thread = review.comment("a.txt", (9, 10), "Why?", "ask");
    assert_eq!(
        agent.json(),
        json!({
            "type": "question", "threadId": thread, "file": "a.txt", "range": { "startLine": 9, "endLine": 10 }, "body": "Why?",
            "side": "new", "quote": "line 9\nten", "outdated": false, "critiqueType": "needs_answer",
            "messages": [{ "id": thread, "author": "human", "authorName": "ana", "body": "Why?" }],
            "reviewId": review.id, "round": 1, "url": review.ok("url", &[])["url"],
        })
    );
    ana.write(
        "../push.json",
        json!({ "replies": [{ "threadId": thread, "body": "Because." }], "comments": [] })
            .to_string(),
    );
    let agent = review.blocked(&["review", "--push", "../push.json"]);
    review.answer(&thread, "Noted", "now");
    let event = agent.json();
    assert_eq!((&event["type"], &event["body"]), (&json!("comment"), &json!("Noted")));
    assert_eq!(column(&event["messages"], "author"), json!(["human", "agent", "human"]));
}

#[test]
fn events_queue_in_order_while_no_agent_runs() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    review.comment("a.txt", (1, 1), "One?", "ask");
    review.act(json!({ "action": "comment", "path": "a.txt", "body": "Two?", "send": "ask" }));
    review.comment("a.txt", (2, 2), "Fix", "draft");
    review.submit("request_changes");
    review.act(json!({ "action": "comment", "body": "Later", "send": "now" }));
    assert_eq!(
        drain(&ana),
        ["question One?", "question Two?", "decision declined", "comment Later"]
    );
}

#[test]
fn a_decline_carries_what_is_owed_and_pushes_after_it_deliver_nothing() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    let (fix, settled) = (
        review.comment("a.txt", (10, 10), "Fix", "now"),
        review.comment("a.txt", (1, 1), "Settled", "now"),
    );
    drain(&ana);
    review.resolve(&settled);
    review.answer(&fix, "Really", "draft");
    review.act(json!({ "action": "submit", "verdict": "request_changes", "body": "Overall" }));
    let comments = ana.event(&[])["comments"].clone();
    assert_eq!(
        (column(&comments, "body"), column(&comments, "file")),
        (json!(["Really", "Overall"]), json!(["a.txt", null]))
    );

    review.comment("a.txt", (3, 3), "Meanwhile?", "ask");
    ana.edit("a.txt", "ten", "TEN");
    let payload = json!({ "replies": [{ "threadId": fix, "body": "Done" }] }).to_string();
    assert_eq!(ana.pipe(&["review", "--push", "-"], payload.as_bytes()).json()["type"], "idle");
    let event = ana.event(&[]);
    assert_eq!((&event["body"], &event["round"]), (&json!("Meanwhile?"), &json!(2)));
}

#[test]
fn an_approval_comes_last_with_its_note_and_again_while_it_holds() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    review.act(json!({ "action": "submit", "verdict": "approve", "body": "Nice" }));
    review.comment("a.txt", (1, 1), "One more?", "ask");
    assert_eq!(drain(&ana), ["question One more?", "decision approved"]);
    let again = ana.event(&[]);
    assert_eq!(
        (column(&again["comments"], "body"), &again["uncovered"]),
        (json!(["Nice"]), &json!([]))
    );
    ana.edit("a.txt", "ten", "TEN");
    assert_eq!(drain(&ana), [""; 0]);
}

#[test]
fn a_message_that_no_decision_carries_still_arrives() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    review.act(json!({ "action": "comment", "body": "Open?", "critique_type": "needs_answer" }));
    review.submit("comment");
    review.comment("a.txt", (1, 1), "Overturned", "draft");
    review.submit("request_changes");
    review.act(json!({ "action": "submit", "verdict": "approve", "body": "Stale" }));
    ana.edit("a.txt", "ten", "TEN");
    assert_eq!(drain(&ana), ["question Open?", "comment Overturned", "comment Stale"]);
}

#[test]
fn a_killed_call_loses_no_event() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    drop(review.blocked(&["review", "--worktree"]));
    review.comment("a.txt", (1, 1), "Still there?", "ask");
    assert_eq!(ana.shell("suikou review --worktree > /dev/full").status, Some(1));
    assert_eq!(drain(&ana), ["question Still there?"]);
}

#[test]
fn a_push_is_one_commit_and_a_retry_writes_nothing() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    let thread = review.comment("a.txt", (10, 10), "Fix", "now");
    let before = review.tip();
    ana.write("helper.rs", "fn helper() {}\n");
    let payload = json!({
        "replies": [{ "threadId": thread, "body": "One" }, { "threadId": thread, "body": "Two" }],
        "comments": [{ "file": "./helper.rs", "range": { "startLine": 1, "endLine": 1 }, "body": "Extracted" }],
    });
    assert_valid("input/push-payload", &payload);
    for _ in 0..2 {
        assert_eq!(push(&ana, payload.clone()).succeeded().json()["type"], "idle");
        assert_eq!(ana.git(&["rev-parse", &format!("{}^", review.reference())]), before);
    }
    let note = &review.comments(&[])[1];
    assert_eq!(
        (&note["author"], &note["critique_type"], &note["anchor"]["quote"]),
        (&json!("agent"), &json!("note"), &json!("fn helper() {}"))
    );
    assert_eq!(column(&review.comments(&["--brief"]), "id"), json!([thread]));
}

#[test]
fn a_bad_payload_names_the_item_and_writes_nothing() {
    let ana = User::on_topic();
    let unknown = json!({ "replies": [{ "threadId": "t1", "body": "x" }] });
    push(&ana, unknown.clone()).failed("invalid_payload");
    assert_eq!(ana.git(&["for-each-ref", "refs/suikou"]), "");
    let review = ana.worktree(&[]);
    let good = json!({ "threadId": review.comment("a.txt", (1, 1), "Fix", "now"), "body": "Fine" });
    let note = |file: &str, end: Value| json!({ "replies": [good], "comments": [{ "file": file, "range": { "startLine": 1, "endLine": end }, "body": "x" }] });
    let tip = review.tip();
    ana.edit("a.txt", "ten", "TEN");
    let cases = [
        (unknown, "replies[0].threadId"),
        (
            json!({ "replies": [good, { "threadId": good["threadId"], "body": "" }] }),
            "replies[1].body",
        ),
        (json!({ "replies": [good, { "body": "x" }] }), "replies[1]: missing field `threadId`"),
        (note("b.txt", json!(1)), "comments[0].file"),
        (note("a.txt", json!(31)), "comments[0].range"),
        (note("a.txt", json!("2")), "comments[0].range.endLine"),
        (json!({ "replies": {} }), "replies: invalid type"),
        (json!({ "replys": [good] }), "replys: unknown key"),
        (json!([[good]]), "not a JSON object"),
    ];
    for (payload, item) in cases {
        push(&ana, payload).failed("invalid_payload").says(item);
    }
    ana.pipe(&["review", "--push", "-"], b"{\"replies\": [,]}")
        .failed("invalid_payload")
        .says("line 1 column 14");
    assert_eq!(review.tip(), tip);
}

#[test]
fn a_line_number_may_have_a_point_but_no_fraction() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    let push = ["review", "--push", "push.json", "--timeout", "0"];
    let write = |line: f64| {
        let range = json!({ "startLine": line, "endLine": 12.0 });
        let note = json!({ "file": "a.txt", "range": range, "body": "Here" });
        ana.write("push.json", json!({ "comments": [note] }).to_string());
    };
    write(10.5);
    ana.fails(&push, "invalid_payload").says("startLine").says("expected a line number");
    write(10.0);
    ana.ok(&push);
    let anchor = &review.ok("export", &[])["artifacts"][0]["comments"][0]["anchor"];
    assert_eq!((&anchor["start_line"], &anchor["end_line"]), (&json!(10), &json!(12)));
}

#[test]
fn a_push_file_may_come_from_windows_and_stays_out_of_the_review() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    let thread = review.comment("a.txt", (1, 1), "Fix", "now");
    let payload = |body: &str| {
        format!("\u{feff}{:#}", json!({ "replies": [{ "threadId": thread, "body": body }] }))
            .replace('\n', "\r\n")
    };
    for bytes in [
        payload("é\r\n1").into_bytes(),
        payload("é2").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        ana.write("push.json", bytes).ok(&["review", "--push", "push.json", "--timeout", "0"]);
    }
    ana.write("reply.md", "é3").ok(&["comment", "reply", &thread, "--body-file", "reply.md"]);
    assert_eq!(column(&review.thread(&thread)["replies"], "body"), json!(["é\n1", "é2", "é3"]));
    review.submit("approve");
    let event = ana.event(&[]);
    assert_eq!(
        (&event["verdict"], &event["uncovered"]),
        (&json!("approved"), &json!(["push.json", "reply.md"]))
    );
    ana.write("reply.md", "now it is work");
    assert_eq!((review.paths(), review.is_approved()), (json!(["a.txt", "reply.md"]), false));
}

#[test]
fn the_scope_is_kept_until_it_is_changed() {
    let ana = User::on_topic();
    ana.write("staged.txt", "s\n").git(&["add", "."]);
    ana.write("staged.txt", "more\n").write("loose.txt", "l\n");
    let review = ana.worktree(&["--staged-only"]);
    review.submit("approve");
    assert_eq!(
        (ana.event(&[])["uncovered"].clone(), review.paths()),
        (json!(["loose.txt", "staged.txt"]), json!(["staged.txt"]))
    );
    assert_eq!(
        ana.worktree(&["--no-staged-only"]).paths(),
        json!(["a.txt", "loose.txt", "staged.txt"])
    );
    ana.worktree(&["--base", "HEAD"]);
    ana.commit("More");
    for options in [&[][..], &["--base", "HEAD"]] {
        assert_eq!(ana.worktree(options).paths(), json!(["loose.txt", "staged.txt"]));
    }
    let fresh = ana.worktree(&["--new"]);
    assert!(fresh.id != review.id && ana.worktree(&[]).id == fresh.id);
    assert_eq!(fresh.paths(), json!(["a.txt", "loose.txt", "staged.txt"]));
}

#[test]
fn each_branch_keeps_its_own_review() {
    let ana = User::on_topic();
    let topic = ana.worktree(&[]);
    ana.git(&["checkout", "-qb", "other", "main"]);
    ana.write("other.txt", "o\n").commit("Other");
    let other = ana.worktree(&[]);
    topic.poll(&[]);
    assert_eq!((topic.paths(), other.paths()), (json!(["a.txt"]), json!(["other.txt"])));
    ana.shell("git checkout -q topic && rm .git/suikou/worktree-reviews.json").succeeded();
    assert_eq!(ana.worktree(&[]).id, topic.id);
}

#[test]
fn work_on_the_default_branch_stays_in_review_when_it_is_committed() {
    let ana = User::new();
    let review = ana.edit("a.txt", "line 1\n", "one\n").worktree(&[]);
    ana.commit("Midway");
    ana.write("c.txt", "sea\n");
    assert_eq!(
        (ana.worktree(&[]).id, review.paths()),
        (review.id.clone(), json!(["a.txt", "c.txt"]))
    );
}

#[test]
fn new_work_after_an_approved_change_has_landed_begins_another_review() {
    let ana = User::new();
    let first = ana.edit("a.txt", "line 1\n", "one\n").worktree(&[]);
    first.submit("approve");
    ana.commit("Approved");
    assert_eq!(ana.event(&[])["verdict"], "approved");
    let unreviewed = ana.write("sneaky.txt", "s\n").commit("Sneaky");
    let event = ana.write("next.txt", "n\n").event(&[]);
    let second = ana.review(&text(&event["reviewId"]));
    assert!(text(&event["warning"]).contains(&unreviewed[..8]), "{event}");
    assert_eq!((&event["type"], second.paths()), (&json!("idle"), json!(["next.txt"])));
    assert!(!first.is_approved() && first.export()["landed"].is_string());

    // New work that is already committed must not pass on the strength of the old approval.
    second.submit("approve");
    ana.commit("Approved too");
    ana.write("third.txt", "t\n").commit("Third");
    let event = ana.event(&[]);
    assert_eq!(
        (&event["type"], ana.review(&text(&event["reviewId"])).paths()),
        (&json!("idle"), json!(["third.txt"]))
    );
}

#[test]
fn extra_work_in_the_approved_commit_is_not_a_landing() {
    let ana = User::new();
    let review = ana.edit("a.txt", "line 1\n", "one\n").worktree(&[]);
    review.submit("approve");
    ana.write("extra.txt", "e\n").commit("Approved, and more");
    let event = ana.event(&[]);
    assert_eq!(
        (&event["type"], &event["reviewId"], review.is_approved()),
        (&json!("idle"), &json!(review.id), false)
    );
}
