//! `afterimage record`: records a target while another tool's command drives it.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitCode, ExitStatus};
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::output::Output;
use super::signals::asked_to_end;
use super::{arguments, replay};
use crate::config::{Config, settings};
use crate::model::text::quote;
use crate::model::{Error, Result, ms};
use crate::process::log;
use crate::session::{Buffer, Buffers, Plan, Start, inputs, start, stop};

const RETENTION: Duration = ms(3_600_000);
/// How often a browser that is yet to start is asked for.
const POLL: Duration = ms(25);

#[derive(clap::Args)]
pub struct Args {
    /// What the command drives, such as cdp:9222 or android [default: the project's]
    #[arg(long)]
    target: Option<String>,
    /// The command, after --
    #[arg(required = true, last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
    #[command(flatten)]
    pub output: Output,
}

pub async fn run(config: Config, args: Args) -> Result<ExitCode> {
    let beside = settings::read(&config).beside()?.and_then(|beside| beside.target);
    let buffers = arguments::buffers(config);
    let own =
        Start { target: args.target.or(beside), is_users_own: true, retention: Some(RETENTION), ..Start::default() };
    let plan = start::plan(&buffers, own)?;
    // A browser is often started by the command itself, and again for each of its test files.
    let (plan, mut recorder) =
        (if plan.capabilities.is_shared { plan.without_launch() } else { plan }, Recorder::new(buffers));
    if !plan.capabilities.is_shared {
        recorder.buffer = Some(start::record(&recorder.buffers, plan.clone()).await?);
    } else if plan.is_up().await {
        recorder.attach(&plan).await;
    }
    let mut command = Command::new(which::which(&args.command[0]).map_or_else(|_| args.command[0].clone(), Into::into));
    if args.output.json {
        command.stdout(std::io::stderr());
    }
    let ended = match tokio::process::Command::from(command).args(&args.command[1..]).kill_on_drop(true).spawn() {
        Ok(mut child) => {
            let over = CancellationToken::new();
            let wait = async {
                let _guard = over.drop_guard_ref();
                tokio::select! {
                    status = child.wait() => status.map(exit_code),
                    () = asked_to_end() => Ok(130),
                }
            };
            tokio::join!(wait, recorder.follow(&plan, &over)).0
        }
        Err(error) => Err(error),
    };
    recorder.keep().await;
    let code = ended.map_err(|error| {
        Error::new(format!("{} could not be run: {error}.", quote(&args.command[0].to_string_lossy())))
            .next("Check the command after --.")
    })?;
    if recorder.kept.is_empty() {
        let why = recorder.problem.map_or_else(|| "No browser answered there.".into(), |problem| problem.in_a_line());
        log(&format!(
            "nothing was recorded on {}. {why} A browser needs --remote-debugging-port among its arguments.",
            plan.target()
        ));
    }
    let (mut spans, mut texts) = (Vec::new(), Vec::new());
    for folder in &recorder.kept {
        // The command's own result stands, whatever becomes of ours.
        let (own, text) =
            replay::of_kept_buffer(folder, false, false).unwrap_or_else(|error| (Vec::new(), error.in_a_line()));
        spans.extend(own);
        texts.push(format!("\n{text}\n\nKept in {}", folder.display()));
    }
    Ok(args.output.finish(
        &texts.join("\n"),
        &json!({ "spans": spans, "kept": recorder.kept, "exit_code": code }),
        code,
    ))
}

/// As a shell gives it.
fn exit_code(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    let code = status.code().or(std::os::unix::process::ExitStatusExt::signal(&status).map(|signal| 128 + signal));
    #[cfg(not(unix))]
    let code = status.code();
    code.and_then(|code| code.try_into().ok()).unwrap_or(1)
}

struct Recorder {
    buffers: Arc<Buffers>,
    buffer: Option<Arc<Buffer>>,
    kept: Vec<PathBuf>,
    problem: Option<Error>,
}

impl Recorder {
    fn new(buffers: Arc<Buffers>) -> Self {
        Self { buffers, buffer: None, kept: Vec::new(), problem: None }
    }

    async fn attach(&mut self, plan: &Plan) {
        match start::record(&self.buffers, plan.clone()).await {
            Ok(buffer) => self.buffer = Some(buffer),
            Err(problem) => self.problem = Some(problem),
        }
    }

    async fn follow(&mut self, plan: &Plan, over: &CancellationToken) {
        while !over.is_cancelled() {
            match self.buffer.clone() {
                Some(buffer)
                    if buffer.check_running().is_ok() || !plan.capabilities.is_shared || plan.is_up().await =>
                {
                    inputs::adopt(&self.buffers, &buffer).await;
                    tokio::time::sleep(POLL * 8).await;
                }
                Some(_) => self.keep().await,
                None if plan.is_up().await => drop(over.run_until_cancelled(self.attach(plan)).await),
                None => {}
            }
            tokio::time::sleep(POLL).await;
        }
    }

    async fn keep(&mut self) {
        let Some(buffer) = self.buffer.take() else { return };
        inputs::adopt(&self.buffers, &buffer).await;
        match stop::stop(&self.buffers, Some(&buffer.name), true).await.and_then(|stopped| stopped.kept.transpose()) {
            Ok(kept) => self.kept.extend(kept.map(|(folder, _)| folder)),
            Err(error) => log(&format!("the recording was not kept: {}", error.cause())),
        }
    }
}
