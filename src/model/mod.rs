//! Records, and the pure fold from records to a review. No I/O and no clock.

mod approval;
mod body;
mod catalogue;
mod changeset;
mod check;
mod commits;
mod delivery;
mod entry;
mod fold;
mod footprint;
mod guide;
mod id;
mod oid;
mod path;
mod record;
mod scope;
mod source;
mod submissions;
#[cfg(test)]
mod tests;
mod thread;

pub use approval::{Assessment, Blocker, Match, ReviewerState, Stance, assess};
pub use body::{Body, clean_name, count, decode_input, parse_json, parse_lines, shorten};
pub use catalogue::{Catalogue, Catalogued, Stage, State};
pub use changeset::{Changeset, FileChange, FileStatus};
pub use check::{CheckRecord, quote_command};
pub use commits::{CommitSummary, Series, Step};
pub use delivery::{
    Account, Delivered, Item, NextEvent, Pending, count_owed, has_undelivered, is_set_aside,
};
pub use entry::{Entry, Mode};
pub use fold::{Damaged, Records, Review, Snapshot, fold};
pub use footprint::Footprint;
pub use guide::{Guide, GuideIndex, GuidePlace, GuideSection};
pub use id::{
    ChangeId, CheckId, CheckoutId, IdQuery, MessageId, ProjectId, ReviewId, RoundId, SnapshotId,
    SubmissionId,
};
pub use oid::Oid;
pub use path::RepoPath;
pub use record::*;
pub use scope::RoundScope;
pub use source::{Kind, Revision, Source, WorkMark, short_ref};
pub use submissions::{latest_submissions, reviewers, standing_vetoes};
pub use thread::{Act, Message, Thread};
