//! The command line: parse, call one operation, present.

mod annotate;
mod audit;
mod body;
mod browser;
mod check;
mod commands;
mod comment;
mod create;
mod critique;
mod describe;
mod diagram;
mod diff;
mod event_loop;
mod gate;
mod hook;
mod hook_event;
mod input;
mod plan_hook;
mod policy;
mod project;
mod pull_request;
mod review;
#[cfg(test)]
mod schemas;
mod serve;
mod setup;
mod shell;
mod skill;
mod status;
mod sync;
mod ui;
mod vscode;
mod why;

pub use commands::run;
