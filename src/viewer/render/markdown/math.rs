//! TeX as MathML.

use std::sync::LazyLock;

use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};
use maud::{Markup, PreEscaped, html};
use regex::{Captures, Regex};

/// The converter recurses, so this also bounds its stack.
const LONGEST: usize = 4000;
const DEEPEST: usize = 40;

static CONVERTER: LazyLock<LatexToMathML> =
    LazyLock::new(|| LatexToMathML::new(MathCoreConfig::default()).expect("it defines no macros"));

/// What would keep some of a formula from being seen: a comment, or a command that draws nothing.
static HIDES_SOMETHING: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(^|[^\\])(\\\\)*%|\\([hv]?phantom|label|newcommand|renewcommand|def)\b";
    Regex::new(pattern).expect("the pattern is valid")
});

/// The converter's own attributes. It escapes any `<` of the formula, so only its tags match.
static STYLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(<\w+[^<>]*?) ?\bstyle="([^"]*)""#).expect("the pattern is valid")
});

/// A formula, or its source with the reason why it is not drawn.
pub(super) fn math(source: &str, display: MathDisplay) -> Markup {
    match convert(source, display) {
        Ok(mathml) => html! {
            span.math.block[display == MathDisplay::Block] { (PreEscaped(mathml)) }
            @if HIDES_SOMETHING.is_match(source) { " " code.source { (source) } }
        },
        Err(reason) => {
            html! { code.source { "$" (source) "$" } " " span.meta { "(" (reason) ")" } }
        }
    }
}

fn convert(source: &str, display: MathDisplay) -> Result<String, String> {
    if source.len() > LONGEST || depth(source) > DEEPEST {
        return Err("This formula is too large to draw".to_owned());
    }
    let converted = CONVERTER.convert_with_local_state(source, display);
    let mathml = converted.map_err(|error| error.error_message())?.mathml;
    Ok(STYLE.replace_all(&mathml, without_style).into_owned())
}

/// Rewrites a match of [`STYLE`]. The page's policy allows no styles, and with a colour or a size a
/// formula could hide text. Only a cell's alignment is kept, as a class.
fn without_style(found: &Captures) -> String {
    let start_of_tag = &found[1];
    let style = &found[2];
    for side in ["left", "right"] {
        if style.contains(&format!("-align: {side}")) {
            return format!(r#"{start_of_tag} class="{side}""#);
        }
    }
    start_of_tag.to_owned()
}

/// How deep its braces are nested.
fn depth(source: &str) -> usize {
    let mut deepest = 0;
    let mut depth = 0_usize;
    for byte in source.bytes() {
        match byte {
            b'{' => depth += 1,
            b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}
