//! The gate and the review give one answer, and say what blocks it.

use crate::support::*;

/// The line of a gate that refuses.
#[track_caller]
fn refusal(user: &User, arguments: &[&str]) -> Value {
    user.fails(&[&["gate"], arguments].concat(), "not_approved").json()
}

/// Asserts that the review and the gate both name these kinds of blocker, or both approve.
#[track_caller]
fn assert_blocked_by(review: &Review, kinds: &[&str]) {
    assert_eq!(review.blockers(), json!(kinds));
    assert_eq!(review.is_approved(), kinds.is_empty());
    let gate = review.user.run(&["gate"]);
    assert_eq!(gate.status, Some(i32::from(!kinds.is_empty())), "{}", gate.stdout);
    assert_eq!(column(&gate.json()["blockers"], "kind"), json!(kinds));
}

/// Commits another spelling of line 10, shows it to the reviewer, and returns the commit.
fn respell(review: &Review, word: &str) -> String {
    let user = &review.user;
    let commit =
        user.write("a.txt", lines(30).replace("line 10\n", &format!("{word}\n"))).commit(word);
    review.update();
    commit
}

#[test]
fn each_kind_of_blocker_is_named() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    assert_blocked_by(&review, &["no_approval"]);
    review.submit("approve");
    assert_blocked_by(&review, &[]);
    let veto = review.submit_as("bo", "request_changes");
    assert_blocked_by(&review, &["veto"]);
    assert!(text(&review.export()["blockers"][0]["message"]).starts_with("bo requested changes"));
    review.act(json!({ "action": "dismiss", "id": veto["id"] }));

    ana.edit("a.txt", "ten", "TEN").commit("Shout");
    assert_blocked_by(&review, &["content_changed"]);
    ana.git(&["reset", "-q", "--hard", "HEAD~1"]);
    review.tamper("changes/00/junk.json", Some("{"));
    assert_blocked_by(&review, &["unreadable_record"]);
    review.act(json!({ "action": "dismiss", "id": "junk" }));
    ana.shell("git checkout -q main && git branch -qD topic").succeeded();
    assert_eq!(review.blockers(), json!(["content_unknown"]));
}

#[test]
fn a_gate_that_cannot_look_at_the_change_names_a_blocker_too() {
    let ana = User::on_topic();
    let line = ana.fails(&["gate", "--base", "nowhere"], "base_ref_not_found").json();
    assert_eq!(column(&line["blockers"], "kind"), json!(["content_unknown"]));
    assert_eq!(line["nearest"], Value::Null);
}

#[test]
fn a_refusal_names_the_nearest_approved_review_and_what_differs() {
    let ana = User::on_topic();
    assert_eq!(refusal(&ana, &[])["nearest"], Value::Null);
    ana.write("c.txt", "sea\n").write("d.txt", "dee\n").commit("More");
    let near = ana.create_diff(&[]);
    near.submit("approve");
    ana.write("c.txt", "other\n").write("d.txt", "other\n").commit("Far");
    ana.create_diff(&[]).submit("approve");

    ana.write("c.txt", "sea\n").write("d.txt", "dee\n").write("e.txt", "new\n").commit("Back");
    ana.edit("a.txt", "ten", "TEN");
    let expected = json!({ "review_id": near.id, "files": ["a.txt", "e.txt"] });
    assert_eq!(refusal(&ana, &[])["nearest"], expected);
}

#[test]
fn an_approval_does_not_come_back_after_a_later_veto() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    let first = respell(&review, "A");
    review.submit("approve");
    respell(&review, "B");
    review.submit("request_changes");
    respell(&review, "C");
    review.submit("approve");
    ana.git(&["reset", "-q", "--hard", &first]);
    assert_blocked_by(&review, &["content_changed"]);
    let note = ana.git(&["notes", "--ref=suikou", "show", &first]);
    let approvals: Vec<_> = note.lines().filter(|line| line.starts_with("Approved")).collect();
    assert_eq!(
        approvals,
        ["Approved by ana <ana@example.com> in round 3, together with later commits"]
    );
}

#[test]
fn a_comment_on_another_change_takes_no_approval_back() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    review.submit("approve");
    respell(&review, "B");
    review.submit("comment");
    ana.git(&["reset", "-q", "--hard", "HEAD~1"]);
    assert_blocked_by(&review, &[]);
}

