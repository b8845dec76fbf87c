//! suikou works wherever git does.

use crate::support::*;

/// A whole loop on a checkout of `topic`, whose `a.txt` differs from the default branch's.
#[track_caller]
fn whole_loop(ana: &User) {
    for review in [ana.create_diff(&[]), ana.worktree(&[]), ana.select("a.txt")] {
        assert_eq!(review.paths(), json!(["a.txt"]));
        let waiter = review.waiter(&[]);
        let thread = review.comment("a.txt", (10, 10), "Fix", "draft");
        review.submit("request_changes");
        assert_eq!(waiter.json()["artifacts"][0]["comments"][0]["id"], thread);
        ana.write("a.txt", format!("{}\n{}", review.id, ana.read("a.txt"))).commit("Fix");
        review.reply(&thread, "Done");
        review.update();
        review.submit("approve");
        assert!(review.is_approved() && review.thread(&thread)["anchor"]["start_line"] == 11);
        assert!(
            text(&review.ok("diff", &["--since", "1"])["patch"])
                .contains(&format!("--- a/a.txt\n+++ b/a.txt\n@@ -1,3 +1,4 @@\n+{}", review.id))
        );
        review.assert_records_valid();
    }
    let rows = ana.ok(&["review", "list"])["reviews"].clone();
    assert_eq!(rows.as_array().unwrap().len(), 3);
    ana.ok(&["review", "delete", &text(&rows[0]["id"])]);
    assert_eq!(ana.git(&["for-each-ref", "refs/suikou/"]).lines().count(), 2);
    assert!(ana.git(&["log", "--notes=suikou"]).contains("Approved by"));
    ana.assert_sound();
}

#[test]
fn reftable() {
    let ana = User::init(&["--ref-format=reftable"]).with_files();
    let origin = ana.add_origin();
    whole_loop(&ana.clone().with_topic());
    ana.ok(&["push", "--all"]);
    let bo = origin.clone_as("bo", &["--ref-format=reftable"]);
    assert_eq!(bo.ok(&["pull"])["pulled"].as_array().unwrap().len(), 2);
}

#[test]
fn sha256() {
    whole_loop(&User::init(&["--object-format=sha256"]).with_files().with_topic());
}

#[test]
fn a_sparse_checkout_with_a_sparse_index() {
    let ana = User::new();
    ana.write("far/away.txt", "far\n").commit("Far");
    ana.git(&["sparse-checkout", "set", "--sparse-index", "near"]);
    whole_loop(&ana.with_topic());
}

#[test]
fn a_split_index() {
    let ana = User::on_topic();
    ana.shell("git config core.splitIndex true && git update-index --split-index").succeeded();
    whole_loop(&ana);
    let shared = || ana.shell("ls .git/sharedindex.*").stdout;
    let before = shared();
    ana.write("crlf.txt", "a\r\n").event(&[]);
    assert_eq!(shared(), before);
}

#[test]
fn shallow_and_partial_clones() {
    let source = User::new();
    source.write("b.txt", "later\n").commit("Later");
    source.git(&["config", "uploadpack.allowFilter", "true"]);
    whole_loop(&source.clone_as("shallow", &["--depth=1"]).with_topic());

    let source = source.with_topic();
    source.shell("git mv b.txt c.txt && git commit -qm Rename && git checkout -q main").succeeded();
    for (name, filter) in [("blobless", "--filter=blob:none"), ("treeless", "--filter=tree:0")] {
        let partial = source.clone_as(name, &[filter, "--no-checkout"]);
        let review = partial.create_diff(&["--head", "origin/topic"]);
        partial.git(&["remote", "set-url", "origin", "file:///nowhere"]);
        assert!(
            review.paths() == json!(["a.txt", "c.txt"]) && review.section("a.txt").contains("ten")
        );
    }
    let cut = source.clone_as("cut", &["--depth=1", "--no-single-branch"]);
    cut.fails(&["review", "create-diff", "--head", "origin/topic"], "no_merge_base")
        .says("--deepen");
}

