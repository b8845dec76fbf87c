//! Which review a piece of work belongs to, and who may say what a review reads.

use crate::support::*;

fn detached() -> User {
    let ana = User::new();
    ana.git(&["checkout", "-q", "--detach"]);
    ana
}

/// A worktree review with a thread and a veto.
pub fn vetoed(user: &User) -> Review {
    let review = user.worktree(&[]);
    review.comment("a.txt", (10, 10), "Not like this", "draft");
    review.submit("request_changes");
    review
}

#[test]
fn detached_work_keeps_its_review_and_other_work_gets_its_own() {
    let ana = detached();
    let first = vetoed(ana.edit("a.txt", "line 10\n", "ten\n"));
    ana.edit("a.txt", "ten\n", "TEN\n").commit("Spell ten");
    assert_eq!(ana.worktree(&[]).id, first.id);
    ana.write("c.txt", "sea\n").shell("git add . && git commit -q --amend -m Both").succeeded();
    assert_eq!(ana.worktree(&[]).id, first.id);
    let work = ana.git(&["rev-parse", "HEAD"]);

    ana.git(&["checkout", "-q", "--detach", "main"]);
    let second = ana.edit("a.txt", "line 20\n", "twenty\n").worktree(&[]);
    assert_ne!(second.id, first.id);
    assert_eq!(second.blockers(), json!(["no_approval"]));
    assert!(text(&first.poll(&[])["warning"]).contains("is not checked out"));
    assert_eq!(first.paths(), json!(["a.txt", "c.txt"]));

    ana.shell(&format!("git stash -q && git checkout -q {work}")).succeeded();
    assert_eq!(ana.write("d.txt", "dee\n").worktree(&[]).id, first.id);
    ana.shell("rm d.txt && git checkout -q --detach main && git stash pop -q").succeeded();
    assert_eq!(ana.worktree(&[]).id, second.id);
    assert_eq!(ana.edit("a.txt", "twenty\n", "XX\n").worktree(&[]).id, second.id);
}

#[test]
fn uncommitted_detached_work_is_known_until_something_else_is_checked_out() {
    let ana = detached();
    let first = vetoed(ana.edit("a.txt", "line 10\n", "ten\n"));
    ana.edit("a.txt", "ten\n", "line 10\n").write("b.txt", "Done here instead\n");
    assert_eq!(ana.worktree(&[]).id, first.id);

    let work = ana.commit("Put away");
    ana.git(&["checkout", "-q", "--detach", "main"]);
    assert_ne!(ana.write("b.txt", "Unrelated\n").worktree(&[]).id, first.id);
    ana.git(&["checkout", "-qf", &work]);
    assert_eq!(ana.write("b.txt", "Fixed\n").worktree(&[]).id, first.id);
}

#[test]
fn a_rebase_of_detached_work_keeps_its_review_through_a_conflict() {
    let ana = detached();
    ana.edit("a.txt", "line 10\n", "ten\n").commit("Spell ten");
    let review = vetoed(&ana);
    ana.upstream(|main| _ = main.edit("a.txt", "line 10\n", "theirs\n"));
    assert_eq!(ana.worktree(&[]).id, review.id);
    assert_eq!(ana.try_git(&["rebase", "main"]).status, Some(1));
    assert_eq!(ana.worktree(&[]).id, review.id);
    assert_eq!(review.stored("snapshots").iter().filter(|path| path.ends_with(".json")).count(), 1);
    ana.shell("git checkout -q --theirs a.txt && git add . && git rebase --continue").succeeded();
    assert_eq!(ana.worktree(&[]).id, review.id);
}

#[test]
fn a_typed_base_stays_pinned_when_detached_work_is_taken_up_again() {
    let ana = detached();
    let work = ana.write("c.txt", "sea\n").commit("Sea");
    let first = ana.worktree(&["--base", "HEAD~1"]);
    ana.git(&["checkout", "-q", "--detach", "main"]);
    ana.write("other.txt", "o\n").commit("Other");
    assert_ne!(ana.worktree(&[]).id, first.id);
    ana.git(&["checkout", "-q", &work]);
    ana.write("d.txt", "dee\n").commit("Dee");
    assert_eq!(ana.worktree(&["--base", "HEAD~1"]).id, first.id);
    assert_eq!(first.paths(), json!(["c.txt", "d.txt"]));
}

#[test]
fn a_selection_that_plain_git_brought_is_not_read_until_it_is_accepted() {
    let ana = User::new();
    ana.write(".gitignore", ".env\n").commit("Ignore");
    let review = ana.write(".env", "SECRET=1\n").select("a.txt");
    let refspec = "refs/suikou/*:refs/suikou/*";
    let ben = ana.clone_as("ben", &[]);
    ben.git(&["fetch", "-q", "origin", refspec]);
    ben.write(".env", "").review(&review.id).ok("set-files", &["--files", "a.txt,b.txt,.env"]);
    ana.git(&["fetch", "-q", &ben.url(), refspec]);

    let tip = review.tip();
    let wait = ana.run(&["wait", &review.id, "--timeout", "0"]);
    assert!(wait.stderr.contains(".env") && wait.stderr.contains("b.txt"), "{}", wait.stderr);
    assert!(wait.stderr.contains(&format!("review update {}", review.id)));
    assert_eq!(ana.viewer().get(&format!("/reviews/{}", review.id)).status, 200);
    assert_eq!((review.tip(), review.paths()), (tip, json!(["a.txt"])));
    review.update();
    assert_eq!(review.paths(), json!([".env", "a.txt", "b.txt"]));
}

#[test]
fn the_board_offers_an_existing_worktree_review_and_changes_nothing() {
    let ana = User::on_topic();
    let review = ana.write("c.txt", "sea\n").worktree(&[]);
    review.submit("approve");
    let tip = review.tip();
    let project = ana.ok(&["project", "list"])["projects"][0]["id"].clone();
    let form = json!({ "project": project, "kind": "worktree", "name": "Mine", "base": "HEAD" });
    let start = || ana.viewer().post("/reviews", form.to_string().as_bytes()).json();
    assert_eq!(start(), json!({ "review_id": review.id, "existing": "Work on topic" }));
    assert!(review.tip() == tip && review.is_approved());

    ana.commit("Sea");
    ana.git(&["branch", "-f", "main", "topic"]);
    ana.write("d.txt", "dee\n");
    let next = start();
    assert!(next["review_id"] != review.id.as_str() && next["existing"].is_null(), "{next}");
}

#[test]
fn installing_the_skill_says_to_commit_or_ignore_its_files() {
    let ana = User::new();
    let advises = |options: &[&str]| {
        let ran = ana.run(&[&["skill", "--install"], options].concat()).succeeded();
        (ran.stdout + &ran.stderr).contains("Commit these files, or ignore them")
    };
    assert!(advises(&[]));
    assert!(!advises(&["--global"]));
}

#[test]
fn two_commits_of_one_second_to_one_file_are_not_the_same_work() {
    let ana = detached();
    let commit =
        |message: &str| ana.git(&["commit", "-qam", message, "--date", "2020-01-01T00:00Z"]);
    ana.edit("a.txt", "line 10\n", "ten\n");
    commit("Ten");
    let first = vetoed(&ana);
    ana.git(&["checkout", "-q", "--detach", "main"]);
    ana.edit("a.txt", "line 20\n", "twenty\n");
    commit("Twenty");
    assert_ne!(ana.worktree(&[]).id, first.id);
}
