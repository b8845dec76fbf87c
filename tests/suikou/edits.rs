//! Undo, and approving with one's own edits.

use crate::{
    policy::under,
    support::*,
    sync::{MANUAL, settle, team},
};

fn with_edits() -> Value {
    json!({ "action": "submit", "verdict": "approve", "with_edits": true })
}

/// A review of `topic`, approved with "TEN" in place of "ten", and the thread of that edit.
fn approved_with_an_edit(ana: &User) -> (Review, String) {
    let review = ana.create_diff(&[]);
    let thread = review.suggest("a.txt", (10, 10), "TEN\n");
    review.approve_with_edits();
    (review, thread)
}

fn gate(user: &User) -> Value {
    column(&user.run(&["gate"]).json()["blockers"], "kind")
}

fn undo_lines(side: &str, start: u32, end: u32) -> Value {
    json!({ "action": "comment", "path": "a.txt", "side": side, "start_line": start, "end_line": end, "undo": true })
}

#[test]
fn the_agent_is_asked_for_the_edits_and_is_then_approved_with_no_second_look() {
    let ana = under("resolved = true\n[checks]\ntests = 'grep -qi ten a.txt'");
    let review = ana.create_diff(&[]);
    ana.ok(&["check", &review.id]);
    let note = json!({ "action": "comment", "path": "a.txt", "start_line": 10, "critique_type": "note", "body": "```suggestion\nTEN\n```" });
    let thread = text(&review.act(note)["id"]);
    review.approve_with_edits();

    let asked = review.poll(&["--brief"]);
    assert_eq!((&asked["verdict"], &asked["stale"]), (&json!("request_changes"), &json!(false)));
    assert_eq!(asked["blockers"][0]["kind"], "edits_pending");
    assert!(text(&asked["blockers"][0]["message"]).contains("suikou review apply"));
    assert_eq!(asked["artifacts"][0]["comments"][0]["critique_type"], "fix_required");
    assert_eq!(gate(&ana), json!(["edits_pending"]));
    assert_eq!(ana.ok(&["status", "--json"])["reviews"][0]["state"], "with_author");
    assert!(!ana.run(&["status"]).stdout.contains("Changes requested"));
    assert!(
        review.page("").contains("Edits pending") && review.section("a.txt").contains("line 10")
    );

    assert_eq!(review.ok("apply", &[])["files"], json!(["a.txt"]));
    assert_eq!(review.blockers()[0], "edits_pending", "a review of commits needs the commit");
    ana.commit("Make the edits");
    assert_eq!(gate(&ana), json!(["check"]), "the check ran without the edits");
    ana.ok(&["check", &review.id]);
    let approved = review.poll(&[]);
    assert_eq!((&approved["approved"], &approved["reason"]), (&json!(true), &json!("approved")));
    assert_eq!(review.thread(&thread)["resolved"], true);
    assert_eq!(gate(&ana), json!([]));
    let note = ana.git(&["notes", "--ref=suikou", "show"]);
    assert!(note.contains("Approved by ana") && note.contains("] A suggested edit"), "{note}");
    review.assert_records_valid();
    ana.assert_sound();
}

#[test]
fn edits_by_hand_do_as_well_in_the_event_loop() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    review.suggest("a.txt", (10, 10), "TEN\n");
    review.approve_with_edits();
    let declined = ana.event(&[]);
    assert_eq!(declined["verdict"], "declined");
    assert_eq!(declined["comments"][0]["body"], "```suggestion\nTEN\n```");
    assert_eq!(column(&declined["blockers"], "kind"), json!(["edits_pending"]));
    let idle = ana.event(&[]);
    assert_eq!(
        (&idle["type"], &idle["declined"], &idle["owed"]),
        (&json!("idle"), &json!(true), &json!(1))
    );

    ana.edit("a.txt", "ten\n", "TEN\n");
    let approved = ana.event(&[]);
    assert_eq!(
        (&approved["verdict"], &approved["comments"][0]["resolved"]),
        (&json!("approved"), &json!(true))
    );
}

