//! A remote with a long history on tokio's files, and a finished review of each commit.
//!
//! Each commit replaces eight lines in each of three files. Its review had two requests for changes
//! and then an approval, and was squashed onto main. Its branch is gone. Every other review began
//! two commits before the one that it landed on.

use std::{
    collections::{BTreeMap, VecDeque},
    fs,
    path::{Path, PathBuf},
};

use gix::ObjectId;
use uuid::Uuid;

use crate::{
    pack::{Files, Pack},
    scene::corpus,
    support::*,
};

const FIRST_TIME: i64 = 1_450_000_000;
const SECONDS_PER_COMMIT: i64 = 30_000;
/// suikou dates its commits this many seconds back.
const BACKDATING: i64 = 1_000_000_000;
const HOME: &str = "d56914ca-8d7b-4615-8fd2-be3cc6f036c6";

/// The path of a bare repository with this many reviews. It is built once, under `target/`.
pub fn remote_with(reviews: usize) -> PathBuf {
    let done = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("../corpus/{reviews}.git"));
    if !done.exists() {
        let user = corpus("tokio");
        let part = done.with_extension("part");
        fs::create_dir_all(&part).unwrap();
        let bare = user.at(&part);
        bare.git(&["init", "-q", "--bare", "-b", "main"]);
        let (pack, refs) = generate(&user, reviews);
        user.write("generated.pack", pack).write("generated.refs", refs);
        let from = user.dir.display();
        let import = format!(
            "git index-pack --stdin < {from}/generated.pack
             git update-ref --stdin < {from}/generated.refs
             git gc -q --prune=now"
        );
        assert!(bare.command("sh").args(["-ec", &import]).output().unwrap().status.success());
        fs::rename(part, &done).unwrap();
    }
    done.canonicalize().unwrap()
}

/// A pack, and the instructions for `git update-ref`.
fn generate(user: &User, reviews: usize) -> (Vec<u8>, String) {
    let mut project = Project::read(user);
    let mut random = Random::seeded(1);
    let mut tips = vec![project.commit(None, FIRST_TIME, "Start")];
    let mut refs = String::new();
    for number in 1..=reviews {
        let time = FIRST_TIME + number as i64 * SECONDS_PER_COMMIT;
        let behind = if number % 2 == 0 { 3 } else { 1 };
        let base = tips[number.saturating_sub(behind)];
        let paths = project.choose_files(&mut random);
        let old = project.blobs_of(&paths);
        let mut review = GeneratedReview::create(&mut project.pack, number, time, &mut random);
        for round in 1..=3 {
            // Each fix is in the first file.
            for path in &paths[..if round == 1 { 3 } else { 1 }] {
                project.edit(path, &format!("{number}_{round}"), number);
            }
            let new = project.blobs_of(&paths);
            review.play_round(&mut project.pack, round, base, [&old, &new], &mut random);
        }
        refs += &format!("create refs/suikou/reviews/{} {}\n", review.id, review.tip.unwrap());
        tips.push(project.commit(tips.last().copied(), time + 9000, &review.name));
    }
    refs += &format!("create refs/heads/main {}\n", tips.last().unwrap());
    (project.pack.finish(), refs)
}

struct Project {
    pack: Pack,
    files: Files,
    /// The lines of the files that commits edit.
    sources: BTreeMap<String, Vec<String>>,
    /// The files of the last two commits, which a review that began before them leaves alone.
    recent: VecDeque<String>,
}

impl Project {
    fn read(user: &User) -> Self {
        let mut pack = Pack::default();
        let mut files = Files::new();
        let mut sources = BTreeMap::new();
        for path in user.git(&["ls-files"]).lines() {
            let text = user.read(path);
            files.insert(path.to_owned(), pack.blob(&text));
            if path.starts_with("src/") && text.lines().count() >= 60 {
                sources.insert(path.to_owned(), text.lines().map(str::to_owned).collect());
            }
        }
        Self { pack, files, sources, recent: VecDeque::new() }
    }

