//! Diffs and Markdown that are built to be slow are still shown, and shown truly.

use crate::support::*;

const TOO_DEEP: &str = "This Markdown is shown as source, because it is nested more than 100 deep.";

/// A file's section of the page, unfolded.
fn section(review: &Review, path: &str, query: &str) -> String {
    let address = format!("/reviews/{}/file?path={path}&folded=false{query}", review.id);
    let answer = review.user.viewer().get(&address);
    assert_eq!(answer.status, 200, "{}", answer.body);
    answer.body
}

fn preview(user: &User, body: &str, quote: &str) -> String {
    let request = json!({ "body": body, "quote": quote }).to_string();
    text(&user.viewer().post("/preview", request.as_bytes()).json()["html"])
}

fn nest(open: &str, close: &str, depth: usize) -> String {
    format!("{}core{}\n", open.repeat(depth), close.repeat(depth))
}

#[test]
fn a_comment_follows_its_line_when_every_other_line_of_a_long_file_changes() {
    let ana = User::new();
    let review = ana.write("long.txt", lines(20_000)).worktree(&[]);
    let thread = review.comment("long.txt", (15_001, 15_001), "Why?", "now");
    let edited: String =
        (1..20_000).step_by(2).map(|line| format!("new\nline {line}\nedited {line}\n")).collect();
    ana.write("long.txt", edited);
    review.update();
    let anchor = &review.thread(&thread)["anchor"];
    assert_eq!(anchor["start_line"], 22_502, "{anchor}");
}

#[test]
fn an_edit_that_is_too_slow_to_replay_is_compared_plainly() {
    for (count, conflicted) in [(2000, json!([])), (20_000, json!(["long.txt"]))] {
        let ana = User::new();
        let footer = "end\nend\nend\nlast\n";
        ana.write("long.txt", lines(count) + footer).commit("Add a long file");
        ana.git(&["checkout", "-qb", "topic"]);
        let edited: String =
            (1..count).step_by(2).map(|line| format!("line {line}\nedited {line}\n")).collect();
        ana.write("long.txt", edited + footer).commit("Edit every other line");
        let review = ana.create_diff(&[]);
        review.submit("approve");

        ana.upstream(|ana| {
            ana.edit("long.txt", "last\n", "the last\n");
        });
        ana.git(&["rebase", "-q", "main"]);
        review.update();
        let since = ana.run(&["review", "diff", &review.id, "--since", "1"]).succeeded().json();
        assert_eq!(since["conflicted"], conflicted);
        assert!(review.is_approved());
    }
}

#[test]
fn markdown_that_is_nested_too_deep_is_shown_as_source_with_the_reason() {
    let ana = User::new();
    for (open, close) in [("![", "](u)"), ("> ", ""), ("- ", ""), ("*a **a ", " a** a*")] {
        let deep = nest(open, close, 500);
        let review =
            ana.write("deep.md", &deep).write("fine.md", nest(open, close, 40)).worktree(&[]);

        let shown = section(&review, "deep.md", "");
        assert!(shown.contains(TOO_DEEP) && !shown.contains("row prose"), "{open}");
        assert!(shown.contains(&format!("core{}", close.repeat(500))), "{open}");
        let shown = section(&review, "fine.md", "");
        assert!(!shown.contains(TOO_DEEP) && shown.contains("row prose"), "{open}");
    }
}

#[test]
fn a_comment_that_is_nested_too_deep_is_shown_as_escaped_source() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    review.comment("a.txt", (1, 1), &format!("<i>Look</i> {}", nest("![", "](u)", 500)), "now");
    let shown = review.section("a.txt");
    assert!(shown.contains(TOO_DEEP));
    assert!(shown.contains(r#"<pre class="source">&lt;i&gt;Look&lt;/i&gt; ![!["#));
}

#[test]
fn a_table_is_filled_up_only_while_few_cells_are_left_out() {
    let ana = User::new();
    let table = |size: usize| ["|a", "|-", "b\n"].map(|cell| cell.repeat(size)).join("\n");
    assert_eq!(preview(&ana, &table(50), "").matches("</td>").count(), 2500);
    let shown = preview(&ana, &table(500), "");
    assert!(shown.contains("its tables leave out too many cells") && !shown.contains("</td>"));
}

#[test]
fn suggestions_stop_repeating_a_long_quote_but_are_all_shown() {
    let ana = User::new();
    let body = "```suggestion\nbetter\n```\n".repeat(100);
    assert_eq!(preview(&ana, &body, "short").matches("Suggested change").count(), 100);
    let shown = preview(&ana, &body, &lines(4000));
    assert_eq!(shown.matches("Suggested change").count(), 2);
    assert_eq!(shown.matches("better").count(), 100);
}

#[test]
fn each_link_leads_to_the_first_such_heading_of_its_own_file() {
    let ana = User::new();
    ana.write("one.md", "[a](#use) [b](two.md#use) [c](#build)\n# Build\n# Use\n# Use\n");
    let review = ana.write("two.md", "# Use\n").worktree(&[]);
    let shown = section(&review, "one.md", "");
    for (file, line, label) in [("one.md", 3, "a"), ("two.md", 1, "b"), ("one.md", 2, "c")] {
        assert!(
            shown.contains(&format!("{file}&amp;side=new&amp;line={line}\">{label}<")),
            "{shown}"
        );
    }
}
