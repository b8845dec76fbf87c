//! The tests of a change, and which new test each old one has become.

use std::ops::Range;

use super::{
    assertions::{Assertion, assertions},
    code::Code,
    pairing::{take_alike, take_equal},
    test_cases::{TestCase, test_cases},
};
use crate::reading::{is_test_path, tokens::mix};

/// Two tests with other names are the same if they share this much of their bodies.
const LEAST_LIKENESS: f32 = 0.6;

/// One side of a file, with its tests.
pub(super) struct TestedCode<'a> {
    pub code: Code<'a>,
    pub tests: Vec<TestCase>,
    /// Empty unless the file is about tests.
    pub assertions: Vec<Assertion>,
}

/// A test, with the file that it is in.
#[derive(Clone, Copy)]
pub(super) struct Test<'a> {
    pub file: &'a TestedCode<'a>,
    pub case: &'a TestCase,
}

/// What has become of the tests in the changed files.
#[derive(Default)]
pub(super) struct Suite<'a> {
    /// An old test and the new one that it has become, which may be moved, renamed or edited.
    pub kept: Vec<(Test<'a>, Test<'a>)>,
    pub removed: Vec<Test<'a>>,
    pub added: Vec<Test<'a>>,
}

impl<'a> TestedCode<'a> {
    pub fn new(code: Code<'a>) -> Self {
        let tests = test_cases(&code);
        let mut tested = Self { code, tests, assertions: Vec::new() };
        if tested.is_about_tests() {
            tested.assertions = assertions(&code);
        }
        tested
    }

    pub fn is_about_tests(&self) -> bool {
        !self.tests.is_empty() || is_test_path(self.code.path)
    }

    /// The first test that ends on this line or below it.
    pub fn test_from(&self, line: usize) -> Option<&TestCase> {
        self.tests.get(self.tests.partition_point(|it| self.code.lines(&it.tokens).end <= line))
    }

    /// The test that has this line.
    pub fn test_at(&self, line: usize) -> Option<&TestCase> {
        self.test_from(line).filter(|test| self.code.lines(&test.tokens).contains(&line))
    }

    /// The assertions that overlap some tokens.
    pub fn assertions_in(&self, tokens: &Range<usize>) -> &[Assertion] {
        let start = self.assertions.partition_point(|it| it.tokens.end <= tokens.start);
        let count = self.assertions[start..].partition_point(|it| it.tokens.start < tokens.end);
        &self.assertions[start..start + count]
    }
}

impl<'a> Test<'a> {
    /// The index of its file in the change.
    pub fn file_index(&self) -> usize {
        self.file.code.version.file
    }

    fn name(&self) -> &'a str {
        &self.case.name
    }

    fn body_hash(&self) -> u64 {
        self.file.code.keys(&self.case.body).fold(0, mix)
    }
}

impl<'a> Suite<'a> {
    /// Pairs the tests, from the surest sign that two are the same to the weakest.
    pub fn new(old: &'a [TestedCode<'a>], new: &'a [TestedCode<'a>]) -> Self {
        let tests_of =
            |file: &'a TestedCode<'a>| file.tests.iter().map(move |case| Test { file, case });
        let removed = old.iter().flat_map(tests_of).collect();
        let added = new.iter().flat_map(tests_of).collect();
        let mut suite = Self { kept: Vec::new(), removed, added };
        let Self { kept, removed, added } = &mut suite;
        kept.extend(take_equal(removed, added, |it| (it.file_index(), it.name(), it.body_hash())));
        kept.extend(take_equal(removed, added, |it| (it.name(), it.body_hash())));
        kept.extend(take_equal(removed, added, |it| (it.file_index(), it.name())));
        kept.extend(take_equal(removed, added, Test::body_hash));
        kept.extend(take_equal(removed, added, Test::name));
        let keys = |test: &Test| test.file.code.keys(&test.case.body).collect();
        kept.extend(take_alike(removed, added, LEAST_LIKENESS, keys));
        suite
    }
}
