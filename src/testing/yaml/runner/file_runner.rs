//! Runs one file: start, setup, tests, teardown, stop. It keeps the log of each step.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::app::App;
use super::limits::{Limits, Problem, Stop};
use super::monitor::Checkpoint;
use super::run::Shared;
use super::{Entry, Outcome, Part, Section, StepStatus, TestStatus};
use crate::model::VerifyOptions;
use crate::model::{Error, Moment, Result, ms};
use crate::process::compute;
use crate::session;
use crate::session::{Plan, TestCheck};
use crate::store::records;
use crate::store::{Id, Status, Stored};
use crate::testing::yaml::suite::step::{ActionStep, Flow, Kind, Step};
use crate::testing::yaml::suite::{Suite, Test};

/// For the setup and the teardown, which may build an app.
const LONG_LIMIT: Duration = ms(600_000);
const MAX_ENTRIES: usize = 1000;

pub struct FileRunner<'a> {
    pub run: &'a Shared,
    suite: &'a Suite,
    /// The file's place in the run.
    index: usize,
    pub app: App,
    pub outcome: Outcome,
    /// The one that is running.
    pub section: Section,
    pub limits: Limits,
    depth: usize,
    /// How many retries, loops and tries are around the step.
    pub steering: usize,
    pub screenshots: usize,
    /// The codes of the `verify_exit` steps in this section and in the tests after it.
    exit_codes: Vec<i32>,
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
            section: Section::new(Part::BrowserOptions, "setup", ""),
            limits: Limits::default(),
            depth: 0,
            steering: 0,
            screenshots: 0,
            exit_codes: Vec::new(),
        }
    }

    pub async fn play(mut self) -> Outcome {
        let suite = self.suite;
        self.limits.cancel = self.run.cancel.clone();
        let has_started = self.start().await;
        let setup = if has_started { suite.setup.as_slice() } else { &[] };
        let is_set_up = self.run_section(setup, LONG_LIMIT, &suite.tests).await && has_started;
        for (index, test) in suite.tests.iter().enumerate() {
            self.section = Section::new(Part::Test, &test.name, &test.description);
            if is_set_up && !self.run.cancel.is_cancelled() {
                self.run_section(&test.steps, test.timeout, &suite.tests[index + 1..]).await;
            } else {
                self.section.cut_off = Some(TestStatus::Skipped);
                self.end_section();
            }
        }
        if has_started {
            (self.section, self.limits) = (Section::new(Part::Teardown, "teardown", ""), Limits::default());
            self.run_section(&suite.teardown, LONG_LIMIT, &[]).await;
        }
        self.app.stop().await;
        self.supersede_earlier_runs().await;
        Outcome { kept: self.app.kept, ..self.outcome }
    }

    /// A failure is logged as the setup's.
    async fn start(&mut self) -> bool {
        let first = self.suite.setup.iter().chain(self.suite.tests.iter().flat_map(|test| &test.steps)).next();
        if self.app.is_program() && first.is_some_and(Step::restarts) {
            return !self.run.cancel.is_cancelled();
        }
        self.run.tell_place(format!("{}: starting {}", self.suite.name, self.outcome.target));
        let Err(problem) = self.limits.guard(self.app.start()).await else {
            self.run.hold_service(self.app.span().ok().and_then(|span| span.buffer.dev_server()));
            return true;
        };
        let entry = self.entry(1, format!("start {}", self.outcome.target));
        self.fail(entry, Problem { error: Error::new(problem.error.to_string()), ..problem }).await;
        false
    }

    /// Returns whether it ran to its end, with a healthy app. `later` are the tests after it.
    async fn run_section(&mut self, steps: &[Step], limit: Duration, later: &[Test]) -> bool {
        let (began, part) = (Moment::now(), self.section.part);
        let later_codes: Vec<i32> = later.iter().flat_map(|test| &test.steps).flat_map(Step::exit_codes).collect();
        self.exit_codes = steps.iter().flat_map(Step::exit_codes).chain(later_codes.iter().copied()).collect();
        let depth = self.limits.enter(["setup", "test", "teardown"][part as usize], limit);
        let mut is_whole = true;
        // One step of the teardown is no reason to leave the next one's mess.
        for steps in steps.chunks(if part == Part::Teardown { 1 } else { usize::MAX }) {
            let ran = AssertUnwindSafe(self.steps(steps)).catch_unwind().await;
            if ran.is_err() {
                (self.depth, self.steering) = (0, 0);
                let note = "It hit a bug in Afterimage; stderr has the details.".into();
                self.log(Entry {
                    status: StepStatus::Failed,
                    note,
                    ..self.entry(steps[0].line, self.section.name.clone())
                });
            }
            is_whole &= matches!(ran, Ok(Ok(())));
        }
        self.limits.leave(depth);
        // Without a setup, what went wrong at the start is the first test's.
        if let Some(last) = steps.last() {
            let is_last = later.first().and_then(|test| test.steps.first()).is_none_or(Step::restarts);
            if is_whole && part != Part::Teardown {
                self.limits.cancel.clone().run_until_cancelled(self.app.await_failures(is_last)).await;
            }
            self.exit_codes = later_codes;
            let checkpoint = if is_whole { Checkpoint::End } else { Checkpoint::Restart };
            let line = self.section.entries.last().map_or(last.line, |entry| entry.line);
            is_whole &= self.check_health(line, checkpoint).await.is_ok();
            self.section.errors = self.app.take_errors();
        }
        self.section.duration = Moment::now() - began;
        self.end_section();
        is_whole
    }

    /// Why the app is broken. That is no matter of the teardown's, nor of a run that is cancelled.
    fn health_problem(&mut self, checkpoint: Checkpoint) -> Option<Problem> {
        let is_judged = self.section.part != Part::Teardown && !self.run.cancel.is_cancelled();
        let error = is_judged.then(|| self.app.review_health(checkpoint, &self.exit_codes)).flatten()?;
        Some(Problem { stop: Stop::Unhealthy, error })
    }

    /// A failure is logged as a step of its own.
    async fn check_health(&mut self, line: usize, checkpoint: Checkpoint) -> Result<(), Stop> {
        let Some(problem) = self.health_problem(checkpoint) else { return Ok(()) };
        Err(self.fail(Entry { is_check: true, ..self.entry(line, "the app's health".into()) }, problem).await)
    }

    /// Once the app is ended or started anew, no `verify_exit` can accept how it had ended.
    async fn check_health_before_restart(&mut self, line: usize) -> Result<(), Stop> {
        if self.section.part != Part::Teardown {
            self.limits.cancel.clone().run_until_cancelled(self.app.await_failures(false)).await;
        }
        let exit_codes = std::mem::take(&mut self.exit_codes);
        let outcome = self.check_health(line, Checkpoint::Restart).await;
        self.exit_codes = exit_codes;
        outcome
    }

    fn end_section(&mut self) {
        let section = self.section.clone();
        if section.part == Part::Test || !section.entries.is_empty() {
            self.outcome.sections.push(Arc::new(section));
            self.run.tell_outcome(self.index, self.outcome.clone());
        }
    }

    /// The store's tally is of each test's last whole run.
    async fn supersede_earlier_runs(&self) {
        let whole = self.outcome.sections.iter().filter(|section| section.cut_off.is_none());
        let keys: Vec<String> = whole.map(|section| key(self.suite, section)).collect();
        let (store, target, began) = (self.run.buffers.store.clone(), self.outcome.target.clone(), self.outcome.began);
        let is_earlier = move |Stored { record, .. }: &&Stored| {
            record.timestamp < began
                && record.target == target
                && record.test.as_ref().is_some_and(|test| keys.contains(test))
        };
        compute(move || {
            records::checks(&store)
                .items
                .iter()
                .filter(is_earlier)
                .for_each(|check| records::supersede(&store, check.id))
        })
        .await;
    }

    pub(super) fn key(&self) -> String {
        key(self.suite, &self.section)
    }

    pub(super) fn place(&self, entry: &Entry) -> String {
        format!("{}:{}, in {}", self.suite.name, entry.line, crate::model::text::quote(&self.section.name))
    }

    fn steps<'b>(&'b mut self, steps: &'b [Step]) -> BoxFuture<'b, Result<(), Stop>> {
        Box::pin(async move {
            for step in steps {
                self.step(step).await?;
            }
            Ok(())
        })
    }

    pub(super) async fn nested(&mut self, steps: &[Step]) -> Result<(), Stop> {
        self.depth += 1;
        let outcome = self.steps(steps).await;
        self.depth -= 1;
        outcome
    }

    async fn step(&mut self, step: &Step) -> Result<(), Stop> {
        let first = self.section.entries.len();
        // The others wait for something, and take the timeout as how long.
        let is_limited = !matches!(
            step.kind,
            Kind::Check(_)
                | Kind::Exit(_)
                | Kind::WaitFor { .. }
                | Kind::ActionStep(ActionStep::Tap { .. })
                | Kind::Flow(Flow::If { .. })
        );
        let own = step.timeout.filter(|_| is_limited).map(|length| self.limits.enter("step", length));
        let outcome = match &step.kind {
            Kind::Flow(flow) => self.flow(step, flow).await,
            _ => self.leaf(step).await,
        };
        own.into_iter().for_each(|depth| self.limits.leave(depth));
        match outcome.map_err(|stop| if own.map(Stop::Expired) == Some(stop) { Stop::Failed } else { stop }) {
            Err(Stop::Failed) if step.continues_on_failure => {
                // A button may be optional. A check that is wrong stays so, and only lets the test go on.
                let last = self.section.entries.len().saturating_sub(1).max(first);
                if !self.section.entries[last..].iter().any(|entry| entry.is_check) {
                    self.handle(last, &[StepStatus::Failed]);
                    if matches!(step.kind, Kind::Flow(_)) {
                        let note = "A step within it failed, so the rest of it was not run.".into();
                        self.log(Entry { note, is_doubtful: true, ..self.entry(step.line, step.label.clone()) });
                    }
                }
                Ok(())
            }
            outcome => outcome,
        }
    }

    async fn leaf(&mut self, step: &Step) -> Result<(), Stop> {
        if step.restarts() {
            self.check_health_before_restart(step.line).await?;
        }
        let (began, mut entry) = (Moment::now(), self.entry(step.line, step.label.clone()));
        self.run.tell_place(format!("{}: {}", self.place(&entry), step.label));
        let outcome = self.carry_out(step, &mut entry).await;
        entry.duration = Moment::now() - began;
        match outcome {
            Ok(()) => {
                self.log(entry);
                self.check_health(step.line, Checkpoint::Step).await
            }
            Err(problem) => {
                // A broken app is the likelier cause, so it is named first.
                let problem = match self.health_problem(Checkpoint::Step) {
                    Some(health) if matches!(step.kind, Kind::Exit(_)) => health,
                    Some(Problem { stop, error }) => Problem {
                        stop,
                        error: Error::new(format!("{}\n{}", error.cause(), problem.error.cause_and_detail())),
                    },
                    None => problem,
                };
                Err(self.fail(entry, problem).await)
            }
        }
    }

    async fn carry_out(&mut self, step: &Step, entry: &mut Entry) -> Result<(), Problem> {
        match &step.kind {
            Kind::ActionStep(action) => {
                let done = self.limits.guard(self.app.perform(action, step.timeout)).await?;
                entry.label.extend(done.typed.map(|typed| format!(" {typed}")));
                (entry.is_doubtful, entry.note) = (done.doubt.is_some(), done.doubt.unwrap_or_default());
                Ok(())
            }
            Kind::Check(check) => {
                entry.is_check = true;
                self.check(check, step, entry).await
            }
            Kind::Exit(code) => {
                entry.is_check = true;
                self.limits.guard(self.app.verify_exit(*code, step.timeout)).await
            }
            Kind::Wait(length) => self.limits.guard(sleep(*length)).await,
            Kind::WaitFor { element, is_wanted, poll } => {
                self.wait_for((element, *is_wanted), *poll, step, entry).await
            }
            Kind::Screenshot(name) => {
                let path = self.screenshot_path(name);
                self.limits.guard(self.screenshot(path, entry)).await
            }
            Kind::SaveScreenshot(path) => {
                self.limits.guard(self.screenshot(self.run.buffers.config.path(path), entry)).await
            }
            Kind::Flow(_) => Ok(()),
        }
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

fn key(suite: &Suite, section: &Section) -> String {
    format!("{} › {}", suite.name, section.name)
}
