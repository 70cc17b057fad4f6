//! The tools that start, stop and list buffers.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::app::App;
use super::tool::{Effect, Tool};
use crate::adapter::{BrowserKind, BrowserOptions, ColorScheme, Options, Permission};
use crate::model::{Error, Result, ms};
use crate::output;
use crate::output::{Reply, meta};
use crate::session::{self, Opening, Start};
use crate::testing::sequence;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("list_targets", Effect::None, list_targets),
        Tool::new("start_buffer", Effect::Input, start_buffer),
        Tool::new("stop_buffer", Effect::Input, stop_buffer),
    ]
}

/// Lists what can be recorded, how to fix what cannot, and the running buffers.
#[derive(Deserialize, JsonSchema)]
struct ListArgs {}

async fn list_targets(App { buffers, .. }: App, _: ListArgs) -> Result<Reply> {
    let survey = buffers.survey().await;
    let adapters =
        survey.adapters.iter().map(|adapter| json!({ "adapter": adapter.name, "ready": adapter.readiness.is_ok() }));
    let buffers = survey.buffers.iter().map(|buffer| meta::buffer(buffer, Value::Null));
    Ok(Reply::new(
        output::survey(&survey),
        json!({ "adapters": adapters.collect::<Value>(), "buffers": buffers.collect::<Value>() }),
    ))
}

/// Starts recording a UI and returns its first frame. Call it before acting: only what is recorded can be verified.
#[derive(Deserialize, JsonSchema)]
struct StartArgs {
    /// A URL, localhost:3000, an .html file, cdp:9222 (a running Chrome or Electron), tauri:<program>, android[:serial], ios[:udid], window:<title, app name or id>, screen, an .exe or .app, tui:<command> (full-screen program), cli:<command> (prints and ends), a video, GIF, Playwright trace or kept buffer, or
    /// custom:<command> (prints an image, or writes one to {out}). Default: afterimage-target in CLAUDE.md.
    target: Option<String>,
    /// The buffer's name. Default: b1, b2, ...
    name: Option<String>,
    /// Default: auto. list_targets names them.
    adapter: Option<String>,
    /// The command that starts the dev server or app, unless the target is up. It ends with its last buffer.
    launch: Option<String>,
    /// Which of the app's windows, by title or id; for cdp:, which tab, by title or URL.
    window: Option<String>,
    /// The command's folder. Default: the project's.
    cwd: Option<String>,
    /// KEY=value pairs for the command.
    env: Option<Vec<String>>,
    /// Default: 1280x720; for a terminal, columns x rows, 100x30.
    viewport: Option<String>,
    /// False shows the browser's window. Default: true.
    headless: Option<bool>,
    /// Default: chromium.
    browser: Option<BrowserKind>,
    /// A folder that keeps the browser's logins between runs.
    profile: Option<String>,
    /// Touch, a phone's user agent, and 390x844.
    mobile: Option<bool>,
    color_scheme: Option<ColorScheme>,
    /// To grant: geolocation, notifications, camera, microphone, clipboard-read, clipboard-write.
    permissions: Option<Vec<String>>,
    /// A remote driver, such as Selenium Grid.
    webdriver_url: Option<String>,
    /// Time between screenshots where there is no stream. Default: 150, less after actions and changes.
    #[schemars(range(min = 10, max = 60_000))]
    interval_ms: Option<u64>,
    /// How long frames are kept. Default: 120000.
    #[schemars(range(min = 100, max = 3_600_000))]
    retention_ms: Option<u64>,
    /// Record text as it comes and goes. Default: true; on Android (toasts) false, as it locks other tools out.
    text_history: Option<bool>,
    /// Limit for starting. Default: 30000; 180000 for a dev server. A slow start answers `starting`: call again.
    #[schemars(range(min = 100, max = 1_800_000))]
    timeout_ms: Option<u64>,
}

fn variable(pair: &str) -> Result<(String, String)> {
    let parts = pair.split_once('=').filter(|(name, _)| !name.is_empty() && !pair.contains('\0'));
    // The entry is not quoted, since it may be a secret.
    parts
        .map(|(name, value)| (name.into(), value.into()))
        .ok_or_else(|| Error::new("An entry of `env` is not a variable.").next("Write each as KEY=value."))
}

async fn start_buffer(App { buffers, .. }: App, args: StartArgs) -> Result<Reply> {
    let defaults = Options::default();
    let options = Options {
        viewport: args.viewport.map(|size| size.parse()).transpose()?,
        interval: args.interval_ms.map_or(defaults.interval, ms),
        is_interval_fixed: args.interval_ms.is_some(),
        launch: args.launch,
        window: args.window,
        cwd: args.cwd.unwrap_or_default().into(),
        env: args.env.iter().flatten().map(|pair| variable(pair)).collect::<Result<_>>()?,
        text_history: args.text_history,
        timeout: args.timeout_ms.map_or(defaults.timeout, ms),
        web: BrowserOptions {
            browser: args.browser,
            profile: args.profile.filter(|folder| !folder.trim().is_empty()).map(Into::into),
            is_mobile: args.mobile.unwrap_or(false),
            color_scheme: args.color_scheme,
            permissions: args
                .permissions
                .iter()
                .flatten()
                .map(|name| name.parse::<Permission>())
                .collect::<Result<_>>()?,
            webdriver_url: args.webdriver_url,
        },
        ..defaults
    };
    let start = Start {
        target: args.target,
        name: args.name,
        adapter: args.adapter,
        headless: args.headless,
        is_users_own: false,
        options,
        retention: args.retention_ms.map(ms),
        launch_limit: args.timeout_ms.map(ms),
    };
    let (started, captured) = match sequence::start(&buffers, start).await? {
        (Opening::Started(started), captured) => (started, captured),
        (Opening::Starting(buffer, waited, news), _) => {
            return Ok(Reply::new(output::starting(&buffer, waited, news), meta::buffer(&buffer, Value::Null)));
        }
    };
    let data = json!({ "frame": started.first.picture.frame.to_string(), "events": meta::events(&started.events, started.at) });
    let data = meta::joined(data, started.story.as_deref().map(output::story_data).unwrap_or_default());
    let reply = Reply::new(output::started(&started, &captured), meta::buffer(&started.buffer, data))
        .with_image(&started.first.picture);
    Ok(match started.story.as_ref().and_then(|story| story.sheet.as_ref()) {
        Some((sheet, count)) => reply.with_labelled(format!("The last screens of m1 to m{count}, numbered"), sheet),
        None => reply,
    })
}

/// Stops recording and ends what start_buffer started. The spans of checks that have not passed are saved.
#[derive(Deserialize, JsonSchema)]
struct StopArgs {
    /// If several are running.
    buffer: Option<String>,
    /// Save all frames. Default: false.
    keep: Option<bool>,
}

async fn stop_buffer(App { buffers, .. }: App, args: StopArgs) -> Result<Reply> {
    let stopped = session::stop::stop(&buffers, args.buffer.as_deref(), args.keep.unwrap_or(false)).await?;
    let kept = stopped.kept.iter().flatten().map(|(folder, _)| folder.to_string_lossy()).next();
    Ok(Reply::new(output::stopped(&stopped), meta::buffer(&stopped.buffer, json!({ "kept": kept }))))
}
