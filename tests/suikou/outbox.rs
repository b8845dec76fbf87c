//! What a remote lacks is known, shown, and sent in the end.

use crate::{
    support::*,
    sync::{MANUAL, team},
};

fn unsent(user: &User) -> Value {
    user.ok(&["status", "--json"])["unsent"].clone()
}

fn go_offline(user: &User) {
    user.git(&["remote", "set-url", "origin", "file:///nowhere"]);
}

fn go_online(user: &User, origin: &User) {
    user.git(&["remote", "set-url", "origin", &origin.url()]);
}

#[test]
fn a_veto_given_offline_is_shown_as_unsent_and_a_viewer_with_no_page_open_sends_it() {
    let (ana, bo, origin) = team("");
    go_offline(&bo.user);
    bo.submit("request_changes");
    assert_eq!((unsent(&bo.user), &bo.state()["unsent"]), (json!([bo.id]), &json!(true)));
    assert!(bo.user.run(&["status"]).stdout.contains(&format!("Not yet sent: {}", &bo.id[28..])));
    for page in ["/".to_owned(), format!("/reviews/{}", bo.id)] {
        assert!(bo.user.viewer().get(&page).body.contains("Not yet sent"), "{page}");
    }

    // The viewer that is started next has never had a request.
    bo.user.run(&["stop"]).succeeded();
    let _viewer = bo.user.spawn(&["--port", "0", "--no-open"]);
    go_online(&bo.user, &origin);
    eventually("the veto is sent", || unsent(&bo.user) == json!([]));
    assert_eq!(ana.ok("wait", &[])["verdict"], "request_changes");
}

#[test]
fn a_deletion_made_offline_is_unsent_until_a_waiter_on_another_review_sends_it() {
    let (ana, _, origin) = team("");
    go_offline(&ana.user);
    ana.user.ok(&["review", "delete", &ana.id]);
    assert_eq!(unsent(&ana.user), json!([ana.id]));
    assert!(ana.user.viewer().get("/").body.contains("the deletion of 1 shared review"));
    ana.user.run(&["stop"]).succeeded();

    go_online(&ana.user, &origin);
    let private = ana.user.select("b.txt");
    let _waiter = ana.user.spawn(&["wait", &private.id]);
    eventually("the deletion is sent", || unsent(&ana.user) == json!([]));
    origin.fails(&["review", "show", &ana.id], "review_not_found");
    assert_eq!(origin.git(&["for-each-ref", "refs/suikou"]).lines().count(), 1);
}

#[test]
fn a_command_that_reaches_the_remote_sends_what_was_left_unsent() {
    let (ana, _, origin) = team("");
    let other = ana.user.select("b.txt");
    ana.user.ok(&["push", &other.id]);
    go_offline(&ana.user);
    other.ok("rename", &["--name", "Offline"]);
    go_online(&ana.user, &origin);
    ana.ok("rename", &["--name", "Online"]);
    assert_eq!((unsent(&ana.user), origin.review(&other.id).tip()), (json!([]), other.tip()));
}

#[test]
fn an_mcp_server_sends_what_was_left_unsent() {
    let (ana, _, origin) = team("");
    go_offline(&ana.user);
    ana.ok("rename", &["--name", "Offline"]);
    go_online(&ana.user, &origin);
    let _server = ana.user.spawn(&["mcp"]);
    eventually("it is sent", || origin.review(&ana.id).tip() == ana.tip());
}

#[test]
fn an_mcp_server_sends_the_replies_that_it_put_off_before_it_exits() {
    let (ana, _, origin) = team("");
    let thread = ana.comment("a.txt", (1, 1), "Why?", "ask");
    ana.user.run(&["stop"]).succeeded();
    let client = json!({ "name": "test", "version": "1" });
    let greeting =
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    let mut messages = vec![
        json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": greeting }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
    ];
    for id in 1..=5 {
        let arguments = json!({ "comment_id": thread, "body": format!("Reason {id}") });
        let params = json!({ "name": "reply", "arguments": arguments });
        messages
            .push(json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params }));
    }
    let input: String = messages.iter().map(|message| format!("{message}\n")).collect();
    ana.user.pipe(&["mcp"], input.as_bytes()).succeeded();
    assert_eq!(origin.review(&ana.id).stored("replies").len(), 5);
}

#[test]
fn a_review_that_is_shared_while_a_wait_is_blocked_gets_polled() {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    let review = ana.create_diff(&[]);
    let waiter = review.waiter(&[]);
    ana.run(&["stop"]).succeeded();
    ana.ok(&["push", &review.id]);
    crate::sync::join(&origin, "bo", &review, "").submit("approve");
    assert_eq!(waiter.json()["approved"], true);
}

