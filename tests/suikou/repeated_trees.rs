//! A few objects can stand for more folders than could ever be listed. No command tries to.

use crate::support::*;

/// A tree of `depth` levels, each of which holds the next `width` times. `leaf` lists the last one.
fn repeated(user: &User, width: usize, depth: usize, leaf: &str) -> String {
    let script = format!(
        "tree=$(printf '{leaf}' | git mktree)
         for level in $(seq {depth}); do
           tree=$(seq {width} | sed \"s/.*/040000 tree $tree\\t&/\" | git mktree)
         done; echo $tree"
    );
    user.shell(&script).succeeded().stdout.trim().to_owned()
}

/// The tree `root` with `folder` at `path`. An index would not hold empty folders.
fn with_folder(user: &User, root: &str, path: &str, folder: &str) -> String {
    let (name, folder) = match path.split_once('/') {
        Some((name, rest)) => (name, with_folder(user, &format!("{root}{name}/"), rest, folder)),
        None => (path, folder.to_owned()),
    };
    let script = format!(
        "(git ls-tree {root} | awk '$4 != \"{name}\"'; printf '040000 tree {folder}\\t{name}\\n') | git mktree"
    );
    user.shell(&script).succeeded().stdout.trim().to_owned()
}

fn plant(review: &Review, path: &str, folder: &str) {
    let user = &review.user;
    let tree = with_folder(user, &format!("{}:", review.tip()), path, folder);
    let commit = user.git(&["commit-tree", "-p", &review.tip(), "-m", "Plant", &tree]);
    user.git(&["update-ref", &review.reference(), &commit]);
}

#[test]
fn a_snapshot_of_repeated_empty_folders_is_refused_and_can_be_purged() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    let record = review.stored("snapshots").into_iter().find(|path| path.ends_with(".json"));
    let new_side = record.unwrap().replace("snapshot.json", "new");
    plant(&review, &new_side, &repeated(&ana, 2, 40, ""));
    ana.fails(&["review", "export", &review.id], "too_large").says("repeats its folders");
    review.ok("delete", &["--purge"]);
}

#[test]
fn a_commit_of_repeated_empty_folders_is_refused() {
    let ana = User::on_topic();
    ana.configure("[limits]\nfiles = 100000000");
    let commit = ana.git(&["commit-tree", "-p", "main", "-m", "Empty", &repeated(&ana, 2, 40, "")]);
    ana.fails(&["review", "create-diff", "--base", "main", "--head", &commit], "too_large")
        .says("repeats its folders");
}

#[test]
fn repeated_folders_of_records_are_damage_that_blocks_approval() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    review.submit("approve");
    plant(&review, "changes", &repeated(&ana, 300, 2, ""));
    ana.run(&["review", "export", &review.id]).succeeded().says("repeats its folders");
    assert!(!review.is_approved());
}

#[test]
fn copies_that_differ_in_repeated_folders_are_left_unmerged() {
    let ana = User::on_topic();
    let bo = ana.configure("[sync]\nauto = false\n").add_origin().clone_as("bo", &[]);
    let review = ana.create_diff(&[]);
    ana.ok(&["push", &review.id]);
    bo.ok(&["pull"]);
    for (user, name) in [(&ana, "one"), (&bo, "two")] {
        let blob = user.git(&["hash-object", "a.txt"]);
        let leaf = format!("100644 blob {blob}\\t{name}\\n");
        user.git(&["hash-object", "-w", "a.txt"]);
        plant(&user.review(&review.id), "unknown", &repeated(user, 3, 25, &leaf));
    }
    ana.git(&["push", "-q", "origin", &review.reference()]);
    let tip = bo.review(&review.id).tip();
    bo.run(&["pull"]).says("repeats its folders");
    assert_eq!(bo.review(&review.id).tip(), tip);
}
