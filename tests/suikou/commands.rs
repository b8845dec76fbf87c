//! The command tree: its results, and its failures.

use crate::support::*;

const NOBODY: &str = "01920000-0000-7000-8000-000000000000";

#[test]
fn projects_are_registered_once_and_only_forgotten() {
    let ana = User::new();
    assert_eq!(ana.ok(&["project", "list"]), json!({ "projects": [] }));
    let id = text(&ana.ok(&["project", "create", "--name", "Docs", "--path", "."])["project_id"]);
    assert_eq!(
        ana.ok(&["project", "create", "--name", "Other", "--path", "../ana/"])["project_id"],
        id
    );
    assert_eq!(
        ana.ok(&["project", "list"])["projects"],
        json!([{ "id": id, "name": "Docs", "path": ana.dir, "missing": false }])
    );

    let review = ana.select("a.txt");
    assert_eq!(review.export()["project_id"], id);
    ana.ok(&["project", "remove", &id[30..]]);
    ana.fails(&["review", "list", "--project", &id], "project_not_found");
    assert_eq!(review.paths(), json!(["a.txt"]));
}

#[test]
fn a_project_has_to_be_a_repositorys_root() {
    let ana = User::new();
    ana.write("sub/x", "x");
    for (path, code) in [
        ("nowhere", "not_a_directory"),
        ("a.txt", "not_a_directory"),
        ("..", "not_a_git_repo"),
        ("sub", "not_a_repo_root"),
    ] {
        ana.fails(&["project", "create", "--name", "x", "--path", path], code);
    }
    ana.fails(&["project", "create", "--name", " ", "--path", "."], "blank_name");
    assert_eq!(ana.ok(&["project", "list"])["projects"], json!([]));
}

