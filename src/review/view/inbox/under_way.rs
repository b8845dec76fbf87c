//! The inbox: every project's reviews that are under way, with what is most urgent first.

use std::{cmp::Reverse, collections::HashMap};

use super::{
    repositories::{ListedProject, Repositories, Repository},
    row::{Freshness, InboxRow, is_finished_document},
};
use crate::{
    error::Result,
    model::{ReviewId, State},
    review::{env::Env, workspace::Workspace},
};

/// How many of a repository's old reviews of files or documents an open inbox checks against the
/// disk, newest first. The rest are in the history, which checks those that it shows.
const MOST_COMPARED: usize = 50;
/// In how many rows the lines of the change are counted.
const MOST_COUNTED: usize = 50;

pub struct Inbox {
    /// Blocked agents first, the longest wait first. Then by state, and the latest to change first.
    pub rows: Vec<InboxRow>,
    /// How many reviews have landed on a default branch. They have no row here.
    pub landed: usize,
    /// How many reviews are deleted here, with the deletion not yet sent to a remote.
    pub unsent_deletions: usize,
    pub(super) repositories: Repositories,
}

impl Inbox {
    /// Reads the reviews of every registered project, and of `current`, which need not be
    /// registered.
    pub fn read(env: &Env, current: Option<&Workspace>, freshness: Freshness) -> Self {
        let repositories = Repositories::open(env, current);
        let mut rows = Vec::new();
        let mut landed = 0;
        let mut unsent_deletions = 0;
        for (index, repository) in repositories.all.iter().enumerate() {
            let catalogue = &repository.catalogue;
            landed += catalogue.reviews.len() - catalogue.under_way.len();
            let unsent = repository.unsent.iter();
            unsent_deletions += unsent.filter(|id| catalogue.deleted.contains_key(id)).count();
            let mut own = rows_of(repository, freshness);
            own.retain(|row| repositories.lists(index, row.id, &catalogue.reviews[&row.id]));
            rows.extend(own);
        }
        rows.sort_by_key(|row| {
            (
                row.waiting_since.is_none(),
                row.waiting_since,
                row.state(),
                Reverse((row.time, row.id)),
            )
        });
        Self { rows, landed, unsent_deletions, repositories }
    }

    /// Adds the number of lines to the first rows, which takes a diff of each.
    pub fn with_lines(mut self) -> Self {
        for row in self.rows.iter_mut().filter(|row| !row.is_finished()).take(MOST_COUNTED) {
            let mut repositories = self.repositories.all.iter();
            if let Some(repository) = repositories.find(|it| it.project.id == row.project.id) {
                row.count_lines(repository);
            }
        }
        self
    }

    /// The rows that have not left for the history.
    pub fn unfinished(&self) -> impl Iterator<Item = &InboxRow> {
        self.rows.iter().filter(|row| !row.is_finished() || row.unsent)
    }

    /// A few sentences on each remote whose last sync failed as a whole, as when it is down.
    pub fn sync_failures(&self) -> Vec<String> {
        let mut failures = Vec::new();
        for Repository { project, workspace, .. } in &self.repositories.all {
            let sharing = workspace.sharing();
            for failure in sharing.remotes().filter_map(|(_, remote)| remote.failure.as_ref()) {
                let name = &project.name;
                failures.push(format!("The reviews of {name} may be out of date. {failure}"));
            }
        }
        failures
    }

    /// Every registered project, by name.
    pub fn projects(&self) -> &[ListedProject] {
        &self.repositories.projects
    }
}

/// The state of each of one repository's reviews.
pub fn review_states(workspace: &Workspace) -> Result<HashMap<ReviewId, State>> {
    let repository = Repository::open(workspace.clone())?;
    let mut states: HashMap<_, _> =
        repository.catalogue.reviews.keys().map(|id| (*id, State::Landed)).collect();
    states.extend(repository.catalogue.under_way.iter().map(|id| (*id, State::NeedsYou)));
    states.extend(rows_of(&repository, Freshness::Now).iter().map(|row| (row.id, row.state())));
    Ok(states)
}

/// The reviews that have not landed, and any landed one of which something is unsent.
fn rows_of(repository: &Repository, freshness: Freshness) -> Vec<InboxRow> {
    let catalogue = &repository.catalogue;
    let unsent = repository.unsent.iter().filter_map(|id| catalogue.reviews.get_key_value(id));
    let mut entries: Vec<_> = unsent.filter(|(_, entry)| entry.landed_at().is_some()).collect();
    entries.extend(catalogue.under_way.iter().map(|id| (id, &catalogue.reviews[id])));
    entries.sort_by_key(|(_, entry)| Reverse(entry.updated));

    let mut rows = Vec::new();
    let mut old_texts = 0;
    for (id, entry) in entries {
        old_texts += usize::from(is_finished_document(entry));
        let is_passed_over = freshness == Freshness::Recently
            && is_finished_document(entry)
            && old_texts > MOST_COMPARED;
        let freshness = if is_passed_over { Freshness::Never } else { freshness };
        rows.extend(InboxRow::read(repository, *id, entry, freshness));
    }
    rows
}
