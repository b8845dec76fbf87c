use super::*;

/// Each as `line name`.
fn added(path: &str, old: &str, new: &str) -> Vec<String> {
    let flags = edit(path, old, new).flags(FlagKind::DependencyAdded);
    let short = |flag: &String| {
        flag[path.len()..].replace(" is a new dependency.", "").replace([':', '+', '`'], "")
    };
    flags.iter().map(short).collect()
}

#[test]
fn cargo_has_them_in_several_tables_and_the_projects_own_crates_are_none() {
    let old = "[dependencies]\nserde = '1'\nlog = '1'\n";
    let new = "[dependencies]\nserde = '2'\nown = { path = '../own' }\nshared.workspace = true\n\
               json = { package = 'simd-json' }\n[dev-dependencies]\nlog = '1'\n\
               [target.'cfg(unix)'.dependencies.libc]\nversion = '1'\n[features]\nfast = []\n";
    assert_eq!(added("Cargo.toml", old, new), ["5 simd-json", "8 libc"]);
    edit("Cargo.toml", new, &new.replace("path = '../own'", "version = '1'")).assert_no_flag();
}

#[test]
fn npm_has_them_by_name() {
    let old = r#"{"dependencies": {"vue": "3"}}"#;
    let new = "{\"dependencies\": {\"vue\": \"4\", \"own\": \"workspace:*\"},\n\
               \"devDependencies\": {\"@types/node\": \"1\"}, \"scripts\": {\"dev\": \"x\"}}";
    assert_eq!(added("web/package.json", old, new), ["2 @types/node"]);
    let saved = format!("\u{feff}{}", new.replace('\n', "\r\n"));
    assert_eq!(added("web/package.json", old, &saved), ["2 @types/node"]);
}

#[test]
fn python_has_them_in_many_files_and_spellings() {
    for (path, text) in [
        ("pyproject.toml", "[project]\ndependencies = ['OLD>=1', 'NEW[socks]~=2']\n"),
        ("pyproject.toml", "[dependency-groups]\ndev = ['OLD', 'NEW', { include-group = 'a' }]\n"),
        ("pyproject.toml", "[tool.poetry.dependencies]\nNEW = '1'\nOLD = '1'\n"),
        ("Pipfile", "[packages]\nNEW = '*'\nOLD = '*'\n"),
        ("requirements-dev.txt", "OLD==1\nNEW~=2 ; python_version < '4'\n-r NEW.txt\n# NEW-too\n"),
        ("setup.cfg", "[options]\ninstall_requires = NEW\n  OLD\npackages =\n  NEW_lib\n"),
        ("setup.py", "setup(install_requires=['OLD[a]',\n  \"NEW>1\"], packages=['NEW_lib'])\n"),
    ] {
        let old = text.replace("OLD", "Typing_Extensions").replace("NEW", "six");
        let new = text.replace("OLD", "typing-extensions").replace("NEW", "requests");
        assert_eq!(added(path, &old, &new), ["2 requests"], "{text}");
    }
    edit("requirements.txt", "", "idna==3\n    # via requests\n").assert_no_flag();
}

#[test]
fn go_has_only_the_direct_ones() {
    let old = "module a\nrequire (\n\tb.io/b v1\n\tc.io/c v1 // indirect\n)\n";
    let new = "module a\nrequire (\n\tb.io/b v2\n\tc.io/c v1\n\td.io/d v1 // indirect\n)\n\
               require e.io/e v1\nexclude (\n\tf.io/f v1\n)\n";
    assert_eq!(added("go.mod", old, new), ["4 c.io/c", "7 e.io/e"]);
}

#[test]
fn one_that_moves_between_manifests_or_stood_in_a_broken_one_is_not_new() {
    let listed = "[project]\ndependencies = ['six']\n";
    change(&[("pyproject.toml", "", listed), ("requirements.txt", "six\n", "")]).assert_no_flag();
    edit("pyproject.toml", &listed.replace("']", "'"), listed).assert_no_flag();
    edit("package-lock.json", "{}", r#"{"dependencies": {"vue": "3"}}"#).assert_no_flag();
}

#[test]
fn a_long_list_ends_with_a_flag_that_counts_the_rest() {
    let flags = added("requirements.txt", "", &copies(50, "package#"));
    assert_eq!(flags[19..], ["20 package19", "21 30 more flags of this kind follow in this file."]);
}
