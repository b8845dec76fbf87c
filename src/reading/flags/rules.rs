//! `rules_changed`: an edit to what runs or judges the work.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexSet};

use super::{
    flag::FlagKind,
    found::{Found, flag_on},
};
use crate::{diff::Text, model::Side, reading::file::ChangedFile};

/// Only so many of a line's headings count, and so many bytes of each. That limits its cost.
const MOST_HEADINGS: usize = 12;
const LONGEST_HEADING: usize = 200;

/// A kind of file that has rules.
struct RuleFile {
    /// What it has, as the subject of a sentence.
    subject: &'static str,
    /// A pattern for the end of its path, from the start of a name on.
    path: &'static str,
    /// If it has other things too, a pattern for the lines that are rules. It is tried on a line
    /// together with the headings above it, as [`rule_lines`] gives them.
    part: Option<&'static str>,
}

const fn whole(subject: &'static str, path: &'static str) -> RuleFile {
    RuleFile { subject, path, part: None }
}

const fn part(path: &'static str, part: &'static str) -> RuleFile {
    RuleFile { subject: "The settings of tests or linters", path, part: Some(part) }
}

/// The first that fits a path counts.
const RULE_FILES: [RuleFile; 15] = [
    whole("The rules of review", r"\.suikou/.+|CODEOWNERS"),
    whole(
        "The steps of CI",
        r"\.github/(workflows|actions)/.+ | \.(gitea|forgejo)/workflows/.+
        | \.(ci|circleci|buildkite|woodpecker)/.+ | Jenkinsfile
        | (\.gitlab-ci|\.travis|\.cirrus|\.drone|\.woodpecker|\.?appveyor|azure-pipelines
           |bitbucket-pipelines)\.ya?ml",
    ),
    whole(
        "Git's hooks",
        r"\.(husky|githooks)/.+ | \.pre-commit-config\.ya?ml | \.?lefthook\.\w+ | \.lintstagedrc[.\w]*",
    ),
    whole(
        "An agent's instructions or permissions",
        r"(AGENTS|CLAUDE|GEMINI)(\.\w+)?\.md | \.(agents|claude|codex|cursor|gemini|windsurf)/.+
        | \.(cursor|windsurf|cline)rules(/.+)? | \.mcp\.json | \.vscode/mcp\.json | opencode\.jsonc?
        | \.github/(copilot-instructions\.md|(instructions|hooks)/.+)",
    ),
    whole(
        "The settings of tests",
        r"\.?pytest\.(ini|toml) | tox\.(ini|toml) | noxfile\.py | \.coveragerc | \.?codecov\.ya?ml
        | (jest|vitest|playwright|cypress|karma)(\.[\w-]+)*\.(config|conf|workspace)\.\w+
        | \.(mocha|nyc|c8)rc[.\w]* | nextest\.toml | \.?tarpaulin\.toml
        | junit-platform\.properties | testng\.xml | \.rspec | scripts/(test|lint|check)(\.\w+)?",
    ),
    whole(
        "The settings of a linter or a type checker",
        r"\.?(clippy|ruff)\.toml | deny\.toml | \.flake8 | \.?pylintrc | \.?mypy\.ini
        | pyrightconfig\.json | \.eslint(rc[.\w]*|ignore) | eslint\.config\.\w+ | \.?biome\.jsonc?
        | \.oxlintrc\.json | \.golangci\.\w+ | staticcheck\.conf | \.clang-tidy | \.rubocop\w*\.yml
        | (checkstyle|spotbugs|pmd)[\w-]*\.xml",
    ),
    part(
        r"pyproject\.toml|setup\.cfg",
        r"^\[(tool[.:])?(pytest|coverage|tox|ruff|flake8|pylint|mypy|pyright|ty|bandit)\b
        | ^\[\[tool\.mypy",
    ),
    part(r"Cargo\.toml", r"^\[(workspace\.)?lints[.\]] | \n(test|doctest|autotests)\s*=\s*false"),
    part(r"\.cargo/config(\.toml)?", r"\n(rustflags|runner)\b | ^\[alias\]"),
    part(
        r"package\.json",
        r#"^\{\n"scripts".*\n"(pre|post)?(test|lint|check|type-?check|coverage)
        | ^\{\n"(jest|mocha|ava|nyc|c8|eslintConfig|husky|lint-staged|simple-git-hooks)""#,
    ),
    part(
        r"tsconfig[.\w-]*\.json",
        r#"\n"(strict\w*|no(Implicit|Un|Fallthrough|Check)\w*|checkJs|skipLibCheck|exclude)""#,
    ),
    part(r"vite\.config\.\w+", r"\ntest\s*:"),
    part(
        r"conftest\.py",
        r"^collect_ignore | ^def\spytest_(ignore_collect|collection_modifyitems|runtest_\w+|sessionfinish)",
    ),
    part(r"(GNUm|M|m)akefile|\.?[Jj]ustfile", r"^(test|lint|check|coverage)[\w\x20-]*:([^=]|$)"),
    part(
        r"pom\.xml|build\.gradle(\.kts)?",
        r"<(skipTests|maven\.test\.\w+|testFailureIgnore|failOnWarning|failOnViolation)\b
        | ^(tasks\.)?(test|checkstyle|spotbugs|pmd|jacoco\w*)\s*\{ | ^tasks\.\w+[(<].?[Tt]est\b",
    ),
];

static PATHS: LazyLock<RegexSet> = LazyLock::new(|| {
    // Without Unicode, they take far less time to compile.
    let patterns = RULE_FILES.iter().map(|file| format!("(?x-u)(^|/)({})$", file.path));
    RegexSet::new(patterns).expect("the patterns are valid")
});

/// One flag for a file whose rules differ. `index` is that of the file in the change.
pub(super) fn changed(index: usize, file: &ChangedFile) -> Option<Found> {
    let kind_of = |path: &str| PATHS.matches(path.as_bytes()).iter().next();
    let rules = &RULE_FILES[kind_of(&file.new_path).or_else(|| kind_of(&file.old_path))?];
    let part = rules.part.map(|part| Regex::new(&format!("(?x-u){part}")).expect("it is valid"));
    // In an agent's instructions, `#` starts a heading.
    let has_comments = [".yml", ".yaml", ".toml", ".ini", ".cfg"]
        .iter()
        .any(|ending| file.new_path.ends_with(ending));
    let old = rule_lines(&file.old, part.as_ref(), has_comments);
    let new = rule_lines(&file.new, part.as_ref(), has_comments);

    let is_same = old.iter().map(|(_, text)| text).eq(new.iter().map(|(_, text)| text));
    // A hook that loses its mode no longer runs, and nor does a workflow that is moved away.
    let differs_otherwise = file.hunks.is_empty() || file.old_path != file.new_path;
    if is_same && !(differs_otherwise && part.is_none()) {
        return None;
    }

    let message = format!("{} are changed.", rules.subject);
    let code: String = new.iter().flat_map(|(_, text)| [*text, "\n"]).collect();
    let flag = flag_on(file, FlagKind::RulesChanged, message, &code);
    let mut lines = Vec::new();
    for (side, rules) in [(Side::New, new), (Side::Old, old)] {
        let edited = rules.into_iter().filter(|(line, _)| file.hunk_at(side, *line).is_some());
        lines.extend(edited.map(|(line, _)| (index, side, line..line + 1)));
    }
    let flag = match lines.first() {
        Some((_, side, first)) => flag.at(*side, first.start),
        None => flag,
    };
    Some(Found { flag, lines })
}

/// The number and the text of each line that is a rule.
///
/// `part` is tried on the line's headings and then the line itself, each trimmed and on a line of
/// its own. The headings are the `[section]` that it is in, and the lines that it is indented under.
fn rule_lines<'a>(
    text: &'a Text,
    part: Option<&Regex>,
    has_comments: bool,
) -> Vec<(usize, &'a str)> {
    let mut headings: Vec<(usize, &str)> = Vec::new();
    let mut rules = Vec::new();
    for (number, line) in text.lines().enumerate() {
        let content = line.trim();
        if content.is_empty() || has_comments && content.starts_with('#') {
            continue;
        }
        let Some(part) = part else {
            rules.push((number, line));
            continue;
        };
        let level =
            if line.starts_with('[') { 0 } else { 1 + line.len() - line.trim_start().len() };
        headings.retain(|(above, _)| *above < level);
        headings.truncate(MOST_HEADINGS);
        headings.push((level, &content[..content.floor_char_boundary(LONGEST_HEADING)]));
        let with_headings = Vec::from_iter(headings.iter().map(|(_, text)| *text)).join("\n");
        if part.is_match(with_headings.as_bytes()) {
            // In JSON, a line gains a comma when another is added below it.
            rules.push((number, content.trim_end_matches(',')));
        }
    }
    rules
}
