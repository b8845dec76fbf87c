//! What format 1 stored still opens, whole. The fixtures are never regenerated.

use std::{collections::BTreeSet, fs};

use crate::support::*;

const FOLDERS: [&str; 7] =
    ["format-1", "evidence", "follow", "coverage", "edits", "pictures", "pull-request"];
const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures");

/// A repository with the reviews of one folder of fixtures, and what was expected of them.
fn unbundled(folder: &str) -> (User, Value) {
    let ana = User::new();
    let bundle = format!("{FIXTURES}/{folder}/reviews.bundle");
    ana.git(&["fetch", "-q", "--update-head-ok", &bundle, "+refs/*:refs/*"]);
    ana.git(&["reset", "-q", "--hard"]);
    let expected = fs::read(format!("{FIXTURES}/{folder}/expected.json")).unwrap();
    (ana, serde_json::from_slice(&expected).unwrap())
}

/// `actual` without the keys that `expected` lacks, since outputs may gain some.
fn known(actual: &Value, expected: &Value) -> Value {
    match (actual, expected) {
        (Value::Object(actual), Value::Object(expected)) => expected
            .iter()
            .filter_map(|(key, value)| Some((key.clone(), known(actual.get(key)?, value))))
            .collect(),
        (Value::Array(actual), Value::Array(expected)) if actual.len() == expected.len() => {
            actual.iter().zip(expected).map(|(actual, expected)| known(actual, expected)).collect()
        }
        _ => actual.clone(),
    }
}

#[test]
fn every_command_gives_what_it_gave_when_the_reviews_were_stored() {
    for folder in FOLDERS {
        let (ana, expected) = unbundled(folder);
        for (command, expected) in expected["commands"].as_object().unwrap() {
            let actual = ana.run(&command.split(' ').collect::<Vec<_>>()).json();
            assert_eq!(known(&actual, expected), *expected, "{folder}: {command}");
        }
    }
}

#[test]
fn the_fixtures_have_every_kind_of_record() {
    let mut records = BTreeSet::new();
    let mut changes = BTreeSet::new();
    for (ana, expected) in FOLDERS.map(unbundled) {
        for id in expected["reviews"].as_object().unwrap().values() {
            let review = ana.review(&text(id));
            records.extend(review.assert_records_valid());
            let stored = review.stored("changes");
            changes.extend(stored.iter().map(|path| text(&review.record(path)["kind"])));
        }
    }
    let join = |kinds: Vec<&str>| kinds.join(" ");
    assert_eq!(
        join(records.into_iter().collect()),
        "change check comment import purged reply review round snapshot submission"
    );
    assert_eq!(
        join(changes.iter().map(String::as_str).collect()),
        "commits delete delete_review describe dismiss dismiss_record edit edits_made follow guide home rename reopen resolve source"
    );
}

#[test]
fn a_stored_review_goes_on_with_its_drafts_viewed_marks_and_cursor() {
    let (ana, expected) = unbundled("format-1");
    ana.shell(&format!("cp -R '{FIXTURES}/format-1/private' .git/suikou")).succeeded();
    ana.ok(&["project", "create"]);
    let review = ana.review(&text(&expected["reviews"]["selection"]));
    assert_eq!(review.state()["files"][0], json!({ "path": "docs/plan.md", "viewed": true }));
    assert_eq!(review.poll(&[])["status"], "timeout");

    review.submit("approve");
    assert_eq!(review.poll(&[])["approved"], true);
    let comments = review.comments(&[]);
    assert_eq!(column(&comments, "body"), json!(["Which errors?", "A draft"]));
    assert_eq!(column(&comments[0]["replies"], "body"), json!(["A draft reply"]));
    ana.assert_sound();
}

#[test]
#[ignore = "needs ssh-keygen; tests/run runs it"]
fn stored_drafts_on_a_commit_and_on_an_unchanged_file_are_published() {
    let (ana, expected) = unbundled("evidence");
    ana.shell(&format!("cp -R '{FIXTURES}/evidence/private' .git/suikou")).succeeded();
    ana.ok(&["project", "create"]);
    let review = ana.review(&text(&expected["reviews"]["change"]));
    ana.make_key("ed25519");
    review.submit("comment");
    let comments = review.comments(&["--all"]);
    let with =
        |body: &str| comments.as_array().unwrap().iter().find(|it| it["body"] == body).unwrap();
    assert_eq!(with("A draft on an unchanged file")["anchor"]["selection"], "calls");
    assert_eq!(with("A draft on a commit")["commit"]["subject"], "Add a half");
}

#[test]
fn a_stored_log_still_shows_and_is_published_only_on_request() {
    let (ana, expected) = unbundled("evidence");
    let origin = ana.add_origin();
    ana.ok(&["project", "create"]);
    let review = ana.review(&text(&expected["reviews"]["change"]));
    let log = review.stored("checks").into_iter().find(|path| path.ends_with(".log")).unwrap();
    let output = ana.git(&["show", &format!("{}:{log}", review.reference())]);
    let check = text(&review.record(&log.replace(".log", ".json"))["id"]);
    assert!(!output.is_empty() && review.part(&format!("check?id={check}")) == output);
    assert!(review.part("share").contains(r#"name="share_output" required"#));

    ana.run(&["push", &review.id]).failed("sync_failed").says("--share-output");
    assert_eq!(origin.git(&["for-each-ref", "refs/suikou"]), "");
    assert_eq!(ana.ok(&["push", &review.id, "--share-output"])["pushed"], json!([review.id]));
    review.ok("rename", &["--name", "Renamed"]);
    assert_eq!(origin.review(&review.id).tip(), review.tip());
}

#[test]
fn a_stored_veto_that_was_taken_over_stands_and_a_private_log_shows_where_it_was_kept() {
    let (ana, expected) = unbundled("follow");
    ana.shell(&format!("cp -R '{FIXTURES}/follow/private' .git/suikou")).succeeded();
    ana.ok(&["project", "create"]);
    let review = ana.review(&text(&expected["reviews"]["second"]));
    assert_eq!(review.blockers(), json!(["veto"]));
    assert_eq!(review.poll(&[])["status"], "timeout", "the edit was delivered");
    let logs = review.stored("checks").into_iter().filter(|path| path.ends_with(".json"));
    let output =
        |path: String| review.part(&format!("check?id={}", text(&review.record(&path)["id"])));
    assert_eq!(BTreeSet::from_iter(logs.map(output)), ["private".into(), "shared".into()].into());
}

#[test]
fn stored_coverage_shows_with_its_tick_and_with_a_guide_to_lines() {
    let (ana, expected) = unbundled("coverage");
    ana.shell(&format!("cp -R '{FIXTURES}/coverage/private' .git/suikou")).succeeded();
    ana.ok(&["project", "create"]);
    let page = ana.review(&text(&expected["reviews"]["change"])).settled_page("");
    for shown in ["1 of 2 new lines ran", "1 flag, 0 left", "lines 2–3"] {
        assert!(page.contains(shown), "{shown}");
    }
}

#[test]
fn a_stored_link_knows_what_is_unsent() {
    let (ana, _) = unbundled("pull-request");
    ana.shell(&format!("cp -R '{FIXTURES}/pull-request/private' .git/suikou")).succeeded();
    let line = ana.run(&["pr", "sync"]).failed("unknown_forge").json();
    assert_eq!(column(&line["reviews"], "unsent"), json!([1]));
}
