//! An app that says that it is at work and is not, and one that is too busy to answer.

use std::time::Duration;

use super::causes;
use super::evidence::{Evidence, millis};
use super::finding::Finding;
use crate::model::text::quote_up_to;
use crate::model::{FindingKind, Interval, Moment, Rect, WidgetRole, ms};
use crate::verify::progress::is_busy_sign;

/// A busy indicator with nothing pending is stuck after this long, which the default wait allows for.
const IDLE: Duration = ms(2400);
/// Where requests cannot be seen, it is given longer.
const UNEXPLAINED: Duration = ms(5000);
const FROZEN: Duration = ms(500);
/// A page's scripts take this long to start, and nobody tries to use it meanwhile.
const STARTS_UP: Duration = ms(6000);
/// A spinner is at most this wide and high.
const SPINNER: i32 = 128;

pub fn stuck(evidence: &Evidence) -> Vec<Finding> {
    let (snapshot, now) = (evidence.snapshot, evidence.outcome.now);
    let Some((since, place, what)) = indicator(evidence) else { return Vec::new() };
    let own = evidence.requests.iter().filter(|request| request.started >= evidence.mark);
    let idle_since = own.clone().map(|request| request.ended.unwrap_or(now)).fold(since, Moment::max);
    let sees_requests = snapshot.state.identity.kind == crate::model::TargetKind::Page;
    // A number or a bar that has moved since is progress.
    let last_news = evidence.new_lines().map(|span| span.shown).fold(idle_since, Moment::max);
    if now - last_news < if sees_requests { IDLE } else { UNEXPLAINED } || !evidence.outcome.pending.is_empty() {
        return Vec::new();
    }
    let during = Interval::new(since, now);
    let text = format!(
        "{what} has gone on for {}{}",
        millis(during),
        if sees_requests { ", with no request pending" } else { "" }
    );
    let last = own.max_by_key(|request| request.ended).and_then(|request| request.ended);
    let cause = last
        .and_then(|end| causes::before(evidence, end))
        .map(|cause| format!("before that, {}", cause.replace("had just", "had")));
    vec![Finding { cause, ..evidence.finding(FindingKind::Stuck, during, place, text) }]
}

/// The one that the action brought, and that is still there: since when, where, and what it is.
fn indicator(evidence: &Evidence) -> Option<(Moment, Option<Rect>, String)> {
    let analysis = &evidence.outcome.analysis;
    let mut signs = evidence
        .new_lines()
        .filter(|span| span.gone.is_none() && !span.line.scrolled_in && is_busy_sign(&span.line.text));
    // A terminal keeps its "Installing..." for good.
    let sign = signs.next().filter(|_| !evidence.snapshot.state.identity.kind.is_terminal());
    let sign = sign.map(|span| (span.shown, span.line.rect, quote_up_to(&span.line.text, 60)));
    // A meter has the same role as a spinner, but stands still.
    let moves = |rect: Rect| {
        analysis.loops().iter().map(|one| one.place).chain(analysis.still_moving()).any(|place| place.overlaps(rect))
    };
    let mut bars =
        evidence.widgets(WidgetRole::Progress).filter(|span| span.shown > evidence.mark && span.gone.is_none());
    let is_countdown = |rect: Rect| {
        evidence.widgets(WidgetRole::Notice).any(|notice| notice.widget.rect.overlaps(rect) && rect.width > SPINNER)
    };
    let bar = bars
        .find(|span| moves(span.widget.rect) && !is_countdown(span.widget.rect))
        .map(|span| (span.shown, Some(span.widget.rect)));
    // A page that has just come may loop for decoration.
    let mut loops = analysis
        .loops()
        .iter()
        .filter(|one| one.place.width.max(one.place.height) <= SPINNER && !evidence.has_navigated(one.since));
    let is_pressed = |place: Rect| {
        evidence
            .snapshot
            .touched_controls
            .iter()
            .any(|(_, control)| control.grown(SPINNER / 8).encloses(place) && place.width * 2 > control.width)
    };
    let spinner = loops.find(|one| !is_pressed(one.place)).map(|one| (one.since, Some(one.place)));
    sign.or_else(|| bar.or(spinner).map(|(since, place)| (since, place, "a busy indicator".into())))
}

pub fn freezes(evidence: &Evidence) -> Vec<Finding> {
    let snapshot = evidence.snapshot;
    let is_starting = |at: Moment| {
        evidence.has_navigated(at) && !evidence.has_navigated(at - STARTS_UP)
            || at - snapshot.state.identity.started < STARTS_UP && evidence.mark <= snapshot.state.identity.started
    };
    let tasks =
        snapshot.long_tasks.iter().filter(|task| task.during.length() >= FROZEN && !is_starting(task.during.start));
    let of_task = |task: &crate::model::LongTask| {
        let cause =
            (!task.script.is_empty()).then(|| format!("the script {} was running", quote_up_to(&task.script, 100)));
        Finding {
            cause,
            ..evidence.finding(
                FindingKind::Freeze,
                task.during,
                None,
                format!("the page could not answer for {}", millis(task.during)),
            )
        }
    };
    let reported: Vec<Finding> = tasks.map(of_task).collect();
    // Frames that the recorder has missed look just the same.
    let is_recorded = |during: Interval| snapshot.gaps.iter().all(|gap| !gap.during.meets(during, ms(1)));
    let stall = reported
        .is_empty()
        .then(|| evidence.outcome.analysis.stall())
        .flatten()
        .filter(|&(during, _)| is_recorded(during) && !is_starting(during.start));
    let seen = stall.map(|(during, place)| {
        evidence.finding(
            FindingKind::Freeze,
            during,
            place,
            format!("an animation, and all else, stood still for {}", millis(during)),
        )
    });
    reported.into_iter().chain(seen).collect()
}
