//! Ending a process tree on Windows.

use std::io;
use std::os::windows::io::{AsRawHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};

use win32job::{ExtendedLimitInfo, Job};
use windows::Win32::System::Threading::CREATE_SUSPENDED;

pub const SHELL: (&str, &str) = ("cmd.exe", "/C");

/// It starts suspended, so that it can start nothing before it has joined its job.
pub fn isolate(command: &mut Command) {
    command.creation_flags(CREATE_SUSPENDED.0);
}

/// Lets a child run, once it has its watchdog.
#[expect(unsafe_code, reason = "the standard library cannot resume a child, and keeps its thread's handle to itself")]
pub fn release(child: &Child) -> io::Result<()> {
    #[link(name = "ntdll")]
    unsafe extern "system" {
        fn NtResumeProcess(process: RawHandle) -> i32;
    }
    // SAFETY: the handle is open for as long as the child is borrowed.
    match unsafe { NtResumeProcess(child.as_raw_handle()) } {
        0.. => Ok(()),
        status => Err(io::Error::other(format!("it could not be resumed (status {status:#x})"))),
    }
}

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