#[test]
fn a_waiter_that_sees_the_edits_made_shows_that_to_the_reviewer() {
    let (review, bo, _) = team(MANUAL);
    let thread = bo.suggest("a.txt", (10, 10), "TEN\n");
    bo.approve_with_edits();
    settle(&[&bo, &review]);
    assert_eq!(bo.blockers(), json!(["edits_pending"]), "the edited snapshot is not the work");
    review.poll(&[]);

    let waiter = review.waiter(&[]);
    review.user.edit("a.txt", "ten\n", "TEN\n").commit("Make the edits");
    assert_eq!(waiter.json()["approved"], true);
    settle(&[&review, &bo]);
    assert!(bo.is_approved());
    assert_eq!(bo.thread(&thread)["resolved"], true);
}

#[test]
fn any_other_edit_needs_a_round_that_shows_only_what_differs_from_the_approved_result() {
    let ana = User::on_topic();
    let (review, _) = approved_with_an_edit(&ana);
    review.ok("apply", &[]);
    ana.write("b.txt", "wasp\n").commit("Make the edits, and one more");
    assert_eq!(review.update()["round"], 2);
    assert_eq!(review.blockers(), json!(["content_changed"]));
    let patch = text(&review.ok("diff", &["--since", "1"])["patch"]);
    assert!(patch.contains("+wasp") && !patch.contains("a.txt"), "{patch}");
    let changed =
        review.user.viewer().api(&format!("reviews/{}/files?since=last", review.id), "files");
    let with_status =
        changed["files"].as_array().unwrap().iter().filter(|it| !it["status"].is_null());
    assert_eq!(Vec::from_iter(with_status.map(|file| text(&file["path"]))), ["b.txt"]);
}

#[test]
fn the_edits_can_be_made_after_a_rebase_and_land_without_another_snapshot() {
    let ana = User::on_topic();
    let (review, _) = approved_with_an_edit(&ana);
    ana.upstream(|main| _ = main.edit("a.txt", "line 1\n", "first\nline 1\n"));
    ana.git(&["rebase", "-q", "main"]);
    assert_eq!(review.blockers(), json!(["edits_pending"]));
    review.ok("apply", &[]);
    ana.commit("Make the edits");
    assert_eq!(gate(&ana), json!([]));

    ana.shell("git checkout -q main; git merge -q --ff-only topic").succeeded();
    let states = column(&ana.ok(&["audit", "--json", "main~2..main"])["commits"], "state");
    assert!(states.as_array().unwrap().iter().all(|state| state == "approved"), "{states}");
    assert_eq!(review.export()["landed_as"], "approved");
}

#[test]
fn the_content_without_the_edits_is_refused_whoever_else_approves_it() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    review.submit("approve");
    review.suggest("a.txt", (10, 10), "TEN\n");
    review.approve_with_edits();
    review.submit_as("bo", "approve");
    assert_eq!(gate(&ana), json!(["edits_pending"]));
    assert!(ana.git(&["notes", "--ref=suikou", "show"]).contains("Not approved"));

    ana.shell("git checkout -q main; git merge -q --ff-only topic").succeeded();
    assert_eq!(
        ana.run(&["audit", "--json", "main~1..main"]).json()["commits"][0]["state"],
        "vetoed"
    );
}

#[test]
fn a_second_approver_approves_the_result_and_a_later_veto_stands() {
    let ana = under("approvals = 2");
    let (review, _) = approved_with_an_edit(&ana);
    review.submit_as("bo", "approve");
    review.ok("apply", &[]);
    ana.commit("Make the edits");
    review.update();
    assert_eq!(review.blockers(), json!(["approvals"]));
    review.submit_as("bo", "approve");
    assert!(review.is_approved());
    review.submit("request_changes");
    assert_eq!(review.blockers()[0], "veto");
}

#[test]
fn an_approved_edit_is_changed_by_approving_again() {
    let ana = under("resolved = true");
    let (review, thread) = approved_with_an_edit(&ana);
    review.refuses(json!({ "action": "edit", "id": thread, "body": "No" }), "edit_conflict");
    review.refuses(json!({ "action": "delete", "id": thread }), "edit_conflict");

    let other = review.suggest("a.txt", (20, 20), "twenty\n");
    review.approve_with_edits();
    review.answer(&thread, "```suggestion\n10\n```", "draft");
    review.approve_with_edits();
    review.answer(&other, "And why is it here?", "now");
    review.ok("apply", &[]);
    assert_eq!(ana.read("a.txt"), lines(30).replace("line 10", "10").replace("line 20", "twenty"));
    ana.commit("Make the edits");
    review.update();
    assert_eq!(review.blockers(), json!(["open_thread"]), "the approver had not seen that reply");
    assert_eq!(review.thread(&thread)["resolved"], true);
}