#[test]
fn a_vetoed_change_stays_blocked_after_its_fix_is_approved() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    review.submit("approve");
    let veto = review.submit_as("bo", "request_changes");
    respell(&review, "C");
    review.submit_as("bo", "approve");
    assert_blocked_by(&review, &[]);

    ana.git(&["reset", "-q", "--hard", "HEAD~1"]);
    assert_blocked_by(&review, &["veto"]);
    assert_eq!(ana.event(&[])["verdict"], "declined");
    let note = ana.git(&["notes", "--ref=suikou", "show", "HEAD"]);
    assert!(note.contains("Not approved: bo requested changes in round 1"), "{note}");
    let page = ana.viewer().get(&format!("/reviews/{}", review.id)).body;
    assert!(page.contains("bo requested changes") && !page.contains(">Approved<"));
    assert!(!ana.viewer().get("/").body.contains(">Approved<"));

    let other = ana.create_diff(&[]);
    other.submit("approve");
    assert_eq!(column(&refusal(&ana, &[])["blockers"], "kind"), json!(["veto"]));
    ana.fails(&["review", "delete", &review.id], "vetoed");
    assert_eq!(review.state()["vetoes"], json!([veto["id"]]));
    review.act(json!({ "action": "dismiss", "id": veto["id"] }));
    assert_blocked_by(&review, &[]);
}

#[test]
fn a_veto_that_cannot_be_compared_shuts_the_gate() {
    let ana = User::on_topic();
    let vetoed = ana.create_diff(&[]);
    vetoed.submit("request_changes");
    let blob = ana.git(&["rev-parse", "HEAD:a.txt"]);
    ana.upstream(|main| _ = main.edit("a.txt", "line 1\n", "one\n"));
    // On the same branch, the new review would take the veto over.
    ana.shell("git checkout -qb rebased && git rebase -q main").succeeded();
    ana.create_diff(&[]).submit("approve");
    std::fs::remove_file(ana.dir.join(".git/objects").join(&blob[..2]).join(&blob[2..])).unwrap();

    let blockers = refusal(&ana, &["HEAD"])["blockers"].clone();
    assert_eq!(column(&blockers, "kind"), json!(["veto", "content_unknown"]));
    // It is certain that other files are another change.
    ana.git(&["checkout", "-qb", "other", "main"]);
    ana.write("c.txt", "sea\n").commit("Sea");
    ana.create_diff(&[]).submit("approve");
    ana.ok(&["gate"]);
}

#[test]
fn a_clean_rebase_keeps_an_approval_whatever_upstream_did() {
    let upstreams = [
        "echo Bee > b.txt",
        "git mv a.txt moved.txt",
        "git mv a.txt moved.txt && sed -i 's/line 30/thirty/' moved.txt",
        "echo theirs >> log",
    ];
    for upstream in upstreams {
        let ana = User::new();
        ana.write(".gitattributes", "log merge=union\n").write("log", "first\n").commit("Log");
        let ana = ana.with_topic();
        ana.write("b.txt", "Bee\n").write("log", "first\nours\n").commit("More");
        let review = ana.worktree(&[]);
        review.submit("approve");
        ana.upstream(|main| _ = main.shell(upstream).succeeded());
        ana.git(&["rebase", "-q", "main"]);
        assert_blocked_by(&review, &[]);
        assert_eq!(ana.event(&[])["verdict"], "approved", "{upstream}");
        ana.assert_sound();
    }
}

#[test]
fn a_change_cannot_choose_how_it_is_merged_and_no_driver_is_run() {
    for (attribute, in_base) in [("merge=union", false), ("merge=custom", true)] {
        let ana = User::new();
        let attributes = format!("b.txt {attribute}\n");
        ana.git(&["config", "--global", "merge.custom.driver", "touch ~/ran; cp %B %A"]);
        if in_base {
            ana.write(".gitattributes", &attributes).commit("Attributes");
        }
        ana.git(&["checkout", "-qb", "topic"]);
        ana.write(".gitattributes", &attributes).write("b.txt", "bee\nours\n").commit("Ours");
        let review = ana.create_diff(&[]);
        review.submit("approve");
        ana.upstream(|main| _ = main.write("b.txt", "bee\ntheirs\n"));
        let merged = if in_base { "bee\nours\n" } else { "bee\ntheirs\nours\n" };
        ana.git(&["reset", "-q", "--soft", "main"]);
        ana.write("b.txt", merged).commit("Ours again");
        assert!(!review.is_approved());
        refusal(&ana, &[]);
        assert!(!ana.home.join("ran").exists());
    }
}

