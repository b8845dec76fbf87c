//! The rules of approval, with no repository. A change is a letter, and so is its snapshot.

use proptest::{prelude::*, test_runner::RngSeed};
use uuid::Uuid;

use super::*;
use crate::model::{
    ApprovedEdits, Author, BearsOn, ChangeId, CheckId, CheckRecord, CheckoutId, Counted, Damaged,
    Dismissal, Dismissed, EarlierVeto, FORMAT, Facts, Oid, Policy, Records, Review, ReviewId,
    ReviewRecord, Role, Signable, Signature, Snapshot, SnapshotId, SnapshotRecord, Source, Stamp,
    SubmissionId, SubmissionRecord, Verdict, fold,
};
use Verdict::{Approve, Comment, RequestChanges as Veto};

use Reason::{Changed, NotApproved, Unknown, Unreadable, Vetoed};

/// A blocker, without the details that only its wording needs.
#[derive(Debug, PartialEq)]
enum Reason {
    NotApproved,
    Changed,
    Unknown,
    Unreadable,
    Vetoed(SubmissionId),
    Unmet,
}

impl Assessment {
    fn reasons(&self) -> Vec<Reason> {
        let reason = |blocker: &Blocker| match &blocker.cause {
            Cause::NoApproval => NotApproved,
            Cause::ContentChanged => Changed,
            Cause::ContentUnknown(..) => Unknown,
            Cause::UnreadableRecord(_) => Unreadable,
            Cause::Veto(veto) => Vetoed(veto.id),
            _ => Reason::Unmet,
        };
        self.blockers.iter().map(reason).collect()
    }
}

const CHANGES: [char; 3] = ['A', 'B', 'C'];

fn snapshot_id(change: char) -> SnapshotId {
    SnapshotId(Uuid::from_u128(change.into()))
}

fn submission_id(index: usize) -> SubmissionId {
    SubmissionId(Uuid::from_u128(index as u128))
}

fn stamp(clock: usize, name: &str) -> Stamp {
    let author = Author { name: name.into(), email: name.into(), role: Role::Human, agent: None };
    Stamp { clock: clock as u64, author, time: Default::default() }
}

/// A review in which each of `votes` supersedes the earlier ones of its author.
fn review(votes: &[(&str, Verdict, char)]) -> Review {
    let id = ReviewId(Uuid::nil());
    let tree = Oid::from_bytes(&[1; 20]).unwrap();
    let mut records = Records::new(ReviewRecord {
        format: FORMAT,
        id,
        name: String::new(),
        source: Source::FileSelection { paths: Vec::new() },
        home: CheckoutId(Uuid::nil()),
        stamp: stamp(0, ""),
    });
    for change in CHANGES {
        let record = SnapshotRecord {
            project_commit: None,
            edited_from: None,
            id: snapshot_id(change),
            round: 1,
            base_commit: None,
            head_commit: None,
            uncommitted: false,
            commits: Vec::new(),
            renames: Vec::new(),
            moves: Vec::new(),
            oversized: Vec::new(),
            left_out: Vec::new(),
            untracked: Default::default(),
            unfiltered: Default::default(),
            stamp: stamp(0, ""),
        };
        records.snapshots.push(Snapshot { record, tree });
    }
    for (index, (name, verdict, change)) in votes.iter().enumerate() {
        let previous = votes[..index].iter().rposition(|(other, ..)| other == name);
        records.submissions.push(SubmissionRecord {
            id: submission_id(index),
            review: id,
            round: 1,
            verdict: *verdict,
            snapshot: snapshot_id(*change),
            tree,
            files: Default::default(),
            published: Vec::new(),
            summary: None,
            edits: None,
            supersedes: previous.map(submission_id).into_iter().collect(),
            stamp: stamp(index, name),
        });
    }
    fold(&records)
}

/// Has cy dismiss the submission at `index`, with a change of the same number.
fn dismiss(review: &mut Review, index: usize) {
    review.dismissals.push(Dismissal {
        id: ChangeId(submission_id(index).0),
        subject: Dismissed::Vetoes(vec![submission_id(index)]),
        reason: None,
        stamp: stamp(0, "cy"),
    });
}

/// Compares the snapshots with `change`.
fn only(change: char) -> impl Fn(SnapshotId) -> Match {
    move |id| if id == snapshot_id(change) { Match::Same } else { Match::Different }
}

