//! Diffs and Markdown that are built to be slow: four times the size may take six times as long.

use std::time::Instant;

use crate::{measure::*, support::*};

const RUNS: usize = 9;
const TARGET: f64 = 6.0;
const LINES: usize = 100_000;
const BYTES: usize = 1_000_000;

/// Makes a text of about the given size, which is in lines for a diff and in bytes for Markdown.
type Maker = fn(usize) -> String;
/// Work that has been set up. It takes the number of a run, and returns the milliseconds.
type Prepared = Box<dyn Fn(usize) -> f64>;

pub fn run() {
    diffs();
    tracking();
    highlighting();
    markdown();
}

fn diffs() {
    let cases: [(&str, Maker, Maker); 7] = [
        ("every other line changed", lines, |count| {
            each_line(count, |line| format!("line {}", line + line % 2 * count))
        }),
        (
            "every other line added",
            |count| lines(count / 2),
            |count| each_line(count / 2, |line| format!("line {line}\nadded {line}")),
        ),
        ("reversed", lines, |count| each_line(count, |line| format!("line {}", count - line))),
        ("shuffled", lines, |count| random_lines(count, count, 1)),
        ("two kinds of line", |count| random_lines(count, 2, 1), |count| random_lines(count, 2, 2)),
        (
            "1,000 kinds of line",
            |count| random_lines(count, 1000, 1),
            |count| random_lines(count, 1000, 2),
        ),
        (
            "blank but for the edits",
            |count| each_line(count, edit_among_blanks),
            |count| "\n".repeat(count),
        ),
    ];
    for (name, old, new) in cases {
        let show = |count| time_to_show("txt", Some(&old(count)), &new(count), "");
        row(&format!("Show 100,000 lines, {name}"), LINES, show);
    }
    row("Show 1 MB of lines, every other word changed", BYTES, |bytes| {
        let old = format!("{}\n", "a b ".repeat(240)).repeat(bytes / 960);
        let every_block: Vec<_> = (0..bytes / 24_000).map(|block| block.to_string()).collect();
        let query = format!("&blocks={}", every_block.join(","));
        time_to_show("txt", Some(&old), &old.replace('b', "c"), &query)
    });
}

fn tracking() {
    row("Follow a comment on half of 100,000 equal lines", LINES, |count| {
        let user = User::new();
        let review = user.write("long.txt", "x\n".repeat(count)).worktree(&[]);
        review.comment("long.txt", (1, count as u32 / 2), "Why?", "now");
        user.write("long.txt", format!("first\n{}last\n", "x\n".repeat(count)));
        review.update();
        Box::new(move |_| time(user.suikou(&["review", "export", &review.id, "--brief"])))
    });
}

fn highlighting() {
    row("Highlight 100,000 lines of nested braces", LINES, |count| {
        time_to_show("rs", None, &"{\n".repeat(count), "&highlight")
    });
}

fn markdown() {
    let cases: [(&str, Maker); 10] = [
        ("nested images", |bytes| nest("![", "](u)", bytes)),
        ("nested links", |bytes| nest("[", "](u)", bytes)),
        ("nested emphasis", |bytes| nest("*a **a ", " a** a*", bytes)),
        ("nested quotes", |bytes| nest("> ", "", bytes)),
        ("nested lists", |bytes| nest("- ", "", bytes)),
        ("unclosed brackets", |bytes| nest("[a](<b ![ <!-- `` ", "", bytes)),
        ("one long list", |bytes| nest("- [ ] item\n", "", bytes)),
        ("one wide table", |bytes| {
            ["| head ", "|------", "| cell "].map(|cell| cell.repeat(bytes / 21)).join("\n")
        }),
        ("a table of short rows", |bytes| {
            ["|a", "|-", "b\n"].map(|cell| cell.repeat(bytes / 6)).join("\n")
        }),
        ("links to its own headings", |bytes| {
            each_line(bytes / 32, |line| format!("# Part {line}\n[Up](#part-{line})"))
        }),
    ];
    for (name, make) in cases {
        let render = |bytes| time_to_show("md", None, &make(bytes), "");
        row(&format!("Render 1 MB of Markdown, {name}"), BYTES, render);
    }
}

/// The two sizes take turns, so that both meet the same machine.
fn row(work: &str, size: usize, prepare: impl Fn(usize) -> Prepared) {
    let whole = prepare(size);
    let quarter = prepare(size / 4);
    let (wholes, quarters): (Vec<_>, Vec<_>) =
        (0..RUNS).map(|run| (whole(run), quarter(run))).unzip();
    let whole = median(RUNS, &mut |run| wholes[run]);
    let quarter = median(RUNS, &mut |run| quarters[run]);
    ratio(work, whole, "A quarter", quarter, "ms", TARGET);
}

/// Times how long the viewer takes to answer with a file's section.
fn time_to_show(extension: &str, old: Option<&str>, new: &str, query: &str) -> Prepared {
    let user = User::new();
    let path = format!("file.{extension}");
    for text in old.into_iter().chain([new]) {
        user.write(&path, text).commit("Write the file");
    }
    let review = user.create_diff(&["--base", "HEAD~1"]);
    let route = format!("/reviews/{}/file?folded=false&path={path}{query}", review.id);
    Box::new(move |_| {
        // A viewer that has run for some seconds would be reading ahead, or have the diff already.
        let viewer = Viewer::start(&user, user.suikou(&["--port", "0", "--no-open"]));
        let started = Instant::now();
        let answer = viewer.get(&route);
        assert_eq!(answer.status, 200, "{}", answer.body);
        since(started)
    })
}

fn each_line(count: usize, mut line: impl FnMut(usize) -> String) -> String {
    (1..=count).map(|number| line(number) + "\n").collect()
}

fn random_lines(count: usize, kinds: usize, seed: u8) -> String {
    let mut random = Random::seeded(seed);
    each_line(count, |_| format!("line {}", random.below(kinds)))
}

fn edit_among_blanks(line: usize) -> String {
    if line.is_multiple_of(20) { format!("line {line}") } else { String::new() }
}

/// A letter inside as many of `open` and `close` as fit in `bytes`.
fn nest(open: &str, close: &str, bytes: usize) -> String {
    let depth = bytes / (open.len() + close.len());
    format!("{}a{}\n", open.repeat(depth), close.repeat(depth))
}
