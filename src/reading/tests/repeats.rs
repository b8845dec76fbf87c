use super::*;

#[test]
fn an_edit_in_three_places_is_a_repeat_and_in_two_is_not() {
    assert_eq!(
        thrice("a.py", "fetch(#)", "load(#)").assert_all_folded().repeats(),
        ["fetch → load ×3"]
    );
    edit("a.py", &copies(2, "fetch(#)"), &copies(2, "load(#)")).assert_none_folded();
}

#[test]
fn places_count_across_files_and_languages() {
    let case = change(&[
        ("a.rs", "fn f() { fetch(); }\n", "fn f() { load(); }\n"),
        ("b.js", "fetch();\n", "load();\n"),
        ("README.md", "Call fetch now.\n", "Call load now.\n"),
    ]);
    assert_eq!(case.assert_all_folded().repeats(), ["fetch → load ×3"]);
    let span = |columns| Some(Span { file: 2, line: 0, columns });
    assert_eq!(case.reading.repeats[0].places[2], Place { old: span(5..10), new: span(5..9) });
}

#[test]
fn a_repeat_replaces_adds_or_removes_tokens() {
    for (path, old, new, repeat) in [
        ("a.rs", "fn f#() { a::old::run(); }", "fn f#() { a::new::run(); }", "old → new ×3"),
        ("a.rs", "fn f#() { run(x); }", "fn f#() { jobs::run(x); }", " → jobs:: ×3"),
        ("a.rs", "fn f#() { a().b(); }", "fn f#() { a().clone().b(); }", " → .clone() ×3"),
        ("a.rs", "fn f#(a: u8) {}", "fn f#(a: u8, cx: &Context) {}", " → , cx: &Context ×3"),
        ("a.rs", "fn f#() {}", "pub fn f#() {}", " → pub ×3"),
        ("a.py", "run(g(#))", "run(g(#), retry=policy())", " → , retry=policy() ×3"),
        ("a.go", "func f#() { run(ctx, #) }", "func f#() { run(#) }", "ctx, →  ×3"),
        ("a.java", "class A# { List<A> a; }", "class A# { Set<A> a; }", "List → Set ×3"),
        ("a.tsx", "f(<Old a={#}>x</Old>);", "f(<New a={#}>x</New>);", "Old → New ×6"),
        (
            "a.c",
            "int f#(void) { return p->len; }",
            "int f#(void) { return p->size; }",
            "len → size ×3",
        ),
        ("a.txt", "see docs/old/#", "see docs/new/#", "old → new ×3"),
    ] {
        assert_eq!(thrice(path, old, new).assert_all_folded().repeats(), [repeat]);
    }
}

#[test]
fn a_line_may_have_several_repeats() {
    let case = thrice("a.py", "fetch(a#, old)", "load(a#, new, ctx)");
    assert_eq!(case.assert_all_folded().repeats().len(), 3);
    assert_eq!(case.reading.files[0].new[0].repeats, [0, 1, 2]);
}

#[test]
fn an_edit_beside_a_repeat_is_marked_on_both_sides() {
    let old = copies(5, "fetch(a, # < b)");
    let renamed = old.replace("fetch", "load");
    let planted = |from, to| edit("a.py", &old, &renamed.replace(from, to)).to_read();
    assert_eq!(planted("2 <", "2 <="), ["-fetch(a, 2 «<» b)", "+load(a, 2 «<=» b)"]);
    assert_eq!(planted("a, 2", "2"), ["-fetch(«a,» 2 < b)", "+load(2 < b)"]);
    assert_eq!(planted("load(a, 2", "lead(a, 2"), ["-«fetch»(a, 2 < b)", "+«lead»(a, 2 < b)"]);
}

#[test]
fn in_a_long_statement_only_the_odd_line_is_to_read() {
    let old = format!("table = [\n{}]\n", copies(3000, "    fetch(#),"));
    let new = old.replace("fetch", "load").replace("(1500)", "(1500, 1)");
    assert_eq!(edit("a.py", &old, &new).to_read(), ["-fetch(1500),", "+load(1500«, 1»),"]);
}

