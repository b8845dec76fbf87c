//! Sending what is unsent between tool calls, and before the server exits.

use std::{sync::Arc, thread, time::Duration};

use crate::review::{Env, SendSchedule, Workspace, sync};

const TICK: Duration = Duration::from_secs(1);

/// Starts a thread that looks after the current repository, and any that a call sends from.
pub fn start(schedule: &Arc<SendSchedule>) {
    let Some(env) = silent_env(schedule) else { return };
    thread::spawn(move || {
        // A server need not be started in a repository, since a call can name one.
        if let Ok(Some(workspace)) = Workspace::discover(&env) {
            sync::retry_unsent(&workspace);
        }
        loop {
            thread::sleep(TICK);
            sync::retry_everywhere(&env);
        }
    });
}

/// Sends the messages that were waiting to go together.
pub fn finish(schedule: &Arc<SendSchedule>) {
    if let Some(env) = silent_env(schedule) {
        sync::flush(&env);
    }
}

/// Between calls there is nobody to warn, and the cause of a failed sync is kept for the viewer.
/// If the configuration cannot be read, every call reports that.
fn silent_env(schedule: &Arc<SendSchedule>) -> Option<Env> {
    let env = Env::load(|_| {}).ok()?;
    Some(env.for_mcp_server(schedule.clone()))
}
