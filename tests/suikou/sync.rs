//! Reviews across clones, through real remotes.

use std::{collections::BTreeSet, net::TcpListener};

use crate::support::*;

pub const MANUAL: &str = "[sync]\nauto = false\n";

/// An agent's shared review, a reviewer who has pulled it, and their remote.
pub fn team(config: &str) -> (Review, Review, User) {
    let ana = User::new();
    let origin = ana.add_origin();
    let review = ana.configure(config).clone().with_topic().create_diff(&[]);
    ana.ok(&["push", &review.id]);
    (review.clone(), join(&origin, "bo", &review, config), origin)
}

pub fn join(origin: &User, name: &str, review: &Review, config: &str) -> Review {
    let user = origin.clone_as(name, &[]);
    assert_eq!(user.configure(config).ok(&["pull"])["pulled"], json!([review.id]));
    user.review(&review.id)
}

pub fn settle(copies: &[&Review]) {
    copies.iter().chain(copies).for_each(|copy| _ = copy.user.ok(&["sync"]));
}

#[test]
fn a_review_is_private_until_it_is_pushed_by_name() {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    let (named, private) = (ana.worktree(&[]), ana.select("b.txt"));
    named.submit("comment");
    let bare = ana.run(&["push"]).succeeded().says(&private.id).json();
    assert_eq!((&bare["pushed"], &bare["private"]), (&json!([]), &json!([named.id, private.id])));
    ana.ok(&["sync"]);
    assert_eq!(origin.git(&["for-each-ref", "--format=%(refname)"]), "refs/heads/main");

    ana.script(".git/hooks/pre-push", "exit 1");
    let pushed = ana.ok(&["push", &named.id[28..]]);
    assert_eq!((&pushed["pushed"], &pushed["private"]), (&json!([named.id]), &json!([private.id])));
    assert_eq!(
        origin.git(&["for-each-ref", "--format=%(refname)", "refs/suikou", "refs/notes"]),
        named.reference()
    );
    assert_ne!(
        origin.try_git(&["cat-file", "-e", &ana.git(&["rev-parse", "topic"])]).status,
        Some(0)
    );
    ana.write("b.txt", "bees\n").review(&named.id).update();
    assert_eq!(origin.review(&named.id).tip(), named.tip());
    assert!(!ana.dir.join(".git/FETCH_HEAD").exists());
}

#[test]
fn the_loop_runs_between_clones_with_no_command_typed() {
    let (ana, bo, _) = team("");
    let waiter = ana.waiter(&[]);
    bo.user.write("a.txt", "the reviewer's own file\n");
    let thread = bo.comment("a.txt", (10, 10), "Fix", "draft");
    bo.submit("request_changes");
    let comment = &waiter.json()["artifacts"][0]["comments"][0];
    assert_eq!(
        (&comment["author_name"], &comment["anchor"]["quote"]),
        (&json!("bo"), &json!("ten"))
    );

    ana.user.edit("a.txt", "ten", "TEN").commit("Fix");
    ana.reply(&thread, "Done");
    let waiter = ana.waiter(&[]);
    eventually("the reviewer's viewer pulls", || bo.state()["round"] == 2);
    assert_eq!(bo.thread(&thread)["replies"][0]["body"], "Done");
    bo.submit("approve");
    assert_eq!(waiter.json()["approved"], true);
    assert!(
        ana.user
            .git(&["log", "-1", "--notes=suikou"])
            .contains("Approved by bo <bo@example.com> in round 2")
    );
}

#[test]
fn plain_git_carries_reviews_and_wakes_waiters() {
    let ana = User::on_topic().create_diff(&[]);
    let bo = ana.user.clone_as("bo", &[]).review(&ana.id);
    bo.user.git(&["fetch", "-q", "origin", "refs/suikou/*:refs/suikou/*"]);
    let waiter = ana.waiter(&[]);
    bo.submit("approve");
    bo.user.git(&["push", "-q", "origin", "refs/suikou/*:refs/suikou/*"]);
    assert_eq!(waiter.json()["approved"], true);
}

