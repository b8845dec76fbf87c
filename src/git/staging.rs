//! Objects that exist only in memory.
//!
//! To *stage* an object is to keep it here. That has nothing to do with git's index.

use std::collections::HashMap;

use gix::objs::Kind;

use crate::model::Oid;

/// A git object, decompressed and without its header.
#[derive(Clone)]
pub(super) struct Object {
    pub kind: Kind,
    pub data: Vec<u8>,
}

/// The staged objects of one handle on a repository.
pub(super) type StagedObjects = HashMap<Oid, Object>;
