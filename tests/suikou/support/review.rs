//! One review, through the command line, the HTTP API and git.

use std::fs;

use super::*;

/// A review, as one user sees it.
#[derive(Clone)]
pub struct Review {
    pub user: User,
    pub id: String,
}

impl Review {
    /// `suikou review <verb> <id> <options>`
    #[track_caller]
    pub fn ok(&self, verb: &str, options: &[&str]) -> Value {
        self.user.ok(&[&["review", verb, &self.id], options].concat())
    }

    #[track_caller]
    pub fn export(&self) -> Value {
        self.ok("export", &[])
    }

    #[track_caller]
    pub fn update(&self) -> Value {
        self.ok("update", &[])
    }

    /// What a `wait` finds at once.
    #[track_caller]
    pub fn poll(&self, options: &[&str]) -> Value {
        self.ok("wait", &[&["--timeout", "0"], options].concat())
    }

    /// Starts a command, and returns once it is blocked on this review.
    pub fn blocked(&self, arguments: &[&str]) -> Running {
        let running = self.user.spawn(arguments);
        eventually("the agent waits", || self.state()["agent_waiting"] == true);
        running
    }

    pub fn waiter(&self, options: &[&str]) -> Running {
        self.blocked(&[&["wait", &self.id], options].concat())
    }

    #[track_caller]
    pub fn paths(&self) -> Value {
        column(&self.ok("files", &[])["files"], "path")
    }

    #[track_caller]
    pub fn is_approved(&self) -> bool {
        let critique = self.export();
        let approved = critique["approved"] == true;
        assert_eq!(critique["verdict"] == "approve", approved);
        assert_eq!(critique["blockers"] == json!([]), approved);
        for artifact in critique["artifacts"].as_array().unwrap() {
            assert_eq!(
                (&artifact["approved"], &artifact["verdict"]),
                (&critique["approved"], &critique["verdict"])
            );
            assert_eq!(artifact["approved_round"].is_number(), approved);
        }
        approved
    }

    /// The kinds of what blocks the review, which every output has to agree on.
    #[track_caller]
    pub fn blockers(&self) -> Value {
        let blockers = self.export()["blockers"].clone();
        assert_eq!(self.ok("show", &[])["blockers"], blockers);
        assert_eq!(self.state()["blockers"], blockers);
        column(&blockers, "kind")
    }

    /// The commit that took the change, which every output has to agree on.
    #[track_caller]
    pub fn landed(&self) -> Value {
        let landed = self.export()["landed"].clone();
        assert_eq!(self.ok("show", &[])["landed"], landed);
        landed
    }

    /// Submits as another person, in the same clone.
    #[track_caller]
    pub fn submit_as(&self, name: &str, verdict: &str) -> Value {
        self.user.git(&["config", "user.name", name]);
        self.user.git(&["config", "user.email", &format!("{name}@example.com")]);
        let submission = self.submit(verdict);
        self.user.git(&["config", "--remove-section", "user"]);
        submission
    }

    /// The exported comments, each with its artifact's `title`.
    #[track_caller]
    pub fn comments(&self, options: &[&str]) -> Value {
        let critique = self.ok("export", options);
        let of = |artifact: &Value| {
            let mut comments = artifact["comments"].as_array().unwrap().clone();
            comments.iter_mut().for_each(|comment| comment["title"] = artifact["title"].clone());
            comments
        };
        critique["artifacts"].as_array().unwrap().iter().flat_map(of).collect()
    }

    #[track_caller]
    pub fn thread(&self, id: &str) -> Value {
        self.comments(&["--all"])
            .as_array()
            .unwrap()
            .iter()
            .find(|comment| comment["id"] == id)
            .expect("no such thread")
            .clone()
    }

    #[track_caller]
    pub fn reply(&self, thread: &str, body: &str) -> String {
        text(&self.user.ok(&["comment", "reply", thread, "--body", body])["reply_id"])
    }

    pub fn state(&self) -> Value {
        let state = self.user.viewer().get(&format!("/api/reviews/{}", self.id)).json();
        assert_valid("api/review", &state);
        state
    }

    pub fn try_act(&self, action: &Value) -> Answer {
        let answer = self
            .user
            .viewer()
            .post(&format!("/api/reviews/{}/actions", self.id), action.to_string().as_bytes());
        assert_valid("api/action-result", &answer.json());
        answer
    }

    #[track_caller]
    pub fn act(&self, action: Value) -> Value {
        assert_valid("api/action", &action);
        let answer = self.try_act(&action);
        assert_eq!(answer.status, 200, "{}", answer.body);
        answer.json()
    }

    /// An action that has to fail with `code`, and to write nothing.
    #[track_caller]
    pub fn refuses(&self, action: Value, code: &str) {
        let before = (self.tip(), self.state());
        let answer = self.try_act(&action);
        assert!((400..500).contains(&answer.status), "{}: {}", answer.status, answer.body);
        assert_eq!(answer.json()["error"], code, "{}", answer.body);
        assert_eq!(before, (self.tip(), self.state()));
    }

