//! The form that finishes a review: drafts, warnings, a summary and a verdict.

use maud::{Markup, html};

use super::{
    layout::form_end,
    overview, status,
    thread::{lines_label, type_badge},
};
use crate::{
    local::{Draft, DraftPlace},
    model::{CritiqueType, RepoPath, count, shorten},
    review::content::CurrentContent,
    viewer::render::code::visible,
    viewer::view::{View, tree_order},
};

/// In a larger change, only files with threads, and the one being read, are offered a verdict.
const MOST_FILES: usize = 40;

const VERDICTS: [(&str, &str, &str); 3] = [
    ("approve", "Approve", "Exactly this change may land. Any edit ends the approval."),
    ("request_changes", "Request changes", "A veto that stands until you approve."),
    ("comment", "Comment", "Send your comments, and decide later."),
];

pub fn form(view: &View, present: &CurrentContent, current: Option<&RepoPath>) -> Markup {
    let drafts = &view.reviewer.drafts;
    let needs_fix = drafts.iter().any(|draft| {
        matches!(draft.place, DraftPlace::Comment { critique_type: CritiqueType::FixRequired, .. })
    });
    // Approving is never the default: it has to be chosen.
    let usual = if needs_fix { "request_changes" } else { "comment" };
    let all = &view.locator.change().files;
    let mut files: Vec<_> = all.iter().map(|file| &file.path).collect();
    files.retain(|path| {
        all.len() <= MOST_FILES || Some(*path) == current || view.open_threads_on(path) > 0
    });
    files.sort_by_cached_key(|path| tree_order(path));
    html! {
        form {
            (warnings(view, present))
            @if drafts.is_empty() { p.meta { "You have no drafts." } } @else {
                h3 { (count(drafts.len(), "draft")) " to send" }
                ul.drafts { @for shown in drafts { li { (draft(view, shown)) } } }
            }
            label.field { "Summary" textarea name="body" rows="3" placeholder="Optional. It is published as a comment on the review." autofocus {} }
            fieldset.choices {
                legend { "Verdict" }
                @for (value, label, meaning) in VERDICTS {
                    label { input type="radio" name="verdict" value=(value) checked[value == usual] aria-label=(label); strong { (label) } span.meta { (meaning) } }
                }
            }
            details.file-verdicts {
                summary { "Verdicts on single files" }
                @for path in files {
                    label { code { (visible(path)) } select data-file=(path) { option value="" { "None" } @for (value, label, _) in VERDICTS { option value=(value) { (label) } } } }
                }
            }
            (form_end("Submit review", "primary"))
        }
    }
}

fn warnings(view: &View, present: &CurrentContent) -> Markup {
    let review = view.handle.review();
    let me = &view.reviewer.author;
    // One's own summaries are resolved by this very submit.
    let is_own_summary =
        |id| review.submissions_by(me).any(|submission| submission.summary == Some(id));
    let unfixed = review
        .threads
        .iter()
        .filter(|thread| thread.requires_fix() && !is_own_summary(thread.id()))
        .count();
    let vetoes = review.vetoes();
    let others = review.reviewers().into_iter().filter(|person| !person.is(me));
    let others =
        others.filter_map(|person| vetoes.iter().rfind(|veto| veto.stamp.author.is(person)));
    html! {
        @if let Some(newer) = status::newer(view, present) {
            p.notice.warn { span { (newer) " Your verdict is on what this page shows, so an approval will not cover the newer content." } }
        }
        @if unfixed > 0 { p.notice.warn { (count(unfixed, "thread")) " that " @if unfixed == 1 { "requires a fix is" } @else { "require a fix are" } " still open." } }
        @for veto in others {
            .notice.bad {
                span { (visible(&veto.stamp.author.name)) " requested changes in round " (veto.round) ". While that veto stands, the review is not approved." }
                button type="button" data-action="dismiss" data-id=(veto.id) { "Dismiss veto" }
            }
        }
        @if review.is_blocked() { p.notice.bad { "An unreadable record blocks approval. It can be dismissed at the top of the page." } }
        (overview::left_out(&present.change))
        p.notice.warn #unsent hidden {}
    }
}

fn draft(view: &View, draft: &Draft) -> Markup {
    let thread = view.threads.values().flatten().find(|thread| thread.id() == draft.thread());
    let place = thread.map(|thread| view.locator.locate(thread));
    let side = thread.and_then(|thread| thread.target.anchor()).map(|anchor| anchor.side);
    let at = place.as_ref().and_then(|place| place.position).filter(|at| !at.outdated);
    html! {
        a href={ "#thread=" (draft.thread()) } {
            @match draft.place { DraftPlace::Comment { critique_type, .. } => (type_badge(critique_type)), DraftPlace::Reply { .. } => span.badge { "Reply" }, }
            span.gist { (visible(shorten(&draft.body, 100))) }
            span.meta {
                @if let Some(path) = place.and_then(|place| place.path) { (visible(path.file_name())) } @else { "Review" }
                @if let Some((side, at)) = side.zip(at) { ", " (lines_label(side, at.start, at.end)) }
            }
        }
    }
}
