use super::*;

fn flags(path: &str, old: &str, new: &str) -> Vec<String> {
    edit(path, old, new).flags(FlagKind::CheckSilenced)
}

/// A file in which `MARK` is the place of the suppression, and the suppression.
const SUPPRESSIONS: [(&str, &str, &str); 16] = [
    ("a.rs", "MARK\nfn a() {}\n", "#[allow(dead_code, clippy::all)]"),
    ("a.rs", "MARK\nfn a() {}\n", "#![cfg_attr(test, expect(unused, reason = \"soon\"))]"),
    ("a.rs", "MARK\nfn a() {}\n", "#[coverage(off)]"),
    ("a.py", "a = f()  MARK\n", "# noqa: E501, F401"),
    ("a.py", "a = f()  MARK\n", "# type: ignore[arg-type]"),
    ("a.py", "a = f()  MARK\n", "# pragma: no cover"),
    ("a.py", "a = f()  MARK\n", "# pylint: disable=no-member"),
    ("a.js", "MARK\nf();\n", "// eslint-disable-next-line no-console"),
    ("a.ts", "MARK\nf();\n", "// @ts-expect-error"),
    ("a.tsx", "MARK */\nf();\n", "/* istanbul ignore next"),
    ("a.go", "package a\nvar a = f() MARK\n", "//nolint:errcheck"),
    ("A.java", "MARK\nclass A {}\n", "@SuppressWarnings(\"unchecked\")"),
    ("A.java", "class A {} MARK\n", "// NOSONAR"),
    ("a.c", "int a; MARK\n", "// NOLINT(cert-err33-c)"),
    ("a.c", "int a; MARK\n", "// LCOV_EXCL_LINE"),
    ("a.h", "MARK\nint a;\n", "#pragma GCC diagnostic ignored \"-Wunused\""),
];

#[test]
fn a_new_one_is_flagged_in_every_language_also_in_a_new_file() {
    for (path, text, mark) in SUPPRESSIONS {
        let plain = text.replace("MARK */", "").replace("MARK", "");
        let line = text.lines().position(|line| line.contains("MARK")).unwrap() + 1;
        for old in [plain.as_str(), ""] {
            let expected = format!("{path}:+{line} `{mark}` silences a check.");
            assert_eq!(flags(path, old, &text.replace("MARK", mark)), [expected]);
        }
    }
}

#[test]
fn one_that_moves_with_its_code_or_stays_on_an_edited_line_is_not_new() {
    for (path, text, mark) in SUPPRESSIONS {
        let marked = text.replace("MARK", mark);
        edit(path, &marked, &marked.replace("f()", "f(1)")).assert_no_flag();
        change(&[(path, &marked, ""), (&format!("b/{path}"), "", &marked)]).assert_no_flag();
    }
}

#[test]
fn one_that_silences_more_or_other_code_is_new_and_one_that_silences_less_is_not() {
    assert_eq!(flags("a.py", "a  # noqa: E1\n", "a  # noqa: E1, E2\n").len(), 1);
    assert_eq!(flags("a.py", "a  # noqa: E1\n", "a  # noqa\n").len(), 1);
    assert_eq!(flags("a.py", "a  # noqa\nb\nc\n", "a\nb\nc  # noqa\n").len(), 1);
    let list = |more| format!("#![allow(\n    unused,\n{more})]\n");
    assert!(flags("a.rs", &list(""), &list("    warnings,\n"))[0].starts_with("a.rs:+3 "));
    edit("a.rs", &list("    warnings,\n"), &list("")).assert_no_flag();
    edit("a.py", "a  # type: ignore\n", "a  # type: ignore[misc]\n").assert_no_flag();
}

#[test]
fn a_mention_of_one_is_none() {
    for (path, new) in [
        ("a.py", "a = 'b  # noqa'\n"),
        ("a.rs", "/// Use #[allow(dead_code)] here.\n#[warn(unused)]\nfn a() {}\n"),
        ("a.js", "// We do not use eslint-disable.\n/* eslint-enable */\n"),
        ("a.test.ts", "// @ts-expect-error\nf('no number')\n"),
        ("a.md", "a  # noqa\n"),
    ] {
        edit(path, "", new).assert_no_flag();
    }
}

#[test]
fn one_is_found_in_a_file_that_cannot_be_parsed() {
    assert_eq!(flags("a.c", "int a(((;\n", "int a(((; // NOLINT\n").len(), 1);
}
