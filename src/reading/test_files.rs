//! Telling a file of tests by its path.

const TEST_FOLDERS: [&str; 6] = ["test", "tests", "testing", "__tests__", "spec", "e2e"];

/// Whether a file's name or one of its folders says that it has tests.
pub fn is_test_path(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let mut words = name.split(['.', '_', '-']);
    words.any(|word| matches!(word, "test" | "tests" | "spec") || word.ends_with("Test"))
        || folders.split('/').any(|folder| TEST_FOLDERS.contains(&folder))
}

#[test]
fn a_test_is_told_by_its_folder_or_its_name() {
    for path in ["tests/a.rs", "a/tests.rs", "test_a.py", "a_test.go", "a.spec.ts", "a/ATest.java"]
    {
        assert!(is_test_path(path), "{path}");
    }
    for path in ["src/latest.rs", "contest/a.py", "testing.go"] {
        assert!(!is_test_path(path), "{path}");
    }
}
