//! Setting aside what blocks an approval: a veto, or a record that cannot be read.

use crate::{
    error::{Atom, Result},
    model::{Change, Damaged, Role},
    review::{open_review::OpenReview, view::Reviewer},
};

/// Dismisses the veto with this id, or the unreadable record with this id or path.
pub fn dismiss(open: &mut OpenReview, id: &str) -> Result<()> {
    open.write(Role::Human, |open, transaction| {
        let review = open.review();
        let round = Reviewer::of(open).round(open);
        let vetoes = review.vetoes();
        if let Some(index) = vetoes.iter().position(|veto| veto.id.to_string() == id) {
            // A reviewer who requested changes twice has one veto, as the page shows it.
            let author = &vetoes[index].stamp.author;
            let theirs = vetoes[..=index].iter().filter(|veto| veto.stamp.author.is(author));
            let submissions = theirs.map(|veto| veto.id).collect();
            transaction.describe(format!("Dismiss the veto of {}", author.name));
            return transaction.add_change(round, Change::Dismiss { submissions });
        }
        if let Some(damaged) = review.damaged.iter().find(|damaged| is_named(damaged, id)) {
            let change =
                Change::DismissRecord { path: damaged.path.clone(), object: damaged.object };
            transaction.describe(format!("Dismiss the unreadable {}", damaged.path));
            return transaction.add_change(round, change);
        }
        // Two people may dismiss one veto at the same moment.
        if review.dismissed.keys().any(|dismissed| dismissed.to_string() == id) {
            return Ok(());
        }
        Err(Atom::NotFound.error(
            "That is neither a standing veto nor an unreadable record",
            "Reload the page to see which there are.",
        ))
    })
}

fn is_named(damaged: &Damaged, id: &str) -> bool {
    damaged.path.to_string() == id || damaged.path.file_name().trim_end_matches(".json") == id
}
