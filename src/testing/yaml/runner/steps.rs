//! Runs steps in their order, and those that hold others: conditions, retries, loops and `try`.

use std::time::Duration;

use futures_util::future::BoxFuture;

use super::conditions::{holds, shows};
use super::file_runner::{FileRunner, sleep};
use super::limits::{Problem, Stop};
use super::monitor::Checkpoint;
use super::{Entry, StepStatus, checks};
use crate::model::text::{count, quote};
use crate::model::{Error, Moment, Result};
use crate::testing::yaml::suite::step::{ActionStep, Flow, Kind, Loop, Step};

/// For a loop that names no limit of its own.
const MAX_ROUNDS: u32 = 100;

pub fn run<'b>(runner: &'b mut FileRunner<'_>, steps: &'b [Step]) -> BoxFuture<'b, Result<(), Stop>> {
    Box::pin(async move {
        for step in steps {
            run_step(runner, step).await?;
        }
        Ok(())
    })
}

async fn nested(runner: &mut FileRunner<'_>, steps: &[Step]) -> Result<(), Stop> {
    runner.depth += 1;
    let outcome = run(runner, steps).await;
    runner.depth -= 1;
    outcome
}

async fn run_step(runner: &mut FileRunner<'_>, step: &Step) -> Result<(), Stop> {
    let first = runner.section.entries.len();
    // The others wait for something, and take the timeout as how long.
    let is_limited = !matches!(
        step.kind,
        Kind::Check(_)
            | Kind::Exit(_)
            | Kind::WaitFor { .. }
            | Kind::Action(ActionStep::Tap { .. } | ActionStep::TypeIn { .. })
            | Kind::Flow(Flow::If { .. })
    );
    let own = step.timeout.filter(|_| is_limited).map(|length| runner.limits.enter("step", length));
    let outcome = match &step.kind {
        Kind::Flow(flow) => run_flow(runner, step, flow).await,
        _ => leaf(runner, step).await,
    };
    own.into_iter().for_each(|depth| runner.limits.leave(depth));
    match outcome.map_err(|stop| if own.map(Stop::Expired) == Some(stop) { Stop::Failed } else { stop }) {
        Err(Stop::Failed) if step.continues_on_failure => {
            // A button may be optional. A check that is wrong stays so, and only lets the test go on.
            let last = runner.section.entries.len().saturating_sub(1).max(first);
            if !runner.section.entries[last..].iter().any(|entry| entry.is_check) {
                runner.handle(last, &[StepStatus::Failed]);
                if matches!(step.kind, Kind::Flow(_)) {
                    let note = "A step within it failed, so the rest of it was not run.".into();
                    runner.log(Entry { note, is_doubtful: true, ..runner.entry(step.line, step.label.clone()) });
                }
            }
            Ok(())
        }
        outcome => outcome,
    }
}

async fn leaf(runner: &mut FileRunner<'_>, step: &Step) -> Result<(), Stop> {
    if step.restarts() {
        runner.check_health_before_restart(step.line).await?;
    }
    let (began, mut entry) = (Moment::now(), runner.entry(step.line, step.label.clone()));
    runner.run.tell_place(format!("{}: {}", runner.place(&entry), step.label));
    let outcome = carry_out(runner, step, &mut entry).await;
    entry.duration = Moment::now() - began;
    match outcome {
        Ok(()) => {
            runner.log(entry);
            runner.check_health(step.line, Checkpoint::Step).await
        }
        Err(problem) => {
            // A broken app is the likelier cause, so it is named first.
            let problem = match runner.health_problem(Checkpoint::Step) {
                Some(health) if matches!(step.kind, Kind::Exit(_)) => health,
                Some(Problem { stop, error }) => Problem {
                    stop,
                    error: Error::new(format!("{}\n{}", error.cause(), problem.error.cause_and_detail())),
                },
                None => problem,
            };
            Err(runner.fail(entry, problem).await)
        }
    }
}

async fn carry_out(runner: &mut FileRunner<'_>, step: &Step, entry: &mut Entry) -> Result<(), Problem> {
    match &step.kind {
        Kind::Action(action) => {
            let done = runner.limits.guard(runner.app.perform(action, step.timeout)).await?;
            entry.label.extend(done.typed.map(|typed| format!(" {typed}")));
            (entry.is_doubtful, entry.note) = (done.doubt.is_some(), done.doubt.unwrap_or_default());
            Ok(())
        }
        Kind::Check(check) => {
            entry.is_check = true;
            checks::check(runner, check, step, entry).await
        }
        Kind::Exit(code) => {
            entry.is_check = true;
            runner.limits.guard(runner.app.verify_exit(*code, step.timeout)).await
        }
        Kind::Network(change) => runner.limits.guard(runner.app.change_network(change.clone())).await,
        Kind::Wait(length) => runner.limits.guard(sleep(*length)).await,
        Kind::WaitFor { element, is_wanted, poll } => {
            checks::wait_for(runner, (element, *is_wanted), *poll, step, entry).await
        }
        Kind::Screenshot(name) => {
            let path = checks::screenshot_path(runner, name);
            runner.limits.guard(checks::screenshot(runner, path, entry)).await
        }
        Kind::SaveScreenshot(path) => {
            runner.limits.guard(checks::screenshot(runner, runner.run.buffers.config.path(path), entry)).await
        }
        Kind::Flow(_) => Ok(()),
    }
}

