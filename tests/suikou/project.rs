//! The rest of the project: opening, searching and commenting on files that the change leaves alone.

use crate::support::*;

const CALLER: &str = "fn main() {\n    retry(3);\n}\n";

/// The change edits `retry` in `src/net.rs`. `src/main.rs` calls it, and is unchanged.
fn caller() -> (User, Review) {
    let ana = User::new();
    ana.write("src/net.rs", "fn retry(times: u8) {}\n").write("src/main.rs", CALLER);
    ana.write(".gitignore", ".env\n").write(".env", "retry=SECRET\n").commit("Add code");
    ana.git(&["checkout", "-qb", "topic"]);
    ana.write("src/net.rs", "fn retry(seconds: u8) {}\n").commit("Count seconds");
    let review = ana.create_diff(&[]);
    (ana, review)
}

/// The files that some results name, in order.
fn headings(results: &str) -> Vec<&str> {
    results.split("<h3>").skip(1).map(|rest| rest.split('<').next().unwrap()).collect()
}

#[test]
fn any_file_opens_as_it_stood_at_the_snapshot() {
    let (ana, review) = caller();
    ana.upstream(|ana| _ = ana.write("src/main.rs", "later\n"));
    ana.write("src/main.rs", "on disk\n");
    assert!(review.part("paths?q=MAIN+src").contains("#file=src%2Fmain.rs"));
    assert!(!review.part("paths?q=src").contains("net.rs"));
    let section = review.part("file?path=src/main.rs&open=n1-99");
    assert!(section.contains("retry") && section.contains("Not in the change"), "{section}");
}

#[test]
fn an_ignored_file_is_never_shown_and_takes_no_comment() {
    let (ana, diff) = caller();
    for review in [diff, ana.worktree(&[]), ana.select("src/net.rs")] {
        for part in [
            "paths?q=env",
            "search?q=SECRET&in=project",
            "name?q=retry",
            "file?path=.env&open=n1-9",
        ] {
            let answer = review.part(part);
            assert!(!answer.contains("SECRET"), "{part}");
        }
        assert!(!review.part("paths?q=env").contains(".env"));
        for path in [".env", "../ana/.env", ".git/config", "src"] {
            review.refuses(
                json!({ "action": "comment", "path": path, "body": "?" }),
                "file_not_found",
            );
        }
        assert!(review.part("search?q=retry(3&in=project").contains("src/main.rs"));
    }
}

#[test]
fn a_search_has_the_change_apart_from_the_rest_and_takes_no_pattern() {
    let (_, review) = caller();
    assert_eq!(headings(&review.part("search?q=retry")), ["src/net.rs"]);
    assert_eq!(headings(&review.part("search?q=retry&in=project")), ["src/main.rs"]);
    for query in ["Retry", "r.try", "--all", "zzz%0Aretry", "%00"] {
        assert_eq!(headings(&review.part(&format!("search?q={query}&in=project"))), [""; 0]);
    }
}

