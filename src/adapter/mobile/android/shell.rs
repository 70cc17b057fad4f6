//! Commands on one device. adb_client blocks and has no time limit, so each runs on a thread that nobody waits for.

use std::io::{self, Read, Write};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use adb_client::server_device::ADBServerDevice;
use adb_client::{ADBDeviceExt, RustADBError};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::time::timeout;

use super::server::{Server, unready};
use crate::model::text::{quote, quote_up_to};
use crate::model::{Error, MAX_IMAGE_BYTES, Moment, Result, ms};

/// Printed after a command. Without it, a device that is unplugged would look like a command that printed nothing.
const DONE: &str = "afterimage-done";
/// A device that is silent holds a thread for each command, until it answers or goes.
const MAX_THREADS: usize = 24;
pub const QUICK: Duration = ms(4000);

pub struct Shell(Arc<ADBServerDevice>);

/// Some output, and when it arrived.
pub type Chunk = (Moment, Vec<u8>);

/// A running command. Dropping it hangs the command up.
pub struct Job {
    output: UnboundedReceiver<Result<Chunk>>,
    _line: mpsc::Sender<()>,
}

pub fn silence() -> Error {
    Error::new("The device does not answer.").next("Check its cable or its network, or run `adb reconnect`.")
}

fn gone() -> Error {
    Error::new("The device is not connected.").next("Plug it in or start it again. Recording resumes when it is back.")
}

/// The error for a command that printed `said` where it should have been silent.
pub fn refusal(said: &str) -> Error {
    if said.contains("INJECT_EVENTS") || said.contains("WRITE_SECURE_SETTINGS") || said.contains("WRITE_SETTINGS") {
        return Error::new("The device denies input and settings over adb.")
            .next("In its developer options, turn on \"USB debugging (Security settings)\" or \"Disable permission monitoring\", and restart it.");
    }
    // Never the whole of a Java stack trace.
    let mut lines = said.lines().map(str::trim).filter(|line| !line.is_empty());
    let line = lines.clone().find(|line| line.starts_with("java.") || line.starts_with("Error")).or(lines.next());
    Error::new(format!("The device refused: {}.", quote_up_to(line.unwrap_or_default(), 300)))
        .next("Call view_frame to see how it stands.")
}

impl Shell {
    pub fn new(server: Server, serial: String) -> Self {
        Self(Arc::new(ADBServerDevice::new(serial, Some(server.0))))
    }

    /// Its stderr is mixed into its output.
    pub fn spawn(&self, command: String) -> Job {
        let ((chunks, output), (line, held)) = (unbounded_channel(), mpsc::channel());
        let device = self.0.clone();
        if Arc::strong_count(&device) > MAX_THREADS {
            let _ = chunks.send(Err(silence()));
        } else {
            std::thread::spawn(move || {
                if let Err(error) = device.exec(&command, Box::new(Line(held)), Box::new(Chunks(chunks.clone()))) {
                    let _ = chunks.send(Err(explain(&error)));
                }
            });
        }
        Job { output, _line: line }
    }

    /// Gives up when nothing has come for `patience`, however long the whole takes.
    pub async fn bytes(&self, command: &str, patience: Duration) -> Result<Vec<u8>> {
        let (mut job, mut output) = (self.spawn(format!("{command}; echo {DONE}")), Vec::new());
        while let Some((_, chunk)) = timeout(patience, job.next()).await.map_err(|_| silence().after_input())?? {
            output.extend(chunk);
            if output.len() > MAX_IMAGE_BYTES {
                return Err(Error::new("The device sent more than 64 MiB for one command."));
            }
        }
        let length = output.trim_ascii_end().strip_suffix(DONE.as_bytes()).ok_or_else(|| gone().after_input())?.len();
        output.truncate(length);
        Ok(output)
    }

    pub async fn text(&self, command: &str, limit: Duration) -> Result<String> {
        let bytes = timeout(limit, self.bytes(command, limit)).await.map_err(|_| silence().after_input())??;
        Ok(String::from_utf8_lossy(&bytes).trim().to_owned())
    }

    /// For a command that prints nothing when it works. Many exit with 0 when they do not.
    pub async fn order(&self, command: &str, limit: Duration) -> Result<()> {
        let said = self.text(command, limit).await?;
        // Some vendors' builds grumble whenever a Java program starts.
        let is_grumble = |line: &str| line.starts_with("WARNING: linker") || line.trim().is_empty();
        if said.lines().all(is_grumble) { Ok(()) } else { Err(refusal(&said)) }
    }
}

impl Job {
    /// `None` at its end.
    pub async fn next(&mut self) -> Result<Option<Chunk>> {
        self.output.recv().await.transpose()
    }

    pub fn has_ended(&self) -> bool {
        self.output.is_closed()
    }

    /// Calls `take` with each line, until the command ends.
    pub async fn lines(&mut self, mut take: impl FnMut(Moment, &str)) {
        let mut pending = Vec::new();
        while let Ok(Some((at, chunk))) = self.next().await {
            pending.extend(chunk);
            let whole = pending.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1);
            let whole = if pending.len() > 1 << 20 { pending.len() } else { whole };
            String::from_utf8_lossy(&pending[..whole]).lines().for_each(|line| take(at, line));
            pending.drain(..whole);
        }
    }
}

fn explain(error: &RustADBError) -> Error {
    match error {
        RustADBError::ADBRequestFailed(said) => {
            let state =
                ["unauthorized", "authorizing", "offline", "connecting"].into_iter().find(|state| said.contains(state));
            match state {
                Some(state) => unready(state),
                None if said.contains("not found") || said == "closed" => gone(),
                None => Error::new(format!("The adb server refused: {}.", quote(said)))
                    .next("Run `adb devices` to see how it stands."),
            }
        }
        RustADBError::IOError(error) if error.kind() == io::ErrorKind::ConnectionRefused => {
            Error::new("The adb server has stopped.").next("Run `adb start-server`. Recording resumes by itself.")
        }
        _ => gone(),
    }
}

/// A command's input. It gives nothing, and its end is the only way to cancel the command.
struct Line(mpsc::Receiver<()>);

impl Read for Line {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        let _ = self.0.recv();
        Ok(0)
    }
}

struct Chunks(UnboundedSender<Result<Chunk>>);

impl Write for Chunks {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0
            .send(Ok((Moment::now(), bytes.to_vec())))
            .map(|()| bytes.len())
            .map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
