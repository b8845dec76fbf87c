//! Deleting and purging reviews that other clones have.

use crate::{
    support::*,
    sync::{MANUAL, settle, team},
};

#[test]
fn deletion_travels_and_a_purge_wins_every_merge() {
    let (ana, bo, origin) = team(MANUAL);
    let secret = ana.user.write("a.txt", "SECRET\n").git(&["hash-object", "a.txt"]);
    ana.user.commit("Leak");
    ana.update();
    ana.act(json!({ "action": "submit", "verdict": "comment", "body": "SECRET" }));
    ana.ok("delete", &[]);
    settle(&[&ana, &bo]);
    bo.user.fails(&["review", "show", &bo.id], "review_not_found");
    assert_eq!(bo.user.ok(&["review", "list"])["reviews"], json!([]));

    ana.ok("delete", &["--purge"]);
    bo.tamper("signatures/offline", Some("x"));
    bo.user.ok(&["push"]);
    for copy in [&bo, &origin.review(&ana.id)] {
        assert_eq!(
            (copy.tip(), Vec::from_iter(copy.assert_records_valid())),
            (ana.tip(), vec!["purged"])
        );
        copy.user.git(&["gc", "-q", "--prune=now"]);
        assert_ne!(copy.user.try_git(&["cat-file", "-e", &secret]).status, Some(0));
        assert!(!copy.user.git(&["log", "--all", "-p"]).contains("SECRET"));
    }
}

#[test]
fn a_purge_reaches_a_copy_that_plain_git_pushed_and_publishes_no_other() {
    let ana = User::on_topic();
    let (origin, carried, private) = (ana.add_origin(), ana.create_diff(&[]), ana.select("b.txt"));
    ana.git(&["push", "-q", "origin", &carried.reference()]);
    carried.ok("delete", &["--purge"]);
    private.ok("delete", &["--purge"]);
    assert_eq!(origin.review(&carried.id).stored("."), ["purged.json"]);
    assert_eq!(ana.ok(&["push", "--all"])["private"], json!([]));
    assert_eq!(
        origin.git(&["for-each-ref", "--format=%(refname)", "refs/suikou"]),
        carried.reference()
    );
}

#[test]
fn deleting_first_fetches_a_veto_that_keeps_the_gate_shut() {
    let (ana, bo, _) = team(MANUAL);
    ana.user.create_diff(&[]).submit("approve");
    bo.submit("request_changes");
    bo.user.ok(&["push"]);
    ana.user.configure("").run(&["review", "delete", &ana.id]).failed("vetoed");
}

#[test]
fn a_deleted_review_keeps_its_history_and_a_purged_one_its_objects_until_gc() {
    let (ana, bo, origin) = team("");
    let history = ana.tip();
    ana.ok("delete", &[]);
    origin.fails(&["review", "show", &ana.id], "review_not_found");
    origin.git(&["merge-base", "--is-ancestor", &history, &ana.reference()]);

    ana.ok("delete", &["--purge"]);
    assert_eq!(origin.review(&ana.id).stored("."), ["purged.json"]);
    assert_eq!(origin.git(&["cat-file", "-t", &history]), "commit");
    assert_eq!(bo.tip(), history);
}

#[test]
fn a_purge_is_pushed_even_if_automatic_syncing_is_off() {
    let (ana, _, origin) = team(MANUAL);
    ana.ok("delete", &["--purge"]);
    assert_eq!(origin.review(&ana.id).stored("."), ["purged.json"]);
}

#[test]
fn a_veto_that_was_not_fetched_outlives_the_deletion_of_its_review() {
    for (config, upload_pack) in [("", "false"), (MANUAL, "git-upload-pack")] {
        let (ana, bo, _) = team(MANUAL);
        ana.user.create_diff(&[]).submit("approve");
        bo.submit("request_changes");
        bo.user.ok(&["push"]);
        ana.user.configure(config).git(&["config", "remote.origin.uploadpack", upload_pack]);
        ana.ok("delete", &[]);

        ana.user.git(&["config", "--unset", "remote.origin.uploadpack"]);
        ana.user.ok(&["sync"]);
        ana.user.fails(&["gate"], "not_approved").says("bo requested changes");
    }
}

#[test]
fn a_damaged_draft_outlives_its_review() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    let draft = review.comment("a.txt", (10, 10), "An hour of thought", "draft");
    let file = format!(".git/suikou/drafts/{}/{draft}.json", review.id);
    ana.write(&file, &ana.read(&file)[1..]);
    review.ok("delete", &[]);
    assert!(ana.read(&file).contains("An hour of thought"));
}

#[test]
fn a_veto_that_is_taken_over_names_a_command_only_while_its_review_is_there() {
    let ana = User::on_topic();
    let first = ana.create_diff(&[]);
    first.submit("request_changes");
    let start_again = || ana.run(&["review", "create-diff"]).succeeded().says("follows").stderr;
    assert!(start_again().contains(&format!("review export {}", first.id)));
    first.ok("delete", &[]);
    assert!(!start_again().contains("review export"));
}
