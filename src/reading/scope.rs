//! Whether a name was already in use where an edit puts it.

use std::collections::{HashMap, HashSet};

use super::{
    file::File,
    tokens::{Class, Context, Token},
};

/// Where each name was used before the change. A file is gone through when it is first asked about.
pub(super) struct OldNames<'a> {
    files: &'a [File<'a>],
    by_file: HashMap<usize, HashMap<u64, Uses>>,
}

#[derive(Default)]
struct Uses {
    as_member: bool,
    /// The outermost functions that use it as a plain name. 0 stands for the rest of the file.
    in_functions: HashSet<u32>,
}

impl<'a> OldNames<'a> {
    pub fn new(files: &'a [File<'a>]) -> Self {
        Self { files, by_file: HashMap::new() }
    }

    /// Whether `name`, if it is put into this function of the old side, could be taken for another.
    ///
    /// A variable can clash with all that its function uses, and with what the file has outside of
    /// functions. A field or a method can clash with any other in the file.
    pub fn has(&mut self, file: usize, function: u32, name: &Token) -> bool {
        let names = self.by_file.entry(file).or_insert_with(|| uses_in(&self.files[file]));
        let Some(uses) = names.get(&name.key()) else { return false };
        if name.is_member {
            uses.as_member || uses.in_functions.contains(&0)
        } else if function == 0 {
            !uses.in_functions.is_empty()
        } else {
            uses.in_functions.contains(&0) || uses.in_functions.contains(&function)
        }
    }
}

fn uses_in(file: &File) -> HashMap<u64, Uses> {
    let mut names: HashMap<u64, Uses> = HashMap::new();
    for token in &file.old.source.tokens {
        if token.class == Class::Name && token.context != Context::Comment {
            let uses = names.entry(token.key()).or_default();
            if token.is_member {
                uses.as_member = true;
            } else {
                uses.in_functions.insert(token.function);
            }
        }
    }
    names
}
