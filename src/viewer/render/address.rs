//! The addresses that a page links to.

use crate::{model::RepoPath, review::view::ResolvedSpec};

/// The pairs as a URL's query, without the `?`.
pub fn query(pairs: &[(&str, &str)]) -> String {
    form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
}

/// The link to a file within a review's page.
pub fn file_link(path: &RepoPath) -> String {
    format!("#{}", query(&[("file", &path.to_string())]))
}

/// The value of `since` that asks for the same comparison again.
pub fn since_param(spec: ResolvedSpec) -> String {
    match spec.since {
        Some(snapshot) => snapshot.to_string(),
        None => "start".to_owned(),
    }
}
