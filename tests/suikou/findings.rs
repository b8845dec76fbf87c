//! A second agent's first pass: findings, SARIF reports, and `--as`.

use crate::support::*;

fn annotate(review: &Review, options: &[&str]) -> String {
    let arguments = ["annotate", &review.id, "--path", "a.txt", "--body", "Off by one"];
    text(&review.user.ok(&[&arguments[..], options].concat())["comment_id"])
}

fn import(review: &Review, report: impl AsRef<[u8]>) -> Ran {
    review.user.pipe(&["annotate", &review.id, "--sarif", "-"], report.as_ref())
}

fn result(uri: &str, line: u32, message: &str) -> Value {
    let location = json!({ "artifactLocation": { "uri": uri }, "region": { "startLine": line } });
    json!({ "ruleId": "R1", "message": { "text": message }, "locations": [{ "physicalLocation": location }] })
}

fn report(results: &[Value]) -> String {
    let run = json!({ "tool": { "driver": { "name": "lint" } }, "results": results });
    json!({ "version": "2.1.0", "runs": [run] }).to_string()
}

#[test]
fn a_finding_blocks_nothing_and_shows_only_in_the_viewer_and_under_all() {
    let ana = User::on_topic();
    for review in [ana.create_diff(&[]), ana.worktree(&[]), ana.select("a.txt")] {
        let id = annotate(&review, &["--line", "10-11", "--as", "critic"]);
        assert_eq!(review.poll(&["--questions"])["status"], "timeout");
        assert_eq!(review.comments(&[]), json!([]));
        let thread = review.thread(&id);
        assert_eq!((&thread["finding"], &thread["author"]), (&json!(true), &json!("agent")));
        assert_eq!(
            (&thread["author_name"], &thread["anchor"]["quote"]),
            (&json!("critic"), &json!("ten\nline 11"))
        );
        assert!(review.section("a.txt").contains("critic"));

        review.submit("approve");
        let critique = review.poll(&["--brief"]);
        assert_eq!(critique["approved"], true);
        assert!(!critique.to_string().contains("Off by one"));
        review.assert_records_valid();
    }
}

#[test]
fn accepting_drafts_a_reply_and_the_thread_is_then_owed_with_its_type() {
    let review = User::on_topic().create_diff(&[]);
    let id = annotate(&review, &["--line", "10", "--side", "old", "--type", "needs_answer"]);
    let accept = json!({ "action": "accept", "comment_id": id });
    assert_eq!(review.act(accept.clone()), review.act(accept));
    assert_eq!((review.state()["drafts"].clone(), review.comments(&[])), (json!(1), json!([])));

    review.submit("request_changes");
    let critique = review.poll(&["--brief"]);
    let thread = &critique["artifacts"][0]["comments"][0];
    assert_eq!((&thread["id"], &thread["critique_type"]), (&json!(id), &json!("needs_answer")));
    assert_eq!(
        (&thread["anchor"]["quote"], &thread["answered"]),
        (&json!("line 10"), &json!(false))
    );
    assert_eq!(column(&thread["replies"], "author"), json!(["human"]));
}

#[test]
fn the_event_loop_gets_an_accepted_finding_with_its_text_and_no_other() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    let accepted = annotate(&review, &["--line", "10"]);
    review.resolve(&annotate(&review, &["--line", "11"]));
    annotate(&review, &["--line", "12"]);
    assert_eq!(ana.event(&[])["type"], "idle");
    review.act(json!({ "action": "accept", "comment_id": accepted }));
    review.submit("request_changes");
    let event = ana.event(&[]);
    assert_eq!(column(&event["comments"], "threadId"), json!([accepted]));
    assert!(text(&event["comments"][0]["body"]).starts_with("Off by one"));
}

#[test]
fn only_a_finding_is_accepted_and_only_lines_that_exist_take_one() {
    let review = User::on_topic().create_diff(&[]);
    let thread = review.comment("a.txt", (10, 10), "Mine", "now");
    review.refuses(json!({ "action": "accept", "comment_id": thread }), "invalid_payload");
    for (options, code) in [
        (&["--path", "no.txt", "--body", "x"][..], "file_not_found"),
        (&["--path", "a.txt", "--line", "99", "--body", "x"], "invalid_range"),
        (&["--path", "a.txt"], "blank_body"),
        (&["--path", "a.txt", "--body", "x", "--as", " "], "blank_name"),
    ] {
        review.user.fails(&[&["annotate", &review.id], options].concat(), code);
    }
}

