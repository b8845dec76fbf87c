//! `suikou check --coverage`: what a report says of the lines that a change adds.

use crate::support::*;

/// Lines 2 to 5 of `app/src/a.py` are new. `a.py` is its namesake, and has a new line 2.
pub fn with_new_lines() -> (User, Review) {
    let ana = User::new();
    ana.write("app/src/a.py", "one\nsix\n").write("a.py", "one\n").commit("Add the code");
    ana.git(&["checkout", "-qb", "topic"]);
    ana.write("app/src/a.py", "one\ntwo\nthree\n# four\nfive\nsix\n").write("a.py", "one\ntwo\n");
    ana.commit("Add lines");
    let review = ana.create_diff(&[]);
    (ana, review)
}

pub fn lcov(path: &str) -> String {
    format!("TN:\nSF:{path}\nDA:1,0\nDA:2,7\nDA:3,0\nDA:5,0\nDA:6,1\nend_of_record\n")
}

fn cobertura(sources: &[&str], path: &str) -> String {
    let sources: String = sources.iter().map(|it| format!("<source>{it}</source>")).collect();
    let lines = [(1, 0), (2, 7), (3, 0), (5, 0), (6, 1)]
        .map(|(number, hits)| format!(r#"<line number="{number}" hits="{hits}"/>"#));
    format!(
        r#"<?xml version="1.0" ?><coverage><sources>{sources}</sources><packages><package><classes>
        <class filename="{path}"><lines>{}</lines></class></classes></package></packages></coverage>"#,
        lines.concat()
    )
}

/// Runs a check whose command writes `report` to `file`.
pub fn check_writing(review: &Review, file: &str, report: impl AsRef<[u8]>) -> Ran {
    let user = &review.user;
    user.write(user.home.join("report"), report);
    let script = format!("mkdir -p $(dirname {file}); rm -f {file}; cp ~/report {file}");
    user.run(&["check", &review.id, "tests", "--coverage", file, "--", "sh", "-c", &script])
}

fn expected() -> Value {
    json!({ "app/src/a.py": { "ran": [[2, 2]], "not_run": [[3, 3], [5, 5]] } })
}

#[test]
fn a_report_is_placed_however_it_spells_its_paths() {
    let (ana, review) = with_new_lines();
    let root = ana.dir.display();
    let saved = format!("\u{feff}{}", lcov("app\\src\\a.py").trim_end().replace('\n', "\r\n"));
    for (file, report) in [
        ("lcov.info", lcov("app/src/a.py")),
        ("lcov.info", saved),
        ("lcov.info", lcov(&format!("{root}/app/src/../src/a.py"))),
        ("lcov.info", lcov("/in/a/container/app/src/a.py")),
        ("lcov.info", lcov("./src/a.py")),
        ("app/src/coverage/lcov.info", lcov("a.py")),
        ("coverage.xml", cobertura(&[&format!("{root}/app/src")], "a.py")),
        ("coverage.xml", cobertura(&["lib", "app/src"], "a.py")),
        ("app/coverage.xml", cobertura(&[""], "src/a.py")),
    ] {
        let ran = check_writing(&review, file, &report).succeeded();
        assert_eq!((&ran.json()["coverage"], ran.stderr.as_str()), (&expected(), ""), "{report}");
    }
    assert!(review.assert_records_valid().contains("check"));
}

#[test]
fn a_file_that_the_report_does_not_clearly_name_is_unknown() {
    let (ana, review) = with_new_lines();
    let library = ana.home.join("library/a.py");
    ana.write(&library, "one\n");
    for report in [lcov(library.to_str().unwrap()), cobertura(&[".", "app/src"], "a.py")] {
        let ran = check_writing(&review, "report", report).succeeded();
        assert_eq!(ran.json()["coverage"], json!({}));
        assert!(ran.stderr.contains("none of the changed files"), "{}", ran.stderr);
    }
}

#[test]
fn a_report_that_is_old_or_broken_is_refused_and_the_run_is_recorded_without_it() {
    let (ana, review) = with_new_lines();
    ana.write(".git/info/exclude", "*.info\n").write("old.info", lcov("app/src/a.py"));
    let check =
        |file, command| ana.run(&["check", &review.id, "tests", "--coverage", file, "--", command]);
    for file in ["old.info", "missing.info", "app"] {
        check(file, "true").failed("invalid_coverage").says("did not write it");
    }
    check("old.info", "false").failed("check_failed");
    check_writing(&review, "new.info", "SF:a.py\nDA:two,1\n")
        .failed("invalid_coverage")
        .says("line 2");
    let huge = [
        "check",
        &review.id,
        "tests",
        "--coverage",
        "huge.info",
        "--",
        "dd",
        "of=huge.info",
        "bs=1",
        "seek=600000000",
        "count=0",
    ];
    ana.run(&huge).failed("invalid_coverage").says("512 MiB");

    let records = review.stored("checks").into_iter().filter(|path| path.ends_with(".json"));
    let coverage = Vec::from_iter(records.map(|path| review.record(&path)["coverage"].clone()));
    assert_eq!(coverage, vec![Value::Null; 6]);
}

#[test]
fn a_report_that_git_does_not_ignore_stays_out_of_the_work() {
    let (ana, _) = with_new_lines();
    let review = ana.worktree(&[]);
    for path in ["app/src/a.py", "./app/src/a.py"] {
        check_writing(&review, "lcov.info", lcov(path)).succeeded();
        assert_eq!(review.paths(), json!(["a.py", "app/src/a.py"]));
        assert_eq!(review.ok("show", &[])["checks"][0]["current"], true);
    }
}

#[test]
fn a_check_of_the_policy_can_name_a_report() {
    let ana = User::new();
    let policy =
        "[checks]\nlint = 'true'\ntests = 'cp ~/report out.info'\n[coverage]\ntests = 'out.info'\n";
    ana.write(".suikou/policy.toml", policy).commit("Add a policy");
    ana.write(ana.home.join("report"), "SF:a.txt\nDA:10,0\nend_of_record\n");
    let review = ana.clone().with_topic().create_diff(&[]);
    let coverage = column(&ana.ok(&["check", &review.id])["checks"], "coverage");
    assert_eq!(coverage, json!([null, { "a.txt": { "ran": [], "not_run": [[10, 10]] } }]));
}

#[test]
fn a_run_on_a_merge_is_recorded_by_the_lines_of_the_review() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    ana.upstream(|ana| _ = ana.edit("a.txt", "line 1\n", "zero\nline 1\n"));
    ana.git(&["checkout", "-q", "--detach", "main"]);
    ana.git(&["merge", "-q", "--no-edit", "topic"]);
    let ran = check_writing(&review, "out.info", "SF:a.txt\nDA:10,1\nDA:11,0\nend_of_record\n");
    assert_eq!(
        ran.succeeded().json()["coverage"],
        json!({ "a.txt": { "ran": [], "not_run": [[10, 10]] } })
    );
}

#[test]
fn a_report_that_is_too_large_to_review_is_still_read_and_its_run_recorded() {
    let (ana, _) = with_new_lines();
    let review = ana.configure("[limits]\nfile_bytes = 40\n").worktree(&[]);
    let ran = check_writing(&review, "lcov.info", lcov("app/src/a.py")).succeeded();
    assert_eq!((&ran.json()["coverage"], ran.stderr.as_str()), (&expected(), ""));
    assert_eq!(review.paths(), json!(["a.py", "app/src/a.py"]));
    assert_eq!(review.ok("show", &[])["checks"][0]["current"], true);

    ana.run(&["check", &review.id, "dump", "--", "cp", "lcov.info", "core"])
        .succeeded()
        .says("left untracked files: core");
}
