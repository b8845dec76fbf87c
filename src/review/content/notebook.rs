//! Reading a file as a Jupyter notebook.

use std::sync::Arc;

use crate::{
    diff::{Text, notebook::Notebook},
    model::Entry,
    review::workspace::Workspace,
};

/// The cells of the file `entry`, which holds `text`. `None` if it is no notebook.
pub fn read_notebook(workspace: &Workspace, entry: Entry, text: &Text) -> Option<Arc<Notebook>> {
    let known = &workspace.env().remembered.notebooks;
    known.get(&entry.id).unwrap_or_else(|| {
        known.put(entry.id, Notebook::read(text).map(Arc::new), text.as_str().len())
    })
}
