//! The commands that a newcomer tries before reading the manual.

use crate::support::*;

fn with_docs() -> User {
    let ana = User::new();
    ana.write("docs/one.md", "1\n").write("docs/two.md", "2\n").write("docs/a,b.md", "3\n");
    ana
}

fn create(user: &User, paths: &[&str]) -> Review {
    user.review(&text(&user.ok(&[&["review", "create"], paths].concat())["review_id"]))
}

#[test]
fn a_selection_takes_plain_paths_from_the_current_folder() {
    let ana = with_docs();
    let review = create(&ana.at("docs"), &["one.md", "a,b.md", "../a.txt"]);
    assert_eq!(review.paths(), json!(["a.txt", "docs/a,b.md", "docs/one.md"]));
    ana.fails(&["review", "create", "nope.md"], "file_not_found");
}

#[test]
fn files_are_added_and_removed() {
    let ana = with_docs();
    let review = create(&ana, &["a.txt", "b.txt"]);
    review.submit("approve");
    ana.at("docs").ok(&["review", "add-files", &review.id, "one.md", "../a.txt"]);
    assert_eq!(review.paths(), json!(["a.txt", "b.txt", "docs/one.md"]));
    assert!(!review.is_approved());

    // A file that is gone stops neither command.
    ana.git(&["rm", "-q", "b.txt"]);
    ana.at("..").ok(&["review", "add-files", &review.id, "--files", "docs/two.md"]);
    review.ok("remove-files", &["b.txt", "docs"]);
    assert_eq!(review.ok("show", &[])["selections"], json!(["a.txt"]));
}

#[test]
fn a_file_is_removed_from_a_chosen_folder() {
    let ana = with_docs();
    let review = create(&ana, &["docs"]);
    ana.run(&["review", "remove-files", &review.id, "docs/two.md"])
        .succeeded()
        .says("file by file");
    assert_eq!(review.paths(), json!(["docs/a,b.md", "docs/one.md"]));
}

#[test]
fn a_bad_change_of_files_writes_nothing() {
    let ana = User::on_topic();
    let review = create(&ana, &["a.txt"]);
    let tip = review.tip();
    let refuses = |verb, path, code| ana.fails(&["review", verb, &review.id, path], code);
    refuses("add-files", "nope", "file_not_found");
    refuses("add-files", "../outside", "path_outside_project");
    refuses("remove-files", "b.txt", "file_not_found").says("b.txt is not in this review");
    refuses("remove-files", "a.txt", "no_files");
    assert_eq!(review.tip(), tip);
    ana.fails(&["review", "add-files", &ana.create_diff(&[]).id, "b.txt"], "not_a_file_selection");
}

#[test]
fn adding_a_file_does_not_accept_those_that_another_clone_chose() {
    let ana = User::new();
    let origin = ana.add_origin();
    let review = create(&ana, &["a.txt"]);
    ana.write("secret", "hers\n").ok(&["push", &review.id]);
    let bo = origin.clone_as("bo", &[]);
    bo.write("secret", "his\n").ok(&["pull"]);
    bo.ok(&["review", "set-files", &review.id, "secret"]);
    ana.ok(&["pull"]);
    assert_eq!(ana.run(&["review", "add-files", &review.id, "b.txt"]).status, Some(1));
    assert_eq!(review.stored("snapshots").iter().filter(|path| path.contains("secret")).count(), 0);
}

#[test]
fn a_path_is_stored_as_git_spells_it() {
    let ana = User::new();
    ana.write("Docs/Caf\u{e9}.md", "1\n");
    ana.git(&["config", "core.ignoreCase", "true"]);
    ana.git(&["config", "core.precomposeUnicode", "true"]);
    let review = create(&ana, &["docs/cafe\u{301}.MD"]);
    assert_eq!(review.paths(), json!(["Docs/Caf\u{e9}.md"]));
    let review = create(&ana, &["DOCS/caf\u{e9}.md", "A.TXT", "b.txt"]);
    assert_eq!(review.paths(), json!(["Docs/Caf\u{e9}.md", "a.txt", "b.txt"]));
}

#[test]
fn a_bare_review_goes_on_in_the_present_scope() {
    let ana = User::on_topic();
    ana.write("staged.txt", "s\n").git(&["add", "staged.txt"]);
    let review = ana.write("loose.txt", "l\n").worktree(&["--staged-only"]);
    review.submit("approve");
    let event = ana.run(&["review"]).succeeded().json();
    assert_eq!((&event["reviewId"], &event["verdict"]), (&json!(review.id), &json!("approved")));
    assert_eq!(review.paths(), json!(["staged.txt"]));
}

#[test]
fn the_first_commit_is_reviewed_from_the_root() {
    let ana = User::new();
    ana.fails(&["review", "create-diff"], "no_changes").says("--root");
    let review = ana.create_diff(&["--root"]);
    assert_eq!(review.paths(), json!(["a.txt", "b.txt"]));
    assert_eq!(review.ok("show", &[])["commits"].as_array().unwrap().len(), 1);
    let patch = ana.run(&["review", "diff", &review.id, "--format", "patch"]);
    patch.succeeded().prints("new file mode");
    review.submit("approve");
    assert!(review.is_approved());
    ana.write("c.txt", "sea\n").commit("More");
    assert!(!review.is_approved());
}

#[test]
fn a_push_beside_a_diff_review_warns_that_it_starts_another() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    let payload = br#"{"comments": [{"file": "a.txt", "body": "Look here."}]}"#;
    let push = || ana.pipe(&["review", "--push", "-", "--timeout", "0"], payload).succeeded();
    let event = push().says(&format!("suikou annotate {}", review.id)).json();
    assert!(text(&event["warning"]).contains("starts another"));
    assert_ne!(event["reviewId"], review.id);
    assert_eq!(push().json()["warning"], Value::Null);
}
