//! Gathering all that a file's section shows, so that its template has nothing left to read.
//!
//! Colours and threads are costly, so they are worked out only where they will be drawn.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use maud::Markup;

use super::{
    file_view::{FileChoices, FileView, Presentation},
    highlight::{Colours, Highlighter, IfUncached},
    markdown::Content,
    prose::{Prose, RenderedThread},
    rows::Layout,
    settings::Settings,
};
use crate::{
    error::Result,
    model::{RepoPath, Side},
    review::view::{BinarySide, ListedFile, ReviewView, ThreadView, binary_sides},
    viewer::fingerprint::fingerprint,
};

/// Enough to fill the first screen before any script has run.
const FIRST_ROWS: usize = 45;
/// A file's header and margins are about as high as this many rows.
const HEADER_ROWS: usize = 4;

/// Which blocks of a file to draw. The others are left empty, for the page to ask for.
pub struct BlockRequest {
    pub numbers: BTreeSet<usize>,
    pub if_uncached: IfUncached,
}

/// A file's section of the page.
pub struct FileSection<'a> {
    pub file_view: FileView<'a>,
    /// See [`mark`].
    pub mark: String,
    /// `None` while the file is folded.
    pub body: Option<SectionBody<'a>>,
}

/// What stands under the header of an unfolded file.
pub struct SectionBody<'a> {
    /// Empty for a text file.
    pub binary_sides: Vec<BinarySide>,
    pub threads_at_top: Vec<RenderedThread<'a>>,
    pub blocks: DrawnBlocks<'a>,
}

/// The blocks that are drawn, with their colours and their threads.
pub struct DrawnBlocks<'a> {
    pub numbers: BTreeSet<usize>,
    /// By the index of the row that they stand under.
    pub threads: BTreeMap<usize, Vec<RenderedThread<'a>>>,
    /// The text of each of the file's passages of the guide, if it has one.
    pub passage_bodies: Vec<Option<Markup>>,
    /// `None` if they were not ready, as for `new_colours`.
    old_colours: Option<Arc<Colours>>,
    new_colours: Option<Arc<Colours>>,
    /// Those of the fences in a rendered file, by their keys.
    fence_colours: HashMap<String, Option<Arc<Colours>>>,
}

impl<'a> FileSection<'a> {
    /// Gathers a file's section, with the blocks in `request`.
    pub fn new(
        view: &ReviewView,
        highlighter: &Highlighter,
        file_view: FileView<'a>,
        request: BlockRequest,
    ) -> Result<Self> {
        let mark = mark(view, &file_view.diff.file.change.path);
        if file_view.is_folded {
            return Ok(Self { file_view, mark, body: None });
        }
        let prose = Prose::new(Some(view), highlighter);
        let mut threads_at_top = Vec::new();
        for (index, &in_file) in file_view.threads_at_top.iter().enumerate() {
            let above = file_view.threads_at_top[..index].iter().copied();
            threads_at_top.push(prose.thread(ThreadView::below(view, in_file, above)));
        }
        let body = SectionBody {
            binary_sides: binary_sides(view, &file_view.diff)?,
            threads_at_top,
            blocks: DrawnBlocks::new(view, highlighter, &file_view, request),
        };
        Ok(Self { file_view, mark, body: Some(body) })
    }
}

impl<'a> DrawnBlocks<'a> {
    /// Gathers the blocks in `request`.
    pub fn new(
        view: &ReviewView,
        highlighter: &Highlighter,
        file_view: &FileView<'a>,
        request: BlockRequest,
    ) -> Self {
        let prose = Prose::new(Some(view), highlighter);
        let mut threads: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (index, &(row, in_file)) in file_view.threads_under_rows.iter().enumerate() {
            if request.numbers.contains(&file_view.block_of(row)) {
                let above = file_view.threads_under_rows[..index].iter().map(|(_, above)| *above);
                let thread_view = ThreadView::below(view, in_file, above);
                threads.entry(row).or_default().push(prose.thread(thread_view));
            }
        }
        let new_colours = side_colours(highlighter, file_view, Side::New, request.if_uncached);
        let old_colours = side_colours(highlighter, file_view, Side::Old, request.if_uncached);
        let fence_colours = fence_colours(highlighter, file_view, &request);
        let passages = file_view.notes.passages.iter();
        let passage_bodies =
            passages.map(|(_, it)| it.body.map(|body| prose.render(body, None))).collect();
        let numbers = request.numbers;
        Self { numbers, threads, passage_bodies, old_colours, new_colours, fence_colours }
    }