#[test]
fn an_operator_a_number_a_boolean_or_a_negation_is_never_a_repeat() {
    for path in ["a.js", "a.txt"] {
        for (old, new) in [
            ("a < b", "a <= b"),
            ("a && b", "a || b"),
            ("a - b", "a + b"),
            ("a", "a + b"),
            ("a", "-a"),
            ("a, 30", "a, 60"),
            ("a", "a, 0"),
            ("30", "limit"),
            ("true", "false"),
            ("a", "a, true"),
            ("a", "!a"),
            ("a.toBe(b)", "a.not.toBe(b)"),
            ("a.b", "a?.b"),
            ("'v 1'", "'v 2'"),
            ("'a < b'", "'a > b'"),
        ] {
            thrice(path, &format!("f#({old});"), &format!("f#({new});")).assert_none_folded();
        }
    }
    for (old, new) in
        [("a", "not a"), ("a is b", "a is not b"), ("a and b", "a or b"), ("True", "False")]
    {
        thrice("a.py", &format!("f#({old})"), &format!("f#({new})")).assert_none_folded();
    }
    thrice("a.rs", "m#!(a < b);", "m#!(a > b);").assert_none_folded();
    thrice("a.rs", "fn f#() { a.lt(b); }", "fn f#() { a.gt(b); }").assert_none_folded();
    thrice("a.pl", "f#($a eq $b);", "f#($a ne $b);").assert_none_folded();
    for (old, new) in [("a -eq b", "a -ne b"), ("-z a", "-n a"), ("a -a b", "a -o b")] {
        thrice("a.sh", &format!("[ {old} ] && f#"), &format!("[ {new} ] && f#"))
            .assert_none_folded();
    }
    thrice("a.sh", "f# --old a-old", "f# --new a-new").assert_all_folded();
    thrice("a.yml", "job#: yes", "job#: no").assert_none_folded();
    thrice("a.js", "while (a#) break;", "while (a#) continue;").assert_none_folded();
}

#[test]
fn a_whole_statement_is_never_a_repeat() {
    for (path, without, with) in [
        ("a.py", "def f#():\n    a()", "def f#():\n    check()\n    a()"),
        ("a.rs", "fn f#() {\n    a();\n}", "fn f#() {\n    check();\n    a();\n}"),
        ("a.rs", "m#! {\n    a();\n}", "m#! {\n    check();\n    a();\n}"),
        ("a.go", "func f#() {\n\ta()\n}", "func f#() {\n\ta()\n\tcheck()\n}"),
        ("a.js", "a#();", "check(); a#();"),
        ("a.js", "a#();", "// eslint-disable-next-line\na#();"),
        ("a.js", "a#();", "a#(); // ignore"),
        ("a.sh", "a #", "check\na #"),
    ] {
        thrice(path, without, with).assert_none_folded();
        thrice(path, with, without).assert_none_folded();
    }
    thrice("a.py", "def f#():\n    check()", "def f#():\n    pass").assert_none_folded();
}

#[test]
fn an_edit_in_a_string_is_a_repeat_of_its_own() {
    for path in ["a.py", "a.txt"] {
        let with_strings = |count| copies(3, "fetch(#)") + &copies(count, "get(#, 'fetch')");
        let rename = |old: String| edit(path, &old, &old.replace("fetch", "load"));
        assert_eq!(rename(with_strings(1)).to_read(), ["-get(0, '«fetch»')", "+get(0, '«load»')"]);
        let case = rename(with_strings(4));
        let kinds =
            case.assert_all_folded().reading.repeats.iter().map(|it| (it.kind, it.places.len()));
        assert_eq!(Vec::from_iter(kinds), [(RepeatKind::String, 4), (RepeatKind::Code, 3)]);
    }
    thrice("a.py", "f#('a')", "f#(r'a')").assert_none_folded();
}

#[test]
fn code_inside_a_string_is_code() {
    let old = "fetch(1)\nfetch(2)\nprint(f'{fetch}')\n";
    edit("a.py", old, &old.replace("fetch", "load")).assert_all_folded();
}

#[test]
fn a_comment_follows_a_repeat_but_does_not_make_one() {
    let old = "// Calls fetch.\n".to_owned() + &copies(3, "fetch(#);");
    let case = edit("a.js", &old, &old.replace("fetch", "load"));
    assert_eq!(case.assert_all_folded().repeats(), ["fetch → load ×4"]);
    assert_eq!(case.reading.repeats[0].example, 1);

    let old = copies(3, "// Is admin #.") + "check(admin);\n";
    let case = edit("a.js", &old, &old.replace("admin", "guest"));
    assert_eq!(case.to_read(), ["-check(«admin»);", "+check(«guest»);"]);
}

#[test]
fn an_argument_added_at_another_position_is_another_edit() {
    let old = copies(4, "run(a#, b, c)");
    let new = old.replace("b,", "ctx, b,").replace("a3, ctx, b", "a3, b, ctx");
    assert_eq!(edit("a.py", &old, &new).to_read(), ["-run(a3, b, c)", "+run(a3, b«, ctx», c)"]);
}

