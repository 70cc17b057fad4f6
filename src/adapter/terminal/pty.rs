//! The pseudo-terminal, the program in it, and the threads that wait on them.

use std::io::{Read, Write};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::Duration;

use parking_lot::Mutex;
use portable_pty::{CommandBuilder, MasterPty, PtySize, native_pty_system};
use tokio::sync::oneshot;

use super::glyph::CELL;
use crate::adapter::Options;
use crate::model::{Error, Exit, Moment, Result, Size, ms};
use crate::process::{self, Tree};

/// With the chunks' size this bounds the output that waits; past it the program is made to wait instead.
const CHUNKS: usize = 256;
const WRITE_LIMIT: Duration = ms(5000);

const MAX_KEPT: usize = 64 << 10;

pub enum Message {
    /// With the time at which it was read.
    Output(Moment, Vec<u8>),
    EndOfOutput,
    Exited(Exit),
    /// To be answered once all before it is on the screen.
    Barrier(oneshot::Sender<()>),
}

pub struct Stream {
    pub messages: Receiver<Message>,
    pub sender: SyncSender<Message>,
}

type Input = (Vec<u8>, Option<oneshot::Sender<bool>>);

/// What becomes of typed keys.
pub struct InputState {
    /// The program gets whole lines, not single keys.
    pub is_by_line: bool,
    /// In bytes.
    pub unread: u64,
    /// The program waits for a line. Only Linux tells.
    pub is_awaited: bool,
}

/// The output's last line, or all of it since some line.
#[derive(Default)]
struct RecentOutput {
    bytes: Vec<u8>,
    keeps_lines: bool,
}

impl RecentOutput {
    fn push(&mut self, chunk: &[u8]) {
        self.bytes.extend(chunk);
        let last_line = memchr::memrchr(b'\n', &self.bytes).filter(|_| !self.keeps_lines).map_or(0, |end| end + 1);
        let surplus = if self.bytes.len() > 2 * MAX_KEPT { self.bytes.len() - MAX_KEPT } else { 0 };
        self.bytes.drain(..last_line.max(surplus));
    }
}

pub struct Pty {
    /// First, so that the program is gone before the terminal's closing types an end of file into it.
    tree: Mutex<Option<Tree>>,
    master: Mutex<Box<dyn MasterPty + Send>>,
    input: SyncSender<Input>,
    recent: Arc<Mutex<RecentOutput>>,
}

fn pty_size(size: Size) -> PtySize {
    let [cols, rows, pixel_width, pixel_height] =
        [size.width, size.height, size.width * CELL.width, size.height * CELL.height].map(|n| n as u16);
    PtySize { rows, cols, pixel_width, pixel_height }
}

fn failed(error: impl std::fmt::Display) -> Error {
    Error::new(format!("The terminal failed: {error}."))
        .next("Check that this system allows pseudo-terminals, and start again.")
}

