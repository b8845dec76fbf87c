//! `suikou check`: commands that suikou runs on a review's change.

use crate::{publishing::remote_has, support::*};

fn check(review: &Review, script: &str) -> Ran {
    review.user.run(&["check", &review.id, "tests", "--", "sh", "-c", script])
}

/// Each check's `passed` and `current`, which every output has to agree on.
#[track_caller]
fn states(review: &Review) -> Value {
    let checks = review.ok("show", &[])["checks"].clone();
    assert_eq!(review.export()["checks"], checks);
    assert_eq!(review.state()["checks"], checks);
    checks
        .as_array()
        .unwrap()
        .iter()
        .map(|check| json!([check["passed"], check["current"]]))
        .collect()
}

#[track_caller]
fn assert_refused(review: &Review, script: &str, naming: &str) {
    check(review, script).failed("content_differs").says(naming);
    assert_eq!(review.stored("checks"), [""; 0]);
}

#[test]
fn a_check_runs_in_the_root_and_records_what_happened() {
    let ana = User::on_topic();
    ana.write("sub/c.txt", "sea\n").commit("Add c");
    let review = ana.create_diff(&[]);
    let ran = check(&ana.at("sub").review(&review.id), "cat b.txt; echo oops >&2").succeeded();
    assert_eq!(ran.stderr, "bee\noops\n");
    assert_eq!(ran.json()["passed"], true);

    let command = "sh -c 'cat b.txt; echo oops >&2'";
    let expected =
        json!([{ "name": "tests", "command": command, "passed": true, "current": true }]);
    assert_eq!(review.ok("show", &[])["checks"], expected);
    let record = review.record(&review.stored("checks")[0]);
    assert_eq!((&record["exit_status"], &record["author"]["name"]), (&json!(0), &json!("ana")));
    assert!(review.page("").contains("bee\noops"));
    assert!(review.assert_records_valid().contains("check"));
    ana.assert_sound();
}

#[test]
fn a_failure_is_recorded_and_the_latest_run_of_each_name_stands() {
    let review = User::on_topic().create_diff(&[]);
    assert_eq!(check(&review, "exit 3").failed("check_failed").json()["exit_status"], 3);
    assert_eq!(check(&review, "kill -9 $$").failed("check_failed").json()["exit_status"], 137);
    assert_eq!(states(&review), json!([[false, true]]));
    assert!(review.part("finish").contains("<code>tests</code> failed."));

    check(&review, "true").succeeded();
    review.user.ok(&["check", &review.id, "lint", "--", "true"]);
    assert_eq!(states(&review), json!([[true, true], [true, true]]));
    assert!(!review.part("finish").contains("The check"));
}

#[test]
fn only_the_last_64_kib_of_output_are_kept_and_all_of_it_is_passed_on() {
    let review = User::on_topic().create_diff(&[]);
    let ran = check(&review, r"seq 100000; printf '1%%\r\033[32m<b>done\033[0m\n'").succeeded();
    assert!(ran.stderr.starts_with("1\n2\n"));
    let record = &review.stored("checks")[0];
    let size = review.user.shell("cat .git/suikou/check-output/*/*.log | wc -c").stdout;
    assert_eq!(size.trim(), "65536");
    assert!(review.page("").contains("100000\n&lt;b&gt;done</pre>"));
    let whole = review.part(&format!("check?id={}", text(&review.record(record)["id"])));
    assert!(whole.contains("\n95000\n") && whole.ends_with("\n<b>done"));
}

#[test]
fn a_check_is_current_while_the_change_is_the_same() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    check(&review, "true").succeeded();
    ana.upstream(|ana| _ = ana.write("b.txt", "upstream\n"));
    ana.git(&["rebase", "-q", "main"]);
    assert_eq!(states(&review), json!([[true, true]]));

    ana.edit("a.txt", "line 20\n", "twenty\n").commit("Spell twenty");
    assert_eq!(states(&review), json!([[true, false]]));
    review.update();
    assert!(review.part("finish").contains("is not current"));
    ana.git(&["reset", "-q", "--hard", "HEAD~"]);
    assert_eq!(states(&review), json!([[true, true]]));
}

#[test]
fn nothing_runs_unless_the_disk_holds_the_change() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    let script = "touch ~/ran";
    ana.write("b.txt", "edited\n");
    assert_refused(&review, script, "b.txt");
    ana.git(&["checkout", "-q", "b.txt"]);
    ana.write("forgotten.txt", "not added\n");
    assert_refused(&review, script, "forgotten.txt");
    ana.git(&["clean", "-fq"]);
    ana.git(&["checkout", "-q", "main"]);
    assert_refused(&review, script, "a.txt");
    assert!(!ana.home.join("ran").exists());
}

