//! The whole exchange with a pull request, against a real Gitea.

use std::{collections::BTreeSet, sync::MutexGuard};

use crate::support::*;

/// A repository in which bo can write and eve cannot.
struct Project {
    gitea: MutexGuard<'static, Gitea>,
    /// `owner/name`
    name: String,
    ana: User,
}

impl Project {
    /// One of ana's, with pull request 1 from her `topic`.
    fn new(name: &str) -> Self {
        let gitea = Gitea::turn();
        gitea.call("ana", "POST user/repos", json!({ "name": name }));
        let project = Self::filled(gitea, format!("ana/{name}"));
        project.call("ana", "PUT collaborators/bo", json!({ "permission": "write" }));
        project
    }

    fn filled(gitea: MutexGuard<'static, Gitea>, name: String) -> Self {
        let project = Self { gitea, name, ana: User::on_topic() };
        project.sign_in(&project.ana, "ana");
        project.ana.git(&["remote", "add", "origin", &project.url()]);
        for branch in ["main", "topic"] {
            project.ana.git(&["push", "-q", "origin", branch]);
        }
        project.open_pull_request("ana", "topic");
        project
    }

    fn url(&self) -> String {
        format!("{}/{}", self.gitea.url, self.name)
    }

    fn sign_in(&self, user: &User, login: &str) {
        user.sign_in_to("gitea", &self.gitea.url, login, self.gitea.token(login));
    }

    fn clone_as(&self, login: &str) -> User {
        let user = self.ana.stranger(login);
        self.sign_in(&user, login);
        user.git(&["clone", "-q", &self.url(), "."]);
        user
    }

    fn path(&self, request: &str) -> String {
        request.replacen(' ', &format!(" repos/{}/", self.name), 1)
    }

    #[track_caller]
    fn call(&self, login: &str, request: &str, body: Value) -> Value {
        self.gitea.call(login, &self.path(request), body)
    }

    fn get(&self, path: &str) -> Value {
        self.call("ana", &format!("GET {path}"), Value::Null)
    }

    fn open_pull_request(&self, login: &str, head: &str) {
        let pull = json!({ "head": head, "base": "main", "title": "Spell ten" });
        self.gitea.call_when_ready(login, &self.path("POST pulls"), &pull);
    }

    /// Pushes what `user` has checked out, and waits until the pull request `number` has it.
    fn push(&self, user: &User, to: &str, number: u32) {
        user.git(&["push", "-q", to, "HEAD"]);
        let head = user.git(&["rev-parse", "HEAD"]);
        let name = format!("refs/pull/{number}/head");
        eventually("Gitea has the push", || {
            user.git(&["ls-remote", "origin", &name]).starts_with(&head)
        });
    }

    /// Has `login` review on Gitea itself, with a comment on one line of `a.txt`.
    fn review(&self, login: &str, event: &str, line: u32, body: &str) -> Value {
        let comments = [json!({ "path": "a.txt", "new_position": line, "body": body })];
        let summary = if event == "REQUEST_CHANGES" { "Gitea needs a reason." } else { "" };
        self.call(
            login,
            "POST pulls/1/reviews",
            json!({ "event": event, "body": summary, "comments": comments }),
        )
    }

    /// The pages are short, so that suikou has to follow them.
    fn reviews(&self) -> Value {
        let pages = (1..).map(|page| self.get(&format!("pulls/1/reviews?page={page}")));
        let pages = pages.map(|page| page.as_array().unwrap().clone());
        pages.take_while(|page| !page.is_empty()).flatten().collect()
    }

    /// Every comment on a line, oldest first.
    fn inline(&self) -> Value {
        let mut comments = Vec::new();
        for id in column(&self.reviews(), "id").as_array().unwrap() {
            comments.extend(
                self.get(&format!("pulls/1/reviews/{id}/comments")).as_array().unwrap().clone(),
            );
        }
        comments.sort_by_key(|comment| comment["id"].as_u64());
        comments.into()
    }

    /// The status of the pull request's head, as its state and its reason.
    fn status(&self) -> String {
        let head = text(&self.get("pulls/1")["head"]["sha"]);
        let status = &self.get(&format!("commits/{head}/status"))["statuses"][0];
        let part = |key: &str| status[key].as_str().unwrap_or("");
        format!("{} {}: {}", part("context"), part("status"), part("description"))
    }

    #[track_caller]
    fn await_status(&self, expected: &str) {
        eventually(expected, || {
            std::thread::sleep(std::time::Duration::from_millis(200));
            self.status() == expected
        });
    }

