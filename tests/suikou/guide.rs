//! The agent's description of its work, and its guide to reading it.

use crate::support::*;

fn four_files() -> (User, Review) {
    let ana = User::on_topic();
    ana.write("src/lib.rs", "lib\n").write("src/io/read.rs", "read\n").write("z.md", "zed\n");
    ana.commit("Add more");
    let review = ana.create_diff(&[]);
    (ana, review)
}

fn give_guide(review: &Review, guide: impl AsRef<[u8]>) -> Ran {
    let file = review.user.home.join("guide.json");
    review.user.write(&file, guide);
    review.user.run(&["review", "describe", &review.id, "--guide", file.to_str().unwrap()])
}

/// The titles and the files of a page, in order.
pub fn order_on_page(review: &Review, query: &str) -> Vec<String> {
    let page = review.settled_page(query);
    let mut found = Vec::new();
    for tag in page.split('<') {
        if let Some((_, rest)) = tag.split_once(" data-path=\"") {
            found.push(rest.split('"').next().unwrap().to_owned());
        } else if tag.starts_with("header class=\"chapter\"") {
            found.push("#".to_owned());
        }
    }
    found
}

#[test]
fn a_description_comes_as_a_reply_does_and_the_latest_stands() {
    let (ana, review) = four_files();
    assert_eq!(review.ok("show", &[])["description"], Value::Null);
    review.ok("describe", &["--body", "First"]);
    assert_eq!(review.ok("show", &[])["description"], "First");
    ana.pipe(&["review", "describe", &review.id], b"\xef\xbb\xbfFrom *stdin*\r\n").succeeded();
    assert_eq!(text(&review.ok("show", &[])["description"]).trim_end(), "From *stdin*");
    assert!(review.page("").contains("From <em>stdin</em>"));
    ana.fails(&["review", "describe", &review.id], "blank_body");
    review.assert_records_valid();
}

#[test]
fn a_review_is_created_with_its_description() {
    let ana = User::on_topic();
    let diff = ana.create_diff(&["--description", "Why"]);
    assert_eq!(diff.ok("show", &[])["description"], "Why");
    let created = ana.ok(&["review", "create", "--files", "b.txt", "--description", "A plan"]);
    assert_eq!(ana.review(&text(&created["review_id"])).ok("show", &[])["description"], "A plan");
}

#[test]
fn saying_the_same_again_writes_nothing() {
    let (_, review) = four_files();
    let guide = r#"{"sections": [{"title": "All", "files": ["src"]}]}"#;
    give_guide(&review, guide).succeeded();
    review.ok("describe", &["--body", "Why"]);
    let tip = review.tip();
    give_guide(&review, guide).succeeded();
    review.ok("describe", &["--body", "Why"]);
    assert_eq!(review.tip(), tip);
}

