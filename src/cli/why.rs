//! `suikou why`

use std::{ffi::OsString, process::ExitCode};

use clap::Args;

use super::{input, ui::Ui};
use crate::{
    error::{ErrorCode, Result},
    model::RepoPath,
    output::Why,
    review::{Env, Workspace, approval},
};

#[derive(Args)]
pub struct WhyArgs {
    /// A line of a file, as it is on disk
    #[arg(value_name = "PATH:LINE")]
    place: OsString,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

pub fn run(ui: &Ui, args: &WhyArgs) -> ExitCode {
    if args.json {
        return ui.json(|env| trace(env, args));
    }
    ui.plain(|env| trace(env, args)?.lines().iter().try_for_each(|line| ui.say(line)))
}

fn trace(env: &Env, args: &WhyArgs) -> Result<Why> {
    let Some((path, line)) = parse_place(args.place.as_encoded_bytes()) else {
        let message = format!("{:?} names no line", args.place);
        return Err(
            ErrorCode::InvalidRange.error(message, "Give a path and a line, as in src/main.rs:12.")
        );
    };
    let folder = input::current_folder()?;
    let provenance = approval::why(&Workspace::current(env)?, &folder, &path, line)?;
    Ok(Why::new(env, provenance))
}

/// Reads `path:line`. The line counts from 1, and the path may have colons of its own.
fn parse_place(text: &[u8]) -> Option<(RepoPath, u32)> {
    let colon = text.iter().rposition(|byte| *byte == b':')?;
    match str::from_utf8(&text[colon + 1..]).map(str::parse) {
        Ok(Ok(line @ 1..)) => Some((input::repo_path(&text[..colon]), line)),
        _ => None,
    }
}
