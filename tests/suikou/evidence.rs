//! The flags that come from a review's checks, rounds and commits, and how a view shows flags.

use crate::{
    coverage::{check_writing, lcov, with_new_lines},
    support::*,
};

fn listing(review: &Review) -> Value {
    review.user.viewer().api(&format!("reviews/{}/files", review.id), "files")
}

/// Each flag's kind, path and line, which the outline and the viewer have to agree on.
#[track_caller]
fn flags(review: &Review) -> Value {
    let places = |flags: &Value| -> Value {
        let flags = flags.as_array().unwrap().iter();
        flags.map(|flag| json!([flag["kind"], flag["path"], flag["line"]])).collect()
    };
    // The outline comes first, since it has to be right before a snapshot is taken too.
    let outlined = places(&review.ok("outline", &[])["flags"]);
    review.update();
    assert_eq!(places(&listing(review)["flags"]), outlined);
    outlined
}

fn section(review: &Review, path: &str) -> String {
    review.part(&format!("file?path={path}&since=start&flags&fold"))
}

#[test]
fn lines_that_did_not_run_are_flagged_for_as_long_as_the_check_is_current() {
    let (ana, review) = with_new_lines();
    assert!(!review.settled_page("").contains("Look here"));
    check_writing(&review, "lcov.info", lcov("app/src/a.py")).succeeded();
    assert_eq!(flags(&review), json!([["not_run", "app/src/a.py", 3]]));
    let page = review.settled_page("");
    assert!(
        page.contains("1 of 3 new lines ran</strong>, by the agent's check · 1 file not measured")
    );
    assert_eq!(section(&review, "app/src/a.py").matches(" not-run").count(), 2);
    assert!(!section(&review, "a.py").contains(" ran"));

    ana.ok(&["check", &review.id, "tests", "--", "true"]);
    assert_eq!(flags(&review), json!([["not_run", "app/src/a.py", 3]]), "a run without a report");

    ana.edit("a.py", "two", "2").git(&["commit", "-qam", "Use a digit"]);
    assert_eq!(flags(&review), json!([]));
    assert!(!review.settled_page("").contains("lines ran"));
}

#[test]
fn coverage_follows_a_rebase_and_one_run_of_a_line_is_enough() {
    let ana = User::on_topic();
    ana.write(".git/info/exclude", "*.info\n");
    let review = ana.create_diff(&[]);
    check_writing(&review, "a.info", "SF:a.txt\nDA:10,0\nend_of_record\n").succeeded();
    ana.upstream(|ana| _ = ana.edit("a.txt", "line 1\n", "zero\nline 1\n"));
    ana.git(&["rebase", "-q", "main"]);
    assert_eq!(flags(&review), json!([["not_run", "a.txt", 11]]));
    check_writing(&review, "a.info", "SF:a.txt\nDA:11,1\nend_of_record\n").succeeded();
    assert_eq!(flags(&review), json!([]));
}

#[test]
fn a_narrowed_run_is_flagged_and_its_badge_says_so() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    let check = |word| ana.run(&["check", &review.id, "tests", "--", "grep", "-q", word, "a.txt"]);
    check("eleven").failed("check_failed");
    check("ten").succeeded();
    assert_eq!(flags(&review), json!([["check_retried", null, null]]));
    let flag = &review.ok("outline", &[])["flags"][0];
    assert_eq!([&flag["before"], &flag["after"]], ["grep -q eleven a.txt", "grep -q ten a.txt"]);
    assert!(review.page("").contains(">Passed with another command<"));

    ana.edit("a.txt", "line 11\n", "eleven\n").commit("Spell eleven");
    check("eleven").succeeded();
    assert_eq!(flags(&review), json!([]));
    assert!(review.page("").contains(">Passed<"));
}

