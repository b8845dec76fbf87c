//! Odd names and odd content, with git as the oracle.

use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

use crate::support::*;

/// The rows of a section in the unified layout, as `old|new|text`.
fn rows(section: &str) -> Vec<String> {
    let row = |row: &str| {
        let number = |side: &str| {
            row.split_once(&format!("data-side=\"{side}\">"))
                .map_or("", |(_, rest)| rest.split('<').next().unwrap())
        };
        let code = row.split_once("<code").unwrap().1.split("</code>").next().unwrap();
        let text: String = code.split('<').map(|piece| piece.split_once('>').unwrap().1).collect();
        format!("{}|{}|{text}", number("old"), number("new"))
    };
    section.split("<div class=\"row\">").skip(1).map(row).collect()
}

fn name_status(review: &Review) -> Vec<String> {
    let row = |file: &Value| {
        let old = file["old_path"].as_str().map(|old| format!("{old}\t")).unwrap_or_default();
        format!("{}\t{old}{}", text(&file["status"])[..1].to_uppercase(), text(&file["path"]))
    };
    review.ok("files", &[])["files"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn any_name_is_listed_readably_and_open_to_comments() {
    let ana = User::new();
    let names = [
        "-rf",
        ":(glob)*",
        "a b.txt",
        "a,b",
        "a/x.txt",
        "app/(auth)/[id].tsx",
        "app/(auth)/i.tsx",
        "b/x.txt",
        "café",
        "it's \"q\"",
        "new\nline",
        "日本語.md",
    ];
    names.iter().for_each(|name| _ = ana.write(name, format!("in {name}\n")));
    ana.write(OsStr::from_bytes(b"caf\xe9"), "in \"caf\\351\"\n");
    let worktree = ana.worktree(&[]);
    ana.commit("Names");
    for review in [worktree, ana.create_diff(&["--base", "HEAD~1"])] {
        let paths: Vec<_> = review.paths().as_array().unwrap().iter().map(text).collect();
        assert!(
            paths.len() == 13
                && paths.contains(&"\"caf\\351\"".to_owned())
                && names.iter().all(|name| paths.contains(&(*name).to_owned()))
        );
        for path in &paths {
            let thread = review.thread(&review.comment(path, (1, 1), "Here", "now"));
            assert_eq!(
                (&thread["title"], text(&thread["anchor"]["quote"])),
                (&json!(path), format!("in {}", path.lines().next().unwrap()))
            );
            assert!(review.section(path).contains(&text(&thread["id"])));
        }
    }
    for name in names {
        assert_eq!(
            ana.review(&text(&ana.ok(&["review", "create", "--file", name])["review_id"])).paths(),
            json!([name])
        );
    }
    ana.write("[a]/y.txt", "y");
    assert_eq!(ana.select("[a]").paths(), json!(["[a]/y.txt"]));
    ana.assert_sound();
}

#[test]
fn lines_that_look_like_patch_syntax_keep_their_true_numbers() {
    let ana = User::new();
    ana.write("q.sql", "-- note\n---\nkeep\n").commit("Base");
    let review = ana.write("q.sql", "keep\n++i;\n\n@@ x @@").write("empty", "").worktree(&[]);
    assert_eq!(
        rows(&review.section("q.sql")),
        [
            "1||-- note",
            "2||---",
            "3|1|keep",
            "|2|++i;",
            "|3|",
            "|4|@@ x @@No newline at end of file"
        ]
    );
    assert!(review.section("empty").contains("This file is empty"));
    assert_eq!(
        review.thread(&review.comment("q.sql", (3, 3), "Blank", "now"))["line_anchor"],
        true
    );
}

#[test]
fn one_edited_line_of_a_crlf_file_is_one_changed_line() {
    for (autocrlf, committed) in [("false", "false"), ("true", "true"), ("true", "false")] {
        let ana = User::new();
        ana.git(&["config", "core.autocrlf", committed]);
        ana.write("w.txt", "a\r\nb\r\nc\r\n").commit("Base");
        ana.git(&["config", "core.autocrlf", autocrlf]);
        let review = ana.write("w.txt", "a\r\nB\r\nc\r\n").worktree(&[]);
        assert_eq!(rows(&review.section("w.txt")), ["1|1|a", "2||b", "|2|B", "3|3|c"]);
        assert!(!review.section("w.txt").contains("Line endings"));
        review.submit("approve");
        ana.commit("Edit");
        assert_eq!(ana.ok(&["gate", "HEAD", "--base", "HEAD~1"])["review_id"], review.id);
        assert_eq!(ana.create_diff(&["--base", "HEAD~1"]).poll(&[]).get("warning"), None);
    }
}

#[test]
fn a_change_of_line_endings_is_labelled_and_still_a_change() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    review.submit("approve");
    ana.write("a.txt", ana.read("a.txt").replace('\n', "\r\n"));
    assert!(!review.is_approved());
    review.update();
    let section = review.section("a.txt");
    assert!(
        section.contains("LF → CRLF")
            && section.contains("Only the line endings changed")
            && rows(&section).is_empty()
    );
}

#[test]
fn other_encodings_are_decoded_with_their_true_line_numbers() {
    let japanese = "これは日本語のファイルです。\n二行目の文章です。\n";
    let wide = |text: &str| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()
    };
    let cases = [
        ("latin", b"Le caf\xe9 est pr\xeat\nd\xe9j\xe0 vu\n".to_vec(), "déjà vu"),
        ("sjis", encoding_rs::SHIFT_JIS.encode(japanese).0.into_owned(), "二行目の文章です。"),
        // U+010A has the newline's byte in it.
        ("utf16", wide("\u{10a}\r\nsecond\r\n"), "second"),
        ("bom", "\u{feff}first\nzwölf\n".into(), "zwölf"),
    ];
    let ana = User::new();
    ana.write(
        ".gitattributes",
        "latin encoding=ISO-8859-1\nsjis encoding=cp932\nbom encoding=latin1\n",
    )
    .commit("Name the encodings");
    cases.iter().for_each(|(name, bytes, _)| _ = ana.write(name, bytes));
    let review = ana.worktree(&[]);
    for (name, _, second) in cases {
        assert_eq!(rows(&review.section(name))[1..], [format!("|2|{second}")]);
        assert_eq!(
            review.thread(&review.comment(name, (2, 2), "Here", "now"))["anchor"]["quote"],
            second
        );
    }
    assert_eq!(rows(&review.section("bom"))[0], "|1|first");
}

