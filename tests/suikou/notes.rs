//! How the notes are stored: in place, beside an index, and from whatever was there before.

use std::fs;

use crate::support::*;

const NOTES: &str = "refs/notes/suikou";

fn note(user: &User, commit: &str) -> String {
    user.try_git(&["notes", "--ref=suikou", "show", commit]).stdout
}

/// Two approved reviews of one commit, and one of the next.
fn three_approvals() -> (User, [Review; 3]) {
    let ana = User::on_topic();
    let [first, second] = [ana.create_diff(&[]), ana.create_diff(&[])];
    first.submit("approve");
    second.submit("approve");
    ana.git(&["checkout", "-qb", "next"]);
    ana.write("c.txt", "c\n").commit("Add c");
    let third = ana.create_diff(&[]);
    third.submit("approve");
    (ana, [first, second, third])
}

#[test]
fn notes_without_an_index_are_taken_over_whole() {
    let (ana, [first, second, third]) = three_approvals();
    let flat = format!(
        "git update-ref {NOTES} $(git commit-tree -m Flat \
         $(git ls-tree {NOTES} | grep -v reviews$ | git mktree))"
    );
    ana.shell(&flat).succeeded();
    first.ok("delete", &[]);
    assert!(!note(&ana, "topic").contains(&first.id) && note(&ana, "topic").contains(&second.id));
    assert!(note(&ana, "next").contains(&third.id));
    third.ok("delete", &[]);
    assert_eq!(ana.git(&["notes", "--ref=suikou", "list"]).lines().count(), 1);
    assert!(!ana.git(&["ls-tree", "-r", NOTES]).contains(&third.id));
}

#[test]
fn a_submit_among_thousands_of_notes_rewrites_only_a_few_small_folders() {
    let (ana, [first, ..]) = three_approvals();
    let many = format!(
        "note=$(echo 'Review {}: Old' | git hash-object -w --stdin)
         tree=$(seq 3000 | awk -v note=$note '{{ printf \"100644 blob %s\\t%04x%036d\\n\", note, $1 * 21, 0 }}' | git mktree)
         git update-ref {NOTES} $(git commit-tree -m Flat $tree)",
        uuid::Uuid::nil()
    );
    ana.shell(&many).succeeded();
    first.submit_as("Bo", "comment");
    let before = ana.git(&["rev-parse", NOTES]);
    first.submit_as("Bo", "approve");

    let sizes = format!(
        "git rev-list --objects --no-object-names {NOTES}^{{tree}} --not {before}^{{tree}} | \
         git cat-file --batch-check='%(objectsize)'"
    );
    let sizes = ana.shell(&sizes).succeeded().stdout;
    let bytes: usize = sizes.lines().map(|size| size.parse::<usize>().unwrap()).sum();
    assert!((1..10_000).contains(&bytes), "{bytes}");
    assert!(note(&ana, "topic").contains("Approved by Bo"));
    assert_eq!(ana.git(&["notes", "--ref=suikou", "list"]).lines().count(), 3001);
}

#[test]
fn rebuilding_mends_damaged_notes_and_drops_those_of_vanished_reviews() {
    let (ana, [first, second, third]) = three_approvals();
    ana.git(&["update-ref", "-d", &third.reference()]);
    ana.git(&["notes", "--ref=suikou", "add", "-f", "-m", "Scribbles", "topic"]);
    assert_eq!(ana.ok(&["notes"])["commits"], 1);
    let sound = note(&ana, "topic");
    assert!(
        sound.contains(&first.id) && sound.contains(&second.id) && !sound.contains("Scribbles")
    );

    let tree = ana.git(&["rev-parse", &format!("{NOTES}:reviews")]);
    fs::remove_file(ana.dir.join(".git/objects").join(&tree[..2]).join(&tree[2..])).unwrap();
    assert_eq!(ana.ok(&["notes"])["commits"], 1);
    assert_eq!(note(&ana, "topic"), sound);
}

#[test]
fn a_rebuild_that_is_killed_leaves_sound_notes_and_the_next_one_completes_them() {
    let (ana, [purged, early, late]) = three_approvals();
    purged.ok("delete", &["--purge"]);
    // These sort between the two, and so put them into different batches.
    let fillers = (0..1000).map(|number| format!("{}ffff-ffff-{number:012x}", &early.id[..14]));
    let tombstone = purged.tip();
    let lines: String =
        fillers.map(|id| format!("{tombstone} refs/suikou/reviews/{id}\n")).collect();
    ana.write(".git/packed-refs", format!("# pack-refs with: peeled sorted \n{lines}"));
    ana.git(&["update-ref", "-d", NOTES]);

    // Whoever reads a pipe in place of a review's commit waits for ever.
    let tip = late.tip();
    let late_commit = format!(".git/objects/{}/{}", &tip[..2], &tip[2..]);
    ana.shell(&format!("mv {late_commit} .git/kept && mkfifo {late_commit}")).succeeded();
    let mut first_run = ana.spawn(&["notes"]);
    eventually("the first batch is written", || note(&ana, "topic").contains(&early.id));
    first_run.child.kill().unwrap();
    first_run.finish();
    ana.shell(&format!("mv .git/kept {late_commit}")).succeeded();
    assert!(note(&ana, "next").is_empty());

    assert_eq!(ana.ok(&["notes"])["commits"], 2);
    assert!(note(&ana, "topic").contains(&early.id) && note(&ana, "next").contains(&late.id));
}
