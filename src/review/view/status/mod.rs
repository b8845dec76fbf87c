//! How the review stands: its verdicts, checks and notices, and what finishing or sharing would do.

pub(super) mod checklist;
pub(super) mod checks;
pub(super) mod edits;
pub(super) mod finish;
pub(super) mod header;
pub(super) mod notices;
pub(super) mod rounds;
pub(super) mod share;
pub(super) mod verdicts;
