//! Arguments and files, on their way to becoming domain values.

use std::{
    ffi::OsString,
    fs::{self, File},
    io::{self, IsTerminal, Read},
    path::{Path, PathBuf},
    time::Duration,
};

use clap::Args;

use crate::{
    error::{At, Error, ErrorCode, FileAction, Result},
    model::{IdQuery, RepoPath},
    review::{Env, lifecycle::GivenDocument},
};

// The argument that names a review. clap would show a doc comment as a command's help.
#[derive(Args)]
pub struct Named {
    /// The review's id, or an ending of six or more characters
    #[arg(value_name = "REVIEW")]
    pub id: IdQuery,
}

// The arguments that choose files.
#[derive(Args)]
pub struct FileArgs {
    /// Files and folders
    #[arg(value_name = "PATH")]
    paths: Vec<OsString>,
    /// Files and folders, separated by commas. May be repeated
    #[arg(long, value_name = "A,B,C", allow_hyphen_values = true)]
    files: Vec<OsString>,
    /// One file or folder, taken literally. May be repeated
    #[arg(long, value_name = "PATH", allow_hyphen_values = true)]
    file: Vec<OsString>,
}

impl FileArgs {
    /// Every path that was given. Those from `--files` come first.
    pub fn paths(&self) -> Vec<RepoPath> {
        let mut paths = Vec::new();
        for list in &self.files {
            let names = list.as_encoded_bytes().split(|byte| *byte == b',');
            paths.extend(names.map(<[u8]>::trim_ascii));
        }
        paths.extend(self.file.iter().chain(&self.paths).map(|path| path.as_encoded_bytes()));
        paths.into_iter().filter(|path| !path.is_empty()).map(repo_path).collect()
    }
}

/// The folder that paths on the command line start from.
pub fn current_folder() -> Result<PathBuf> {
    std::env::current_dir().at(FileAction::Read, Path::new("."))
}

/// The document at `path`, or for `-` the standard input.
pub fn document<'a>(env: &Env, path: &'a Path) -> Result<GivenDocument<'a>> {
    if path.as_os_str() != "-" {
        // The file is read again for every snapshot, and could by then be a link to any other.
        if env.confined_to().is_some() {
            return Err(ErrorCode::PathOutsideProject.error(
                "A command that the agent's host runs without asking cannot follow a document",
                "Give its text, with `--document - < <path>`. For a file in the checkout, use \
                 `suikou review create <path>`.",
            ));
        }
        return Ok(GivenDocument::File(path));
    }
    let bytes = read(env, path, env.config.limits.file_bytes)?;
    if bytes.trim_ascii().is_empty() {
        return Err(
            ErrorCode::BlankBody.error("The document is blank", "Give it on the standard input.")
        );
    }
    Ok(GivenDocument::Text(bytes))
}

/// An argument may be a path as suikou prints it, or the raw bytes of a name that is not UTF-8.
pub fn repo_path(bytes: &[u8]) -> RepoPath {
    match str::from_utf8(bytes) {
        Ok(text) => RepoPath::from(text),
        Err(_) => RepoPath::from_bytes(bytes),
    }
}

/// Parses a length of time, for clap.
pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    const HINT: &str = "give a number of seconds, such as 90, 0.5 or 0";
    let seconds = text.parse().map_err(|_| HINT)?;
    Duration::try_from_secs_f64(seconds).map_err(|_| HINT)
}

/// Reads a file, or for `-` the standard input, up to one byte past `limit`.
///
/// Every file that a command is given has to be read through this. It is what keeps a command that
/// an agent may run unasked from reading outside the checkout.
pub fn read(env: &Env, path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(env, path)?
        .take(limit.saturating_add(1))
        .read_to_end(&mut bytes)
        .at(FileAction::Read, path)?;
    Ok(bytes)
}

/// Reads JSON input in the same way. It is an error if there is more than `limits.request_bytes`.
/// `what` names the input in that error, as in "guide".
pub fn read_request(env: &Env, path: &Path, what: &str) -> Result<Vec<u8>> {
    let limit = env.config.limits.request_bytes;
    let bytes = read(env, path, limit)?;
    if bytes.len() as u64 > limit {
        let size = format!("The {what}'s size in bytes");
        return Err(Error::too_large(&size, limit, "request_bytes"));
    }
    Ok(bytes)
}

fn open(env: &Env, path: &Path) -> Result<Box<dyn Read>> {
    if path.as_os_str() == "-" {
        // No command prompts, and waiting on a terminal would be a prompt.
        if io::stdin().is_terminal() {
            return Ok(Box::new(io::empty()));
        }
        return Ok(Box::new(io::stdin()));
    }
    let file = match env.confined_to() {
        Some(checkout) => File::open(resolve_inside(checkout, path)?),
        None => File::open(path),
    };
    match file {
        Ok(file) => Ok(Box::new(file)),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Err(ErrorCode::FileNotFound
            .error(
                format!("No file {}", path.display()),
                "Write it first, or give - for the standard input.",
            )),
        Err(cause) => Err(Error::io(FileAction::Read, path, &cause)),
    }
}

/// Where `path` leads, through any links. It is an error if that is outside `checkout`.
fn resolve_inside(checkout: &Path, path: &Path) -> Result<PathBuf> {
    let absolute = current_folder()?.join(path);
    // For a file that is missing, its folder decides. So the error does not tell what exists outside.
    let nearest = absolute.ancestors().find_map(|part| fs::canonicalize(part).ok());
    if nearest.is_some_and(|real| real.starts_with(checkout)) {
        return Ok(fs::canonicalize(&absolute).unwrap_or(absolute));
    }
    Err(ErrorCode::PathOutsideProject.error(
        format!(
            "{} is outside the checkout, and nobody was asked about reading it",
            path.display()
        ),
        "Write the file inside the checkout, or give - and send it to the standard input.",
    ))
}
