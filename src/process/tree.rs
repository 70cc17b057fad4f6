//! A program in a pseudo-terminal, with all that it starts.

use std::io;
use std::sync::mpsc;
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, SlavePty};

use super::platform::{self, Watchdog};
use crate::model::{Exit, Moment, ms};

/// The time that a program gets to tidy up, such as an editor its swap file.
const GRACE: Duration = ms(300);

/// Dropping it ends them all.
pub struct Tree {
    watchdog: Option<Watchdog>,
    /// Closes when the program has exited.
    running: mpsc::Receiver<()>,
    /// Closing it lets the program be reaped. Until then its id cannot pass to a stranger.
    _hold: mpsc::Sender<()>,
    pid: u32,
}

impl Tree {
    pub fn spawn(
        mut command: CommandBuilder,
        terminal: &dyn SlavePty,
        on_exit: impl FnOnce(Exit) + Send + 'static,
    ) -> io::Result<Self> {
        let brand = super::new_brand();
        command.env(super::BRAND, &brand);
        let began = Moment::now();
        let mut child = terminal.spawn_command(command).map_err(io::Error::other)?;
        let pid = child.process_id().ok_or_else(|| io::Error::other("the program has no id"))?;
        let watchdog = Watchdog::new(&*child, None, Some(&brand)).inspect_err(|_| _ = child.kill())?;
        let ((alive, running), (hold, held)) = (mpsc::channel(), mpsc::channel());
        std::thread::spawn(move || {
            let (code, signal) = await_exit(&mut *child, pid);
            drop(alive);
            on_exit(Exit { code, signal, duration: Moment::now() - began });
            let _ = held.recv();
            let _ = child.wait();
        });
        Ok(Self { watchdog: Some(watchdog), running, _hold: hold, pid })
    }

    /// Hangs up as a closed terminal window does, and kills what is left after a moment.
    pub async fn end(mut self) {
        let ending = move || {
            if platform::hang_up(self.pid) {
                let _ = self.running.recv_timeout(GRACE);
            }
            self.watchdog = None;
            drop(self);
        };
        let _ = tokio::task::spawn_blocking(ending).await;
    }
}

/// The exit code or the signal's name. The child is left unreaped.
#[cfg(unix)]
fn await_exit(_: &mut dyn Child, pid: u32) -> (Option<i32>, Option<String>) {
    use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, waitid};
    const NAMES: [(Signal, &str); 10] = [
        (Signal::HUP, "SIGHUP"),
        (Signal::INT, "SIGINT"),
        (Signal::QUIT, "SIGQUIT"),
        (Signal::ILL, "SIGILL"),
        (Signal::ABORT, "SIGABRT"),
        (Signal::BUS, "SIGBUS"),
        (Signal::KILL, "SIGKILL"),
        (Signal::SEGV, "SIGSEGV"),
        (Signal::PIPE, "SIGPIPE"),
        (Signal::TERM, "SIGTERM"),
    ];
    let wait = |pid: Pid| {
        rustix::io::retry_on_intr(|| waitid(WaitId::Pid(pid), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT))
    };
    let Some(Ok(Some(status))) = Pid::from_raw(pid as i32).map(wait) else { return (None, None) };
    let name = |number: i32| {
        NAMES
            .iter()
            .find(|(signal, _)| signal.as_raw() == number)
            .map_or_else(|| number.to_string(), |&(_, name)| name.into())
    };
    (status.exit_status(), status.terminating_signal().map(name))
}

#[cfg(windows)]
fn await_exit(child: &mut dyn Child, _: u32) -> (Option<i32>, Option<String>) {
    (child.wait().ok().map(|status| status.exit_code() as i32), None)
}
