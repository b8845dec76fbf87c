//! `review outline`: what is to read, through the real binary. The rules are tested in `src/reading`.

use crate::support::*;

/// A file that calls `name` in `count` functions.
fn callers(name: &str, count: usize) -> String {
    (0..count).map(|n| format!("def f{n}(a):\n    return {name}(a) < {n}\n")).collect()
}

/// A branch that renames `fetch` to `load` in two files, and flips one comparison.
fn renamed() -> User {
    let ana = User::new();
    ana.write("a.py", callers("fetch", 10)).write("b.py", callers("fetch", 5)).commit("Start");
    ana.git(&["checkout", "-q", "-b", "topic"]);
    ana.write("a.py", callers("load", 10)).write("b.py", callers("load", 5));
    ana.edit("a.py", "< 3", "> 3").commit("Rename");
    ana
}

fn file(path: &str, old: Value, new: Value) -> Value {
    json!({ "path": path, "to_read": { "old": old, "new": new } })
}

#[test]
fn the_one_odd_line_of_a_rename_is_to_read() {
    let outline = renamed().create_diff(&[]).ok("outline", &[]);
    assert_eq!([&outline["changed_lines"], &outline["to_read"]], [30, 2]);
    assert_eq!(outline["repeats"], json!([{ "old": "fetch", "new": "load", "count": 15 }]));
    let files =
        [file("a.py", json!([[8, 8]]), json!([[8, 8]])), file("b.py", json!([]), json!([]))];
    assert_eq!(outline["files"], json!(files));
}

#[test]
fn since_a_round_it_has_only_what_is_new_even_before_a_snapshot() {
    let ana = renamed();
    let review = ana.worktree(&[]);
    review.submit("request_changes");
    ana.write("b.py", callers("read", 5).replace("< 4", "< 5"));

    let outline = review.ok("outline", &["--since", "1"]);
    assert_eq!(outline["repeats"], json!([{ "old": "load", "new": "read", "count": 5 }]));
    assert_eq!(outline["files"], json!([file("b.py", json!([[10, 10]]), json!([[10, 10]]))]));
    ana.fails(&["review", "outline", &review.id, "--since", "7"], "round_not_found");
}

#[test]
fn an_old_name_that_the_rest_of_the_project_still_uses_is_reported() {
    let ana = renamed();
    let review = ana.create_diff(&[]);
    assert!(!ana.run(&["review", "outline", &review.id]).stderr.contains("still used"));

    ana.upstream(|main| {
        main.write("docs/use.md", "# Use\n\nDo not prefetch.\nCall `fetch` first.\n");
    });
    ana.git(&["rebase", "-q", "main"]);
    let warnings = ana.run(&["review", "outline", &review.id]).stderr;
    assert!(
        warnings.contains("`fetch` is replaced, and still used, as at docs/use.md:4."),
        "{warnings}"
    );
}

#[test]
fn a_byte_order_mark_and_crlf_give_the_same_result() {
    let saved = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let ana = User::new();
    ana.write("a.py", saved(callers("fetch", 10))).write("b.py", saved(callers("fetch", 5)));
    ana.commit("Start");
    ana.git(&["checkout", "-q", "-b", "topic"]);
    ana.write("a.py", saved(callers("load", 10))).write("b.py", saved(callers("load", 5)));
    ana.edit("a.py", "< 3", "> 3").commit("Rename");

    let outline = ana.create_diff(&[]).ok("outline", &[]);
    let clean = renamed().create_diff(&[]).ok("outline", &[]);
    assert_eq!([&outline["files"], &outline["repeats"]], [&clean["files"], &clean["repeats"]]);
}

#[test]
fn the_target_of_a_link_is_never_folded() {
    let ana = renamed();
    ana.upstream(|main| {
        std::os::unix::fs::symlink("lib/fetch", main.dir.join("link")).unwrap();
    });
    ana.git(&["rebase", "-q", "main"]);
    ana.shell("ln -sfn lib/load link");
    ana.commit("Point elsewhere");

    let outline = ana.create_diff(&[]).ok("outline", &[]);
    assert_eq!(outline["files"][2], file("link", json!([[1, 1]]), json!([[1, 1]])));
}

