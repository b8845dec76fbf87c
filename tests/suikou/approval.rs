//! An approval covers exactly what was seen.

use crate::support::*;

#[test]
fn any_edit_ends_an_approval_in_every_output_and_undoing_it_restores_it() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    review.submit("approve");
    let (tip, saved) = (review.tip(), ana.read("a.txt"));
    let edits: [&dyn Fn(); 4] = [
        &|| _ = ana.edit("a.txt", "ten", "ten "),
        &|| _ = ana.write("new.txt", ""),
        &|| _ = ana.shell("chmod +x a.txt"),
        &|| _ = ana.shell("rm b.txt"),
    ];
    for edit in edits {
        edit();
        let critique = review.export();
        assert_eq!((&critique["verdict"], &critique["stale"]), (&Value::Null, &json!(true)));
        assert!(!review.is_approved() && review.state()["approved"] == false);
        assert!(
            !ana.viewer().get("/").body.contains(">Approved<")
                && !ana.run(&["status"]).stdout.contains("Approved")
        );
        ana.fails(&["gate"], "not_approved");
        ana.shell("git checkout -q . && git clean -qf").succeeded();
        assert!(review.is_approved() && ana.read("a.txt") == saved);
    }
    assert_eq!(review.tip(), tip, "comparing wrote a snapshot");
}

#[test]
fn a_verdict_is_on_the_snapshot_that_was_shown() {
    let ana = User::new();
    let review = ana.select("a.txt");
    let shown = review.state()["snapshot"].clone();
    ana.edit("a.txt", "line 2\n", "slipped in\n");
    review.update();
    review.act(json!({ "action": "submit", "verdict": "approve", "snapshot": shown }));
    let critique = review.poll(&[]);
    assert_eq!((&critique["approved"], &critique["stale"]), (&json!(false), &json!(true)));
}

#[test]
fn committing_rewording_and_a_clean_rebase_keep_an_approval() {
    let ana = User::on_topic();
    let review = ana.edit("a.txt", "line 20\n", "twenty\n").worktree(&[]);
    review.submit("approve");
    ana.commit("Twenty");
    ana.git(&["commit", "-q", "--amend", "-m", "Reworded"]);
    assert!(review.is_approved());
    ana.upstream(|main| {
        _ = main.edit("a.txt", "line 1\n", "zero\nline 1\n").write("c.txt", "sea\n")
    });
    ana.git(&["rebase", "-q", "main"]);
    assert!(review.is_approved());
    assert_eq!(ana.event(&[])["verdict"], "approved");
}

#[test]
fn moving_the_approved_hunk_to_a_look_alike_place_ends_the_approval() {
    let (ana, block) = (User::new(), "1\n2\n3\nallow = false\n4\n5\n6\n");
    let file = |first: &str, second: &str| {
        format!(
            "[guest]\n{}[admin]\n{}",
            block.replace("false", first),
            block.replace("false", second)
        )
    };
    ana.write("rules", file("false", "false")).commit("Rules");
    ana.git(&["checkout", "-qb", "topic"]);
    ana.write("rules", file("false", "true")).commit("Let admins in");
    let review = ana.create_diff(&[]);
    review.submit("approve");
    ana.write("rules", file("true", "false")).commit("Let guests in");
    assert!(!review.is_approved());
    ana.fails(&["gate", "topic"], "not_approved");
}

#[test]
fn a_veto_stands_across_new_content_and_comments_until_its_author_approves() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    review.submit("request_changes");
    ana.edit("a.txt", "ten", "TEN").commit("Fix");
    review.update();
    assert_eq!(
        (review.export()["verdict"].clone(), review.export()["stale"].clone()),
        (json!("request_changes"), json!(true))
    );
    review.submit("comment");
    assert_eq!(
        (review.export()["verdict"].clone(), review.state()["vetoes"].as_array().unwrap().len()),
        (json!("comment"), 1)
    );
    review.submit("approve");
    assert_eq!(review.export()["artifacts"][0]["approved_round"], 3);
    review.submit("comment");
    assert!(!review.is_approved());
}

#[test]
fn one_reviewers_veto_outweighs_anothers_approvals_until_it_is_dismissed() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    review.submit("request_changes");
    let veto = review.submit("request_changes");
    ana.git(&["config", "user.email", "bo@example.com"]);
    assert_eq!(
        [review.submit("comment")["round"].clone(), review.submit("approve")["round"].clone()],
        [1, 2]
    );
    assert_eq!(
        (review.is_approved(), review.export()["verdict"].clone()),
        (false, json!("request_changes"))
    );
    review.act(json!({ "action": "dismiss", "id": veto["id"] }));
    assert!(review.is_approved());
}

