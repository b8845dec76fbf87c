//! The viewer: pages rendered on the server, small scripts, and the reviewer's HTTP API.

mod assets;
mod file_view;
mod fingerprint;
mod html;
mod page_state;
mod render;
mod search;
mod server;
mod view;

use std::{
    net::Ipv4Addr,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

#[cfg(test)]
pub use {
    page_state::{BoardUpdate, PageState},
    server::actions::{Action, Outcome},
    server::api::ReviewState,
};

use server::{access, http, routes, syncer};

use crate::{
    cache::Cache,
    error::{Atom, Result},
    local::{Bind, ServerInfo, ServerLock},
    model::IdQuery,
    platform,
    review::{Env, OpenReview, Process, Workspace, lifecycle},
};

/// How long it is taken for granted that a review is still in the same project.
const LOCATION_LIFETIME: Duration = Duration::from_secs(3);

pub struct Server {
    listener: http::Listener,
    app: Arc<App>,
    _lock: ServerLock,
}

/// What all requests share.
struct App {
    env: Env,
    access: access::Access,
    syncer: syncer::Syncer,
    locations: Cache<crate::model::ReviewId, (PathBuf, Instant)>,
}

impl Server {
    /// Starts to listen. `None` if a viewer is running already.
    pub fn bind(env: &Env, port: Option<u16>) -> Result<Option<Self>> {
        let Some(lock) = env.dirs.lock_server()? else { return Ok(None) };
        platform::raise_open_file_limit();
        let (config, port) = (&env.config, port.unwrap_or(env.config.port));
        let address =
            if config.bind == Bind::All { Ipv4Addr::UNSPECIFIED } else { Ipv4Addr::LOCALHOST };
        let listener = http::Listener::bind((address, port).into()).map_err(|cause| {
            let hint =
                "Choose another with --port, or with `port` in config.toml. 0 picks a free one.";
            Atom::ServerFailed.error(format!("Cannot listen on port {port}: {cause}"), hint)
        })?;
        let origin = config.origin(listener.port());
        let access = access::Access::new(env.dirs.token()?, config, &origin);
        lock.publish(&ServerInfo { pid: std::process::id(), origin })?;
        let app = App {
            env: env.for_process(Process::Viewer),
            access,
            syncer: syncer::Syncer::default(),
            locations: Cache::new(1 << 16),
        };
        Ok(Some(Self { listener, app: Arc::new(app), _lock: lock }))
    }

    /// Serves until the process is ended, or can no longer listen.
    pub fn run(self) -> Result<()> {
        let app = self.app.clone();
        if app.env.config.sync.auto {
            std::thread::spawn(move || app.syncer.run(&app.env));
        }
        let (app, limit) = (self.app.clone(), self.app.env.config.limits.request_bytes);
        let cause =
            self.listener.serve(limit, Arc::new(move |request| routes::respond(&app, request)));
        Err(Atom::ServerFailed.error(
            format!("The viewer can no longer accept connections: {cause}"),
            "Start it again. Nothing is lost.",
        ))
    }
}

impl App {
    /// Opens a review without looking through every project on every request.
    fn open(&self, id: &str) -> Result<OpenReview> {
        let known = id.parse().ok().and_then(|id| Some((id, self.locations.get(&id)?)));
        if let Some((id, (root, _))) =
            known.filter(|(_, (_, found))| found.elapsed() < LOCATION_LIFETIME)
            && let Ok(handle) = Workspace::open(&self.env, &root)
                .and_then(|workspace| OpenReview::open(&workspace, id))
        {
            return Ok(handle);
        }
        let handle = lifecycle::open(&self.env, &IdQuery::new(id))?;
        self.locations.put(handle.id(), (handle.workspace().root().to_owned(), Instant::now()), 0);
        Ok(handle)
    }
}
