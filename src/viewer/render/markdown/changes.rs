//! Marking what has changed between two versions of a rendered document.
//!
//! Blocks are compared by their source. Those that were edited are then compared word by word, in
//! their HTML, so that the marks fall on what the reader sees.

use std::{borrow::Cow, collections::VecDeque, ops::Range, sync::LazyLock};

use regex::Regex;

use super::{
    blocks::{Block, BlockChange, BlockKind, Content},
    table,
};
use crate::{
    diff::{Hunk, changed_words, edits},
    viewer::fingerprint::fingerprint,
};

/// How many removed blocks are tried as the earlier form of an added one.
const MOST_TRIED: usize = 4;
/// With a smaller share of their words in common, two blocks have nothing to do with each other.
const LEAST_SHARED_PERCENT: usize = 35;
/// The tags of links and emphasis. A word counts as changed if the innermost one around it has.
const INLINE_TAGS: [&str; 6] = ["a", "code", "del", "em", "s", "strong"];

/// In rendered HTML: what counts as one word though it is markup, a tag, or a word of text. The
/// scripts from U+2E80 up are written without spaces, so each of their letters is a word.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let whole = r"<math(?s:.)*?</math>|<figure(?s:.)*?</figure>|<img[^>]*>";
    Regex::new(&format!(r"{whole}|(<[^>]*>)|&#?\w+;|[\w--[\x{{2e80}}-\x{{10ffff}}]]+|\S"))
        .expect("the pattern is valid")
});

/// The start of a list item's first line, up to its text.
static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[\s>]*\d+[.)](\s+|$)").expect("the pattern is valid"));

struct Word {
    bytes: Range<usize>,
    /// Its text, with the link and the emphasis that it is in. A change of those is a change too.
    key: String,
}

/// The blocks of `new` with their changes marked, and among them those of `old` that are gone.
pub fn mark_changes(old: Vec<Block>, new: Vec<Block>) -> Vec<Block> {
    let hunks = {
        let [old, new] = [&old, &new].map(|blocks| Vec::from_iter(blocks.iter().map(compared)));
        let [old, new] = [&old, &new].map(|texts| Vec::from_iter(texts.iter().map(AsRef::as_ref)));
        edits(&old, &new)
    };

    let mut old = old.into_iter();
    let mut new = new.into_iter();
    let mut merged = Vec::new();
    let mut done = 0;
    for hunk in hunks {
        let unchanged = hunk.new.start - done;
        merged.extend(new.by_ref().take(unchanged));
        old.by_ref().take(unchanged).for_each(drop);
        let removed = old.by_ref().take(hunk.old.len()).collect();
        pair_up(removed, new.by_ref().take(hunk.new.len()), &mut merged);
        done = hunk.new.end;
    }
    merged.extend(new);
    align_removed_rows(&mut merged);
    merged
}

/// What is compared of a block: its source, less what changes when a list is renumbered. That is an
/// item's number, and from the tenth item on, the indentation of all that is in it.
fn compared(block: &Block) -> Cow<'_, str> {
    if !block.opening.contains("<ol") {
        return Cow::Borrowed(&block.source);
    }
    let text = match &block.content {
        Content::Code(fence, line) => fence.text.line(*line).to_owned(),
        Content::Html(_) => {
            let source = NUMBER.replace(&block.source, "");
            Vec::from_iter(source.lines().map(str::trim_start)).join("\n")
        }
    };
    // The tags keep what the number and the indentation said: where it stands, and if it is an item.
    let continuations = block.opening.matches(r#"class="more""#).count();
    Cow::Owned(format!("{}{continuations} {text}", block.closing))
}

/// Gives each removed row of a table the widths that the table's columns have now.
fn align_removed_rows(blocks: &mut [Block]) {
    let is_row = |block: &Block| block.kind == BlockKind::TableRow;
    for rows in blocks.chunk_by_mut(|one, next| is_row(one) && is_row(next)) {
        let mut kept = rows
            .iter()
            .find(|row| row.change != BlockChange::Removed)
            .map(|row| row.opening.clone());
        for row in rows.iter_mut().filter(|row| is_row(row)) {
            if row.change != BlockChange::Removed {
                kept = Some(row.opening.clone());
            } else if let Some(opening) = &kept
                && table::column_count(opening) == table::column_count(&row.opening)
            {
                row.opening.clone_from(opening);
            }
        }
    }
}

/// Adds the blocks of one hunk. An added block that is like a removed one is taken for its edit.
fn pair_up(
    mut removed: VecDeque<Block>,
    added: impl Iterator<Item = Block>,
    merged: &mut Vec<Block>,
) {
    let as_removed = |block| Block { change: BlockChange::Removed, ..block };
    // These wait, so that what they replace comes before them.
    let mut wholly_new = Vec::new();
    for mut block in added {
        let mut tried = removed.iter().take(MOST_TRIED);
        let Some(index) = tried.position(|earlier| mark_as_edit_of(earlier, &mut block)) else {
            wholly_new.push(Block { change: BlockChange::Added, ..block });
            continue;
        };
        merged.extend(removed.drain(..index).map(as_removed));
        merged.append(&mut wholly_new);
        // Code has no room for the words that it lost, so its earlier line is shown too.
        let earlier = removed.pop_front();
        if matches!(block.content, Content::Code(..)) {
            merged.extend(earlier.map(as_removed));
        }
        merged.push(block);
    }
    merged.extend(removed.into_iter().map(as_removed));
    merged.append(&mut wholly_new);
}

