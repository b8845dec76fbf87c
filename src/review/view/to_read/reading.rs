//! Which lines of a view are to read. The rules are in the `reading` layer; this gives it the files.

use std::{collections::BTreeSet, sync::Arc};

use super::{evidence::Version, leftover::leftover_use, still_used::still_used};
use crate::{
    diff::Whitespace,
    error::Result,
    model::{Changeset, FileChange, FileStatus, Side, Step},
    reading::{self, ChangedFile, Flag, Repeat},
    review::{
        content::{self, Part, ThreadLocator},
        open_review::OpenReview,
        to_read::{ChangeReading, FileToRead, ReadingKey, RepeatToRead, StillUsed},
        view::{
            files::{content::decode_side, list::changed_files},
            review_view::ReviewView,
        },
        workspace::Workspace,
    },
};

/// Once this many bytes have been read, the lines of the remaining files are not even counted.
const MOST_BYTES: usize = 64 << 20;
/// The project is searched for the old names of this many repeats, and for as many removed ones.
const MOST_NAMES: usize = 200;
const MOST_WARNINGS: usize = 5;

/// What is to read in a view. The first call takes about a second for a huge change. Later ones find
/// the result in the cache, and one that comes meanwhile waits for it.
pub fn reading(view: &ReviewView) -> Result<Arc<ChangeReading>> {
    let files = files_of(view)?;
    let key = key_of(view, &files);
    let remembered = &view.workspace().env().remembered;
    if let Some(reading) = remembered.readings.get(&key) {
        return Ok(reading);
    }
    // Each uses all cores and much memory, so two at once would gain nothing.
    let _turn = remembered.reading_turn.lock();
    if let Some(reading) = remembered.readings.get(&key) {
        return Ok(reading);
    }
    let reading = work_out(view.workspace(), view.change(), key.step, files);
    let size = reading.size();
    Ok(remembered.readings.put(key, Arc::new(reading), size))
}

/// The result of [`reading`] if it is in the cache. This never waits.
pub fn reading_if_known(view: &ReviewView) -> Result<Option<Arc<ChangeReading>>> {
    let key = key_of(view, &files_of(view)?);
    Ok(view.workspace().env().remembered.readings.get(&key))
}

/// The same for a review's content as it is now, or for what has changed in it since a round. It has
/// every kind of flag. It warns of old names that are still used, since an agent can mend those
/// before anyone looks.
pub fn current_reading(open: &OpenReview, since: Option<u32>) -> Result<ChangeReading> {
    let workspace = open.workspace();
    let (content, part) = Part::of(since, None)?.read(workspace, open.review())?;
    let mut reading = work_out(workspace, &content.change, None, part.files);
    let review = open.review();
    let version = Version {
        workspace,
        review,
        locator: &ThreadLocator::for_current(workspace, review, &content),
        snapshot: review.latest_snapshot().filter(|_| !content.is_new()),
        series: content::current_series(review, &content)?,
        since: since.and_then(|round| review.snapshot_in_round(round)),
    };
    reading.flags.extend(version.evidence().flags);
    Flag::sort(&mut reading.flags);
    if reading.is_partial {
        let warning = "Some files are too large or cannot be read, so their lines are not counted.";
        workspace.env().warn(warning);
    }
    let with_uses =
        reading.repeats.iter().filter_map(|it| Some((it, it.still_used.places.first()?)));
    for (it, first) in with_uses.take(MOST_WARNINGS) {
        let name = &it.repeat.old;
        let path = &first.path;
        let line = first.line + 1;
        workspace
            .env()
            .warn(&format!("`{name}` is replaced, and still used, as at {path}:{line}."));
    }
    Ok(reading)
}

fn files_of(view: &ReviewView) -> Result<Vec<FileChange>> {
    Ok(changed_files(view, None)?.into_iter().map(|file| file.change).collect())
}

fn key_of(view: &ReviewView, files: &[FileChange]) -> ReadingKey {
    ReadingKey {
        snapshot: view.snapshot.record.id,
        step: view.resolved().step,
        project_commit: content::project_commit(view.workspace(), view.change()),
        files: files.iter().map(|file| (file.path.clone(), file.old, file.new)).collect(),
    }
}

