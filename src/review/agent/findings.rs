//! Findings: what a second agent or a linter points out. They bind nobody until a person replies.

use std::collections::HashMap;

use crate::{
    error::Result,
    model::{
        Anchor, Body, CellPlace, Changeset, CommentContext, CommentRecord, CritiqueType, MessageId,
        PickedLines, RepoPath, Role, Sent, Side, count,
    },
    review::{
        content::{self, ThreadLocator},
        open_review::OpenReview,
    },
};

#[derive(Clone)]
pub struct Finding {
    pub path: RepoPath,
    /// Without any, it is on the whole file.
    pub lines: Option<PickedLines>,
    pub side: Option<Side>,
    pub critique_type: CritiqueType,
    pub body: Body,
    /// The tool that made it. A name that the agent gave itself comes first.
    pub tool: Option<String>,
}

/// What became of some findings.
#[derive(Default)]
pub struct Annotated {
    /// The thread of each, in order, whether it is new or was there already.
    pub threads: Vec<MessageId>,
    /// How many of those are new.
    pub added: usize,
    /// How many results of a report were left out.
    pub skipped: usize,
}

/// What makes two findings the same: who said what, in which file, and at which line.
type FindingKey = (Option<String>, String, Option<RepoPath>, Option<FirstLine>);

/// A side and a line of the file. In a notebook, also the cell and the line there.
type FirstLine = (Side, u32, Option<(u32, Option<u32>)>);

fn first_line(anchor: &Anchor) -> FirstLine {
    let in_cell = anchor.cell.map(|CellPlace { number, start_line, .. }| (number, start_line));
    (anchor.side, anchor.start_line, in_cell)
}

/// Leaves one finding.
pub fn annotate(open: &mut OpenReview, finding: &Finding) -> Result<Annotated> {
    add_findings(open, |_| Ok(vec![finding.clone()]))
}

/// Adds, in one commit, the findings that `choose` gives for the review's present change. One that
/// the review has already is not added again, even if its lines have shifted or it was set aside.
pub(super) fn add_findings(
    open: &mut OpenReview,
    mut choose: impl FnMut(&Changeset) -> Result<Vec<Finding>>,
) -> Result<Annotated> {
    open.write(Role::Agent, |open, transaction| {
        let workspace = open.workspace();
        let review = open.review();
        let content = content::current_or_warn(&workspace.for_snapshot(), review)?;
        let locator = ThreadLocator::for_current(workspace, review, &content);
        let mut known: HashMap<FindingKey, MessageId> = HashMap::new();
        for thread in review.threads.iter().filter(|thread| thread.is_finding()) {
            let target = locator.target(thread);
            let line = target.anchor().map(first_line);
            let name = thread.comment.stamp.author.agent.clone();
            let body = thread.comment.body.clone();
            known.insert((name, body, target.path().cloned(), line), thread.id());
        }

        let findings = choose(&content.change)?;
        let snapshot = content::add_snapshot(transaction, review, &content)?;
        let round = transaction.review().round();
        let mut annotated = Annotated::default();
        for Finding { path, lines, side, critique_type, body, tool } in findings {
            let (target, file) =
                content::target_in(workspace, &content.change, &path, side, lines)?;
            let name = workspace.env().agent_name().map(str::to_owned).or(tool);
            let line = target.anchor().map(first_line);
            let identity = (name.clone(), body.as_str().to_owned(), Some(path), line);
            if let Some(id) = known.get(&identity) {
                annotated.threads.push(*id);
                continue;
            }
            let id = transaction.new_message_id();
            let mut stamp = transaction.next_stamp();
            stamp.author.agent = name;
            transaction.add_comment(CommentRecord {
                id,
                round,
                snapshot,
                target,
                context: CommentContext { finding: true, file, ..CommentContext::default() },
                critique_type,
                body: body.into(),
                sent: Sent::Now,
                stamp,
            })?;
            known.insert(identity, id);
            annotated.threads.push(id);
            annotated.added += 1;
        }
        if annotated.added > 0 {
            transaction.describe(format!("Leave {}", count(annotated.added, "finding")));
        }
        Ok(annotated)
    })
}
