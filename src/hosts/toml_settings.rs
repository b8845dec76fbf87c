//! Adding tables to Codex's settings, and taking them out again, with the rest of the text as it was.

use toml_edit::{DocumentMut, Item, TableLike};

/// `text` with every key of the document `ours`. The error says what is wrong with `text`.
pub fn add(text: &str, ours: &str) -> Result<String, String> {
    let mut document = parse(text)?;
    if !add_to(document.as_table_mut(), parse(ours)?.as_table())? {
        return Ok(text.to_owned());
    }
    Ok(document.to_string())
}

/// `text` without the tables of `ours`, each of which has a name of two parts.
pub fn remove(text: &str, ours: &str) -> Result<String, String> {
    let mut document = parse(text)?;
    let mut has_removed = false;
    // The lines above a table's heading belong to it, and may end in a comment of the user's.
    let mut comments = String::new();
    for (section, tables) in parse(ours)?.iter() {
        let Some(present) = document.get_mut(section).and_then(Item::as_table_like_mut) else {
            continue;
        };
        for (name, _) in tables.as_table_like().into_iter().flat_map(TableLike::iter) {
            let Some(removed) = present.remove(name) else { continue };
            has_removed = true;
            let above = removed.as_table().and_then(|table| table.decor().prefix()?.as_str());
            comments.extend(above.filter(|lines| lines.contains('#')));
        }
    }
    Ok(if has_removed { format!("{document}{comments}") } else { text.to_owned() })
}

fn parse(text: &str) -> Result<DocumentMut, String> {
    text.parse().map_err(|mistake: toml_edit::TomlError| {
        let before = mistake.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        format!("{} on line {}", mistake.message().trim(), before.matches('\n').count() + 1)
    })
}

/// Says whether anything was changed.
fn add_to(table: &mut dyn TableLike, ours: &dyn TableLike) -> Result<bool, String> {
    let mut has_changed = false;
    for (key, wanted) in ours.iter() {
        if let Some(inner) = wanted.as_table() {
            // A table is made anew, so that it is written after the user's, and not at its place in ours.
            if !table.contains_key(key) {
                let mut new = toml_edit::Table::new();
                new.set_implicit(true);
                table.insert(key, Item::Table(new));
            }
            let present = table.get_mut(key).and_then(Item::as_table_like_mut);
            let present = present.ok_or_else(|| format!("`{key}` is not a table"))?;
            has_changed |= add_to(present, inner)?;
        } else if table.get(key).is_none_or(|present| meaning(present) != meaning(wanted)) {
            table.insert(key, wanted.clone());
            has_changed = true;
        }
    }
    Ok(has_changed)
}

/// A value, whatever its spacing and its quotes.
fn meaning(item: &Item) -> Option<toml::Table> {
    let value = item.clone().into_value().ok()?;
    format!("value = {value}").parse().ok()
}