fn blockers(review: &Review, change: char) -> Vec<Reason> {
    assess(review, &Facts::default(), only(change)).reasons()
}

#[test]
fn an_approval_covers_its_own_change_alone() {
    let approved = review(&[("ana", Approve, 'A')]);
    assert_eq!(blockers(&approved, 'A'), []);
    assert_eq!(blockers(&approved, 'B'), [Changed]);
    assert_eq!(blockers(&review(&[]), 'A'), [NotApproved]);
    assert_eq!(assess(&approved, &Facts::default(), |_| Match::Unknown).reasons(), [Unknown]);
}

#[test]
fn an_unseen_file_ends_an_approval_and_neither_lifts_nor_revives_a_veto() {
    let with_unseen_file = |votes: &[(&str, Verdict, char)]| {
        let matches =
            |id| if id == snapshot_id('A') { Match::SameWithUnseenFile } else { Match::Different };
        assess(&review(votes), &Facts::default(), matches).reasons()
    };
    assert_eq!(with_unseen_file(&[("ana", Approve, 'A')]), [Changed]);
    let vetoed = with_unseen_file(&[("bo", Veto, 'A'), ("bo", Approve, 'B')]);
    assert_eq!(vetoed, [Vetoed(submission_id(0)), NotApproved]);
    let withdrawn = with_unseen_file(&[("bo", Veto, 'A'), ("bo", Approve, 'A')]);
    assert_eq!(withdrawn, [Changed]);
}

#[test]
fn only_a_comment_on_the_same_change_takes_an_approval_back() {
    let on_same = review(&[("ana", Approve, 'A'), ("ana", Comment, 'A')]);
    assert_eq!(blockers(&on_same, 'A'), [NotApproved]);
    let on_other = review(&[("ana", Approve, 'A'), ("ana", Comment, 'B'), ("ana", Approve, 'C')]);
    assert_eq!(blockers(&on_other, 'A'), []);
}

#[test]
fn a_later_request_for_changes_ends_an_approval_for_good() {
    let review = review(&[("ana", Approve, 'A'), ("ana", Veto, 'B'), ("ana", Approve, 'C')]);
    assert_eq!(blockers(&review, 'A'), [Changed]);
    assert_eq!(blockers(&review, 'C'), []);
}

#[test]
fn a_vetoed_change_stays_blocked_until_that_reviewer_approves_it_or_is_dismissed() {
    let votes =
        [("ana", Approve, 'B'), ("bo", Veto, 'B'), ("bo", Approve, 'C'), ("bo", Approve, 'B')];
    let mut fixed = review(&votes[..3]);
    assert_eq!(blockers(&fixed, 'B'), [Vetoed(submission_id(1))]);
    assert_eq!(blockers(&fixed, 'C'), []);
    assert_eq!(blockers(&review(&votes), 'B'), []);
    dismiss(&mut fixed, 1);
    assert_eq!(blockers(&fixed, 'B'), []);
}

/// A review in which bo approves `A` with the edits that make it `B`, and then come the `later` votes.
fn with_edits(later: &[(&str, Verdict, char)]) -> Review {
    let mut review = review(&[&[("bo", Veto, 'A'), ("bo", Approve, 'B')], later].concat());
    review.submissions[1].edits =
        Some(ApprovedEdits { request: submission_id(0), threads: Vec::new() });
    review
}

fn kinds(review: &Review, facts: &Facts, change: char) -> Vec<BlockerKind> {
    let matches = |id| if id == snapshot_id(change) { Match::Same } else { Match::Different };
    assess(review, facts, matches).blockers.iter().map(Blocker::kind).collect()
}

#[test]
fn an_approval_with_edits_is_of_the_edited_change_alone() {
    let review = with_edits(&[]);
    assert_eq!(kinds(&review, &Facts::default(), 'A'), [BlockerKind::EditsPending]);
    assert_eq!(blockers(&review, 'B'), []);
    assert_eq!(blockers(&review, 'C'), [Changed]);
    let approved_as_it_is = with_edits(&[("ana", Approve, 'A'), ("bo", Comment, 'A')]);
    assert_eq!(kinds(&approved_as_it_is, &Facts::default(), 'A'), [BlockerKind::EditsPending]);
    assert_eq!(blockers(&with_edits(&[("bo", Approve, 'A')]), 'A'), []);
}

