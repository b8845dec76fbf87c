//! The gate, and the notes on commits.

use crate::{
    support::*,
    sync::{MANUAL, team},
};

/// A script from the pages on the gate and the policy, by the comment that it starts with.
pub fn documented(name: &str) -> String {
    let page = concat!(
        include_str!("../../docs/gate.md"),
        include_str!("../../docs/policy.md"),
        include_str!("../../docs/ci.md")
    );
    page.split("```")
        .find(|block| block.contains(&format!("\n# {name}\n")))
        .unwrap()
        .trim_start_matches("sh\n")
        .to_owned()
}

#[test]
fn the_gate_opens_for_exactly_the_approved_change() {
    let ana = User::on_topic();
    ana.fails(&["gate"], "not_approved").says("No review");
    ana.fails(&["gate", "main"], "no_changes");
    ana.select("a.txt").submit("approve");
    let review = ana.create_diff(&[]);
    ana.fails(&["gate"], "not_approved").says(&review.id);
    review.submit("approve");
    assert_eq!(
        ana.ok(&["gate"]),
        json!({ "approved": true, "review_id": review.id, "review_ids": [review.id], "uncovered": [], "blockers": [], "error": null,
            "approvers": [{ "name": "ana", "email": "ana@example.com", "verified": false }] })
    );

    ana.write("later.txt", "l\n");
    ana.fails(&["gate"], "not_approved");
    ana.ok(&["gate", "HEAD"]);
    ana.commit("Later");
    review.update();
    review.submit("comment");
    ana.ok(&["gate", "HEAD~1"]);
    ana.upstream(|main| _ = main.edit("a.txt", "line 1\n", "one\n"));
    ana.git(&["rebase", "-q", "main"]);
    ana.ok(&["gate", "HEAD~1"]);
    review.ok("delete", &[]);
    ana.fails(&["gate", "HEAD~1"], "not_approved");
}

#[test]
fn a_veto_in_any_review_shuts_the_gate_and_deleting_it_does_not_open_it() {
    let ana = User::on_topic();
    let (vetoed, approved) = (ana.worktree(&[]), ana.create_diff(&[]));
    let veto = vetoed.submit("request_changes");
    approved.submit("approve");
    ana.fails(&["gate"], "not_approved").says("ana requested changes");
    ana.fails(&["review", "delete", &vetoed.id], "vetoed");
    ana.fails(&["review", "delete", &vetoed.id, "--purge"], "vetoed");
    vetoed.act(json!({ "action": "dismiss", "id": veto["id"] }));
    assert_eq!(ana.ok(&["gate"])["review_id"], approved.id);
    vetoed.ok("delete", &[]);
}

#[test]
fn a_veto_that_had_not_reached_the_deleting_clone_outlives_the_deletion() {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    ana.configure(MANUAL);
    let review = ana.create_diff(&[]);
    ana.ok(&["push", &review.id]);
    let bo = origin.clone_as("bo", &[]);
    bo.ok(&["pull"]);
    let veto = bo.review(&review.id).submit("request_changes");
    bo.ok(&["sync"]);

    review.ok("delete", &[]);
    ana.ok(&["sync"]);
    ana.create_diff(&[]).submit("approve");
    ana.fails(&["gate"], "not_approved").says("bo requested changes");
    review.act(json!({ "action": "dismiss", "id": veto["id"] }));
    ana.ok(&["gate"]);
}

#[test]
fn as_a_step_in_ci() {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    let review = ana.create_diff(&[]);
    ana.git(&["push", "-q", "origin", "topic"]);
    ana.ok(&["push", &review.id]);
    let job = |name| origin.clone_as(name, &["-b", "topic"]).shell(&documented("In CI")).status;
    assert_eq!(job("first"), Some(1));
    review.submit("approve");
    assert_eq!(job("second"), Some(0));
}