#[test]
fn a_reply_that_the_resolver_had_not_seen_keeps_the_thread_open() {
    let (ana, bo, _) = team(MANUAL);
    let thread = ana.comment("a.txt", (10, 10), "Fix", "now");
    settle(&[&ana, &bo]);
    bo.answer(&thread, "Offline", "now");
    (0..3).for_each(|number| _ = ana.ok("rename", &["--name", &format!("A later clock {number}")]));
    ana.resolve(&thread);
    settle(&[&ana, &bo]);
    assert_eq!(
        [ana.thread(&thread)["resolved"].clone(), bo.thread(&thread)["resolved"].clone()],
        [false, false]
    );
}

#[test]
fn of_one_reviewers_concurrent_submissions_the_stricter_counts() {
    let (ana, laptop, _) = team(MANUAL);
    laptop.user.git(&["config", "user.email", "ANA@example.com"]);
    laptop.submit("request_changes");
    ana.ok("rename", &["--name", "A later clock"]);
    ana.submit("approve");
    assert_eq!(ana.poll(&[])["approved"], true);
    settle(&[&ana, &laptop]);
    // The veto sorts before what was delivered, and is delivered all the same.
    let critique = ana.poll(&[]);
    assert_eq!(
        (&critique["verdict"], &critique["round"], &critique["submission_version"]),
        (&json!("request_changes"), &json!(1), &json!(2))
    );
    ana.submit("approve");
    assert!(ana.is_approved());
}

#[test]
fn a_new_clone_does_not_replay_answered_questions() {
    let (ana, bo, _) = team(MANUAL);
    ana.reply(&ana.comment("a.txt", (10, 10), "Why?", "ask"), "Because");
    settle(&[&ana, &bo]);
    assert_eq!(bo.poll(&["--questions"])["status"], "timeout");
}

#[test]
fn update_moves_the_home() {
    let (ana, bo, _) = team(MANUAL);
    bo.user.fails(&["review", "update", &bo.id], "head_ref_not_found");
    bo.user.git(&["fetch", "-q", &ana.user.url(), "topic:topic"]);
    bo.user.git(&["checkout", "-q", "topic"]);
    bo.user.write("bo.txt", "b\n").commit("Bo's");
    bo.update();
    ana.user.write("ana.txt", "a\n").commit("Ana's");
    settle(&[&ana, &bo]);
    ana.poll(&[]);
    assert_eq!((ana.paths(), bo.paths()), (json!(["a.txt", "bo.txt"]), json!(["a.txt", "bo.txt"])));
}

#[test]
fn another_clone_cannot_make_the_home_publish_other_files() {
    let ana = User::new();
    let origin = ana.add_origin();
    let review = ana.write(".env", "SECRET=1\n").select("a.txt");
    ana.ok(&["push", &review.id]);
    let bo = join(&origin, "bo", &review, "");
    bo.user.write(".env", "");
    bo.ok("set-files", &["--files", ".env"]);
    ana.ok(&["pull"]);
    ana.run(&["wait", &review.id, "--timeout", "0"])
        .succeeded()
        .says("Another clone set this review to read .env");
    assert!(review.stored("snapshots").iter().all(|path| !path.ends_with(".env")));
    review.update();
    assert_eq!((review.paths(), &review.export()["uncovered"]), (json!([]), &json!([".env"])));
}

#[test]
fn three_clones_that_act_offline_all_end_with_every_record() {
    for seed in [1, 2, 3] {
        let (ana, bo, origin) = team(MANUAL);
        let (copies, mut random) =
            ([join(&origin, "cy", &ana, MANUAL), ana, bo], Random::seeded(seed));
        let mut acknowledged = BTreeSet::new();
        for step in 0..45 {
            let (copy, body) = (&copies[random.below(3)], format!("step {step}"));
            let known = column(&copy.comments(&["--all"]), "id");
            let thread = known.as_array().unwrap().get(random.below(4)).map(text);
            match (random.below(11), thread) {
                (0, _) => _ = copy.user.ok(&["pull"]),
                (1, _) => _ = copy.user.ok(&["push"]),
                (2, _) => _ = copy.user.ok(&["sync"]),
                (3, _) => {
                    _ = copy.submit(["approve", "comment", "request_changes"][random.below(3)])
                }
                (4, _) => _ = copy.ok("rename", &["--name", &body]),
                (5, _) => {
                    copies[1].user.write("c.txt", &body).commit(&body);
                    copies[1].update();
                }
                (6, Some(thread)) => _ = copy.reply(&thread, &body),
                (7, Some(thread)) => _ = copy.answer(&thread, &body, "now"),
                (8, Some(thread)) => copy.resolve(&thread),
                _ => _ = copy.comment("a.txt", (10, 10), &body, "now"),
            }
            copies.iter().for_each(|copy| acknowledged.extend(copy.stored(".")));
        }
        settle(&copies.each_ref());
        let tip = copies[0].tip();
        let critique = |copy: &Review| {
            let mut critique = copy.ok("export", &["--all"]);
            critique["project_id"].take();
            critique
        };
        for copy in &copies {
            let synced = copy.user.ok(&["sync"]);
            assert_eq!(
                (&synced["pushed"], &synced["pulled"], copy.tip()),
                (&json!([]), &json!([]), tip.clone())
            );
            assert_eq!(
                (BTreeSet::from_iter(copy.stored(".")), critique(copy)),
                (acknowledged.clone(), critique(&copies[0]))
            );
            copy.user.assert_sound();
        }
    }
}

