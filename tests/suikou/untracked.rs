//! Only what git tracks leaves the machine, unless someone names the file.

use crate::{publishing::remote_has, support::*};

/// A shared worktree review, and its remote.
fn shared() -> (Review, User) {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    let review = ana.worktree(&[]);
    ana.ok(&["push", &review.id]);
    (review, origin)
}

fn pulled_by(name: &str, origin: &User, review: &Review) -> Review {
    let user = origin.clone_as(name, &[]);
    user.ok(&["pull"]);
    user.review(&review.id)
}

fn manage(review: &Review, request: Value) -> Answer {
    let route = format!("/reviews/{}/manage", review.id);
    review.user.viewer().post(&route, request.to_string().as_bytes())
}

#[test]
fn five_rounds_publish_neither_an_untracked_secret_nor_one_that_a_check_prints() {
    let (review, origin) = shared();
    let (ana, bo) = (&review.user, pulled_by("bo", &origin, &review));
    for round in 1..=5 {
        ana.write(".env", format!("TOKEN=on-disk-{round}\n"));
        ana.write(ana.home.join("token"), format!("printed-{round}\n"));
        ana.write("b.txt", format!("version {round}\n"));
        ana.run(&["check", &review.id, "tests", "--", "sh", "-c", "cat .env ~/token"])
            .succeeded()
            .says(&format!("on-disk-{round}\nprinted-{round}"));
        let waiter = review.waiter(&[]);
        bo.user.ok(&["pull"]);
        let thread = bo.comment("b.txt", (1, 1), "Again", "draft");
        assert_eq!(
            bo.submit(if round < 5 { "request_changes" } else { "approve" })["round"],
            round
        );
        assert_eq!(waiter.json()["uncovered"], json!([".env"]));
        review.reply(&thread, "Done");
    }
    ana.ok(&["sync"]);
    assert!(review.is_approved() && remote_has(&origin, "version 5"));
    for repository in [&origin, &bo.user, ana] {
        assert!(!remote_has(repository, "on-disk-") && !remote_has(repository, "printed-"));
    }
    assert!(review.assert_records_valid().contains("check"));
}

