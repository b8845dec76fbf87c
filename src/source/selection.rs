//! Chosen files, exactly as they are on disk.

use std::{
    collections::{BTreeMap, HashSet},
    fs,
    path::{Component, Path, PathBuf},
};

use super::reader::{Capture, Reader};
use crate::{
    error::{ErrorCode, Result},
    git::{OnDisk, Repo, Speller},
    model::{Changeset, Entry, FileChange, LeftOut, LeftOutReason, RepoPath},
    platform,
};

/// Turns paths as the user typed them, relative to `folder`, into paths in the project.
/// Each has to be on disk.
pub fn choose_paths(repo: &Repo, folder: &Path, typed: &[RepoPath]) -> Result<Vec<RepoPath>> {
    let mut paths = Vec::new();
    let mut seen = HashSet::new();
    for (text, path) in typed.iter().zip(locate_paths(repo, folder, typed)?) {
        if path != RepoPath::from(".") && repo.find_on_disk(&path)?.is_none() {
            let hint = format!(
                "Paths are relative to {}. For a name with a comma in it, use --file.",
                folder.display()
            );
            return Err(ErrorCode::FileNotFound.error(format!("No file or folder {text}"), hint));
        }
        if seen.insert(path.clone()) {
            paths.push(path);
        }
    }
    Ok(paths)
}

/// Like [`choose_paths`], but the paths need not be on disk, and duplicates are kept.
pub fn locate_paths(repo: &Repo, folder: &Path, typed: &[RepoPath]) -> Result<Vec<RepoPath>> {
    if typed.is_empty() {
        let hint = "Name some, as in --files src/main.rs,docs.";
        return Err(ErrorCode::NoFiles.error("No files were chosen", hint));
    }
    let mut speller = Speller::new(repo);
    let mut paths = Vec::new();
    for text in typed {
        paths.push(speller.spell(&locate_path(repo, folder, text)?));
    }
    Ok(paths)
}

fn locate_path(repo: &Repo, folder: &Path, text: &RepoPath) -> Result<RepoPath> {
    let root = repo.workdir()?;
    let full = real_location(root, &folder.join(platform::path_from_bytes(text.as_bytes())));
    if full == root {
        return Ok(".".into());
    }
    let outside = || {
        let hint = format!(
            "Choose files under {}, outside .git. `--document` takes a text from elsewhere.",
            root.display()
        );
        ErrorCode::PathOutsideProject.error(format!("{text} is outside the project"), hint)
    };
    let inside = full.strip_prefix(root).map_err(|_| outside())?;
    let path = RepoPath::from_bytes(inside.as_os_str().as_encoded_bytes());
    if !Repo::is_valid_path(&path) {
        return Err(outside());
    }
    Ok(path)
}

/// Where a path really is. Links on the way are resolved, so that none can lead out of the project
/// unnoticed. A link at the end is the file itself, unless it leads to `root` from outside.
fn real_location(root: &Path, typed: &Path) -> PathBuf {
    let mut path = PathBuf::new();
    for component in typed.components() {
        if component == Component::ParentDir {
            path.pop();
        } else {
            path.push(component);
        }
    }
    if !path.starts_with(root) && fs::canonicalize(&path).is_ok_and(|real| real == root) {
        return root.to_owned();
    }
    // If the folder does not exist, neither does the file, and the caller says so.
    if let Some(name) = path.file_name()
        && let Some(folder) = path.parent()
        && let Ok(real_folder) = fs::canonicalize(folder)
    {
        return real_folder.join(name);
    }
    path
}

