//! Finding the assertions of a file, as the usual frameworks of each language write them.

use std::ops::Range;

use super::code::Code;
use crate::reading::tokens::{Class, Context, Language};

#[rustfmt::skip]
const PYTEST_CHECKS: [&str; 7] = [
    "raises", "warns", "deprecated_call", "fnmatch_lines", "no_fnmatch_line", "re_match_lines",
    "no_re_match_line",
];
/// The methods of `t` in AVA and tap.
#[rustfmt::skip]
const AVA_CHECKS: [&str; 14] = [
    "deepEqual", "equal", "false", "falsy", "is", "like", "not", "notOk", "ok", "same", "throws",
    "throwsAsync", "true", "truthy",
];
/// The methods of a testify suite. `Error` is left out, since loggers have it too.
#[rustfmt::skip]
const TESTIFY_CHECKS: [&str; 22] = [
    "Assert", "Contains", "ElementsMatch", "Empty", "Equal", "EqualError", "EqualValues", "ErrorAs",
    "ErrorContains", "ErrorIs", "False", "JSONEq", "Len", "Nil", "NoError", "NotContains",
    "NotEmpty", "NotEqual", "NotNil", "Require", "True", "Zero",
];
const GO_FAILURES: [&str; 6] = ["Error", "Errorf", "Fail", "FailNow", "Fatal", "Fatalf"];

/// A check that a test makes, or a value that is named as the expected one.
pub(super) struct Assertion {
    pub tokens: Range<usize>,
    /// Those of them that say what is expected. A message for the case of failure does not.
    pub claim: Range<usize>,
    /// Those that compute the value which is checked, as `f()` in `expect(f()).toBe(3)`. It is empty
    /// where that cannot be told from what is expected.
    pub actual: Range<usize>,
}

/// The assertions in order, also those outside of tests. None lies inside another.
pub(super) fn assertions(code: &Code) -> Vec<Assertion> {
    let mut found: Vec<Assertion> = Vec::new();
    let mut at = 0;
    while at < code.tokens.len() {
        let tokens = if is_go_failure(code, at) {
            go_condition(code, at).unwrap_or(at - 2..at + 1)
        } else if is_check(code, at) || names_expected_value(code, at) {
            start_of_chain(code, at)..end_of_expression(code, at)
        } else {
            at += 1;
            continue;
        };
        found.truncate(found.partition_point(|earlier| earlier.tokens.end <= tokens.start));
        let end_of_claim = end_of_rust_claim(code, at).or_else(|| end_of_pytest_claim(code, at));
        let claim = tokens.start..end_of_claim.unwrap_or(tokens.end);
        let actual = actual_value(code, at, &claim).unwrap_or_default();
        at = tokens.end.max(at + 1);
        found.push(Assertion { tokens, claim, actual });
    }
    found
}

fn is_check(code: &Code, at: usize) -> bool {
    let word = code.text(at);
    let is_declared = matches!(code.text_before(at), "def" | "fn" | "func" | "function");
    if is_declared || !word.starts_with(char::is_alphabetic) {
        return false;
    }
    let is_called = matches!(code.text(at + 1), "(" | "!" | "." | "<");
    let is_method = code.text_before(at) == ".";
    let is_keyword = matches!(code.language, Language::Python | Language::Java) && !is_method;
    let has_assert =
        word.starts_with("assert") || word.contains("_assert") || word.contains("ASSERT");
    // `assertion` and `asserter` are nouns.
    if has_assert && !word.contains("assertion") && !word.contains("asserter") {
        return is_called || word == "assert" && is_keyword;
    }
    is_called
        && match code.language {
            Language::Rust => word == "expect" && code.text(at + 1) == "!",
            Language::Python => PYTEST_CHECKS.contains(&word),
            Language::Go => {
                // As a part of an expression, `a.Equal(b)` only compares.
                let is_statement = is_method && code.clause_around(at).start + 2 == at;
                matches!(word, "require" | "Expect")
                    || is_statement && TESTIFY_CHECKS.contains(&word)
            }
            Language::Java => matches!(word, "fail" | "verify") && !is_method,
            Language::C => word.starts_with("EXPECT_") || word.starts_with("cr_expect"),
            Language::JavaScript | Language::TypeScript | Language::Tsx => {
                matches!(word, "expect" | "expectType" | "expectTypeOf" | "should")
                    || is_method && code.text_before(at - 1) == "t" && AVA_CHECKS.contains(&word)
            }
        }
}

/// As in `expected = 3`, or `want: 3` in a table of cases.
fn names_expected_value(code: &Code, at: usize) -> bool {
    let word = code.text(at);
    (word.starts_with("want") || word.starts_with("expect"))
        && matches!(code.text(at + 1), "=" | ":=" | ":")
}

