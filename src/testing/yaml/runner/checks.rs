//! The steps that look: checks, waits and screenshots.

use std::path::PathBuf;
use std::time::Duration;

use super::file_runner::FileRunner;
use super::limits::Problem;
use super::screen::{Screen, Unmet, Wanted};
use super::span::{POLL, STEP_TIMEOUT, Span};
use super::{Entry, Judge, StepStatus, glitches, inspection};
use crate::model::text::quote;
use crate::model::{Error, MatchMode, Moment, Result, VerifyOptions, ms};
use crate::session;
use crate::session::TestCheck;
use crate::store::{self, Status};
use crate::testing::yaml::suite::step::{Check, Step};
use crate::verify::{BaselineStatus, tells_of_progress};

const LONG_WAIT: Duration = ms(10_000);

pub(super) async fn check(
    runner: &mut FileRunner<'_>,
    check: &Check,
    step: &Step,
    entry: &mut Entry,
) -> Result<(), Problem> {
    let (span, limit) = (runner.app.span()?, step.timeout.unwrap_or(STEP_TIMEOUT));
    let (texts, is_wanted) = match check {
        Check::Screen(expected) => return judge(runner, expected.clone(), step.timeout, entry).await,
        Check::Contains(texts) => (texts, true),
        Check::Lacks(texts) => (texts, false),
        Check::Baseline(name) => return baseline(runner, name, entry).await,
        Check::Never(texts) => {
            let mut outcomes = Vec::new();
            for text in texts {
                let outcome = glitches::never(span, Wanted { text, mode: step.matching }, step.timeout);
                let expected = format!("The text {} is not shown at any time since the action.", quote(text));
                outcomes.push((expected, runner.limits.guard(async { Ok(outcome.await) }).await?));
            }
            return conclude(runner, outcomes, entry).await;
        }
        Check::NoGlitch(kinds) => {
            let outcome =
                runner.limits.guard(async { Ok(glitches::no_glitch(span, kinds, step.timeout).await) }).await?;
            let names: Vec<&str> = kinds.iter().map(|kind| kind.name()).collect();
            return conclude(
                runner,
                vec![(format!("There is no glitch of these kinds: {}.", names.join(", ")), outcome)],
                entry,
            )
            .await;
        }
        Check::NoErrors => {
            let waited = runner.limits.guard(async { Ok(glitches::await_errors(span, step.timeout).await) }).await?;
            let outcome = glitches::no_errors(&runner.app.unexpected_errors()).and(waited).map(|()| String::new());
            return conclude(runner, vec![("The action leads to no error.".into(), outcome)], entry).await;
        }
        check => {
            let outcome = runner.limits.guard(async { Ok(inspect(span, check, step.matching, limit).await) }).await?;
            return conclude(runner, vec![(format!("The step {} holds.", quote(&step.label)), outcome)], entry).await;
        }
    };
    let (deadline, mut outcomes) = (Moment::now() + limit, Vec::new());
    for text in texts {
        let (expected, outcome) = if is_wanted {
            let sought = span.await_text(Wanted { text, mode: step.matching }, deadline);
            ("is shown, now or in passing", runner.limits.guard(async { Ok(sought.await) }).await?)
        } else {
            ("is not on screen", runner.limits.guard(async { Ok(lacks(span, text, deadline).await) }).await?)
        };
        let has_failed = matches!(outcome, Err(Unmet::Failed(_)));
        outcomes.push((format!("The text {} {expected}.", quote(text)), outcome));
        if has_failed {
            break;
        }
    }
    conclude(runner, outcomes, entry).await
}

pub(super) async fn wait_for(
    runner: &mut FileRunner<'_>,
    (element, is_wanted): (&str, bool),
    poll: Option<Duration>,
    step: &Step,
    entry: &mut Entry,
) -> Result<(), Problem> {
    let (span, limit) = (runner.app.span()?, step.timeout.unwrap_or(LONG_WAIT));
    let (deadline, every) = (Moment::now() + limit, poll.unwrap_or(POLL).max(ms(10)));
    if !is_wanted {
        // What has not come yet has not gone.
        runner.limits.guard(span.rest(limit)).await?;
    }
    let inspect = |screen: &Screen| if is_wanted { screen.check_shown().map(drop) } else { screen.check_gone() };
    let waited = span.poll(Wanted { text: element, mode: step.matching }, deadline, every, inspect);
    let outcome = runner.limits.guard(async { Ok(waited.await.map(|()| String::new())) }).await?;
    let expected = format!("The text {} is {}on screen.", quote(element), if is_wanted { "" } else { "not " });
    conclude(runner, vec![(expected, outcome)], entry).await
}

