//! `suikou setup`, and the limits of what it allows. `tests/hosts/` has the hosts load the result.

use crate::support::*;

const HOSTS: [&str; 4] = ["claude-code", "codex", "gemini", "opencode"];

/// The name and a hash of every file that setup could touch.
fn files(user: &User) -> String {
    let list = "find . ~ -name .git -prune -o -type f -exec cksum {} + | sort";
    user.shell(list).succeeded().stdout
}

#[test]
fn setup_does_nothing_the_second_time_and_can_be_undone() {
    for host in HOSTS {
        for scope in [&[][..], &["--project"]] {
            let ana = User::new();
            let setup = |option: &[&str]| ana.run(&[&["setup", host], scope, option].concat());
            let before = files(&ana);
            let remedy = [&["suikou setup", host], scope].concat().join(" ");
            assert_eq!(setup(&["--check"]).prints("Missing: ").says(&remedy).status, Some(1));
            assert_eq!(files(&ana), before);

            let said = setup(&[]).succeeded().stdout;
            let after = files(&ana);
            let new_files = after.lines().count() - before.lines().count();
            assert_eq!(said.lines().filter(|line| line.starts_with("  ")).count(), new_files);
            assert_eq!(ana.git(&["status", "--porcelain"]).is_empty(), scope.is_empty());
            assert_eq!(setup(&[]).succeeded().prints("up to date").stderr, "");
            setup(&["--check"]).succeeded();
            assert_eq!(files(&ana), after);

            setup(&["--remove"]).succeeded();
            assert_eq!(files(&ana), before, "{host} {scope:?}");
            setup(&["--remove"]).succeeded().prints("is not set up");
        }
    }
}

#[test]
fn settings_and_comments_are_kept_however_the_file_was_saved() {
    let json = "{\n    // Mine\n    \"permissions\": {\n        \"allow\": [\n            \"Bash(ls)\"\n        \
                ]\n    },\n    \"model\": \"x\" /* Ours */\n}\n";
    let toml =
        "# Mine\nmodel = 'x' # Ours\n\n[mcp_servers.other]\ncommand = \"other\"\n\n[tui]\nx = 1\n";
    for (host, path, plain) in [
        ("claude-code", ".claude/settings.json", json),
        ("gemini", ".gemini/settings.json", json),
        ("codex", ".codex/config.toml", toml),
    ] {
        let windows = format!("\u{feff}{}", plain.replace('\n', "\r\n"));
        for saved in [plain, &windows] {
            let ana = User::new();
            ana.write(path, saved).run(&["setup", host, "--project"]).succeeded();
            let edited = ana.read(path);
            assert!(
                edited.contains("suikou") && edited.contains("Mine") && edited.contains("Ours")
            );
            assert_eq!(edited.matches('\r').count() > 0, saved == windows);
            ana.run(&["setup", host, "--project", "--remove"]).succeeded();
            assert_eq!(ana.read(path), saved, "{host}");
        }
    }
}

#[test]
fn a_file_that_cannot_be_parsed_is_refused_and_nothing_is_written() {
    for (host, path, content, reason) in [
        ("claude-code", ".claude/settings.json", &b"{\n\"a\": 1\n\"b\": 2}"[..], "line"),
        ("claude-code", ".claude/settings.json", b"[]", "object"),
        ("claude-code", ".claude/settings.json", b"{\"permissions\": {\"allow\": 1}}", "`allow`"),
        ("claude-code", ".claude/settings.json", b"{\"a\": \"\xff\"}", "UTF-8"),
        ("codex", ".codex/config.toml", b"a = 1\nb = \n", "line 2"),
        ("codex", ".codex/config.toml", b"plugins = 1\n", "`plugins`"),
    ] {
        let ana = User::new();
        let before = files(ana.write(ana.home.join(path), content));
        assert_eq!(ana.run(&["setup", host]).says(path).says(reason).status, Some(1));
        assert_eq!(files(&ana), before);
    }
}

#[test]
fn the_default_is_every_host_that_is_installed() {
    let ana = User::new();
    let setup = || ana.shell(&format!("PATH=~/bin {BINARY} setup"));
    assert_eq!(setup().says("is installed").status, Some(1));
    ana.script(ana.home.join("bin/codex"), "exit 1");
    ana.write(ana.home.join(".gemini/settings.json"), "{}");
    let ran = setup().succeeded().prints("Codex:").prints("Gemini CLI:").prints("trust the hooks");
    assert!(!ran.says("not on the PATH").stdout.contains("Claude Code"));
}

