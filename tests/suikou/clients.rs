//! What a client can build on: the API's reading routes, the quickfix list and the extension's file.

use crate::support::*;

#[test]
fn a_client_reads_files_and_threads_whole_or_since_the_last_review() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    let api =
        |route: &str, schema| ana.viewer().api(&format!("reviews/{}/{route}", review.id), schema);
    let bytes = |query: &str| ana.viewer().get(&format!("/api/reviews/{}/file?{query}", review.id));
    let first = text(&api("files", "files")["snapshot"]);
    assert_eq!(api("files", "files")["unviewed"], json!(null));
    let thread = review.comment("a.txt", (20, 21), "Fix", "draft");
    review.submit("request_changes");
    ana.edit("a.txt", "line 1\n", "zero\nline 1\n").write("c.bin", b"\0\x01").commit("More");
    review.update();
    review.answer(&thread, "Still", "draft");
    review.act(json!({ "action": "viewed", "path": "c.bin", "viewed": true }));

    let listing = api("files?since=last", "files");
    assert_eq!((&listing["since"], &listing["round"]), (&json!(first), &json!(2)));
    assert_eq!(column(&listing["files"], "status"), json!(["added", "modified"]), "flagged first");
    assert_eq!(column(&listing["files"], "viewed"), json!([true, false]));
    assert_eq!(listing["unviewed"], 1);
    assert_eq!(bytes("path=a.txt").body, ana.read("a.txt"));
    assert_eq!(bytes("path=a.txt&side=old").body, lines(30));
    assert_eq!(
        bytes("path=a.txt&side=old&since=last").body,
        bytes(&format!("path=a.txt&snapshot={first}")).body
    );
    assert_eq!(
        (bytes("path=c.bin").body, bytes("path=c.bin&side=old").body),
        ("\0\x01".into(), "".into())
    );
    ana.write(".git/info/exclude", ".env\n").write(".env", "KEY=1\n");
    for path in [".env", "../home-ana/.gitconfig", ".git/config"] {
        assert_eq!(bytes(&format!("path={path}")).status, 404, "{path}");
    }

    ana.edit("a.txt", "zero\n", "one\ntwo\nzero\n");
    let found = &api("threads", "threads")["threads"][0];
    assert_eq!((&found["start_line"], &found["end_line"]), (&json!(21), &json!(22)));
    assert_eq!(
        found["on_disk"],
        json!({ "file": ana.dir.join("a.txt"), "start_line": 23, "end_line": 24 })
    );
    assert_eq!(column(&found["messages"], "draft"), json!([false, true]));
    assert_eq!(
        api(&format!("threads?snapshot={first}"), "threads")["threads"][0]["start_line"],
        20
    );
}

#[test]
fn news_tells_a_client_what_to_read_again() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    let news = |query: &str| ana.viewer().api(&format!("news?review={}{query}", review.id), "news");
    let before = news("");
    assert_eq!((&before["events"], news("")), (&json!([]), before.clone()));
    review.comment("a.txt", (1, 1), "A draft", "draft");
    assert_ne!(news("")["review"], before["review"]);

    let other = ana.select("b.txt");
    let after = format!("&after={}", before["cursor"]);
    eventually("the event comes", || {
        column(&news(&after)["events"], "review_id") == json!([other.id])
    });
    assert_ne!(news("")["inbox"], before["inbox"]);
    assert_eq!(news(&format!("&after={}", news("")["cursor"]))["events"], json!([]));
    review.ok("delete", &[]);
    assert_eq!(news("")["review"], Value::Null);
}

#[test]
fn the_page_links_to_the_line_as_it_is_on_disk() {
    let ana = User::on_topic();
    ana.configure("editor_link = 'vscode://file{path}:{line}'");
    let review = ana.write("a b#.txt", lines(9)).worktree(&[]);
    ana.edit("a b#.txt", "line 1\n", "zero\nline 1\n");
    let link = format!("\"vscode://file{}/a%20b%23.txt:6\"", ana.dir.display());
    assert_eq!(review.part("editor?path=a+b%23.txt&line=5"), link);
    ana.configure("editor_link = 'code'")
        .fails(&["review", "list"], "invalid_config")
        .says("{path}");
}

#[test]
fn quickfix_has_one_line_for_each_open_thread_and_delivers_nothing() {
    let review = User::on_topic().create_diff(&[]);
    let thread = review.comment("a.txt", (10, 11), "Use\n\ta digit\x1b", "now");
    review.reply(&thread, "Why?");
    review.resolve(&review.comment("a.txt", (3, 3), "Settled", "now"));
    review.act(json!({ "action": "submit", "verdict": "comment", "body": "Overall" }));
    let printed = review
        .user
        .run(&["review", "export", &review.id, "--format", "quickfix"])
        .succeeded()
        .stdout;
    let mut printed: Vec<_> = printed.lines().collect();
    printed.sort();
    assert_eq!(
        printed,
        [".:1: [Note] ana: Overall", "a.txt:10: [Fix required] ana: Use a digit | Agent: Why?"]
    );
    assert_eq!(review.poll(&[])["reason"], "submission");
}

#[test]
fn the_extension_is_installed_by_the_first_editor_that_exists() {
    let ana = User::new();
    ana.run(&["vscode", "--output", "a b.vsix"]).succeeded();
    assert!(std::fs::read(ana.dir.join("a b.vsix")).unwrap().starts_with(b"PK"));

    let folder = ana
        .script(ana.home.join("bin/cursor"), r#"[ -s "$2" ] && echo "$1 $3""#)
        .with_file_name("");
    let install =
        |options: &str| ana.shell(&format!("PATH={} {BINARY} vscode {options}", folder.display()));
    install("").succeeded().prints("--install-extension --force").prints("Installed with cursor");
    assert_eq!(install("--editor code").says("--output").status, Some(1));
    ana.script(ana.home.join("bin/code"), "exit 3");
    assert_eq!(install("").says("code did not install").status, Some(1));
}

#[test]
fn a_verdict_with_a_misspelt_field_is_refused() {
    let review = User::on_topic().create_diff(&[]);
    let shown = review.state()["snapshot"].clone();
    let submit = json!({ "action": "submit", "verdict": "approve", "snapshot_id": shown });
    review.refuses(submit, "invalid_payload");
}
