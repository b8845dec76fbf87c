//! What a long history of reviews costs.

use std::{
    fs,
    path::Path,
    thread::sleep,
    time::{Duration, Instant},
};

use crate::{history::remote_with, measure::*, scene::*, support::*};

const FETCH_REVIEWS: [&str; 4] = ["fetch", "-q", "origin", "refs/suikou/*:refs/suikou/*"];
const CACHE: &str = ".git/suikou/cache";
const SPANS: [(&str, usize); 2] = [("a year", 1000), ("a decade", 10_000)];

fn clone_of(remote: &Path) -> User {
    let user = User::init(&[]).stranger("clone");
    user.git(&["clone", "-q", &format!("file://{}", remote.display()), "."]);
    user
}

/// A clone that has pulled this many reviews.
fn pulled(reviews: usize) -> User {
    let user = clone_of(&remote_with(reviews));
    user.ok(&["pull"]);
    user
}

fn copy_of(user: &User) -> User {
    let copy = User::init(&[]).stranger("copy");
    copy.shell(&format!("cp -a {}/. . && sync", user.dir.display())).succeeded();
    copy
}

/// A first `pull`, and `notes` from nothing.
pub fn pull() {
    let mut allowed_for_notes = None;
    for (span, reviews) in SPANS {
        let runs = if reviews > 1000 { 3 } else { 7 };
        let fresh = clone_of(&remote_with(reviews));
        let fetched = copy_of(&fresh);
        fetched.git(&FETCH_REVIEWS);
        fetched.git(&["pack-refs", "--all"]);

        let notes = median(runs, &mut |_| time(copy_of(&fetched).suikou(&["notes"])));
        let work = format!("`notes` from nothing, {span}");
        let allowed = match allowed_for_notes {
            None => {
                let log = median(runs, &mut |_| time_git(&fetched, &["log", "-p", "-1000"]));
                ratio(&work, notes, "`git log -p`", log, "ms", 1.0);
                allowed_for_notes = Some(notes);
                log
            }
            Some(year) => {
                ratio(&work, notes, "A year", year, "ms", 12.0);
                12.0 * year
            }
        };

        let fetch = median(runs, &mut |_| time_git(&copy_of(&fresh), &FETCH_REVIEWS));
        let pull = median(runs, &mut |_| time(copy_of(&fresh).suikou(&["pull"])));
        let against = "5 × `git fetch` and the target for `notes`";
        ratio(&format!("First `pull`, {span}"), pull, against, 5.0 * fetch + allowed, "ms", 1.0);
        amount(
            "Its memory, without git's",
            own_peak_memory(&copy_of(&fresh), &["pull"]),
            "MiB",
            150.0,
        );
    }
}

pub fn gate() {
    for (span, reviews) in SPANS {
        let user = pulled(reviews);
        let review = start_review(&user);
        review.submit("approve");
        user.git(&["pack-refs", "--all"]);
        let cache = user.dir.join(CACHE);
        let list =
            &mut |_| time_git(&user, &["for-each-ref", "--format=%(subject)", "refs/suikou/"]);
        let gate = || time(user.suikou(&["gate", "HEAD"]));
        compare(&format!("`gate`, {span}"), &mut |_| gate(), "`git for-each-ref`", list, 12.0);

        let first = &mut |_| {
            fs::remove_dir_all(&cache).unwrap();
            gate()
        };
        compare("The same, with no cache", first, "`git for-each-ref`", list, 15.0);

        touch(&user, 1, 1);
        user.commit("Edit after the approval");
        let refuse = &mut |_| time_failure(user.suikou(&["gate", "HEAD"]));
        compare("`gate` that refuses", refuse, "`git for-each-ref`", list, 12.0);
    }
}

pub fn audit() {
    let [year, decade] = SPANS.map(|(_, reviews)| pulled(reviews));
    let audit = |user: &User| median(3, &mut |_| time(user.suikou(&["audit", "--json"])));
    let log = median(7, &mut |_| time_git(&year, &["log", "-p", "-1000"]));
    let of_year = audit(&year);
    ratio("`audit`, a year", of_year, "`git log -p`", log, "ms", 3.0);
    ratio("`audit`, a decade", audit(&decade), "A year", of_year, "ms", 12.0);
}

/// A private review of three edited files.
fn start_review(user: &User) -> Review {
    user.git(&["checkout", "-qb", "topic"]);
    touch(user, 3, 0);
    user.commit("Edit three files");
    user.create_diff(&[])
}