/// Each outcome has what was expected. What the text could not settle goes to one verdict.
async fn conclude(
    runner: &mut FileRunner<'_>,
    outcomes: Vec<(String, Result<String, Unmet>)>,
    entry: &mut Entry,
) -> Result<(), Problem> {
    let (mut notes, mut open) = (Vec::new(), Vec::new());
    for (expected, outcome) in outcomes {
        match outcome {
            Ok(note) => notes.push(note),
            Err(Unmet::Failed(error)) => return Err(error.into()),
            Err(Unmet::Unsure(why)) => open.push(format!("{expected} The text alone cannot tell. {why}")),
        }
    }
    entry.note = [&open[..], &notes].concat().join(" ").trim().to_owned();
    if open.is_empty() { Ok(()) } else { judge(runner, open.join(" "), Some(Duration::ZERO), entry).await }
}

/// A baseline that nobody has asked for or seen is no pass.
async fn baseline(runner: &mut FileRunner<'_>, name: &str, entry: &mut Entry) -> Result<(), Problem> {
    let span = runner.app.span()?;
    runner.limits.guard(span.rest(STEP_TIMEOUT)).await?;
    let (baseline, updates_baseline) = (Some(name.to_owned()), runner.run.updates_baselines);
    let answer = runner
        .limits
        .guard(span.look(VerifyOptions { baseline, updates_baseline, timeout: Some(Duration::ZERO), ..span.ask() }))
        .await?;
    let baseline = answer.baseline.ok_or_else(|| Error::new("The baseline was not looked at."))?;
    if let Some((sheet, _)) = &baseline.sheet {
        let path = screenshot_path(runner, name).with_extension(sheet.extension());
        entry.screenshot = store::replace(&path, &sheet.bytes).ok().map(|()| path);
    }
    (entry.note, entry.is_doubtful) = (baseline.describe(), baseline.status == BaselineStatus::Updated);
    match baseline.status {
        BaselineStatus::Same if !answer.pending.is_empty() => Err(Error::new(format!(
            "The screen is as in the baseline, but {} is still pending.",
            quote(&answer.pending[0])
        ))
        .into()),
        BaselineStatus::Same | BaselineStatus::Updated => Ok(()),
        BaselineStatus::Different | BaselineStatus::Missing => Err(Error::new(&entry.note).into()),
        BaselineStatus::Saved => {
            let expected = format!("The screen looks right: it has just been saved as the baseline {}.", quote(name));
            judge(runner, expected, Some(Duration::ZERO), entry).await?;
            entry.is_doubtful = entry.status == StepStatus::Pending;
            Ok(())
        }
    }
}

/// Saves the span as a check. Its verdict is waited for, or left for later.
pub(super) async fn judge(
    runner: &mut FileRunner<'_>,
    expected: String,
    timeout: Option<Duration>,
    entry: &mut Entry,
) -> Result<(), Problem> {
    match verdict(runner, expected, timeout, entry).await? {
        None | Some(Status::Pass) => Ok(()),
        Some(_) => Err(Error::new(&entry.note).into()),
    }
}

