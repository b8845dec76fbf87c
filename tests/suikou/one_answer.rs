//! A review, the gate and the inbox give one answer, whatever the base has done since.

use crate::{
    policy::{POLICY, refusal, under},
    support::*,
    sync::MANUAL,
};

/// The review's row in `suikou status`, whether or not it has landed.
fn state_of(review: &Review) -> Value {
    let all = review.user.ok(&["status", "--json"])["reviews"].clone();
    all.as_array().unwrap().iter().find(|row| row["id"] == review.id).unwrap()["state"].clone()
}

fn turn_of(review: &Review) -> String {
    let all = review.user.ok(&["status", "--json"])["inbox"].clone();
    text(&all.as_array().unwrap().iter().find(|row| row["id"] == review.id).unwrap()["turn"])
}

fn run(user: &User, script: &str) {
    user.shell(&format!("set -e\n{script}")).succeeded();
}

/// The review as another clone has it, once all is synced.
fn in_clone(origin: &User, name: &str, review: &Review) -> Review {
    let user = origin.clone_as(name, &[]);
    user.configure(MANUAL).ok(&["pull"]);
    user.review(&review.id)
}

/// A shared review of `topic`, and a second clone that has that branch checked out.
fn shared_with_ci(ana: &User) -> (Review, User) {
    let origin = ana.add_origin();
    let review = ana.configure(MANUAL).create_diff(&[]);
    ana.git(&["push", "-q", "origin", "topic"]);
    ana.ok(&["push", &review.id]);
    let ci = in_clone(&origin, "ci", &review).user;
    ci.git(&["checkout", "-q", "topic"]);
    (review, ci)
}

/// Reviews `topic`, and a branch `top` on it.
fn stack(ana: &User) -> (Review, Review) {
    let bottom = ana.create_diff(&[]);
    ana.git(&["checkout", "-qb", "top", "--track", "topic"]);
    ana.write("top.txt", "top\n").commit("Top");
    (bottom, ana.create_diff(&[]))
}

const SQUASH_TOPIC: &str =
    "git checkout -q main; git merge -q --squash topic; git commit -qm Squashed; git checkout -q -";

