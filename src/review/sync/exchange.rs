//! Exchanging reviews with a remote: fetch, merge by union, push without force, retry on a race.
//!
//! Reviews go in batches, so that thousands take only a few git processes.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use super::{
    mirror::{self, Copies, Mirror, Wanted},
    new_reviews::take_new_reviews,
    publish_check::{self, OnRemote, Publication},
    remote::remote_prefix,
    request::{Incoming, Outgoing, SyncReport, SyncRequest},
};
use crate::{
    error::{Error, ErrorCode, Result},
    git::{Attendance, Push, PushOutcome},
    local::{Remote, Route, Sharing, mirror_prefix},
    model::{Oid, ReviewId},
    review::workspace::Workspace,
    store::{self, REVIEWS, RefEdit},
};

const MOST_ATTEMPTS: u64 = 12;
/// A push that fails this often while the remote's copy stays the same is not losing a race.
const MOST_ATTEMPTS_UNCHANGED: u64 = 3;
/// How many reviews go in one push. Each takes a command-line argument.
const PUSH_BATCH: usize = 500;

/// This clone's commit of each review.
type LocalTips = BTreeMap<ReviewId, Oid>;
/// The reviews whose push may have lost a race, each with git's explanation.
type Raced = BTreeMap<ReviewId, String>;

/// One ref that is about to be pushed.
struct PlannedPush {
    id: ReviewId,
    route: Route,
    push: Push,
}

/// The state of one sync with one remote.
pub(super) struct Exchange<'a> {
    workspace: &'a Workspace,
    remote_name: &'a str,
    /// What this clone knows about that remote. The exchange brings it up to date.
    pub remote: Remote,
    /// What it knew when the exchange began.
    at_start: &'a Remote,
    request: &'a SyncRequest,
    /// The reviews that the request names, if it names any.
    named: &'a BTreeSet<ReviewId>,
    attendance: &'a Attendance,
    /// The reviews that are fetched, and that a failure is noted for.
    wanted: Wanted,
    pub report: SyncReport,
    /// The reviews that a merge has changed, whose notes are now out of date.
    pub merged: BTreeSet<ReviewId>,
}

impl<'a> Exchange<'a> {
    pub fn new(
        workspace: &'a Workspace,
        remote_name: &'a str,
        at_start: &'a Remote,
        request: &'a SyncRequest,
        named: &'a BTreeSet<ReviewId>,
        attendance: &'a Attendance,
    ) -> Self {
        let wanted = match (&request.incoming, &request.outgoing) {
            (Incoming::Only(wanted), _) => wanted.clone(),
            (Incoming::ForPush, Outgoing::Named(_)) => Wanted::Only(named.clone()),
            (Incoming::ForPush, Outgoing::Shared) => {
                Wanted::Only(at_start.reviews.keys().copied().collect())
            }
            _ => Wanted::All,
        };
        let report = SyncReport::default();
        let merged = BTreeSet::new();
        let remote = at_start.clone();
        Self {
            workspace,
            remote_name,
            remote,
            at_start,
            request,
            named,
            attendance,
            wanted,
            report,
            merged,
        }
    }

    pub fn run(&mut self) -> Result<()> {
        let outcome = self.send_then_exchange();
        let noted = self.note_failures(outcome.as_ref().err());
        outcome.and(noted)
    }

    fn send_then_exchange(&mut self) -> Result<()> {
        let mut theirs = mirror::read(self.workspace, self.remote_name, &self.wanted)?;
        // The fetch may be slow with some other review, so what is known to be unsent goes first.
        let fetches_one = matches!(&self.wanted, Wanted::Only(ids) if ids.len() == 1);
        if !fetches_one && !matches!(self.request.outgoing, Outgoing::Nothing) {
            let mut ours = self.wanted.tips(self.workspace, REVIEWS)?;
            ours.retain(|id, _| theirs.contains_key(id));
            self.send(&ours, &mut theirs)?;
        }
        self.retry_while_raced(theirs)
    }