#[test]
fn a_push_that_loses_a_race_merges_and_tries_again() {
    let (ana, bo, origin) = team(MANUAL);
    let ids = [&ana, &bo].map(|copy| copy.comment("a.txt", (1, 1), "Mine", "now"));
    // Bo's whole push happens after Ana's has begun, and before her ref is updated.
    let race = format!(
        "[ -e raced ] && exit; touch raced; env -i HOME={} PATH=$PATH sh -c 'cd {} && suikou push'",
        bo.user.home.display(),
        bo.user.dir.display()
    );
    origin.script("hooks/pre-receive", &race);
    assert_eq!(ana.user.ok(&["push"])["pushed"], json!([ana.id]));
    assert!(origin.dir.join("raced").exists());
    assert!(ids.iter().all(|id| origin.review(&ana.id).thread(id)["body"] == "Mine"));
}

#[test]
fn simultaneous_pushes_through_git_daemon_lose_nothing() {
    let (ana, bo, origin) = team(MANUAL);
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut daemon = origin.command(format!("{}/git-daemon", origin.git(&["--exec-path"])));
    daemon.args([
        "--listen=127.0.0.1",
        &format!("--port={port}"),
        "--reuseaddr",
        "--export-all",
        "--enable=receive-pack",
    ]);
    let _daemon = Running::start(daemon, None);
    for copy in [&ana, &bo] {
        copy.user.git(&[
            "remote",
            "set-url",
            "origin",
            &format!("git://127.0.0.1:{port}{}", origin.dir.display()),
        ]);
    }
    eventually("the daemon listens", || ana.user.try_git(&["ls-remote"]).status == Some(0));
    for _ in 0..4 {
        [&ana, &bo].iter().for_each(|copy| _ = copy.comment("a.txt", (1, 1), "Mine", "now"));
        for push in [&ana, &bo].map(|copy| copy.user.spawn(&["push"])) {
            assert_eq!(push.json()["pushed"], json!([ana.id]));
        }
    }
    assert_eq!(origin.review(&ana.id).stored("comments").len(), 8);
}

#[test]
fn shallow_and_partial_clones_review_without_the_branch() {
    let (ana, _, origin) = team(MANUAL);
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    for (name, option) in [("shallow", "--depth=1"), ("partial", "--filter=blob:none")] {
        let copy = origin.clone_as(name, &[option, "--no-checkout"]).review(&ana.id);
        copy.user.configure(MANUAL).ok(&["pull"]);
        copy.user.git(&["remote", "set-url", "origin", "file:///nowhere"]);
        assert!(copy.section("a.txt").contains("ten"));
        copy.submit("approve");
        copy.user.git(&["remote", "set-url", "origin", &origin.url()]);
        copy.user.ok(&["push"]);
    }
    ana.user.ok(&["pull"]);
    assert_eq!((ana.is_approved(), ana.export()["submission_version"].clone()), (true, json!(2)));
}

#[test]
fn a_remote_that_takes_only_branches_gets_reviews_as_branches() {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    origin
        .script("hooks/update", "case $1 in refs/heads/*) ;; *) echo only branches; exit 1;; esac");
    let [first, second] = [(); 2].map(|()| ana.create_diff(&[]));
    let refused = ana
        .run(&["push", &first.id])
        .failed("sync_failed")
        .says("only branches")
        .says("--as-branches");
    assert_eq!(refused.json()["private"], json!([first.id, second.id]));
    ana.ok(&["push", &first.id, "--as-branches"]);
    join(&origin, "bo", &first, "").submit("approve");
    assert_eq!(first.ok("wait", &[])["approved"], true);
    ana.ok(&["push", &second.id]);
    assert_eq!(origin.git(&["for-each-ref", "refs/heads/suikou"]).lines().count(), 2);
    assert_eq!(ana.git(&["branch", "--format=%(refname:short)"]), "main\ntopic");
}

