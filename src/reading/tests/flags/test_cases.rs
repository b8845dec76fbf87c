use super::*;

/// A test in each framework. `MARK` is where a mark can stand, and `NAME` is a part of its name.
#[rustfmt::skip]
const TESTS: [(&str, &str); 12] = [
    ("a.rs", "MARK\n#[test]\nfn NAME() {\n    assert_eq!(add(1, 2), 3);\n}\n"),
    ("a.rs", "both! {\n#[tokio::test(paused)]\nMARK\nasync fn NAME() {\n    assert!(run().await);\n}\n}\n"),
    ("test_a.py", "MARK\ndef test_NAME():\n    assert add(1, 2) == 3\n"),
    ("tests/a.py", "class A(TestCase):\n    x = 1\n    MARK\n    def test_NAME(self):\n        self.assertTrue(run())\n"),
    ("a.spec.ts", "describe('a', () => {\n  itMARK('NAME', () => {\n    expect(add(1, 2)).toBe(3)\n  })\n})\n"),
    ("a.js", "testMARK.each([1, 2])(`NAME`, async (n) => {\n  assert.ok(run(n));\n});\n"),
    ("a.test.tsx", "testMARK('NAME', () => expect(<A />).toBeTruthy())\n"),
    ("a_test.go", "package a\nfunc TestNAME(t *testing.T) {\n\tMARK\n\tif add(1, 2) != 3 {\n\t\tt.Fatal(\"no\")\n\t}\n}\n"),
    ("A.java", "class A {\n  MARK\n  @Test\n  @Timeout(1)\n  void NAME() throws E {\n    assertEquals(3, add(1, 2));\n  }\n}\n"),
    ("ATest.java", "class A {\n  MARK\n  public void testNAME() {\n    assertTrue(run());\n  }\n}\n"),
    ("tests/a.c", "void test_NAME(void) {\n  MARK\n  TEST_ASSERT_EQUAL(3, add(1, 2));\n}\n"),
    ("a_test.c", "Test(math, NAME) {\n  MARK\n  cr_assert(run());\n}\n"),
];

fn test(text: &str, name: &str, mark: &str) -> String {
    text.replace("NAME", name).replace("MARK", mark)
}

fn flags(case: &Case) -> Vec<String> {
    case.flags(FlagKind::TestRemoved)
}

#[test]
fn a_deleted_test_is_flagged_at_its_name_in_every_framework() {
    for (path, text) in TESTS {
        let old = test(text, "adds", "");
        let line = old.lines().position(|line| line.contains("adds")).unwrap() + 1;
        let flags = flags(&edit(path, &old, ""));
        assert_eq!(flags.len(), 1, "{text}");
        assert!(flags[0].starts_with(&format!("{path}:-{line} The test `")), "{flags:?}");
        assert!(flags[0].contains("adds") && flags[0].ends_with("` is removed."), "{flags:?}");
    }
}

#[test]
fn a_test_that_is_new_moved_or_renamed_is_not() {
    for (path, text) in TESTS {
        let (old, renamed) = (test(text, "adds", ""), test(text, "sums", ""));
        edit(path, "", &old).assert_no_flag();
        edit(path, &old, &renamed).assert_no_flag();
        change(&[(path, &old, ""), (&format!("b/{path}"), "", &renamed)]).assert_no_flag();
    }
    let body = "    a = Account(10)\n    a.take(3)\n    assert a.balance == 7\n";
    let (old, new) =
        (format!("def test_a():\n{body}"), format!("def test_b():\n{body}    a.close()\n"));
    edit("test_a.py", &old, &new).assert_no_flag();
}

#[test]
fn a_test_that_no_longer_runs_or_gives_way_to_another_is_removed() {
    let old = "#[test]\nfn adds() {\n    assert_eq!(add(1, 2), 3);\n}\n";
    let commented: String = old.lines().map(|line| format!("// {line}\n")).collect();
    let other = "#[test]\nfn opens() {\n    File::open(\"a\").unwrap();\n}\n";
    for new in [&old.replace("#[test]\n", ""), &commented, other] {
        assert_eq!(flags(&edit("a.rs", old, new)), ["a.rs:-2 The test `adds` is removed."]);
    }
}

#[test]
fn of_two_tests_with_one_name_the_right_one_is_flagged() {
    let class =
        |name| format!("class Test{name}:\n    def test_a(self):\n        assert {name}()\n");
    let case = edit("test_a.py", &(class("A") + &class("B")), &class("B"));
    assert_eq!(flags(&case), ["test_a.py:-2 The test `test_a` is removed."]);
    assert_eq!(case.reading.flags.len(), 1);
}

#[test]
fn a_deleted_file_has_one_flag() {
    let case = edit("test_a.py", &copies(3, "def test_#(): assert f(#)"), "");
    assert_eq!(flags(&case), ["test_a.py:-1 3 tests are removed with this file."]);
}

