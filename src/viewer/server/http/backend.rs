//! tiny_http, on a socket in a folder that only this user can enter. No other file knows tiny_http.

use std::{
    fs,
    io::{self, Read, Write},
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    sync::Arc,
    thread,
};

use parking_lot::Mutex;
use tempfile::TempDir;
use tiny_http::Method;

use super::{request::Request, response::Response};
use crate::{
    error::{ErrorCode, Result},
    platform,
};

/// The function that answers requests.
type Handler = Arc<dyn Fn(&Request) -> Response + Send + Sync>;

/// Keeps a tiny_http server running, and passes requests to it.
pub struct Backend {
    socket_dir: PathBuf,
    handler: Handler,
    server: Mutex<RunningServer>,
}

/// One tiny_http server. Dropping it ends the server and removes its socket.
struct RunningServer {
    server: Arc<tiny_http::Server>,
    socket: PathBuf,
    _folder: TempDir,
}

impl Backend {
    /// Starts tiny_http, with its socket under `socket_dir`, which is emptied first.
    pub fn start(socket_dir: &Path, handler: Handler) -> io::Result<Self> {
        // The last viewer's socket is still there. If it cannot be removed, it does no harm.
        let _ = fs::remove_dir_all(socket_dir);
        let server = Mutex::new(RunningServer::start(socket_dir, &handler)?);
        Ok(Self { socket_dir: socket_dir.to_owned(), handler, server })
    }

    /// Sends a whole request, and returns the whole answer.
    pub fn exchange(&self, request: &[u8]) -> io::Result<Vec<u8>> {
        let mut stream = self.connect()?;
        stream.write_all(request)?;
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer)?;
        Ok(answer)
    }

    fn connect(&self) -> io::Result<platform::LocalStream> {
        use io::ErrorKind::{ConnectionRefused, NotFound};
        let mut server = self.server.lock();
        match platform::LocalStream::connect(&server.socket) {
            // Restart the server. Once the process has run out of file descriptors, tiny_http never
            // accepts a connection again.
            Err(cause) if matches!(cause.kind(), ConnectionRefused | NotFound) => {
                *server = RunningServer::start(&self.socket_dir, &self.handler)?;
                platform::LocalStream::connect(&server.socket)
            }
            outcome => outcome,
        }
    }
}

impl RunningServer {
    fn start(socket_dir: &Path, handler: &Handler) -> io::Result<Self> {
        // Fall back to the temporary folder. A socket's path may have only about 100 bytes, and
        // some file systems cannot hold sockets.
        Self::start_in(socket_dir, handler)
            .or_else(|_| Self::start_in(Path::new(platform::SHORT_TEMP_DIR), handler))
    }

    fn start_in(parent: &Path, handler: &Handler) -> io::Result<Self> {
        platform::create_private_dir(parent)?;
        let folder = tempfile::Builder::new()
            .prefix("suikou-")
            .permissions(platform::permissions(0o700))
            .tempdir_in(parent)?;
        let socket = folder.path().join("http");
        let server = Arc::new(tiny_http::Server::http_unix(&socket).map_err(io::Error::other)?);
        let receiver = server.clone();
        let handler = handler.clone();
        thread::Builder::new().spawn(move || receive(&receiver, &handler))?;
        Ok(Self { server, socket, _folder: folder })
    }
}

impl Drop for RunningServer {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

/// Answers each request in a thread of its own, until the server is unblocked.
fn receive(server: &tiny_http::Server, handler: &Handler) {
    loop {
        match server.recv() {
            Ok(request) => {
                let handler = handler.clone();
                // If no thread can be started, the request is dropped, and tiny_http answers 500.
                let _ = thread::Builder::new().spawn(move || answer(request, &handler));
            }
            // Accepting a connection failed, and tiny_http accepts no more. Keep receiving, since
            // the connections that it already has still need an answer.
            Err(cause) if cause.raw_os_error().is_some() => {}
            Err(_) => return,
        }
    }
}

/// The bytes of a response, as they are sent.
pub fn encode(response: &Response) -> Vec<u8> {
    [head_of(response).as_bytes(), &response.body].concat()
}

fn head_of(response: &Response) -> String {
    response.head(tiny_http::StatusCode(response.status).default_reason_phrase())
}

fn answer(mut raw: tiny_http::Request, handler: &Handler) {
    let response = match read(&mut raw) {
        Ok(request) => run_handler(handler, &request),
        Err(error) => Response::failure(&error),
    };
    let is_head = *raw.method() == Method::Head;
    let bytes = if is_head { head_of(&response).into_bytes() } else { encode(&response) };
    // tiny_http's own way to respond would drop the `Connection: close` header.
    let mut writer = raw.into_writer();
    // If this fails, `exchange` has failed too, and the listener reports that.
    let _ = writer.write_all(&bytes).and_then(|()| writer.flush());
}

/// Calls the handler, and turns a panic into an error that the client can show.
fn run_handler(handler: &Handler, request: &Request) -> Response {
    match catch_unwind(AssertUnwindSafe(|| handler(request))) {
        Ok(response) => response,
        // The panic hook has already printed the message.
        Err(_) => {
            let hint = "Its output, or server.log, says where.";
            Response::failure(&ErrorCode::ServerFailed.error("The viewer hit a bug", hint))
        }
    }
}

fn read(raw: &mut tiny_http::Request) -> Result<Request> {
    let mut headers = Vec::new();
    for header in raw.headers() {
        let name = header.field.to_string().to_ascii_lowercase();
        headers.push((name, header.value.to_string()));
    }
    let mut body = Vec::new();
    if let Err(cause) = raw.as_reader().read_to_end(&mut body) {
        let message = format!("The viewer could not read the request: {cause}");
        return Err(ErrorCode::ServerFailed.error(message, "Try again."));
    }
    let is_post = match raw.method() {
        Method::Post => true,
        Method::Get | Method::Head => false,
        _ => return Err(ErrorCode::NotFound.error("No route has that method", "Use GET or POST.")),
    };
    let (path, query) = raw.url().split_once('?').unwrap_or((raw.url(), ""));
    let query = form_urlencoded::parse(query.as_bytes()).into_owned().collect();
    Ok(Request { is_post, path: path.to_owned(), body, query, headers })
}
