//! SSH keys, and records that are written behind suikou's back.

use super::{Review, User, Value, json, text};

impl User {
    /// Makes a signing key of this type, and returns its public half.
    pub fn make_key(&self, kind: &str) -> String {
        let script = format!(
            "rm -f ~/key ~/key.pub; ssh-keygen -q -t {kind} -N '' -C '' -f ~/key
             git config --global suikou.signingKey '~/key'; cat ~/key.pub"
        );
        self.shell(&script).succeeded().stdout.trim().to_owned()
    }
}

/// The path of a record or a signature in a review's tree.
pub fn stored_path(folder: &str, id: &str, extension: &str) -> String {
    format!("{folder}/{}/{id}.{extension}", &id[id.len() - 2..])
}

impl Review {
    /// A stored file, with its final newline.
    pub fn stored_file(&self, path: &str) -> String {
        self.user
            .shell(&format!("git cat-file blob {}:{path}", self.reference()))
            .succeeded()
            .stdout
    }

    /// Stores an unsigned approval of the latest snapshot in the name of `name`, as anyone who can
    /// push could. It claims to supersede every submission.
    pub fn forge_approval(&self, name: &str) -> String {
        let snapshot = text(&self.state()["snapshot"]);
        let tree =
            self.user.git(&["rev-parse", &format!("{}:snapshots/{snapshot}", self.reference())]);
        let earlier = self.stored("submissions");
        let supersedes: Vec<_> =
            earlier.iter().map(|path| self.record(path)["id"].clone()).collect();
        self.forge("submissions", name, json!({
            "review": self.id, "round": 1, "verdict": "approve", "snapshot": snapshot, "tree": tree,
            "files": {}, "published": [], "summary": null, "supersedes": supersedes,
        }))
    }

    /// Stores a record with these fields, after all the others, and returns its id.
    pub fn forge(&self, folder: &str, name: &str, mut record: Value) -> String {
        let number = self.stored(".").len();
        let id = format!("00000000-0000-7000-8000-{number:012}");
        let clocks =
            self.stored("submissions").into_iter().map(|path| self.record(&path)["clock"].as_u64());
        record["id"] = json!(id);
        record["clock"] = json!(clocks.flatten().max().unwrap_or(0) + 100);
        record["author"] =
            json!({ "name": name, "email": format!("{name}@example.com"), "role": "human" });
        record["time"] = json!("2026-01-01T00:00:00Z");
        self.tamper(&stored_path(folder, &id, "json"), Some(&record.to_string()));
        id
    }
}
