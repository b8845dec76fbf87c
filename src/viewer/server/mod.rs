//! HTTP: listening, access, and which function answers which request.

pub mod access;
pub mod actions;
pub mod api;
pub mod http;
mod pages;
pub mod routes;
pub mod syncer;
