//! Finds a browser and starts it with a profile of its own, talking over pipes so that no port is open.

use std::io::{self, PipeReader, PipeWriter};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::adapter::Options;
use crate::adapter::web::chrome::{FLAGS, find_browser, own_flags};
use crate::adapter::web::wire::{Connection, Notices};
use crate::config::{BROWSER, BROWSER_ARGS};
use crate::model::text::quote_up_to;
use crate::model::{Error, Result, Size};
use crate::process::{OutputTail, Process};

pub struct Launched {
    pub process: Process,
    pub link: (Connection, Notices),
    pub output_tail: OutputTail,
}

pub fn launch(options: &Options, viewport: Size) -> Result<Launched> {
    let program = find_browser()?;
    spawn(&program, options, viewport).map_err(|error| {
        Error::new(format!("{} could not be started: {error}.", program.display())).next(format!(
            "Check that it runs and that the temporary folder has room, or set {BROWSER} to another browser."
        ))
    })
}

fn spawn(program: &Path, options: &Options, viewport: Size) -> io::Result<Launched> {
    let scratch = crate::process::scratch()?;
    let mut command = Command::new(program);
    let mut profile = std::ffi::OsString::from("--user-data-dir=");
    profile.push(options.web.profile.clone().unwrap_or_else(|| scratch.path().join("profile")));
    command.args(FLAGS).arg(profile).arg(format!("--window-size={},{}", viewport.width, viewport.height));
    command.args(own_flags(options));
    // So that what a killed browser leaves goes with its profile. It puts a socket there, whose path must be short.
    if cfg!(target_os = "linux") && scratch.path().as_os_str().len() < 56 && !program.starts_with("/snap") {
        command.env("TMPDIR", scratch.path());
    }
    let ((their_input, our_output), (our_input, their_output)) = (io::pipe()?, io::pipe()?);
    let (errors, their_errors) = io::pipe()?;
    let _inherited = pass_pipes(&mut command, their_input, their_output)?;
    command.arg("about:blank").stdin(Stdio::null()).stdout(Stdio::null()).stderr(their_errors);
    let process = Process::spawn(command, Some(scratch))?;
    Ok(Launched { process, link: Connection::over_pipes(our_input, our_output), output_tail: OutputTail::of(errors) })
}

/// Returns what must stay open until the browser has started.
#[cfg(unix)]
fn pass_pipes(command: &mut Command, input: PipeReader, output: PipeWriter) -> io::Result<impl Sized + use<>> {
    use command_fds::{CommandFdExt, FdMapping};
    let mappings =
        [(input.into(), 3), (output.into(), 4)].map(|(parent_fd, child_fd)| FdMapping { parent_fd, child_fd });
    command.fd_mappings(mappings.into()).map(|_| ()).map_err(io::Error::other)
}

/// Returns what must stay open until the browser has started.
#[cfg(windows)]
#[expect(unsafe_code, reason = "the standard library cannot make a handle inheritable")]
fn pass_pipes(command: &mut Command, input: PipeReader, output: PipeWriter) -> io::Result<impl Sized + use<>> {
    use std::os::windows::io::AsRawHandle;

    use windows::Win32::Foundation::{HANDLE, HANDLE_FLAG_INHERIT, SetHandleInformation};
    let handles = [input.as_raw_handle(), output.as_raw_handle()];
    for handle in handles {
        // SAFETY: the handle is open, because its pipe end is owned here.
        unsafe { SetHandleInformation(HANDLE(handle), HANDLE_FLAG_INHERIT.0, HANDLE_FLAG_INHERIT) }?;
    }
    command.arg(format!("--remote-debugging-io-pipes={},{}", handles[0] as usize, handles[1] as usize));
    Ok((input, output))
}

/// Why a browser closed its connection at launch, in its own words.
pub async fn explain_exit(output_tail: &OutputTail, options: &Options) -> Error {
    let text = output_tail.complete().await;
    let lines: Vec<&str> = text.lines().filter(|line| !line.contains("dbus")).collect();
    let words = lines[lines.len().saturating_sub(5)..].join(" ");
    let remedy = match words.to_lowercase() {
        words if words.contains("display") || words.contains("x server") => {
            "There is no display to open a window on. Leave `headless` out, or give the server DISPLAY.".to_owned()
        }
        words if words.contains("sandbox") || words.contains("namespace") => {
            format!("The browser's sandbox cannot run here, as in many containers. Set {BROWSER_ARGS}=--no-sandbox.")
        }
        words if words.contains("shared librar") => "Install the library that it names.".to_owned(),
        _ if options.web.profile.is_some() => {
            "A profile serves one browser at a time. Stop the one that has it.".to_owned()
        }
        _ => format!("Check that the browser runs by itself, or set {BROWSER} to another."),
    };
    let said = if words.is_empty() {
        "It printed nothing.".to_owned()
    } else {
        format!("It said: {}", quote_up_to(&words, 900))
    };
    Error::new(format!("The browser exited while starting. {said}")).next(remedy)
}
