//! When suikou is ended, so is what it started, and a later run removes what it left on disk.

use std::{
    fs::{self, File},
    io::{Read, Write},
    process::Stdio,
    thread,
    time::Duration,
};

use rustix::{
    process::{Pid, Signal, kill_process, kill_process_group},
    pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt},
};

use crate::{
    support::*,
    sync::{MANUAL, team},
};

/// A command that starts a child and a grandchild, prints without end, and notes how it is ended.
const BUSY: &str = "trap 'echo stopping; touch ~/cleaned; exit' TERM
    sh -c 'sleep 600 & echo $! > ~/grandchild; wait' & echo $! > ~/child
    echo $$ > ~/command
    while :; do echo busy; sleep 0.01; done";

/// A pseudo-terminal, seen from the keyboard's side.
struct Terminal {
    keyboard: File,
    path: String,
}

impl Terminal {
    fn new() -> Self {
        let outside = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        rustix::io::fcntl_setfd(&outside, rustix::io::FdFlags::CLOEXEC).unwrap();
        grantpt(&outside).and_then(|()| unlockpt(&outside)).unwrap();
        let path = ptsname(&outside, Vec::new()).unwrap().into_string().unwrap();
        Self { keyboard: outside.into(), path }
    }

    fn press(&self, keys: &str) {
        (&self.keyboard).write_all(keys.as_bytes()).unwrap();
    }
}

/// A program in a session of its own, so that the terminal of the tests, if any, plays no part.
fn in_session(user: &User, terminal: Option<&Terminal>, words: &[&str]) -> Running {
    let script = "setsid; $SIG{$_} = 'DEFAULT' for qw(INT HUP TSTP);
        my $terminal = shift; open STDIN, '+<', $terminal or die; exec @ARGV";
    let mut perl = user.command("perl");
    perl.args(["-MPOSIX", "-e", script, terminal.map_or("/dev/null", |it| &it.path)]).args(words);
    Running::start(perl, None)
}

fn check_without_terminal(review: &Review, script: &str) -> Running {
    in_session(
        &review.user,
        None,
        &[BINARY, "check", &review.id, "tests", "--", "sh", "-c", script],
    )
}

/// Types `suikou check` into an interactive shell. The result is that shell.
fn check_in_terminal(review: &Review, terminal: &Terminal, script: &str) -> Running {
    let script = format!("echo $PPID > ~/suikou; echo relayed\n{script}");
    review.user.script(review.user.home.join("script"), &script);
    let shell = in_session(&review.user, Some(terminal), &["sh", "-i"]);
    terminal.press(&format!("suikou check {} tests -- ~/script 2> ~/output\n", review.id));
    // suikou passes output on only once its watchdog knows the command.
    let output = || fs::read_to_string(review.user.home.join("output")).unwrap_or_default();
    eventually("suikou passes output on", || output().contains("relayed"));
    shell
}

/// The process id that a script writes to `~/<name>`.
fn pid_of(user: &User, name: &str) -> Pid {
    let read = || fs::read_to_string(user.home.join(name)).unwrap_or_default();
    eventually(&format!("{name} starts"), || read().ends_with('\n'));
    Pid::from_raw(read().trim().parse().unwrap()).unwrap()
}

fn state_of(user: &User, pid: Pid) -> Option<char> {
    let ps = user.shell(&format!("ps -o stat= -p {}", pid.as_raw_nonzero()));
    assert_eq!(ps.stderr, "");
    ps.stdout.trim().chars().next()
}

/// An orphan that nothing has reaped yet has ended too.
fn await_end(user: &User, pid: Pid) {
    eventually("the process ends", || matches!(state_of(user, pid), None | Some('Z')));
}

/// Sends `signal` to suikou alone, while it runs [`BUSY`].
fn assert_all_end(review: &Review, suikou: Pid, signal: Signal) {
    let user = &review.user;
    let started = ["command", "child", "grandchild"].map(|name| pid_of(user, name));
    kill_process(suikou, signal).unwrap();
    started.into_iter().for_each(|pid| await_end(user, pid));
    assert!(user.home.join("cleaned").exists(), "{signal:?}");
    assert_eq!(review.stored("checks"), [""; 0]);
}

#[test]
#[ignore = "needs perl and ps; tests/run runs it"]
fn a_signal_to_suikou_alone_ends_a_check_with_all_that_it_started() {
    for signal in [Signal::TERM, Signal::INT, Signal::HUP, Signal::KILL] {
        let review = User::on_topic().create_diff(&[]);
        let check = check_without_terminal(&review, BUSY);
        assert_all_end(&review, Pid::from_child(&check.child), signal);
    }
}

#[test]
#[ignore = "needs perl and ps; tests/run runs it"]
fn a_signal_to_suikou_alone_ends_a_check_in_a_terminal_too() {
    for signal in [Signal::TERM, Signal::INT, Signal::HUP, Signal::KILL] {
        let review = User::on_topic().create_diff(&[]);
        let terminal = Terminal::new();
        let _shell = check_in_terminal(&review, &terminal, BUSY);
        assert_all_end(&review, pid_of(&review.user, "suikou"), signal);
    }
}

#[test]
#[ignore = "needs perl and ps; tests/run runs it"]
fn a_check_that_ignores_the_request_to_end_is_killed() {
    let script = "trap '' TERM; sleep 600 & echo $! > ~/child; wait";
    let [hosted, typed] = [(); 2].map(|()| User::on_topic().create_diff(&[]));
    let terminal = Terminal::new();
    let check = check_without_terminal(&hosted, script);
    let _shell = check_in_terminal(&typed, &terminal, script);
    let children = [&hosted, &typed].map(|review| pid_of(&review.user, "child"));
    kill_process_group(Pid::from_child(&check.child), Signal::KILL).unwrap();
    kill_process(pid_of(&typed.user, "suikou"), Signal::TERM).unwrap();
    children.into_iter().for_each(|pid| await_end(&hosted.user, pid));
}