#[test]
fn a_rule_guards_the_path_to_which_the_base_has_moved_a_file() {
    let ana = under("[[rule]]\npaths = ['auth/**']\nreviewers = ['sec@example.com']");
    let review = ana.create_diff(&[]);
    review.submit_as("bo", "approve");
    ana.upstream(|main| run(main, "mkdir auth; git mv a.txt auth/a.txt"));
    assert_eq!((review.blockers(), refusal(&ana)), (json!(["rule"]), json!(["rule"])));

    run(&ana, "git checkout -qb merged main; git merge -q --no-ff topic
               git checkout -qb squashed main; git merge -q --squash topic; git commit -qm Squashed");
    for branch in ["merged", "squashed"] {
        ana.fails(&["gate", branch], "not_approved").says("sec@example.com");
    }
    review.submit_as("sec", "approve");
    for branch in ["merged", "squashed", "topic"] {
        ana.ok(&["gate", branch]);
    }
}

#[test]
fn of_runs_that_did_not_see_each_other_a_failure_counts() {
    let ana = under("[checks]\ntests = 'test ! -e ~/broken'");
    let (review, ci) = shared_with_ci(&ana);

    review.submit("approve");
    ana.ok(&["check", &review.id]);
    ana.ok(&["sync"]);
    run(&ci, "touch ~/broken");
    ci.run(&["check", &review.id]).failed("check_failed");
    ci.ok(&["sync"]);
    ana.ok(&["sync"]);
    assert_eq!((review.blockers(), refusal(&ana)), (json!(["check"]), json!(["check"])));
    assert_eq!(column(&review.export()["checks"], "passed"), json!([false]));
    assert_eq!(turn_of(&review), "The check tests failed");

    ana.ok(&["check", &review.id]);
    assert!(review.is_approved(), "a run that has seen the failure takes its place");
}

#[test]
fn a_late_run_on_an_earlier_version_leaves_the_approval() {
    let ana = under("[checks]\ntests = 'true'");
    let (review, ci) = shared_with_ci(&ana);

    ana.edit("a.txt", "ten", "10").commit("Use digits");
    ana.ok(&["check", &review.id]);
    review.submit("approve");
    // Each run raises the clock, so that CI's last is the latest by it.
    for _ in 0..6 {
        ci.ok(&["check", &review.id]);
    }
    ci.ok(&["sync"]);
    ana.ok(&["sync"]);
    assert!(review.is_approved());
    ana.ok(&["gate", "HEAD"]);
}

#[test]
fn an_unreadable_record_blocks_if_the_policy_asks_about_its_kind() {
    for (policy, folder) in
        [("resolved = true", "comments"), ("[checks]\ntests = 'true'", "checks")]
    {
        for is_asked in [true, false] {
            let ana = under(if is_asked { policy } else { "" });
            let review = ana.create_diff(&[]);
            review.comment("a.txt", (10, 10), "Fix", "draft");
            ana.ok(&["check", &review.id, "tests", "--", "true"]);
            review.submit("approve");
            let records = review.stored(folder);
            let record = records.iter().find(|path| path.ends_with(".json")).unwrap();
            review.tamper(record, Some("{"));
            assert_eq!(review.is_approved(), !is_asked, "{policy}");
            if is_asked {
                assert_eq!(refusal(&ana), json!(["unreadable_record"]));
                assert!(review.page("").contains("so it blocks approval"));
            }
        }
    }
}

#[test]
fn the_authors_are_those_of_the_commits_that_are_judged() {
    let ana = under("self_approval = false");
    let review = ana.create_diff(&[]);
    review.submit_as("bo", "approve");
    let original = ana.git(&["rev-parse", "HEAD"]);
    ana.git(&["commit", "-q", "--amend", "--no-edit", "--author", "bo <bo@example.com>"]);
    for _ in 0..2 {
        assert_eq!(
            (review.blockers(), refusal(&ana)),
            (json!(["approvals"]), json!(["approvals"]))
        );
        review.update();
    }
    ana.git(&["reset", "-q", "--hard", &original]);
    assert!(review.is_approved());
    ana.ok(&["gate", "HEAD"]);
}

#[test]
fn a_change_that_is_made_again_after_a_revert_is_neither_approved_nor_landed() {
    let ana = under("");
    let origin = ana.add_origin();
    let review = ana.create_diff(&[]);
    review.submit("approve");
    ana.ok(&["push", &review.id]);
    run(
        &ana,
        "git checkout -q main; git merge -q topic; git revert --no-edit HEAD; git push -q origin main",
    );
    assert_eq!((review.is_approved(), state_of(&review)), (true, json!("landed")));

    run(&ana, "git checkout -qB topic; git revert --no-edit HEAD");
    review.update();
    for review in [&review, &in_clone(&origin, "bo", &review)] {
        assert_eq!((review.is_approved(), review.landed()), (false, Value::Null));
        assert!(!["landed", "approved"].contains(&&*text(&state_of(review))));
    }
    assert_eq!(refusal(&ana), json!(["approvals"]));
}

#[test]
fn the_top_of_a_stack_stays_approved_when_the_bottom_is_squashed_and_its_branch_kept() {
    let ana = under("");
    let (bottom, top) = stack(&ana);
    bottom.submit("approve");
    top.submit("approve");
    top.poll(&[]);
    run(&ana, SQUASH_TOPIC);
    assert!(top.is_approved());
    assert_eq!(ana.ok(&["gate", "top"])["review_ids"], json!([top.id]));
    assert_eq!(top.ok("show", &[])["needs_restack"], true);
    assert!(top.page("").contains("git rebase --onto main topic"));

    ana.git(&["rebase", "-q", "--onto", "main", "topic"]);
    for _ in 0..2 {
        assert_eq!((top.is_approved(), top.paths()), (true, json!(["top.txt"])));
        assert_eq!(top.ok("show", &[])["needs_restack"], false);
        ana.ok(&["gate", "top"]);
        top.update();
    }
}

#[test]
fn a_squashed_bottom_that_was_reverted_is_a_part_of_the_change_again() {
    let ana = under("");
    let (bottom, top) = stack(&ana);
    bottom.submit("approve");
    top.submit("approve");
    run(&ana, SQUASH_TOPIC);
    ana.upstream(|main| {
        main.git(&["revert", "--no-commit", "HEAD"]);
        main.edit("a.txt", "line 1\n", "one\n");
    });
    ana.git(&["branch", "-qD", "topic"]);
    assert_eq!((top.is_approved(), top.paths()), (false, json!(["a.txt", "top.txt"])));
    ana.fails(&["gate", "top"], "not_approved");
}

#[test]
fn the_top_of_a_stack_holds_its_own_change_once_the_bottom_is_squashed_and_deleted() {
    for is_fixed in [false, true] {
        let ana = User::on_topic();
        let (bottom, top) = stack(&ana);
        top.submit("approve");
        if is_fixed {
            run(
                &ana,
                "git checkout -q topic; echo fix > fix.txt; git add .; git commit -qm Fix
                       git rebase -q topic top",
            );
            bottom.update();
        }
        bottom.submit("approve");
        run(&ana, &format!("{SQUASH_TOPIC}; git branch -qD topic"));
        for _ in 0..2 {
            assert_eq!((top.is_approved(), top.paths()), (true, json!(["top.txt"])), "{is_fixed}");
            ana.ok(&["gate", "top"]);
            top.update();
        }
        run(&ana, "git checkout -q main; git merge -q --squash top; git commit -qm Top");
        assert_eq!(
            (top.is_approved(), top.landed()),
            (true, json!(ana.git(&["rev-parse", "main"])))
        );
    }
}

#[test]
fn a_base_keeps_its_own_policy_when_it_gets_a_review() {
    let ana = User::new();
    ana.git(&["checkout", "-qb", "release"]);
    ana.write(POLICY, "approvals = 2").commit("Be strict");
    ana.git(&["checkout", "-qb", "fix"]);
    ana.write("fix.txt", "fix\n").commit("Fix");
    let review = ana.create_diff(&["--base", "release"]);
    review.submit("approve");
    ana.create_diff(&["--base", "main", "--head", "release"]);
    assert_eq!(review.blockers(), json!(["approvals"]));
    ana.fails(&["gate", "fix", "--base", "release"], "not_approved").says("asks for 2");
    review.submit_as("bo", "approve");
    assert!(review.is_approved());
    ana.ok(&["gate", "fix", "--base", "release"]);
}

#[test]
fn a_review_is_not_approved_while_another_vetoes_its_change() {
    let ana = User::on_topic();
    let (vetoed, approved) = (ana.worktree(&[]), ana.create_diff(&[]));
    let veto = vetoed.submit_as("bo", "request_changes");
    approved.submit("approve");
    assert_eq!(approved.blockers(), json!(["veto"]));
    assert!(approved.page("").contains(&format!("href=\"../reviews/{}\"", vetoed.id)));
    assert_eq!(approved.poll(&[])["approved"], false);

    let waiter = approved.waiter(&[]);
    vetoed.act(json!({ "action": "dismiss", "id": veto["id"] }));
    assert_eq!(waiter.finish().json()["approved"], true);
}

/// A review that bo has vetoed, and a new one of the edited work that cy has approved.
fn started_again() -> (Review, Review, Value) {
    let ana = User::on_topic();
    let first = ana.create_diff(&[]);
    let veto = first.submit_as("bo", "request_changes");
    ana.edit("a.txt", "ten", "10").commit("Use digits");
    let created = ana.run(&["review", "create-diff"]).succeeded().says("That veto stands here too");
    let second = ana.review(&text(&created.json()["review_id"]));
    second.submit_as("cy", "approve");
    (first, second, veto["id"].clone())
}

#[test]
fn a_veto_stands_in_a_new_review_of_the_same_work_until_it_is_lifted_in_either() {
    for (is_lifted_in_first, by_approval) in
        [(false, true), (false, false), (true, true), (true, false)]
    {
        let (first, second, veto) = started_again();
        let ana = &first.user;
        assert_eq!(second.ok("show", &[])["follows"], json!([first.id]));
        assert_eq!((second.blockers(), refusal(ana)), (json!(["veto"]), json!(["veto"])));
        assert_eq!(second.state()["vetoes"], json!([veto]));
        second.assert_records_valid();

        let place = if is_lifted_in_first { &first } else { &second };
        if by_approval {
            place.submit_as("bo", "approve");
        } else {
            place.act(json!({ "action": "dismiss", "id": veto }));
            assert!(!place.page("").contains("dismissed an unreadable"));
        }
        for _ in 0..2 {
            assert!(second.is_approved(), "{is_lifted_in_first} {by_approval}");
            ana.ok(&["gate", "HEAD"]);
            first.update();
        }
    }
}

#[test]
fn a_veto_that_was_taken_over_travels_without_its_review_and_outlives_it() {
    let (first, second, _) = started_again();
    let origin = first.user.add_origin();
    first.user.git(&["push", "-q", "origin", "topic"]);
    first.user.ok(&["push", &second.id]);
    origin.fails(&["gate", "topic"], "not_approved").says("bo requested changes");
    assert_eq!(second.stored("requires"), ["requires/follow"]);

    first.ok("delete", &[]);
    first.user.git(&["checkout", "-qb", "renamed"]);
    let third = first.user.create_diff(&[]);
    assert_eq!(third.ok("show", &[])["follows"], json!([second.id]));
    assert_eq!(third.blockers(), json!(["veto", "no_approval"]));
}

#[test]
fn an_earlier_approval_cannot_be_made_to_lift_a_veto() {
    let ana = User::on_topic();
    let (vetoed, approved) = (ana.worktree(&[]), ana.create_diff(&[]));
    approved.submit_as("bo", "approve");
    let veto = vetoed.submit_as("bo", "request_changes");
    let author = json!({ "name": "bo", "email": "bo@example.com", "role": "human" });
    let vetoes = json!([{ "id": veto["id"], "review": vetoed.id, "author": author, "round": 1 }]);
    let follow = json!({ "kind": "follow", "round": 1, "review": vetoed.id, "vetoes": vetoes });
    approved.forge("changes", "eve", follow);
    assert_eq!(refusal(&ana), json!(["veto"]));
}

#[test]
fn rewriting_the_vetoed_commit_is_no_way_round_its_veto() {
    let ana = User::on_topic();
    ana.create_diff(&[]).submit_as("bo", "request_changes");
    ana.edit("a.txt", "ten", "10").git(&["commit", "-qa", "--amend", "--no-edit"]);
    for again in [ana.create_diff(&[]), ana.worktree(&[])] {
        assert_eq!(again.blockers(), json!(["veto", "no_approval"]));
    }
}

#[test]
fn other_work_takes_over_no_veto() {
    let ana = User::on_topic();
    ana.create_diff(&[]).submit_as("bo", "request_changes");
    for script in [
        "git checkout -qb other main; echo more >> a.txt",
        "git checkout -qB topic main; echo sea > c.txt",
    ] {
        run(&ana, script);
        ana.commit("Other work");
        assert_eq!(ana.create_diff(&[]).ok("show", &[])["follows"], json!([]), "{script}");
    }
}

#[test]
fn opening_a_vetoed_review_does_not_shut_the_gate_on_what_another_approves() {
    let ana = User::on_topic();
    let (vetoed, approved) = (ana.worktree(&[]), ana.create_diff(&[]));
    vetoed.submit_as("bo", "request_changes");
    ana.edit("a.txt", "ten", "10").commit("Use digits");
    approved.update();
    approved.submit("approve");
    let page = ana.viewer().get(&format!("/reviews/{}", vetoed.id));
    assert!(page.body.contains("The files have changed since"), "it is offered, and not taken");
    ana.ok(&["gate", "HEAD"]);
}

#[test]
fn a_clone_of_one_branch_does_not_take_that_for_the_base() {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    ana.write("c.txt", "sea\n").commit("More");
    ana.git(&["push", "-q", "origin", "topic"]);
    for (name, option) in [("shallow", "--depth=1"), ("single", "--single-branch")] {
        let bo = origin.clone_as(name, &[option, "-b", "topic"]);
        bo.write("d.txt", "dee\n");
        for command in [&["review", "--check"][..], &["review", "create-diff"], &["gate"]] {
            bo.run(command).failed("base_ref_not_found").says("main:refs/remotes/origin/main");
        }
        let whole = if name == "shallow" { "--unshallow" } else { "" };
        run(&bo, &format!("git fetch -q {whole} origin main:refs/remotes/origin/main"));
        assert_eq!(bo.worktree(&[]).paths(), json!(["a.txt", "c.txt", "d.txt"]));
    }
}

#[test]
fn a_clean_restack_needs_no_restacking_in_another_clone() {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    let (bottom, top) = stack(&ana);
    ana.ok(&["push", "--all"]);
    let theirs = in_clone(&origin, "bo", &top);
    let needs_restack = |updated: &Review| {
        updated.update();
        ana.ok(&["sync"]);
        theirs.user.ok(&["pull"]);
        theirs.ok("show", &[])["needs_restack"].clone()
    };
    run(&ana, "git checkout -q topic; git commit -q --amend -m Reworded; git checkout -q top");
    assert_eq!(needs_restack(&bottom), true);
    ana.git(&["rebase", "-q", "--onto", "topic", "top~1"]);
    assert_eq!(needs_restack(&top), false);
}

#[test]
fn the_top_of_a_stack_shows_what_holds_it_back() {
    let ana = User::on_topic();
    let (bottom, top) = stack(&ana);
    bottom.submit_as("bo", "request_changes");
    top.submit("approve");
    assert!(text(&top.poll(&[])["warning"]).contains("held back by that of `topic`"));
    assert_eq!(top.ok("show", &[])["stack"][0]["blockers"][0]["kind"], "veto");
    assert_eq!(turn_of(&top), "Held back by topic");
    assert!(ana.viewer().get("/").body.contains(">Held back<"));
    let page = top.page("");
    assert!(page.contains("Approved, but held back") && page.contains("bo requested changes"));

    bottom.submit_as("bo", "approve");
    assert!(!top.page("").contains("eld back"));
}

#[test]
fn a_reply_by_the_author_in_person_needs_the_reviewer() {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    let review = ana.create_diff(&[]);
    ana.ok(&["push", &review.id]);
    let theirs = in_clone(&origin, "bo", &review);
    let thread = theirs.comment("a.txt", (10, 10), "Use digits", "draft");
    theirs.comment("a.txt", (9, 9), "And here", "draft");
    theirs.submit("request_changes");
    theirs.user.ok(&["sync"]);
    assert_eq!(state_of(&theirs), "with_author");

    ana.ok(&["pull"]);
    review.answer(&thread, "Why?", "now");
    ana.ok(&["sync"]);
    theirs.user.ok(&["pull"]);
    assert_eq!(
        (state_of(&theirs), turn_of(&theirs)),
        (json!("needs_you"), "The author has replied".into())
    );
}

#[test]
fn the_page_counts_the_approvals_that_count_and_speaks_to_a_rules_reviewer() {
    let ana =
        under("self_approval = false\n[[rule]]\npaths = ['*']\nreviewers = ['sec@example.com']");
    let review = ana.create_diff(&[]);
    review.submit("approve");
    review.submit_as("bo", "approve");
    assert!(review.page("").contains("Ask them"));
    ana.git(&["config", "user.email", "sec@example.com"]);
    let page = review.page("");
    assert!(page.contains("Your approval would count") && !page.contains("Ask them"));
    review.submit_as("sec", "approve");
    assert!(review.page("").contains("Approved · 2 reviewers"));
}

#[test]
fn a_waiting_agent_hears_of_an_approval_that_comes_back() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    review.submit("approve");
    assert_eq!(review.poll(&[])["approved"], true);
    let is_woken = |woken: Value| woken["reason"] == "approved" && woken["approved"] == true;

    ana.write("stray.txt", "stray\n");
    let waiter = review.waiter(&[]);
    run(&ana, "rm stray.txt");
    assert!(is_woken(waiter.finish().json()), "the edit is undone during a wait");

    ana.write("stray.txt", "again\n");
    review.poll(&[]);
    run(&ana, "rm stray.txt");
    assert!(is_woken(review.poll(&[])), "it is undone between two waits");
    assert_eq!(review.poll(&[])["status"], "timeout");

    ana.upstream(|main| _ = main.write("b.txt", "wasp\n"));
    ana.shell("git rebase -q --exec false main");
    let waiter = review.waiter(&[]);
    ana.git(&["rebase", "--continue"]);
    assert!(is_woken(waiter.finish().json()), "a rebase ends");
}

