//! Comparing rounds, with upstream's edits left out.

use crate::support::*;

/// The added and removed lines of a patch.
fn edits(patch: &Value) -> Vec<String> {
    let is_edit = |line: &&str| {
        line.starts_with(['+', '-']) && !line.starts_with("+++") && !line.starts_with("---")
    };
    text(&patch["patch"]).lines().filter(is_edit).map(str::to_owned).collect()
}

#[test]
fn after_a_rebase_the_comparison_has_only_the_authors_line() {
    let ana = User::on_topic();
    ana.edit("b.txt", "bee", "Bee").commit("Capital");
    let review = ana.create_diff(&[]);
    let thread = review.comment("a.txt", (11, 11), "Next to it", "draft");
    review.act(json!({ "action": "viewed", "path": "a.txt", "viewed": true }));
    review.submit("request_changes");
    ana.upstream(|main| {
        _ = main.edit("a.txt", "line 1\n", "zero\nline 1\n").write("c.txt", "sea\n")
    });
    ana.git(&["rebase", "-q", "main"]);
    review.update();
    assert_eq!(review.ok("diff", &["--since", "1"])["patch"], "");
    assert_eq!(review.state()["files"][0], json!({ "path": "a.txt", "viewed": true }));

    ana.edit("a.txt", "ten\n", "TEN\n").commit("Fix");
    review.update();
    assert_eq!(edits(&review.ok("diff", &["--since", "1"])), ["-ten", "+TEN"]);
    assert_eq!(
        (
            review.thread(&thread)["anchor"]["start_line"].clone(),
            review.thread(&thread)["outdated"].clone()
        ),
        (json!(12), json!(false))
    );
    assert_eq!(review.state()["files"][0]["viewed"], false);
}

#[test]
fn a_conflicted_replay_is_compared_plainly_and_flagged() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    review.submit("approve");
    ana.upstream(|main| _ = main.edit("a.txt", "line 10\n", "upstream's ten\n"));
    // The author keeps their own line, and so silently undoes upstream's.
    ana.git(&["rebase", "-q", "-X", "theirs", "main"]);
    review.update();
    assert_eq!(
        ana.run(&["review", "diff", &review.id, "--since", "1"]).says("conflicted in a.txt").json()
            ["conflicted"],
        json!(["a.txt"])
    );
    assert!(!review.is_approved() && review.section("a.txt").contains("Rebase conflicted"));
}

#[test]
fn a_comparison_has_files_that_came_went_moved_or_were_reverted() {
    let ana = User::on_topic();
    ana.write("went.txt", "went\n")
        .write("moved.txt", lines(9).replace("line", "moved"))
        .commit("Add");
    let review = ana.create_diff(&[]);
    review.submit("request_changes");
    let first = ana.git(&["rev-parse", "HEAD"]);
    ana.shell("git checkout -q main a.txt && git rm -q went.txt b.txt && git mv moved.txt there.txt && echo came > came.txt").succeeded();
    ana.commit("Second");
    assert_eq!(
        text(&review.ok("diff", &["--since", "1"])["patch"]).trim_end(),
        ana.git(&["diff", "--binary", &first, "HEAD"])
    );
}

#[test]
fn the_patch_applies_whatever_the_files_are() {
    let ana = User::new();
    ana.write("latin.txt", b"caf\xe9\n")
        .write("dir", "a file\n")
        .write("crlf", "a\r\nb\r\n")
        .commit("Base");
    ana.shell("git checkout -qb topic && git mv a.txt 'é \"q\".txt' && chmod +x b.txt && rm dir && ln -s b.txt link").succeeded();
    ana.write("latin.txt", b"th\xe9\n")
        .write("dir/inner", "no newline")
        .write("crlf", "a\r\nB\r\n")
        .write("bin", b"\0\x01\x02")
        .write("empty", "");
    ana.commit("Everything");
    let review = ana.create_diff(&[]);
    let raw = ana.run(&["review", "diff", &review.id, "--format", "patch"]).succeeded().raw;
    for patch in [raw, text(&review.ok("diff", &[])["patch"]).into_bytes()] {
        ana.write("../patch", patch);
        let tree = ana.shell("export GIT_INDEX_FILE=~/index; git read-tree main; git apply --cached ../patch; git write-tree").succeeded();
        assert_eq!(tree.stdout.trim(), ana.git(&["rev-parse", "topic^{tree}"]));
    }
}

