//! What a shell and an agent's host see: the skill, help, completions, colour and pipes.

use std::process::Stdio;

use crate::support::*;

/// The shell blocks of a Markdown text.
fn blocks(text: &str) -> Vec<&str> {
    text.split("```").filter_map(|block| block.strip_prefix("sh\n")).collect()
}

#[test]
fn the_skills_commands_run_the_loop() {
    let ana = User::on_topic();
    ana.write("docs/plan.md", "# Plan\n").commit("Plan");
    let skill = ana.run(&["skill"]).succeeded().stdout;
    assert!(skill.starts_with("---\nname: suikou\ndescription: ") && skill.len() < 8000);
    let [
        create_worktree,
        create,
        create_diff,
        describe,
        check,
        outline,
        wait,
        reply,
        export,
        gate,
        annotate,
    ] = blocks(&skill)[..]
    else {
        panic!("the skill's commands have changed")
    };
    let run = |block: &str, review: &str, comment: &str| {
        let mut bash = ana.command("bash");
        bash.args(["-ec", block]).envs([("REVIEW", review), ("COMMENT", comment)]);
        Running::start(bash, Some(b"")).json()
    };

    for (start, key) in
        [(create_diff, "review_id"), (create, "review_id"), (create_worktree, "reviewId")]
    {
        let review = ana.review(&text(&run(start, "", "")[key]));
        run(describe, &review.id, "");
        assert_eq!(review.ok("show", &[])["guide"]["sections"][0]["title"], "The plan");
        assert_ne!(run(outline, &review.id, "")["to_read"], 0);
        assert_eq!(run(&check.replace("make test", "true"), &review.id, "")["passed"], true);
        assert_eq!(run(annotate, &review.id, "")["added"], 1);
        let thread = review.comment("docs/plan.md", (1, 1), "Why?", "ask");
        assert_eq!(run(wait, &review.id, "")["reason"], "question");
        assert_eq!(run(export, &review.id, "")["artifacts"][0]["comments"][0]["id"], thread);
        assert_eq!(run(reply, "", &thread)["reply_id"], review.thread(&thread)["replies"][0]["id"]);
        review.submit("approve");
        assert_eq!(run(wait, &review.id, "")["approved"], true);
    }
    assert_eq!(run(gate, "", "")["approved"], true);
    // Claude Code asks about a here-document of JSON, even for a command that it allows.
    assert!(!skill.replace("<<<", "").contains("<<"));
}

#[test]
fn installing_the_skill_keeps_an_edited_copy() {
    let ana = User::new();
    let (skill, [agents, claude]) = (
        ana.run(&["skill"]).stdout,
        [".agents", ".claude"].map(|top| format!("{top}/skills/suikou/SKILL.md")),
    );
    ana.write("sub/x", "").write(&claude, "Mine");
    assert_eq!(ana.run(&["skill", "--install"]).says("--force").status, Some(1));
    assert!(ana.read(&claude) == "Mine" && !ana.dir.join(&agents).exists());
    ana.at("sub").run(&["skill", "--install", "--force"]).succeeded();
    ana.write(&agents, skill.replace('\n', "\r\n")).run(&["skill", "--install"]).succeeded();
    assert_eq!([ana.read(&agents), ana.read(&claude)], [skill.clone(), skill.clone()]);
    ana.at("..").run(&["skill", "--install", "--global"]).succeeded();
    assert_eq!(ana.at(&ana.home).read(&claude), skill);
}

#[test]
fn the_tutorials_commands_run() {
    let ana = User::new().at("../tutorial");
    let page =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/first-review.md"))
            .unwrap();
    ana.write("../script", format!("trap 'suikou stop' EXIT\n{}", blocks(&page).concat()))
        .configure("port = 0");
    let mut command = ana.command("sh");
    command.args(["-e", "../script"]);
    let (agent, person) = (Running::start(command, Some(b"")), ana.at("demo"));
    eventually("the review is there", || {
        person
            .dir
            .join(".git/refs/suikou/reviews")
            .read_dir()
            .is_ok_and(|mut refs| refs.next().is_some())
    });
    let mut id = Value::Null;
    eventually("it is listed", || {
        id = person.ok(&["review", "list"])["reviews"][0]["id"].take();
        id.is_string()
    });
    let (viewer, address) = (Viewer::attach(&person), format!("/api/reviews/{}", text(&id)));
    let act = |action: Value| {
        assert_eq!(
            viewer.post(&format!("{address}/actions"), action.to_string().as_bytes()).status,
            200
        )
    };
    act(json!({ "action": "comment", "path": "greet.sh", "start_line": 1, "body": "Quote this." }));
    act(json!({ "action": "submit", "verdict": "request_changes" }));
    eventually("round 2", || viewer.get(&address).json()["round"] == 2);
    act(json!({ "action": "submit", "verdict": "approve" }));
    assert!(agent.finish().succeeded().stdout.contains("Approved by ana"));
}

#[test]
fn completions_the_man_page_and_the_version_come_from_the_commands() {
    let ana = User::new();
    for shell in ["bash", "zsh", "fish"] {
        assert!(ana.run(&["completions", shell]).succeeded().stdout.contains("create-diff"));
    }
    ana.shell("suikou completions bash | bash -n").succeeded();
    let man = ana.run(&["man"]).succeeded().stdout;
    assert!(
        man.contains(".TH suikou 1")
            && man.contains("suikou comment reply")
            && !man.contains("daemon")
    );
    assert_eq!(ana.run(&["--version"]).stdout, format!("suikou {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn a_closed_pipe_is_not_a_panic() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    let commands: [&[&str]; 7] = [
        &["man"],
        &["completions", "bash"],
        &["skill"],
        &["--help"],
        &["status"],
        &["review", "export", &review.id],
        &["review", "show", "nobody"],
    ];
    for arguments in commands {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = ana
            .suikou(arguments)
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .stdin(Stdio::null())
            .status()
            .unwrap();
        assert!(matches!(status.code(), Some(0 | 1 | 141)), "{arguments:?}: {status}");
    }
}

#[test]
fn colour_is_for_terminals_only() {
    let ana = User::on_topic();
    ana.add_origin();
    let review = ana.create_diff(&[]);
    assert!(!ana.run(&["review", "show", "\u{1b}[31mred"]).stderr.contains('\u{1b}'));
    assert!(ana.on_terminal("suikou review show nobody").contains("\u{1b}[31merror"));
    assert!(!ana.on_terminal("NO_COLOR=1 suikou review show nobody").contains('\u{1b}'));
    ana.ok(&["push", &review.id]);
    assert!(
        ana.on_terminal(&format!(
            "suikou comment reply {}",
            review.comment("a.txt", (1, 1), "Go", "now")
        ))
        .contains("blank_body")
    );
    assert_eq!(ana.run(&["sync"]).stderr, "");
}

#[test]
fn a_long_transfer_shows_a_bar_on_a_terminal_and_nothing_elsewhere() {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    let review = ana.configure("[sync]\nauto = false\n").create_diff(&[]);
    origin.script("hooks/pre-receive", "sleep 2");
    let shown = ana.on_terminal(&format!("suikou push {}", review.id));
    let (bar, line) = shown.split_once("{\"").unwrap();
    assert!(bar.contains("Writing objects [====") && bar.ends_with("\u{1b}[2K"), "{shown:?}");
    assert!(!line.contains('\u{1b}'), "{shown:?}");

    review.ok("rename", &["--name", "Another name"]);
    assert_eq!(ana.run(&["push"]).succeeded().stderr, "");
}
