//! What the action changed, and what then went back by itself.

use std::time::Duration;

use super::causes;
use super::evidence::{Evidence, SOON, millis, name};
use super::finding::Finding;
use crate::analysis::{Kind, State};
use crate::model::text::{quote_up_to, without_digits};
use crate::model::{FindingKind, Interval, Moment, Rect, TargetKind, TextSpan, WidgetRole, ms};

/// An optimistic change shows at once. What comes later is a message.
const OPTIMISTIC: Duration = ms(400);
/// What is gone for less than this has flickered.
const BELIEVED: Duration = ms(350);
/// A checkbox or a switch is at most this wide, in heights of a line. Wider is a label such as "Copied".
const TOGGLE: i32 = 80;
/// A line that comes back is at most this far from where it was.
const SAME_PLACE: i32 = 4;
/// A terminal program has its status line within so many rows of its bottom.
const STATUS_ROWS: i32 = 4;

pub fn reverted(evidence: &Evidence) -> Vec<Finding> {
    if evidence.has_navigated(evidence.outcome.now) {
        return Vec::new();
    }
    let by_words = || line_that_came_back(evidence).or_else(|| row_that_left(evidence));
    let by_pixels = || status_that_went_back(evidence).or_else(|| rows_that_moved_back(evidence));
    let found = toggle(evidence)
        .or_else(|| toggle_under_a_ripple(evidence))
        .or_else(|| if evidence.has_text() { by_words() } else { by_pixels() });
    found
        .map(|finding| Finding { cause: causes::before(evidence, finding.during.end), ..finding })
        .into_iter()
        .collect()
}

fn is_prompt(evidence: &Evidence, at: Moment) -> bool {
    at <= evidence.request.mark.done + OPTIMISTIC
}

/// The controls that the action pressed.
fn pressed<'a>(evidence: &'a Evidence) -> impl Iterator<Item = Rect> + 'a {
    let touched = evidence.snapshot.touched_controls.iter().chain(&evidence.snapshot.changed_controls);
    touched.filter(|(at, _)| *at >= evidence.mark - SOON / 4).map(|&(_, rect)| rect)
}

fn toggle(evidence: &Evidence) -> Option<Finding> {
    let is_toggle = |state: &&&State| {
        let is_its_place = pressed(evidence).any(|control| control.grown(TOGGLE / 3).encloses(state.region));
        let is_small = state.region.width <= TOGGLE && state.text.is_empty();
        let went_back = state.kind == Kind::Emptied
            || state.kind == Kind::Held && is_prompt(evidence, state.during.start) && state.looks.is_as_at_mark_now;
        is_its_place
            && is_small
            && went_back
            && state.during.length() >= SOON / 2
            && !evidence.was_busy(state.during, Some(state.region))
    };
    // In a video the pressed control is only a guess.
    let is_known = evidence.snapshot.state.identity.kind != TargetKind::Video;
    let state = evidence.states.iter().find(is_toggle).filter(|_| is_known)?;
    let text = match state.kind {
        Kind::Emptied => format!("the control went back for {}, and then changed again", millis(state.during)),
        _ => format!("the control changed, and went back after {}", millis(state.during)),
    };
    let finding = evidence.finding_of(FindingKind::Reverted, state, text);
    Some(finding)
}

/// A ripple keeps a tick from ever standing still. The source has said that this control's state changed.
fn toggle_under_a_ripple(evidence: &Evidence) -> Option<Finding> {
    let is_toggle = |(at, rect): &&(Moment, Rect)| is_prompt(evidence, *at) && rect.width <= TOGGLE;
    let &(_, control) = evidence
        .snapshot
        .changed_controls
        .iter()
        .find(is_toggle)
        .filter(|_| evidence.snapshot.changed_controls.len() == 1)?;
    let during = evidence.outcome.analysis.other_look(control).filter(|during| during.length() >= SOON)?;
    Some(evidence.finding(
        FindingKind::Reverted,
        during,
        control,
        format!("the control changed, and went back after {}", millis(during)),
    ))
}