#[test]
fn an_upgrade_replaces_suikous_own_files_and_hooks_and_no_others() {
    let ana = User::new();
    let setup = |option: &[&str]| ana.run(&[&["setup", "codex", "--project"], option].concat());
    let group = |command| json!({ "hooks": [{ "type": "command", "command": command }] });
    let hooks = json!({ "hooks": { "Stop": [group("exec suikou hook old"), group("mine")] } });
    setup(&[]).succeeded();
    ana.write(".codex/skills/suikou-review/SKILL.md", "Old");
    ana.write(".codex/hooks.json", hooks.to_string());
    assert_eq!(setup(&["--check"]).prints("Out of date: ").prints("hooks.json").status, Some(1));
    setup(&[]).succeeded().prints("Updated ");
    let hooks: Value = serde_json::from_str(&ana.read(".codex/hooks.json")).unwrap();
    let expected = json!([group("mine"), group("exec suikou hook stop --host codex")]);
    assert_eq!(hooks["hooks"]["Stop"], expected);
}

#[test]
fn what_the_user_wrote_by_hand_is_kept_and_pointed_out() {
    let ana = User::new();
    let home = ana.at(&ana.home);
    home.write("dotfiles/claude.json", r#"{"permissions": {"allow": ["Bash(suikou:*)"]}}"#);
    home.write(".claude/skills/suikou/SKILL.md", "Mine");
    home.shell("chmod 600 dotfiles/*; ln -s ../dotfiles/claude.json .claude/settings.json");
    assert_eq!(ana.run(&["setup", "claude-code"]).says("has been edited").status, Some(1));
    ana.run(&["setup", "claude-code", "--remove"]).succeeded();
    assert_eq!(home.read(".claude/skills/suikou/SKILL.md"), "Mine");

    ana.run(&["skill", "--install", "--global", "--force"]).succeeded();
    ana.run(&["setup", "claude-code"]).succeeded().says("lets the agent run anything");
    assert!(home.read("dotfiles/claude.json").contains("Bash(suikou wait *)"));
    home.shell("ls -l dotfiles/claude.json").prints("-rw-------");
}

#[test]
fn a_project_cannot_have_files_outside_it_written() {
    let ana = User::new();
    ana.shell("mkdir ~/private; ln -s ~/private .opencode").succeeded();
    assert_eq!(ana.run(&["setup", "opencode", "--project"]).says("link").status, Some(1));
    assert_eq!(ana.shell("ls -A ~/private").stdout, "");
}

#[test]
fn a_command_that_runs_unasked_reads_nothing_outside_the_checkout_and_publishes_nothing_ignored() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    let thread = review.comment("a.txt", (1, 1), "Why?", "ask");
    let other = ana.at("../other");
    other.write(".env", "KEY=1\n").git(&["init", "-q"]);
    let project = text(&other.ok(&["project", "create"])["project_id"]);
    ana.write(ana.home.join("secret"), "A secret\n").shell("ln -s ~/secret link").succeeded();
    let as_agent = |arguments: &str| ana.shell(&format!("CLAUDECODE=1 suikou {arguments}"));
    let reply = format!("comment reply {thread} --body-file");
    ana.write("reply.md", "Inside\n").write(ana.home.join("push.json"), "{}");
    as_agent(&format!("{reply} ~/push.json")).succeeded();

    ana.run(&["setup", "claude-code"]).succeeded();
    ana.write(".git/info/exclude", "private/\n").write("private/key", "A secret\n");
    let id = &review.id;
    let tip = review.tip();
    for arguments in [
        format!("{reply} ~/secret"),
        format!("{reply} ~/missing"),
        format!("{reply} ../home-ana/secret"),
        format!("{reply} link"),
        format!("{reply} private/key"),
        format!("{reply} .git/config"),
        format!("review describe {id} --body-file private/key"),
        format!("annotate {id} --path a.txt --body-file private/key"),
        format!("review describe {id} --body-file ~/secret"),
        format!("review describe {id} --guide ~/secret"),
        format!("comment reply {thread} --body See --attach ~/secret"),
        format!("annotate {id} --sarif ~/secret"),
        format!("review update {id} --document ~/secret"),
        "review create --document reply.md".to_owned(),
        "review --worktree --push ~/secret".to_owned(),
    ] {
        as_agent(&arguments).failed("path_outside_project");
    }
    as_agent(&format!("review create --project {project} .env")).failed("project_not_found");
    assert_eq!(review.tip(), tip);

    as_agent(&format!("{reply} missing.md")).failed("file_not_found");
    as_agent(&format!("{reply} reply.md")).succeeded();
    // The host judges a redirection itself, and asks about revizorro's form of a push.
    as_agent(&format!("{reply} - < ~/secret")).succeeded();
    as_agent("review --push ~/push.json --timeout 0").succeeded();
    ana.shell("suikou review create --document ~/secret").succeeded();
}