#[test]
fn a_stray_byte_is_spelt_out_and_garbles_nothing_else() {
    let file = |stray: &[u8]| ["Größe\n日本語\nit".as_bytes(), stray, b"s\n"].concat();
    let ana = User::new();
    ana.write("notes.txt", file(b"\x92")).commit("Base");
    // The change's own attributes do not count, or it could choose how it is read.
    ana.write(".gitattributes", "notes.txt encoding=UTF-16LE\n");
    let review = ana.write("notes.txt", file(b"\x91")).worktree(&[]);
    let section = review.section("notes.txt");
    let expected = ["1|1|Größe", "2|2|日本語", "3||it&lt;92&gt;s", "|3|it&lt;91&gt;s"];
    assert_eq!(rows(&section), expected);
    assert!(section.contains("Invalid UTF-8"));

    let thread = review.comment("notes.txt", (3, 3), "Which quote?", "now");
    ana.write("notes.txt", [&b"\xe9\n"[..], &file(b"\x91")].concat());
    let anchor = review.thread(&thread)["anchor"].clone();
    assert_eq!((&anchor["start_line"], &anchor["quote"]), (&json!(4), &json!("it<91>s")));
}

#[test]
fn a_file_has_lines_exactly_if_git_diff_gives_it_any() {
    let ana = User::new();
    ana.git(&["config", "diff.always.binary", "false"]);
    ana.git(&["config", "diff.never.binary", "true"]);
    let marks = ["diff", "-diff", "binary", "text", "-text", "diff=always", "diff=never", "diff=x"];
    let mut paths = Vec::new();
    for (index, mark) in marks.iter().enumerate() {
        ana.write(format!("{index}/.gitattributes"), format!("*.dat {mark}\n"));
        paths.extend([format!("{index}/nul.dat"), format!("{index}/plain.dat")]);
    }
    ana.commit("Mark the files");
    for path in &paths {
        ana.write(path, if path.contains("nul") { "a\0b\n" } else { "ab\n" });
    }
    let review = ana.worktree(&[]);
    ana.git(&["add", "."]);
    for path in &paths {
        let git_has_lines = !ana.git(&["diff", "--cached", "--numstat", path]).starts_with('-');
        let has_lines = review.part(&format!("file?path={path}")).contains("data-line");
        assert_eq!(has_lines, git_has_lines, "{path}");
    }
    let thread = review.comment("0/nul.dat", (1, 1), "Why a NUL?", "now");
    assert_eq!(review.thread(&thread)["anchor"]["quote"], "a\0b");
}

