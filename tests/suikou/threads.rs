//! Comments, drafts, rounds and the critique.

use crate::support::*;

#[test]
fn the_critique_has_the_shape_that_agents_rely_on() {
    let ana = User::new();
    ana.write("doc.md", "# Title\n\ndef foo(x)\n");
    let review = ana.select("doc.md,b.txt");
    let thread = review.comment("doc.md", (2, 3), "Needs a guard", "draft");
    review.act(json!({ "action": "submit", "verdict": "request_changes", "files": { "b.txt": "approve" } }));
    review.reply(&thread, "Fixed");
    insta::with_settings!({ filters => vec![("[0-9a-f-]{36}", "ID")] }, {
        insta::assert_snapshot!(ana.run(&["review", "export", &review.id]).stdout.replace(",\"comments\"", ",\n\"comments\"").replace("},{", "},\n{"), @r##"
        {"review_id":"ID","name":"doc.md and 1 more","project_id":"ID","submission_version":1,"round":1,"verdict":"request_changes","approved":false,"blockers":[{"kind":"veto","message":"ana requested changes in round 1 of review ID, and that veto stands. Only their approval, or a dismissal by a person, lifts it."},
        {"kind":"no_approval","message":"Nobody has approved this change in review ID. A reviewer has to approve it. If the review is shared, `suikou pull` fetches their verdict."}],"landed":null,"landed_as":null,"stale":false,"uncovered":[],"checks":[],"artifacts":[{"artifact_id":"ID","title":"doc.md","round":1,"verdict":"request_changes","approved":false,"approved_round":null,"file_verdict":null,
        "comments":[{"id":"ID","scope":"located","critique_type":"fix_required","body":"Needs a guard","anchor":{"start_line":2,"end_line":3,"quote":"\ndef foo(x)","side":"new"},"original_round":1,"resolved_round":null,"resolved":false,"outdated":false,"line_anchor":true,"author":"human","author_name":"ana","answered":true,"deleted":false,"replies":[{"id":"ID","author":"agent","author_name":"ana","body":"Fixed"}]}],"content":"# Title\n\ndef foo(x)\n"},
        {"artifact_id":"ID","title":"b.txt","round":1,"verdict":"request_changes","approved":false,"approved_round":null,"file_verdict":"approve","file_verdicts":[{"verdict":"approve","author_name":"ana"}],
        "comments":[],"content":"bee\n"}],"error":null}
        "##);
        insta::assert_snapshot!(ana.run(&["review", "export", &review.id, "--format", "markdown"]).stdout, @r"
        # doc.md and 1 more

        Round 1: changes requested.

        `b.txt`: ana approved.

        ## `doc.md`

        ### Fix required, lines 2-3

        ```

        def foo(x)
        ```

        **ana**, round 1, comment `ID`:

        Needs a guard

        > **Agent**:
        >
        > Fixed
        ");
    });
}

#[test]
fn drafts_are_private_until_one_commit_publishes_them_all() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    let before = review.tip();
    let [first, doomed, last] =
        ["First", "Doomed", "Last"].map(|body| review.comment("a.txt", (10, 10), body, "draft"));
    review.act(json!({ "action": "edit", "id": first, "body": "First!" }));
    review.act(json!({ "action": "delete", "id": doomed }));
    assert_eq!(
        (review.state()["drafts"].clone(), review.tip(), review.comments(&["--all"])),
        (json!(2), before.clone(), json!([]))
    );
    ana.fails(&["comment", "reply", &first, "--body", "Peek"], "comment_not_found");

    let submitted =
        review.act(json!({ "action": "submit", "verdict": "request_changes", "body": "Overall" }));
    assert_eq!((&submitted["round"], &submitted["submission_version"]), (&json!(1), &json!(1)));
    assert_eq!(ana.git(&["rev-parse", &format!("{}^", review.reference())]), before);
    let comments = review.comments(&[]);
    assert_eq!(column(&comments, "body"), json!(["First!", "Last", "Overall"]));
    assert_eq!((&comments[0]["id"], &comments[1]["id"]), (&json!(first), &json!(last)));
    assert_eq!(
        (&comments[2]["scope"], &comments[2]["critique_type"]),
        (&json!("review"), &json!("fix_required"))
    );
    assert_eq!(review.state()["drafts"], 0);
}

#[test]
fn a_summary_is_resolved_by_its_authors_next_decision() {
    let review = User::on_topic().create_diff(&[]);
    for (verdict, body) in [("request_changes", "One"), ("comment", "Two")] {
        review.act(json!({ "action": "submit", "verdict": verdict, "body": body }));
    }
    assert_eq!(column(&review.comments(&[]), "resolved"), json!([false, false]));
    review.act(json!({ "action": "submit", "verdict": "approve", "body": "Three" }));
    assert_eq!(column(&review.comments(&[]), "resolved_round"), json!([3, 3, null]));
    assert_eq!(column(&review.comments(&["--brief"]), "body"), json!(["Three"]));
}

#[test]
fn new_content_opens_a_round_only_after_a_submission() {
    let ana = User::new();
    let review = ana.select("a.txt");
    let round_after = |edit: &str| {
        ana.write("a.txt", edit);
        review.update()["round"].clone()
    };
    assert_eq!(round_after("one"), 1);
    assert_eq!(review.submit("request_changes")["round"], 1);
    let tip = review.tip();
    assert_eq!((round_after("one"), review.tip()), (json!(1), tip));
    assert_eq!([round_after("two"), round_after("three")], [2, 2]);
    assert_eq!(
        [review.submit("comment")["round"].clone(), review.submit("comment")["round"].clone()],
        [2, 3]
    );
    assert_eq!(round_after("four"), 4);
    assert_eq!((review.export()["round"].clone(), review.stored("rounds").len()), (json!(3), 4));
}

#[test]
fn scopes_choose_threads_by_round() {
    let review = User::new().select("a.txt");
    let [early, _, revisited] =
        ["early", "open", "revisited"].map(|body| review.comment("a.txt", (1, 1), body, "draft"));
    review.submit("request_changes");
    review.resolve(&early);
    review.comment("a.txt", (2, 2), "second", "draft");
    review.submit("request_changes");
    let bodies = |options: &[&str]| column(&review.comments(options), "body");
    assert_eq!(bodies(&[]), json!(["early", "open", "revisited", "second"]));
    review.answer(&revisited, "Again", "draft");
    review.submit("request_changes");
    assert_eq!(bodies(&[]), json!(["open", "revisited", "second"]));
    assert_eq!(bodies(&["--rounds", "2"]), json!(["second"]));
    assert_eq!(bodies(&["--rounds", "2-3"]), json!(["revisited", "second"]));
    assert_eq!(bodies(&["--all"]), json!(["early", "open", "revisited", "second"]));
}

#[test]
fn brief_keeps_what_the_agent_owes() {
    let review = User::new().select("a.txt,b.txt");
    let (fix, question) = (
        review.comment("a.txt", (1, 1), "Fix", "now"),
        review.comment("b.txt", (1, 1), "Why?", "ask"),
    );
    review.reply(&fix, "Done");
    review.reply(&question, "Because");
    let brief = review.ok("export", &["--brief"]);
    assert_eq!(column(&brief["artifacts"], "title"), json!(["a.txt"]));
    assert_eq!(brief["artifacts"][0].get("content"), None);
    review.resolve(&fix);
    review.answer(&question, "But why?", "now");
    assert_eq!(column(&review.comments(&["--brief"]), "id"), json!([question]));
}

#[test]
fn a_large_review_has_content_only_where_there_are_comments() {
    let ana = User::new();
    (0..11).for_each(|number| _ = ana.write(format!("many/{number:02}"), "text\n"));
    let review = ana.select("many");
    review.act(json!({ "action": "comment", "body": "On the review", "send": "now" }));
    assert_eq!(column(&review.export()["artifacts"], "title"), json!(["many/00"]));
    review.comment("many/07", (1, 1), "Here", "draft");
    review.submit("comment");
    let artifacts = &review.export()["artifacts"];
    assert_eq!(
        (&artifacts[0]["title"], &artifacts[0]["content"]),
        (&json!("many/07"), &json!("text\n"))
    );
    assert_eq!(column(&artifacts[0]["comments"], "scope"), json!(["review", "located"]));
    assert_eq!(
        (&artifacts[1]["title"], &artifacts[1]["content"], artifacts.as_array().unwrap().len()),
        (&json!("many/00"), &Value::Null, 11)
    );
}

#[test]
fn only_a_persons_unseen_reply_reopens_a_thread() {
    let review = User::new().select("a.txt");
    let thread = review.comment("a.txt", (1, 1), "Fix", "now");
    let is_resolved = || review.thread(&thread)["resolved"] == true;
    review.answer(&thread, "Thanks", "draft");
    review.resolve(&thread);
    review.submit("comment");
    review.reply(&thread, "Late");
    assert!(is_resolved());
    review.answer(&thread, "One more thing", "now");
    assert!(!is_resolved());
    review.act(json!({ "action": "resolve", "comment_id": thread, "seen": [] }));
    assert!(!is_resolved());
    review.resolve(&thread);
    review.act(json!({ "action": "reopen", "comment_id": thread }));
    assert!(!is_resolved());
    review.resolve(&thread);
    assert!(is_resolved());
}

#[test]
fn people_edit_and_delete_only_their_own_and_replies_leave_a_stub() {
    let review = User::new().select("a.txt");
    let [kept, gone] = ["Kept", "Gone"].map(|body| review.comment("a.txt", (1, 1), body, "now"));
    let reply = review.reply(&kept, "From the agent");
    review.act(json!({ "action": "edit", "id": kept, "body": "Edited" }));
    assert_eq!(review.thread(&kept)["body"], "Edited");
    review.refuses(json!({ "action": "edit", "id": reply, "body": "Forged" }), "not_author");
    review.refuses(json!({ "action": "delete", "id": reply }), "not_author");
    for id in [&kept, &gone] {
        review.act(json!({ "action": "delete", "id": id }));
    }
    let comments = review.comments(&["--all"]);
    assert_eq!(
        (column(&comments, "body"), column(&comments, "deleted")),
        (json!([""]), json!([true]))
    );
    assert_eq!(comments[0]["replies"][0]["id"], reply);
}

#[test]
fn a_body_is_stored_as_written_however_it_arrives() {
    let ana = User::new();
    let review = ana.select("a.txt");
    let thread = review.comment("a.txt", (1, 1), "Fix", "now");
    let tricky = "--flag `rm -rf` $x 🎉 \"quoted\"";
    // The standard input stays open here, and must not be read.
    let first = ana.spawn(&["comment", "reply", &thread, "--body", tricky]).json();
    let tip = review.tip();
    assert_eq!(
        (json!(review.reply(&thread, tricky)), review.tip()),
        (first["reply_id"].clone(), tip)
    );

    let wide = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(bytes).collect::<Vec<_>>()
    };
    let files = [
        b"\xef\xbb\xbf1\r\n\xc3\xa9\r\n".to_vec(),
        wide("\u{feff}2\r\né\r\n", u16::to_le_bytes),
        wide("\u{feff}3\ré\r", u16::to_be_bytes),
    ];
    for bytes in files {
        ana.write("../reply.md", bytes).ok(&[
            "comment",
            "reply",
            &thread,
            "--body-file",
            "../reply.md",
        ]);
    }
    ana.pipe(&["comment", "reply", &thread], b"piped\n").succeeded();
    ana.pipe(&["comment", "reply", &thread], &wide("no mark", u16::to_le_bytes))
        .failed("invalid_encoding");
    review.reply(&thread, tricky);
    assert_eq!(
        column(&review.thread(&thread)["replies"], "body"),
        json!([tricky, "1\né\n", "2\né\n", "3\né\n", "piped\n", tricky])
    );
}

