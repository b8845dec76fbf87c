//! Times the commands against git, and prints a Markdown table.
//!
//! `cargo bench` runs every group, and `cargo bench -- <group>…` some.

#![allow(clippy::unwrap_used)]

mod approval;
mod bounds;
mod coverage;
mod files;
mod history;
mod measure;
mod outline;
mod pack;
mod scene;
#[allow(dead_code, unused_imports)]
#[path = "../suikou/support/mod.rs"]
mod support;
mod years;

use std::{
    fs,
    thread::sleep,
    time::{Duration, Instant},
};

use measure::*;
use scene::*;
use support::*;

const COMMANDS: [&str; 3] = ["review show", "export --brief", "comment reply"];
const COMMIT: [&str; 5] = ["commit", "-q", "--allow-empty", "-m", "Nothing"];

fn main() {
    let groups: &[(&str, fn())] = &[
        ("typical", typical),
        ("many", many),
        ("wait", wait),
        ("hook", hook_stop),
        ("huge", huge),
        ("reading", reading),
        ("outline", outline::run),
        ("snapshot", || snapshot("tokio")),
        ("linux", || snapshot("linux")),
        ("files", files::run),
        ("coverage", coverage::run),
        ("growth", growth),
        ("bounds", bounds::run),
        ("pull", years::pull),
        ("gate", years::gate),
        ("audit", years::audit),
        ("rounds", approval::rounds),
        ("branch", approval::long_branch),
        ("viewer", years::viewer),
        ("fetch", years::own_fetch),
        ("idle", years::idle),
    ];
    let chosen: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    println!("| Work | suikou | Against | Ratio | Target |\n|---|---|---|---|---|");
    for (name, run) in groups {
        if chosen.is_empty() || chosen.iter().any(|word| word == name) {
            run();
        }
    }
}

fn time_commit(user: &User) -> f64 {
    let took = time_git(user, &COMMIT);
    user.git(&["reset", "-q", "--soft", "HEAD~1"]);
    took
}

fn typical() {
    for kind in ["git_diff", "file_selection", "worktree"] {
        let scene = Scene::typical(kind);
        for command in COMMANDS {
            let (work, ours) = (format!("`{command}`, {kind}"), &mut |_| scene.time(command));
            if command == "comment reply" {
                compare(&work, ours, "`git commit`", &mut |_| time_commit(scene.user()), 2.0);
            } else {
                let log = &mut |_| time_git(scene.user(), &["log", "-1"]);
                compare(&work, ours, "`git log -1`", log, 6.0);
            }
        }
    }
}

fn many() {
    let (alone, among) = (Scene::typical("git_diff"), Scene::typical("git_diff"));
    let user = among.user();
    add_reviews(user, 999);
    for command in COMMANDS {
        let work = format!("`{command}`, among 1,000 reviews");
        compare(&work, &mut |_| among.time(command), "Alone", &mut |_| alone.time(command), 2.0);
    }
    compare(
        "`review list`, 1,000 reviews",
        &mut |_| time(user.suikou(&["review", "list"])),
        "`git for-each-ref`",
        &mut |_| time_git(user, &["for-each-ref", "--format=%(subject)", "refs/suikou/"]),
        2.0,
    );
    sync(&among.review);
}

/// One clone changes a review and sends it. Another takes it with suikou, and a third with git.
fn sync(review: &Review) {
    let user = &review.user;
    user.git(&["remote", "remove", "origin"]);
    let origin = user.configure("[sync]\nauto = false\n").add_origin();
    user.ok(&["push", "--all"]);
    let [reader, plain] = ["reader", "plain"].map(|name| origin.clone_as(name, &[]));
    reader.ok(&["pull"]);
    let fetch =
        &mut |_| time_git(&plain, &["fetch", "-q", "origin", "refs/suikou/*:refs/suikou/*"]);
    let send = |name: String| {
        review.ok("rename", &["--name", &name]);
        time(user.suikou(&["sync"]))
    };
    let take = &mut |run| {
        send(format!("Taken {run}"));
        time(reader.suikou(&["sync"]))
    };
    compare("`sync`, 1,000 reviews, one changed there", take, "`git fetch`", fetch, 3.0);
    let send = &mut |run| send(format!("Sent {run}"));
    compare("`sync`, 1,000 reviews, one changed here", send, "`git fetch`", fetch, 3.5);
}

