//! How a browser signs in, and what someone else can do with the secrets that they get to see.

use std::{fs, path::PathBuf};

use crate::support::*;

/// The headers by which a browser shows that it has signed in.
struct Browser {
    cookie: String,
    key: String,
}

fn send(viewer: &Viewer, method: &str, path: &str, headers: &str, body: &str) -> Answer {
    let (port, length) = (viewer.port, body.len());
    viewer.raw(format!(
        "{method} {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n{headers}Content-Length: {length}\r\n\r\n{body}"
    ))
}

fn visit(viewer: &Viewer, path: &str, headers: &str) -> Answer {
    send(viewer, "GET", path, &format!("Accept: text/html\r\n{headers}"), "")
}

fn sign_in(viewer: &Viewer, path: &str) -> Browser {
    let page = visit(viewer, path, "");
    assert_eq!(page.status, 200, "{}", page.body);
    let cookie = page.header("Set-Cookie").unwrap().split(';').next().unwrap();
    let key = page.body.split("data-key=\"").nth(1).unwrap().split('"').next().unwrap();
    Browser { cookie: cookie.to_owned(), key: key.to_owned() }
}

impl Browser {
    fn with_token(viewer: &Viewer) -> Self {
        sign_in(viewer, &format!("/login?token={}", viewer.token))
    }

    fn cookie_header(&self) -> String {
        format!("Cookie: {}\r\n", self.cookie)
    }

    fn script_headers(&self) -> String {
        format!("{}X-Suikou-Key: {}\r\n", self.cookie_header(), self.key)
    }
}

fn path_of(link: &str) -> &str {
    link[link.find("/login").unwrap()..].trim_end()
}

fn state_dir(user: &User) -> PathBuf {
    user.home.join(".local/state/suikou")
}

#[test]
fn the_link_that_opens_a_browser_signs_in_once_and_has_no_token() {
    let ana = User::new();
    let viewer = ana.edit("a.txt", "line 1\n", "one\n").viewer();
    let browser = ana.script(ana.home.join("browser"), "echo \"$@\" > ~/opened");
    let opened = ana.home.join("opened");
    for words in ["", "start", "diff"] {
        ana.shell(&format!("BROWSER={} suikou {words}", browser.display())).succeeded();
        eventually("the browser opens", || {
            fs::read_to_string(&opened).is_ok_and(|link| link.ends_with('\n'))
        });
        let link = fs::read_to_string(&opened).unwrap();
        fs::remove_file(&opened).unwrap();
        assert!(!link.contains(&viewer.token), "{link}");

        let first = sign_in(viewer, path_of(&link));
        assert_eq!(visit(viewer, "/signed-in", &first.script_headers()).status, 200);
        let second = visit(viewer, path_of(&link), "");
        assert_eq!((second.status, second.header("Set-Cookie")), (401, None));
        assert!(second.body.contains("has been used"));
    }
}

#[test]
fn of_browsers_that_race_for_a_code_one_signs_in() {
    let ana = User::new();
    let viewer = ana.viewer();
    let link = ana.run(&["login", "--once"]).succeeded().stdout;
    let statuses: Vec<_> = std::thread::scope(|scope| {
        let visits: Vec<_> =
            (0..8).map(|_| scope.spawn(|| visit(viewer, path_of(&link), "").status)).collect();
        visits.into_iter().map(|visit| visit.join().unwrap()).collect()
    });
    assert_eq!(statuses.iter().filter(|status| **status == 200).count(), 1, "{statuses:?}");
}

#[test]
fn a_code_expires_within_two_minutes_and_names_no_other_file() {
    let ana = User::new();
    let viewer = ana.viewer();
    let link = ana.run(&["login", "--once"]).succeeded().stdout;
    let code = link.trim().rsplit('=').next().unwrap();
    let file = state_dir(&ana).join("sign-in-codes").join(code);
    let expiry: chrono::DateTime<chrono::Utc> =
        serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    assert!(expiry <= chrono::Utc::now() + chrono::TimeDelta::minutes(2));

    let elsewhere = state_dir(&ana).join("elsewhere");
    fs::copy(&file, &elsewhere).unwrap();
    for wrong in ["", "../elsewhere", elsewhere.to_str().unwrap(), &viewer.token] {
        assert_eq!(visit(viewer, &format!("/login?code={wrong}"), "").status, 401, "{wrong}");
    }
    assert!(elsewhere.exists());

    fs::write(&file, "\"2020-01-01T00:00:00Z\"").unwrap();
    assert_eq!(visit(viewer, path_of(&link), "").status, 401);
    ana.run(&["login", "--once"]).succeeded();
    assert!(!file.exists());
}