#[test]
fn a_command_that_changes_the_work_records_nothing() {
    for script in ["echo more >> a.txt", "rm b.txt", "chmod +x a.txt; exit 1"] {
        assert_refused(&User::on_topic().create_diff(&[]), script, ".txt");
    }
    assert_refused(&User::on_topic().create_diff(&[]), "git checkout -q main", "checked out");
    let ana = User::on_topic();
    ana.write("new.txt", "untracked work\n");
    assert_refused(&ana.worktree(&[]), "echo more >> new.txt", "new.txt");
    assert_refused(&ana.select("b.txt"), "echo more >> b.txt", "b.txt");
}

#[test]
fn files_that_the_command_creates_or_git_ignores_do_not_count() {
    let ana = User::on_topic();
    ana.write(".gitignore", "build\n").commit("Ignore");
    ana.write("build/old", "old\n");
    let review = ana.create_diff(&[]);
    check(&review, "echo new > build/old; touch report.xml").succeeded().says("report.xml");
    assert_eq!(states(&review), json!([[true, true]]));
}

#[test]
fn every_kind_of_review_takes_a_check() {
    let ana = User::on_topic();
    ana.write("new.txt", "untracked work\n");
    for review in [ana.worktree(&[]), ana.select("b.txt")] {
        check(&review, "true").succeeded();
        assert_eq!(states(&review), json!([[true, true]]));
    }
}

#[test]
fn a_check_runs_in_a_shallow_clone_and_on_a_merge_as_ci_has_them() {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    let review = ana.create_diff(&[]);
    ana.upstream(|ana| _ = ana.write("b.txt", "upstream\n"));
    ana.git(&["push", "-q", "origin", "main", "topic"]);
    ana.ok(&["push", &review.id]);

    let shallow = origin.clone_as("ci", &["--depth", "1", "--branch", "topic"]);
    shallow.ok(&["pull"]);
    check(&shallow.review(&review.id), "grep ten a.txt").succeeded();
    ana.ok(&["pull"]);
    assert_eq!(states(&review), json!([[true, true]]));

    let merged = origin.clone_as("queue", &[]);
    merged.ok(&["pull"]);
    check(&merged.review(&review.id), "true").failed("content_differs");
    merged.git(&["checkout", "-q", "--detach"]);
    merged.git(&["merge", "-q", "--no-ff", "origin/topic"]);
    check(&merged.review(&review.id), "grep bee b.txt").failed("check_failed");
    ana.ok(&["pull"]);
    assert_eq!(states(&review), json!([[false, true]]));
}

#[test]
fn a_check_wakes_nobody_and_decides_nothing() {
    let review = User::on_topic().create_diff(&[]);
    check(&review, "true").succeeded();
    assert_eq!(review.poll(&["--questions"])["status"], "timeout");
    assert!(!review.is_approved());
    review.submit("approve");
    check(&review, "false").failed("check_failed");
    assert!(review.is_approved());
}

#[test]
fn a_program_that_is_missing_is_named() {
    let review = User::on_topic().create_diff(&[]);
    let arguments = ["check", &review.id, "tests", "--", "cargo test"];
    review.user.fails(&arguments, "command_not_found").says("sh -c");
}

#[test]
fn the_output_stays_in_the_clone_that_ran_the_check_unless_it_is_shared() {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    let review = ana.write(ana.home.join("token"), "a secret\n").create_diff(&[]);
    check(&review, "cat ~/token").succeeded();
    ana.ok(&["push", &review.id]);
    ana.ok(&["check", &review.id, "lint", "--", "sh", "-c", "cat ~/token"]);
    ana.ok(&["check", &review.id, "build", "--share-output", "--", "seq", "1000", "1002"]);
    assert!(review.page("").contains("a secret") && !remote_has(&origin, "a secret"));

    let bo = origin.clone_as("bo", &[]);
    bo.ok(&["pull"]);
    let theirs = bo.review(&review.id);
    assert_eq!(theirs.export()["checks"], review.export()["checks"]);
    let page = theirs.page("");
    assert_eq!(page.matches("stayed in the clone that ran it").count(), 2);
    assert!(page.contains("1000\n1001\n1002"));

    review.ok("delete", &[]);
    assert_eq!(ana.shell("find .git/suikou/check-output -type f").stdout, "");
}
