//! A change commit by commit.

use crate::support::*;

/// Three commits. The second adds a line that the third removes, with a header that shifts the rest.
fn three_commits() -> (User, Review, [String; 3]) {
    let ana = User::on_topic();
    let first = ana.git(&["rev-parse", "HEAD"]);
    let second = ana.edit("a.txt", "line 20\n", "line 20\nSECRET\n").commit("Debug\n\nFor now.");
    let third = ana.edit("a.txt", "SECRET\n", "").edit("a.txt", "line 1\n", "top\nline 1\n");
    let third = third.commit("Tidy");
    let review = ana.create_diff(&[]);
    (ana, review, [first, second, third])
}

fn comment(review: &Review, mut fields: Value) -> Value {
    fields["action"] = "comment".into();
    fields["body"] = "Why?".into();
    fields["send"] = "now".into();
    review.thread(&text(&review.act(fields)["id"]))
}

fn patch(review: &Review, commit: &str) -> String {
    text(&review.ok("diff", &["--commit", commit])["patch"])
}

#[test]
fn the_commits_are_listed_and_each_has_its_own_diff() {
    let (ana, review, commits) = three_commits();
    let shown = review.ok("show", &[]);
    assert_eq!(column(&shown["commits"], "id"), json!(commits));
    assert_eq!(column(&shown["commits"], "subject"), json!(["Spell ten", "Debug", "Tidy"]));
    for commit in &commits {
        let expected = ana.git(&["diff", "--full-index", &format!("{commit}~"), commit]);
        let hunks = |patch: &str| patch[patch.find("@@").unwrap()..].trim_end().to_owned();
        assert_eq!(hunks(&patch(&review, &commit[..7])), hunks(&expected));
    }
    let page = review.page(&format!("commit={}", commits[1]));
    assert!(page.contains("SECRET") && page.contains("For now.") && !page.contains("data-viewed"));
    ana.fails(&["review", "diff", &review.id, "--commit", "main"], "commit_not_found");
}

