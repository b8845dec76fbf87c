//! Making a view go by what is to read: its folds, when they are worth it, and its flags.

use std::{
    collections::BTreeSet,
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use super::{
    evidence::Version,
    reading::{reading, reading_if_known},
};
use crate::{
    error::Result,
    review::{
        evidence::Evidence,
        open_review::OpenReview,
        to_read::ChangeReading,
        view::{
            files::list::changed_files,
            flags::Flags,
            review_view::ReviewView,
            spec::{Since, SnapshotRef, ViewSpec},
        },
        workspace::Workspace,
    },
};

/// Fewer explained lines than this, such as one blank line, are not worth a word on the page.
const FEWEST_FOLDED: usize = 3;

/// Whether a view has lines to fold.
pub enum Folds {
    None,
    Some(Arc<ChangeReading>),
    /// It is still being worked out.
    Unknown,
}

/// What is to read in a view, if there is anything to fold. This waits until it is worked out.
pub fn folds(view: &ReviewView) -> Result<Option<Arc<ChangeReading>>> {
    Ok(reading_of(view)?.and_then(worth_folding))
}

/// Gives a view its flags and its coverage. This waits until they are worked out. Call it before
/// [`fold`], since a flag keeps its file from being folded.
pub fn add_flags(view: &mut ReviewView) -> Result<()> {
    let evidence = evidence(view);
    let reading = reading_of(view)?;
    let in_text = reading.as_ref().map_or(&[][..], |reading| &reading.flags);
    view.flags = Flags::new(in_text, evidence, view.workspace().drafts(view.open.id()).ticked());
    Ok(())
}

/// One commit by itself has none, since checks and rounds are about the whole change.
fn evidence(view: &ReviewView) -> Arc<Evidence> {
    if view.step.is_some() {
        return Arc::default();
    }
    let known = &view.workspace().env().remembered.evidence;
    let key = (view.open.tip(), view.snapshot.record.id, view.since.map(|since| since.record.id));
    known.get(&key).unwrap_or_else(|| {
        let version = Version {
            workspace: view.workspace(),
            review: view.review(),
            locator: &view.locator,
            snapshot: Some(view.snapshot),
            series: view.review().series(view.snapshot),
            since: view.since,
        };
        let evidence = version.evidence();
        let size = evidence.size();
        known.put(key, Arc::new(evidence), size)
    })
}

fn reading_of(view: &ReviewView) -> Result<Option<Arc<ChangeReading>>> {
    if !can_fold(view) {
        return Ok(None);
    }
    let Some(since) = view.since else { return Ok(Some(reading(view)?)) };
    // Merely listing a comparison's files can take a merge of each, and a page asks for every block.
    let known = &view.workspace().env().remembered.compared_readings;
    let key = (view.snapshot.record.id, since.record.id);
    let compared = match known.get(&key).and_then(|weak| weak.upgrade()) {
        Some(compared) => compared,
        None => reading(view)?,
    };
    known.put(key, Arc::downgrade(&compared), 0);
    Ok(Some(compared))
}

/// Like [`folds`], but it waits no longer than `patience`. The work then goes on in the background.
pub fn folds_within(view: &ReviewView, patience: Duration) -> Result<Folds> {
    if !can_fold(view) {
        return Ok(Folds::None);
    }
    // A failure counts as unknown. Whoever then calls `folds` meets it again, and reports it.
    let known = reading_if_known(view)?.or_else(|| start(view).recv_timeout(patience).ok()?.ok());
    Ok(match known {
        Some(reading) => worth_folding(reading).map_or(Folds::None, Folds::Some),
        None => Folds::Unknown,
    })
}

/// Makes a view go by what is to read. A file that needs nothing read, not even a repeat, counts
/// as viewed from then on. That is not stored, so it ends with the view.
pub fn fold(view: &mut ReviewView, reading: Arc<ChangeReading>) -> Result<()> {
    let has_such_a_file =
        reading.files.iter().any(|file| file.explained_by().is_some_and(|it| it.is_empty()));
    view.folds = Some(reading);
    if has_such_a_file && view.step.is_none() {
        let files = changed_files(view, None)?.into_iter();
        let read = files.filter(|file| file.is_in_snapshot && file.is_viewed_by_itself());
        let paths: BTreeSet<_> = read.map(|file| file.change.path).collect();
        view.viewed.extend(paths);
    }
    Ok(())
}

/// Whole files have no edits to explain, and a document is read rendered.
fn can_fold(view: &ReviewView) -> bool {
    let spec = view.resolved();
    !spec.is_plain_source && !spec.is_document
}

fn worth_folding(reading: Arc<ChangeReading>) -> Option<Arc<ChangeReading>> {
    let explained = reading.changed_lines() - reading.to_read();
    (explained >= FEWEST_FOLDED).then_some(reading)
}

/// Works the reading out on another thread, which has to open the same view for itself.
fn start(view: &ReviewView) -> mpsc::Receiver<Result<Arc<ChangeReading>>> {
    let env = view.workspace().env().clone();
    let root = view.workspace().root().to_owned();
    let shown = view.resolved();
    let work = move || {
        let open = OpenReview::open(&Workspace::open(&env, &root)?, shown.review)?;
        let step = shown.step.map(|step| step.to_string());
        let spec = ViewSpec {
            snapshot: SnapshotRef::Id(shown.snapshot),
            since: shown.since.map_or(Since::Start, |id| Since::Snapshot(SnapshotRef::Id(id))),
            step: step.as_deref(),
            order: shown.order,
        };
        let view = ReviewView::new(&open, spec)?;
        // Whoever finds the reading goes on to the flags, and should not have to wait again.
        evidence(&view);
        reading(&view)
    };
    let (sender, receiver) = mpsc::channel();
    // If nobody waits for the result any more, it is in the cache all the same.
    thread::spawn(move || drop(sender.send(work())));
    receiver
}
