//! The top-level commands, and which function runs each.

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use super::{
    annotate, audit, browser, check, comment, critique, diagram, diff, gate, hook, policy, project,
    pull_request, review, serve, setup, shell, skill, status, sync, ui::Ui, vscode, why,
};
use crate::{
    error::Result,
    mcp,
    output::Notes,
    review::{Env, Workspace, approval},
    viewer,
};

/// The exit status for a command line that cannot be parsed.
const USAGE_ERROR: u8 = 2;

/// Review an agent's work in the browser. Every review is stored in git.
///
/// Without a command, suikou serves the viewer in the foreground and opens it.
#[derive(Parser)]
#[command(name = "suikou", version, args_conflicts_with_subcommands = true, max_term_width = 100)]
#[command(after_help = "Example:\n  suikou diff HEAD~1 HEAD")]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::ServeArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Open the working changes, a range of commits or a pull request for review
    #[command(after_help = "Example:\n  suikou diff main my-branch")]
    Diff(diff::DiffArgs),
    /// Serve the viewer in the background
    #[command(after_help = "Example:\n  suikou start --no-open")]
    Start(serve::ServeArgs),
    /// Stop the viewer
    #[command(after_help = "Example:\n  suikou stop")]
    Stop,
    /// Show the viewer's state, and every project's reviews that are under way
    #[command(after_help = "Example:\n  suikou status --json")]
    Status(status::StatusArgs),
    /// Print the link that signs a browser in
    #[command(after_help = "Example:\n  suikou login")]
    Login(serve::LoginArgs),
    /// Open the inbox in the browser
    #[command(after_help = "Example:\n  suikou open")]
    Open,
    /// Register, list and forget repositories
    #[command(subcommand, after_help = "Example:\n  suikou project list")]
    Project(project::ProjectCommand),
    /// Create and read reviews, or run the worktree loop
    #[command(after_help = "Example:\n  suikou review --worktree")]
    Review(review::ReviewArgs),
    /// Answer a reviewer
    #[command(subcommand, after_help = "Example:\n  suikou comment reply 9c41f07a --body 'Done.'")]
    Comment(comment::CommentCommand),
    /// Block until a reviewer submits, then print the critique
    #[command(after_help = "Example:\n  suikou wait 5be1d2c4 --brief --questions --timeout 90")]
    Wait(critique::WaitArgs),
    /// Run a command on a review's change, and record the result for the reviewer
    #[command(
        after_help = "Example:\n  suikou check 5be1d2c4 tests -- cargo test\n  suikou check 5be1d2c4"
    )]
    Check(check::CheckArgs),
    /// Leave a finding for a person to accept or set aside. The body is given as for a reply
    #[command(
        after_help = "Example:\n  suikou annotate 5be1d2c4 --path src/upload.rs --line 12-14 --body 'Never ends.'"
    )]
    Annotate(annotate::AnnotateArgs),
    /// Share reviews with a remote
    #[command(after_help = "Example:\n  suikou push 5be1d2c4")]
    Push(sync::PushArgs),
    /// Fetch every review that a remote has
    #[command(after_help = "Example:\n  suikou pull --remote upstream")]
    Pull(sync::RemoteArgs),
    /// Pull, then push the shared reviews
    #[command(after_help = "Example:\n  suikou sync")]
    Sync(sync::RemoteArgs),
    /// Join a review and its pull request in one conversation
    #[command(subcommand, after_help = "Example:\n  suikou pr link 5be1d2c4")]
    Pr(pull_request::PullRequestCommand),
    /// Bring the notes in refs/notes/suikou up to date
    #[command(after_help = "Example:\n  suikou notes && git log --notes=suikou")]
    Notes,
    /// Succeed only if exactly this change is approved
    #[command(after_help = "Example:\n  suikou gate my-branch && git merge my-branch")]
    Gate(gate::GateArgs),
    /// List a range of commits, each with whether it was approved
    #[command(after_help = "Example:\n  suikou audit v1.0..main")]
    Audit(audit::AuditArgs),
    /// Start or show the rules that a change has to meet
    #[command(subcommand, after_help = "Example:\n  suikou policy show")]
    Policy(policy::PolicyCommand),
    /// Show the review that brought a line, who approved it, and what was said of it
    #[command(after_help = "Example:\n  suikou why src/upload.rs:12")]
    Why(why::WhyArgs),
    /// Give an agent's host the skill, the hooks, the MCP server and the permissions
    #[command(after_help = "Example:\n  suikou setup claude-code")]
    Setup(setup::SetupArgs),
    /// Print the instructions for agents, or install them
    #[command(after_help = "Example:\n  suikou skill --install")]
    Skill(skill::SkillArgs),
    /// Install the extension for VS Code, Cursor and their kin
    #[command(after_help = "Example:\n  suikou vscode --editor cursor")]
    Vscode(vscode::VscodeArgs),
    /// Serve the agent's side over MCP, on the standard input and output
    #[command(after_help = "Example:\n  suikou mcp")]
    Mcp {
        /// Work only in the checkout that it is started in
        #[arg(long)]
        confined: bool,
    },
    /// Take part in an agent's host, as one of its hooks
    #[command(subcommand, after_help = "Example:\n  suikou hook plan < event.json")]
    Hook(hook::HookCommand),
    /// Print completions for a shell
    #[command(after_help = "Example:\n  suikou completions zsh > ~/.zfunc/_suikou")]
    Completions(shell::CompletionsArgs),
    /// Print the man page
    #[command(after_help = "Example:\n  suikou man | man -l -")]
    Man,
    /// The process that `start` leaves behind
    #[command(hide = true)]
    Daemon(serve::ServeArgs),
    /// The process in which the viewer draws a diagram
    #[command(hide = true, name = viewer::DRAW_COMMAND)]
    DrawDiagram { theme: String },
}

