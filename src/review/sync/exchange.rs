//! Exchanging reviews with a remote: fetch, merge by union, push without force, retry on a race.
//!
//! The number of git processes does not depend on the number of reviews.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use super::{
    remote::{mirror_prefix, remote_prefix},
    request::{Incoming, Outgoing, SyncReport, SyncRequest},
};
use crate::{
    error::{Atom, Error, Result},
    git::{Attendance, Push, PushOutcome},
    local::{Remote, Route},
    model::{Oid, RepoPath, ReviewId},
    review::workspace::Workspace,
    store::{self, REVIEWS, RefEdit},
};

const ROUTES: [Route; 2] = [Route::Reviews, Route::Branches];
const MOST_ATTEMPTS: u64 = 12;

/// This clone's commit of each review.
type LocalTips = BTreeMap<ReviewId, Oid>;
/// The remote's commits of one review, by route.
type Copies = BTreeMap<Route, Oid>;

/// One ref that is about to be pushed.
struct PlannedPush {
    id: ReviewId,
    route: Route,
    push: Push,
}

/// The state of one sync with one remote.
pub(super) struct Exchange<'a> {
    pub workspace: &'a Workspace,
    pub remote_name: &'a str,
    /// What this clone knows about that remote. The exchange brings it up to date.
    pub remote: &'a mut Remote,
    pub request: &'a SyncRequest,
    pub attendance: Attendance,
    /// The reviews that the request names, if it names any.
    pub named: BTreeSet<ReviewId>,
    pub report: SyncReport,
}

