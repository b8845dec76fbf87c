//! The scripts and styles, embedded in the binary as they are written.

use std::sync::LazyLock;

use super::{fingerprint::fingerprint, server::http::Response};

macro_rules! scripts {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("assets/js/", $name)))),*] };
}

const SCRIPTS: &[(&str, &str)] = scripts![
    "anchoring.js",
    "board.js",
    "colours.js",
    "composer.js",
    "composers.js",
    "cursor.js",
    "dom.js",
    "files.js",
    "filter.js",
    "finish.js",
    "keys.js",
    "links.js",
    "live.js",
    "page.js",
    "place.js",
    "poll.js",
    "refresh.js",
    "review.js",
    "search.js",
    "sections.js",
    "server.js",
    "settings.js",
    "threads.js",
    "tree.js",
    "unsent.js",
    "viewport.js",
];

const STYLE: &str = concat!(
    include_str!("assets/css/theme.css"),
    include_str!("assets/css/controls.css"),
    include_str!("assets/css/layout.css"),
    include_str!("assets/css/code.css"),
    include_str!("assets/css/threads.css"),
    include_str!("assets/css/markdown.css"),
    include_str!("assets/css/dialogs.css"),
    include_str!("assets/css/board.css"),
    include_str!("assets/css/narrow.css"),
);

const ICON: &str = include_str!("assets/icon.svg");

/// Part of every address, so that browsers may keep an asset for good.
static VERSION: LazyLock<String> = LazyLock::new(|| fingerprint((SCRIPTS, STYLE, ICON)));

pub fn url(name: &str) -> String {
    format!("/assets/{}/{name}", *VERSION)
}

fn script(name: &str) -> Option<(&'static str, &'static str)> {
    SCRIPTS.iter().copied().find(|(known, _)| *known == name)
}

/// All the modules that `entry` needs, so that they load at once and not one level at a time.
pub fn imports_of(entry: &str) -> Vec<&'static str> {
    let (mut needed, mut queue) = (Vec::new(), Vec::from_iter(script(entry)));
    while let Some((_, source)) = queue.pop() {
        for import in
            source.split("from \"./").skip(1).filter_map(|rest| script(rest.split('"').next()?))
        {
            if !needed.contains(&import.0) {
                needed.push(import.0);
                queue.push(import);
            }
        }
    }
    needed
}

pub fn get(name: &str) -> Option<Response> {
    let (kind, body) = match name {
        "style.css" => ("text/css; charset=utf-8", STYLE),
        "icon.svg" => ("image/svg+xml", ICON),
        _ => ("text/javascript; charset=utf-8", script(name)?.1),
    };
    Some(Response::new(200, kind, body).with("Cache-Control", "max-age=31536000, immutable"))
}
