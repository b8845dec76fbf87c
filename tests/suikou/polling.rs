//! However many agents wait in a repository, its remote sees one stream of polls.

use std::fs;

use crate::{support::*, sync::MANUAL};

/// Shared reviews, each in a worktree of its own, and a colleague who has them all.
fn worktrees(count: usize) -> (Vec<Review>, User) {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    let start = |number: usize| {
        let folder = format!("../work-{number}");
        ana.git(&["worktree", "add", "-q", "-b", &format!("work-{number}"), &folder]);
        let work = ana.at(&folder);
        work.write("own.txt", number.to_string()).commit("Work");
        work.create_diff(&[])
    };
    let reviews = (0..count).map(start).collect();
    ana.ok(&["push", "--all"]);
    let bo = origin.clone_as("bo", &[]);
    bo.configure(MANUAL).ok(&["pull"]);
    (reviews, bo)
}

/// Has every fetch add a line to `~/connections`, and then run `script`. The line is `$AGENT`.
fn count_connections(user: &User, script: &str) {
    let body = format!("echo \"$AGENT\" >> ~/connections\n{script}\nexec git upload-pack \"$@\"");
    let spy = user.script(user.home.join("spy"), &body);
    user.git(&["config", "remote.origin.uploadpack", spy.to_str().unwrap()]);
}

/// The agent that made each connection so far.
fn connections(user: &User) -> Vec<String> {
    let log = fs::read_to_string(user.home.join("connections")).unwrap_or_default();
    log.lines().map(str::to_owned).collect()
}

fn wait_as(agent: &str, review: &Review, options: &[&str]) -> Running {
    let mut command = review.user.suikou(&[&["wait", &review.id], options].concat());
    command.env("AGENT", agent);
    Running::start(command, None)
}

fn await_waiting(review: &Review) {
    let request = review.user.git(&["rev-parse", "--git-common-dir"]) + "/suikou/poll-requests/";
    eventually("the agent waits", || review.user.dir.join(request.clone() + &review.id).exists());
}

fn approve(bo: &User, review: &Review) {
    bo.review(&review.id).submit("approve");
    bo.ok(&["push"]);
}

#[test]
fn thirty_waiters_connect_at_most_twice_as_often_as_one() {
    let (crowd, bo) = worktrees(30);
    let (alone, _) = worktrees(1);
    count_connections(&crowd[0].user, "");
    count_connections(&alone[0].user, "");
    // The lone waiter is the measure, so a slow machine slows both sides.
    let _lone_waiter = wait_as("alone", &alone[0], &[]);
    let waiters: Vec<_> = crowd.iter().map(|review| wait_as("crowd", review, &[])).collect();
    crowd.iter().for_each(await_waiting);
    eventually("the lone waiter polls", || connections(&alone[0].user).len() >= 10);
    let (many, one) = (connections(&crowd[0].user).len(), connections(&alone[0].user).len());
    println!("30 waiters: {many} connections; one waiter: {one}");
    assert!(many <= 2 * one, "{many} connections against {one}");

    crowd.iter().for_each(|review| _ = bo.review(&review.id).submit("approve"));
    bo.ok(&["push"]);
    for waiter in waiters {
        assert_eq!(waiter.json()["approved"], true);
    }
}

#[test]
fn another_waiter_polls_when_one_is_killed_or_stopped_in_the_middle_of_a_poll() {
    for signal in ["KILL", "STOP"] {
        let (reviews, bo) = worktrees(2);
        let ana = &reviews[0].user;
        // The first connection is the waiter's own first sync, and the second is a poll.
        let hang = "[ $AGENT = first ] && [ $(wc -l < ~/connections) -ge 2 ] && exec sleep 600";
        count_connections(ana, hang);
        let first = wait_as("first", &reviews[0], &[]);
        eventually("a poll hangs", || connections(ana).len() == 2);
        let second = wait_as("second", &reviews[1], &[]);
        await_waiting(&reviews[1]);

        ana.shell(&format!("kill -{signal} {}", first.child.id())).succeeded();
        eventually("the second polls", || connections(ana).len() >= 4);
        approve(&bo, &reviews[1]);
        assert_eq!(second.json()["approved"], true);
    }
}

#[test]
fn a_waiter_with_no_network_is_served_by_one_that_has_it() {
    let (reviews, bo) = worktrees(2);
    count_connections(&reviews[0].user, "[ $AGENT = offline ] && exit 1");
    // A second agent is not shown to reviewers as waiting, and is polled for all the same.
    let offline = wait_as("offline", &reviews[0], &["--as", "critic"]);
    await_waiting(&reviews[0]);
    let _online = wait_as("online", &reviews[1], &[]);
    approve(&bo, &reviews[0]);
    assert_eq!(offline.json()["approved"], true);
}

#[test]
fn a_waiter_that_joins_others_does_not_answer_from_a_copy_that_is_behind() {
    let (reviews, bo) = worktrees(2);
    let _other = wait_as("other", &reviews[0], &[]);
    await_waiting(&reviews[0]);
    approve(&bo, &reviews[1]);
    let ran = wait_as("late", &reviews[1], &["--timeout", "0"]).finish().succeeded();
    // On a machine so slow that the poll outlasts the waiter's patience, it has to say so.
    assert!(ran.json()["approved"] == true || ran.stderr.contains("may be behind"), "{ran:?}");
}
