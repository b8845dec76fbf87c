//! What a host is told to run without asking its user.
//!
//! Only what reads, or writes to a review, belongs here. Nothing does that runs a program, edits
//! files, publishes a review or signs anyone in. A test in `cli/commands.rs` fails until a new command
//! or tool is listed, either here or there.

/// The words after `suikou`. Hosts match them as the start of a command line, so each allows every
/// option of its command. `review` alone would allow `review delete`.
pub const COMMANDS: &[&str] = &[
    "annotate",
    "audit",
    "comment reply",
    "gate",
    "policy show",
    "review --worktree",
    "review add-files",
    "review create",
    "review create-diff",
    "review describe",
    "review diff",
    "review export",
    "review files",
    "review list",
    "review outline",
    "review remove-files",
    "review rename",
    "review set-files",
    "review show",
    "review update",
    "review url",
    "review wait",
    "wait",
    "why",
];

/// The tools of the MCP server.
pub const TOOLS: &[&str] = &[
    "annotate",
    "describe",
    "diff",
    "export",
    "gate",
    "list_reviews",
    "outline",
    "reply",
    "show",
    "start_review",
    "update_review",
    "wait",
];

/// Each allowed command, as it is typed.
pub(super) fn command_lines() -> impl Iterator<Item = String> {
    COMMANDS.iter().map(|command| format!("suikou {command}"))
}
