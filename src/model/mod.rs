//! Records, and the pure fold from records to a review. No I/O and no clock.

mod approval;
mod body;
mod catalogue;
mod cell;
mod changeset;
mod check;
mod commits;
mod delivered;
mod delivery;
#[cfg(test)]
mod delivery_tests;
mod dismissal;
mod edits;
mod entry;
mod facts;
mod fold;
mod footprint;
mod forge;
mod guide;
mod id;
mod import;
mod message;
mod next_event;
mod oid;
mod path;
mod picture;
mod policy;
pub mod pull_request;
mod record;
mod retries;
mod review;
mod scope;
mod shortfall;
mod signers;
mod source;
mod submissions;
#[cfg(test)]
mod tests;
mod thread;
mod turn;
mod withdrawal;

pub use approval::{
    Approval, Assessment, Blocker, BlockerKind, Candidate, Cause, CheckResult, CheckState, Doubt,
    GateDecision, Landed, LandingState, Match, NotCountedReason, Refusal, Requirement,
    ReviewerState, Sight, Stance, Veto, assess, check_states, gate,
};
pub use body::{
    Body, clean_name, count, decode_input, parse_json, parse_large_json, parse_lines, shorten,
};
pub use catalogue::{Catalogue, Catalogued, Stage};
pub use cell::{CellPlace, PickedLines};
pub use changeset::{Changeset, FileChange, FileStatus};
pub use check::{CheckRecord, CheckRun, FileCoverage, OutputSharing, quote_command};
pub use commits::{CommitSummary, Series, Step};
pub use delivered::Delivered;
pub use delivery::{Item, Undelivered, Wake, count_owed, is_set_aside};
pub use dismissal::{Dismissal, Dismissed};
pub use entry::{Entry, Mode};
pub use facts::{Facts, PolicyProblem, Signable, Signature, SignedBlobs};
pub use fold::{Records, fold};
pub use footprint::{Footprint, IndexedReview};
pub use forge::{
    CachedAnswer, Conversation, DiffLines, DiffPlace, ForgeComment, ForgeItem, ForgeItemKind,
    ForgeUser, PendingReview, PullRequest, PullRequestState,
};
pub use guide::{Guide, GuideIndex, GuidePlace, GuideSection, split_lines};
pub use id::{
    ChangeId, CheckId, CheckoutId, IdQuery, ImportId, MessageId, ProjectId, ReviewId, RoundId,
    SnapshotId, SubmissionId,
};
pub use import::{ImportHistory, ImportRecord, Imported, ImportedText};
pub use message::{Act, Message, Withdrawal};
pub use next_event::{Pending, has_undelivered};
pub use oid::Oid;
pub use path::{RepoPath, list_paths};
pub use picture::{Picture, PictureName, image_type};
pub use policy::{POLICY_FILE, POLICY_FOLDER, Policy, Rule, SIGNERS_FILE};
pub use record::*;
pub use retries::{Failure, Retry, unmended_failures};
pub use review::{BearsOn, Damaged, Review, Snapshot};
pub use scope::RoundScope;
pub use shortfall::find_shortfall;
pub use signers::{NAMESPACE, Signed, Signers};
pub use source::{BranchReview, Kind, Revision, Source, WorkMark, branch_name, short_ref};
pub use submissions::{Counted, reviewers};
pub use thread::{ACCEPTANCE, Thread};
pub use turn::{State, Turn, answers_to};
