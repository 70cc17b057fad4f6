//! Finds a browser and starts it with a profile of its own, talking over pipes so that no port is open.

use std::io::{self, PipeReader, PipeWriter};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::adapter::Options;
use crate::adapter::web::wire::{Connection, Notices};
use crate::config::{self, BROWSER, BROWSER_ARGS};
use crate::model::text::quote_up_to;
use crate::model::{Error, Result, Size};
use crate::process::{OutputTail, Process};

const FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    // No prompts, and no traffic of the browser's own.
    "--no-first-run",
    "--no-default-browser-check",
    "--password-store=basic",
    "--use-mock-keychain",
    "--disable-search-engine-choice-screen",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-features=Translate,MediaRouter,OptimizationHints,AutofillServerCommunication,NetworkTimeServiceQuerying",
    "--mute-audio",
    "--hide-crash-restore-bubble",
    // A dev server's self-signed certificate.
    "--allow-insecure-localhost",
    // Keep painting, whatever is in front.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-hang-monitor",
    // A page that comes back from this cache would not announce its text again.
    "--disable-back-forward-cache",
    // The same content gives the same pixels, one for each CSS pixel, on any monitor and in any layer.
    "--force-device-scale-factor=1",
    "--force-color-profile=srgb",
    "--disable-lcd-text",
    // Containers give /dev/shm too little room for large viewports.
    "--disable-dev-shm-usage",
];

pub struct Launched {
    pub process: Process,
    pub link: (Connection, Notices),
    pub output_tail: OutputTail,
}

pub fn find_browser() -> Result<PathBuf> {
    if let Some(named) = config::variable(BROWSER) {
        return which::which(&named).map_err(|_| {
            Error::new(format!("{BROWSER} is {}, which is not a program.", Path::new(&named).display()))
                .next(format!("Set {BROWSER} to the path of Chrome, Chromium or Edge, or unset it."))
        });
    }
    let names = ["google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "microsoft-edge", "chrome"];
    let on_path = || names.into_iter().find_map(|name| which::which(name).ok());
    usual_places().into_iter().find(|path| path.is_file()).or_else(on_path).ok_or_else(|| {
        let install = match std::env::consts::OS {
            "macos" => "brew install --cask google-chrome",
            "windows" => "winget install Google.Chrome",
            _ => "sudo apt-get install chromium",
        };
        Error::new("No Chrome, Chromium or Edge was found.")
            .next(format!("Install one (`{install}`), or set {BROWSER} to its path."))
    })
}

/// Hosts with a window of their own start servers with hardly any PATH.
fn usual_places() -> Vec<PathBuf> {
    let under = |roots: Vec<PathBuf>, programs: &[&str]| {
        programs.iter().flat_map(|program| roots.iter().map(move |root| root.join(program))).collect()
    };
    match std::env::consts::OS {
        "macos" => under(
            [Some("/".into()), dirs::home_dir()].into_iter().flatten().collect(),
            &[
                "Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
                "Applications/Chromium.app/Contents/MacOS/Chromium",
                "Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
            ],
        ),
        "windows" => under(
            ["LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"]
                .into_iter()
                .filter_map(config::variable)
                .map(PathBuf::from)
                .collect(),
            &[
                r"Google\Chrome\Application\chrome.exe",
                r"Chromium\Application\chrome.exe",
                r"Microsoft\Edge\Application\msedge.exe",
            ],
        ),
        _ => under(
            vec!["/".into()],
            &["opt/google/chrome/chrome", "usr/bin/chromium", "opt/microsoft/msedge/msedge", "snap/bin/chromium"],
        ),
    }
}

pub fn launch(options: &Options, viewport: Size) -> Result<Launched> {
    let program = find_browser()?;
    spawn(&program, options, viewport).map_err(|error| {
        Error::new(format!("{} could not be started: {error}.", program.display())).next(format!(
            "Check that it runs and that the temporary folder has room, or set {BROWSER} to another browser."
        ))
    })
}

/// Those that depend on the call and on the machine.
pub fn own_flags(options: &Options) -> Vec<String> {
    let given = config::variable(BROWSER_ARGS).unwrap_or_default();
    let flags = [
        (options.headless, "--headless"),
        (is_root(), "--no-sandbox"),
        (options.web.grants_media(), "--use-fake-device-for-media-stream"),
    ]
    .into_iter()
    .filter_map(|(is_on, flag)| is_on.then_some(flag));
    flags.chain(given.to_string_lossy().split_whitespace()).map(str::to_owned).collect()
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

#[cfg(unix)]
fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

#[cfg(windows)]
fn is_root() -> bool {
    false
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
