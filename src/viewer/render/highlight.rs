//! Syntax colours. A file is highlighted whole, so a hunk inside a string or comment comes out right.

use std::{
    ops::Range,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, OnceLock, mpsc},
    thread,
    time::{Duration, Instant},
};

use syntect::parsing::{ParseState, Scope, ScopeStack, ScopeStackOp, SyntaxReference, SyntaxSet};

use super::language;
use crate::{
    cache::Cache,
    diff::Text,
    model::{Oid, RepoPath},
};

/// A file of more bytes than this stays plain.
const LARGEST_FILE: usize = 1 << 20;
/// A line of more bytes than this stays plain. It also keeps offsets within a `u16`.
const LONGEST_LINE: usize = 1000;
/// The most spans in a line. Each is an element, and too many elements make the page slow.
const MOST_SPANS: usize = 24;
/// Past this, the rest of a file stays plain.
const TIME_LIMIT: Duration = Duration::from_secs(3);
/// Compiled grammars are most of the server's memory, so they are dropped after this many languages.
const MOST_LANGUAGES: usize = 8;
const CACHE_BYTES: usize = 4 << 20;

/// The CSS class for each scope of a grammar, or `None` for no colour. The first match counts, from
/// the innermost scope out.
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

/// A part of a line that has one colour.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    start: u16,
    end: u16,
    /// The CSS class, which is one letter.
    pub class: u8,
}

impl Span {
    /// The bytes of its line that it covers.
    pub fn bytes(&self) -> Range<usize> {
        self.start.into()..self.end.into()
    }
}

/// The colours of a whole file. The default leaves every line plain.
#[derive(Debug, Default)]
pub struct Colours {
    spans: Vec<Span>,
    /// For each line, the index in `spans` after its last span.
    line_ends: Vec<usize>,
}

impl Colours {
    /// The spans of the line at `index`, counted from 0. There are none if highlighting stopped
    /// before that line.
    pub fn line(&self, index: usize) -> &[Span] {
        let Some(&end) = self.line_ends.get(index) else {
            return &[];
        };
        let start = if index == 0 { 0 } else { self.line_ends[index - 1] };
        &self.spans[start..end]
    }

    fn size_in_bytes(&self) -> usize {
        size_of_val(self.spans.as_slice()) + size_of_val(self.line_ends.as_slice())
    }
}

/// What to do about a file whose colours are not in the cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfUncached {
    /// Highlight it, and wait for the result.
    Highlight,
    /// The same, but return nothing once that time has come. The next to ask then gets the result.
    WaitUntil(Instant),
    /// Return nothing, so that the lines are not delayed.
    Skip,
}

/// Highlights files, and remembers the results.
///
/// One thread does all the work, which leaves the other cores to the lines that a reader is waiting
/// for. It starts with the first file, and ends when the highlighter is dropped.
pub struct Highlighter {
    cache: Arc<Cache<Subject, Arc<Colours>>>,
    worker: OnceLock<mpsc::Sender<Job>>,
}

/// What is highlighted, with what chooses its language.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Subject {
    File { blob: Oid, name: String },
    Fence { key: String, language: String },
}

/// A text for the worker thread.
struct Job {
    subject: Subject,
    text: Arc<Text>,
    reply: mpsc::Sender<Arc<Colours>>,
}

impl Default for Highlighter {
    fn default() -> Self {
        Self { cache: Arc::new(Cache::new(CACHE_BYTES)), worker: OnceLock::new() }
    }
}

impl Highlighter {
    /// The colours of `text`, which is the content of `blob`. `None` if they are not ready yet.
    pub fn colours(
        &self,
        blob: Oid,
        path: &RepoPath,
        text: &Arc<Text>,
        if_uncached: IfUncached,
    ) -> Option<Arc<Colours>> {
        self.colours_of(
            Subject::File { blob, name: path.file_name().into_owned() },
            text,
            if_uncached,
        )
    }

    /// The same for some code in `language`. `key` stands for its text.
    pub fn fence_colours(
        &self,
        key: &str,
        language: &str,
        text: &Arc<Text>,
        if_uncached: IfUncached,
    ) -> Option<Arc<Colours>> {
        if language.is_empty() {
            return Some(Arc::default());
        }
        let subject = Subject::Fence { key: key.to_owned(), language: language.to_lowercase() };
        self.colours_of(subject, text, if_uncached)
    }

    fn colours_of(
        &self,
        subject: Subject,
        text: &Arc<Text>,
        if_uncached: IfUncached,
    ) -> Option<Arc<Colours>> {
        if text.len() == 0 || text.as_str().len() > LARGEST_FILE {
            return Some(Arc::default());
        }
        if let Some(colours) = self.cache.get(&subject) {
            return Some(colours);
        }
        let wait_limit = match if_uncached {
            IfUncached::Highlight => Duration::MAX,
            IfUncached::WaitUntil(deadline) => deadline.checked_duration_since(Instant::now())?,
            IfUncached::Skip => return None,
        };
        let worker = self.worker.get_or_init(|| {
            let (sender, jobs) = mpsc::channel();
            let cache = self.cache.clone();
            thread::spawn(move || run_worker(jobs, &cache));
            sender
        });
        let (reply, replies) = mpsc::channel();
        // The code is readable without colours, so a worker that has died gives plain text.
        let _ = worker.send(Job { subject, text: text.clone(), reply });
        match replies.recv_timeout(wait_limit) {
            Ok(colours) => Some(colours),
            Err(mpsc::RecvTimeoutError::Disconnected) => Some(Arc::default()),
            Err(mpsc::RecvTimeoutError::Timeout) => None,
        }
    }
}

