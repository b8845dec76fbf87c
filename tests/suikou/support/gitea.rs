//! A real Gitea on loopback. The tests share one, take turns with it, and have a repository each.

use std::{
    collections::BTreeMap,
    net::TcpListener,
    os::unix::{fs::MetadataExt, process::CommandExt},
    process::{Child, Stdio},
    sync::{LazyLock, Mutex, MutexGuard, PoisonError},
    thread,
};

use super::*;

/// The account that Gitea runs under if the tests run as root, which it refuses.
const NOBODY: u32 = 65534;

/// Runs Gitea until the standard input ends, as it does however the tests do, and then clears up.
const SERVE: &str = r#"./gitea web > log 2>&1 & read -r _; kill -9 $!; wait; rm -rf "$PWD""#;

static GITEA: LazyLock<Mutex<Gitea>> = LazyLock::new(|| Mutex::new(Gitea::start()));

pub struct Gitea {
    pub url: String,
    tokens: BTreeMap<&'static str, String>,
    _server: Child,
}

impl Gitea {
    /// It has the users ana, bo, cy and eve.
    pub fn turn() -> MutexGuard<'static, Self> {
        GITEA.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn start() -> Self {
        let folder = tempfile::tempdir().unwrap().keep();
        let is_root = fs::metadata(&folder).unwrap().uid() == 0;
        let shell = |script: &str| {
            let mut shell = Command::new("sh");
            shell.args(["-c", script]).current_dir(&folder).env_clear();
            shell
                .env("PATH", std::env::var("PATH").unwrap())
                .env("HOME", &folder)
                .env("USER", "gitea");
            shell
        };
        // The other account may not be able to reach the folder that it is installed in.
        Running::start(shell(r#"cp "$(command -v gitea)" gitea"#), Some(b"")).finish().succeeded();
        if is_root {
            std::os::unix::fs::chown(&folder, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let unprivileged = |script: &str| {
            let mut shell = shell(script);
            if is_root {
                shell.uid(NOBODY).gid(NOBODY);
            }
            shell
        };
        let run = |script: &str, input: &str| {
            Running::start(unprivileged(script), Some(input.as_bytes())).finish().succeeded().stdout
        };

        let port = free_port();
        run(
            "mkdir -p custom/conf && cat > custom/conf/app.ini && ./gitea migrate",
            &settings(port),
        );
        let tokens = ["ana", "bo", "cy", "eve"].map(|name| {
            let options = "--random-password --must-change-password=false --access-token";
            let create = format!(
                "./gitea admin user create --username {name} --email {name}@example.com {options}"
            );
            let printed = run(&create, "");
            (name, printed.split_whitespace().last().unwrap().to_owned())
        });
        let mut serve = unprivileged(SERVE);
        let server =
            serve.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let url = format!("http://127.0.0.1:{port}");
        let gitea = Self { url, tokens: tokens.into(), _server: server.unwrap() };
        let user = format!("{}/api/v1/user", gitea.url);
        eventually("Gitea answers", || {
            thread::sleep(Duration::from_millis(100));
            call("GET", &user, gitea.token("ana"), Value::Null)
                .is_some_and(|(status, _)| status == 200)
        });
        gitea
    }

    pub fn token(&self, login: &str) -> &str {
        &self.tokens[login]
    }

    /// Makes `request`, such as `GET user`, as the user `login`.
    pub fn try_call(&self, login: &str, request: &str, body: Value) -> (u16, Value) {
        let (method, path) = request.split_once(' ').unwrap();
        call(method, &format!("{}/api/v1/{path}", self.url), self.token(login), body).unwrap()
    }

    #[track_caller]
    pub fn call(&self, login: &str, request: &str, body: Value) -> Value {
        let (status, answer) = self.try_call(login, request, body);
        assert!(status < 300, "{request}: {status} {answer}");
        answer
    }

    /// Makes a request that Gitea refuses until it has dealt with a push in the background.
    #[track_caller]
    pub fn call_when_ready(&self, login: &str, request: &str, body: &Value) {
        eventually(request, || {
            thread::sleep(Duration::from_millis(100));
            self.try_call(login, request, body.clone()).0 < 300
        });
    }
}

/// A port below those that the system hands out, so that no other test is given it meanwhile.
fn free_port() -> u16 {
    let first = 20_000 + (std::process::id() % 10_000) as u16;
    (first..).find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap()
}

fn settings(port: u16) -> String {
    format!(
        "[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = {port}\nROOT_URL = http://127.0.0.1:{port}/\n\
         DISABLE_SSH = true\nOFFLINE_MODE = true\n\
         [database]\nDB_TYPE = sqlite3\nSQLITE_JOURNAL_MODE = WAL\nSQLITE_TIMEOUT = 30000\n\
         [security]\nINSTALL_LOCK = true\n\
         [api]\nMAX_RESPONSE_ITEMS = 3\n\
         [cron]\nENABLED = false\n[cron.update_checker]\nENABLED = false\n[actions]\nENABLED = false\n\
         [indexer]\nISSUE_INDEXER_TYPE = db\n[queue]\nTYPE = channel\n[log]\nLEVEL = Warn\n"
    )
}
