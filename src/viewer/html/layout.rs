//! The frame of every page, and small pieces that several pages use.

use chrono::{DateTime, Utc};
use maud::{DOCTYPE, Markup, html};

use crate::{
    error::{Atom, Error},
    model::RepoPath,
    viewer::{assets, view::Settings},
};

/// `script` is the module that runs the page.
pub fn page(title: &str, script: Option<&str>, settings: Settings, body: &Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" data-theme=[settings.theme] class=[settings.no_wrap.then_some("nowrap")] {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                link rel="icon" type="image/svg+xml" href=(assets::url("icon.svg"));
                link rel="stylesheet" href=(assets::url("style.css"));
                @if let Some(script) = script {
                    script type="module" src=(assets::url(script)) {}
                    @for module in assets::imports_of(script) { link rel="modulepreload" href=(assets::url(&module)); }
                }
            }
            body {
                (body)
                .toasts {
                    p #offline .toast.warn role="status" hidden {}
                    p #toast .toast role="status" hidden {}
                }
            }
        }
    }
}

pub fn brand() -> Markup {
    html! { a.brand href="/" { img src=(assets::url("icon.svg")) alt="" width="20" height="20"; span { "suikou" } } }
}

pub fn error_page(error: &Error) -> Markup {
    let body = html! {
        header.bar { .bar-row { (brand()) } }
        main.empty {
            h1 { (error.message) }
            p { (with_code(&error.hint)) }
            @if !matches!(error.atom, Atom::Unauthorized | Atom::Forbidden) { a.button href="/" { "Back to the board" } }
        }
    };
    page("suikou", None, Settings::default(), &body)
}

/// Our own messages mark commands with backticks.
pub fn with_code(text: &str) -> Markup {
    html! { @for (index, part) in text.split('`').enumerate() { @if index % 2 == 1 { code { (part) } } @else { (part) } } }
}

pub fn age(time: DateTime<Utc>) -> Markup {
    let minutes = (Utc::now() - time).num_minutes();
    let text = match minutes {
        ..1 => "just now".to_owned(),
        1..60 => format!("{minutes} min ago"),
        60..2880 => format!("{} h ago", minutes / 60),
        2880..43_200 => format!("{} days ago", minutes / 1440),
        _ => time.format("%-d %b %Y").to_string(),
    };
    html! { time datetime=(time.format("%Y-%m-%dT%H:%M:%SZ")) title=(time.format("%Y-%m-%d %H:%M UTC")) { (text) } }
}

pub fn query(pairs: &[(&str, &str)]) -> String {
    form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
}

pub fn file_link(path: &RepoPath) -> String {
    format!("#{}", query(&[("file", &path.to_string())]))
}

/// A dialog with a title and a way to close it.
pub fn dialog(id: &str, title: &str, content: &Markup) -> Markup {
    html! {
        dialog id=(id) aria-labelledby={ (id) "-title" } {
            .dialog-head {
                h2 id={ (id) "-title" } { (title) }
                button.quiet.icon type="button" data-action="close" aria-label="Close" { "×" }
            }
            (content)
        }
    }
}

/// The end of a dialog's form: room for an error, then its buttons.
pub fn form_end(submit: &str, class: &str) -> Markup {
    html! {
        p.error role="alert" hidden {}
        .buttons {
            button type="button" data-action="close" { "Cancel" }
            button class=(class) type="submit" { (submit) }
        }
    }
}
