//! The state of a test file that is running, and the log of its steps.

use std::sync::Arc;
use std::time::Duration;

use super::app::App;
use super::limits::{Limits, Problem, Stop};
use super::monitor::Checkpoint;
use super::shared::Shared;
use super::{Entry, Outcome, Part, Section, StepStatus, TestStatus};
use crate::model::{Result, VerifyOptions};
use crate::session;
use crate::session::{Plan, TestCheck};
use crate::store::{Id, Status, records};
use crate::testing::yaml::suite::Suite;
use crate::testing::yaml::suite::step::Step;

const MAX_ENTRIES: usize = 1000;

pub struct FileRunner<'a> {
    pub run: &'a Shared,
    pub suite: &'a Suite,
    /// The file's place in the run.
    pub index: usize,
    pub app: App,
    pub outcome: Outcome,
    /// The one that is running.
    pub section: Section,
    pub limits: Limits,
    pub depth: usize,
    /// How many retries, loops and tries are around the step.
    pub steering: usize,
    pub screenshots: usize,
    /// The codes of the `verify_exit` steps in this section and in the tests after it.
    pub exit_codes: Vec<i32>,
}

pub async fn sleep(length: Duration) -> Result<()> {
    if length.is_zero() {
        tokio::task::yield_now().await
    } else {
        tokio::time::sleep(length).await
    }
    Ok(())
}

impl<'a> FileRunner<'a> {
    pub fn new(run: &'a Shared, index: usize, suite: &'a Suite, plan: Plan, outcome: Outcome) -> Self {
        Self {
            run,
            suite,
            index,
            app: App::new(run.buffers.clone(), plan, &suite.subject),
            outcome,
            section: Section::new(Part::Setup, "setup", ""),
            limits: Limits::default(),
            depth: 0,
            steering: 0,
            screenshots: 0,
            exit_codes: Vec::new(),
        }
    }

    /// Why the app is broken. That is no matter of the teardown's, nor of a run that is cancelled.
    pub fn health_problem(&mut self, checkpoint: Checkpoint) -> Option<Problem> {
        let is_judged = self.section.part != Part::Teardown && !self.run.cancel.is_cancelled();
        let error = is_judged.then(|| self.app.review_health(checkpoint, &self.exit_codes)).flatten()?;
        Some(Problem { stop: Stop::Unhealthy, error })
    }

    /// A failure is logged as a step of its own.
    pub async fn check_health(&mut self, line: usize, checkpoint: Checkpoint) -> Result<(), Stop> {
        let Some(problem) = self.health_problem(checkpoint) else { return Ok(()) };
        Err(self.fail(Entry { is_check: true, ..self.entry(line, "the app's health".into()) }, problem).await)
    }

    /// Once the app is ended or started anew, no `verify_exit` can accept how it had ended.
    pub async fn check_health_before_restart(&mut self, line: usize) -> Result<(), Stop> {
        if self.section.part != Part::Teardown {
            self.limits.cancel.clone().run_until_cancelled(self.app.await_failures(false)).await;
        }
        let exit_codes = std::mem::take(&mut self.exit_codes);
        let outcome = self.check_health(line, Checkpoint::Restart).await;
        self.exit_codes = exit_codes;
        outcome
    }

    pub fn end_section(&mut self) {
        let section = self.section.clone();
        if section.part == Part::Test || !section.entries.is_empty() {
            self.outcome.sections.push(Arc::new(section));
            // Of several runs, only what they come to together is told.
            if self.run.repeats == 1 {
                self.run.tell_outcome(self.index, self.outcome.clone());
            }
        }
    }

    pub(super) fn key(&self) -> String {
        key(self.suite, &self.section)
    }

    pub(super) fn place(&self, entry: &Entry) -> String {
        format!("{}:{}, in {}", self.suite.name, entry.line, crate::model::text::quote(&self.section.name))
    }

    pub(super) fn entry(&self, line: usize, label: String) -> Entry {
        Entry {
            line,
            depth: self.depth,
            label,
            status: StepStatus::Passed,
            note: String::new(),
            is_doubtful: false,
            is_check: false,
            duration: Duration::ZERO,
            check: None,
            screenshot: None,
        }
    }

    pub(super) fn log(&mut self, entry: Entry) {
        if self.section.entries.len() >= MAX_ENTRIES && entry.status == StepStatus::Passed && entry.check.is_none() {
            self.section.left_out += 1;
        } else {
            self.section.entries.push(entry);
        }
    }

    pub(super) fn heading(&mut self, step: &Step, note: &str) {
        self.log(Entry { note: note.to_owned(), ..self.entry(step.line, step.label.clone()) });
    }

    pub(super) async fn fail_block(&mut self, step: &Step, problem: Problem) -> Stop {
        self.fail(self.entry(step.line, step.label.clone()), problem).await
    }

    /// Logs the step, with what was on screen since the last action.
    pub(super) async fn fail(&mut self, mut entry: Entry, Problem { stop, error }: Problem) -> Stop {
        if stop == Stop::Cancelled {
            self.section.cut_off = Some(TestStatus::Cancelled);
            self.log(Entry { status: StepStatus::Pending, note: error.cause().to_owned(), ..entry });
            return stop;
        }
        // An error's next step is one for an agent with tools, not for a file.
        (entry.status, entry.is_doubtful, entry.note) = (StepStatus::Failed, false, error.cause_and_detail());
        if entry.check.is_none() {
            entry.check = self.keep_scene(&entry).await;
        }
        // Within a retry or a try, the failure may yet be handled.
        if let (Some(check), Ok(span), 0) = (entry.check, self.app.span(), self.steering) {
            session::clips::keep_last_steps(&self.run.buffers, &span.buffer, check).await;
        }
        self.log(entry);
        stop
    }

    async fn keep_scene(&self, entry: &Entry) -> Option<Id> {
        let (span, at_once) = (self.app.span().ok()?, Some(Duration::ZERO));
        let ask = VerifyOptions { expected: Some(entry.label.clone()), timeout: at_once, max_images: 0, ..span.ask() };
        let test_check = TestCheck { test: self.key(), is_deferred: false };
        let id = session::verify::verify_step(&self.run.buffers, &span.buffer, span.mark.clone(), ask, test_check)
            .await
            .ok()?
            .check_id()?;
        // Without its verdict it is pending, which is no pass either.
        let _ = self.run.store_verdict(id, Status::Fail, &entry.note);
        Some(id)
    }

    /// The file has said how to go on from the entries with these fates, so they no longer count.
    pub(super) fn handle(&mut self, first: usize, statuses: &[StepStatus]) {
        for entry in self.section.entries[first..].iter_mut() {
            // An attempt that is repeated takes its passed checks with it.
            let is_void = statuses.contains(&entry.status) || statuses.contains(&StepStatus::Pending);
            entry.check.into_iter().filter(|_| is_void).for_each(|id| records::supersede(&self.run.buffers.store, id));
            if statuses.contains(&entry.status) {
                entry.status = StepStatus::Handled;
            }
        }
    }
}

pub fn key(suite: &Suite, section: &Section) -> String {
    format!("{} › {}", suite.name, section.name)
}
