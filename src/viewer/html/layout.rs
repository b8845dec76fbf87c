//! The frame of every page, and small pieces that several pages use.

use chrono::{DateTime, Utc};
use maud::{DOCTYPE, Markup, html};

use crate::{
    error::{Error, ErrorCode},
    model::Author,
    viewer::{
        assets,
        render::{
            code::visible,
            settings::{LongLines, Settings, Theme},
        },
    },
};

const MINUTES_IN_HOUR: i64 = 60;
const MINUTES_IN_DAY: i64 = 24 * MINUTES_IN_HOUR;

/// How many folders a page lies below the viewer's root. Every address in a page is relative, since a
/// proxy may show that root under any path.
#[derive(Clone, Copy)]
pub struct Root(usize);

impl Root {
    pub const TOP: Self = Self(0);
    pub const REVIEW: Self = Self(1);

    /// The depth of the page at `path`.
    pub fn of(path: &str) -> Self {
        Self(path.matches('/').count().saturating_sub(1))
    }

    fn address(self) -> String {
        if self.0 == 0 { "./".to_owned() } else { "../".repeat(self.0) }
    }

    fn asset(self, path: &str) -> String {
        self.address() + &assets::url(path)
    }
}

/// A whole document around `body`. `script` is the module that runs the page.
pub fn page(
    root: Root,
    title: &str,
    script: Option<&str>,
    settings: Settings,
    body: &Markup,
) -> Markup {
    let class = match settings.long_lines {
        LongLines::Wrap => None,
        LongLines::Scroll => Some("nowrap"),
    };
    let theme = match settings.theme {
        Theme::System => None,
        Theme::Light => Some("light"),
        Theme::Dark => Some("dark"),
    };
    html! {
        (DOCTYPE)
        html lang="en" data-theme=[theme] class=[class] {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                link rel="icon" type="image/svg+xml" href=(root.asset("icon.svg"));
                link rel="stylesheet" href=(root.asset("style.css"));
                @if let Some(script) = script {
                    script type="module" src=(root.asset(script)) {}
                    @for module in assets::imports_of(script) {
                        link rel="modulepreload" href=(root.asset(&module));
                    }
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

/// The logo, which links to the inbox.
pub fn brand(root: Root) -> Markup {
    html! {
        a.brand href=(root.address()) {
            img src=(root.asset("icon.svg")) alt="" width="20" height="20";
            span { "suikou" }
        }
    }
}

/// The header of a page that has no controls: only the logo.
pub fn plain_bar(root: Root) -> Markup {
    html! { header.bar { .bar-row { (brand(root)) } } }
}

/// The page for a request that failed.
pub fn error_page(root: Root, error: &Error) -> Markup {
    // The inbox would refuse this browser in the same way, so a link to it would not help.
    let is_shut_out = matches!(error.code, ErrorCode::Unauthorized | ErrorCode::Forbidden);
    let body = html! {
        (plain_bar(root))
        main.empty {
            h1 { (error.message) }
            p { (with_code(&error.hint)) }
            @if !is_shut_out { a.button href=(root.address()) { "Back to the inbox" } }
        }
    };
    let script = if error.code == ErrorCode::Unauthorized { Some("signed-out.js") } else { None };
    page(root, "suikou", script, Settings::default(), &body)
}

/// The page that hands `key` to a browser that is signing in, and then goes on to the path `next`.
/// Its text is shown only if the key cannot be stored.
pub fn sign_in_page(root: Root, key: &str, next: &str) -> Markup {
    let next = root.address() + next.trim_start_matches('/');
    let body = html! {
        (plain_bar(root))
        main #sign-in .empty data-key=(key) data-next=(next) hidden {
            h1 { "This browser cannot stay signed in" }
            p { "Allow this site to store data, or free some space. Then open a sign-in link again." }
        }
    };
    page(root, "suikou", Some("sign-in.js"), Settings::default(), &body)
}

/// One of suikou's own messages, with whatever stands between backticks set as code.
pub fn with_code(text: &str) -> Markup {
    html! {
        @for (index, part) in text.split('`').enumerate() {
            @if index % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

/// Says that an agent wrote something, which agent, and under whose git identity.
pub fn agent_name(author: &Author) -> Markup {
    html! {
        @if let Some(name) = &author.agent {
            strong.agent-name { (visible(name)) }
            span.meta { "an agent, for " (visible(&author.name)) " ·" }
        } @else {
            strong.agent-name { "Agent" }
            span.meta { "for " (visible(&author.name)) " ·" }
        }
    }
}

/// How long ago `time` was, or its date if that is a month or more.
pub fn age(time: DateTime<Utc>) -> Markup {
    let minutes = (Utc::now() - time).num_minutes();
    let text = if minutes < 1 {
        "just now".to_owned()
    } else if minutes < MINUTES_IN_HOUR {
        format!("{minutes} min ago")
    } else if minutes < 2 * MINUTES_IN_DAY {
        format!("{} h ago", minutes / MINUTES_IN_HOUR)
    } else if minutes < 30 * MINUTES_IN_DAY {
        format!("{} days ago", minutes / MINUTES_IN_DAY)
    } else {
        time.format("%-d %b %Y").to_string()
    };
    let timestamp = time.format("%Y-%m-%dT%H:%M:%SZ");
    let tooltip = time.format("%Y-%m-%d %H:%M UTC");
    html! { time datetime=(timestamp) title=(tooltip) { (text) } }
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
    form_end_after(&Markup::default(), submit, class)
}

/// The same, with `lead` before the buttons.
pub fn form_end_after(lead: &Markup, submit: &str, class: &str) -> Markup {
    html! {
        p.error role="alert" hidden {}
        .buttons {
            (lead)
            button type="button" data-action="close" { "Cancel" }
            button class=(class) type="submit" { (submit) }
        }
    }
}
