//! When a review loses sight of the work, it follows it or says so, and no approval passes unseen.

use crate::support::*;

#[track_caller]
fn assert_warns(output: &Value, parts: &[&str]) {
    let warning = output["warning"].as_str().unwrap_or_default();
    assert!(parts.iter().all(|part| warning.contains(part)), "{output}");
}

#[test]
fn work_that_lands_behind_the_approved_change_ends_the_approval() {
    let more = "echo unseen > c.txt && git add . && git commit -qm More";
    let landings = [
        format!("{more} && git branch -f main topic"),
        format!(
            "{more} && git checkout -q main && git merge -q --no-ff topic && git branch -qd topic"
        ),
        format!("git branch -f main topic && {more} && git branch -f main topic"),
        format!(
            "git checkout -qb side && {more} && git checkout -q topic && git merge -q side && git branch -f main topic"
        ),
        format!(
            "{more} && git checkout -q main && git commit -q --allow-empty -m Other && git rebase -q main topic && git branch -f main topic"
        ),
    ];
    for landing in landings {
        let ana = User::on_topic();
        let reviews = [ana.create_diff(&[]), ana.worktree(&[])];
        reviews.iter().for_each(|review| _ = review.submit("approve"));
        ana.shell(&landing).succeeded();
        for review in reviews {
            assert!(!review.is_approved(), "{landing}");
            let told = review.poll(&[]).to_string();
            assert!(
                told.contains("no approval holds") || told.contains("no approval covers"),
                "{told}"
            );
        }
    }
}

#[test]
fn a_change_that_landed_alone_keeps_its_approval_when_its_branch_catches_up() {
    let landings = [
        "git checkout -q main && git merge -q --squash topic && git commit -qm Squashed && git checkout -q topic && git merge -q main",
        "git checkout -q main && git merge -q --no-ff topic && git checkout -q topic && git merge -q --no-ff main",
    ];
    for landing in landings {
        let ana = User::on_topic();
        let review = ana.create_diff(&[]);
        review.submit("approve");
        ana.shell(landing).succeeded();
        assert!(review.is_approved(), "{landing}");
    }
}

#[test]
fn work_after_an_approval_has_landed_is_said_to_be_uncovered() {
    let ana = User::new();
    let review = ana.write("b.txt", "approved\n").worktree(&[]);
    review.submit("approve");
    ana.commit("Approved");
    assert_eq!(review.export().get("warning"), None);
    ana.write("b.txt", "unseen\n");
    for critique in [review.export(), review.poll(&[])] {
        assert_warns(&critique, &["does not cover the work since"]);
    }
}

#[test]
fn a_base_that_is_gone_is_named_with_the_remedy() {
    let ana = User::on_topic();
    ana.git(&["checkout", "-qb", "stacked"]);
    ana.write("c.txt", "sea\n").commit("Sea");
    let review = ana.worktree(&["--base", "topic"]);
    ana.shell("git branch -qD topic").succeeded();
    review.submit("approve");
    assert_warns(&ana.event(&[]), &["topic is gone", "--base"]);
    assert!(ana.viewer().get(&format!("/reviews/{}", review.id)).body.contains("topic is gone"));
    ana.git(&["branch", "-f", "main", "HEAD~1"]);
    review.ok("update", &["--base", "main"]);
    let event = ana.event(&[]);
    assert_eq!((&event["verdict"], event.get("warning")), (&json!("approved"), None));
}

#[test]
fn a_head_that_is_gone_is_named_unless_its_change_has_landed() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    ana.git(&["branch", "-m", "renamed"]);
    assert_warns(&review.poll(&[]), &["topic is gone", "--head"]);
    ana.git(&["branch", "-f", "main", "renamed"]);
    assert_eq!(review.poll(&[]).get("warning"), None);
}

#[test]
fn a_pinned_head_that_was_amended_is_named() {
    let ana = User::on_topic();
    let review = ana.create_diff(&["--head", &ana.git(&["rev-parse", "HEAD"])]);
    ana.edit("a.txt", "ten", "TEN").git(&["commit", "-qa", "--amend", "-m", "Amended"]);
    assert_warns(&review.poll(&[]), &["HEAD has moved past it"]);
    ana.git(&["checkout", "-q", "main"]);
    assert_eq!(review.poll(&[]).get("warning"), None);
}

#[test]
fn a_worktree_review_follows_its_branch_through_a_rename() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    let thread = review.comment("a.txt", (10, 10), "Fix", "draft");
    review.submit("request_changes");
    ana.shell("git branch -m interim && git branch -m renamed").succeeded();
    let payload = json!({ "replies": [{ "threadId": thread, "body": "Done" }] }).to_string();
    let event = ana.pipe(&["review", "--push", "-", "--timeout", "0"], payload.as_bytes()).json();
    assert_eq!((&event["reviewId"], &event["verdict"]), (&json!(review.id), &json!("declined")));
    ana.git(&["checkout", "-qb", "topic"]);
    assert_ne!(ana.event(&[])["reviewId"], review.id);
}

#[test]
fn branching_off_with_vetoed_work_names_the_earlier_review() {
    let ana = User::new();
    let review = ana.write("b.txt", "edited\n").worktree(&[]);
    review.submit("request_changes");
    ana.git(&["checkout", "-qb", "topic"]);
    assert_warns(&ana.event(&[]), &[&review.id, "open feedback"]);
    review.submit("approve");
    ana.git(&["checkout", "-qb", "another"]);
    assert_eq!(ana.event(&[]).get("warning"), None);
}

#[test]
fn a_rebase_under_way_keeps_the_review_and_suspends_its_approval() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    review.submit("approve");
    ana.upstream(|main| _ = main.edit("a.txt", "line 10\n", "X\n"));
    assert_ne!(ana.try_git(&["rebase", "main"]).status, Some(0));
    let event = ana.event(&[]);
    assert_eq!((&event["reviewId"], &event["type"]), (&json!(review.id), &json!("idle")));
    assert_warns(&event, &["rebase"]);
    ana.git(&["rebase", "--abort"]);
    assert_eq!(ana.event(&[])["verdict"], "approved");
}

#[test]
fn a_linked_worktree_sees_the_commits_that_end_an_approval() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    review.submit("approve");
    ana.shell("git checkout -q main && git worktree add -q ../linked topic").succeeded();
    let linked = ana.at("../linked").review(&review.id);
    assert!(linked.is_approved());
    linked.user.write("unseen.txt", "u\n").commit("More");
    let critique = linked.poll(&[]);
    assert_eq!((&critique["approved"], linked.paths()), (&json!(false), json!(["a.txt"])));
    assert_warns(&critique, &["home is another checkout", "review update"]);
}

#[test]
fn a_checkout_that_has_lost_the_home_is_told() {
    let ana = User::on_topic();
    let (origin, review) = (ana.add_origin(), ana.worktree(&[]));
    ana.git(&["push", "-q", "origin", "topic"]);
    ana.ok(&["push", &review.id]);
    let bo = origin.clone_as("bo", &["--branch", "topic"]);
    bo.ok(&["pull"]);
    bo.review(&review.id).update();
    bo.ok(&["push"]);
    ana.ok(&["pull"]);
    assert_eq!(review.poll(&[]).get("warning"), None);
    ana.write("unseen.txt", "u\n");
    assert_warns(&review.poll(&[]), &["no verdict covers it"]);
    assert_warns(&ana.event(&[]), &[&review.id, "taken over"]);
}