#[test]
fn edits_are_pending_only_while_making_them_would_bring_an_approval() {
    let vetoed = with_edits(&[("bo", Veto, 'A')]);
    assert!(!kinds(&vetoed, &Facts::default(), 'A').contains(&BlockerKind::EditsPending));
    assert!(!blockers(&vetoed, 'B').is_empty());

    let unsigned = Policy { signed: true, ..Policy::default() };
    for policy in [unsigned, Policy { self_approval: false, ..Policy::default() }] {
        let facts = Facts { policy: Some(policy), ..Facts::default() };
        assert_eq!(kinds(&with_edits(&[]), &facts, 'A')[0], BlockerKind::Veto);
        assert!(!kinds(&with_edits(&[]), &facts, 'B').is_empty());
    }
}

#[test]
fn a_lifted_veto_that_cannot_be_compared_blocks() {
    let review = review(&[("bo", Veto, 'B'), ("bo", Approve, 'C'), ("ana", Approve, 'A')]);
    let assessment = assess(&review, &Facts::default(), |id| match id {
        _ if id == snapshot_id('A') => Match::Same,
        _ if id == snapshot_id('B') => Match::Unknown,
        _ => Match::Different,
    });
    assert_eq!(assessment.reasons(), [Unknown]);
    assert_eq!(assessment.possible_vetoes[0].id, submission_id(0));
}

#[test]
fn of_concurrent_submissions_the_stricter_counts() {
    for stricter in [Comment, Veto] {
        let mut review = review(&[("ana", stricter, 'A'), ("ana", Approve, 'A')]);
        assert_eq!(blockers(&review, 'A'), []);
        review.submissions[1].supersedes.clear();
        assert!(blockers(&review, 'A').contains(&NotApproved));
    }
}

#[test]
fn nobody_supersedes_anothers_veto() {
    let mut review = review(&[("bo", Veto, 'A'), ("ana", Approve, 'A')]);
    review.submissions[1].supersedes.push(submission_id(0));
    assert_eq!(blockers(&review, 'A'), [Vetoed(submission_id(0))]);
}

#[test]
fn an_approval_of_other_bytes_than_its_snapshot_has_is_unknown() {
    let mut review = review(&[("ana", Approve, 'A')]);
    review.submissions[0].tree = Oid::from_bytes(&[2; 20]).unwrap();
    assert_eq!(blockers(&review, 'A'), [Unknown]);
}

#[test]
fn an_unreadable_record_blocks_if_it_might_be_a_veto() {
    let mut review = review(&[("ana", Approve, 'A')]);
    let object = review.submissions[0].tree;
    review.damaged.push(Damaged {
        path: "x".into(),
        object,
        reason: String::new(),
        bears_on: BearsOn::Threads,
    });
    assert_eq!(blockers(&review, 'A'), []);
    review.damaged[0].bears_on = BearsOn::Verdicts;
    assert_eq!(blockers(&review, 'A'), [Unreadable]);
}

/// Reviews in which some submissions are concurrent, and some vetoes dismissed.
fn reviews() -> impl Strategy<Value = Review> {
    let vote = (
        prop::sample::select(&["ana", "bo"][..]),
        prop::sample::select(&[Approve, Approve, Comment, Veto][..]),
        prop::sample::select(&CHANGES[..]),
    );
    prop::collection::vec((vote, 0..8u8), 0..7).prop_map(|steps| {
        let mut review = review(&Vec::from_iter(steps.iter().map(|(vote, _)| *vote)));
        for (index, (_, twist)) in steps.iter().enumerate() {
            match twist {
                0 => review.submissions[index].supersedes.clear(),
                1 => dismiss(&mut review, index),
                _ => {}
            }
        }
        review
    })
}

fn matches() -> impl Strategy<Value = [Match; 3]> {
    prop::array::uniform3(prop::sample::select(
        &[Match::Same, Match::Different, Match::Unknown][..],
    ))
}

fn assess_with(review: &Review, matches: [Match; 3]) -> Assessment {
    assess_under(review, &Facts::default(), matches)
}

fn assess_under(review: &Review, facts: &Facts, matches: [Match; 3]) -> Assessment {
    assess(review, facts, |id| {
        matches[CHANGES.iter().position(|change| snapshot_id(*change) == id).unwrap()]
    })
}

