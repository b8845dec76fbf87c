//! `assertion_changed`: a test that stays loses an assertion, or one of them is changed.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use super::{
    assertions::Assertion,
    code::Code,
    flag::{Flag, FlagKind},
    found::{Found, flag_on, quote, quote_both},
    pairing::{take_alike, take_equal},
    renames::Renamed,
    suite::{Suite, Test, TestedCode},
};
use crate::{
    diff,
    model::Side,
    reading::{
        file::ChangedFile,
        tokens::{Class, Context, Token, mix},
    },
};

/// An assertion that is gone has become a new one if they share this much, or are in one hunk.
const LEAST_LIKENESS: f32 = 0.5;

/// An assertion, with the file that it is in.
#[derive(Clone, Copy)]
struct Claim<'a> {
    code: &'a Code<'a>,
    assertion: &'a Assertion,
}

/// An assertion of a test, before and after.
struct Edit<'a> {
    test: &'a str,
    old: Claim<'a>,
    new: Claim<'a>,
}

/// A flag for each assertion that a kept test loses, and for each way in which they are edited.
pub(super) fn changed(
    files: &[ChangedFile],
    suite: &Suite,
    old: &[TestedCode],
    new: &[TestedCode],
    renamed: &Renamed,
) -> Vec<Found> {
    let arrivals = Arrivals::new(suite, old, new);
    let mut found = Vec::new();
    let mut edits = Vec::new();
    for (old, new) in &suite.kept {
        let mut lost = claims_of(old);
        let mut gained = claims_of(new);
        take_equal(&mut lost, &mut gained, Claim::hash);
        take_equal(&mut lost, &mut gained, |claim| claim.hash_without(renamed));
        lost.retain(|claim| !arrivals.has(claim));
        let mut edited = take_alike(&mut lost, &mut gained, LEAST_LIKENESS, Claim::keys);
        edited.extend(take_equal(&mut lost, &mut gained, |claim| claim.hunk(files)));

        edited.retain(|(old, new)| !old.expects_the_same_as(new));

        let test = &new.case.name;
        edits.extend(edited.into_iter().map(|(old, new)| Edit { test, old, new }));
        found.extend(lost.iter().map(|old| loss(files, test, old)));
    }

    edits.sort_by_key(|edit| (edit.new.file(), edit.new.assertion.tokens.start));
    let mut alike: HashMap<_, Vec<Edit>> = HashMap::new();
    for edit in edits {
        alike.entry((edit.new.file(), edit.difference())).or_default().push(edit);
    }
    let mut alike: Vec<_> = alike.into_values().collect();
    alike.sort_by_key(|edits| (edits[0].new.file(), edits[0].new.assertion.tokens.start));
    found.extend(alike.iter().map(|edits| edit(files, edits)));
    found
}

/// A flag for a stored snapshot that loses or changes lines. A test that is new only adds some.
pub(super) fn changed_snapshot(index: usize, file: &ChangedFile) -> Option<Found> {
    if !file.new_path.ends_with(".snap") || !file.has_two_sides() {
        return None;
    }
    // insta notes where the assertion stands, above the value.
    let is_value =
        |line: &str| !line.starts_with("assertion_line: ") && !line.starts_with("source: ");
    let mut edits = file.hunks.iter().filter(|hunk| !hunk.new.is_empty());
    let first = edits.find(|hunk| hunk.old.clone().any(|at| is_value(file.old.line(at))))?;
    let message = "A stored snapshot, which a test expects, is changed.".to_owned();
    let flag = flag_on(file, FlagKind::AssertionChanged, message, file.new.as_str());
    let (before, after) =
        quote_both(file.old.line(first.old.start), file.new.line(first.new.start));
    let flag = Flag { before: Some(before), after: Some(after), ..flag };
    Some(Found::at(flag, index, Side::New, first.new.start))
}

/// One flag for the assertions of a file that are all edited in the same way.
fn edit(files: &[ChangedFile], edits: &[Edit]) -> Found {
    let Edit { test, old, new } = &edits[0];
    let message = match edits.len() - 1 {
        0 => format!("An assertion of the test `{test}` is changed."),
        more => format!(
            "An assertion of the test `{test}` is changed, and {more} more in the same way."
        ),
    };
    let code = Vec::from_iter(edits.iter().flat_map(|it| [it.old.source(), it.new.source()]));
    let flag = flag_on(&files[new.file()], FlagKind::AssertionChanged, message, &code.join("\n"));
    let (before, after) = quote_both(&old.source(), &new.source());
    let flag = Flag { before: Some(before), after: Some(after), ..flag };
    let claims = edits.iter().flat_map(|edit| [edit.old, edit.new]);
    let lines = claims.map(|it| (it.file(), it.code.version.side, it.lines())).collect();
    Found { flag: flag.at(Side::New, new.first_changed_line()), lines }
}

fn loss(files: &[ChangedFile], test: &str, old: &Claim) -> Found {
    let source = old.source();
    let message = format!("The test `{test}` loses an assertion.");
    let flag = flag_on(&files[old.file()], FlagKind::AssertionChanged, message, &source);
    let flag = Flag { before: Some(quote(&source)), ..flag };
    let lines = vec![(old.file(), Side::Old, old.lines())];
    Found { flag: flag.at(Side::Old, old.first_changed_line()), lines }
}

