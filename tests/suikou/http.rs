//! Who may use the viewer, and that no request can take it down.

use std::{
    fs,
    io::{Read, Write},
    net::TcpStream,
    os::unix::fs::PermissionsExt,
};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::support::*;

/// Connects and sends `bytes`, without waiting for an answer.
fn send(viewer: &Viewer, bytes: impl AsRef<[u8]>) -> TcpStream {
    let mut stream = viewer.connect();
    stream.write_all(bytes.as_ref()).unwrap();
    stream
}

/// Starts a viewer that may have only `limit` files open.
fn viewer_with_file_limit(user: &User, limit: usize) -> Viewer {
    let mut command = user.command("sh");
    command.args(["-c", &format!("ulimit -n {limit}; exec suikou --port 0 --no-open")]);
    Viewer::start(user, command)
}

#[test]
fn every_route_but_assets_and_sign_in_needs_the_token() {
    let ana = User::on_topic();
    let (review, viewer) = (ana.create_diff(&[]), ana.viewer());
    let ask = |method: &str, path: &str, header: &str| {
        viewer.raw(format!("{method} {path} HTTP/1.1\r\nHost: localhost:1\r\n{header}\r\n"))
    };
    let page = format!("/reviews/{}", review.id);
    for (method, path) in [
        ("GET", "/".to_owned()),
        ("GET", page.clone()),
        ("GET", format!("/api{page}")),
        ("POST", format!("/api{page}/actions")),
        ("GET", "/login?token=no".to_owned()),
    ] {
        let answer = ask(method, &path, "Authorization: Bearer wrong\r\n");
        assert_eq!((answer.status, answer.body.contains("suikou login")), (401, true), "{path}");
    }
    assert_eq!(ask("GET", "/assets/any/review.js", "").status, 200);

    let signed_in = ask("GET", &format!("/login?token={}&next={page}", viewer.token), "");
    let cookie = signed_in.header("Set-Cookie").unwrap();
    assert!(
        cookie.contains("HttpOnly") && cookie.contains("SameSite") && cookie.contains("Max-Age")
    );
    assert_eq!(signed_in.header("Location"), Some(page.as_str()));
    let answer =
        ask("GET", &page, &format!("Cookie: other=1; {}\r\n", cookie.split(';').next().unwrap()));
    assert!(
        answer.status == 200
            && answer.header("Content-Security-Policy").unwrap().starts_with("default-src 'none'")
    );
    assert_eq!(
        ana.home.join(".local/state/suikou/token").metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );

    for next in [
        "//evil.example",
        "https://evil.example",
        "/%5Cevil.example",
        "/%09/evil.example",
        "/%0d%0aX-Evil:%201",
    ] {
        let answer = ask("GET", &format!("/login?token={}&next={next}", viewer.token), "");
        assert_eq!((answer.header("Location"), answer.header("X-Evil")), (Some("/"), None));
    }
}

#[test]
fn a_foreign_host_or_origin_is_refused_even_with_the_token() {
    let ana = User::new();
    let viewer = ana.configure("host = 'box.example'").viewer();
    let status = |host: &str, origin: &str| {
        let origin =
            if origin.is_empty() { String::new() } else { format!("Origin: {origin}\r\n") };
        viewer
            .raw(format!(
                "GET / HTTP/1.1\r\nHost: {host}\r\n{origin}Authorization: Bearer {}\r\n\r\n",
                viewer.token
            ))
            .status
    };
    for (host, origin) in [
        ("localhost:9", "http://localhost:9"),
        ("[::1]:9", ""),
        ("127.0.0.1", ""),
        ("box.example:9", ""),
    ] {
        assert_eq!(status(host, origin), 200, "{host} {origin}");
    }
    let foreign = [
        ("evil.example", ""),
        ("localhost.evil.example", ""),
        ("127.0.0.1.evil.example:9", ""),
        ("localhost:9", "http://evil.example"),
        ("localhost:9", "http://localhost:8"),
        ("localhost:9", "null"),
    ];
    for (host, origin) in foreign {
        assert_eq!(status(host, origin), 403, "{host} {origin}");
    }
}

