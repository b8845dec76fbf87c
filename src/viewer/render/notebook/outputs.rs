//! The outputs of a cell, and fields such as its metadata. One that changed is shown before and after.

use maud::{Markup, html};

use super::addresses::Addresses;
use crate::{
    diff::{
        Hunk, Text, Whitespace, changed_words, edits, hunks,
        notebook::{Form, Item, hashes},
    },
    model::{CellPlace, Side, count},
    viewer::render::{
        code::{self, visible},
        markdown::{self, Block, BlockChange, BlockKind, Content},
        rows::CONTEXT,
    },
};

/// How many bytes of one output are shown.
const LONGEST_OUTPUT: usize = 20_000;
/// Of a changed text with more lines than this, only the changes and their context are shown.
const MOST_LINES_IN_FULL: usize = 24;
/// Python describes an object that has no plain form in at most about this many bytes.
const LONGEST_PLACEHOLDER: usize = 200;

/// An item as one block shows it.
struct Shown<'a> {
    item: &'a Item,
    /// `None` for a field.
    place: Option<CellPlace>,
    change: BlockChange,
    /// The item that it replaced, or that replaced it.
    partner: Option<&'a Item>,
}

/// The blocks for `items`, which are the outputs of `cell`, or without one, fields. `earlier` has
/// the same two of the version to compare them with.
pub(super) fn blocks(
    addresses: &Addresses,
    earlier: Option<(&[Item], Option<CellPlace>)>,
    items: &[Item],
    cell: Option<CellPlace>,
) -> Vec<Block> {
    let (old_items, old_cell) = earlier.unwrap_or((items, cell));
    let now = |index: usize, change, partner| {
        let place = cell.map(|cell| cell.with_output(index));
        Shown { item: &items[index], place, change, partner }
    };
    let then = |index: usize, partner| {
        let place = old_cell.map(|cell| cell.with_output(index));
        Shown { item: &old_items[index], place, change: BlockChange::Removed, partner }
    };
    let mut shown = Vec::new();
    let mut done = 0;
    for Hunk { mut old, new } in edits(&hashes(old_items), &hashes(items)) {
        shown.extend((done..new.start).map(|index| now(index, BlockChange::None, None)));
        done = new.end;
        for index in new.clone() {
            // What is gone comes before what is new.
            let has_successor = |earlier: usize| {
                items[index..new.end].iter().any(|item| is_alike(&old_items[earlier], item))
            };
            while !old.is_empty() && !has_successor(old.start) {
                shown.push(then(old.start, None));
                old.start += 1;
            }
            let partner = old.clone().find(|earlier| is_alike(&old_items[*earlier], &items[index]));
            if let Some(partner) = partner {
                shown.extend((old.start..partner).map(|index| then(index, None)));
                shown.push(then(partner, Some(&items[index])));
                old.start = partner + 1;
            }
            shown.push(now(index, BlockChange::Added, partner.map(|index| &old_items[index])));
        }
        shown.extend(old.map(|index| then(index, None)));
    }
    shown.extend((done..items.len()).map(|index| now(index, BlockChange::None, None)));
    shown.into_iter().map(|shown| block(addresses, shown)).collect()
}

/// Whether one could be the other's later form.
fn is_alike(old: &Item, new: &Item) -> bool {
    old.name == new.name && old.picture.is_some() == new.picture.is_some()
}

fn block(addresses: &Addresses, shown: Shown) -> Block {
    let Shown { item, place, partner, .. } = shown;
    let side = if shown.change == BlockChange::Removed { Side::Old } else { Side::New };
    let state = match (&shown.change, partner) {
        (BlockChange::None, _) => None,
        (BlockChange::Removed, Some(_)) => Some("Before"),
        (BlockChange::Removed, None) => Some("Removed"),
        (_, Some(_)) => Some("After"),
        (_, None) => Some("Added"),
    };
    let label = html! {
        (visible(&item.name))
        @if let Some(state) = state { " · " strong { (state) } }
    };
    let body = body(addresses, item, partner, side);
    let markup = html! {
        @if place.is_none() && state.is_none() {
            details { summary.output-label { (label) } (body) }
        } @else {
            p.output-label { (label) }
            (body)
        }
    };
    let content = Content::Html(markup.0);
    let lines = (item.lines.0 as usize, item.lines.1 as usize);
    let block = Block::new(lines, BlockKind::Output, content, String::new());
    Block { change: shown.change, cell: place, ..block }
}