fn builder(command: &str, options: &Options, is_plain: bool) -> CommandBuilder {
    let (shell, flag) = process::SHELL;
    let mut builder = CommandBuilder::new(shell);
    if cfg!(windows) {
        // The builder would escape quotes in a way that cmd.exe does not read, and takes PATH from the registry.
        std::env::vars_os().for_each(|(name, value)| builder.env(name, value));
        builder.env("AFTERIMAGE_COMMAND", command);
        builder.args([flag, "%AFTERIMAGE_COMMAND%"]);
    } else {
        builder.args([flag, command]);
    }
    builder.cwd(&options.cwd);
    // These describe the terminal that the server was started from.
    ["COLUMNS", "LINES", "TMUX", "STY", "TERM_PROGRAM", "NO_COLOR"]
        .into_iter()
        .for_each(|name| builder.env_remove(name));
    builder.env("TERM", "xterm-256color");
    builder.env("COLORTERM", "truecolor");
    if ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().all(|name| crate::config::variable(name).is_none()) {
        builder.env("LANG", if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" });
    }
    if is_plain {
        // A pager would wait for a key that nobody means to press.
        // Windows has no `cat`. Git takes that name for no pager, and most other programs take an empty one so.
        builder.env("PAGER", if cfg!(windows) { "" } else { "cat" });
        builder.env("GIT_PAGER", "cat");
    }
    options.env.iter().for_each(|(name, value)| builder.env(name, value));
    builder
}

impl Pty {
    pub fn spawn(command: &str, options: &Options, size: Size, is_plain: bool) -> Result<(Self, Stream)> {
        let pair = native_pty_system().openpty(pty_size(size)).map_err(failed)?;
        let (mut reader, mut writer) =
            (pair.master.try_clone_reader().map_err(failed)?, pair.master.take_writer().map_err(failed)?);
        let (sender, messages) = sync_channel(CHUNKS);
        let (output, exits) = (sender.clone(), sender.clone());
        let tree = Tree::spawn(builder(command, options, is_plain), &*pair.slave, move |exit| {
            drop(exits.send(Message::Exited(exit)))
        });
        let tree = tree.map_err(failed)?;
        let recent = Arc::new(Mutex::new(RecentOutput::default()));
        let printed = recent.clone();
        // This thread does little else, so that the times that it stamps are the program's own.
        std::thread::spawn(move || {
            let mut chunk = vec![0; 1 << 14];
            while let Ok(length @ 1..) = reader.read(&mut chunk) {
                let at = Moment::now();
                printed.lock().push(&chunk[..length]);
                if output.send(Message::Output(at, chunk[..length].to_vec())).is_err() {
                    return;
                }
            }
            let _ = output.send(Message::EndOfOutput);
        });
        let (input, inputs) = sync_channel::<Input>(CHUNKS);
        std::thread::spawn(move || {
            for (bytes, done) in inputs {
                let written = writer.write_all(&bytes).and_then(|()| writer.flush());
                done.map(|done| done.send(written.is_ok()));
            }
        });
        Ok((
            Self { tree: Mutex::new(Some(tree)), master: Mutex::new(pair.master), input, recent },
            Stream { messages, sender },
        ))
    }

    /// Sends the emulator's answers to queries. A program that asks without ever reading loses some.
    pub fn answerer(&self) -> impl Fn(String) + Send + 'static {
        let input = self.input.clone();
        move |answer| drop(input.try_send((answer.into_bytes(), None)))
    }

    pub async fn write(&self, bytes: Vec<u8>) -> Result<()> {
        let (done, written) = oneshot::channel();
        let _ = self.input.try_send((bytes, Some(done)));
        match tokio::time::timeout(WRITE_LIMIT, written).await {
            Ok(Ok(true)) => Ok(()),
            _ => Err(Error::new("The program does not read its input.")
                .next("Call view_frame to see what it is doing.")
                .after_input()),
        }
    }

    pub fn resize(&self, size: Size) -> Result<()> {
        self.master.lock().resize(pty_size(size)).map_err(failed)
    }

    /// Whether the program reads a line with the echo off, which is how passwords are asked for.
    #[cfg(unix)]
    pub fn hides_input(&self) -> bool {
        use rustix::termios::LocalModes;
        let modes =
            self.master.lock().get_termios().map(|termios| LocalModes::from_bits_retain(termios.local_flags.bits()));
        modes.is_some_and(|modes| modes.contains(LocalModes::ICANON) && !modes.contains(LocalModes::ECHO))
    }

    #[cfg(windows)]
    pub fn hides_input(&self) -> bool {
        false
    }

    /// `None` if the system does not tell.
    #[cfg(unix)]
    pub fn input_state(&self) -> Option<InputState> {
        use rustix::event::{PollFd, PollFlags, Timespec, poll};
        use rustix::fs::{Mode, OFlags, open};
        use rustix::io::{Errno, ioctl_fionread, read};
        use rustix::termios::{LocalModes, tcgetattr};
        // The program's side is opened only for a moment: while it is open, the output has no end.
        let flags = OFlags::RDONLY | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let side = open(self.master.lock().tty_name()?, flags, Mode::empty()).ok()?;
        // Polling makes the kernel deliver the keys that are on their way.
        poll(&mut [PollFd::new(&side, PollFlags::IN)], Some(&Timespec::default())).ok()?;
        let unread = ioctl_fionread(&side).ok()?;
        let is_by_line = tcgetattr(&side).ok()?.local_modes.contains(LocalModes::ICANON);
        // Linux lets one process read at a time, so a read of no bytes fails exactly while another waits in one.
        let is_awaited = is_by_line && read(&side, &mut [0u8; 0]) == Err(Errno::AGAIN);
        Some(InputState { is_by_line, unread, is_awaited })
    }

    #[cfg(windows)]
    pub fn input_state(&self) -> Option<InputState> {
        None
    }

    /// Starts or stops keeping the output, from the start of its present line.
    pub fn keep_output(&self, keeps_lines: bool) {
        let mut recent = self.recent.lock();
        recent.keeps_lines = keeps_lines;
        recent.push(&[]);
    }

    /// Without colours and carriage returns.
    pub fn kept_output(&self) -> String {
        let bytes = self.recent.lock().bytes.clone();
        String::from_utf8_lossy(&strip_ansi_escapes::strip(bytes)).replace('\r', "")
    }

    pub async fn end(&self) {
        let tree = self.tree.lock().take();
        if let Some(tree) = tree {
            tree.end().await;
        }
    }
}
