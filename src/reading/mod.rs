//! Which changed lines need to be read, and why the others do not. It reads no file and no clock.
//!
//! [`read`] takes these steps, each of which has its module:
//!
//! 1. `tokens` turns each side of a file into tokens, grouped into *clauses*. Mere layout leaves no
//!    token, so the later steps never see it.
//! 2. `align` pairs old clauses with new ones, and `moves` does that for moved definitions.
//! 3. `edits` finds what differs within each pair. A clause with no partner is one edit. `imports`
//!    pairs the imports, which formatters sort.
//! 4. `repeats` finds the edits that are made in three places or more.
//! 5. `lines` marks the lines of all other edits as to read.
//! 6. `flags` finds what is worth a glance, and makes its lines to read too.
//!
//! Every token is either kept or in an edit. So a poor pairing leaves more to read, and hides nothing.

mod align;
mod change;
mod coverage;
mod edits;
mod evidence;
mod file;
mod flags;
mod imports;
mod lines;
mod moves;
mod occurrence;
mod parallel;
mod repeats;
mod result;
mod scope;
mod test_files;
#[cfg(test)]
mod tests;
mod tokens;

pub use change::read;
pub use coverage::{CoverageReport, parse_coverage};
pub use evidence::{
    AddedLine, RemovedFile, Requests, StepFiles, failed_checks, not_run, removed_files,
};
pub use file::ChangedFile;
pub use flags::{Flag, FlagKind, RemovedName};
pub use result::{FileReading, Place, Reason, Repeat, RepeatKind, Run, Span};
pub use test_files::is_test_path;
pub use tokens::{Language, Mention, Syntax};