fn claims_of<'a>(test: &Test<'a>) -> Vec<Claim<'a>> {
    let assertions = test.file.assertions_in(&test.case.body).iter();
    assertions.map(|assertion| Claim { code: &test.file.code, assertion }).collect()
}

/// The assertions that are new in a helper or in a new test. One that a test loses may have gone there.
struct Arrivals {
    in_helpers: HashSet<u64>,
    /// Many tests end with the same assertion, so here the statement above it has to agree too.
    in_new_tests: HashSet<(u64, u64)>,
}

impl Arrivals {
    fn new(suite: &Suite, old: &[TestedCode], new: &[TestedCode]) -> Self {
        let in_helpers = &outside_of_tests(new) - &outside_of_tests(old);
        let in_new_tests = suite.added.iter().flat_map(claims_of);
        Self { in_helpers, in_new_tests: in_new_tests.map(|it| it.hash_in_context()).collect() }
    }

    fn has(&self, claim: &Claim) -> bool {
        self.in_helpers.contains(&claim.hash())
            || self.in_new_tests.contains(&claim.hash_in_context())
    }
}

fn outside_of_tests(files: &[TestedCode]) -> HashSet<u64> {
    let mut hashes = HashSet::new();
    for file in files {
        let claims = file.assertions.iter().map(|assertion| Claim { code: &file.code, assertion });
        let outside = claims.filter(|claim| file.test_at(claim.lines().start).is_none());
        hashes.extend(outside.map(|claim| claim.hash()));
    }
    hashes
}

impl Edit<'_> {
    /// The keys of the tokens that it removes, and of those that it adds.
    fn difference(&self) -> Vec<(Vec<u64>, Vec<u64>)> {
        let old = self.old.keys();
        let new = self.new.keys();
        let hunks = diff::differences(&old, &new).into_iter();
        hunks.map(|hunk| (old[hunk.old].to_vec(), new[hunk.new].to_vec())).collect()
    }
}

impl Claim<'_> {
    /// Whether `new` expects the same, and only gets at the value in another way, as after a change
    /// of an API. It has to keep most names for that, and to add no literal or operator.
    fn expects_the_same_as(&self, new: &Self) -> bool {
        let keys = |claim: &Self, is_actual: bool, fits: fn(&Token) -> bool| -> Vec<u64> {
            let part = claim.tokens().filter(|at| claim.assertion.actual.contains(at) == is_actual);
            part.map(|at| &claim.code.tokens[at]).filter(|it| fits(it)).map(Token::key).collect()
        };
        let is_name = |it: &Token| it.class == Class::Name && it.context == Context::Code;
        let is_value = |it: &Token| it.class == Class::Logic || it.context == Context::String;
        let old_names = keys(self, true, is_name);
        let new_names: HashSet<_> = keys(new, true, is_name).into_iter().collect();
        let kept_names = old_names.iter().filter(|name| new_names.contains(name)).count();
        let mut old_values = keys(self, true, is_value).into_iter();
        keys(self, false, |_| true) == keys(new, false, |_| true)
            && 2 * kept_names > old_names.len()
            && keys(new, true, is_value).iter().all(|value| old_values.any(|old| old == *value))
    }

    /// The tokens that matter. Formatters change commas, quotes and a snapshot's indentation.
    fn tokens(&self) -> impl Iterator<Item = usize> {
        self.assertion.claim.clone().filter(|&at| {
            let token = &self.code.tokens[at];
            match token.context {
                Context::Code => token.class != Class::Comma,
                Context::Comment => false,
                Context::String => {
                    let is_indentation = token.class == Class::Space && token.start == 0;
                    !is_indentation && !matches!(self.code.version.text_of(token), "'" | "\"")
                }
            }
        })
    }

    fn keys(&self) -> Vec<u64> {
        self.tokens().map(|at| self.code.tokens[at].key()).collect()
    }

    fn hash(&self) -> u64 {
        self.keys().into_iter().fold(0, mix)
    }

    fn hash_without(&self, renamed: &Renamed) -> u64 {
        let file = self.file();
        let side = self.code.version.side;
        let kept = self.tokens().filter(|&at| !renamed.contains(&(file, side, at)));
        kept.map(|at| self.code.tokens[at].key()).fold(0, mix)
    }

    /// Its own hash, and that of the clause above it.
    fn hash_in_context(&self) -> (u64, u64) {
        let above = self.code.clause_of(self.assertion.tokens.start).saturating_sub(1);
        (self.hash(), self.code.version.source.clauses[above].hash)
    }

    fn file(&self) -> usize {
        self.code.version.file
    }

    fn lines(&self) -> Range<usize> {
        self.code.lines(&self.assertion.tokens)
    }

    fn first_changed_line(&self) -> usize {
        let changed = self.lines().find(|&line| self.code.version.has_change_in(line..line + 1));
        changed.unwrap_or(self.lines().start)
    }

    fn hunk(&self, files: &[ChangedFile]) -> (usize, Option<usize>) {
        let side = self.code.version.side;
        (self.file(), files[self.file()].hunk_at(side, self.first_changed_line()))
    }

    fn source(&self) -> String {
        self.code.source(&self.assertion.tokens)
    }
}
