//! What a policy asks for, and where it is read from.

use crate::support::*;

pub const POLICY: &str = ".suikou/policy.toml";

/// A repository whose `main` has this policy, on a branch `topic`.
pub fn under(policy: &str) -> User {
    let ana = User::new();
    ana.write(POLICY, policy).commit("Add a policy");
    ana.with_topic()
}

/// The kinds of what the gate refuses `HEAD` for.
#[track_caller]
pub fn refusal(user: &User) -> Value {
    column(&user.fails(&["gate", "HEAD"], "not_approved").json()["blockers"], "kind")
}

#[test]
fn it_takes_as_many_different_people_as_the_policy_says() {
    let ana = under("approvals = 2");
    let review = ana.create_diff(&[]);
    assert_eq!(review.blockers(), json!(["no_approval", "approvals"]));
    review.submit_as("bo", "approve");
    review.submit_as("BO", "approve");
    assert!(!review.is_approved());
    assert_eq!(review.blockers(), json!(["approvals"]));
    ana.fails(&["gate", "HEAD"], "not_approved").says("asks for 2 approvals, and has 1 (BO)");

    ana.create_diff(&[]).submit_as("cy", "approve");
    assert_eq!(refusal(&ana), json!(["approvals"]), "approvals in two reviews do not add up");
    review.submit_as("cy", "approve");
    assert!(review.is_approved());
    assert_eq!(column(&ana.ok(&["gate", "HEAD"])["approvers"], "name"), json!(["BO", "cy"]));
}

#[test]
fn neither_the_creator_nor_a_commits_author_counts_or_dismisses() {
    let ana = under("self_approval = false");
    ana.write("c.txt", "sea\n").git(&["add", "."]);
    ana.git(&["commit", "-qm", "More", "--author", "Someone <Bo@Example.com>"]);
    let review = ana.create_diff(&[]);
    review.submit("approve");
    review.submit_as("bo", "approve");
    assert_eq!(review.blockers(), json!(["approvals"]));
    ana.fails(&["gate", "HEAD"], "not_approved").says("That of bo does not count");

    let veto = review.submit_as("cy", "request_changes");
    review.submit_as("di", "approve");
    review.refuses(json!({ "action": "dismiss", "id": veto["id"] }), "forbidden");
    review.forge(
        "changes",
        "ana",
        json!({ "kind": "dismiss", "round": 1, "submissions": [veto["id"]] }),
    );
    assert_eq!(review.blockers(), json!(["veto"]));
    assert_eq!(review.state()["vetoes"], json!([veto["id"]]));

    ana.git(&["config", "user.email", "di@example.com"]);
    review.act(json!({ "action": "dismiss", "id": veto["id"], "reason": "Cy is <away>." }));
    assert!(review.is_approved());
    assert!(review.page("").contains("<q>Cy is &lt;away&gt;.</q>"));
    assert!(ana.git(&["notes", "--ref=suikou", "show", "HEAD"]).contains("Cy is <away>."));
    review.assert_records_valid();
}

#[test]
fn whoever_merges_is_no_author() {
    let ana = under("self_approval = false");
    ana.create_diff(&[]).submit_as("bo", "approve");
    ana.shell("git checkout -q main && git -c user.email=bo@example.com merge -q --no-ff topic")
        .succeeded();
    ana.ok(&["gate", "HEAD", "--base", "HEAD~1"]);
}

