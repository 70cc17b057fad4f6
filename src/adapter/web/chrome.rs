//! Finds Chrome, Chromium or Edge, and has the flags that it is started with.

use std::path::{Path, PathBuf};

use crate::adapter::Options;
use crate::config;
use crate::config::{BROWSER, BROWSER_ARGS};
use crate::model::{Error, Result};

pub const FLAGS: &[&str] = &[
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
    // With the last of these, a browser that is killed leaves a copy of itself on a Mac's disk.
    "--disable-features=Translate,MediaRouter,OptimizationHints,AutofillServerCommunication,NetworkTimeServiceQuerying,\
     MacAppCodeSignClone",
    // Started by an administrator on Windows, it would start itself again, without our pipes.
    "--do-not-de-elevate",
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

#[cfg(unix)]
pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

#[cfg(windows)]
pub fn is_root() -> bool {
    false
}
