//! How the reviewer likes diffs drawn.

use super::rows::Layout;
use crate::diff::Whitespace;

/// The display settings. They are kept in a cookie, so that the first paint is already right.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub layout: Layout,
    pub long_lines: LongLines,
    pub whitespace: Whitespace,
    pub theme: Theme,
    /// Whether every changed line is shown alike, whatever is to read.
    pub is_plain: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            layout: Layout::Unified,
            long_lines: LongLines::Wrap,
            whitespace: Whitespace::Compare,
            theme: Theme::System,
            is_plain: false,
        }
    }
}

/// What happens to a line that is wider than the page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LongLines {
    Wrap,
    Scroll,
}

/// The page's colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Theme {
    /// Light or dark, as the system is.
    System,
    Light,
    Dark,
}
