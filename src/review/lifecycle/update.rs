//! Changing a review: a new snapshot, another name, another source or another home.

use crate::{
    error::{ErrorCode, Result},
    model::{Change, Kind, Role, Source, clean_name, short_ref},
    review::{
        content::{self, CurrentContent},
        open_review::OpenReview,
        workspace::Workspace,
    },
    source::{self, Missing, Reading, choose_base, choose_head, tip_of},
    store::Transaction,
};

/// Which checkout is the review's home after its source is set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    Keep,
    MoveHere,
}

/// Takes a snapshot, if this is the home and the content has changed.
pub fn refresh(open: &mut OpenReview, role: Role) -> Result<CurrentContent> {
    if !open.is_home() {
        return content::current(open.workspace(), open.review());
    }
    // The files are read under the write lock. Otherwise an older reading could be committed after
    // a newer one, and pass for the latest.
    open.write(role, |open, transaction| {
        let content = content::current(&open.workspace().for_snapshot(), open.review())?;
        if let Some(problem) = content.problem() {
            return Err(problem.clone());
        }
        content::add_snapshot(transaction, open.review(), &content)?;
        // Record the new source, if the review's base has landed or jj has detached HEAD from its
        // branch.
        if content.source != open.review().source {
            record_source(open, transaction, &content.source)?;
        }
        if content.source.branch() != open.review().source.branch() {
            open.workspace().checkout().note_worktree_review(None, open.id(), None)?;
        }
        Ok(content)
    })
}

/// [`refresh`], before a wait. A failure is only a warning, since a verdict can still be delivered.
pub fn refresh_or_warn(open: &mut OpenReview) -> Result<Option<CurrentContent>> {
    match refresh(open, Role::Agent) {
        Ok(content) => Ok(Some(content)),
        Err(error) if error.code == ErrorCode::ReviewNotFound => Err(error),
        Err(error) => {
            open.workspace().env().warn(&format!("No snapshot was taken. {}", error.with_hint()));
            Ok(None)
        }
    }
}

pub fn rename(open: &mut OpenReview, name: &str, role: Role) -> Result<()> {
    let name = clean_name(name)?;
    open.write(role, |open, transaction| {
        if open.review().name == name {
            return Ok(());
        }
        transaction.describe(format!("Rename the review to \"{name}\""));
        transaction.add_change(open.review().round(), Change::Rename { name: name.clone() })
    })
}

/// Makes this checkout the home, changes the base or the head if asked, and takes a snapshot.
pub fn update(open: &mut OpenReview, base: Option<&str>, head: Option<&str>) -> Result<()> {
    let workspace = open.workspace().clone();
    let source = with_ends(&workspace, open.review().source.clone(), base, head)?;
    if !open.is_home() || source != open.review().source {
        require_content(&workspace, &source)?;
    }
    set_source(open, &source, Home::MoveHere)?;
    if source.kind() == Kind::Worktree {
        workspace.checkout().note_worktree_review(source.branch(), open.id(), base)?;
    }
    workspace.register();
    content::warn_of_unseen_work(&workspace, open.review());
    Ok(())
}

/// Has the review read `source` from now on, and takes a snapshot if this is its home.
pub fn follow_source(open: &mut OpenReview, source: &Source) -> Result<()> {
    set_source(open, source, Home::Keep)
}

/// Records `source`, and in the home takes a snapshot of it, all in one commit.
pub(super) fn set_source(open: &mut OpenReview, source: &Source, home: Home) -> Result<()> {
    change_source(open, home, |_| Ok(source.clone()))
}

