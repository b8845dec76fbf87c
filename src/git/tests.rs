//! The corners of editing and comparing trees, and of reading git's status.

use std::fs;

use proptest::{prelude::*, test_runner::RngSeed};
use tempfile::TempDir;

use super::{MergeSides, Repo, Tree, command};
use crate::model::{Entry, Oid, RepoPath, Role, Stamp};

fn empty_repo() -> (TempDir, Repo) {
    let dir = tempfile::tempdir().unwrap();
    gix::init(dir.path()).unwrap();
    let repo = Repo::open(dir.path()).unwrap();
    (dir, repo)
}

fn file(repo: &Repo, content: &str) -> Option<Entry> {
    Some(Entry::file(repo.stage_blob(content.into()).unwrap()))
}

fn edit(repo: &Repo, base: Option<Oid>, edits: &[(&str, Option<Entry>)]) -> Oid {
    let edits: Vec<_> = edits.iter().map(|(path, entry)| (RepoPath::from(*path), *entry)).collect();
    repo.edit_tree(base, edits.iter().map(|(path, entry)| (path, *entry))).unwrap()
}

fn changed_paths(repo: &Repo, old: Option<Oid>, new: Oid) -> Vec<String> {
    let files = repo.changed_files(old, Some(new), usize::MAX).unwrap();
    files.iter().map(|file| file.path.to_string()).collect()
}

/// A tree in which each of `depth` levels holds the level below it under all of `names`.
fn nested(repo: &Repo, depth: usize, names: &[&str]) -> Oid {
    let mut tree = edit(repo, None, &[("file", file(repo, "x"))]);
    for _ in 0..depth {
        let level = names.iter().map(|name| (name.as_bytes().to_vec(), Entry::folder(tree)));
        tree = repo.stage_tree(Tree::from_iter(level)).unwrap();
    }
    tree
}

#[test]
fn a_file_and_a_folder_swap_whatever_the_order_of_the_edits() {
    let (_dir, repo) = empty_repo();
    let x = file(&repo, "x");
    let old = edit(&repo, None, &[("a", x), ("a.txt", x), ("b/c", x)]);
    let expected = edit(&repo, None, &[("a/d", x), ("a.txt", x), ("b", x)]);
    let mut edits = [("a", None), ("a/d", x), ("b", x), ("b/c", None)];
    assert_eq!(edit(&repo, Some(old), &edits), expected);
    edits.reverse();
    assert_eq!(edit(&repo, Some(old), &edits), expected);
    assert_eq!(changed_paths(&repo, Some(old), expected), ["a", "a/d", "b", "b/c"]);
}

#[test]
fn a_file_that_was_not_read_stays_in_an_edited_tree() {
    let (_dir, repo) = empty_repo();
    let unread = Some(Entry::file(repo.unknown_id()));
    let first = edit(&repo, None, &[("a/large", unread)]);
    let second = edit(&repo, Some(first), &[("a/small", file(&repo, "x"))]);
    assert_eq!(repo.lookup(second, &"a/large".into()).unwrap(), unread);
    assert_eq!(changed_paths(&repo, None, second), ["a/large", "a/small"]);
}

#[test]
fn a_tree_that_repeats_its_folders_is_over_the_limit_at_once() {
    let (_dir, repo) = empty_repo();
    let tree = nested(&repo, 40, &["a", "b", "c"]);
    assert!(repo.changed_files(None, Some(tree), 100).unwrap().len() > 100);
}

#[test]
fn many_copies_of_a_folder_with_files_are_listed() {
    let (_dir, repo) = empty_repo();
    let tree = nested(&repo, 17, &["a", "b"]);
    assert_eq!(repo.changed_files(None, Some(tree), usize::MAX).unwrap().len(), 1 << 17);
}

#[test]
fn long_names_in_deep_folders_are_refused() {
    let (_dir, repo) = empty_repo();
    let tree = nested(&repo, 1000, &[&"a".repeat(1000)]);
    let error = repo.changed_files(None, Some(tree), 10).unwrap_err();
    assert_eq!(error.message, "A tree has over 256 MiB of paths");
}

