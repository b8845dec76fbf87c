//! A fenced block of code.

use std::sync::Arc;

use crate::{
    diff::Text,
    viewer::{
        fingerprint::fingerprint,
        render::highlight::{Colours, Highlighter, IfUncached},
    },
};

/// Some code in one language.
pub struct Fence {
    pub language: String,
    pub text: Arc<Text>,
    /// A fingerprint of both.
    pub key: String,
}

impl Fence {
    /// `info` starts with the language, as in `rust,ignore` or `js title="a"`.
    pub fn new(info: &str, code: &str) -> Arc<Self> {
        let language = info.split([' ', '\t', ',', '{', ':']).next().unwrap_or_default();
        let key = fingerprint((language, code));
        Arc::new(Self { language: language.to_owned(), text: Arc::new(Text::of_str(code)), key })
    }

    /// Its syntax colours. `None` if they are not ready yet.
    pub fn colours(
        &self,
        highlighter: &Highlighter,
        if_uncached: IfUncached,
    ) -> Option<Arc<Colours>> {
        highlighter.fence_colours(&self.key, &self.language, &self.text, if_uncached)
    }
}
