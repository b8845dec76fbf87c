//! The hooks, fed the events that hosts send. `tests/hosts/` runs them in the hosts themselves.

use crate::support::*;

pub const CONVERSATION: &str = "talk-4f2a";

fn event(user: &User, conversation: &str) -> Value {
    json!({ "session_id": conversation, "cwd": user.dir })
}

/// Runs `command` as an agent in Claude Code would, and then the hook. Returns the hook's run.
pub fn call(user: &User, conversation: &str, command: &str) -> Ran {
    let mut event = event(user, conversation);
    event["hook_event_name"] = "PostToolUse".into();
    event["tool_name"] = "Bash".into();
    event["tool_input"] = json!({ "command": command });
    event["tool_response"] = json!({ "stdout": user.shell(command).stdout });
    let arguments = ["hook", "after-tool", "--host", "claude-code", "--port", "0"];
    user.pipe(&arguments, event.to_string().as_bytes()).succeeded()
}

/// A review of the working changes, which belongs to [`CONVERSATION`].
fn put_up() -> Review {
    let ana = User::on_topic();
    ana.viewer();
    call(&ana, CONVERSATION, "suikou review --worktree --timeout 0");
    ana.worktree(&[])
}

/// What `hook stop` has the agent go on with, if anything.
#[track_caller]
pub fn stop(user: &User, conversation: &str) -> Option<String> {
    let ran = user.pipe(&["hook", "stop"], event(user, conversation).to_string().as_bytes());
    let ran = ran.succeeded();
    assert_eq!(ran.stderr, "");
    (!ran.stdout.is_empty()).then(|| text(&ran.json()["reason"]))
}

fn start_listening(user: &User, host: &str) -> Running {
    let event = event(user, CONVERSATION).to_string();
    Running::start(user.suikou(&["hook", "stop", "--host", host]), Some(event.as_bytes()))
}

/// Ends the turn as in Claude Code, and returns once the hook is listening.
fn listen(review: &Review) -> Running {
    let hook = start_listening(&review.user, "claude-code");
    eventually("the hook listens", || review.state()["agent_takes_questions"] == true);
    hook
}

#[test]
fn putting_work_up_starts_the_viewer_and_shows_the_link_once() {
    let ana = User::on_topic();
    let answer = call(&ana, CONVERSATION, "suikou review create-diff").json();
    let id = text(&ana.ok(&["review", "list"])["reviews"][0]["id"]);
    let address = ana.ok(&["review", "url", &id]);
    let again = call(&ana, CONVERSATION, &format!("suikou wait {id} --timeout 0"));
    ana.run(&["stop"]).succeeded();

    assert_eq!(address["running"], true);
    let url = text(&address["url"]);
    assert_eq!(answer["systemMessage"], format!("Review it at {url}"));
    assert!(text(&answer["hookSpecificOutput"]["additionalContext"]).contains(&url));
    assert_eq!(again.stdout, "");
}

#[test]
fn the_end_of_a_turn_shows_the_fix_delivers_the_feedback_and_reminds_once() {
    let review = put_up();
    let ana = &review.user;
    assert_eq!(stop(ana, CONVERSATION), None);
    let [answered, ignored] =
        ["Use a digit", "And a test"].map(|body| review.comment("a.txt", (10, 10), body, "draft"));
    review.submit("request_changes");

    let critique = stop(ana, CONVERSATION).unwrap();
    assert!(critique.contains("Use a digit") && critique.contains(&answered), "{critique}");
    assert_eq!(review.poll(&[])["status"], "timeout");
    review.reply(&answered, "Done.");
    ana.edit("a.txt", "ten\n", "10\n");
    let reminder = stop(ana, CONVERSATION).unwrap();
    assert!(reminder.contains(&ignored) && !reminder.contains(&answered), "{reminder}");
    assert_eq!(review.state()["round"], 2);
    assert_eq!(stop(ana, CONVERSATION), None);

    review.comment("a.txt", (1, 1), "In passing", "now");
    assert!(stop(ana, CONVERSATION).unwrap().contains("In passing"));
    review.submit("approve");
    assert!(stop(ana, CONVERSATION).unwrap().contains("approved your work"));
}

#[test]
fn a_review_belongs_to_the_conversation_that_last_created_it_or_waited_on_it() {
    let review = put_up();
    let ana = &review.user;
    call(ana, "reader", &format!("suikou review export {}", review.id));
    call(ana, "critic", &format!("suikou wait {} --as critic --timeout 0", review.id));
    call(ana, "heir", &format!("suikou wait {} --timeout 0", &review.id[28..]));
    review.comment("a.txt", (1, 1), "Why?", "ask");
    for conversation in ["stranger", "reader", "critic", CONVERSATION] {
        assert_eq!(stop(ana, conversation), None, "{conversation}");
    }
    assert!(stop(&ana.at(&ana.home), "heir").unwrap().contains("Why?"));
}

