//! The form that finishes a review: drafts, warnings, a summary and a verdict.

use maud::{Markup, html};

use super::{
    checks,
    layout::{form_end_after, with_code},
    overview::{self, MOST_WITHHELD},
    status,
    thread::{place_label, type_badge},
    vetoes,
};
use crate::{
    local::DraftPlace,
    model::{FileStatus, NotCountedReason, RepoPath, SIGNERS_FILE, Verdict, count},
    review::view::{DraftSummary, EditPreview, FinishForm},
    viewer::render::{
        code::{ExcerptKind, excerpt, visible},
        gist::gist,
    },
};

struct VerdictChoice {
    verdict: Verdict,
    /// As the API takes it.
    value: &'static str,
    label: &'static str,
    meaning: &'static str,
}

const VERDICTS: [VerdictChoice; 3] = [
    VerdictChoice {
        verdict: Verdict::Approve,
        value: "approve",
        label: "Approve",
        meaning: "Exactly this change may land. Any edit ends the approval.",
    },
    VerdictChoice {
        verdict: Verdict::RequestChanges,
        value: "request_changes",
        label: "Request changes",
        meaning: "A veto that stands until you approve.",
    },
    VerdictChoice {
        verdict: Verdict::Comment,
        value: "comment",
        label: "Comment",
        meaning: "Send your comments, and decide later.",
    },
];