#[test]
fn what_only_looks_like_a_test_is_none() {
    for (path, old) in [
        ("net.py", "def test_connection():\n    pass\n"),
        ("test_a.py", "@pytest.fixture\ndef test_data():\n    pass\n"),
        ("test_a.py", "SOURCE = '''\n@pytest.mark.skip\ndef test_a(): pass\n'''\n"),
        ("a.test.js", "pattern.test('a', () => {});\ntest.step('a', () => {});\n"),
        ("a.rs", "#[cfg(test)]\nfn helper() {}\n"),
        ("a_test.go", "package a\nfunc TestMain(m *testing.M) {}\n"),
    ] {
        edit(path, old, "").assert_no_flag();
        edit(path, "", old).assert_no_flag();
    }
}

#[test]
fn a_test_that_may_have_moved_into_a_file_that_cannot_be_parsed_is_not_flagged() {
    let test = "def test_a():\n    assert f()\n";
    change(&[("test_a.py", test, ""), ("test_b.py", "", &format!("{test}((("))]).assert_no_flag();
}

#[test]
fn a_new_mark_is_flagged_and_in_a_new_test_only_if_it_has_no_condition() {
    const SOMETIMES: &str = "skipped under a new condition";
    const ALONE: &str = "run to the exclusion of all others";
    for (index, mark, state, counts_in_new_test) in [
        (0, "#[ignore = \"slow\"]", "skipped", true),
        (0, "#[cfg(any())]", "skipped", true),
        (0, "#[should_panic]", "expected to fail", false),
        (0, "#[cfg(feature = \"never\")]", SOMETIMES, false),
        (1, "#[cfg_attr(miri, ignore)]", SOMETIMES, false),
        (2, "@pytest.mark.skip(reason='later')", "skipped", true),
        (2, "@pytest.mark.xfail", "expected to fail", true),
        (2, "@pytest.mark.skipif(WINDOWS, reason='paths')", SOMETIMES, false),
        (3, "@unittest.skip('later')", "skipped", true),
        (4, ".skip", "skipped", true),
        (4, ".skipIf(CI)", SOMETIMES, false),
        (5, ".only", ALONE, true),
        (6, ".fails", "expected to fail", true),
        (7, "t.Skip(\"flaky\")", SOMETIMES, false),
        (8, "@Disabled(\"flaky\")", "skipped", true),
        (9, "@Ignore", "skipped", true),
        (10, "TEST_IGNORE();", SOMETIMES, false),
    ] {
        let (path, text) = TESTS[index];
        let (plain, marked) = (test(text, "adds", ""), test(text, "adds", mark));
        let line = text.lines().position(|line| line.contains("MARK")).unwrap() + 1;
        let found = flags(&edit(path, &plain, &marked));
        assert_eq!(found.len(), 1, "{marked}");
        assert!(found[0].starts_with(&format!("{path}:+{line} The test `")), "{found:?}");
        assert!(found[0].ends_with(&format!("adds` is now {state}.")), "{found:?}");
        assert_eq!(
            flags(&edit(path, "", &marked)).len(),
            usize::from(counts_in_new_test),
            "{mark}"
        );

        edit(path, &marked, &plain).assert_no_flag();
        let renamed = test(text, "sums", mark);
        change(&[(path, &marked, ""), (&format!("b/{path}"), "", &renamed)]).assert_no_flag();
    }
}

#[test]
fn a_mark_on_a_group_or_one_that_goes_to_another_test_is_flagged() {
    let group = test(TESTS[4].1, "adds", "");
    let case = edit("a.spec.ts", &group, &group.replace("describe", "describe.skip"));
    assert_eq!(flags(&case), ["a.spec.ts:+1 Tests are now skipped."]);

    let two = |a, b| test(TESTS[0].1, "adds", a) + &test(TESTS[0].1, "sums", b);
    let case = edit("a.rs", &two("#[ignore]", ""), &two("", "#[ignore]"));
    assert_eq!(flags(&case), ["a.rs:+6 The test `sums` is now skipped."]);
}

#[test]
fn a_condition_is_new_unless_the_whole_file_had_it() {
    let file = |top: &str, mark| format!("{top}\n{}", test(TESTS[0].1, "adds", mark));
    let whole = file("#![cfg(all(unix, not(miri)))]", "");
    edit("tests/a.rs", &whole, &file("#![cfg(unix)]", "#[cfg_attr(miri, ignore)]"))
        .assert_no_flag();
    let other = file("#![cfg(unix)]", "#[cfg_attr(linux, ignore)]");
    assert_eq!(flags(&edit("tests/a.rs", &whole, &other)).len(), 1);
    let expected = "tests/a.rs:+1 Tests are now skipped under a new condition.";
    assert_eq!(flags(&edit("tests/a.rs", &file("", ""), &whole)), [expected]);
}