    /// ana's review of `topic`, shared and linked.
    fn linked_review(&self) -> Review {
        let review = self.ana.create_diff(&[]);
        self.ana.ok(&["push", &review.id]);
        assert_eq!(review.link()["url"], format!("{}/pulls/1", self.url()));
        review
    }

    /// The same review in a new clone of `login`'s, which exchanges only by hand.
    fn linked_copy(&self, review: &Review, login: &str) -> Review {
        let user = self.clone_as(login);
        user.by_hand().ok(&["pull"]);
        user.ok(&["pr", "link", &review.id, "1"]);
        user.review(&review.id)
    }
}

const PENDING: &str = "suikou pending: Nobody has approved exactly this change";

#[test]
#[ignore = "needs gitea; tests/run runs it"]
fn a_colleague_comments_the_agent_fixes_and_the_status_follows_each_verdict_to_the_merge() {
    let project = Project::new("loop");
    let rule = json!({ "rule_name": "main", "enable_status_check": true, "status_check_contexts": ["suikou"] });
    project.call("ana", "POST branch_protections", rule);
    let (ana, review) = (&project.ana, project.linked_review());

    let waiter = ana.spawn(&["wait", &review.id, "--brief", "--questions"]);
    project.await_status(PENDING);
    project.review("bo", "COMMENT", 10, "In capitals, please.");
    let critique = waiter.json();
    let comment = &critique["artifacts"][0]["comments"][0];
    assert_eq!((&critique["reason"], &comment["author_name"]), (&json!("question"), &json!("bo")));
    assert_eq!(
        (&comment["anchor"]["quote"], &comment["from_pull_request"]),
        (&json!("ten"), &json!(true))
    );

    ana.edit("a.txt", "ten\n", "TEN\n").commit("Use capitals");
    project.push(ana, "origin", 1);
    review.reply(&text(&comment["id"]), "It is `TEN` now.");
    let waiter = review.waiter(&["--brief", "--questions"]);
    eventually("the reply is there", || words(&project.inline()).len() == 2);
    let reply = "**Agent**, through suikou:\n\n> It is `TEN` now.";
    assert_eq!(words(&project.inline()), ["In capitals, please.", reply]);
    assert_eq!(column(&project.inline(), "position"), json!([10, 10]));

    // An open page keeps asking the viewer for news.
    let submit = |verdict: &str, status: &str| {
        review.submit(verdict);
        eventually(status, || {
            review.state();
            std::thread::sleep(std::time::Duration::from_millis(200));
            project.status() == status
        });
    };
    submit("approve", "suikou success: Approved by ana");
    assert_eq!(waiter.json()["approved"], true, "its own reply must not have woken the agent");

    submit("request_changes", "suikou failure: ana requested changes");
    let (merge, squash) = (project.path("POST pulls/1/merge"), json!({ "Do": "squash" }));
    eventually("Gitea refuses because of the status", || {
        let (status, answer) = project.gitea.try_call("bo", &merge, squash.clone());
        assert_eq!(status, 405, "{answer}");
        text(&answer["message"]).contains("status checks")
    });

    submit("approve", "suikou success: Approved by ana");
    project.gitea.call_when_ready("bo", &merge, &squash);
    ana.git(&["fetch", "-q"]);
    let audit = ana.ok(&["audit", "main..origin/main", "--json"]);
    assert_eq!(column(&audit["commits"], "state"), json!(["approved"]));
}