#[test]
fn a_bad_action_is_refused_and_writes_nothing() {
    let review = User::on_topic().create_diff(&[]);
    let nobody = "01920000-0000-7000-8000-000000000000";
    review.comment("a.txt", (1, 1), "A draft that has to stay", "draft");
    let cases = [
        (json!({ "action": "explode" }), "invalid_payload"),
        (json!([]), "invalid_payload"),
        (json!({ "action": "comment", "body": " " }), "blank_body"),
        (json!({ "action": "comment", "body": "x", "path": "nope" }), "file_not_found"),
        (json!({ "action": "comment", "body": "x", "start_line": 1 }), "invalid_payload"),
        (
            json!({ "action": "comment", "body": "x", "path": "a.txt", "start_line": 0 }),
            "invalid_range",
        ),
        (
            json!({ "action": "comment", "body": "x", "path": "a.txt", "start_line": 30, "end_line": 31 }),
            "invalid_range",
        ),
        (
            json!({ "action": "comment", "body": "x", "path": "a.txt", "start_line": 5, "end_line": 4 }),
            "invalid_range",
        ),
        (json!({ "action": "comment", "body": "x", "snapshot": nobody }), "snapshot_not_found"),
        (json!({ "action": "reply", "comment_id": nobody, "body": "x" }), "comment_not_found"),
        (json!({ "action": "resolve", "comment_id": nobody }), "comment_not_found"),
        (json!({ "action": "delete", "id": nobody }), "comment_not_found"),
        (json!({ "action": "dismiss", "id": nobody }), "not_found"),
        (json!({ "action": "viewed", "path": "nope", "viewed": true }), "file_not_found"),
        (json!({ "action": "submit", "verdict": "maybe" }), "invalid_payload"),
        (
            json!({ "action": "submit", "verdict": "comment", "files": { "nope": "approve" } }),
            "file_not_found",
        ),
        (
            json!({ "action": "submit", "verdict": "approve", "files": { "a.txt": "request_changes" } }),
            "invalid_payload",
        ),
    ];
    for (action, code) in cases {
        review.refuses(action, code);
    }
}

