//! `test_removed`, for a test that is gone.

use super::{
    flag::FlagKind,
    found::{Found, flag_on},
    suite::{Suite, Test},
};
use crate::{
    model::Side,
    reading::{
        file::{ChangedFile, File},
        is_test_path,
        tokens::Language,
    },
};

/// A file that has only moved is not parsed, so its tests are told by these.
const STARTS_OF_TESTS: [&str; 6] = ["test]", "def test", "func Test", "@Test", "it(", "test("];

/// A flag for a file of tests with a new name under which they would not be found, such as
/// `test_a.py.bak`.
pub(super) fn renamed_away(file: &ChangedFile) -> Option<Found> {
    let language = Language::of_path(&file.old_path).filter(|_| file.has_two_sides())?;
    let is_named_for_tests = |path: &str| path.rsplit('/').next().is_some_and(is_test_path);
    let is_no_longer_code = Language::of_path(&file.new_path).is_none();
    // Cargo finds tests under any name.
    let has_lost_name = language != Language::Rust
        && is_named_for_tests(&file.old_path)
        && !is_named_for_tests(&file.new_path);
    let had_tests = || {
        is_test_path(&file.old_path)
            && STARTS_OF_TESTS.iter().any(|start| file.old.as_str().contains(start))
    };
    ((is_no_longer_code || has_lost_name) && had_tests()).then(|| {
        let message = format!("The tests of `{}` may not run under this name.", file.old_path);
        let flag = flag_on(file, FlagKind::TestRemoved, message, &file.old_path);
        Found { flag, lines: Vec::new() }
    })
}

/// A flag for each test that has become no other, or one for all that go with their file.
pub(super) fn removed(changed: &[ChangedFile], files: &[File], suite: &Suite) -> Vec<Found> {
    let unparsed = changed.iter().zip(files).filter(|(changed, file)| {
        changed.language().is_some() && file.new.source.language.is_none()
    });
    let unparsed: Vec<_> = unparsed.map(|(changed, _)| changed.new.as_str()).collect();
    // Not every test is found in a file that has a mistake, or is too large.
    let may_have_moved = |test: &Test| unparsed.iter().any(|text| text.contains(&test.case.name));
    let removed: Vec<_> = suite.removed.iter().filter(|test| !may_have_moved(test)).collect();

    let mut found = Vec::new();
    for tests in removed.chunk_by(|a, b| a.file_index() == b.file_index()) {
        let index = tests[0].file_index();
        let file = &changed[index];
        let per_flag = if file.new.len() == 0 { tests.len() } else { 1 };
        for tests in tests.chunks(per_flag) {
            let message = match tests {
                [test] => format!("The test `{}` is removed.", test.case.name),
                _ => format!("{} tests are removed with this file.", tests.len()),
            };
            let names = Vec::from_iter(tests.iter().map(|test| test.case.name.as_str())).join("\n");
            let flag = flag_on(file, FlagKind::TestRemoved, message, &names);
            found.push(Found::at(flag, index, Side::Old, tests[0].case.line));
        }
    }
    found
}