fn wait() {
    let scene = Scene::typical("git_diff");
    let review = &scene.review;
    let wake = &mut |_| {
        scene.rewind();
        let mut waiter = review.waiter(&["--brief"]);
        let (viewer, path) = (review.user.viewer(), format!("/api/reviews/{}/actions", review.id));
        let request = viewer.request(&path, br#"{"action":"submit","verdict":"approve"}"#);
        let started = Instant::now();
        std::thread::scope(|scope| {
            scope.spawn(|| viewer.raw(request));
            assert!(waiter.child.wait().unwrap().success());
            since(started)
        })
    };
    let commit = &mut |_| time_commit(&review.user);
    compare("Submit sent → `wait` has exited", wake, "`git commit`", commit, 4.0);

    let waiter = review.waiter(&[]);
    let process = format!("/proc/{}", waiter.child.id());
    let nanoseconds = || -> f64 {
        let of_thread = |thread: fs::DirEntry| {
            let counts = fs::read_to_string(thread.path().join("schedstat")).unwrap();
            counts.split(' ').next().unwrap().parse::<f64>().unwrap()
        };
        fs::read_dir(format!("{process}/task")).unwrap().flatten().map(of_thread).sum()
    };
    let before = nanoseconds();
    sleep(Duration::from_secs(20));
    amount("A blocked waiter, of a core", (nanoseconds() - before) / 20e9 * 100.0, "%", 0.1);
    let peak = peak_memory_so_far(waiter.child.id()).unwrap();
    amount("A blocked waiter, memory", peak, "MiB", 20.0);
}

/// Most conversations have no review. In one that has, the hook reads the worktree for a snapshot.
fn hook_stop() {
    let scene = Scene::typical("worktree");
    let (user, id) = (scene.user(), &scene.review.id);
    let input = json!({ "command": format!("suikou wait {id}") });
    let event = json!({ "session_id": "owner", "tool_input": input }).to_string();
    user.pipe(&["hook", "after-tool", "--host", "gemini"], event.as_bytes()).prints(id);
    for (conversation, case) in [("other", "no review"), ("owner", "a typical worktree review")] {
        let event = json!({ "session_id": conversation }).to_string();
        let file = user.home.join("event.json");
        user.write(&file, event);
        let stop = &mut |_| {
            let mut hook = user.suikou(&["hook", "stop"]);
            hook.stdin(fs::File::open(&file).unwrap());
            let started = Instant::now();
            assert!(hook.output().unwrap().stdout.is_empty());
            since(started)
        };
        let work = format!("`hook stop` with nothing to say, {case}");
        compare(&work, stop, "`git status`", &mut |_| time_git(user, &["status"]), 3.0);
    }
}

fn huge() {
    let user = corpus("tokio");
    // Each run is the first, with no objects of an earlier review to reuse.
    let create = &mut |_| {
        let fresh =
            "git for-each-ref --format='delete %(refname)' refs/suikou/ | git update-ref --stdin
                     git repack -adq && git prune && sync";
        user.shell(fresh).succeeded();
        time(user.suikou(&["review", "create-diff", "--base", "1.0.1", "--head", "1.40.0"]))
    };
    let diff = &mut |_| time_git(&user, &["diff", "1.0.1", "1.40.0"]);
    compare("`review create-diff`, huge", create, "`git diff`", diff, 1.0);
}

/// Each run has a new viewer, whose caches are empty.
fn reading() {
    let user = corpus("tokio");
    let huge = user.create_diff(&["--base", "1.0.1", "--head", "1.40.0"]);
    let small = user.create_diff(&["--base", "1.38.0", "--head", "1.38.1"]);
    let request = |review: &Review, route: &str| {
        let viewer = Viewer::start(&user, user.suikou(&["--port", "0", "--no-open"]));
        let started = Instant::now();
        assert_eq!(viewer.get(&format!("/reviews/{}/{route}", review.id)).status, 200);
        since(started)
    };
    let moved = ["diff", "--color=always", "--color-moved", "1.0.1", "1.40.0"];
    compare(
        "Sizes and moved code, huge",
        &mut |_| request(&huge, "outline"),
        "`git diff --color-moved`",
        &mut |_| time_git(&user, &moved),
        2.0,
    );
    for (work, review, route, commit) in [
        ("Search, to the change's matches, huge", &huge, "search?q=poll_flush", "1.40.0"),
        (
            "Search, to the project's matches, small",
            &small,
            "search?q=poll_flush&in=project",
            "1.38.0",
        ),
    ] {
        let grep = &mut |_| time_git(&user, &["grep", "-niF", "poll_flush", commit]);
        compare(work, &mut |_| request(review, route), "`git grep`", grep, 1.5);
    }
}

fn snapshot(name: &str) {
    let user = corpus(name);
    let take = &mut |run| {
        touch(&user, 25, run);
        time(user.suikou(&["review", "--worktree", "--timeout", "0"]))
    };
    let status = &mut |_| time_git(&user, &["status"]);
    // In a small repository `git status` is so quick that the fixed costs of a snapshot count for more.
    let target = if name == "tokio" { 8.0 } else { 4.0 };
    compare(
        &format!("Worktree snapshot, 25 files in {name}"),
        take,
        "`git status`",
        status,
        target,
    );
}

fn growth() {
    let [few, more] = [50, 500].map(|threads| Scene::with_threads("git_diff", threads));
    for command in ["export --brief", "comment reply"] {
        grow("500 threads", "50", command, [&few, &more], |scene| {
            (scene.user(), scene.arguments(command))
        });
    }
    grow_disk("500 threads", "50", [few.user(), more.user()]);

    let [few, more] = [200, 2000].map(|files| {
        let user = User::new();
        for index in 0..files {
            user.write(format!("{}/{index}.txt", index / 50), format!("{index}\n{}", lines(200)));
        }
        user.commit("Add files");
        user.create_diff(&["--base", "HEAD~1"]);
        user
    });
    grow_disk("2,000 files", "200", [&few, &more]);
    grow("2,000 files", "200", "review create-diff", [&few, &more], |user| {
        (user, vec!["review", "create-diff", "--base", "HEAD~1"])
    });

    let [few, more] = [100, 1000].map(|reviews| {
        let user = User::on_topic();
        add_reviews(&user, reviews);
        user
    });
    grow("1,000 reviews", "100", "review list", [&few, &more], |user| {
        (user, vec!["review", "list"])
    });
    grow_disk("1,000 reviews", "100", [&few, &more]);
}

/// `prepare` readies one of the two sizes for a run, and says what to run.
fn grow<'a, T>(
    size: &str,
    tenth: &str,
    command: &str,
    [few, more]: [&'a T; 2],
    prepare: impl Fn(&'a T) -> (&'a User, Vec<&'a str>),
) {
    let run = |scene| {
        let (user, arguments) = prepare(scene);
        time(user.suikou(&arguments))
    };
    compare(&format!("`{command}`, {size}"), &mut |_| run(more), tenth, &mut |_| run(few), 12.0);
    let [few, more] =
        [few, more].map(&prepare).map(|(user, arguments)| peak_memory(user, &arguments));
    ratio("Its memory", more, tenth, few, "MiB", 12.0);
}

fn grow_disk(size: &str, tenth: &str, [few, more]: [&User; 2]) {
    ratio(&format!("Disk, {size}"), disk(more), tenth, disk(few), "KiB", 12.0);
}