    fn retry_while_raced(&mut self, mut theirs: Mirror) -> Result<()> {
        let mut raced = Raced::new();
        let mut attempts_unchanged = 0;
        for attempt in 1..=MOST_ATTEMPTS {
            let before = theirs;
            theirs = self.fetch(&before)?;
            let has_moved = raced.keys().any(|id| before.get(id) != theirs.get(id));
            attempts_unchanged = if has_moved { 1 } else { attempts_unchanged + 1 };

            let mut ours = self.wanted.tips(self.workspace, REVIEWS)?;
            self.take_all(&theirs, &mut ours)?;
            raced = self.send(&ours, &mut theirs)?;
            if raced.is_empty() || attempts_unchanged == MOST_ATTEMPTS_UNCHANGED {
                break;
            }
            // The pause is random, or two clones that collided would collide again.
            let jitter = u64::from(uuid::Uuid::new_v4().as_bytes()[0]);
            std::thread::sleep(Duration::from_millis(attempt * jitter / 4));
        }
        for (id, reason) in raced {
            self.note_refusal(id, &reason, "Fix what git reports, then run `suikou sync`.");
        }
        Ok(())
    }

    fn fetch(&self, before: &Mirror) -> Result<Mirror> {
        self.workspace.env().progress.begin(&format!("Fetching from {}", self.remote_name));
        mirror::fetch(self.workspace, self.remote_name, &self.wanted, before, self.attendance)
    }

