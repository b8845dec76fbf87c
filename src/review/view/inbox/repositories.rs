//! The repositories behind the projects. Linked worktrees count as one repository, and a review
//! that several clones share is listed once.

use std::{
    collections::{BTreeSet, HashSet},
    path::PathBuf,
    sync::Arc,
};

use crate::{
    error::{Error, Result},
    local::{Project, WaiterLock},
    model::{Author, Catalogue, Catalogued, Oid, ReviewId, Role},
    review::{approval, env::Env, sync, workspace::Workspace},
    store::REVIEWS,
};

/// One repository, however many of its checkouts are projects.
pub(super) struct Repository {
    /// Its main checkout, as a project.
    pub project: Project,
    pub workspace: Workspace,
    pub catalogue: Arc<Catalogue>,
    pub me: Author,
    pub unsent: BTreeSet<ReviewId>,
    pub awaited: BTreeSet<ReviewId>,
}

/// A registered project, and why it cannot be read, if it cannot.
pub struct ListedProject {
    pub project: Project,
    pub problem: Option<Error>,
}

/// Every repository that has a project, and the current one.
pub(super) struct Repositories {
    pub all: Vec<Repository>,
    pub projects: Vec<ListedProject>,
}

impl Repositories {
    pub fn open(env: &Env, current: Option<&Workspace>) -> Self {
        let mut opened = Self { all: Vec::new(), projects: Vec::new() };
        if let Some(workspace) = current {
            env.or_warn(opened.add(workspace.clone()));
        }
        for project in env.projects() {
            let added = Workspace::open(env, project.root()).and_then(|it| opened.add(it));
            opened.projects.push(ListedProject { project, problem: added.err() });
        }
        opened
    }

    fn add(&mut self, workspace: Workspace) -> Result<()> {
        let git_dir = workspace.repo().common_dir();
        if self.all.iter().all(|known| known.workspace.repo().common_dir() != git_dir) {
            self.all.push(Repository::open(workspace)?);
        }
        Ok(())
    }

    /// Whether the repository at `index` is the one to list a review. That is the one with its home,
    /// or else the first that has it.
    pub fn lists(&self, index: usize, id: ReviewId, entry: &Catalogued) -> bool {
        let holds = |index: &usize| self.all[*index].catalogue.reviews.contains_key(&id);
        let mut holders = (0..self.all.len()).filter(holds);
        if holders.clone().count() == 1 {
            return true;
        }
        let home = holders.clone().find(|index| self.all[*index].home_of(entry).is_some());
        home.or_else(|| holders.next()) == Some(index)
    }
}

impl Repository {
    pub fn open(workspace: Workspace) -> Result<Self> {
        let repo = workspace.repo();
        let dirs = &workspace.env().dirs;
        let git_dir = repo.common_dir();
        let mut project = match git_dir.parent() {
            _ if repo.git_dir() == git_dir => Project::at(workspace.root()),
            Some(main) if git_dir.ends_with(".git") => Project::at(main),
            _ => Project::at(git_dir),
        };
        project = dirs.project(project.id).unwrap_or(project);
        Ok(Self {
            project,
            catalogue: approval::catalogue(&workspace)?,
            me: repo.author(Role::Human),
            unsent: sync::unsent(&workspace)?,
            awaited: WaiterLock::reviews(dirs, repo),
            workspace,
        })
    }

    /// The top folder of the review's home, if that is a checkout of this repository.
    pub fn home_of(&self, entry: &Catalogued) -> Option<PathBuf> {
        let checkout = self.workspace.checkout();
        if checkout.id() == Some(entry.home) {
            return Some(self.workspace.root().to_owned());
        }
        checkout.root_of(entry.home)
    }
}

/// The tip of every review in every project. A project that cannot be read is skipped here, since
/// the inbox reports it.
pub fn all_review_tips(env: &Env) -> HashSet<Oid> {
    let mut tips = HashSet::new();
    for project in env.projects() {
        let of_project =
            Workspace::open(env, project.root()).and_then(|it| it.store().tips(REVIEWS));
        tips.extend(of_project.unwrap_or_default().into_values());
    }
    tips
}
