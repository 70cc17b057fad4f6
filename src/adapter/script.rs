//! A user's script that prints an image, or writes one to `{out}`, each time that it is run.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use tokio_util::task::AbortOnDropHandle;

use super::{Adapter, Options, Session, Sink, polling};
use crate::adapter::Capabilities;
use crate::model::text::quote_up_to;
use crate::model::{Action, Error, MAX_IMAGE_BYTES, Moment, Picture, Result, Target, TargetKind, decode_image, ms};
use crate::process::{self, Process, ProcessGroup};

/// For one run, unless `timeout_ms` is shorter.
const RUN_LIMIT: Duration = ms(10_000);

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

    fn capabilities(&self, _target: &Target) -> Capabilities {
        Capabilities::watching(TargetKind::Other)
    }

    async fn readiness(&self) -> Result<String> {
        Ok("built in".into())
    }

    async fn start(&self, target: &Target, options: &Options, sink: Sink) -> Result<Box<dyn Session>> {
        let command = super::command_of(target, self.name())?.to_owned();
        let group = ProcessGroup::new().map_err(unstartable)?;
        let mut options = options.clone();
        options.env.push(group.membership());
        let script = Arc::new(Script { command, options, last_good: Mutex::default(), health: Mutex::default() });
        // The first run is made here, so that a script that cannot work fails the start at once.
        match script.run().await {
            Ok(picture) => sink.frame(Moment::now(), picture),
            Err(error) => {
                group.end().await;
                return Err(error);
            }
        }
        let own = script.clone();
        let polling = async move { polling::keep(&sink, own.options.interval, || own.run()).await };
        let polling = AbortOnDropHandle::new(tokio::spawn(polling));
        Ok(Box::new(Polling { script, owned: Mutex::new(Some((polling, group))) }))
    }
}

fn unstartable(error: io::Error) -> Error {
    Error::new(format!("The script could not be run: {error}."))
        .next("Check `cwd`, and that the temporary folder has room.")
}

struct Script {
    command: String,
    options: Options,
    /// The fingerprint of the last image that decoded, which need not be tried again.
    last_good: Mutex<u128>,
    health: Mutex<Health>,
}

#[derive(Default)]
struct Health {
    running_since: Option<Moment>,
    /// How long the last good run took.
    usual: Duration,
    /// That of the last run.
    failure: Option<Error>,
}

/// Where a run leaves its results. Files, unlike pipes, need no reader and cannot be held open against us.
struct Results {
    image: PathBuf,
    errors: PathBuf,
}

impl Script {
    async fn run(&self) -> Result<Picture> {
        let began = *self.health.lock().running_since.insert(Moment::now());
        let outcome = self.run_once().await;
        let mut health = self.health.lock();
        let usual = if outcome.is_ok() { Moment::now() - began } else { health.usual };
        *health = Health { running_since: None, usual, failure: outcome.as_ref().err().cloned() };
        outcome
    }

    async fn run_once(&self) -> Result<Picture> {
        let (mut process, results) = self.spawn().map_err(unstartable)?;
        let limit = RUN_LIMIT.min(self.options.timeout);
        let outcome = match tokio::time::timeout(limit, await_exit(&mut process, &results)).await {
            Err(_) => Err(format!("did not end within {} ms", limit.as_millis())),
            Ok(Err(error)) => Err(error.to_string()),
            Ok(Ok(status)) if !status.success() => Err(format!("failed ({status})")),
            Ok(Ok(_)) => self.picture(fs::read(&results.image).unwrap_or_default()).await,
        };
        let outcome = outcome.map_err(|problem| {
            let words = tail_of(&results.errors).unwrap_or_default();
            let said = if words.trim().is_empty() {
                "Its stderr was empty".into()
            } else {
                format!("Its stderr: {}", quote_up_to(&words, 800))
            };
            Error::new(format!("The script {problem}. {said}."))
                .next("Make it print one PNG, JPEG or WebP image, or write one to {out}, and exit with 0.")
        });
        process.end().await;
        outcome
    }

    fn spawn(&self) -> io::Result<(Process, Results)> {
        let scratch = crate::process::scratch()?;
        // Tools choose the format by the name.
        let results = Results { image: scratch.path().join("frame.png"), errors: scratch.path().join("stderr") };
        let mut command = process::shell(&self.command.replace("{out}", &process::shell_word(&results.image)));
        let output = if self.command.contains("{out}") { Stdio::null() } else { File::create(&results.image)?.into() };
        command.current_dir(&self.options.cwd).envs(self.options.env.iter().cloned());
        command.stdin(Stdio::null()).stdout(output).stderr(File::create(&results.errors)?);
        Ok((Process::spawn(command, Some(scratch))?, results))
    }

    /// The error completes "The script …".
    async fn picture(&self, bytes: Vec<u8>) -> Result<Picture, String> {
        if bytes.is_empty() {
            return Err("gave no image".into());
        }
        let picture = Picture::encoded(bytes.clone());
        if *self.last_good.lock() != picture.fingerprint() {
            let decoded = tokio::task::spawn_blocking(move || decode_image(&bytes)).await;
            let decoded = decoded.unwrap_or_else(|_| Err(Error::new("The image is damaged.")));
            decoded.map_err(|error| format!("gave no usable image. {}", error.clause()))?;
            *self.last_good.lock() = picture.fingerprint();
        }
        Ok(picture)
    }
}

fn tail_of(path: &Path) -> io::Result<String> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(800)))?;
    file.take(800).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into())
}

async fn await_exit(process: &mut Process, results: &Results) -> io::Result<ExitStatus> {
    let is_huge = |path: &PathBuf| fs::metadata(path).is_ok_and(|file| file.len() > MAX_IMAGE_BYTES as u64);
    loop {
        let status = tokio::time::timeout(ms(4), process.exit()).await;
        if is_huge(&results.image) || is_huge(&results.errors) {
            return Err(io::Error::other("gave more than 64 MiB"));
        }
        if let Ok(status) = status {
            return Ok(status);
        }
    }
}

struct Polling {
    script: Arc<Script>,
    owned: Mutex<Option<(AbortOnDropHandle<()>, ProcessGroup)>>,
}

#[async_trait]
impl Session for Polling {
    async fn perform(&self, action: Action) -> Result<()> {
        Err(Error::new(format!("A custom target is only watched, so it cannot {}.", action.name()))
            .nothing_was("done")
            .next("Call mark_action, act by other means, then call verify_from_buffer."))
    }

    async fn catch_up(&self) -> Result<()> {
        let health = self.script.health.lock();
        let running =
            health.running_since.map(|since| Moment::now() - since).filter(|&time| time > health.usual * 3 + ms(400));
        let overdue =
            running.map(|time| Error::new(format!("The script has given no image for {} ms.", time.as_millis())));
        health.failure.clone().or(overdue).map_or(Ok(()), Err)
    }

    async fn stop(&self) {
        let owned = self.owned.lock().take();
        if let Some((polling, group)) = owned {
            polling.abort();
            let _ = polling.await;
            group.end().await;
        }
    }
}
