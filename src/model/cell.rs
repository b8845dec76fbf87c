//! Places in a Jupyter notebook, as its author and its reader name them: by cell.

use std::{fmt, ops::RangeInclusive};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Some lines of a notebook's cell, one of its outputs, or with neither, the whole cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CellPlace {
    /// The first cell is 1, and cells of every type count.
    pub number: u32,
    /// Lines of the cell's own text. Both ends count, and the first line is 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start_line: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end_line: Option<u32>,
    /// The first output is 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output: Option<u32>,
}

impl CellPlace {
    /// The whole of the cell that has this index, counted from 0.
    pub fn of_cell(index: usize) -> Self {
        Self { number: index as u32 + 1, start_line: None, end_line: None, output: None }
    }

    /// These lines of the same cell.
    pub fn with_lines(self, start: u32, end: u32) -> Self {
        Self { start_line: Some(start), end_line: Some(end), output: None, ..self }
    }

    /// The same cell's output that has this index, counted from 0.
    pub fn with_output(self, index: usize) -> Self {
        Self { start_line: None, end_line: None, output: Some(index as u32 + 1), ..self }
    }

    /// Its first and last line, if it is on lines.
    pub fn lines(self) -> Option<(u32, u32)> {
        self.start_line.map(|start| (start, self.end_line.unwrap_or(start)))
    }

    /// Whether this has any of `other`. A whole cell has all its lines, but lines are not the cell.
    pub fn covers_part_of(self, other: Self) -> bool {
        let shares_lines = match (self.lines(), other.lines()) {
            (Some(own), Some(other)) => own.0 <= other.1 && other.0 <= own.1,
            (own, _) => own.is_none(),
        };
        self.number == other.number && self.output == other.output && shares_lines
    }
}

impl fmt::Display for CellPlace {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "cell {}", self.number)?;
        match (self.lines(), self.output) {
            (Some((start, end)), _) if start == end => write!(out, ", line {start}"),
            (Some((start, end)), _) => write!(out, ", lines {start}–{end}"),
            (None, Some(output)) => write!(out, ", output {output}"),
            (None, None) => Ok(()),
        }
    }
}

/// The lines of a file that someone wants to comment on.
#[derive(Clone, Debug)]
pub struct PickedLines {
    pub range: RangeInclusive<u32>,
    /// In a notebook, what is meant within them. One line of the file may hold a whole cell, or all.
    pub cell: Option<CellPlace>,
}

impl From<RangeInclusive<u32>> for PickedLines {
    fn from(range: RangeInclusive<u32>) -> Self {
        Self { range, cell: None }
    }
}
