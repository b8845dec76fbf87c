//! `review apply`: what it writes, and what it leaves alone.

use std::fs;

use crate::support::*;

/// A worktree review in which changes are requested to line 10 of `a.txt`, and to `b.txt`.
fn with_two_suggestions(ana: &User) -> (Review, [String; 2]) {
    ana.write("b.txt", "wasp\n");
    let review = ana.worktree(&[]);
    let threads = [
        review.suggest("a.txt", (10, 10), "ten\nmore\n"),
        review.suggest("b.txt", (1, 1), "hornet\n"),
    ];
    review.submit("request_changes");
    (review, threads)
}

#[test]
fn it_follows_shifted_lines_leaves_git_alone_and_can_be_run_twice() {
    let ana = User::on_topic();
    let (review, threads) = with_two_suggestions(&ana);
    ana.edit("a.txt", "line 1\n", "zero\nline 1\n");
    let of_git = || (fs::read(ana.dir.join(".git/index")).unwrap(), ana.git(&["for-each-ref"]));
    let before = of_git();
    let applied = review.ok("apply", &[]);
    assert_eq!(
        (&applied["comment_ids"], &applied["files"]),
        (&json!(threads), &json!(["a.txt", "b.txt"]))
    );
    assert_eq!(review.ok("apply", &[])["files"], json!([]));
    assert_eq!(
        ana.read("a.txt"),
        format!("zero\n{}", lines(30).replace("line 10\n", "ten\nmore\n"))
    );
    assert_eq!(of_git(), before);
    assert_eq!(ana.git(&["status", "--porcelain"]), " M a.txt\n M b.txt");
    assert_eq!(review.blockers()[0], "veto");
}

#[test]
fn it_writes_all_or_nothing_and_names_the_lines_that_have_changed() {
    let ana = User::on_topic();
    let (review, threads) = with_two_suggestions(&ana);
    ana.write("b.txt", "ant\n");
    ana.fails(&["review", "apply", &review.id], "edit_conflict").says("b.txt:1");
    assert!(!ana.read("a.txt").contains("more"));
    assert_eq!(review.ok("apply", &["--comment", &threads[0][28..]])["files"], json!(["a.txt"]));
    assert_eq!(ana.read("b.txt"), "ant\n");
}

#[test]
fn it_takes_no_draft_no_resolved_thread_and_no_finding_that_nobody_accepted() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    let resolved = review.comment("a.txt", (1, 1), "```suggestion\none\n```", "now");
    review.resolve(&resolved);
    review.suggest("a.txt", (2, 2), "two\n");
    let annotate = [
        "annotate",
        &review.id,
        "--as",
        "lint",
        "--path",
        "a.txt",
        "--line",
        "10",
        "--body",
        "```suggestion\nTEN\n```",
    ];
    let finding = text(&ana.ok(&annotate)["comment_id"]);
    ana.fails(&["review", "apply", &review.id], "no_changes");
    ana.fails(&["review", "apply", &review.id, "--comment", &finding], "no_changes");
    ana.fails(&["review", "apply", &review.id, "--comment", "abcdef"], "comment_not_found");

    review.act(json!({ "action": "accept", "comment_id": finding, "send": "now" }));
    review.reply(&finding, "```suggestion\nthe agent's own\n```");
    review.ok("apply", &[]);
    assert_eq!(ana.read("a.txt"), lines(30).replace("line 10", "TEN"));
}

#[test]
fn each_file_keeps_its_line_endings_its_encoding_and_its_mode() {
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let files = [
        ("crlf.txt", b"a\r\nb\r\n".to_vec(), "a\r\né\r\nc\r\n".as_bytes().to_vec()),
        ("auto.txt", b"a\r\nb\r\n".to_vec(), "a\r\né\r\nc\r\n".as_bytes().to_vec()),
        ("bom.txt", "\u{feff}a\nb".into(), "\u{feff}a\né\nc".into()),
        ("latin.txt", b"\xfc\nb\n".to_vec(), b"\xfc\n\xe9\nc\n".to_vec()),
        ("converted.txt", b"\xfc\nb\n".to_vec(), b"\xfc\n\xe9\nc\n".to_vec()),
        ("wide.txt", utf16("\u{feff}a\r\nb\r\n"), utf16("\u{feff}a\r\né\r\nc\r\n")),
    ];
    let ana = User::new();
    let attributes = "auto.txt text=auto\nlatin.txt encoding=latin1\nconverted.txt working-tree-encoding=ISO-8859-1\n";
    ana.write(".gitattributes", attributes).commit("Name the encodings");
    files.iter().for_each(|(path, before, _)| _ = ana.write(path, before));
    ana.shell("chmod 750 crlf.txt").succeeded();
    let review = ana.worktree(&[]);
    files.iter().for_each(|(path, ..)| _ = review.suggest(path, (2, 2), "é\nc\n"));
    review.approve_with_edits();
    review.ok("apply", &[]);
    for (path, _, after) in files {
        assert_eq!(fs::read(ana.dir.join(path)).unwrap(), after, "{path}");
    }
    assert!(ana.shell("ls -l crlf.txt").stdout.starts_with("-rwxr-x---"));
    assert!(review.is_approved());
}

#[test]
fn the_files_of_a_selection_take_edits_too() {
    let ana = User::new();
    let review = ana.select("a.txt,b.txt");
    review.suggest("b.txt", (1, 1), "wasp\n");
    review.approve_with_edits();
    assert_eq!(review.blockers(), json!(["edits_pending"]));
    review.ok("apply", &[]);
    assert!(review.is_approved());
}

#[test]
fn it_never_writes_through_a_link() {
    let ana = User::on_topic();
    ana.write("sub/c.txt", "sea\n").commit("Add a file");
    let review = ana.create_diff(&[]);
    let threads =
        [review.suggest("a.txt", (10, 10), "TEN\n"), review.suggest("sub/c.txt", (1, 1), "C\n")];
    review.submit("request_changes");
    ana.shell("mv a.txt sub ~; ln -s ~/a.txt ~/sub .").succeeded();
    for thread in &threads {
        ana.fails(&["review", "apply", &review.id, "--comment", thread], "edit_conflict")
            .says("link");
    }
    assert!(ana.read("a.txt").contains("ten") && ana.read("sub/c.txt") == "sea\n");
}

#[test]
fn it_undoes_no_file_that_holds_later_work_and_writes_on_no_other_branch() {
    let ana = User::on_topic();
    ana.write("new.txt", "one\n").commit("Add a file");
    let review = ana.create_diff(&[]);
    review.undo("new.txt");
    review.submit("request_changes");
    let apply = ["review", "apply", &review.id];
    ana.write("new.txt", "one\ntwo\n");
    ana.fails(&apply, "edit_conflict").says("new.txt");
    ana.commit("Go on");
    ana.fails(&apply, "edit_conflict").says("new.txt");
    ana.git(&["checkout", "-qb", "other", "HEAD~1"]);
    ana.fails(&apply, "content_differs");
    assert_eq!(ana.read("new.txt"), "one\n");
}
