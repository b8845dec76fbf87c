//! `leftover_use`: the names that a change no longer defines, and which lines still use one.
//! Searching the project for them is left to the caller.

use std::collections::{BTreeSet, HashSet};

use super::{
    code::Code,
    flag::{Flag, FlagKind},
    suite::TestedCode,
};
use crate::{
    model::{RepoPath, Side},
    reading::tokens::{Class, Language, Token},
};

/// A file with one of these in its path tells of the past, and rightly has old names.
const HISTORY_WORDS: [&str; 8] =
    ["announce", "change", "deprecat", "history", "migrat", "news", "release", "upgrad"];

/// A name that a changed file defined, and that none defines any more.
#[derive(Debug)]
pub struct RemovedName {
    pub name: String,
    /// The index of its file in the change, and its line on the old side.
    pub file: usize,
    pub line: usize,
    /// The path that the file had.
    path: String,
    /// Whether it is a method, or otherwise belongs to a type.
    is_member: bool,
}

/// In the order of the files.
pub(super) fn removed_names(old: &[TestedCode], new: &[TestedCode]) -> Vec<RemovedName> {
    let mut known = HashSet::new();
    for TestedCode { code, .. } in new {
        known.extend(defined_names(code).map(|at| code.text(at)));
    }
    let mut removed = Vec::new();
    for file in old {
        let code = &file.code;
        let new_side = new.binary_search_by_key(&code.version.file, |it| it.code.version.file);
        let imported = new_side.map(|at| imported_names(&new[at].code)).unwrap_or_default();
        let is_deleted = new_side.is_ok_and(|at| new[at].code.version.text.len() == 0);
        for at in defined_names(code) {
            let name = code.text(at);
            let line = code.line(at);
            let depth = code.version.source.clauses[code.clause_of(at)].depth;
            let is_member = depth > 1 || code.text_before(at) == ")";
            // A search cannot tell one type's `close` from another's, and the language calls `__eq__`.
            let is_ambiguous = is_member && is_one_word(name) || name.starts_with("__");
            // The type's own name is looked for then. A library's type may well have such a method.
            let goes_with_type = is_member && is_deleted;
            let is_test = file.test_at(line).is_some();
            let can_be_judged = !is_ambiguous && !goes_with_type && !is_test;
            if can_be_judged && !imported.contains(name) && known.insert(name) {
                let name = name.to_owned();
                let path = code.path.to_owned();
                removed.push(RemovedName { name, file: code.version.file, line, path, is_member });
            }
        }
    }
    removed
}

/// The tokens that name a function, a type, a constant or a macro, outside of functions.
fn defined_names<'a>(code: &'a Code<'a>) -> impl Iterator<Item = usize> {
    let source = &code.version.source;
    let definitions = source.definitions.iter().filter(|_| !code.tokens.is_empty());
    let by_syntax = definitions.filter_map(move |definition| {
        let mut header = source.clauses[definition.header].tokens.clone();
        let is_go_method = [code.text(header.start), code.text(header.start + 1)] == ["func", "("];
        if is_go_method {
            return Some(code.close_of(header.start + 1) + 1);
        }
        // `impl Name` defines no name.
        let at = header.find(|&at| code.tokens[at].hash == definition.name)?;
        Some(at).filter(|&at| {
            !matches!(code.text_before(at), "impl" | ">") || code.language != Language::Rust
        })
    });
    let by_keyword = (0..code.tokens.len()).filter(|&at| {
        let has_value = matches!(code.text(at + 1), "=" | ":");
        match code.text_before(at) {
            // The syntax tree does not look into Rust's macros.
            "fn" | "trait" | "macro_rules!" | "#define" => true,
            "const" | "static" | "var" => has_value,
            _ => code.text(at + 1) == "=" && !code.text(at).contains(char::is_lowercase),
        }
    });
    by_syntax.chain(by_keyword).filter(|&at| {
        let is_outer_name = |token: &Token| token.class == Class::Name && token.function == 0;
        code.tokens.get(at).is_some_and(is_outer_name) && code.text(at).len() > 2
    })
}

/// A file that imports what it used to define still has the name.
fn imported_names<'a>(code: &Code<'a>) -> HashSet<&'a str> {
    let imports = code.version.source.clauses.iter().filter(|clause| clause.is_import());
    imports.flat_map(|clause| clause.tokens.clone()).map(|at| code.text(at)).collect()
}

/// Whether a line that starts with this text is an import.
fn is_import(start: &str) -> bool {
    let mut words = start.split_whitespace().skip_while(|word| word.starts_with("pub"));
    matches!(words.next(), Some("import" | "from" | "use"))
}

