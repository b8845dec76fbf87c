//! Which edits inside assertions only follow a rename.
//!
//! A repeat alone is no proof: `toBe` can become `toBeDefined` in three places. So the same edit has
//! to be made outside of assertions too, either as a part of a repeat or where the name is declared.

use std::{collections::HashSet, ops::Range};

use super::suite::TestedCode;
use crate::{
    model::Side,
    reading::{
        align::Clauses,
        edits::{Comparison, EditKey},
        tokens::Context,
    },
};

#[rustfmt::skip]
const DECLARING_WORDS: [&str; 13] = [
    "class", "const", "def", "enum", "fn", "for", "func", "function", "let", "mut", "struct", "type",
    "var",
];

/// The tokens that renames remove and add, each as its file, its side and its index.
pub(super) type Renamed = HashSet<(usize, Side, usize)>;

/// `old` is in the order of the change's files.
pub(super) fn renamed(
    comparisons: &[Comparison],
    repeats: &HashSet<EditKey>,
    old: &[TestedCode],
) -> Renamed {
    let mut renames = HashSet::new();
    let mut in_assertions = Vec::new();
    for Comparison { stretch, pairs } in comparisons {
        let old_file = stretch.old.version.file;
        let new_file = stretch.new.version.file;
        let Ok(index) = old.binary_search_by_key(&old_file, |it| it.code.version.file) else {
            continue;
        };
        // The edits of a file with a mistake are of plain tokens, and its assertions are not.
        if stretch.old.source().language.is_none() {
            continue;
        }
        let file = &old[index];
        let code = &old[index].code;
        for (pair, edit) in
            pairs.iter().flat_map(|pair| pair.edits.iter().map(move |it| (pair, it)))
        {
            let (Some(key), Some(old), Some(new)) = (edit.key, pair.old, pair.new) else {
                continue;
            };
            let removed = in_source(&stretch.old, old, &edit.old);
            let added = in_source(&stretch.new, new, &edit.new);
            let mut tokens = stretch.old.source().tokens[removed.clone()]
                .iter()
                .chain(&stretch.new.source().tokens[added.clone()]);
            if tokens.any(|token| token.context != Context::Code) {
                continue;
            }
            let is_declaration = removed.len() == 1
                && added.len() == 1
                && (DECLARING_WORDS.contains(&code.text_before(removed.start))
                    || matches!(code.text(removed.end), "=" | ":="));
            // An edit that only adds goes by the token before it.
            let around = removed.start.min(removed.end.saturating_sub(1))..removed.end;
            if !file.assertions_in(&around).is_empty() {
                let removed = removed.map(move |at| (old_file, Side::Old, at));
                let added = added.map(move |at| (new_file, Side::New, at));
                in_assertions.push((key, removed.chain(added)));
            } else if is_declaration || repeats.contains(&key) {
                renames.insert(key);
            }
        }
    }
    let following = in_assertions.into_iter().filter(|(key, _)| renames.contains(key));
    following.flat_map(|(_, tokens)| tokens).collect()
}

/// Turns indices within a clause into those within its file.
fn in_source(side: &Clauses, clause: usize, tokens: &Range<usize>) -> Range<usize> {
    let start = side.source().clauses[clause].tokens.start;
    start + tokens.start..start + tokens.end
}
