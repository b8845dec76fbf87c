//! Automatic transfers never prompt, end when they stall, and leave nothing behind.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    thread,
};

use crate::{
    support::*,
    sync::{MANUAL, join, team},
};

/// A stall limit is a time, so its tests need a remote that is slow. Only the transfer that is tested
/// gets this limit, and none that merely sets the test up.
const IMPATIENT: &str = "[sync]\nstall_seconds = 3\n";

/// Text that does not compress.
fn noise(seed: u8, lines: usize) -> String {
    let mut random = Random::seeded(seed);
    (0..lines).map(|_| format!("{:x}\n", random.below(1 << 60))).collect()
}

/// Has the remote run `script` in place of sending a pack, with the whole pack in `$HOME/pack`.
fn send_packs_by(user: &User, script: &str) {
    let hook = user.script(user.home.join("pack-hook"), &format!("\"$@\" > ~/pack\n{script}"));
    user.git(&["config", "--global", "uploadpack.packObjectsHook", hook.to_str().unwrap()]);
}

/// A remote that accepts the connection and says nothing.
fn hang(user: &User, remote: &str) {
    let script = user.script(user.home.join("hang"), "echo $$ > ~/pid; exec sleep 600");
    user.git(&["config", &format!("remote.{remote}.uploadpack"), script.to_str().unwrap()]);
}

fn hanging_process(user: &User) -> String {
    let read = || fs::read_to_string(user.home.join("pid")).unwrap_or_default();
    eventually("the remote hangs", || read().ends_with('\n'));
    read().trim().to_owned()
}

/// An orphan that nothing has reaped yet has ended too.
fn has_ended(user: &User, pid: &str) -> bool {
    let state = user.shell(&format!("ps -o stat= -p {pid}")).stdout;
    state.trim().is_empty() || state.trim().starts_with('Z')
}

fn leftovers(user: &User) -> String {
    user.shell("find .git/objects .git/refs -name 'tmp_*' -o -name '*.lock' -o -name '*.keep'")
        .stdout
}

/// Ana's review gains enough objects for git to keep them as a pack.
fn add_many_files(ana: &Review) {
    for number in 0..120 {
        ana.user.write(format!("many/{number}"), noise(number, 300));
    }
    ana.user.commit("Many files");
    ana.update();
}

#[test]
fn a_fetch_that_stalls_is_ended_and_leaves_no_process_or_pack() {
    let (ana, bo, _) = team("");
    add_many_files(&ana);
    send_packs_by(&bo.user, "head -c 200000 ~/pack; echo $$ > ~/pid; exec sleep 600");
    bo.user.configure(IMPATIENT);
    bo.user.run(&["review", "rename", &bo.id, "--name", "Mine"]).succeeded().says("no answer");
    assert!(has_ended(&bo.user, &hanging_process(&bo.user)));
    assert_eq!(leftovers(&bo.user), "");
    bo.user.assert_sound();
}

#[test]
fn a_slow_fetch_that_makes_progress_is_not_ended() {
    let (ana, bo, origin) = team("");
    // git shows no progress while it receives one large file.
    ana.user.write("large", noise(1, 60_000)).commit("One large file");
    ana.update();
    send_packs_by(
        &bo.user,
        "cd; split -b 32k pack part; for p in part*; do cat $p; sleep 0.3; done",
    );
    bo.user.configure(IMPATIENT);
    let renamed = bo.user.run(&["review", "rename", &bo.id, "--name", "Mine"]).succeeded();
    assert_eq!((renamed.stderr.as_str(), origin.review(&bo.id).tip()), ("", bo.tip()));
    bo.user.assert_sound();
}

#[test]
fn a_slow_push_that_makes_progress_is_not_ended() {
    let (ana, _, origin) = team("");
    let throttle = "while dd bs=32k count=1 of=$HOME/chunk 2>/dev/null && [ -s ~/chunk ]; do
        cat ~/chunk; sleep 0.3; done | git receive-pack \"$@\"";
    let script = ana.user.script(ana.user.home.join("throttle"), throttle);
    ana.user.git(&["config", "remote.origin.receivepack", script.to_str().unwrap()]);
    ana.user.write("large", noise(1, 60_000)).commit("One large file");
    ana.user.configure(IMPATIENT);
    ana.update();
    assert_eq!(origin.review(&ana.id).tip(), ana.tip());
}

#[test]
fn a_fetched_pack_is_moved_into_the_repository() {
    let (ana, bo, _) = team("");
    add_many_files(&ana);
    assert_eq!(
        bo.user.run(&["wait", &bo.id, "--timeout", "0"]).succeeded().json()["status"],
        "timeout"
    );
    bo.ok("rename", &["--name", "Mine"]);
    assert_eq!(bo.paths().as_array().unwrap().len(), 121);
    bo.user.assert_sound();
}

#[test]
fn the_transport_ends_with_a_waiter_that_is_killed() {
    let (ana, _, _) = team("[sync]\nstall_seconds = 600\n");
    hang(&ana.user, "origin");
    let waiter = ana.user.spawn(&["wait", &ana.id]);
    let pid = hanging_process(&ana.user);
    drop(waiter);
    eventually("the transport ends", || has_ended(&ana.user, &pid));
    eventually("its folder goes", || leftovers(&ana.user).is_empty());
}

