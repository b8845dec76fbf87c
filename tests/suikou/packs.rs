//! Reviews add packs and loose objects slowly enough not to start a `gc`, and remove none.

use crate::support::*;

/// Takes a snapshot with this many new files.
fn add_files(review: &Review, round: usize, count: usize) {
    for number in 0..count {
        review.user.write(format!("many/{number}"), format!("{number} in round {round}\n"));
    }
    review.user.git(&["add", "-N", "many"]);
    review.update();
}

fn pack_files(user: &User) -> Vec<String> {
    user.shell("ls .git/objects/pack/*.pack").stdout.lines().map(str::to_owned).collect()
}

/// Gives the repository this many more packs, each of one object.
fn add_small_packs(user: &User, count: usize) {
    let script = format!(
        "for n in $(seq {count}); do
            echo $n | git hash-object -w --stdin | git pack-objects -q .git/objects/pack/pack
        done"
    );
    user.shell(&script).succeeded();
}

#[test]
fn near_the_packs_that_start_a_gc_only_a_large_write_or_fetch_adds_one() {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let bo = origin.clone_as("bo", &[]);
    let cy = origin.clone_as("cy", &["--filter=blob:none"]);
    let review = ana.worktree(&[]);
    ana.ok(&["push", &review.id]);
    for user in [&bo, &cy] {
        user.ok(&["pull"]);
    }
    let users = [&ana, &bo, &cy];
    for user in users {
        add_small_packs(user, 39 - user.pack_count());
    }

    for (round, (files, packs)) in [(40, 40), (110, 40), (140, 41)].into_iter().enumerate() {
        add_files(&review, round, files);
        for user in users {
            user.ok(&["pull"]);
            assert_eq!(user.pack_count(), packs, "{files} files in {}", user.dir.display());
        }
    }
    for user in users {
        assert_eq!(user.review(&review.id).paths(), review.paths());
        assert!(user.git(&["count-objects", "-v"]).contains("garbage: 0"));
        user.assert_sound();
    }
}

#[test]
fn packs_that_an_earlier_release_listed_as_its_own_are_left_alone() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    add_small_packs(&ana, 10);
    let list = "mkdir .git/suikou/packs; cd .git/suikou/packs; touch pack-gone
        for pack in ../../objects/pack/*.pack; do touch $(basename $pack .pack); done";
    ana.shell(list).succeeded();
    let before = pack_files(&ana);
    add_files(&review, 0, 40);
    let after = pack_files(&ana);
    assert_eq!(after.len(), before.len() + 1);
    assert!(before.iter().all(|pack| after.contains(pack)));
    ana.assert_sound();
}

#[test]
fn a_pack_is_sound_with_either_hash_and_has_the_access_that_the_repository_asks_for() {
    for format in ["--object-format=sha1", "--object-format=sha256"] {
        let ana = User::init(&[format, "--shared=0640"]).with_files().with_topic();
        add_files(&ana.worktree(&[]), 0, 40);
        let shared = ana.shell("find .git/objects/pack -type f -perm 0440").succeeded().stdout;
        assert_eq!(shared.lines().count(), 2, "{shared}");
        ana.assert_sound();
    }
}