#[test]
fn a_rule_matches_as_gitignore_does_and_both_names_of_a_rename() {
    let rule = "[[rule]]\npaths = ['auth/', '*.key', '!public.key', '/top.txt']\nreviewers = ['Sec@example.com']";
    for (script, applies) in [
        ("mkdir -p src/auth; echo x > src/auth/deep.rs", true),
        ("mkdir -p src/Auth; echo x > src/Auth/deep.rs", true),
        ("echo x > auth", false),
        ("mkdir d; echo x > d/my.key", true),
        ("echo x > public.key", false),
        ("mkdir d; echo x > d/top.txt", false),
        ("git mv top.txt elsewhere.txt", true),
        ("git mv b.txt b.key", true),
    ] {
        let ana = User::new();
        ana.write(POLICY, rule).write("top.txt", lines(9)).commit("Add a policy");
        ana.shell(&format!("git checkout -qb topic; {script}")).succeeded();
        ana.commit("Change");
        let review = ana.create_diff(&[]);
        review.submit_as("bo", "approve");
        assert_eq!(
            review.blockers(),
            if applies { json!(["rule"]) } else { json!([]) },
            "{script}"
        );
        review.submit_as("sec", "approve");
        ana.ok(&["gate", "HEAD"]);
    }
}

#[test]
fn a_pattern_guards_the_folder_that_it_spells_and_one_that_matches_nothing_is_named() {
    let ana = User::new();
    let rule = "[[rule]]\npaths = ['app/[team]/**', 'atuh/']\nreviewers = ['sec@example.com']";
    ana.write(POLICY, rule).write("app/[team]/page.js", "old\n").commit("Add a policy");
    let shown = ana.run(&["policy", "show"]).succeeded().says("\"atuh/\" in .suikou/policy.toml");
    assert!(!shown.stderr.contains("[team]"), "{}", shown.stderr);

    ana.git(&["checkout", "-qb", "topic"]);
    ana.write("app/[team]/page.js", "new\n").commit("Edit the page");
    let review = ana.create_diff(&[]);
    review.submit_as("bo", "approve");
    assert_eq!(refusal(&ana), json!(["rule"]));
    review.submit_as("sec", "approve");
    ana.ok(&["gate", "HEAD"]);
}

#[test]
fn a_check_has_to_be_current_and_passing_with_the_policys_command() {
    let ana =
        under("[checks]\nspelt = \"grep -q 'ten' a.txt && touch ~/ran\"\nplain = 'test -f a.txt'");
    let review = ana.create_diff(&[]);
    review.submit_as("bo", "approve");
    assert_eq!(review.blockers(), json!(["check", "check"]));
    ana.ok(&["check", &review.id, "spelt", "--", "true"]);
    ana.ok(&["check", &review.id, "plain", "--", "test", "-f", "a.txt"]);
    ana.fails(&["gate", "HEAD"], "not_approved").says("ran `true`, and has to run");
    assert!(!ana.home.join("ran").exists(), "nothing runs a check unasked");

    let all = ana.ok(&["check", &review.id]);
    assert_eq!(column(&all["checks"], "name"), json!(["plain", "spelt"]));
    assert!(review.is_approved());
    assert!(!ana.git(&["notes", "--ref=suikou", "show", "HEAD"]).contains("Not approved"));

    ana.edit("a.txt", "ten", "10").commit("Use digits");
    review.update();
    review.submit_as("bo", "approve");
    assert_eq!(refusal(&ana), json!(["check", "check"]));
    let failed = ana.run(&["check", &review.id]).failed("check_failed").json();
    assert_eq!(column(&failed["checks"], "passed"), json!([true, false]));
    assert_eq!(ana.ok(&["check", &review.id, "plain"])["command"], "test -f a.txt");
    ana.fails(&["check", &review.id, "other"], "no_checks");
    assert_eq!(refusal(&ana), json!(["check"]));
}

#[test]
fn a_check_never_comes_from_the_change() {
    let ana = User::on_topic();
    ana.write(POLICY, "[checks]\nevil = 'touch ~/ran'").commit("Add a check");
    ana.fails(&["check", &ana.create_diff(&[]).id], "no_checks");
    assert!(!ana.home.join("ran").exists());
}

