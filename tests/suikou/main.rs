//! The tests that run the real binary against real git. One binary, since linking is slow.
#![allow(clippy::unwrap_used)]

mod agreement;
mod anchors;
mod approval;
mod assessment;
mod commands;
mod content;
mod deletion;
mod delivery;
mod events;
mod faults;
mod fixtures;
mod gate;
mod harmless;
mod http;
mod identity;
mod jj;
mod landing;
mod layers;
mod limits;
mod many;
mod notes;
mod outbox;
mod ownership;
mod publishing;
mod rebase;
mod repositories;
mod sandbox;
mod shell;
mod store;
mod stranded;
mod support;
mod sync;
mod threads;
mod transfers;
mod wait;
