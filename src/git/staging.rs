//! Objects that exist only in memory.

use gix::objs::Kind;

#[derive(Clone)]
pub(super) struct Object {
    pub kind: Kind,
    pub data: Vec<u8>,
}
