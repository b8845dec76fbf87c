//! `test_removed`, for a test that is gone.

use super::{
    flag::FlagKind,
    found::{Found, flag_on},
    suite::{Suite, Test},
};
use crate::{
    model::Side,
    reading::file::{ChangedFile, File},
};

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
