//! Splitting an import into one for each name, so that `use a::{b, c}` is `use a::b` and `use a::c`.

use super::{
    language::Language,
    token::{Class, Context, Token, hash_of},
    tree::Node,
};

/// An import that would give more tokens than this is left as an ordinary statement.
const MOST_TOKENS: usize = 20_000;
const MOST_NESTING: usize = 8;

/// Whether a statement does nothing but import.
#[rustfmt::skip]
pub(super) fn is_import(language: Language, statement: Node) -> bool {
    match statement.kind {
        // In Go this is the list, and each entry is a statement of its own.
        "import_declaration" => language == Language::Java,
        "use_declaration" | "import_statement" | "import_from_statement" | "import_spec"
        | "preproc_include" => true,
        _ => false,
    }
}

/// The tokens of each name that a statement imports, with those that it shares with the others.
pub(super) fn split(language: Language, tokens: &[Token]) -> Option<Vec<Vec<Token>>> {
    if tokens.iter().any(|token| token.context == Context::Comment) {
        return None;
    }
    match language {
        Language::Rust => split_paths(tokens, 0),
        Language::Python => {
            let is_bracket = |token: &Token| matches!(token.class, Class::Open | Class::Close);
            let tokens: Vec<_> =
                tokens.iter().copied().filter(|token| !is_bracket(token)).collect();
            let keyword = hash_of("import");
            let (head, names) = tokens.split_at(tokens.iter().position(|t| t.hash == keyword)? + 1);
            // `import a, b` runs two modules, in that order.
            if head.len() == 1 { Some(vec![tokens]) } else { surround(head, items(names), &[]) }
        }
        // The braces stay, since `import a from` and `import { a } from` differ.
        _ => match list_in(tokens) {
            Some((open, close)) => {
                surround(&tokens[..=open], items(&tokens[open + 1..close]), &tokens[close..])
            }
            None => Some(vec![tokens.to_vec()]),
        },
    }
}

/// Splits Rust's lists, which can hold further lists.
fn split_paths(tokens: &[Token], nesting: usize) -> Option<Vec<Vec<Token>>> {
    let Some((open, close)) = list_in(tokens) else { return Some(vec![tokens.to_vec()]) };
    if nesting == MOST_NESTING {
        return None;
    }
    let mut paths = Vec::new();
    for item in items(&tokens[open + 1..close]) {
        paths.extend(split_paths(item, nesting + 1)?);
    }
    surround(&tokens[..open], paths.iter().map(Vec::as_slice).collect(), &tokens[close + 1..])
}

/// The indices of the first opening brace and the one that closes it.
fn list_in(tokens: &[Token]) -> Option<(usize, usize)> {
    let brace = hash_of("{");
    let open =
        tokens.iter().position(|token| token.hash == brace && token.context == Context::Code)?;
    let mut depth = 0;
    let length = tokens[open..].iter().position(|token| {
        depth += token.nesting();
        depth == 0
    })?;
    Some((open, open + length))
}

/// The items of a list, which commas part.
fn items(list: &[Token]) -> Vec<&[Token]> {
    let mut depth = 0;
    let is_between = |token: &Token| {
        depth += token.nesting();
        depth == 0 && token.class == Class::Comma
    };
    list.split(is_between).collect()
}

fn surround(head: &[Token], items: Vec<&[Token]>, tail: &[Token]) -> Option<Vec<Vec<Token>>> {
    let size: usize = items.iter().map(|item| head.len() + item.len() + tail.len()).sum();
    let share = |token: &Token| Token { is_shared: token.is_shared || items.len() > 1, ..*token };
    let join = |item: &&[Token]| {
        head.iter().map(share).chain(item.iter().copied()).chain(tail.iter().map(share)).collect()
    };
    let has_empty_item = items.iter().any(|item| item.is_empty());
    (size <= MOST_TOKENS && !has_empty_item).then(|| items.iter().map(join).collect())
}