/// Reads the chosen files, and those in the chosen folders that git would add.
pub(super) fn capture_selection(reader: &Reader, paths: &[RepoPath]) -> Result<Capture> {
    let repo = reader.repo;
    let mut folders = Vec::new();
    let mut named = Vec::new();
    for path in paths {
        let on_disk = repo.disk_path(path)?;
        if on_disk.is_dir() && !on_disk.is_symlink() {
            folders.push(path);
        } else {
            named.push(path);
        }
    }
    // For each file, whether it is an untracked one that came in with its folder.
    let mut found = repo.files_under(&folders)?;
    let added_by_jj = repo.added_by_jj()?;
    for (path, untracked) in &mut found {
        *untracked |= added_by_jj.contains(path);
    }
    found.extend(named.iter().map(|path| ((*path).clone(), false)));
    reader.check_count(found.len())?;

    let mut withheld = withheld_among(reader, &named)?;
    withheld.extend(repo.hidden_edits()?.into_iter().map(|it| (it, LeftOutReason::HiddenEdit)));
    let mut change = Changeset::default();
    let mut files = reader.files(&format!("selection {paths:?}"));
    for (path, untracked) in found {
        let on_disk = files.read(&path)?;
        let reason = if untracked {
            reader.reason_to_leave_out_untracked(&path, &on_disk)?
        } else if let Some(reason) = withheld.get(&path)
            && matches!(on_disk, OnDisk::Content(..))
        {
            Some(*reason)
        } else {
            reader.reason_to_leave_out(&path, &on_disk)?
        };
        if let Some(reason) = reason {
            if reason.is_work(untracked) {
                change.left_out.push(LeftOut { path, reason });
            }
            continue;
        }
        match on_disk {
            OnDisk::Missing | OnDisk::Folder => {}
            OnDisk::Content(mode, content) => {
                if untracked {
                    change.untracked.insert(path.clone());
                }
                let entry = Entry { mode, id: content.id };
                files.stage(&path, mode, content)?;
                change.files.push(FileChange::new(path, None, Some(entry)));
            }
            OnDisk::TooLarge(mode) => {
                let entry = Entry { mode, id: repo.unknown_id() };
                let file = FileChange::new(path, None, Some(entry));
                change.files.push(FileChange { oversized: true, ..file });
            }
        }
    }
    files.finish();
    identify_oversized(repo, &mut change)?;
    mark_for_sharing(reader, &mut change, named)?;
    Ok(Capture { change, tree: None })
}

/// Gives each oversized file its id from the index, if git tracks it and it is unchanged, so that
/// an approval covers it. Any other oversized file is listed as left out.
fn identify_oversized(repo: &Repo, change: &mut Changeset) -> Result<()> {
    let oversized = change.files.iter().filter(|file| file.oversized);
    let paths: Vec<_> = oversized.map(|file| &file.path).collect();
    if paths.is_empty() {
        return Ok(());
    }
    let indexed = repo.index_entries(&paths)?;
    let touched = repo.touched_files(&paths)?;
    for file in change.files.iter_mut().filter(|file| file.oversized) {
        match indexed.get(&file.path) {
            Some(entry) if !touched.contains(&file.path) => file.new = Some(*entry),
            _ => {
                let path = file.path.clone();
                change.left_out.push(LeftOut { path, reason: LeftOutReason::TooLarge });
            }
        }
    }
    change.left_out.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(())
}

/// Those of the files that were `named` outright which a shared review leaves out, each with why.
fn withheld_among(
    reader: &Reader,
    named: &[&RepoPath],
) -> Result<BTreeMap<RepoPath, LeftOutReason>> {
    let mut paths = named.to_vec();
    paths.retain(|path| !reader.untracked.takes(path));
    let tracked = reader.repo.tracked_files(&paths)?;
    paths.retain(|path| !tracked.contains(path));
    let ignored = reader.repo.ignored_files(&paths)?;
    let reason = |path| {
        if ignored.contains(path) { LeftOutReason::Ignored } else { LeftOutReason::Untracked }
    };
    Ok(paths.into_iter().map(|path| (path.clone(), reason(path))).collect())
}

/// Fills in `untracked` and `unfiltered`, which are checked before the review is shared. Untracked
/// files in chosen folders are noted already, so only the `named` files are looked up.
fn mark_for_sharing(
    reader: &Reader,
    change: &mut Changeset,
    mut named: Vec<&RepoPath>,
) -> Result<()> {
    // Unchanged content gets no new snapshot, so there is no need to ask git again.
    if let Some(last) = reader.last
        && last.files == change.files
        && last.withheld().eq(change.withheld())
    {
        change.untracked.clone_from(&last.untracked);
        change.unfiltered.clone_from(&last.unfiltered);
        return Ok(());
    }
    named.retain(|path| change.file(path).is_some_and(|file| !file.oversized));
    let tracked = reader.repo.tracked_files(&named)?;
    named.retain(|path| !tracked.contains(path));
    change.untracked.extend(named.into_iter().cloned());

    let embedded = change.files.iter().filter(|file| !file.oversized);
    let unfiltered = reader.repo.with_filter_but_lfs(embedded.map(|file| &file.path))?;
    change.unfiltered = unfiltered.into_iter().cloned().collect();
    Ok(())
}
