//! The rule of delivery, over random histories: once the agent has drained its feedback, the last
//! thing that it was told of each message is what the person now sees.

use std::collections::BTreeMap;

use proptest::{prelude::*, test_runner::RngSeed};
use uuid::Uuid;

use super::{
    tests::{records, stamp},
    *,
};

const AGENT: u8 = 0;
const ANA: u8 = 1;

/// How the agent listens.
#[derive(Clone, Copy, Debug)]
enum Loop {
    Wait,
    Events,
}

/// One thing that happens.
#[derive(Clone, Copy, Debug)]
enum Action {
    Comment(Sent, CritiqueType),
    /// The number picks one of the person's messages so far.
    On(usize, OnMessage),
    Submit(Verdict),
    Listen(Loop),
    Export,
    Drain(Loop),
}

/// Something that is done to a message, or in its thread.
#[derive(Clone, Copy, Debug)]
enum OnMessage {
    Reply(Sent),
    Edit,
    Delete,
    Resolve,
    Reopen,
    AgentReply,
}

/// A review, an agent's delivery log, and what that agent believes.
struct History {
    records: Records,
    clock: u64,
    /// The next id, and the next text.
    counter: u128,
    /// Every message from a person, with its thread.
    written: Vec<(MessageId, MessageId)>,
    unpublished: Vec<MessageId>,
    delivered: Delivered,
    /// The last words that were printed for each message. `None` once it is told to be withdrawn.
    told: BTreeMap<MessageId, Option<String>>,
}

impl History {
    fn new() -> Self {
        Self {
            records: records(&[]),
            clock: 0,
            counter: 0,
            written: Vec::new(),
            unpublished: Vec::new(),
            delivered: Delivered::default(),
            told: BTreeMap::new(),
        }
    }

    fn review(&self) -> Review {
        fold(&self.records)
    }

    fn next(&mut self, who: u8) -> (Uuid, String, Stamp) {
        self.counter += 1;
        self.clock += 1;
        (Uuid::from_u128(self.counter), format!("<{}>", self.counter), stamp(self.clock, who))
    }

    fn pick(&self, number: usize) -> Option<(MessageId, MessageId)> {
        self.written.get(number.checked_rem(self.written.len())?).copied()
    }

    fn note_written(&mut self, message: MessageId, thread: MessageId, sent: Sent) {
        self.written.push((message, thread));
        if sent == Sent::Submit {
            self.unpublished.push(message);
        }
    }

    fn comment(&mut self, sent: Sent, critique_type: CritiqueType) -> MessageId {
        let (id, body, stamp) = self.next(ANA);
        let id = MessageId(id);
        self.records.comments.push(CommentRecord {
            id,
            round: 1,
            snapshot: SnapshotId(Uuid::nil()),
            target: Target::Review,
            context: CommentContext::default(),
            critique_type,
            body,
            sent,
            stamp,
        });
        self.note_written(id, id, sent);
        id
    }

    fn reply(&mut self, who: u8, comment: MessageId, sent: Sent, answers: Vec<MessageId>) {
        let (id, body, stamp) = self.next(who);
        let id = MessageId(id);
        self.records.replies.push(ReplyRecord {
            id,
            comment,
            round: 1,
            body,
            sent,
            answers,
            stamp,
        });
        if who != AGENT {
            self.note_written(id, comment, sent);
        }
    }

    fn agent_reply(&mut self, id: MessageId) {
        let review = self.review();
        let thread = review.thread_to_reply_in(id).expect("no reply fails, even after a deletion");
        self.reply(AGENT, thread.id(), Sent::Now, self.delivered.answered_in(thread));
    }

    fn change(&mut self, change: impl FnOnce(String) -> Change) {
        let (id, text, stamp) = self.next(ANA);
        let record = ChangeRecord { id: ChangeId(id), round: 1, change: change(text), stamp };
        self.records.changes.push(record);
    }

    fn edit(&mut self, message: MessageId) {
        self.change(|body| Change::Edit { message, body });
    }

    fn submit(&mut self, verdict: Verdict) -> Uuid {
        let (id, _, stamp) = self.next(ANA);
        let supersedes = self.records.submissions.iter().map(|earlier| earlier.id).collect();
        self.records.submissions.push(SubmissionRecord {
            id: SubmissionId(id),
            review: self.records.review.id,
            round: 1,
            verdict,
            snapshot: SnapshotId(Uuid::nil()),
            tree: Oid::from_bytes(&[1; 20]).unwrap(),
            files: BTreeMap::new(),
            published: std::mem::take(&mut self.unpublished),
            summary: None,
            edits: None,
            supersedes,
            stamp,
        });
        id
    }

