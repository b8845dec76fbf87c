//! Telling a file of tests by its path.

const FOLDERS: [&str; 7] = ["test", "tests", "spec", "specs", "__tests__", "testdata", "e2e"];

/// Whether the usual frameworks would take a file for tests, or for what tests use.
pub fn is_test_file(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let endings = ["_test", "_tests", "_spec", ".test", ".spec", "Test", "Tests"];
    folders.split('/').any(|folder| FOLDERS.contains(&folder))
        || matches!(stem, "test" | "tests" | "conftest")
        || stem.starts_with("test_")
        || endings.iter().any(|ending| stem.ends_with(ending))
}

#[test]
fn a_test_is_told_by_its_folder_or_its_name() {
    for path in ["tests/a.rs", "a/tests.rs", "test_a.py", "a_test.go", "a.spec.ts", "a/ATest.java"]
    {
        assert!(is_test_file(path), "{path}");
    }
    for path in ["src/latest.rs", "contest/a.py", "testing.go", "spec.md"] {
        assert!(!is_test_file(path), "{path}");
    }
}
