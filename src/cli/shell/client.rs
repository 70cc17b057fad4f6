//! One command: finds the background server or starts it, and prints its answer.

use std::path::Path;
use std::process::{Child, Command, ExitCode, Stdio};
use std::time::Duration;

use tokio::io::BufReader;

use super::commands::{Call, in_shell_words};
use super::wire::{self, Answer, Request};
use super::{channel, place, server};
use crate::cli::output::ERROR;
use crate::config::Config;
use crate::model::{Error, Moment, Result, ms};

const START_LIMIT: Duration = ms(15_000);

pub async fn run(config: Config, call: Call) -> Result<ExitCode> {
    server::idle_limit()?;
    let (place, request) = (place::of(&config)?, Request { tool: call.tool.clone(), arguments: call.arguments()? });
    loop {
        let answer = ask(&config, &place, &request).await?;
        // A shell has no limit on a call's time, so a slow start is waited for to its end.
        if request.tool == "start_buffer" && answer.data["source"] == "starting" {
            call.output.progress(answer.text.lines().nth(1).unwrap_or_default());
        } else if answer.is_error && answer.data.is_null() {
            return Err(Error::new(in_shell_words(&answer.text)));
        } else {
            return Ok(call.output.finish(&answer.text, &answer.data, if answer.is_error { ERROR } else { 0 }));
        }
    }
}

async fn ask(config: &Config, place: &Path, request: &Request) -> Result<Answer> {
    let (deadline, mut started) = (Moment::now() + START_LIMIT, None::<Child>);
    let mut stream = loop {
        let error = match channel::connect(place).await {
            Ok(stream) => break BufReader::new(stream),
            Err(error) => error,
        };
        let status = started.as_mut().map(|server| server.try_wait().ok().flatten());
        if Moment::now() > deadline || status.flatten().is_some_and(|status| !status.success()) {
            let log = std::fs::read_to_string(place.with_extension("log")).unwrap_or_default();
            return Err(Error::new(format!("The background server did not start: {error}. {}", log.trim()))
                .next("Check that the temporary folder has room and a short path."));
        }
        // One that finds the lock taken ends at once, and the lock's holder may be ending too.
        if status.is_none_or(|status| status.is_some()) {
            started = Some(
                start(config, place)
                    .map_err(|error| Error::new(format!("The background server cannot be started: {error}.")))?,
            );
        }
        tokio::time::sleep(ms(10)).await;
    };
    let exchange = async {
        wire::send(&mut stream, request).await?;
        wire::receive(&mut stream).await
    };
    exchange.await.map_err(|_| {
        Error::new("The background server ended before it answered, and its buffers with it.").next("Start again.")
    })
}

fn start(config: &Config, place: &Path) -> std::io::Result<Child> {
    let (mut command, log) =
        (Command::new(std::env::current_exe()?), std::fs::File::create(place.with_extension("log"))?);
    command
        .arg("background")
        .arg("--project")
        .arg(&config.project)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(log);
    channel::detach(&mut command);
    command.spawn()
}
