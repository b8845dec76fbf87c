//! `dependency_added`: a new name among the direct dependencies in a manifest.

use std::collections::{BTreeSet, HashMap, HashSet};

use regex::Regex;
use serde_json::Value;

use super::{
    flag::FlagKind,
    found::{Found, flag_on},
};
use crate::{diff::Text, model::Side, reading::file::ChangedFile};

/// Where a package comes from. The same name is another package in another registry.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Registry {
    Cargo,
    Npm,
    Python,
    Go,
}

/// Gives the names in a manifest, or `None` if it cannot be parsed.
type Reader = fn(&str, Own) -> Option<Vec<String>>;

/// Whether the project's own packages count. They are never new, but one that was there before may
/// now come from its registry.
#[derive(Clone, Copy, PartialEq)]
enum Own {
    Count,
    LeaveOut,
}

/// A flag for each name that none of the change's manifests had before. Each file has its index.
pub(super) fn added(files: &[(usize, &ChangedFile)]) -> Vec<Found> {
    let mut known = HashSet::new();
    let mut readable = Vec::new();
    for &(index, file) in files {
        match names_in(&file.old_path, &file.old, Own::Count) {
            Some(names) => known.extend(names),
            // Nothing can be called new beside a manifest that could not be parsed.
            None if file.old.len() > 0 && reader_for(&file.old_path).is_some() => continue,
            None => {}
        }
        readable.push((index, file));
    }

    let mut found = Vec::new();
    for (index, file) in readable {
        let names = names_in(&file.new_path, &file.new, Own::LeaveOut).unwrap_or_default();
        let new = names.into_iter().filter(|name| !known.contains(name));
        let new: BTreeSet<_> = new.map(|(_, name)| name).collect();
        if new.is_empty() {
            continue;
        }
        let lines = first_lines(file);
        for name in new {
            let message = format!("`{name}` is a new dependency.");
            let flag = flag_on(file, FlagKind::DependencyAdded, message, &name);
            found.push(match lines.get(&python_spelling(&name)) {
                Some(&line) => Found::at(flag, index, Side::New, line),
                None => Found { flag, lines: Vec::new() },
            });
        }
    }
    found
}

fn names_in(path: &str, text: &Text, own: Own) -> Option<Vec<(Registry, String)>> {
    let (registry, read) = reader_for(path)?;
    let names = read(text.as_str().trim_start_matches('\u{feff}'), own)?;
    Some(names.into_iter().map(|name| (registry, name)).collect())
}

/// For each word of the added lines, the first of them that has it.
fn first_lines(file: &ChangedFile) -> HashMap<String, usize> {
    let is_in_name = |letter: char| letter.is_alphanumeric() || "-_.@/~".contains(letter);
    let mut lines = HashMap::new();
    for number in file.hunks.iter().flat_map(|hunk| hunk.new.clone()) {
        let line = file.new.line(number).split('#').next().unwrap_or_default();
        for word in line.split(|letter| !is_in_name(letter)) {
            // TOML joins keys with dots, as in `[dependencies.serde]`.
            for name in word.split('.').chain([word.trim_end_matches('~')]) {
                lines.entry(python_spelling(name)).or_insert(number);
            }
        }
    }
    lines
}

fn reader_for(path: &str) -> Option<(Registry, Reader)> {
    let mut names = path.rsplit('/');
    let name = names.next()?;
    let is_list = name.ends_with(".txt") || name.ends_with(".in");
    let is_about_requirements =
        name.contains("requirements") || names.next() == Some("requirements");
    Some(match name {
        "Cargo.toml" => (Registry::Cargo, cargo),
        "package.json" => (Registry::Npm, npm),
        "go.mod" => (Registry::Go, |text, _| go(text)),
        "pyproject.toml" | "Pipfile" => (Registry::Python, |text, _| pyproject(text)),
        "setup.cfg" => (Registry::Python, |text, _| setup_cfg(text)),
        "setup.py" => (Registry::Python, |text, _| setup_py(text)),
        _ if is_list && is_about_requirements => (Registry::Python, |text, _| requirements(text)),
        _ => return None,
    })
}

/// The values at a path of keys, in which `*` stands for every key of a table or item of a list.
fn values_at<'a>(root: &'a Value, path: &str) -> Vec<&'a Value> {
    let step = |value: &'a Value, key: &str| match (value, key) {
        (Value::Object(table), "*") => Vec::from_iter(table.values()),
        (Value::Array(list), "*") => Vec::from_iter(list),
        _ => Vec::from_iter(value.get(key)),
    };
    path.split('.').fold(vec![root], |values, key| {
        values.into_iter().flat_map(|value| step(value, key)).collect()
    })
}

/// The keys and values of the tables at these paths.
fn entries_at<'a>(root: &'a Value, paths: &[&str]) -> Vec<(&'a String, &'a Value)> {
    let tables = paths.iter().flat_map(|path| values_at(root, path));
    tables.filter_map(Value::as_object).flatten().collect()
}