/// Whether a name could as well be a word of prose, unlike `read_all` or `readAll`.
fn is_one_word(name: &str) -> bool {
    let has_hump =
        name.contains(char::is_lowercase) && name.chars().skip(1).any(char::is_uppercase);
    !name.contains('_') && !has_hump
}

impl RemovedName {
    /// Whether the file at `path` is in the same language, so that it could define or use the name.
    pub fn shares_language_with(&self, path: &str) -> bool {
        let family = |path: &str| match Language::of_path(path) {
            Some(language) if language.is_script() => Some(Language::JavaScript),
            None if path.ends_with(".vue") || path.ends_with(".svelte") => {
                Some(Language::JavaScript)
            }
            language => language,
        };
        family(path) == family(&self.path)
    }

    /// Whether a line may declare the name without a keyword right before it: as a field, a
    /// parameter, a variable or a method, or as what an import is called.
    pub fn may_be_declared(&self, before: &str, after: &str) -> bool {
        let before = before.trim_start();
        let after = after.trim();
        let is_go_method = before.starts_with("func (") && before.ends_with(") ");
        let has_type = after.starts_with(": ") || after.starts_with("?: ");
        let has_value =
            after.starts_with('=') && !after.starts_with("==") && !after.starts_with("=>");
        let is_in_pattern = before.starts_with("let ") && !before.contains('=');
        let is_java_header = self.path.ends_with(".java")
            && ["public ", "protected ", "private ", "void "]
                .iter()
                .any(|it| before.starts_with(it))
            && !before.contains(['=', '('])
            && after.starts_with(['(', '=', ';']);
        is_go_method
            || is_java_header
            || before.ends_with(" as ")
            || has_value
            || has_type
            || is_in_pattern
    }

    /// Whether a line of the file at `path` seems to mean this definition. It has the name between
    /// `before` and `after`.
    pub fn is_meant_in(&self, path: &str, before: &str, after: &str) -> bool {
        if !self.shares_language_with(path) {
            let path = path.to_lowercase();
            let is_manual = (path.ends_with(".md") || path.ends_with(".rst"))
                && !HISTORY_WORDS.iter().any(|word| path.contains(word));
            return is_manual && !is_one_word(&self.name);
        }
        let owner = before.strip_suffix('.').or_else(|| before.strip_suffix("::"));
        let is_ours = |owner: &str| {
            let owner = owner.rsplit(|it: char| !it.is_alphanumeric() && it != '_').next();
            let mut modules = self.path.split(['/', '.']).chain(["crate", "self", "super"]);
            modules.any(|module| Some(module) == owner)
        };
        if !self.is_member && !before.ends_with("...") && owner.is_some_and(|it| !is_ours(it)) {
            return false;
        }
        let start = before.trim_start();
        let is_comment = start.starts_with(['*', '#']) || start.contains("//");
        if !is_one_word(&self.name) {
            // A string that is just the name is a label, unlike the path in `patch("net.read_all")`.
            return !before.ends_with(['"', '\'']);
        }
        let is_in_string = start.matches(['"', '\'', '`']).count() % 2 == 1;
        !is_comment && !is_in_string && (is_import(before) || after.starts_with('('))
    }

    /// If a line imports the name, whether it names the module that defined it.
    pub fn is_imported_from_its_module(&self, before: &str, after: &str) -> Option<bool> {
        let is_entry = |name: &&str| matches!(*name, "mod" | "lib" | "index" | "__init__" | "src");
        let without_ending = self.path.rsplit_once('.')?.0;
        let module = without_ending.rsplit('/').find(|name| !is_entry(name))?;
        let has_module =
            |text: &str| text.split([' ', '.', ':', '/', '"', '\'', '{']).any(|it| it == module);
        is_import(before).then(|| has_module(before) || has_module(after))
    }

    /// The flag on the old definition. `uses` are paths with lines, of which there has to be one.
    pub fn flag(&self, path: RepoPath, uses: &[(&RepoPath, usize)]) -> Flag {
        let (name, (first_path, first_line)) = (&self.name, uses[0]);
        let more = match uses.len() - 1 {
            0 => String::new(),
            1 => " and in 1 more place".to_owned(),
            count => format!(" and in {count} more places"),
        };
        let place = format!("{first_path}:{}", first_line + 1);
        let message = format!("`{name}` is no longer defined, but is still used at {place}{more}.");
        let paths: BTreeSet<_> = uses.iter().map(|(path, _)| path.to_string()).collect();
        let code = format!("{name}\n{}", Vec::from_iter(paths).join("\n"));
        Flag::new(FlagKind::LeftoverUse, Some(path), message, &code).at(Side::Old, self.line)
    }
}
