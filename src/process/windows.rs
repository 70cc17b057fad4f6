//! Ending a process tree on Windows.

use std::io;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};

use win32job::{ExtendedLimitInfo, Job};

pub const SHELL: (&str, &str) = ("cmd.exe", "/C");

pub fn isolate(_command: &mut Command) {}

pub fn shell(command: &str) -> Command {
    let mut shell = Command::new(SHELL.0);
    // With /S, cmd.exe takes off the outer quotes and leaves the rest alone.
    shell.args(["/S", SHELL.1]).raw_arg(format!("\"{command}\""));
    shell
}

/// A path cannot hold a quote.
pub fn quoted(word: &str) -> String {
    format!("\"{word}\"")
}

pub fn hang_up(_leader: u32) -> bool {
    false
}

pub fn ask_to_end(_leader: u32) -> bool {
    false
}

pub fn status(child: &mut Child) -> Option<ExitStatus> {
    child.try_wait().ok()?
}

/// The system ends a job's processes when its last handle closes, however the server ends.
pub struct Watchdog {
    job: Job,
}

impl Watchdog {
    pub fn includes(&self, _leader: u32, pid: u32) -> bool {
        self.job.query_process_id_list().is_ok_and(|all| all.contains(&(pid as usize)))
    }

    pub fn new(leader: &dyn portable_pty::Child, _scratch: Option<&Path>, _brand: Option<&str>) -> io::Result<Self> {
        let handle = leader.as_raw_handle().ok_or_else(|| io::Error::other("the program has no handle"))?;
        let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
        job.assign_process(handle as isize)?;
        Ok(Self { job })
    }
}
