//! The cost of snapshots: of large files, of untracked ones, and in packs.

use std::fs;

use crate::{measure::*, scene::corpus, support::*};

const SNAPSHOT: [&str; 4] = ["review", "--worktree", "--timeout", "0"];

pub fn run() {
    untracked_files();
    packs();
    large_files();
}

fn untracked_files() {
    let user = corpus("tokio");
    let sources = user.git(&["ls-files", "src/*.rs"]);
    for (index, source) in sources.lines().take(25).enumerate() {
        user.write(format!("src/new/{index}.rs"), format!("// New\n{}", user.read(source)));
    }
    let take = &mut |run| {
        user.write("src/new/0.rs", format!("{}// Edit {run}\n", user.read("src/new/0.rs")));
        time(user.suikou(&SNAPSHOT))
    };
    let status = &mut |_| time_git(&user, &["status"]);
    let work = "Worktree snapshot, 25 untracked files in tokio, one edited";
    compare(work, take, "`git status`", status, 8.0);
}

fn packs() {
    let user = User::on_topic();
    let review = user.worktree(&[]);
    let path = format!("/api/reviews/{}/actions", review.id);
    for round in 0..100 {
        for number in 0..20 {
            let body = format!("Remark {number} of round {round}");
            let draft =
                json!({ "action": "comment", "path": "a.txt", "body": body, "send": "draft" });
            assert_eq!(user.viewer().post(&path, draft.to_string().as_bytes()).status, 200);
        }
        review.submit("request_changes");
        user.write("b.txt", format!("Round {round}\n"));
        time(user.suikou(&SNAPSHOT));
    }
    // git starts a `gc` past these numbers. Neither ever falls, since suikou removes nothing.
    amount("Packs after 100 rounds of 20 comments", user.pack_count() as f64, "packs", 50.0);
    let loose = user.git(&["count-objects"]).split(' ').next().unwrap().parse().unwrap();
    amount("Loose objects after them", loose, "objects", 6700.0);
}

/// The files are random bytes, which are the slowest to compress.
fn large_files() {
    let user = User::new();
    let write = "for n in $(seq 120); do head -c 9437184 /dev/urandom > $n.bin; done";
    assert!(user.command("sh").args(["-c", write]).status().unwrap().success());
    assert!(user.command("cp").args(["-a", ".git", "../fresh"]).status().unwrap().success());
    let reset = || {
        fs::remove_dir_all(user.dir.join(".git")).unwrap();
        assert!(user.command("cp").args(["-a", "../fresh", ".git"]).status().unwrap().success());
        rustix::fs::sync();
    };

    reset();
    let add = time_git(&user, &["add", "-A"]);
    reset();
    let started = std::time::Instant::now();
    let memory = peak_memory(&user, &SNAPSHOT);
    let first = since(started);
    assert_eq!(user.worktree(&[]).paths().as_array().unwrap().len(), 120);
    ratio("Worktree snapshot, 120 files of 9 MiB", first, "`git add`", add, "ms", 2.0);
    amount("Its memory", memory, "MiB", 100.0);

    let again = median(5, &mut |_| time(user.suikou(&SNAPSHOT)));
    ratio("The same again, unchanged", again, "The first", first, "ms", 0.1);
}
