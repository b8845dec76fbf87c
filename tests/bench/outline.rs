//! What is to read: `review outline`, and the same in the viewer.

use crate::{grow, measure::*, scene::*, support::*};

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

    user.git(&["checkout", "-qb", "topic"]);
    touch(&user, 20, 0);
    user.commit("Edit twenty files");
    let twenty = user.create_diff(&[]);
    let git = &mut |_| time_git(&user, &["diff", "HEAD~1", "HEAD"]);
    compare("`review outline`, 20 files", &mut |_| outline(&twenty), "`git diff`", git, 15.0);

    growth("", |number| format!("fetch(a, {number});\n"));
    growth(" all alike", |_| "fetch(a);\n".to_owned());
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
