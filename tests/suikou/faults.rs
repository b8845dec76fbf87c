//! Concurrency, kills, full disks and damage. Nothing that was acknowledged is lost.

use std::{
    collections::BTreeSet,
    io::Write,
    os::unix::process::CommandExt,
    sync::{
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    thread,
    time::Duration,
};

use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::support::*;

fn reply_ids(review: &Review, thread: &str) -> BTreeSet<String> {
    column(&review.thread(thread)["replies"], "id").as_array().unwrap().iter().map(text).collect()
}

fn sixteen_writers(ana: &User, maintenance: &[&str]) {
    let review = ana.create_diff(&[]);
    let (thread, done) = (review.comment("a.txt", (10, 10), "Go", "now"), AtomicBool::new(false));
    let acknowledged: BTreeSet<String> = thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                ana.try_git(maintenance);
            }
        });
        let (review, thread) = (&review, &thread);
        let write = |writer| {
            scope.spawn(move || {
                (0..10)
                    .map(|number| review.reply(thread, &format!("{writer}.{number}")))
                    .collect::<Vec<_>>()
            })
        };
        let results: Vec<_> = (0..16)
            .map(write)
            .collect::<Vec<_>>()
            .into_iter()
            .map(|writer| writer.join())
            .collect();
        done.store(true, Ordering::Relaxed);
        results.into_iter().flat_map(Result::unwrap).collect()
    });
    assert_eq!((acknowledged.len(), &acknowledged), (160, &reply_ids(&review, &thread)));
    ana.assert_sound();
}

#[test]
fn sixteen_writers_lose_nothing_while_refs_are_packed() {
    sixteen_writers(&User::on_topic(), &["pack-refs", "--all"]);
}

#[test]
fn sixteen_writers_lose_nothing_while_git_collects_garbage() {
    sixteen_writers(&User::on_topic(), &["gc", "-q"]);
}

#[test]
fn sixteen_writers_lose_nothing_in_a_reftable() {
    sixteen_writers(
        &User::init(&["--ref-format=reftable"]).with_files().with_topic(),
        &["pack-refs", "--all"],
    );
}

#[test]
fn a_list_misses_no_review_while_refs_are_packed() {
    let ana = User::on_topic();
    for count in 1..=20 {
        ana.create_diff(&[]);
        let mut pack = ana.command("git");
        pack.args(["pack-refs", "--all"]);
        let packing = Running::start(pack, None);
        assert_eq!(ana.ok(&["review", "list"])["reviews"].as_array().unwrap().len(), count);
        packing.finish().succeeded();
    }
}

/// The changes to files in a git directory. Counting them lets a test kill a process in the middle of
/// a write, however fast the machine is.
struct FileChanges {
    events: mpsc::Receiver<notify::Result<notify::Event>>,
    _watcher: RecommendedWatcher,
}

impl FileChanges {
    fn watch(user: &User) -> Self {
        let (sender, events) = mpsc::channel();
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        let mut watcher = RecommendedWatcher::new(sender, config).unwrap();
        watcher.watch(&user.dir.join(".git"), RecursiveMode::Recursive).unwrap();
        Self { events, _watcher: watcher }
    }

    /// Returns at the change with this number, or once the work `is_over` with fewer.
    fn await_number(&self, number: usize, mut is_over: impl FnMut() -> bool) {
        let mut seen = 0;
        while seen < number && !is_over() {
            seen += usize::from(self.events.recv_timeout(Duration::from_millis(10)).is_ok());
        }
    }
}

#[test]
fn a_writer_may_be_killed_at_any_moment() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    let (thread, mut acknowledged) =
        (review.comment("a.txt", (10, 10), "Go", "now"), BTreeSet::new());
    for number in 0..80 {
        let changes = FileChanges::watch(&ana);
        let mut writer = ana.spawn(&["comment", "reply", &thread, "--body", &number.to_string()]);
        changes.await_number(number, || !writer.is_running());
        writer.child.kill().unwrap();
        let ran = writer.finish();
        acknowledged.extend(ran.stdout.ends_with('\n').then(|| text(&ran.json()["reply_id"])));
    }
    acknowledged.insert(review.reply(&thread, "The next write"));
    assert_eq!(ana.shell("find .git/objects -name '*tmp*'").stdout, "");
    ana.git(&["gc", "-q"]);
    assert!(acknowledged.is_subset(&reply_ids(&review, &thread)));
    assert_eq!(ana.shell("find .git -name '*.lock' ! -path '.git/suikou/*'").stdout, "");
    ana.assert_sound();
}