#[test]
#[ignore = "needs perl and ps; tests/run runs it"]
fn a_check_in_a_terminal_can_ask_and_be_suspended_and_interrupted() {
    let review = User::on_topic().create_diff(&[]);
    let (user, terminal) = (&review.user, Terminal::new());
    let script = "trap 'echo INT >> ~/signals; exit' INT; echo $$ > ~/command
        read -r answer < /dev/tty; echo $$ > ~/$answer; read -r answer < /dev/tty";
    let _shell = check_in_terminal(&review, &terminal, script);
    let command = pid_of(user, "command");
    terminal.press("password\n");
    assert_eq!(pid_of(user, "password"), command);

    terminal.press("\x1a");
    eventually("Ctrl-Z stops the command", || state_of(user, command) == Some('T'));
    terminal.press("fg\n");
    eventually("the command goes on", || state_of(user, command) != Some('T'));
    terminal.press("\x03");
    await_end(user, command);
    assert_eq!(fs::read_to_string(user.home.join("signals")).unwrap(), "INT\n");
}

#[test]
fn a_server_that_a_check_leaves_running_is_spared() {
    let review = User::on_topic().create_diff(&[]);
    let user = &review.user;
    let script = "(until [ -e ~/ask ]; do sleep 0.01; done; touch ~/answer) &";
    user.ok(&["check", &review.id, "tests", "--", "sh", "-c", script]);
    user.write(user.home.join("ask"), "");
    eventually("the server answers", || user.home.join("answer").exists());
}

#[test]
fn a_check_whose_output_is_read_slowly_is_stored_and_passed_on_to_its_end() {
    let review = User::on_topic().create_diff(&[]);
    // More than one pipe holds, so the command exits while its last lines are still unread.
    let script = "seq 14000; sleep 0.1; seq 14001 18000; touch ~/done";
    let mut command = review.user.suikou(&["check", &review.id, "tests", "--", "sh", "-c", script]);
    let mut check = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    eventually("the command is done", || review.user.home.join("done").exists());
    // The slow reader. It pauses for longer than suikou waits for a server's output.
    thread::sleep(Duration::from_secs(3));
    let mut printed = String::new();
    check.stderr.take().unwrap().read_to_string(&mut printed).unwrap();
    assert!(check.wait().unwrap().success());

    let all: String = (1..=18_000).map(|number| format!("{number}\n")).collect();
    assert!(printed == all, "{} of {} bytes were passed on", printed.len(), all.len());
    let record = review.stored("checks").into_iter().find(|path| path.ends_with(".json")).unwrap();
    let log = review.part(&format!("check?id={}", text(&review.record(&record)["id"])));
    assert!(log.ends_with("17999\n18000") && log.contains("\n7500\n"));
}

fn temporaries(user: &User) -> String {
    user.shell("find .git ~ -name '*tmp?*' -prune").succeeded().stdout
}

#[test]
fn the_folder_of_a_fetch_stays_while_it_runs_and_goes_after_a_kill() {
    let (ana, _, _) = team(MANUAL);
    let user = &ana.user;
    let hang = user.script(user.home.join("hang"), "echo $$ > ~/remote; exec sleep 600");
    user.git(&["config", "remote.origin.uploadpack", hang.to_str().unwrap()]);
    let pull = user.spawn(&["pull"]);
    let remote = pid_of(user, "remote");
    let in_use = temporaries(user);
    assert!(in_use.contains("objects/tmp_objdir-suikou-"), "{in_use}");
    ana.ok("rename", &["--name", "While it runs"]);
    assert_eq!(temporaries(user), in_use);

    drop(pull);
    kill_process(remote, Signal::KILL).unwrap();
    assert_eq!(temporaries(user), in_use);
    ana.ok("rename", &["--name", "After the kill"]);
    assert_eq!(temporaries(user), "");
}

#[test]
#[ignore = "needs ps; tests/run runs it"]
fn the_copy_of_a_file_that_a_killed_snapshot_left_is_removed() {
    let ana = User::on_topic();
    let filter = "[ -e ~/filter ] || { echo $$ > ~/filter; exec sleep 600; }; cat";
    ana.git(&["config", "filter.slow.clean", filter]);
    ana.write(".git/info/attributes", "new.txt filter=slow").write("new.txt", "new\n");
    let review = ana.spawn(&["review", "--worktree", "--timeout", "0"]);
    let filter = pid_of(&ana, "filter");
    drop(review);
    let git = ana.shell(&format!("ps -o ppid= -p {}", filter.as_raw_nonzero())).stdout;
    kill_process(filter, Signal::KILL).unwrap();
    await_end(&ana, Pid::from_raw(git.trim().parse().unwrap()).unwrap());
    assert!(temporaries(&ana).contains("/tmp/tmp_objdir-suikou-"));

    ana.worktree(&[]);
    assert_eq!(temporaries(&ana), "");
}

#[test]
#[ignore = "needs ps; tests/run runs it"]
fn a_program_with_a_time_limit_ends_with_suikou() {
    let ana = User::new();
    ana.git(&["config", "gpg.ssh.defaultKeyCommand", "echo $$ > ~/program; exec sleep 600"]);
    let init = ana.spawn(&["policy", "init"]);
    let program = pid_of(&ana, "program");
    drop(init);
    await_end(&ana, program);
}