    fn choose_files(&mut self, random: &mut Random) -> Vec<String> {
        self.recent.truncate(6);
        let mut chosen = Vec::new();
        while chosen.len() < 3 {
            let path = self.sources.keys().nth(random.below(self.sources.len())).unwrap();
            if !self.recent.contains(path) {
                self.recent.push_front(path.clone());
                chosen.push(path.clone());
            }
        }
        chosen
    }

    fn edit(&mut self, path: &str, mark: &str, place: usize) {
        let lines = self.sources.get_mut(path).unwrap();
        let first = place * 7919 % (lines.len() - 8);
        for (index, line) in lines[first..first + 8].iter_mut().enumerate() {
            *line = format!("        let value_{mark} = self.state.load({index});");
        }
        self.files.insert(path.to_owned(), self.pack.blob(lines.join("\n") + "\n"));
    }

    fn blobs_of(&self, paths: &[String]) -> Files {
        paths.iter().map(|path| (path.clone(), self.files[path])).collect()
    }

    fn commit(&mut self, parent: Option<ObjectId>, time: i64, message: &str) -> ObjectId {
        self.pack.commit(&self.files, parent, [time, time], message)
    }
}

/// The records of one review, as docs/storage.md describes them.
struct GeneratedReview {
    id: Uuid,
    name: String,
    source: Value,
    files: Files,
    tip: Option<ObjectId>,
    time: i64,
    clock: u64,
    /// The last submission, and the thread that it opened.
    last: Option<(Uuid, Uuid)>,
}

impl GeneratedReview {
    fn create(pack: &mut Pack, number: usize, time: i64, random: &mut Random) -> Self {
        let source = json!({
            "kind": "git_diff",
            "base": { "type": "default_branch", "name": "main" },
            "head": { "type": "branch", "name": format!("refs/heads/topic-{number}") },
        });
        let id = new_id(time, random);
        let name = format!("Load the state once, part {number}");
        let header = json!({ "format": 1, "id": id, "name": name, "home": HOME });
        let header = merged(header, source.clone());
        let files = Files::new();
        let mut review = Self { id, name, source, files, tip: None, time, clock: 0, last: None };
        review.add(pack, "review.json".to_owned(), "agent", header);
        review
    }

    /// The agent replies and takes a snapshot. The reviewer resolves, comments and submits.
    fn play_round(
        &mut self,
        pack: &mut Pack,
        round: u32,
        base: ObjectId,
        [old, new]: [&Files; 2],
        random: &mut Random,
    ) {
        if let Some((_, thread)) = self.last {
            let reply = json!({
                "id": self.message_id(random), "comment": thread, "round": round - 1,
                "body": "It is loaded once now, and a test covers it.", "sent": "now",
                "answers": [thread],
            });
            self.add_spread(pack, "replies", "agent", reply);
            self.commit(pack, "Reply", round - 1, round - 1);
        }
        let (snapshot, tree) = self.take_snapshot(pack, round, base, [old, new], random);
        self.commit(pack, "Snapshot 3 files", round, round - 1);

        if let Some((_, thread)) = self.last {
            let resolve = json!({
                "id": new_id(self.time, random), "round": round, "kind": "resolve",
                "comment": thread, "seen": [], "supersedes": [],
            });
            self.add_spread(pack, "changes", "human", resolve);
            self.commit(pack, "Resolve a thread", round, round - 1);
        }
        let thread = self.message_id(random);
        let mut published = Vec::new();
        if round < 3 {
            let comment = json!({
                "id": thread, "round": round, "snapshot": snapshot, "scope": "located",
                "path": new.keys().next(), "critique_type": "fix_required", "sent": "submit",
                "anchor": { "start_line": 3, "end_line": 3, "quote": "use std::io;", "side": "new" },
                "body": "This loads the state twice. Can it change in between?",
            });
            self.add_spread(pack, "comments", "human", comment);
            published.push(thread);
        }
        let id = new_id(self.time, random);
        let submission = json!({
            "id": id, "review": self.id, "round": round, "verdict": verdict(round),
            "snapshot": snapshot, "tree": tree.to_string(), "files": {}, "published": published,
            "summary": null, "supersedes": Vec::from_iter(self.last.map(|(earlier, _)| earlier)),
        });
        self.add_spread(pack, "submissions", "human", submission);
        self.commit(pack, "Submit", round, round);
        self.last = Some((id, thread));
    }

