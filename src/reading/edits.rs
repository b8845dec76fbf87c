//! What differs between two clauses, and which of those edits could be repeats.

use std::ops::Range;

use super::{
    align::Stretch,
    tokens::{Class, Context, Token, mix},
};
use crate::diff::{self, Hunk};

/// An edit of more tokens than this, on either side, is never a repeat.
const MOST_TOKENS: usize = 32;
/// How many tokens an edit is slid, and how many are counted to find its place in a list.
const FURTHEST_LOOK: usize = 200;

/// A stretch, with all that differs in it.
pub(super) struct Comparison<'a> {
    pub stretch: Stretch<'a>,
    /// Each clause of the stretch is in exactly one.
    pub pairs: Vec<Pair>,
}

/// An old clause and a new one, as their indices. One that is added or removed has no partner.
pub(super) struct Pair {
    pub old: Option<usize>,
    pub new: Option<usize>,
    /// In order. The tokens between them are kept.
    pub edits: Vec<Edit>,
}

/// Some tokens, and those that replace them. They are indices into the tokens of their clauses.
pub(super) struct Edit {
    pub old: Range<usize>,
    pub new: Range<usize>,
    /// `None` if it can never be a repeat.
    pub key: Option<EditKey>,
}

/// Two edits are the same if this is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct EditKey {
    /// A hash of the old tokens, as `new` is of the new ones.
    pub old: u64,
    pub new: u64,
    pub position: Position,
}

/// Where an edit is in its statement, if that matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Position {
    Anywhere,
    /// It adds or removes items of a list, after this many others.
    After(usize),
    /// It does so at the end of the list.
    Last,
    /// It is a whole import.
    Import,
}

impl<'a> Comparison<'a> {
    /// Compares all clauses but the imports.
    pub fn new(stretch: Stretch<'a>) -> Self {
        let mut pairs: Vec<_> = stretch
            .pairs
            .iter()
            .map(|&(old, new)| Pair::new(&stretch, Some(old), Some(new)))
            .collect();
        for &old in &stretch.old.indices {
            let is_paired = stretch.pairs.binary_search_by_key(&old, |pair| pair.0).is_ok();
            if !is_paired && !stretch.old.source().clauses[old].is_import() {
                pairs.push(Pair::new(&stretch, Some(old), None));
            }
        }
        for &new in &stretch.new.indices {
            let is_paired = stretch.pairs.binary_search_by_key(&new, |pair| pair.1).is_ok();
            if !is_paired && !stretch.new.source().clauses[new].is_import() {
                pairs.push(Pair::new(&stretch, None, Some(new)));
            }
        }
        Self { stretch, pairs }
    }
}

impl Pair {
    pub fn new(stretch: &Stretch, old: Option<usize>, new: Option<usize>) -> Self {
        let mut pair = Self { old, new, edits: Vec::new() };
        let (old, new) = pair.tokens(stretch);
        let hunks = differences(old, new);
        // A whole statement that is added, removed or replaced is never a repeat.
        let stays = statement_stays(old, new, &hunks);
        // Most pairs have one edit, and a list that grows by itself would make room for four.
        pair.edits.reserve_exact(hunks.len());
        for hunk in hunks {
            let key = if stays { key_of(old, new, &hunk) } else { None };
            pair.edits.push(Edit { old: hunk.old, new: hunk.new, key });
        }
        pair
    }

    /// The tokens of the old clause and of the new one.
    pub fn tokens<'a>(&self, stretch: &Stretch<'a>) -> (&'a [Token], &'a [Token]) {
        (
            self.old.map_or(&[], |old| stretch.old.source().tokens_of(old)),
            self.new.map_or(&[], |new| stretch.new.source().tokens_of(new)),
        )
    }
}

/// Its separators alone keep a statement through one edit, as from `fetch();` to `load();`. They do
/// not through two different ones, as from `free(p);` to `log(q);`.
fn statement_stays(old: &[Token], new: &[Token], hunks: &[Hunk]) -> bool {
    let keeps = |counts: fn(&&Token) -> bool| {
        let count = |tokens: &[Token]| tokens.iter().filter(counts).count();
        count(old) > hunks.iter().map(|hunk| count(&old[hunk.old.clone()])).sum()
    };
    let edit = |hunk: &Hunk| (hash_of(&old[hunk.old.clone()]), hash_of(&new[hunk.new.clone()]));
    let is_one_edit = || hunks.windows(2).all(|pair| edit(&pair[0]) == edit(&pair[1]));
    let is_one_token = old.len() == 1 && new.len() == 1;
    is_one_token
        || keeps(|token| !token.is_separator())
        || keeps(|token| token.class != Class::Space) && is_one_edit()
}