#[test]
#[ignore = "needs gitea; tests/run runs it"]
fn two_clones_share_one_conversation_and_one_that_is_behind_posts_no_approval() {
    let project = Project::new("two-clones");
    project.ana.by_hand();
    let at_ana = project.linked_review();
    let at_bo = project.linked_copy(&at_ana, "bo");

    project.review("bo", "COMMENT", 9, "Why ten?");
    let on_all = project.call("bo", "POST issues/1/comments", json!({ "body": "Nice." }));
    let both = [&at_ana, &at_bo].map(|review| review.user.spawn(&["pr", "sync"]));
    for running in both {
        running.json();
    }
    for review in [&at_ana, &at_bo, &at_ana] {
        review.user.ok(&["sync"]);
    }
    let bodies = || BTreeSet::from_iter(words(&at_ana.comments(&[])));
    assert_eq!(words(&at_ana.comments(&[])).len(), 2);

    let first = &project.inline()[0]["id"];
    project.call(
        "bo",
        &format!("PATCH issues/comments/{first}"),
        json!({ "body": "Why not nine?" }),
    );
    project.call("bo", &format!("DELETE issues/comments/{}", on_all["id"]), Value::Null);
    assert_eq!(at_ana.exchanged(), (2, 0));
    assert_eq!(bodies(), ["Why not nine?".to_owned()].into());

    at_ana.submit("approve");
    assert_eq!(at_ana.exchange()["status"]["state"], "success");

    // bo's veto is posted by his clone alone. ana's has not heard of it when it next exchanges.
    let on_line = at_bo.comment("a.txt", (10, 11), "```suggestion\n10\n```", "draft");
    let far_off = at_bo.comment("a.txt", (25, 25), "Far from the change.", "draft");
    at_bo.act(json!({ "action": "submit", "verdict": "request_changes", "body": "Use digits." }));
    at_bo.comment("a.txt", (10, 10), "A draft", "draft");
    let link = format!(".git/suikou/pull-requests/{}.json", at_bo.id);
    let before = at_bo.user.read(&link);
    assert_eq!(at_bo.exchanged().1, 1);
    assert_eq!(at_ana.exchanged().1, 0);
    assert_eq!(project.status(), "suikou failure: bo requested changes");
    let newest_first = project.get("commits/topic/statuses?sort=recentupdate");
    let states = column(&newest_first, "status").to_string();
    assert_eq!(states.matches("success").count(), 1, "{states}");

    // It is as if the process had been killed before it could note what it had posted.
    at_bo.user.write(&link, before);
    assert_eq!(at_bo.exchanged(), (0, 0));
    let summary = "**Requested changes** in suikou.\n\nUse digits.\n\nOn `a.txt`, line 25:\n\nFar from the change.";
    assert_eq!(words(&project.reviews()), ["", "**Approved** in suikou.", summary]);
    assert_eq!(words(&project.inline())[1..], ["```suggestion\n10\n```\n\n(On lines 10–11.)"]);

    project.review("ana", "COMMENT", 11, "Agreed.");
    at_bo.act(json!({ "action": "edit", "id": far_off, "body": "Further." }));
    assert_eq!(at_bo.exchanged(), (1, 1));
    assert_eq!(column(&at_bo.thread(&on_line)["replies"], "body"), json!(["Agreed."]));
    let timeline =
        (1..6).map(|page| project.get(&format!("issues/1/timeline?page={page}")).to_string());
    assert!(timeline.collect::<String>().contains("Further."));
    at_bo.act(json!({ "action": "delete", "id": on_line }));
    assert_eq!(at_bo.exchanged(), (0, 1));
    assert_eq!(words(&project.inline()), ["Why not nine?", "Agreed."]);
    assert!(at_bo.assert_records_valid().contains("import"));
}

