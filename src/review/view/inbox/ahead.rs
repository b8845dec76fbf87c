//! Working out what is to read in a review before anyone opens it.

use super::{row::Freshness, under_way::Inbox};
use crate::{
    error::Result,
    model::{ReviewId, SnapshotId, State},
    review::{
        env::Env,
        open_review::OpenReview,
        view::{
            review_view::ReviewView,
            spec::{Since, SnapshotRef, ViewSpec},
            to_read::folding::{add_flags, folds},
        },
        workspace::Workspace,
    },
};

/// Only this many reviews are read ahead, from the top of the inbox.
const MOST_REVIEWS: usize = 10;

/// Works out what is to read in the reviews that need this person, as their pages will first show
/// them. Each snapshot is read once, so this costs little when nothing has arrived.
pub fn read_ahead(env: &Env) {
    // The inbox and the page meet the same faults, and report them to someone who is looking.
    let inbox = Inbox::read(&env.without_warnings(), None, Freshness::Never);
    let known = &env.remembered.lines_to_read;
    for row in inbox.unfinished().filter(|row| row.state() == State::NeedsYou).take(MOST_REVIEWS) {
        let mut repositories = inbox.repositories.all.iter();
        let since = row.standing.last_reviewed;
        if let Some(snapshot) = row.standing.snapshot
            && known.get(&(snapshot, since)).is_none()
            && let Some(repository) = repositories.find(|it| it.project.id == row.project.id)
        {
            let lines = lines_to_read(&repository.workspace, row.id, snapshot, since);
            known.put((snapshot, since), lines.unwrap_or(None), 0);
        }
    }
}

fn lines_to_read(
    workspace: &Workspace,
    review: ReviewId,
    snapshot: SnapshotId,
    since: Option<SnapshotId>,
) -> Result<Option<usize>> {
    let open = OpenReview::open(workspace, review)?;
    let since = since.map_or(Since::Start, |id| Since::Snapshot(SnapshotRef::Id(id)));
    let spec = ViewSpec { snapshot: SnapshotRef::Id(snapshot), since, ..ViewSpec::WHOLE_CHANGE };
    let mut view = ReviewView::new(&open, spec)?;
    add_flags(&mut view)?;
    Ok(folds(&view)?.filter(|reading| !reading.is_partial).map(|reading| reading.to_read()))
}
