//! A user's script that prints an image, or writes one to `{out}`, each time that it is run.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use tokio::task::JoinHandle;

use super::{Adapter, Options, Session, Sink, poll};
use crate::model::text::quote_up_to;
use crate::model::{Action, Error, MOST_IMAGE_BYTES, Moment, Picture, Pixels, Result, Source, Target, ms};
use crate::process::{self, LastWords, Process};

/// For one run, unless `timeout_ms` is shorter.
const RUN_LIMIT: Duration = ms(10_000);
const RETRY: Duration = ms(1000);

pub struct Custom;

#[async_trait]
impl Adapter for Custom {
    fn name(&self) -> &'static str {
        "custom"
    }

    fn forms(&self) -> &'static str {
        "custom:<command>, for a script that prints an image or writes one to {out}"
    }

    fn accepts(&self, target: &Target) -> bool {
        target.after(self.name()).is_some()
    }

    fn runs_commands(&self) -> bool {
        true
    }

    async fn readiness(&self) -> Result<String> {
        Ok("built in".into())
    }

    async fn start(&self, target: &Target, options: &Options, sink: Sink) -> Result<Box<dyn Session>> {
        let command = super::command_of(target, self.name())?.to_owned();
        let script = Script { command, options: options.clone(), last_good: Mutex::default() };
        // The first run is made here, so that a script that cannot work fails the start at once.
        sink.frame(Moment::now(), script.run().await?);
        let polling = tokio::spawn(async move {
            loop {
                let run = async || script.run().await.inspect(|_| sink.source(Source::Live));
                let error = poll::run(&sink, script.options.interval, run).await;
                sink.source(Source::Lost(error.cause().trim_end_matches('.').to_owned()));
                let lost = Moment::now();
                while script.run().await.is_err() {
                    tokio::time::sleep(RETRY).await;
                }
                sink.gap(lost, "the script was failing");
            }
        });
        Ok(Box::new(Polling(Mutex::new(Some(polling)))))
    }
}

struct Script {
    command: String,
    options: Options,
    /// The fingerprint of the last image that decoded, which need not be tried again.
    last_good: Mutex<u128>,
}

impl Script {
    async fn run(&self) -> Result<Picture> {
        let unstartable = |error: io::Error| {
            Error::new(format!("The script could not be run: {error}."))
                .next("Check `cwd`, and that the temporary folder has room.")
        };
        let (mut process, image, errors) = self.spawn().map_err(unstartable)?;
        let limit = RUN_LIMIT.min(self.options.timeout);
        let outcome = match tokio::time::timeout(limit, await_exit(&mut process, &image)).await {
            Err(_) => Err(format!("did not end within {} ms", limit.as_millis())),
            Ok(Err(error)) => Err(error.to_string()),
            Ok(Ok(status)) if !status.success() => Err(format!("failed ({status})")),
            Ok(Ok(_)) => self.picture(fs::read(&image).unwrap_or_default()).await,
        };
        process.end().await;
        match outcome {
            Ok(picture) => Ok(picture),
            Err(problem) => {
                let words = errors.complete().await;
                let tail = &words[words.ceil_char_boundary(words.len().saturating_sub(800))..];
                let said = if tail.is_empty() {
                    "Its stderr was empty".into()
                } else {
                    format!("Its stderr: {}", quote_up_to(tail, 800))
                };
                Err(Error::new(format!("The script {problem}. {said}."))
                    .next("Make it print one PNG, JPEG or WebP image, or write one to {out}, and exit with 0."))
            }
        }
    }

    /// Also returns where the image will be.
    fn spawn(&self) -> io::Result<(Process, PathBuf, LastWords)> {
        let scratch = tempfile::Builder::new().prefix("afterimage-").tempdir()?;
        // Tools choose the format by the name.
        let image = scratch.path().join("frame.png");
        let mut command = process::shell(&self.command.replace("{out}", &process::shell_word(&image)));
        let output = if self.command.contains("{out}") { Stdio::null() } else { File::create(&image)?.into() };
        let (errors, their_errors) = io::pipe()?;
        command.current_dir(&self.options.cwd).envs(self.options.env.iter().cloned());
        command.stdin(Stdio::null()).stdout(output).stderr(their_errors);
        Ok((Process::spawn(command, Some(scratch))?, image, LastWords::of(errors)))
    }

    /// The error completes "The script …".
    async fn picture(&self, bytes: Vec<u8>) -> Result<Picture, String> {
        if bytes.is_empty() {
            return Err("gave no image".into());
        }
        let picture = Picture::encoded(bytes.clone());
        if *self.last_good.lock() != picture.fingerprint() {
            let decoded = tokio::task::spawn_blocking(move || Pixels::decode(&bytes)).await;
            let decoded = decoded.unwrap_or_else(|_| Err(Error::new("The image is damaged.")));
            decoded.map_err(|error| format!("gave no usable image. {}", error.cause().trim_end_matches('.')))?;
            *self.last_good.lock() = picture.fingerprint();
        }
        Ok(picture)
    }
}

async fn await_exit(process: &mut Process, image: &Path) -> io::Result<ExitStatus> {
    loop {
        let status = process.try_wait()?;
        if fs::metadata(image).is_ok_and(|file| file.len() > MOST_IMAGE_BYTES as u64) {
            return Err(io::Error::other("gave more than 64 MiB"));
        }
        match status {
            Some(status) => return Ok(status),
            None => tokio::time::sleep(ms(4)).await,
        }
    }
}

struct Polling(Mutex<Option<JoinHandle<()>>>);

impl Drop for Polling {
    fn drop(&mut self) {
        self.0.get_mut().iter().for_each(JoinHandle::abort);
    }
}

#[async_trait]
impl Session for Polling {
    async fn perform(&self, action: Action) -> Result<()> {
        Err(Error::new(format!("A custom target is only watched, so it cannot {}. Nothing was done.", action.name()))
            .next("Call mark_action, act by other means, then call verify_from_buffer."))
    }

    async fn stop(&self) {
        let task = self.0.lock().take();
        if let Some(task) = task {
            task.abort();
            let _ = task.await;
        }
    }
}