#[test]
fn threads_in_one_hunk_show_its_edit_once() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    let threads =
        [11, 10, 12, 25].map(|line| review.comment("a.txt", (line, line), "Fix", "draft"));
    review.submit("request_changes");
    ana.edit("a.txt", "ten\nline 11\nline 12\n", "X\nXI\nXII\n");
    ana.edit("a.txt", "line 25\n", "XXV\n").commit("Fix");
    review.update();
    let counts = || {
        let section = review.section("a.txt");
        ["What changed here", "the thread above", ">Changed<"].map(|it| section.matches(it).count())
    };
    assert_eq!(counts(), [2, 2, 4]);

    // A resolved thread is folded, so the one below it has to show the edit.
    review.resolve(&threads[0]);
    review.resolve(&threads[1]);
    let section = review.section("a.txt");
    let (_, last_open) = section.split_once(&format!("data-comment-id=\"{}", threads[2])).unwrap();
    assert!(last_open.split("thread-foot").next().unwrap().contains("What changed here"));
}

#[test]
fn the_lists_of_drafts_and_threads_say_what_each_is_about() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    review.comment("a.txt", (10, 10), "```suggestion\n10\n```", "draft");
    let finding = ["--as", "critic", "--path", "a.txt", "--line", "9", "--body", "Off by one."];
    ana.ok(&[&["annotate", &review.id][..], &finding].concat());
    let threads = ana.viewer().get(&format!("/reviews/{}/threads", review.id)).body;
    let (_, link) = threads.rsplit_once("#thread=").unwrap();
    review.act(json!({ "action": "accept", "comment_id": link.split('"').next().unwrap() }));
    for list in [review.part("finish"), review.part("threads")] {
        assert!(list.contains("Suggests: 10") && list.contains("Off by one."), "{list}");
        assert!(!list.contains("```") && !list.contains("Please deal"), "{list}");
    }
}
