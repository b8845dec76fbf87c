//! Tests that stay as they are, and no longer run.

use super::*;

const LIBRARY: &str = "pub fn add() {}\n";
const LIBRARY_WITH_TESTS: &str = "pub fn add() {}\n#[cfg(test)]\nmod tests;\n";
const RUST_TEST: &str = "#[test]\nfn adds() {\n    assert!(add());\n}\n";
const C_TEST: &str = "void test_adds(void) {\n  TEST_ASSERT_TRUE(add());\n}\n";
const C_LISTINGS: [&str; 4] = [
    "RUN_TEST(test_adds);",
    "RUN_TEST(test_adds, 12);",
    "tcase_add_test(core, test_adds);",
    "run(cmocka_unit_test_setup(test_adds, set_up));",
];
const PYTHON_TEST: &str = "    def test_adds(self):\n        assert add()\n";

fn flags(case: &Case) -> Vec<String> {
    case.flags(FlagKind::TestRemoved)
}

fn c_runner(listing: &str) -> String {
    format!("int main(void) {{\n  {listing}\n  return end();\n}}\n")
}

#[test]
fn a_module_of_tests_that_is_no_longer_declared_is_flagged() {
    let expected = "src/lib.rs:-3 The module `tests` is no longer declared, so it is not run.";
    for new in [LIBRARY, "pub fn add() {}\n// #[cfg(test)]\n// mod tests;\n"] {
        assert_eq!(flags(&edit("src/lib.rs", LIBRARY_WITH_TESTS, new)), [expected]);
    }
}

#[test]
fn a_module_of_tests_is_flagged_though_another_file_keeps_one_of_that_name() {
    let edited = LIBRARY_WITH_TESTS.replace("add()", "add(a: u8)");
    let case = change(&[
        ("src/a/mod.rs", LIBRARY_WITH_TESTS, &edited),
        ("src/b/mod.rs", LIBRARY_WITH_TESTS, LIBRARY),
    ]);
    assert_eq!(flags(&case).len(), 1);
    assert!(flags(&case)[0].starts_with("src/b/mod.rs:-3 "));
}

#[test]
fn a_module_of_tests_that_goes_elsewhere_is_not_flagged() {
    let inline = format!("{LIBRARY}#[cfg(test)]\nmod tests {{\n{RUST_TEST}}}\n");
    change(&[("src/lib.rs", LIBRARY_WITH_TESTS, &inline), ("src/tests.rs", RUST_TEST, "")])
        .assert_no_flag();
    change(&[("src/a.rs", LIBRARY_WITH_TESTS, ""), ("src/a/mod.rs", "", LIBRARY_WITH_TESTS)])
        .assert_no_flag();
    edit("src/lib.rs", "mod parser;\nmod latest;\n", "\n").assert_no_flag();
}

#[test]
fn a_module_that_is_deleted_with_its_tests_has_only_their_flag() {
    let case =
        change(&[("src/lib.rs", LIBRARY_WITH_TESTS, LIBRARY), ("src/tests.rs", RUST_TEST, "")]);
    assert_eq!(flags(&case), ["src/tests.rs:-2 The test `adds` is removed."]);
}

#[test]
fn tests_that_are_deleted_in_another_folder_hide_no_flag() {
    let case = change(&[
        ("src/a/mod.rs", LIBRARY_WITH_TESTS, LIBRARY),
        ("src/ab/tests.rs", RUST_TEST, ""),
    ]);
    assert_eq!(flags(&case).len(), 2);
}

#[test]
fn a_mistake_in_a_file_does_not_count_as_removing_its_modules() {
    let broken = format!("{LIBRARY_WITH_TESTS}fn broken( {{\n");
    edit("src/lib.rs", LIBRARY_WITH_TESTS, &broken).assert_no_flag();
}

#[test]
fn a_test_that_its_runner_is_no_longer_given_is_flagged() {
    for listing in C_LISTINGS {
        for new in [String::new(), format!("/* {listing} */")] {
            let (old, new) = (c_runner(listing), c_runner(&new));
            let expected = "tests/main.c:-2 The test `test_adds` is no longer run.";
            assert_eq!(flags(&edit("tests/main.c", &old, &new)), [expected]);
            let with_test = edit("tests/main.c", &(old + C_TEST), &(new + C_TEST));
            assert_eq!(flags(&with_test), [expected]);
        }
    }
}

#[test]
fn a_listing_that_follows_its_test_adds_no_flag() {
    for listing in C_LISTINGS {
        let old = c_runner(listing) + C_TEST;
        edit("tests/main.c", &old, &old.replace("test_adds", "test_sums")).assert_no_flag();
        let deleted = edit("tests/main.c", &old, &c_runner(""));
        assert_eq!(flags(&deleted), ["tests/main.c:-5 The test `test_adds` is removed."]);
    }
}

#[test]
fn a_class_of_tests_under_a_name_that_pytest_passes_over_is_flagged() {
    let class = |header: &str| format!("import a\nclass {header}:\n{PYTHON_TEST}");
    let renamed = |old, new| edit("test_a.py", &class(old), &class(new));
    let expected = "test_a.py:+2 The tests of `_TestAdd` may not run under this name.";
    assert_eq!(flags(&renamed("TestAdd", "_TestAdd")), [expected]);
    assert_eq!(flags(&renamed("AddCase(TestCase)", "AddCase")).len(), 1);
    let marked = format!("@mark.slow\nclass TestAdd:\n{PYTHON_TEST}");
    assert_eq!(flags(&edit("test_a.py", &marked, &marked.replace("TestAdd", "Add"))).len(), 1);
    renamed("TestAdd", "TestSum").assert_no_flag();
    renamed("TestAdd", "AddCase(TestCase)").assert_no_flag();
    renamed("AddSuite", "SumSuite").assert_no_flag();
}

#[test]
fn tests_that_move_to_a_mixin_are_not_flagged() {
    let old = format!("class TestAdd:\n{PYTHON_TEST}");
    let new = format!("class Adding:\n{PYTHON_TEST}class TestAdd(Adding):\n    pass\n");
    edit("test_a.py", &old, &new).assert_no_flag();
}