/// A submit and the board.
pub fn viewer() {
    let decade = pulled(10_000);
    let ten = pulled(10);
    let alone = corpus("tokio");
    let [among, _, alone] = [&decade, &ten, &alone].map(start_review);

    let first_screen = |user: &User| {
        let started = Instant::now();
        assert_eq!(user.viewer().get("/").status, 200);
        since(started)
    };
    let with_ten = &mut |_| first_screen(&ten);
    compare("The inbox, a decade", &mut |_| first_screen(&decade), "Ten reviews", with_ten, 2.0);

    let submit = |review: &Review| {
        let path = format!("/api/reviews/{}/actions", review.id);
        let started = Instant::now();
        let answer =
            review.user.viewer().post(&path, br#"{"action":"submit","verdict":"approve"}"#);
        assert_eq!(answer.status, 200);
        since(started)
    };
    compare("A submit, a decade", &mut |_| submit(&among), "Alone", &mut |_| submit(&alone), 2.0);
    let before = stored_bytes(&decade);
    submit(&among);
    amount("What it stores", (stored_bytes(&decade) - before) / 1000.0, "kB", 30.0);

    // Each round has a commit of its own, and so a note of its own.
    let mut stored = 0.0;
    for round in [2, 3] {
        touch(&decade, 1, round);
        decade.commit("Fix");
        among.update();
        let before = stored_bytes(&decade);
        submit(&among);
        stored = stored_bytes(&decade) - before;
    }
    amount("What it stores in a third round", stored / 1000.0, "kB", 30.0);
}

fn stored_bytes(user: &User) -> f64 {
    let sizes = user.shell("find .git/objects -type f -printf '%s\\n'").succeeded().stdout;
    sizes.lines().map(|size| size.parse::<f64>().unwrap()).sum()
}

/// Has the remote's answers copied to a file, and returns a way to read its size.
fn count_received(user: &User) -> impl Fn() -> f64 {
    let log = user.home.join("received");
    let body = format!("git upload-pack \"$@\" | tee -a {}", log.display());
    let counting = user.script(user.home.join("counting"), &body);
    user.git(&["config", "remote.origin.uploadpack", counting.to_str().unwrap()]);
    move || fs::metadata(&log).map_or(0.0, |metadata| metadata.len() as f64)
}

/// An inbox with notifications on, which is left open for ten minutes, beside one shared review that is under way.
pub fn idle() {
    const SECONDS: u64 = 600;
    let user = pulled(10_000);
    let origin = user.stranger("origin");
    origin.git(&["clone", "-q", "--mirror", remote_with(10_000).to_str().unwrap(), "."]);
    user.git(&["remote", "set-url", "origin", &origin.url()]);
    let review = start_review(&user);
    user.ok(&["push", &review.id]);
    review.submit("approve");

    let received = count_received(&user);
    let viewer = user.viewer();
    let process = user.ok(&["status", "--json"])["pid"].to_string();
    let before = cpu_seconds(&process);
    viewer.get("/");
    let mut version = String::new();
    for second in 0..SECONDS {
        sleep(Duration::from_secs(1));
        if second % 2 == 0 {
            viewer.get("/api/news");
        }
        if let Some(news) =
            viewer.get(&format!("/board?version={version}")).json()["version"].as_str()
        {
            version = news.to_owned();
        }
    }
    let share = (cpu_seconds(&process) - before) / SECONDS as f64 * 100.0;
    amount("An idle page, a decade, of a core", share, "%", 2.0);
    amount(
        "What it receives in a minute",
        received() / 1000.0 / (SECONDS / 60) as f64,
        "kB",
        200.0,
    );
}

/// Those of a process, and of all the programs that it has run.
fn cpu_seconds(process: &str) -> f64 {
    let status = fs::read_to_string(format!("/proc/{process}/stat")).unwrap();
    let (_, fields) = status.rsplit_once(") ").unwrap();
    let ticks = fields.split(' ').skip(11).take(4).map(|ticks| ticks.parse::<f64>().unwrap());
    ticks.sum::<f64>() / 100.0
}

/// The user's own fetch of one commit, with and without a year of reviews.
pub fn own_fetch() {
    let without = clone_of(&remote_with(1000));
    let origin = without.stranger("origin");
    origin.git(&["clone", "-q", "--mirror", remote_with(1000).to_str().unwrap(), "."]);
    without.git(&["remote", "set-url", "origin", &origin.url()]);
    let with = copy_of(&without);
    with.ok(&["pull"]);
    let colleague = origin.clone_as("colleague", &[]);
    touch(&colleague, 1, 0);
    colleague.commit("Edit one file");
    colleague.git(&["push", "-q"]);

    let [with, without] = [with, without].map(|user| {
        let received = count_received(&user);
        user.git(&["fetch", "-q"]);
        received()
    });
    ratio("The user's own `git fetch`, a year", with, "Without suikou", without, "bytes", 1.1);
}
