//! suikou puts an agent's work up for review in the browser, and keeps every review in git.
//!
//! Its interfaces are the command line, the JSON that it prints, the HTTP API and the storage
//! format. The library has only the entry point.

mod bounded;
mod cache;
mod cli;
mod diff;
mod error;
mod forge;
mod git;
mod hosts;
mod local;
mod mcp;
mod model;
mod output;
mod platform;
mod progress;
mod reading;
mod review;
mod source;
mod store;
mod text;
mod viewer;
mod vscode;

/// Runs the command that this process was started with, and returns the status to exit with.
///
/// The process should exit afterwards: no more reviews can be written from it.
#[must_use]
pub fn run() -> std::process::ExitCode {
    let status = cli::run();
    // A thread that is still syncing must not be cut off while it holds a ref's lock file.
    git::finish_ref_updates();
    status
}
