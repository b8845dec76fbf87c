//! `suikou setup`

use clap::Args;

use super::{skill, ui::Ui};
use crate::{
    error::{ErrorCode, Result},
    hosts::{Edit, Goal, Host, Scope, Setup},
    review::{Env, Workspace},
};

#[derive(Args)]
pub struct SetupArgs {
    /// The program that runs the agent [default: all that are installed]
    #[arg(value_enum)]
    host: Option<Host>,
    /// Set it up in this repository, and not for the user
    #[arg(long)]
    project: bool,
    /// Only say what is missing or out of date. The status is then 1
    #[arg(long, conflicts_with = "remove")]
    check: bool,
    /// Take out all that setup has put in
    #[arg(long)]
    remove: bool,
}

pub fn run(ui: &Ui, env: &Env, args: &SetupArgs) -> Result<()> {
    let workspace = args.project.then(|| Workspace::current(env)).transpose()?;
    let scope = match &workspace {
        Some(workspace) => Scope::Project(workspace.workdir()?),
        None => Scope::User,
    };
    let goal = if args.remove { Goal::Absent } else { Goal::Present };
    // Every file is read first, so that a refusal changes none.
    let mut work = Vec::new();
    for setup in choose_hosts(env, args, scope)? {
        let edits = edits(&setup, goal)?;
        work.push((setup, edits));
    }

    for (setup, edits) in &work {
        let state = match (goal, edits.is_empty()) {
            (Goal::Present, true) => " is set up, and up to date.",
            (Goal::Absent, true) => " is not set up.",
            (_, false) => ":",
        };
        ui.say(&format!("{}{state}", setup.host.title()))?;
        for edit in edits {
            if !args.check {
                setup.apply(edit)?;
            }
            ui.say(&format!("  {} {}", describe(edit, args), edit.path.display()))?;
        }
        if goal == Goal::Present {
            setup.warnings().iter().for_each(|warning| ui.warn(warning));
        }
    }
    work.retain(|(_, edits)| !edits.is_empty());
    let changed: Vec<_> = work.iter().map(|(setup, _)| setup.host).collect();
    match goal {
        Goal::Present if args.check => check(args, &changed),
        Goal::Present => advise(ui, args, &changed),
        Goal::Absent => Ok(()),
    }
}

fn choose_hosts<'a>(env: &Env, args: &SetupArgs, scope: Scope<'a>) -> Result<Vec<Setup<'a>>> {
    let is_chosen = |setup: &Setup| match args.host {
        Some(host) => host == setup.host,
        None => setup.host.is_installed(&env.dirs) || setup.exists(),
    };
    let all = Host::ALL.map(|host| Setup::new(&env.dirs, host, scope));
    let chosen: Vec<_> = all.into_iter().filter(is_chosen).collect();
    if chosen.is_empty() {
        return Err(ErrorCode::NotFound.error(
            "None of Claude Code, Codex, Gemini CLI and OpenCode is installed",
            "Name one, as in `suikou setup codex`. For another host, use `suikou skill --install`.",
        ));
    }
    Ok(chosen)
}

/// The edits of `setup`. They spare a skill that the user installed before, and then edited.
fn edits(setup: &Setup, goal: Goal) -> Result<Vec<Edit>> {
    let mut edits = Vec::new();
    for edit in setup.edits(goal, skill::SKILL)? {
        let is_users = edit.path.ends_with("suikou/SKILL.md")
            && !setup.exists()
            && skill::is_edited(&edit.path)?;
        if !is_users {
            edits.push(edit);
        } else if goal == Goal::Present {
            let message = format!("{} has been edited", edit.path.display());
            return Err(ErrorCode::FileExists.error(message, "Move it away, then try again."));
        }
    }
    Ok(edits)
}

/// What is wrong with a file, or what was done to it.
fn describe(edit: &Edit, args: &SetupArgs) -> &'static str {
    match (args.check, args.remove, edit.is_whole) {
        (true, _, _) if edit.is_new => "Missing:",
        (true, _, true) => "Out of date:",
        (true, _, false) => "Settings missing from",
        (false, true, true) => "Removed",
        (false, true, false) => "Took suikou's settings out of",
        (false, false, true) if edit.is_new => "Wrote",
        (false, false, true) => "Updated",
        (false, false, false) => "Added suikou's settings to",
    }
}

fn check(args: &SetupArgs, outdated: &[Host]) -> Result<()> {
    if outdated.is_empty() {
        return require_on_path();
    }
    let titles: Vec<_> = outdated.iter().map(|host| host.title()).collect();
    let host = args.host.map(|host| format!(" {}", host.name())).unwrap_or_default();
    let project = if args.project { " --project" } else { "" };
    Err(ErrorCode::InvalidConfig.error(
        format!("The setup of {} is missing or out of date", titles.join(" and ")),
        format!("Run `suikou setup{host}{project}`."),
    ))
}

/// Says what is left for the user to do.
fn advise(ui: &Ui, args: &SetupArgs, changed: &[Host]) -> Result<()> {
    if let Err(error) = require_on_path() {
        ui.warn(&error.with_hint());
    }
    if changed.is_empty() {
        return Ok(());
    }
    if changed.contains(&Host::Codex) {
        ui.say("Codex will ask you to trust the hooks. Until you do, it skips them in silence.")?;
    }
    if args.project {
        ui.say(skill::COMMIT_OR_IGNORE)?;
    }
    ui.say("Restart the agent, then ask it to \"put this up for review\".")
}

/// The hosts run suikou by its name, so that an upgrade or a colleague's copy works too.
fn require_on_path() -> Result<()> {
    if which::which("suikou").is_ok() {
        return Ok(());
    }
    let message = "suikou is not on the PATH, so no host can run it";
    Err(ErrorCode::CommandNotFound.error(message, "Add its folder to the PATH."))
}
