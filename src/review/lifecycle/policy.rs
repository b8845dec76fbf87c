//! Starting a project's policy, and finding out which one applies.

use std::{fs, io::Read, sync::Arc};

use crate::{
    error::{At, ErrorCode, FileAction, Result},
    git::PathPatterns,
    model::{
        NAMESPACE, POLICY_FILE, POLICY_FOLDER, RepoPath, Role, SIGNERS_FILE, Signers,
        find_shortfall, quote_command,
    },
    review::{approval, content, open_review::OpenReview, workspace::Workspace},
    source::{self, MOST_POLICY_BYTES, ProjectPolicy},
};

const TEMPLATE: &str = include_str!("policy.toml");
const SIGNERS_HEADING: &str = "# Who may sign verdicts: on each line an email, and an SSH public key.\n\
    # The format is that of ALLOWED SIGNERS in ssh-keygen(1).\n";

/// Writes a policy that asks for one signed approval, and lists the user's key. Returns the files
/// that it wrote.
pub fn init_policy(workspace: &Workspace) -> Result<Vec<RepoPath>> {
    let repo = workspace.repo();
    let root = workspace.workdir()?;
    if repo.find_on_disk(&POLICY_FILE.into())?.is_some() {
        let hint = "Edit it. `suikou policy show` prints what applies.";
        return Err(ErrorCode::FileExists.error(format!("{POLICY_FILE} exists already"), hint));
    }
    // Writing through a link could change files outside the project.
    if repo.find_on_disk(&POLICY_FOLDER.into())?.is_some_and(|found| !found.is_dir()) {
        let message = format!("{POLICY_FOLDER} is not a folder");
        return Err(ErrorCode::NotADirectory.error(message, "Move it out of the way."));
    }

    let mut files = vec![(POLICY_FILE, TEMPLATE.to_owned())];
    let line = own_line(workspace);
    if repo.find_on_disk(&SIGNERS_FILE.into())?.is_none() {
        let line = line.as_deref().unwrap_or_default();
        files.push((SIGNERS_FILE, format!("{SIGNERS_HEADING}{line}")));
    }
    let folder = root.join(POLICY_FOLDER);
    fs::create_dir_all(&folder).at(FileAction::Create, &folder)?;
    for (name, text) in &files {
        let path = root.join(name);
        fs::write(&path, text).at(FileAction::Write, &path)?;
    }
    warn_unless_listed(workspace, line)?;
    Ok(files.into_iter().map(|(name, _)| name.into()).collect())
}

/// The line that lists the user's own key.
fn own_line(workspace: &Workspace) -> Result<String> {
    let repo = workspace.repo();
    let key = repo.public_signing_key()?;
    Ok(format!("{} namespaces=\"{NAMESPACE}\" {key}\n", repo.author(Role::Human).email))
}

/// Says what is left to do, if the list of signers on disk has no usable key for the user.
fn warn_unless_listed(workspace: &Workspace, own_line: Result<String>) -> Result<()> {
    let env = workspace.env();
    let email = workspace.repo().author(Role::Human).email;
    let signers = signers_on_disk(workspace)?;
    warn_of_unusable_lines(workspace, &signers);
    match own_line {
        Ok(line) => {
            let own = source::parse_signers(line.as_bytes());
            if !own.signers.iter().any(|signer| signers.includes(signer)) {
                env.warn(&format!(
                    "Your approvals do not count until {SIGNERS_FILE} has a usable key for you. \
                     Your line is: {}",
                    line.trim_end()
                ));
            }
        }
        Err(error) if signers.knows(&email) => env.warn(&error.with_hint()),
        Err(error) => env.warn(&format!(
            "{} Then list it, before you commit the policy: `echo {} \"$(cat \
             ~/.ssh/id_ed25519.pub)\" >> {SIGNERS_FILE}`",
            error.with_hint(),
            quote_command(&[email])
        )),
    }
    Ok(())
}

