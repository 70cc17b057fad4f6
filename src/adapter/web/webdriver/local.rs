//! A driver on this machine: finding it, starting it, and ending it with its browser.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::process::Command;

use crate::adapter::web::wire::Endpoint;
use crate::adapter::{BrowserKind, Options};
use crate::model::text::{quote, quote_block};
use crate::model::{Error, Result, ms, resolve};
use crate::process::{self, Launched};

pub const KINDS: [BrowserKind; 4] =
    [BrowserKind::Firefox, BrowserKind::Webkit, BrowserKind::Chromium, BrowserKind::Safari];

/// What is to be driven.
#[derive(Clone, PartialEq, Eq)]
pub enum Engine {
    Browser(BrowserKind),
    /// A Tauri app's program. Its webview is driven directly, which is all that tauri-driver would do.
    Tauri(PathBuf),
    /// Whatever a remote endpoint offers.
    Any,
}

impl Engine {
    pub fn tauri(program: &str, options: &Options) -> Result<Self> {
        if cfg!(target_os = "macos") {
            return Err(Error::new("macOS has no driver for a Tauri app's webview.").next(
                "Record its window: pass window:<its title> as `target`, and the command that starts it as `launch`.",
            ));
        }
        if options.launch.is_some() || options.web.browser.is_some() {
            return Err(Error::new("A Tauri app is started by its driver, in its own webview.")
                .next("Leave `launch` and `browser` out. If it needs a dev server, start a buffer on that first."));
        }
        if options.web.webdriver_url.is_some() {
            return Ok(Self::Tauri(program.into()));
        }
        which::which(resolve(program, &options.cwd)).or_else(|_| which::which(program)).map(Self::Tauri).map_err(|_| {
            Error::new(format!("There is no program {}.", quote(program)))
                .next("Build it with `cargo tauri build --debug --no-bundle`, and pass its path, such as tauri:src-tauri/target/debug/app.")
        })
    }

    pub fn driver(&self) -> Result<PathBuf> {
        let (name, remedy) = match self {
            Self::Browser(BrowserKind::Firefox) | Self::Any => (
                "geckodriver",
                "Install Firefox, and the driver with `brew install geckodriver` or `cargo install geckodriver`.",
            ),
            Self::Browser(BrowserKind::Chromium) => {
                ("chromedriver", "Install the one of the browser's version, as with `apt install chromium-driver`.")
            }
            Self::Browser(BrowserKind::Safari) => {
                ("safaridriver", "It comes with macOS. Elsewhere, pass `browser`: \"webkit\".")
            }
            Self::Tauri(_) if cfg!(windows) => {
                ("msedgedriver", "Download the one of WebView2's version from Microsoft, and put it on PATH.")
            }
            Self::Browser(BrowserKind::Webkit) | Self::Tauri(_) => (
                "WebKitWebDriver",
                "On Linux, run `apt install webkit2gtk-driver xvfb`. On a Mac, pass `browser`: \"safari\".",
            ),
        };
        process::find_program(name).ok_or_else(|| Error::new(format!("{name} was not found.")).next(remedy))
    }
}

/// The fields end in this order.
pub struct Local {
    process: Launched,
    _display: Option<Box<dyn Send + Sync>>,
}

impl Local {
    pub async fn start(engine: &Engine, options: &Options) -> Result<(Self, Endpoint)> {
        let (program, engine, options) = (engine.driver()?, engine.clone(), options.clone());
        let name = program.display().to_string();
        let spawned = tokio::task::spawn_blocking(move || spawn(program, &engine, &options)).await;
        let (local, port) = spawned.unwrap_or_else(|error| Err(error.into())).map_err(|error| {
            Error::new(format!("{name} could not be started: {error}."))
                .next("Check that it runs, and that the temporary folder has room.")
        })?;
        while tokio::net::TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await.is_err() {
            if let Some(status) = local.process.status() {
                local.process.output_tail().await;
                return Err(local
                    .explain(Error::new(format!("{name} ended ({status}).")).next("Check that it runs by itself.")));
            }
            tokio::time::sleep(ms(15)).await;
        }
        let endpoint = Endpoint::parse(&format!("127.0.0.1:{port}"), &["http"]);
        endpoint.map(|endpoint| (local, endpoint)).ok_or_else(|| Error::new("The driver has no address."))
    }

    /// Adds what the driver and its browser printed.
    pub fn explain(&self, error: Error) -> Error {
        let words = self.process.output_so_far();
        let lines: Vec<&str> = words.lines().collect();
        let end = quote_block(&lines[lines.len().saturating_sub(5)..].join("\n"));
        if end.is_empty() { error } else { error.with_detail(&format!("The end of its output:\n{end}")) }
    }
}

fn spawn(program: PathBuf, engine: &Engine, options: &Options) -> io::Result<(Local, u16)> {
    let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
    let scratch = crate::process::scratch()?;
    let (is_snap, mut command) = (program.starts_with("/snap"), Command::new(program));
    match engine {
        Engine::Browser(BrowserKind::Safari) => command.args(["--port", &port.to_string()]),
        // Its second port is 9222 otherwise, which is Chrome's.
        Engine::Browser(BrowserKind::Firefox) => command.arg(format!("--port={port}")).arg("--websocket-port=0"),
        _ => command.arg(format!("--port={port}")),
    };
    // So that the profile of a browser that is killed goes too. A snap cannot see the folder, and sockets need a short path.
    if cfg!(unix) && !is_snap && scratch.path().as_os_str().len() < 56 {
        command.env("TMPDIR", scratch.path());
    }
    let is_gtk = matches!(engine, Engine::Browser(BrowserKind::Webkit) | Engine::Tauri(_));
    if matches!(engine, Engine::Tauri(_)) {
        command
            .envs(["TAURI_AUTOMATION", "TAURI_WEBVIEW_AUTOMATION"].map(|name| (name, "true")))
            .current_dir(&options.cwd);
        command.envs(options.env.iter().cloned());
    }
    if let Some(scheme) = options.web.color_scheme.filter(|_| is_gtk) {
        command.env("GTK_THEME", if scheme == crate::adapter::ColorScheme::Dark { "Adwaita:dark" } else { "Adwaita" });
    }
    let display = if is_gtk && options.headless { hide(&mut command)? } else { None };
    Ok((Local { process: Launched::spawn(command, Some(scratch))?, _display: display }, port))
}

/// WebKit cannot run without a window, so it gets a display that nobody sees. Without Xvfb it shows on the user's.
#[cfg(all(unix, not(target_os = "macos")))]
fn hide(command: &mut Command) -> io::Result<Option<Box<dyn Send + Sync>>> {
    if which::which("Xvfb").is_err() {
        return Ok(None);
    }
    let xvfb = process::xvfb::Xvfb::start()?;
    command.env("DISPLAY", format!(":{}", xvfb.number)).env("XAUTHORITY", &xvfb.authority);
    command.env("GDK_BACKEND", "x11").env("NO_AT_BRIDGE", "1").env_remove("WAYLAND_DISPLAY");
    Ok(Some(Box::new(xvfb)))
}

#[cfg(any(windows, target_os = "macos"))]
fn hide(_: &mut Command) -> io::Result<Option<Box<dyn Send + Sync>>> {
    Ok(None)
}
