//! Starting a project's policy, and finding out which one applies.

use std::{fs, io};

use crate::{
    error::{At, Atom, FileAction, Result},
    model::{NAMESPACE, POLICY_FILE, POLICY_FOLDER, RepoPath, Role, SIGNERS_FILE},
    review::{content, open_review::OpenReview, workspace::Workspace},
    source::{self, MOST_POLICY_BYTES, ProjectPolicy},
};

const TEMPLATE: &str = include_str!("policy.toml");
const SIGNERS_HEADING: &str = "# Who may sign verdicts: on each line an email, and an SSH public key.\n\
    # The format is that of ALLOWED SIGNERS in ssh-keygen(1).\n";

/// Writes a policy that asks for one approval, and lists the user's key. Returns what it wrote.
pub fn init_policy(workspace: &Workspace) -> Result<Vec<RepoPath>> {
    let repo = workspace.repo();
    let root = workspace.workdir()?;
    if repo.find_on_disk(&POLICY_FILE.into())?.is_some() {
        let hint = "Edit it. `suikou policy show` prints what applies.";
        return Err(Atom::FileExists.error(format!("{POLICY_FILE} exists already"), hint));
    }
    // Writing through a link could change files outside the project.
    if repo.find_on_disk(&POLICY_FOLDER.into())?.is_some_and(|found| !found.is_dir()) {
        let message = format!("{POLICY_FOLDER} is not a folder");
        return Err(Atom::NotADirectory.error(message, "Move it out of the way."));
    }

    let mut files = vec![(POLICY_FILE, TEMPLATE.to_owned())];
    if repo.find_on_disk(&SIGNERS_FILE.into())?.is_none() {
        files.push((SIGNERS_FILE, format!("{SIGNERS_HEADING}{}", first_signer(workspace))));
    }
    let folder = root.join(POLICY_FOLDER);
    fs::create_dir_all(&folder).at(FileAction::Create, &folder)?;
    for (name, text) in &files {
        let path = root.join(name);
        fs::write(&path, text).at(FileAction::Write, &path)?;
    }
    Ok(files.into_iter().map(|(name, _)| name.into()).collect())
}

/// The user's own line. Without a key there is none, since the rest of a policy needs no signers.
fn first_signer(workspace: &Workspace) -> String {
    let repo = workspace.repo();
    match repo.public_signing_key() {
        Ok(key) => format!("{} namespaces=\"{NAMESPACE}\" {key}\n", repo.author(Role::Human).email),
        Err(error) => {
            workspace
                .env()
                .warn(&format!("{SIGNERS_FILE} lists no key yet. {}", error.with_hint()));
            String::new()
        }
    }
}

/// The policy of the default branch.
pub fn default_policy(workspace: &Workspace) -> Result<ProjectPolicy> {
    let repo = workspace.repo();
    let tip = match source::published_default_tip(repo)? {
        Some(tip) => Some(tip),
        None => repo.read_ref("HEAD")?,
    };
    let project = ProjectPolicy::read(repo, tip)?;
    warn_of_unusable_signers(workspace, &project);
    if !repo.is_bare() {
        workspace.env().or_warn(compare_with_disk(workspace, &project));
    }
    Ok(project)
}

/// The policy that a review is held to.
pub fn review_policy(open: &OpenReview) -> Result<ProjectPolicy> {
    let workspace = open.workspace();
    let current = content::current_or_warn(workspace, open.review())?;
    let project = content::policy_of(workspace, open.review(), &current.change)?;
    warn_of_unusable_signers(workspace, &project);
    Ok(project)
}

fn warn_of_unusable_signers(workspace: &Workspace, project: &ProjectPolicy) {
    for problem in &project.signers.problems {
        workspace.env().warn(&format!("{problem}. That line lists nobody."));
    }
}

/// Whoever has just edited the policy would otherwise take it to apply, and miss a mistake in it.
fn compare_with_disk(workspace: &Workspace, applying: &ProjectPolicy) -> Result<()> {
    if !workspace.repo().find_on_disk(&POLICY_FILE.into())?.is_some_and(|found| found.is_file()) {
        return Ok(());
    }
    let path = workspace.workdir()?.join(POLICY_FILE);
    let mut bytes = Vec::new();
    let file = fs::File::open(&path).at(FileAction::Read, &path)?;
    io::copy(&mut io::Read::take(file, MOST_POLICY_BYTES), &mut bytes)
        .at(FileAction::Read, &path)?;
    if Some(source::parse_policy(&bytes)?) != applying.policy {
        workspace.env().warn(&format!(
            "The {POLICY_FILE} on disk is sound, but is not the one that applies. It applies once \
             it is on the default branch, and pushed if that has a remote."
        ));
    }
    Ok(())
}
