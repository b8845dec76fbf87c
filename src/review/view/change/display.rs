//! What the project says about showing a file: its `textconv` command and its EditorConfig.

use std::sync::Arc;

use ec4rs::{ConfigParser, Properties, PropertiesSource, property::TabWidth};

use crate::{
    diff::Text,
    error::Result,
    model::{FileChange, RepoPath, Side},
    platform,
    review::view::{files::content::side_bytes, review_view::ReviewView},
    text::Decoding,
};

const EDITORCONFIG: &str = ".editorconfig";
const WIDEST_TAB: usize = 16;

/// One side of a file, as the `textconv` command turns it into text. The error says why it cannot.
pub(super) fn converted_text(
    view: &ReviewView,
    file: &FileChange,
    side: Side,
    textconv: &str,
) -> Result<Arc<Text>, String> {
    let workspace = view.workspace();
    let Some(entry) = file.side(side) else { return Ok(Arc::default()) };
    let known = &workspace.env().remembered.converted_texts;
    let key = (entry.id, textconv.to_owned());
    if let Some(result) = known.get(&key) {
        return result;
    }
    let bytes = side_bytes(workspace, file, side).map_err(|error| error.message)?;
    let limit = workspace.env().config.limits.file_bytes;
    let converted = workspace.repo().convert_to_text(textconv, &file.path, &bytes, limit);
    let size = converted.as_ref().map_or(0, Vec::len);
    let text = converted.and_then(|bytes| {
        Text::decode(&bytes, Decoding::default()).ok_or("it printed no text".to_owned())
    });
    known.put(key, text.map(Arc::new), 2 * size)
}

/// How many columns a tab takes in a file, if the project's EditorConfig says so.
pub(super) fn tab_width(view: &ReviewView, path: &RepoPath) -> Option<usize> {
    let mut properties = Properties::new();
    // A setting that cannot be read leaves tabs as wide as usual.
    for (file, bytes) in editorconfigs(view, path).unwrap_or_default() {
        let Ok(mut parser) = ConfigParser::new(bytes.as_slice()) else { continue };
        if parser.is_root {
            properties = Properties::new();
        }
        let folder_length = file.as_bytes().len() - EDITORCONFIG.len();
        let relative = platform::path_from_bytes(&path.as_bytes()[folder_length..]);
        // The sections before a malformed line still apply.
        let _ = parser.apply_to(&mut properties, relative);
    }
    properties.use_fallbacks();
    match properties.get() {
        Ok(TabWidth::Value(width @ 1..=WIDEST_TAB)) => Some(width),
        _ => None,
    }
}

/// The settings in each folder above `path`, from the root down, as the snapshot has them.
fn editorconfigs(view: &ReviewView, path: &RepoPath) -> Result<Vec<(RepoPath, Vec<u8>)>> {
    let mut files = Vec::new();
    for candidate in path.beside_and_above(EDITORCONFIG) {
        if let Some(entry) = view.locator.entry(&candidate, Side::New) {
            files.push((candidate, view.workspace().repo().blob(entry.id)?));
        }
    }
    Ok(files)
}