#[test]
fn a_report_gives_its_results_on_changed_lines_once_each() {
    let ana = User::on_topic();
    ana.write("with space.txt", "new\n").commit("Add a file");
    let review = ana.create_diff(&[]);
    let mut suppressed = result("a.txt", 10, "Suppressed");
    suppressed["suppressions"] = json!([{ "kind": "inSource" }]);
    let mut note = result(&format!("file://{}/with%20space.txt", ana.dir.display()), 1, "Absolute");
    note["level"] = "note".into();
    let results = [
        result("a.txt", 10, "Changed"),
        result("./a.txt", 10, "Changed"),
        result("a.txt", 11, "Unchanged line"),
        result("b.txt", 1, "Unchanged file"),
        suppressed,
        note,
    ];
    let imported = import(&review, report(&results)).succeeded().json();
    assert_eq!((&imported["added"], &imported["skipped"]), (&json!(2), &json!(3)));
    let threads = review.comments(&["--all"]);
    assert_eq!(
        column(&threads, "body"),
        json!(["Changed\n\nRule: `R1`", "Absolute\n\nRule: `R1`"])
    );
    assert_eq!(column(&threads, "critique_type"), json!(["fix_required", "note"]));
    assert_eq!(column(&threads, "author_name"), json!(["lint", "lint"]));

    // One that was set aside stays so, even when its line has shifted.
    review.resolve(&text(&threads[0]["id"]));
    ana.edit("a.txt", "line 1\n", "top\nline 1\n").commit("Shift");
    let again =
        import(&review, format!("\u{feff}{}\r\n", report(&[result("a.txt", 11, "Changed")])));
    assert_eq!(again.succeeded().json()["added"], 0);
}

#[test]
fn a_linters_plain_text_keeps_the_signs_that_markdown_would_take() {
    let review = User::on_topic().create_diff(&[]);
    import(&review, report(&[result("a.txt", 10, "a*b*c in __init__, not `x*y`")])).succeeded();
    let expected = "a\\*b\\*c in \\_\\_init\\_\\_, not `x*y`\n\nRule: `R1`";
    assert_eq!(column(&review.comments(&["--all"]), "body"), json!([expected]));
}

#[test]
fn a_bad_or_huge_report_is_refused_whole() {
    let review = User::on_topic().create_diff(&[]);
    let tip = review.tip();
    import(&review, "warning: not JSON").failed("invalid_payload");
    import(&review, r#"{"results": []}"#).failed("invalid_payload").says("runs");
    let many = Vec::from_iter((0..1001).map(|number| result("a.txt", 10, &number.to_string())));
    import(&review, report(&many)).failed("too_large").says("1000");
    assert_eq!(import(&review, report(&[])).succeeded().json()["added"], 0);
    assert_eq!(review.tip(), tip);
}

#[test]
fn a_second_agent_consumes_neither_the_authors_verdict_nor_its_questions() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    let question = review.comment("a.txt", (10, 10), "Why?", "ask");
    let critic = ["--questions", "--as", "critic"];
    assert_eq!(review.poll(&critic)["reason"], "question");
    ana.ok(&["comment", "reply", &question, "--body", "My guess", "--as", "critic"]);
    assert_eq!(review.poll(&critic)["status"], "timeout");

    let critique = review.poll(&["--questions"]);
    let thread = &critique["artifacts"][0]["comments"][0];
    assert_eq!((&critique["reason"], &thread["answered"]), (&json!("question"), &json!(false)));
    assert_eq!(column(&thread["replies"], "agent_name"), json!(["critic"]));

    review.submit("approve");
    assert_eq!(review.poll(&critic)["approved"], true);
    assert_eq!(review.poll(&["--as", "other"])["approved"], true);
    assert_eq!(review.poll(&[])["approved"], true);
    assert_eq!(review.poll(&critic)["status"], "timeout");
}
