//! Whether a condition holds, for the steps that choose what runs next.

use std::time::Duration;

use super::file_runner::FileRunner;
use super::limits::Stop;
use super::screen::Unmet;
use super::span::STEP_TIMEOUT;
use super::{Entry, Judge, StepStatus, TestStatus, checks};
use crate::model::Error;
use crate::model::text::quote;
use crate::store::{Status, records};
use crate::testing::yaml::suite::step::{Condition, Flow, Kind, Step};

pub async fn holds(
    runner: &mut FileRunner<'_>,
    step: &Step,
    Condition { elements, takes_any, screen }: &Condition,
) -> Result<bool, Stop> {
    for element in elements {
        if shows(runner, step, element).await? == *takes_any {
            return Ok(*takes_any);
        }
    }
    match screen {
        Some(described) => is_seen(runner, step, described).await,
        None => Ok(!takes_any),
    }
}

/// No later verdict could make up for the steps that were not run, so without a model the test ends here.
async fn is_seen(runner: &mut FileRunner<'_>, step: &Step, described: &str) -> Result<bool, Stop> {
    let mut entry = runner.entry(step.line, step.label.clone());
    if matches!(runner.run.judge, Judge::Absent) {
        let note = "It takes a model to choose what runs next, so the test ends here. run_test has one.".into();
        runner.section.cut_off = Some(TestStatus::Unjudged);
        runner.log(Entry { status: StepStatus::Pending, is_doubtful: true, note, ..entry });
        return Err(Stop::Unjudged);
    }
    runner.steering += 1;
    let verdict = checks::verdict(
        runner,
        format!("{described} (a condition: pass if it holds, fail if it does not)"),
        step.timeout,
        &mut entry,
    )
    .await;
    runner.steering -= 1;
    match verdict {
        Ok(Some(status @ (Status::Pass | Status::Fail))) => {
            // A condition that does not hold is no failure, so it stays out of the tally.
            entry.check.into_iter().for_each(|id| records::supersede(&runner.run.buffers.store, id));
            Ok(status == Status::Pass)
        }
        Ok(_) => Err(runner.fail(entry, Error::new("It could not be told whether the condition holds.").into()).await),
        Err(problem) => Err(runner.fail(entry, problem).await),
    }
}

pub async fn shows(runner: &mut FileRunner<'_>, step: &Step, element: &str) -> Result<bool, Stop> {
    let limit = step.timeout.filter(|_| matches!(step.kind, Kind::Flow(Flow::If { .. }))).unwrap_or(STEP_TIMEOUT);
    match runner.limits.guard(async { Ok(runner.app.span()?.shows(element, limit).await) }).await {
        Ok(Ok(is_present)) => Ok(is_present),
        Ok(Err(Unmet::Unsure(why))) => assume_absent(runner, step, element, &why).await.map(|()| false),
        Ok(Err(Unmet::Failed(error))) => Err(runner.fail_block(step, error.into()).await),
        Err(problem) => Err(runner.fail_block(step, problem).await),
    }
}

/// The test goes on as if the element were absent, and passes only if a verdict bears that out.
async fn assume_absent(runner: &mut FileRunner<'_>, step: &Step, element: &str, why: &str) -> Result<(), Stop> {
    let mut entry = Entry { is_check: true, note: why.to_owned(), ..runner.entry(step.line, step.label.clone()) };
    let expected = format!("The text {} is not on screen. The text alone cannot tell. {why}", quote(element));
    match checks::judge(runner, expected, Some(Duration::ZERO), &mut entry).await {
        Ok(()) => {
            runner.log(entry);
            Ok(())
        }
        Err(problem) => Err(runner.fail(entry, problem).await),
    }
}