#[test]
fn the_users_settings_change_nothing() {
    let ana = User::on_topic();
    ana.write("é.txt", "é\n").shell("git mv b.txt c.txt").succeeded();
    let review = ana.worktree(&[]);
    let outputs = || (review.ok("show", &[]), review.ok("diff", &[]));
    let before = outputs();
    let settings = "[diff]\nnoprefix\nexternal = false\nrenames = false\nalgorithm = patience\n[color]\nui = always\n[core]\nquotePath = false\n\
                    [status]\nshowUntrackedFiles = no\nrenames = copies\n[commit]\ngpgSign\n[log]\nshowSignature\n";
    ana.write(".git/config", ana.read(".git/config") + settings);
    assert_eq!(outputs(), before);
    let mut command = ana.suikou(&["review", "diff", &review.id]);
    command.envs([
        ("LC_ALL", "de_DE.ISO-8859-1"),
        ("GIT_DIFF_OPTS", "-u0"),
        ("GIT_GLOB_PATHSPECS", "1"),
    ]);
    assert_eq!(Running::start(command, None).json(), before.1);

    ana.shell("git config core.fileMode false && chmod +x a.txt é.txt").succeeded();
    assert_eq!(outputs(), before);
}

#[test]
fn a_subfolder_a_link_and_a_hook_all_find_the_same_review() {
    let ana = User::on_topic();
    let review = ana.write("sub/new.txt", "n\n").worktree(&[]);
    ana.shell("ln -s ana ../link").succeeded();
    ana.script(".git/hooks/pre-commit", "suikou review --worktree --timeout 0 > ../event");
    let scripts = [
        "cd sub",
        "cd ../link",
        "export GIT_DIR=.git",
        "export GIT_DIR=$PWD/.git GIT_WORK_TREE=$PWD; cd /",
    ];
    for script in scripts {
        assert_eq!(
            ana.shell(&format!("{script}; suikou review --worktree --timeout 0"))
                .succeeded()
                .json()["reviewId"],
            review.id
        );
    }
    ana.git(&["commit", "-qa", "--allow-empty", "-m", "With the hook"]);
    assert!(ana.read("../event").contains(&review.id));
    assert_eq!(
        (review.paths(), review.stored("rounds").len()),
        (json!(["a.txt", "sub/new.txt"]), 1)
    );
    assert_eq!(ana.ok(&["project", "list"])["projects"].as_array().unwrap().len(), 1);
}

#[test]
fn no_commit_yet_and_no_identity() {
    let ana = User::init(&[]);
    let identity = std::fs::read(ana.home.join(".gitconfig")).unwrap();
    ana.write(ana.home.join(".gitconfig"), "");
    let review = ana.write("first.txt", "1\n").worktree(&[]);
    review.submit("approve");
    assert_eq!(
        review.thread(&review.comment("first.txt", (1, 1), "Hi", "now"))["author_name"],
        "unknown"
    );
    ana.write(ana.home.join(".gitconfig"), identity).commit("First");
    assert!(review.is_approved() && review.paths() == json!(["first.txt"]));
    ana.assert_sound();
}

#[test]
fn a_detached_head_and_a_merge_in_conflict() {
    let ana = User::on_topic();
    ana.git(&["checkout", "-q", "--detach"]);
    assert_eq!(
        (ana.worktree(&[]).paths(), ana.create_diff(&[]).paths()),
        (json!(["a.txt"]), json!(["a.txt"]))
    );
    ana.git(&["checkout", "-q", "topic"]);
    ana.upstream(|main| _ = main.edit("a.txt", "line 10\n", "theirs\n"));
    assert_eq!(ana.try_git(&["merge", "main"]).status, Some(1));
    assert!(ana.worktree(&[]).section("a.txt").contains("&lt;&lt;&lt;&lt;&lt;&lt;&lt; HEAD"));
    assert_eq!(ana.git(&["status", "--porcelain"]), "UU a.txt");
}

