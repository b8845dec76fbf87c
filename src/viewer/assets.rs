//! The scripts and styles, embedded in the binary as they are written.
//!
//! Cargo rebuilds when an embedded file changes, but not when a file is added. A new script comes
//! with an edit to the script that imports it. For any other new file, touch this one; a test fails
//! until then.

use std::{borrow::Cow, sync::LazyLock};

use rust_embed::Embed;

use super::fingerprint::fingerprint;

#[cfg(test)]
mod tests;

/// The ES modules. Files that hold only types are in `assets/types`, which is not embedded.
#[derive(Embed)]
#[folder = "src/viewer/assets/js"]
struct Scripts;

#[derive(Embed)]
#[folder = "src/viewer/assets/css"]
struct Stylesheets;

const ICON: &[u8] = include_bytes!("assets/icon.svg");

/// All the stylesheets as one file. Later rules override earlier ones, so the number at the start
/// of each file's name fixes the order.
static STYLE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut names: Vec<_> = Stylesheets::iter().filter(|name| name.ends_with(".css")).collect();
    names.sort();
    let mut style = Vec::new();
    for name in names {
        let file = Stylesheets::get(&name).expect("a listed file is embedded");
        style.extend_from_slice(&file.data);
    }
    style
});

/// Changes whenever an asset does. It is part of every URL, so browsers may cache an asset for good.
static VERSION: LazyLock<String> = LazyLock::new(|| {
    let scripts: Vec<_> = Scripts::iter().map(|path| (script(&path), path)).collect();
    fingerprint((scripts, &*STYLE, ICON))
});

/// From the viewer's root, the URL of `style.css`, of `icon.svg`, or of a script by its path under `assets/js`.
pub fn url(path: &str) -> String {
    format!("assets/{}/{path}", *VERSION)
}

/// An embedded file, ready to be served.
pub struct Asset {
    pub content_type: &'static str,
    pub bytes: Cow<'static, [u8]>,
}

/// The asset at `path`, as [`url`] takes it.
pub fn get(path: &str) -> Option<Asset> {
    let (content_type, bytes) = match path {
        "style.css" => ("text/css; charset=utf-8", Cow::Borrowed(STYLE.as_slice())),
        "icon.svg" => ("image/svg+xml", Cow::Borrowed(ICON)),
        _ => ("text/javascript; charset=utf-8", script(path)?),
    };
    Some(Asset { content_type, bytes })
}

/// Every module that `entry` needs, directly or not. A page preloads them, or else the browser
/// would find them one level of imports at a time.
pub fn imports_of(entry: &str) -> Vec<String> {
    let mut needed = Vec::new();
    let mut unread = vec![entry.to_owned()];
    while let Some(module) = unread.pop() {
        for import in direct_imports(&module) {
            if !needed.contains(&import) {
                needed.push(import.clone());
                unread.push(import);
            }
        }
    }
    needed
}

fn script(path: &str) -> Option<Cow<'static, [u8]>> {
    // An editor's backup of a script is embedded with the rest of the folder.
    if !path.ends_with(".js") {
        return None;
    }
    Some(Scripts::get(path)?.data)
}

/// The paths of the modules that `module` imports itself.
///
/// This relies on Biome's formatting: a statement starts its line, and strings have double quotes.
/// An `@import` of types is inside a comment, so it is not taken for one.
fn direct_imports(module: &str) -> Vec<String> {
    const STATEMENT_STARTS: [&str; 4] = ["import ", "export * ", "export { ", "} from "];
    let Some(source) = script(module) else {
        return Vec::new();
    };
    let mut imports = Vec::new();
    for line in crate::text::lossy(&source).lines() {
        if STATEMENT_STARTS.iter().any(|start| line.starts_with(start))
            && let Some(specifier) = line.split('"').nth(1)
        {
            imports.push(resolve(module, specifier));
        }
    }
    imports
}

/// The path that a relative `specifier` in `module` stands for.
fn resolve(module: &str, specifier: &str) -> String {
    let mut path: Vec<&str> = module.split('/').collect();
    path.pop();
    for segment in specifier.split('/') {
        match segment {
            "." => {}
            ".." if !path.is_empty() => {
                path.pop();
            }
            name => path.push(name),
        }
    }
    path.join("/")
}