#[test]
fn the_cookie_writes_nothing_with_any_headers() {
    let review = User::on_topic().create_diff(&[]);
    let viewer = review.user.viewer();
    let browser = Browser::with_token(viewer);
    let (cookie, secret) = (browser.cookie_header(), browser.cookie.split_once('=').unwrap().1);
    let actions = format!("/api/reviews/{}/actions", review.id);
    let approval = r#"{"action":"submit","verdict":"approve"}"#;
    let own_page = format!(
        "Origin: http://127.0.0.1:{}\r\nSec-Fetch-Site: same-origin\r\nX-Suikou: page\r\n",
        viewer.port
    );
    let tip = review.tip();
    for forged in ["", "X-Suikou-Key: \r\n", "X-Suikou-Key: ?\r\n", "Authorization: Bearer ?\r\n"] {
        let headers = format!("{cookie}{own_page}{}", forged.replace('?', secret));
        for path in [&actions, "/reviews", &format!("/reviews/{}/manage", review.id), "/"] {
            assert_eq!(send(viewer, "POST", path, &headers, approval).status, 401, "{path}");
        }
    }
    for query in ["", "token=?", "code=?"] {
        let answer = visit(viewer, &format!("/login?{}", query.replace('?', secret)), &cookie);
        assert!(answer.status == 401 && !answer.body.contains(&browser.key), "{query}");
    }
    assert_eq!(review.tip(), tip);

    assert_eq!(send(viewer, "POST", &actions, &browser.script_headers(), approval).status, 200);
    assert!(review.is_approved());
}

#[test]
fn the_cookie_reads_only_pages_and_pictures_and_they_hold_no_secret() {
    let ana = User::on_topic();
    ana.write("dot.svg", "<svg xmlns='http://www.w3.org/2000/svg'/>").commit("Dot");
    let (review, viewer) = (ana.create_diff(&[]), ana.viewer());
    let browser = Browser::with_token(viewer);
    assert!(!browser.cookie.contains(&viewer.token) && browser.key != viewer.token);
    let page = format!("/reviews/{}", review.id);
    let read = |path: &str| {
        let answer = visit(viewer, path, &browser.cookie_header());
        let whole = format!("{}{}", answer.head, answer.body);
        assert!(!whole.contains(&browser.key) && !whole.contains(&viewer.token), "{path}");
        answer.status
    };
    for path in ["/", "/history", &page, &format!("{page}/image?path=dot.svg&svg")] {
        assert_eq!(read(path), 200, "{path}");
    }
    let parts = ["state", "file?path=b.txt", "quote", "paths", "search?q=line", "markdown"];
    let mut script_routes = parts.map(|part| format!("{page}/{part}")).to_vec();
    script_routes.extend(["/board".to_owned(), "/signed-in".to_owned()]);
    let as_script = browser.cookie_header() + "X-Suikou: page\r\n";
    for path in script_routes {
        assert_eq!((read(&path), visit(viewer, &path, &as_script).status), (404, 401), "{path}");
    }
    for path in ["/api/reviews", &format!("/api{page}/file?path=a.txt")] {
        assert_eq!(read(path), 401, "{path}");
    }
}

#[test]
fn the_token_in_an_earlier_releases_cookie_is_refused_and_removed() {
    let ana = User::new();
    let token = "0123456789abcdef".repeat(4);
    ana.write(state_dir(&ana).join("token"), &token);
    let viewer = ana.viewer();
    // This is the cookie that release 0.1 sets for that token.
    let old_cookie = format!("Cookie: suikou_6f99cc2d={token}\r\n");
    let removal = "Set-Cookie: suikou_6f99cc2d=; Path=/; Max-Age=0\r\n";

    let refused = visit(viewer, "/", &old_cookie);
    assert!(refused.status == 401 && refused.head.contains(removal), "{refused:?}");
    let signed_in = visit(viewer, &format!("/login?token={token}"), &old_cookie);
    assert!(signed_in.head.contains(removal) && !signed_in.head.contains(&token));

    let name = signed_in.header("Set-Cookie").unwrap().split('=').next().unwrap();
    assert_eq!(visit(viewer, "/", &format!("Cookie: {name}={token}\r\n")).status, 401);
}

#[test]
fn a_browser_stays_signed_in_until_the_token_changes() {
    let ana = User::new();
    let browser = Browser::with_token(ana.viewer());
    let restart = || {
        ana.run(&["stop"]).succeeded();
        Viewer::start(&ana, ana.suikou(&["--port", "0", "--no-open"]))
    };
    let second = restart();
    assert_eq!(visit(&second, "/signed-in", &browser.script_headers()).status, 200);
    fs::remove_file(state_dir(&ana).join("token")).unwrap();
    let third = restart();
    assert_eq!(visit(&third, "/", &browser.script_headers()).status, 401);
}

#[test]
fn a_viewer_of_another_version_is_replaced_on_its_port() {
    let ana = User::new();
    let port = ana.viewer().port;
    let info_file = state_dir(&ana).join("server.json");
    let mut info: Value = serde_json::from_slice(&fs::read(&info_file).unwrap()).unwrap();
    info.as_object_mut().unwrap().remove("version").unwrap();
    fs::write(&info_file, info.to_string()).unwrap();

    let _next = ana.spawn(&["--no-open"]);
    eventually("another viewer runs", || {
        let pid = &ana.ok(&["status", "--json"])["pid"];
        !pid.is_null() && *pid != info["pid"]
    });
    assert_eq!(Viewer::attach(&ana).port, port);
}
