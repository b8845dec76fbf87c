use uuid::Uuid;

use super::*;
use crate::{diff::Text, model::*, reading::Flag};

fn oid(number: u8) -> Oid {
    Oid::from_bytes(&[number; 20]).unwrap()
}

/// Each run is its name, its command, its content and `+` or `-`. The change in question is `z`.
fn messages(runs: &str) -> Vec<String> {
    let content = |letter: u8| SnapshotId(Uuid::from_u128(letter.into()));
    let mut records = Vec::new();
    for (clock, run) in (0..).zip(runs.split(' ')) {
        let author =
            Author { name: String::new(), email: String::new(), role: Role::Agent, agent: None };
        records.push(CheckRecord {
            id: CheckId(Uuid::from_u128(clock.into())),
            name: run[..1].to_owned(),
            command: run[1..2].to_owned(),
            snapshot: content(run.as_bytes()[2]),
            tree: oid(1),
            exit_status: run.ends_with('-').into(),
            duration_ms: 0,
            output: oid(1),
            output_sharing: OutputSharing::Private,
            output_bytes: 0,
            uncovered: Vec::new(),
            supersedes: None,
            coverage: None,
            stamp: Stamp { clock, author, time: Default::default() },
        });
    }
    let flags = failed_checks(&Vec::from_iter(&records), |run| run.snapshot == content(b'z'));
    flags.into_iter().map(|flag| flag.message).collect()
}

#[test]
fn a_failure_is_flagged_until_its_very_command_passes_after_an_edit() {
    let narrowed = ["The check `t` failed, and then passed with another command."];
    for runs in ["t1z- t2z+", "t1y- t2z+", "t1x- t2y+ t2z+", "t1z- t1z- t2z+"] {
        assert_eq!(messages(runs), narrowed, "{runs}");
    }
    let retried = ["The check `t` failed, and then passed with no edit in between."];
    for runs in ["t1z- t1z+", "t1z- t2z+ t1z+", "t1y- t1z- t1z+"] {
        assert_eq!(messages(runs), retried, "{runs}");
    }
    for runs in ["t1z-", "t1z- u2z+", "t1z+ t1z-", "t1z- t1y+"] {
        assert_eq!(messages(runs), ["The check `t` failed on this change."], "{runs}");
    }
    for runs in
        ["t1z+", "t1z+ t2z+", "t1y- t1z+", "t1y- t2z+ t1z+", "t1y- t1y+ t1z+", "t1y- u1z+", "t1y-"]
    {
        assert_eq!(messages(runs), [""; 0], "{runs}");
    }
}

/// Each letter is a line: `+` ran, `-` did not, `?` is in no report, and `=` is not added.
fn not_run_in(lines: &str) -> Vec<Flag> {
    let text = Text::of_str(&lines.chars().flat_map(|letter| [letter, '\n']).collect::<String>());
    let added = lines.char_indices().filter(|(_, letter)| *letter != '=');
    let added = added.map(|(line, letter)| AddedLine {
        line,
        has_run: (letter != '?').then_some(letter == '+'),
    });
    not_run(&"a.py".into(), &text, &Vec::from_iter(added))
}

#[test]
fn each_stretch_that_did_not_run_has_one_flag() {
    let flags = not_run_in("+?-?-+-=-?");
    assert_eq!(Vec::from_iter(flags.iter().map(|flag| flag.line)), [Some(2), Some(6), Some(8)]);
    assert_eq!(flags[0].message, "The tests did not run 2 new lines.");
    assert_ne!(flags[1].id, flags[2].id);
    assert_eq!(not_run_in("++?+=??"), []);
}

#[test]
fn a_flag_on_lines_that_did_not_run_keeps_its_id_until_they_change() {
    let id = |lines| not_run_in(lines).remove(0).id;
    assert_eq!(id("--"), id("==+--"));
    assert_ne!(id("--"), id("---"));
}

/// Each letter is a commit that adds, edits or deletes one file. A capital is a merge.
fn is_only_in_history(commits: &str) -> bool {
    let mut steps = Vec::new();
    for (number, letter) in (1..).zip(commits.chars()) {
        let side =
            |unless| (letter.to_ascii_lowercase() != unless).then(|| Entry::file(oid(number)));
        let files = vec![FileChange::new(".env".into(), side('a'), side('d'))];
        steps.push(StepFiles {
            step: Step::Commit(oid(number)),
            is_merge: letter.is_uppercase(),
            files,
        });
    }
    !removed_files(&steps).is_empty()
}

#[test]
fn a_file_is_only_in_history_if_neither_the_base_nor_the_end_has_it() {
    for commits in ["ad", "aed", "adad", "aD"] {
        assert!(is_only_in_history(commits), "{commits}");
    }
    for commits in ["a", "d", "ed", "da", "dad", "ada", "AD", "Ad"] {
        assert!(!is_only_in_history(commits), "{commits}");
    }
}
