//! Repositories with many reviews: what is skipped, what is cached, and that no answer changes.

use std::fs;

use crate::{support::*, sync::MANUAL};

const CACHE: &str = ".git/suikou/cache";

/// Approves and lands a change of its own for each number. Each adds one file.
fn land_reviews(user: &User, numbers: std::ops::Range<usize>) -> Vec<Review> {
    let land = |number| {
        user.git(&["checkout", "-qB", "work", "main"]);
        user.write(format!("{number}.txt"), "text\n").commit("Add a file");
        let review = user.create_diff(&["--name", &format!("Landed {number}")]);
        review.submit("approve");
        user.git(&["checkout", "-qB", "main"]);
        review
    };
    numbers.map(land).collect()
}

/// Runs `check` with the cache missing, sound, and damaged in several ways.
fn with_every_cache(user: &User, name: &str, check: impl Fn()) {
    let file = user.dir.join(CACHE).join(name);
    let _ = fs::remove_file(&file);
    check();
    let sound = fs::read_to_string(&file).unwrap();
    check();
    let plausible = sound.replace("a.txt", "z.txt").replace("Landed", "Unlanded");
    assert_ne!(plausible, sound);
    for damaged in ["", "\0\0\0", &sound[..sound.len() / 2], &plausible] {
        fs::write(&file, damaged).unwrap();
        check();
    }
    fs::remove_file(&file).unwrap();
    fs::create_dir(&file).unwrap();
    check();
    fs::remove_dir(&file).unwrap();
}

#[test]
fn the_gates_cache_never_changes_its_answer() {
    let ana = User::new().with_files();
    land_reviews(&ana, 0..16);
    let approving = ana.clone().with_topic().create_diff(&[]);
    let vetoing = ana.create_diff(&[]);
    approving.submit("approve");
    let passes = || assert_eq!(ana.ok(&["gate", "HEAD"])["review_id"], approving.id);
    with_every_cache(&ana, "footprints", passes);

    // The cache now knows the review from before its veto.
    passes();
    vetoing.submit_as("Bo", "request_changes");
    let refusal = ana.fails(&["gate", "HEAD"], "not_approved").json();
    assert_eq!(column(&refusal["blockers"], "kind"), json!(["veto"]));
    let refuses = || assert_eq!(ana.fails(&["gate", "HEAD"], "not_approved").json(), refusal);
    with_every_cache(&ana, "footprints", refuses);
}

#[test]
fn the_gate_reads_no_comment_or_header_of_a_review_of_other_files() {
    let ana = User::new().with_files();
    let other = land_reviews(&ana, 0..1).remove(0);
    other.tamper("review.json", Some("not JSON"));
    ana.clone().with_topic().create_diff(&[]).submit("approve");
    assert_eq!(ana.run(&["gate", "HEAD"]).succeeded().stderr, "");
}

#[test]
fn a_pre_receive_hook_judges_many_reviews_and_writes_nothing() {
    let ana = User::new().with_files();
    let origin = ana.configure(MANUAL).add_origin();
    land_reviews(&ana, 0..16);
    ana.git(&["push", "-q", "origin", "main"]);
    let review = ana.clone().with_topic().create_diff(&[]);
    let gate = r#"[ "$ref" != refs/heads/main ] || suikou gate "$new" --base "$old" || exit 1"#;
    origin.script("hooks/pre-receive", &format!("while read -r old new ref; do {gate}; done"));

    ana.ok(&["push", "--all"]);
    let refused = ana.try_git(&["push", "origin", "topic:main"]).says("not_approved");
    assert_eq!(refused.status, Some(1));
    review.submit("approve");
    ana.ok(&["push"]);
    ana.git(&["push", "-q", "origin", "topic:main"]);
    assert!(!origin.dir.join("suikou").exists());
}

/// How many reviews `suikou status` calls landed.
fn landed(user: &User) -> usize {
    let reviews = user.ok(&["status", "--json"])["reviews"].clone();
    reviews.as_array().unwrap().iter().filter(|review| review["state"] == "landed").count()
}

