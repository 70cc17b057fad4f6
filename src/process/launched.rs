//! A program that runs for as long as something needs it: an app, a display, a bus.

use std::io::{self, BufRead, BufReader};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use parking_lot::Mutex;
use tempfile::TempDir;

use super::{BRAND, OutputTail, Process, platform};
use crate::model::{Moment, ms};

/// The time that it gets to tidy up.
const GRACE: Duration = ms(300);

/// Dropping it asks it to end, and then ends its whole tree.
pub struct Launched {
    process: Mutex<Process>,
    words: OutputTail,
}

impl Launched {
    pub fn spawn(mut command: Command, scratch: Option<TempDir>) -> io::Result<Self> {
        let (output, input) = io::pipe()?;
        command.stdin(Stdio::null()).stdout(input.try_clone()?).stderr(input);
        Self::start(command, scratch, OutputTail::of(output))
    }

    /// Its input stays open, since many a watcher ends when that does.
    pub fn serving(mut command: Command, on_line: impl FnMut(&str) + Send + 'static) -> io::Result<Self> {
        let (output, input) = io::pipe()?;
        command.stdin(Stdio::piped()).stdout(input.try_clone()?).stderr(input);
        Self::start(command, None, OutputTail::tapped(output, on_line))
    }

    /// For a server that prints its address as its first line, which is returned too.
    #[cfg_attr(any(windows, target_os = "macos"), expect(dead_code, reason = "only X11 needs servers of its own"))]
    pub fn announcing(mut command: Command, scratch: TempDir, limit: Duration) -> io::Result<(Self, String)> {
        let ((lines, line), (output, input)) = (io::pipe()?, io::pipe()?);
        command.stdin(Stdio::null()).stdout(line).stderr(input);
        let launched = Self::start(command, Some(scratch), OutputTail::of(output))?;
        let (sender, first) = std::sync::mpsc::channel();
        std::thread::spawn(move || {
            BufReader::new(lines).split(b'\n').map_while(Result::ok).for_each(|line| drop(sender.send(line)))
        });
        match first.recv_timeout(limit) {
            Ok(line) => Ok((launched, String::from_utf8_lossy(&line).trim().to_owned())),
            Err(_) => Err(io::Error::other(crate::model::text::quote(&launched.words.so_far()))),
        }
    }

    fn start(mut command: Command, scratch: Option<TempDir>, words: OutputTail) -> io::Result<Self> {
        let brand = super::new_brand();
        command.env(BRAND, &brand);
        Ok(Self { process: Mutex::new(Process::with_watchdog(command, scratch, Some(&brand))?), words })
    }

    /// `None` while it runs. What it has started may run on.
    pub fn status(&self) -> Option<ExitStatus> {
        platform::status(&mut self.process.lock().child)
    }

    /// Whether a process is this one, or was started by it.
    pub fn includes(&self, pid: u32) -> bool {
        let process = self.process.lock();
        process.watchdog.as_ref().is_some_and(|watchdog| watchdog.includes(process.child.id(), pid))
    }

    pub fn output_so_far(&self) -> String {
        self.words.so_far()
    }

    /// The end of its output, once it has ended.
    pub async fn output_tail(&self) -> String {
        self.words.complete().await
    }
}

impl Drop for Launched {
    fn drop(&mut self) {
        let (child, deadline) = (&mut self.process.get_mut().child, Moment::now() + GRACE);
        if platform::ask_to_end(child.id()) {
            while !self.words.has_ended() && Moment::now() < deadline {
                std::thread::sleep(ms(5));
            }
        }
    }
}