async fn run_flow(runner: &mut FileRunner<'_>, step: &Step, flow: &Flow) -> Result<(), Stop> {
    match flow {
        Flow::If { condition, present, absent } => {
            let is_present = holds(runner, step, condition).await?;
            let notes = if condition.elements.len() == 1 && condition.screen.is_none() {
                ["It is absent.", "It is present."]
            } else {
                ["It does not hold.", "It holds."]
            };
            runner.heading(step, notes[usize::from(is_present)]);
            nested(runner, if is_present { present } else { absent }).await
        }
        Flow::Group(steps) => {
            runner.heading(step, "");
            nested(runner, steps).await
        }
        Flow::Try { steps, catch } => {
            runner.heading(step, "");
            let first = runner.section.entries.len();
            match steered(runner, steps).await {
                Err(Stop::Failed) => {
                    runner.handle(first, &[StepStatus::Failed]);
                    nested(runner, catch).await
                }
                outcome => outcome,
            }
        }
        Flow::Retry { attempts, delay, until, steps } => {
            retry(runner, step, *attempts, *delay, until.as_deref(), steps).await
        }
        Flow::Repeat(rules) => repeat(runner, step, rules).await,
        Flow::Break => {
            runner.heading(step, "");
            Err(Stop::Break)
        }
    }
}

/// Steps whose verdicts decide what runs next, and so are not put off.
async fn steered(runner: &mut FileRunner<'_>, steps: &[Step]) -> Result<(), Stop> {
    runner.steering += 1;
    let outcome = nested(runner, steps).await;
    runner.steering -= 1;
    outcome
}

/// Also where a loop notices that its time is up.
async fn pause(runner: &mut FileRunner<'_>, step: &Step, length: Duration) -> Result<(), Stop> {
    match runner.limits.guard(sleep(length)).await {
        Ok(()) => Ok(()),
        Err(problem) => Err(runner.fail_block(step, problem).await),
    }
}

async fn retry(
    runner: &mut FileRunner<'_>,
    step: &Step,
    attempts: u32,
    delay: Duration,
    until: Option<&str>,
    steps: &[Step],
) -> Result<(), Stop> {
    for attempt in 1..=attempts {
        runner.heading(step, &format!("Attempt {attempt}."));
        let first = runner.section.entries.len();
        let has_passed = match steered(runner, steps).await {
            Ok(()) => runner.section.entries[first..].iter().all(|entry| entry.status != StepStatus::Failed),
            Err(Stop::Failed) => false,
            Err(stop) => return Err(stop),
        };
        if has_passed && has_arrived(runner, step, until).await? {
            return Ok(());
        }
        if attempt == attempts {
            if !has_passed {
                return Err(Stop::Failed);
            }
            break;
        }
        pause(runner, step, delay).await?;
        if has_passed && !delay.is_zero() && has_arrived(runner, step, until).await? {
            return Ok(());
        }
        runner.handle(first, &[StepStatus::Failed, StepStatus::Pending]);
    }
    let cause =
        format!("{} had not come after {}.", quote(until.unwrap_or_default()), count(attempts as usize, "attempt"));
    Err(give_up(runner, step, cause, until.unwrap_or_default()).await)
}

async fn has_arrived(runner: &mut FileRunner<'_>, step: &Step, until: Option<&str>) -> Result<bool, Stop> {
    match until {
        Some(element) => shows(runner, step, element).await,
        None => Ok(true),
    }
}

async fn repeat(
    runner: &mut FileRunner<'_>,
    step: &Step,
    Loop { times, conditions, max_iterations, steps }: &Loop,
) -> Result<(), Stop> {
    runner.heading(step, "");
    // With no condition to miss, the limit is only a number of rounds.
    let rounds = if conditions.is_empty() { times.iter().chain(max_iterations).min().copied() } else { *times };
    let most = max_iterations.or(*times).unwrap_or(MAX_ROUNDS);
    for round in 0.. {
        if rounds == Some(round) {
            break;
        }
        for (element, goes_on_if) in conditions {
            if shows(runner, step, element).await? != *goes_on_if {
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
            return Err(
                give_up(runner, step, format!("After {}, {state}.", count(most as usize, "round")), element).await
            );
        }
        pause(runner, step, Duration::ZERO).await?;
        match steered(runner, steps).await {
            Err(Stop::Break) => break,
            outcome => outcome?,
        }
    }
    Ok(())
}

async fn give_up(runner: &mut FileRunner<'_>, step: &Step, cause: String, element: &str) -> Stop {
    let screen = runner.limits.guard(async { runner.app.span()?.screen(element.into()).await }).await;
    let instead = screen.ok().filter(|_| !element.is_empty()).map(|screen| screen.instead(&[])).unwrap_or_default();
    runner.fail_block(step, Problem::from(Error::new(format!("{cause} {instead}").trim_end()))).await
}
