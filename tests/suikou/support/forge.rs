//! Calling a forge on loopback, as one of its users would.

use super::*;

/// The status and the body of the answer. `None` if nothing listens.
pub fn call(method: &str, url: &str, token: &str, body: Value) -> Option<(u16, Value)> {
    assert!(url.starts_with("http://127.0.0.1:"), "{url}");
    let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
    let agent = config.timeout_global(Some(Duration::from_secs(60))).build().new_agent();
    let request = ureq::http::Request::builder()
        .method(method)
        .uri(url)
        .header("Authorization", format!("Bearer {token}"))
        .header("Content-Type", "application/json");
    let body = if body.is_null() { String::new() } else { body.to_string() };
    let mut answer = agent.run(request.body(body).unwrap()).ok()?;
    let body = serde_json::from_str(&answer.body_mut().read_to_string().ok()?).unwrap_or_default();
    Some((answer.status().as_u16(), body))
}

/// The bodies of posted comments, without the marks that suikou hides in them.
pub fn words(comments: &Value) -> Vec<String> {
    let visible = |comment: &Value| {
        let body = text(&comment["body"]);
        body.split_once(" -->\n\n").map_or(body.clone(), |(_, words)| words.to_owned())
    };
    comments.as_array().unwrap().iter().map(visible).collect()
}

impl User {
    /// Names the forge at `url`, and stores this user's token for it with git's credential helper.
    pub fn sign_in_to(&self, kind: &str, url: &str, login: &str, token: &str) {
        self.git(&["config", "--global", "suikou.forge", kind]);
        self.git(&["config", "--global", "suikou.forgeUrl", url]);
        self.git(&["config", "--global", "credential.helper", "store"]);
        let stored = url.replace("://", &format!("://{login}:{token}@"));
        self.write(self.home.join(".git-credentials"), stored + "\n");
    }

    /// Has nothing exchanged unless the test asks for it.
    pub fn by_hand(&self) -> &Self {
        self.configure("[sync]\nauto = false\n")
    }
}

impl Review {
    #[track_caller]
    pub fn link(&self) -> Value {
        self.user.ok(&["pr", "link", &self.id])
    }

    /// What `pr sync` did.
    #[track_caller]
    pub fn exchange(&self) -> Value {
        self.user.ok(&["pr", "sync", &self.id])["reviews"][0].clone()
    }

    /// How much `pr sync` imported and posted.
    #[track_caller]
    pub fn exchanged(&self) -> (u64, u64) {
        let done = self.exchange();
        (done["imported"].as_u64().unwrap(), done["posted"].as_u64().unwrap())
    }
}
