//! The history: the reviews that have left the inbox, and searching them.

use std::{cmp::Reverse, collections::HashSet};

use super::{
    row::{Freshness, InboxRow},
    under_way::Inbox,
};
use crate::{
    error::Result,
    model::{Catalogued, Review, ReviewId, State},
    review::{bulk, workspace::Workspace},
};

/// How many reviews are searched at a time, before checking whether enough have been found.
const BATCH: usize = 250;
const SHORTEST_ID: usize = 4;

/// The finished reviews that have every word of `query`, the latest first. There is one more than
/// `limit` if there are too many.
pub fn history(inbox: Inbox, query: &str, limit: usize) -> Result<Vec<InboxRow>> {
    search(inbox, InboxRow::is_finished, query, limit)
}

/// The `limit` reviews that landed last, the latest first.
pub fn recently_landed(inbox: Inbox, limit: usize) -> Result<Vec<InboxRow>> {
    let mut rows = search(inbox, |row| row.state() == State::Landed, "", limit)?;
    rows.truncate(limit);
    Ok(rows)
}

/// Searches the reviews that have landed on a default branch, and those rows of the inbox for which
/// `is_included` is true.
fn search(
    inbox: Inbox,
    is_included: impl Fn(&InboxRow) -> bool,
    query: &str,
    limit: usize,
) -> Result<Vec<InboxRow>> {
    let words: Vec<_> = query.split_whitespace().map(str::to_lowercase).collect();
    let repositories = &inbox.repositories;
    let included: HashSet<_> =
        inbox.rows.iter().filter(|row| is_included(row)).map(|row| row.id).collect();
    let mut rows = Vec::new();
    for (index, repository) in repositories.all.iter().enumerate() {
        let mut entries: Vec<(&ReviewId, &Catalogued)> = Vec::new();
        for (id, entry) in &repository.catalogue.reviews {
            if entry.landed_at().is_some() || included.contains(id) {
                entries.push((id, entry));
            }
        }
        entries.sort_by_key(|(id, entry)| {
            Reverse((entry.landed_at().unwrap_or(entry.updated.timestamp()), entry.updated, **id))
        });

        // Every review of a project has the words of its name.
        let project = repository.project.name.to_lowercase();
        let words = Vec::from_iter(words.iter().filter(|word| !project.contains(*word)).cloned());

        let mut found = Vec::new();
        for batch in entries.chunks(BATCH) {
            let mut matches = vec![true; batch.len()];
            if !words.is_empty() {
                matches = bulk::map(&repository.workspace, batch, |workspace, (id, entry)| {
                    workspace.env().or_warn(has_words(workspace, **id, entry, &words)) == Some(true)
                })?;
            }
            for (&(id, entry), is_match) in batch.iter().zip(matches) {
                if is_match && found.len() <= limit && repositories.lists(index, *id, entry) {
                    found.extend(InboxRow::read(repository, *id, entry, Freshness::Recently));
                }
            }
            if found.len() > limit {
                break;
            }
        }
        rows.extend(found);
    }
    rows.sort_by_key(|row| Reverse((row.time, row.standing.summary.updated, row.id)));
    rows.truncate(limit.saturating_add(1));
    Ok(rows)
}

fn has_words(
    workspace: &Workspace,
    id: ReviewId,
    entry: &Catalogued,
    words: &[String],
) -> Result<bool> {
    let Some(stored) = workspace.store().load_at(id, entry.tip)? else { return Ok(false) };
    let mut text = searchable_text(&stored.review);
    for file in &workspace.store().latest_changeset(&stored.review)?.files {
        text.push_str(&format!("{}\n{}\n", file.path, file.base_path()));
    }
    let text = text.to_lowercase();
    Ok(words.iter().all(|word| text.contains(word) || is_start_of_id(word, id)))
}

/// A short word, or one from the middle of an id, would match many reviews by chance.
fn is_start_of_id(word: &str, id: ReviewId) -> bool {
    word.len() >= SHORTEST_ID && (id.short().starts_with(word) || id.to_string().starts_with(word))
}

/// A review's name, description, people and messages.
fn searchable_text(review: &Review) -> String {
    let mut parts = vec![review.name.as_str()];
    parts.extend(review.description.as_ref().map(|description| description.body.as_str()));
    let mut people = vec![&review.creator];
    people.extend(review.submissions.iter().map(|submission| &submission.stamp.author));
    for message in review.threads.iter().flat_map(|thread| thread.messages()) {
        parts.push(&message.body);
        people.push(&message.stamp.author);
    }
    for person in people {
        parts.extend([person.shown_name(), &person.email]);
    }
    format!("{}\n{}\n", parts.join("\n"), review.source)
}
