//! Pictures in comments, replies and descriptions.

use std::fs;

use crate::{
    support::*,
    sync::{MANUAL, settle, team},
};

/// A PNG by its signature, with bytes that any change of line endings or encoding would harm.
fn png(mark: u8) -> Vec<u8> {
    [&b"\x89PNG\r\n\x1a\n\0\r\n\xff"[..], &[mark]].concat()
}

fn try_paste(review: &Review, bytes: &[u8]) -> Value {
    let answer =
        review.user.viewer().post(&format!("/api/reviews/{}/pictures", review.id), bytes).json();
    assert_valid("api/picture", &answer);
    answer
}

/// The Markdown that shows a picture which the reviewer has pasted.
fn paste(review: &Review, bytes: &[u8]) -> String {
    text(&try_paste(review, bytes)["markdown"])
}

/// The content of each file that a message gives the agent.
fn opened(message: &Value) -> Vec<Vec<u8>> {
    let attachments = message["attachments"].as_array().into_iter().flatten();
    attachments.map(|it| fs::read(text(&it["path"])).unwrap()).collect()
}

#[test]
fn a_picture_is_a_draft_until_its_message_is_published_and_is_stored_once() {
    let (review, bo, _) = team(MANUAL);
    let [shown, dropped] = [1, 2].map(|mark| paste(&bo, &png(mark)));
    let thread = bo.comment("a.txt", (10, 10), &format!("Too wide. {shown}"), "draft");
    let discarded = bo.comment("a.txt", (1, 1), &dropped, "draft");
    bo.act(json!({ "action": "delete", "id": discarded }));
    bo.comment("a.txt", (2, 2), "No picture", "now");
    assert_eq!(bo.stored("pictures"), [""; 0]);
    assert!(bo.section("a.txt").contains("image?attachment="));

    bo.act(json!({ "action": "submit", "verdict": "request_changes", "body": shown }));
    assert_eq!(bo.stored("pictures").len(), 1);
    settle(&[&bo, &review]);
    assert_eq!(opened(&review.thread(&thread)), [png(1)]);
    let markdown = review.user.run(&["review", "export", &review.id, "--format", "markdown"]);
    markdown.prints(&text(&review.thread(&thread)["attachments"][0]["path"]));
    review.user.assert_sound();
}

#[test]
fn an_event_brings_the_pictures_of_a_reply_and_of_an_edit() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    let thread = review.comment("a.txt", (10, 10), "Look", "ask");
    assert_eq!(ana.event(&[]).get("attachments"), None);
    review.answer(&thread, &paste(&review, &png(1)), "now");
    let event = ana.event(&[]);
    assert_eq!((opened(&event), opened(&event["messages"][1])), (vec![png(1)], vec![png(1)]));
    review.act(json!({ "action": "edit", "id": thread, "body": paste(&review, &png(2)) }));
    assert_eq!(opened(&ana.event(&[])), [png(2)]);
    assert_eq!(review.stored("pictures").len(), 2);
}

#[test]
fn an_agent_shows_before_and_after_and_its_screenshots_stay_out_of_the_work() {
    let ana = User::on_topic();
    ana.write("logo.png", png(0));
    let review = ana.worktree(&[]);
    let thread = review.comment("a.txt", (10, 10), "Show me", "now");
    ana.write("before.png", png(1)).write("shots/after.png", png(2));
    let reply = [
        "comment",
        "reply",
        &thread,
        "--body",
        "Fixed.",
        "--attach",
        "before.png",
        "--attach",
        "shots/after.png",
    ];
    assert_eq!(ana.ok(&reply), ana.ok(&reply));
    review.ok("describe", &["--body", "A new logo.", "--attach", "logo.png"]);

    assert_eq!(opened(&review.thread(&thread)["replies"][0]), [png(1), png(2)]);
    assert_eq!(review.paths(), json!(["a.txt", "logo.png"]));
    let page = review.page("");
    assert!(page.contains(r#"alt="after.png""#) && page.contains(r#"alt="logo.png""#));
    let name = review.stored("pictures")[0].rsplit('/').next().unwrap().to_owned();
    let served = ana.viewer().get(&format!("/reviews/{}/image?attachment={name}", review.id));
    assert_eq!((served.status, served.header("Content-Type")), (200, Some("image/png")));
}

#[test]
fn anything_but_a_picture_within_the_limit_is_refused() {
    let ana = User::on_topic();
    ana.configure("[limits]\npicture_bytes = 20");
    let review = ana.create_diff(&[]);
    let thread = review.comment("a.txt", (10, 10), "Show me", "now");
    let large = png(1).repeat(2);
    ana.write("secret.png", "TOKEN=1\n").write("drawing.svg", "<svg/>").write("large.png", &large);
    for (file, code) in [
        ("secret.png", "not_a_picture"),
        ("drawing.svg", "not_a_picture"),
        ("large.png", "too_large"),
        ("none.png", "file_not_found"),
    ] {
        ana.fails(&["comment", "reply", &thread, "--body", "Here.", "--attach", file], code);
        ana.fails(&["review", "describe", &review.id, "--body", "Here.", "--attach", file], code);
    }
    assert_eq!(try_paste(&review, b"<svg/>")["error"], "not_a_picture");
    assert_eq!(try_paste(&review, &large)["error"], "too_large");
}

#[test]
fn an_agent_cannot_publish_or_open_a_drafted_picture_by_naming_it() {
    let review = User::on_topic().create_diff(&[]);
    let thread = review.comment("a.txt", (10, 10), "Why?", "now");
    review.reply(&thread, &paste(&review, &png(1)));
    assert_eq!(review.stored("pictures"), [""; 0]);
    assert_eq!(review.thread(&thread)["replies"][0].get("attachments"), None);
}

#[test]
fn other_bytes_under_a_pictures_name_reach_nobody_and_a_purge_leaves_no_copy() {
    let (review, bo, _) = team(MANUAL);
    let thread = bo.comment("a.txt", (10, 10), &paste(&bo, &png(1)), "now");
    settle(&[&bo, &review]);
    let copy = text(&review.thread(&thread)["attachments"][0]["path"]);
    fs::write(&copy, "altered").unwrap();
    assert_eq!(opened(&review.thread(&thread)), [png(1)]);
    review.tamper(&review.stored("pictures")[0], Some("<script>"));
    assert_eq!(review.thread(&thread).get("attachments"), None);

    bo.ok("delete", &["--purge"]);
    settle(&[&bo, &review]);
    for user in [&bo.user, &review.user] {
        assert_eq!(user.shell("find .git/suikou -name '*.png'").stdout, "");
    }
}
