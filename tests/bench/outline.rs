//! What is to read: `review outline`, and the same in the viewer.

use std::time::Instant;

use crate::{grow, measure::*, scene::*, support::*};

const VIEWER_RUNS: usize = 9;

pub fn run() {
    let user = corpus("tokio");
    let huge = user.create_diff(&["--base", "1.0.1", "--head", "1.40.0"]);
    let outline = |review: &Review| time(user.suikou(&["review", "outline", &review.id]));
    let moved = ["diff", "--color=always", "--color-moved", "1.0.1", "1.40.0"];
    let git = &mut |_| time_git(&user, &moved);
    compare(
        "`review outline`, huge",
        &mut |_| outline(&huge),
        "`git diff --color-moved`",
        git,
        6.0,
    );
    amount("Its memory", peak_memory(&user, &["review", "outline", &huge.id]), "MiB", 200.0);

    in_viewer(&huge);

    user.git(&["checkout", "-qb", "topic"]);
    touch(&user, 20, 0);
    user.commit("Edit twenty files");
    let twenty = user.create_diff(&[]);
    let git = &mut |_| time_git(&user, &["diff", "HEAD~1", "HEAD"]);
    compare("`review outline`, 20 files", &mut |_| outline(&twenty), "`git diff`", git, 15.0);

    growth("", |number| format!("fetch(a, {number});\n"));
    growth(" all alike", |_| "fetch(a);\n".to_owned());
}

/// Each run has a new viewer, which is asked twice.
fn in_viewer(review: &Review) {
    let user = &review.user;
    let ask_twice = |_| {
        let viewer = Viewer::start(user, user.suikou(&["--port", "0", "--no-open"]));
        [(); 2].map(|()| {
            let started = Instant::now();
            assert_eq!(viewer.get(&format!("/reviews/{}/to-read", review.id)).status, 200);
            since(started)
        })
    };
    let times: Vec<_> = (0..VIEWER_RUNS).map(ask_twice).collect();
    let [first, again] = [0, 1].map(|turn| median(VIEWER_RUNS, &mut |run| times[run][turn]));
    ratio("The same again, unchanged, in the viewer", again, "The first", first, "ms", 0.1);
}

/// Renames a function on every line of a file.
fn growth(kind: &str, line: fn(usize) -> String) {
    let [few, more] = [2000, 20_000].map(|count| {
        let user = User::new();
        let text: String = (0..count).map(line).collect();
        user.write("a.js", &text).commit("Add the calls");
        user.write("a.js", text.replace("fetch", "load")).commit("Rename");
        user.create_diff(&["--base", "HEAD~1"])
    });
    grow(&format!("20,000 lines{kind}"), "2,000", "review outline", [&few, &more], |review| {
        (&review.user, vec!["review", "outline", &review.id])
    });
}
