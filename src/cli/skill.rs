//! `suikou skill`: the instructions for agents, in the Agent Skills format.

use std::{fs, io, path::Path};

use clap::Args;
use uuid::Uuid;

use super::ui::Ui;
use crate::{
    error::{At, Error, ErrorCode, FileAction, Result},
    review::{Env, Workspace},
};

pub const SKILL: &str = include_str!("skill.md");
/// What to tell someone who has just had files written into their repository.
pub const COMMIT_OR_IGNORE: &str = "Commit these files, or ignore them in .gitignore or \
    .git/info/exclude. Until then they join every review of the working changes, and the gate counts \
    them as part of the work.";
/// Where agents look for it, under a repository or the home directory.
const INSTALL_PATHS: [&str; 2] =
    [".agents/skills/suikou/SKILL.md", ".claude/skills/suikou/SKILL.md"];

/// The fingerprints of the texts that earlier releases installed. Such a copy is not an edited one.
/// When `skill.md` changes, add the one that the unit test below names.
const EARLIER: [&str; 1] = ["83465ec3-86da-5ec4-9e97-1fc2a882e745"];

#[derive(Args)]
pub struct SkillArgs {
    /// Write it to .agents/skills/suikou/ and .claude/skills/suikou/ in this repository
    #[arg(long)]
    install: bool,
    /// Install it in the home directory instead
    #[arg(long, requires = "install")]
    global: bool,
    /// Replace a copy that has been edited
    #[arg(long, requires = "install")]
    force: bool,
}

/// Prints the instructions, or installs them.
pub fn run(ui: &Ui, env: &Env, args: &SkillArgs) -> Result<()> {
    if !args.install {
        return ui.bytes(SKILL.as_bytes());
    }
    let root = if args.global {
        env.dirs.home.clone()
    } else {
        Workspace::current(env)?.workdir()?.to_owned()
    };
    let paths = INSTALL_PATHS.map(|path| root.join(path));
    // Both are checked first, so that a refusal changes neither.
    for path in &paths {
        if !args.force && is_edited(path)? {
            return Err(ErrorCode::FileExists.error(
                format!("{} has been edited", path.display()),
                "Add --force to replace it.",
            ));
        }
    }
    for path in &paths {
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder).at(FileAction::Write, path)?;
        }
        fs::write(path, SKILL).at(FileAction::Write, path)?;
        ui.say(&format!("Wrote {}", path.display()))?;
    }
    if !args.global {
        ui.say(COMMIT_OR_IGNORE)?;
    }
    Ok(())
}

/// Whether `path` holds something that no release installed.
pub fn is_edited(path: &Path) -> Result<bool> {
    let bytes = match fs::read(path) {
        Ok(bytes) => bytes,
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(false),
        Err(cause) => return Err(Error::io(FileAction::Read, path, &cause)),
    };
    let found = fingerprint(&crate::text::lossy(&bytes));
    Ok(found != fingerprint(SKILL) && !EARLIER.contains(&found.as_str()))
}

/// Git may convert line endings on checkout. They are ignored, or that would count as an edit.
fn fingerprint(text: &str) -> String {
    Uuid::new_v5(&Uuid::NAMESPACE_OID, text.replace("\r\n", "\n").as_bytes()).to_string()
}

#[test]
fn a_released_text_stays_known() {
    let released = "83465ec3-86da-5ec4-9e97-1fc2a882e745";
    assert!(
        fingerprint(SKILL) == released || EARLIER.contains(&released),
        "add {released} to EARLIER"
    );
}
