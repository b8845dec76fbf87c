//! The replay agrees with `git merge-tree`, on generated histories in a real repository.

use std::{collections::BTreeMap, fs, path::Path, process::Command};

use proptest::{prelude::*, test_runner::RngSeed};

use super::{PathFilter, same_change};
use crate::{
    git::Repo,
    model::{Changeset, Entry, Footprint, Mode, Oid, RepoPath, Role, Stamp},
};

const ATTRIBUTES: &str = "union.txt merge=union\nlocked.txt -merge\n";
const START: [&str; 6] = ["a.txt", "b.txt", "union.txt", "locked.txt", "dir/c.txt", "dir/d.txt"];
const FRESH: [&str; 4] = ["new.txt", "dir/new.txt", "moved/new.txt", "dir"];

type Files = BTreeMap<String, (Mode, Vec<String>)>;

/// What to do, to which file, and two numbers that say where and how.
type Step = (u8, usize, usize, u8);

fn start() -> Files {
    let lines = |name: &str| (0..12).map(|line| format!("{name} has line {line}")).collect();
    START.iter().map(|name| ((*name).to_owned(), (Mode::File, lines(name)))).collect()
}

fn apply(mut files: Files, steps: &[Step]) -> Files {
    for &(action, file, place, variant) in steps {
        let Some(name) = files.keys().nth(file % files.len().max(1)).cloned() else { continue };
        let fresh = FRESH[place % FRESH.len()].to_owned();
        let (mode, lines) = files.get_mut(&name).unwrap();
        let line = place % lines.len();
        match action {
            0..4 => lines[line] = format!("edit {variant}"),
            4..6 => lines.insert(line, format!("insertion {variant}")),
            6 if lines.len() > 1 => drop(lines.remove(line)),
            7 => *mode = Mode::Executable,
            8 => drop(files.remove(&name)),
            9 => drop(files.insert(fresh, (Mode::File, vec![format!("new {variant}")]))),
            10 | 11 => {
                let file = files.remove(&name).unwrap();
                files.insert(fresh, file);
            }
            _ => {
                let moved = |(name, file): (String, _)| (name.replace("dir/", "moved/"), file);
                files = files.into_iter().map(moved).collect();
            }
        }
    }
    files
}

fn commit(repo: &Repo, files: &Files, parents: &[Oid]) -> Oid {
    let blob = |text: String| repo.stage_blob(text.into_bytes()).unwrap();
    let mut entries =
        vec![(RepoPath::from(".gitattributes"), Entry::file(blob(ATTRIBUTES.into())))];
    for (name, (mode, lines)) in files {
        entries
            .push((name.as_str().into(), Entry { mode: *mode, id: blob(lines.join("\n") + "\n") }));
    }
    let tree = repo.edit_tree(None, entries.iter().map(|(path, entry)| (path, Some(*entry))));
    let stamp = Stamp { clock: 0, author: repo.author(Role::Agent), time: Default::default() };
    let commit = repo.stage_commit(tree.unwrap(), parents, &stamp, "Step\n").unwrap();
    repo.persist(commit).unwrap();
    commit
}

fn git(dir: &Path, arguments: &[&str]) -> (bool, String) {
    let mut git = Command::new("git");
    git.current_dir(dir).env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
    let output = git.args(arguments).output().unwrap();
    (output.status.success(), String::from_utf8(output.stdout).unwrap())
}

fn change(repo: &Repo, base: Oid, tree: Oid) -> Changeset {
    let old = repo.tree_of(Some(base)).unwrap();
    let files = repo.changed_files(Some(old), Some(tree), 100).unwrap();
    Changeset { files, base_commit: Some(base), ..Changeset::default() }
}

fn steps(most: usize) -> impl Strategy<Value = Vec<Step>> {
    prop::collection::vec((0..13u8, 0..6usize, 0..12usize, 0..2u8), 1..=most)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_replay_agrees_with_git(
        author in steps(3),
        upstream in steps(3),
        shared in 0..3usize,
        later in steps(1),
    ) {
        let dir = tempfile::tempdir().unwrap();
        prop_assert!(git(dir.path(), &["init", "-q"]).0);
        fs::write(dir.path().join(".gitattributes"), ATTRIBUTES).unwrap();
        let repo = Repo::open(dir.path()).unwrap();
        let tree = |commit| repo.tree_of(Some(commit)).unwrap();

        // Now and then, upstream makes one of the author's edits too.
        let upstream = [&author[..usize::from(shared == 0)], &upstream].concat();
        let old_base = commit(&repo, &start(), &[]);
        let approved = commit(&repo, &apply(start(), &author), &[old_base]);
        let base = commit(&repo, &apply(start(), &upstream), &[old_base]);
        let sides = [base.to_string(), approved.to_string()];
        let (clean, printed) = git(dir.path(), &["merge-tree", "--write-tree", &sides[0], &sides[1]]);
        let merged: Oid = printed.lines().next().unwrap().parse().unwrap();

        let redone = apply(apply(start(), &upstream), &author);
        let presents = [
            merged,
            tree(base),
            tree(approved),
            tree(commit(&repo, &redone, &[base])),
            tree(commit(&repo, &apply(redone, &later), &[base])),
        ];
        let seen = change(&repo, old_base, tree(approved));
        let mut footprint = Footprint::default();
        seen.files.iter().for_each(|file| footprint.add(file.clone()));
        for present in presents {
            let expected = clean && present == merged;
            let now = change(&repo, base, present);
            prop_assert_eq!(same_change(&repo, &seen, &now).unwrap(), expected, "{:?}", now.files);

            // Without one of the bases the answer may be unknown, but a change that is the same
            // must never be called different: that would let a veto through.
            let missing = Some(Oid::from_bytes(&[7; 20]).unwrap());
            let blind_seen = Changeset { base_commit: missing, ..seen.clone() };
            let blind_now = Changeset { base_commit: missing, ..now.clone() };
            for (seen, now) in [(&blind_seen, &now), (&seen, &blind_now)] {
                let is_called_different = matches!(same_change(&repo, seen, now), Ok(false));
                prop_assert!(!(expected && is_called_different), "{:?}", now.files);
            }

            // What the path filter rules out, a full comparison calls different, with no doubt.
            for (seen, now) in [(&seen, &now), (&blind_seen, &now), (&seen, &blind_now)] {
                if !PathFilter::new(&repo, now).unwrap().may_hold(&footprint).unwrap() {
                    prop_assert!(matches!(same_change(&repo, seen, now), Ok(false)), "{:?}", now.files);
                }
            }
        }
    }
}
