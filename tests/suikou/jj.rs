//! Working with the real jj, in a repository that it shares with git.

use crate::{identity::vetoed, support::*};

#[track_caller]
pub fn jj(user: &User, arguments: &str) -> String {
    let script = format!("JJ_USER=ana JJ_EMAIL=ana@example.com JJ_EDITOR=true jj {arguments}");
    user.shell(&script).succeeded().stdout
}

fn colocated() -> User {
    let ana = User::new();
    jj(&ana, "git init --colocate");
    ana
}

fn change_id(user: &User, revision: &str) -> String {
    jj(user, &format!("log --no-graph -T change_id -r {revision}"))
}

/// Moves `main` on, and comes back to the change `work`.
fn advance_main(user: &User, work: &str) {
    jj(user, "new main");
    user.write("upstream.txt", "up\n");
    jj(user, "commit -m Upstream");
    jj(user, "bookmark set main -r @-");
    jj(user, &format!("new {work}"));
}

#[test]
#[ignore = "needs jj; tests/run runs it"]
fn a_worktree_review_follows_its_change_through_every_rewrite() {
    let ana = colocated();
    let review = vetoed(ana.edit("a.txt", "line 10\n", "ten\n"));
    let work = change_id(&ana, "@");
    jj(&ana, "commit -m Ten");
    ana.edit("a.txt", "ten\n", "TEN\n");
    assert_eq!(ana.worktree(&[]).id, review.id);
    assert_eq!(column(&review.comments(&[]), "body"), json!(["Not like this"]));
    jj(&ana, "squash");
    assert_eq!(ana.worktree(&[]).id, review.id);
    review.submit("approve");

    jj(&ana, "describe @- -m Reworded");
    assert!(review.is_approved());
    advance_main(&ana, &work);
    jj(&ana, "rebase -d main");
    assert_eq!(ana.worktree(&[]).id, review.id);
    assert_eq!((review.paths(), review.is_approved()), (json!(["a.txt"]), true));
    ana.write("c.txt", "sea\n");
    assert_eq!(review.blockers(), json!(["content_changed"]));
}

#[test]
#[ignore = "needs jj; tests/run runs it"]
fn an_approval_given_on_a_branch_holds_when_jj_leaves_it() {
    let ana = colocated();
    ana.git(&["checkout", "-qb", "topic"]);
    jj(&ana, "status");
    let review = ana.edit("a.txt", "line 10\n", "ten\n").worktree(&[]);
    review.submit("approve");
    jj(&ana, "commit -m Ten");
    assert!(review.is_approved());
    ana.write("c.txt", "sea\n");
    review.poll(&[]);
    assert_eq!((review.paths(), review.is_approved()), (json!(["a.txt", "c.txt"]), false));
    assert_eq!(ana.worktree(&[]).id, review.id);
}

#[test]
#[ignore = "needs jj; tests/run runs it"]
fn unrelated_work_gets_its_own_review_and_going_back_finds_the_old_one() {
    // jj leaves HEAD on `main` if that is where it finds it.
    for start in ["main", "--detach"] {
        let ana = colocated();
        ana.git(&["checkout", "-q", start]);
        let first = vetoed(ana.edit("a.txt", "line 10\n", "ten\n"));
        let first_change = change_id(&ana, "@");
        jj(&ana, "new main");
        ana.fails(&["review", "--worktree", "--timeout", "0"], "no_changes");
        let second = ana.edit("a.txt", "line 20\n", "twenty\n").worktree(&[]);
        let second_change = change_id(&ana, "@");
        assert_ne!(second.id, first.id);
        assert_eq!(second.ok("show", &[])["name"], "Work on a.txt");
        second.submit("approve");
        assert!(second.is_approved());

        jj(&ana, &format!("edit {first_change}"));
        assert_eq!(ana.edit("a.txt", "ten\n", "TEN\n").worktree(&[]).id, first.id);
        assert_eq!(second.blockers(), json!(["content_unknown"]));
        jj(&ana, &format!("edit {second_change}"));
        assert_eq!(ana.worktree(&[]).id, second.id);
        assert!(second.is_approved());
    }
}

#[test]
#[ignore = "needs jj; tests/run runs it"]
fn a_review_of_commits_follows_its_change_and_no_other() {
    let ana = colocated();
    ana.edit("a.txt", "line 10\n", "ten\n");
    jj(&ana, "commit -m Ten");
    let work = change_id(&ana, "@-");
    let review = ana.create_diff(&[]);
    review.submit("approve");
    ana.write("c.txt", "sea\n");
    jj(&ana, "squash");
    assert_eq!(review.blockers(), json!(["content_changed"]));
    review.poll(&[]);
    review.submit("approve");
    jj(&ana, "describe @- -m Reworded");
    advance_main(&ana, &work);
    jj(&ana, "rebase -d main");
    assert!(review.is_approved());

    jj(&ana, "new main");
    ana.edit("a.txt", "line 20\n", "twenty\n");
    jj(&ana, "commit -m Reworded");
    review.poll(&[]);
    assert_eq!(review.blockers(), json!(["content_unknown"]));
    jj(&ana, &format!("edit {work}"));
    assert_eq!((review.paths(), review.is_approved()), (json!(["a.txt", "c.txt"]), true));
}