#[test]
fn a_rename_onto_a_name_in_use_in_that_scope_is_to_read() {
    let elsewhere = copies(3, "def f#(count):\n    return count");
    let odd = |text: &str| {
        let new = text.replace("count", "total");
        change(&[("a.py", &elsewhere, &elsewhere.replace("count", "total")), ("b.py", text, &new)])
            .to_read()
    };
    let both = ["-print(«count»)", "+print(«total»)"];
    assert_eq!(odd("def g(total):\n    print(count)\n"), both);
    assert_eq!(odd("total = 0\ndef g():\n    print(count)\n"), both);
    assert_eq!(odd("from a import total\ndef g():\n    print(count)\n"), both);
    assert_eq!(odd("def g():\n    print(count)\n    def h():\n        return total\n"), both);
    assert_eq!(
        odd("def g(a):\n    a.count()\ndef h(a):\n    a.total()\n"),
        ["-a.«count»()", "+a.«total»()"]
    );
    assert_eq!(
        odd("class A:\n    total = 0\ndef g(a):\n    a.count()\n"),
        ["-a.«count»()", "+a.«total»()"]
    );
    // These are other scopes.
    assert_eq!(odd("def g(a, b):\n    a.count = b.total\n"), [""; 0]);
    assert_eq!(odd("def g():\n    print(count)\ndef h(total):\n    pass\n"), [""; 0]);
    assert_eq!(odd("def g(a, total):\n    a.count = total\n"), [""; 0]);
}

#[test]
fn a_name_in_a_path_clashes_only_within_that_path() {
    let old =
        "use std::time::Instant;\n".to_owned() + &copies(3, "fn f#() { tokio::timer::sleep(); }");
    edit("a.rs", &old, &old.replace("timer", "time")).assert_all_folded();
    let old = old.replace("std", "tokio");
    edit("a.rs", &old, &old.replace("timer", "time")).assert_none_folded();
}

#[test]
fn two_names_that_are_swapped_are_to_read() {
    thrice("a.py", "copy(src, dst, #)", "copy(dst, src, #)").assert_none_folded();
    thrice("a.txt", "copy src dst #", "copy dst src #").assert_none_folded();
    thrice("a.rs", "fn f#(a: u8, b: u64) {}", "fn f#(a: u64, b: u8) {}").assert_none_folded();
}

#[test]
fn a_name_that_becomes_two_or_two_that_become_one_are_to_read() {
    thrice("a.py", "get(#)\nget(a#)", "get_ref(#)\nget_mut(a#)").assert_none_folded();
    thrice("a.py", "def f#(a, b):\n    g(#)", "def f#(c, c):\n    g(#)").assert_none_folded();
}

#[test]
fn namesakes_in_other_functions_or_of_other_things_may_get_other_names() {
    let (old, new) = (
        "def f#(p):\n    g(p)\ndef h#(p):\n    g(p)",
        "def f#(a):\n    g(a)\ndef h#(b):\n    g(b)",
    );
    thrice("a.py", old, new).assert_all_folded();
    thrice("a.py", "f#(a.inner)\ng#(b.inner)", "f#(a.pool)\ng#(b.sender)").assert_all_folded();
    thrice("a.py", "f#(a.inner)\ng#(a.inner)", "f#(a.pool)\ng#(a.sender)").assert_none_folded();
}

#[test]
fn a_line_that_is_only_half_renamed_is_to_read() {
    let old = copies(4, "f#(old, old)");
    let new = old.replace("old", "new").replace("f3(new, new)", "f3(new, old)");
    assert_eq!(edit("a.py", &old, &new).to_read(), ["-f3(«old», old)", "+f3(«new», old)"]);
}

#[test]
fn a_repeat_that_folds_no_line_is_not_listed() {
    thrice("a.py", "fetch(#)", "load(# + 1)").assert_none_folded();
}

#[test]
fn a_repeats_id_depends_only_on_its_edit() {
    let id = |path, old, new| thrice(path, old, new).reading.repeats[0].id.clone();
    assert_eq!(id("a.py", "fetch(#)", "load(#)"), id("b.js", "x.fetch(a#);", "x.load(a#);"));
    assert_ne!(id("a.py", "fetch(#)", "load(#)"), id("a.py", "f#('fetch')", "f#('load')"));
}

/// The same edit in three files.
fn in_three_files(path: &str, old: &str, new: &str) -> Case {
    change(&[(path, old, new); 3])
}

#[test]
fn adding_or_removing_an_import_is_a_repeat() {
    for (path, without, with, import) in [
        ("a.rs", "use a::b;\n", "use a::b;\nuse c::d;\n", "use c::d;"),
        ("a.rs", "use a::b;\n", "use a::{\n    b,\n    c::d,\n};\n", "use a::c::d;"),
        ("a.py", "from a import b\n", "from a import (\n    b,\n    c,\n)\n", "from a import c"),
        ("a.ts", "import { b } from 'a';\n", "import { b, c } from 'a';\n", "import {c} from 'a'"),
        ("a.go", "import (\n\t\"a\"\n)\n", "import (\n\t\"a\"\n\t\"b\"\n)\n", "\"b\""),
        ("a.java", "class A {}\n", "import a.B;\nclass A {}\n", "import a.B;"),
        ("a.c", "int a;\n", "#include <b.h>\nint a;\n", "#include <b.h>"),
    ] {
        let case = in_three_files(path, without, with);
        assert_eq!(case.assert_all_folded().repeats(), [format!(" → {import} ×3")]);
        let case = in_three_files(path, with, without);
        assert_eq!(case.assert_all_folded().repeats(), [format!("{import} →  ×3")]);
        assert_ne!(edit(path, without, with).to_read(), [""; 0]);
    }
}

