//! Running the user's `[notify] command`.

use std::{process::Command, thread, time::Duration};

use serde::Serialize;

use crate::{
    bounded::{self, Limits},
    review::Env,
};

const LIMITS: Limits = Limits { time: Duration::from_secs(60), output_bytes: 1 << 20 };

/// Starts the command, if there is one, with `event` as one line of JSON on its standard input. It
/// is not waited for.
pub fn run_command(env: &Env, event: &impl Serialize) {
    let Some((program, arguments)) = env.config.notify.command.split_first() else { return };
    let mut command = Command::new(program);
    // Run it in the home folder. The viewer may have been started in a repository under review, and
    // a relative path in the command must not run that repository's files.
    command.args(arguments).current_dir(&env.dirs.home);
    let line = format!("{}\n", serde_json::json!(event));
    let program = program.clone();
    let env = env.clone();
    thread::spawn(move || {
        if let Err(cause) = bounded::run(command, line.as_bytes(), LIMITS) {
            env.warn(&format!("The [notify] command {program} failed: {cause}"));
        }
    });
}
