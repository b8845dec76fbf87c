//! Everything that depends on the operating system. Only Unix is implemented.

#[cfg(not(unix))]
compile_error!("suikou runs on Unix systems. On Windows, build it inside WSL.");

mod temporary;
mod watchdog;

use std::{
    ffi::OsStr,
    fs::{self, File, Metadata},
    io,
    os::unix::{
        ffi::OsStrExt,
        fs::{DirBuilderExt, MetadataExt, PermissionsExt},
        process::{CommandExt, ExitStatusExt},
    },
    path::Path,
    process::{Command, ExitStatus, Stdio},
};

use rustix::process::{Pid, Resource, Rlimit, Signal};
use serde::{Deserialize, Serialize};
pub use temporary::{TemporaryFolder, temporary_file};
pub use watchdog::{ProcessGroup, spawn_watched};

/// The file that is always empty, and under which nothing can exist.
pub const NULL_DEVICE: &str = "/dev/null";

/// A folder for temporary files whose path, unlike `$TMPDIR`, is always short enough for a socket.
pub const SHORT_TEMP_DIR: &str = "/tmp";

/// A connection to a socket in the file system, which only those who can reach its path can open.
pub type LocalStream = std::os::unix::net::UnixStream;

/// The variables by which git tells a hook where its repository is.
const GIT_LOCATION_VARIABLES: [&str; 8] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
];

/// Keeps git's location variables from `command`. Started from a hook, it would otherwise take
/// the hook's repository for every other.
pub fn clear_git_location(command: &mut Command) {
    for variable in GIT_LOCATION_VARIABLES {
        command.env_remove(variable);
    }
}

/// An exit status as a shell reports it: 128 and the signal's number, if one ended the program.
pub fn shell_status(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default())
}

/// The path that these bytes name, whether or not they are UTF-8.
pub fn path_from_bytes(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

/// The file's inode number, which changes when another file replaces it under the same name.
pub fn file_number(metadata: &Metadata) -> u64 {
    metadata.ino()
}

/// Whether the file's owner may run it, which is the one bit that git records.
pub fn is_executable(metadata: &Metadata) -> bool {
    metadata.mode() & 0o100 != 0
}

/// What the file system says of a file. Any write changes it, unless the clock has not ticked since.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileStat {
    pub device: u64,
    pub inode: u64,
    pub size: u64,
    /// In nanoseconds since 1970. A program can set this time.
    pub modified: i128,
    /// When the inode last changed, which no program can set.
    pub changed: i128,
}

impl FileStat {
    pub fn of(metadata: &Metadata) -> Self {
        let time = |seconds, nanos| i128::from(seconds) * 1_000_000_000 + i128::from(nanos);
        Self {
            device: metadata.dev(),
            inode: metadata.ino(),
            size: metadata.len(),
            modified: time(metadata.mtime(), metadata.mtime_nsec()),
            changed: time(metadata.ctime(), metadata.ctime_nsec()),
        }
    }
}

/// Permissions for a new file, before the umask applies.
pub fn permissions(mode: u32) -> fs::Permissions {
    fs::Permissions::from_mode(mode)
}

/// Creates `dir` and its parents, open to this user alone.
pub fn create_private_dir(dir: &Path) -> io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(dir)
}

/// The user that this process acts as.
pub fn user_id() -> u32 {
    rustix::process::geteuid().as_raw()
}

/// Whether this user owns `path` itself, and not just what it links to.
pub fn is_own(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|metadata| metadata.uid() == user_id())
}

/// Writes a file out to its disk, as git does.
///
/// `File::sync_all` would also empty the drive's own cache on macOS, which is slow, and which some
/// volumes refuse.
pub fn sync_file(file: &File) -> io::Result<()> {
    Ok(rustix::io::retry_on_intr(|| rustix::fs::fsync(file))?)
}

/// Makes the renames in `dir` survive a power cut, where the file system can.
pub fn sync_dir(dir: &Path) {
    // Some file systems refuse to sync a folder. The write has succeeded all the same.
    let _ = File::open(dir).and_then(|dir| sync_file(&dir));
}

/// Leaves the terminal's session, so that closing the terminal does not end this process.
pub fn leave_terminal() {
    // This fails only for the leader of a process group, which then stays in its session.
    let _ = rustix::process::setsid();
}

/// Keeps the terminal's signals, such as Ctrl-C, from reaching `command`.
pub fn own_group(command: &mut Command) {
    command.process_group(0);
}

/// A command that runs `program` in the background, with no input and as nobody's child. An agent's
/// host ends every descendant of a hook that it cancels, even one that has left the session.
///
/// The process that is spawned is a shell, which exits at once.
pub fn orphan(program: &Path) -> Command {
    // Holding one of our pipes, it would keep `suikou start | cat` from ever ending.
    withhold_open_files();
    let mut command = Command::new("/bin/sh");
    command.args(["-c", r#""$0" "$@" &"#]).arg(program).stdin(Stdio::null());
    own_group(&mut command);
    command
}

/// The process that started this one.
pub fn parent_process() -> u32 {
    std::os::unix::process::parent_id()
}

/// Whether this user has a process with this number.
pub fn is_running(process: u32) -> bool {
    pid(process).is_some_and(|pid| rustix::process::test_kill_process(pid).is_ok())
}

/// Asks a process to exit.
pub fn terminate(process: u32) -> io::Result<()> {
    let pid = pid(process).ok_or(io::ErrorKind::InvalidInput)?;
    Ok(rustix::process::kill_process(pid, Signal::TERM)?)
}

/// `None` for a number that no process can have.
fn pid(raw: u32) -> Option<Pid> {
    let raw = i32::try_from(raw).ok()?;
    Pid::from_raw(raw)
}

/// Allows as many open files as the system will. A server needs some for each connection.
pub fn raise_open_file_limit() {
    let Rlimit { current, maximum } = rustix::process::getrlimit(Resource::Nofile);
    // macOS reports no maximum, yet refuses more than this.
    let wanted = maximum.unwrap_or(10_240);
    if current.is_some_and(|current| current < wanted) {
        let raised = Rlimit { current: Some(wanted), maximum };
        // If the system refuses, the present limit still serves for ordinary use.
        let _ = rustix::process::setrlimit(Resource::Nofile, raised);
    }
}

/// Keeps whatever pipes this process inherited from reaching the programs that it starts.
pub fn withhold_open_files() {
    close_fds::set_fds_cloexec_threadsafe(3, &[]);
}

/// Removes a file, unless it is gone already.
pub fn remove_if_there(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}