/// `None` if it is left for later.
pub(super) async fn verdict(
    runner: &mut FileRunner<'_>,
    expected: String,
    timeout: Option<Duration>,
    entry: &mut Entry,
) -> Result<Option<Status>, Problem> {
    let is_deferred = match runner.run.judge {
        Judge::AtOnce => runner.run.cancel.is_cancelled(),
        Judge::Later => runner.steering == 0 || runner.run.cancel.is_cancelled(),
        Judge::Absent => true,
    };
    let (span, test_check) = (runner.app.span()?, TestCheck { test: runner.key(), is_deferred });
    let ask = span.ask();
    let ask = VerifyOptions {
        expected: Some(expected),
        timeout,
        max_images: if is_deferred { 0 } else { ask.max_images },
        ..ask
    };
    let answer = runner
        .limits
        .guard(session::verify::verify_step(&runner.run.buffers, &span.buffer, span.mark.clone(), ask, test_check))
        .await?;
    (entry.check, entry.status, entry.is_doubtful) = (answer.check_id(), StepStatus::Pending, false);
    if is_deferred {
        let unsaved = answer.check.and_then(Result::err);
        return unsaved.map_or(Ok(None), |error| Err(error.within("It cannot be judged later").into()));
    }
    let asked = Moment::now();
    let given = runner.run.cancel.run_until_cancelled(runner.run.ask(runner.place(entry), answer)).await.flatten();
    runner.limits.postpone(Moment::now() - asked);
    // A cancel ends the test. A teardown goes on, with this check left pending.
    let Some((status, evidence)) = given else { return runner.limits.guard(async { Ok(None) }).await };
    entry.take(status, &evidence);
    Ok(Some(status))
}

/// `path` may be written over: the test names it anew at each run.
pub(super) async fn screenshot(runner: &FileRunner<'_>, path: PathBuf, entry: &mut Entry) -> Result<()> {
    let span = runner.app.span()?;
    span.rest(STEP_TIMEOUT).await?;
    session::view::save_screenshot(&span.buffer, &path).await?;
    entry.screenshot = Some(path);
    Ok(())
}

/// A file among the reports that no other screenshot of this run has.
pub(super) fn screenshot_path(runner: &mut FileRunner<'_>, name: &str) -> PathBuf {
    let name = name.trim_end_matches(".png").chars().take(60);
    let stem: String = name.map(|c| if c.is_alphanumeric() || c == '-' { c } else { '_' }).collect();
    runner.screenshots += 1;
    runner.outcome.reports().join(format!("{}-{stem}.png", runner.screenshots))
}

/// A text that is there may still go, as "Loading" does. But an error that shows for two seconds is no pass.
async fn lacks(span: &Span, text: &str, deadline: Moment) -> Result<String, Unmet> {
    span.rest(deadline - Moment::now()).await?;
    let first = span.screen(text.into()).await;
    if first.as_ref().is_ok_and(|screen| screen.check_gone().is_ok()) {
        return Ok(String::new());
    }
    span.poll(text.into(), deadline, POLL, Screen::check_gone).await?;
    match first.as_ref().ok().and_then(Screen::lingering) {
        Some(found) if found.shown > span.mark.at && !tells_of_progress(&found.line) => Err(Unmet::Unsure(format!(
            "It came with the last action, in the line {}, and went again. wait_for_gone would allow that.",
            quote(&found.line)
        ))),
        Some(_) => Ok(format!("{} was on screen, and went within the timeout.", quote(text))),
        None => Ok(String::new()),
    }
}

/// The checks of an element on the present screen.
async fn inspect(span: &Span, check: &Check, mode: MatchMode, limit: Duration) -> Result<String, Unmet> {
    let deadline = Moment::now() + limit;
    span.rest(limit).await?;
    match check {
        Check::Element { element, enabled, selected } => {
            span.poll(element.as_str().into(), deadline, POLL, |screen| {
                inspection::has_states(screen, *enabled, *selected)
            })
            .await
        }
        Check::Text { element, contains, equals, matches } => {
            let inspect = |screen: &Screen| {
                inspection::has_text(screen, (contains.as_deref(), mode), equals.as_deref(), matches.as_ref())
            };
            span.poll(element.as_str().into(), deadline, POLL, inspect).await
        }
        Check::Count { element, least, most } => {
            span.poll(element.as_str().into(), deadline, POLL, |screen| inspection::has_count(screen, *least, *most))
                .await
        }
        Check::Value { element, above, below, equals } => {
            span.poll(element.as_str().into(), deadline, POLL, |screen| {
                inspection::has_value(screen, *above, *below, *equals)
            })
            .await
        }
        _ => Err(Error::new("That is no check of an element.").into()),
    }
}