#[test]
fn a_name_has_its_definitions_and_then_its_uses() {
    let (_, review) = caller();
    let results = review.part("name?q=retry");
    let (definitions, uses) = results.split_once(r#"class="uses""#).unwrap();
    assert_eq!((headings(definitions), headings(uses)), (vec!["src/net.rs"], vec!["src/main.rs"]));
    assert_eq!(headings(&review.part("name?q=retr")), [""; 0]);
}

#[test]
fn a_path_and_a_line_in_a_comment_is_a_link_if_the_project_has_that_file() {
    let (_, review) = caller();
    let body = "See main.rs:2, `src/net.rs:1-1`, gone.rs:3 and .env:1.\n\n```\nsrc/main.rs:3\n```";
    review.comment("src/net.rs", (1, 1), body, "now");
    let section = review.section("src/net.rs");
    let link = r##"<a href="#file=src%2Fmain.rs&amp;side=new&amp;line=2&amp;end=2">main.rs:2</a>"##;
    assert!(section.contains(link), "{section}");
    assert_eq!(section.matches("&amp;end=").count(), 2);
}

#[test]
fn a_thread_on_an_unchanged_file_reaches_the_agent_and_follows_edits() {
    let (ana, review) = caller();
    let snapshot = review.stored("snapshots");
    let id = review.comment("src/main.rs", (2, 2), "This means three tries.", "draft");
    review.submit("request_changes");
    assert_eq!(review.stored("snapshots"), snapshot);
    let kept = format!("{}:{}", review.reference(), review.stored("files")[0]);
    assert_eq!(ana.git(&["show", &kept]), CALLER.trim_end());

    let critique = review.poll(&["--brief"]);
    assert_eq!(critique["artifacts"][0]["title"], "src/main.rs");
    assert_eq!(critique["artifacts"][0]["comments"][0]["anchor"]["quote"], "    retry(3);");
    assert_eq!(review.paths(), json!(["src/net.rs"]));
    let line = || {
        let thread = review.thread(&id);
        assert_eq!(thread["outdated"], false);
        thread["anchor"]["start_line"].clone()
    };
    assert_eq!(line(), 2);

    ana.upstream(|ana| _ = ana.write("src/main.rs", format!("// One\n{CALLER}")));
    ana.git(&["rebase", "-q", "main"]);
    assert_eq!(line(), 3);
    ana.edit("src/main.rs", "// One\n", "// One\n// Two\n").commit("Explain");
    assert_eq!(line(), 4);
    ana.edit("src/main.rs", "retry(3)", "retry(30)").commit("Fix the caller");
    review.update();
    assert_eq!(review.thread(&id)["outdated"], true);
    assert!(review.section("src/main.rs").contains("What changed here"));
}

#[test]
fn commenting_on_an_unchanged_file_keeps_an_approval_and_passes_the_gate() {
    let (ana, review) = caller();
    review.submit("approve");
    review.comment("src/main.rs", (2, 2), "For later.", "now");
    assert!(review.is_approved());
    ana.ok(&["gate"]);
}

#[test]
fn a_draft_on_an_unchanged_file_publishes_nothing_of_it() {
    let (_, review) = caller();
    let tip = review.tip();
    review.comment("src/main.rs", (2, 2), "Perhaps.", "draft");
    assert_eq!(review.tip(), tip);
}

#[test]
fn a_clone_without_the_project_still_reads_the_thread_and_says_what_it_lacks() {
    let (ana, review) = caller();
    review.comment("src/main.rs", (2, 2), "This means three tries.", "now");
    let hub = ana.stranger("hub");
    hub.git(&["init", "-q", "--bare"]);
    ana.git(&["remote", "add", "origin", &hub.url()]);
    ana.ok(&["push", &review.id]);
    let ben = hub.clone_as("ben", &[]);
    ben.ok(&["pull"]);
    let theirs = ben.review(&review.id);
    let page = theirs.section("src/main.rs");
    assert!(page.contains("fn main") && page.contains("three tries") && !page.contains("Outdated"));
    assert!(theirs.part("search?q=retry&in=project").contains("git fetch"));
}

#[test]
fn a_name_is_matched_whole_in_any_script() {
    let ana = User::new();
    ana.write("kept.py", "größe = 1\n").write("other.py", "übergröße = größeß = größe\u{301}\n");
    ana.commit("Add code");
    ana.git(&["checkout", "-qb", "topic"]);
    ana.write("new.py", "print(größe)\n").write("newer.py", "print(größeä)\n").commit("Print");
    let review = ana.create_diff(&[]);
    assert_eq!(headings(&review.part("name?q=gr%C3%B6%C3%9Fe")), ["kept.py", "new.py"]);
    assert_eq!(headings(&review.part("name?q=gr")), [""; 0]);
}

#[test]
fn a_function_comes_before_local_variables_of_its_name() {
    let ana = User::new();
    ana.write("z.rs", "impl Z {\n    fn size(&self) -> u8 {\n        1\n    }\n}\n").commit("Add");
    ana.git(&["checkout", "-qb", "topic"]);
    let locals = "fn a() {\n    let size = z.size();\n    let mut size = 2;\n}\n";
    ana.write("a.rs", locals).commit("Use it");
    assert_eq!(headings(&ana.create_diff(&[]).part("name?q=size"))[..2], ["z.rs", "a.rs"]);
}

#[test]
fn the_syntax_tree_tells_a_definition_where_there_is_one_and_the_line_does_elsewhere() {
    let ana = User::new();
    ana.write("kept.c", "static int\nretry (void)\n{\n}\n").commit("Add a function");
    ana.git(&["checkout", "-qb", "topic"]);
    ana.write("a.py", "text = '''\ndef retry():\n'''\n").write("b.rb", "def retry\nend\n");
    ana.commit("Mention it");
    let results = ana.create_diff(&[]).part("name?q=retry");
    let (definitions, uses) = results.split_once(r#"class="uses""#).unwrap();
    assert_eq!((headings(definitions), headings(uses)), (vec!["b.rb", "kept.c"], vec!["a.py"]));
}