#[test]
fn a_failure_has_its_usual_line_a_message_and_a_hint() {
    let ana = User::on_topic();
    insta::assert_snapshot!(ana.fails(&["review", "create-diff", "--base", "mian"], "base_ref_not_found").transcript(), @r#"
    status: 1
    stdout: {"review_id":null,"error":"base_ref_not_found","message":"No branch or commit \"mian\""}
    stderr: error: No branch or commit "mian"
    hint: Did you mean "main"?
    "#);
    insta::assert_snapshot!(ana.fails(&["review", "files", "abcdef"], "review_not_found").transcript(), @r#"
    status: 1
    stdout: {"files":[],"uncovered":[],"error":"review_not_found","message":"No review \"abcdef\""}
    stderr: error: No review "abcdef"
    hint: Give its id, or the last six characters or more. `suikou review list` shows a repository's reviews, and `suikou pull` fetches shared ones.
    "#);
}

#[test]
fn each_failure_has_its_code_and_writes_nothing() {
    let ana = User::on_topic();
    let (diff, selection) = (ana.create_diff(&[]), ana.select("a.txt"));
    let thread = diff.comment("a.txt", (10, 10), "Why?", "now");
    ana.write("../outside", "x").write("empty/.gitignore", "*").write("latin", b"caf\xe9");
    let orphan = ana.git(&["commit-tree", "-m", "Unrelated", "HEAD^{tree}"]);
    let cases: &[(&[&str], &str)] = &[
        (&["review", "create", "--files", " , "], "no_files"),
        (&["review", "create"], "no_files"),
        (&["review", "create", "--files", "empty"], "no_files"),
        (&["review", "create", "--files", "a.txt,nope"], "file_not_found"),
        (&["review", "create", "--files", "../outside"], "path_outside_project"),
        (&["review", "create", "--files", "/etc/passwd"], "path_outside_project"),
        (&["review", "create", "--files", ".git/config"], "path_outside_project"),
        (&["review", "create", "--files", "a.txt", "--name", ""], "blank_name"),
        (&["review", "create", "--files", "a.txt", "--project", NOBODY], "project_not_found"),
        (&["review", "create-diff", "--head", "nope"], "head_ref_not_found"),
        (&["review", "create-diff", "--base=--all"], "base_ref_not_found"),
        (&["review", "create-diff", "--base", "HEAD:a.txt"], "base_ref_not_found"),
        (&["review", "create-diff", "--base", &orphan], "no_merge_base"),
        (&["review", "create-diff", "--base", "topic"], "no_changes"),
        (&["review", "set-files", &diff.id, "--files", "a.txt"], "not_a_file_selection"),
        (&["review", "set-files", &selection.id, "--files", "empty"], "no_files"),
        (&["review", "update", &selection.id, "--base", "main"], "not_a_diff"),
        (&["review", "update", &diff.id, "--base", "topic"], "no_changes"),
        (&["review", "rename", &diff.id, "--name", "\t"], "blank_name"),
        (&["review", "diff", &diff.id, "--since", "7"], "round_not_found"),
        (&["review", "show", &diff.id[31..]], "review_not_found"),
        (&["comment", "reply", NOBODY, "--body", "x"], "comment_not_found"),
        (&["comment", "reply", &thread, "--body", " \n"], "blank_body"),
        (&["comment", "reply", &thread], "blank_body"),
        (&["comment", "reply", &thread, "--body-file", "nope"], "file_not_found"),
        (&["comment", "reply", &thread, "--body-file", "latin"], "invalid_encoding"),
        (&["push"], "remote_not_found"),
    ];
    for (arguments, code) in cases {
        ana.fails(arguments, code);
    }
    for verb in ["show", "files", "url", "open", "update", "delete", "export", "wait", "diff"] {
        ana.fails(&["review", verb, NOBODY], "review_not_found");
    }
    ana.at("..").run(&["review", "list"]).failed("not_a_git_repo");
}

#[test]
fn a_usage_error_exits_2_with_nothing_on_stdout() {
    let ana = User::new();
    let cases: &[&[&str]] = &[
        &["review", "create-diff", "--root", "--base", "main"],
        &["review", "export", NOBODY, "--all", "--rounds", "1"],
        &["review", "export", NOBODY, "--rounds", "3-1"],
        &["wait", NOBODY, "--timeout", "soon"],
        &["review", "approve", NOBODY],
        &["comment", "resolve", NOBODY],
    ];
    for arguments in cases {
        let ran = ana.run(arguments);
        assert_eq!((ran.status, ran.stdout.as_str()), (Some(2), ""), "{arguments:?}");
        assert!(!ran.stderr.is_empty());
    }
}

#[test]
fn an_ending_stands_for_an_id_from_any_folder_unless_it_is_ambiguous() {
    let ana = User::new();
    let review = ana.select("a.txt");
    let thread = review.comment("a.txt", (1, 1), "Why?", "now");
    let elsewhere = ana.at("..");
    assert_eq!(elsewhere.ok(&["review", "show", &review.id[30..].to_uppercase()])["id"], review.id);
    elsewhere.ok(&["comment", "reply", &thread[30..], "--body", "Because."]);
    assert_eq!(review.thread(&thread)["replies"][0]["body"], "Because.");

    ana.git(&[
        "update-ref",
        &format!("refs/suikou/reviews/{}{}", &NOBODY[..30], &review.id[30..]),
        &review.tip(),
    ]);
    ana.fails(&["review", "show", &review.id[30..]], "ambiguous_id");
}

#[test]
fn reviews_are_listed_newest_first_renamed_and_deleted() {
    let ana = User::on_topic();
    let (first, second) = (ana.select("a.txt, b.txt"), ana.create_diff(&[]));
    first.submit("request_changes");
    first.ok("rename", &["--name", "-A \"name\": é"]);
    assert_eq!(
        ana.ok(&["review", "list"])["reviews"],
        json!([
            { "id": second.id, "name": "Spell ten", "kind": "git_diff", "selections": [], "round": 1, "last_verdict": null, "submission_version": 0 },
            { "id": first.id, "name": "-A \"name\": é", "kind": "file_selection", "selections": ["a.txt", "b.txt"], "round": 1,
              "last_verdict": "request_changes", "submission_version": 1 },
        ])
    );
    ana.git(&["pack-refs", "--all"]);
    assert_eq!(first.ok("delete", &[]), json!({ "error": null }));
    assert_eq!(column(&ana.ok(&["review", "list"])["reviews"], "id"), json!([second.id]));
    assert_eq!(ana.git(&["for-each-ref", &first.reference()]), "");
}

#[test]
fn paths_may_be_spelt_in_many_ways_and_folders_follow_ignore_rules() {
    let ana = User::new();
    ana.write(".gitignore", "*.log\n")
        .write("docs/x.md", "x")
        .write("docs/a,b.md", "x")
        .write("docs/run.log", "x");
    let absolute = ana.dir.join("b.txt").display().to_string();
    let created = ana.at("docs").ok(&[
        "review",
        "create",
        "--files",
        "./x.md,../a.txt",
        "--files",
        &absolute,
        "--file",
        "a,b.md",
    ]);
    let review = ana.review(&text(&created["review_id"]));
    assert_eq!(review.paths(), json!(["a.txt", "b.txt", "docs/a,b.md", "docs/x.md"]));

    review.ok("set-files", &["--files", "docs/"]);
    ana.write("docs/new.md", "x");
    assert_eq!(review.paths(), json!(["docs/a,b.md", "docs/new.md", "docs/x.md"]));
    review.ok("set-files", &["--files", "docs/run.log"]);
    assert_eq!(
        review.ok("show", &[])["files"],
        json!([{ "path": "docs/run.log", "artifact_id": null, "status": null, "old_path": null, "too_large": false }])
    );
}

#[test]
fn a_deselected_file_gets_its_threads_back() {
    let ana = User::new();
    let review = ana.select("a.txt,b.txt");
    let thread = review.comment("a.txt", (3, 3), "Hm", "now");
    let artifact = review.export()["artifacts"][0]["artifact_id"].clone();
    assert_eq!(column(&review.ok("files", &[])["files"], "artifact_id"), json!([artifact, null]));
    assert_eq!(
        text(&artifact),
        uuid::Uuid::new_v5(&review.id.parse().unwrap(), b"a.txt").to_string()
    );

    review.ok("set-files", &["--files", "b.txt"]);
    assert_eq!(review.export()["artifacts"], json!([]));
    review.ok("set-files", &["--files", "."]);
    assert_eq!(review.thread(&thread)["outdated"], false);
    assert_eq!(review.export()["artifacts"][0]["artifact_id"], artifact);
}

#[test]
fn branches_are_followed_and_other_revisions_are_pinned() {
    let ana = User::on_topic();
    let (followed, pinned) = (
        ana.create_diff(&["--base", "HEAD~1"]),
        ana.create_diff(&["--head", &ana.git(&["rev-parse", "HEAD"])]),
    );
    let head = ana.write("c.txt", "sea\n").commit("More");
    assert_eq!(followed.paths(), json!(["a.txt", "c.txt"]));
    assert_eq!(followed.ok("show", &[])["head_commit"], head);
    assert_eq!(pinned.paths(), json!(["a.txt"]));

    assert!(text(&pinned.poll(&[])["warning"]).contains("--head HEAD"));
    pinned.ok("update", &["--head", "HEAD"]);
    assert_eq!(pinned.paths(), json!(["a.txt", "c.txt"]));
    assert_eq!(pinned.poll(&[]), json!({ "status": "timeout", "submission_version": 0 }));
}

#[test]
fn a_reply_warns_when_the_fix_is_not_committed() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    let thread = review.comment("a.txt", (10, 10), "Fix", "now");
    let page_warns = || {
        let page = ana.viewer().get(&format!("/reviews/{}", review.id));
        page.body.contains("uncommitted edits to a.txt")
    };
    assert!(!page_warns());
    ana.edit("a.txt", "ten", "TEN");
    let warning = text(&ana.ok(&["comment", "reply", &thread, "--body", "Done"])["warning"]);
    assert!(warning.contains("a.txt") && warning.contains("Commit"), "{warning}");
    assert!(page_warns());
    ana.commit("Fix");
    assert_eq!(ana.ok(&["comment", "reply", &thread, "--body", "Now done"]).get("warning"), None);
}

#[test]
fn without_a_viewer_url_answers_and_open_fails() {
    let ana = User::new();
    let review = ana.select("a.txt");
    let message = "Suikou is not running — start it first with `suikou`.";
    let url = ana.run(&["review", "url", &review.id]).succeeded().says(message).json();
    assert_eq!(
        url,
        json!({ "url": format!("http://127.0.0.1:47100/reviews/{}", review.id), "running": false, "error": null })
    );
    ana.fails(&["review", "open", &review.id], "not_running").says(message);
    ana.fails(&["open"], "not_running");
    ana.run(&["wait", &review.id, "--timeout", "0"]).succeeded().says(message);

    ana.configure("host = 'suikou.example'\nurl_scheme = 'https'\nurl_port = 443\n");
    assert_eq!(
        review.ok("url", &[])["url"],
        format!("https://suikou.example/reviews/{}", review.id)
    );
}

#[test]
fn open_honours_browser() {
    let ana = User::new();
    let review = ana.select("a.txt");
    let url = format!("http://127.0.0.1:{}/reviews/{}", ana.viewer().port, review.id);
    let mut open = ana.suikou(&["review", "open", &review.id]);
    open.env(
        "BROWSER",
        format!(
            "missing-browser:{} --new %s",
            ana.script("../browser", "echo \"$@\" > opened").display()
        ),
    );
    assert_eq!(Running::start(open, None).json()["url"], url);
    eventually("the browser opens", || {
        std::fs::read_to_string(ana.dir.join("opened"))
            .is_ok_and(|said| said == format!("--new {url}\n"))
    });
}

#[test]
fn start_returns_holds_no_pipe_and_stop_stops() {
    struct Stop(User);
    impl Drop for Stop {
        fn drop(&mut self) {
            self.0.run(&["stop"]);
        }
    }
    let ana = User::new();
    let _stop = Stop(ana.clone());
    let started = ana
        .shell("suikou start --port 0 3>&1 | cat")
        .succeeded()
        .says("No browser could be opened");
    let status = ana.ok(&["status", "--json"]);
    let link = ana.run(&["login"]).succeeded().stdout;
    assert!(
        link.starts_with(&format!("{}/login?token=", text(&status["url"])))
            && started.stdout.contains(&link),
        "{link}"
    );
    assert_eq!(column(&ana.ok(&["project", "list"])["projects"], "name"), json!(["ana"]));
    let again = ana.run(&["start", "--no-open"]).succeeded();
    assert!(again.stdout.contains("already running"));
    assert!(!again.stderr.contains("No browser could be opened"));
    assert_eq!(ana.ok(&["status", "--json"])["pid"], status["pid"]);

    ana.edit("a.txt", "line 1\n", "one\n");
    let opened = ana.run(&["diff", "--no-open"]).succeeded().stdout;
    assert!(opened.contains(&format!("&next=/reviews/{}", ana.worktree(&[]).id)), "{opened}");
    assert!(ana.run(&["status"]).stdout.contains("Needs you"));
    ana.commit("One");
    for _ in 0..2 {
        ana.run(&["diff", "HEAD~1", "HEAD", "--no-open"]).succeeded();
    }
    assert_eq!(
        column(&ana.ok(&["review", "list"])["reviews"], "kind"),
        json!(["git_diff", "worktree"])
    );

    ana.run(&["start", "--no-open", "--port", "1"]).succeeded().says("keeps its port");
    ana.configure("bind = all\n");
    assert_eq!(ana.run(&["stop"]).succeeded().stdout, "Stopped.\n");
    let without_a_port = ana.configure("port = 0\n").run(&["login"]).says("not running");
    assert_eq!((without_a_port.status, without_a_port.stdout.as_str()), (Some(1), ""));
    ana.configure("");
    assert_eq!(ana.ok(&["status", "--json"])["running"], false);
    let token = |link: &str| link.split_once("token=").unwrap().1.to_owned();
    assert_eq!(token(&ana.run(&["login"]).stdout), token(&link));
}

#[test]
fn a_taken_port_is_reported_with_its_remedy() {
    let (ana, taken) = (User::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let port = taken.local_addr().unwrap().port().to_string();
    for arguments in [&["start", "--port", &port][..], &["--port", &port]] {
        let ran = ana
            .run(arguments)
            .says(&format!("Cannot listen on port {port}: Address already in use"))
            .says("--port");
        assert_eq!(ran.status, Some(1));
    }
}

#[test]
fn the_configuration_warns_of_unknown_keys_and_names_a_bad_line() {
    let ana = User::new();
    ana.configure("prot = 1\n[limits]\nfilez = 2\n")
        .run(&["project", "list"])
        .succeeded()
        .says("`prot`")
        .says("`limits.filez`");
    ana.configure("port = 1\nbind = 'wide'\n")
        .run(&["project", "list"])
        .failed("invalid_config")
        .says("line 2");
    ana.configure("port = 1\n\n[sync\n")
        .run(&["review", "list"])
        .failed("invalid_config")
        .says("line 3");

    let review = ana.configure("").select("a.txt");
    let utf16: Vec<u8> = "\u{feff}port = 7\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [&b"\xef\xbb\xbfport = 7\r\n"[..], &utf16] {
        ana.configure(saved);
        assert!(text(&review.ok("url", &[])["url"]).starts_with("http://127.0.0.1:7/"));
    }
}
