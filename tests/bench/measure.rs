//! Timing whole processes, and printing the rows.

use std::{
    process::{Command, Stdio},
    time::Instant,
};

use crate::support::User;

const RUNS: usize = 31;

/// One run of something, which returns the milliseconds that count.
pub type Trial<'a> = &'a mut dyn FnMut(usize) -> f64;

pub fn since(started: Instant) -> f64 {
    started.elapsed().as_secs_f64() * 1000.0
}

pub fn time(mut command: Command) -> f64 {
    let started = Instant::now();
    let output = command.stdin(Stdio::null()).output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    since(started)
}

pub fn time_failure(mut command: Command) -> f64 {
    let started = Instant::now();
    assert!(!command.stdin(Stdio::null()).output().unwrap().status.success(), "{command:?}");
    since(started)
}

pub fn time_git(user: &User, arguments: &[&str]) -> f64 {
    let mut git = user.command("git");
    git.args(arguments);
    time(git)
}

/// The two take turns, so that both meet the same machine. Each one's first run only warms it.
pub fn compare(work: &str, ours: Trial, against: &str, theirs: Trial, target: f64) {
    // Otherwise the first fsync would pay for whatever set the benchmark up.
    rustix::fs::sync();
    let (a, b): (Vec<_>, Vec<_>) = (0..=RUNS).map(|run| (ours(run), theirs(run))).skip(1).unzip();
    let median = |mut times: Vec<f64>| *times.select_nth_unstable_by(RUNS / 2, f64::total_cmp).1;
    ratio(work, median(a), against, median(b), "ms", target);
}

/// For work that takes too long to be run as often as [`compare`] would.
pub fn median(runs: usize, trial: Trial) -> f64 {
    let mut times: Vec<_> = (0..runs).map(trial).collect();
    *times.select_nth_unstable_by(runs / 2, f64::total_cmp).1
}

pub fn ratio(work: &str, ours: f64, against: &str, theirs: f64, unit: &str, target: f64) {
    let (ratio, missed) = (ours / theirs, missed(ours / theirs, target));
    println!(
        "| {work} | {ours:.1} {unit} | {against}: {theirs:.1} {unit} | {ratio:.1} × | {target} ×{missed} |"
    );
}

pub fn amount(work: &str, ours: f64, unit: &str, target: f64) {
    println!("| {work} | {ours:.2} {unit} | | | {target} {unit}{} |", missed(ours, target));
}

fn missed(measured: f64, target: f64) -> &'static str {
    if measured > target { ", **missed**" } else { "" }
}

/// In MiB, by GNU time. A child of this process would be charged with this process's own peak.
pub fn peak_memory(user: &User, arguments: &[&str]) -> f64 {
    let mut command = user.command("time");
    let output = command.args(["-f", "%M", "suikou"]).args(arguments).output();
    let report = String::from_utf8(output.expect("install GNU time").stderr).unwrap();
    report.lines().last().unwrap().parse::<f64>().unwrap() / 1024.0
}

/// In MiB, and without the programs that it runs. It is read every few milliseconds until the end.
pub fn own_peak_memory(user: &User, arguments: &[&str]) -> f64 {
    let mut child = user.suikou(arguments).stdout(Stdio::null()).spawn().unwrap();
    let mut peak = 0.0;
    while child.try_wait().unwrap().is_none() {
        peak = peak_memory_so_far(child.id()).unwrap_or(peak);
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    peak
}

/// In MiB. `None` once the process has ended.
pub fn peak_memory_so_far(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let (_, rest) = status.split_once("VmHWM:")?;
    Some(rest.split_whitespace().next()?.parse::<f64>().unwrap() / 1024.0)
}

/// The KiB that the reviews add to the repository, after `git gc`.
pub fn disk(user: &User) -> f64 {
    user.git(&["gc", "-q"]);
    let reviews = ["rev-list", "--objects", "--disk-usage", "--glob=refs/suikou/*"];
    user.git(&[&reviews[..], &["--not", "--branches"]].concat()).parse::<f64>().unwrap() / 1024.0
}
