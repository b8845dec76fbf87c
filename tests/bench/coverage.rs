//! The memory that a large coverage report takes.

use crate::{measure::*, support::*};

const FILES: usize = 5000;
const LINES: usize = 1000;

pub fn run() {
    let lcov = |path: &str| {
        let lines: String = (1..=LINES).map(|line| format!("DA:{line},{}\n", line % 2)).collect();
        format!("SF:{path}\n{lines}end_of_record\n")
    };
    row("LCOV", &each_file(lcov));

    let class = |path: &str| {
        let line = |number| format!("<line number=\"{number}\" hits=\"{}\"/>\n", number % 2);
        let lines: String = (1..=LINES).map(line).collect();
        format!("<class filename=\"{path}\"><lines>\n{lines}</lines></class>\n")
    };
    row("Cobertura", &format!("<coverage>\n{}</coverage>\n", each_file(class)));
}

fn each_file(entry: impl Fn(&str) -> String) -> String {
    let others: String = (1..FILES).map(|number| entry(&format!("src/{number}.c"))).collect();
    others + &entry("a.txt")
}

fn row(format: &str, report: &str) {
    let user = User::on_topic();
    let review = user.create_diff(&[]);
    user.write(".git/report", report).write(".git/info/exclude", "report\n");
    let copy = ["cp", ".git/report", "report"];
    let check = [&["check", &review.id, "tests", "--coverage", "report", "--"], &copy[..]].concat();
    let memory = peak_memory(&user, &check);
    let record = review.record(&review.stored("checks")[0]);
    assert_eq!(record["coverage"]["a.txt"]["not_run"], json!([[10, 10]]));
    let size = report.len() as f64 / f64::from(1 << 20);
    ratio(
        &format!("Memory of `check --coverage`, {format}"),
        memory,
        "The report",
        size,
        "MiB",
        5.0,
    );
}
