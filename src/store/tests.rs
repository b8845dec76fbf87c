//! The algebra of merging, and the urgency of what is added, in a real repository.

use std::process::Command;

use proptest::{prelude::*, test_runner::RngSeed};
use uuid::Uuid;

use super::{Transaction, Urgency, layout, merge, stamp::stamp_now};
use crate::{
    git::Repo,
    model::{
        Changeset, CheckoutId, CommentRecord, CritiqueType, Entry, Oid, ReviewId, Role, Sent,
        SnapshotId, Source, SubmissionId, SubmissionRecord, Target, Verdict,
    },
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
            let merged = merge(&repo, ReviewId(Uuid::nil()), Some(ours), theirs).unwrap();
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

/// The urgency of a transaction to which only `add` has added.
fn urgency_of(add: impl FnOnce(&mut Transaction)) -> Urgency {
    let dir = tempfile::tempdir().unwrap();
    let init = Command::new("git").args(["init", "-q", "--bare"]).arg(dir.path()).status();
    assert!(init.unwrap().success());
    let repo = Repo::open(dir.path()).unwrap();
    let lock = repo.lock_for_writing().unwrap();
    let id = ReviewId(Uuid::nil());
    let source = Source::FileSelection { paths: Vec::new() };
    let home = CheckoutId(Uuid::nil());
    let mut transaction =
        Transaction::create(&repo, &lock, Role::Agent, id, String::new(), source, home).unwrap();
    add(&mut transaction);
    transaction.urgency()
}

fn add_comment(transaction: &mut Transaction, sent: Sent) {
    let record = CommentRecord {
        context: Default::default(),
        id: transaction.new_message_id(),
        round: 1,
        snapshot: SnapshotId(Uuid::nil()),
        target: Target::Review,
        critique_type: CritiqueType::FixRequired,
        body: "Why?".to_owned(),
        sent,
        stamp: transaction.next_stamp(),
    };
    transaction.add_comment(record).unwrap();
}

fn add_snapshot(transaction: &mut Transaction) {
    transaction.add_snapshot(1, &Changeset::default(), Vec::new()).unwrap();
}

fn add_verdict(transaction: &mut Transaction) {
    let record = SubmissionRecord {
        id: SubmissionId(Uuid::nil()),
        review: ReviewId(Uuid::nil()),
        round: 1,
        verdict: Verdict::Approve,
        snapshot: SnapshotId(Uuid::nil()),
        tree: "1".repeat(40).parse().unwrap(),
        files: Default::default(),
        published: Vec::new(),
        summary: None,
        edits: None,
        supersedes: Vec::new(),
        stamp: transaction.next_stamp(),
    };
    transaction.add_submission(record).unwrap();
}

#[test]
fn a_verdict_a_question_and_a_snapshot_are_urgent_and_a_comment_is_not() {
    assert_eq!(urgency_of(add_verdict), Urgency::Now);
    assert_eq!(urgency_of(add_snapshot), Urgency::Now);
    assert_eq!(urgency_of(|transaction| add_comment(transaction, Sent::Ask)), Urgency::Now);
    assert_eq!(urgency_of(|transaction| add_comment(transaction, Sent::Now)), Urgency::CanWait);
}