#[test]
fn as_a_hook_before_a_push_or_on_the_server() {
    for (hook, as_branches) in [("pre-push", false), ("pre-receive", false), ("pre-receive", true)]
    {
        let ana = User::on_topic();
        let origin = ana.add_origin();
        let (place, folder) =
            if hook == "pre-push" { (&ana, ".git/hooks") } else { (&origin, "hooks") };
        place.script(format!("{folder}/{hook}"), &documented(&format!("{folder}/{hook}")));
        ana.git(&["mv", "b.txt", "c.txt"]);
        ana.commit("Rename");
        let review = ana.create_diff(&[]);
        ana.ok(&[&["push", &review.id][..], if as_branches { &["--as-branches"] } else { &[] }]
            .concat());
        assert_eq!(
            ana.try_git(&["push", "origin", "topic:main"]).says("Nobody has approved").status,
            Some(1)
        );
        review.submit("approve");
        ana.git(&["commit", "-q", "--amend", "-m", "Reworded"]);
        ana.git(&["push", "-q", "origin", "topic:main"]);
        // Rewinding the branch takes approved work away, and nobody has approved that.
        ana.git(&["checkout", "-q", "-b", "rewrite", "topic~1"]);
        assert_eq!(ana.try_git(&["push", "-f", "origin", "rewrite:main"]).status, Some(1));
    }
}

#[test]
fn the_hook_before_a_push_heeds_a_veto_that_was_not_pulled() {
    let (ana, bo, _) = crate::sync::team(crate::sync::MANUAL);
    ana.user.script(".git/hooks/pre-push", &documented(".git/hooks/pre-push"));
    ana.submit("approve");
    bo.submit("request_changes");
    bo.user.ok(&["sync"]);
    ana.user.ok(&["gate", "HEAD"]);
    let push = ana.user.try_git(&["push", "origin", "topic:main"]);
    assert_eq!(push.says("bo requested changes").status, Some(1));
}

#[test]
fn notes_say_who_decided_what_on_each_commit() {
    let ana = User::on_topic();
    let review = ana.create_diff(&["--name", "Ten"]);
    let thread = review.comment("a.txt", (10, 10), "Use a digit\n\nPlease.", "draft");
    review.submit("request_changes");
    ana.edit("a.txt", "ten", "10").commit("Fix");
    review.update();
    review.resolve(&thread);
    review.submit("approve");
    let note =
        |revision| ana.git(&["notes", "--ref=suikou", "show", revision]).replace(&review.id, "ID");
    assert_eq!(
        note("HEAD"),
        "Review ID: Ten\nApproved by ana <ana@example.com> in round 2\n- a.txt:10 [fix required, resolved] Use a digit"
    );
    assert!(note("HEAD~1").contains(
        "Changes requested by ana <ana@example.com> in round 1\nApproved by ana <ana@example.com> in round 2"
    ));

    let other = ana.create_diff(&[]);
    other.submit("comment");
    assert!(note("HEAD").contains("Approved by") && note("HEAD").contains(&other.id));
    let tip = ana.git(&["rev-parse", "refs/notes/suikou"]);
    assert_eq!(
        (ana.ok(&["notes"])["commits"].clone(), ana.git(&["rev-parse", "refs/notes/suikou"])),
        (json!(2), tip)
    );
    other.ok("delete", &[]);
    assert!(!note("HEAD").contains(&other.id));
}

#[test]
fn work_that_was_committed_or_rebased_after_its_approval_gets_its_note() {
    let ana = User::on_topic();
    ana.write("new.txt", "n\n").worktree(&[]).submit("approve");
    let has_note = |revision| {
        ana.try_git(&["notes", "--ref=suikou", "show", revision]).stdout.contains("Approved by")
    };
    assert!(!has_note("HEAD"));
    ana.commit("Approved work");
    ana.ok(&["notes"]);
    assert!(has_note("HEAD") && has_note("HEAD~1") && !has_note("main"));
    ana.upstream(|main| _ = main.edit("a.txt", "line 1\n", "one\n"));
    ana.git(&["rebase", "-q", "main"]);
    ana.ok(&["notes"]);
    assert!(has_note("HEAD"));
}

