//! What a checkout has handed to its agent: one id a line, only ever appended.
//!
//! A damaged line is skipped. At worst, something is then delivered twice.

use std::{fs, io::Write};

use uuid::Uuid;

use super::{Dirs, dirs::Place};
use crate::{
    error::{At, Result},
    git::Repo,
    model::{Delivered, ReviewId},
};

/// Lines that say whether the agent is busy with a decline.
const DECLINED: &str = "declined";
const RESUMED: &str = "resumed";

pub struct DeliveryLog<'a> {
    repo: &'a Repo,
    places: Vec<Place>,
    name: String,
}

impl<'a> DeliveryLog<'a> {
    pub fn new(dirs: &Dirs, repo: &'a Repo, review: ReviewId) -> Self {
        Self { repo, places: dirs.places(repo.git_dir()), name: format!("cursors/{review}") }
    }

    fn texts(&self) -> impl Iterator<Item = String> {
        self.places
            .iter()
            .filter_map(|place| fs::read(place.path(&self.name)).ok())
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }

    pub fn handed(&self) -> Delivered {
        Delivered(
            self.texts()
                .flat_map(|text| {
                    text.lines().filter_map(|line| line.parse().ok()).collect::<Vec<_>>()
                })
                .collect(),
        )
    }

    /// Whether a `declined` was delivered, and the agent has not yet asked for the next round.
    pub fn is_declined(&self) -> bool {
        self.texts().next().is_some_and(|text| {
            text.lines().rfind(|line| [DECLINED, RESUMED].contains(line)) == Some(DECLINED)
        })
    }

    pub fn resume(&self) -> Result<()> {
        if self.is_declined() { self.append(RESUMED) } else { Ok(()) }
    }

    pub fn mark(&self, ids: &[Uuid], declined: bool) -> Result<()> {
        let known = self.handed();
        let new = ids.iter().filter(|id| !known.0.contains(id)).map(Uuid::to_string);
        let lines: Vec<_> = new.chain(declined.then(|| DECLINED.to_owned())).collect();
        if lines.is_empty() { Ok(()) } else { self.append(&lines.join("\n")) }
    }

    fn append(&self, lines: &str) -> Result<()> {
        // It starts with a newline too, in case the last write was cut short.
        let write = |place: &Place| {
            let written = place
                .open(self.repo, &self.name)
                .and_then(|mut file| file.write_all(format!("\n{lines}\n").as_bytes()));
            written.at("write", &place.path(&self.name))
        };
        self.places[1..].iter().fold(write(&self.places[0]), |done, place| {
            done.or_else(|error| write(place).map_err(|_| error))
        })
    }

    pub fn remove(&self) {
        self.places.iter().for_each(|place| drop(fs::remove_file(place.path(&self.name))));
    }
}
