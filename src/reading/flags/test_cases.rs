//! Finding the tests of a file, as the usual frameworks of each language declare them.
//!
//! This goes by tokens and not by definitions, so it also finds the tests inside a Rust macro.

use std::ops::Range;

use super::code::Code;
use crate::reading::{
    is_test_path,
    tokens::{Context, Language},
};

const JAVA_ANNOTATIONS: [&str; 5] =
    ["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate"];
/// Those of GoogleTest, Unity, Criterion and Check.
const C_MACROS: [&str; 4] = ["TEST", "TEST_F", "Test", "START_TEST"];
/// What may follow `it.` or `test.` in a test. Other words declare a group, a hook or a step.
#[rustfmt::skip]
const SCRIPT_MODIFIERS: [&str; 15] = [
    "concurrent", "each", "fail", "failing", "fails", "fixme", "for", "ignore", "only", "runIf",
    "sequential", "serial", "skip", "skipIf", "todo",
];

pub(super) struct TestCase {
    pub name: String,
    /// The line that has its name.
    pub line: usize,
    /// All of it, with its attributes.
    pub tokens: Range<usize>,
    /// What follows its name and its parameters.
    pub body: Range<usize>,
}

/// The tests in order. One that lies inside another is a part of that.
pub(super) fn test_cases(code: &Code) -> Vec<TestCase> {
    let has_test_path = is_test_path(code.path);
    let test_at = |at| match code.language {
        Language::Rust => rust(code, at),
        Language::Java => java(code, at, has_test_path),
        Language::Python if has_test_path => python(code, at),
        Language::Go if code.path.ends_with("_test.go") => go(code, at),
        Language::C if has_test_path => c(code, at),
        language if language.is_script() => script(code, at, has_test_path),
        _ => None,
    };
    let mut tests = Vec::new();
    let mut at = 0;
    while at < code.tokens.len() {
        let test = test_at(at);
        at = test.as_ref().map_or(at + 1, |test| test.tokens.end);
        tests.extend(test);
    }
    tests
}

/// A function with an attribute such as `#[test]`, `#[tokio::test]` or `#[rstest]`.
fn rust(code: &Code, start: usize) -> Option<TestCase> {
    // No real test has more, and a file of nothing but attributes would take quadratic time.
    const MOST_ATTRIBUTES: usize = 200;
    let mut is_test = false;
    let mut at = start;
    for _ in 0..MOST_ATTRIBUTES {
        if code.text(at) != "#" || code.text(at + 1) != "[" {
            break;
        }
        let name = code.text(code.end_of_path(at + 2));
        is_test |= name.ends_with("test") || matches!(name, "test_case" | "quickcheck");
        at = code.next(code.close_of(at + 1));
    }
    if !is_test {
        return None;
    }
    let keyword = code.siblings(at).take(5).find(|&at| code.text(at) == "fn")?;
    function(code, start, code.next(keyword))
}

fn python(code: &Code, at: usize) -> Option<TestCase> {
    if code.text(at) != "def" || !code.text(at + 1).starts_with("test") {
        return None;
    }
    let source = &code.version.source;
    let header = code.clause_of(at);
    let index = source.definitions.binary_search_by_key(&header, |it| it.header).ok()?;
    let clauses = &source.definitions[index].clauses;
    let start = source.clauses[clauses.start].tokens.start;
    let end = source.clauses[clauses.end - 1].tokens.end;
    let is_fixture = (start..at).any(|at| code.text(at) == "fixture");
    (!is_fixture).then(|| TestCase {
        name: code.text(at + 1).to_owned(),
        line: code.line(at),
        tokens: start..end,
        body: source.clauses[header].tokens.end..end,
    })
}

/// A function, or a method of a testify suite.
fn go(code: &Code, at: usize) -> Option<TestCase> {
    if code.text(at) != "func" || code.tokens[at].start > 0 {
        return None;
    }
    let name = if code.text(at + 1) == "(" { code.close_of(at + 1) + 1 } else { at + 1 };
    let text = code.text(name);
    let is_test = ["Test", "Fuzz", "Example"].iter().any(|start| text.starts_with(start));
    if is_test && text != "TestMain" { function(code, at, name) } else { None }
}

/// A method with an annotation, or one that JUnit 3 knows by its name.
fn java(code: &Code, at: usize, has_test_path: bool) -> Option<TestCase> {
    let is_annotated =
        code.text(at) == "@" && JAVA_ANNOTATIONS.contains(&code.text(code.end_of_path(at + 1)));
    let is_named = has_test_path
        && [code.text_before(at), code.text(at)] == ["public", "void"]
        && code.text(at + 1).starts_with("test");
    if !is_annotated && !is_named {
        return None;
    }
    let mut header = code.siblings(at).take_while(|&at| !matches!(code.text(at), "{" | ";"));
    let name = header
        .find(|&at| code.text(at + 1) == "(" && !matches!(code.text_before(at), "@" | "."))?;
    function(code, code.clause_around(at).start, name)
}

fn c(code: &Code, at: usize) -> Option<TestCase> {
    let text = code.text(at);
    let is_macro = C_MACROS.contains(&text);
    let is_named = text.starts_with("test_") || text.ends_with("_test");
    if !is_macro && !is_named || code.text(at + 1) != "(" {
        return None;
    }
    let close = code.close_of(at + 1);
    if code.text_after(close) != "{" {
        return None;
    }
    let test = function(code, at, at)?;
    Some(if is_macro { TestCase { name: code.quote(&(at..close + 1)), ..test } } else { test })
}

/// The test that starts at `start`, has its name at `name`, and has its body in the next braces.
fn function(code: &Code, start: usize, name: usize) -> Option<TestCase> {
    let open = code.siblings(name).find(|&at| matches!(code.text(at), "{" | ";"))?;
    let end = code.close_of(open) + 1;
    (code.text(open) == "{").then(|| TestCase {
        name: code.text(name).to_owned(),
        line: code.line(name),
        tokens: start..end,
        body: open..end,
    })
}

/// A call such as `it("name", …)` or `test.each(table)("name", …)`.
fn script(code: &Code, start: usize, has_test_path: bool) -> Option<TestCase> {
    let is_method = code.text_before(start) == "." && code.text_before(start - 1) != "Deno";
    if !matches!(code.text(start), "it" | "test" | "specify" | "xit" | "xtest" | "fit") || is_method
    {
        return None;
    }
    let mut last_call = None;
    for at in code.siblings(start + 1) {
        match code.text(at) {
            "(" => last_call = Some(at),
            "." => {}
            word if SCRIPT_MODIFIERS.contains(&word) && code.text_before(at) == "." => {}
            // The table of `each` can be a template.
            "" | "${" if code.text_before(at) != ")" => {}
            _ => break,
        }
    }
    let open = last_call?;
    let (title, close) = (code.next(open), code.close_of(open));
    let comma = code.siblings(title).find(|&at| code.text(at) == ",").filter(|at| *at > title)?;
    let has_function = (comma..close).any(|at| matches!(code.text(at), "=>" | "function"));
    let has_string = code.is_in(title, Context::String);
    let is_test =
        if has_test_path { has_string || has_function } else { has_string && has_function };
    is_test.then(|| TestCase {
        name: code.quote(&(title..comma)).trim_matches(['"', '\'', '`']).to_owned(),
        line: code.line(title),
        tokens: start..close + 1,
        body: comma..close,
    })
}
