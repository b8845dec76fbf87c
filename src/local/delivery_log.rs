//! What a checkout has handed to its agent: one id a line, only ever appended.
//!
//! A damaged line is skipped. At worst, something is then delivered twice.

use std::{fs, io::Write};

use uuid::Uuid;

use super::{Dirs, files, old_deliveries, state_folder::StateFolder};
use crate::{
    error::{At, FileAction, Result},
    git::Repo,
    model::{Delivered, Review, ReviewId},
    text,
};

/// The line that says that the agent was told of a decline.
const DECLINED: &str = "declined";
/// The line that says that the agent has since asked for the next round.
const RESUMED: &str = "resumed";

/// The line that starts each delivery. Ids before the first such line are of the oldest form of log.
const HANDED: &str = "handed";
/// What precedes the id of a message that was printed, but not delivered.
const SHOWN: &str = "shown ";
/// What precedes the id of a message that an event printed as the rest of its thread.
const QUOTED: &str = "quoted ";

/// The log of one review in one checkout. It may be spread over several state folders.
pub struct DeliveryLog<'a> {
    repo: &'a Repo,
    folders: Vec<StateFolder>,
    file_name: String,
}

/// A log as it is written.
#[derive(Default)]
struct Parsed {
    delivered: Delivered,
    /// The delivered ids, grouped by the call that printed them.
    batches: Vec<Vec<Uuid>>,
    /// The ids before the first [`HANDED`].
    oldest: Vec<Uuid>,
}

impl<'a> DeliveryLog<'a> {
    /// The log of `review` in this checkout. Each `agent` other than the author has its own.
    pub fn new(dirs: &Dirs, repo: &'a Repo, review: ReviewId, agent: Option<&str>) -> Self {
        let folders = dirs.state_folders(repo.git_dir());
        let file_name = match agent {
            None => format!("cursors/{review}"),
            // A name can hold anything, so it does not go into a path as it is.
            Some(name) => {
                let key = Uuid::new_v5(&review.0, name.as_bytes());
                format!("cursors/{review}.others/{key}")
            }
        };
        Self { repo, folders, file_name }
    }

    /// The content of each file of the log, in the order of the folders.
    fn contents(&self) -> Vec<String> {
        let mut contents = Vec::new();
        for folder in &self.folders {
            // Most folders have no such file. An unreadable one only causes a second delivery.
            if let Ok(bytes) = fs::read(folder.path(&self.file_name)) {
                contents.push(text::lossy(&bytes).into_owned());
            }
        }
        contents
    }

    /// Everything of `review` that has been delivered.
    pub fn delivered(&self, review: &Review) -> Delivered {
        let Parsed { mut delivered, batches, oldest } = self.parse();
        old_deliveries::add_wordings(&mut delivered.handed, review, &batches);
        if !oldest.is_empty() {
            old_deliveries::add_unnoted_records(&mut delivered.handed, review, &oldest);
        }
        delivered
    }

    fn parse(&self) -> Parsed {
        let mut log = Parsed::default();
        for content in self.contents() {
            let mut is_oldest = true;
            let mut batch = Vec::new();
            // Each write begins with an empty line.
            for line in content.lines().chain([""]) {
                if line.is_empty() && !batch.is_empty() {
                    log.batches.push(std::mem::take(&mut batch));
                } else if line == HANDED {
                    is_oldest = false;
                } else if let Some(Ok(id)) = line.strip_prefix(SHOWN).map(str::parse) {
                    log.delivered.shown.insert(id);
                } else if let Some(Ok(id)) = line.strip_prefix(QUOTED).map(str::parse) {
                    log.delivered.quoted.insert(id);
                } else if let Ok(id) = line.parse() {
                    batch.push(id);
                    log.delivered.handed.insert(id);
                    if is_oldest {
                        log.oldest.push(id);
                    }
                }
            }
        }
        log
    }

    /// Whether a `declined` was delivered, and the agent has not yet asked for the next round.
    pub fn is_declined(&self) -> bool {
        let contents = self.contents();
        let Some(content) = contents.first() else { return false };
        let latest = content.lines().rfind(|line| [DECLINED, RESUMED].contains(line));
        latest == Some(DECLINED)
    }

    /// Notes that the agent has asked for the next round.
    pub fn resume(&self) -> Result<()> {
        if !self.is_declined() {
            return Ok(());
        }
        self.append(&[RESUMED.to_owned()])
    }

    /// Notes that `ids` were delivered.
    pub fn mark(&self, ids: &[Uuid]) -> Result<()> {
        self.append(&delivery_lines(&self.parse().delivered, ids))
    }

    /// Notes that an event delivered `ids`, and printed the messages `quoted` too.
    pub fn mark_event(&self, ids: &[Uuid], quoted: &[Uuid], is_decline: bool) -> Result<()> {
        let known = self.parse().delivered;
        let mut lines = delivery_lines(&known, ids);
        for id in quoted {
            if !ids.contains(id) && !known.handed.contains(id) && !known.quoted.contains(id) {
                lines.push(format!("{QUOTED}{id}"));
            }
        }
        if is_decline {
            lines.push(DECLINED.to_owned());
        }
        self.append(&lines)
    }

    /// Notes that the messages `ids` were printed by a call that delivers nothing.
    pub fn mark_shown(&self, ids: &[Uuid]) -> Result<()> {
        let known = self.parse().delivered;
        let is_new = |id: &&Uuid| !known.handed.contains(id) && !known.shown.contains(id);
        let lines: Vec<_> = ids.iter().filter(is_new).map(|id| format!("{SHOWN}{id}")).collect();
        self.append(&lines)
    }

    /// Appends in the first folder that allows it.
    fn append(&self, lines: &[String]) -> Result<()> {
        if lines.is_empty() {
            return Ok(());
        }
        let lines = &lines.join("\n");
        let Err(error) = self.append_in(&self.folders[0], lines) else { return Ok(()) };
        for fallback in &self.folders[1..] {
            if self.append_in(fallback, lines).is_ok() {
                return Ok(());
            }
        }
        // The git directory is where the log belongs, so its error is the one to act on.
        Err(error)
    }

    fn append_in(&self, folder: &StateFolder, lines: &str) -> Result<()> {
        let path = folder.path(&self.file_name);
        let mut file = folder.open(self.repo, &self.file_name).at(FileAction::Write, &path)?;
        // Without the first newline, a write that was cut short would spoil this one's first line.
        file.write_all(format!("\n{lines}\n").as_bytes()).at(FileAction::Write, &path)
    }

    /// Removes this log, and those of the other agents, once the review has been deleted.
    pub fn remove(&self) {
        for folder in &self.folders {
            files::remove_leftover(&folder.path(&self.file_name));
            // There are usually none, and any that stay behind do no harm.
            let _ = fs::remove_dir_all(folder.path(&format!("{}.others", self.file_name)));
        }
    }
}

/// The lines that add `ids` to what is `known` to be delivered.
fn delivery_lines(known: &Delivered, ids: &[Uuid]) -> Vec<String> {
    let new_ids = ids.iter().filter(|id| !known.handed.contains(id));
    let mut lines: Vec<_> = new_ids.map(Uuid::to_string).collect();
    if !lines.is_empty() {
        lines.insert(0, HANDED.to_owned());
    }
    lines
}
