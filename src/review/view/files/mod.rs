//! Which files a view has, and their content. The other folders build on this.

pub(super) mod content;
pub(super) mod filter;
pub(super) mod list;
