//! One place of an edit that could be a repeat: what is doubtful about it, and how it is shown.

use std::ops::Range;

use sha2::{Digest, Sha256};

use super::{
    edits::{Comparison, Edit, EditKey, Pair, Position},
    file::{File, Version},
    result::{Place, Repeat, RepeatKind, Span},
    scope::{Name, OldNames},
    tokens::{Class, Context, Token, senses_of},
};

/// One place of an edit.
#[derive(Clone, Copy)]
pub(super) struct Occurrence<'a> {
    /// The indices of its comparison, of its pair in that, and of the edit in the pair.
    pub address: (usize, usize, usize),
    pub key: EditKey,
    comparison: &'a Comparison<'a>,
    pair: &'a Pair,
    edit: &'a Edit,
}

/// One side of an edit, with what tells it from the same tokens where they mean something else.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Replaced {
    file: usize,
    function: u32,
    tokens: u64,
    /// The hash of the thing that it is a part of, as `a` is in `a.name`.
    owner: Option<u64>,
}

/// Every edit that could be a repeat.
pub(super) fn occurrences<'a>(comparisons: &'a [Comparison<'a>]) -> Vec<Occurrence<'a>> {
    let mut all = Vec::new();
    for (i, comparison) in comparisons.iter().enumerate() {
        for (j, pair) in comparison.pairs.iter().enumerate() {
            for (k, edit) in pair.edits.iter().enumerate() {
                let address = (i, j, k);
                all.extend(edit.key.map(|key| Occurrence { address, key, comparison, pair, edit }));
            }
        }
    }
    all
}

impl<'a> Occurrence<'a> {
    /// The tokens that it removes, and those that it adds.
    fn tokens(&self) -> (&'a [Token], &'a [Token]) {
        let (old, new) = self.pair.tokens(&self.comparison.stretch);
        (&old[self.edit.old.clone()], &new[self.edit.new.clone()])
    }

    fn all_tokens(&self) -> impl Iterator<Item = &'a Token> {
        let (removed, added) = self.tokens();
        removed.iter().chain(added)
    }

    pub fn is_in_comment(&self) -> bool {
        self.all_tokens().all(|token| token.context == Context::Comment)
    }

    pub fn replaces(&self) -> bool {
        !self.edit.old.is_empty() && !self.edit.new.is_empty()
    }

    pub fn file(&self) -> usize {
        self.comparison.stretch.new.version.file
    }

    /// The function of the old side that it is in.
    pub fn function(&self) -> u32 {
        self.tokens().0.first().map_or(0, |token| token.function)
    }

    /// Its old side and its new one.
    pub fn sides(&self) -> (Replaced, Replaced) {
        let stretch = &self.comparison.stretch;
        let name =
            self.pair.old.and_then(|old| Name::at(stretch.old.source(), old, self.edit.old.start));
        let owner = name.and_then(|name| name.after);
        let side =
            |tokens| Replaced { file: self.file(), function: self.function(), tokens, owner };
        (side(self.key.old), side(self.key.new))
    }

    /// Its file, line and column, on the new side if it has one.
    pub fn order(&self) -> (usize, u32, u32) {
        let place = self.place();
        let span = place.new.or(place.old).expect("a pair has a side");
        (span.file, span.line as u32, span.columns.start as u32)
    }

    /// Nothing of such a file stays, unless it is in a definition that has moved.
    pub fn is_in_new_or_deleted_file(&self, files: &[File]) -> bool {
        self.comparison.stretch.new.moved.is_none() && !files[self.file()].has_two_sides()
    }

    /// Whether it is on a line that the line diff shows as unchanged. The two then disagree on what
    /// became of that line.
    pub fn is_on_unchanged_line(&self) -> bool {
        let stretch = &self.comparison.stretch;
        let (removed, added) = self.tokens();
        let is_unchanged = |version: &Version, tokens: &[Token]| {
            let is_changed = |token: &Token| version.has_change_in(token.lines());
            tokens.iter().any(Token::is_word) && !tokens.iter().any(is_changed)
        };
        is_unchanged(stretch.old.version, removed) || is_unchanged(stretch.new.version, added)
    }

    /// Whether it renames one use of a name and leaves another beside it, as from `f(a, a)` to
    /// `f(b, a)`.
    pub fn leaves_old_name_on_line(&self) -> bool {
        let stretch = &self.comparison.stretch;
        let (Some(old), Some(new), ([_], [added])) = (self.pair.old, self.pair.new, self.tokens())
        else {
            return false;
        };
        let Some(name) = Name::at(stretch.old.source(), old, self.edit.old.start) else {
            return false;
        };
        let tokens = stretch.new.source().tokens_of(new);
        let is_on_line = |index: &usize| tokens[*index].line == added.line;
        let before = (0..self.edit.new.start).rev().take_while(is_on_line);
        let after = (self.edit.new.end..tokens.len()).take_while(is_on_line);
        let key = self.tokens().0[0].key();
        let mut namesakes = before.chain(after).filter(|&index| tokens[index].key() == key);
        namesakes.any(|index| Name::at(stretch.new.source(), new, index) == Some(name))
    }

    /// Whether it replaces something by its opposite or by nothing, as from `is_some` to `is_none`, or
    /// from `err` to `nil`.
    pub fn changes_sense(&self) -> bool {
        let stretch = &self.comparison.stretch;
        let (removed, added) = self.tokens();
        let senses = |version: &Version, tokens: &[Token]| {
            Vec::from_iter(tokens.iter().flat_map(|token| senses_of(version.text_of(token))))
        };
        self.replaces()
            && senses(stretch.old.version, removed) != senses(stretch.new.version, added)
    }

    /// Whether it replaces something by a name that was already in use there.
    pub fn clashes(&self, old_names: &mut OldNames) -> bool {
        let stretch = &self.comparison.stretch;
        let Some(clause) = self.pair.new.filter(|_| self.replaces()) else { return false };
        let (removed, added) = self.tokens();
        let is_new = |token: &Token| removed.iter().all(|old| old.key() != token.key());
        let indices = self.edit.new.clone().zip(added).filter(|(_, token)| is_new(token));
        let old_file = stretch.old.version.file;
        indices.filter_map(|(index, _)| Name::at(stretch.new.source(), clause, index)).any(|name| {
            // A definition that moves also meets the names of its new file, in none of its functions.
            old_names.has(old_file, self.function(), name)
                || old_file != self.file() && old_names.has(self.file(), u32::MAX, name)
        })
    }

    pub fn place(&self) -> Place {
        let stretch = &self.comparison.stretch;
        let (old, new) = self.pair.tokens(stretch);
        let span = |version: &Version, tokens: &[Token], edit: &Range<usize>| {
            let (line, columns) = if self.key.position == Position::Import {
                // The line of its name, since the names of one statement share the rest.
                let own = tokens.iter().rfind(|token| !token.is_shared)?;
                let first = tokens.iter().position(|t| !t.is_shared && t.line == own.line)?;
                (own.line, tokens[first].start..own.end)
            } else {
                columns_of(tokens, edit)?
            };
            let columns = columns.start as usize..columns.end as usize;
            Some(Span { file: version.file, line: line as usize, columns })
        };
        Place {
            old: span(stretch.old.version, old, &self.edit.old),
            new: span(stretch.new.version, new, &self.edit.new),
        }
    }

    /// The repeat that this is an occurrence of, as yet with no places.
    pub fn describe(&self) -> Repeat {
        let stretch = &self.comparison.stretch;
        let (removed, added) = self.tokens();
        let kind = if self.key.position == Position::Import {
            RepeatKind::Import
        } else if self.all_tokens().all(|token| token.context == Context::String) {
            RepeatKind::String
        } else {
            RepeatKind::Code
        };
        let old = spell(stretch.old.version, removed);
        let new = spell(stretch.new.version, added);
        let identity = format!("{kind:?}\n{:?}\n{old}\n{new}", self.key.position).replace(' ', "");
        let id = hex::encode(&Sha256::digest(identity)[..6]);
        Repeat { id, kind, old, new, places: Vec::new(), example: 0 }
    }
}

