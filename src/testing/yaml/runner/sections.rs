//! Runs a test file: its setup, its tests and its teardown.

use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures_util::FutureExt;

use super::file_runner::{FileRunner, key};
use super::limits::{Limits, Problem};
use super::monitor::Checkpoint;
use super::{Entry, Outcome, Part, Section, StepStatus, TestStatus, steps};
use crate::model::{Error, Moment, RuleChange, Rules, ms};
use crate::process::compute;
use crate::store::{Stored, records};
use crate::testing::yaml::suite::Test;
use crate::testing::yaml::suite::step::Step;

/// For the setup and the teardown, which may build an app.
const LONG_LIMIT: Duration = ms(600_000);

pub async fn play(mut runner: FileRunner<'_>) -> Outcome {
    let suite = runner.suite;
    runner.limits.cancel = runner.run.cancel.clone();
    let has_started = start(&mut runner).await;
    let setup = if has_started { suite.setup.as_slice() } else { &[] };
    let is_set_up = run_section(&mut runner, setup, LONG_LIMIT, &suite.tests).await && has_started;
    for (index, test) in suite.tests.iter().enumerate() {
        runner.section = Section::new(Part::Test, &test.name, &test.description);
        if is_set_up && !runner.run.cancel.is_cancelled() {
            run_section(&mut runner, &test.steps, test.timeout, &suite.tests[index + 1..]).await;
        } else {
            runner.section.cut_off = Some(TestStatus::Skipped);
            runner.end_section();
        }
    }
    if has_started {
        (runner.section, runner.limits) = (Section::new(Part::Teardown, "teardown", ""), Limits::default());
        run_section(&mut runner, &suite.teardown, LONG_LIMIT, &[]).await;
    }
    runner.app.stop().await;
    supersede_earlier_runs(&runner).await;
    Outcome { kept: runner.app.kept, ..runner.outcome }
}

/// A failure is logged as the setup's.
async fn start(runner: &mut FileRunner<'_>) -> bool {
    let first = runner.suite.setup.iter().chain(runner.suite.tests.iter().flat_map(|test| &test.steps)).next();
    if runner.app.is_program() && first.is_some_and(Step::restarts) {
        return !runner.run.cancel.is_cancelled();
    }
    runner.run.tell_place(format!("{}: starting {}", runner.suite.name, runner.outcome.target));
    let Err(problem) = runner.limits.guard(runner.app.start()).await else {
        runner.run.hold_service(runner.app.span().ok().and_then(|span| span.buffer.dev_server()));
        return true;
    };
    let entry = runner.entry(1, format!("start {}", runner.outcome.target));
    runner.fail(entry, Problem { error: Error::new(problem.error.to_string()), ..problem }).await;
    false
}

/// Returns whether it ran to its end, with a healthy app. `later` are the tests after it.
async fn run_section(runner: &mut FileRunner<'_>, steps: &[Step], limit: Duration, later: &[Test]) -> bool {
    let (began, part) = (Moment::now(), runner.section.part);
    let later_codes: Vec<i32> = later.iter().flat_map(|test| &test.steps).flat_map(Step::exit_codes).collect();
    runner.exit_codes = steps.iter().flat_map(Step::exit_codes).chain(later_codes.iter().copied()).collect();
    let depth = runner.limits.enter(["setup", "test", "teardown"][part as usize], limit);
    let (mut is_whole, rules) = (true, runner.app.rules());
    // One step of the teardown is no reason to leave the next one's mess.
    for steps in steps.chunks(if part == Part::Teardown { 1 } else { usize::MAX }) {
        let ran = AssertUnwindSafe(steps::run(runner, steps)).catch_unwind().await;
        if ran.is_err() {
            (runner.depth, runner.steering) = (0, 0);
            let note = "It hit a bug in Afterimage; stderr has the details.".into();
            runner.log(Entry {
                status: StepStatus::Failed,
                note,
                ..runner.entry(steps[0].line, runner.section.name.clone())
            });
        }
        is_whole &= matches!(ran, Ok(Ok(())));
    }
    runner.limits.leave(depth);
    // Without a setup, what went wrong at the start is the first test's.
    if let Some(last) = steps.last() {
        let is_last = later.first().and_then(|test| test.steps.first()).is_none_or(Step::restarts);
        if is_whole && part != Part::Teardown {
            runner.limits.cancel.clone().run_until_cancelled(runner.app.await_failures(is_last)).await;
        }
        runner.exit_codes = later_codes;
        let checkpoint = if is_whole { Checkpoint::End } else { Checkpoint::Restart };
        let line = runner.section.entries.last().map_or(last.line, |entry| entry.line);
        is_whole &= runner.check_health(line, checkpoint).await.is_ok();
        runner.section.errors = runner.app.take_errors();
        if part == Part::Test {
            end_mocks(runner, &rules, line, is_whole, later.is_empty()).await;
        }
    }
    runner.section.duration = Moment::now() - began;
    runner.end_section();
    is_whole
}

/// A test's mocks and its throttle end with it, and leave those of the setup. A mock that matched nothing has tested nothing.
async fn end_mocks(runner: &mut FileRunner<'_>, before: &Rules, line: usize, is_whole: bool, is_last: bool) {
    let (now, entry) = (runner.app.rules(), runner.entry(line, "the mocks".into()));
    match (now.unused(before.mocks.len()), now.unused(0)) {
        (Some(note), _) if is_whole => drop(runner.fail(entry.clone(), Error::new(note).into()).await),
        // The tests that it is meant for may have been left out by their tags.
        (None, Some(note)) if is_last => runner.log(Entry { note, is_doubtful: true, ..entry.clone() }),
        _ => {}
    }
    let has_changed = now.mocks.len() > before.mocks.len() || now.throttle != before.throttle;
    if has_changed
        && let Err(error) = runner.app.change_network(RuleChange::BackTo(before.mocks.len(), before.throttle)).await
        && is_whole
    {
        runner.fail(entry, error.into()).await;
    }
}

/// The store's tally is of each test's last whole run.
async fn supersede_earlier_runs(runner: &FileRunner<'_>) {
    let whole = runner.outcome.sections.iter().filter(|section| section.cut_off.is_none());
    let keys: Vec<String> = whole.map(|section| key(runner.suite, section)).collect();
    let (store, target, began) =
        (runner.run.buffers.store.clone(), runner.outcome.target.clone(), runner.outcome.began);
    let is_earlier = move |Stored { record, .. }: &&Stored| {
        record.timestamp < began
            && record.target == target
            && record.test.as_ref().is_some_and(|test| keys.contains(test))
    };
    compute(move || {
        records::checks(&store).items.iter().filter(is_earlier).for_each(|check| records::supersede(&store, check.id))
    })
    .await;
}