#[test]
#[ignore = "needs jj; tests/run runs it"]
fn a_landed_change_keeps_its_review_until_new_work_begins() {
    let ana = colocated();
    jj(&ana, "new main");
    let review = ana.edit("a.txt", "line 10\n", "ten\n").worktree(&[]);
    review.submit("approve");
    jj(&ana, "commit -m Ten");
    jj(&ana, "bookmark set main -r @-");
    assert_eq!(ana.worktree(&[]).id, review.id);
    assert_eq!(review.landed(), ana.git(&["rev-parse", "main"]));
    let next = ana.edit("a.txt", "line 20\n", "twenty\n").worktree(&[]);
    assert!(next.id != review.id && !next.is_approved());
}

#[test]
#[ignore = "needs jj; tests/run runs it"]
fn reviewing_neither_runs_jj_nor_changes_its_files() {
    let ana = colocated();
    ana.git(&["checkout", "-q", "--detach"]);
    let review = ana.edit("a.txt", "line 10\n", "ten\n").worktree(&[]);
    let spy = ana.script(ana.home.join("spy/jj"), "touch ~/ran");
    let state = || ana.shell("find .jj .git/index -type f -exec cksum {} + | sort").stdout;
    let before = state();
    ana.write("c.txt", "sea\n");
    let spies = spy.parent().unwrap().display();
    ana.shell(&format!("PATH={spies}:$PATH suikou review --worktree --timeout 0")).succeeded();
    assert_eq!(review.paths(), json!(["a.txt", "c.txt"]));
    assert!(state() == before && !ana.home.join("ran").exists());

    ana.write(".jj/working_copy/checkout", [0x12, 0xff, 0xff]);
    assert_eq!(ana.worktree(&[]).id, review.id);
}

#[test]
#[ignore = "needs jj; tests/run runs it"]
fn a_push_is_refused_for_the_files_that_jj_added_by_itself() {
    let ana = colocated();
    ana.add_origin();
    ana.write("notes.txt", "n\n").write("plans/plan.md", "p\n");
    jj(&ana, "status");
    assert!(ana.git(&["ls-files"]).contains("notes.txt"));
    for review in [ana.worktree(&[]), ana.select("notes.txt,plans")] {
        let refused = ana.run(&["push", &review.id]).failed("sync_failed");
        refused.says("notes.txt, plans/plan.md").says("jj commit");
    }
}

#[test]
#[ignore = "needs jj; tests/run runs it"]
fn a_workspace_that_git_cannot_see_is_refused_with_the_reason() {
    let ana = colocated();
    ana.edit("a.txt", "line 10\n", "ten\n");
    for folder in ["../beside", "inside"] {
        jj(&ana, &format!("workspace add {folder}"));
        let agent = ana.at(folder);
        agent.write("c.txt", "sea\n");
        agent
            .fails(&["review", "--worktree", "--timeout", "0"], "not_a_git_repo")
            .says("added jj workspace");
    }
    let ben = ana.stranger("ben");
    jj(&ben, "git init --no-colocate");
    ben.fails(&["review", "create-diff"], "not_a_git_repo").says("jj git colocation enable");
    jj(&ben, "git colocation enable");
    assert_eq!(ben.write("c.txt", "sea\n").worktree(&[]).paths(), json!(["c.txt"]));
}

#[test]
#[ignore = "needs jj; tests/run runs it"]
fn a_review_from_before_jj_is_followed_and_its_base_is_no_longer_pinned() {
    let ana = User::new();
    let review = vetoed(ana.edit("a.txt", "line 10\n", "ten\n"));
    jj(&ana, "git init --colocate");
    let work = change_id(&ana, "@");
    assert_eq!(ana.worktree(&[]).id, review.id);
    advance_main(&ana, &work);
    jj(&ana, "rebase -d main");
    assert_eq!(ana.edit("a.txt", "ten\n", "TEN\n").worktree(&[]).id, review.id);
    assert_eq!(review.paths(), json!(["a.txt"]));
}

#[test]
#[ignore = "needs jj; tests/run runs it"]
fn a_commit_made_with_git_stays_in_the_review() {
    let ana = colocated();
    ana.git(&["checkout", "-q", "--detach"]);
    let review = vetoed(ana.edit("a.txt", "line 10\n", "ten\n"));
    ana.commit("Ten");
    jj(&ana, "status");
    assert_eq!(ana.edit("a.txt", "ten\n", "TEN\n").worktree(&[]).id, review.id);
    ana.edit("a.txt", "TEN\n", "X\n").commit("Fix");
    assert_eq!(ana.worktree(&[]).id, review.id);
}