/// The facts of a signed policy, under which these records have good signatures by keys of their own.
fn signed(review: &Review, is_signed: impl Fn(Signable) -> bool) -> Facts {
    let mut facts =
        Facts { policy: Some(Policy { signed: true, ..Policy::default() }), ..Facts::default() };
    let submissions = review.submissions.iter().map(|it| (Signable::Submission(it.id), &it.stamp));
    let dismissals = review.dismissals.iter().map(|it| (Signable::Change(it.id), &it.stamp));
    for (record, stamp) in submissions.chain(dismissals).filter(|(record, _)| is_signed(*record)) {
        let owners = vec![stamp.author.email.clone()];
        facts.signatures.insert(record, Signature::Good { owners });
    }
    facts
}

#[test]
fn a_record_that_does_not_count_supersedes_nothing() {
    let mut review = review(&[("bo", Veto, 'A'), ("bo", Approve, 'A'), ("bo", Approve, 'A')]);
    let facts = signed(&review, |record| record != Signable::Submission(submission_id(1)));
    let veto = Vetoed(submission_id(0));
    assert!(assess(&review, &facts, |_| Match::Same).reasons().contains(&veto));
    review.submissions[2].supersedes.push(submission_id(0));
    assert_eq!(assess(&review, &facts, |_| Match::Same).reasons(), []);
}

#[test]
fn a_change_does_not_borrow_the_signature_of_a_submission_with_its_id() {
    let mut review = review(&[("bo", Veto, 'A'), ("ana", Approve, 'A')]);
    dismiss(&mut review, 0);
    let facts = signed(&review, |record| matches!(record, Signable::Submission(_)));
    assert!(assess(&review, &facts, |_| Match::Same).objects());
}

/// Adds a run of the one check, whose number is its place among the runs.
fn run_check(review: &mut Review, change: char, passed: bool, knew_of: &[u128]) {
    let id = |number| CheckId(Uuid::from_u128(number));
    let tree = review.snapshots[0].tree;
    review.checks.push(CheckRecord {
        id: id(review.checks.len() as u128),
        name: "tests".into(),
        command: "true".into(),
        snapshot: snapshot_id(change),
        tree,
        exit_status: i32::from(!passed),
        duration_ms: 0,
        output: tree,
        output_sharing: Default::default(),
        output_bytes: 0,
        uncovered: Vec::new(),
        coverage: None,
        supersedes: Some(knew_of.iter().copied().map(id).collect()),
        stamp: stamp(review.checks.len(), "ci"),
    });
}

/// Whether the run that counts for `change` has passed, and whether it is current.
fn check_of(review: &Review, change: char) -> (bool, bool) {
    let state = check_states(review, only(change)).remove(0);
    (state.record.passed(), state.is_current)
}

#[test]
fn a_failed_run_counts_until_a_run_on_the_same_change_has_known_of_it() {
    let mut review = review(&[]);
    run_check(&mut review, 'A', false, &[]);
    run_check(&mut review, 'A', true, &[]);
    assert_eq!(check_of(&review, 'A'), (false, true));
    run_check(&mut review, 'B', true, &[0, 1]);
    assert_eq!((check_of(&review, 'A'), check_of(&review, 'B')), ((false, true), (true, true)));
    assert_eq!(check_of(&review, 'C'), (true, false));
    run_check(&mut review, 'A', true, &[2]);
    assert_eq!(check_of(&review, 'A'), (true, true));
}

fn candidate(assessment: Assessment) -> Candidate {
    Candidate {
        review: assessment.review,
        name: String::new(),
        sight: Sight::Seen,
        assessment: Ok(assessment),
        deleted_review_url: None,
    }
}

fn passes(reviews: &[&Review], change: char) -> bool {
    let assessed = reviews.iter().map(|review| assess(review, &Facts::default(), only(change)));
    gate(&Vec::from_iter(assessed.map(candidate))).has_passed()
}

#[test]
fn a_deleted_review_can_object_but_not_approve() {
    let deleted = |verdict| Candidate {
        deleted_review_url: Some(String::new()),
        ..candidate(assess(&review(&[("bo", verdict, 'A')]), &Facts::default(), only('A')))
    };
    let approval = || Candidate { deleted_review_url: None, ..deleted(Approve) };
    assert!(matches!(gate(&[deleted(Approve)]), GateDecision::Unseen));
    assert!(gate(&[approval(), deleted(Comment)]).has_passed());
    assert!(!gate(&[approval(), deleted(Veto)]).has_passed());
}

