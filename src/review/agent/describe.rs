//! An agent's description of its work, and its guide to reading it.

use std::{collections::HashSet, iter};

use crate::{
    error::{Error, ErrorCode, Result},
    model::{
        Body, Change, Changeset, Guide, RepoPath, Role, clean_name, count, decode_input,
        parse_json, split_lines,
    },
    review::{content, env::Env, open_review::OpenReview, workspace::Workspace},
};

const MOST_SECTIONS: usize = 200;
/// How many paths an error names.
const MOST_NAMED: usize = 10;

/// Reads the file given to `--guide`.
pub fn parse_guide(env: &Env, bytes: &[u8]) -> Result<Guide> {
    let text = decode_input(bytes, "The guide")?;
    let mut unknown = Vec::new();
    let guide = parse_json(text.as_bytes(), "guide", &mut |key| unknown.push(key))?;
    env.warn_of_unknown_keys("guide", &unknown);
    Ok(guide)
}

/// Replaces the description, the guide or both, in one commit. A guide with no sections removes it.
pub fn describe(
    open: &mut OpenReview,
    description: Option<&Body>,
    guide: Option<&Guide>,
) -> Result<()> {
    let guide = guide.map(|guide| tidy(open.workspace().env(), guide)).transpose()?;
    open.write(Role::Agent, |open, transaction| {
        let review = open.review();
        if let Some(guide) = &guide {
            // The guide may name files that are newer than the last snapshot.
            let content = content::current_or_warn(&open.workspace().for_snapshot(), review)?;
            require_paths(guide, &content.change)?;
            require_lines(&content.read_in, guide, &content.change)?;
            let snapshot = content::add_snapshot(transaction, review, &content)?;
            let is_known = transaction.review().guide_in(snapshot).unwrap_or_default() == *guide;
            // The same numbers mean other lines in another snapshot.
            let has_other_lines = guide.names_lines() && review.guide_snapshot() != Some(snapshot);
            if !is_known || has_other_lines {
                let change = Change::Guide { snapshot, sections: guide.sections.clone() };
                transaction.add_change(transaction.review().round(), change)?;
                transaction.describe("Guide the reader");
            }
        }
        let known = review.description.as_ref().map(|description| description.body.as_str());
        if let Some(body) = description.filter(|body| known != Some(body.as_str())) {
            for picture in body.pictures() {
                transaction.add_picture(picture)?;
            }
            let change = Change::Describe { body: body.as_str().to_owned() };
            transaction.add_change(transaction.review().round(), change)?;
            transaction.describe("Describe the work");
        }
        Ok(())
    })
}

/// `guide` with its texts checked, and its paths spelt as git spells them.
fn tidy(env: &Env, guide: &Guide) -> Result<Guide> {
    if guide.sections.len() > MOST_SECTIONS {
        let message = format!("The guide is over the limit of {MOST_SECTIONS} sections");
        return Err(ErrorCode::TooLarge.error(message, "Join some of them."));
    }
    let mut guide = guide.with_paths(RepoPath::tidied);
    for (index, section) in guide.sections.iter_mut().enumerate() {
        let in_key = |key: &str, error: Error| {
            let code = if error.code == ErrorCode::TooLarge {
                error.code
            } else {
                ErrorCode::InvalidPayload
            };
            code.error(format!("sections[{index}].{key}: {}", error.message), error.hint)
        };
        section.title = clean_name(&section.title).map_err(|error| in_key("title", error))?;
        if let Some(body) = section.body.take().filter(|body| !body.trim().is_empty()) {
            let body = Body::new(&body, env.config.limits.comment_bytes);
            section.body = Some(body.map_err(|error| in_key("body", error))?.into());
        }
    }
    Ok(guide)
}

fn require_paths(guide: &Guide, change: &Changeset) -> Result<()> {
    let mut known = HashSet::new();
    for file in &change.files {
        known.extend(iter::successors(Some(file.path.clone()), RepoPath::parent));
    }
    let named = guide.sections.iter().flat_map(|section| &section.files);
    let names_lines =
        |path| split_lines(path).is_some_and(|(file, _)| change.file(&file).is_some());
    let unknown = named.filter(|path| !known.contains(*path) && !names_lines(path));
    let unknown: Vec<_> = unknown.take(MOST_NAMED).map(RepoPath::to_string).collect();
    if unknown.is_empty() {
        return Ok(());
    }
    Err(ErrorCode::FileNotFound.error(
        format!("The guide names what is not in this review: {}", unknown.join(", ")),
        "`suikou review files <review-id>` lists the files. Nothing was written.",
    ))
}

fn require_lines(workspace: &Workspace, guide: &Guide, change: &Changeset) -> Result<()> {
    for entry in guide.sections.iter().flat_map(|section| &section.files) {
        let Some((path, lines)) = split_lines(entry) else { continue };
        let Some(file) = change.file(&path) else { continue };
        let mut length = 0;
        if let Some(new) = file.new.filter(|_| !file.oversized) {
            let decoding = content::decoding(workspace, change, &path);
            length = workspace.store().text(new, decoding)?.map_or(0, |text| text.len());
        }
        if lines.is_empty() || *lines.start() == 0 || *lines.end() as usize > length {
            return Err(ErrorCode::InvalidRange.error(
                format!("The guide names {entry}, and that file has {}", count(length, "line")),
                "Count from 1, in the file as it is now. Nothing was written.",
            ));
        }
    }
    Ok(())
}
