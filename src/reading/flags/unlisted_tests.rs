//! `test_removed`, for tests that are still there, but are no longer listed to be run.

use std::{collections::HashSet, path::Path};

use super::{
    code::Code,
    flag::FlagKind,
    found::{Found, flag_on},
    pairing::take_equal,
    suite::TestedCode,
};
use crate::{
    model::Side,
    reading::{file::ChangedFile, is_test_path, parallel, tokens::Language},
};

/// A line by which tests get run: `mod tests;` in Rust, or a call such as `RUN_TEST(adds)` in C.
#[derive(Clone, Copy)]
struct Listing<'a> {
    code: &'a Code<'a>,
    /// The token that names the module or the test.
    at: usize,
}

impl<'a> Listing<'a> {
    fn name(&self) -> &'a str {
        self.code.text(self.at)
    }

    fn file_index(&self) -> usize {
        self.code.version.file
    }
}

/// A flag for each listing that is removed, while what it named stays.
pub(super) fn unlisted<'a>(
    changed: &[ChangedFile],
    old: &'a [TestedCode<'a>],
    new: &'a [TestedCode<'a>],
) -> Vec<Found> {
    let mut removed = listings(old);
    let mut added = listings(new);
    take_equal(&mut removed, &mut added, |it| (it.file_index(), it.name()));
    take_equal(&mut removed, &mut added, Listing::name);
    // A listing cannot be found in a file that has a mistake, or is too large.
    let unparsed: HashSet<_> =
        new.iter().filter(|it| is_unparsed(&it.code)).map(|it| it.code.version.file).collect();
    removed.retain(|listing| !unparsed.contains(&listing.file_index()));
    if removed.is_empty() {
        return Vec::new();
    }

    let old_functions = c_functions(old);
    let new_functions = c_functions(new);
    let vacated = vacated_test_files(changed);
    let is_gone = |listing: &Listing| match listing.code.language {
        Language::Rust => {
            let folder = listing.code.path.rsplit_once('/').map_or("", |(folder, _)| folder);
            vacated.iter().any(|path| Path::new(path).starts_with(folder))
        }
        _ => old_functions.contains(listing.name()) && !new_functions.contains(listing.name()),
    };
    let flag = |listing: &Listing| {
        let (name, index) = (listing.name(), listing.file_index());
        let message = match listing.code.language {
            Language::Rust => {
                format!("The module `{name}` is no longer declared, so it is not run.")
            }
            _ => format!("The test `{name}` is no longer run."),
        };
        let flag = flag_on(&changed[index], FlagKind::TestRemoved, message, name);
        Found::at(flag, index, Side::Old, listing.code.line(listing.at))
    };
    removed.iter().filter(|listing| !is_gone(listing)).map(flag).collect()
}

fn is_unparsed(code: &Code) -> bool {
    code.version.source.language.is_none() && code.version.text.len() > 0
}

fn listings<'a>(files: &'a [TestedCode<'a>]) -> Vec<Listing<'a>> {
    parallel::map(files.iter().map(|file| &file.code).collect(), listings_in).concat()
}

fn listings_in<'a>(code: &'a Code<'a>) -> Vec<Listing<'a>> {
    let name_listed_at = match code.language {
        Language::Rust => declared_module,
        Language::C => test_given_to_runner,
        _ => return Vec::new(),
    };
    let names = (0..code.tokens.len()).filter_map(|at| name_listed_at(code, at));
    names.map(|at| Listing { code, at }).collect()
}

/// The name in `mod tests;`. A module's own file is seldom in the change, so its name has to tell.
fn declared_module(code: &Code, at: usize) -> Option<usize> {
    let is_declaration = code.text(at) == "mod" && code.text(at + 2) == ";";
    (is_declaration && is_test_path(code.text(at + 1))).then_some(at + 1)
}

/// The test's name in a call of Unity, cmocka or Check.
fn test_given_to_runner(code: &Code, at: usize) -> Option<usize> {
    let name = match code.text(at) {
        "RUN_TEST" => at + 2,
        call if call.starts_with("cmocka_unit_test") => at + 2,
        "tcase_add_test" => at + 4,
        _ => return None,
    };
    (code.text(at + 1) == "(" && matches!(code.text(name + 1), "," | ")")).then_some(name)
}

/// The functions in C files that a runner could be given: `void name(…)` and `START_TEST(name)`.
/// They need not be named like tests, so the change's `Suite` does not have them all.
fn c_functions<'a>(files: &'a [TestedCode<'a>]) -> HashSet<&'a str> {
    let mut names = HashSet::new();
    for TestedCode { code, .. } in files.iter().filter(|it| it.code.language == Language::C) {
        for at in 0..code.tokens.len() {
            if code.text(at) == "START_TEST" {
                names.insert(code.text(at + 2));
            } else if code.text(at) == "void" && code.text(at + 2) == "(" {
                names.insert(code.text(at + 1));
            }
        }
    }
    names
}

/// The old paths of the Rust files of tests that are deleted or moved.
fn vacated_test_files(changed: &[ChangedFile]) -> Vec<&str> {
    let vacated = changed.iter().filter(|it| it.new.len() == 0 || it.old_path != it.new_path);
    let paths = vacated.map(|file| file.old_path.as_str());
    paths.filter(|path| path.ends_with(".rs") && is_test_path(path)).collect()
}
