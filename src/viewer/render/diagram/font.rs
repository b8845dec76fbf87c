//! The font of a diagram, and how wide a text is in it.
//!
//! The server lays a diagram out, and cannot ask the browser how wide a label will be. merman's own
//! estimate is a fifth too narrow for lower case, so labels ran out of their boxes. Every system has
//! Arial or a font with the same widths, so diagrams are set in that, and measured by its widths.

use merman::svg::{
    DeterministicTextMeasurer, MeasurementProfileId, TextMeasurementPolicy, TextMeasurementProfile,
    TextMeasurementProfileIdentity, TextStyle,
};

pub(super) const FAMILY: &str = "Arial, Liberation Sans, Helvetica, sans-serif";

/// The widths of the characters from the space to `~`, in hundredths of the font's size.
const ASCII_WIDTHS: [u8; 95] = [
    28, 28, 35, 56, 56, 89, 67, 19, 33, 33, 39, 58, 28, 33, 28, 28, 56, 56, 56, 56, 56, 56, 56, 56,
    56, 56, 28, 28, 58, 58, 58, 56, 102, 67, 67, 72, 72, 67, 61, 78, 72, 28, 50, 67, 56, 83, 72,
    78, 67, 78, 72, 67, 61, 72, 67, 94, 67, 67, 61, 28, 28, 28, 47, 56, 33, 56, 56, 50, 56, 56, 28,
    56, 56, 22, 22, 50, 22, 83, 56, 56, 56, 56, 33, 50, 28, 56, 50, 72, 50, 50, 50, 33, 26, 33, 58,
];
/// Bold text is about this much wider.
const BOLD: f64 = 1.1;

/// Has merman measure all text with [`width`].
pub(super) fn measurement() -> TextMeasurementPolicy {
    let name = MeasurementProfileId::new("arial").expect("the name is not empty");
    let identity = TextMeasurementProfileIdentity::new(name, "1").expect("nor is the version");
    let measurer = DeterministicTextMeasurer::default().with_width_callback(width);
    TextMeasurementPolicy::uniform(TextMeasurementProfile::new(identity, measurer))
}

/// In pixels.
fn width(text: &str, style: &TextStyle) -> f64 {
    let is_bold = matches!(style.font_weight.as_deref(), Some("bold" | "bolder" | "600" | "700"));
    let hundredths: f64 = text.chars().map(|letter| f64::from(letter_width(letter))).sum();
    hundredths / 100.0 * style.font_size * if is_bold { BOLD } else { 1.0 }
}

/// Outside ASCII it is an estimate, which errs on the wide side.
fn letter_width(letter: char) -> u8 {
    match letter {
        ' '..='~' => ASCII_WIDTHS[letter as usize - usize::from(b' ')],
        // Accents and selectors, which add to the character before them.
        '\u{300}'..='\u{36f}' | '\u{fe00}'..='\u{fe0f}' => 0,
        // Emoji.
        '\u{2600}'..='\u{27bf}' | '\u{1f000}'.. => 125,
        // Dashes, arrows, and the scripts of East Asia.
        '\u{2014}'.. => 100,
        _ => 62,
    }
}