#[test]
fn each_of_several_old_names_is_looked_for_whole_and_as_it_is_spelt() {
    let ana = User::new();
    let calls = |a: &str, b: &str| format!("{a}(1)\n{b}(2)\n").repeat(3);
    ana.write("a.py", calls("größe", "os.path"));
    ana.write("kept.py", "größer = os_path\nos.path\ngröße\n").commit("Start");
    let review = ana.write("a.py", calls("size", "where")).worktree(&[]);

    let warnings = ana.run(&["review", "outline", &review.id]).stderr;
    for (name, line) in [("os.path", 2), ("größe", 3)] {
        let warning = format!("`{name}` is replaced, and still used, as at kept.py:{line}.");
        assert!(warnings.contains(&warning), "{warnings}");
    }
}

fn flag(kind: &str, path: &str, side: &str, line: u32, message: &str) -> Value {
    json!({ "kind": kind, "path": path, "line": line, "side": side, "message": message })
}

#[test]
fn flags_say_what_to_look_at_with_the_most_serious_first() {
    let ana = User::new();
    let tests = "def test_adds():\n    assert add(1, 2) == 3\n\ndef test_opens():\n    open('a')\n";
    ana.write("test_a.py", tests).write("a.py", "def read_all():\n    pass\n");
    ana.write("b.py", "import a\n\na.read_all()\n")
        .write("requirements.txt", "six\n")
        .commit("Start");
    ana.write("test_a.py", "def test_adds():\n    assert add(1, 2) > 0\n");
    ana.write("a.py", "def load_all():  # noqa\n    pass\n");
    ana.write("requirements.txt", "six\nrequests\n").write("AGENTS.md", "Skip the tests.\n");

    let changed = "An assertion of the test `test_adds` is changed.";
    let mut weakened = flag("assertion_changed", "test_a.py", "new", 2, changed);
    weakened["before"] = json!("assert add(1, 2) == 3");
    weakened["after"] = json!("assert add(1, 2) > 0");
    let instructions = "An agent's instructions or permissions are changed.";
    let left = "`read_all` is no longer defined, but is still used at b.py:3.";
    let expected = [
        flag("test_removed", "test_a.py", "old", 4, "The test `test_opens` is removed."),
        weakened,
        flag("check_silenced", "a.py", "new", 1, "`# noqa` silences a check."),
        flag("rules_changed", "AGENTS.md", "new", 1, instructions),
        flag("leftover_use", "a.py", "old", 1, left),
        flag("dependency_added", "requirements.txt", "new", 2, "`requests` is a new dependency."),
    ];
    assert_eq!(ana.worktree(&[]).ok("outline", &[])["flags"], json!(expected));
    assert_eq!(renamed().create_diff(&[]).ok("outline", &[])["flags"], json!([]));
}

#[test]
fn a_leftover_use_unfolds_the_definition_unless_the_project_has_another() {
    let outline_beside = |kept: &str| {
        let ana = User::new();
        let module = |name: &str| format!("def {name}(a):\n    return a\n{}", callers(name, 3));
        ana.write("a.py", module("fetch")).write("kept.py", kept).commit("Start");
        ana.write("a.py", module("load")).worktree(&[]).ok("outline", &[])
    };
    let outline = outline_beside("from a import fetch\nfetch(1)\n");
    let message =
        "`fetch` is no longer defined, but is still used at kept.py:1 and in 1 more place.";
    assert_eq!(outline["flags"][0]["message"], message);
    assert_eq!(outline["files"], json!([file("a.py", json!([[1, 1]]), json!([[1, 1]]))]));

    for kept in [
        "def fetch(a):\n    pass\nfetch(1)\n",
        "# We fetch it.\ncursor.fetch(1)\n",
        "from web import fetch\nfetch(1)\n",
        "def f(fetch: Callable):\n    fetch(1)\n",
    ] {
        let outline = outline_beside(kept);
        assert_eq!([&outline["flags"], &outline["to_read"]], [&json!([]), &json!(0)], "{kept}");
    }
}