    /// Returns the snapshot's id and its tree.
    fn take_snapshot(
        &mut self,
        pack: &mut Pack,
        round: u32,
        base: ObjectId,
        [old, new]: [&Files; 2],
        random: &mut Random,
    ) -> (Uuid, ObjectId) {
        let id = new_id(self.time, random);
        let folder = format!("snapshots/{id}/");
        // The branch's commits never reached the remote, so any id will do.
        let head: String = (0..40).map(|_| format!("{:x}", random.below(16))).collect();
        let record = json!({
            "id": id, "round": round, "base_commit": base.to_string(), "head_commit": head,
            "uncommitted": false, "commits": [{ "id": head, "author": "Ana", "message": self.name }],
            "renames": [], "moves": [], "oversized": [], "left_out": [], "untracked": [],
        });
        let mut files = Files::new();
        let record = self.add(pack, format!("{folder}snapshot.json"), "agent", record);
        files.insert("snapshot.json".to_owned(), record);
        for (side, blobs) in [("old", old), ("new", new)] {
            files.extend(blobs.iter().map(|(path, blob)| (format!("{side}/{path}"), *blob)));
        }
        self.files.extend(files.iter().map(|(path, blob)| (format!("{folder}{path}"), *blob)));

        let round_id = new_id(self.time, random);
        let record = json!({ "id": round_id, "number": round, "snapshot": id });
        self.add(pack, format!("rounds/{round_id}.json"), "agent", record);
        (id, pack.tree(&files))
    }

    fn message_id(&self, random: &mut Random) -> Uuid {
        let mut bytes = new_id(self.time, random).into_bytes();
        bytes[9..13].copy_from_slice(&self.id.as_bytes()[12..]);
        Uuid::from_bytes(bytes)
    }

    fn add_spread(&mut self, pack: &mut Pack, folder: &str, role: &str, record: Value) {
        let id = text(&record["id"]);
        self.add(pack, format!("{folder}/{}/{id}.json", &id[34..]), role, record);
    }

    fn add(&mut self, pack: &mut Pack, path: String, role: &str, record: Value) -> ObjectId {
        self.clock += 1;
        self.time += 300;
        let name = if role == "human" { "Bo" } else { "Ana" };
        let email = format!("{}@example.com", name.to_lowercase());
        let author = json!({ "name": name, "email": email, "role": role });
        let stamp = json!({ "clock": self.clock, "author": author, "time": self.date() });
        let blob = pack.blob(format!("{:#}\n", merged(record, stamp)));
        self.files.insert(path, blob);
        blob
    }

    fn commit(&mut self, pack: &mut Pack, subject: &str, round: u32, submissions: u32) {
        let summary = json!({
            "Name": self.name, "Source": self.source, "Home": HOME, "Round": round,
            "Verdict": verdict(submissions), "Submissions": submissions,
            "Threads": u32::from(submissions < 3),
            "Deleted": false, "Updated": self.date(),
        });
        let mut message = format!("{subject}\n");
        for (key, value) in summary.as_object().unwrap() {
            message += &format!("\nSuikou-{key}: {value}");
        }
        let times = [self.time, self.time - BACKDATING];
        self.tip = Some(pack.commit(&self.files, self.tip, times, &message));
    }

    fn date(&self) -> Value {
        json!(chrono::DateTime::from_timestamp(self.time, 0).unwrap())
    }
}

fn verdict(round: u32) -> Option<&'static str> {
    match round {
        0 => None,
        3 => Some("approve"),
        _ => Some("request_changes"),
    }
}

fn new_id(time: i64, random: &mut Random) -> Uuid {
    let bytes = std::array::from_fn(|_| random.below(256) as u8);
    uuid::Builder::from_unix_timestamp_millis(time as u64 * 1000, &bytes).into_uuid()
}

fn merged(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}
