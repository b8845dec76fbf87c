//! Reviews of one document from outside the repository.
//!
//! Which file a review follows is private state. No record holds it, so no other clone can choose it.

use std::path::{self, Path};

use super::{
    create::create_from,
    update::{move_home_here, record_source},
};
use crate::{
    error::{At, ErrorCode, FileAction, Result},
    model::{Body, Role, Source},
    review::{content, open_review::OpenReview, workspace::Workspace},
    source::Document,
};

/// The file name for a document that was given as text.
const UNNAMED: &str = "document.md";

/// A document, as a user gives it.
pub enum GivenDocument<'a> {
    /// A file to follow.
    File(&'a Path),
    Text(Vec<u8>),
}

impl GivenDocument<'_> {
    fn resolve(self) -> Result<Document> {
        Ok(match self {
            Self::File(path) => Document::File(path::absolute(path).at(FileAction::Read, path)?),
            Self::Text(bytes) => Document::Given(bytes),
        })
    }
}

/// Starts a review of a document.
pub fn create_document(
    workspace: &Workspace,
    given: GivenDocument,
    name: Option<&str>,
    description: Option<&Body>,
) -> Result<OpenReview> {
    let document = given.resolve()?;
    let source = Source::Document { file_name: file_name(&document, name) };
    let change = content::read_document(workspace, &source, &document)?.change;
    let open = create_from(workspace, &source, &change, name, description, Role::Agent)?;
    follow(&open, &document)?;
    Ok(open)
}

/// Gives a review another version of its document, and makes this checkout its home.
pub fn update_document(open: &mut OpenReview, given: GivenDocument) -> Result<()> {
    let source = open.review().source.clone();
    if !matches!(source, Source::Document { .. }) {
        let hint = "Start one with `suikou review create --document`.";
        return Err(ErrorCode::NotADocument.error("This review is not of a document", hint));
    }
    let document = given.resolve()?;
    open.write(Role::Agent, |open, transaction| {
        let content = content::current_of_document(open.workspace(), open.review(), &document)?;
        move_home_here(open, transaction)?;
        content::add_snapshot(transaction, open.review(), &content)?;
        record_source(open, transaction, &source)?;
        follow(open, &document)
    })?;
    open.workspace().register();
    Ok(())
}

fn follow(open: &OpenReview, document: &Document) -> Result<()> {
    let file = match document {
        Document::File(path) => Some(path.as_path()),
        Document::Given(_) => None,
    };
    open.workspace().checkout().note_document(open.id(), file)
}

/// The document's file name, whose extension decides how it is shown. Text that came from no file
/// is taken for Markdown, unless the review's name looks like a file's, such as `notes.txt`.
fn file_name(document: &Document, review_name: Option<&str>) -> String {
    let is_file_name = |name: &&str| {
        let is_plain = |letter: char| letter.is_alphanumeric() || "._-".contains(letter);
        let Some((stem, extension)) = name.rsplit_once('.') else { return false };
        !stem.is_empty() && name.chars().all(is_plain) && extension.starts_with(char::is_alphabetic)
    };
    match document {
        Document::File(path) => path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        Document::Given(_) => review_name.filter(is_file_name).unwrap_or(UNNAMED).to_owned(),
    }
}