#[test]
fn files_that_conflict_with_a_renamed_folder_can_be_approved_again() {
    let ana = User::new();
    ana.write("old/a.txt", lines(9)).commit("Folder");
    ana.git(&["checkout", "-qb", "topic"]);
    ana.write("old/new.txt", "new\n").commit("Add");
    let review = ana.create_diff(&[]);
    review.submit("approve");
    ana.upstream(|main| _ = main.git(&["mv", "old", "new"]));
    ana.git(&["-c", "merge.directoryRenames=false", "rebase", "-q", "main"]);
    assert_blocked_by(&review, &["content_changed"]);
    review.update();
    review.submit("approve");
    assert_blocked_by(&review, &[]);
}

#[test]
fn a_linked_worktree_judges_by_the_files_of_the_home() {
    let ana = User::new();
    ana.git(&["worktree", "add", "-qb", "topic", "../linked"]);
    let linked = ana.at("../linked");
    linked.edit("a.txt", "line 10\n", "ten\n").commit("Ten");
    let review = ana.review(&linked.worktree(&[]).id);
    review.submit("approve");
    assert!(review.is_approved());
    linked.write("unseen.txt", "u\n");
    assert_eq!(review.blockers(), json!(["content_changed"]));
    linked.commit("Unseen");
    ana.git(&["worktree", "remove", "../linked"]);
    assert_eq!(review.blockers(), json!(["content_changed"]));
}

#[test]
fn with_two_merge_bases_nothing_passes_until_the_base_is_merged_in() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    review.submit("approve");
    ana.upstream(|main| _ = main.write("theirs.txt", "t\n"));
    let crossing = "git merge -q main && git checkout -q main && git merge -q topic~1 && git checkout -q topic";
    ana.shell(crossing).succeeded();
    ana.shell("git rm -q theirs.txt && echo more > c.txt").succeeded();
    ana.commit("Delete their file");

    for command in [&["gate"][..], &["gate", "topic"], &["review", "create-diff"]] {
        ana.fails(command, "no_merge_base").says("more than one merge base");
    }
    assert_eq!(review.blockers(), json!(["content_unknown"]));
    ana.git(&["merge", "-q", "main"]);
    assert_eq!(review.paths(), json!(["c.txt", "theirs.txt"]));
}

#[test]
fn a_staged_or_committed_version_that_the_disk_hides_is_uncovered() {
    let ana = User::new();
    ana.write("b.txt", "first try\n").write("tmp.env", "SECRET\n").git(&["add", "."]);
    ana.write("b.txt", "fixed\n")
        .edit("a.txt", "line 1\n", "one\n")
        .shell("rm tmp.env")
        .succeeded();
    let review = ana.worktree(&[]);
    review.submit("approve");
    let hidden = json!(["b.txt", "tmp.env"]);
    assert_eq!(review.export()["uncovered"], hidden);
    ana.git(&["commit", "-qm", "What was staged"]);
    assert_eq!(ana.event(&[])["uncovered"], hidden);
    assert_eq!(ana.ok(&["gate", "--base", "HEAD~1"])["uncovered"], hidden);
    refusal(&ana, &["HEAD", "--base", "HEAD~1"]);
    ana.commit("What was approved");
    assert_eq!((review.is_approved(), review.export()["uncovered"].clone()), (true, json!([])));
}

#[test]
fn a_review_of_a_detached_head_follows_that_work_and_no_other() {
    let ana = User::on_topic();
    ana.shell("git checkout -q --detach && git branch -qD topic").succeeded();
    let review = ana.create_diff(&[]);
    review.submit("approve");
    ana.git(&["commit", "-q", "--amend", "-m", "Reworded"]);
    assert_blocked_by(&review, &[]);
    ana.write("c.txt", "sea\n").shell("git add . && git commit -q --amend --no-edit").succeeded();
    assert_blocked_by(&review, &["content_changed"]);
    review.poll(&[]);
    review.submit("approve");
    let approved = ana.git(&["rev-parse", "HEAD"]);

    ana.git(&["checkout", "-q", "--detach", "main"]);
    ana.write("unrelated.txt", "u\n").commit("Unrelated");
    assert!(text(&review.poll(&[])["warning"]).contains("--head"));
    assert_eq!(review.paths(), json!(["a.txt", "c.txt"]));
    assert_eq!(review.blockers(), json!(["content_unknown"]));

    ana.git(&["checkout", "-qb", "named", &approved]);
    assert_blocked_by(&review, &[]);
    ana.shell("git checkout -q main && git merge -q named").succeeded();
    ana.write("later.txt", "l\n").commit("Later");
    assert_eq!((review.is_approved(), review.landed()), (true, json!(approved)));
}