#[test]
fn what_has_landed_follows_the_default_branch_whatever_the_cache_holds() {
    let ana = User::new().with_files();
    land_reviews(&ana, 0..18);
    ana.clone().with_topic().create_diff(&[]).submit("approve");
    with_every_cache(&ana, "catalogue", || assert_eq!(landed(&ana), 18));

    assert_eq!(landed(&ana), 18);
    ana.git(&["checkout", "-q", "main"]);
    ana.git(&["reset", "-q", "--hard", "HEAD~3"]);
    assert_eq!(landed(&ana), 15);
    ana.git(&["merge", "-q", "--squash", "topic"]);
    ana.commit("Squash the three commits and the topic");
    assert_eq!(landed(&ana), 19);
    with_every_cache(&ana, "catalogue", || assert_eq!(landed(&ana), 19));
}

#[test]
fn the_api_and_the_history_list_the_fifty_that_landed_last() {
    let ana = User::new().with_files();
    ana.clone().with_topic().create_diff(&["--name", "Oldest"]).submit("comment");
    land_reviews(&ana, 0..51);
    let names = column(&ana.viewer().api("reviews", "reviews")["reviews"], "name");
    let landed = (1..51).rev().map(|number| format!("Landed {number}"));
    assert_eq!(names, json!(Vec::from_iter(["Oldest".to_owned()].into_iter().chain(landed))));
    let history = ana.viewer().get("/history").body;
    assert!(history.matches("data-review=").count() == 50 && history.contains("Show more"));
    assert_eq!(ana.viewer().get("/history?limit=200").body.matches("data-review=").count(), 51);
}

#[test]
fn a_first_pull_that_is_killed_is_finished_by_the_next() {
    let ana = User::new().with_files();
    let origin = ana.configure(MANUAL).add_origin();
    let reviews = land_reviews(&ana, 0..33);
    ana.git(&["push", "-q", "origin", "main"]);
    ana.ok(&["push", "--all"]);

    for step in ["update-ref", "pack-refs"] {
        let bo = origin.clone_as(step, &[]);
        let git = bo.shell("command -v git").stdout;
        let killer = format!(
            r#"case "$*" in *{step}*) kill -9 $PPID; exit 1;; esac; exec {} "$@""#,
            git.trim()
        );
        let folder = bo.script(bo.home.join("killer/git"), &killer).with_file_name("");
        let killed = bo.shell(&format!("PATH={}:$PATH suikou pull", folder.display()));
        assert_eq!(killed.stdout, "");

        assert_eq!(bo.ok(&["pull"])["pulled"].as_array().unwrap().len(), 33);
        assert_eq!(bo.git(&["log", "--notes=suikou"]).matches("Approved by").count(), 33);
        assert_eq!(bo.ok(&["sync"])["private"], json!([]));
        assert_eq!(bo.review(&reviews[0].id).tip(), reviews[0].tip());
        bo.assert_sound();
    }
}

#[test]
fn among_many_reviews_a_poll_names_only_those_under_way() {
    let ana = User::on_topic();
    let origin = ana.configure(MANUAL).add_origin();
    let landed: Vec<_> = (0..101).map(|_| ana.create_diff(&[])).collect();
    landed.iter().for_each(|review| _ = review.submit("approve"));
    ana.git(&["push", "-q", "origin", "topic:main"]);
    ana.write("later.txt", "later\n").commit("Go on");
    let under_way = ana.create_diff(&["--base", "origin/main"]);
    ana.ok(&["push", "--all"]);

    let bo = origin.clone_as("bo", &[]);
    bo.ok(&["pull"]);
    let log = bo.home.join("asked");
    let spy = format!(r#"tee -a {} | git upload-pack "$@""#, log.display());
    let spy = bo.script(bo.home.join("spy"), &spy);
    bo.git(&["config", "remote.origin.uploadpack", spy.to_str().unwrap()]);
    let asked = || fs::read_to_string(&log).unwrap_or_default();
    let board = |query: &str| bo.viewer().get(&format!("/board{query}")).body;

    eventually("a poll names the review", || {
        board("").len() > 1 && asked().contains(&under_way.id)
    });
    assert!(landed.iter().all(|review| !asked().contains(&review.id)));

    under_way.ok("rename", &["--name", "Renamed"]);
    landed[0].ok("rename", &["--name", "Landed and renamed"]);
    ana.create_diff(&["--base", "origin/main", "--name", "Brand new"]);
    ana.ok(&["push", "--all"]);
    eventually("the rename arrives", || board("").contains("Renamed"));
    board("?returned");
    eventually("the rest arrives", || {
        let history = bo.viewer().get("/history?q=renamed").body;
        board("").contains("Brand new") && history.contains("Landed and renamed")
    });
}
