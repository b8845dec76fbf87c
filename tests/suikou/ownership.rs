//! A repository of another user is refused or allowed exactly as git does it.

use std::{fs, process::Command};

use crate::support::*;

/// How a repository comes to be another user's.
#[derive(Clone, Copy)]
enum Owner {
    /// git's switch for its own tests, which needs no privileges.
    Assumed,
    /// Only root can give files away.
    Real,
}

/// Makes two tests of each function, one for each kind of [`Owner`].
macro_rules! for_each_owner {
    ($($test:ident),*) => {
        mod assumed {
            $(#[test] fn $test() { super::$test(super::Owner::Assumed) })*
        }
        mod as_root {
            $(
                #[test]
                #[ignore = "needs root; tests/run runs it as root"]
                fn $test() { super::$test(super::Owner::Real) }
            )*
        }
    };
}

for_each_owner!(
    a_refused_repository_runs_no_command_however_it_is_reached,
    safe_directory_is_read_as_git_reads_it,
    an_allowed_repository_has_its_remotes,
    a_linked_worktree_is_judged_by_each_of_its_parts,
    a_refused_submodule_still_shows_that_it_has_moved,
    the_repository_that_a_hook_is_given_is_trusted_and_no_other
);

impl Owner {
    /// Gives `path` away, and takes back the tests' usual trust in every folder.
    fn take(self, user: &User, path: &str) {
        user.git(&["config", "--global", "--unset-all", "safe.directory"]);
        if matches!(self, Self::Real) {
            user.shell(&format!("chown -R 65534 {path}")).succeeded();
        }
    }

    fn apply(self, mut command: Command) -> Command {
        if matches!(self, Self::Assumed) {
            command.env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
        }
        command
    }

    fn run(self, user: &User, arguments: &[&str]) -> Ran {
        Running::start(self.apply(user.suikou(arguments)), Some(b"")).finish()
    }

    fn git_accepts(self, user: &User) -> bool {
        let mut git = self.apply(user.command("git"));
        git.args(["rev-parse", "HEAD"]);
        Running::start(git, Some(b"")).finish().status == Some(0)
    }
}

fn allow(user: &User, value: &str) {
    user.at(&user.home).git(&["config", "--global", "--add", "safe.directory", value]);
}

fn advice(user: &User) -> String {
    format!("git config --global --add safe.directory {}", user.dir.display())
}

fn a_refused_repository_runs_no_command_however_it_is_reached(owner: Owner) {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    let project = text(&review.export()["project_id"]);
    let monitor = ana.script(ana.home.join("monitor"), "touch ~/ran; exit 1");
    ana.git(&["config", "core.fsmonitor", monitor.to_str().unwrap()]);
    ana.write("deep/c.txt", "sea\n");
    owner.take(&ana, ".");

    let export = ["review", "export", &review.id];
    for command in [&["review", "--check"][..], &["pull"], &["gate"], &export] {
        owner.run(&ana.at("deep"), command).failed("unsafe_repository").says(&advice(&ana));
    }
    let outside = ana.at(&ana.home);
    let register = ["project", "create", "--path", ana.dir.to_str().unwrap()];
    for command in [&["review", "list", "--project", &project][..], &register] {
        owner.run(&outside, command).failed("unsafe_repository").says(&advice(&ana));
    }
    owner.run(&outside, &export).failed("review_not_found").says(&advice(&ana));
    let serve = owner.apply(outside.suikou(&["--port", "0", "--no-open"]));
    let viewer = Viewer::start(&outside, serve);
    assert!(viewer.get("/").body.contains(&advice(&ana)));
    assert_eq!(viewer.get(&format!("/reviews/{}", review.id)).status, 404);
    assert!(!ana.home.join("ran").exists());

    allow(&ana, ana.dir.to_str().unwrap());
    owner.run(&ana, &export).succeeded();
    assert!(ana.home.join("ran").exists());
}

fn safe_directory_is_read_as_git_reads_it(owner: Owner) {
    let ana = User::on_topic();
    // The repository's own word counts for nothing.
    ana.git(&["config", "safe.directory", "*"]);
    owner.take(&ana, ".");
    let root = ana.dir.to_str().unwrap();
    let parent = ana.dir.parent().unwrap().to_str().unwrap();
    let mut answers = Vec::new();
    // An empty value takes back all before it.
    for value in [parent, root, "", "*", "", &format!("{parent}/*"), "", &format!("{root}/.git")] {
        allow(&ana, value);
        let is_accepted = owner.run(&ana, &["review", "list"]).status == Some(0);
        assert_eq!(is_accepted, owner.git_accepts(&ana), "after {value:?}");
        answers.push(is_accepted);
    }
    assert_eq!(answers[..5], [false, true, false, true, false]);
}

fn an_allowed_repository_has_its_remotes(owner: Owner) {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    let review = ana.create_diff(&[]);
    owner.take(&ana, ".");
    allow(&ana, ana.dir.to_str().unwrap());
    allow(&ana, origin.dir.to_str().unwrap());
    owner.run(&ana, &["push", &review.id]).succeeded();
    assert_eq!(origin.git(&["rev-parse", &review.reference()]), review.tip());
}

fn a_linked_worktree_is_judged_by_each_of_its_parts(owner: Owner) {
    for part in ["../linked", "../linked/.git", ".git/worktrees/linked"] {
        let ana = User::on_topic();
        ana.git(&["worktree", "add", "-q", "../linked"]);
        let linked = ana.at(ana.dir.with_file_name("linked"));
        owner.take(&ana, part);
        allow(&ana, ana.dir.to_str().unwrap());
        owner.run(&linked, &["review", "list"]).failed("unsafe_repository");
        allow(&ana, linked.dir.to_str().unwrap());
        owner.run(&linked, &["review", "list"]).succeeded();
    }
}

fn a_refused_submodule_still_shows_that_it_has_moved(owner: Owner) {
    let ana = User::new();
    let inner = ana.clone_as("inner", &[]);
    ana.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", &inner.url(), "sub"]);
    ana.commit("Add a submodule");
    ana.at("sub").commit("Move on");
    owner.take(&ana, "sub");
    allow(&ana, ana.dir.to_str().unwrap());
    owner.run(&ana.at("sub"), &["review", "list"]).failed("unsafe_repository");
    assert_eq!(owner.run(&ana, &["review", "--check"]).json()["changes"], true);
}

fn the_repository_that_a_hook_is_given_is_trusted_and_no_other(owner: Owner) {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    let project = text(&ana.create_diff(&[]).export()["project_id"]);
    let server = ana.at(&origin.dir);
    owner.take(&ana, ". ../origin");
    owner.run(&server, &["review", "list"]).failed("unsafe_repository");
    let in_hook = |arguments: &[&str]| {
        let mut command = owner.apply(server.suikou(arguments));
        command.env("GIT_DIR", ".");
        Running::start(command, Some(b"")).finish()
    };
    in_hook(&["review", "list"]).succeeded();
    in_hook(&["review", "list", "--project", &project]).failed("unsafe_repository");
}

#[test]
fn a_bare_repository_among_a_project_s_files_is_refused_if_the_user_asks_for_that() {
    let ana = User::new();
    ana.git(&["init", "-q", "--bare", "vendor"]);
    let vendor = ana.at("vendor");
    vendor.git(&["config", "safe.bareRepository", "all"]);
    vendor.ok(&["review", "list"]);
    ana.git(&["config", "--global", "safe.bareRepository", "explicit"]);
    vendor.run(&["review", "list"]).failed("unsafe_repository").says("safe.bareRepository");
    ana.ok(&["review", "list"]);
}

#[test]
fn a_repository_of_one_s_own_costs_no_process() {
    let ana = User::on_topic();
    ana.git(&["worktree", "add", "-q", "../linked"]);
    fs::create_dir(ana.dir.join("deep")).unwrap();
    for folder in [".", "deep", "../linked"] {
        assert_eq!(ana.at(folder).count_git(&["review", "list"]), 0);
    }
}
