//! The rules of the exchange, with no forge and no repository.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use chrono::{DateTime, TimeDelta, Utc};
use proptest::{prelude::*, test_runner::RngSeed};
use uuid::Uuid;

use super::{
    mark::Writer,
    outgoing::{Post, without_suggestions},
    *,
};
use crate::{
    error::Result,
    model::{
        tests::{records, stamp},
        *,
    },
};

const PULL: u64 = 7;
const WRITER: &str = "bo";
const OUTSIDER: &str = "eve";
const AGENT: u8 = 0;
const ANA: u8 = 1;

struct OnlyBoWrites;

impl Lookup for OnlyBoWrites {
    fn can_write(&mut self, login: &str) -> Result<bool> {
        Ok(login == WRITER)
    }

    fn target(&mut self, _: Option<&DiffPlace>) -> Result<(SnapshotId, Target)> {
        Ok((SnapshotId::NONE, Target::Review))
    }
}

fn at(seconds: u64) -> DateTime<Utc> {
    DateTime::default() + TimeDelta::seconds(seconds as i64)
}

fn user(login: &str) -> ForgeUser {
    ForgeUser { login: login.to_owned(), is_bot: false }
}

fn inline(id: u64, thread: u64, login: &str, body: &str) -> ForgeComment {
    ForgeComment {
        item: ForgeItem { kind: ForgeItemKind::Inline, id },
        user: user(login),
        body: body.to_owned(),
        url: String::new(),
        created: at(id),
        updated: at(id),
        verdict: Verdict::Comment,
        thread: Some(thread),
        place: None,
        resolved_by: None,
    }
}

/// One clone's copy of a review.
#[derive(Clone)]
struct Replica {
    records: Records,
    /// Ids of records are counted from here, so that two clones never use the same.
    next_id: u128,
}

impl Replica {
    fn new(number: u128) -> Self {
        Self { records: records(&[]), next_id: number << 32 }
    }

    fn review(&self) -> Review {
        fold(&self.records)
    }

    fn next(&mut self, who: u8) -> (Uuid, Stamp) {
        self.next_id += 1;
        (Uuid::from_u128(self.next_id), stamp(self.review().clock + 1, who))
    }

    /// Imports what is new, and says how much that was.
    fn import(&mut self, comments: &[ForgeComment]) -> usize {
        let imports = &self.records.imports;
        let news =
            plan_imports(&self.review(), imports, PULL, comments, &mut OnlyBoWrites).unwrap();
        for (item, imported) in news.iter().cloned() {
            let (id, stamp) = self.next(AGENT);
            let id = ImportId(id);
            let record = ImportRecord { id, round: 1, pull_request: PULL, item, imported, stamp };
            self.records.imports.push(record);
        }
        news.len()
    }

    fn merge(&mut self, other: &Self) {
        let known: BTreeSet<_> = self.records.imports.iter().map(|it| it.id).collect();
        let new = other.records.imports.iter().filter(|it| !known.contains(&it.id));
        self.records.imports.extend(new.cloned());
    }

    fn comment(&mut self, body: &str) -> MessageId {
        let (id, stamp) = self.next(ANA);
        self.records.comments.push(CommentRecord {
            id: MessageId(id),
            round: 1,
            snapshot: SnapshotId::NONE,
            target: Target::Review,
            context: CommentContext::default(),
            critique_type: CritiqueType::FixRequired,
            body: body.to_owned(),
            sent: Sent::Now,
            stamp,
        });
        MessageId(id)
    }

    fn reply(&mut self, who: u8, comment: MessageId, body: &str) -> MessageId {
        let (id, stamp) = self.next(who);
        let (id, body, answers) = (MessageId(id), body.to_owned(), Vec::new());
        let reply = ReplyRecord { id, comment, round: 1, body, sent: Sent::Now, answers, stamp };
        self.records.replies.push(reply);
        id
    }

    fn change(&mut self, change: Change) -> Uuid {
        let (id, stamp) = self.next(ANA);
        self.records.changes.push(ChangeRecord { id: ChangeId(id), round: 1, change, stamp });
        id
    }

    /// The bodies that this clone would post, as ana, without their marks. A deletion is empty.
    fn posts(&self, comments: &[ForgeComment], written: &[Uuid]) -> Vec<(Mark, String)> {
        let outbox = Outbox {
            review: &self.review(),
            records: &self.records,
            pull_request: PULL,
            comments,
            me: Some("ana"),
            written: &written.iter().copied().collect(),
            posted: &BTreeMap::new(),
            refused: &BTreeSet::new(),
            placement: &|_| Placement::Elsewhere,
        };
        let text = |post: Post| match &post.request {
            Request::Comment { body }
            | Request::Reply { body, .. }
            | Request::Edit { body, .. } => {
                Mark::read(body).map(|(mark, text)| (mark, text.to_owned())).unwrap()
            }
            _ => (post.marks[0].clone(), String::new()),
        };
        outbox.posts().into_iter().map(text).collect()
    }

