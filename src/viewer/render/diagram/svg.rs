//! Drawing one diagram with merman, and making the result fit to be an `<img>` on our page.

use std::sync::LazyLock;

use chrono::Utc;
use merman::{
    Engine, OperationControl, ParseDiagnosticSpanKind, ParseOptions, RenderError, RenderOutput,
    RenderRequest, Renderer, SvgEnvironment, SvgRequest, runtime::RuntimePolicy,
};
use regex::Regex;
use roxmltree::Document;

use super::{font, theme};
use crate::{model::shorten, viewer::render::code::spell_out};

const UNKNOWN_KIND: &str =
    "only flowcharts and sequence, class, state, ER, Gantt and pie diagrams are drawn";
/// The space around a diagram, in pixels.
const MARGIN: f64 = 8.0;

/// Added to merman's styles. Where the reader's font is wider after all, a label runs over its box
/// and is not cut off. A Gantt chart's grid, and the line under a static member of a class, would be
/// black in any theme.
const STYLE: &str = "foreignObject{overflow:visible}\
    .tick line{stroke:#8886}\
    .label{text-decoration-color:#888!important}";

/// What merman leaves in some labels in place of a character code.
const UNREAD_CODE: &str = "\u{fb02}°";

/// As in `R&D`, which is one node to Mermaid. With the semicolon it is an entity, as in `a&lt;`.
static NAME_WITH_AMPERSAND: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\w+&\w+;?").expect("the pattern is valid"));

/// What Mermaid draws and merman, as it is built here, does not. Each has its name for the reader.
static MISSING_FEATURES: LazyLock<[(Regex, &str); 3]> = LazyLock::new(|| {
    let features = [
        (r"\$\$.+\$\$", "a formula"),
        (r"(?i)<img\b|@\{[^}]*\bimg\s*:", "an image"),
        (r"@\{[^}]*\bicon\s*:", "an icon"),
    ];
    features.map(|(pattern, name)| (Regex::new(pattern).expect("the pattern is valid"), name))
});

/// Draws a diagram in this process. The error says why it cannot be.
pub fn draw_here(source: &str, theme: &str) -> Result<String, String> {
    // A character that reverses the text after it could make a label say something else.
    let source = spell_out(&source.replace("\r\n", "\n"));
    if let Some((_, name)) = MISSING_FEATURES.iter().find(|(used, _)| used.is_match(&source)) {
        return Err(format!("it has {name} in it, which would be missing"));
    }
    // People choose colours for dark text on white. The dark theme's text would be lost on them.
    let is_dark = theme == "dark" && !theme::sets_colours(&source);
    let is_on_white = theme == "dark" && !is_dark;

    // A Gantt chart marks today, and starts there if it names no date.
    let clock =
        RuntimePolicy::deterministic().with_fixed_unix_millis(Utc::now().timestamp_millis());
    let engine =
        Engine::new().with_site_config(theme::settings(is_dark)).with_runtime_policy(clock);
    let renderer = Renderer::new().with_engine(engine).with_parse_options(ParseOptions::strict());
    let environment =
        SvgEnvironment::deterministic().with_text_measurement_policy(font::measurement());
    let options = SvgRequest { environment, ..SvgRequest::default() };
    match renderer.render(RenderRequest::svg(&source, OperationControl::new(), options)) {
        Ok(RenderOutput::Svg(Some(picture))) => {
            // A browser shows nothing at all of an image that is not well-formed.
            let picture = Document::parse(picture.svg())
                .map_err(|_| "a label has HTML that cannot be drawn")?;
            check_labels(&picture, &source)?;
            as_image(&picture, is_on_white)
        }
        Ok(_) => Err(UNKNOWN_KIND.to_owned()),
        Err(error) => Err(reason(&error, &source)),
    }
}

/// Says what is wrong in the writer's terms. merman's own words name its grammar and its features.
fn reason(error: &RenderError, source: &str) -> String {
    let details = match error {
        RenderError::NoDiagram => return UNKNOWN_KIND.to_owned(),
        RenderError::ResourceLimitExceeded(_) => return "it is too large".to_owned(),
        RenderError::Parse(mistake) => mistake.terminal_diagnostic_details(),
        other => return other.to_string(),
    };
    if details.code.ends_with("no_diagram_detected")
        || details.code.ends_with("unsupported_diagram")
    {
        return UNKNOWN_KIND.to_owned();
    }
    // Where merman does not know the place, it names the end of the source.
    let span =
        details.span.filter(|_| details.span_kind != Some(ParseDiagnosticSpanKind::Fallback));
    let Some(before) = span.and_then(|span| source.get(..span.start)) else {
        let message = error.to_string();
        // It starts with merman's name for the kind of diagram, in brackets.
        return message.split_once("): ").map_or(&*message, |(_, cause)| cause).to_owned();
    };
    // A mistake at the very end is in the last line that has any text.
    let index = before.matches('\n').count().min(source.trim_end().matches('\n').count());
    let line = source.lines().nth(index).unwrap_or_default().trim();
    format!("its line {} is not understood: {}", index + 1, shorten(line, 120))
}