#[test]
fn uncommitted_work_comes_last() {
    let ana = User::on_topic();
    ana.write("new.txt", "fresh\n");
    let review = ana.worktree(&[]);
    assert_eq!(review.ok("show", &[])["uncommitted"], true);
    let patch = patch(&review, "uncommitted");
    assert!(patch.contains("+fresh") && !patch.contains("a.txt"));
    assert!(review.page("").contains("2. Uncommitted work"));
    let page = review.page("commit=uncommitted");
    assert!(page.contains(r#"data-path="new.txt""#) && !page.contains(r#"data-path="a.txt""#));
}

#[test]
fn a_comment_on_a_line_that_survives_is_an_ordinary_thread() {
    let (_, review, commits) = three_commits();
    let thread =
        comment(&review, json!({ "commit": commits[0], "path": "a.txt", "start_line": 10 }));
    assert_eq!(
        thread["anchor"],
        json!({ "start_line": 11, "end_line": 11, "side": "new", "quote": "ten" })
    );
    assert_eq!((thread.get("commit"), &thread["outdated"]), (None, &json!(false)));
    assert!(review.page(&format!("commit={}", commits[0])).contains("line 10</span></summary>"));

    let on_base = json!({ "commit": commits[0], "path": "a.txt", "start_line": 10, "side": "old" });
    let thread = comment(&review, on_base);
    assert_eq!((&thread["anchor"]["quote"], thread.get("commit")), (&json!("line 10"), None));
}

#[test]
fn a_comment_on_a_removed_line_or_a_message_keeps_its_commit_and_quote() {
    let (ana, review, commits) = three_commits();
    let commit = json!({ "id": commits[1], "subject": "Debug" });
    let on_line =
        comment(&review, json!({ "commit": commits[1], "path": "a.txt", "start_line": 21 }));
    assert_eq!((&on_line["commit"], &on_line["anchor"]["quote"]), (&commit, &json!("SECRET")));
    let on_message = comment(&review, json!({ "commit": &commits[1][..8] }));
    assert_eq!(on_message["commit"], commit);
    assert_eq!(text(&on_message["quote"]).trim_end(), "Debug\n\nFor now.");

    let threads_on = |query: &str| review.page(query).matches("data-comment-id").count();
    assert_eq!(threads_on(&format!("commit={}", commits[1])), 2);
    assert_eq!(threads_on(&format!("commit={}", commits[0])), 0);
    assert_eq!(threads_on(""), 2);

    ana.git(&["reset", "-q", "--soft", "main"]);
    ana.commit("Squashed");
    review.submit("request_changes");
    let owed = review.comments(&["--brief"]);
    assert_eq!(column(&owed, "commit"), json!([commit, commit]));
    review.assert_records_valid();
}

#[test]
fn a_comment_on_an_unknown_commit_or_lines_is_refused() {
    let (_, review, commits) = three_commits();
    review.refuses(
        json!({ "action": "comment", "body": "?", "commit": "abcdef1" }),
        "commit_not_found",
    );
    let mut action =
        json!({ "action": "comment", "body": "?", "commit": commits[0], "path": "b.txt" });
    review.refuses(action.clone(), "file_not_found");
    action["path"] = "a.txt".into();
    action["start_line"] = 99.into();
    review.refuses(action, "invalid_range");
}

#[test]
fn a_thread_follows_a_file_that_a_later_commit_renames() {
    let ana = User::on_topic();
    let first = ana.git(&["rev-parse", "HEAD"]);
    ana.git(&["mv", "a.txt", "z.txt"]);
    ana.commit("Rename");
    let review = ana.create_diff(&[]);
    let thread = comment(&review, json!({ "commit": first, "path": "a.txt", "start_line": 10 }));
    assert_eq!((&thread["title"], thread.get("commit")), (&json!("z.txt"), None));
    assert!(review.page(&format!("commit={first}")).contains("data-comment-id"));
}

#[test]
fn no_commits_diff_is_published_and_a_clone_without_them_says_how_to_fetch() {
    let (ana, review, commits) = three_commits();
    let origin = ana.add_origin();
    review.page(&format!("commit={}", commits[1]));
    ana.ok(&["push", &review.id]);
    let objects = origin.git(&["cat-file", "--batch-all-objects", "--batch-check"]);
    assert!(!objects.contains(&ana.git(&["rev-parse", &format!("{}:a.txt", commits[1])])));

    let ben = origin.clone_as("ben", &[]);
    ben.ok(&["pull"]);
    let theirs = ben.review(&review.id);
    let arguments = ["review", "diff", &review.id, "--commit", &commits[1]];
    ben.fails(&arguments, "commit_not_found").says("git fetch origin topic");
    let page = theirs.page(&format!("commit={}", commits[1]));
    assert!(page.contains("For now.") && page.contains("<code>git fetch origin topic</code>"));
    assert_eq!(comment(&theirs, json!({ "commit": commits[1] }))["commit"]["subject"], "Debug");

    ana.git(&["push", "-q", "origin", "topic"]);
    ben.git(&["fetch", "-q", "origin", "topic"]);
    assert!(patch(&theirs, &commits[1]).contains("+SECRET"));
}

#[test]
fn a_reword_shows_at_once_keeps_an_approval_and_is_a_change_of_messages() {
    let (ana, review, _) = three_commits();
    review.submit("approve");
    assert!(!review.page("").contains("Messages changed"));
    ana.git(&["commit", "-q", "--amend", "-m", "Add a header"]);
    let subjects = json!(["Spell ten", "Debug", "Add a header"]);
    assert_eq!(column(&review.ok("show", &[])["commits"], "subject"), subjects);
    let page = review.page("");
    assert!(page.contains("Messages changed") && page.contains("<del>Tidy</del>"));

    let before = review.state();
    review.update();
    let after = review.state();
    assert_eq!((&after["snapshot"], &after["round"]), (&before["snapshot"], &before["round"]));
    assert!(review.is_approved());
    let origin = ana.add_origin();
    ana.ok(&["push", &review.id]);
    let ben = origin.clone_as("ben", &[]);
    ben.ok(&["pull"]);
    assert_eq!(column(&ben.review(&review.id).ok("show", &[])["commits"], "subject"), subjects);

    ana.edit("a.txt", "line 30\n", "thirty\n").commit("Spell thirty");
    review.update();
    let page = review.page("");
    assert!(page.contains("changed since your last review") && page.contains("<del>Tidy</del>"));
    review.assert_records_valid();
}

#[test]
fn a_split_keeps_an_approval_and_its_commits_can_be_opened() {
    let ana = User::new();
    ana.git(&["checkout", "-qb", "topic"]);
    ana.write("c.txt", "sea\n").write("d.txt", "dee\n").commit("Both");
    let review = ana.create_diff(&[]);
    review.submit("approve");
    ana.shell("git reset -q HEAD~; git add c.txt; git commit -qm One").succeeded();
    let second = ana.commit("Two");
    assert!(patch(&review, &second).contains("+dee"));
    review.act(json!({ "action": "refresh" }));
    assert!(review.page(&format!("commit={second}")).contains("2 of 2"));
    assert!(review.is_approved());
}

#[test]
fn a_commit_that_is_only_added_changes_no_message() {
    let (ana, review, _) = three_commits();
    review.submit("request_changes");
    ana.edit("a.txt", "line 30\n", "thirty\n").commit("Spell thirty");
    review.update();
    let page = review.page("");
    assert!(page.contains("4 commits") && page.contains(">New<"));
    assert!(!page.contains("Messages changed"));
}

#[test]
fn a_long_range_says_how_many_of_its_commits_are_listed() {
    let ana = User::on_topic();
    let mut stream = String::new();
    for number in 2..=2000 {
        let message = format!("Step {number}");
        stream += "commit refs/heads/topic\ncommitter ana <ana@example.com> 2000000000 +0000\n";
        stream += &format!("data {}\n{message}\n", message.len());
        if number == 2 {
            stream += "from refs/heads/topic^0\n";
        }
    }
    ana.write(ana.home.join("stream"), stream);
    ana.shell("git fast-import --quiet < ~/stream").succeeded();
    let review = ana.create_diff(&[]);
    assert!(review.page("").contains("The last 250 of 2,000 commits"));
    let oldest_listed = ana.git(&["rev-parse", "HEAD~249"]);
    let page = review.page(&format!("commit={oldest_listed}"));
    assert!(page.contains("1,751 of 2,000") && page.contains("1,751. Step 1751"));

    review.submit("request_changes");
    ana.edit("a.txt", "ten", "10").commit("Fix");
    review.update();
    let page = review.page("");
    assert!(page.contains("The last 250 of 2,001 commits") && !page.contains("Messages changed"));

    let origin = ana.add_origin();
    ana.ok(&["push", &review.id]);
    let ben = origin.clone_as("ben", &[]);
    ben.ok(&["pull"]);
    assert!(ben.review(&review.id).page("").contains("The last 250 commits"));
}
