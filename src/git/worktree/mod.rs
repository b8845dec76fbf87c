//! The files of a checkout and its index, which are read and never changed.

pub(super) mod attributes;
mod conversion;
mod disk;
mod file_reader;
mod hash_cache;
mod hidden_edits;
mod index_file;
mod jj;
mod spelling;
mod status;

pub use file_reader::{FileReader, OnDisk, Purpose};
pub use jj::refuse_jj_without_git;
pub use spelling::Speller;
pub use status::{Status, StatusEntry};
