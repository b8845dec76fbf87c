//! Documents from outside the repository, and the hook for plan mode.

use std::path::PathBuf;

use crate::support::*;

const STORED: &str = ".suikou-document/plan.md";

fn outside(ana: &User, text: &str) -> PathBuf {
    let path = ana.home.join("private-plans/plan.md");
    ana.write(&path, text);
    path
}

fn create(ana: &User, text_of_plan: &str) -> Review {
    let path = outside(ana, text_of_plan);
    ana.review(&text(
        &ana.ok(&["review", "create", "--document", path.to_str().unwrap()])["review_id"],
    ))
}

fn content(review: &Review) -> Value {
    review.export()["artifacts"][0]["content"].clone()
}

#[test]
fn a_document_follows_its_file_and_an_edit_ends_its_approval() {
    let ana = User::new();
    let review = create(&ana, "# Plan\n\nOne\n");
    let shown = review.ok("show", &[]);
    assert_eq!((&shown["kind"], &shown["name"]), (&json!("document"), &json!("plan.md")));
    let thread = review.comment(STORED, (3, 3), "Why?", "draft");
    review.submit("approve");
    assert!(review.is_approved());

    outside(&ana, "# Plan\n\nZero\n\nOne\n");
    assert!(!review.is_approved());
    assert_eq!(review.thread(&thread)["anchor"]["start_line"], 5);
    assert_eq!(review.update()["round"], 2);
    review.assert_records_valid();
    assert_eq!(ana.git(&["status", "--porcelain"]), "");
    ana.assert_sound();
}

#[test]
fn quickfix_names_the_file_that_a_document_follows() {
    let ana = User::new();
    let review = create(&ana, "# Plan\n\nOne\n");
    review.comment(STORED, (3, 3), "Why?", "now");
    let file = outside(&ana, "# Plan\n\nZero\n\nOne\n");
    let printed = ana.run(&["review", "export", &review.id, "--format", "quickfix"]).succeeded();
    assert_eq!(printed.stdout, format!("{}:5: [Fix required] ana: Why?\n", file.display()));
}

#[test]
fn a_text_stands_until_another_version_is_given() {
    let ana = User::new();
    let created =
        ana.pipe(&["review", "create", "--document", "-", "--name", "The plan"], b"One\n");
    let review = ana.review(&text(&created.succeeded().json()["review_id"]));
    assert_eq!(review.paths(), json!([".suikou-document/document.md"]));
    review.submit("approve");
    assert_eq!((review.update()["round"].clone(), review.is_approved()), (json!(1), true));

    review.ok("update", &["--document", outside(&ana, "Two\n").to_str().unwrap()]);
    outside(&ana, "Three\n");
    assert_eq!((content(&review), review.is_approved()), (json!("Three\n"), false));
    ana.pipe(&["review", "update", &review.id, "--document", "-"], b"Four\n").succeeded();
    outside(&ana, "Not followed any more\n");
    assert_eq!(content(&review), "Four\n");
}

#[test]
fn no_record_has_the_path_and_no_other_clone_reads_it() {
    let ana = User::new();
    let origin = ana.add_origin();
    let review = create(&ana, "One\n");
    ana.ok(&["push", &review.id]);
    let all = origin.shell("git cat-file --batch-all-objects --batch").stdout;
    assert!(!all.contains("private-plans"));

    let ben = origin.clone_as("ben", &[]);
    ben.ok(&["pull"]);
    outside(&ana, "Not yet shown\n");
    let theirs = ben.review(&review.id);
    theirs.submit("approve");
    assert_eq!(content(&theirs), "One\n");
    ben.fails(&["review", "update", &review.id], "file_not_found").says("--document");
    ben.pipe(&["review", "update", &review.id, "--document", "-"], b"Ben's\n").succeeded();
    ana.ok(&["pull"]);
    assert_eq!(content(&review), "Ben's\n");
}

#[test]
fn a_document_has_no_say_at_the_gate() {
    let ana = User::new();
    let document = create(&ana, "One\n");
    document.submit("approve");
    ana.git(&["checkout", "-qb", "topic"]);
    ana.write(STORED, "One\n").commit("The same file, in the project");
    ana.fails(&["gate"], "not_approved");
    document.submit("request_changes");
    ana.create_diff(&[]).submit("approve");
    ana.ok(&["gate"]);
}