#[test]
fn a_veto_that_was_taken_over_blocks_until_its_author_approves() {
    let first = review(&[("cy", Comment, 'A'), ("cy", Comment, 'A'), ("bo", Veto, 'A')]);
    let follow = |mut review: Review| {
        let (id, author) = (submission_id(2), stamp(0, "bo").author);
        review.inherited_vetoes.push(EarlierVeto { id, review: first.id, author, round: 1 });
        review
    };
    let second = follow(review(&[("cy", Approve, 'B')]));
    assert_eq!(blockers(&second, 'B'), [Vetoed(submission_id(2))]);

    let mut second = follow(review(&[("bo", Approve, 'B')]));
    assert!(!passes(&[&second], 'B'), "this approval was given without knowing of the veto");
    second.submissions[0].supersedes.push(submission_id(2));
    assert!(passes(&[&second, &first], 'B'));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_gate_passes_if_some_review_approves_and_none_objects(
        reviews in prop::collection::vec((reviews(), matches()), 0..4),
    ) {
        let assessments = reviews.iter().map(|(review, matches)| assess_with(review, *matches));
        let assessments = Vec::from_iter(assessments);
        let expected = assessments.iter().any(Assessment::is_approved)
            && !assessments.iter().any(Assessment::objects);
        let decision = gate(&Vec::from_iter(assessments.into_iter().map(candidate)));
        prop_assert_eq!(decision.has_passed(), expected);
        if let GateDecision::Refused(refusal) = decision {
            prop_assert!(!refusal.blockers.is_empty());
        }
    }

    #[test]
    fn a_standing_veto_always_blocks(review in reviews(), matches in matches()) {
        let assessment = assess_with(&review, matches);
        for veto in Counted::all(&review).standing_vetoes() {
            prop_assert!(assessment.vetoes().any(|blocking| blocking.id == veto.id));
        }
    }

    #[test]
    fn doubt_never_grants_an_approval(review in reviews(), matches in matches(), doubted in 0..3usize) {
        let mut in_doubt = matches;
        in_doubt[doubted] = Match::Unknown;
        let before = assess_with(&review, matches);
        let after = assess_with(&review, in_doubt);
        prop_assert!(before.is_approved() || !after.is_approved());
        prop_assert!(after.objects() || !before.objects());
    }

    #[test]
    fn every_part_of_an_assessment_tells_the_same(review in reviews(), matches in matches()) {
        let assessment = assess_with(&review, matches);
        let approved = assessment.is_approved();
        let anyone_approves = assessment.reviewers.iter().any(|state| state.stance == Stance::Approves);
        prop_assert_eq!(approved, assessment.verdict == Some(Approve));
        prop_assert_eq!(approved, assessment.approved_round.is_some());
        prop_assert_eq!(approved, anyone_approves && !assessment.objects());
    }

    #[test]
    fn a_policy_never_approves_what_no_policy_would(review in reviews(), matches in matches(), needed in 1..3usize) {
        let policy = Policy { approvals: needed, ..Policy::default() };
        let facts = Facts { policy: Some(policy), ..Facts::default() };
        let under_policy = assess_under(&review, &facts, matches);
        let without = assess_with(&review, matches);
        let has_enough = without.approvers().count() >= needed;
        prop_assert_eq!(under_policy.is_approved(), without.is_approved() && has_enough);
    }

    #[test]
    fn a_forged_record_neither_approves_nor_lifts_a_veto(
        review in reviews(),
        matches in matches(),
        forger in prop::sample::select(&["ana", "bo", "eve"][..]),
        verdict in prop::sample::select(&[Approve, Comment, Veto][..]),
        change in prop::sample::select(&CHANGES[..]),
    ) {
        let facts = signed(&review, |_| true);
        let mut forged = review.clone();
        let mut record = super::tests::review(&[(forger, verdict, change)]).submissions.remove(0);
        record.id = submission_id(100);
        record.supersedes = review.submissions.iter().map(|earlier| earlier.id).collect();
        forged.submissions.push(record);
        for index in 0..review.submissions.len() {
            dismiss(&mut forged, index);
            forged.dismissals.last_mut().unwrap().id = ChangeId(submission_id(200 + index).0);
        }
        let before = assess_under(&review, &facts, matches);
        let after = assess_under(&forged, &facts, matches);
        prop_assert!(after.objects() || !before.objects());
        if verdict == Veto {
            prop_assert!(!after.is_approved());
        } else {
            prop_assert_eq!(after.is_approved(), before.is_approved());
        }
    }
}
