//! The hidden command that the viewer runs to draw one diagram.

use std::{io, process::ExitCode};

use super::ui::Ui;
use crate::viewer;

/// Reads a diagram's source from the standard input, and prints it as SVG.
pub fn run(ui: &Ui, theme: &str) -> ExitCode {
    let drawn = io::read_to_string(io::stdin()).map_err(|cause| cause.to_string());
    match drawn.and_then(|source| viewer::draw_diagram(&source, theme)) {
        Ok(svg) => ui.finish(ui.bytes(svg.as_bytes())),
        Err(reason) => {
            // The viewer puts this text in the page, so it gets no `error:` label and no hint.
            eprintln!("{reason}");
            ExitCode::FAILURE
        }
    }
}
