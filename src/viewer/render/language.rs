//! Which grammar colours a file or a fence.
//!
//! Each grammar lists a few extensions. For the rest, GitHub Linguist's list says which language a
//! name belongs to, as XML for `App.csproj` or Ruby for `Fastfile`.

use linguist::{
    DetectedLanguage, definitions::LANGUAGES, detect_language_by_extension,
    detect_language_by_filename,
};
use syntect::parsing::{Scope, SyntaxReference, SyntaxSet};

/// Names for which a grammar of another name does best. Linguist counts JSX as JavaScript, whose
/// grammar knows no tags, and `c_cpp` is its word for the languages that look like C++.
const STAND_INS: [(&str, &str); 4] =
    [("jsx", "tsx"), ("c_cpp", "cpp"), ("json5", "json"), ("shell", "sh")];

/// Chooses by the file's whole name, by the start of its name as in `Dockerfile.prod`, by its
/// extension, by an inner extension as in `a.toml.example`, and then by a `#!` line.
pub(super) fn of_file<'a>(
    syntaxes: &'a SyntaxSet,
    name: &str,
    first_line: &str,
) -> Option<&'a SyntaxReference> {
    // Linguist fails only for a name such as `..`, which is in no language.
    let by_name = |name: &str| {
        by_extension_in_grammar(syntaxes, name)
            .or_else(|| first_with_grammar(syntaxes, detect_language_by_filename(name).ok()?))
    };
    let by_extension = |name: &str| {
        by_extension_in_grammar(syntaxes, name.rsplit_once('.')?.1)
            .or_else(|| first_with_grammar(syntaxes, detect_language_by_extension(name).ok()?))
    };
    let (start, _) = name.split_once('.').unwrap_or_default();
    let is_like_makefile = start.starts_with(char::is_uppercase) && start.ends_with("file");
    by_name(name)
        .or_else(|| by_name(Some(start).filter(|_| is_like_makefile)?))
        .or_else(|| by_extension(name))
        .or_else(|| by_extension(name.rsplit_once('.')?.0))
        .or_else(|| by_interpreter(syntaxes, first_line))
}

/// `language` is the word after a fence's backticks, in lower case.
pub(super) fn of_fence<'a>(syntaxes: &'a SyntaxSet, language: &str) -> Option<&'a SyntaxReference> {
    let is_meant = |found: &DetectedLanguage| {
        found.name.eq_ignore_ascii_case(language)
            || found.definition.aliases.iter().flatten().any(|alias| alias == language)
    };
    by_word(syntaxes, language)
        .or_else(|| first_with_grammar(syntaxes, languages().filter(is_meant).collect()))
        .or_else(|| of_file(syntaxes, &format!("a.{language}"), ""))
}

fn by_interpreter<'a>(syntaxes: &'a SyntaxSet, first_line: &str) -> Option<&'a SyntaxReference> {
    let words = first_line.strip_prefix("#!")?.split_whitespace();
    let mut programs = words.filter_map(|word| word.rsplit('/').next());
    let program = programs.find(|word| *word != "env" && !word.starts_with('-'))?;
    let runs_it = |found: &DetectedLanguage| {
        found.definition.interpreters.iter().flatten().any(|name| name == program)
    };
    syntaxes
        .find_syntax_by_first_line(first_line)
        .or_else(|| first_with_grammar(syntaxes, languages().filter(runs_it).collect()))
}

fn languages() -> impl Iterator<Item = DetectedLanguage> {
    LANGUAGES.iter().map(|(name, definition)| DetectedLanguage { name, definition })
}

fn first_with_grammar(
    syntaxes: &SyntaxSet,
    mut languages: Vec<DetectedLanguage>,
) -> Option<&SyntaxReference> {
    // They come in no fixed order, and a file should have the same colours every time.
    languages.sort_by_key(|language| language.name);
    languages.iter().find_map(|DetectedLanguage { name, definition }| {
        let by_scope = || syntaxes.find_syntax_by_scope(Scope::new(&definition.tm_scope).ok()?);
        // The last two name a language that is near enough, as JSON is for JSON with comments.
        by_word(syntaxes, name)
            .or_else(by_scope)
            .or_else(|| by_word(syntaxes, definition.group.as_ref()?))
            .or_else(|| by_word(syntaxes, &definition.ace_mode))
    })
}

/// The grammar that has `word` as an extension, or as its name.
fn by_word<'a>(syntaxes: &'a SyntaxSet, word: &str) -> Option<&'a SyntaxReference> {
    by_extension_in_grammar(syntaxes, word).or_else(|| syntaxes.find_syntax_by_token(word))
}

/// A grammar lists whole names, such as `Makefile`, among its extensions.
fn by_extension_in_grammar<'a>(syntaxes: &'a SyntaxSet, name: &str) -> Option<&'a SyntaxReference> {
    let stand_in = STAND_INS.iter().find(|(other, _)| other.eq_ignore_ascii_case(name));
    syntaxes.find_syntax_by_extension(stand_in.map_or(name, |(_, stand_in)| stand_in))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_has_the_grammar_of_its_language() {
        let syntaxes = two_face::syntax::extra_newlines();
        let grammar = |name, line| of_file(&syntaxes, name, line).map(|found| &found.name);
        let alike = [
            ("a.xml", &["App.csproj", "Directory.Build.props", "Main.xaml", "Info.plist"][..]),
            ("a.json", &["a.jsonc", "a.json5", "a.jsonl", "a.geojson", "a.webmanifest"]),
            ("a.js", &["a.mjs", "a.cjs"]),
            ("a.tsx", &["a.jsx"]),
            ("a.ts", &["a.mts", "a.cts"]),
            ("a.py", &["a.pyi", "BUILD.bazel", "Tiltfile"]),
            ("a.rb", &["Fastfile", "Dangerfile", "a.podspec"]),
            ("a.cpp", &["a.cu", "a.ino", "a.tpp"]),
            ("a.yaml", &["CITATION.cff", ".clang-tidy"]),
            ("a.toml", &["uv.lock", "a.toml.example"]),
            ("a.md", &["a.mdx"]),
            ("a.sh", &["a.bats", "gradlew"]),
            ("Dockerfile", &["Containerfile", "Dockerfile.prod"]),
        ];
        for (usual, names) in alike {
            assert!(grammar(usual, "").is_some(), "{usual}");
            for name in names {
                assert_eq!(grammar(name, ""), grammar(usual, ""), "{name}");
            }
        }
        assert_eq!(grammar("tool", "#!/usr/bin/env -S tsx --watch"), grammar("a.ts", ""));
        assert_eq!(grammar("a.unknown", "text"), None);
    }

    #[test]
    fn a_fence_may_call_its_language_by_any_usual_name() {
        let syntaxes = two_face::syntax::extra_newlines();
        let grammar = |language| &of_fence(&syntaxes, language).expect(language).name;
        let names = [
            ("shell", "sh"),
            ("console", "sh"),
            ("golang", "go"),
            ("csharp", "cs"),
            ("jsonc", "json"),
            ("mjs", "js"),
            ("python3", "py"),
        ];
        for (name, usual) in names {
            assert_eq!(grammar(name), grammar(usual), "{name}");
        }
    }
}
