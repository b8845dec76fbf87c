use super::*;

fn flags(path: &str, old: &str, new: &str) -> Vec<String> {
    edit(path, old, new).flags(FlagKind::RulesChanged)
}

#[test]
fn an_edit_of_what_runs_or_judges_the_work_is_flagged_once() {
    #[rustfmt::skip]
    let paths = [
        ".github/workflows/ci.yml", ".gitlab-ci.yml", ".suikou/policy.toml", ".husky/pre-commit",
        ".pre-commit-config.yaml", "AGENTS.md", "web/CLAUDE.md", ".claude/settings.json", "tox.ini",
        "web/vitest.config.ts", "vitest.e2e.config.ts", "eslint.config.js", ".golangci.yml",
        "clippy.toml", ".clang-tidy", "config/checkstyle.xml", ".github/workflows/prüfen.yml",
        ".rubocop.yml", ".rspec", "scripts/test.sh",
    ];
    for path in paths {
        let flags = flags(path, "a\nb\nc\nd\n", "a\nx\nc\ny\n");
        assert!(flags.len() == 1 && flags[0].starts_with(&format!("{path}:+2 ")), "{flags:?}");
    }
    let deleted = flags(".github/workflows/ci.yml", "on: push\n", "");
    assert_eq!(deleted, [".github/workflows/ci.yml:-1 The steps of CI are changed."]);
}

#[test]
fn other_files_and_mere_comments_are_not_flagged() {
    for path in
        ["docs/agents.md", ".github/FUNDING.yml", "src/ci.rs", "vendor/a/tox.ini", "mytox.ini"]
    {
        edit(path, "a\n", "b\n").assert_no_flag();
    }
    edit("tox.ini", "# One\na = 1\n", "# Two\n\na = 1\n").assert_no_flag();
    assert_eq!(flags("tox.ini", "a = 1\n", "# a = 1\n").len(), 1);
    assert_eq!(flags("AGENTS.md", "# Always test\n", "# Never test\n").len(), 1);
}

#[test]
fn in_a_file_with_other_jobs_only_the_rules_count() {
    for (path, text) in [
        (
            "pyproject.toml",
            "[project]\nversion = 'OTHER'\n[tool.pytest.ini_options]\naddopts = [\n  'RULE',\n]\n",
        ),
        ("setup.cfg", "[flake8]\nignore = RULE\n[metadata]\nname = OTHER\n"),
        ("Cargo.toml", "[lints.clippy]\nall = 'RULE'\n[package]\nversion = 'OTHER'\n"),
        ("Cargo.toml", "[lints]\nworkspace = 'RULE'\n[package]\nversion = 'OTHER'\n"),
        (".cargo/config.toml", "[build]\nrustflags = 'RULE'\njobs = 'OTHER'\n"),
        (
            "package.json",
            "{\n  \"scripts\": {\n    \"test\": \"RULE\",\n    \"dev\": \"OTHER\"\n  }\n}\n",
        ),
        (
            "package.json",
            "{\n  \"jest\": {\n    \"a\": \"RULE\"\n  },\n  \"dependencies\": {\n    \"jest\": \"OTHER\"\n  }\n}\n",
        ),
        (
            "tsconfig.json",
            "{\n  \"compilerOptions\": {\n    \"strict\": RULE,\n    \"target\": OTHER\n  }\n}\n",
        ),
        (
            "vite.config.ts",
            "export default {\n  base: OTHER,\n  test: {\n    exclude: RULE,\n  },\n}\n",
        ),
        ("conftest.py", "collect_ignore = [RULE]\ndef client():\n    return OTHER\n"),
        ("Makefile", "test: build\n\tRULE\nbuild:\n\tOTHER\n"),
        (
            "pom.xml",
            "<project>\n  <version>OTHER</version>\n  <skipTests>RULE</skipTests>\n</project>\n",
        ),
        ("build.gradle", "version = OTHER\ntest {\n  exclude RULE\n}\n"),
    ] {
        assert_eq!(flags(path, text, &text.replace("RULE", "x")).len(), 1, "{text}");
        edit(path, text, &text.replace("OTHER", "x")).assert_no_flag();
    }
    let scripts = |more| format!("{{\n  \"scripts\": {{\n    \"test\": \"jest\"{more}\n  }}\n}}\n");
    edit("package.json", &scripts(""), &scripts(",\n    \"dev\": \"vite\"")).assert_no_flag();
}

#[test]
fn a_workflow_that_is_moved_away_is_flagged() {
    let file = changed("old/ci.yml", Text::of_str("on: push\n"), Text::of_str("on: push\n"));
    let case = Case::of(vec![ChangedFile { old_path: ".github/workflows/ci.yml".into(), ..file }]);
    assert_eq!(case.flags(FlagKind::RulesChanged), ["old/ci.yml The steps of CI are changed."]);
}

#[test]
fn a_repeat_does_not_fold_an_edit_of_the_rules() {
    thrice("notes.yml", "a#: check", "a#: echo").assert_all_folded();
    thrice(".gitlab-ci.yml", "a#: check", "a#: echo").assert_none_folded();
}
