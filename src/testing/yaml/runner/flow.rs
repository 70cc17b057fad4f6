//! The steps that hold others: conditions, retries, loops and `try`.

use std::time::Duration;

use super::file_runner::{FileRunner, sleep};
use super::limits::{Problem, Stop};
use super::screen::Unmet;
use super::span::STEP_TIMEOUT;
use super::{Entry, StepStatus};
use crate::model::Error;
use crate::model::text::{count, quote};
use crate::testing::yaml::suite::step::{Flow, Kind, Loop, Step};

/// For a loop that names no limit of its own.
const MAX_ROUNDS: u32 = 100;

impl FileRunner<'_> {
    pub(super) async fn flow(&mut self, step: &Step, flow: &Flow) -> Result<(), Stop> {
        match flow {
            Flow::If { element, present, absent } => {
                let is_present = self.shows(step, element).await?;
                self.heading(step, if is_present { "It is present." } else { "It is absent." });
                self.nested(if is_present { present } else { absent }).await
            }
            Flow::Group(steps) => {
                self.heading(step, "");
                self.nested(steps).await
            }
            Flow::Try { steps, catch } => {
                self.heading(step, "");
                let first = self.section.entries.len();
                match self.steered(steps).await {
                    Err(Stop::Failed) => {
                        self.handle(first, &[StepStatus::Failed]);
                        self.nested(catch).await
                    }
                    outcome => outcome,
                }
            }
            Flow::Retry { attempts, delay, until, steps } => {
                self.retry(step, *attempts, *delay, until.as_deref(), steps).await
            }
            Flow::Repeat(rules) => self.repeat(step, rules).await,
            Flow::Break => {
                self.heading(step, "");
                Err(Stop::Break)
            }
        }
    }

    /// Steps whose verdicts decide what runs next, and so are not put off.
    async fn steered(&mut self, steps: &[Step]) -> Result<(), Stop> {
        self.steering += 1;
        let outcome = self.nested(steps).await;
        self.steering -= 1;
        outcome
    }

    async fn shows(&mut self, step: &Step, element: &str) -> Result<bool, Stop> {
        let limit = step.timeout.filter(|_| matches!(step.kind, Kind::Flow(Flow::If { .. }))).unwrap_or(STEP_TIMEOUT);
        match self.limits.guard(async { Ok(self.app.span()?.shows(element, limit).await) }).await {
            Ok(Ok(is_present)) => Ok(is_present),
            Ok(Err(Unmet::Unsure(why))) => self.assume_absent(step, element, &why).await.map(|()| false),
            Ok(Err(Unmet::Failed(error))) => Err(self.fail_block(step, error.into()).await),
            Err(problem) => Err(self.fail_block(step, problem).await),
        }
    }

    /// The test goes on as if the element were absent, and passes only if a verdict bears that out.
    async fn assume_absent(&mut self, step: &Step, element: &str, why: &str) -> Result<(), Stop> {
        let mut entry = Entry { is_check: true, note: why.to_owned(), ..self.entry(step.line, step.label.clone()) };
        let expected = format!("The text {} is not on screen. The text alone cannot tell. {why}", quote(element));
        match self.judge(expected, Some(Duration::ZERO), &mut entry).await {
            Ok(()) => {
                self.log(entry);
                Ok(())
            }
            Err(problem) => Err(self.fail(entry, problem).await),
        }
    }

    /// Also where a loop notices that its time is up.
    async fn pause(&mut self, step: &Step, length: Duration) -> Result<(), Stop> {
        match self.limits.guard(sleep(length)).await {
            Ok(()) => Ok(()),
            Err(problem) => Err(self.fail_block(step, problem).await),
        }
    }

    async fn retry(
        &mut self,
        step: &Step,
        attempts: u32,
        delay: Duration,
        until: Option<&str>,
        steps: &[Step],
    ) -> Result<(), Stop> {
        for attempt in 1..=attempts {
            self.heading(step, &format!("Attempt {attempt}."));
            let first = self.section.entries.len();
            let has_passed = match self.steered(steps).await {
                Ok(()) => self.section.entries[first..].iter().all(|entry| entry.status != StepStatus::Failed),
                Err(Stop::Failed) => false,
                Err(stop) => return Err(stop),
            };
            if has_passed && self.has_arrived(step, until).await? {
                return Ok(());
            }
            if attempt == attempts {
                if !has_passed {
                    return Err(Stop::Failed);
                }
                break;
            }
            self.pause(step, delay).await?;
            if has_passed && !delay.is_zero() && self.has_arrived(step, until).await? {
                return Ok(());
            }
            self.handle(first, &[StepStatus::Failed, StepStatus::Pending]);
        }
        let cause =
            format!("{} had not come after {}.", quote(until.unwrap_or_default()), count(attempts as usize, "attempt"));
        Err(self.give_up(step, cause, until.unwrap_or_default()).await)
    }

    async fn has_arrived(&mut self, step: &Step, until: Option<&str>) -> Result<bool, Stop> {
        match until {
            Some(element) => self.shows(step, element).await,
            None => Ok(true),
        }
    }

    async fn repeat(
        &mut self,
        step: &Step,
        Loop { times, conditions, max_iterations, steps }: &Loop,
    ) -> Result<(), Stop> {
        self.heading(step, "");
        // With no condition to miss, the limit is only a number of rounds.
        let rounds = if conditions.is_empty() { times.iter().chain(max_iterations).min().copied() } else { *times };
        let most = max_iterations.or(*times).unwrap_or(MAX_ROUNDS);
        for round in 0.. {
            if rounds == Some(round) {
                break;
            }
            for (element, goes_on_if) in conditions {
                if self.shows(step, element).await? != *goes_on_if {
                    return Ok(());
                }
            }
            if round == most {
                let (element, state) =
                    conditions.first().map_or(("", "no `break` had come".into()), |(element, is_there)| {
                        (
                            element.as_str(),
                            format!("{} was still {}", quote(element), if *is_there { "there" } else { "missing" }),
                        )
                    });
                return Err(self
                    .give_up(step, format!("After {}, {state}.", count(most as usize, "round")), element)
                    .await);
            }
            self.pause(step, Duration::ZERO).await?;
            match self.steered(steps).await {
                Err(Stop::Break) => break,
                outcome => outcome?,
            }
        }
        Ok(())
    }

    async fn give_up(&mut self, step: &Step, cause: String, element: &str) -> Stop {
        let screen = self.limits.guard(async { self.app.span()?.screen(element.into()).await }).await;
        let instead = screen.ok().filter(|_| !element.is_empty()).map(|screen| screen.instead(&[])).unwrap_or_default();
        self.fail_block(step, Problem::from(Error::new(format!("{cause} {instead}").trim_end()))).await
    }
}
