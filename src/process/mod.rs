//! Child processes. Each has one owner, and ends with all its children when that owner or the server goes.

mod errand;
mod launched;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;
mod tree;
#[cfg(all(unix, not(target_os = "macos")))]
pub mod xvfb;

use std::collections::VecDeque;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub use errand::errand;
pub use launched::Launched;
use parking_lot::Mutex;
pub use platform::{SHELL, shell};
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

/// A running program. Dropping it ends the program's whole tree and removes its scratch folder.
pub struct Process {
    child: Child,
    tether: Option<platform::Tether>,
    _scratch: Option<TempDir>,
}

impl Process {
    /// Takes `command` so that the pipe ends inside it close once the child has its copies.
    pub fn spawn(command: Command, scratch: Option<TempDir>) -> io::Result<Self> {
        Self::tethered(command, scratch, None)
    }

    fn tethered(mut command: Command, scratch: Option<TempDir>, brand: Option<&str>) -> io::Result<Self> {
        platform::isolate(&mut command);
        let mut process = Self { child: command.spawn()?, tether: None, _scratch: scratch };
        let folder = process._scratch.as_ref().map(TempDir::path);
        process.tether = Some(platform::Tether::new(&process.child, folder, brand)?);
        Ok(process)
    }

    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.child.try_wait()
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
        self.tether = None;
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Short commands may leave a daemon for the next one to use. Those of the commands that joined end with this.
pub struct Family {
    brand: String,
    /// A shell that only waits, for the tether to hang on.
    head: Process,
}

impl Family {
    pub fn new() -> io::Result<Self> {
        let (brand, mut command) = (new_brand(), Command::new(SHELL.0));
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self { head: Process::tethered(command, None, Some(&brand))?, brand })
    }

    /// The variable that makes a command join.
    pub fn membership(&self) -> (String, String) {
        (BRAND.into(), self.brand.clone())
    }

    pub async fn end(self) {
        self.head.end().await;
    }
}

/// The end of what a program wrote, for the error message if it dies.
#[derive(Clone, Default)]
pub struct LastWords(Arc<Mutex<VecDeque<u8>>>);

impl LastWords {
    const BYTES: usize = 4096;

    /// Reads `output` to its end on a thread of its own.
    pub fn of(output: impl Read + Send + 'static) -> Self {
        Self::tapped(output, |_| {})
    }

    /// The same, and `on_line` gets each line, without its colours.
    fn tapped(mut output: impl Read + Send + 'static, mut on_line: impl FnMut(&str) + Send + 'static) -> Self {
        let words = Self::default();
        let tail = words.0.clone();
        std::thread::spawn(move || {
            let (mut chunk, mut line) = ([0; Self::BYTES], Vec::new());
            while let Ok(length @ 1..) = output.read(&mut chunk) {
                for part in chunk[..length].split_inclusive(|&byte| matches!(byte, b'\n' | b'\r')) {
                    line.extend(&part[..part.len().min(Self::BYTES.saturating_sub(line.len()))]);
                    if matches!(part.last(), Some(b'\n' | b'\r')) {
                        on_line(&plain(&std::mem::take(&mut line)));
                    }
                }
                let mut tail = tail.lock();
                tail.extend(&chunk[..length]);
                let excess = tail.len().saturating_sub(Self::BYTES);
                tail.drain(..excess);
            }
        });
        words
    }

    /// Waits a little for the last of it, since a child of the program may keep the pipe open.
    pub async fn complete(&self) -> String {
        for _ in 0..50 {
            if self.has_ended() {
                break;
            }
            tokio::time::sleep(ms(10)).await;
        }
        self.so_far()
    }

    /// All that had the output open have closed it.
    fn has_ended(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }

    fn so_far(&self) -> String {
        plain(self.0.lock().make_contiguous())
    }
}

fn plain(output: &[u8]) -> String {
    String::from_utf8_lossy(&strip_ansi_escapes::strip(output)).trim().to_owned()
}

/// A line on our own stderr. `eprintln` would panic where that is a file on a full disk, or a closed pipe.
pub fn log(text: &str) {
    use std::io::Write;
    let _ = writeln!(std::io::stderr(), "afterimage: {text}");
}
