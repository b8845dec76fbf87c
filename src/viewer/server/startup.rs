//! Starting the viewer, and running it.

use std::{net::Ipv4Addr, process, sync::Arc, thread};

use super::{
    access::Access,
    app::App,
    folding,
    http::{Backend, Listener},
    routes,
};
use crate::{
    error::{ErrorCode, Result},
    local::{Bind, ServerInfo, ServerLock},
    platform,
    review::{
        Env,
        pull_request::PullRequestSync,
        sync::{BackgroundSync, Client},
    },
};

/// A viewer that listens, but does not answer until it is run.
pub struct Server {
    listener: Listener,
    backend: Backend,
    app: Arc<App>,
    _lock: ServerLock,
}

impl Server {
    /// Starts to listen. `None` if a viewer is running already.
    pub fn bind(env: &Env, port: Option<u16>) -> Result<Option<Self>> {
        let Some(lock) = env.dirs.lock_server()? else { return Ok(None) };
        platform::raise_open_file_limit();
        let config = &env.config;
        let port = port.unwrap_or(config.port);
        let address =
            if config.bind == Bind::All { Ipv4Addr::UNSPECIFIED } else { Ipv4Addr::LOCALHOST };
        let listener = Listener::bind((address, port).into()).map_err(|cause| {
            let hint =
                "Choose another with --port, or with `port` in config.toml. 0 picks a free one.";
            ErrorCode::ServerFailed.error(format!("Cannot listen on port {port}: {cause}"), hint)
        })?;
        let origin = config.origin(listener.port());
        let access = Access::new(env.dirs.token()?, config, &origin);
        // `App::new` notes which reviews exist already, so it must run before the address is
        // published. Otherwise a review that an agent starts at once could be taken for an old one,
        // and notify nobody.
        let app = Arc::new(App::new(env, access));
        let backend = start_backend(app.clone())?;
        let inbox_url = config.inbox_url(listener.port());
        lock.publish(&ServerInfo {
            pid: process::id(),
            origin: inbox_url,
            port: listener.port(),
            version: ServerInfo::THIS_VERSION.to_owned(),
        })?;
        Ok(Some(Self { listener, backend, app, _lock: lock }))
    }

    /// Serves until the process is ended.
    pub fn run(self) -> ! {
        let client = Client::Viewer(self.app.readers.clone());
        let _background = BackgroundSync::start(&self.app.env, client);
        let _exchanging = PullRequestSync::for_viewer(&self.app.env, self.app.readers.clone());
        if !self.app.env.config.notify.command.is_empty() {
            let app = self.app.clone();
            thread::spawn(move || app.news.watch(&app.env));
        }
        let env = self.app.env.clone();
        thread::spawn(move || folding::read_ahead(&env));
        self.listener.serve(self.backend, self.app.env.config.limits.request_bytes)
    }
}

fn start_backend(app: Arc<App>) -> Result<Backend> {
    let socket_dir = app.env.dirs.server_sockets();
    let handler = Arc::new(move |request: &_| routes::respond(&app, request));
    Backend::start(&socket_dir, handler).map_err(|cause| {
        ErrorCode::ServerFailed.error(
            format!("The viewer cannot create its private socket: {cause}"),
            "It needs to create a Unix socket in suikou's state folder or in /tmp. Start it outside any sandbox.",
        )
    })
}
