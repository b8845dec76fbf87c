//! The colours and the spacing of a diagram, in the page's two themes.

use std::sync::LazyLock;

use merman::MermaidConfig;
use regex::Regex;
use serde_json::{Map, Value, json};

use super::font;

/// The settings that a diagram's own `init` or front matter cannot change. The first seven are
/// merman's own choice. With the others, a diagram would not suit the page's theme, or would be set
/// in another font than it was measured in.
const FIXED_SETTINGS: [&str; 13] = [
    "secure",
    "securityLevel",
    "startOnLoad",
    "maxTextSize",
    "suppressErrorRendering",
    "maxEdges",
    "themeCSS",
    "theme",
    "themeVariables",
    "darkMode",
    "look",
    "fontFamily",
    "altFontFamily",
];

/// Mermaid's variables, each group with its light and its dark colour. They follow `10-theme.css`.
const COLOURS: [(&[&str], &str, &str); 11] = [
    (
        &["primaryColor", "mainBkg", "actorBkg", "labelBoxBkgColor", "stateBkg", "rowOdd"],
        "#e9eeff",
        "#1f2947",
    ),
    (
        &["primaryBorderColor", "nodeBorder", "border1", "actorBorder", "labelBoxBorderColor"],
        "#7f93dc",
        "#6f86cf",
    ),
    (&["clusterBkg", "compositeBackground", "altBackground", "rowEven"], "#f6f7f9", "#1c212a"),
    (&["clusterBorder", "actorLineColor"], "#c3cad6", "#465063"),
    (
        &["edgeLabelBackground", "labelBackgroundColor", "pieStrokeColor", "pieOuterStrokeColor"],
        "#ffffff",
        "#161a21",
    ),
    (&["noteBkgColor"], "#fff5d9", "#302713"),
    (&["noteBorderColor"], "#d9bd72", "#7a6430"),
    (&["noteTextColor", "stateLabelColor"], "#1c2330", "#e2e7ef"),
    (&["taskBkgColor", "taskBorderColor"], "#3b5bdb", "#4263e0"),
    (&["critBkgColor"], "#c9303e", "#b0222f"),
    (&["pieSectionTextColor"], "#1c2330", "#1c2330"),
];

/// A pie's slices, in both themes. Mermaid's own are too alike to be told apart in the legend.
const SLICES: [&str; 12] = [
    "#93adff", "#f7b67e", "#6fd694", "#ff9c9f", "#d3a7f5", "#8fd8e2", "#f0dc74", "#b4bdcb",
    "#c5e58a", "#f5b3dd", "#cdb092", "#d5defc",
];

/// A statement with which a diagram colours some of its parts.
static SETS_COLOURS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"(?m)(^|;)\s*((style|classDef|linkStyle)\s.*(fill|color|stroke)\s*:|(rect|box)\s)";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Whether a diagram chooses some colours of its own.
pub(super) fn sets_colours(source: &str) -> bool {
    SETS_COLOURS.is_match(source)
}

/// What Mermaid would be given in `initialize`.
pub(super) fn settings(is_dark: bool) -> MermaidConfig {
    let mut variables = Map::new();
    let mut set = |name: &str, value: &str| variables.insert(name.to_owned(), Value::from(value));
    for (names, light, dark) in COLOURS {
        for name in names {
            set(name, if is_dark { dark } else { light });
        }
    }
    for (index, colour) in SLICES.into_iter().enumerate() {
        set(&format!("pie{}", index + 1), colour);
    }
    set("pieOpacity", "1");
    set("fontFamily", font::FAMILY);
    MermaidConfig::from_value(json!({
        "secure": FIXED_SETTINGS,
        "theme": if is_dark { "dark" } else { "default" },
        "themeVariables": variables,
        "look": "classic",
        "fontFamily": font::FAMILY,
        // Mermaid's defaults make narrow, tall boxes, and a Gantt chart that is wider than the page.
        "flowchart": { "wrappingWidth": 200, "minNodeWidth": 0, "nodeSpacing": 36 },
        "state": { "wrappingWidth": 200, "minNodeWidth": 0 },
        "gantt": { "useWidth": 900, "leftPadding": 120, "fontSize": 13, "sectionFontSize": 13 },
    }))
}