/// A review of `a.txt` and `b.txt`, with an open thread on the first.
fn with_a_thread() -> (User, Review, String) {
    let ana = User::on_topic();
    ana.write("b.txt", "bee\nwasp\n").commit("Add a wasp");
    let review = ana.create_diff(&[]);
    let thread = review.comment("a.txt", (10, 10), "Use digits", "draft");
    (ana, review, thread)
}

fn edit_both(ana: &User) {
    ana.edit("a.txt", "ten", "10 ten").edit("b.txt", "wasp", "big wasp").commit("Edit both");
}

#[test]
fn an_edit_that_no_thread_was_on_is_flagged_and_no_later_word_clears_it() {
    let (ana, review, thread) = with_a_thread();
    edit_both(&ana);
    assert_eq!(flags(&review), json!([]), "the first round");
    review.submit("request_changes");
    ana.ok(&["annotate", &review.id, "--path", "b.txt", "--body", "I will edit this."]);
    edit_both(&ana);
    let expected = json!([["unasked_edit", "b.txt", 2]]);
    assert_eq!(flags(&review), expected);
    assert_eq!(column(&review.ok("outline", &["--since", "1"])["flags"], "path"), json!(["b.txt"]));

    review.reply(&thread, "Done.\nI tidied b.txt.");
    review.reply(&thread, "Nothing in ab.txt or sub/b.txt.");
    review.comment("b.txt", (2, 2), "Why?", "now");
    assert_eq!(flags(&review), expected);
    assert!(review.settled_page("").contains("<q>I tidied b.txt.</q>"));
}

#[test]
fn a_comment_on_the_whole_review_asks_for_any_edit_in_the_next_round() {
    let (ana, review, thread) = with_a_thread();
    review.act(json!({ "action": "submit", "verdict": "request_changes", "body": "Tidy up." }));
    edit_both(&ana);
    assert_eq!(flags(&review), json!([]));
    review.resolve(&thread);
    assert_eq!(flags(&review), json!([]), "it was open during the edit");

    review.act(json!({ "action": "submit", "verdict": "comment", "files": { "b.txt": "request_changes" } }));
    edit_both(&ana);
    assert_eq!(flags(&review), json!([["unasked_edit", "a.txt", 10]]));
}

#[test]
fn a_fix_may_bring_a_new_test_and_a_changelog_entry_and_may_not_edit_a_test() {
    let (ana, review, thread) = with_a_thread();
    ana.write("tests/old.txt", "one\n").commit("Add a test");
    review.update();
    review.submit("request_changes");
    ana.write("tests/old.txt", "one\ntwo\n").write("tests/new.txt", "new\n");
    ana.write("CHANGELOG.md", "Fixed\n").commit("Add tests");
    assert_eq!(flags(&review), json!([]));
    ana.edit("tests/old.txt", "one", "1").commit("Edit a test");
    assert_eq!(flags(&review), json!([["unasked_edit", "tests/old.txt", 1]]));

    review.resolve(&thread);
    review.submit("approve");
    ana.write("tests/new.txt", "new\nnewer\n").commit("Add to a test");
    assert_eq!(
        flags(&review),
        json!([["unasked_edit", "tests/new.txt", 2]]),
        "no fix was asked for"
    );
}

#[test]
fn a_rebase_and_a_move_of_a_file_with_a_thread_are_no_unasked_edits() {
    let (ana, review, _) = with_a_thread();
    review.submit("request_changes");
    ana.upstream(|ana| _ = ana.edit("b.txt", "bee", "ant\nbee").write("c.txt", "sea\n"));
    ana.git(&["rebase", "-q", "main"]);
    ana.git(&["mv", "a.txt", "d.txt"]);
    ana.commit("Move a file");
    assert_eq!(flags(&review), json!([]));
}

