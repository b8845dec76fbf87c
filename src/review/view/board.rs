//! Every project's reviews at a glance.

use std::{
    cmp::Reverse,
    sync::Arc,
    time::{Duration, Instant},
};

use crate::{
    error::{Error, Result},
    local::{Project, WaiterLock},
    model::{Catalogue, Catalogued, CheckoutId, ReviewId, Stage, State, Verdict},
    review::{
        approval, content,
        env::Env,
        sync,
        workspace::{Listed, Workspace},
    },
    store::Summary,
};

const MOST_ROWS: usize = 30;
const MOST_LANDED_ROWS: usize = 10;
/// In how many of a project's reviews an approval is compared with the work, newest first. Each
/// comparison may read the worktree.
const MOST_COMPARED: usize = 12;
/// For how long an open board makes do with such a comparison.
const COMPARISON_LIFETIME: Duration = Duration::from_secs(10);

/// Roughly what a summary takes in memory.
const SUMMARY_BYTES: usize = 500;

/// How many of each project's reviews are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowLimit {
    /// At most [`MOST_ROWS`], of which at most [`MOST_LANDED_ROWS`] have landed.
    FirstFew,
    All,
}

/// When the work under an approval has to have been read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freshness {
    Now,
    /// Within [`COMPARISON_LIFETIME`].
    Recently,
}

pub struct BoardProject {
    pub project: Project,
    /// Those that await the reviewer first, and those that have landed last. Among equals, the
    /// latest to change comes first.
    pub rows: Vec<BoardRow>,
    /// How many reviews there are, with or without a row.
    pub total: usize,
    /// How many of them await the reviewer.
    pub awaiting: usize,
    /// How many deleted reviews the remotes do not know to be deleted.
    pub unsent_deletions: usize,
    /// Why the project cannot be read.
    pub problem: Option<Error>,
}

pub struct BoardRow {
    pub listed: Listed,
    pub state: State,
    pub agent_waiting: bool,
    pub shared: bool,
    /// Whether a remote lacks a part of it.
    pub unsent: bool,
}

/// A project that could be opened.
struct OpenProject {
    workspace: Workspace,
    checkout: Option<CheckoutId>,
    catalogue: Arc<Catalogue>,
}

/// A review, with its state once the work has been read.
struct Stated<'a> {
    id: ReviewId,
    entry: &'a Catalogued,
    state: State,
}

/// Every project. Those with a review that awaits the reviewer come first, and empty ones last.
pub fn board(env: &Env, limit: RowLimit, freshness: Freshness) -> Vec<BoardProject> {
    let projects = env.projects();
    let opened: Vec<_> = projects.iter().map(|project| open(env, project)).collect();
    let readable: Vec<&OpenProject> = opened.iter().flatten().collect();
    let mut board = Vec::new();
    for (project, open) in projects.into_iter().zip(&opened) {
        let mut section = BoardProject {
            project,
            rows: Vec::new(),
            total: 0,
            awaiting: 0,
            unsent_deletions: 0,
            problem: None,
        };
        section.problem = match open {
            Ok(open) => {
                let own = open.catalogue.reviews.iter();
                let own = own.filter(|(id, entry)| lists(open, &readable, **id, entry.home));
                let reviews = with_states(&open.workspace, own, freshness);
                fill(&mut section, open, reviews, limit).err()
            }
            Err(error) => Some(error.clone()),
        };
        board.push(section);
    }
    board.sort_by_key(|section| (section.awaiting == 0, section.total == 0));
    board
}

/// A repository's reviews, newest first, each with its state.
pub fn review_states(workspace: &Workspace) -> Result<Vec<(Listed, State)>> {
    let catalogue = approval::catalogue(workspace)?;
    let reviews = with_states(workspace, catalogue.reviews.iter(), Freshness::Now);
    let listed = |review: &Stated| Some((listing(workspace, review)?, review.state));
    Ok(reviews.iter().filter_map(listed).collect())
}

fn open(env: &Env, project: &Project) -> Result<OpenProject> {
    let workspace = Workspace::open(env, project.root())?;
    let catalogue = approval::catalogue(&workspace)?;
    Ok(OpenProject { checkout: workspace.checkout().id(), catalogue, workspace })
}