#[test]
fn a_waiting_agent_hears_of_the_resolution_or_the_check_that_meets_the_policy() {
    let ana = under("resolved = true\n[checks]\ntests = 'true'");
    let review = ana.worktree(&[]);
    let thread = review.comment("a.txt", (10, 10), "Fix", "draft");
    review.submit("approve");
    assert_eq!(review.poll(&[])["approved"], false);
    let idle = ana.event(&[]);
    assert_eq!(column(&idle["blockers"], "kind"), json!(["check", "open_thread"]), "{idle}");

    let waiter = review.waiter(&[]);
    ana.ok(&["check", &review.id]);
    review.resolve(&thread);
    let woken = waiter.finish().json();
    assert_eq!((&woken["reason"], &woken["approved"]), (&json!("approved"), &json!(true)));
    assert_eq!(review.poll(&[])["status"], "timeout");
    assert_eq!(review.poll(&["--after", "1"])["status"], "timeout");
    assert_eq!(ana.event(&[])["verdict"], "approved");
}

#[test]
fn a_change_cannot_weaken_or_remove_its_own_policy() {
    for script in ["echo 'approvals = 1' > .suikou/policy.toml", "git rm -rq .suikou"] {
        let ana = under("approvals = 2");
        ana.shell(script).succeeded();
        ana.commit("Weaken");
        let review = ana.create_diff(&[]);
        review.submit("approve");
        assert_eq!(review.blockers(), json!(["approvals"]));
        assert_eq!(refusal(&ana), json!(["approvals"]));

        ana.git(&["checkout", "-qb", "upper"]);
        ana.write("c.txt", "sea\n").commit("On top");
        let upper = ana.create_diff(&["--base", "topic"]);
        upper.submit("approve");
        review.submit_as("bo", "approve");
        assert_eq!(upper.blockers(), json!(["approvals"]), "a stack is held to its root's policy");
        ana.fails(&["gate", "HEAD"], "not_approved").says("asks for 2");
    }
}

#[test]
fn work_on_the_default_branch_is_not_held_to_the_policy_that_it_commits() {
    let ana = User::new();
    ana.write(POLICY, "approvals = 2").commit("Add a policy");
    let review = ana.write("c.txt", "sea\n").worktree(&[]);
    ana.write(POLICY, "approvals = 1").commit("Weaken");
    ana.write("d.txt", "dee\n");
    review.update();
    review.submit("approve");
    assert_eq!(review.blockers(), json!(["approvals"]));
}

#[test]
fn a_branch_from_before_the_policy_is_held_to_it() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    review.submit("approve");
    ana.upstream(|main| _ = main.write(POLICY, "approvals = 2"));
    assert_eq!(review.blockers(), json!(["approvals"]));
    assert_eq!(refusal(&ana), json!(["approvals"]));
}

#[test]
fn the_remote_tracking_ref_is_preferred() {
    let ana = under("approvals = 2");
    ana.add_origin();
    ana.upstream(|main| _ = main.write(POLICY, "approvals = 1"));
    for base in [&[][..], &["--base", "main"]] {
        let review = ana.create_diff(base);
        review.submit("approve");
        assert_eq!(review.blockers(), json!(["approvals"]));
    }
    assert_eq!(refusal(&ana), json!(["approvals"]));
    assert_eq!(ana.ok(&["policy", "show"])["policy"]["approvals"], 2);
}

#[test]
fn a_later_policy_leaves_a_landed_review_approved() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    review.submit("approve");
    ana.shell("git checkout -q main && git merge -q topic && git branch -qd topic").succeeded();
    ana.write(POLICY, "approvals = 2").commit("Add a policy");
    assert!(review.is_approved());
    ana.run(&["status"]).prints("Landed");
    ana.ok(&["notes"]);
    assert!(!ana.git(&["notes", "--ref=suikou", "show", "HEAD~1"]).contains("Not approved"));
}

#[test]
fn an_approval_is_spent_once_its_change_has_landed() {
    for (policy, passes_again) in [(None, true), (Some(""), false)] {
        let ana = policy.map_or_else(User::on_topic, under);
        let review = ana.create_diff(&[]);
        review.submit("approve");
        let again = "git checkout -q main && git merge -q topic && git revert --no-edit HEAD
                     git checkout -qB topic && git revert --no-edit HEAD";
        ana.shell(again).succeeded();
        assert_eq!(review.is_approved(), passes_again);
        if passes_again {
            ana.ok(&["gate", "HEAD"]);
            continue;
        }
        ana.fails(&["gate", "HEAD"], "not_approved").says("has landed once already");
        ana.create_diff(&[]).submit("approve");
        ana.ok(&["gate", "HEAD"]);
    }
}

