use super::*;

const STAYS: &str =
    "fn stays() {\n    one();\n    two();\n    three();\n    four();\n    five();\n    six();\n}\n";
const MOVES: &str =
    "/// Says why.\n#[inline]\nfn moves(a: u8) -> bool {\n    fetch(a);\n    a < 3\n}\n";

/// Moves a function from `a.rs` to `b.rs`, where it becomes `arrived`.
fn moved_as(arrived: &str) -> Case {
    let other = "fn other() {}\n";
    change(&[
        ("a.rs", &format!("{MOVES}{STAYS}"), STAYS),
        ("b.rs", other, &format!("{other}{arrived}")),
    ])
}

#[test]
fn a_whole_definition_that_moves_says_where_it_went() {
    let case = moved_as(MOVES);
    let run = |lines, file, line| Run {
        lines,
        reason: Reason::Moved(diff::LineAt { file, line }),
        repeats: vec![],
        unexplained: vec![],
    };
    assert_eq!(case.reading.files[0].old, [run(0..6, 1, 1)]);
    assert_eq!(case.reading.files[1].new, [run(1..7, 0, 0)]);
    edit("a.rs", &format!("{MOVES}\n{STAYS}"), &format!("{STAYS}\n{MOVES}")).assert_all_folded();
}

#[test]
fn functions_types_and_tests_move_in_every_language() {
    for (path, stays, definition) in [
        ("a.rs", "fn s() {}", "#[derive(Clone)]\nstruct A {\n    b: u8,\n}"),
        ("a.rs", "fn s() {}", "impl A for B {\n    fn c() {}\n}"),
        ("a.py", "s = 1", "@mark\nclass A:\n    def b(self):\n        pass"),
        ("a.js", "s();", "it('works', () => {\n  a();\n});"),
        ("a.ts", "s();", "export const a = (b: C) => {\n  d();\n};"),
        ("a.tsx", "s();", "interface A {\n  b: C;\n}"),
        ("a.go", "package p", "// B does.\nfunc (a *A) B() {\n\tc()\n}"),
        ("a.go", "package p", "type A struct {\n\tb int\n}"),
        ("a.java", "package p;", "@Mark\nclass A {\n  int b;\n}"),
        ("a.c", "int s;", "static int *a(void) {\n  return b;\n}"),
    ] {
        let (without, with) = (format!("{stays}\n"), format!("{stays}\n\n{definition}\n"));
        change(&[(path, &with, &without), (path, &without, &with)]).assert_all_folded();
    }
}

#[test]
fn it_may_be_indented_anew_or_have_repeats_applied() {
    let case = moved_as(&format!("mod inner {{\n{}}}\n", MOVES.replace('\n', "\n    ")));
    assert_eq!(case.to_read(), ["+mod inner {", "+}"]);

    let uses = copies(3, "fn f#() { fetch(moves(#)); }");
    let rename = |text: &str| text.replace("fetch", "load").replace("moves", "goes");
    let (old, new) = (format!("{MOVES}{uses}"), format!("{STAYS}{}", rename(MOVES)));
    let case = change(&[("a.rs", &old, &rename(&uses)), ("b.rs", STAYS, &new)]);
    assert_eq!(case.assert_all_folded().repeats().len(), 2);
}

#[test]
fn one_that_is_edited_on_the_way_is_to_read_with_the_edit_marked() {
    let case = moved_as(&MOVES.replace("a < 3", "a > 3"));
    case.assert_none_folded();
    assert!(case.to_read().contains(&"+a «>» 3".to_owned()));
    moved_as(&MOVES.replace("    fetch(a);\n", "")).assert_none_folded();
}

#[test]
fn of_a_class_that_moves_only_an_edited_method_is_to_read() {
    let class = format!("class A:\n{}", copies(3, "    def m#(self):\n        return #"));
    let case = change(&[
        ("a.py", &format!("s = 1\n{class}"), "s = 1\n"),
        ("b.py", "", &class.replace("return 1", "return 7")),
    ]);
    assert_eq!(case.to_read(), ["-def m1(self):", "-return «1»", "+def m1(self):", "+return «7»"]);
}