#[test]
fn a_server_that_is_killed_submits_all_or_nothing_and_keeps_its_drafts() {
    let (ana, mut random) = (User::on_topic(), Random::seeded(2));
    let review = ana.create_diff(&[]);
    let (actions, mut drafted, mut acknowledged) =
        (format!("/api/reviews/{}/actions", review.id), 0, 0);
    for _ in 0..15 {
        let viewer = Viewer::start(&ana, ana.suikou(&["--port", "0", "--no-open"]));
        let state = viewer.get(&format!("/api/reviews/{}", review.id)).json();
        assert_eq!(
            state["drafts"].as_u64().unwrap() as usize
                + review.comments(&["--all"]).as_array().unwrap().len(),
            drafted
        );
        assert!(state["submission_version"].as_u64().unwrap() >= acknowledged);
        for _ in 0..2 {
            assert_eq!(
                viewer.post(&actions, br#"{"action":"comment","body":"Draft"}"#).status,
                200
            );
            drafted += 1;
        }
        let changes = FileChanges::watch(&ana);
        let mut stream = viewer.connect();
        stream
            .write_all(&viewer.request(&actions, br#"{"action":"submit","verdict":"comment"}"#))
            .unwrap();
        stream.set_nonblocking(true).unwrap();
        changes.await_number(random.below(80), || stream.peek(&mut [0]).is_ok());
        stream.set_nonblocking(false).unwrap();
        drop(viewer);
        acknowledged += u64::from(Answer::read(stream).is_some_and(|answer| answer.status == 200));
    }
    review.submit("comment");
    assert_eq!(review.comments(&["--all"]).as_array().unwrap().len(), drafted);
    ana.assert_sound();
}

#[test]
fn a_lock_that_a_dead_writer_left_is_cleared() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    let lock = format!(".git/{}.lock", review.reference());
    ana.shell(&format!("touch -t 202001010000 {lock}")).succeeded();
    review.ok("rename", &["--name", "After an old lock"]);
    ana.write(&lock, "").write(".git/suikou/write.lock", review.reference() + "\n");
    ana.select("b.txt");
    assert!(!ana.dir.join(lock).exists());
}

#[test]
fn a_write_never_takes_the_lock_on_packed_refs() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    ana.git(&["pack-refs", "--all"]);
    ana.write(".git/packed-refs.lock", "");
    review.submit("approve");
    assert!(review.is_approved() && ana.dir.join(".git/packed-refs.lock").exists());
}

/// A limit on file size makes every write fail part-way, as a full disk does, and needs no mount.
#[test]
fn a_write_that_runs_out_of_room_fails_cleanly() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    let thread = review.comment("a.txt", (10, 10), "Go", "now");
    let mut random = Random::seeded(3);
    ana.write(
        "../long.md",
        (0..4000).map(|_| char::from(b'a' + random.below(26) as u8)).collect::<String>(),
    );
    let tip = review.tip();
    for blocks in [0, 1] {
        ana.shell(&format!(
            "trap '' XFSZ; ulimit -f {blocks}; suikou comment reply {thread} --body-file ../long.md"
        ))
        .failed("io_error");
    }
    assert_eq!(
        (
            review.tip(),
            ana.shell("find .git -name 'tmp_obj*' -o -name '*.lock' ! -path '.git/suikou/*'")
                .stdout
        ),
        (tip, String::new())
    );
    review.reply(&thread, "Room again");
    ana.git(&["gc", "-q"]);
    ana.assert_sound();
}

