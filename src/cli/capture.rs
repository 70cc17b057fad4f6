//! `afterimage capture`.

use std::process::ExitCode;

use super::arguments;
use super::output::{FAILED, Output};
use crate::adapter::{BrowserKind, BrowserOptions, Options};
use crate::config::Config;
use crate::model::{Error, Result};
use crate::output::{self, Extent, data};
use crate::session;
use crate::session::Start;
use crate::testing::sequence::{self, Progress, Sequence, SequenceTarget};

#[derive(clap::Args)]
pub struct Args {
    /// A URL, an .html file, tui:COMMAND, or any command [default: afterimage-target in CLAUDE.md]
    #[arg(long, visible_alias = "url")]
    target: Option<String>,
    /// An event, such as click:Save; may be repeated [default: capture now]
    #[arg(long, value_name = "EVENT", conflicts_with = "sequence")]
    on: Vec<String>,
    /// Events, one on each line or between commas
    #[arg(long, value_name = "EVENTS")]
    sequence: Option<String>,
    /// The limit for each event, such as 5s [default: 10s; 30s for click, input and navigate]
    #[arg(long, value_name = "DURATION")]
    timeout: Option<String>,
    /// The adapter [default: auto]
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// The command that starts the dev server or app, unless the target is up
    #[arg(long, value_name = "COMMAND")]
    launch: Option<String>,
    /// The browser [default: chromium]
    #[arg(long, value_name = "NAME")]
    browser: Option<BrowserKind>,
    /// Such as 1280x720; for a terminal, columns x rows
    #[arg(long, value_name = "SIZE")]
    viewport: Option<String>,
    /// Show the browser's window, so that a person can click and type in it
    #[arg(long)]
    headed: bool,
    #[command(flatten)]
    pub output: Output,
}

pub async fn run(config: Config, args: Args) -> Result<ExitCode> {
    let events = args.sequence.as_deref().map_or(args.on, sequence::events_in);
    if events.is_empty() && args.sequence.is_some() {
        return Err(Error::new("--sequence has no event.").next("Pass some, or leave it out to capture now."));
    }
    let steps = sequence::parse_all(&events)?;
    let timeout = args.timeout.as_deref().map(|text| arguments::duration("--timeout", text)).transpose()?;
    let (viewport, web) = (
        args.viewport.map(|size| size.parse()).transpose()?,
        BrowserOptions { browser: args.browser, ..BrowserOptions::default() },
    );
    let options = Options { viewport, launch: args.launch, web, ..Options::default() };
    let buffers = arguments::buffers(config);
    let headless = args.headed.then_some(false);
    let start =
        Start { target: args.target, is_users_own: true, adapter: args.adapter, headless, options, ..Start::default() };
    let subject = SequenceTarget::Fresh(Box::new(session::start::plan(&buffers, start)?));
    let sequence = Sequence::begin(buffers, subject, steps, timeout)?;
    let mut told = 0;
    let run = loop {
        let run = sequence.current();
        for (index, capture) in run.captures.iter().enumerate().skip(told) {
            args.output.say(&output::capture(capture, run.captures[..index].last()));
        }
        told = run.captures.len();
        if !run.is_running() {
            break run;
        }
        args.output.progress(&run.place());
        sequence.changed(&run).await;
    };
    let code = match &run.progress {
        Progress::Refused(error) => return Err(error.clone()),
        Progress::Done => 0,
        Progress::Running | Progress::Stopped(_) => FAILED,
    };
    let folder = run.captures.first().and_then(|capture| capture.folder.parent()).filter(|_| code == 0);
    let folder = folder.map(|folder| format!(" Find them in {}", folder.display())).unwrap_or_default();
    Ok(args.output.finish(&(output::progress(&run) + &folder), &data::sequence(&run, Extent::Whole), code))
}
