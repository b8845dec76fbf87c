//! The packs that reviews add stay few, and merging them harms nothing.

use std::thread;

use crate::support::*;

/// Takes a snapshot with enough new objects to be stored, and fetched, as a pack.
fn add_pack(review: &Review, round: usize) {
    for number in 0..110 {
        review.user.write(format!("many/{number}"), format!("{number} in round {round}\n"));
    }
    review.update();
}

fn pack_files(user: &User) -> Vec<String> {
    user.shell("ls .git/objects/pack/*.pack").stdout.lines().map(str::to_owned).collect()
}

#[test]
fn packs_stay_few_and_the_user_s_own_are_left_alone() {
    let ana = User::on_topic();
    ana.git(&["repack", "-adq"]);
    let own = pack_files(&ana).remove(0);
    let review = ana.worktree(&[]);
    for round in 0..20 {
        add_pack(&review, round);
        assert!(ana.pack_count() <= 9);
    }
    assert!(pack_files(&ana).contains(&own));
    assert!(ana.git(&["count-objects", "-v"]).contains("garbage: 0"));
    ana.assert_sound();
}

#[test]
fn fetched_packs_stay_few_even_in_a_partial_clone() {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let clones = [origin.clone_as("bo", &[]), origin.clone_as("cy", &["--filter=blob:none"])];
    let at_first = clones.each_ref().map(User::pack_count);
    let review = ana.worktree(&[]);
    ana.ok(&["push", &review.id]);
    for round in 0..10 {
        add_pack(&review, round);
        for clone in &clones {
            clone.ok(&["pull"]);
        }
    }
    for (clone, at_first) in clones.iter().zip(at_first) {
        assert!(clone.pack_count() <= at_first + 8);
        assert_eq!(clone.review(&review.id).paths(), review.paths());
        clone.assert_sound();
    }
}

#[test]
fn a_pack_that_git_relies_on_is_not_removed() {
    for protection in [
        "for pack in .git/objects/pack/*.pack; do touch ${pack%.pack}.keep; done",
        "for pack in .git/objects/pack/*.pack; do touch ${pack%.pack}.promisor; done",
        "git multi-pack-index write",
        "git update-server-info",
        "git config core.repositoryFormatVersion 1; git config extensions.preciousObjects true",
        "touch .git/gc.pid",
    ] {
        let ana = User::on_topic();
        let review = ana.worktree(&[]);
        (0..7).for_each(|round| add_pack(&review, round));
        let protected = pack_files(&ana);
        ana.shell(protection).succeeded();
        (7..10).for_each(|round| add_pack(&review, round));
        let now = pack_files(&ana);
        assert!(protected.iter().all(|pack| now.contains(pack)), "{protection}");
        ana.assert_sound();
    }
}

#[test]
fn a_reader_misses_nothing_while_packs_are_merged() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    add_pack(&review, 0);
    let mut writes = ana.command("sh");
    let script = "for round in $(seq 30); do
        for n in $(seq 40); do echo $n $round > many/$n; done; suikou review update $0 || exit; done";
    writes.args(["-c", script, &review.id]);
    let writer = thread::spawn(move || writes.output().unwrap());
    while !writer.is_finished() {
        let shown = ana.run(&["review", "show", &review.id]).succeeded();
        assert!(!shown.stderr.contains("missing") && !shown.stderr.contains("unreadable"));
    }
    assert!(writer.join().unwrap().status.success());
    ana.assert_sound();
}
