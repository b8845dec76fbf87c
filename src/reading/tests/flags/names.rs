use super::*;

fn names(case: &Case) -> Vec<&str> {
    case.reading.removed_names.iter().map(|removed| removed.name.as_str()).collect()
}

#[test]
fn a_definition_that_is_removed_or_renamed_is_looked_for_and_one_that_moves_is_not() {
    for (path, text) in [
        ("a.rs", "pub fn NAME() {}\n"),
        ("a.rs", "only_unix! { pub fn NAME() {} }\n"),
        ("a.rs", "const NAME: u8 = 1;\n"),
        ("a.rs", "macro_rules! NAME { () => {} }\n"),
        ("a.py", "class A:\n    def NAME(self): pass\n"),
        ("a.py", "NAME = 3\n"),
        ("a.ts", "export const NAME = () => 1\n"),
        ("a.ts", "export interface NAME {}\n"),
        ("a.go", "package a\nfunc (s *Server) NAME() {}\n"),
        ("A.java", "class A { int NAME() { return 1; } }\n"),
        ("a.c", "#define NAME 3\n"),
    ] {
        let old = text.replace("NAME", "OLD_NAME");
        assert_eq!(
            names(&edit(path, &old, &text.replace("NAME", "NEW_NAME"))),
            ["OLD_NAME"],
            "{text}"
        );
        assert_eq!(names(&change(&[(path, &old, ""), (&format!("b/{path}"), "", &old)])), [""; 0]);
    }
}

#[test]
fn a_name_that_a_search_cannot_judge_is_not_looked_for() {
    for (path, old, new) in [
        ("a.py", "def read_all(): pass\n", "from b import read_all\n"),
        (
            "a.py",
            "class A:\n    def close(self): pass\n    def __eq__(self): pass\n",
            "class A: pass\n",
        ),
        ("a.py", "def f():\n    def inner_one(): pass\n", "def f(): pass\n"),
        ("a.rs", "impl Server {}\nimpl Clone for Server {}\n#[test]\nfn adds_up() {}\n", ""),
    ] {
        assert_eq!(names(&edit(path, old, new)), [""; 0], "{old}");
    }
}

#[test]
fn of_a_deleted_file_the_types_are_looked_for_and_not_their_methods() {
    assert_eq!(names(&edit("A.java", "class Item { void getCode() {} }\n", "")), ["Item"]);
}

#[test]
fn a_line_uses_a_name_only_where_it_can_mean_that_definition() {
    let case = edit("src/net.py", "def fetch(): pass\ndef fetch_all(): pass\n", "");
    let is_meant = |which: usize, path: &str, line: &str| {
        let (before, after) = line.split_once("NAME").unwrap();
        case.reading.removed_names[which].is_meant_in(path, before, after)
    };
    for line in ["a = NAME(1)", "from net import NAME", "net.NAME(1)"] {
        assert!(is_meant(0, "b.py", line) && is_meant(1, "b.py", line), "{line}");
        assert!(!is_meant(0, "b.js", line) && !is_meant(1, "CHANGELOG.md", line), "{line}");
    }
    assert!(!is_meant(1, "b.py", "cursor.NAME()") && !is_meant(1, "b.py", "log('NAME')"));
    for (path, prose) in [("b.py", "# We NAME(twice)"), ("docs/use.md", "Call `NAME`.")] {
        assert!(!is_meant(0, path, prose) && is_meant(1, path, prose), "{prose}");
    }
}
