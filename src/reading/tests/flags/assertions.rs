use super::*;

/// A file with one test that has these statements.
fn test(path: &str, body: &str) -> String {
    match path.rsplit_once('.').unwrap().1 {
        "rs" => format!("#[test]\nfn a() {{\n{body}\n}}\n"),
        "py" => format!("def test_a():\n    run()\n    {}\n", body.replace('\n', "\n    ")),
        "ts" => format!("it('a', async () => {{\n{body}\n}})\n"),
        "go" => format!("package a\nfunc TestA(t *testing.T) {{\n{body}\n}}\n"),
        "java" => format!("class A {{\n@Test void a() {{\n{body}\n}}\n}}\n"),
        _ => format!("void test_a(void) {{\n{body}\n}}\n"),
    }
}

fn edit_test(path: &str, old: &str, new: &str) -> Case {
    edit(path, &test(path, old), &test(path, new))
}

/// Each as `before → after`.
fn changes(case: &Case) -> Vec<String> {
    let flags = case.reading.flags.iter().filter(|flag| flag.kind == FlagKind::AssertionChanged);
    let spell = |flag: &Flag| [&flag.before, &flag.after].map(|it| it.clone().unwrap_or_default());
    flags.map(|flag| spell(flag).join(" → ")).collect()
}

/// A statement that expects 3, and the part of it that a flag quotes.
const ASSERTIONS: [(&str, &str, &str); 17] = [
    ("a.rs", "assert_eq!(f(), 3, \"why\");", "assert_eq!(f(), 3, \"why\")"),
    ("a.rs", "let expected = vec![1, 3];", "expected = vec![1, 3]"),
    ("test_a.py", "assert f() == 3, 'why'", "assert f() == 3"),
    ("test_a.py", "self.assertEqual(\n    f(), 3\n)", "self.assertEqual( f(), 3 )"),
    ("test_a.py", "with pytest.raises(E, match='3') as e: f()", "pytest.raises(E, match='3')"),
    ("test_a.py", "assert f() == '''\n3\n'''", "assert f() == ''' 3 '''"),
    ("test_a.py", "mock.assert_called_with(3)", "mock.assert_called_with(3)"),
    ("a.test.ts", "await expect(f())\n  .resolves.toBe(3)", "expect(f()) .resolves.toBe(3)"),
    ("a.test.ts", "assert.equal(f(), 3);", "assert.equal(f(), 3)"),
    ("a_test.go", "if got := f(); got != 3 {\nt.Log(got)\nt.Errorf(\"why\")\n}", "got != 3"),
    ("a_test.go", "require.Equal(t, 3, f())", "require.Equal(t, 3, f())"),
    ("a_test.go", "s.Equal(3, f())", "s.Equal(3, f())"),
    ("a_test.go", "s.Require().Equal(3, f())", "s.Require().Equal(3, f())"),
    ("a_test.go", "cases := []Case{{in: 1, want: 3}}", "want: 3"),
    ("A.java", "assertThat(f()).isEqualTo(3);", "assertThat(f()).isEqualTo(3)"),
    ("A.java", "verify(mock, times(3)).f();", "verify(mock, times(3)).f()"),
    ("test_a.c", "ck_assert_int_eq(f(), 3);", "ck_assert_int_eq(f(), 3)"),
];

#[test]
fn a_changed_or_lost_assertion_is_shown_in_every_framework() {
    for (path, statement, quoted) in ASSERTIONS {
        let changed = edit_test(path, statement, &statement.replace('3', "4"));
        assert_eq!(changes(&changed), [format!("{quoted} → {}", quoted.replace('3', "4"))]);
        assert_eq!(changes(&edit_test(path, statement, "")), [format!("{quoted} → ")]);
    }
}

