//! `suikou vscode`

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use clap::Args;

use super::ui::Ui;
use crate::{
    error::{At, ErrorCode, FileAction, Result},
    platform::TemporaryFolder,
    vscode,
};

/// The command lines of VS Code and its forks, in the order that they are tried.
const EDITORS: [&str; 6] = ["code", "cursor", "code-insiders", "codium", "windsurf", "code-server"];
const BY_HAND: &str = "Name the editor's command with --editor. Or run `suikou vscode --output \
    suikou.vsix`, and choose \"Extensions: Install from VSIX\" in the editor.";

#[derive(Args)]
pub struct VscodeArgs {
    /// The editor's command [default: the first that exists of code, cursor, code-insiders, codium,
    /// windsurf and code-server]
    #[arg(long, value_name = "COMMAND", conflicts_with = "output")]
    editor: Option<String>,
    /// Write the extension to this .vsix file, and install nothing
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(ui: &Ui, args: &VscodeArgs) -> Result<()> {
    if let Some(path) = &args.output {
        fs::write(path, vscode::package(None)).at(FileAction::Write, path)?;
        return ui.say(&format!("Wrote {}.", path.display()));
    }
    // An editor that is started from a desktop may not have this program's folder on its PATH.
    let program = env::current_exe().at(FileAction::Read, Path::new("this program's path"))?;
    let folder = TemporaryFolder::create().at(FileAction::WriteIn, &env::temp_dir())?;
    let file = folder.path().join("suikou.vsix");
    fs::write(&file, vscode::package(program.to_str())).at(FileAction::Write, &file)?;

    let editors = match &args.editor {
        Some(editor) => vec![editor.as_str()],
        None => EDITORS.to_vec(),
    };
    install(ui, &editors, &file)
}

/// Installs the `.vsix` at `file` with the first of `editors` that exists.
fn install(ui: &Ui, editors: &[&str], file: &Path) -> Result<()> {
    for editor in editors {
        let mut command = Command::new(editor);
        command.arg("--install-extension").arg(file).arg("--force").stdin(Stdio::null());
        let problem = match command.status() {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => continue,
            Ok(status) if status.success() => {
                return ui.say(&format!(
                    "Installed with {editor}. Reload the editor's window to start it."
                ));
            }
            Ok(status) => format!("it ended with {status}"),
            Err(cause) => cause.to_string(),
        };
        let message = format!("{editor} did not install the extension: {problem}");
        return Err(ErrorCode::IoError.error(message, BY_HAND));
    }
    Err(ErrorCode::CommandNotFound
        .error(format!("No editor was found: {}", editors.join(", ")), BY_HAND))
}
