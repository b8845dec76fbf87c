//! Whether a name was already in use where an edit puts it.

use std::collections::{HashMap, HashSet};

use super::{
    file::File,
    tokens::{Class, Context, Source, hash_of},
};

/// One way in which a file uses a name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Usage {
    /// By itself, in this outermost function. 0 stands for the rest of the file.
    InFunction(u32),
    /// By itself, anywhere.
    Anywhere,
    /// Outside of functions and imports, as where a method, a field or a variant is declared.
    Declared,
    /// As a key or the name of an argument in this function, as in `{name: 1}`.
    Key(u32),
    /// As a part of the thing with this hash, as in `a.name` or `a::name`.
    After(u64),
}

/// A name at one place in a clause.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Name {
    key: u64,
    is_member: bool,
    /// The hash of the token before its `.`, `->` or `::`.
    pub after: Option<u64>,
    /// Whether it can be used by itself. The last name of an import can, as well as by its path.
    is_bare: bool,
}

/// How each name was used before the change. A file is gone through when it is first asked about.
pub(super) struct OldNames<'a> {
    files: &'a [File<'a>],
    by_file: HashMap<usize, HashSet<(u64, Usage)>>,
}

impl Name {
    /// The token at `index` in a clause, if that is a name in code or in a string.
    pub fn at(source: &Source, clause: usize, index: usize) -> Option<Self> {
        let tokens = source.tokens_of(clause);
        let token = &tokens[index];
        if token.class != Class::Name || token.context == Context::Comment {
            return None;
        }
        let is_import = source.clauses[clause].is_import();
        let after = match &tokens[..index] {
            [.., owner, sign]
                if sign.class == Class::Punctuation && sign.context == Context::Code =>
            {
                let is_sign = |text| sign.hash == hash_of(text);
                let is_path = is_sign("::") || is_import && is_sign(".");
                let is_access = token.is_member && (is_sign(".") || is_sign("->"));
                (is_path || is_access).then_some(owner.hash)
            }
            _ => None,
        };
        let is_imported = is_import && !tokens[index + 1..].iter().any(|next| next.is_word());
        let is_bare = is_imported || after.is_none() && !token.is_member;
        Some(Self { key: token.key(), is_member: token.is_member, after, is_bare })
    }

    /// Whether it is a key, the name of an argument, or a field where that is declared.
    fn is_key(&self) -> bool {
        self.is_member && self.after.is_none()
    }
}

impl<'a> OldNames<'a> {
    pub fn new(files: &'a [File<'a>]) -> Self {
        Self { files, by_file: HashMap::new() }
    }

    /// Whether `name`, if it is put into this function of the old side, could be taken for another.
    ///
    /// A variable can clash with all that its function uses, and with what the file has outside of
    /// functions. A field or a method can clash with those that the file declares, and with those
    /// that it uses on the same thing: `a.name` with another `a.name`, but not with `b.name`.
    pub fn has(&mut self, file: usize, function: u32, name: Name) -> bool {
        let usages =
            self.by_file.entry(file).or_insert_with(|| usages(&self.files[file].old.source));
        let has = |usage| usages.contains(&(name.key, usage));
        let in_scope = if function == 0 { Usage::Anywhere } else { Usage::InFunction(function) };
        has(Usage::Declared)
            || name.is_member && has(Usage::Key(0))
            || name.is_key() && has(Usage::Key(function))
            || name.after.is_some_and(|owner| has(Usage::After(owner)))
            || name.is_bare && (has(in_scope) || has(Usage::InFunction(0)))
    }
}

fn usages(source: &Source) -> HashSet<(u64, Usage)> {
    let mut usages = HashSet::new();
    for (clause, details) in source.clauses.iter().enumerate() {
        for (index, token) in source.tokens_of(clause).iter().enumerate() {
            let Some(name) = Name::at(source, clause, index) else { continue };
            let is_declared = name.is_bare && token.function == 0 && !details.is_import();
            let found = [
                name.is_bare.then_some(Usage::InFunction(token.function)),
                name.is_bare.then_some(Usage::Anywhere),
                is_declared.then_some(Usage::Declared),
                name.is_key().then_some(Usage::Key(token.function)),
                name.after.map(Usage::After),
            ];
            usages.extend(found.into_iter().flatten().map(|usage| (name.key, usage)));
        }
    }
    usages
}