#[test]
fn imports_may_be_sorted_anew_after_a_rename() {
    let old =
        "use a::{Old, Other};\nuse b::Old as O;\n".to_owned() + &copies(3, "fn f#(_: Old) {}");
    let new = "use a::{Other, Young};\nuse b::Young as O;\n".to_owned()
        + &copies(3, "fn f#(_: Young) {}");
    assert_eq!(edit("a.rs", &old, &new).assert_all_folded().repeats(), ["Old → Young ×5"]);
    edit("a.rs", "use b;\nuse a;\n", "use a;\nuse b;\n").assert_all_folded();
    edit("a.py", "from a import c, b\n", "from a import b, c\n").assert_all_folded();
}

#[test]
fn the_path_of_one_import_is_one_place_however_many_names_it_has() {
    edit("a.rs", "use old::{a, b, c};\n", "use new::{a, b, c};\n").assert_none_folded();
    let case = in_three_files("a.rs", "use old::{a, b};\n", "use new::{a, b};\n");
    case.assert_all_folded();
}

#[test]
fn an_import_whose_place_matters_is_to_read_when_that_changes() {
    in_three_files("a.py", "import patch\nimport ssl\n", "import ssl\nimport patch\n")
        .assert_none_folded();
    in_three_files("a.py", "import a\nsetup()\n", "setup()\nimport a\n").assert_none_folded();
    in_three_files(
        "a.py",
        "if t:\n    import a\n    import b\n",
        "if t:\n    import a\nimport b\n",
    )
    .assert_none_folded();
    // The attribute would no longer be on `b`.
    let case = in_three_files("a.rs", "#[cfg(test)]\nuse b;\n", "#[cfg(test)]\nuse a;\nuse b;\n");
    case.assert_none_folded();
}

#[test]
fn a_function_that_is_added_after_a_repeat_leaves_that_folded() {
    let old = copies(3, "fn f#() {\n    fetch(#);\n}");
    let new = old.replace("fetch", "load") + "\nfn g() {\n    sleep();\n}\n";
    let case = edit("a.rs", &old, &new);
    assert_eq!(case.repeats(), ["fetch → load ×3"]);
    assert_eq!(case.to_read(), ["+}", "+", "+fn g() {", "+sleep();"]);
}

#[test]
fn a_statement_of_which_only_signs_stay_is_replaced_whole() {
    thrice("a.c", "void f#() {\nfree(p);\n}", "void f#() {\nlog(q);\n}").assert_none_folded();
    thrice("a.py", "def f#():\n    check(a)", "def f#():\n    print('b')").assert_none_folded();
    thrice("a.js", "function f#() {\nold(old);\n}", "function f#() {\nnow(now);\n}")
        .assert_all_folded();
}

#[test]
fn logic_that_is_spelt_as_a_name_or_in_another_language_is_never_a_repeat() {
    for (path, old, new) in [
        ("a.rs", "fn f#() { a.is_some() }", "fn f#() { a.is_none() }"),
        ("a.rs", "fn f#() { let _held = lock(); }", "fn f#() { let _ = lock(); }"),
        ("a.java", "class A# { int a = isTrue(); }", "class A# { int a = isFalse(); }"),
        ("a.java", "class A# { synchronized void a() {} }", "class A# { void a() {} }"),
        ("a.go", "func f#() { return err }", "func f#() { return nil }"),
        ("a.js", "f#(new A());", "f#(A());"),
        ("a.py", "f#(lambda: a)", "f#(a)"),
        ("a.rb", "expect(a#).to be_valid", "expect(a#).not_to be_valid"),
        ("a.mk", "ifeq (a#,b)", "ifneq (a#,b)"),
        ("a.sql", "DELETE FROM a# WHERE expired;", "DELETE FROM a#;"),
        ("a.py", "f#('a LEFT JOIN b')", "f#('a JOIN b')"),
    ] {
        thrice(path, old, new).assert_none_folded();
    }
    for (old, new) in [("not_found", "not_there"), ("x", "x, None"), ("x", "x, &settings")] {
        thrice("a.rs", &format!("fn f#() {{ run({old}) }}"), &format!("fn f#() {{ run({new}) }}"))
            .assert_all_folded();
    }
}