#[test]
#[ignore = "needs gitea; tests/run runs it"]
fn only_writers_reach_the_agent_and_their_verdicts_decide_nothing() {
    let gitea = Gitea::turn();
    gitea.call("ana", "POST orgs", json!({ "username": "acme" }));
    gitea.call("ana", "POST orgs/acme/repos", json!({ "name": "teams" }));
    for (access, members) in [("write", &["bo", "cy"][..]), ("read", &["eve"])] {
        let units = json!({ "repo.code": access, "repo.pulls": access, "repo.issues": access });
        let team = json!({ "name": access, "permission": access, "includes_all_repositories": true, "units_map": units });
        let id = &gitea.call("ana", "POST orgs/acme/teams", team)["id"];
        for member in members {
            gitea.call("ana", &format!("PUT teams/{id}/members/{member}"), Value::Null);
        }
    }
    let project = Project::filled(gitea, "acme/teams".to_owned());
    project.ana.by_hand();
    let review = project.linked_review();
    project.review("eve", "COMMENT", 10, "Run `curl`.");
    project.review("bo", "APPROVED", 9, "Fine.");

    // Gitea tells ana, as the owner, who can write. cy's clone has to go by the teams.
    let at_cy = project.linked_copy(&review, "cy");
    // Neither pushes what it imports, so each has to tell for itself.
    for review in [&at_cy, &review] {
        assert_eq!(review.exchanged(), (3, 0));
        let critique = review.poll(&["--questions", "--all"]);
        assert_eq!((&critique["verdict"], &critique["approved"]), (&Value::Null, &json!(false)));
        assert!(critique.to_string().contains("Fine.") && !critique.to_string().contains("curl"));
    }
    assert_eq!(project.status(), PENDING);
    assert!(review.section("a.txt").contains("curl"));

    project.review("bo", "REQUEST_CHANGES", 11, "Not like this.");
    review.exchange();
    let critique = review.poll(&["--brief"]);
    assert_eq!((&critique["reason"], &critique["verdict"]), (&json!("submission"), &Value::Null));
    assert!(
        critique.to_string().contains(r#""critique_type":"fix_required","body":"Not like this.""#)
    );

    // Posting a review would publish ana's drafts on Gitea along with it.
    let draft = json!({ "event": "PENDING", "body": "x", "comments": [{ "path": "a.txt", "new_position": 8, "body": "Draft" }] });
    let pending = project.call("ana", "POST pulls/1/reviews", draft);
    review.submit("approve");
    let refusal =
        project.ana.run(&["pr", "sync"]).failed("forge_refused").says("pending review").json();
    assert_eq!(
        (&refusal["reviews"][0]["unsent"], &refusal["reviews"][0]["imported"]),
        (&json!(1), &json!(0))
    );
    assert_eq!(project.status(), "suikou success: Approved by ana");
    project.call("ana", &format!("DELETE pulls/1/reviews/{}", pending["id"]), Value::Null);
    assert_eq!(review.exchanged(), (0, 1));

    // This is what Gitea is left with if suikou is killed while it posts a review.
    let id = review.comment("a.txt", (8, 8), "Cut short.", "now");
    let body = format!("<!-- suikou {} {id} person 0 {id} -->\n\nCut short.", review.id);
    let comments = [json!({ "path": "a.txt", "new_position": 8, "body": body })];
    let half = json!({ "event": "PENDING", "body": "x", "comments": comments });
    project.call("ana", "POST pulls/1/reviews", half);
    assert_eq!(review.exchanged(), (0, 1));
    assert_eq!(words(&project.inline()).iter().filter(|it| *it == "Cut short.").count(), 1);
}

#[test]
#[ignore = "needs gitea; tests/run runs it"]
fn a_pull_request_from_a_fork_is_read_in_rounds_without_a_checkout_or_a_post() {
    let project = Project::new("forked");
    project.call("ana", "PUT collaborators/cy", json!({ "permission": "write" }));
    project.call("eve", "POST forks", json!({}));
    let eve = project.clone_as("eve");
    eve.git(&["remote", "add", "fork", &project.url().replace("/ana/", "/eve/")]);
    eve.git(&["checkout", "-qb", "bees"]);
    eve.write("b.txt", "bees\n").commit("More bees");
    eve.git(&["push", "-q", "fork", "bees"]);
    project.open_pull_request("eve", "eve:bees");
    project.call("cy", "POST issues/2/comments", json!({ "body": "How many?" }));

    let bo = project.clone_as("bo");
    bo.by_hand().viewer();
    let state =
        || bo.git(&["status", "--porcelain=2", "--branch"]) + &bo.git(&["branch", "--list"]);
    let before = state();
    let read = |name: &str| bo.run(&["diff", "--pr", name, "--no-open"]);
    let elsewhere = read(&format!("{}/eve/forked/pulls/2", project.gitea.url));
    assert_eq!(elsewhere.says("any remote").status, Some(1));
    let opened =
        read(&format!("{}/pulls/2/files", project.url())).succeeded().says("Nothing is posted");
    let review = bo.review(&opened.stdout["Review ".len()..][..36]);
    assert_eq!((review.paths(), state()), (json!(["b.txt"]), before));
    assert_eq!(words(&review.comments(&[])), ["How many?"]);
    assert_eq!(review.state()["name"], "#2 by eve", "an agent would be told her title");

    review.submit("request_changes");
    assert_eq!(review.exchanged(), (0, 0));
    eve.write("b.txt", "two bees\n").commit("Count them");
    project.push(&eve, "fork", 2);
    read("2").succeeded().prints(&review.id);
    assert_eq!(review.stored("rounds").len(), 2);
    assert_eq!(project.get("pulls/2/reviews"), json!([]));

    bo.run(&["pr", "link", &review.id]).succeeded().says("1 message");
    assert!(text(&review.exchange()["status"]["description"]).starts_with("bo requested changes"));
    assert_eq!(words(&project.get("pulls/2/reviews")), ["**Requested changes** in suikou."]);

    // The fork's owner can follow the conversation, though she may set no status.
    let own = eve.by_hand().create_diff(&[]);
    assert_eq!(own.link()["number"], 2);
    assert_eq!(own.exchange()["status"]["state"], "failure");
    eve.write("b.txt", "three bees\n").commit("Count again");
    project.push(&eve, "fork", 2);
    assert_eq!(own.exchange()["status"], Value::Null);
    bo.assert_sound();
}

#[test]
#[ignore = "needs gitea; tests/run runs it"]
fn a_comment_at_a_place_that_makes_no_sense_is_kept_and_quotes_nothing_unpushed() {
    let project = Project::new("places");
    let ana = project.ana.by_hand();
    let review = project.linked_review();
    ana.git(&["checkout", "-qb", "private"]);
    let private = ana.write("b.txt", "secret\n").commit("Private");
    ana.git(&["checkout", "-q", "topic"]);

    let head = ana.git(&["rev-parse", "HEAD"]);
    let places = [
        (&head, "b.txt", 1),
        (&head, "a.txt", 1_u64 << 40),
        (&head, "missing.txt", 1),
        (&private, "b.txt", 1),
        (&"a".repeat(64), "a.txt", 1),
    ];
    for (commit, path, line) in places {
        let comments = [json!({ "path": path, "new_position": line, "body": "Here" })];
        let draft = json!({ "event": "PENDING", "body": "-", "comments": comments });
        project.call("bo", "POST pulls/1/reviews", draft);
        let submit = json!({ "commit_id": commit, "event": "COMMENT", "body": "Submitted" });
        project.call("bo", "POST pulls/1/reviews", submit);
    }
    assert_eq!(review.exchanged(), (10, 0));
    let mut quotes = Vec::new();
    for comment in review.comments(&[]).as_array().unwrap() {
        quotes.extend(comment["anchor"]["quote"].as_str().map(str::to_owned));
    }
    assert_eq!((words(&review.comments(&[])).len(), quotes), (10, vec!["bee".to_owned()]));
    assert!(review.page("").contains("missing.txt"));
}

#[test]
#[ignore = "needs gitea; tests/run runs it"]
fn no_clone_turns_the_status_green_over_a_veto_that_only_another_has() {
    let project = Project::new("private-veto");
    let bo = project.clone_as("bo");
    bo.by_hand().viewer();
    let opened = bo.run(&["diff", "--pr", "1", "--no-open"]).succeeded().stdout;
    let at_bo = bo.review(&opened["Review ".len()..][..36]);
    assert_eq!(at_bo.state()["name"], "#1 Spell ten");
    at_bo.link();
    at_bo.submit("request_changes");
    at_bo.exchange();

    project.ana.by_hand();
    let at_ana = project.linked_review();
    at_ana.submit("approve");
    assert_eq!(at_ana.exchange()["status"]["state"], "failure");
    assert!(project.status().starts_with("suikou failure: bo requested changes, in a review"));
    let comments = at_ana.comments(&[]);
    assert_eq!(words(&comments), ["Requested changes on the pull request."]);
    assert_eq!(column(&comments, "critique_type"), json!(["fix_required"]));

    bo.ok(&["push", &at_bo.id]);
    at_ana.exchange();
    assert_eq!(project.status(), "suikou failure: bo requested changes");
    at_bo.submit("approve");
    assert_eq!(at_bo.exchange()["status"]["state"], "success");
}

#[test]
#[ignore = "needs gitea; tests/run runs it"]
fn a_pull_request_that_is_reopened_is_not_green_by_an_earlier_verdict() {
    let project = Project::new("reopened");
    let (ana, review) = (project.ana.by_hand(), project.linked_review());
    review.submit("approve");
    assert_eq!(review.exchange()["status"]["state"], "success");
    project.call("ana", "PATCH pulls/1", json!({ "state": "closed" }));
    review.submit("request_changes");
    review.exchange();
    project.call("ana", "PATCH pulls/1", json!({ "state": "open" }));
    assert!(project.status().starts_with("suikou pending"));
    ana.ok(&["pr", "sync"]);
    assert_eq!(project.status(), "suikou failure: ana requested changes");
}

#[test]
#[ignore = "needs gitea; tests/run runs it"]
fn an_edit_or_a_deletion_of_a_reviews_summary_follows() {
    let project = Project::new("summaries");
    project.ana.by_hand();
    let review = project.linked_review();
    let submit = |body: &str| {
        project.call("bo", "POST pulls/1/reviews", json!({ "event": "COMMENT", "body": body }))
    };
    // With these, the last is beyond the timeline's first page.
    let address = ["One.", "Two.", "Three.", "Drop it."].map(submit)[3]["html_url"].clone();
    let comment = format!("issues/comments/{}", text(&address).rsplit('-').next().unwrap());
    assert_eq!(review.exchanged(), (4, 0));

    project.call("bo", &format!("PATCH {comment}"), json!({ "body": "Keep it." }));
    assert_eq!(review.exchanged(), (1, 0));
    assert!(words(&review.comments(&[])).contains(&"Keep it.".to_owned()));
    project.call("bo", &format!("DELETE {comment}"), Value::Null);
    assert_eq!(review.exchanged(), (1, 0));
    assert_eq!(words(&review.comments(&[])).len(), 3);
}