/// Looks for the two mistakes that merman is known to make without an error.
fn check_labels(picture: &Document, source: &str) -> Result<(), String> {
    let nodes = picture.descendants().filter(|node| node.is_text());
    let labels = String::from_iter(nodes.filter_map(|node| node.text()));
    if labels.contains(UNREAD_CODE) {
        return Err("a character code in a label, such as #35;, cannot be drawn".to_owned());
    }
    let kind = picture.root_element().attribute("aria-roledescription").unwrap_or_default();
    if !kind.starts_with("flowchart") {
        return Ok(());
    }
    let is_drawn = |line: &&str| !line.starts_with("%%") && !line.starts_with("click ");
    for line in source.lines().map(str::trim).filter(is_drawn) {
        let mut names = NAME_WITH_AMPERSAND.find_iter(line).map(|name| name.as_str());
        if let Some(name) = names.find(|name| !name.ends_with(';') && !labels.contains(name)) {
            return Err(format!("{name} would become two nodes"));
        }
    }
    Ok(())
}

/// Gives the picture a size, a margin and a background. merman makes it for use within a page, as
/// wide as whatever holds it, and an `<img>` of that would have no size of its own.
fn as_image(picture: &Document, is_on_white: bool) -> Result<String, String> {
    let root = picture.root_element();
    let view_box = root.attribute("viewBox").unwrap_or_default().split(' ');
    let numbers = Vec::from_iter(view_box.filter_map(|number| number.parse::<f64>().ok()));
    let (&[x, y, width, height], Some(first), Some(last)) =
        (&numbers[..], root.first_child(), root.last_child())
    else {
        return Err("it is empty".to_owned());
    };
    let x = x - MARGIN;
    let y = y - MARGIN;
    let width = (width + 2.0 * MARGIN).ceil();
    let height = (height + 2.0 * MARGIN).ceil();
    // merman's styles apply only within the element of this id.
    let id = root.attribute("id").unwrap_or_default();
    let background = if is_on_white { "white" } else { "transparent" };
    let content = &picture.input_text()[first.range().start..last.range().end];
    Ok(format!(
        r#"<svg id="{id}" xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{width}" height="{height}" viewBox="{x} {y} {width} {height}" style="background:{background}">{content}<style>{STYLE}</style></svg>"#
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_cannot_be_drawn_faithfully_is_refused_with_its_reason() {
        let cases = [
            ("mindmap\n  root\n    leaf\n", UNKNOWN_KIND),
            ("no such diagram\n", UNKNOWN_KIND),
            ("", UNKNOWN_KIND),
            ("flowchart LR\n  A[\"$$x^2$$\"]\n", "a formula"),
            ("flowchart LR\n  A[\"<img src='a.png'>\"]\n", "an image"),
            ("flowchart LR\n  A@{ img: \"a.png\" }\n", "an image"),
            ("flowchart LR\n  A@{ icon: \"fa:user\" }\n", "an icon"),
            ("flowchart LR\n  A[f(x)] --> B\n  B --> C\n", "quote it"),
            ("flowchart LR\n  R&D --> Launch\n", "R&D would become two nodes"),
            ("flowchart LR\n  cli/mod.rs --> B\n", "line 2 is not understood"),
            ("erDiagram\n  A ||--o{ B : \"#35; of\"\n", "a character code"),
            ("erDiagram\n  A ||--o{ B : \"List<User>\"\n", "HTML"),
            (
                "---\ntitle: T\n---\nflowchart LR\n  %% Größe\n  A --> B\n  B -> C\n  C --> D\n",
                "its line 7 is not understood: B -> C",
            ),
            ("sequenceDiagram\n  A->>B: Hi\n  A=>B: Ho\n", "line 3 is not understood: A=>B: Ho"),
        ];
        for (source, expected) in cases {
            let reason = draw_here(source, "light").expect_err(source);
            assert!(reason.contains(expected), "{source}: {reason}");
        }
    }

    #[test]
    fn a_diagram_cannot_choose_its_theme_or_hide_characters() {
        let plain = "flowchart LR\n  A --> B\n";
        let init = "%%{init: {'theme': 'dark', 'themeCSS': 'path{opacity:0}', 'flowchart': {'theme': 'forest'}}}%%\n";
        assert_eq!(draw_here(&format!("{init}{plain}"), "light"), draw_here(plain, "light"));
        let reversed = draw_here("flowchart LR\n  A[\"a\u{202e}b\"]\n", "light").unwrap();
        assert!(reversed.contains("a⟨U+202E⟩b"));
    }

    #[test]
    fn a_gantt_chart_without_dates_starts_today() {
        let drawn = draw_here(
            "gantt\n  dateFormat HH:mm\n  axisFormat year %Y\n  Build :09:00, 3h\n",
            "light",
        )
        .unwrap();
        assert!(drawn.contains(">year 2") && !drawn.contains("year 1970"));
    }
}