#[test]
fn a_review_that_cannot_be_read_shuts_the_gate_on_the_change_that_it_saw() {
    for damage in ["snapshot.json", "review.json", "requires/later"] {
        let ana = User::on_topic();
        ana.create_diff(&[]).submit("approve");
        let vetoed = ana.create_diff(&[]);
        vetoed.submit("request_changes");
        let stored = vetoed.stored(".").into_iter().find(|path| path.ends_with(damage));
        vetoed.tamper(stored.as_deref().unwrap_or(damage), Some("{"));
        ana.fails(&["gate"], "not_approved").says(&vetoed.id);

        ana.edit("a.txt", "ten", "TEN").commit("Another change");
        ana.create_diff(&[]).submit("approve");
        ana.ok(&["gate"]);
    }
}

#[test]
fn a_replace_ref_does_not_pass_for_the_commit() {
    let ana = User::on_topic();
    ana.create_diff(&[]).submit("approve");
    ana.edit("a.txt", "ten", "unseen").git(&["commit", "-qa", "--amend", "-m", "Amended"]);
    ana.git(&["replace", "HEAD", "HEAD@{1}"]);
    ana.fails(&["gate", "HEAD"], "not_approved");
}

#[test]
fn a_shallow_clone_of_one_branch_is_told_how_to_fetch_the_base() {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    ana.create_diff(&[]).submit("approve");
    ana.git(&["push", "-q", "origin", "topic"]);
    ana.ok(&["push", "--all"]);
    let ci = origin.clone_as("ci", &["--depth", "1", "--branch", "topic"]);
    let refusal = ci.fails(&["gate", "HEAD", "--base", "origin/main"], "base_ref_not_found");
    ci.shell(refusal.stderr.split('`').nth(1).unwrap()).succeeded();
    ci.ok(&["pull"]);
    ci.ok(&["gate", "HEAD", "--base", "origin/main"]);
}

#[test]
fn a_squashed_change_passes() {
    let ana = User::on_topic();
    ana.write("c.txt", "sea\n").commit("More");
    let review = ana.create_diff(&[]);
    review.submit("approve");
    ana.git(&["reset", "-q", "--soft", "main"]);
    ana.commit("Squashed");
    assert_eq!(ana.ok(&["gate", "HEAD"])["review_id"], review.id);
}

#[test]
fn the_gate_neither_fetches_nor_writes() {
    let (ana, bo, _) = team(MANUAL);
    ana.submit("approve");
    bo.submit("request_changes");
    bo.user.ok(&["push"]);
    ana.user.run(&["stop"]).succeeded();
    ana.user.upstream(|main| _ = main.edit("a.txt", "line 1\n", "one\n"));
    ana.user.git(&["rebase", "-q", "main"]);

    let files = || ana.user.shell("find .git -type f -exec cksum {} + | sort").succeeded().stdout;
    let before = files();
    assert_eq!(ana.user.configure("").ok(&["gate", "HEAD"])["approved"], true);
    assert_eq!(files(), before);
    ana.user.ok(&["pull"]);
    ana.user.fails(&["gate", "HEAD"], "not_approved").says("bo requested changes");
}

#[test]
fn a_pull_derives_the_notes_and_marks_an_approval_that_no_longer_counts() {
    let (ana, bo, _) = team(MANUAL);
    let note_after = |verdict| {
        bo.submit(verdict);
        bo.user.ok(&["push"]);
        ana.user.ok(&["pull"]);
        ana.user.git(&["notes", "--ref=suikou", "show", "HEAD"])
    };
    assert!(note_after("approve").contains("Approved by bo"));
    let note = note_after("request_changes");
    assert!(note.contains("in round 1 no longer counts"), "{note}");
    assert!(note.contains("Not approved: bo requested changes"), "{note}");
}