#[test]
fn a_wiped_remote_deletes_nothing_and_is_filled_again() {
    let (ana, bo, origin) = team(MANUAL);
    // Under these settings, a plain fetch would prune the reviews.
    bo.user.shell("git config fetch.prune true && git config --add remote.origin.fetch '+refs/suikou/*:refs/suikou/*'").succeeded();
    origin.git(&["update-ref", "-d", &ana.reference()]);
    bo.user.ok(&["pull"]);
    assert_eq!(bo.user.ok(&["sync"])["pushed"], json!([ana.id]));
    assert_eq!(origin.review(&ana.id).tip(), ana.tip());
}

#[test]
fn an_unreachable_remote_is_a_warning_and_the_write_is_kept() {
    let (ana, bo, origin) = team("");
    let thread = bo.comment("a.txt", (10, 10), "Fix", "now");
    ana.user.ok(&["pull"]);
    ana.user.git(&["remote", "set-url", "origin", "file:///nowhere"]);
    ana.user
        .run(&["comment", "reply", &thread, "--body", "Offline"])
        .succeeded()
        .says("warning: Cannot fetch from origin");
    ana.user.fails(&["sync"], "sync_failed");
    ana.user.fails(&["pull", "--remote", "nope"], "remote_not_found");
    let page = ana.user.viewer().get(&format!("/reviews/{}", ana.id)).body;
    assert!(page.contains("Not yet sent · Retry") && page.contains("Cannot fetch from origin"));
    ana.user.git(&["remote", "set-url", "origin", &origin.url()]);
    ana.user.ok(&["sync"]);
    assert_eq!(origin.review(&ana.id).thread(&thread)["replies"][0]["body"], "Offline");
}

#[test]
fn a_tampered_unreadable_or_newer_review_does_not_stop_the_others() {
    let (tampered, bo, origin) = team(MANUAL);
    let ana = &tampered.user;
    let [thinned, damaged, newer, sound] = [(); 4].map(|()| ana.create_diff(&[]));
    [&tampered, &thinned].iter().for_each(|review| _ = review.submit("request_changes"));
    ana.ok(&["push", "--all"]);
    bo.user.ok(&["pull"]);
    sound.submit("approve");
    ana.ok(&["push"]);
    let (remote, veto) = (
        |review: &Review| origin.review(&review.id),
        |review: &Review| review.stored("submissions").remove(0),
    );
    remote(&tampered).tamper(
        &veto(&tampered),
        Some(&tampered.record(&veto(&tampered)).to_string().replace("request_changes", "approve")),
    );
    remote(&thinned).tamper(&veto(&thinned), None);
    remote(&damaged).tamper("comments/00/x.json", Some("{"));
    remote(&newer).tamper("requires/quorum", Some(""));

    let tip = bo.tip();
    let synced = bo
        .user
        .run(&["sync"])
        .failed("sync_failed")
        .says("tampered with")
        .says("unreadable")
        .says("Upgrade")
        .json();
    assert!(synced["pulled"].as_array().unwrap().contains(&json!(sound.id)));
    assert_eq!(bo.user.review(&sound.id).tip(), sound.tip());
    assert_eq!((bo.tip(), remote(&thinned).stored("submissions").len()), (tip, 1));
    bo.user.fails(&["review", "show", &newer.id], "newer_format");
}

#[test]
fn the_number_of_git_processes_does_not_grow_with_the_reviews() {
    let processes = |reviews: usize| {
        let ana = User::on_topic();
        let origin = ana.add_origin();
        (0..reviews).for_each(|_| _ = ana.create_diff(&[]).submit("approve"));
        [ana.count_git(&["push", "--all"]), origin.clone_as("bo", &[]).count_git(&["pull"])]
    };
    assert_eq!(processes(12), processes(1));
}

