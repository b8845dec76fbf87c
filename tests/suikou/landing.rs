//! Landing is a fact of its own, beside the approval.

use crate::support::*;

const SQUASH: &str =
    "git checkout -q main && git merge -q --squash topic && git commit -qm Squashed";

#[test]
fn landed_names_the_commit_of_the_base_that_took_the_change() {
    let landings = [
        "git checkout -q main && git merge -q topic",
        "git checkout -q main && git merge -q --no-ff topic",
        SQUASH,
        "git checkout -q main && git mv a.txt moved.txt && git commit -qm Move && git cherry-pick main..topic",
    ];
    for landing in landings {
        let ana = User::on_topic();
        ana.edit("a.txt", "ten", "TEN").commit("Again");
        let review = ana.create_diff(&[]);
        review.submit("approve");
        assert_eq!(review.landed(), Value::Null);
        ana.shell(landing).succeeded();
        let commit = ana.git(&["rev-parse", "main"]);
        ana.write("later.txt", "l\n").commit("Later");
        assert_eq!((review.landed(), review.is_approved()), (json!(commit), true), "{landing}");
        ana.git(&["branch", "-qD", "topic"]);
        assert_eq!((review.landed(), review.is_approved()), (json!(commit), true), "{landing}");
        assert_eq!(review.poll(&[])["landed"], commit);
    }
}

#[test]
fn a_change_lands_without_being_approved_by_that() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    ana.shell(SQUASH).succeeded();
    assert_eq!(review.landed(), ana.git(&["rev-parse", "main"]));
    assert_eq!(review.blockers(), json!(["no_approval"]));
}

#[test]
fn an_edit_after_the_approved_commit_on_main_ends_the_approval() {
    let ana = User::new();
    let review = ana.write("b.txt", "approved\n").worktree(&[]);
    review.submit("approve");
    let commit = ana.commit("Approved");
    assert_eq!((review.landed(), review.is_approved()), (json!(commit), true));
    for edit in ["unseen\n", "bee\n"] {
        ana.write("b.txt", edit);
        assert_eq!(
            (review.landed(), review.blockers()),
            (json!(commit), json!(["content_changed"]))
        );
    }
    assert_eq!(review.poll(&[])["approved"], false);
}

#[test]
fn more_work_on_the_branch_ends_the_approval_until_the_branch_is_gone() {
    let ana = User::on_topic();
    ana.shell("git config core.logAllRefUpdates false && rm -r .git/logs").succeeded();
    let review = ana.create_diff(&[]);
    review.submit("approve");
    let approved = ana.git(&["rev-parse", "HEAD"]);
    ana.write("unseen.txt", "u\n").commit("More");
    ana.shell("git checkout -q main && git merge -q topic").succeeded();
    assert_eq!((review.landed(), review.blockers()), (json!(approved), json!(["content_changed"])));
    ana.git(&["branch", "-qd", "topic"]);
    assert_eq!((review.landed(), review.is_approved()), (json!(approved), true));
}

#[test]
fn a_review_is_under_way_again_once_it_has_a_snapshot_of_later_work() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    review.submit("approve");
    ana.shell(&format!("{SQUASH} && git checkout -q topic")).succeeded();
    ana.write("unseen.txt", "u\n").commit("More");
    assert_eq!(review.landed(), ana.git(&["rev-parse", "main"]));
    let critique = review.poll(&[]);
    assert_eq!((&critique["landed"], &critique["approved"]), (&Value::Null, &json!(false)));
    assert_eq!(review.paths(), json!(["a.txt", "unseen.txt"]));
}

#[test]
fn a_landing_is_found_however_many_commits_follow_it() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    review.submit("approve");
    ana.shell(&format!("{SQUASH} && git branch -qD topic")).succeeded();
    let squashed = ana.git(&["rev-parse", "main"]);
    let mut stream = format!("reset refs/heads/main\nfrom {squashed}\n");
    for number in 0..1010 {
        stream += "commit refs/heads/main\ncommitter bo <bo@example.com> 1700000000 +0000\n";
        stream +=
            &format!("data <<END\nLater\nEND\nM 644 inline count\ndata <<END\n{number}\nEND\n");
    }
    ana.write("../stream", stream).shell("git fast-import --quiet < ../stream").succeeded();
    assert_eq!((review.landed(), review.is_approved()), (json!(squashed), true));
    ana.ok(&["notes"]);
    assert!(ana.git(&["notes", "--ref=suikou", "show", &squashed]).contains("Approved by ana"));
}

#[test]
fn the_upper_review_of_a_stack_follows_its_base_to_where_that_landed() {
    let landings = [
        ("main", "git branch -f main topic".to_owned()),
        ("main", format!("{SQUASH} && git rebase -q --onto main topic stacked")),
        ("release", "git branch release topic".to_owned()),
    ];
    for (target, landing) in landings {
        let ana = User::on_topic();
        ana.git(&["checkout", "-qb", "stacked"]);
        ana.write("c.txt", "sea\n").commit("Sea");
        let reviews = [ana.create_diff(&["--base", "topic"]), ana.worktree(&["--base", "topic"])];
        reviews.iter().for_each(|review| _ = review.submit("approve"));
        ana.shell(&format!("{landing} && git branch -qD topic")).succeeded();

        ana.ok(&["gate", "--base", target]);
        assert!(reviews.iter().all(Review::is_approved), "{landing}");
        assert_eq!(reviews[0].poll(&[]).get("warning"), None);
        assert_eq!(ana.event(&["--base", "topic"])["verdict"], "approved");
        let board = ana.viewer().get("/").body;
        assert!(
            board.contains(&format!("{target}…stacked"))
                && board.contains(&format!("{target}…worktree"))
        );

        ana.git(&["branch", "-f", target, "stacked"]);
        assert_eq!(reviews[0].landed(), ana.git(&["rev-parse", "stacked"]));
    }
}
