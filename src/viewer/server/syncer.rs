//! Keeps shared reviews in sync while the viewer runs.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
    thread,
    time::{Duration, Instant},
};

use crate::review::{
    Env, Workspace,
    sync::{self, Backoff},
};

/// A page that is open asks for news more often than this.
const READER_GONE: Duration = Duration::from_secs(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);
const TICK: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Syncer {
    last_request: Mutex<Option<Instant>>,
}

/// When each project is polled next. A project that is being polled has no time.
type Schedule = HashMap<PathBuf, (Backoff, Option<Instant>)>;

impl Syncer {
    pub fn note_reader(&self) {
        *self.last_request.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
    }

    /// Polls the remotes for as long as someone cares: an open page, or a waiting agent, which
    /// may be unable to fetch for itself.
    pub fn run(&self, env: &Env) {
        let schedule: Arc<Mutex<Schedule>> = Arc::default();
        loop {
            let last_request = *self.last_request.lock().unwrap_or_else(PoisonError::into_inner);
            let is_read = last_request.is_some_and(|time| time.elapsed() < READER_GONE);
            for project in env.projects() {
                let mut projects = schedule.lock().unwrap_or_else(PoisonError::into_inner);
                let root = project.root().to_owned();
                let (_, due) = projects
                    .entry(root.clone())
                    .or_insert((Backoff::up_to(LONGEST_PAUSE), Some(Instant::now())));
                if due.take_if(|due| *due <= Instant::now()).is_some() {
                    // A thread each, so that one unreachable remote holds up no other project.
                    let (env, schedule) = (env.clone(), schedule.clone());
                    thread::spawn(move || poll(&env, &root, is_read, &schedule));
                }
            }
            thread::sleep(TICK);
        }
    }
}

fn poll(env: &Env, root: &Path, is_read: bool, schedule: &Mutex<Schedule>) {
    let repo = Workspace::open(env, root).ok().filter(|workspace| {
        sync::has_shared(workspace) && (is_read || sync::is_awaited(workspace))
    });
    let news = repo.map(|repo| env.or_warn(sync::sync_shared(&repo)) == Some(true));
    if let Some((backoff, due)) =
        schedule.lock().unwrap_or_else(PoisonError::into_inner).get_mut(root)
    {
        // Where nobody cares, the pause stays short, for when somebody does.
        *due = Some(
            Instant::now()
                + backoff.after(news.unwrap_or(true)) * if news.is_some() { 1 } else { 2 },
        );
    }
}