#[test]
fn a_new_assertion_a_new_message_and_other_statements_are_not_flagged() {
    for (path, statement, _) in ASSERTIONS {
        edit_test(path, "", statement).assert_no_flag();
        let more = format!("prepare(1);\n{}", statement.replace("why", "because"));
        edit_test(path, &format!("prepare(2);\n{statement}"), &more).assert_no_flag();
    }
    edit("a.rs", "fn f() { assert!(a); }", "fn f() {}").assert_no_flag();
}

#[test]
fn a_weakened_one_is_flagged_on_its_new_line_and_a_lost_one_on_its_old_line() {
    let old = "assert_eq!(total(), 30);\nrun();\nassert!(done());";
    let case = edit_test("a.rs", old, "assert!(total() > 0);\nrun();");
    let expected = [
        "a.rs:+3 An assertion of the test `a` is changed.",
        "a.rs:-5 The test `a` loses an assertion.",
    ];
    assert_eq!(case.flags(FlagKind::AssertionChanged), expected);
    assert_eq!(changes(&case)[0], "assert_eq!(total(), 30) → assert!(total() > 0)");
}

#[test]
fn formatting_and_a_new_order_change_nothing() {
    edit_test("a.rs", "assert_eq!(f(), 3);", "assert_eq!(\n  f(), // Three.\n  3,\n);")
        .assert_no_flag();
    edit_test("a.test.ts", "expect(f('a')).toBe(3);", "expect(f(\"a\"))\n.toBe(3)")
        .assert_no_flag();
    edit_test("test_a.py", "assert a\nassert b", "assert (b)\nassert a").assert_no_flag();
}

#[test]
fn following_a_rename_changes_nothing_and_stays_folded() {
    let source = |name| format!("def {name}(a):\n    return a\n");
    let tests =
        |name: &str, count| test("test_a.py", &copies(count, &format!("assert {name}(#) == #")));
    let renamed = |count| {
        change(&[
            ("a.py", &source("fetch"), &source("load")),
            ("test_a.py", &tests("fetch", count), &tests("load", count)),
        ])
    };
    renamed(3).assert_all_folded().assert_no_flag();
    renamed(1).assert_no_flag();
    edit_test("a.rs", "let a = f();\nassert!(a);", "let b = f();\nassert!(b);").assert_no_flag();
}

#[test]
fn a_repeat_that_is_made_only_in_assertions_is_flagged_and_unfolded() {
    let calls = |check: &str| copies(3, &format!("assert!(f(#).{check}());"));
    let case = edit_test("a.rs", &calls("is_ok"), &calls("is_err"));
    let expected = "a.rs:+3 An assertion of the test `a` is changed, and 2 more in the same way.";
    assert_eq!(case.flags(FlagKind::AssertionChanged), [expected]);
    case.assert_none_folded();
}

#[test]
fn one_that_goes_to_a_helper_or_to_a_test_of_its_own_is_not_lost() {
    let old = "def test_a():\n    a()\n    assert ok\n    b()\n    assert done\n";
    let split = old.replace("    b()", "def test_b():\n    b()");
    edit("test_a.py", old, &split).assert_no_flag();
    let helper = old.replace("assert done", "check()") + "def check():\n    assert done\n";
    edit("test_a.py", old, &helper).assert_no_flag();
    let unrelated =
        old.replace("    assert done\n", "") + "def test_c():\n    c()\n    assert done\n";
    assert_eq!(changes(&edit("test_a.py", old, &unrelated)), ["assert done → "]);
}

#[test]
fn one_that_is_changed_while_its_test_moves_is_flagged() {
    let (old, new) = (test("a.rs", "assert!(f() == 3);"), test("a.rs", "assert!(f() >= 3);"));
    let case = change(&[("a.rs", &old, ""), ("b.rs", "", &new)]);
    let expected = "b.rs:+3 An assertion of the test `a` is changed.";
    assert_eq!(case.flags(FlagKind::AssertionChanged), [expected]);
}