#[test]
fn vetoed_work_that_was_merged_says_that_it_landed_without_approval() {
    for options in [&[][..], &["--base", "main"]] {
        let ana = User::on_topic();
        let review = ana.create_diff(options);
        review.submit_as("bo", "request_changes");
        run(&ana, "git checkout -q main; git merge -q --no-ff topic");
        assert_eq!(
            (state_of(&review), &review.export()["landed_as"]),
            (json!("landed"), &json!("vetoed"))
        );
        assert!(review.page("").contains("Landed without approval"));
        let history = ana.viewer().get("/history").body;
        assert!(history.contains(">Vetoed<") && history.contains("Landed without approval"));
    }
}

#[test]
fn the_inbox_and_the_review_agree_on_what_has_landed() {
    let ana = User::on_topic();
    ana.git(&["branch", "release", "main"]);
    let review = ana.create_diff(&["--base", "release"]);
    let assert_landed = |review: &Review, expected: bool| {
        assert_eq!(
            (review.landed().is_string(), state_of(review) == "landed"),
            (expected, expected)
        );
    };
    assert_landed(&review, false);
    ana.git(&["branch", "-f", "release", "topic"]);
    assert_landed(&review, true);

    ana.git(&["checkout", "-q", "main"]);
    ana.write("c.txt", "sea\n").commit("Straight to main");
    let afterwards = ana.create_diff(&["--base", "HEAD~1", "--head", "HEAD~0"]);
    assert_landed(&afterwards, false);
    afterwards.submit("approve");
    assert_landed(&afterwards, true);
}

