//! The background server. It ends by itself when it has been idle.

use std::fs::File;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, BufReader};
use tokio::task::JoinSet;

use super::channel::Listener;
use super::place;
use super::wire::{self, Answer, Request};
use crate::adapter::Registry;
use crate::app::{self, App, Tool};
use crate::cli::arguments;
use crate::cli::signals::asked_to_end;
use crate::config::{self, Config, IDLE, variable};
use crate::model::text::{nearest, quote};
use crate::model::{Error, Result, ms};
use crate::output::{Block, Reply};

/// With a buffer, and without one. After the last `stop` it is still wanted for the verdicts.
const IDLE_LIMITS: [Duration; 2] = [ms(15 * 60_000), ms(2 * 60_000)];

pub fn idle_limit() -> Result<Option<Duration>> {
    variable(IDLE).map(|text| arguments::duration(IDLE, &text.to_string_lossy())).transpose()
}

pub async fn serve(config: Config) -> Result<ExitCode> {
    let (place, given_limit) = (place::of(&config)?, idle_limit()?);
    let failed = |error: std::io::Error| Error::new(format!("The background server cannot listen: {error}."));
    let lock = File::create(place.with_extension("lock")).map_err(failed)?;
    if lock.try_lock().is_err() {
        return Ok(ExitCode::SUCCESS);
    }
    let mut listener = Listener::bind(&place).map_err(failed)?;
    let (app, tools) = (App::start(config, Registry::new(config::may_run_commands())), Arc::new(app::tools()));
    let (mut calls, mut signal) = (JoinSet::new(), std::pin::pin!(asked_to_end()));
    loop {
        let limit = given_limit.unwrap_or(IDLE_LIMITS[usize::from(!app.has_buffers())]);
        tokio::select! {
            Ok(stream) = listener.accept() => drop(calls.spawn(answer(stream, app.clone(), tools.clone()))),
            Some(_) = calls.join_next() => {}
            () = tokio::time::sleep(limit), if calls.is_empty() => break,
            () = &mut signal => break,
        }
    }
    drop((listener, lock, calls));
    app.stop().await;
    Ok(ExitCode::SUCCESS)
}

async fn answer(stream: impl AsyncRead + AsyncWrite + Unpin, app: App, tools: Arc<Vec<Tool>>) -> std::io::Result<()> {
    let mut stream = BufReader::new(stream);
    let Request { tool, arguments } = wire::receive(&mut stream).await?;
    let call = async {
        let guess = || nearest(&tool, tools.iter().map(|tool| tool.name)).map(|name| format!("Did you mean {name}?"));
        let all = || format!("Pass one of: {}.", tools.iter().map(|tool| tool.name).collect::<Vec<_>>().join(", "));
        let unknown = || Error::new(format!("There is no tool {}.", quote(&tool))).next(guess().unwrap_or_else(all));
        tools.iter().find(|known| known.name == tool).ok_or_else(unknown)?.call(app.clone(), arguments).await
    };
    let reply = tokio::select! {
        reply = call => reply.unwrap_or_else(Reply::from),
        // The command was ended, which cancels its call.
        _ = stream.read_u8() => return Ok(()),
    };
    wire::send(&mut stream, &with_paths(reply, &app)).await
}

fn with_paths(reply: Reply, app: &App) -> Answer {
    let (blocks, mut data, is_error) = reply.finish();
    let image = |block: &Block| if let Block::Image(file) = block { Some(file.clone()) } else { None };
    let images: Vec<_> = blocks.iter().filter_map(image).collect();
    let saved = if images.is_empty() { Ok(Vec::new()) } else { app.save_images(&images) };
    let paths: Vec<String> = saved.iter().flatten().map(|path| path.display().to_string()).collect();
    let mut unnamed = paths.iter();
    let line = |block: Block| match (block, &saved) {
        (Block::Text(text), _) => text,
        (Block::Image(_), Ok(_)) => format!("  {}", unnamed.next().map_or("", String::as_str)),
        (Block::Image(_), Err(error)) => format!("  The image was not saved: {}", error.cause()),
    };
    let text = blocks.into_iter().map(line).collect::<Vec<_>>().join("\n");
    if data.is_object() {
        data["images"] = paths.into();
    }
    Answer { text, data, is_error }
}
