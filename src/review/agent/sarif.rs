//! Importing a linter's report, in SARIF 2.1, as findings on the changed lines.

use std::{collections::HashMap, path::Path};

use percent_encoding::percent_decode_str;

use super::{
    findings::{Annotated, Finding, add_findings},
    sarif_format::{Report, Run, SarifResult},
};
use crate::{
    diff::Whitespace,
    error::{ErrorCode, Result},
    model::{Body, Changeset, CritiqueType, FileChange, RepoPath, Side, shorten},
    review::content,
    review::{open_review::OpenReview, workspace::Workspace},
};

/// More than a person would read, and few enough to keep the review quick to open.
const MOST_FINDINGS: usize = 1000;

/// Adds the results of `report` that are on lines which the change adds or edits.
pub fn import_sarif(open: &mut OpenReview, report: &Report) -> Result<Annotated> {
    let workspace = open.workspace().clone();
    let mut annotated = add_findings(open, |change| {
        let mut findings = Vec::new();
        // A report has many results in each file, so each path is looked up once.
        let mut files: HashMap<&str, Option<&FileChange>> = HashMap::new();
        for run in &report.runs {
            for result in run.results.iter().flatten().filter(|result| result.is_a_problem()) {
                let Some(uri) = run.uri_of(result) else { continue };
                let find = || file_at(&workspace, change, run.base_of(result), uri);
                let file = match run.base_of(result) {
                    Some(_) => find(),
                    None => *files.entry(uri).or_insert_with(find),
                };
                if let Some(file) = file {
                    findings.extend(finding_of(&workspace, run, result, change, file)?);
                }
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
    let results: usize = report.runs.iter().flat_map(|run| &run.results).map(Vec::len).sum();
    annotated.skipped = results - annotated.threads.len();
    Ok(annotated)
}

/// The changed file that `uri` means. `base` is the address that a relative one starts from.
fn file_at<'a>(
    workspace: &Workspace,
    change: &'a Changeset,
    base: Option<&str>,
    uri: &str,
) -> Option<&'a FileChange> {
    let is_absolute = |path: &str| path.starts_with('/') || path.get(1..3) == Some(":/");
    let plain = |uri: &str| {
        let path = uri.strip_prefix("file://").or(uri.strip_prefix("file:")).unwrap_or(uri);
        percent_decode_str(path).decode_utf8_lossy().replace('\\', "/")
    };
    let mut path = plain(uri);
    if let Some(base) = base
        && !is_absolute(&path)
    {
        path = format!("{}/{path}", plain(base).trim_end_matches('/'));
    }
    let in_change = |path: &str| change.file(&RepoPath::from(path).tidied());
    if !is_absolute(&path) {
        return in_change(&path);
    }
    if let Ok(inside) = Path::new(&path).strip_prefix(workspace.root()) {
        return in_change(&inside.to_string_lossy());
    }
    // The linter ran in another checkout. The longest ending that is a changed file is the likeliest.
    path.match_indices('/').find_map(|(slash, _)| in_change(&path[slash + 1..]))
}

/// `None` unless one of the result's lines is changed.
fn finding_of(
    workspace: &Workspace,
    run: &Run,
    result: &SarifResult,
    change: &Changeset,
    file: &FileChange,
) -> Result<Option<Finding>> {
    let Some((first, last)) = result.lines() else { return Ok(None) };
    let Some(entry) = file.new else { return Ok(None) };
    if file.oversized {
        return Ok(None);
    }
    let store = workspace.store();
    let decoding = content::decoding(workspace, change, &file.path);
    let hunks = store.hunks(file.old, file.new, decoding, Whitespace::Compare)?;
    let mut added = hunks.iter().map(|hunk| &hunk.new).filter(|lines| !lines.is_empty());
    if !added.any(|lines| lines.start < last as usize && first as usize <= lines.end) {
        return Ok(None);
    }
    // A result that runs to the end of the file names the line after its last.
    let length = store.text(entry, decoding)?.map_or(0, |text| text.len());
    let last = last.min(length as u32);

    let mut body = run.message_of(result);
    if let Some(rule) = run.rule_id_of(result) {
        body.push_str(&format!("\n\nRule: `{}`", rule.replace('`', "'")));
    }
    let limit = workspace.env().config.limits.comment_bytes;
    body.truncate(body.floor_char_boundary(limit as usize));
    let tool = shorten(&run.tool.driver.name, 100);
    Ok(Some(Finding {
        path: file.path.clone(),
        lines: Some(first..=last),
        side: Some(Side::New),
        critique_type: match run.level_of(result) {
            "note" | "none" => CritiqueType::Note,
            _ => CritiqueType::FixRequired,
        },
        body: Body::new(&body, limit)?,
        tool: Some(if tool.is_empty() { "linter".to_owned() } else { tool }),
    }))
}
