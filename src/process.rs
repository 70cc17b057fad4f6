//! Child processes. Each has one owner, and ends with all its children when that owner or the server goes.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::process::{Child, Command};
use std::sync::Arc;

use parking_lot::Mutex;
use tempfile::TempDir;

/// A running program. Dropping it ends the program's whole tree and removes its scratch folder.
pub struct Process {
    child: Child,
    tether: Option<platform::Tether>,
    _scratch: Option<TempDir>,
}

impl Process {
    /// Takes `command` so that the pipe ends inside it close once the child has its copies.
    pub fn spawn(mut command: Command, scratch: Option<TempDir>) -> io::Result<Self> {
        platform::isolate(&mut command);
        let mut process = Self { child: command.spawn()?, tether: None, _scratch: scratch };
        let folder = process._scratch.as_ref().map(TempDir::path);
        process.tether = Some(platform::Tether::new(&process.child, folder)?);
        Ok(process)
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

/// The end of what a program wrote, for the error message if it dies.
#[derive(Clone, Default)]
pub struct LastWords(Arc<Mutex<VecDeque<u8>>>);

impl LastWords {
    const BYTES: usize = 4096;

    /// Reads `output` to its end on a thread of its own.
    pub fn of(mut output: impl Read + Send + 'static) -> Self {
        let words = Self::default();
        let tail = words.0.clone();
        std::thread::spawn(move || {
            let mut chunk = [0; Self::BYTES];
            while let Ok(length @ 1..) = output.read(&mut chunk) {
                let mut tail = tail.lock();
                tail.extend(&chunk[..length]);
                let excess = tail.len().saturating_sub(Self::BYTES);
                tail.drain(..excess);
            }
        });
        words
    }

    pub fn is_complete(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(self.0.lock().make_contiguous()).trim().to_owned()
    }
}

#[cfg(unix)]
mod platform {
    use std::io;
    use std::os::unix::process::CommandExt;
    use std::path::Path;
    use std::process::{Child, Command, Stdio};

    /// Waits for its input to close, which happens however the server ends, SIGKILL included.
    const WATCHDOG: &str = r#"trap '' HUP INT TERM
read -r _
kill -s KILL -- "-$1"
[ -z "$2" ] || rm -rf -- "$2" || { sleep 1; rm -rf -- "$2"; }"#;

    pub fn isolate(command: &mut Command) {
        command.process_group(0);
    }

    /// Ends a process group when dropped, or when the server dies.
    pub struct Tether(Child);

    impl Tether {
        pub fn new(leader: &Child, scratch: Option<&Path>) -> io::Result<Self> {
            Command::new("/bin/sh")
                .args(["-c", WATCHDOG, "afterimage-watchdog", &leader.id().to_string()])
                .arg(scratch.unwrap_or(Path::new("")))
                .env("PATH", "/usr/bin:/bin:/run/current-system/sw/bin")
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .process_group(0)
                .spawn()
                .map(Self)
        }
    }

    impl Drop for Tether {
        fn drop(&mut self) {
            // Waiting closes its input first.
            let _ = self.0.wait();
        }
    }
}

#[cfg(windows)]
mod platform {
    use std::io;
    use std::os::windows::io::AsRawHandle;
    use std::path::Path;
    use std::process::{Child, Command};

    use win32job::{ExtendedLimitInfo, Job};

    pub fn isolate(_command: &mut Command) {}

    /// The system ends a job's processes when its last handle closes, however the server ends.
    pub struct Tether {
        _job: Job,
    }

    impl Tether {
        pub fn new(leader: &Child, _scratch: Option<&Path>) -> io::Result<Self> {
            let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
            job.assign_process(leader.as_raw_handle() as isize)?;
            Ok(Self { _job: job })
        }
    }
}