/// A status that has its old words again, or a row that is back.
fn line_that_came_back(evidence: &Evidence) -> Option<Finding> {
    evidence.old_lines().find_map(|old| {
        let (gone, place) = (old.gone.filter(|&gone| is_prompt(evidence, gone))?, old.line.rect?);
        let is_there = |span: &&TextSpan| {
            span.line.first_rect().is_some_and(|rect| (rect.y - place.y).abs() <= SAME_PLACE && rect.overlaps(place))
        };
        let back = evidence
            .new_lines()
            .filter(is_there)
            .find(|span| span.line.text == old.line.text && span.gone.is_none() && !span.line.scrolled_in)?;
        let during = Interval::new(gone, back.shown);
        let between = evidence
            .new_lines()
            .filter(is_there)
            .find(|span| span.shown < back.shown && span.is_on_screen_at(during.middle()));
        let is_count = between.is_some_and(|span| without_digits(&span.line.text) == without_digits(&old.line.text));
        // A button says "Copied" for a while. In a terminal a pop-up takes the place of what it covers, and a message
        // that of the status line.
        let is_own_label = pressed(evidence).any(|control| control.overlaps(place)) && between.is_some() && !is_count;
        let is_status_line =
            place.bottom() + STATUS_ROWS * place.height > evidence.snapshot.current.size.bounds().height;
        let covers = |state: &&State| {
            let is_pop_up = state.region.encloses(place) && state.region.height > place.height * 2;
            (is_pop_up || is_status_line && state.region.y == place.y) && state.during.contains(during.middle())
        };
        let is_covered = evidence.snapshot.state.identity.kind.is_terminal() && evidence.states.iter().any(covers);
        let is_ambient = evidence.outcome.analysis.ambient().iter().any(|region| region.overlaps(place));
        // A whole table that goes and is back has been loaded again.
        let is_reloaded = between.is_none()
            && evidence
                .old_lines()
                .filter(|span| span.gone == old.gone)
                .filter_map(|span| span.line.rect)
                .any(|rect| rect.y.abs_diff(place.y) > 4 * place.height as u32);
        if during.length() < BELIEVED
            || is_reloaded
            || is_own_label
            || is_covered
            || is_ambient
            || evidence.was_busy(during, None)
        {
            return None;
        }
        let words = quote_up_to(&old.line.text, 60);
        let (text, place) = match (between, evidence.what_went(gone).unwrap_or((words.clone(), place))) {
            (Some(span), _) => {
                (format!("{} went back to {words} after {}", quote_up_to(&span.line.text, 60), millis(during)), place)
            }
            (None, (row, place)) => (format!("{row} went, and was back after {}", millis(during)), place),
        };
        Some(evidence.finding(FindingKind::Reverted, during, place, text))
    })
}

/// A row that came at once, and went as a request failed. Without that it could as well be a message.
fn row_that_left(evidence: &Evidence) -> Option<Finding> {
    let is_row = |state: &&&State| {
        let mut notices = evidence.widgets(WidgetRole::Notice).chain(evidence.widgets(WidgetRole::Dialog));
        let is_notice = notices.any(|span| span.widget.rect.overlaps(state.region));
        let has_words = state.kind == Kind::Held && !state.text.is_empty() && is_prompt(evidence, state.during.start);
        has_words
            && !is_notice
            && !evidence.was_busy(state.during, Some(state.region))
            && causes::failure_before(evidence, state.during.end).is_some()
    };
    let state = evidence.states.iter().find(is_row)?;
    Some(evidence.finding_of(
        FindingKind::Reverted,
        state,
        format!("{} came, and went again after {}", name(&state.text, ""), millis(state.during)),
    ))
}

/// From pixels: words that took the place of others, on no box of their own, and gave it back.
fn status_that_went_back(evidence: &Evidence) -> Option<Finding> {
    let is_status = |state: &&&State| {
        let is_rewritten = state.kind == Kind::Held
            && state.looks.is_as_at_mark_now
            && state.looks.hidden * 2 >= state.looks.width.max(2)
            && state.looks.colored <= state.looks.hidden * 2;
        let is_in_button = pressed(evidence).any(|control| control.overlaps(state.region));
        is_rewritten
            && state.region.height <= TOGGLE / 2
            && !state.looks.is_eased
            && is_prompt(evidence, state.during.start)
            && state.during.length() >= BELIEVED
            && !is_in_button
            && !evidence.was_busy(state.during, None)
    };
    let state = evidence.states.iter().find(is_status)?;
    Some(evidence.finding_of(
        FindingKind::Reverted,
        state,
        format!("content changed, and went back after {}", millis(state.during)),
    ))
}

/// From pixels: rows that closed up over one that was removed, and made room for it again.
fn rows_that_moved_back(evidence: &Evidence) -> Option<Finding> {
    let up = evidence.jumps().iter().find(|jump| jump.by.y < 0 && jump.by.x == 0 && is_prompt(evidence, jump.at))?;
    let down = evidence.jumps().iter().find(|jump| jump.at >= up.at + BELIEVED && (jump.by.y + up.by.y).abs() <= 1)?;
    let during = Interval::new(up.at, down.at);
    let text = format!("rows closed up, and moved back after {}", millis(during));
    (!evidence.was_busy(during, None))
        .then(|| evidence.finding(FindingKind::Reverted, during, up.place.union(down.place), text))
}