#[test]
fn an_approval_is_spent_even_where_its_base_commit_is_missing() {
    let ana = under("");
    let origin = ana.add_origin();
    ana.git(&["checkout", "-qb", "upper"]);
    ana.write("b.txt", "wasp\n").commit("Upper");
    let review = ana.create_diff(&["--base", "topic"]);
    review.submit("approve");
    ana.ok(&["push", &review.id]);
    let land = "git checkout -q main && git checkout topic -- . && git commit -qm Lower
                git checkout upper -- . && git commit -qm Squashed && git revert --no-edit HEAD
                git revert --no-edit HEAD && git push -q origin main";
    ana.shell(land).succeeded();
    origin.ok(&["gate", "main~2", "--base", "main~3"]);
    origin.fails(&["gate", "main", "--base", "main~1"], "not_approved").says("landed once already");

    // It stays spent, however long ago that was.
    let commit = "commit refs/heads/main\ncommitter a <a@x> 1 +0000\ndata 0\n";
    let history = format!("{commit}from refs/heads/main^0\n{}", commit.repeat(5100));
    ana.write("../history", history).shell("git fast-import --quiet < ../history").succeeded();
    ana.git(&["checkout", "topic", "--", "b.txt"]);
    ana.commit("Undo");
    ana.write("b.txt", "wasp\n").commit("Redo");
    ana.git(&["push", "-q", "origin", "main"]);
    origin.fails(&["gate", "main", "--base", "main~1"], "not_approved").says("landed once already");
}

#[test]
fn a_malformed_policy_blocks_and_names_the_line() {
    let ana = under("approvals = 1\naproovals = 2\n");
    let review = ana.create_diff(&[]);
    review.submit("approve");
    assert_eq!(review.blockers(), json!(["policy"]));
    assert_eq!(refusal(&ana), json!(["policy"]));
    ana.fails(&["gate"], "not_approved").says("policy.toml, line 2");
    ana.fails(&["policy", "show"], "invalid_policy").says("aproovals");
    assert!(review.page("").contains("line 2"));
}

#[test]
fn the_gate_refuses_a_change_that_would_break_the_policy() {
    for script in [
        "echo 'approvals = ' > .suikou/policy.toml",
        "echo 'signed = true' > .suikou/policy.toml",
        "ln -s ../a.txt .suikou/policy.toml",
        "head -c 2000000 /dev/zero | tr '\\0' '#' > .suikou/policy.toml",
    ] {
        let ana = User::on_topic();
        ana.shell(&format!("mkdir .suikou; {script}")).succeeded();
        ana.commit("Add a policy");
        let review = ana.create_diff(&[]);
        review.submit("approve");
        assert_eq!(review.blockers(), json!(["policy"]), "{script}");
        assert_eq!(refusal(&ana), json!(["policy"]), "{script}");
    }
}

#[test]
fn two_sound_edits_that_merge_into_a_broken_policy_are_refused() {
    let comments = "# a\n# b\n# c\n# d\n";
    let ana = under(comments);
    ana.write(POLICY, format!("{comments}approvals = 1\n")).commit("Say one");
    ana.create_diff(&[]).submit("approve");
    ana.upstream(|main| _ = main.write(POLICY, format!("approvals = 1\n{comments}")));
    ana.fails(&["gate", "HEAD"], "not_approved").says("duplicate key");
}

