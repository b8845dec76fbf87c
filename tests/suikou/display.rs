//! How files are shown: git's attributes, EditorConfig, languages, diagrams and searches.

use crate::support::*;

/// A file's section as the page first gets it.
fn first_look(review: &Review, path: &str) -> String {
    review.part(&format!("file?path={path}"))
}

#[test]
fn the_base_decides_what_is_folded_so_a_change_cannot_hide_itself() {
    let ana = User::new();
    ana.write(".gitattributes", "*.dat -diff\n*.bin binary\n").commit("Mark data");
    ana.write(".gitattributes", "a.txt -diff linguist-generated\n")
        .edit("a.txt", "line 3\n", "3\n");
    let review = ana.write("x.dat", "data\n").write("y.bin", "text\n").worktree(&[]);
    for path in ["x.dat", "y.bin"] {
        let section = first_look(&review, path);
        assert!(section.contains("as having no diff") && !section.contains("data-line"), "{path}");
    }
    assert!(first_look(&review, "a.txt").contains(r#"data-line="3""#));
}

#[test]
fn a_textconv_driver_gives_the_text_and_is_named() {
    let ana = User::new();
    ana.git(&["config", "diff.loud.textconv", "tr a-z A-Z <"]);
    ana.git(&["config", "diff.broken.textconv", "false"]);
    ana.write(".gitattributes", "*.loud diff=loud\n*.broken diff=broken\n").commit("Add drivers");
    let review = ana.write("a.loud", "quiet\n").write("a.broken", "plain\n").worktree(&[]);
    let converted = first_look(&review, "a.loud");
    assert!(converted.contains("QUIET") && converted.contains("tr a-z A-Z &lt;"));
    assert!(review.part("file?path=a.loud&rendered=false").contains("quiet"));
    let failed = first_look(&review, "a.broken");
    assert!(failed.contains("textconv command failed") && failed.contains("plain"));
}

#[test]
fn an_lfs_image_is_the_picture_if_this_clone_has_it() {
    let ana = User::new();
    let picture = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01";
    let pointer = |id: &str| {
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{id}\nsize 24\n")
    };
    let id = "ab".repeat(32);
    ana.write(format!(".git/lfs/objects/ab/ab/{id}"), picture);
    ana.write("here.png", pointer(&id)).write("away.png", pointer(&"cd".repeat(32)));
    let review = ana.worktree(&[]);
    assert!(first_look(&review, "here.png").contains("<img"));
    let image = ana.viewer().get(&format!("/reviews/{}/image?path=here.png&side=new", review.id));
    assert_eq!(image.header("Content-Type"), Some("image/png"));
    assert!(first_look(&review, "away.png").contains("oid sha256:cdcd"));
}

#[test]
fn a_file_is_coloured_like_its_kin_and_has_the_projects_tab_width() {
    let ana = User::new();
    ana.write(".editorconfig", "[*.jsonc]\ntab_width = 8\n").commit("Set tabs");
    let files = [
        ("Dockerfile.prod", "FROM debian\n"),
        ("a.jsonc", "{\n\t\"a\": 1\n}\n"),
        ("a.mdx", "# Title\n"),
    ];
    for (path, content) in files {
        ana.write(path, content);
    }
    let review = ana.write("a.unknown", "FROM debian\n").worktree(&[]);
    let is_coloured = |path: &str| {
        let section = review.part(&format!("file?path={path}&highlight&rendered=false"));
        section
            .split("<code")
            .skip(1)
            .any(|code| code.split("</code>").next().unwrap().contains("<span"))
    };
    for (path, _) in files {
        assert!(is_coloured(path), "{path}");
    }
    assert!(!is_coloured("a.unknown"));
    assert!(first_look(&review, "a.jsonc").contains(r#"data-tab="8""#));
    assert!(!first_look(&review, "a.unknown").contains("data-tab"));
}

#[test]
fn a_search_ignores_case_in_any_script_keeps_to_the_filter_and_has_more() {
    let ana = User::new();
    ana.write("old.txt", "Привет\n").commit("Greet");
    let review = ana.write("ru.txt", "Привет\n").write("many.log", lines(300)).worktree(&[]);
    let greeting = "%D0%BF%D1%80%D0%B8%D0%B2%D0%B5%D1%82";
    for place in ["change", "project"] {
        let found = review.part(&format!("search?q={greeting}&in={place}"));
        assert!(found.contains("<mark>Привет</mark>"), "{place}");
    }
    let matches =
        |more: &str| review.part(&format!("search?q=line{more}")).matches("<mark>").count();
    assert_eq!([matches(""), matches("&limit=1000"), matches("&filter=!*.log")], [200, 300, 0]);
}

#[test]
fn a_fix_of_only_a_line_ending_shows_in_its_thread() {
    let cases =
        [("one", "one\n", "A newline was added"), ("one\n", "one\r\n", "changed from LF to CRLF")];
    for (before, after, sentence) in cases {
        let ana = User::new();
        let review = ana.write("new.txt", before).worktree(&[]);
        let thread = review.comment("new.txt", (1, 1), "Mind the ending.", "draft");
        review.submit("request_changes");
        ana.write("new.txt", after);
        review.reply(&thread, "Done.");
        review.update();
        let section = review.section("new.txt");
        assert!(section.contains(sentence) && !section.contains("Nothing changed"), "{section}");
    }
}

#[test]
fn a_rename_by_upstream_or_the_author_keeps_the_viewed_mark() {
    for is_upstream in [true, false] {
        let ana = User::on_topic();
        let review = ana.create_diff(&[]);
        review.act(json!({ "action": "viewed", "path": "a.txt", "viewed": true }));
        review.submit("comment");
        let rename = |user: &User| {
            user.git(&["mv", "a.txt", "moved.txt"]);
        };
        if is_upstream {
            ana.upstream(rename);
            ana.git(&["rebase", "main"]);
        } else {
            rename(&ana);
            ana.commit("Rename");
        }
        review.update();
        assert_eq!(review.state()["files"], json!([{ "path": "moved.txt", "viewed": true }]));
        let is_listed = review.page("").contains(r#"data-path="moved.txt""#);
        assert_eq!(is_listed, !is_upstream, "since the last review");
    }
}

#[test]
fn a_thread_on_a_removed_line_stands_at_its_code_since_the_last_review() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    let on_old_line = json!({ "action": "comment", "path": "a.txt", "side": "old", "start_line": 10, "body": "Why?" });
    review.act(on_old_line);
    review.submit("comment");
    ana.edit("a.txt", "line 1\n", "top\nline 1\n").commit("Shift");
    review.update();
    let section = review.part("file?path=a.txt&since=1");
    let (above, _) = section.split_once("Why?").unwrap();
    let (_, last_number) = above.rsplit_once(r#"data-line=""#).unwrap();
    assert!(last_number.starts_with(r#"11""#), "{section}");
}

#[test]
fn a_diagram_is_an_image_that_can_do_nothing_and_a_bad_one_gives_its_reason() {
    let ana = User::new();
    let draw = |source: &str| ana.viewer().get(&format!("/diagram?theme=light&source={source}"));
    let drawn = draw("flowchart+LR%0AA--%3EB");
    assert_eq!(drawn.header("Content-Type"), Some("image/svg+xml"));
    assert!(drawn.header("Content-Security-Policy").unwrap().contains("sandbox"));
    assert!(draw("flowchart+LR%0AA--%3E|yes|B--%3ELast").body.contains(">Last<"));
    // The longest source fits in an address, even if every byte has to be escaped.
    let longest = format!("pie%0A%25%25{}%0A%22a%22:1", "%C3%A9".repeat(9990));
    assert_eq!(draw(&longest).header("Content-Type"), Some("image/svg+xml"));
    assert!(draw("nonsense").body.contains("This diagram is not drawn"));
    assert!(draw(&"a".repeat(20_001)).body.contains("over 20000 bytes"));
}