fn run_worker(jobs: mpsc::Receiver<Job>, cache: &Cache<Subject, Arc<Colours>>) {
    let mut syntaxes = two_face::syntax::extra_newlines();
    let mut compiled_languages = Vec::new();
    for Job { subject, text, reply } in jobs {
        if let Some(language) =
            syntax_for(&syntaxes, &subject, &text).map(|syntax| syntax.name.clone())
            && !compiled_languages.contains(&language)
        {
            if compiled_languages.len() >= MOST_LANGUAGES {
                syntaxes = two_face::syntax::extra_newlines();
                compiled_languages.clear();
            }
            compiled_languages.push(language);
        }
        // The syntax is looked up again, because the set may just have been replaced.
        let colours = match syntax_for(&syntaxes, &subject, &text) {
            // A panic in one grammar would end this thread, and leave every later file plain. Caught
            // here, it leaves only this file plain.
            Some(syntax) => catch_unwind(AssertUnwindSafe(|| highlight(&syntaxes, syntax, &text)))
                .unwrap_or_default(),
            None => Colours::default(),
        };
        let size = colours.size_in_bytes();
        // This fails only if the request has stopped waiting.
        let _ = reply.send(cache.put(subject, Arc::new(colours), size));
    }
}

fn syntax_for<'a>(
    syntaxes: &'a SyntaxSet,
    subject: &Subject,
    text: &Text,
) -> Option<&'a SyntaxReference> {
    match subject {
        Subject::Fence { language, .. } => language::of_fence(syntaxes, language),
        Subject::File { name, .. } => {
            let first_line = text.lines().next().filter(|line| line.len() < LONGEST_LINE);
            language::of_file(syntaxes, name, first_line.unwrap_or_default())
        }
    }
}

fn highlight(syntaxes: &SyntaxSet, syntax: &SyntaxReference, text: &Text) -> Colours {
    let mut parser = ParseState::new(syntax);
    let mut scopes = OpenScopes::new();
    let mut colours = Colours::default();
    let started = Instant::now();
    for line in text.lines() {
        if started.elapsed() >= TIME_LIMIT {
            break;
        }
        let line = if line.len() > LONGEST_LINE { "" } else { line };
        let Ok(operations) = parser.parse_line(&format!("{line}\n"), syntaxes) else {
            // The parser's state cannot be trusted after an error, so the rest stays plain.
            break;
        };
        let spans = spans_of_line(line, &operations, &mut scopes);
        colours.spans.extend(spans.into_iter().take(MOST_SPANS));
        colours.line_ends.push(colours.spans.len());
    }
    colours
}

/// `operations` says at which bytes of the line a scope opens or closes.
fn spans_of_line(
    line: &str,
    operations: &[(usize, ScopeStackOp)],
    scopes: &mut OpenScopes,
) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut start = 0;
    for (offset, operation) in operations {
        // The parser saw a newline after the line, and may report an offset beyond that.
        let end = line.len().min(*offset);
        if let Some(class) = scopes.class() {
            push_span(&mut spans, line, start..end, class);
        }
        start = start.max(end);
        scopes.apply(operation);
    }
    if let Some(class) = scopes.class() {
        push_span(&mut spans, line, start..line.len(), class);
    }
    spans
}

/// Adds a span, or extends the last one if it has the same class and only spaces lie between.
fn push_span(spans: &mut Vec<Span>, line: &str, bytes: Range<usize>, class: u8) {
    if bytes.is_empty() || !line.is_char_boundary(bytes.start) || !line.is_char_boundary(bytes.end)
    {
        return;
    }
    let start = u16::try_from(bytes.start).expect("long lines are not highlighted");
    let end = u16::try_from(bytes.end).expect("long lines are not highlighted");
    if let Some(last) = spans.last_mut()
        && last.class == class
        && line[last.end.into()..bytes.start].trim().is_empty()
    {
        last.end = end;
    } else {
        spans.push(Span { start, end, class });
    }
}

/// The scopes that are open at the parser's position, such as a string inside a function.
struct OpenScopes {
    stack: ScopeStack,
    /// [`CLASSES`], with the names parsed.
    classes: [(Scope, Option<u8>); CLASSES.len()],
}

impl OpenScopes {
    fn new() -> Self {
        let classes =
            CLASSES.map(|(name, class)| (Scope::new(name).expect("the names are valid"), class));
        Self { stack: ScopeStack::new(), classes }
    }

    fn apply(&mut self, operation: &ScopeStackOp) {
        // This fails if a grammar restores scopes that it never cleared. At worst a colour is wrong.
        let _ = self.stack.apply(operation);
    }

    /// The CSS class for text at this position, if it has a colour.
    fn class(&self) -> Option<u8> {
        for scope in self.stack.as_slice().iter().rev() {
            for (prefix, class) in &self.classes {
                if prefix.is_prefix_of(*scope) {
                    return *class;
                }
            }
        }
        None
    }
}
