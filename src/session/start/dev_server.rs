//! `launch` for a target that does not run it itself: a dev server, a browser to attach to, an emulator.

use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;

use super::plan::{Plan, place_of};
use crate::adapter::{Launch, LaunchDesktop, Options, Sink};
use crate::model::text::{clean, quote_block};
use crate::model::{Error, Event, EventKind, Moment, Result, Target, ms, redact, without_password};
use crate::process::{self, Launched};

const MAX_ADDRESSES: usize = 5;
const LAST_LINES: usize = 15;

/// A command that we started. Its whole tree ends with the last buffer that holds it.
pub struct DevServer {
    process: Launched,
    command_line: LaunchCommand,
    /// The origin of the page, or the target, that it was started for.
    place: String,
    output: Arc<Mutex<Printout>>,
    /// It ends after the process.
    _desktop: Option<LaunchDesktop>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct LaunchCommand {
    command: String,
    cwd: PathBuf,
    env: Vec<(String, String)>,
}

impl LaunchCommand {
    pub fn of(options: &Options) -> Option<Self> {
        Some(Self { command: options.launch.clone()?, cwd: options.cwd.clone(), env: options.env.clone() })
    }
}

#[derive(Default)]
struct Printout {
    /// Those of the buffers that hold the service.
    sinks: Vec<Sink>,
    /// The URLs that it has printed.
    addresses: Vec<String>,
    /// An error's message often follows on the line after the word.
    is_message_due: bool,
}

#[derive(Default)]
pub struct DevServers(Mutex<Vec<Weak<DevServer>>>);

fn tells_of_error(line: &str) -> bool {
    let line = line.to_lowercase();
    let words: Vec<&str> =
        line.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric())).collect();
    let is_bad = |word: &str| {
        // A path such as /errors/list is no complaint, but TypeError is.
        let is_name = word.chars().all(char::is_alphanumeric);
        is_name && (word.ends_with("error") || word.ends_with("exception"))
            || matches!(word, "errors" | "failed" | "fatal" | "panicked" | "traceback" | "err")
    };
    (0..words.len()).any(|index| {
        is_bad(words[index])
            && !matches!(index.checked_sub(1).map(|before| words[before]), Some("0" | "no" | "without"))
    })
}

impl Printout {
    fn take(&mut self, line: &str) {
        let line = clean(line);
        redact::learn_urls(&line);
        let addresses = line
            .split(' ')
            .filter_map(|word| word.find("http").map(|at| word[at..].trim_end_matches([',', '.', ')', '"', '\''])));
        for address in
            addresses.filter(|word| url::Url::parse(word).is_ok_and(|url| url.port().is_some())).map(without_password)
        {
            if self.addresses.len() < MAX_ADDRESSES && !self.addresses.contains(&address) {
                self.addresses.push(address);
            }
        }
        let is_error = tells_of_error(&line);
        if !line.is_empty() && (self.is_message_due || is_error) {
            self.is_message_due = is_error && line.ends_with(':');
            self.sinks.iter().for_each(|sink| sink.event(Event::now(EventKind::LaunchError, &line)));
        }
    }
}

impl DevServers {
    /// The one that the plan needs and has, or gets now. A buffer on a server of ours keeps it alive, `launch` or not.
    pub async fn provide(
        &self,
        Plan { adapter, target, start, capabilities }: &Plan,
    ) -> Result<Option<Arc<DevServer>>> {
        let (options, place, command_line) = (&start.options, place_of(target), LaunchCommand::of(&start.options));
        learn_secrets(target, options);
        let is_up =
            capabilities.launch == Launch::Adapter || command_line.is_none() || adapter.is_up(target, options).await;
        let desktop = if capabilities.launches_app && !is_up { LaunchDesktop::open(options).await } else { None };
        let mut all = self.0.lock();
        all.retain(|server| server.strong_count() > 0);
        let serves = |server: &Arc<DevServer>| {
            let is_same = Some(&server.command_line) == command_line.as_ref();
            match server.process.status() {
                None => is_same || is_up && server.place == place,
                Some(status) => status.success() && is_up && server.place == place,
            }
        };
        let known = all.iter().filter_map(Weak::upgrade).find(serves);
        let Some(command_line) = command_line.filter(|_| !is_up && known.is_none()) else { return Ok(known) };
        let (mut command, output) = (process::shell(&command_line.command), Arc::new(Mutex::new(Printout::default())));
        desktop.iter().for_each(|desktop| desktop.direct(&mut command));
        // Many a dev server would open the user's own browser.
        command.current_dir(&command_line.cwd).env("BROWSER", "none").envs(options.env.iter().cloned());
        let listener = output.clone();
        let process = Launched::serving(command, move |line| listener.lock().take(line))
            .map_err(|error| Error::new(format!("`launch` could not be run: {error}.")).next("Check it, and `cwd`."))?;
        let server = Arc::new(DevServer { process, command_line, place, output, _desktop: desktop });
        all.push(Arc::downgrade(&server));
        tokio::spawn(tell_failure(Arc::downgrade(&server)));
        Ok(Some(server))
    }
}

