//! The vetoes that a new review takes over from earlier reviews of the same work. Otherwise an
//! agent could escape a veto just by starting a new review.

use super::{
    judgement::assess_vetoes,
    landing::{catalogue, landed},
};
use crate::{
    error::Result,
    model::{Change, Changeset, EarlierVeto, RepoPath, Review, Role, Source, Verdict, branch_name},
    review::{content, facts::recorded_change, workspace::Workspace},
};

/// A [`Change::Follow`] for each review of the same work as `change` that has not landed, and in
/// which a veto stands.
pub fn vetoes_to_take_over(
    workspace: &Workspace,
    source: &Source,
    change: &Changeset,
) -> Result<Vec<Change>> {
    if !source.kind().is_a_change() {
        return Ok(Vec::new());
    }
    let mut assessments = Vec::new();
    for id in &catalogue(workspace)?.under_way {
        // Skipping an unreadable review is safe, since the gate refuses any change that it may have
        // seen.
        let Ok(stored) = workspace.store().load(*id) else { continue };
        let earlier = &stored.review;
        let has_had_veto =
            earlier.has_verdict(Verdict::RequestChanges) || !earlier.follows.is_empty();
        if has_had_veto
            && workspace.env().or_warn(is_same_work(workspace, earlier, source, change))
                == Some(true)
            && landed(earlier, &content::recorded(workspace, earlier)?).is_none()
        {
            assessments.push(assess_vetoes(workspace, earlier)?);
        }
    }

    let lifted = Vec::from_iter(assessments.iter().flat_map(|it| &it.lifted_vetoes));
    let mut changes = Vec::new();
    for assessment in &assessments {
        let mut vetoes = Vec::new();
        for veto in assessment.vetoes() {
            if !lifted.iter().any(|other| other.id == veto.id && other.author.is(&veto.author)) {
                let id = veto.id;
                let review = veto.review;
                let round = veto.round;
                vetoes.push(EarlierVeto { id, review, author: veto.author.clone(), round });
            }
        }
        if !vetoes.is_empty() {
            changes.push(Change::Follow { review: assessment.review, vetoes });
        }
    }
    Ok(changes)
}

/// Whether `change` continues the work of the review `earlier`. It must have a file in common with
/// that review, and either be by the same person on the same branch, or contain the last commit
/// that was reviewed there.
fn is_same_work(
    workspace: &Workspace,
    earlier: &Review,
    source: &Source,
    change: &Changeset,
) -> Result<bool> {
    if !earlier.source.kind().is_a_change() {
        return Ok(false);
    }
    let repo = workspace.repo();
    let reviewed = recorded_change(workspace, earlier)?;
    let has_file =
        |path: &RepoPath| change.files.iter().any(|it| it.path == *path || it.base_path() == path);
    if !reviewed.files.iter().any(|file| has_file(&file.path) || has_file(file.base_path())) {
        return Ok(false);
    }
    let branch = source.branch().map(branch_name);
    let is_same_branch = branch.is_some() && earlier.source.branch().map(branch_name) == branch;
    if is_same_branch && earlier.creator.shares_identity_with(&repo.author(Role::Human)) {
        return Ok(true);
    }
    let own_head = reviewed.head_commit.filter(|head| Some(*head) != reviewed.base_commit);
    let (Some(reviewed_head), Some(head)) = (own_head, change.head_commit) else {
        // Uncommitted work has no commit to go by, and is the same while it stays in its checkout.
        let is_in_place = reviewed.base_commit == change.base_commit && branch.is_none();
        return Ok(is_in_place && earlier.source.branch().is_none() && workspace.is_home(earlier));
    };
    Ok(repo.commits_between(change.base_commit, head, usize::MAX)?.contains(&reviewed_head))
}
