//! Which edits are repeats.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use sha2::{Digest, Sha256};

use super::{
    edits::{Comparison, Edit, EditKey, Pair, Position},
    file::{File, Version},
    result::{Place, Repeat, RepeatKind, Span},
    scope::OldNames,
    tokens::{Class, Context, Token},
};

/// An edit is a repeat if it is made in this many places.
pub(super) const LEAST_PLACES: usize = 3;

/// One place of an edit.
#[derive(Clone, Copy)]
pub(super) struct Occurrence<'a> {
    /// The indices of its comparison, of its pair in that, and of the edit in the pair.
    pub address: (usize, usize, usize),
    key: EditKey,
    comparison: &'a Comparison<'a>,
    pair: &'a Pair,
    edit: &'a Edit,
}

/// The occurrences of each repeat, in the order of the files and their lines.
pub(super) fn find<'a>(
    files: &'a [File<'a>],
    comparisons: &'a [Comparison<'a>],
) -> Vec<Vec<Occurrence<'a>>> {
    let mut all = frequent(occurrences(comparisons));
    let doubts = Doubts::among(&all);
    let mut old_names = OldNames::new(files);
    all.retain(|it| match it.key.position {
        Position::Import => files[it.file()].has_two_sides() && !doubts.is_moved_import(it),
        _ => it.is_in_comment() || !(doubts.is_one_of_two_ways(it) || it.clashes(&mut old_names)),
    });

    let mut by_key: HashMap<EditKey, Vec<Occurrence>> = HashMap::new();
    for occurrence in frequent(all) {
        by_key.entry(occurrence.key).or_default().push(occurrence);
    }
    let mut repeats: Vec<_> = by_key.into_values().collect();
    for occurrences in &mut repeats {
        occurrences.sort_by_cached_key(Occurrence::order);
    }
    repeats
}

fn occurrences<'a>(comparisons: &'a [Comparison<'a>]) -> Vec<Occurrence<'a>> {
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

/// Keeps the edits that are made often enough. A comment can follow a repeat in the code, but does
/// not help to make one: otherwise two comments would be enough to fold any edit.
fn frequent(mut all: Vec<Occurrence>) -> Vec<Occurrence> {
    #[derive(Default)]
    struct Places {
        in_code: HashSet<(usize, u32, u32)>,
        in_comments: usize,
    }
    let mut places: HashMap<EditKey, Places> = HashMap::new();
    for occurrence in &all {
        let places = places.entry(occurrence.key).or_default();
        if occurrence.is_in_comment() {
            places.in_comments += 1;
        } else if places.in_code.len() < LEAST_PLACES {
            // The names of one import share its path, so an edit of that is found for each of them.
            places.in_code.insert(occurrence.order());
        }
    }
    all.retain(|occurrence| {
        let Places { in_code, in_comments } = &places[&occurrence.key];
        in_code.len() >= LEAST_PLACES || occurrence.is_in_comment() && *in_comments >= LEAST_PLACES
    });
    all
}

/// What the frequent edits of each file say of one another.
#[derive(Default)]
struct Doubts {
    /// What some old tokens become in a file.
    outcomes: HashMap<(usize, u64), HashSet<u64>>,
    /// What becomes some new tokens in one function of a file.
    origins: HashMap<(usize, u32, u64), HashSet<u64>>,
    imports: HashSet<(usize, EditKey)>,
}

impl Doubts {
    fn among(all: &[Occurrence]) -> Self {
        let mut doubts = Self::default();
        for it in all {
            if it.key.position == Position::Import {
                doubts.imports.insert((it.file(), it.key));
            } else if it.replaces() && !it.is_in_comment() {
                doubts.outcomes.entry((it.file(), it.key.old)).or_default().insert(it.key.new);
                let origin = (it.file(), it.function(), it.key.new);
                doubts.origins.entry(origin).or_default().insert(it.key.old);
            }
        }
        doubts
    }

    /// Whether one name becomes two, so that each place was a choice, or two names become one.
    fn is_one_of_two_ways(&self, it: &Occurrence) -> bool {
        it.replaces()
            && (self.outcomes[&(it.file(), it.key.old)].len() > 1
                || self.origins[&(it.file(), it.function(), it.key.new)].len() > 1)
    }

    /// An import that a file both loses and gains has moved, and may mean something else there.
    fn is_moved_import(&self, it: &Occurrence) -> bool {
        self.imports.contains(&(it.file(), EditKey { old: it.key.new, new: it.key.old, ..it.key }))
    }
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

    fn replaces(&self) -> bool {
        !self.edit.old.is_empty() && !self.edit.new.is_empty()
    }

    fn file(&self) -> usize {
        self.comparison.stretch.new.version.file
    }

    /// The function of the old side that it is in.
    fn function(&self) -> u32 {
        self.tokens().0.first().map_or(0, |token| token.function)
    }

    /// Its file, line and column, on the new side if it has one.
    fn order(&self) -> (usize, u32, u32) {
        let place = self.place();
        let span = place.new.or(place.old).expect("a pair has a side");
        (span.file, span.line as u32, span.columns.start as u32)
    }

    /// Whether it replaces a name by one that was already in use there.
    fn clashes(&self, old_names: &mut OldNames) -> bool {
        let (removed, added) = self.tokens();
        let old_file = self.comparison.stretch.old.version.file;
        let is_new_name = |name: &&Token| {
            name.class == Class::Name && removed.iter().all(|old| old.key() != name.key())
        };
        self.replaces()
            && added.iter().filter(is_new_name).any(|name| {
                // A definition that moves to another file also meets the names of that.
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
fn columns_of(tokens: &[Token], edit: &Range<usize>) -> Option<(u32, Range<u32>)> {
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