    fn take_all(&mut self, theirs: &Mirror, ours: &mut LocalTips) -> Result<()> {
        let takes_new = self.request.incoming != Incoming::ForPush;
        if takes_new {
            for (id, tip) in take_new_reviews(self.workspace, self.remote_name, theirs, ours)? {
                ours.insert(id, tip);
                self.report.pulled.insert(id);
            }
        }
        let progress = &self.workspace.env().progress;
        progress.set("Merging reviews", 0, theirs.len());
        for (id, copies) in theirs {
            if takes_new || ours.contains_key(id) {
                self.take(*id, copies, ours)?;
            }
            progress.advance();
        }
        Ok(())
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
                    Err(error)
                        if matches!(error.code, ErrorCode::DiskFull | ErrorCode::ReadOnly) =>
                    {
                        return Err(error);
                    }
                    Err(error) => {
                        self.report.failures.insert(id, error);
                    }
                }
            }
            // Later pushes go to the ref that the review was fetched from, unless `--as-branches` has
            // since moved it to a branch.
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
            self.merged.insert(id);
            match workspace.store().load_at(id, merged) {
                Ok(Some(stored)) => workspace.warn_of_damage(&stored.review),
                Ok(None) => workspace.forget(id),
                Err(error) => workspace.env().warn(&error.with_hint()),
            }
        }
        Ok(merged)
    }

    /// Pushes what the remote lacks, and brings `theirs` up to date with what it took.
    fn send(&mut self, ours: &LocalTips, theirs: &mut Mirror) -> Result<Raced> {
        self.remote.as_branches |= self.request.as_branches;
        let mut due = Vec::new();
        for (id, tip) in ours {
            let pushes = if self.is_outgoing(*id) {
                self.plan(*id, *tip, theirs.get(id).unwrap_or(&Copies::new()))
            } else {
                Vec::new()
            };
            if !pushes.is_empty() {
                due.push((*id, pushes));
            }
        }

        let mut raced = Raced::new();
        let total = due.len();
        for done in (0..total).step_by(PUSH_BATCH) {
            self.workspace.env().progress.set("Sending reviews", done, total);
            let batch = due.drain(..PUSH_BATCH.min(due.len())).collect();
            raced.extend(self.send_batch(batch, ours, theirs)?);
            // If the rest is interrupted, these still have to sync by themselves.
            if !due.is_empty() {
                let repo = self.workspace.repo();
                Sharing::record(repo, self.remote_name, self.at_start, &self.remote)?;
            }
        }
        Ok(raced)
    }

    fn send_batch(
        &mut self,
        batch: Vec<(ReviewId, Vec<PlannedPush>)>,
        ours: &LocalTips,
        theirs: &mut Mirror,
    ) -> Result<Raced> {
        let mut planned = Vec::new();
        let mut publications = BTreeMap::new();
        for (id, pushes) in batch {
            self.workspace.env().progress.advance();
            match self.check_publication(id, ours[&id], theirs.get(&id).unwrap_or(&Copies::new())) {
                Ok(publication) => {
                    publications.insert(id, publication);
                    planned.extend(pushes);
                }
                Err(error) => {
                    self.report.failures.insert(id, error);
                }
            }
        }
        let raced = self.push(planned, theirs)?;
        for (id, publication) in publications {
            if self.report.pushed.contains(&id) {
                self.report.untracked.extend(publication.untracked);
            }
        }
        Ok(raced)
    }

    /// Checks that a review may be published. Its LFS objects then go ahead of it, since some hosts
    /// refuse a push that points to objects which they lack.
    fn check_publication(&self, id: ReviewId, tip: Oid, copies: &Copies) -> Result<Publication> {
        let there = if copies.is_empty() && !self.remote.reviews.contains_key(&id) {
            OnRemote::Nothing
        } else {
            OnRemote::Copies(copies.values().copied().collect())
        };
        let publication =
            publish_check::check_push(self.workspace, id, tip, &there, &self.request.consent)?;
        if publication.has_lfs_files {
            self.workspace.repo().push_lfs_objects(self.remote_name, tip, self.attendance)?;
        }
        Ok(publication)
    }

    fn push(&mut self, planned: Vec<PlannedPush>, theirs: &mut Mirror) -> Result<Raced> {
        let mut raced = Raced::new();
        if planned.is_empty() {
            return Ok(raced);
        }
        let (targets, pushes): (Vec<_>, Vec<_>) =
            planned.into_iter().map(|plan| ((plan.id, plan.route), plan.push)).unzip();
        let repo = self.workspace.repo();
        let mut outcomes = match repo.push(self.remote_name, &pushes, self.attendance) {
            Ok(outcomes) => outcomes,
            // Someone who may not push can still fetch, so the exchange goes on.
            Err(error) => {
                self.report.failures.extend(targets.iter().map(|(id, _)| (*id, error.clone())));
                return Ok(raced);
            }
        };

        let mut mirrored = Vec::new();
        for ((id, route), push) in targets.into_iter().zip(pushes) {
            match outcomes.remove(&push.name) {
                Some(PushOutcome::Accepted) => {
                    let mirror = mirror_prefix(self.remote_name, route);
                    mirrored.push((format!("{mirror}{id}"), Some(push.commit)));
                    theirs.entry(id).or_default().insert(route, push.commit);
                    self.note_sent(id, route);
                }
                Some(PushOutcome::Refused(reason)) if route == Route::Reviews => {
                    let command = format!("suikou push --as-branches {}", id.short());
                    let hint = format!("If it accepts only branches, run `{command}`.");
                    self.note_refusal(id, &reason, &hint);
                }
                Some(PushOutcome::Refused(reason)) => {
                    self.note_refusal(id, &reason, "Check that you may push to it.");
                }
                Some(PushOutcome::Raced(reason)) => {
                    raced.insert(id, reason);
                }
                None => {
                    raced.insert(id, "git did not report on it".to_owned());
                }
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

    fn note_sent(&mut self, id: ReviewId, route: Route) {
        let routes = self.remote.reviews.entry(id).or_default();
        if self.request.as_branches {
            routes.clear();
        }
        routes.insert(route);
        self.report.pushed.insert(id);
    }

    fn note_refusal(&mut self, id: ReviewId, reason: &str, hint: &str) {
        let message = format!("{} refused review {id}: {}", self.remote_name, reason.trim());
        let error = ErrorCode::SyncFailed.error(message, format!("Nothing is lost. {hint}"));
        self.report.failures.insert(id, error);
    }

    /// Keeps the reason for each shared review that is not in sync, for the viewer to show.
    /// `general` is a failure of the whole exchange.
    fn note_failures(&mut self, general: Option<&Error>) -> Result<()> {
        let mut mended = BTreeSet::new();
        match general {
            Some(error) => {
                let mut affected = self.wanted.clone();
                // Note the failure once for the remote, and by review only for those that are unsent.
                // A copy for each of thousands of reviews would make `sharing.json` slow to read.
                if affected == Wanted::All {
                    self.remote.failure = Some(error.with_hint());
                    let unsent =
                        mirror::unsent(self.workspace, self.remote_name, &self.remote, &affected)?;
                    affected = Wanted::Only(unsent);
                }
                for id in self.remote.reviews.keys().filter(|id| affected.includes(**id)) {
                    self.remote.failures.insert(*id, error.with_hint());
                }
            }
            None => {
                self.remote.failure = None;
                let earlier = self.remote.failures.keys().copied();
                mended.extend(earlier.filter(|id| self.wanted.includes(*id)));
                for (id, error) in &self.report.failures {
                    if self.remote.reviews.contains_key(id) {
                        self.remote.failures.insert(*id, error.with_hint());
                        mended.remove(id);
                    }
                }
            }
        }
        // A review that is still unsent keeps its reason: this may have been a pull, and pushes may
        // still fail.
        let mended = Wanted::Only(mended);
        let unsent = mirror::unsent(self.workspace, self.remote_name, &self.remote, &mended)?;
        self.remote.failures.retain(|id, _| !mended.includes(*id) || unsent.contains(id));
        Ok(())
    }
}
