//! Reading the event with which a host runs a hook.

use std::{env, path::Path};

use super::input;
use crate::{
    error::{At, FileAction, Result},
    hosts::{Event, Host},
    model::{decode_input, parse_json},
    platform,
    review::{Env, agent::Caller},
};

/// An event holds the output of a tool, so it may be far larger than a request.
const MOST_EVENT_BYTES: u64 = 64 << 20;

/// Reads the event from the standard input.
pub fn read(env: &Env) -> Result<Event> {
    let bytes = input::read(env, Path::new("-"), MOST_EVENT_BYTES)?;
    let ignore_unknown_key = &mut drop;
    parse_json(decode_input(&bytes, "The event")?.as_bytes(), "event", ignore_unknown_key)
}

/// Moves to the folder that the agent works in, and says which conversation is calling.
pub fn enter(event: &Event, host: Host) -> Result<Caller> {
    if let Some(folder) = &event.cwd {
        env::set_current_dir(folder).at(FileAction::Read, folder)?;
    }
    Ok(Caller {
        conversation: event.session_id.clone(),
        process: platform::parent_process(),
        resume_command: host.resume_command(&event.session_id, &input::current_folder()?),
    })
}