#[test]
fn a_verdict_is_sent_while_another_review_is_still_being_fetched() {
    let (ana, bo, origin) = team("[sync]\nstall_seconds = 600\n");
    let unrelated = ana.user.select("b.txt");
    ana.user.ok(&["push", &unrelated.id]);
    send_packs_by(&bo.user, "echo $$ > ~/pid; exec sleep 600");
    bo.state();
    let pid = hanging_process(&bo.user);
    bo.submit("request_changes");
    eventually("the verdict is sent", || origin.review(&ana.id).tip() == bo.tip());
    assert!(!has_ended(&bo.user, &pid));
}

#[test]
fn a_share_that_hangs_holds_up_no_other_review_and_can_be_cancelled() {
    let (ana, _, origin) = team("[sync]\nstall_seconds = 600\n");
    let private = ana.user.select("b.txt");
    ana.user.git(&["remote", "add", "slow", &origin.url()]);
    hang(&ana.user, "slow");
    let viewer = ana.user.viewer();
    let manage = format!("/reviews/{}/manage", private.id);
    thread::scope(|scope| {
        let share = scope.spawn(|| viewer.post(&manage, br#"{"action":"share","remote":"slow"}"#));
        let pid = hanging_process(&ana.user);
        ana.submit("approve");
        eventually("the verdict is sent", || origin.review(&ana.id).tip() == ana.tip());

        viewer.post(&manage, br#"{"action":"cancel_share"}"#);
        assert!(share.join().unwrap().body.contains("the transfer was cancelled"));
        assert!(has_ended(&ana.user, &pid));
    });
    assert_eq!(private.state()["shared"], false);
}

#[test]
fn a_lock_that_a_killed_pull_left_on_the_mirror_is_cleared() {
    let (ana, bo, _) = team(MANUAL);
    let lock = format!(".git/refs/suikou-remotes/origin/reviews/{}.lock", ana.id);
    for (writer, command) in [(&ana, "pull"), (&bo, "push")] {
        writer.ok("rename", &["--name", command]);
        ana.user.ok(&["push"]);
        bo.user.shell(&format!("touch -t 202001010000 {lock}")).succeeded();
        bo.user.ok(&[command]);
        assert_eq!(leftovers(&bo.user), "");
    }
}

#[test]
fn only_the_news_of_a_review_is_fetched_however_many_commits_the_project_has() {
    let (ana, bo, _) = team("");
    add_many_files(&ana);
    bo.user.ok(&["pull"]);
    let commits = "for n in $(seq 300); do
        printf 'commit refs/heads/mine\\ncommitter B <b@example.com> 4000000000 +0000\\ndata 0\\n\\n'
        done | git fast-import --quiet";
    bo.user.shell(commits).succeeded();
    send_packs_by(&bo.user, "cat ~/pack");
    for command in [&["pull"][..], &["review", "rename", &bo.id, "--name", "Mine"]] {
        ana.ok("rename", &["--name", command[0]]);
        bo.user.ok(command);
        let bytes = fs::metadata(bo.user.home.join("pack")).unwrap().len();
        assert!(bytes < 5000, "{command:?} fetched {bytes} bytes");
    }
}

/// A web server that wants a password for everything. Returns its URL.
fn locked_server() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/project.git", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            lines.take_while(|line| !line.is_empty()).for_each(drop);
            let answer = "HTTP/1.1 401 No\r\nWWW-Authenticate: Basic realm=\"git\"\r\n\
                          Content-Length: 0\r\nConnection: close\r\n\r\n";
            let _ = stream.write_all(answer.as_bytes());
        }
    });
    url
}

#[test]
fn only_a_sync_that_was_asked_for_runs_the_askpass_program() {
    let (ana, _, _) = team("");
    let askpass = ana.user.script(ana.user.home.join("askpass"), "touch ~/asked; echo x");
    let asked = ana.user.home.join("asked");
    ana.user.git(&["config", "core.askPass", askpass.to_str().unwrap()]);
    ana.user.git(&["remote", "set-url", "origin", &locked_server()]);
    let script = format!("GIT_ASKPASS=~/askpass suikou review rename {} --name New", ana.id);
    assert!(ana.user.on_terminal(&script).contains("Cannot fetch from origin"));
    assert!(!asked.exists());
    ana.user.run(&["sync"]).failed("sync_failed");
    assert!(asked.exists());
}

#[test]
fn a_partial_clone_does_not_prompt_for_an_object_that_it_lacks() {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    ana.git(&["push", "-q", "origin", "topic"]);
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let bo = origin.clone_as("bo", &["--filter=blob:none", "--no-checkout"]);
    let askpass = bo.script(bo.home.join("askpass"), "touch ~/asked; echo x");
    bo.git(&["config", "core.askPass", askpass.to_str().unwrap()]);
    bo.git(&["remote", "set-url", "origin", &locked_server()]);
    let printed = bo.on_terminal("! suikou review create-diff --base main --head origin/topic");
    assert!(printed.contains("terminal prompts disabled"), "{printed}");
    assert!(!bo.home.join("asked").exists());
}