/// Like [`set_source`], but `choose` derives the source from the review under the write lock, so
/// that a concurrent change is not lost.
pub(super) fn change_source(
    open: &mut OpenReview,
    home: Home,
    choose: impl Fn(&OpenReview) -> Result<Source>,
) -> Result<()> {
    open.write(Role::Agent, |open, transaction| {
        let review = open.review();
        let source = &choose(open)?;
        if home == Home::MoveHere {
            move_home_here(open, transaction)?;
        }
        if home == Home::MoveHere || open.is_home() {
            let content =
                content::current_of_source(&open.workspace().for_snapshot(), review, source)?;
            let is_empty_selection = source.kind() == Kind::FileSelection
                && content.change.files.is_empty()
                && content.change.withheld().next().is_none();
            if *source != review.source && is_empty_selection {
                return Err(content::nothing_to_review(source));
            }
            content::add_snapshot(transaction, review, &content)?;
        }
        record_source(open, transaction, source)
    })
}

/// Makes this checkout the review's home, unless it is already.
pub(super) fn move_home_here(open: &OpenReview, transaction: &mut Transaction) -> Result<()> {
    if open.is_home() {
        return Ok(());
    }
    let home = open.workspace().checkout().ensure_id(transaction.lock())?;
    transaction.describe("Move the review to another checkout");
    transaction.add_change(open.review().round(), Change::Home { home })
}

/// Makes `source` the review's, and notes that it was chosen here and not by a remote.
pub(super) fn record_source(
    open: &OpenReview,
    transaction: &mut Transaction,
    source: &Source,
) -> Result<()> {
    let review = open.review();
    if *source != review.source {
        transaction.describe(format!("Review {source}"));
        transaction.add_change(review.round(), Change::Source { source: source.clone() })?;
    }
    open.workspace().checkout().note_chosen(review.id, source)
}

/// `source`, with whichever of its ends the user has typed anew.
fn with_ends(
    workspace: &Workspace,
    mut source: Source,
    typed_base: Option<&str>,
    typed_head: Option<&str>,
) -> Result<Source> {
    let repo = workspace.repo();
    match &mut source {
        Source::GitDiff { base, head, follows_head } => {
            if typed_head.is_some() {
                *head = choose_head(repo, typed_head)?;
                *follows_head = false;
            }
            if typed_base.is_some() {
                *base = choose_base(repo, typed_base, head.branch(), tip_of(repo, head)?)?;
            }
        }
        Source::Worktree { branch, base, .. } => {
            if typed_head.is_some() {
                let message = "A worktree review has no head to set";
                return Err(ErrorCode::NotADiff.error(message, "Leave out --head."));
            }
            if typed_base.is_some() {
                *base = choose_base(repo, typed_base, branch.as_deref(), repo.read_ref("HEAD")?)?;
            }
        }
        Source::Document { .. } => {
            if typed_base.is_some() || typed_head.is_some() {
                return Err(
                    ErrorCode::NotADiff.error("A document has no base or head", "Use --document.")
                );
            }
        }
        Source::FileSelection { .. } => {
            if typed_base.is_some() || typed_head.is_some() {
                let message = "A file selection has no base or head";
                return Err(ErrorCode::NotADiff.error(message, "Use `suikou review set-files`."));
            }
        }
    }
    Ok(source)
}

/// Fails unless this checkout has the work. Making a checkout without it the home would end every
/// approval, since the approved change could no longer be read.
fn require_content(workspace: &Workspace, source: &Source) -> Result<()> {
    let (code, what, hint) = match source::capture(&workspace.reader(None), source)? {
        Reading::Live(capture) if capture.change.files.is_empty() => {
            return Err(content::nothing_to_review(source));
        }
        Reading::Live(_) => return Ok(()),
        Reading::Gone(Missing::Head(head)) => (
            ErrorCode::HeadRefNotFound,
            head.to_string(),
            "Check that branch out, or name another with --head.",
        ),
        Reading::NotCheckedOut(_) | Reading::Gone(Missing::Checkout) => (
            ErrorCode::HeadRefNotFound,
            format!("{} checked out", source.branch().map_or("a detached HEAD", short_ref)),
            "Switch to it, then try again.",
        ),
        Reading::Gone(Missing::Base(_)) => (
            ErrorCode::BaseRefNotFound,
            format!("the base of {source}"),
            "Fetch it, or name another with --base.",
        ),
    };
    Err(code.error(format!("This checkout does not have {what}"), hint))
}