#[test]
fn get_changes_no_review_and_refresh_does() {
    let ana = User::new();
    let review = ana.select("a.txt");
    let (tip, before) = (review.tip(), review.state());
    ana.write("a.txt", "changed\n");
    for part in ["", "/state", "/finish", "/markdown", "/file?path=a.txt", "/search?q=line"] {
        assert_eq!(
            ana.viewer().get(&format!("/reviews/{}{part}", review.id)).status,
            200,
            "{part}"
        );
    }
    assert_eq!((review.tip(), &review.state()["snapshot"]), (tip, &before["snapshot"]));
    assert_ne!(review.act(json!({ "action": "refresh" }))["snapshot"], before["snapshot"]);
}

#[test]
fn a_huge_content_length_is_refused_and_the_server_lives() {
    let ana = User::new();
    let viewer = ana.viewer();
    for length in [17_000_000, 1 << 50, u64::MAX] {
        let answer = viewer
            .raw(format!("{}Content-Length: {length}\r\n\r\n", viewer.head("POST", "/reviews")));
        assert_eq!((answer.status, &answer.json()["error"]), (413, &json!("too_large")));
    }
    assert!(viewer.post("/reviews", &vec![b' '; 17_000_000]).body.contains("request_bytes"));
    assert_eq!(viewer.get("/").status, 200);
}

#[test]
fn a_refused_request_holds_nothing_once_its_client_has_gone() {
    let ana = User::new();
    let viewer = viewer_with_file_limit(&ana, 64);
    let refusals = [
        ("POST / HTTP/1.1\r\nContent-Length: 70000000\r\n\r\n", 413),
        ("POST / HTTP/1.1\r\nContent-Length: 99999999999999999999999\r\n\r\n", 413),
        ("POST / HTTP/1.1\r\nContent-Length: -1\r\n\r\n", 400),
        ("POST / HTTP/1.1\r\nContent-Length: 0\r\nContent-Length: 70000000\r\n\r\n", 400),
        ("POST / HTTP/1.1\r\nHost: localhost\r\n Content-Length: 70000000\r\n\r\n", 400),
        ("GET / HTTP/2.0\r\n\r\n", 400),
        ("GET / HTTP/2.0 HTTP/1.1\r\n\r\n", 400),
    ];
    // If each kept even one file open, the viewer would run out.
    for (request, status) in refusals {
        for _ in 0..70 {
            assert_eq!(viewer.raw(request).status, status, "{request}");
        }
    }
    assert_eq!(viewer.get("/").status, 200);
}

#[test]
fn a_head_past_its_limit_is_refused_before_it_ends() {
    let ana = User::new();
    let viewer = ana.viewer();
    let head = viewer.head("GET", "/");
    let within_limit = format!("{head}Cookie: other={}\r\n\r\n", "a".repeat(250_000));
    assert_eq!(viewer.raw(within_limit).status, 200);
    for unfinished in [
        format!("{head}Cookie: {}", "a".repeat(1 << 20)),
        format!("{head}{}", "A: b\r\n".repeat(50_000)),
        format!("GET /{}", "a".repeat(300_000)),
    ] {
        let answer = viewer.raw(unfinished);
        assert_eq!((answer.status, &answer.json()["error"]), (431, &json!("too_large")));
    }
}

#[test]
fn a_connection_that_stalls_is_ended() {
    let ana = User::new();
    let viewer = ana.viewer();
    let (mut silent, stalled) = (viewer.connect(), send(viewer, viewer.head("GET", "/")));
    assert_eq!(Answer::read(stalled).unwrap().status, 408);
    assert_eq!(silent.read(&mut [0]).unwrap(), 0);
}

#[test]
fn the_oldest_of_many_stalled_connections_gives_way() {
    let ana = User::new();
    let viewer = viewer_with_file_limit(&ana, 400);
    // This process holds the other ends, and macOS allows only 256 files by default.
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: current.map(|it| it.max(2048)), maximum })
        .unwrap();
    let unfinished = "POST / HTTP/1.1\r\nContent-Length: 9\r\n\r\n";
    let mut stalled: Vec<_> = (0..520).map(|_| send(&viewer, unfinished)).collect();
    assert_eq!(viewer.get("/").status, 200);
    // Had it run out of time instead, the status would be 408.
    assert_eq!(Answer::read(stalled.remove(0)).unwrap().status, 400);
}

