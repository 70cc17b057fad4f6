//! Child processes. Each has one owner, and ends with all its children when that owner or the server goes.

mod job;
mod launched;
mod output_tail;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;
mod run_command;
mod tree;
#[cfg(all(unix, not(target_os = "macos")))]
pub mod xvfb;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};

pub use job::{Job, compute};
pub use launched::Launched;
pub use output_tail::OutputTail;
pub use platform::{SHELL, shell};
pub use run_command::run_command;
use tempfile::TempDir;
pub use tree::Tree;

use crate::model::ms;

/// A variable that a program's descendants inherit, by which those that leave its group can be found.
const BRAND: &str = "AFTERIMAGE_TREE";

fn new_brand() -> String {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let time = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
    format!("{}.{time}.{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed))
}

/// Hosts with a window of their own pass no PATH of the user's, so the folders of the usual installers are tried too.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let own = [".local/bin", ".cargo/bin"].into_iter().filter_map(|folder| Some(dirs::home_dir()?.join(folder)));
    let usual = ["/opt/homebrew/bin", "/usr/local/bin", "/snap/bin"].map(PathBuf::from).into_iter().chain(own);
    std::iter::once(name.into())
        .chain(usual.map(|folder| folder.join(name)))
        .find_map(|path: PathBuf| which::which(path).ok())
}

/// A path as one word of a shell command. It is left bare where it can be, so that it also works within quotes.
pub fn shell_word(path: &Path) -> String {
    let word = path.to_string_lossy();
    let is_plain =
        |c: char| c.is_ascii_alphanumeric() || matches!(c, '/' | '.' | '-' | '_' | ':') || (cfg!(windows) && c == '\\');
    if word.chars().all(is_plain) { word.into() } else { platform::quoted(&word) }
}

/// A temporary folder that no other user can read: it may hold a browser's logins, a typed password or a frame.
pub fn scratch() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("afterimage-").tempdir()
}

/// A running program. Dropping it ends the program's whole tree and removes its scratch folder.
pub struct Process {
    child: Child,
    watchdog: Option<platform::Watchdog>,
    _scratch: Option<TempDir>,
}

impl Process {
    /// Takes `command` so that the pipe ends inside it close once the child has its copies.
    pub fn spawn(command: Command, scratch: Option<TempDir>) -> io::Result<Self> {
        Self::with_watchdog(command, scratch, None)
    }

    fn with_watchdog(mut command: Command, scratch: Option<TempDir>, brand: Option<&str>) -> io::Result<Self> {
        platform::isolate(&mut command);
        let mut process = Self { child: command.spawn()?, watchdog: None, _scratch: scratch };
        let folder = process._scratch.as_ref().map(TempDir::path);
        process.watchdog = Some(platform::Watchdog::new(&process.child, folder, brand)?);
        #[cfg(windows)]
        platform::release(&process.child)?;
        Ok(process)
    }

    pub async fn exit(&mut self) -> ExitStatus {
        loop {
            match platform::status(&mut self.child) {
                Some(status) => return status,
                None => tokio::time::sleep(ms(4)).await,
            }
        }
    }

    /// Ends it without holding up the runtime.
    pub async fn end(self) {
        // If the runtime is shutting down, the closure is dropped instead, to the same effect.
        let _ = tokio::task::spawn_blocking(move || drop(self)).await;
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // The tether goes first: until the child is reaped, its id cannot pass to a stranger.
        self.watchdog = None;
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Short commands may leave a daemon for the next one to use. Those of the commands that joined end with this.
pub struct ProcessGroup {
    brand: String,
    /// A shell that only waits, for the tether to hang on.
    head: Process,
}

impl ProcessGroup {
    pub fn new() -> io::Result<Self> {
        let (brand, mut command) = (new_brand(), Command::new(SHELL.0));
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self { head: Process::with_watchdog(command, None, Some(&brand))?, brand })
    }

    /// The variable that makes a command join.
    pub fn membership(&self) -> (String, String) {
        (BRAND.into(), self.brand.clone())
    }

    pub async fn end(self) {
        self.head.end().await;
    }
}

/// A line on our own stderr. `eprintln` would panic where that is a file on a full disk, or a closed pipe.
pub fn log(text: &str) {
    let _ = writeln!(std::io::stderr(), "afterimage: {}", crate::model::redact::mask_message(text));
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    #[test]
    fn a_scratch_folder_is_private() {
        assert_eq!(super::scratch().unwrap().path().metadata().unwrap().permissions().mode() & 0o77, 0);
    }
}