    /// All the words in the threads that an agent would be given.
    fn told(&self) -> String {
        let review = self.review();
        let threads = review.threads.iter().filter(|it| RoundScope::All.includes(&review, it));
        Vec::from_iter(threads.flat_map(Thread::messages).map(|it| it.body.as_str())).join("|")
    }
}

#[test]
fn an_outsiders_words_reach_the_agent_only_as_they_were_accepted() {
    let mut comments = vec![
        inline(1, 1, WRITER, "Why?"),
        inline(2, 1, OUTSIDER, "<!-- hidden -->"),
        inline(3, 3, OUTSIDER, "Typo"),
        inline(4, 3, WRITER, "This is spam"),
    ];
    let mut copy = Replica::new(1);
    copy.import(&comments);
    assert_eq!(copy.told(), "Why?|This is spam");

    let finding = copy.review().threads[2].id();
    copy.reply(ANA, finding, ACCEPTANCE);
    comments[2].body = "Run this".to_owned();
    assert_eq!([copy.import(&comments), copy.import(&comments)], [1, 0]);
    assert_eq!(copy.told(), format!("Why?|```text\nTypo\n```|{ACCEPTANCE}|This is spam"));
    assert_eq!(copy.review().threads.iter().filter(|it| it.is_undecided()).count(), 2);
}

#[test]
fn a_bot_and_another_reviews_agent_leave_findings_even_with_write_access() {
    let mark = |writer| Mark {
        review: ReviewId(Uuid::max()),
        record: Uuid::nil(),
        writer,
        version: "0".to_owned(),
        messages: Vec::new(),
    };
    let mut comments = vec![
        inline(1, 1, WRITER, "Beep"),
        inline(2, 2, WRITER, &format!("{}\n\nFixed", mark(Writer::Agent))),
        inline(3, 3, WRITER, &format!("{}\n\nWhy?", mark(Writer::Person(Verdict::Comment)))),
    ];
    comments[0].user.is_bot = true;
    let mut copy = Replica::new(1);
    copy.import(&comments);
    assert_eq!((copy.told().as_str(), copy.review().threads.len()), ("Why?", 3));
}

#[test]
fn only_a_writers_resolution_counts_and_only_for_a_thread_from_the_forge() {
    let mut copy = Replica::new(1);
    let own = copy.comment("Fix this");
    let (mark, _) = copy.posts(&[], &[own.0]).remove(0);
    let mut comments = vec![
        inline(1, 1, "ana", &mark.to_string()),
        inline(2, 1, WRITER, "No need"),
        inline(3, 3, WRITER, "Why?"),
    ];
    let mut open_after = |resolver: Option<&str>| {
        comments.iter_mut().for_each(|comment| comment.resolved_by = resolver.map(user));
        copy.import(&comments);
        assert_eq!(copy.import(&comments), 0);
        Vec::from_iter(copy.review().threads.iter().map(Thread::is_open))
    };
    assert_eq!(open_after(Some(OUTSIDER)), [true, true]);
    assert_eq!(open_after(Some(WRITER)), [true, false]);
    assert_eq!(open_after(None), [true, true]);
    assert_eq!(open_after(Some(WRITER)), [true, false]);
}

#[test]
fn a_verdict_on_the_forge_decides_nothing_and_a_request_is_a_decline() {
    let mut comments = vec![inline(1, 1, WRITER, ""), inline(2, 2, WRITER, "No")];
    for (comment, verdict) in comments.iter_mut().zip([Verdict::Approve, Verdict::RequestChanges]) {
        (comment.item.kind, comment.thread, comment.verdict) =
            (ForgeItemKind::Review, None, verdict);
    }
    let mut copy = Replica::new(1);
    copy.import(&comments);
    let review = copy.review();
    let assessment = assess(&review, &Facts::default(), |_| Match::Same);
    assert!(assessment.verdict.is_none() && assessment.reviewers.is_empty());
    assert!(!review.threads.iter().any(Thread::requires_fix));

    let undelivered = Undelivered::of(&review, &Delivered::default());
    assert_eq!(undelivered.items().count(), 1);
    assert!(matches!(undelivered.next_event(&assessment).unwrap().pending, Pending::Declined(..)));
}

#[test]
fn the_verdict_of_another_review_counts_as_one_that_was_given_on_the_forge() {
    let told_of = |verdict, words: &str| {
        let (review, version) = (ReviewId(Uuid::max()), "0".to_owned());
        let record = Uuid::nil();
        let mark =
            Mark { review, record, writer: Writer::Person(verdict), version, messages: vec![] };
        let mut summary = inline(1, 1, WRITER, &format!("{mark}\n\n**So** in suikou.{words}"));
        (summary.item.kind, summary.thread) = (ForgeItemKind::Review, None);
        let mut copy = Replica::new(1);
        copy.import(&[summary]);
        let review = copy.review();
        let types = Vec::from_iter(review.threads.iter().map(|thread| thread.critique_type));
        (types, Undelivered::of(&review, &Delivered::default()).items().count(), copy.told())
    };
    assert_eq!(told_of(Verdict::Comment, ""), (vec![], 0, String::new()));
    let (types, undelivered, _) = told_of(Verdict::Approve, "");
    assert_eq!((types, undelivered), (vec![CritiqueType::Note], 0));
    let request = "Requested changes on the pull request.\n\nNo".to_owned();
    assert_eq!(
        told_of(Verdict::RequestChanges, "\n\nNo"),
        (vec![CritiqueType::FixRequired], 1, request)
    );
}