#[test]
fn one_sync_by_name_mends_a_renamed_remote() {
    let (ana, bo, _) = team("");
    ana.user.git(&["remote", "rename", "origin", "up"]);
    let wait = ["wait", &ana.id, "--timeout", "0"];
    ana.user.run(&wait).says("`suikou sync --remote <name>` with one of these: up");
    ana.user.ok(&["sync", "--remote", "up"]);
    bo.submit("approve");
    bo.user.ok(&["push"]);
    let waited = ana.user.run(&wait);
    assert_eq!((waited.stderr.as_str(), &waited.json()["approved"]), ("", &json!(true)));
}

#[test]
fn with_automatic_syncing_off_nothing_reaches_for_the_remote() {
    let (ana, _, _) = team(MANUAL);
    let spy = ana.user.script(ana.user.home.join("spy"), "touch ~/reached; exit 1");
    for program in ["remote.origin.uploadpack", "remote.origin.receivepack"] {
        ana.user.git(&["config", program, spy.to_str().unwrap()]);
    }
    ana.ok("rename", &["--name", "Renamed"]);
    let waiter = ana.waiter(&[]);
    ana.submit("approve");
    assert_eq!(waiter.json()["approved"], true);
    let reached = ana.user.home.join("reached");
    assert!(!reached.exists());

    ana.user.run(&["sync"]).failed("sync_failed");
    assert!(reached.exists());
}

#[test]
fn a_viewer_with_no_page_open_pulls_while_an_agent_waits() {
    let (ana, bo, _) = team("");
    // A waiter fetches only the reviews that agents wait on, so this one can come only through the viewer.
    let other = bo.user.select("b.txt");
    bo.user.ok(&["push", &other.id]);
    let _viewer = ana.user.spawn(&["--port", "0", "--no-open"]);
    let _waiter = ana.user.spawn(&["wait", &ana.id]);
    eventually("the viewer pulls", || {
        !ana.user.git(&["for-each-ref", &other.reference()]).is_empty()
    });
}

#[test]
fn plain_git_neither_makes_a_review_sync_nor_merges_it() {
    let ana = User::on_topic().create_diff(&[]);
    let origin = ana.user.add_origin();
    ana.user.git(&["push", "-q", "origin", "refs/suikou/*"]);
    let bo = origin.clone_as("bo", &[]).review(&ana.id);
    assert_eq!(bo.user.git(&["for-each-ref", "refs/suikou"]), "");
    bo.user.git(&["fetch", "-q", "origin", "refs/suikou/*:refs/suikou/*"]);

    let carried = ana.tip();
    ana.ok("rename", &["--name", "Ana's"]);
    bo.ok("rename", &["--name", "Bo's"]);
    assert_eq!(origin.review(&ana.id).tip(), carried);
    ana.user.git(&["push", "-q", "origin", "refs/suikou/*"]);
    assert_eq!(bo.user.try_git(&["push", "origin", "refs/suikou/*"]).status, Some(1));
}

#[test]
fn a_mirror_push_from_a_plain_clone_deletes_the_reviews_on_the_remote() {
    let (ana, _, origin) = team(MANUAL);
    assert_eq!(origin.review(&ana.id).tip(), ana.tip());
    origin.clone_as("cy", &[]).git(&["push", "-q", "--mirror"]);
    assert_eq!(origin.git(&["for-each-ref", "refs/suikou/"]), "");
}

#[test]
fn a_fetch_refspec_into_the_reviews_deletes_unpushed_work() {
    let (ana, _, _) = team(MANUAL);
    let pushed = ana.tip();
    let private = ana.user.select("b.txt");
    ana.ok("rename", &["--name", "Unpushed"]);
    ana.user.git(&["config", "--add", "remote.origin.fetch", "+refs/suikou/*:refs/suikou/*"]);
    ana.user.git(&["fetch", "-q"]);
    assert_eq!(ana.tip(), pushed);
    ana.user.git(&["fetch", "-q", "--prune"]);
    ana.user.fails(&["review", "show", &private.id], "review_not_found");
}

#[test]
fn git_log_can_leave_out_the_reviews_their_mirrors_and_the_notes() {
    let (ana, _, _) = team(MANUAL);
    ana.submit("approve");
    let log =
        "git log --exclude='refs/suikou*' --exclude='refs/notes/*' --all --topo-order --format=%s";
    assert_eq!(ana.user.shell(log).succeeded().stdout, "Spell ten\nStart\n");
}
