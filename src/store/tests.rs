//! The algebra of merging, in a real repository.

use std::process::Command;

use proptest::{prelude::*, test_runner::RngSeed};

use super::{layout, merge, stamp::stamp_now};
use crate::{
    git::Repo,
    model::{Entry, Oid, ReviewId, Role},
};

/// One commit for each record, after `tip`. Copies that have the same number share that record.
fn copy(repo: &Repo, mut tip: Oid, records: &[u8]) -> Oid {
    for record in records {
        let path = layout::record_path(layout::COMMENTS, format!("{record}-0{}", record % 3));
        let entry = Entry::file(repo.stage_blob(vec![*record]).unwrap());
        let tree = repo.edit_tree(repo.tree_of(Some(tip)).ok(), [(&path, Some(entry))]).unwrap();
        tip = commit(repo, tree, &[tip]);
    }
    tip
}

fn commit(repo: &Repo, tree: Oid, parents: &[Oid]) -> Oid {
    let stamp = stamp_now(repo, Role::Agent, 0);
    let commit = repo.stage_commit(tree, parents, &stamp, "Add").unwrap();
    repo.persist(commit).unwrap();
    commit
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn merging_is_commutative_associative_and_idempotent(
        records in prop::array::uniform3(prop::collection::vec(0..12u8, 0..6)),
    ) {
        let dir = tempfile::tempdir().unwrap();
        let init = Command::new("git").args(["init", "-q", "--bare"]).arg(dir.path()).status();
        prop_assert!(init.unwrap().success());
        let repo = Repo::open(dir.path()).unwrap();
        let root = commit(&repo, repo.tree_of(None).unwrap(), &[]);
        let [a, b, c] = records.each_ref().map(|records| copy(&repo, root, records));
        let join = |ours, theirs| {
            let merged = merge(&repo, ReviewId(uuid::Uuid::nil()), Some(ours), theirs).unwrap();
            repo.persist(merged).unwrap();
            merged
        };
        let tree = |tip| repo.tree_of(Some(tip)).unwrap();
        let all = join(join(a, b), c);

        prop_assert_eq!(tree(all), tree(copy(&repo, root, &records.concat())));
        prop_assert_eq!(tree(all), tree(join(a, join(b, c))));
        prop_assert_eq!(tree(join(a, b)), tree(join(b, a)));
        for part in [a, b, c, all] {
            prop_assert_eq!((join(all, part), join(part, all)), (all, all));
        }
    }
}