#[test]
fn a_dismissed_veto_is_no_verdict() {
    let review = User::on_topic().create_diff(&[]);
    review.act(json!({ "action": "dismiss", "id": review.submit("request_changes")["id"] }));
    assert_eq!(review.export()["verdict"], Value::Null);
}

#[test]
fn a_landed_change_keeps_its_snapshot_and_its_verdict() {
    let landings = [
        "git checkout -q main && git merge -q topic",
        "git checkout -q main && git commit -q --allow-empty -m Other && git merge -q topic && git branch -qd topic",
        "git checkout -q main && git merge -q --squash topic && git commit -qm Squashed && git branch -qD topic",
        "git checkout -q main && git merge -q --squash topic && git commit -qm Squashed && sed -i s/ten/later/ a.txt && git commit -qam Later",
        "git checkout -q main && git merge -q --squash topic && git commit -qm Squashed && git branch -f topic main",
    ];
    for landing in landings {
        let ana = User::on_topic();
        let review = ana.create_diff(&[]);
        review.submit("approve");
        ana.shell(landing).succeeded();
        let tip = review.tip();
        review.poll(&[]);
        assert_eq!(
            (review.paths(), review.is_approved(), review.tip()),
            (json!(["a.txt"]), true, tip),
            "{landing}"
        );
    }
}

#[test]
fn work_that_was_reverted_lost_or_changed_before_landing_is_not_approved() {
    let endings = [
        ("git reset -q --hard main", json!([])),
        ("git checkout -q main && git branch -qD topic", json!(["a.txt"])),
        (
            "echo more > c.txt && git add . && git commit -q --amend -m More && git checkout -q main && git merge -q topic",
            json!(["a.txt"]),
        ),
    ];
    for (ending, paths) in endings {
        let ana = User::on_topic();
        let review = ana.create_diff(&[]);
        review.submit("approve");
        ana.shell(ending).succeeded();
        review.poll(&[]);
        assert_eq!((review.paths(), review.is_approved()), (paths, false), "{ending}");
    }
}

#[test]
fn a_branch_that_is_not_checked_out_is_compared_at_its_tip() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    review.submit("approve");
    ana.git(&["checkout", "-q", "main"]);
    ana.write("unrelated.txt", "x");
    assert!(review.is_approved());
    ana.shell("git checkout -q topic && git add . && git commit -qm More && git checkout -q main")
        .succeeded();
    assert_eq!((review.is_approved(), review.paths()), (false, json!(["a.txt"])));
}

#[test]
fn content_that_cannot_be_compared_is_not_approved() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    review.submit("approve");
    ana.write(".git/index", "garbage");
    let critique = ana.run(&["wait", &review.id]).succeeded().says("no approval holds").json();
    assert_eq!(critique["approved"], false);
}

#[test]
fn a_submission_counts_only_for_its_own_review_and_content() {
    let ana = User::on_topic();
    let (approved, other) = (ana.create_diff(&[]), ana.create_diff(&[]));
    approved.submit("approve");
    let path = &approved.stored("submissions")[0];
    other.tamper(path, Some(&approved.record(path).to_string()));
    assert!(!other.is_approved());

    ana.edit("a.txt", "ten", "evil").commit("Evil");
    let content =
        approved.stored("snapshots").into_iter().find(|path| path.ends_with("new/a.txt")).unwrap();
    approved.tamper(&content, Some(&ana.read("a.txt")));
    assert!(!approved.is_approved());
}

#[test]
fn an_edit_that_takes_a_tracked_file_past_the_limit_ends_an_approval() {
    let ana = User::on_topic();
    let review = ana.configure("[limits]\nfile_bytes = 2000\n").worktree(&[]);
    review.submit("approve");
    ana.write("data.bin", lines(500));
    assert!(review.is_approved());
    ana.write("b.txt", lines(500));
    assert!(!review.is_approved());
    ana.fails(&["gate"], "not_approved");
}

#[test]
fn reviewers_without_an_email_are_told_apart_by_name() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    ana.git(&["config", "user.email", ""]);
    review.submit("request_changes");
    ana.git(&["config", "user.name", "Bo"]);
    review.submit("approve");
    assert!(!review.is_approved());
}
