//! An agent's sandbox mounts the null device over some files. Mounting takes privileges, so a pipe
//! stands in for the device here.

use crate::support::*;

const MASKED: &str = ".bashrc .mcp.json";

/// What the mount points look like from outside.
fn leave_placeholders(user: &User) {
    user.shell(&format!("rm -f {MASKED}; touch {MASKED}; chmod a-w {MASKED}")).succeeded();
}

/// Runs suikou as in the sandbox, where git lists the mount points but they cannot be read.
fn in_sandbox(user: &User, arguments: &str) -> Value {
    let git = user.shell("command -v git").stdout;
    let body = format!(
        "rm -f {MASKED}; touch {MASKED}; {} \"$@\"; code=$?; rm {MASKED}; mkfifo {MASKED}; exit $code",
        git.trim()
    );
    user.script(user.home.join("sandbox/git"), &body);
    let ran = user.shell(&format!("PATH=~/sandbox:$PATH suikou {arguments}")).succeeded();
    leave_placeholders(user);
    ran.json()
}

#[test]
fn an_approval_given_outside_reaches_the_agent_inside() {
    let ana = User::on_topic();
    let next_event = || in_sandbox(&ana, "review --worktree --timeout 0");
    let review = ana.review(&text(&next_event()["reviewId"]));
    review.update();
    assert_eq!(review.paths(), json!(["a.txt"]));
    assert_eq!(review.export()["uncovered"], json!([]));
    review.submit("approve");

    let event = next_event();
    assert_eq!(event["verdict"], "approved");
    assert_eq!(event["uncovered"], json!([]));
    assert_eq!(review.export()["submission_version"], 1);
}

#[test]
fn a_selected_folder_is_the_same_on_both_sides() {
    let ana = User::new();
    leave_placeholders(&ana);
    let review = ana.select(".");
    assert_eq!(review.paths(), json!(["a.txt", "b.txt"]));
    review.submit("approve");
    let critique = in_sandbox(&ana, &format!("review export {}", review.id));
    assert_eq!(critique["approved"], true);
    assert_eq!(critique["uncovered"], json!([]));
}

#[test]
fn a_masked_file_that_is_tracked_does_not_pass_for_deleted() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    review.submit("approve");
    ana.shell("rm b.txt; mkfifo b.txt").succeeded();
    assert!(review.is_approved());
    assert_eq!(review.export()["uncovered"], json!(["b.txt"]));
}

#[test]
fn only_a_file_that_is_untracked_and_empty_and_read_only_is_left_out() {
    let ana = User::new();
    ana.write("__init__.py", "").write("locked", "text\n").write("staged", "").write("mask", "");
    ana.shell("chmod a-w locked staged mask; git add staged").succeeded();
    let review = ana.worktree(&[]);
    assert_eq!(review.paths(), json!(["__init__.py", "locked", "staged"]));
    assert_eq!(review.export()["uncovered"], json!([]));
    assert_eq!(ana.select("mask").paths(), json!(["mask"]));

    review.submit("approve");
    ana.git(&["add", "mask"]);
    assert!(!review.is_approved());
}