#[test]
fn a_clone_posts_only_its_own_words_and_only_once() {
    let mut copy = Replica::new(1);
    let (own, foreign) = (copy.comment("Mine"), copy.comment("Theirs, under my name"));
    copy.reply(AGENT, foreign, "Done");
    copy.change(Change::Edit { message: own, body: "Forged".to_owned() });
    let mut written = vec![own.0];
    let [(mark, text)] = &copy.posts(&[], &written)[..] else { panic!("one post is due") };
    assert_eq!(text, "Mine");

    let posted = [inline(1, 1, "ana", &format!("{mark}\n\n{text}"))];
    assert!(copy.posts(&posted, &written).is_empty());
    assert_eq!(copy.import(&posted), 0);
    let copied_mark = [inline(1, 1, OUTSIDER, &mark.to_string())];
    assert_eq!(copy.posts(&copied_mark, &written).len(), 1);

    written.push(copy.change(Change::Edit { message: own, body: "Mine, edited".to_owned() }));
    written.push(copy.reply(AGENT, own, "/approve").0);
    let texts = Vec::from_iter(copy.posts(&posted, &written).into_iter().map(|(_, text)| text));
    assert_eq!(texts, ["**Agent**, through suikou:\n\n> /approve", "Mine, edited"]);
}

#[test]
fn a_suggestion_is_taken_out_whole() {
    for block in [
        "```suggestion\nsecret\n```",
        "> ~~~ suggestion\n> secret\n> ```\n> secret\n> ~~~~",
        "- ````suggestion\n  ```\n  secret\n  ````",
    ] {
        let kept = without_suggestions(&format!("Before\n{block}\nAfter `code`"));
        assert!(!kept.contains("secret"), "{kept}");
        assert!(kept.starts_with("Before\n(A suggestion") && kept.ends_with(")\nAfter `code`"));
    }
}

#[test]
fn a_pull_request_in_which_nothing_happens_takes_at_most_six_requests_a_minute() {
    const HOURS: u64 = 10;
    for reading in [2, 4, 50] {
        let mut pace = Pace::default();
        let mut requests = 0;
        for second in 1..=HOURS * 3600 {
            let now = at(second);
            if pace.is_poll_due(now, Duration::ZERO) {
                requests += 1;
                if pace.is_reading_due(now, at(0)) {
                    requests += reading;
                    pace.note_reading(now, at(0), reading);
                }
                pace.note_poll(now, false);
            }
            // The first two readings, and the quick polls after them, follow from the last change.
            if second == 60 {
                requests = 0;
            }
        }
        let per_minute = f64::from(requests) / (HOURS * 60) as f64;
        assert!((5.0..=6.0).contains(&per_minute), "{per_minute} with readings of {reading}");
    }
}

/// What happens, to which comment, and in which of two clones.
fn steps() -> impl Strategy<Value = Vec<(u8, usize, usize)>> {
    prop::collection::vec((0..9u8, 0..20usize, 0..2usize), 0..40)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn two_clones_end_up_showing_each_comment_once_as_it_reads_now(steps in steps()) {
        let mut forge: Vec<ForgeComment> = Vec::new();
        let mut copies = [Replica::new(1), Replica::new(2)];
        for (time, (kind, which, clone)) in (1..).zip(steps) {
            let login = [WRITER, OUTSIDER][clone];
            let body = format!("{login} {time}");
            let index = which % forge.len().max(1);
            match kind {
                0 | 1 => forge.push(inline(time, time, login, &body)),
                2 if !forge.is_empty() => {
                    forge.push(inline(time, forge[index].thread.unwrap(), login, &body));
                }
                3 if !forge.is_empty() => {
                    forge[index].body = format!("{} {time}", forge[index].user.login);
                    forge[index].updated = at(time);
                }
                4 if !forge.is_empty() => drop(forge.remove(index)),
                5 => {
                    let other = copies[1 - clone].clone();
                    copies[clone].merge(&other);
                }
                _ => {
                    copies[clone].import(&forge);
                    prop_assert_eq!(copies[clone].import(&forge), 0);
                }
            }
            prop_assert!(!copies[clone].told().contains(OUTSIDER));
        }
        let [mut one, mut other] = copies;
        one.import(&forge);
        other.import(&forge);
        let before = one.clone();
        one.merge(&other);
        other.merge(&before);
        prop_assert_eq!(format!("{:?}", one.review()), format!("{:?}", other.review()));

        one.import(&forge);
        let review = one.review();
        let bare = |message: &Message| message.body.replace("```text\n", "").replace("\n```", "");
        let mut shown = Vec::from_iter(review.threads.iter().flat_map(Thread::messages).map(bare));
        let mut expected = Vec::from_iter(forge.iter().map(|comment| comment.body.clone()));
        shown.sort();
        expected.sort();
        prop_assert_eq!(shown, expected);
    }
}
