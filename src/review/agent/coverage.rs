//! Taking what a check's coverage report says of the lines that a change adds.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use super::{
    reply::note_reply_file,
    report_paths::{Address, ProjectFiles},
};
use crate::{
    error::{At, Error, ErrorCode, FileAction, Result},
    model::{Changeset, FileCoverage, RepoPath, decode_input},
    platform,
    reading::{CoverageReport, parse_coverage},
    review::{content, workspace::Workspace},
};

const MOST_BYTES: u64 = 512 << 20;

/// A report that a command is about to write.
pub(super) struct ExpectedReport {
    file: PathBuf,
    /// How the file was before the command ran.
    before: Option<FileVersion>,
}

/// A file's inode number, size and modification time.
type FileVersion = (u64, u64, SystemTime);

/// `None` if no regular file is there.
fn version_of(file: &Path) -> Option<FileVersion> {
    let metadata = fs::metadata(file).ok().filter(fs::Metadata::is_file)?;
    Some((platform::file_number(&metadata), metadata.len(), metadata.modified().ok()?))
}

impl ExpectedReport {
    /// Call this before the command starts.
    pub fn at(file: PathBuf) -> Self {
        Self { before: version_of(&file), file }
    }

    /// What the report says of `change`. The command ran on the files `on_disk`, which may hold
    /// that change on a later base.
    pub fn read(
        &self,
        workspace: &Workspace,
        change: &Changeset,
        on_disk: &Changeset,
    ) -> Result<BTreeMap<RepoPath, FileCoverage>> {
        let report = self.parse(workspace)?;
        let names = self.names_by_file(workspace, change, &report)?;
        let mut coverage = BTreeMap::new();
        for file in &change.files {
            let Some(names) = names.get(&file.path) else { continue };
            let listed = report.lines(names);
            let tested = on_disk.file(&file.path).unwrap_or(file).new;
            let mut kept = FileCoverage::default();
            for (line, tested_line) in content::added_lines(workspace, change, file, tested)? {
                if let Some(has_run) = tested_line.and_then(|it| listed.get(&(it as u32 + 1))) {
                    kept.push(line as u32 + 1, *has_run);
                }
            }
            coverage.insert(file.path.clone(), kept);
        }
        if coverage.is_empty() {
            let example = report.paths().next().unwrap_or_default();
            workspace.env().warn(&format!(
                "The coverage report has none of the changed files. Its first path is {example:?}."
            ));
        }
        Ok(coverage)
    }

    fn parse(&self, workspace: &Workspace) -> Result<CoverageReport> {
        let now = version_of(&self.file);
        let Some((_, size, _)) = now.filter(|_| now != self.before) else {
            let hint = "Name the file that the command writes, from the checkout's root.";
            return Err(self.refused("the command did not write it", hint));
        };
        if size > MOST_BYTES {
            let reason = format!("it is over the limit of {} MiB", MOST_BYTES >> 20);
            return Err(self.refused(&reason, "Leave dependencies out of the report."));
        }
        let bytes = fs::read(&self.file).at(FileAction::Read, &self.file)?;
        let report = parse_coverage(&decode_input(&bytes, "The coverage report")?)
            .map_err(|reason| self.refused(&reason, "Have the tool write LCOV or Cobertura."))?;
        // Otherwise a report that git does not ignore would be new work, and end its own check.
        note_reply_file(workspace, &self.file, &bytes);
        Ok(report)
    }

    fn refused(&self, reason: &str, hint: &str) -> Error {
        let message = format!("Cannot take coverage from {}: {reason}", self.file.display());
        ErrorCode::InvalidCoverage.error(message, hint)
    }

    /// The paths that the report has for each file of the project.
    fn names_by_file<'a>(
        &self,
        workspace: &Workspace,
        change: &Changeset,
        report: &'a CoverageReport,
    ) -> Result<BTreeMap<RepoPath, Vec<&'a str>>> {
        // A tool writes its report in the folder where it ran, or below that.
        let likely = Vec::from_iter(self.file.ancestors().skip(1).map(Path::to_owned));
        let project = ProjectFiles::new(workspace, change, &likely)?;
        let addresses_of = |name| addresses(workspace.root(), &report.sources, name);
        let named = Vec::from_iter(report.paths().map(|name| (name, addresses_of(name))));
        let folders = project.starting_folders(named.iter().flat_map(|(_, addresses)| addresses));
        let mut names: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (name, addresses) in &named {
            let mut files =
                BTreeSet::from_iter(addresses.iter().filter_map(|it| project.find(it, &folders)));
            // If two of Cobertura's sources have such a file, a guess could show one as covered.
            if let (Some(file), None) = (files.pop_first(), files.first()) {
                names.entry(file).or_default().push(*name);
            }
        }
        Ok(names)
    }
}

/// What the path `name` may mean, in a report whose paths start from any of `sources`.
fn addresses(root: &Path, sources: &[String], name: &str) -> Vec<Address> {
    let plain = Address { path: name.to_owned(), base: None };
    let mut addresses = Vec::new();
    if sources.is_empty() || plain.is_absolute() {
        addresses.push(plain);
    } else {
        for source in sources {
            let folder = if source.is_empty() { "." } else { source };
            addresses.push(Address { path: format!("{folder}/{name}"), base: None });
        }
    }
    // A path that this machine lacks is from a container, and is placed by its ending. One that it
    // has outside the checkout is a library's, and must not pass for its namesake in the project.
    addresses.retain_mut(|address| {
        if address.is_absolute()
            && let Ok(file) = fs::canonicalize(&address.path)
        {
            address.path = file.to_string_lossy().into_owned();
            return file.starts_with(root);
        }
        true
    });
    addresses
}