#[test]
fn edits_that_cannot_be_made_are_refused_before_anything_is_published() {
    let ana = User::on_topic();
    let review = ana.create_diff(&[]);
    let refuses = |drafts: &[String], code, words: &str| {
        review.refuses(with_edits(), code);
        assert!(review.part("finish").contains(words), "{words}");
        drafts.iter().for_each(|id| _ = review.act(json!({ "action": "delete", "id": id })));
    };
    review.refuses(with_edits(), "no_changes");
    assert!(!review.part("finish").contains("Approve with my edits"));
    let overlapping =
        [review.suggest("a.txt", (9, 10), "x\n"), review.suggest("a.txt", (10, 11), "y\n")];
    refuses(&overlapping, "edit_conflict", "a.txt:9-10 and a.txt:10-11 overlap");
    refuses(
        &[review.undo("a.txt"), review.suggest("a.txt", (1, 1), "")],
        "edit_conflict",
        "overlap",
    );
    refuses(&[review.undo("a.txt")], "no_changes", "nothing to approve");
    refuses(&[review.suggest("a.txt", (10, 10), "ten\n")], "no_changes", "change nothing");
    refuses(&[review.suggest("b.txt", (1, 1), "x\n")], "edit_conflict", "not a file of the change");
    let on_old_side = json!({ "action": "comment", "path": "a.txt", "side": "old", "start_line": 10, "body": "```suggestion\nx\n```" });
    refuses(&[text(&review.act(on_old_side)["id"])], "edit_conflict", "old side");

    let outdated = review.suggest("a.txt", (10, 10), "TEN\n");
    review.refuses(
        json!({ "action": "submit", "verdict": "comment", "with_edits": true }),
        "invalid_payload",
    );
    let mut unseen = with_edits();
    unseen["shown_edits"] = json!("0".repeat(40));
    review.refuses(unseen, "edit_conflict");
    ana.edit("a.txt", "ten\n", "10\n").commit("Use digits");
    review.update();
    refuses(&[outdated], "edit_conflict", "its lines have changed");
}

#[test]
fn a_draft_follows_its_lines_into_a_later_snapshot_and_a_retry_approves_once() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    review.suggest("a.txt", (10, 10), "TEN\n");
    ana.edit("a.txt", "line 1\n", "zero\nline 1\n");
    review.update();
    let mut submit = with_edits();
    submit["request_id"] = json!("00000000-0000-4000-8000-000000000001");
    assert_eq!(review.act(submit.clone()), review.act(submit));
    ana.edit("a.txt", "ten\n", "TEN\n");
    assert!(review.is_approved());
}

#[test]
fn it_is_not_offered_where_nobody_may_approve_their_own_work() {
    let ana = under("self_approval = false");
    let review = ana.create_diff(&[]);
    ana.git(&["config", "user.email", "bo@example.com"]);
    review.suggest("a.txt", (10, 10), "TEN\n");
    assert!(!review.part("finish").contains("Approve with my edits"));
    review.refuses(with_edits(), "forbidden");
}

#[test]
fn a_file_that_git_filters_takes_no_edit_to_its_lines() {
    let ana = User::on_topic();
    ana.write(".git/info/attributes", "a.txt filter=tidy\n");
    let review = ana.create_diff(&[]);
    review.suggest("a.txt", (10, 10), "TEN\n");
    review.refuses(with_edits(), "edit_conflict");
}

#[test]
fn undoing_a_hunk_suggests_the_text_of_the_base() {
    let ana = User::on_topic();
    ana.edit("a.txt", "line 1\n", "").edit("a.txt", "line 5\n", "").edit(
        "a.txt",
        "line 20\n",
        "line 20\nx\ny\n",
    );
    let review = ana.worktree(&[]);
    review.refuses(undo_lines("new", 14, 14), "invalid_range");
    review.act(undo_lines("old", 1, 1));
    review.act(undo_lines("old", 5, 5));
    let mut with_reason = undo_lines("new", 7, 9);
    with_reason["body"] = json!("Digits are fine.");
    let thread = text(&review.act(with_reason)["id"]);
    review.act(undo_lines("new", 20, 20));
    review.approve_with_edits();
    assert_eq!(
        review.thread(&thread)["body"],
        "Digits are fine.\n\nUndo this change.\n\n```suggestion\nline 10\n```"
    );
    review.ok("apply", &[]);
    assert_eq!(ana.read("a.txt"), lines(30).replace("line 20\n", "line 20\nx\n"));
    assert!(review.is_approved());
}