#[test]
fn only_a_few_large_bodies_are_held_at_once() {
    let ana = User::new();
    let viewer = ana.viewer();
    let head = "POST / HTTP/1.1\r\nContent-Length: 16000000\r\nExpect: 100-continue\r\n\r\n";
    let mut stalled = Vec::new();
    for _ in 0..9 {
        let mut stream = send(viewer, head);
        let mut go_on = *b"HTTP/1.1 ??? ????????\r\n\r\n";
        stream.read_exact(&mut go_on).unwrap();
        assert_eq!(&go_on, b"HTTP/1.1 100 Continue\r\n\r\n");
        stalled.push(stream);
    }
    assert_eq!(Answer::read(stalled.remove(0)).unwrap().status, 400);
    let preview = json!({ "body": "word ".repeat(100_000) }).to_string();
    assert_eq!(viewer.post("/preview", preview.as_bytes()).status, 200);
}

#[test]
fn bytes_that_are_not_ascii_may_stand_in_a_cookie_or_an_address() {
    let ana = User::on_topic();
    ana.write("größe.txt", "big\n").commit("Size");
    let (review, viewer) = (ana.create_diff(&[]), ana.viewer());
    for cookie in ["Cookie: user=José\r\n\r\n".as_bytes(), b"Cookie: user=Jos\xe9\0\r\n\r\n"] {
        assert_eq!(viewer.raw([viewer.head("GET", "/").as_bytes(), cookie].concat()).status, 200);
    }
    let file = viewer.get(&format!("/api/reviews/{}/file?path=größe.txt", review.id));
    assert_eq!(file.body, "big\n");
}