    /// A comment on lines of the new side. `send` is `draft`, `now` or `ask`.
    #[track_caller]
    pub fn comment(&self, path: &str, (start, end): (u32, u32), body: &str, send: &str) -> String {
        text(&self.act(json!({ "action": "comment", "path": path, "start_line": start, "end_line": end, "body": body, "send": send }))["id"])
    }

    /// A person's reply.
    #[track_caller]
    pub fn answer(&self, thread: &str, body: &str, send: &str) -> String {
        text(
            &self.act(
                json!({ "action": "reply", "comment_id": thread, "body": body, "send": send }),
            )["id"],
        )
    }

    #[track_caller]
    pub fn resolve(&self, thread: &str) {
        self.act(json!({ "action": "resolve", "comment_id": thread }));
    }

    #[track_caller]
    pub fn submit(&self, verdict: &str) -> Value {
        self.act(json!({ "action": "submit", "verdict": verdict }))
    }

    /// Drafts a suggestion for lines of the new side. Each line of `text` ends in a newline.
    #[track_caller]
    pub fn suggest(&self, path: &str, lines: (u32, u32), text: &str) -> String {
        self.comment(path, lines, &format!("```suggestion\n{text}```"), "draft")
    }

    /// Drafts the undoing of a whole file.
    #[track_caller]
    pub fn undo(&self, path: &str) -> String {
        text(&self.act(json!({ "action": "comment", "path": path, "undo": true }))["id"])
    }

    #[track_caller]
    pub fn approve_with_edits(&self) -> Value {
        self.act(json!({ "action": "submit", "verdict": "approve", "with_edits": true }))
    }

    /// The review's page. `query` is what follows the `?`.
    #[track_caller]
    pub fn page(&self, query: &str) -> String {
        self.part(&format!("?{query}"))
    }

    /// The page of the whole change, once its folds and flags are worked out.
    #[track_caller]
    pub fn settled_page(&self, query: &str) -> String {
        self.part(&format!("to-read?since=start&{query}"));
        self.page(&format!("since=start&{query}"))
    }

    /// One of the page's own routes, with any query.
    #[track_caller]
    pub fn part(&self, route: &str) -> String {
        let answer = self.user.viewer().get(&format!("/reviews/{}/{route}", self.id));
        assert_eq!(answer.status, 200, "{}", answer.body);
        answer.body
    }

    /// A file's section of the page, unfolded and as source.
    #[track_caller]
    pub fn section(&self, path: &str) -> String {
        let query =
            form_urlencoded::Serializer::new(String::new()).append_pair("path", path).finish();
        let answer = self
            .user
            .viewer()
            .get(&format!("/reviews/{}/file?{query}&folded=false&rendered=false", self.id));
        assert_eq!(answer.status, 200, "{}", answer.body);
        answer.body
    }

    pub fn reference(&self) -> String {
        format!("refs/suikou/reviews/{}", self.id)
    }

    pub fn tip(&self) -> String {
        self.user.git(&["rev-parse", &self.reference()])
    }

    /// The stored files under `folder`.
    pub fn stored(&self, folder: &str) -> Vec<String> {
        self.user
            .git(&["ls-tree", "-rz", "--name-only", &self.reference(), folder])
            .split_terminator('\0')
            .map(str::to_owned)
            .collect()
    }

    pub fn record(&self, path: &str) -> Value {
        serde_json::from_str(&self.user.git(&["show", &format!("{}:{path}", self.reference())]))
            .unwrap()
    }

    /// Sets or removes a stored file behind suikou's back.
    pub fn tamper(&self, path: &str, content: Option<&str>) {
        let change = match content {
            Some(content) => {
                fs::write(self.user.home.join("blob"), content).unwrap();
                format!("100644 $(git hash-object -w ~/blob)\t{path}")
            }
            None => format!("0 {}\t{path}", "0".repeat(self.tip().len())),
        };
        let name = self.reference();
        let script = format!(
            "export GIT_INDEX_FILE=~/index; git read-tree {name}; echo \"{change}\" | git update-index --index-info
             git update-ref {name} $(git commit-tree -p {name} -m Tamper $(git write-tree))"
        );
        self.user.shell(&script).succeeded();
    }

    /// Checks every record against its schema, and returns the kinds that there were.
    #[track_caller]
    pub fn assert_records_valid(&self) -> std::collections::BTreeSet<&'static str> {
        let check = |path: &String| {
            let kind = match path.split('/').collect::<Vec<_>>()[..] {
                ["review.json"] => "review",
                ["purged.json"] => "purged",
                ["rounds", _] => "round",
                ["snapshots", _, "snapshot.json"] => "snapshot",
                ["snapshots", _, "old" | "new", ..] => return None,
                ["files" | "pictures" | "signatures", _, _] | ["requires", _] => return None,
                ["checks", _, name] if name.ends_with(".log") => return None,
                ["checks", _, _] => "check",
                ["comments", _, _] => "comment",
                ["imports", _, _] => "import",
                ["replies", _, _] => "reply",
                ["submissions", _, _] => "submission",
                ["changes", _, _] => "change",
                _ => panic!("{path} is no record"),
            };
            assert_valid(&format!("records/{kind}"), &self.record(path));
            Some(kind)
        };
        self.stored(".").iter().filter_map(check).collect()
    }
}