/// Tells the redactor of the secrets that a start is given, before a program can print them.
fn learn_secrets(target: &Target, options: &Options) {
    if let Target::Page(text) | Target::Other { rest: text, .. } = target {
        redact::learn_urls(text);
    }
    options.launch.iter().for_each(|command| redact::learn_urls(command));
    redact::update(|redactor| options.env.iter().for_each(|(name, value)| redactor.learn_variable(name, value)));
}

async fn tell_failure(server: Weak<DevServer>) {
    loop {
        tokio::time::sleep(ms(250)).await;
        let Some(server) = server.upgrade() else { return };
        if let Some(status) = server.process.status() {
            let event = (!status.success()).then(|| Event::now(EventKind::LaunchError, format!("it ended ({status})")));
            return event
                .iter()
                .for_each(|event| server.output.lock().sinks.iter().for_each(|sink| sink.event(event.clone())));
        }
    }
}

impl DevServer {
    /// Whether it is what the plan would launch.
    pub fn is_of(&self, plan: &Plan) -> bool {
        LaunchCommand::of(&plan.start.options).as_ref() == Some(&self.command_line)
    }

    /// `None` while it runs.
    pub fn status(&self) -> Option<std::process::ExitStatus> {
        self.process.status()
    }

    /// Exit 0 is no failure: `docker compose up -d` leaves the work to others.
    pub async fn await_target(&self, Plan { adapter, target, start, .. }: &Plan, limit: Duration) -> Result<()> {
        let deadline = Moment::now() + limit;
        while !adapter.is_up(target, &start.options).await {
            let failure = self.process.status().filter(|status| !status.success());
            let (problem, next) = match failure {
                Some(status) => {
                    let words = self.process.output_tail().await.to_lowercase();
                    let is_taken =
                        ["eaddrinuse", "already in use", "only one usage"].iter().any(|sign| words.contains(sign));
                    let next = if is_taken {
                        "Its port is in use. End what holds it, or use another."
                    } else {
                        "Fix the command, `cwd` or `env`."
                    };
                    (format!("`launch` ended ({status}) before {target} was up."), next)
                }
                None if Moment::now() >= deadline => (
                    format!("{target} was not up within {} ms, so `launch` was ended.", limit.as_millis()),
                    "If it serves another address, pass that as `target`. If it is slow, pass a larger `timeout_ms`.",
                ),
                None => {
                    tokio::time::sleep(ms(100)).await;
                    continue;
                }
            };
            return Err(Error::new(problem).with_detail(&self.news()).next(next));
        }
        Ok(())
    }

    /// What it has printed, for an agent that waits for it in vain.
    pub fn news(&self) -> String {
        let words = self.process.output_so_far();
        let lines: Vec<&str> = words.lines().filter(|line| !line.trim().is_empty()).collect();
        if lines.is_empty() {
            return "It has printed nothing.".into();
        }
        let is_other = |address: &&String| place_of(&Target::Page(address.to_string())) != self.place;
        let others: Vec<String> = self.output.lock().addresses.iter().filter(is_other).cloned().collect();
        let others = if others.is_empty() {
            String::new()
        } else {
            format!("\nIt printed these other addresses: {}", others.join(" "))
        };
        format!(
            "The end of its output:\n{}{others}",
            quote_block(&lines[lines.len().saturating_sub(LAST_LINES)..].join("\n"))
        )
    }

    /// Its errors go on this timeline from now on.
    pub fn report_to(&self, sink: Sink) {
        self.output.lock().sinks.push(sink);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn complaints_are_told_from_chatter() {
        let complaints = [
            "[vite] Internal server error: x",
            "TypeError: a is not b",
            "Traceback (most recent call last):",
            "npm ERR! code 1",
            "Found 2 errors.",
        ];
        let chatter =
            ["Found 0 errors. Watching.", "GET /api/error 200", "compiled without errors", "hmr update /src/error.ts"];
        assert!(complaints.into_iter().all(tells_of_error) && !chatter.into_iter().any(tells_of_error));
    }
}