#[test]
fn git_is_not_asked_to_merge_from_a_tree_that_repeats_its_folders() {
    let (_dir, repo) = empty_repo();
    let ours = edit(&repo, None, &[("c", file(&repo, "x"))]);
    let sides = MergeSides { ancestor: nested(&repo, 40, &["a", "b"]), ours, theirs: ours };
    let error = repo.merge_trees(&sides, std::iter::empty()).unwrap_err();
    assert!(error.message.contains("repeats its folders"), "{}", error.message);
}

#[test]
fn a_file_that_changed_since_its_id_was_taken_is_never_stored_under_that_id() {
    let (dir, repo) = empty_repo();
    let id = repo.hash_blob(b"old").unwrap();
    repo.staged.borrow_mut().refer_to_file(id, 3, "file".into());
    fs::write(dir.path().join("file"), "new").unwrap();
    assert_eq!(repo.persist(id).unwrap_err().message, "file changed while it was being read");
    assert!(!repo.is_stored(id));
}

#[test]
fn folders_may_nest_as_deep_as_git_allows_and_no_deeper() {
    let (_dir, repo) = empty_repo();
    assert_eq!(repo.changed_files(None, Some(nested(&repo, 2048, &["a"])), 1).unwrap().len(), 1);
    assert!(repo.changed_files(None, Some(nested(&repo, 2049, &["a"])), 1).is_err());
}

#[test]
fn a_missing_folder_is_named_in_the_error() {
    let (_dir, repo) = empty_repo();
    let missing = repo.hash_blob(b"never stored").unwrap();
    let tree = edit(&repo, None, &[("a", Some(Entry::folder(missing)))]);
    let error = repo.changed_files(None, Some(tree), 10).unwrap_err();
    assert_eq!(error.message, format!("Cannot read tree {missing}: it is missing"));
}

#[test]
fn a_file_that_is_untracked_and_deleted_from_the_index_keeps_its_entry_in_head() {
    let (dir, repo) = empty_repo();
    let git = |arguments: &[&str]| {
        let mut git = repo.git();
        git.env("GIT_CONFIG_GLOBAL", crate::platform::NULL_DEVICE).env("GIT_CONFIG_NOSYSTEM", "1");
        command::configure(&mut git, &["user.name=Ada", "user.email=ada@example.com"]);
        command::run(git.args(arguments), &[], "prepare the test").unwrap();
    };
    fs::write(dir.path().join("kept"), "x").unwrap();
    git(&["add", "kept"]);
    git(&["commit", "--message", "Add a file"]);
    git(&["rm", "--cached", "kept"]);
    fs::write(dir.path().join("new"), "y").unwrap();

    let status = repo.status().unwrap();
    let kept = status.entries[&"kept".into()];
    assert!(kept.untracked);
    assert_eq!(kept.index, None);
    assert_eq!(kept.head, file(&repo, "x"));
    assert_eq!(status.entries[&"new".into()].head, None);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Each commit is given by how far back its parents are.
    #[test]
    fn a_cached_chain_gives_the_commits_that_git_lists(
        graph in prop::collection::vec(prop::collection::btree_set(1..5usize, 1..3), 40),
        bases in prop::collection::vec(0..40usize, 12),
    ) {
        let (_dir, repo) = empty_repo();
        let tree = repo.tree_of(None).unwrap();
        let mut commits: Vec<Oid> = Vec::new();
        for (number, distances) in graph.iter().enumerate() {
            let parents = distances.iter().rev().filter_map(|back| number.checked_sub(*back));
            let parents: Vec<_> = parents.map(|parent| commits[parent]).collect();
            let time = chrono::DateTime::from_timestamp(1_700_000_000 + number as i64, 0).unwrap();
            let stamp = Stamp { clock: 0, author: repo.author(Role::Agent), time };
            commits.push(repo.stage_commit(tree, &parents, &stamp, "Step\n").unwrap());
        }
        commits.iter().rev().for_each(|commit| repo.persist(*commit).unwrap());

        let tip = commits[39];
        for base in bases.into_iter().map(|number| commits[number]) {
            let found = repo.first_parents_after(Some(base), tip).unwrap();
            let found: String = found.oldest_first().map(|step| format!("{}\n", step.commit)).collect();
            let mut git = repo.git();
            git.args(["rev-list", "--first-parent", "--reverse", &format!("{base}..{tip}")]);
            prop_assert_eq!(found.into_bytes(), command::run(&mut git, &[], "list").unwrap());
        }
    }
}
