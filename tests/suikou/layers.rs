//! Imports point down only, as `docs/architecture.md` lists them.

use std::{fs, path::Path};

/// Each layer, and what it may use besides `cache`, `error`, `platform` and `model`.
const LAYERS: [(&str, &[&str]); 11] = [
    ("cli", &["viewer", "mcp", "output", "review", "local", "git"]),
    ("viewer", &["output", "review", "local", "diff"]),
    ("mcp", &["output", "review", "local"]),
    ("output", &["review", "local", "diff"]),
    ("review", &["store", "source", "local", "git", "diff"]),
    ("store", &["git", "diff"]),
    ("source", &["git", "diff"]),
    ("local", &["git", "diff"]),
    ("git", &[]),
    ("diff", &[]),
    ("model", &[]),
];

fn sources(folder: &Path) -> Vec<(String, String)> {
    let read = |path: &Path| match path.extension() {
        Some(extension) if extension == "rs" && !path.ends_with("tests.rs") => {
            vec![(path.display().to_string(), fs::read_to_string(path).unwrap())]
        }
        _ if path.is_dir() => sources(path),
        _ => Vec::new(),
    };
    fs::read_dir(folder).unwrap().flat_map(|entry| read(&entry.unwrap().path())).collect()
}

/// The top-level modules that `source` names after `crate::`.
fn imports(source: &str) -> Vec<String> {
    let mut names = Vec::new();
    for rest in source.split("crate::").skip(1) {
        let word = |at: usize| {
            rest[at..]
                .trim_start()
                .chars()
                .take_while(|letter| letter.is_alphanumeric())
                .collect::<String>()
        };
        let mut depth = 0;
        names.push(word(0));
        for (at, letter) in
            rest.char_indices().take_while(|(_, letter)| rest.starts_with('{') && *letter != ';')
        {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            names.extend((depth == 1 && matches!(letter, '{' | ',')).then(|| word(at + 1)));
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

#[test]
fn each_layer_uses_only_those_below_it() {
    for (layer, allowed) in LAYERS {
        for (path, source) in
            sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer))
        {
            for name in imports(&source) {
                assert!(
                    [layer, "cache", "error", "platform", "model"]
                        .iter()
                        .chain(allowed)
                        .any(|known| *known == name),
                    "{path} uses {name}"
                );
            }
            let confined = [
                ("gix::", "git"),
                ("Command::new(\"git\")", "git"),
                ("tiny_http", "viewer"),
                ("std::os::", "platform"),
                ("rustix", "platform"),
            ];
            for (text, owner) in confined {
                assert!(layer == owner || !source.contains(text), "{path} uses {text}");
            }
            assert!(
                matches!(layer, "viewer" | "review") || !source.contains("person::"),
                "{path} can act as a person"
            );
            assert!(
                !matches!(layer, "model" | "diff")
                    || !["std::fs", "now("].iter().any(|text| source.contains(text)),
                "{path} is not pure"
            );
        }
    }
}
