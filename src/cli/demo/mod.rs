//! `afterimage demo`: the same action, as a screenshot sees it and as the recorder does. Nothing is canned.

pub mod app;
mod exhibit;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use self::exhibit::Exhibit;
use crate::adapter::{Options, Registry};
use crate::config::Config;
use crate::model::{Button, Error, Result, Size, VerifyOptions, ms};
use crate::session::{ActOptions, Buffers, Intent, Locator, Start};
use crate::store::files;
use crate::verify::Role;
use crate::{output, process, session};

/// About as long as an agent takes between two calls.
const THINKING: Duration = ms(3000);

pub async fn run(project: Option<PathBuf>) -> Result<ExitCode> {
    let config = Config::new(project)?;
    // The command is our own, so the ban on commands in tool calls is not about it.
    let buffers = Buffers::new(config, Registry::new(true));
    let failed = |error: std::io::Error| Error::new(format!("The demo could not be set up: {error}."));

    println!("A terminal program saves an order. We press Enter, then think for 3 s, as an agent would.\n");
    let program = format!("tui:{} demo-app", process::shell_word(&std::env::current_exe().map_err(failed)?));
    let press = Intent::Press { keys: "Enter".into(), into: None };
    let mut pictures = vec![("terminal.png", show(&buffers, program, app::SIZE, press).await?)];

    let survey = buffers.survey().await;
    match survey.adapters.iter().find(|adapter| adapter.name == "chromium").map(|adapter| &adapter.readiness) {
        Some(Ok(_)) => {
            println!("Now the same in a browser: we click Save, and think for 3 s.\n");
            let page = tempfile::Builder::new().suffix(".html").tempfile().map_err(failed)?;
            std::fs::write(&page, include_str!("page.html")).map_err(failed)?;
            let click = Intent::Click {
                locator: Locator::Element("Save".into()),
                button: Button::Left,
                count: 1,
                hold: Duration::ZERO,
            };
            match show(&buffers, page.path().to_string_lossy().into(), Size::new(480, 300), click).await {
                Ok(picture) => pictures.push(("page.png", picture)),
                Err(error) => println!("The browser's part failed. {error}\n"),
            }
        }
        _ => println!("With Chrome, Chromium or Edge installed, the demo does the same with a web page.\n"),
    }

    let folder = files::save_demo(&buffers.store, pictures.iter().map(|(name, bytes)| (*name, &bytes[..])))?;
    pictures.iter().for_each(|(name, _)| println!("Saved {}", folder.join(name).display()));
    Ok(ExitCode::SUCCESS)
}

/// Records one action, prints what came of it, and returns the two screens side by side as a PNG.
async fn show(buffers: &Buffers, target: String, viewport: Size, intent: Intent) -> Result<Vec<u8>> {
    let options = Options { viewport: Some(viewport), ..Options::default() };
    session::start::record(
        buffers,
        session::start::plan(
            buffers,
            Start { target: Some(target), options, headless: Some(true), ..Start::default() },
        )?,
    )
    .await?;
    let exhibit = watch(buffers, intent).await;
    session::stop::stop(buffers, None, false).await?;
    exhibit?.picture()
}

async fn watch(buffers: &Buffers, intent: Intent) -> Result<Exhibit> {
    session::act::act(buffers, &*buffers.get(None)?, intent, ActOptions::default()).await?;
    tokio::time::sleep(THINKING).await;
    let screenshot = session::view::view(buffers, None, None, None, None).await?;
    let answer = session::verify::verify(buffers, None, None, VerifyOptions::default()).await?;
    let passing = answer.entries.iter().filter(|entry| matches!(entry.role, Role::Passing(_)) && entry.frame.is_some());
    let state = passing.max_by_key(|entry| entry.during.length()).ok_or_else(|| {
        Error::new(format!("The demo caught nothing:\n{}", output::timeline(&answer)))
            .next("Run it again on a less busy machine.")
    })?;
    let caught = session::view::view(buffers, None, state.frame, None, None).await?;
    let exhibit = Exhibit { screenshot, caught };
    println!("{}What the agent is told:\n{}\n", exhibit.text(), output::timeline(&answer));
    Ok(exhibit)
}