/// Linked worktrees and clones share reviews. Each is listed under its home, or else under the
/// first project that has it.
fn lists(project: &OpenProject, all: &[&OpenProject], id: ReviewId, home: CheckoutId) -> bool {
    if all.len() == 1 {
        return true;
    }
    let is_this = |other: &&&OpenProject| std::ptr::eq(**other, project);
    let mut holders =
        all.iter().filter(|other| is_this(other) || other.catalogue.reviews.contains_key(&id));
    let at_home = holders.clone().find(|holder| holder.checkout == Some(home));
    at_home.or_else(|| holders.next()).is_some_and(|owner| is_this(&owner))
}

fn fill(
    section: &mut BoardProject,
    open: &OpenProject,
    mut reviews: Vec<Stated>,
    limit: RowLimit,
) -> Result<()> {
    let workspace = &open.workspace;
    let unsent = sync::unsent(workspace)?;
    let sharing = workspace.sharing();
    let awaited = WaiterLock::reviews(&workspace.env().dirs, workspace.repo());
    section.total = reviews.len();
    section.awaiting = reviews.iter().filter(|review| review.state == State::NeedsReview).count();
    section.unsent_deletions =
        unsent.iter().filter(|id| open.catalogue.deleted.contains_key(id)).count();

    if limit == RowLimit::FirstFew {
        let mut landed = 0;
        reviews.retain(|review| {
            landed += usize::from(review.state == State::Landed);
            review.state != State::Landed || landed <= MOST_LANDED_ROWS
        });
    }
    reviews.sort_by_key(|review| {
        let has_landed = review.state == State::Landed;
        (review.state != State::NeedsReview, has_landed, Reverse(review.entry.updated))
    });
    if limit == RowLimit::FirstFew {
        reviews.truncate(MOST_ROWS);
    }
    for review in &reviews {
        let Some(listed) = listing(workspace, review) else { continue };
        section.rows.push(BoardRow {
            listed,
            state: review.state,
            agent_waiting: awaited.contains(&review.id),
            shared: sharing.is_shared(review.id),
            unsent: unsent.contains(&review.id),
        });
    }
    Ok(())
}

fn listing(workspace: &Workspace, review: &Stated) -> Option<Listed> {
    let env = workspace.env();
    let tip = review.entry.tip;
    let summary = match env.remembered.summaries.get(&tip) {
        Some(summary) => summary,
        None => {
            let summary = env.or_warn(Summary::read(workspace.store(), review.id, tip))??;
            env.remembered.summaries.put(tip, summary, SUMMARY_BYTES)
        }
    };
    Some(Listed { id: review.id, summary })
}

/// The reviews, newest first. The newest approvals are compared with the work as it is on disk.
fn with_states<'a>(
    workspace: &Workspace,
    oldest_first: impl DoubleEndedIterator<Item = (&'a ReviewId, &'a Catalogued)>,
    freshness: Freshness,
) -> Vec<Stated<'a>> {
    let mut comparisons_left = MOST_COMPARED;
    let mut reviews = Vec::with_capacity(oldest_first.size_hint().1.unwrap_or_default());
    for (id, entry) in oldest_first.rev() {
        let mut state = entry.state;
        let depends_on_work = !matches!(entry.stage, Stage::NeverApproved | Stage::Landed(_));
        if depends_on_work && comparisons_left > 0 {
            comparisons_left -= 1;
            state = compared_state(workspace, *id, entry, freshness);
        }
        reviews.push(Stated { id: *id, entry, state });
    }
    reviews
}

fn compared_state(
    workspace: &Workspace,
    id: ReviewId,
    entry: &Catalogued,
    freshness: Freshness,
) -> State {
    let env = workspace.env();
    let key = (workspace.root().to_owned(), entry.tip);
    if freshness == Freshness::Recently
        && let Some((compared_at, state)) = env.remembered.compared_states.get(&key)
        && compared_at.elapsed() < COMPARISON_LIFETIME
    {
        return state;
    }
    // A review that cannot be assessed needs a person too.
    let state = env.or_warn(compare(workspace, id, entry)).unwrap_or(State::NeedsReview);
    env.remembered.compared_states.put(key, (Instant::now(), state), 0);
    state
}

fn compare(workspace: &Workspace, id: ReviewId, entry: &Catalogued) -> Result<State> {
    let stored = workspace.store().load(id)?;
    let review = &stored.review;
    // Without an approval, a review is not approved whatever its content is.
    if !review.has_verdict(Verdict::Approve) {
        return Ok(entry.state);
    }
    let assessment = approval::assess_current(review, &content::current(workspace, review)?);
    let summary = Summary::read(workspace.store(), id, stored.tip)?;
    Ok(State::of(&assessment, summary.is_some_and(|summary| summary.unreviewed)))
}
