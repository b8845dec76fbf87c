//! A second agent's first pass: findings, SARIF reports, and `--as`.

use crate::{
    notebooks::{code, notebook},
    support::*,
};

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

/// A report of one run, which has `more` beside its results.
fn report_with(results: &[Value], more: Value) -> String {
    let mut report: Value = serde_json::from_str(&report(results)).unwrap();
    report["runs"][0].as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    report.to_string()
}

/// The file and the first words of each finding.
fn placed(review: &Review) -> Vec<String> {
    let mut placed = Vec::new();
    for artifact in review.ok("export", &["--all"])["artifacts"].as_array().unwrap() {
        for comment in artifact["comments"].as_array().unwrap() {
            let body = text(&comment["body"]);
            placed.push(format!("{}: {}", text(&artifact["title"]), body.lines().next().unwrap()));
        }
    }
    placed
}

fn review_adding(paths: &[&str]) -> Review {
    let ana = User::on_topic();
    for path in paths {
        ana.write(path, format!("{path}\n"));
    }
    ana.commit("Add files");
    ana.create_diff(&[])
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
    import(&review, report(&[result("a.txt", 10, "a*b*c in \x1b[1m__init__\x1b[0m, not `x*y`")]))
        .succeeded();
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

#[test]
fn a_report_that_was_made_in_a_subfolder_is_placed() {
    let review = review_adding(&["app.py", "api/app.py", "api/pkg/db.py", "web/app.py"]);
    let in_api = review.user.at(review.user.dir.join("api"));
    let arguments = ["annotate", &review.id, "--sarif", "-"];
    let results = [result("./app.py", 1, "Here"), result("../web/app.py", 1, "Beside")];
    assert_eq!(in_api.pipe(&arguments, report(&results).as_bytes()).succeeded().stderr, "");
    // Its other paths say where a report was made, wherever it is imported.
    let from_api = [result("app.py", 1, "From api"), result("pkg/db.py", 1, "From api")];
    import(&review, report(&from_api)).succeeded();
    let from_root = [result("app.py", 1, "From the root"), result("b.txt", 1, "Unchanged")];
    in_api.pipe(&arguments, report(&from_root).as_bytes()).succeeded();
    assert_eq!(
        placed(&review),
        [
            "api/app.py: Here",
            "api/app.py: From api",
            "api/pkg/db.py: From api",
            "app.py: From the root",
            "web/app.py: Beside"
        ]
    );
}

#[test]
fn results_that_match_no_file_are_counted_in_a_warning() {
    let review = review_adding(&["api/app.py", "web/app.py"]);
    let results = [
        result("app.py", 1, "In either folder"),
        result("/elsewhere/none.py", 1, "In none"),
        json!({ "message": { "text": "Nowhere" } }),
        result("/elsewhere/b.txt", 1, "In an unchanged file"),
    ];
    let imported = import(&review, report(&results)).succeeded().says("3 results").says("none.py");
    assert_eq!((&imported.json()["added"], &imported.json()["skipped"]), (&json!(0), &json!(4)));
    import(&review, report_with(&[], json!({ "results": null }))).succeeded().says("lint failed");
}

#[test]
fn a_base_that_names_another_is_resolved_through_it() {
    let review = review_adding(&["m.c", "lib/m.c", "src/lib/m.c"]);
    let within = |base: &str| {
        let mut result = result("m.c", 1, base);
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uriBaseId"] = base.into();
        result
    };
    let bases = json!({ "originalUriBaseIds": {
        "ROOT": { "uri": "file:///C:/ci/project/" },
        "SRC": { "uri": "src/", "uriBaseId": "ROOT" },
        "LIB": { "uri": "lib/", "uriBaseId": "SRC" },
        "UNSAID": {},
        "OTHER": { "uri": "lib/", "uriBaseId": "UNSAID" },
        "LOOP": { "uri": "lib/", "uriBaseId": "LOOP" },
    }});
    let results = ["LIB", "OTHER", "%SRCROOT%", "LOOP"].map(within);
    import(&review, report_with(&results, bases)).succeeded().says("1 result ");
    assert_eq!(placed(&review), ["lib/m.c: OTHER", "m.c: %SRCROOT%", "src/lib/m.c: LIB"]);
}

#[test]
fn a_results_level_comes_from_its_kind_or_from_its_rule_wherever_that_is() {
    let review = User::on_topic().create_diff(&[]);
    let rule = |id, level| json!({ "id": id, "defaultConfiguration": { "level": level } });
    let lowered =
        json!({ "descriptor": { "id": "LOWERED" }, "configuration": { "level": "note" } });
    let run = json!({
        "tool": {
            "driver": { "name": "lint", "rules": [rule("OWN", "error"), rule("LOWERED", "error")] },
            "extensions": [{ "name": "pack", "guid": "g", "rules": [rule("PACK", "note")] }],
        },
        "invocations": [{ "ruleConfigurationOverrides": [lowered] }],
    });
    let cases = [
        (json!({ "rule": { "index": 0, "toolComponent": { "index": 0 } } }), "note"),
        (json!({ "ruleIndex": 0, "rule": { "toolComponent": { "guid": "g" } } }), "note"),
        (json!({ "ruleId": "PACK/case", "ruleIndex": 0 }), "note"),
        (json!({ "ruleId": "PACK", "level": "error" }), "fix_required"),
        (json!({ "ruleIndex": 0 }), "fix_required"),
        (json!({ "ruleId": "LOWERED" }), "note"),
        (json!({ "ruleId": "OWN", "kind": "informational" }), "note"),
        (json!({ "ruleId": "OWN", "kind": "review" }), "note"),
    ];
    let mut results = Vec::new();
    for (index, (fields, _)) in cases.iter().enumerate() {
        let mut result = result("a.txt", 10, &index.to_string());
        result["ruleId"] = Value::Null;
        result.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        results.push(result);
    }
    import(&review, report_with(&results, run)).succeeded();
    let expected = cases.map(|(_, critique_type)| critique_type);
    assert_eq!(column(&review.comments(&["--all"]), "critique_type"), json!(expected));
}

#[test]
fn a_result_in_a_notebook_is_on_its_cells_line_or_else_on_the_file() {
    let ana = User::on_topic();
    let cells = |last: &str| {
        let heading = json!({ "cell_type": "markdown", "source": "# Title" });
        notebook(&[heading, code("import os\n", &[]), code("%%bash\nls", &[]), code(last, &[])])
    };
    ana.write("n.ipynb", cells("y = 2")).commit("Add a notebook");
    ana.git(&["branch", "-f", "main"]);
    let now = cells("y = 2\nprint(nothing)");
    ana.write("n.ipynb", &now).commit("Print");
    let review = ana.create_diff(&[]);
    let at = |line: usize, message: &str, key: &str, value: Value| {
        let mut result = result("n.ipynb", line as u32, message);
        result["locations"][0]["physicalLocation"]["region"][key] = value;
        result
    };
    let by_ruff = [
        at(1, "Unchanged", "endColumn", json!(10)),
        at(3, "Only its JSON has changed", "endColumn", json!(2)),
        at(4, "Through all the code", "endColumn", json!(14)),
        at(4, "Too wide", "endColumn", json!(40)),
    ];
    import(&review, report_with(&by_ruff, json!({ "tool": { "driver": { "name": "ruff" } } })))
        .succeeded();
    let in_json = now.lines().position(|line| line.contains("nothing")).unwrap() + 1;
    let snippet = json!({ "text": "print(nothing)\n" });
    let by_others = [
        at(2, "Within its cell", "snippet", snippet.clone()),
        at(in_json, "In the JSON", "snippet", snippet),
        result("n.ipynb", 2, "Unknown"),
    ];
    import(&review, report(&by_others)).succeeded();

    let threads = review.comments(&["--all"]);
    let line = json!({ "number": 4, "start_line": 2, "end_line": 2 });
    let cells = Vec::from_iter(threads.as_array().unwrap().iter().map(|it| &it["anchor"]["cell"]));
    assert_eq!(json!(cells), json!([line, null, line, line, null]));
    assert_eq!(threads[4]["scope"], "artifact");
    assert!(text(&threads[4]["body"]).contains("At line 2"));
}

#[test]
fn a_result_without_lines_is_on_its_file_and_a_damaged_one_is_named() {
    let review = User::on_topic().create_diff(&[]);
    let mut whole = result("a.txt", 1, "No licence");
    whole["locations"][0]["physicalLocation"].as_object_mut().unwrap().remove("region");
    let mut damaged = result("a.txt", 10, "Damaged");
    damaged["locations"][0]["physicalLocation"]["region"]["startLine"] = "ten".into();
    let refused = import(&review, report(&[whole.clone(), damaged])).failed("invalid_payload");
    refused.says("result 2").says("startLine");
    import(&review, "[[]]").failed("invalid_payload");
    import(&review, report(&[whole])).succeeded();
    assert_eq!(column(&review.comments(&["--all"]), "scope"), json!(["artifact"]));
}

/// The limit is on the memory that the process can write to, which is more than it uses.
#[test]
#[cfg(target_os = "linux")]
fn a_large_report_takes_at_most_five_times_its_size_in_memory() {
    let review = User::on_topic().create_diff(&[]);
    let unchanged = format!("{},", result("b.txt", 1, "Unchanged")).repeat(120_000);
    let results = format!(r#""results":[{unchanged}"#);
    let report = report(&[result("a.txt", 10, "Changed")]).replace(r#""results":["#, &results);
    let file = review.user.home.join("report.sarif");
    review.user.write(&file, &report);
    let (limit, id, file) = (report.len() * 5 / 1024, &review.id, file.display());
    let script = format!("ulimit -d {limit} && suikou annotate {id} --sarif '{file}'");
    assert_eq!(review.user.shell(&script).succeeded().json()["added"], 1);
}
