//! Importing a linter's report, in SARIF 2.1, as findings on the changed lines.

mod format;
mod notebook;

use std::{collections::HashMap, path::PathBuf};

pub use self::format::Report;
use self::format::{Run, SarifResult};
use super::{
    findings::{Annotated, Finding, add_findings},
    report_paths::{Address, ProjectFiles},
};
use crate::{
    diff::Whitespace,
    error::{ErrorCode, Result},
    model::{Body, Changeset, FileChange, PickedLines, Side, count, shorten},
    review::{content, open_review::OpenReview, workspace::Workspace},
    text::Decoding,
};

/// More than a person would read, and few enough to keep the review quick to open.
const MOST_FINDINGS: usize = 1000;

/// The problems that one run reports, by their file.
#[derive(Default)]
struct Problems {
    /// The indexes of the results in each file.
    by_file: HashMap<Address, Vec<usize>>,
    /// How many name no file.
    without_file: usize,
}

/// The results that match no file of the project.
#[derive(Default)]
struct Unmatched {
    count: usize,
    example: Option<String>,
}

/// Adds the results of a report that are on lines which the change adds or edits. `likely_folders`
/// are where the linter may have run, the likeliest first.
pub fn import_sarif(
    open: &mut OpenReview,
    report: &Report,
    likely_folders: &[PathBuf],
) -> Result<Annotated> {
    let workspace = open.workspace().clone();
    let problems = report.runs.iter().map(Problems::of).collect::<Result<Vec<_>>>()?;

    let mut unmatched = Unmatched::default();
    let mut annotated = add_findings(open, |change| {
        // A write is tried again if another program gets in first.
        unmatched = Unmatched::default();
        let files = ProjectFiles::new(&workspace, change, likely_folders)?;
        let mut findings = Vec::new();
        for (run, problems) in report.runs.iter().zip(&problems) {
            for (index, file) in problems.in_change(change, &files, &mut unmatched) {
                findings.extend(finding_of(&workspace, change, run, &run.result(index)?, file)?);
                if findings.len() > MOST_FINDINGS {
                    return Err(ErrorCode::TooLarge.error(
                        format!("The report is over the limit of {MOST_FINDINGS} results on changed lines"),
                        "Fix the most common kind, or have the linter leave it out. Nothing was written.",
                    ));
                }
            }
        }
        Ok(findings)
    })?;

    if unmatched.count > 0 {
        let example = unmatched.example.map(|path| format!(", such as {}", shorten(&path, 200)));
        workspace.env().warn(&format!(
            "Left out {} that matched no file of the project{}. \
             Run this command in the folder in which the linter ran.",
            count(unmatched.count, "result"),
            example.unwrap_or_default(),
        ));
    }
    for run in report.runs.iter().filter(|run| run.has_failed()) {
        let tool = tool_name(run);
        workspace
            .env()
            .warn(&format!("The report says that {tool} failed, so it may lack results."));
    }
    let results: usize = report.runs.iter().map(Run::result_count).sum();
    annotated.skipped = results - annotated.threads.len();
    Ok(annotated)
}

impl Problems {
    fn of(run: &Run) -> Result<Self> {
        let mut problems = Self::default();
        for index in 0..run.result_count() {
            let result = run.result(index)?;
            if !result.is_a_problem() {
                continue;
            }
            match run.address_of(&result) {
                Some(address) => problems.by_file.entry(address).or_default().push(index),
                None => problems.without_file += 1,
            }
        }
        Ok(problems)
    }

    /// The index of each result that is in a changed file, in order, with that file.
    fn in_change<'a>(
        &self,
        change: &'a Changeset,
        files: &ProjectFiles,
        unmatched: &mut Unmatched,
    ) -> Vec<(usize, &'a FileChange)> {
        unmatched.count += self.without_file;
        let folders = files.starting_folders(self.by_file.keys());
        let mut found = Vec::new();
        for (address, indexes) in &self.by_file {
            let Some(path) = files.find(address, &folders) else {
                unmatched.count += indexes.len();
                if unmatched.example.as_ref().is_none_or(|example| address.path < *example) {
                    unmatched.example = Some(address.path.clone());
                }
                continue;
            };
            if let Some(file) = change.file(&path) {
                found.extend(indexes.iter().map(|index| (*index, file)));
            }
        }
        found.sort_unstable_by_key(|(index, _)| *index);
        found
    }
}

/// `None` if the result is on lines, and none of them is changed.
fn finding_of(
    workspace: &Workspace,
    change: &Changeset,
    run: &Run,
    result: &SarifResult,
    file: &FileChange,
) -> Result<Option<Finding>> {
    let Some(entry) = file.new.filter(|_| !file.oversized) else { return Ok(None) };
    // Some linters colour their messages for a terminal even here.
    let mut body = anstream::adapter::strip_str(&run.message_of(result)).to_string();
    let mut lines = None;
    if let Some(region) = result.region()
        && let Some((first, last)) = region.lines()
    {
        let decoding = content::decoding(workspace, change, &file.path);
        let text = workspace.store().text(entry, decoding)?.unwrap_or_default();
        if file.path.is_notebook()
            && let Some(cells) = content::read_notebook(workspace, entry, &text)
        {
            lines = notebook::lines_of(&cells, &text, run.tool_name(), region);
        } else {
            // A result that runs to the end of the file names the line after its last.
            lines = Some(PickedLines::from(first..=last.min(text.len() as u32)));
        }
        match &lines {
            Some(lines) if !is_changed(workspace, file, decoding, lines)? => return Ok(None),
            Some(_) => {}
            None => body += &format!("\n\nAt line {first}, as the linter counts them."),
        }
    }

    if let Some(rule) = run.rule_id_of(result) {
        body.push_str(&format!("\n\nRule: `{}`", rule.replace('`', "'")));
    }
    let limit = workspace.env().config.limits.comment_bytes;
    body.truncate(body.floor_char_boundary(limit as usize));
    Ok(Some(Finding {
        path: file.path.clone(),
        lines,
        side: Some(Side::New),
        critique_type: run.type_of(result),
        body: Body::new(&body, limit)?,
        tool: Some(tool_name(run)),
    }))
}

/// Whether the change adds or edits any of these lines.
fn is_changed(
    workspace: &Workspace,
    file: &FileChange,
    decoding: Decoding,
    lines: &PickedLines,
) -> Result<bool> {
    let store = workspace.store();
    let read = |side| -> Result<_> {
        let Some(entry) = file.side(side) else { return Ok(None) };
        Ok(store
            .text(entry, decoding)?
            .and_then(|text| content::read_notebook(workspace, entry, &text)))
    };
    if let Some(place) = lines.cell
        && let (Some(old), Some(new)) = (read(Side::Old)?, read(Side::New)?)
    {
        return Ok(new.follow(place, &old).is_none_or(|earlier| earlier.outdated));
    }
    let first = *lines.range.start() as usize;
    let last = *lines.range.end() as usize;
    let hunks = store.hunks(file.old, file.new, decoding, Whitespace::Compare)?;
    let mut added = hunks.iter().map(|hunk| &hunk.new).filter(|lines| !lines.is_empty());
    Ok(added.any(|lines| lines.start < last && first <= lines.end))
}

fn tool_name(run: &Run) -> String {
    let name = shorten(run.tool_name(), 100);
    if name.is_empty() { "linter".to_owned() } else { name }
}