#[test]
fn a_second_request_on_a_connection_is_never_read() {
    let review = User::on_topic().create_diff(&[]);
    let viewer = review.user.viewer();
    let actions = format!("/api/reviews/{}/actions", review.id);
    let second = viewer.request(&actions, br#"{"action":"submit","verdict":"approve"}"#);
    let first = viewer.head("GET", "/signed-in") + "Connection: keep-alive\r\n\r\n";
    let mut answers = String::new();
    send(viewer, [first.as_bytes(), &second].concat()).read_to_string(&mut answers).unwrap();
    assert_eq!((answers.matches("HTTP/1.1 ").count(), review.is_approved()), (1, false));
}

#[test]
fn the_socket_behind_the_limits_is_private_and_is_made_again_if_it_is_lost() {
    let ana = User::new();
    let viewer = ana.viewer();
    for _ in 0..2 {
        assert_eq!(viewer.get("/").status, 200);
        let sockets = fs::read_dir(ana.home.join(".local/state/suikou/sockets")).unwrap();
        let folders: Vec<_> = sockets.map(|entry| entry.unwrap().path()).collect();
        assert_eq!(folders.len(), 1);
        assert_eq!(folders[0].metadata().unwrap().permissions().mode() & 0o777, 0o700);
        fs::remove_dir_all(&folders[0]).unwrap();
    }
}

#[test]
fn a_state_folder_that_is_too_deep_for_a_socket_still_serves() {
    let ana = User::new();
    let mut command = ana.suikou(&["--port", "0", "--no-open"]);
    let deep = ana.home.join("deep/".repeat(30));
    // The link lets the test's other commands find the viewer in the usual place.
    fs::create_dir_all(ana.home.join(".local/state")).unwrap();
    fs::create_dir_all(deep.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(ana.home.join(".local/state"), deep.with_file_name("state"))
        .unwrap();
    command.env("XDG_STATE_HOME", deep.with_file_name("state"));
    assert_eq!(Viewer::start(&ana, command).get("/").status, 200);
}

#[test]
fn transfer_encoding_is_refused() {
    let review = User::on_topic().create_diff(&[]);
    let (viewer, body) = (review.user.viewer(), r#"{"action":"submit","verdict":"approve"}"#);
    let head = viewer.head("POST", &format!("/api/reviews/{}/actions", review.id));
    let answer = viewer.raw(format!(
        "{head}Transfer-Encoding: chunked\r\n\r\n{:x}\r\n{body}\r\n0\r\n\r\n",
        body.len()
    ));
    assert!(
        answer.status == 400 && answer.body.contains("Transfer-Encoding") && !review.is_approved()
    );
}

#[test]
fn stalled_bodies_and_bursts_of_connections_starve_nobody() {
    let ana = User::new();
    let viewer = ana.viewer();
    let send = |request: String| send(viewer, request);
    for _ in 0..5 {
        let stalled: Vec<_> = (0..8)
            .map(|_| {
                send(format!("{}Content-Length: 5000\r\n\r\n{{", viewer.head("POST", "/reviews")))
            })
            .collect();
        let burst: Vec<_> = (0..30)
            .map(|_| send(format!("{}Connection: keep-alive\r\n\r\n", viewer.head("GET", "/"))))
            .collect();
        for stream in burst {
            assert_eq!(Answer::read(stream).unwrap().header("Connection"), Some("close"));
        }
        drop(stalled);
    }
}

#[test]
fn the_server_accepts_again_after_running_out_of_file_descriptors() {
    for limit in [40, 41] {
        let ana = User::new();
        let viewer = viewer_with_file_limit(&ana, limit);
        let connect = || TcpStream::connect(("127.0.0.1", viewer.port)).ok();
        let mut hogs: Vec<_> = (0..60).map(|_| viewer.connect()).collect();
        // The viewer has run out once it gives up on the first.
        assert_eq!(hogs[0].read(&mut [0]).unwrap(), 0);
        drop(hogs);
        eventually("it answers again", || {
            let Some(mut stream) = connect() else { return false };
            stream.write_all((viewer.head("GET", "/") + "\r\n").as_bytes()).is_ok()
                && Answer::read(stream).is_some_and(|answer| answer.status == 200)
        });
    }
}

#[test]
fn fifty_waiters_all_wake_while_ten_tabs_poll() {
    let review = User::on_topic().create_diff(&[]);
    let waiters: Vec<_> =
        (0..50).map(|_| review.user.spawn(&["wait", &review.id, "--after", "0"])).collect();
    eventually("they wait", || review.state()["agent_waiting"] == true);
    std::thread::scope(|scope| {
        for _ in 0..10 {
            scope.spawn(|| {
                (0..10).for_each(|_| {
                    assert_eq!(
                        review.user.viewer().get(&format!("/reviews/{}/state", review.id)).status,
                        200
                    )
                })
            });
        }
        review.submit("approve");
    });
    assert!(waiters.into_iter().all(|waiter| waiter.json()["approved"] == true));
}

#[test]
fn the_token_has_256_bits_and_deleting_its_file_changes_it() {
    let ana = User::new();
    let old_token = ana.viewer().token.clone();
    assert_eq!(old_token.len(), 64);
    assert!(old_token.bytes().all(|byte| byte.is_ascii_hexdigit()));

    ana.run(&["stop"]).succeeded();
    fs::remove_file(ana.home.join(".local/state/suikou/token")).unwrap();
    let viewer = Viewer::start(&ana, ana.suikou(&["--port", "0", "--no-open"]));
    let with_old_token = viewer.head("GET", "/").replace(&viewer.token, &old_token);
    assert_eq!(viewer.raw(with_old_token + "\r\n").status, 401);
    assert_eq!(viewer.get("/").status, 200);
}

#[test]
fn a_page_may_load_only_the_viewers_own_scripts_and_images() {
    let ana = User::new();
    let board = ana.viewer().get("/");
    let policy: Vec<_> = board.header("Content-Security-Policy").unwrap().split("; ").collect();
    assert!(policy.contains(&"script-src 'self'"), "{policy:?}");
    assert!(policy.contains(&"img-src 'self'"), "{policy:?}");
}

#[test]
fn behind_a_proxy_the_configured_origin_signs_in_with_a_secure_cookie() {
    let ana = User::new();
    // The links name the proxy, so the viewer's own port has to be chosen here.
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    ana.configure("host = 'box.example'\nurl_scheme = 'https'\nurl_port = 8443\n");
    let mut viewer = Viewer::start(&ana, ana.suikou(&["--port", &port.to_string(), "--no-open"]));
    viewer.port = port;
    let sign_in = |origin: &str| {
        viewer.raw(format!(
            "GET /login?token={} HTTP/1.1\r\nHost: box.example:8443\r\nOrigin: {origin}\r\n\r\n",
            viewer.token
        ))
    };
    let signed_in = sign_in("https://box.example:8443");
    assert!(signed_in.header("Set-Cookie").unwrap().ends_with("; Secure"));
    assert_eq!(sign_in("https://box.example").status, 403);
}