#[test]
fn a_file_that_is_added_and_removed_again_is_flagged_and_one_that_moved_is_not() {
    let ana = User::on_topic();
    ana.write(".env", "KEY=1\n").write("draft.txt", "first\nsecond\n").write("late.txt", "late\n");
    let added_in = ana.write("changelog/1.md", "Fixed\n").commit("Add files");
    ana.git(&["rm", "-q", ".env", "b.txt", "changelog/1.md"]);
    ana.git(&["mv", "draft.txt", "final.txt"]);
    ana.commit("Tidy up");
    let review = ana.create_diff(&[]);
    assert_eq!(flags(&review), json!([["only_in_history", ".env", null]]));
    assert!(review.settled_page("").contains(&format!("?commit={added_in}#file=.env")));

    ana.git(&["rm", "-q", "late.txt"]);
    assert_eq!(
        column(&ana.worktree(&[]).ok("outline", &[])["flags"], "path"),
        json!([".env", "late.txt"])
    );
}

#[test]
fn a_tick_is_private_and_lasts_until_the_flagged_code_changes() {
    let (ana, review, _) = with_a_thread();
    review.submit("request_changes");
    edit_both(&ana);
    review.update();
    assert!(review.part("finish").contains("You have not ticked off 1 flag."));
    let tip = review.tip();
    let ids = column(&listing(&review)["flags"], "id");
    review.act(json!({ "action": "tick", "flags": ids, "ticked": true }));
    assert!(!review.part("finish").contains("ticked off"));
    assert_eq!(review.tip(), tip);

    let ticks = || {
        assert_eq!(flags(&review), json!([["unasked_edit", "b.txt", 2]]));
        column(&listing(&review)["flags"], "ticked")
    };
    ana.edit("a.txt", "ten", "Ten").commit("Edit another file");
    assert_eq!(ticks(), json!([true]));
    ana.edit("b.txt", "wasp", "hornet").commit("Edit it again");
    assert_eq!(ticks(), json!([false]));
}

#[test]
fn a_line_that_did_not_run_unfolds_layout_and_no_repeat() {
    let ana = User::new();
    let calls = |name: &str| String::from_iter((0..9).map(|n| format!("x{n} = {name}(a)\n")));
    ana.write("renamed.py", calls("fetch")).write("spaced.py", calls("get")).commit("Add calls");
    ana.write("renamed.py", calls("load")).write("spaced.py", calls("get").replace(" = ", "="));
    ana.commit("Rename and reformat");
    let review = ana.create_diff(&["--base", "HEAD~1"]);
    let is_folded = |path| section(&review, path).starts_with("<section class=\"file folded");
    assert_eq!([is_folded("renamed.py"), is_folded("spaced.py")], [true, true]);

    let report = "SF:renamed.py\nDA:5,0\nend_of_record\nSF:spaced.py\nDA:5,0\nend_of_record\n";
    check_writing(&review, "lcov.info", report).succeeded();
    assert_eq!(flags(&review).as_array().unwrap().len(), 2);
    assert_eq!([is_folded("renamed.py"), is_folded("spaced.py")], [true, false]);
    assert!(section(&review, "spaced.py").contains(" not-run"));
}

#[test]
fn without_a_guide_flagged_files_come_first_and_generated_ones_last() {
    let ana = User::new();
    ana.write(".gitattributes", "api/* linguist-generated\n").commit("Mark generated files");
    ana.git(&["checkout", "-qb", "topic"]);
    let by_path = ["api/x.py", "lib/a_test.py", "lib/b.py", "lib/uv.lock", "z.py"];
    for path in by_path {
        ana.write(path, format!("# {path}\n"));
    }
    ana.commit("Add files");
    let review = ana.create_diff(&[]);
    check_writing(&review, "lcov.info", "SF:z.py\nDA:1,0\nend_of_record\n").succeeded();
    let order = |query| crate::guide::order_on_page(&review, query);
    let suggested = ["z.py", "lib/b.py", "lib/a_test.py", "api/x.py", "lib/uv.lock"];
    assert_eq!(order(""), suggested);
    assert_eq!(column(&listing(&review)["files"], "path"), json!(suggested));
    assert_eq!(order("order=path"), by_path);
    assert!(review.settled_page("").contains("Path order"));
}
