use std::{collections::BTreeSet, fs, path::Path};

use super::*;

/// The most that a page may load before its first line. `tests/bench/page.js` has the same target.
const MOST_SCRIPT_BYTES: usize = 130_000;

/// The scripts that pages start from: those that are in no folder.
fn entries() -> Vec<String> {
    scripts().into_iter().filter(|path| !path.contains('/')).collect()
}

fn scripts() -> BTreeSet<String> {
    Scripts::iter().filter(|path| path.ends_with(".js")).map(String::from).collect()
}

/// The paths under `folder` of the files with that extension.
fn files_on_disk(folder: &Path, extension: &str) -> BTreeSet<String> {
    let mut paths = BTreeSet::new();
    for entry in fs::read_dir(folder).unwrap() {
        let entry = entry.unwrap();
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            for inner in files_on_disk(&entry.path(), extension) {
                paths.insert(format!("{name}/{inner}"));
            }
        } else if name.ends_with(extension) {
            paths.insert(name);
        }
    }
    paths
}

#[test]
fn every_file_on_disk_is_embedded() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/viewer/assets");
    let stylesheets: BTreeSet<_> =
        Stylesheets::iter().filter(|name| name.ends_with(".css")).map(String::from).collect();
    let remedy = "touch src/viewer/assets.rs, so that Cargo embeds the new file";
    assert_eq!(files_on_disk(&folder.join("js"), ".js"), scripts(), "{remedy}");
    assert_eq!(files_on_disk(&folder.join("css"), ".css"), stylesheets, "{remedy}");
}

#[test]
fn every_import_resolves() {
    for module in scripts() {
        for import in direct_imports(&module) {
            assert!(get(&import).is_some(), "{module} imports {import}, which is not served");
        }
    }
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    for module in scripts() {
        assert!(!imports_of(&module).contains(&module), "the imports of {module} lead back to it");
    }
}

#[test]
fn every_script_is_loaded_by_some_page() {
    let mut loaded = BTreeSet::new();
    for entry in entries() {
        loaded.extend(imports_of(&entry));
        loaded.insert(entry);
    }
    assert_eq!(loaded, scripts());
}

#[test]
fn no_page_loads_too_much_script() {
    // No first line waits for `later.js`, and the page has most of its imports by then.
    for entry in entries().into_iter().filter(|entry| entry != "later.js") {
        let mut modules = imports_of(&entry);
        modules.push(entry.clone());
        let bytes: usize = modules.iter().map(|module| script(module).unwrap().len()).sum();
        assert!(bytes <= MOST_SCRIPT_BYTES, "{entry} loads {bytes} bytes");
    }
}

#[test]
fn nothing_outside_the_scripts_folder_is_served_as_a_script() {
    for path in ["../types/page-state.js", "types/page-state.js", "../tests.rs", "js/review.js", ""]
    {
        assert!(get(path).is_none(), "{path}");
    }
}