/// The line and the columns at which an edit starts. An empty one is beside the token before it.
fn columns_of(tokens: &[Token], edit: &Range<usize>) -> Option<(u32, Range<u16>)> {
    if edit.is_empty() {
        return match tokens[..edit.start].last() {
            Some(before) => Some((before.line, before.end..before.end)),
            None => tokens.first().map(|after| (after.line, after.start..after.start)),
        };
    }
    // The comma of an argument that has a line of its own is on the line above.
    let edited = &tokens[edit.clone()];
    let line = edited.iter().find(|token| token.is_word()).unwrap_or(&edited[0]).line;
    let mut on_line = edited.iter().filter(|token| token.line == line);
    let first = on_line.next()?;
    Some((line, first.start..on_line.next_back().unwrap_or(first).end))
}

/// Tokens as one line of text, however they are wrapped.
fn spell(version: &Version, tokens: &[Token]) -> String {
    let mut text = String::new();
    for (index, token) in tokens.iter().enumerate() {
        if let Some(before) = tokens[..index].last() {
            let line = &version.text.line(token.line as usize)[..token.start as usize];
            let is_spaced = line.is_empty() || line.ends_with([' ', '\t']);
            let is_tight = matches!(before.class, Class::Open | Class::Space)
                || matches!(token.class, Class::Close | Class::Space)
                || text.ends_with("::")
                || version.text_of(token) == "." && before.line != token.line;
            if is_spaced && !is_tight || before.is_word() && token.is_word() {
                text.push(' ');
            }
        }
        text.push_str(version.text_of(token));
    }
    text
}