    fn apply(&mut self, action: Action) {
        match action {
            Action::Comment(sent, critique_type) => _ = self.comment(sent, critique_type),
            Action::Submit(verdict) => _ = self.submit(verdict),
            Action::Listen(way) => _ = self.listen(way),
            Action::Export => self.export(),
            Action::Drain(way) => self.drain(way),
            Action::On(number, action) => {
                if let Some((message, comment)) = self.pick(number) {
                    self.apply_on(message, comment, action);
                }
            }
        }
    }

    fn apply_on(&mut self, message: MessageId, comment: MessageId, action: OnMessage) {
        match action {
            OnMessage::Reply(sent) => self.reply(ANA, comment, sent, Vec::new()),
            OnMessage::Edit => self.edit(message),
            OnMessage::Delete => self.change(|_| Change::Delete { message }),
            OnMessage::Reopen => self.change(|_| Change::Reopen { comment }),
            OnMessage::Resolve => {
                if let Some(thread) = self.review().thread(comment) {
                    self.change(|_| {
                        thread.resolve(thread.replies.iter().map(|it| it.id).collect())
                    });
                }
            }
            // An agent replies only in a thread that it has been told of.
            OnMessage::AgentReply if self.told.contains_key(&message) => self.agent_reply(comment),
            OnMessage::AgentReply => {}
        }
    }

    fn hear(&mut self, thread: &Thread) {
        let Some(withdrawal) = thread.withdrawal else {
            let messages = thread.messages_from_people();
            return self.told.extend(messages.map(|it| (it.id, Some(it.body.clone()))));
        };
        assert!(!thread.comment.body.contains('<'), "the note repeats a message");
        let before = self.told.insert(withdrawal.message, None);
        assert!(matches!(before, Some(Some(_))), "the agent never had it, or knows it is gone");
    }

    fn export(&mut self) {
        for thread in self.review().threads.iter().filter(|thread| thread.is_owed()) {
            self.hear(thread);
            self.delivered.shown.extend(thread.read_marks());
        }
    }

    /// One call. Returns whether it brought anything.
    fn listen(&mut self, way: Loop) -> bool {
        let review = self.review();
        let undelivered = Undelivered::of(&review, &self.delivered);
        let handed = match way {
            Loop::Wait => self.wait(&review, &undelivered),
            Loop::Events => self.event(&review, &undelivered),
        };
        let Some(handed) = handed else { return false };
        assert!(handed.iter().any(|id| !self.delivered.handed.contains(id)), "nothing was new");
        self.delivered.handed.extend(&handed);
        true
    }

    /// As `wait --brief --questions`.
    fn wait(&mut self, review: &Review, undelivered: &Undelivered) -> Option<Vec<Uuid>> {
        let has_submission = undelivered.submissions().next().is_some();
        let has_question = undelivered.items().any(Item::is_open_question);
        if !has_submission && !has_question && undelivered.corrections().is_none() {
            return None;
        }
        let mut threads: Vec<_> = review.threads.iter().filter(|it| it.is_owed()).collect();
        threads.extend(undelivered.items().flat_map(|item| undelivered.threads_of(item)));
        threads.iter().for_each(|thread| self.hear(thread));
        Some(undelivered.delivered_with(threads.into_iter()))
    }

    fn event(&mut self, review: &Review, undelivered: &Undelivered) -> Option<Vec<Uuid>> {
        let next =
            undelivered.next_event(&assess(review, &Facts::default(), |_| Match::Different))?;
        if let Pending::Withdrawal(note, _) = next.pending {
            self.hear(note);
        }
        next.pending.threads().into_iter().for_each(|thread| self.hear(thread));
        self.delivered.quoted.extend(next.quotes());
        Some(next.delivers)
    }

    fn drain(&mut self, way: Loop) {
        while self.listen(way) {}
        let review = self.review();
        for (id, told) in &self.told {
            assert_eq!(told.as_ref(), review.message(*id).map(|message| &message.body));
        }
    }

    fn has_correction(&self) -> bool {
        Undelivered::of(&self.review(), &self.delivered).corrections().is_some()
    }

    fn is_answered(&self, id: MessageId) -> bool {
        self.review().message(id).unwrap().answered
    }
}

fn way() -> impl Strategy<Value = Loop> {
    prop::sample::select(vec![Loop::Wait, Loop::Events])
}