#[test]
fn messages_that_follow_closely_share_a_push() {
    let (ana, bo, origin) = team("");
    origin.script("hooks/post-receive", "echo >> pushes");
    for number in 0..10 {
        bo.comment("a.txt", (1, 1), &format!("Comment {number}"), "now");
    }
    let remote = origin.review(&ana.id);
    eventually("all are sent", || unsent(&bo.user) == json!([]));
    assert_eq!(remote.stored("comments").len(), 10);
    let pushes = origin.read("pushes").len();
    assert!(pushes < 10, "{pushes} pushes");
}

#[test]
fn a_sync_sends_before_it_fetches_other_reviews() {
    let (ana, bo, origin) = team(MANUAL);
    bo.submit("request_changes");
    bo.user.git(&["config", "remote.origin.uploadpack", "false"]);
    bo.user.run(&["sync"]).failed("sync_failed").says("Cannot fetch");
    assert_eq!(origin.review(&ana.id).tip(), bo.tip());
}

#[test]
fn someone_who_may_not_push_still_pulls_and_keeps_the_reason() {
    let (ana, bo, _) = team(MANUAL);
    bo.submit("comment");
    ana.ok("rename", &["--name", "Renamed"]);
    ana.user.ok(&["push"]);
    bo.user.git(&["config", "remote.origin.receivepack", "false"]);
    let synced = bo.user.run(&["sync"]).failed("sync_failed").says("Cannot push").json();
    assert_eq!(synced["pulled"], json!([ana.id]));
    bo.user.ok(&["pull"]);
    let page = bo.user.viewer().get(&format!("/reviews/{}", bo.id)).body;
    assert!(page.contains("Cannot push to origin"));
}

#[test]
fn the_first_push_goes_where_git_would_and_the_review_syncs_there() {
    for setting in ["remote.pushDefault", "branch.topic.pushRemote"] {
        let ana = User::on_topic();
        let origin = ana.add_origin();
        let fork = ana.stranger("fork");
        fork.git(&["init", "-q", "--bare"]);
        let [earlier, review] = [(); 2].map(|()| ana.configure(MANUAL).create_diff(&[]));
        ana.ok(&["push", &earlier.id]);
        ana.git(&["remote", "add", "fork", &fork.url()]);
        ana.git(&["config", setting, "fork"]);

        ana.ok(&["push", &review.id]);
        earlier.ok("rename", &["--name", "Renamed"]);
        review.ok("rename", &["--name", "Renamed"]);
        assert_eq!(ana.ok(&["sync"])["pushed"], json!([earlier.id, review.id]));
        ana.ok(&["push", &earlier.id]);
        let list = ["for-each-ref", "--format=%(refname)", "refs/suikou"];
        assert_eq!((origin.git(&list), fork.git(&list)), (earlier.reference(), review.reference()));
    }
}

#[test]
fn a_push_that_one_of_two_urls_refuses_is_not_called_pushed() {
    for bad_one in ["refusing", "missing"] {
        let ana = User::on_topic();
        let origin = ana.add_origin();
        let bad = ana.stranger(bad_one);
        if bad_one == "refusing" {
            bad.git(&["init", "-q", "--bare"]);
            bad.script("hooks/pre-receive", "echo refusing on purpose; exit 1");
        }
        for url in [bad.url(), origin.url()] {
            ana.git(&["remote", "set-url", "--add", "--push", "origin", &url]);
        }
        let review = ana.create_diff(&[]);
        let ran = ana.run(&["push", &review.id]).failed("sync_failed").says(bad_one);
        assert_eq!(ran.json()["pushed"], json!([]));
    }
}

#[test]
fn settings_for_pushing_branches_do_not_apply() {
    let (ana, _, origin) = team(MANUAL);
    origin.git(&["config", "receive.advertisePushOptions", "true"]);
    origin.script("hooks/pre-receive", "[ \"${GIT_PUSH_OPTION_COUNT:-0}\" = 0 ]");
    ana.user.git(&["config", "push.gpgSign", "true"]);
    ana.user.git(&["config", "push.pushOption", "merge_request.create"]);
    ana.ok("rename", &["--name", "Renamed"]);
    assert_eq!(ana.user.ok(&["push"])["pushed"], json!([ana.id]));
}

#[test]
fn a_branch_that_is_in_the_way_is_named_as_the_cause() {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    origin.git(&["branch", "suikou", "main"]);
    let review = ana.create_diff(&[]);
    let push = ["push", &review.id, "--as-branches"];
    ana.run(&push).failed("sync_failed").says("'refs/heads/suikou' exists");
}