#[test]
fn a_hook_is_silent_whatever_goes_wrong() {
    let review = put_up();
    let ana = &review.user;
    review.submit("request_changes");
    let known = event(ana, CONVERSATION).to_string();
    let is_silent = |user: &User, input: &str| {
        for hook in [&["stop"][..], &["stop", "--host", "claude-code"], &["end"]] {
            let ran = user.pipe(&[&["hook"], hook].concat(), input.as_bytes()).succeeded();
            assert_eq!(ran.stdout + &ran.stderr, "", "{hook:?} with {input}");
        }
    };
    is_silent(&ana.at(&ana.home), &event(&ana.at(&ana.home), "other").to_string());
    is_silent(ana, "not JSON");
    is_silent(ana.configure("port = "), &known);
    assert!(ana.at(&ana.home).read(".local/state/suikou/hooks.log").contains("config.toml"));
    ana.configure("").shell("mv .git ../away").succeeded();
    is_silent(ana, &known);
    assert_eq!(ana.run(&["hook", "stop", "--from-a-later-release"]).status, Some(1));
}

#[test]
fn an_agent_is_not_kept_in_a_loop_if_no_delivery_can_be_noted() {
    let review = put_up();
    let ana = &review.user;
    let block = "rm -rf .git/suikou/cursors ~/.local/state/suikou/repositories ~/tmp
                 touch .git/suikou/cursors ~/.local/state/suikou/repositories ~/tmp";
    review.submit("request_changes");
    ana.shell(block).succeeded();
    assert!(stop(ana, CONVERSATION).is_some());
    assert_eq!(stop(ana, CONVERSATION), None);
    assert_eq!(review.poll(&[])["verdict"], "request_changes");
}

#[test]
fn a_critique_that_a_host_would_cut_is_left_for_the_agents_own_wait() {
    let review = put_up();
    review.comment("a.txt", (1, 1), &"Long. ".repeat(2000), "ask");
    let told = stop(&review.user, CONVERSATION).unwrap();
    assert!(told.len() < 300 && told.contains(&format!("suikou wait {}", review.id)), "{told}");
    assert_eq!(review.poll(&["--questions"])["reason"], "question");
}

#[test]
fn an_idle_agent_is_woken_by_a_question_and_by_a_verdict_until_it_is_approved() {
    let review = put_up();
    let hook = listen(&review);
    let thread = review.comment("a.txt", (1, 1), "Why?", "ask");
    assert_eq!(hook.finish().says("Why?").status, Some(2));
    review.reply(&thread, "Because.");

    let hook = listen(&review);
    review.submit("approve");
    assert_eq!(hook.finish().says("approved your work").status, Some(2));
    start_listening(&review.user, "claude-code").finish().succeeded();
}

#[test]
fn only_the_latest_hook_of_an_open_conversation_listens() {
    let review = put_up();
    let ana = &review.user;
    let first = listen(&review);
    let second = start_listening(ana, "claude-code");
    first.finish().succeeded();
    ana.pipe(&["hook", "end"], event(ana, CONVERSATION).to_string().as_bytes()).succeeded();
    second.finish().succeeded();

    let third = listen(&review);
    call(ana, "heir", &format!("suikou wait {} --timeout 0", review.id));
    third.finish().succeeded();
}

#[test]
fn codex_is_woken_through_its_queue_and_given_the_words_only_when_it_asks() {
    let review = put_up();
    let ana = &review.user;
    let codex = ana.script(ana.home.join("bin/codex"), "echo \"$@\" > ~/queued");
    let mut hook = ana.suikou(&["hook", "stop", "--host", "codex"]);
    let path = std::env::var("PATH").unwrap();
    hook.env("PATH", format!("{}:{path}", codex.parent().unwrap().display()));
    let input = event(ana, CONVERSATION).to_string();
    assert_eq!(Running::start(hook, Some(input.as_bytes())).finish().succeeded().stdout, "");
    eventually("the listener waits", || review.state()["agent_waiting"] == true);

    review.comment("a.txt", (1, 1), "A private word", "ask");
    let queued = || std::fs::read_to_string(ana.home.join("queued")).unwrap_or_default();
    eventually("a message is queued", || queued().ends_with('\n'));
    assert!(queued().starts_with(&format!("queue --thread={CONVERSATION} --message ")));
    assert!(!queued().contains("private"));
    assert_eq!(review.poll(&["--questions"])["reason"], "question");
}

#[test]
fn the_page_and_the_inbox_say_whether_anyone_listens_and_how_to_resume() {
    let review = put_up();
    let ana = &review.user;
    let shows = |words: &str, resume: Value| {
        let row = &ana.viewer().api("reviews", "reviews")["reviews"][0];
        assert_eq!((&review.state()["resume_command"], &row["resume_command"]), (&resume, &resume));
        for page in [review.page(""), ana.viewer().get("/").body] {
            assert!(page.contains(words), "{words}");
            assert_eq!(page.contains(CONVERSATION), !resume.is_null());
        }
    };
    let folder = ana.dir.display();
    let resume = json!(format!("cd {folder} && claude --resume {CONVERSATION} 'See my review.'"));
    shows("Agent is working", Value::Null);
    let hook = listen(&review);
    shows("Agent is waiting", Value::Null);
    drop(hook);
    shows("No agent is waiting", resume.clone());

    // The shell stands for a host that dies in the middle of a turn.
    let input = event(ana, CONVERSATION);
    ana.shell(&format!("echo '{input}' | suikou hook after-tool --host codex; true")).succeeded();
    shows("No agent is waiting", resume);
    let stored = ana.shell("git cat-file --batch-all-objects --batch; cat $(find .git -type f)");
    assert!(!stored.succeeded().stdout.contains(CONVERSATION));
}