/// `files` are the part of the change `whole` that is shown, and `step` is set if they are one step.
fn work_out(
    workspace: &Workspace,
    whole: &Changeset,
    step: Option<Step>,
    mut files: Vec<FileChange>,
) -> ChangeReading {
    files.sort_by(|a, b| a.path.cmp(&b.path));
    let mut bytes_read = 0;
    let mut loaded = Vec::new();
    for file in &files {
        // A file's own section reports why it cannot be read. Here it just needs a look.
        let file = if bytes_read > MOST_BYTES { None } else { load(workspace, whole, file).ok() };
        bytes_read +=
            file.as_ref().map_or(0, |(it, _)| it.old.as_str().len() + it.new.as_str().len());
        loaded.push(file);
    }
    let is_partial = loaded.iter().any(Option::is_none);
    let or_unread = |(loaded, file): (Option<_>, _)| loaded.unwrap_or((unread(file), false));
    let (changed, is_text): (Vec<_>, Vec<_>) =
        loaded.into_iter().zip(&files).map(or_unread).unzip();

    let mut reading = reading::read(&changed);
    let replaced = reading.repeats.iter().filter_map(Repeat::old_name).take(MOST_NAMES);
    let removed = reading.removed_names.iter().map(|it| it.name.as_str()).take(MOST_NAMES);
    let uses = still_used(workspace, whole, step, &Vec::from_iter(replaced.chain(removed)));
    let unknown = StillUsed { places: Vec::new(), is_partial: true };
    let uses_of = |name: &str| uses.get(name).unwrap_or(&unknown);

    for removed in &reading.removed_names {
        let index = removed.file;
        if let Some(flag) = leftover_use(removed, &files[index].path, uses_of(&removed.name)) {
            let line = BTreeSet::from([removed.line]);
            reading.files[index].unfold(Side::Old, &line, &changed[index].hunks);
            reading.flags.push(flag);
        }
    }
    Flag::sort(&mut reading.flags);

    let of_repeats = reading.repeats.iter().map(|it| it.old_name().map(uses_of).cloned());
    let of_repeats: Vec<_> = of_repeats.map(Option::unwrap_or_default).collect();
    let repeats = reading.repeats.into_iter().zip(of_repeats);
    let mut result = ChangeReading {
        files: Vec::new(),
        repeats: repeats.map(|(repeat, still_used)| RepeatToRead { repeat, still_used }).collect(),
        flags: reading.flags,
        is_partial,
    };
    for (index, (file, lines)) in files.into_iter().zip(reading.files).enumerate() {
        let needs_a_look =
            !is_text[index] || !is_edited_in_place(&file) || changed[index].has_more_than_lines();
        let sides = [file.old, file.new];
        result.files.push(FileToRead { path: file.path, sides, lines, needs_a_look });
    }
    result
}

/// A file's texts and hunks, and whether both of its sides are text.
fn load(
    workspace: &Workspace,
    whole: &Changeset,
    file: &FileChange,
) -> Result<(ChangedFile, bool)> {
    if file.oversized {
        return Ok((unread(file), false));
    }
    let decoding = content::decoding(workspace, whole, &file.path);
    let old = decode_side(workspace, file, Side::Old, decoding)?;
    let new = decode_side(workspace, file, Side::New, decoding)?;
    let is_text = old.is_some() && new.is_some();
    let is_regular = [file.old, file.new].iter().flatten().all(|entry| entry.is_regular());
    let changed = ChangedFile {
        old: old.unwrap_or_default(),
        new: new.unwrap_or_default(),
        hunks: workspace.store().hunks(file.old, file.new, decoding, Whitespace::Compare)?,
        can_fold: is_text && is_regular,
        ..unread(file)
    };
    Ok((changed, is_text))
}

/// A file of which only the paths are known. They can be enough for a flag.
fn unread(file: &FileChange) -> ChangedFile {
    let old_path = file.base_path().to_string();
    let new_path = file.path.to_string();
    ChangedFile { old_path, new_path, ..ChangedFile::default() }
}

/// Whether a file keeps its path and its mode, and is no link or submodule.
fn is_edited_in_place(file: &FileChange) -> bool {
    file.status() == FileStatus::Modified
        && file.old.zip(file.new).is_some_and(|(old, new)| old.mode == new.mode && new.is_regular())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Entry, Mode, Oid, RepoPath};

    #[test]
    fn a_new_deleted_or_moved_file_and_a_change_of_mode_link_or_submodule_need_a_look() {
        let entry = |mode| Entry { mode, id: Oid::from_bytes(&[1; 20]).unwrap() };
        let file = |old: Option<Mode>, new: Option<Mode>| {
            FileChange::new(RepoPath::from_bytes("a.rs"), old.map(entry), new.map(entry))
        };
        let edited = file(Some(Mode::File), Some(Mode::File));
        assert!(is_edited_in_place(&edited));
        for file in [
            file(None, Some(Mode::File)),
            file(Some(Mode::File), None),
            file(Some(Mode::File), Some(Mode::Executable)),
            file(Some(Mode::Symlink), Some(Mode::Symlink)),
            file(Some(Mode::Submodule), Some(Mode::Submodule)),
            FileChange { old_path: Some(RepoPath::from_bytes("b.rs")), ..edited },
        ] {
            assert!(!is_edited_in_place(&file), "{file:?}");
        }
    }
}
