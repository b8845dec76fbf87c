//! What all requests share.

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use super::{access::Access, news::News, shares::Shares};
use crate::{
    cache::Cache,
    error::{Error, ErrorCode, Result},
    model::{IdQuery, ReviewId},
    review::{
        Env, OpenReview, Process, Workspace, lifecycle,
        sync::Readers,
        view::{self, Vetoes},
    },
    viewer::render::highlight::Highlighter,
};

/// How long it is taken for granted that a review is still in the same project.
const LOCATION_LIFETIME: Duration = Duration::from_secs(3);
const LOCATION_CACHE_BYTES: usize = 1 << 16;

/// The state of a running viewer.
pub struct App {
    pub env: Env,
    pub access: Access,
    pub readers: Arc<Readers>,
    pub shares: Shares,
    pub news: News,
    pub highlighter: Highlighter,
    locations: Cache<ReviewId, Location>,
}

/// The project in which a review was last found.
#[derive(Clone)]
struct Location {
    root: PathBuf,
    found_at: Instant,
}

impl App {
    /// A viewer with empty caches.
    pub fn new(env: &Env, access: Access) -> Self {
        Self {
            env: env.for_process(Process::Viewer),
            access,
            readers: Arc::default(),
            shares: Shares::default(),
            news: News::start(env),
            highlighter: Highlighter::default(),
            locations: Cache::new(LOCATION_CACHE_BYTES),
        }
    }

    /// Opens a review without looking through every project on every request.
    pub fn open(&self, id: &str) -> Result<OpenReview> {
        if let Ok(id) = id.parse()
            && let Some(open) = self.open_where_last_found(id)
        {
            self.readers.note_open_review(id);
            return Ok(open);
        }
        let open = lifecycle::open(&self.env, &IdQuery::new(id))?;
        self.readers.note_open_review(open.id());
        let root = open.workspace().root().to_owned();
        self.locations.put(open.id(), Location { root, found_at: Instant::now() }, 0);
        Ok(open)
    }

    /// Like [`App::open`], for the poll of an open page. That page's review did exist, so "not
    /// found" is reported as "deleted".
    pub fn open_again(&self, id: &str) -> Result<OpenReview> {
        self.open(id).map_err(|error| {
            match lifecycle::locate_review(&self.env, &IdQuery::new(id)) {
                // A private review leaves no record of who deleted it.
                Err(gone) if gone.code == ErrorCode::ReviewNotFound => {
                    ErrorCode::ReviewNotFound.error("This review has been deleted", "")
                }
                _ => error,
            }
        })
    }

    /// Opens a deleted review whose vetoes still block its change. For any other review this
    /// returns `error`, which is what [`App::open`] failed with.
    pub fn open_deleted(&self, id: &str, error: Error) -> Result<(OpenReview, Vetoes)> {
        let Ok(open) = lifecycle::open_deleted(&self.env, &IdQuery::new(id)) else {
            return Err(error);
        };
        let vetoes = view::vetoes_of_deleted(&open)?.ok_or(error)?;
        Ok((open, vetoes))
    }

    fn open_where_last_found(&self, id: ReviewId) -> Option<OpenReview> {
        let location = self.locations.get(&id)?;
        if location.found_at.elapsed() >= LOCATION_LIFETIME {
            return None;
        }
        // On an error, fall back to the full search. It finds a review that has moved, or else
        // meets the same error and reports it.
        let workspace = Workspace::open(&self.env, &location.root).ok()?;
        OpenReview::open(&workspace, id).ok()
    }
}