fn action() -> impl Strategy<Value = Action> {
    use CritiqueType::*;
    let sent = || prop::sample::select(vec![Sent::Submit, Sent::Now, Sent::Ask]);
    let critique_type = prop::sample::select(vec![FixRequired, NeedsAnswer, Note]);
    let verdicts = vec![Verdict::Approve, Verdict::Comment, Verdict::RequestChanges];
    let on_message = prop_oneof![
        3 => sent().prop_map(OnMessage::Reply),
        4 => Just(OnMessage::Edit),
        2 => Just(OnMessage::Delete),
        1 => Just(OnMessage::Resolve),
        1 => Just(OnMessage::Reopen),
        3 => Just(OnMessage::AgentReply),
    ];
    prop_oneof![
        3 => (sent(), critique_type).prop_map(|(sent, kind)| Action::Comment(sent, kind)),
        14 => (0..60usize, on_message).prop_map(|(number, action)| Action::On(number, action)),
        2 => prop::sample::select(verdicts).prop_map(Action::Submit),
        4 => way().prop_map(Action::Listen),
        1 => Just(Action::Export),
        1 => way().prop_map(Action::Drain),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_last_thing_that_the_agent_was_told_is_what_the_person_sees(actions in prop::collection::vec(action(), 0..60), way in way()) {
        let mut history = History::new();
        for action in actions {
            history.apply(action);
        }
        history.drain(way);
        // `wait` holds new remarks back until there is a submission.
        history.submit(Verdict::Comment);
        history.drain(way);
        for message in history.review().threads.iter().flat_map(Thread::messages_from_people) {
            prop_assert!(history.told.contains_key(&message.id), "{} never arrived", message.body);
        }
    }
}

#[test]
fn a_reply_does_not_answer_an_edit_that_its_clone_had_not_seen() {
    let mut history = History::new();
    let id = history.comment(Sent::Ask, CritiqueType::NeedsAnswer);
    history.drain(Loop::Wait);
    history.clock += 5;
    history.agent_reply(id);
    assert!(history.is_answered(id));
    history.clock -= 5;
    history.edit(id);
    assert!(!history.is_answered(id) && history.has_correction());
    history.drain(Loop::Wait);
    history.agent_reply(id);
    assert!(history.is_answered(id) && !history.has_correction());
}

#[test]
fn the_answer_to_an_edited_question_is_an_answer_too() {
    let mut history = History::new();
    let id = history.comment(Sent::Ask, CritiqueType::NeedsAnswer);
    history.agent_reply(id);
    history.edit(id);
    history.agent_reply(id);
    history.agent_reply(id);
    assert_eq!(answers_to(&history.review(), &stamp(0, ANA).author).len(), 2);
}

#[test]
fn a_veto_brings_a_thread_that_the_agent_answered_at_the_same_time() {
    let mut history = History::new();
    let id = history.comment(Sent::Ask, CritiqueType::NeedsAnswer);
    history.drain(Loop::Events);
    history.clock += 5;
    history.agent_reply(id);
    history.clock -= 5;
    history.submit(Verdict::RequestChanges);
    let review = history.review();
    let assessment = assess(&review, &Facts::default(), |_| Match::Different);
    let next = Undelivered::of(&review, &history.delivered).next_event(&assessment).unwrap();
    assert!(matches!(next.pending, Pending::Declined(threads, _) if threads.len() == 1));
}

#[test]
fn a_stored_reply_that_names_no_wording_answers_the_edits_before_it() {
    let mut history = History::new();
    let id = history.comment(Sent::Now, CritiqueType::Note);
    history.edit(id);
    history.submit(Verdict::Comment);
    history.drain(Loop::Wait);
    history.reply(AGENT, id, Sent::Now, vec![id]);
    assert!(history.is_answered(id));
    assert!(!history.listen(Loop::Wait) && !history.listen(Loop::Events));
    history.edit(id);
    assert!(!history.is_answered(id) && history.has_correction());
}

#[test]
fn an_edit_that_the_last_release_kept_from_the_agent_arrives() {
    let mut history = History::new();
    let id = history.comment(Sent::Submit, CritiqueType::FixRequired);
    let submission = history.submit(Verdict::RequestChanges);
    history.delivered.handed.extend([id.0, submission]);
    history.edit(id);
    history.reply(AGENT, id, Sent::Now, vec![id]);
    assert!(history.listen(Loop::Wait));
    assert!(!history.listen(Loop::Wait));
}