#[test]
fn a_document_that_git_would_filter_is_never_shared() {
    let ana = User::new();
    ana.add_origin();
    ana.write(".gitattributes", "secret.md filter=crypt\n").write("secret.md", "Key\n");
    let id = text(&ana.ok(&["review", "create", "--document", "secret.md"])["review_id"]);
    assert!(ana.run(&["push", &id]).stderr.contains("cannot be shared"));
    assert_eq!(ana.git(&["ls-remote", "origin", "refs/suikou/*"]), "");
}

#[test]
fn what_cannot_be_a_document_is_refused_and_a_lost_file_approves_nothing() {
    let ana = User::on_topic();
    for (path, code) in [
        ("no.md", "file_not_found"),
        ("/dev/zero", "file_not_found"),
        (".", "file_not_found"),
        ("-", "blank_name"),
    ] {
        ana.fails(&["review", "create", "--document", path], code);
    }
    ana.fails(&["review", "create", "--document", "-", "--name", "Empty"], "blank_body");
    let diff = ana.create_diff(&[]);
    ana.fails(&["review", "update", &diff.id, "--document", "a.txt"], "not_a_document");

    let review = create(&ana, "One\n");
    review.submit("approve");
    ana.fails(&["check", &review.id, "tests", "--", "true"], "not_a_diff");
    std::fs::remove_file(outside(&ana, "")).unwrap();
    ana.run(&["review", "export", &review.id]).succeeded().says("No file");
    assert!(!review.is_approved());
    ana.configure("[limits]\nfile_bytes = 10\n");
    ana.fails(&["review", "create", "--document", "a.txt"], "too_large").says("file_bytes");
}

