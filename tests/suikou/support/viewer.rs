//! A running viewer, and plain HTTP to it.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::Command,
    time::Duration,
};

use super::{Running, User, Value, eventually, text};

pub struct Viewer {
    pub port: u16,
    pub token: String,
    _process: Option<Running>,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub head: String,
    pub body: String,
}

impl Viewer {
    pub fn start(user: &User, command: Command) -> Self {
        let mut process = Running::start(command, Some(b""));
        eventually("the viewer listens", || {
            assert!(process.is_running(), "the viewer ended");
            user.ok(&["status", "--json"])["running"] == true
        });
        Self { _process: Some(process), ..Self::attach(user) }
    }

    /// The viewer that is running already.
    pub fn attach(user: &User) -> Self {
        let port = text(&user.ok(&["status", "--json"])["url"])
            .rsplit(':')
            .next()
            .unwrap()
            .parse()
            .unwrap();
        let token = std::fs::read_to_string(user.home.join(".local/state/suikou/token")).unwrap();
        Self { port, token, _process: None }
    }

    pub fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        stream
    }

    /// The start of a signed-in request, up to where more headers could go.
    pub fn head(&self, method: &str, path: &str) -> String {
        format!(
            "{method} {path} HTTP/1.1\r\nHost: 127.0.0.1:{}\r\nAuthorization: Bearer {}\r\n",
            self.port, self.token
        )
    }

    pub fn request(&self, path: &str, body: &[u8]) -> Vec<u8> {
        [
            format!("{}Content-Length: {}\r\n\r\n", self.head("POST", path), body.len()).as_bytes(),
            body,
        ]
        .concat()
    }

    pub fn raw(&self, request: impl AsRef<[u8]>) -> Answer {
        let mut stream = self.connect();
        stream.write_all(request.as_ref()).unwrap();
        Answer::read(stream).expect("no answer")
    }

    pub fn get(&self, path: &str) -> Answer {
        self.raw(self.head("GET", path) + "\r\n")
    }

    /// The answer of a route under `/api/`, checked against the schema of that name.
    #[track_caller]
    pub fn api(&self, route: &str, schema: &str) -> Value {
        let answer = self.get(&format!("/api/{route}"));
        assert_eq!(answer.status, 200, "{}", answer.body);
        let value = answer.json();
        super::assert_valid(&format!("api/{schema}"), &value);
        value
    }

    pub fn post(&self, path: &str, body: &[u8]) -> Answer {
        self.raw(self.request(path, body))
    }
}

impl Answer {
    pub fn read(stream: TcpStream) -> Option<Self> {
        let (mut reader, mut head) = (BufReader::new(stream), String::new());
        while !head.ends_with("\r\n\r\n") {
            reader.read_line(&mut head).ok().filter(|read| *read > 0)?;
        }
        let mut answer =
            Self { status: head.split(' ').nth(1)?.parse().ok()?, head, body: String::new() };
        let mut body = vec![0; answer.header("Content-Length")?.parse().ok()?];
        reader.read_exact(&mut body).ok()?;
        answer.body = String::from_utf8_lossy(&body).into_owned();
        Some(answer)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("not JSON: {}", self.body))
    }
}
