//! Registering, listing and forgetting projects.

use std::path::Path;

use crate::{
    error::{Error, ErrorCode, Result},
    local::Project,
    model::{IdQuery, ProjectId, clean_name},
    review::{env::Env, workspace::Workspace},
};

/// A registered project, and whether it is still there.
pub struct ProjectState {
    pub project: Project,
    pub missing: bool,
}

pub fn list_projects(env: &Env) -> Vec<ProjectState> {
    let state = |project: Project| {
        let missing = Workspace::open(env, project.root()).is_err();
        ProjectState { project, missing }
    };
    env.projects().into_iter().map(state).collect()
}

/// Registers the repository at `path`, or the current one.
pub fn create_project(env: &Env, name: Option<&str>, path: Option<&Path>) -> Result<ProjectId> {
    let name = name.map(clean_name).transpose()?;
    let workspace = match path {
        Some(path) => Workspace::open(env, path)?,
        None => Workspace::current(env)?,
    };
    let mut project = Project::at(workspace.root());
    if let Some(name) = name {
        project.name = name;
    }
    env.dirs.register(&project)?;
    Ok(project.id)
}

pub fn remove_project(env: &Env, query: &IdQuery) -> Result<()> {
    env.dirs.forget(find_project(env, query)?.id)
}

/// The repository of the project with this id, or else the current one.
pub fn open_project(env: &Env, query: Option<&IdQuery>) -> Result<Workspace> {
    let Some(query) = query else { return Workspace::current(env) };
    let project = find_project(env, query)?;
    Workspace::open(env, project.root()).map_err(|error| match error.code {
        ErrorCode::UnsafeRepository => error,
        code => Error {
            code,
            message: format!("Project {:?} is missing: {}", project.name, error.message),
            hint: format!(
                "If it moved, register its new path and run `suikou project remove {}`.",
                project.id
            ),
        },
    })
}

fn find_project(env: &Env, query: &IdQuery) -> Result<Project> {
    let mut matches = env.projects();
    matches.retain(|project| query.matches(project.id.0));
    if matches.len() > 1 {
        let message = format!("{query} could be several projects");
        return Err(ErrorCode::AmbiguousId.error(message, "Give more of the id."));
    }
    matches.pop().ok_or_else(|| {
        let hint = "`suikou project list` shows the ids.";
        ErrorCode::ProjectNotFound.error(format!("No project {query}"), hint)
    })
}
