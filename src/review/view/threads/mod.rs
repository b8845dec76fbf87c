//! The conversation: threads, and what has happened in the review.

pub(super) mod list;
pub(super) mod pictures;
pub(super) mod references;
pub(super) mod thread_view;
pub(super) mod timeline;