#[test]
fn sections_order_the_files_and_the_rest_follow() {
    let (_, review) = four_files();
    let guide = json!({ "sections": [
        { "title": "Docs", "body": "Read *this*", "files": ["./z.md"] },
        { "title": "Code", "files": ["src/lib.rs", "src/"] },
    ] });
    give_guide(&review, guide.to_string()).succeeded();
    let shown = review.ok("show", &[]);
    assert_eq!(
        column(&shown["guide"]["sections"], "files"),
        json!([["z.md"], ["src/lib.rs", "src"]])
    );
    assert_eq!(shown["description"], Value::Null);

    let guided = ["#", "z.md", "#", "src/lib.rs", "src/io/read.rs", "#", "a.txt"];
    assert_eq!(order_on_page(&review, ""), guided);
    assert!(review.page("").contains("Everything else"));
    let by_path = ["src/io/read.rs", "src/lib.rs", "a.txt", "z.md"];
    assert_eq!(order_on_page(&review, "order=path"), by_path);

    give_guide(&review, r#"{"sections": []}"#).succeeded();
    assert_eq!(review.ok("show", &[])["guide"], Value::Null);
    assert_eq!(order_on_page(&review, ""), by_path);
}

#[test]
fn a_guide_follows_a_rename_and_hides_no_later_file() {
    let (ana, review) = four_files();
    give_guide(&review, r#"{"sections": [{"title": "Docs", "files": ["z.md"]}]}"#).succeeded();
    ana.git(&["mv", "z.md", "y.md"]);
    ana.git(&["rm", "-rq", "src"]);
    ana.write("new.txt", "new\n").commit("Move things");
    assert_eq!(review.ok("show", &[])["guide"]["sections"][0]["files"], json!(["y.md"]));
    review.update();
    assert_eq!(order_on_page(&review, ""), ["#", "y.md", "#", "a.txt", "new.txt"]);
}

#[test]
fn a_section_on_lines_stands_above_them_and_follows_them() {
    let (ana, review) = four_files();
    let guide = json!({ "sections": [
        { "title": "The end", "body": "Start here", "files": ["a.txt:25-27"] },
        { "title": "The edit", "body": "Then *this*", "files": ["a.txt:10"] },
    ] });
    give_guide(&review, guide.to_string()).succeeded();
    assert_eq!(review.ok("show", &[])["guide"], guide);
    assert_eq!(order_on_page(&review, "")[..3], ["#", "a.txt", "#"]);
    let section = review.section("a.txt");
    let parts = ["Then <em>this</em>", ">line 9<", "lines 25–27", ">line 26<"];
    let [words, before, second, unfolded] = parts.map(|text| section.find(text).expect(text));
    assert!(before < words && words < second && second < unfolded);
    assert!(!section.contains("Start here"), "that stands above the file");

    ana.git(&["mv", "a.txt", "c.txt"]);
    ana.edit("c.txt", "line 1\n", "zero\nline 1\n").commit("Move things");
    review.update();
    assert!(review.section("c.txt").contains("lines 26–28"));
    give_guide(&review, guide.to_string().replace("a.txt", "c.txt")).succeeded();
    assert!(review.section("c.txt").contains("lines 25–27"));
}

#[test]
fn a_bad_guide_is_refused_with_its_fault_named() {
    let (_, review) = four_files();
    let tip = review.tip();
    for (guide, code, named) in [
        (r#"{"sections": [{"title": "A", "files": ["b.txt"]}]}"#, "file_not_found", "b.txt"),
        (r#"{"sections": [{"title": "A", "files": ["sr"]}]}"#, "file_not_found", "sr"),
        (r#"{"sections": [{"title": "A", "files": ["src:1"]}]}"#, "file_not_found", "src:1"),
        (r#"{"sections": [{"title": "A", "files": ["a.txt:9-31"]}]}"#, "invalid_range", "30 lines"),
        (r#"{"sections": [{"title": "A", "files": ["a.txt:9-2"]}]}"#, "invalid_range", "a.txt:9-2"),
        (r#"{"sections": [{"title": " ", "files": []}]}"#, "invalid_payload", "sections[0].title"),
        (r#"{"sections": [{"title": "A"}]}"#, "invalid_payload", "files"),
        ("{", "invalid_payload", "guide"),
    ] {
        give_guide(&review, guide).failed(code).says(named);
    }
    assert_eq!(review.tip(), tip);
}

#[test]
fn a_guide_saved_as_utf_16_gives_the_same_result() {
    let (_, review) = four_files();
    let guide = "\u{feff}{\r\n\"sections\": [{\"title\": \"Café\", \"files\": [\"z.md\"]}]}\r\n";
    give_guide(&review, Vec::from_iter(guide.encode_utf16().flat_map(u16::to_le_bytes)))
        .succeeded();
    let expected = json!({ "sections": [{ "title": "Café", "files": ["z.md"] }] });
    assert_eq!(review.ok("show", &[])["guide"], expected);
}

#[test]
fn describing_keeps_an_approval_and_the_guides_file_stays_out_of_the_work() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    review.submit("approve");
    ana.write("guide.json", r#"{"sections": [{"title": "A", "files": ["a.txt"]}]}"#);
    review.ok("describe", &["--guide", "guide.json", "--body", "Why"]);
    assert_eq!(review.paths(), json!(["a.txt"]));
    assert!(review.is_approved());
}

#[test]
fn a_folder_is_marked_viewed_at_once_and_finishing_counts_the_rest() {
    let (_, review) = four_files();
    assert!(!review.part("finish").contains("viewed"));
    review.act(json!({ "action": "viewed", "path": "src", "viewed": true }));
    let viewed = || column(&review.state()["files"], "viewed");
    assert_eq!(viewed(), json!([false, true, true, false]));
    assert!(review.part("finish").contains("You have not marked 2 files as viewed."));
    review.act(json!({ "action": "viewed", "paths": ["src/io", "src/lib.rs"], "viewed": false }));
    assert_eq!(viewed(), json!([false, false, false, false]));
    review.refuses(
        json!({ "action": "viewed", "paths": ["a.txt", "no"], "viewed": true }),
        "file_not_found",
    );
}