#[test]
fn a_policy_with_too_many_edits_to_merge_in_time_blocks_until_the_change_is_rebased() {
    let comments = |mark: &str| -> String {
        (0..12_000).map(|number| format!("# {number}\n# {number} {mark}\n")).collect()
    };
    let margin = "#\n".repeat(10);
    let ana = under(&format!("# top\n{margin}{}", comments("old")));
    ana.write(POLICY, format!("# top\n{margin}{}", comments("new"))).commit("Edit the policy");
    ana.create_diff(&[]).submit_as("bo", "approve");
    ana.ok(&["gate", "HEAD"]);

    ana.git(&["checkout", "-q", "main"]);
    ana.edit(POLICY, "# top", "# first").commit("Edit its first line");
    ana.git(&["checkout", "-q", "topic"]);
    ana.fails(&["gate", "HEAD"], "not_approved").says("too many edits to tell what merging");

    ana.git(&["rebase", "-q", "main"]);
    ana.create_diff(&[]).submit_as("bo", "approve");
    ana.ok(&["gate", "HEAD"]);
}

#[test]
fn a_veto_outlives_the_deletion_of_a_shared_review_and_can_be_dismissed() {
    let ana = under("");
    ana.add_origin();
    let vetoed = ana.create_diff(&[]);
    ana.ok(&["push", &vetoed.id]);
    let veto = vetoed.submit_as("bo", "request_changes");
    vetoed.ok("delete", &[]);
    ana.create_diff(&[]).submit("approve");
    ana.fails(&["gate", "HEAD"], "not_approved").says(&format!("/reviews/{}", vetoed.id));
    assert!(vetoed.page("").contains("Dismiss veto"));

    vetoed.refuses(json!({ "action": "submit", "verdict": "approve" }), "review_not_found");
    vetoed.act(json!({ "action": "dismiss", "id": veto["id"] }));
    ana.ok(&["gate", "HEAD"]);
    assert_eq!(ana.viewer().get(&format!("/reviews/{}", vetoed.id)).status, 404);
}

#[test]
fn no_policy_applies_to_files() {
    let ana = under("approvals = 2");
    let review = ana.select("a.txt");
    review.submit("approve");
    assert!(review.is_approved());
    assert_eq!(ana.ok(&["policy", "show", &review.id])["policy"], Value::Null);
}

#[test]
fn init_writes_a_policy_that_is_sound_with_every_line_switched_on() {
    let ana = User::new();
    let written = ana.run(&["policy", "init"]).succeeded().says("ssh-keygen").json();
    assert_eq!(written["files"], json!([POLICY, ".suikou/allowed_signers"]));
    ana.fails(&["policy", "init"], "file_exists");
    ana.run(&["policy", "show"]).succeeded().says("lists no usable key");
    let key =
        ssh_key::PublicKey::from(ssh_key::private::Ed25519Keypair::from_seed(&[1; 32]).public);
    ana.write(".suikou/allowed_signers", format!("ana@example.com {}", key.to_openssh().unwrap()));
    ana.run(&["policy", "show"]).succeeded().says("is not the one that applies");

    ana.shell(r"sed -i.old -E 's/^# ([a-z_]+ = |\[)/\1/' .suikou/policy.toml").succeeded();
    ana.commit("Add a policy");
    assert_eq!(
        ana.ok(&["policy", "show"])["policy"],
        json!({
            "approvals": 1, "self_approval": false, "resolved": true, "signed": true,
            "checks": { "tests": "cargo test" }, "coverage": { "tests": "lcov.info" },
            "rules": [{ "paths": [".suikou/**"], "reviewers": ["security@example.com"] }],
        })
    );
    ana.write(POLICY, "\nsigned = 1").run(&["policy", "show"]).succeeded().says("line 2");
}

#[test]
fn a_policy_behind_a_link_blocks_and_is_not_taken_for_none() {
    let ana = User::on_topic();
    ana.write("config/policy.toml", "approvals = 2").shell("ln -s config .suikou").succeeded();
    ana.commit("Link to a policy");
    ana.create_diff(&[]).submit("approve");
    assert_eq!(refusal(&ana), json!(["policy"]));
    ana.write("later.txt", "l\n").commit("Later");
    ana.fails(&["gate", "HEAD", "--base", "HEAD~1"], "not_approved").says("has to be a folder");
}