    /// The colours of the fence that `content` is a line of, if it is one and they were ready.
    pub fn colours_in(&self, content: &Content) -> Option<&Colours> {
        let Content::Code(fence, _) = content else { return None };
        self.fence_colours.get(&fence.key)?.as_deref()
    }

    /// The colours of one side, if they were ready.
    pub fn colours(&self, side: Side) -> Option<&Colours> {
        match side {
            Side::Old => self.old_colours.as_deref(),
            Side::New => self.new_colours.as_deref(),
        }
    }

    /// Whether the page should come back for the colours.
    pub fn lacks_colours(&self) -> bool {
        self.old_colours.is_none()
            || self.new_colours.is_none()
            || self.fence_colours.values().any(Option::is_none)
    }
}

fn fence_colours(
    highlighter: &Highlighter,
    file_view: &FileView,
    request: &BlockRequest,
) -> HashMap<String, Option<Arc<Colours>>> {
    let mut colours = HashMap::new();
    let Presentation::Rendered(rendering) = &file_view.presentation else { return colours };
    // A rendered file has one row for each of its blocks.
    for (row, block) in rendering.blocks.iter().enumerate() {
        if let Content::Code(fence, _) = &block.content
            && request.numbers.contains(&file_view.block_of(row))
        {
            colours
                .entry(fence.key.clone())
                .or_insert_with(|| fence.colours(highlighter, request.if_uncached));
        }
    }
    colours
}

fn side_colours(
    highlighter: &Highlighter,
    file_view: &FileView,
    side: Side,
    if_uncached: IfUncached,
) -> Option<Arc<Colours>> {
    let diff = &file_view.diff;
    let shows_code = match side {
        _ if file_view.is_rendered() || diff.is_converted() => false,
        Side::New => true,
        // Unified context is drawn from the new side, so the old one shows only if it lost lines.
        Side::Old => {
            file_view.layout == Layout::Split || diff.hunks.iter().any(|hunk| !hunk.old.is_empty())
        }
    };
    match diff.file.change.side(side) {
        Some(entry) if shows_code && entry.is_regular() => {
            highlighter.colours(entry.id, &diff.file.change.path, diff.text(side), if_uncached)
        }
        _ => Some(Arc::default()),
    }
}

/// The sections of the files that fill the first screen, by their index in `files`.
pub fn first_screen<'a>(
    view: &'a ReviewView,
    highlighter: &Highlighter,
    files: &[ListedFile],
    settings: Settings,
) -> BTreeMap<usize, FileSection<'a>> {
    let mut sections = BTreeMap::new();
    let mut rows = 0;
    for (index, file) in files.iter().enumerate() {
        if rows >= FIRST_ROWS {
            break;
        }
        let request = BlockRequest { numbers: [0].into(), if_uncached: IfUncached::Skip };
        let section = FileView::new(view, file.clone(), settings, &FileChoices::default())
            .and_then(|file_view| FileSection::new(view, highlighter, file_view, request));
        // One unreadable file must not cost the whole page. Its section is left empty, so the page
        // asks for it and gets the error then.
        let Ok(section) = section else { continue };
        rows += HEADER_ROWS;
        if !section.file_view.is_folded {
            rows += section.file_view.rows.len();
        }
        sections.insert(index, section);
    }
    sections
}

/// A text that changes whenever a file's section has to be drawn again.
///
/// It is empty for a file that the page's state omits, since there is nothing to say of it.
pub fn mark(view: &ReviewView, path: &RepoPath) -> String {
    let threads = view.threads_on(Some(path));
    let is_viewed = view.viewed().contains(path);
    let verdicts: Vec<_> = view.verdicts_on(path).iter().map(|given| given.submission).collect();
    let flags = view.flags();
    let ticks = Vec::from_iter(flags.on(path).map(|it| (&it.id, &it.reply, flags.is_ticked(it))));
    let lines_run = flags.lines_run(path);
    let has_evidence = !ticks.is_empty() || lines_run.is_some();
    if threads.is_empty() && verdicts.is_empty() && !is_viewed && !has_evidence {
        return String::new();
    }
    let mut messages = Vec::new();
    for message in threads.iter().flat_map(|thread| thread.messages()) {
        messages.push((message.id, &message.body, message.answered, view.is_draft(message)));
    }
    let states: Vec<_> = threads
        .iter()
        .map(|thread| (thread.is_open(), thread.critique_type.name(), view.is_answered(thread)))
        .collect();
    fingerprint((messages, states, verdicts, is_viewed, ticks, lines_run))
}