/// What the viewer answers for each picture of a file, or `None` if that is shown as text.
fn pictures(review: &Review, path: &str) -> Vec<Option<String>> {
    let section = review.part(&format!("file?path={path}"));
    let picture = |row: &str| {
        let address = row.split_once(r#"<img src=".."#)?.1.split('"').next().unwrap();
        Some(review.user.viewer().get(&address.replace("&amp;", "&")).body)
    };
    section.split("row prose").skip(1).map(picture).collect()
}

#[test]
fn a_plan_shows_pictures_that_are_not_committed_unless_git_ignores_them() {
    let ana = User::new();
    ana.write(".gitignore", "private/\n").write("docs/old.gif", "GIF89a old").commit("Draw");
    ana.write("docs/old.gif", "GIF89a redrawn").write("docs/a b.gif", "GIF89a new");
    ana.write("docs/private/a.gif", "GIF89a ignored").write("docs/other.gif", "GIF89a unlinked");
    ana.write("../away.gif", "GIF89a away").shell("ln -s ../../away.gif docs/link.gif").succeeded();
    let links = ["a%20b.gif", "old.gif", "private/a.gif", "link.gif", "../../away.gif"];
    ana.write("docs/plan.md", links.map(|link| format!("![]({link})\n\n")).concat());

    let document = ana.ok(&["review", "create", "--document", "docs/plan.md"]);
    let document = ana.review(&text(&document["review_id"]));
    let expected = [Some("GIF89a new"), Some("GIF89a redrawn"), None, None, None];
    for (review, path) in [(ana.select("docs/plan.md"), "docs/plan.md"), (document, STORED)] {
        assert_eq!(pictures(&review, path), expected.map(|it| it.map(str::to_owned)), "{path}");
        for link in ["other.gif", "private/a.gif", "link.gif"] {
            let address = format!("/reviews/{}/image?path={path}&link={link}", review.id);
            assert!(!ana.viewer().get(&address).body.contains("GIF8"), "{link}");
        }
        assert_eq!(review.paths(), json!([path]));
    }

    // Commits are shown as they would land, so a picture that was not committed is missing.
    ana.shell("git checkout -qb topic && git add docs/plan.md && git commit -qm Plan").succeeded();
    let shown = pictures(&ana.create_diff(&[]), "docs/plan.md");
    assert_eq!(shown[..2], [None, Some("GIF89a old".to_owned())]);
}

#[test]
fn a_document_from_elsewhere_shows_the_pictures_in_its_folder_and_in_the_project() {
    let ana = User::new();
    ana.write(ana.home.join("private-plans/img/a.svg"), "<svg/>").write("b.gif", "GIF89a project");
    ana.write(ana.home.join("above.gif"), "GIF89a above");
    let review = create(&ana, "![](img/a.svg)\n\n![](b.gif)\n\n![](../above.gif)\n");
    let expected = [Some("<svg/>".to_owned()), Some("GIF89a project".to_owned()), None];
    assert_eq!(pictures(&review, STORED), expected);
}

#[test]
fn a_plan_reads_the_same_however_it_was_saved_or_says_why_not() {
    let plan = "# Größe\n\nIt costs $5\nor $x$.\n\n```mermaid\nflowchart LR\n  A --> B\n```\n";
    let wide = format!("\u{feff}{plan}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files: [(&str, Vec<u8>); 5] = [
        ("plain.md", plan.into()),
        ("bom.md", format!("\u{feff}{plan}").into()),
        ("crlf.md", plan.replace('\n', "\r\n").into()),
        ("wide.md", wide),
        ("cr.md", plan.replace('\n', "\r").into()),
    ];
    let ana = User::new();
    files.iter().for_each(|(path, bytes)| _ = ana.write(path, bytes));
    let review = ana.worktree(&[]);
    let section = |path: &str| review.part(&format!("file?path={path}"));
    let rows = |path: &str| section(path).split_once("row prose").unwrap().1.to_owned();
    for path in ["bom.md", "crlf.md", "wide.md"] {
        assert_eq!(rows(path), rows("plain.md"), "{path}");
    }
    assert!(section("cr.md").contains("end in carriage returns"));
}

fn event(user: &User, conversation: &str, plan: &str) -> String {
    let input = json!({ "plan": plan, "planFilePath": "/somewhere/plan.md" });
    json!({ "session_id": conversation, "cwd": user.dir, "tool_name": "ExitPlanMode", "tool_input": input })
        .to_string()
}

/// Starts the hook from another folder, and returns once it is blocked on the newest review.
fn present(ana: &User, conversation: &str, plan: &str) -> (Running, Review) {
    ana.viewer();
    let hook = ana.at(&ana.home).suikou(&["hook", "plan", "--no-open"]);
    let running = Running::start(hook, Some(event(ana, conversation, plan).as_bytes()));
    let newest = || {
        let id = ana.ok(&["review", "list"])["reviews"][0]["id"].as_str().map(str::to_owned);
        id.map(|id| ana.review(&id))
    };
    eventually("the hook waits", || {
        newest().is_some_and(|review| review.state()["agent_waiting"] == true)
    });
    (running, newest().unwrap())
}

fn decision(hook: Running) -> Value {
    let output = hook.json()["hookSpecificOutput"].clone();
    assert_eq!(output["hookEventName"], "PermissionRequest");
    output["decision"].clone()
}

#[test]
fn a_plan_is_denied_with_its_critique_and_then_allowed_in_the_next_round() {
    let ana = User::new();
    ana.ok(&["project", "create"]);
    let (hook, review) = present(&ana, "one", "# Retry uploads\n\nFor ever.\n");
    assert_eq!(review.state()["name"], "Retry uploads");
    review.comment(".suikou-document/document.md", (3, 3), "Give up at some point.", "draft");
    review.submit("request_changes");
    let denied = decision(hook);
    assert_eq!(denied["behavior"], "deny");
    let message = text(&denied["message"]);
    assert!(
        message.contains("line 3") && message.contains("For ever.") && message.contains("Give up")
    );

    let plan = "# Retry uploads\n\nThree times.\n";
    let (hook, again) = present(&ana, "one", plan);
    assert_eq!((&again.id, &review.state()["round"]), (&review.id, &json!(2)));
    review.submit("approve");
    let answer = hook.json();
    let input = json!({ "plan": plan, "planFilePath": "/somewhere/plan.md" });
    assert_eq!(
        answer["hookSpecificOutput"]["decision"],
        json!({ "behavior": "allow", "updatedInput": input })
    );

    let (_hook, next) = present(&ana, "one", "# Something else\n");
    assert_ne!(next.id, review.id);
}

#[test]
fn a_plan_that_is_approved_with_edits_is_allowed_as_soon_as_it_has_them() {
    let ana = User::new();
    let (hook, review) = present(&ana, "one", "# Plan\n\nOne");
    review.suggest(".suikou-document/document.md", (3, 3), "Two\n");
    review.approve_with_edits();
    let denied = decision(hook);
    assert_eq!(denied["behavior"], "deny");
    let message = text(&denied["message"]);
    assert!(
        message.contains("exactly their suggested edits") && message.contains("\nTwo\n"),
        "{message}"
    );
    ana.fails(&["review", "apply", &review.id], "file_not_found");

    let again = ana.pipe(&["hook", "plan"], event(&ana, "one", "# Plan\n\nTwo").as_bytes());
    assert!(again.stdout.contains(r#""behavior":"allow""#), "{}", again.transcript());
}

#[test]
fn edits_are_written_to_the_file_that_a_document_follows() {
    let ana = User::new();
    let review = create(&ana, "# Plan\r\n\r\nOne\r\n");
    review.refuses(json!({ "action": "comment", "path": STORED, "undo": true }), "edit_conflict");
    review.suggest(STORED, (3, 3), "Two\n");
    review.approve_with_edits();
    assert_eq!(review.ok("apply", &[])["files"], json!(["plan.md"]));
    assert_eq!(content(&review), "# Plan\r\n\r\nTwo\r\n");
    assert!(review.is_approved());
}

#[test]
fn edits_and_deletions_reach_a_hook_with_the_next_verdict() {
    let ana = User::new();
    let (hook, review) = present(&ana, "one", "First\n");
    let path = ".suikou-document/document.md";
    let [kept, gone] = ["use 3", "Oops"].map(|body| review.comment(path, (1, 1), body, "draft"));
    review.submit("request_changes");
    assert_eq!(decision(hook)["behavior"], "deny");
    review.act(json!({ "action": "edit", "id": kept, "body": "use 30" }));
    review.act(json!({ "action": "delete", "id": gone }));

    // This returns once the hook is blocked, so those changes have not denied the new plan.
    let (hook, _) = present(&ana, "one", "Second\n");
    review.submit("request_changes");
    let message = text(&decision(hook)["message"]);
    assert!(message.contains("(edited):\n\nuse 30"), "{message}");
    assert!(message.contains(&format!("{gone} was withdrawn")) && !message.contains("Oops"));
}

#[test]
fn a_verdict_that_a_hook_missed_counts_only_for_the_plan_that_was_seen() {
    let ana = User::new();
    let (hook, review) = present(&ana, "one", "First\n");
    drop(hook);
    review.submit("approve");
    let (mut hook, _) = present(&ana, "one", "Second\n");
    assert!(hook.is_running());
    drop(hook);
    review.submit("approve");
    let answer = ana.pipe(&["hook", "plan"], event(&ana, "one", "Second\n").as_bytes());
    assert_eq!(answer.succeeded().json()["hookSpecificOutput"]["decision"]["behavior"], "allow");
}

/// Runs the hook that follows a tool call, as when the agent has left plan mode.
fn leave_plan_mode(ana: &User) -> Ran {
    let event = event(ana, "one", "");
    ana.pipe(&["hook", "after-tool", "--host", "claude-code"], event.as_bytes()).succeeded()
}

const PLAN: &str = ".suikou-document/document.md";

#[test]
fn only_the_remarks_that_come_with_an_approval_reach_the_agent_after_it() {
    let ana = User::new();
    let (hook, review) = present(&ana, "one", "First\n");
    review.comment(PLAN, (1, 1), "An old request", "draft");
    review.submit("request_changes");
    decision(hook);
    let (hook, _) = present(&ana, "one", "Second\n");
    review.act(json!({ "action": "submit", "verdict": "approve", "body": "Log each try." }));
    assert_eq!(decision(hook)["behavior"], "allow");

    let context = text(&leave_plan_mode(&ana).json()["hookSpecificOutput"]["additionalContext"]);
    assert!(context.contains("Log each try.") && !context.contains("An old request"), "{context}");
    assert_eq!(review.poll(&[])["status"], "timeout");
    assert_eq!(leave_plan_mode(&ana).stdout, "");
}

#[test]
fn a_plan_that_is_approved_in_the_terminal_ends_its_hook_and_its_review() {
    let ana = User::new();
    let (hook, untouched) = present(&ana, "one", "First\n");
    assert_eq!(leave_plan_mode(&ana).stdout, "");
    assert_eq!(hook.finish().succeeded().stdout, "");
    assert_eq!(ana.ok(&["review", "list"])["reviews"], json!([]));

    let (hook, review) = present(&ana, "one", "Something else\n");
    assert_ne!(review.id, untouched.id);
    review.comment(PLAN, (1, 1), "Half a thought", "draft");
    leave_plan_mode(&ana);
    review.submit("request_changes");
    assert_eq!(hook.finish().succeeded().stdout, "");
    assert_eq!(review.poll(&[])["verdict"], "request_changes");
}

#[test]
fn a_question_about_a_plan_reaches_the_agent_and_opens_no_round() {
    let ana = User::new();
    let (hook, review) = present(&ana, "one", "First\n");
    let thread = review.comment(PLAN, (1, 1), "Why first?", "ask");
    let message = text(&decision(hook)["message"]);
    assert!(message.contains("Why first?") && message.contains("same plan again"), "{message}");
    review.reply(&thread, "It is the quickest.");
    let (hook, _) = present(&ana, "one", "First\n");
    assert_eq!(review.submit("approve")["round"], 1);
    assert_eq!(decision(hook)["behavior"], "allow");
}

#[test]
fn an_approval_of_the_earlier_plan_leaves_the_hook_waiting_for_the_revision() {
    let ana = User::new();
    let (hook, review) = present(&ana, "one", "First\n");
    let first = review.state()["snapshot"].clone();
    review.comment(PLAN, (1, 1), "Not first", "draft");
    review.submit("request_changes");
    decision(hook);
    review.act(json!({ "action": "submit", "verdict": "approve", "snapshot": first }));

    let (hook, _) = present(&ana, "one", "Second\n");
    review.act(json!({ "action": "submit", "verdict": "request_changes", "body": "Nor second" }));
    assert!(text(&decision(hook)["message"]).contains("Nor second"));
    // This returns once the hook is blocked, so that request was not delivered a second time.
    present(&ana, "one", "Third\n");
}

#[test]
fn a_plan_is_not_sent_back_without_a_reason() {
    let ana = User::new();
    let (_hook, review) = present(&ana, "one", "First\n");
    for verdict in ["request_changes", "comment"] {
        review.refuses(json!({ "action": "submit", "verdict": verdict }), "blank_body");
    }
}

#[test]
fn the_hook_starts_the_viewer_and_opens_the_plan() {
    let ana = User::new();
    let browser = ana.script(ana.home.join("browser"), "echo \"$1\" > ~/opened");
    let mut command = ana.suikou(&["hook", "plan", "--port", "0"]);
    command.env("BROWSER", browser);
    let hook = Running::start(command, Some(event(&ana, "one", "A plan\n").as_bytes()));
    let opened = || std::fs::read_to_string(ana.home.join("opened")).unwrap_or_default();
    eventually("the browser opens", || opened().ends_with('\n'));
    ana.run(&["stop"]).succeeded();
    let id = text(&ana.ok(&["review", "list"])["reviews"][0]["id"]);
    assert!(opened().contains("/login?code=") && opened().contains(&id));

    ana.ok(&["review", "delete", &id]);
    let ended = hook.finish();
    assert_eq!((ended.status, ended.stdout.as_str()), (Some(1), ""));
}

#[test]
fn a_hook_that_cannot_do_its_job_says_why_and_decides_nothing() {
    let ana = User::new();
    for (input, reason) in [
        (event(&ana.at(&ana.home), "one", "A plan"), "git repository"),
        (event(&ana, "one", " "), "tool_input.plan"),
        (json!({ "tool_input": {} }).to_string(), "session_id"),
        ("not JSON".to_owned(), "event"),
    ] {
        let ran = ana.pipe(&["hook", "plan"], input.as_bytes()).says(reason);
        assert_eq!((ran.status, ran.stdout.as_str()), (Some(1), ""));
    }
    assert_eq!(ana.git(&["for-each-ref", "refs/suikou/"]), "");
}