/// The policy of the default branch.
pub fn default_policy(workspace: &Workspace) -> Result<Arc<ProjectPolicy>> {
    let repo = workspace.repo();
    let tip = match source::published_default_tip(repo)? {
        Some(tip) => Some(tip),
        None => repo.read_ref("HEAD")?,
    };
    let project = Arc::new(ProjectPolicy::read(repo, tip)?);
    warn_of_problems(workspace, &project);
    if !repo.is_bare() {
        workspace.env().or_warn(compare_with_disk(workspace, &project));
    }
    Ok(project)
}

/// The policy that a review is held to.
pub fn review_policy(open: &OpenReview) -> Result<Arc<ProjectPolicy>> {
    let workspace = open.workspace();
    let current = content::current_or_warn(workspace, open.review())?;
    let project = approval::policy_of(open.review(), &current)?;
    warn_of_problems(workspace, &project);
    Ok(project)
}

fn warn_of_problems(workspace: &Workspace, project: &ProjectPolicy) {
    warn_of_unusable_lines(workspace, &project.signers);
    if let Some(policy) = &project.policy
        && let Some(shortfall) = find_shortfall(policy, &project.signers)
    {
        workspace.env().warn(&format!("The policy that applies cannot be met: {shortfall}."));
    }
    workspace.env().or_warn(warn_of_unmatched_patterns(workspace, project));
}

/// Warns of each pattern that matches no file in the policy's commit. It may be meant for future
/// files, but a misspelt one would guard nothing and nobody would notice.
fn warn_of_unmatched_patterns(workspace: &Workspace, project: &ProjectPolicy) -> Result<()> {
    let (Some(policy), Some(commit)) = (&project.policy, project.commit) else { return Ok(()) };
    if policy.rules.is_empty() {
        return Ok(());
    }
    let files = workspace.repo().paths_in(commit)?;
    for pattern in policy.rules.iter().flat_map(|rule| &rule.paths) {
        let positive = pattern.strip_prefix('!').unwrap_or(pattern);
        let matcher = PathPatterns::new(&[positive.to_owned()]);
        if !files.iter().any(|file| matcher.matches(file)) {
            workspace.env().warn(&format!(
                "The pattern {pattern:?} in {POLICY_FILE} matches no file in commit {}. Check its \
                 spelling, unless it is for files to come.",
                commit.short()
            ));
        }
    }
    Ok(())
}

fn warn_of_unusable_lines(workspace: &Workspace, signers: &Signers) {
    for problem in &signers.problems {
        workspace.env().warn(&format!("{problem}. That line lists nobody."));
    }
}

/// Warns if the policy on disk is not the one that applies, and of any mistake in it. Whoever has
/// just edited the file would otherwise assume that it is in force.
fn compare_with_disk(workspace: &Workspace, applying: &ProjectPolicy) -> Result<()> {
    let Some(bytes) = read_from_disk(workspace, POLICY_FILE)? else { return Ok(()) };
    let policy = source::parse_policy(&bytes)?;
    let signers = signers_on_disk(workspace)?;
    if Some(&policy) == applying.policy.as_ref() && signers == applying.signers {
        return Ok(());
    }
    warn_of_unusable_lines(workspace, &signers);
    workspace.env().warn(&match find_shortfall(&policy, &signers) {
        Some(shortfall) => format!("The gate would refuse the policy on disk: {shortfall}."),
        None => "The policy on disk is sound, but is not the one that applies. It applies once it \
            is on the default branch, and pushed if that has a remote."
            .to_owned(),
    });
    Ok(())
}

fn signers_on_disk(workspace: &Workspace) -> Result<Signers> {
    Ok(source::parse_signers(&read_from_disk(workspace, SIGNERS_FILE)?.unwrap_or_default()))
}

/// `None` unless `name` is a plain file in the checkout.
fn read_from_disk(workspace: &Workspace, name: &str) -> Result<Option<Vec<u8>>> {
    if !workspace.repo().find_on_disk(&name.into())?.is_some_and(|found| found.is_file()) {
        return Ok(None);
    }
    let path = workspace.workdir()?.join(name);
    let mut bytes = Vec::new();
    let file = fs::File::open(&path).at(FileAction::Read, &path)?;
    file.take(MOST_POLICY_BYTES).read_to_end(&mut bytes).at(FileAction::Read, &path)?;
    Ok(Some(bytes))
}
