//! An MCP server on stdio, for hosts whose sandbox makes `.git` read-only.
//!
//! The host starts it outside that sandbox. It offers what the command line offers an agent, and no
//! more.

mod first_round;
mod pictures;
mod repository;
mod review_loop;
mod server;
mod tools;
mod transport;

pub use server::serve;
#[cfg(test)]
pub use tools::tool_names;