#[test]
fn linked_worktrees_share_one_store_and_each_has_its_own_review() {
    let source = User::on_topic();
    for (name, options) in [("plain", &["-b", "main"][..]), ("bare", &["--bare", "-b", "main"])] {
        let repository = source.clone_as(name, options);
        let [one, two] = ["one", "two"].map(|branch| {
            let folder = format!("../{name}-{branch}");
            repository.git(&["worktree", "add", "-qb", branch, &folder, "main"]);
            repository.at(&folder).write(branch, "x\n").worktree(&[])
        });
        assert_eq!(
            column(&repository.ok(&["review", "list"])["reviews"], "id"),
            json!([two.id, one.id])
        );
        one.user.write("more", "x\n");
        assert_eq!(two.user.review(&one.id).paths(), json!(["one"]));
        assert_eq!(repository.at("..").review(&one.id).paths(), json!(["more", "one"]));
        assert_eq!(
            repository.viewer().get("/").body.matches(&format!("reviews/{}\"", one.id)).count(),
            1
        );
    }
}

#[test]
fn the_default_base_leaves_only_the_branchs_own_changes() {
    for name in ["master", "trunk"] {
        let ana = User::on_topic();
        ana.git(&["branch", "-m", "main", name]);
        assert_eq!(ana.worktree(&[]).paths(), json!(["a.txt"]));
    }
    let odd = User::on_topic();
    odd.git(&["branch", "-m", "main", "develop"]);
    odd.fails(&["review", "--worktree"], "base_ref_not_found");
    odd.git(&["checkout", "-q", "develop"]);
    assert_eq!(
        odd.clone_as("bo", &[]).create_diff(&["--head", "origin/topic"]).paths(),
        json!(["a.txt"])
    );

    for behind in ["refs/heads/main", "refs/remotes/origin/main"] {
        let ana = User::new();
        ana.write("upstream.txt", "u\n").commit("Upstream");
        ana.add_origin();
        let ana = ana.with_topic();
        ana.git(&["update-ref", behind, "main~1"]);
        assert_eq!(
            (ana.worktree(&[]).paths(), ana.create_diff(&[]).paths()),
            (json!(["a.txt"]), json!(["a.txt"]))
        );
    }
}

#[test]
fn revisions_mean_what_they_mean_to_git() {
    let ana = User::on_topic();
    ["one", "two"].iter().for_each(|name| _ = ana.write(name, "x\n").commit(name));
    ana.shell("git tag -am Tag v1 topic~1 && git branch fix/a@b topic~2 && git branch both topic && git tag both topic~1").succeeded();
    let short = ana.git(&["rev-parse", "--short", "topic~1"]);
    for revision in
        ["@", "topic~2", "v1", &short, "fix/a@b", "both", "heads/both", "topic^{/one}", "topic@{1}"]
    {
        let expected = ana.git(&["rev-list", "-1", revision, "--"]);
        assert_eq!(
            ana.create_diff(&["--base", "main", "--head", revision]).ok("show", &[])["head_commit"],
            expected,
            "{revision}"
        );
    }
}

#[test]
fn the_index_is_never_locked_or_written() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    ana.shell("touch -t 202001010000 a.txt b.txt").succeeded();
    let index = || std::fs::read(ana.dir.join(".git/index")).unwrap();
    let before = index();
    review.act(json!({ "action": "refresh" }));
    assert!(index() == before);
    std::thread::scope(|scope| {
        let committer = scope.spawn(|| {
            (0..25)
                .for_each(|number| _ = ana.write("n.txt", format!("{number}\r\n")).commit("Loop"))
        });
        while !committer.is_finished() {
            review.act(json!({ "action": "refresh" }));
        }
    });
    ana.assert_sound();
}

#[test]
fn a_project_that_is_gone_is_flagged_and_the_others_work() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    let gone = ana.clone_as("gone", &[]);
    let id = text(&ana.ok(&["project", "create", "--path", "../gone"])["project_id"]);
    std::fs::remove_dir_all(&gone.dir).unwrap();
    assert_eq!(column(&ana.ok(&["project", "list"])["projects"], "missing"), json!([false, true]));
    ana.fails(&["review", "list", "--project", &id], "not_a_directory")
        .says("suikou project remove");
    assert_eq!(ana.at("..").review(&review.id).paths(), json!(["a.txt"]));
    let board = ana.viewer().get("/").body;
    assert!(board.contains("This project is missing") && board.contains(&review.id));
}
