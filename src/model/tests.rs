//! Properties of the fold and of paths, with no repository.

use proptest::{prelude::*, test_runner::RngSeed};
use uuid::Uuid;

use super::*;

pub(super) fn stamp(clock: u64, who: u8) -> Stamp {
    let role = if who == 0 { Role::Agent } else { Role::Human };
    Stamp {
        clock,
        author: Author { name: who.to_string(), email: who.to_string(), role, agent: None },
        time: Default::default(),
    }
}

/// What a record does, its clock, its author, and which earlier record it refers to.
type Step = (u8, u64, u8, usize);

pub(super) fn records(steps: &[(usize, Step)]) -> Records {
    let id = ReviewId(Uuid::nil());
    let snapshot = SnapshotId(Uuid::nil());
    let source = Source::FileSelection { paths: Vec::new() };
    let home = CheckoutId(Uuid::nil());
    let mut records = Records::new(ReviewRecord {
        format: FORMAT,
        id,
        name: String::new(),
        source,
        home,
        stamp: stamp(0, 0),
    });
    for &(number, (kind, clock, who, earlier)) in steps {
        let own = Uuid::from_u128(number as u128);
        let other = Uuid::from_u128((earlier % (number + 1)) as u128);
        let stamp = stamp(clock, who);
        let body = number.to_string();
        let round = 1;
        let sent = Sent::Now;
        let message = MessageId(other);
        let mut change = |change| {
            records.changes.push(ChangeRecord {
                id: ChangeId(own),
                round,
                change,
                stamp: stamp.clone(),
            })
        };
        match kind {
            0 => change(Change::Rename { name: body }),
            1 => change(Change::Edit { message, body }),
            2 => change(Change::Delete { message }),
            3 => change(Change::Resolve {
                comment: message,
                seen: Vec::new(),
                supersedes: Vec::new(),
            }),
            4 => change(Change::Reopen { comment: message }),
            5 => records.replies.push(ReplyRecord {
                id: MessageId(own),
                comment: message,
                round,
                body,
                sent,
                answers: vec![message],
                stamp,
            }),
            6..9 => {
                let target = Target::Review;
                let critique_type = CritiqueType::FixRequired;
                records.comments.push(CommentRecord {
                    context: Default::default(),
                    id: MessageId(own),
                    round,
                    snapshot,
                    target,
                    critique_type,
                    body,
                    sent,
                    stamp,
                });
            }
            _ => records.submissions.push(SubmissionRecord {
                id: SubmissionId(own),
                review: id,
                round,
                verdict: [Verdict::Approve, Verdict::Comment, Verdict::RequestChanges]
                    [usize::from(kind % 3)],
                snapshot,
                tree: Oid::from_bytes(&[1; 20]).unwrap(),
                files: Default::default(),
                published: Vec::new(),
                summary: None,
                edits: None,
                supersedes: vec![SubmissionId(other)],
                stamp,
            }),
        }
    }
    records
}

fn steps() -> impl Strategy<Value = Vec<(usize, Step)>> {
    prop::collection::vec((0..12u8, 1..6u64, 0..3u8, 0..40usize), 0..40)
        .prop_map(|steps| steps.into_iter().enumerate().collect())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_order_of_arrival_does_not_matter((steps, shuffled) in steps().prop_flat_map(|steps| (Just(steps.clone()), Just(steps).prop_shuffle()))) {
        prop_assert_eq!(format!("{:?}", fold(&records(&steps))), format!("{:?}", fold(&records(&shuffled))));
    }

    #[test]
    fn every_message_from_a_person_is_delivered_exactly_once(steps in steps()) {
        let review = fold(&records(&steps));
        let mut handed = Delivered::default();
        let mut delivered = Vec::new();
        while let Some(event) = Undelivered::of(&review, &handed).next_event(&assess(&review, &Facts::default(), |_| Match::Different)) {
            if let Pending::Question(_, message) | Pending::Remark(_, message) = event.pending {
                delivered.push(message.id);
            }
            prop_assert!(event.delivers.iter().any(|id| !handed.handed.contains(id)));
            handed.handed.extend(event.delivers);
        }
        let mut unanswered: Vec<_> = review.threads.iter().flat_map(Thread::messages_from_people).filter(|message| !message.answered).collect();
        unanswered.sort_by_key(|message| (message.stamp.clock, message.id));
        prop_assert_eq!(delivered, unanswered.iter().map(|message| message.id).collect::<Vec<_>>());
    }

    #[test]
    fn a_path_comes_back_from_its_text(bytes in prop::collection::vec(prop::sample::select(b"a\"\\/351\xe9\xc3\xa9".to_vec()), 0..9)) {
        let path = RepoPath::from_bytes(bytes);
        prop_assert_eq!(RepoPath::from(path.to_string()), path);
    }
}
