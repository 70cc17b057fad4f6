//! Ending a process tree on Linux and macOS.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, getpgid, kill_process_group, waitid};

pub const SHELL: (&str, &str) = ("/bin/sh", "-c");

/// Waits for its input to close, which happens however the server ends, SIGKILL included. A program with a brand may
/// have jobs outside its group: those in its session are found anywhere, and daemons by their environment on Linux.
const WATCHDOG: &str = r#"trap '' HUP INT TERM
read -r _
kill -s KILL -- "-$1"
[ -z "$3" ] || {
  pkill -KILL -s "$1"
  for file in $(grep -lszxF "$3" /proc/[0-9]*/environ); do file=${file#/proc/}; kill -s KILL "${file%/*}"; done
}
[ -z "$2" ] || rm -rf -- "$2" || { sleep 1; rm -rf -- "$2"; }"#;

pub fn isolate(command: &mut Command) {
    command.process_group(0);
}

pub use crate::model::text::sh_word as quoted;

pub fn shell(command: &str) -> Command {
    let mut shell = Command::new(SHELL.0);
    shell.args([SHELL.1, command]);
    shell
}

/// Returns whether there is a point in waiting for the group to end by itself.
pub fn hang_up(leader: u32) -> bool {
    Pid::from_raw(leader as i32).is_some_and(|group| kill_process_group(group, Signal::HUP).is_ok())
}

/// The same, for a program that has no terminal.
pub fn ask_to_end(leader: u32) -> bool {
    Pid::from_raw(leader as i32).is_some_and(|group| kill_process_group(group, Signal::TERM).is_ok())
}

/// The child is left unreaped, so that the number of its group cannot pass to a stranger.
pub fn status(child: &mut Child) -> Option<ExitStatus> {
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT | WaitIdOptions::NOHANG;
    let status = waitid(WaitId::Pid(Pid::from_child(child)), options).ok()??;
    status.exit_status().map(|code| code << 8).or(status.terminating_signal()).map(ExitStatus::from_raw)
}

/// Ends a process group when dropped, or when the server dies.
pub struct Watchdog(Child);

impl Watchdog {
    pub fn includes(&self, leader: u32, pid: u32) -> bool {
        let group = Pid::from_raw(pid as i32).and_then(|pid| getpgid(Some(pid)).ok());
        group.is_some() && group == Pid::from_raw(leader as i32)
    }

    pub fn new(leader: &dyn portable_pty::Child, scratch: Option<&Path>, brand: Option<&str>) -> io::Result<Self> {
        let group = leader.process_id().ok_or_else(|| io::Error::other("the program has no id"))?;
        Command::new(SHELL.0)
            .args([SHELL.1, WATCHDOG, "afterimage-watchdog", &group.to_string()])
            .arg(scratch.unwrap_or(Path::new("")))
            .arg(brand.map(|brand| format!("{}={brand}", super::BRAND)).unwrap_or_default())
            .env_clear()
            .env("PATH", "/usr/bin:/bin:/run/current-system/sw/bin")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .map(Self)
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.0.wait();
    }
}