impl Exchange<'_> {
    pub fn run(&mut self) -> Result<()> {
        let outcome = self.retry_while_raced();
        self.note_failures(outcome.as_ref().err());
        outcome
    }

    fn retry_while_raced(&mut self) -> Result<()> {
        let mut raced = Vec::new();
        for attempt in 1..=MOST_ATTEMPTS {
            let theirs = self.fetch()?;
            let mut ours = self.workspace.store().tips(REVIEWS)?;
            for (id, copies) in &theirs {
                let is_needed = ours.contains_key(id) && self.concerns(*id);
                if self.request.incoming == Incoming::All || is_needed {
                    self.take(*id, copies, &mut ours)?;
                }
            }
            raced = self.send(&ours, &theirs)?;
            if raced.is_empty() {
                break;
            }
            // The pause is random, or two clones that collided would collide again.
            let jitter = u64::from(uuid::Uuid::new_v4().as_bytes()[0]);
            std::thread::sleep(Duration::from_millis(attempt * jitter / 4));
        }
        for id in raced {
            self.note_refusal(id, "it kept changing", "Run `suikou sync` again.");
        }
        Ok(())
    }

    fn concerns(&self, id: ReviewId) -> bool {
        self.request.incoming == Incoming::All || self.named.is_empty() || self.named.contains(&id)
    }

    /// Brings the mirror up to date, and returns what it then holds.
    fn fetch(&self) -> Result<BTreeMap<ReviewId, Copies>> {
        // Even one review is fetched by a pattern, since git fails on a name that the remote lacks.
        let pattern = match self.named.first() {
            Some(id) if self.named.len() == 1 && self.request.incoming == Incoming::ForPush => {
                format!("{id}*")
            }
            _ => "*".to_owned(),
        };
        let refspecs = ROUTES.map(|route| {
            let mirror = mirror_prefix(self.remote_name, route);
            format!("+{}{pattern}:{mirror}{pattern}", remote_prefix(route))
        });
        self.workspace.repo().fetch(self.remote_name, &refspecs, self.attendance)?;

        let mut theirs: BTreeMap<ReviewId, Copies> = BTreeMap::new();
        for route in ROUTES {
            for (id, tip) in self.workspace.store().tips(&mirror_prefix(self.remote_name, route))? {
                theirs.entry(id).or_default().insert(route, tip);
            }
        }
        Ok(theirs)
    }

    /// Merges the remote's copies of one review into ours. A missing ref never means deletion.
    fn take(&mut self, id: ReviewId, copies: &Copies, ours: &mut LocalTips) -> Result<()> {
        for (route, theirs) in copies {
            if ours.get(&id) != Some(theirs) {
                match self.merge(id, *theirs) {
                    Ok(tip) => {
                        ours.insert(id, tip);
                    }
                    // These would stop every other review too.
                    Err(error) if matches!(error.atom, Atom::DiskFull | Atom::ReadOnly) => {
                        return Err(error);
                    }
                    Err(error) => {
                        self.report.failures.insert(id, error);
                    }
                }
            }
            // A review goes back where it came from, unless it has since been sent as a branch.
            if ours.contains_key(&id) {
                let routes = self.remote.reviews.entry(id).or_default();
                if !(self.remote.as_branches && routes.contains(&Route::Branches)) {
                    routes.insert(*route);
                }
            }
        }
        Ok(())
    }

    /// Merges the commit `theirs` into our copy, and returns our new tip.
    fn merge(&mut self, id: ReviewId, theirs: Oid) -> Result<Oid> {
        let workspace = self.workspace;
        let (before, merged) =
            workspace.store().update_ref(&store::review_ref(id), |ours, _| {
                let merged = store::merge(workspace.repo(), id, ours, theirs)?;
                let edit = if ours == Some(merged) { RefEdit::Keep } else { RefEdit::Set(merged) };
                Ok((edit, (ours, merged)))
            })?;
        if before != Some(merged) {
            self.report.pulled.insert(id);
            match workspace.store().load_at(id, merged) {
                Ok(Some(stored)) => workspace.warn_of_damage(&stored.review),
                Ok(None) => workspace.forget(id),
                Err(error) => workspace.env().warn(&error.with_hint()),
            }
        }
        Ok(merged)
    }

    /// Pushes what the remote lacks. Returns the reviews that moved there since the fetch.
    fn send(
        &mut self,
        ours: &LocalTips,
        theirs: &BTreeMap<ReviewId, Copies>,
    ) -> Result<Vec<ReviewId>> {
        self.remote.as_branches |= self.request.as_branches;
        let no_copies = Copies::new();
        let mut planned = Vec::new();
        for (id, tip) in ours {
            if self.is_outgoing(*id) {
                planned.extend(self.plan(*id, *tip, theirs.get(id).unwrap_or(&no_copies)));
            }
        }
        if planned.is_empty() {
            return Ok(Vec::new());
        }

        let (targets, pushes): (Vec<_>, Vec<_>) =
            planned.into_iter().map(|plan| ((plan.id, plan.route), plan.push)).unzip();
        let repo = self.workspace.repo();
        let mut outcomes = repo.push(self.remote_name, &pushes, self.attendance)?;
        let mut mirrored = Vec::new();
        let mut raced = Vec::new();
        for ((id, route), push) in targets.into_iter().zip(pushes) {
            match outcomes.remove(&push.name) {
                Some(PushOutcome::Accepted) => {
                    let mirror = mirror_prefix(self.remote_name, route);
                    mirrored.push((format!("{mirror}{id}"), Some(push.commit)));
                    self.note_sent(id, route, push.commit, theirs.get(&id).unwrap_or(&no_copies));
                }
                Some(PushOutcome::Refused(reason)) if route == Route::Reviews => {
                    let hint = "If it accepts only branches, run `suikou push --as-branches`.";
                    self.note_refusal(id, &reason, hint);
                }
                Some(PushOutcome::Refused(reason)) => {
                    self.note_refusal(id, &reason, "Check that you may push to it.");
                }
                Some(PushOutcome::Raced) | None => raced.push(id),
            }
        }
        repo.mirror_refs(&mirrored)?;
        Ok(raced)
    }

    fn is_outgoing(&self, id: ReviewId) -> bool {
        if self.report.failures.contains_key(&id) {
            return false;
        }
        match self.request.outgoing {
            Outgoing::Nothing => false,
            Outgoing::Shared => self.remote.reviews.contains_key(&id),
            Outgoing::All => true,
            Outgoing::Named(_) => self.named.contains(&id),
        }
    }

    /// The pushes that bring the remote's `copies` of one review up to `tip`.
    fn plan(&self, id: ReviewId, tip: Oid, copies: &Copies) -> Vec<PlannedPush> {
        let mut routes = self.routes(id);
        let is_behind = |route: &Route| copies.get(route) != Some(&tip);
        if !routes.iter().chain(copies.keys()).any(is_behind) {
            return Vec::new();
        }
        // If the commit cannot be read, it is pushed without force, and git says what is wrong.
        let is_purged = matches!(store::is_tombstone(self.workspace.repo(), tip), Ok(true));
        if is_purged {
            // Nothing has to be erased of a review that was never there.
            if copies.is_empty() && !self.remote.reviews.contains_key(&id) {
                return Vec::new();
            }
            routes.extend(copies.keys());
        }
        let plan = |route: Route| {
            // Only a tombstone may replace the remote's history.
            let lease = if is_purged { copies.get(&route).copied() } else { None };
            let name = format!("{}{id}", remote_prefix(route));
            PlannedPush { id, route, push: Push { commit: tip, name, lease } }
        };
        routes.into_iter().filter(is_behind).map(plan).collect()
    }

    fn routes(&self, id: ReviewId) -> BTreeSet<Route> {
        match self.remote.reviews.get(&id) {
            Some(routes) if !self.request.as_branches => routes.clone(),
            _ if self.remote.as_branches => [Route::Branches].into(),
            _ => [Route::Reviews].into(),
        }
    }

    fn note_sent(&mut self, id: ReviewId, route: Route, tip: Oid, earlier: &Copies) {
        let routes = self.remote.reviews.entry(id).or_default();
        if self.request.as_branches {
            routes.clear();
        }
        routes.insert(route);
        self.report.pushed.insert(id);

        let mut untracked = self.untracked_files(id, tip);
        for earlier_tip in earlier.values() {
            if !untracked.is_empty() {
                untracked = &untracked - &self.untracked_files(id, *earlier_tip);
            }
        }
        self.report.untracked.extend(untracked);
    }

    /// The untracked files in any snapshot of the review at `tip`.
    fn untracked_files(&self, id: ReviewId, tip: Oid) -> BTreeSet<RepoPath> {
        // The push has been made, so a review that cannot be read is no reason to fail it.
        let Ok(Some(stored)) = self.workspace.store().load_at(id, tip) else {
            return BTreeSet::new();
        };
        let snapshots = stored.review.snapshots.iter();
        snapshots.flat_map(|snapshot| snapshot.record.untracked.clone()).collect()
    }

    fn note_refusal(&mut self, id: ReviewId, reason: &str, hint: &str) {
        let message = format!("{} refused review {id}: {}", self.remote_name, reason.trim());
        let error = Atom::SyncFailed.error(message, format!("Nothing is lost. {hint}"));
        self.report.failures.insert(id, error);
    }

    /// Keeps the reason for each shared review that is not in sync, for the viewer to show.
    /// `general` is a failure of the whole exchange.
    fn note_failures(&mut self, general: Option<&Error>) {
        let shared = self.remote.reviews.keys().copied();
        let concerned: Vec<_> = shared.filter(|id| self.concerns(*id)).collect();
        for id in concerned {
            match self.report.failures.get(&id).or(general) {
                Some(error) => self.remote.failures.insert(id, error.with_hint()),
                None => self.remote.failures.remove(&id),
            };
        }
    }
}
