//! Ending a process tree on Linux and macOS.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, getpgid, getsid, kill_process, kill_process_group, waitid};

pub const SHELL: (&str, &str) = ("/bin/sh", "-c");

/// Waits for its input to close, which happens however the server ends, SIGKILL included. A program with a brand may
/// have jobs outside its group: those are found by their session where `pkill` can, and by their environment.
const WATCHDOG: &str = r#"trap '' HUP INT TERM
read -r _
kill -s KILL -- "-$1"
[ -z "$3" ] || {
  pkill -KILL -s "$1"
  for pid in $(branded "$3"); do kill -s KILL "$pid"; done
}
[ -z "$2" ] || rm -rf -- "$2" || { sleep 1; rm -rf -- "$2"; }"#;

/// Shell functions that print the processes whose environment has `$1`.
const BRANDED_BY_PROC: &str = r#"branded() {
  for file in $(grep -lszxF "$1" /proc/[0-9]*/environ); do file=${file#/proc/}; echo "${file%/*}"; done
}"#;
/// The watchdog and its awk have the brand as an argument, and must not end themselves.
const BRANDED_BY_PS: &str = r#"branded() {
  ps axeww -o pid= -o command= | awk -v brand="$1" '!/afterimage-watchdog/ && index($0 " ", " " brand " ") { print $1 }'
}"#;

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
pub struct Watchdog {
    shell: Child,
    /// The leader of a program that may have jobs outside its group.
    session: Option<Pid>,
}

impl Watchdog {
    pub fn includes(&self, leader: u32, pid: u32) -> bool {
        let group = Pid::from_raw(pid as i32).and_then(|pid| getpgid(Some(pid)).ok());
        group.is_some() && group == Pid::from_raw(leader as i32)
    }

    pub fn new(leader: &dyn portable_pty::Child, scratch: Option<&Path>, brand: Option<&str>) -> io::Result<Self> {
        let group = leader.process_id().ok_or_else(|| io::Error::other("the program has no id"))?;
        let branded = if cfg!(target_os = "linux") { BRANDED_BY_PROC } else { BRANDED_BY_PS };
        Command::new(SHELL.0)
            .args([SHELL.1, &format!("{branded}\n{WATCHDOG}"), "afterimage-watchdog", &group.to_string()])
            .arg(scratch.unwrap_or(Path::new("")))
            .arg(brand.map(|brand| format!("{}={brand}", super::BRAND)).unwrap_or_default())
            .env_clear()
            .env("PATH", "/usr/bin:/bin:/run/current-system/sw/bin")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .map(|shell| Self { shell, session: brand.and(Pid::from_raw(group as i32)) })
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.shell.wait();
        // On macOS `pkill` has no `-s`, and `ps` may hide the environment of the system's own programs.
        for pid in self.session.filter(|_| cfg!(target_os = "macos")).map(members_of).unwrap_or_default() {
            let _ = kill_process(pid, Signal::KILL);
        }
    }
}

/// The user's processes in the session that `leader` began. Not for Linux, where `getsid` may give 0.
fn members_of(leader: Pid) -> Vec<Pid> {
    let listing = Command::new("/bin/ps").args(["-x", "-o", "pid="]).stdin(Stdio::null()).output();
    let listing = listing.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
    let all = listing.split_whitespace().filter_map(|pid| Pid::from_raw(pid.parse().ok()?));
    all.filter(|&pid| getsid(Some(pid)) == Ok(leader)).collect()
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::io::Read;

    use super::*;

    #[test]
    fn a_program_is_found_by_its_whole_brand_with_and_without_proc() {
        let brand = super::super::new_brand();
        let start = |brand: &str| {
            let mut command = Command::new(SHELL.0);
            command.args([SHELL.1, "echo; read -r _"]).env("MARK", brand);
            let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
            child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
            child
        };
        let (mut ours, mut other) = (start(&brand), start(&format!("{brand}0")));
        for function in [BRANDED_BY_PS, BRANDED_BY_PROC] {
            let arguments =
                [SHELL.1, &format!("{function}\nbranded \"$1\""), "afterimage-watchdog", &format!("MARK={brand}")];
            let found = Command::new(SHELL.0).args(arguments).output().unwrap().stdout;
            assert_eq!(String::from_utf8(found).unwrap().trim(), ours.id().to_string());
        }
        ours.wait().and(other.wait()).unwrap();
    }
}