#[test]
fn openssh_and_its_wrappers_run_in_batch_mode_and_other_programs_as_they_are() {
    let log_and_run = "echo \"$@\" > ~/arguments; for last; do :; done; exec sh -c \"$last\"";
    let cases = [("ssh", "", true), ("wrapper", "exit 0", true), ("simple", "exit 1", false)];
    for (name, on_probe, is_openssh) in cases {
        let (ana, _, origin) = team("");
        let body = format!("case \" $* \" in *' -G '*) {on_probe};; esac; {log_and_run}");
        let program = ana.user.script(ana.user.home.join(name), &body);
        ana.user.git(&["config", "core.sshCommand", program.to_str().unwrap()]);
        ana.user.git(&["remote", "set-url", "origin", &format!("host:{}", origin.dir.display())]);
        ana.ok("rename", &["--name", "New"]);
        assert_eq!(origin.review(&ana.id).tip(), ana.tip());
        let arguments = fs::read_to_string(ana.user.home.join("arguments")).unwrap();
        assert_eq!(arguments.contains("BatchMode=yes"), is_openssh, "{name}: {arguments}");
    }
}

#[test]
fn a_pull_on_a_terminal_does_not_print_gits_advice() {
    let (ana, _, origin) = team(MANUAL);
    let cy = join(&origin, "cy", &ana, MANUAL);
    ana.ok("rename", &["--name", "New"]);
    ana.user.ok(&["push"]);
    let printed = cy.user.on_terminal("suikou pull");
    assert!(printed.contains(&ana.id) && !printed.contains("forced"), "{printed}");
}

#[test]
fn many_loose_refs_of_suikou_are_packed_and_the_users_own_stay_loose() {
    let (ana, _, _) = team(MANUAL);
    let git_dir = ana.user.dir.join(".git");
    ana.user.git(&["tag", "mine"]);
    let tip = ana.tip();
    let mirrors = format!(
        "seq 300 | sed 's|.*|create refs/suikou-remotes/other/& {tip}|' | git update-ref --stdin"
    );
    ana.user.shell(&mirrors).succeeded();
    ana.user.ok(&["sync"]);

    assert!(!git_dir.join(ana.reference()).exists());
    assert!(!git_dir.join("refs/suikou-remotes/other/1").exists());
    assert!(git_dir.join("refs/tags/mine").exists() && git_dir.join("refs/heads/topic").exists());
    assert_eq!(ana.tip(), tip);
}

#[test]
fn a_share_that_stalls_is_ended() {
    let ana = User::on_topic();
    ana.configure(IMPATIENT).add_origin();
    let review = ana.create_diff(&[]);
    hang(&ana, "origin");
    let manage = format!("/reviews/{}/manage", review.id);
    let answer = ana.viewer().post(&manage, br#"{"action":"share"}"#);
    assert!(answer.body.contains("no answer"), "{}", answer.body);
    assert!(has_ended(&ana, &hanging_process(&ana)));
}

#[test]
fn a_transfer_that_was_asked_for_has_no_stall_limit() {
    let (ana, _, origin) = team("[sync]\nauto = false\nstall_seconds = 1\n");
    // Only the first connection of each command is slow, which keeps the test short.
    let body = "[ -e ~/slept ] || sleep 3; touch ~/slept; exec git upload-pack \"$@\"";
    let slow = ana.user.script(ana.user.home.join("slow"), body);
    ana.user.git(&["config", "remote.origin.uploadpack", slow.to_str().unwrap()]);
    for command in ["push", "pull", "sync"] {
        ana.ok("rename", &["--name", command]);
        ana.user.ok(&[command]);
        fs::remove_file(ana.user.home.join("slept")).expect(command);
    }
    assert_eq!(origin.review(&ana.id).tip(), ana.tip());
}

#[test]
fn push_pull_and_sync_run_git_askpass() {
    let (ana, _, _) = team(MANUAL);
    let askpass = ana.user.script(ana.user.home.join("askpass"), "touch ~/asked; echo x");
    ana.user.git(&["remote", "set-url", "origin", &locked_server()]);
    ana.ok("rename", &["--name", "New"]);
    for name in ["push", "pull", "sync"] {
        let mut command = ana.user.suikou(&[name]);
        command.env("GIT_ASKPASS", &askpass);
        Running::start(command, Some(b"")).finish().failed("sync_failed");
        fs::remove_file(ana.user.home.join("asked")).expect(name);
    }
}

#[test]
fn an_automatic_transfer_asks_the_credential_helper() {
    let (ana, _, _) = team("");
    let helper = ana.user.script(ana.user.home.join("helper"), "echo $1 >> ~/asked");
    ana.user.git(&["config", "credential.helper", helper.to_str().unwrap()]);
    ana.user.git(&["remote", "set-url", "origin", &locked_server()]);
    ana.ok("rename", &["--name", "New"]);
    assert!(fs::read_to_string(ana.user.home.join("asked")).unwrap().starts_with("get\n"));
}
