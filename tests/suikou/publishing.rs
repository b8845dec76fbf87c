//! Nothing goes to a remote that its owner was not told of, or that git would hide.

use crate::support::*;

pub fn remote_has(origin: &User, text: &str) -> bool {
    let objects = origin.try_git(&["cat-file", "--batch-all-objects", "--batch"]);
    objects.stdout.contains(text)
}

/// Has git store `secrets/*` in a form that cannot be read as it is.
fn scramble_secrets(user: &User) {
    user.git(&["config", "filter.scramble.clean", "tr a-z n-za-m"]);
    user.git(&["config", "filter.scramble.smudge", "tr a-z n-za-m"]);
    user.write(".gitattributes", "secrets/* filter=scramble\n").commit("Scramble secrets");
}

#[test]
fn a_selection_that_holds_a_filtered_file_is_never_shared() {
    let ana = User::new();
    let origin = ana.add_origin();
    scramble_secrets(&ana);
    ana.write("secrets/key", "plaintext\n").commit("Add a key");
    let private = ana.select("secrets");
    let shared = ana.select("a.txt");
    ana.ok(&["push", &shared.id]);
    let set_files = ["review", "set-files", &shared.id, "--files", "secrets/key"];
    ana.run(&set_files).succeeded().says("cannot be shared");

    // An earlier snapshot still has the text, and the attribute is gone from the disk.
    ana.git(&["checkout", "-q", "HEAD~2"]);
    shared.ok("set-files", &["--files", "a.txt"]);
    for push in [&["push", &private.id][..], &["push", "--all"], &["sync"]] {
        ana.run(push).failed("sync_failed").says("secrets/key");
    }
    let manage = format!("/reviews/{}/manage", private.id);
    assert!(ana.viewer().post(&manage, br#"{"action":"share"}"#).body.contains("secrets/key"));
    assert!(!remote_has(&origin, "plaintext"));
}

#[test]
fn a_filter_that_was_set_up_after_the_snapshot_counts_too() {
    let ana = User::new();
    ana.add_origin();
    let review = ana.write("secrets/key", "plaintext\n").select("secrets");
    scramble_secrets(&ana);
    ana.run(&["push", &review.id]).failed("sync_failed").says("secrets/key");
}

#[test]
#[ignore = "needs git-crypt; tests/run runs it"]
fn a_file_that_git_crypt_encrypts_reaches_the_remote_only_encrypted() {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    ana.shell("git-crypt init").succeeded();
    ana.write(".gitattributes", "secrets/* filter=git-crypt diff=git-crypt\n");
    ana.write("secrets/committed", "plaintext one\n").commit("Add a secret");
    ana.write("secrets/untracked", "plaintext two\n");
    ana.run(&["push", &ana.select("secrets").id]).failed("sync_failed").says("secrets/untracked");
    ana.git(&["add", "-N", "."]);
    for review in [ana.worktree(&[]), ana.create_diff(&[])] {
        ana.ok(&["push", &review.id]);
    }
    assert!(remote_has(&origin, "GITCRYPT") && !remote_has(&origin, "plaintext"));
}

#[test]
#[ignore = "needs git-lfs; tests/run runs it"]
fn the_object_of_a_new_lfs_file_is_uploaded_before_the_review() {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    ana.shell("git lfs install --local && git lfs track '*.bin'").succeeded();
    ana.write("model.bin", "large content\n").git(&["add", "-N", "."]);
    origin.script("hooks/pre-receive", "grep -rq 'large content' lfs/objects");
    let review = ana.worktree(&[]);
    assert_eq!(ana.ok(&["push", &review.id])["pushed"], json!([review.id]));
    assert!(!remote_has(&origin, "large content"));

    ana.ok(&["push", &ana.select("model.bin").id]);
    assert!(remote_has(&origin, "large content"));
}

#[test]
fn sharing_publishes_commit_messages_and_earlier_texts_but_no_draft_or_viewed_mark() {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    let review = ana.create_diff(&["--name", "Named"]);
    let edited = review.comment("a.txt", (1, 1), "Before the edit", "now");
    review.act(json!({ "action": "edit", "id": edited, "body": "After the edit" }));
    let deleted = review.comment("a.txt", (2, 2), "Since deleted", "now");
    review.act(json!({ "action": "delete", "id": deleted }));
    let published = review.tip();
    review.comment("a.txt", (3, 3), "Only a draft", "draft");
    review.act(json!({ "action": "viewed", "path": "a.txt", "viewed": true }));
    ana.ok(&["push", &review.id]);

    let remote = origin.review(&review.id);
    assert_eq!(remote.tip(), published);
    assert!(!remote_has(&origin, "Only a draft"));
    assert!(remote_has(&origin, "Before the edit") && remote_has(&origin, "Since deleted"));
    let stored = remote.stored("snapshots");
    let snapshot = stored.iter().find(|path| path.ends_with("/snapshot.json")).unwrap();
    let commit = &remote.record(snapshot)["commits"][0];
    assert_eq!(commit["id"], ana.git(&["rev-parse", "topic"]));
    assert!(text(&commit["author"]).starts_with("ana"));
    assert_eq!(text(&commit["message"]).trim_end(), "Spell ten");
}

#[test]
fn plain_git_skips_the_check_of_new_files() {
    let ana = User::new();
    let origin = ana.add_origin();
    scramble_secrets(&ana);
    ana.write("secrets/key", "plaintext\n").select("secrets");
    ana.git(&["push", "-q", "origin", "refs/suikou/*"]);
    assert!(remote_has(&origin, "plaintext"));
}

#[test]
#[ignore = "needs git-crypt; tests/run runs it"]
fn a_snapshot_from_before_git_crypt_was_set_up_keeps_the_review_from_being_shared() {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    let worktree = ana.write("x.key", "plaintext\n").worktree(&[]);
    ana.commit("Add a key");
    let commits = ana.create_diff(&[]);
    ana.shell("git-crypt init").succeeded();
    ana.write(".gitattributes", "*.key filter=git-crypt\n").git(&["add", "--renormalize", "."]);
    ana.commit("Encrypt the key");
    for review in [worktree, commits] {
        review.update();
        ana.run(&["push", &review.id]).failed("sync_failed").says("x.key");
    }
    assert!(!remote_has(&origin, "plaintext"));
}

#[test]
fn a_filter_that_only_tidies_does_not_keep_a_review_from_being_shared() {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    ana.git(&["config", "filter.tidy.clean", "grep -v output"]);
    ana.write(".gitattributes", "*.nb filter=tidy\n").write("a.nb", "source\noutput\n");
    ana.git(&["add", "-N", "."]);
    ana.ok(&["push", &ana.worktree(&[]).id]);
    assert!(remote_has(&origin, "source") && !remote_has(&origin, "output"));
}

#[test]
fn a_first_push_that_fails_gives_advice_that_shares_the_review() {
    let ana = User::new();
    let origin = ana.add_origin();
    let review = ana.clone().with_topic().create_diff(&[]);
    ana.git(&["remote", "set-url", "origin", &format!("{}-moved", origin.url())]);
    ana.run(&["push", &review.id]).failed("sync_failed").says("share the review again");
    let share =
        json!({ "action": "share", "as_branches": false, "include": [], "share_output": false });
    let manage = format!("/reviews/{}/manage", review.id);
    let share = || ana.viewer().post(&manage, share.to_string().as_bytes()).json();
    assert!(text(&share()["hint"]).ends_with("share the review again."));

    ana.git(&["remote", "set-url", "origin", &origin.url()]);
    share();
    assert!(review.page("").contains("Shared with origin"));
}