#[test]
fn a_stack_that_is_merged_at_once_stays_approved() {
    let ana = under("");
    let (bottom, top) = stack(&ana);
    bottom.submit("approve");
    top.submit("approve");
    run(&ana, "git checkout -q main; git merge -q --no-ff top");
    for _ in 0..2 {
        for review in [&bottom, &top] {
            assert_eq!((review.is_approved(), state_of(review)), (true, json!("landed")));
        }
        ana.try_git(&["branch", "-qD", "topic", "top"]);
    }
}

#[test]
fn a_veto_on_a_run_from_a_merged_branch_into_the_range_blocks() {
    let ana = User::on_topic();
    let (bottom, top) = stack(&ana);
    run(&ana, "git checkout -qb queue main; git merge -q --no-ff top");
    ana.write("last.txt", "last\n").commit("Last");
    let last = ana.create_diff(&["--base", "HEAD~1"]);
    let run_of_two = ana.create_diff(&["--base", "topic"]);
    for review in [&bottom, &top, &last] {
        review.submit("approve");
    }
    ana.ok(&["gate", "queue"]);
    run_of_two.submit_as("bo", "request_changes");
    ana.fails(&["gate", "queue"], "not_approved").says("bo requested changes");
}

#[test]
fn the_inbox_notices_an_edit_under_an_approval_however_many_there_are() {
    let ana = User::new();
    let oldest = ana.select("b.txt");
    oldest.submit("approve");
    for _ in 0..51 {
        ana.select("a.txt").submit("approve");
    }
    ana.write("b.txt", "wasp\n");
    assert_eq!(state_of(&oldest), "needs_you");
}

#[test]
fn later_commits_that_have_their_own_approval_get_no_warning() {
    let ana = User::new();
    let first = ana.write("c.txt", "sea\n").worktree(&[]);
    first.submit("approve");
    ana.event(&[]);
    ana.commit("First");
    run(&ana, "git checkout -qb side; echo 1 > d.txt; git add .; git commit -qm One");
    let one = ana.create_diff(&[]);
    run(&ana, "git checkout -qb upper --track side; echo 2 > e.txt; git add .; git commit -qm Two");
    for review in [one, ana.create_diff(&[])] {
        review.submit("approve");
    }
    run(&ana, "git checkout -q main; git merge -q --no-ff upper");
    ana.write("f.txt", "eff\n").commit("Unseen");
    let warning = ana.write("g.txt", "gee\n").run(&["review", "--timeout", "0"]).succeeded().stderr;
    assert!(warning.contains("\"Unseen\"") && !warning.contains("Merge"), "{warning}");
}