/// The content of the dialog that submits a review. `step` is what the page shows, if it shows one.
pub fn form(form: &FinishForm, step: Option<&str>) -> Markup {
    html! {
        form {
            @if step.is_some() {
                p.notice.warn { "This page shows one commit. Your verdict is on the whole change." }
            }
            p.notice.warn #unsent hidden {}
            // The script replaces this part whenever the review changes.
            #finish-facts { (warnings(form)) (drafts(form)) (approval_questions(form)) }
            template #unsent-question { (unsent_question()) }
            label.field {
                "Summary"
                textarea name="body" rows="3"
                    placeholder="Optional. It is published as a comment on the review." autofocus {}
            }
            .verdicts { (verdict_choices(form)) (file_verdicts(&form.files)) }
            (own_edits(form))
            @if form.has_approved {
                p.notice.warn.unless-approving { "You have approved this change. This verdict ends that approval." }
            }
            @if let Some(number) = form.pull_request {
                p.meta { "This is also posted on pull request #" (number) ", under your account." }
            }
            @if form.is_signed {
                p.meta.signing {
                    "Your verdict is signed with your SSH key. "
                    strong.when-busy { "If the key asks for a touch, touch it now." }
                }
            }
            (form_end_after(&html! { strong #chosen {} }, "Submit review", "primary"))
        }
    }
}

fn verdict_choices(form: &FinishForm) -> Markup {
    const WITH_EDITS: &str = "Approve with my edits";
    html! {
        fieldset.choices {
            legend { "Verdict" }
            @for choice in &VERDICTS {
                label {
                    input type="radio" name="verdict" value=(choice.value)
                        checked[choice.verdict == form.default_verdict] aria-label=(choice.label);
                    strong { (choice.label) }
                    span.meta { (choice.meaning) }
                }
                @if choice.verdict == Verdict::Approve && form.edits.is_some() {
                    label {
                        input type="radio" name="verdict" value="approve_with_edits" aria-label=(WITH_EDITS);
                        strong { (WITH_EDITS) }
                        span.meta { "It may land once they are made, with no second look." }
                    }
                }
            }
        }
    }
}

/// What the reviewer's edits change. It is shown while they are to be approved with, and the script
/// replaces it whenever the review changes.
fn own_edits(form: &FinishForm) -> Markup {
    let fingerprint = form.edits.iter().flatten().next().map(|edits| edits.fingerprint);
    html! {
        #own-edits data-fingerprint=[fingerprint] {
            @match &form.edits {
                Some(Ok(edits)) => @for file in &edits.files { (edit_preview(file)) },
                Some(Err(error)) => p.notice.bad { span { (visible(error.with_hint())) } },
                None => {},
            }
        }
    }
}

fn edit_preview(file: &EditPreview) -> Markup {
    // What an undone file goes back to is on the page already, and may be very long.
    let kind = if file.is_undone { ExcerptKind::Edits } else { ExcerptKind::AllEdits };
    html! {
        .suggestion {
            .caption {
                (visible(&file.shown.path))
                @if file.is_undone {
                    @match file.shown.status() {
                        FileStatus::Added => " is deleted",
                        FileStatus::Renamed => { " goes back to " (visible(file.shown.base_path())) ", as in the base" },
                        FileStatus::Modified | FileStatus::Deleted => " is put back as in the base",
                    }
                }
            }
            (excerpt(&file.before, &file.after, &file.hunks, kind))
        }
    }
}

/// Few reviews need these, so they take no room until the reviewer asks for them.
fn file_verdicts(files: &[&RepoPath]) -> Markup {
    html! {
        @if !files.is_empty() {
            details.file-verdicts {
                summary { "Verdicts on single files" }
                @for path in files { (file_verdict(path)) }
            }
        }
    }
}

/// What the script asks, one after another, before it submits an approval.
fn approval_questions(form: &FinishForm) -> Markup {
    html! {
        @if form.drafted_fixes > 0 {
            (approval_question("approve", "Approve without the fixes?", &html! {
                p {
                    (drafts_require(form.drafted_fixes))
                    " a fix. If you approve, the agent stops, and the change may land as it is."
                }
            }))
        }
        @if form.fixes_beyond_edits > 0 {
            (approval_question("approve_with_edits", "Approve without the other fixes?", &html! {
                p {
                    (drafts_require(form.fixes_beyond_edits))
                    " a fix, with no suggestion. The change may land with your edits alone."
                }
            }))
        }
        @if !form.unseen_files.is_empty() {
            @for verdict in ["approve", "approve_with_edits"] {
                (approval_question(verdict, "Approve without the untracked files?", &html! {
                    div { (unseen_files(form)) }
                    p { "Your approval will not cover them. If one belongs to the work, ask the author to track it." }
                }))
            }
        }
    }
}

fn drafts_require(number: usize) -> String {
    format!("{number} of your drafts {}", if number == 1 { "requires" } else { "require" })
}

/// Names the untracked files that a shared review has left out.
fn unseen_files(form: &FinishForm) -> Markup {
    let files = &form.unseen_files;
    html! {
        "This review leaves out " (count(files.len(), "file")) " that git does not track:"
        ul.paths {
            @for path in files.iter().take(MOST_WITHHELD) { li { code { (visible(path)) } } }
            @if files.len() > MOST_WITHHELD { li { "and " (files.len() - MOST_WITHHELD) " more" } }
        }
    }
}

/// A question that the reviewer answers by giving `verdict` all the same, or by requesting changes.
fn approval_question(verdict: &str, title: &str, explanation: &Markup) -> Markup {
    let answers = [(verdict, "Approve anyway"), ("request_changes", "Request changes")];
    html! { template data-before=(verdict) { (question(title, explanation, answers)) } }
}

/// Asked before any verdict, if a composer still has text. The script fills in the list.
fn unsent_question() -> Markup {
    let explanation = html! {
        p { "You have typed this, and not yet added it to the review." }
        ul.typed {}
    };
    let answers = [("leave", "Submit without it"), ("add", "Submit with it")];
    question("Send what you typed?", &explanation, answers)
}

/// A dialog for `ask.js`. Each answer has its value and its label, and the last is recommended.
fn question(title: &str, explanation: &Markup, answers: [(&str, &str); 2]) -> Markup {
    let [(other, other_label), (recommended, recommended_label)] = answers;
    html! {
        dialog.question role="alertdialog" aria-label=(title) {
            h2 { (title) }
            (explanation)
            .buttons {
                button.quiet type="button" value="" autofocus { "Back" }
                button type="button" value=(other) { (other_label) }
                button.primary type="button" value=(recommended) { (recommended_label) }
            }
        }
    }
}

fn drafts(form: &FinishForm) -> Markup {
    html! {
        @if !form.drafts.is_empty() {
            h3 { (count(form.drafts.len(), "draft")) " to send" }
            ul.drafts {
                @for summary in &form.drafts { li { (draft(summary)) } }
            }
        }
    }
}

fn file_verdict(path: &RepoPath) -> Markup {
    html! {
        label {
            code { (visible(path)) }
            select data-file=(path) {
                option value="" { "None" }
                @for choice in &VERDICTS {
                    option value=(choice.value) { (choice.label) }
                }
            }
        }
    }
}

fn warnings(form: &FinishForm) -> Markup {
    html! {
        @if let Some(newer) = form.newer {
            p.notice.warn {
                span {
                    (status::newer_text(newer))
                    " Your verdict is on what this page shows, "
                    "so an approval will not cover the newer content."
                }
            }
        }
        @if form.unfixed_threads > 0 {
            p.notice.warn {
                (count(form.unfixed_threads, "thread")) " that "
                @if form.unfixed_threads == 1 { "requires a fix is" } @else { "require a fix are" }
                " still open."
            }
        }
        (checks::warning(&form.doubtful_checks))
        @if form.flags_left > 0 {
            p.notice { "You have not ticked off " (count(form.flags_left, "flag")) "." }
        }
        @if form.unviewed_files > 0 {
            p.notice {
                span { "You have not marked " (count(form.unviewed_files, "file")) " as viewed." }
            }
        }
        @if form.undecided_findings > 0 {
            p.notice {
                "Nobody has accepted or set aside " (count(form.undecided_findings, "finding"))
                ". The agent is told only of those that are accepted."
            }
        }
        @match form.not_counted {
            Some(NotCountedReason::Author) => p.notice {
                "You are an author of this change, so the policy does not count your approval."
            },
            Some(_) => p.notice.warn {
                span {
                    code { (SIGNERS_FILE) } " lists no key for your email. "
                    "Your approval will not count, though a veto will."
                }
            },
            None => {},
        }
        (vetoes::notices(&form.vetoes_of_others))
        @if !form.vetoes_of_others.unreadable.is_empty() {
            p.notice.bad {
                "An unreadable record blocks approval. It can be dismissed at the top of the page."
            }
        }
        @if !form.unseen_files.is_empty() { .notice.warn { div { (unseen_files(form)) } } }
        (overview::left_out(form.left_out.iter().copied()))
    }
}

fn draft(summary: &DraftSummary) -> Markup {
    let draft = summary.draft;
    html! {
        a href={ "#thread=" (draft.thread()) } {
            @match draft.place {
                DraftPlace::Comment { critique_type, .. } => (type_badge(critique_type)),
                DraftPlace::Reply { .. } if summary.accepts.is_some() => span.badge { "Accepted" },
                DraftPlace::Reply { .. } => span.badge { "Reply" },
            }
            span.gist { (with_code(&gist(summary.accepts.map_or(&draft.body, |finding| &finding.body), 100))) }
            span.meta {
                (place_label(summary.path.as_ref(), summary.lines, summary.commit))
            }
        }
    }
}