#[test]
fn a_line_that_only_the_earlier_round_had_takes_a_comment() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    let since = review.state()["snapshot"].clone();
    review.submit("request_changes");
    ana.upstream(|main| _ = main.edit("a.txt", "line 1\n", "zero\nline 1\n"));
    ana.git(&["rebase", "-q", "main"]);
    ana.edit("a.txt", "ten\n", "TEN\n").commit("Fix");
    review.update();
    let action = json!({ "action": "comment", "path": "a.txt", "side": "old", "start_line": 11, "since": since, "body": "It was better", "send": "now" });
    let thread = review.thread(&text(&review.act(action)["id"]));
    assert_eq!(
        (&thread["anchor"]["quote"], &thread["anchor"]["start_line"], &thread["original_round"]),
        (&json!("ten"), &json!(11), &json!(2))
    );
}

/// A seeded walk of random edits, through the real binary. The algorithms have their own, wider tests.
#[test]
fn no_edit_keeps_an_approval_and_no_anchor_lies() {
    let (ana, mut random) = (User::on_topic(), Random::seeded(5));
    let original: Vec<String> =
        (0..24).map(|_| ["{", "}", "", "x = 1", "call()"][random.below(5)].to_owned()).collect();
    let save = |lines: &[String]| _ = ana.write("b.txt", lines.join("\n") + "\n");
    save(&original);
    let review = ana.worktree(&[]);
    (1..22)
        .step_by(3)
        .for_each(|line| _ = review.comment("b.txt", (line, line + line % 2), "Here", "draft"));
    review.submit("approve");
    for _ in 0..25 {
        let mut lines = original.clone();
        for _ in 0..=random.below(3) {
            let moved = lines.remove(random.below(lines.len()));
            let copies = random.below(3);
            (0..copies).for_each(|_| lines.insert(random.below(lines.len()), moved.clone()));
        }
        save(&lines);
        assert_eq!(review.is_approved(), lines == original, "{lines:?}");
        for comment in review
            .comments(&[])
            .as_array()
            .unwrap()
            .iter()
            .filter(|comment| comment["outdated"] == false)
        {
            let [start, end] = ["start_line", "end_line"]
                .map(|key| comment["anchor"][key].as_u64().unwrap() as usize);
            assert_eq!(lines[start - 1..end].join("\n"), comment["anchor"]["quote"]);
        }
    }
}

#[test]
fn an_approval_holds_through_a_clean_rebase_in_a_partial_and_sparse_clone() {
    let origin = User::new();
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    origin.write("app/main.txt", lines(40)).write("docs/old.txt", "old\n").commit("Add folders");
    let ana = origin.clone_as("sparse", &["--filter=blob:none", "--sparse"]);
    ana.shell("git sparse-checkout set app && git checkout -qb topic").succeeded();
    ana.edit("app/main.txt", "line 10\n", "ten\n").commit("Spell ten");
    let review = ana.create_diff(&["--base", "origin/main"]);
    review.submit("approve");

    // Neither rebase has to search for the moved file, so the clone never fetches `docs/`. A merge
    // across both does search, among all the files that are new.
    for upstream in [
        "git mv app/main.txt app/moved.txt",
        "echo more >> app/moved.txt && seq 60 > docs/new.txt && git add .",
    ] {
        origin.shell(&format!("{upstream} && git commit -qm Upstream")).succeeded();
        ana.shell("git fetch -q && git rebase -q origin/main").succeeded();
    }
    let new_file = origin.git(&["rev-parse", "HEAD:docs/new.txt"]);
    let objects = ana.git(&["rev-list", "--objects", "--missing=print", "HEAD"]);
    assert!(objects.contains(&format!("?{new_file}")));
    assert!(review.is_approved(), "{}", review.blockers());
    ana.ok(&["gate", "--base", "origin/main"]);
}