#[test]
fn damaged_private_state_loses_nothing_else_and_says_what_to_do() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    review.submit("comment");
    review.poll(&[]);
    let [damaged, _] =
        ["Damaged", "Sound"].map(|body| review.comment("a.txt", (1, 1), body, "draft"));
    let draft = format!(".git/suikou/drafts/{}/{damaged}.json", review.id);
    ana.write(&draft, "{\"body\": \"Dam")
        .write(format!(".git/suikou/cursors/{}", review.id), b"\xff\0garbage");
    ana.write(format!(".git/suikou/viewed/{}.json", review.id), "?")
        .write(".git/suikou/sharing.json", "?");
    assert!(
        ana.viewer()
            .get(&format!("/reviews/{}", review.id))
            .body
            .contains("A draft cannot be read")
    );
    assert_eq!(review.poll(&[])["reason"], "submission");
    assert_eq!(review.poll(&[])["status"], "timeout");
    review.submit("comment");
    assert_eq!(
        (column(&review.comments(&[]), "body"), ana.read(&draft)),
        (json!(["Sound"]), "{\"body\": \"Dam".to_owned())
    );

    let project = review.export()["project_id"].clone();
    ana.write(ana.home.join(format!(".local/share/suikou/projects/{}.json", text(&project))), "\0");
    ana.run(&["project", "list"]).succeeded().says("suikou project create");
    assert_eq!(ana.ok(&["project", "create"])["project_id"], project);
    assert_eq!(ana.run(&["project", "list"]).stderr, "");
}

#[test]
fn a_checkout_that_lost_its_id_does_not_report_a_stale_approval() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    review.submit("approve");
    ana.write(".git/suikou/checkout", "garbage")
        .edit("a.txt", "ten", "TEN")
        .commit("After the approval");
    assert!(!review.is_approved());
    ana.run(&["review", "export", &review.id]).says("suikou review update");
    assert_eq!(review.update()["round"], 2);
}

/// Runs commands that can read the repository and write only to their home directory.
struct ReadOnly(User);

impl ReadOnly {
    fn new(user: &User) -> Self {
        let script = format!(
            "ln {BINARY} ../suikou 2>/dev/null || cp {BINARY} ../suikou; chmod a+rx ..; chmod -R a+rwX ~; chmod -R a-w .git"
        );
        user.shell(&script).succeeded();
        Self(user.clone())
    }

    fn spawn(&self, arguments: &[&str]) -> Running {
        let mut command = self.0.command(self.0.dir.join("../suikou"));
        // Permissions do not hold root back.
        if self.0.shell("id -u").stdout == "0\n" {
            command.uid(65534).gid(65534);
        }
        command.args(arguments);
        Running::start(command, Some(b""))
    }
}

impl Drop for ReadOnly {
    fn drop(&mut self) {
        self.0.shell("chmod -R u+w .git");
    }
}

#[test]
fn in_a_read_only_repository_reads_and_waits_work_and_a_write_says_why_not() {
    let ana = User::on_topic();
    let review = ana.write("new.txt", "new\n").worktree(&[]);
    let thread = review.comment("a.txt", (10, 10), "Fine", "draft");
    review.submit("approve");
    let sandbox = ReadOnly::new(&ana);
    let wait = || {
        sandbox
            .spawn(&["wait", &review.id, "--timeout", "0"])
            .finish()
            .succeeded()
            .says("No snapshot was taken")
            .json()
    };
    assert_eq!(wait()["approved"], true);
    assert_eq!(wait()["status"], "timeout");
    ana.write("new.txt", "edited\n");
    assert_eq!(sandbox.spawn(&["review", "export", &review.id]).json()["approved"], false);
    sandbox
        .spawn(&["comment", "reply", &thread, "--body", "x"])
        .finish()
        .failed("read_only")
        .says("suikou mcp");
}

#[test]
fn a_read_only_waiter_that_can_never_fetch_says_so() {
    let ana = User::on_topic();
    ana.add_origin();
    let review = ana.create_diff(&[]);
    ana.ok(&["push", &review.id]);
    ReadOnly::new(&ana)
        .spawn(&["wait", &review.id])
        .finish()
        .failed("sync_failed")
        .says("suikou start");
}
