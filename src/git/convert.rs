//! Conversions between the model's types and those of gix and git.

use crate::model::Oid;

pub(super) fn to_gix(id: Oid) -> gix::ObjectId {
    gix::ObjectId::from_bytes_or_panic(id.as_bytes())
}

pub(super) fn from_gix(id: &gix::oid) -> Oid {
    Oid::from_bytes(id.as_bytes()).expect("gix has only SHA-1 and SHA-256 ids")
}

pub(super) fn parse_oid(hex: &[u8]) -> Option<Oid> {
    std::str::from_utf8(hex).ok()?.trim().parse().ok()
}