fn cargo(text: &str, own: Own) -> Option<Vec<String>> {
    let manifest: Value = toml::from_str(text).ok()?;
    #[rustfmt::skip]
    let tables = [
        "dependencies", "dev-dependencies", "build-dependencies", "workspace.dependencies",
        "target.*.dependencies", "target.*.dev-dependencies", "target.*.build-dependencies",
    ];
    let mut names = Vec::new();
    for (key, details) in entries_at(&manifest, &tables) {
        // The one is the project's own code, and the other is flagged where the workspace lists it.
        let is_own = details.get("path").is_some() || details.get("workspace").is_some();
        if own == Own::Count || !is_own {
            names.push(details["package"].as_str().unwrap_or(key).to_owned());
        }
    }
    Some(names)
}

fn npm(text: &str, own: Own) -> Option<Vec<String>> {
    let manifest: Value = serde_json::from_str(text).ok()?;
    let tables = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
    let is_own = |version: &Value| {
        let version = version.as_str().unwrap_or_default();
        ["workspace:", "file:", "link:"].iter().any(|start| version.starts_with(start))
    };
    let entries = entries_at(&manifest, &tables).into_iter();
    Some(
        entries
            .filter(|(_, version)| own == Own::Count || !is_own(version))
            .map(|(name, _)| name.clone())
            .collect(),
    )
}

fn go(text: &str) -> Option<Vec<String>> {
    let mut names = Vec::new();
    let mut is_in_list = false;
    for line in text.lines().filter(|line| !line.contains("// indirect")) {
        let code = line.split("//").next().unwrap_or_default();
        match Vec::from_iter(code.split_whitespace())[..] {
            ["require", "("] => is_in_list = true,
            [")"] => is_in_list = false,
            ["require", name, _] => names.push(name.to_owned()),
            [name, _] if is_in_list => names.push(name.to_owned()),
            _ => {}
        }
    }
    Some(names)
}

fn pyproject(text: &str) -> Option<Vec<String>> {
    let manifest: Value = toml::from_str(text).ok()?;
    #[rustfmt::skip]
    let lists = [
        "project.dependencies.*", "project.optional-dependencies.*.*", "dependency-groups.*.*",
        "build-system.requires.*", "tool.uv.dev-dependencies.*", "tool.pdm.dev-dependencies.*.*",
    ];
    #[rustfmt::skip]
    let tables = [
        "tool.poetry.dependencies", "tool.poetry.dev-dependencies",
        "tool.poetry.group.*.dependencies", "packages", "dev-packages",
    ];
    let listed = lists.iter().flat_map(|path| values_at(&manifest, path)).filter_map(Value::as_str);
    let keys = entries_at(&manifest, &tables).into_iter().map(|(name, _)| name.as_str());
    // One extra may ask for another of the same package.
    let own = manifest["project"]["name"].as_str().map(python_spelling);
    let names = listed.chain(keys).filter_map(required_name);
    Some(names.filter(|name| name != "python" && Some(name) != own.as_ref()).collect())
}

fn requirements(text: &str) -> Option<Vec<String>> {
    // pip-compile writes this beside each name, and lists the indirect dependencies too.
    let is_compiled = text.contains("# via");
    Some(text.lines().filter(|_| !is_compiled).filter_map(required_name).collect())
}

fn setup_cfg(text: &str) -> Option<Vec<String>> {
    let mut names = Vec::new();
    let mut is_in_extras = false;
    let mut is_in_list = false;
    for line in text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')) {
        let mut value = line;
        if line.starts_with('[') {
            is_in_extras = line.trim() == "[options.extras_require]";
        }
        if !line.starts_with([' ', '\t']) {
            let (key, rest) = line.split_once('=').unwrap_or_default();
            is_in_list = is_in_extras || matches!(key.trim(), "install_requires" | "tests_require");
            value = rest;
        }
        names.extend(required_name(value).filter(|_| is_in_list));
    }
    Some(names)
}

/// Only a list that is written out after `install_requires` can be known without running the file.
fn setup_py(text: &str) -> Option<Vec<String>> {
    let after_key = text.split_once("install_requires").map_or("", |(_, rest)| rest);
    let list = after_key.trim_start_matches([' ', '=']).strip_prefix('[').unwrap_or_default();
    let item = Regex::new(r#""([^"]*)"|'([^']*)'|#.*|\]"#).expect("the pattern is valid");
    let items = item.find_iter(list).map(|item| item.as_str()).take_while(|item| *item != "]");
    Some(items.filter_map(|item| required_name(item.trim_matches(['"', '\'']))).collect())
}

/// The package in a requirement such as `Requests[socks] >= 2`. An option or a path has none.
fn required_name(requirement: &str) -> Option<String> {
    let requirement = requirement.trim();
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
    let rest = requirement.trim_start_matches(is_in_name);
    let name = &requirement[..requirement.len() - rest.len()];
    let is_name = name.starts_with(char::is_alphanumeric) && !rest.starts_with([':', '/', '+']);
    is_name.then(|| python_spelling(name))
}

/// Python's registry takes `Foo_bar` and `foo-bar` for the same name.
fn python_spelling(name: &str) -> String {
    name.to_lowercase().replace(['_', '.'], "-")
}
