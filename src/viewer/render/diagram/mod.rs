//! Mermaid diagrams, as SVG images.
//!
//! Each is drawn by a process of its own. Laying out a graph can take any time, or panic, and only a
//! process can be ended.

mod font;
mod svg;
mod theme;

use std::{env, process::Command, time::Duration};

use maud::{Markup, html};
use parking_lot::Mutex;

pub use self::svg::draw_here;
use super::{address::query, code::spell_out};
use crate::{
    bounded::{self, Limits},
    error::{ErrorCode, Result},
    model::shorten,
};

/// The hidden command that calls [`draw_here`].
pub const DRAW_COMMAND: &str = "draw-diagram";
/// The source travels in the image's address.
const LONGEST_SOURCE: usize = 20_000;
const LIMITS: Limits = Limits { time: Duration::from_secs(5), output_bytes: 8 << 20 };

/// One diagram at a time, so that a page full of slow ones leaves a core for the rest.
static DRAWING: Mutex<()> = Mutex::new(());

/// The diagram in both themes, of which the page's styles show one, with its source folded away.
pub fn figure(source: &str) -> Markup {
    let can_draw = source.len() <= LONGEST_SOURCE;
    html! {
        figure.diagram {
            @if can_draw {
                // The keyboard can scroll only what can take the focus.
                .canvas tabindex="0" {
                    @for theme in ["light", "dark"] {
                        img class=(theme) alt="Diagram" loading="lazy"
                            src={ "../diagram?" (query(&[("theme", theme), ("source", source)])) };
                    }
                }
            } @else {
                p.problem { "This diagram is not drawn, because it is over " (LONGEST_SOURCE) " bytes." }
            }
            details open[!can_draw] {
                summary { "Source" }
                pre { (spell_out(source)) }
            }
        }
    }
}

/// Draws a diagram in another process. `theme` is `light` or `dark`.
pub fn draw(source: &str, theme: &str) -> Result<Vec<u8>> {
    let not_drawn = |reason: String| {
        ErrorCode::InvalidPayload
            .error(format!("This diagram is not drawn: {reason}"), "Its source is below.")
    };
    if source.len() > LONGEST_SOURCE {
        return Err(not_drawn(format!("it is over {LONGEST_SOURCE} bytes")));
    }
    let mut command =
        Command::new(env::current_exe().map_err(|cause| not_drawn(cause.to_string()))?);
    command.args([DRAW_COMMAND, if theme == "dark" { "dark" } else { "light" }]);
    let _turn = DRAWING.lock();
    bounded::run(command, source.as_bytes(), LIMITS)
        .map_err(|reason| not_drawn(shorten(&reason, 300)))
}
