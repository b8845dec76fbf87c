//! Finding the marks that skip a test or silence a check, such as `#[ignore]` or `# noqa`.

use std::{ops::Range, sync::OnceLock};

use regex::bytes::Regex;

use super::code::Code;
use crate::{
    reading::tokens::{Context, Language, Token},
    text::lossy,
};

/// What a mark does.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Effect {
    Silences,
    Skips,
    /// It skips under a condition, as on one system. A call in a test's body is taken to have one.
    MaySkip,
    /// `#[cfg]`, which is such a condition only above a test, or at the top of a file of tests.
    MayLeaveOut,
    ExpectsFailure,
    ExpectsPanic,
    RunsAlone,
}

pub(super) struct Mark {
    pub effect: Effect,
    pub lines: Range<usize>,
    pub text: String,
    /// The words before its rules, such as `allow`.
    pub directive: String,
    /// The lints that it names, or the words of its condition. With none, it applies to all.
    pub rules: Vec<String>,
}

impl Mark {
    /// Whether it keeps tests from running in some cases.
    pub fn is_condition(&self) -> bool {
        matches!(self.effect, Effect::MaySkip | Effect::MayLeaveOut)
    }
}

/// Where a pattern counts, what it means, and the pattern. A group in that captures the rules.
type Pattern = (Language, Context, Effect, &'static str);

/// The pattern for an option of a JavaScript test, as in `test("adds", { skip: true }, …)`. It starts
/// at the call, since any other object in a test may have a key of the same name.
macro_rules! test_option {
    ($option:literal) => {
        concat!(
            r#"\b(?:it|test|describe|suite|step)(?: \.\w+ (?:\([^()]*\))? )*\(
            (?: "(?:[^"\\\n]|\\.)*" | '(?:[^'\\\n]|\\.)*' | `[^`]*` | \([^(){}]*\)\s*, | [^{}()"'`] )*
            \{ (?: [^{}] | \{[^{}]*\} )*? \b"#,
            $option
        )
    };
}

/// JavaScript stands for TypeScript too.
#[rustfmt::skip]
const PATTERNS: [Pattern; 31] = {
    use {Context::{Code, Comment}, Effect::*, Language::*};
    [
        (Rust, Code, Silences, r#"\#!?\[(?:cfg_attr\([^\]]*,\s*)?
            (?: (?:allow|expect)\(([^)"]*)[^\]]* | coverage\(off\)\)? | cfg\(not\(tarpaulin\w*\)\) )\]"#),
        (Rust, Comment, Silences, r"//\s*(?:LCOV|GRCOV)_EXCL_(?:LINE|START)"),
        (Rust, Code, Skips, r"\#\[ignore\b | \#!?\[cfg\((?:any\(\)|false|FALSE)\)\]"),
        (Rust, Code, MaySkip, r"\#\[cfg_attr\(([^\]]*),\s*ignore\b"),
        (Rust, Code, MayLeaveOut, r"\#!?\[cfg\(([^\]]*)\)\]"),
        (Rust, Code, ExpectsPanic, r"\#\[should_panic\b"),

        (Python, Comment, Silences, r"\#\x20*(?:
            (?:(?:ruff|flake8):\x20*)?(?i:noqa)\b(?::\x20?(\w+(?:,\x20?\w+)*))?
            | (?:type|pyright|ty):\x20*ignore\b(?:\[([^\]\n]*)\])?
            | pylint:\x20*(?:skip-file|disable[\w-]*=\x20?([\w-]+(?:,\x20?[\w-]+)*))
            | mypy:\x20*(?:ignore-errors|disable-error-code|allow-[\w-]+)
            | pragma:\x20*no\x20?(?:cover|branch) | nosec\b )"),
        (Python, Code, Silences, r"@(?:typing\.)?no_type_check\b"),
        (Python, Code, Skips, r"\bmark\.skip\b | @(?:unittest\.)?skip\b | \b__test__\s*=\s*False"),
        (Python, Code, MaySkip, r#"(?:\bmark\.skipif | @(?:unittest\.)?skip(?:If|Unless))\(([^"')]*)
            | \bpytest\.(?:skip|importorskip|xfail)\( | \bself\.skipTest\( | \braise\s[\w.]*SkipTest"#),
        (Python, Code, ExpectsFailure, r"\bmark\.xfail\b | @(?:unittest\.)?expectedFailure\b"),

        (JavaScript, Comment, Silences, r"/[/*]+\s*(?:
            (?:(?:es|ox)lint-disable|biome-ignore|deno-lint-ignore)[\w-]*
                (?:\x20(@?\w[\w/-]*(?:,\x20?@?\w[\w/-]*)*))?
            | @ts-(?:ignore|nocheck|expect-error) | (?:istanbul|c8|v8)\x20ignore(?:\x20(?:next|start|if|else|file))
            | node:coverage\x20(?:disable|ignore) | NOSONAR )"),
        (JavaScript, Code, Skips, r"\b(?:it|test|describe|suite|context)(?:\.\w+)*\.(?:skip|fixme|ignore)\b
            | \bx(?:it|test|describe)[(.]"),
        (JavaScript, Code, Skips, test_option!(r#"(?:skip:\s*["']|(?:skip|ignore):\s*true)"#)),
        (JavaScript, Code, MaySkip, r#"\b(?:it|test|describe|suite)(?:\.\w+)*\.(?:todo\b|(?:skipIf|runIf)\(([^"')]*))
            | \b(?:this|t|ctx)\.skip\("#),
        (JavaScript, Code, ExpectsFailure, r"\b(?:it|test)(?:\.\w+)*\.fail(?:s|ing)?\b"),
        (JavaScript, Code, RunsAlone, r#"\b(?:it|test|describe|suite|context)(?:\.\w+)*\.only\b
            | \bf(?:it|describe)\(\s*["'`]"#),
        (JavaScript, Code, RunsAlone, test_option!(r"only:\s*true")),

        (Go, Comment, Silences, r"//\x20?(?:nolint\b(?::([\w,-]+))? | lint:(?:file-)?ignore\x20([\w,]+) | \#nosec\b)"),
        (Go, Comment, Skips, r"//go:build\x20ignore\b"),
        // Any tag but `ignore`, which is above.
        (Go, Comment, MaySkip, r"//go:build\x20([^i\n].*|i[^g].*)"),
        (Go, Code, MaySkip, r"\b(?:t|tb|T\(\))\.Skip(?:f|Now)?\("),

        (Java, Code, Silences, r"@Suppress(?:FB)?Warnings\(([^)]*)\)"),
        (Java, Comment, Silences, r"/[/*]\s*(?:NOSONAR|NOPMD|CHECKSTYLE[:.]\x20?OFF|noinspection\x20(\w+))"),
        (Java, Code, Skips, r"@(?:[\w.]+\.)?(?:Disabled|Ignore)\b | @Test\([^)]*enabled\s*=\s*false"),
        (Java, Code, MaySkip, r"@(?:Disabled|Enabled)(?:On|If|For|In)\w*\(([^)]*) | \bassume(?:True|False|That)\("),
        (Java, Code, ExpectsPanic, r"@Test\([^)]*\bexpected\w*\s*="),

        (C, Code, Silences, r"\#\x20*pragma\x20+(?:(?:GCC|clang)\x20diagnostic\x20ignored|warning\x20?\(\x20?disable)([^\r\n]*)"),
        (C, Comment, Silences, r"/[/*]\s*(?:NOLINT(?:NEXTLINE|BEGIN)?\b(?:\(([^)\n]*)\))? | cppcheck-suppress\x20?(\w*)
            | (?:LCOV|GCOVR?)_EXCL_(?:BR_)?(?:LINE|START))"),
        (C, Code, Skips, r"\bIGNORE_TEST\( | \.disabled\s*=\s*true"),
        (C, Code, MaySkip, r"\b(?:TEST_IGNORE\w*|GTEST_SKIP|cr_skip_test)\( | \bskip\(\)"),
    ]
};

/// The marks of a file that have a changed line. Those about tests are left out unless `has_tests`.
pub(super) fn changed_marks(code: &Code, has_tests: bool) -> Vec<Mark> {
    static COMPILED: [OnceLock<Regex>; PATTERNS.len()] =
        [const { OnceLock::new() }; PATTERNS.len()];
    let own = if code.language.is_script() { Language::JavaScript } else { code.language };
    let mut marks = Vec::new();
    for ((language, context, effect, pattern), compiled) in PATTERNS.iter().zip(&COMPILED) {
        if *language == own && (has_tests || *effect == Effect::Silences) {
            let compile = || Regex::new(&format!("(?x-u){pattern}")).expect("the pattern is valid");
            marks.extend(matches(code, compiled.get_or_init(compile), *context, *effect));
        }
    }
    marks
}

fn matches(code: &Code, pattern: &Regex, context: Context, effect: Effect) -> Vec<Mark> {
    let text = code.version.text;
    let bytes = text.as_str().as_bytes();
    let mut marks = Vec::new();
    for groups in pattern.captures_iter(bytes) {
        let whole = groups.get_match().range();
        let (line, column) = text.place_of(whole.start);
        let lines = line..text.place_of(whole.end - 1).0 + 1;
        if !code.version.has_change_in(lines.clone()) || !is_in(code, line, column, context) {
            continue;
        }
        let rules =
            groups.iter().skip(1).flatten().next().map_or(whole.end..whole.end, |it| it.range());
        let spell = |range: Range<usize>| lossy(&bytes[range]).into_owned();
        let is_in_rule = |letter: char| letter.is_alphanumeric() || "_-:/@.!<>".contains(letter);
        let names = spell(rules.clone());
        let names = names.split(|letter| !is_in_rule(letter));
        marks.push(Mark {
            effect,
            lines,
            directive: spell(whole.start..rules.start)
                .replace(|it: char| !it.is_alphanumeric() && it != '!', ""),
            rules: names
                .filter(|name| !matches!(*name, "" | "all" | "any" | "reason"))
                .map(str::to_owned)
                .collect(),
            text: spell(whole),
        });
    }
    marks
}

/// Whether the token at a place has this context. In a file that was not parsed, any may have.
fn is_in(code: &Code, line: usize, column: usize, context: Context) -> bool {
    let is_before = |token: &Token| (token.line as usize, token.end as usize) <= (line, column);
    code.tokens.is_empty() || code.is_in(code.tokens.partition_point(is_before), context)
}
