//! Which files a view has, and their content. The other folders build on this.

pub(super) mod content;
pub(super) mod filter;
pub(super) mod generated;
pub(super) mod list;
pub(super) mod named_lines;
pub(super) mod order;
