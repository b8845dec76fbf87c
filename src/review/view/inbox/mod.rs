//! Lists of reviews: those that are under way, and the history.

pub(super) mod ahead;
pub(super) mod history;
pub(super) mod repositories;
pub(super) mod row;
pub(super) mod under_way;