/// The edits that turn `old` into `new`, cut so that the same edit looks the same everywhere.
fn differences(old: &[Token], new: &[Token]) -> Vec<Hunk> {
    if old.is_empty() || new.is_empty() {
        return vec![Hunk { old: 0..old.len(), new: 0..new.len() }];
    }
    let is_same_or_renamed =
        |(old, new): (&Token, &Token)| old.key() == new.key() || old.is_word() && new.is_word();
    if old.len() == new.len() && old.iter().zip(new).all(is_same_or_renamed) {
        let differing = (0..old.len()).filter(|&at| old[at].key() != new[at].key());
        return differing.map(|at| Hunk { old: at..at + 1, new: at..at + 1 }).collect();
    }

    let keys = |tokens: &[Token]| tokens.iter().map(Token::key).collect::<Vec<_>>();
    let found = diff::differences(&keys(old), &keys(new));
    let mut hunks: Vec<Hunk> = Vec::new();
    for (index, hunk) in found.iter().enumerate() {
        let kept_before = hunk.old.start - hunks.last().map_or(0, |last| last.old.end);
        let kept_after =
            found.get(index + 1).map_or(old.len(), |next| next.old.start) - hunk.old.end;
        if hunk.old.is_empty() {
            hunks.push(slid(hunk, best_shift(new, &hunk.new, kept_before, kept_after)));
        } else if hunk.new.is_empty() {
            hunks.push(slid(hunk, best_shift(old, &hunk.old, kept_before, kept_after)));
        } else {
            hunks.extend(split_off_renames(old, new, hunk.clone()));
        }
    }
    hunks
}

/// Tokens that are added can often be told in several ways: `a.b()` gets `.c()`, or `).c(`. This
/// chooses one whose brackets match, and if it can, one that starts with a dot or a comma.
fn best_shift(tokens: &[Token], added: &Range<usize>, before: usize, after: usize) -> isize {
    if added.len() > MOST_TOKENS {
        return 0;
    }
    let is_same = |a: usize, b: usize| tokens[a].key() == tokens[b].key();
    let left =
        (1..=before.min(FURTHEST_LOOK)).take_while(|by| is_same(added.start - by, added.end - by));
    let right =
        (0..after.min(FURTHEST_LOOK)).take_while(|by| is_same(added.start + by, added.end + by));
    let rank = |shift: &isize| {
        let tokens = &tokens[shifted(added, *shift)];
        (is_balanced(tokens), matches!(tokens[0].class, Class::Punctuation | Class::Comma))
    };
    (-(left.count() as isize)..=right.count() as isize).max_by_key(rank).unwrap_or(0)
}

fn slid(hunk: &Hunk, by: isize) -> Hunk {
    Hunk { old: shifted(&hunk.old, by), new: shifted(&hunk.new, by) }
}

fn shifted(range: &Range<usize>, by: isize) -> Range<usize> {
    range.start.saturating_add_signed(by)..range.end.saturating_add_signed(by)
}

/// Parts a renamed argument from an added one beside it, as when `f(a)` becomes `f(b, c)`.
fn split_off_renames(old: &[Token], new: &[Token], hunk: Hunk) -> Vec<Hunk> {
    let removed = &old[hunk.old.clone()];
    let added = &new[hunk.new.clone()];
    let (short, long) =
        if removed.len() < added.len() { (removed, added) } else { (added, removed) };
    let cut_at = |old: usize, new: usize| {
        vec![
            Hunk { old: hunk.old.start..old, new: hunk.new.start..new },
            Hunk { old: old..hunk.old.end, new: new..hunk.new.end },
        ]
    };
    match (short, long) {
        ([_], [_, comma, ..]) if comma.class == Class::Comma => {
            cut_at(hunk.old.start + 1, hunk.new.start + 1)
        }
        ([_], [.., comma, _]) if comma.class == Class::Comma => {
            cut_at(hunk.old.end - 1, hunk.new.end - 1)
        }
        _ => vec![hunk],
    }
}

/// `None` if the edit could change the meaning in a way that depends on its place.
fn key_of(old: &[Token], new: &[Token], hunk: &Hunk) -> Option<EditKey> {
    let removed = &old[hunk.old.clone()];
    let added = &new[hunk.new.clone()];
    let all = || removed.iter().chain(added);
    let is_in_comment = |token: &Token| token.context == Context::Comment;
    let can_repeat = removed.len().max(added.len()) <= MOST_TOKENS
        && all().any(Token::is_word)
        && all().all(|token| token.class != Class::Logic)
        && (all().all(is_in_comment) || !all().any(is_in_comment))
        && is_balanced(removed)
        && is_balanced(added);
    if !can_repeat {
        return None;
    }
    let has_comma = all().any(|token| token.class == Class::Comma);
    let position = if has_comma { position_in_list(new, &hunk.new)? } else { Position::Anywhere };
    Some(EditKey { old: hash_of(removed), new: hash_of(added), position })
}

/// An edit in a comment is the same as in code. One in a string is not.
fn hash_of(tokens: &[Token]) -> u64 {
    let key =
        |token: &Token| if token.context == Context::String { token.key() } else { token.hash };
    tokens.iter().map(key).fold(0, mix)
}

/// An argument that is added as the second is another edit than the same one added as the third.
fn position_in_list(tokens: &[Token], edit: &Range<usize>) -> Option<Position> {
    if tokens.get(edit.end).is_none_or(|next| next.class == Class::Close) {
        return Some(Position::Last);
    }
    let mut depth = 0;
    let mut commas = 0;
    for token in tokens[..edit.start].iter().rev().take(FURTHEST_LOOK) {
        depth += token.nesting();
        if depth > 0 {
            return Some(Position::After(commas));
        }
        commas += usize::from(depth == 0 && token.class == Class::Comma);
    }
    (edit.start <= FURTHEST_LOOK).then_some(Position::After(commas))
}

/// Whether every bracket that they open is closed among them, and no other.
fn is_balanced(tokens: &[Token]) -> bool {
    let step =
        |depth: i32, token: &Token| Some(depth + token.nesting()).filter(|depth| *depth >= 0);
    tokens.iter().try_fold(0, step) == Some(0)
}