#[test]
fn a_commit_in_another_encoding_reads_as_in_git_log() {
    for (name, encoding, subject) in [
        ("ISO-8859-1", encoding_rs::WINDOWS_1252, "Größe prüfen"),
        ("eucJP", encoding_rs::EUC_JP, "大きさを調べる"),
    ] {
        let ana = User::new();
        ana.git(&["config", "i18n.commitEncoding", name]);
        ana.write("../message", encoding.encode(subject).0);
        ana.shell("git checkout -qb topic && echo x >> a.txt && git commit -qaF ../message")
            .succeeded();
        assert_eq!(ana.git(&["log", "-1", "--encoding=UTF-8", "--format=%s"]), subject);
        assert!(ana.create_diff(&[]).page("").contains(subject), "{name}");
        ana.run(&["why", "a.txt:31"]).succeeded().prints(subject);
    }
}

#[test]
fn the_file_list_is_gits_and_each_kind_is_shown_as_what_it_is() {
    let ana = User::new();
    ana.write("becomes", "a file\n")
        .write("was/inner", "a folder\n")
        .write("similar", lines(40).replace("line", "row"))
        .commit("Base");
    ana.shell("git checkout -qb topic && mv a.txt moved.txt && chmod +x b.txt && rm -r becomes was && sed 1d similar > alike && rm similar").succeeded();
    ana.write("becomes/folder", "inside\n")
        .write("was", "a file now\n")
        .write("logo.png", b"\x89PNG\r\n\x1a\n\0\0")
        .write("data.bin", b"\0\x01");
    ana.write("../secret/key", "SECRET\n")
        .shell("ln -s ../secret folder-link && ln -s ../secret/key file-link")
        .succeeded();
    let worktree = ana.worktree(&[]);
    let uncommitted = name_status(&worktree);
    ana.commit("Everything");
    let without_score =
        |line: &str| format!("{}\t{}", &line[..1], line.split_once('\t').unwrap().1);
    let expected: Vec<_> =
        ana.git(&["diff", "--name-status", "main...topic"]).lines().map(without_score).collect();
    assert_eq!((&uncommitted, &name_status(&ana.create_diff(&[]))), (&expected, &expected));

    let shown = [
        ("moved.txt", "Renamed"),
        ("b.txt", "File → Executable"),
        ("logo.png", "<img"),
        ("data.bin", "Binary file"),
        ("file-link", "Symlink"),
        ("becomes", "Deleted"),
    ];
    for (path, label) in shown {
        let thread = worktree.act(
            json!({ "action": "comment", "path": path, "body": "On the file", "send": "now" }),
        );
        assert!(
            worktree.section(path).contains(label)
                && worktree.section(path).contains(&text(&thread["id"])),
            "{path}"
        );
    }
    assert_eq!(rows(&worktree.section("folder-link")), ["|1|../secret"]);
    let selection = ana.select("file-link,folder-link");
    selection.submit("comment");
    assert_eq!(
        column(&selection.export()["artifacts"], "content"),
        json!(["../secret/key", "../secret"])
    );
    ana.fails(&["review", "create", "--files", "folder-link/key"], "path_outside_project");
    ana.assert_sound();
}