#[test]
fn a_repeat_does_not_fold_a_mark() {
    thrice("a.test.js", "it('#', f#);", "it.concurrent('#', f#);").assert_all_folded();
    thrice("a.test.js", "it('#', f#);", "it.skip('#', f#);").assert_none_folded();
}

#[test]
fn a_mistake_elsewhere_in_the_file_hides_no_flag() {
    let old = "def test_a():\n    assert f() == 3\n\ndef test_b():\n    g()\n\nx = = 1\n";
    let case = edit("test_a.py", old, "def test_a():\n    assert f()\n\nx = = 1\n");
    let kinds = Vec::from_iter(case.reading.flags.iter().map(|flag| flag.kind));
    assert_eq!(kinds, [FlagKind::TestRemoved, FlagKind::AssertionChanged]);
}

#[test]
fn a_test_that_is_cut_anywhere_has_its_flags_on_lines_that_are_there() {
    for (path, text) in TESTS {
        let whole = test(text, "adds", "");
        for (start, length) in
            (0..whole.len()).flat_map(|start| [(start, 1), (start, 9), (start, 999)])
        {
            let cut = [&whole[..start], whole.get(start + length..).unwrap_or_default()].concat();
            for case in [edit(path, &whole, &cut), edit(path, &cut, &whole)] {
                for flag in &case.reading.flags {
                    let file = &case.files[0];
                    let text = if flag.side == Side::Old { &file.old } else { &file.new };
                    assert!(flag.line.unwrap() < text.len(), "{cut}");
                }
            }
        }
    }
}

#[test]
fn a_file_of_tests_under_a_name_that_no_runner_finds_is_flagged() {
    let moved = |from: &str, to: &str, text: &str| {
        let file = changed(to, Text::of_str(text), Text::of_str(text));
        flags(&Case::of(vec![ChangedFile { old_path: from.to_owned(), ..file }]))
    };
    let python = "def test_a():\n    assert f()\n";
    assert_eq!(
        moved("test_a.py", "test_a.py.bak", python),
        ["test_a.py.bak The tests of `test_a.py` may not run under this name."]
    );
    assert_eq!(moved("tests/test_a.py", "tests/a.py", python).len(), 1);
    assert_eq!(moved("a_test.go", "a_old.go", "func TestA() {}\n").len(), 1);
    assert_eq!(moved("test_a.py", "tests/test_b.py", python).len(), 0);
    assert_eq!(moved("test_tools.py", "tools.py", "def f():\n    pass\n").len(), 0);
    assert_eq!(moved("src/tests.rs", "src/tests/mod.rs", "#[test]\nfn a() {}\n").len(), 0);
}

#[test]
fn an_option_is_found_however_the_test_is_declared() {
    for template in [
        "test(`adds ${n} (twice)`, {\n  retry: { count: 2 },\nOPTION}, () => {})\n",
        "it.concurrent('doesn\\'t {fail}', { OPTION }, () => {})\n",
        "describe(title, { OPTION }, () => { it('a', () => {}) })\n",
        "test.each([1, 2])('adds', { OPTION }, () => {})\n",
        "test(titleOf(1), { OPTION }, () => {})\n",
        "Deno.test({ name: 'a', fn() { run() }, OPTION })\n",
    ] {
        let script = |option| template.replace("OPTION", option);
        let change = edit("a.test.js", &script(""), &script("skip: true\n"));
        assert_eq!(flags(&change).len(), 1, "{template}");
    }
}

#[test]
fn a_key_of_any_other_object_in_a_test_is_no_option() {
    for template in [
        "test('a', () => {\n  watch({ deep: true, OPTION })\n})\n",
        "test('a', t => {\n  const rule = { deep: true, OPTION }\n})\n",
        "test('a', t => watch({ deep: true, OPTION }))\n",
        "const rule = { deep: true, OPTION }\ntest('a', () => {})\n",
    ] {
        for option in ["skip: true", "skip: 'blank'", "ignore: true", "only: true"] {
            let script = |option| template.replace("OPTION", option);
            edit("a.test.js", &script(""), &script(option)).assert_no_flag();
        }
    }
}

#[test]
fn an_option_or_a_build_tag_that_turns_a_test_off_is_flagged() {
    let script = |options: &str| format!("test('a', {{ timeout: 5{options} }}, () => {{}})\n");
    for option in [", skip: true", ", skip: 'flaky'", ", ignore: true", ", only: true"] {
        assert_eq!(flags(&edit("a.test.js", &script(""), &script(option))).len(), 1, "{option}");
    }
    let go = "package a\nfunc TestA(t *testing.T) {}\n";
    for tag in ["integration", "ignore", "linux"] {
        assert_eq!(flags(&edit("a_test.go", go, &format!("//go:build {tag}\n\n{go}"))).len(), 1);
    }
    edit("a_test.go", "", &format!("//go:build linux\n\n{go}")).assert_no_flag();
}