/// The item's picture or its main form. Its other forms are folded, unless only they have changed.
fn body(addresses: &Addresses, item: &Item, partner: Option<&Item>, side: Side) -> Markup {
    let main = main_form(item);
    let hash_of_picture = |item: &Item| item.picture.as_ref().map(|picture| picture.hash.clone());
    let looks_the_same = partner.is_some_and(|partner| {
        hash_of_picture(partner) == hash_of_picture(item) && main_form(partner) == main
    });
    let counterpart = |form: &Form| partner?.forms.iter().find(|other| other.name == form.name);
    let text = |form: &Form| text(form, counterpart(form), side);
    let has_changed = |form: &Form| looks_the_same && counterpart(form) != Some(form);
    let is_worth_a_line = |form: &Form| form.name.contains('/') && !is_placeholder(form);
    let others = item.forms.iter().filter(|form| Some(*form) != main);
    html! {
        @if let Some(picture) = &item.picture {
            span.picture {
                img.on-dark[picture.needs_dark] src=(addresses.of(picture)) alt="The cell's output";
            }
        }
        @if let Some(form) = main {
            @if is_markup(form) && form.text.len() <= LONGEST_OUTPUT {
                .rich-output { (markdown::message(&form.text, None, &addresses.links, &|_| None)) }
            } @else {
                (text(form))
            }
        }
        @for form in others.filter(|form| has_changed(form) || is_worth_a_line(form)) {
            details open[has_changed(form)] { summary.output-label { "As " (visible(&form.name)) } (text(form)) }
        }
        @if side == Side::New && looks_the_same && partner.is_some_and(|it| it.forms == item.forms) {
            p.meta { "This has changed in a way that only Source shows." }
        }
    }
}

/// The form to show, unless there is a picture.
fn main_form(item: &Item) -> Option<&Form> {
    if item.picture.is_some() {
        return None;
    }
    let first = item.forms.first()?;
    if first.name == "text/plain" && !is_placeholder(first) {
        return Some(first);
    }
    item.forms.iter().find(|form| is_markup(form)).or(Some(first))
}

fn is_markup(form: &Form) -> bool {
    matches!(form.name.as_str(), "text/markdown" | "text/html" | "text/latex")
}

/// Whether it only names an object, as `<Figure size 640x480 with 1 Axes>` does.
fn is_placeholder(Form { name, text }: &Form) -> bool {
    let is_one_short_line = text.len() <= LONGEST_PLACEHOLDER && !text.contains('\n');
    name == "text/plain" && is_one_short_line && text.starts_with('<') && text.ends_with('>')
}

/// A form as lines. What differs from `counterpart`, which is on the other side, is marked.
fn text(form: &Form, counterpart: Option<&Form>, side: Side) -> Markup {
    let own = Text::of_str(&format!("{}\n", form.text.trim_end()));
    let other = Text::of_str(&format!("{}\n", counterpart.unwrap_or(form).text.trim_end()));
    // Both sides go by the same diff, so that their marks correspond.
    let changes = match side {
        Side::New => hunks(&other, &own, Whitespace::Compare),
        Side::Old => {
            let forward = hunks(&own, &other, Whitespace::Compare).into_iter();
            forward.map(|hunk| Hunk { old: hunk.new, new: hunk.old }).collect()
        }
    };
    let mut is_shown = vec![changes.is_empty() || own.len() <= MOST_LINES_IN_FULL; own.len()];
    for Hunk { new, .. } in &changes {
        is_shown[new.start.saturating_sub(CONTEXT)..own.len().min(new.end + CONTEXT)].fill(true);
    }
    let emphasis = |index: usize| {
        let hunk = changes.get(changes.partition_point(|hunk| hunk.new.end <= index))?;
        let partner = hunk.old.clone().nth(index.checked_sub(hunk.new.start)?);
        let line = own.line(index);
        let words = partner.and_then(|partner| changed_words(other.line(partner), line));
        Some(words.map_or_else(|| Vec::from_iter(Some(0..line.len())), |(_, words)| words))
    };

    let mut lines = Vec::new();
    let mut room = LONGEST_OUTPUT;
    let mut is_cut = false;
    let mut index = 0;
    while index < own.len() && !is_cut {
        let skipped = is_shown[index..].iter().take_while(|is_shown| !**is_shown).count();
        if skipped > 0 {
            lines.push(html! { span.meta { "⋯ " (count(skipped, "unchanged line")) } });
            index += skipped;
            continue;
        }
        let line = own.line(index);
        let part = &line[..line.floor_char_boundary(room)];
        is_cut = line.len() >= room;
        room = room.saturating_sub(line.len() + 1);
        lines.push(code::line(part, &[], &emphasis(index).unwrap_or_default()));
        index += 1;
    }
    html! {
        pre.compared[!changes.is_empty()] tabindex="0" { @for line in lines { span { (line) } "\n" } }
        @if is_cut { p.meta { "Source has the rest." } }
    }
}
