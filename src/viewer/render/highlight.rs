//! Syntax colours. A file is highlighted whole, so a hunk inside a string or comment comes out right.

use std::{
    ops::Range,
    sync::{Arc, LazyLock, mpsc},
    time::{Duration, Instant},
};

use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet};

use crate::{
    cache::Cache,
    diff::Text,
    model::{Oid, RepoPath},
};

const LARGEST_FILE: usize = 1 << 20;
const LONGEST_LINE: usize = 1000;
/// Each span is an element, and the page has a budget of those.
const MOST_SPANS: usize = 24;
/// Past this, the rest of a file stays plain.
const TIME_LIMIT: Duration = Duration::from_secs(3);
/// Compiled grammars are most of the server's memory, so they are dropped after this many languages.
const MOST_LANGUAGES: usize = 8;

/// The first match counts, from the innermost scope out. The letters are classes in `code.css`.
const CLASSES: [(&str, Option<u8>); 24] = [
    ("comment", Some(b'c')),
    ("string", Some(b's')),
    ("constant", Some(b'd')),
    ("keyword.operator", None),
    ("keyword", Some(b'k')),
    ("storage", Some(b'k')),
    ("variable.language", Some(b'k')),
    ("entity.name.function", Some(b'f')),
    ("variable.function", Some(b'f')),
    ("support.function", Some(b'f')),
    ("support.macro", Some(b'f')),
    ("entity.name.tag", Some(b'k')),
    ("entity.name", Some(b't')),
    ("entity.other", Some(b'f')),
    ("support.type", Some(b't')),
    ("support.class", Some(b't')),
    ("support.constant", Some(b'd')),
    ("variable.annotation", Some(b't')),
    ("markup.heading", Some(b't')),
    ("markup.raw", Some(b's')),
    ("markup.underline.link", Some(b'd')),
    ("markup.inserted", Some(b's')),
    ("markup.deleted", Some(b'k')),
    ("meta.interpolation", None),
];

#[derive(Clone, Copy, Debug)]
pub struct Span {
    start: u16,
    end: u16,
    pub class: u8,
}

impl Span {
    pub fn bytes(&self) -> Range<usize> {
        self.start.into()..self.end.into()
    }
}

#[derive(Debug, Default)]
pub struct Colours {
    spans: Vec<Span>,
    /// Where each line's spans end.
    ends: Vec<usize>,
}

impl Colours {
    pub fn line(&self, index: usize) -> &[Span] {
        let start = index.checked_sub(1).map_or(Some(&0), |before| self.ends.get(before));
        start.zip(self.ends.get(index)).map_or(&[], |(start, end)| &self.spans[*start..*end])
    }
}

type Job = (String, Arc<Text>, mpsc::Sender<Colours>);

static DONE: LazyLock<Cache<(Oid, String), Arc<Colours>>> = LazyLock::new(|| Cache::new(4 << 20));

/// One thread does it all. That leaves the other cores to the lines that someone is waiting for.
static WORKER: LazyLock<mpsc::Sender<Job>> = LazyLock::new(|| {
    let (sender, jobs) = mpsc::channel::<Job>();
    std::thread::spawn(move || {
        let (mut syntaxes, mut used) = (two_face::syntax::extra_newlines(), Vec::new());
        for (name, text, answer) in jobs {
            let Some(language) =
                syntax_for(&syntaxes, &name, &text).map(|syntax| syntax.name.clone())
            else {
                continue;
            };
            if !used.contains(&language) {
                if used.len() >= MOST_LANGUAGES {
                    (syntaxes, used) = (two_face::syntax::extra_newlines(), Vec::new());
                }
                used.push(language);
            }
            let work = || {
                syntax_for(&syntaxes, &name, &text).map(|syntax| paint(&syntaxes, syntax, &text))
            };
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(work))
                .ok()
                .flatten()
                .map(|colours| answer.send(colours));
        }
    });
    sender
});

/// The colours of a file. Unless it may `work`, `None` if they are not ready.
pub fn colours(id: Oid, path: &RepoPath, text: &Arc<Text>, work: bool) -> Option<Arc<Colours>> {
    let key = (id, path.file_name().into_owned());
    if text.len() == 0 || text.as_str().len() > LARGEST_FILE {
        return Some(Arc::default());
    }
    DONE.get(&key).or_else(|| {
        let (answer, answered) = work.then(mpsc::channel)?;
        let _ = WORKER.send((key.1.clone(), text.clone(), answer));
        let colours = answered.recv().unwrap_or_default();
        let bytes =
            colours.spans.len() * size_of::<Span>() + colours.ends.len() * size_of::<usize>();
        Some(DONE.put(key, Arc::new(colours), bytes))
    })
}

fn syntax_for<'a>(syntaxes: &'a SyntaxSet, name: &str, text: &Text) -> Option<&'a SyntaxReference> {
    let by_ending = || syntaxes.find_syntax_by_extension(name.rsplit_once('.')?.1);
    let by_first_line = || {
        syntaxes.find_syntax_by_first_line(
            text.lines()
                .next()
                .filter(|line| line.starts_with("#!") && line.len() < LONGEST_LINE)?,
        )
    };
    syntaxes.find_syntax_by_extension(name).or_else(by_ending).or_else(by_first_line)
}

fn paint(syntaxes: &SyntaxSet, syntax: &SyntaxReference, text: &Text) -> Colours {
    let classes: Vec<_> = CLASSES
        .iter()
        .filter_map(|(scope, class)| Some((Scope::new(scope).ok()?, *class)))
        .collect();
    let class_of = |stack: &ScopeStack| {
        let mut inside_out = stack.as_slice().iter().rev();
        inside_out
            .find_map(|scope| classes.iter().find(|(prefix, _)| prefix.is_prefix_of(*scope)))
            .and_then(|found| found.1)
    };
    let (mut state, mut stack, mut colours) =
        (ParseState::new(syntax), ScopeStack::new(), Colours::default());
    let started = Instant::now();
    for line in text.lines().take_while(|_| started.elapsed() < TIME_LIMIT) {
        let first = colours.spans.len();
        let line = if line.len() > LONGEST_LINE { "" } else { line };
        let Ok(steps) = state.parse_line(&format!("{line}\n"), syntaxes) else { break };
        let mut start = 0;
        for (end, step) in steps
            .iter()
            .map(|(at, step)| (line.len().min(*at), Some(step)))
            .chain([(line.len(), None)])
        {
            if let Some(class) = class_of(&stack).filter(|_| {
                end > start && line.is_char_boundary(start) && line.is_char_boundary(end)
            }) {
                let (from, to) =
                    (u16::try_from(start).unwrap_or(0), u16::try_from(end).unwrap_or(0));
                match colours.spans[first..].last_mut() {
                    Some(last)
                        if last.class == class
                            && line[last.end.into()..start].trim().is_empty() =>
                    {
                        last.end = to
                    }
                    _ => colours.spans.push(Span { start: from, end: to, class }),
                }
            }
            start = start.max(end);
            step.map(|step| stack.apply(step));
        }
        colours.spans.truncate(first + MOST_SPANS);
        colours.ends.push(colours.spans.len());
    }
    colours
}