/// Parses the arguments of this process, and runs the command that they name.
pub fn run() -> ExitCode {
    let ui = Ui::default();
    match Cli::try_parse() {
        Ok(Cli { command: Some(command), .. }) => dispatch(&ui, command),
        Ok(Cli { command: None, serve }) => {
            ui.plain(|env| serve::foreground(&ui, env, &serve, "/"))
        }
        Err(usage) => {
            // If the output is closed, there is nowhere to report that either.
            let _ = usage.print();
            // clap reports `--help` and `--version` as errors too, but prints them to stdout.
            if !usage.use_stderr() {
                return ExitCode::SUCCESS;
            }
            // A host takes a hook's status 2 as an order to go on, and would do so for ever.
            let is_hook = std::env::args_os().nth(1).is_some_and(|command| command == "hook");
            if is_hook { ExitCode::FAILURE } else { ExitCode::from(USAGE_ERROR) }
        }
    }
}

fn dispatch(ui: &Ui, command: Command) -> ExitCode {
    match command {
        Command::Diff(args) => ui.plain(|env| diff::run(ui, env, &args)),
        Command::Start(args) => ui.plain(|env| serve::start(ui, env, &args)),
        Command::Stop => ui.finish(serve::stop(ui)),
        Command::Daemon(args) => serve::daemon(ui, &args),
        Command::DrawDiagram { theme } => diagram::run(ui, &theme),
        Command::Login(args) => ui.plain(|env| serve::login(ui, env, &args)),
        Command::Status(args) => status::run(ui, &args),
        Command::Open => ui.json(|env| browser::open_url(env, env.inbox_url())),
        Command::Project(command) => project::run(ui, command),
        Command::Review(args) => review::run(ui, args),
        Command::Comment(command) => comment::run(ui, command),
        Command::Wait(args) => critique::wait(ui, &args),
        Command::Check(args) => check::run(ui, &args),
        Command::Annotate(args) => ui.json(|env| annotate::run(env, &args)),
        Command::Push(args) => sync::push(ui, args),
        Command::Pull(args) => sync::pull(ui, args),
        Command::Sync(args) => sync::sync(ui, args),
        Command::Pr(command) => pull_request::run(ui, &command),
        Command::Notes => ui.json(notes),
        Command::Gate(args) => gate::run(ui, &args),
        Command::Audit(args) => audit::run(ui, &args),
        Command::Policy(command) => policy::run(ui, &command),
        Command::Why(args) => why::run(ui, &args),
        Command::Setup(args) => ui.plain(|env| setup::run(ui, env, &args)),
        Command::Skill(args) => ui.plain(|env| skill::run(ui, env, &args)),
        Command::Vscode(args) => ui.finish(vscode::run(ui, &args)),
        Command::Mcp { confined } => ui.finish(mcp::serve(confined)),
        Command::Hook(command) => hook::run(ui, &command),
        Command::Completions(args) => ui.finish(shell::completions(ui, Cli::command(), &args)),
        Command::Man => ui.finish(shell::man(ui, Cli::command())),
    }
}

fn notes(env: &Env) -> Result<Notes> {
    let commits = env.with_progress(|env| approval::rebuild_notes(&Workspace::current(env)?))?;
    Ok(Notes { commits })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::hosts;

    /// The commands for which a host has to ask.
    const NOT_ALLOWED: &[&str] = &[
        "check",
        "completions",
        "daemon",
        "diff",
        "draw-diagram",
        "hook after-tool",
        "hook end",
        "hook listen",
        "hook plan",
        "hook stop",
        "login",
        "man",
        "mcp",
        "notes",
        "open",
        "policy init",
        "pr link",
        "pr sync",
        "pr unlink",
        "project create",
        "project list",
        "project remove",
        "pull",
        "push",
        "review apply",
        "review delete",
        "review open",
        "setup",
        "skill",
        "start",
        "status",
        "stop",
        "sync",
        "vscode",
    ];
    const TOOLS_NOT_ALLOWED: &[&str] = &["share"];

    /// The full names of the commands under `command` that have none under them.
    fn names(command: &clap::Command) -> Vec<String> {
        let mut all = Vec::new();
        for inner in command.get_subcommands() {
            let name = inner.get_name();
            if inner.has_subcommands() {
                all.extend(names(inner).iter().map(|rest| format!("{name} {rest}")));
            } else {
                all.push(name.to_owned());
            }
        }
        all
    }

    fn assert_each_listed_once(existing: &[String], lists: [&[&str]; 2]) {
        let listed = lists.concat();
        let unique: BTreeSet<_> = listed.iter().copied().collect();
        assert_eq!(unique.len(), listed.len(), "something is both allowed and not allowed");
        let existing: BTreeSet<_> = existing.iter().map(String::as_str).collect();
        let undecided: Vec<_> = existing.symmetric_difference(&unique).collect();
        assert!(undecided.is_empty(), "list {undecided:?} in hosts/allowed.rs or in this test");
    }

    #[test]
    fn every_command_is_either_allowed_in_the_hosts_or_listed_as_not() {
        let mut commands = names(&Cli::command());
        commands.push("review --worktree".to_owned());
        assert_each_listed_once(&commands, [hosts::COMMANDS, NOT_ALLOWED]);
    }

    #[test]
    fn every_tool_is_either_allowed_in_the_hosts_or_listed_as_not() {
        assert_each_listed_once(&mcp::tool_names(), [hosts::TOOLS, TOOLS_NOT_ALLOWED]);
    }

    #[test]
    fn the_allowed_form_of_the_event_loop_leads_to_no_other_command() {
        assert!(
            Cli::try_parse_from(["suikou", "review", "--worktree", "delete", "5be1d2"]).is_err()
        );
    }
}