#[test]
fn submodules_nested_repositories_and_filtered_files() {
    let ana = User::new();
    let library = ana.clone_as("library", &[]);
    ana.git(&["-c", "protocol.file.allow=always", "submodule", "-q", "add", &library.url(), "lib"]);
    ana.git(&[
        "config",
        "filter.lfs.clean",
        "echo \"version https://git-lfs.github.com/spec/v1\"; wc -c",
    ]);
    ana.write(".gitattributes", "*.psd filter=lfs\n").commit("Base");
    let (old, new) = (ana.at("lib").git(&["rev-parse", "HEAD"]), ana.at("lib").commit("Bump"));
    ana.write("art.psd", b"\0pixels").write("nested/file", "x").at("nested").git(&["init", "-q"]);
    let review = ana.worktree(&[]);
    assert_eq!(
        (review.paths(), review.export()["uncovered"].clone()),
        (json!(["art.psd", "lib"]), json!(["nested"]))
    );
    assert!(review.section("lib").contains(&old) && review.section("lib").contains(&new));
    assert_eq!(
        rows(&review.section("art.psd"))[0],
        "|1|version https://git-lfs.github.com/spec/v1"
    );
    assert_eq!(
        ana.select(".").paths(),
        json!([".gitattributes", ".gitmodules", "a.txt", "art.psd", "b.txt"])
    );
    ana.write("lib/b.txt", "not committed\n");
    assert_eq!(review.export()["uncovered"], json!(["lib", "nested"]));
    ana.assert_sound();
}

#[test]
fn a_long_title_is_cut_at_a_character_boundary() {
    let ana = User::on_topic();
    ana.commit(&"é日本語".repeat(60));
    let review = ana.create_diff(&[]);
    review.reply(&review.comment("a.txt", (1, 1), &"日".repeat(300), "now"), &"é".repeat(300));
    assert_eq!(
        review.export()["name"],
        "é日本語".repeat(20).chars().take(79).chain(['…']).collect::<String>()
    );
    assert!(
        !ana.git(&["log", "--format=%s", &review.reference()]).contains('\u{fffd}')
            && ana.run(&["status"]).stdout.contains('…')
    );
}

#[test]
fn markup_and_hidden_characters_stay_text() {
    let ana = User::new();
    let review =
        ana.write("<img src=x>.rs", "let ok = \"\u{202e}<b>\"; // \u{200b}\n").worktree(&[]);
    review.comment("<img src=x>.rs", (1, 1), "<script>alert(1)</script>\n\n![x](https://evil.example/x.png) [y](javascript:alert(1)) <b onclick=x>", "now");
    let section = review.section("<img src=x>.rs");
    for raw in ["<img", "<script", "<b>", "<b ", "href=\"javascript", "\u{202e}<", "\u{200b}<"] {
        assert!(!section.contains(raw), "{raw} in {section}");
    }
    assert!(section.contains(">U+202E<") && section.contains(">U+200B<"));
}

#[test]
fn an_svg_file_is_shown_as_source() {
    let ana = User::new();
    let review = ana.write("logo.svg", "<svg><script>alert(1)</script></svg>\n").worktree(&[]);
    let section = ana.viewer().get(&format!("/reviews/{}/file?path=logo.svg", review.id)).body;
    assert!(section.contains("alert"), "{section}");
    assert!(!section.contains("<img") && !section.contains("<script"), "{section}");
}