#[test]
fn it_has_to_keep_its_attributes() {
    moved_as(&MOVES.replace("#[inline]\n", "")).assert_none_folded();
    moved_as(&format!("#[cfg(test)]\n{MOVES}")).assert_none_folded();
    // The attribute stays behind, and so comes to be on another function.
    let bare = "fn a() {\n    b();\n}\n";
    let case = edit(
        "a.rs",
        &format!("#[cfg(test)]\n{bare}{STAYS}"),
        &format!("#[cfg(test)]\n{STAYS}{bare}"),
    );
    case.assert_none_folded();
}

#[test]
fn it_has_to_stay_under_the_same_conditions() {
    moved_as(&format!("#[cfg(test)]\nmod tests {{\n{MOVES}}}\n")).assert_none_folded();
    moved_as(&format!("mod tests {{\n#![cfg(test)]\n{MOVES}}}\n")).assert_none_folded();
    moved_as(&format!("impl A {{\n{MOVES}}}\n")).assert_none_folded();

    let between = |path, definition: &str, from: &str, to: &str| {
        let (with, without) =
            (|at: &str| at.replace('@', definition), |at: &str| at.replace('@', ""));
        change(&[(path, &with(from), &without(from)), (path, &without(to), &with(to))])
    };
    let method = "    def f(a):\n        return a\n";
    between("a.py", method, "class A:\n@    a\n", "class A:\n@    b\n").assert_all_folded();
    between("a.py", method, "class A:\n@    a\n", "class B:\n@    a\n").assert_none_folded();
    between("a.py", method, "if x:\n@    a\nelse:\n    b\n", "if x:\n    a\nelse:\n@    b\n")
        .assert_none_folded();
    between("a.c", "int f() {\n  g();\n}\n", "@int a;\n", "#ifdef DEBUG\n@#endif\n")
        .assert_none_folded();
    let (test, early) = ("it('a', () => {\n  b();\n});\n", "if (onCi) return;\n");
    let (before, after) = (
        format!("describe('c', () => {{\n@{early}}});\n"),
        format!("describe('c', () => {{\n{early}@}});\n"),
    );
    between("a.js", test, &before, &before).assert_all_folded();
    between("a.js", test, &before, &after).assert_none_folded();
    let function = "func f() {\n\tg()\n}\n";
    between("a.go", function, "package p\n@", "//go:build linux\n\npackage p\n@")
        .assert_none_folded();
    let (with, without) = (format!("package p\n{function}"), "package p\n");
    change(&[("a.go", &with, without), ("a_linux.go", without, &with)]).assert_none_folded();
}

#[test]
fn other_moved_lines_are_to_read() {
    let old = "def f():\n    check_the_permissions(user)\n    a()\n    b()\n";
    let new = "def f():\n    a()\n    b()\n    check_the_permissions(user)\n";
    edit("a.py", old, new).assert_none_folded();
}

#[test]
fn two_definitions_of_one_name_cannot_change_places() {
    let (first, second) = ("def f():\n    a()\n    b()\n", "def f(x):\n    c(1)\n");
    edit("a.py", &format!("{first}{second}"), &format!("{second}{first}")).assert_none_folded();
}

#[test]
fn a_copy_is_no_move() {
    let case = change(&[("a.rs", MOVES, &format!("{MOVES}{STAYS}")), ("b.rs", "", MOVES)]);
    case.assert_none_folded();
}

#[test]
fn in_a_new_or_deleted_file_only_moved_definitions_are_folded() {
    let (old, new) = ("fn s() {}\n", "use a::b;\nfn s() {}\n");
    let with_new_file = |text| {
        let left = format!("{MOVES}{STAYS}");
        change(&[
            ("a.rs", old, new),
            ("b.rs", old, new),
            ("c.rs", old, new),
            ("d.rs", &left, STAYS),
            ("e.rs", "", text),
        ])
    };
    assert_eq!(with_new_file(&format!("use a::b;\n{MOVES}")).to_read(), ["+use a::b;"]);
    change(&[("a.rs", "", "\n\n"), ("b.rs", "use a;\n", "")]).assert_none_folded();
}