#[test]
fn a_hunk_that_a_suggestion_cannot_give_back_exactly_is_refused() {
    let ana = User::on_topic();
    ana.edit("a.txt", "line 30\n", "line 30");
    ana.worktree(&[]).refuses(undo_lines("new", 30, 30), "invalid_range");
}

#[test]
fn any_kind_of_change_to_a_file_can_be_undone() {
    let ana = User::new();
    ana.write("gone/c.txt", "sea\r\n").write("old.txt", lines(9)).write("logo.bin", b"\0\x01");
    ana.write("run.sh", "true\n").commit("More files");
    let ana = ana.with_topic();
    ana.shell("git rm -qr gone; git mv old.txt new.txt; echo x >> new.txt; chmod +x run.sh; ln -s a.txt link").succeeded();
    ana.write("logo.bin", b"\0\x02")
        .write("added.txt", "new\n")
        .write("b.txt", "wasp")
        .commit("All kinds");
    let review = ana.create_diff(&[]);
    review.refuses(json!({ "action": "comment", "path": "link", "undo": true }), "edit_conflict");
    review.refuses(json!({ "action": "comment", "undo": true }), "invalid_payload");
    let threads = ["b.txt", "added.txt", "gone/c.txt", "new.txt", "logo.bin", "run.sh"]
        .map(|path| review.undo(path));
    review.approve_with_edits();
    assert!(text(&review.thread(&threads[0])["body"]).contains("\n+bee\n"));

    assert_eq!(review.ok("apply", &[])["files"].as_array().unwrap().len(), 7);
    assert_eq!(review.ok("apply", &[])["files"], json!([]));
    ana.commit("Make the edits");
    assert_eq!(ana.git(&["diff", "--name-only", "main"]), "a.txt\nlink");
    assert_eq!(review.ok("apply", &[])["files"], json!([]));
    assert!(review.is_approved());
}

/// The last release refuses a review with anything under `requires/`. Even a reader that did not
/// would find no approval of the unedited content, but a veto on it.
#[test]
fn an_older_reader_cannot_take_it_for_an_approval_of_the_unedited_content() {
    let ana = User::on_topic();
    let (review, _) = approved_with_an_edit(&ana);
    assert_eq!(review.stored("requires"), ["requires/edits"]);
    let judged = review.stored("submissions").into_iter().map(|path| {
        let record = review.record(&path);
        let file =
            review.stored_file(&format!("snapshots/{}/new/a.txt", text(&record["snapshot"])));
        (text(&record["verdict"]), file.contains("TEN"))
    });
    let expected = [("approve".to_owned(), true), ("request_changes".to_owned(), false)];
    assert_eq!(std::collections::BTreeSet::from_iter(judged), expected.into());
}

#[test]
fn a_file_that_a_folder_has_replaced_cannot_be_undone() {
    let ana = User::on_topic();
    ana.git(&["rm", "-q", "b.txt"]);
    ana.write("b.txt/inside", "wasp\n").commit("Make a folder");
    let review = ana.create_diff(&[]);
    review.undo("b.txt");
    review.refuses(with_edits(), "edit_conflict");
}

#[test]
fn the_threads_of_edits_are_resolved_also_if_the_work_lands_before_the_agent_waits() {
    let ana = User::on_topic();
    let (review, _) = approved_with_an_edit(&ana);
    review.ok("apply", &[]);
    ana.commit("Make the edit");
    ana.shell("git checkout -q main && git merge -q topic && git branch -qd topic").succeeded();
    assert_eq!(review.poll(&[])["approved"], true);
    let threads = ana.viewer().get(&format!("/api/reviews/{}/threads", review.id)).json();
    assert_eq!(column(&threads["threads"], "resolved"), json!([true]));
}