#[test]
fn the_agent_and_both_pages_are_told_of_a_withheld_file_and_the_remedies() {
    let (review, origin) = shared();
    review.user.write("new.rs", "fn unseen() {}\n");
    let warning = text(&review.poll(&[])["warning"]);
    for words in ["new.rs", "git add -N", "--include <path>", "tick it", "ignore it"] {
        assert!(warning.contains(words), "{words} is not in: {warning}");
    }
    assert_eq!(review.user.event(&[])["warning"], warning);
    assert_eq!(review.export()["uncovered"], json!(["new.rs"]));
    assert!(review.page("").contains(r#"name="include" value="new.rs""#));

    let bo = pulled_by("bo", &origin, &review);
    assert_eq!(bo.state()["untracked"], json!(["new.rs"]));
    let page = bo.page("");
    assert!(page.contains("<code>new.rs</code>") && !page.contains(r#"name="include""#));
    bo.user.write("new.rs", "the reviewer's own file\n");
    assert_eq!(
        manage(&bo, json!({ "action": "include", "paths": ["new.rs"] })).json()["error"],
        "file_not_found"
    );
    assert!(!remote_has(&origin, "fn unseen"));
}

#[test]
fn each_remedy_ends_the_warning() {
    type Remedy<'a> = &'a dyn Fn(&Review);
    let remedies: [(Remedy, bool); 5] = [
        (&|review| _ = review.user.git(&["add", "-N", "sub/new.rs"]), true),
        (&|review| _ = review.user.ok(&["push", "--include", "sub"]), true),
        (
            &|review| _ = review.user.at("sub").ok(&["push", &review.id, "--include", "new.rs"]),
            true,
        ),
        (
            &|review| _ = manage(review, json!({ "action": "include", "paths": ["sub/new.rs"] })),
            true,
        ),
        (&|review| _ = review.user.write(".git/info/exclude", "new.rs\n"), false),
    ];
    for (remedy, publishes) in remedies {
        let (review, origin) = shared();
        review.user.write("sub/new.rs", "first version\n");
        review.update();
        remedy(&review);
        assert_eq!(review.poll(&[])["warning"], Value::Null);
        assert_eq!(remote_has(&origin, "first version"), publishes);

        review.user.write("sub/new.rs", "second version\n").write("sub/.env", "secret\n");
        review.update();
        assert_eq!(remote_has(&origin, "second version"), publishes);
        assert_eq!(review.export()["uncovered"], json!(["sub/.env"]));
    }
}

#[test]
fn including_publishes_the_file_at_once_and_refuses_a_path_that_is_not_withheld() {
    let (review, origin) = shared();
    let ana = review.user.write("notes.txt", "my notes\n");
    for path in ["nope.txt", "a.txt"] {
        let push = ["push", "--include", "notes.txt", "--include", path];
        ana.fails(&push, "file_not_found").says(path);
    }
    assert!(!remote_has(&origin, "my notes"));
    let pushed = ana.ok(&["push", "--include", "notes.txt"]);
    assert_eq!(
        (&pushed["pushed"], &pushed["untracked"]),
        (&json!([review.id]), &json!(["notes.txt"]))
    );
    assert!(remote_has(&origin, "my notes"));
}

#[test]
fn a_file_that_appears_after_an_approval_ends_it_in_every_clone() {
    let (review, origin) = shared();
    let (ana, bo) = (&review.user, pulled_by("bo", &origin, &review));
    let blockers_of_bo = || {
        review.update();
        bo.user.ok(&["pull"]);
        bo.blockers()
    };
    ana.write("known.txt", "one\n");
    review.update();
    review.submit("approve");
    ana.write("known.txt", "two\n");
    assert!(review.is_approved());
    assert_eq!(ana.ok(&["gate"])["uncovered"], json!(["known.txt"]));

    ana.write("late.rs", "fn late() {}\n");
    assert_eq!(review.blockers(), json!(["content_changed"]));
    assert_eq!(
        ana.run(&["gate"]).failed("not_approved").json()["nearest"]["files"],
        json!(["late.rs"])
    );
    assert_eq!(blockers_of_bo(), json!(["content_changed"]));
    ana.ok(&["gate", "topic"]);

    ana.shell("rm late.rs known.txt").succeeded();
    assert_eq!((blockers_of_bo(), review.is_approved()), (json!([]), true));
    ana.write("known.txt", "two\n").commit("Add what nobody saw");
    ana.run(&["gate", "topic"]).failed("not_approved");
    assert!(!review.is_approved());
}

#[test]
fn a_new_file_ends_the_approval_of_a_stack_too() {
    let ana = User::on_topic();
    ana.add_origin();
    ana.create_diff(&[]).submit("approve");
    ana.git(&["checkout", "-qb", "top"]);
    let top = ana.write("b.txt", "bees\n").worktree(&["--base", "topic"]);
    ana.ok(&["push", &top.id]);
    top.submit("approve");
    ana.ok(&["gate", "--base", "main"]);
    ana.write("late.rs", "fn late() {}\n").run(&["gate", "--base", "main"]).failed("not_approved");
}

#[test]
fn a_new_file_alone_starts_the_next_review_once_the_work_has_landed() {
    let (review, _origin) = shared();
    let ana = review.user.write(".env", "secret\n");
    review.update();
    review.submit("approve");
    assert_eq!(ana.event(&[])["verdict"], "approved");
    ana.git(&["push", "-q", "origin", "topic:main"]);
    ana.git(&["branch", "-f", "main", "topic"]);
    assert_eq!((ana.worktree(&[]).id, review.is_approved()), (review.id.clone(), true));
    assert_ne!(ana.write("next.rs", "fn next() {}\n").worktree(&[]).id, review.id);
}

#[test]
fn a_check_runs_beside_a_withheld_file_and_lists_it() {
    let (review, origin) = shared();
    let ana = review.user.write("helper.py", "pass\n");
    let checked = ana.ok(&["check", &review.id, "tests", "--", "test", "-f", "helper.py"]);
    assert_eq!(checked["uncovered"], json!(["helper.py"]));
    assert_eq!(review.export()["checks"][0]["current"], true);
    assert!(pulled_by("bo", &origin, &review).page("").contains("not in the review: helper.py."));

    ana.run(&["check", &review.id, "tests", "--", "touch", "report.xml"])
        .succeeded()
        .says("report.xml");
    assert_eq!(review.export()["checks"][0]["current"], false);
}

#[test]
fn a_shared_selection_withholds_a_named_file_and_only_an_ignored_one_spares_the_approval() {
    let ana = User::new();
    let origin = ana.add_origin();
    let review = ana.write(".git/info/exclude", ".env\n").select("a.txt");
    ana.ok(&["push", &review.id]);
    review.submit("approve");
    ana.write(".env", "ignored secret\n").write("plan.md", "untracked plan\n");

    ana.run(&["review", "add-files", &review.id, ".env"])
        .succeeded()
        .says(".env")
        .says("--include");
    assert_eq!(
        (review.export()["uncovered"].clone(), review.is_approved()),
        (json!([".env"]), true)
    );
    assert_eq!(review.state()["untracked"], json!([]));
    review.ok("add-files", &["plan.md"]);
    assert_eq!(
        (review.state()["untracked"].clone(), review.is_approved()),
        (json!(["plan.md"]), false)
    );
    ana.ok(&["push", &review.id]);
    assert!(!remote_has(&origin, "ignored secret") && !remote_has(&origin, "untracked plan"));

    ana.ok(&["push", "--include", ".env"]);
    assert!(remote_has(&origin, "ignored secret") && !remote_has(&origin, "untracked plan"));
}

#[test]
fn a_first_push_is_refused_by_name_until_the_files_are_tracked_or_included() {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    ana.write(".git/info/exclude", ".env\n").write(".env", "a secret\n").write("new.rs", "new\n");
    let (worktree, selection) = (ana.worktree(&[]), ana.select(".env,new.rs"));
    assert_eq!(worktree.paths(), json!(["a.txt", "new.rs"]));

    let refused = ana.run(&["push", &worktree.id]).failed("sync_failed").says("new.rs").stderr;
    let place = |words| refused.find(words).unwrap();
    assert!(place("git add -N") < place("--new") && place("--new") < place("--include"));
    ana.run(&["push", "--all"]).failed("sync_failed").says(".env, new.rs");
    ana.run(&["push", &selection.id, "--include", "new.rs"])
        .failed("sync_failed")
        .says("track: .env");
    assert_eq!(origin.git(&["for-each-ref", "refs/suikou"]), "");
    assert_eq!(worktree.state()["shared"], false);

    ana.git(&["add", "-N", "new.rs"]);
    assert_eq!(ana.ok(&["push", &worktree.id])["untracked"], json!([]));
    assert_eq!(ana.ok(&["push", &selection.id, "--include", ".env"])["untracked"], json!([".env"]));
}

#[test]
fn a_first_push_is_refused_for_a_file_that_only_an_earlier_snapshot_holds() {
    let removals = ["git rm -q --cached .env; echo .env >> .git/info/exclude", "git rm -q .env"];
    for removal in removals {
        let ana = User::on_topic();
        let origin = ana.add_origin();
        ana.write(".env", "a secret\n").commit("Add too much");
        let reviews = [ana.worktree(&[]), ana.create_diff(&[])];
        ana.shell(&format!("{removal}; git commit -q --amend --allow-empty -m Less")).succeeded();
        for review in reviews {
            ana.run(&["push", &review.id]).failed("sync_failed").says(".env");
            review.update();
            ana.run(&["push", &review.id]).failed("sync_failed").says(".env");
        }
        ana.ok(&["push", &ana.worktree(&["--new"]).id]);
        assert!(!remote_has(&origin, "a secret"));
    }
}

#[test]
fn files_count_as_tracked_while_their_branch_is_not_checked_out_and_a_document_counts_as_named() {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    let worktree = ana.write("new.rs", "new\n").worktree(&[]);
    ana.commit("Add new.rs");
    let commits = ana.create_diff(&[]);
    ana.git(&["checkout", "-q", "main"]);
    let created = ana
        .pipe(&["review", "create", "--document", "-", "--name", "Plan"], b"A plan\n")
        .succeeded()
        .json();
    let pushed = ana.ok(&["push", &worktree.id, &commits.id, &text(&created["review_id"])]);
    assert_eq!(pushed["untracked"], json!([]));
    assert!(remote_has(&origin, "A plan"));
}

#[test]
fn what_was_included_in_a_first_push_that_failed_has_to_be_named_again() {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    let review = ana.write(".env", "a secret\n").worktree(&[]);
    let hook = origin.script("hooks/pre-receive", "exit 1");
    ana.run(&["push", &review.id, "--include", ".env"]).failed("sync_failed").says("refused");
    std::fs::remove_file(hook).unwrap();
    ana.run(&["push", &review.id]).failed("sync_failed").says("does not track: .env");
}

#[test]
fn the_share_dialog_publishes_only_with_every_untracked_file_ticked() {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    let review = ana.write("seen.txt", "seen\n").worktree(&[]);
    assert!(review.part("share").contains(r#"value="seen.txt" required"#));
    ana.write("late.txt", "late content\n");
    review.update();
    let share =
        |include: &[&str]| manage(&review, json!({ "action": "share", "include": include }));
    assert!(share(&["seen.txt"]).body.contains("does not track: late.txt"));
    assert!(!remote_has(&origin, "late content"));
    assert_eq!(share(&["late.txt", "seen.txt"]).status, 200);
    assert!(remote_has(&origin, "late content"));
}

#[test]
fn a_file_that_the_remote_has_stays_in_the_review_when_git_stops_tracking_it() {
    let (review, origin) = shared();
    let ana = &review.user;
    ana.write("new.rs", "first version\n").commit("Add new.rs");
    review.update();
    review.submit("approve");
    ana.git(&["reset", "-q", "HEAD~"]);
    assert!(review.is_approved());

    // suikou 0.1 kept no list of what it had published.
    std::fs::remove_dir_all(ana.dir.join(".git/suikou/shareable")).unwrap();
    assert!(review.is_approved());
    ana.write("new.rs", "second version\n");
    review.update();
    assert!(remote_has(&origin, "second version"));
}

#[test]
fn a_snapshot_from_another_clone_cannot_have_an_untracked_file_sent() {
    let (review, origin) = shared();
    let (ana, bo) = (&review.user, pulled_by("bo", &origin, &review));
    bo.user.git(&["checkout", "-qb", "topic"]);
    bo.user.write(".env", "a decoy\n").commit("Add a decoy");
    bo.update();
    ana.ok(&["pull"]);
    ana.write(".env", "the real secret\n");
    review.update();
    assert!(remote_has(&origin, "a decoy") && !remote_has(&origin, "the real secret"));
}

#[test]
fn a_snapshot_that_was_taken_before_the_review_counted_as_shared_is_held_back() {
    let (review, origin) = shared();
    let ana = review.user.write(".env", "a secret\n");
    ana.shell("mv .git/suikou/sharing.json ~").succeeded();
    review.update();
    ana.shell("mv ~/sharing.json .git/suikou").succeeded();
    ana.run(&["sync"]).failed("sync_failed").says("does not track: .env");
    assert!(ana.run(&["status"]).stdout.contains(".env") && !remote_has(&origin, "a secret"));
}

#[test]
#[ignore = "needs jj; tests/run runs it"]
fn a_file_that_jj_has_picked_up_by_itself_is_not_tracked() {
    let ana = User::new();
    let origin = ana.add_origin();
    let jj = |arguments: &str| crate::jj::jj(&ana, arguments);
    jj("git init --colocate");
    let review = ana.write("b.txt", "bees\n").worktree(&[]);
    ana.ok(&["push", &review.id]);
    ana.write(".env", "a secret\n").write("new.rs", "new source\n");
    jj("status");
    assert!(text(&review.poll(&[])["warning"]).contains("`jj commit <path>`"));
    ana.run(&["push", &ana.select(".env").id]).failed("sync_failed").says(".env");

    jj("commit -m New new.rs");
    review.update();
    assert!(remote_has(&origin, "new source") && !remote_has(&origin, "a secret"));
}

#[test]
fn an_edit_that_git_is_told_to_overlook_is_named_and_never_published() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let (review, origin) = shared();
        let ana = &review.user;
        ana.git(&["update-index", flag, "b.txt"]);
        ana.write("b.txt", "bee\n");
        assert_eq!(review.export()["uncovered"], json!([]));

        ana.write("b.txt", "a local secret\n").edit("a.txt", "ten\n", "TEN\n").commit("Shout");
        assert_eq!(review.export()["uncovered"], json!(["b.txt"]));
        assert_eq!(
            ana.ok(&["check", &review.id, "tests", "--", "true"])["uncovered"],
            json!(["b.txt"])
        );
        assert!(
            review.page("").contains("<code>b.txt</code> (an edit that git is told to overlook)")
        );
        assert!(remote_has(&origin, "TEN") && !remote_has(&origin, "a local secret"));
    }
}

#[test]
fn a_selection_leaves_out_an_edit_that_git_is_told_to_overlook() {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    ana.git(&["update-index", "--skip-worktree", "b.txt"]);
    ana.write("b.txt", "a local secret\n");
    for files in [".", "a.txt,b.txt"] {
        let review = ana.select(files);
        ana.ok(&["push", &review.id]);
        assert_eq!(review.export()["uncovered"], json!(["b.txt"]));
    }
    assert!(remote_has(&origin, "ten") && !remote_has(&origin, "a local secret"));
}

#[test]
fn a_deleted_file_that_is_back_as_in_the_base_is_not_withheld() {
    let (review, _) = shared();
    let ana = &review.user;
    ana.git(&["rm", "-q", "b.txt"]);
    ana.commit("Remove the bee");
    review.update();
    review.undo("b.txt");
    review.approve_with_edits();
    review.ok("apply", &[]);
    assert_eq!(review.poll(&[])["approved"], true);
    ana.write("b.txt", "a secret\n");
    assert_eq!(review.export()["uncovered"], json!(["b.txt"]));
}