fn is_go_failure(code: &Code, at: usize) -> bool {
    code.language == Language::Go
        && code.text_before(at) == "."
        && matches!(code.text_before(at - 1), "t" | "tb")
        && GO_FAILURES.contains(&code.text(at))
}

/// Go asserts with `if got != 3 { t.Error(…) }`. This is the condition around the failure at `at`.
fn go_condition(code: &Code, at: usize) -> Option<Range<usize>> {
    const FURTHEST_LOOK: usize = 20;
    let clauses = &code.version.source.clauses;
    let own = code.clause_of(at);
    let mut above = clauses[..own].iter().rev().take(FURTHEST_LOOK);
    let header = above.find(|it| it.depth < clauses[own].depth)?.tokens.clone();
    let start = header.clone().rfind(|&at| matches!(code.text(at), "if" | ";"))? + 1;
    Some(start..header.end - 1).filter(|condition| !condition.is_empty())
}

/// The start of `result.stdout.check`, from its last name.
fn start_of_chain(code: &Code, mut at: usize) -> usize {
    while at >= 2 && code.text(at - 1) == "." && code.tokens[at - 2].is_word() {
        at -= 2;
    }
    at
}

/// The end of the statement, the argument or the entry that goes on from `start`.
fn end_of_expression(code: &Code, start: usize) -> usize {
    let mut last = start;
    for at in code.siblings(start).skip(1) {
        let text = code.text(at);
        let opens_block = text == "{" && code.tokens[at].class == Class::Logic;
        // Each line of a string is a clause.
        let is_in_string = code.is_in(last, Context::String) && code.is_in(at, Context::String);
        let starts_clause = code.clause_of(at) != code.clause_of(last) && !is_in_string;
        let is_last = code.clause_around(at).end == at + 1 || code.is_in(at + 1, Context::Comment);
        let ends_with_item =
            code.language == Language::Python && (text == "as" || text == ":" && is_last);
        if matches!(text, "," | ";") || opens_block || starts_clause || ends_with_item {
            break;
        }
        last = code.close_of(at);
    }
    last + 1
}

/// The tokens that compute the value which the check at `at` looks at.
fn actual_value(code: &Code, at: usize, claim: &Range<usize>) -> Option<Range<usize>> {
    let find = |start, sign| {
        code.siblings(start).take_while(|at| *at < claim.end).find(|&at| code.text(at) == sign)
    };
    // People write `a == b` in either order. It is clear only if `b` is a literal or a constant.
    let before_constant = |start: usize, sign: usize| {
        let text = code.text_after(sign);
        (text == "vec" || !text.starts_with(char::is_lowercase)).then_some(start..sign)
    };
    // In `f().is_ok() == true`, what is expected is in the name.
    if claim.clone().any(|at| matches!(code.text(at), "true" | "false" | "True" | "False")) {
        return None;
    }
    match (code.language, code.text(at), code.text(at + 1)) {
        (Language::Python, "assert", _) => before_constant(at + 1, find(at + 1, "==")?),
        (_, "assertEqual", "(") => before_constant(at + 2, find(at + 2, ",")?),
        (_, "expect" | "assertThat", "(") => Some(at + 2..code.close_of(at + 1)),
        (Language::Java, "assertThrows", "(") => Some(find(at + 2, ",")?..code.close_of(at + 1)),
        (Language::Rust, name, "!") if name.starts_with("assert_") => match find(at + 3, ",") {
            Some(comma) => before_constant(at + 3, comma),
            None => Some(at + 3..code.close_of(at + 2)),
        },
        _ => None,
    }
}

/// Where the message starts in one of Rust's own macros, or would start.
fn end_of_rust_claim(code: &Code, at: usize) -> Option<usize> {
    let arguments = match [code.text(at), code.text(at + 1), code.text(at + 2)] {
        ["assert", "!", "("] => 1,
        ["assert_eq" | "assert_ne", "!", "("] => 2,
        _ => return None,
    };
    // The comma in `f::<A, B>()` parts no arguments, but no string follows it.
    let commas = code.siblings(at + 3).filter(|&at| code.text(at) == ",");
    let mut later_commas = commas.skip(arguments - 1);
    let before_message = later_commas.find(|&comma| code.is_in(code.next(comma), Context::String));
    Some(before_message.unwrap_or(code.close_of(at + 2)))
}

/// In `raises(Error, function, argument)`, only the first is expected, and the rest is what runs.
fn end_of_pytest_claim(code: &Code, at: usize) -> Option<usize> {
    let start = match [code.text(at), code.text(at + 1)] {
        ["raises" | "warns", "("] => code.siblings(at + 2).find(|&at| code.text(at) == ","),
        ["deprecated_call", "("] => Some(at + 1),
        _ => return None,
    };
    let is_named = |before: usize| code.text_after(code.next(before)) == "=";
    let before_function = start.filter(|&before| !is_named(before));
    Some(before_function.map_or(code.close_of(at + 1), |before| before + 1))
}
