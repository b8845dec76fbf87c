//! A request's query and cookie, turned into domain values.
//!
//! Addresses are edited and bookmarked. So a parameter that only says how to draw something is
//! ignored if it is malformed, and the page is drawn in the usual way.

use std::{collections::BTreeSet, ops::Range, str::FromStr};

use serde::de::DeserializeOwned;
use uuid::Uuid;

use super::http::Request;
use crate::{
    diff::Whitespace,
    error::{ErrorCode, Result},
    model::{RepoPath, Side, SnapshotId, parse_json},
    review::view::{FileOrder, Since, SnapshotRef, ViewSpec},
    viewer::render::{
        file_view::{FileChoices, FileView},
        highlight::IfUncached,
        rows::Layout,
        section::BlockRequest,
        settings::{LongLines, Settings, Theme},
    },
};

/// `round` and `since` each take a round's number or a snapshot's id, and `since` also `start`.
/// With neither, a returning reviewer gets what changed since their last submission. `commit` picks one
/// step of the snapshot instead, and `order=path` leaves the guide aside.
pub fn view_spec(request: &Request) -> ViewSpec<'_> {
    let snapshot = request.param("round").map_or(SnapshotRef::Latest, snapshot_ref);
    let since = match request.param("since") {
        Some("start") => Since::Start,
        Some(text) => Since::Snapshot(snapshot_ref(text)),
        None if snapshot == SnapshotRef::Latest => Since::LastReview,
        None => Since::Start,
    };
    let order =
        if request.param("order") == Some("path") { FileOrder::Path } else { FileOrder::Guide };
    ViewSpec { snapshot, since, step: request.param("commit"), order }
}

/// The same for the API, which takes `snapshot`, and `since` with `last` for this reviewer's last
/// submission. By default it is the whole change in the latest snapshot.
pub fn api_spec(request: &Request) -> ViewSpec<'static> {
    let snapshot = request.param("snapshot").map_or(SnapshotRef::Latest, snapshot_ref);
    let since = match request.param("since") {
        None | Some("start") => Since::Start,
        Some("last") => Since::LastReview,
        Some(text) => Since::Snapshot(snapshot_ref(text)),
    };
    ViewSpec { snapshot, since, ..ViewSpec::WHOLE_CHANGE }
}

fn snapshot_ref(text: &str) -> SnapshotRef {
    if let Ok(round) = text.parse() {
        return SnapshotRef::Round(round);
    }
    // No snapshot has the nil id, so a malformed id gets the same answer as an unknown one.
    SnapshotRef::Id(text.parse().unwrap_or(SnapshotId(Uuid::nil())))
}

/// The display settings, which are written as words between dots, as in `split.dark`.
pub fn settings(request: &Request) -> Settings {
    let words = request.param("settings").or(request.cookie("suikou_settings")).unwrap_or_default();
    let mut settings = Settings::default();
    for word in words.split('.') {
        match word {
            "split" => settings.layout = Layout::Split,
            "nowrap" => settings.long_lines = LongLines::Scroll,
            "nospace" => settings.whitespace = Whitespace::Ignore,
            "plain" => settings.is_plain = true,
            "light" => settings.theme = Theme::Light,
            "dark" if settings.theme == Theme::System => settings.theme = Theme::Dark,
            _ => {}
        }
    }
    settings
}

/// What the reviewer has opened, closed or jumped to in the file that is asked for.
pub fn file_choices(request: &Request) -> FileChoices {
    let ranges = |letters: &'static [char]| {
        let all = request.param("open").unwrap_or_default().split(',');
        all.filter(move |range| range.starts_with(letters)).filter_map(line_range)
    };
    let line = request.param("line").and_then(line_range);
    FileChoices {
        folded: parsed(request, "folded"),
        rendered: parsed(request, "rendered"),
        unfolded: ranges(&['o', 'n']).collect(),
        unfolded_cells: ranges(&['c']).map(|(_, cells)| cells).collect(),
        // A capital letter, as in `N10-29`, asks only for the changes within those lines.
        opened: ranges(&['O', 'N']).collect(),
        thread: parsed(request, "thread"),
        line: line.map(|(side, lines)| (side, lines.start)),
    }
}

/// Reads `n10-29`, `o7-7` or for a notebook's cells `c2-5`, which count from 1, as a range that counts from 0.
fn line_range(text: &str) -> Option<(Side, Range<usize>)> {
    let (side, numbers) = text.split_at_checked(1)?;
    let side = if side.eq_ignore_ascii_case("o") { Side::Old } else { Side::New };
    let (first, last) = numbers.split_once('-')?;
    let first: u32 = first.parse().ok()?;
    let last: u32 = last.parse().ok()?;
    Some((side, first.saturating_sub(1) as usize..last as usize))
}

/// The blocks that `blocks` names by number or as `last`, and the one that the reader jumps to.
pub fn block_request(
    request: &Request,
    file_view: &FileView,
    choices: &FileChoices,
) -> BlockRequest {
    let mut numbers = BTreeSet::new();
    for name in request.param("blocks").unwrap_or("0").split(',') {
        if name == "last" {
            numbers.insert(file_view.blocks().len().saturating_sub(1));
        } else if let Ok(number) = name.parse() {
            numbers.insert(number);
        }
    }
    if let Some(number) = file_view.block_to_jump_to(choices) {
        numbers.insert(number);
    }
    let if_uncached = match request.param("highlight") {
        Some(_) => IfUncached::Highlight,
        None => IfUncached::Skip,
    };
    BlockRequest { numbers, if_uncached }
}

/// The file that is asked for. It is an error if none is named.
pub fn path(request: &Request) -> Result<RepoPath> {
    match request.param("path") {
        Some(path) => Ok(RepoPath::from(path)),
        None => Err(ErrorCode::InvalidPayload.error("No file was named", "Add `path`.")),
    }
}

/// The side that is asked for, by default the new one.
pub fn side(request: &Request) -> Side {
    if request.param("side") == Some("old") { Side::Old } else { Side::New }
}

/// The request's body, as JSON.
pub fn body<T: DeserializeOwned>(request: &Request) -> Result<T> {
    let ignore_unknown_key = &mut drop;
    parse_json(&request.body, "request", ignore_unknown_key)
}

/// The parameter `name`, unless it is missing or malformed.
pub fn parsed<T: FromStr>(request: &Request, name: &str) -> Option<T> {
    request.param(name)?.parse().ok()
}