/// Marks how `block` differs from `earlier`, if the two are alike. Says whether they are.
fn mark_as_edit_of(earlier: &Block, block: &mut Block) -> bool {
    // Between two pictures a changed arrow is hard to find, so the changed source is shown instead.
    if earlier.kind == BlockKind::Diagram && block.kind == BlockKind::Diagram {
        block.change = BlockChange::SourceWas(earlier.source.clone());
        return true;
    }
    let (old, new) = match (&earlier.content, &mut block.content) {
        (Content::Html(old), Content::Html(new)) if earlier.kind == block.kind => (old, new),
        (Content::Code(old, old_line), Content::Code(new, new_line)) => {
            let words = changed_words(old.text.line(*old_line), new.text.line(*new_line));
            let Some((_, added)) = words else { return false };
            block.change = BlockChange::CodeEdited(added);
            return true;
        }
        _ => return false,
    };
    let cell_count = |html: &str| html.matches("</td>").count() + html.matches("</th>").count();
    let has_same_cells = block.kind == BlockKind::TableRow && cell_count(old) == cell_count(new);
    let cells = if has_same_cells { cell_count(new) } else { 0 };
    let old_words = words(old, has_same_cells);
    let new_words = words(new, has_same_cells);
    let hunks = edits(&keys(&old_words), &keys(&new_words));
    if hunks.is_empty() {
        block.change = BlockChange::SourceWas(earlier.source.clone());
        return true;
    }
    let added: usize = hunks.iter().map(|hunk| hunk.new.len()).sum();
    let shared = (new_words.len() - added).saturating_sub(cells);
    // Each shared word is in both blocks, so it counts twice in their total.
    let total = old_words.len() + new_words.len() - 2 * cells;
    if shared == 0 || 2 * shared * 100 < LEAST_SHARED_PERCENT * total {
        return false;
    }
    *new = with_marks(new, &new_words, old, &old_words, &hunks);
    block.change = BlockChange::Reworded;
    true
}

fn keys(words: &[Word]) -> Vec<&str> {
    words.iter().map(|word| word.key.as_str()).collect()
}

/// With `by_cell`, each cell of a row starts with an empty word, and its words match only those of
/// the same column. Otherwise the old words of two cells could be shown together in the first.
fn words(html: &str, by_cell: bool) -> Vec<Word> {
    let mut words = Vec::new();
    let mut column = 0;
    let mut inline_tags: Vec<String> = Vec::new();
    for found in TOKEN.captures_iter(html) {
        let token = found.get_match();
        let is_tag = found.get(1).is_some();
        if !is_tag {
            let link_or_emphasis = inline_tags.last().map_or("", String::as_str);
            words.push(Word {
                bytes: token.range(),
                key: format!("{column} {link_or_emphasis}{}", token.as_str()),
            });
            continue;
        }
        let tag = token.as_str();
        let name = tag.trim_matches(['<', '/', '>']).split(' ').next().unwrap_or_default();
        if by_cell && matches!(name, "td" | "th") && !tag.starts_with("</") {
            column += 1;
            words.push(Word { bytes: token.end()..token.end(), key: column.to_string() });
        }
        if !INLINE_TAGS.contains(&name) {
            continue;
        }
        if tag.starts_with("</") {
            inline_tags.pop();
        } else {
            inline_tags.push(fingerprint(tag));
        }
    }
    words
}

/// `html` with `<ins>` around its new words, and the old ones put back in `<del>`.
fn with_marks(
    html: &str,
    words: &[Word],
    old_html: &str,
    old_words: &[Word],
    hunks: &[Hunk],
) -> String {
    let mut marked = String::new();
    let mut done = 0;
    for hunk in hunks {
        let added = &words[hunk.new.clone()];
        let start = match (added.first(), hunk.new.start.checked_sub(1)) {
            (None, Some(previous)) => words[previous].bytes.end,
            _ => words[hunk.new.start].bytes.start,
        };
        marked += &html[done..start];
        done = start;
        if !hunk.old.is_empty() {
            let runs = runs(old_html, &old_words[hunk.old.clone()]);
            let removed = Vec::from_iter(runs.into_iter().map(|run| &old_html[run])).join(" ");
            marked.extend([r#"<del class="was">"#, &removed, "</del>"]);
        }
        for run in runs(html, added) {
            marked.extend([
                &html[done..run.start],
                r#"<ins class="now">"#,
                &html[run.clone()],
                "</ins>",
            ]);
            done = run.end;
        }
    }
    marked + &html[done..]
}

/// The bytes of some words that follow each other, cut wherever a tag lies between two.
fn runs(html: &str, words: &[Word]) -> Vec<Range<usize>> {
    let no_tag_between =
        |one: &Word, next: &Word| !html[one.bytes.end..next.bytes.start].contains('<');
    let bytes = |run: &[Word]| run[0].bytes.start..run[run.len() - 1].bytes.end;
    words.chunk_by(no_tag_between).map(bytes).collect()
}