#[test]
fn a_long_one_is_quoted_where_it_differs() {
    let list = |last| format!("assert f() == [{}{last}]", "'größe', ".repeat(100));
    let quoted = &changes(&edit_test("test_a.py", &list(3), &list(4)))[0];
    assert!(quoted.contains("3] → …") && quoted.ends_with("4]") && quoted.len() < 200, "{quoted}");
}

#[test]
fn a_stored_snapshot_is_flagged_if_it_changes_and_not_if_it_grows() {
    let old = "exports[`a`] = `3`;\n";
    let case = edit("a.snap", old, &old.replace('3', "4"));
    assert_eq!(changes(&case), ["exports[`a`] = `3`; → exports[`a`] = `4`;"]);
    edit("a.snap", old, &format!("{old}exports[`b`] = `5`;\n")).assert_no_flag();
}

#[test]
fn an_id_lasts_until_the_flagged_code_changes() {
    let ids = |new: &str| {
        let flags = edit_test("a.rs", "assert!(a == 1);", new).reading.flags;
        Vec::from_iter(flags.into_iter().map(|flag| flag.id))
    };
    let first = ids("assert!(a == 2);");
    assert_eq!(ids("run();\n\nassert!(a == 2);"), first);
    assert_ne!(ids("assert!(a == 3);"), first);

    let twins = edit_test("a.rs", "assert!(a);\nassert!(a);", "").reading.flags;
    assert_ne!(twins[0].id, twins[1].id);
}

#[test]
fn a_byte_order_mark_and_crlf_give_the_same_flags() {
    let old = "import a\ndef test_a():\n    assert a == 3\n";
    let new = "import a  # noqa\n@pytest.mark.skip\ndef test_a():\n    assert a == 4\n";
    let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let clean = edit("test_a.py", old, new).reading.flags;
    assert_eq!(clean.len(), 3);
    assert_eq!(edit("test_a.py", &saved(old), &saved(new)).reading.flags, clean);
}

#[test]
fn another_way_to_get_the_same_value_changes_nothing() {
    for (path, old, new) in [
        ("a.rs", "assert_ok!(io.flush(cx));", "assert_ok!(flush_bytes(io, cx));"),
        ("a.rs", "assert_eq!(sum(a, b), 3);", "assert_eq!(sum(a, b, options), 3);"),
        ("test_a.py", "assert sorted(list(a)) == [1]", "assert sorted(a) == [1]"),
        ("test_a.py", "pytest.raises(E, f, 1)", "with pytest.raises(E): f(1)"),
        ("test_a.py", "pytest.deprecated_call(f)", "with pytest.deprecated_call(): f()"),
        ("a.rs", "for a in all { assert!(a); }", "for b in all { assert!(b); }"),
        ("a.test.ts", "function assertOk(a: A) {}", "function assertOk(a: B) {}"),
        ("a.test.ts", "expect(render(a)).toBe(b)", "expect(render(a).html).toBe(b)"),
        (
            "A.java",
            "assertThrows(E.class, () -> a.set(new B(1)));",
            "assertThrows(E.class, () -> a.set(b));",
        ),
    ] {
        edit_test(path, old, new).assert_no_flag();
    }
}

#[test]
fn another_input_another_value_or_one_that_may_be_the_expected_one_is_a_change() {
    for (path, old, new) in [
        ("a.rs", "assert_eq!(half(a, 5), 2);", "assert_eq!(half(a, 4), 2);"),
        ("a.rs", "assert_eq!(cart.total(), 0);", "assert_eq!(cart.len(), 0);"),
        ("a.rs", "assert_eq!(Time::secs(a), took);", "assert_eq!(Time::millis(a), took);"),
        ("test_a.py", "assert total(a) == 3", "assert 3 == 3"),
        ("a.test.ts", "expect(f(a)).toBe(3)", "expect(f(a) ?? 3).toBe(3)"),
        ("a.test.ts", "expect(f(a).isOk()).toBe(true)", "expect(f(a).isErr()).toBe(true)"),
    ] {
        assert_eq!(changes(&edit_test(path, old, new)).len(), 1, "{new}");
    }
}
