//! `test_removed`, for Python tests that are now in a class which pytest passes over.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
};

use super::{
    code::Code,
    flag::FlagKind,
    found::{Found, flag_on},
    suite::{Suite, Test, TestedCode},
};
use crate::{
    model::Side,
    reading::{file::ChangedFile, tokens::Language},
};

/// A top-level class that inherits from nothing, and whose name does not start with `Test`.
struct PlainClass<'a> {
    name: &'a str,
    line: usize,
    tokens: Range<usize>,
}

/// The plain classes of each file, in order, by the file's index.
type PlainClasses<'a> = HashMap<usize, Vec<PlainClass<'a>>>;

/// A flag for each plain class with a test that was in no such class before.
pub(super) fn uncollected(
    changed: &[ChangedFile],
    suite: &Suite,
    old: &[TestedCode],
    new: &[TestedCode],
) -> Vec<Found> {
    let old_classes = plain_classes(old);
    let new_classes = plain_classes(new);
    let mut classes = BTreeMap::new();
    for (before, now) in &suite.kept {
        if let Some(class) = class_of(now, &new_classes)
            && class_of(before, &old_classes).is_none()
        {
            classes.insert((now.file_index(), class.line), class.name);
        }
    }
    if classes.is_empty() {
        return Vec::new();
    }

    let mut mentions: HashMap<&str, usize> = HashMap::new();
    for code in python_tests(new) {
        for at in 0..code.tokens.len() {
            *mentions.entry(code.text(at)).or_default() += 1;
        }
    }
    // One that is named again is taken to be a mixin, whose tests run in the classes that inherit it.
    classes.retain(|_, name| mentions[name] == 1);
    let flag = |((index, line), name): ((usize, usize), &str)| {
        let message = format!("The tests of `{name}` may not run under this name.");
        let flag = flag_on(&changed[index], FlagKind::TestRemoved, message, name);
        Found::at(flag, index, Side::New, line)
    };
    classes.into_iter().map(flag).collect()
}

fn python_tests<'a>(files: &'a [TestedCode<'a>]) -> impl Iterator<Item = &'a Code<'a>> {
    let about_tests = files.iter().filter(|file| file.is_about_tests());
    about_tests.map(|file| &file.code).filter(|code| code.language == Language::Python)
}

fn plain_classes<'a>(files: &'a [TestedCode<'a>]) -> PlainClasses<'a> {
    python_tests(files).map(|code| (code.version.file, plain_classes_in(code))).collect()
}

fn plain_classes_in<'a>(code: &Code<'a>) -> Vec<PlainClass<'a>> {
    let source = &code.version.source;
    let mut classes = Vec::new();
    for definition in &source.definitions {
        let at = source.clauses[definition.header].tokens.start;
        let name = code.text(at + 1);
        let is_top_level_class = code.text(at) == "class" && code.tokens[at].start == 0;
        if is_top_level_class && code.text(at + 2) == ":" && !name.starts_with("Test") {
            let end = source.clauses[definition.clauses.end - 1].tokens.end;
            classes.push(PlainClass { name, line: code.line(at), tokens: at..end });
        }
    }
    classes
}

fn class_of<'a>(test: &Test, classes: &'a PlainClasses) -> Option<&'a PlainClass<'a>> {
    let in_file = classes.get(&test.file_index())?;
    let start = test.case.tokens.start;
    let class = in_file.get(in_file.partition_point(|class| class.tokens.end <= start))?;
    class.tokens.contains(&start).then_some(class)
}
