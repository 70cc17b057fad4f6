//! Content at rest that jumps.

use std::time::Duration;

use super::causes;
use super::evidence::{Evidence, SOON};
use super::finding::Finding;
use crate::analysis::Jump;
use crate::model::text::quote_up_to;
use crate::model::{FindingKind, Interval, LayoutShift, Moment, Point, Rect, TextSpan, WidgetRole, WidgetSpan, ms};

/// What moves this soon after the input is the input's own doing.
const DIRECT: Duration = ms(180);
/// Shifts this close together are frames of an animation.
const NEXT_FRAME: Duration = ms(120);
const NOTICED: i32 = 6;
/// The widest scrollbar.
const SCROLLBAR: i32 = 20;
/// Less than this part of the screen is a label making room for its neighbour.
const SMALLEST: u64 = 100;

/// What goes sideways by more than this part of the screen is a slide that has turned.
const SLIDE: i32 = 4;

/// A jump, with the words of what jumped if they are known.
type Named<'a> = (Jump, Option<&'a str>);

pub fn layout_shifts(evidence: &Evidence) -> Vec<Finding> {
    let has_moved = |span: &TextSpan| span.line.earlier_rects.iter().any(|(_, until)| *until > evidence.mark);
    let jumps: Vec<Named> = match evidence.snapshot.layout_shifts.as_slice() {
        [] if evidence.has_text() && !evidence.outcome.lines.iter().any(has_moved) => Vec::new(),
        [] => evidence.jumps().iter().map(|&jump| (jump, None)).collect(),
        shifts => reported(shifts),
    };
    jumps.into_iter().filter_map(|jump| finding(evidence, jump)).collect()
}

/// The largest element of each frame that is no part of an animation.
fn reported(shifts: &[LayoutShift]) -> Vec<Named<'_>> {
    let frames: Vec<&[LayoutShift]> = shifts.chunk_by(|a, b| a.at == b.at).collect();
    let stretches = frames.chunk_by(|a, b| b[0].at - a[0].at < NEXT_FRAME).filter(|stretch| stretch.len() <= 2);
    let largest = stretches.filter_map(|stretch| {
        let visible = stretch
            .iter()
            .copied()
            .flatten()
            .filter(|shift| !shift.from.is_empty() && !shift.to.is_empty() && !shift.name.starts_with('<'));
        visible.max_by_key(|shift| shift.to.area())
    });
    let jump = |shift: &LayoutShift| Jump {
        at: shift.at,
        by: Point { x: shift.to.x - shift.from.x, y: shift.to.y - shift.from.y },
        place: shift.to,
    };
    largest.map(|shift| (jump(shift), Some(shift.name.as_str()))).collect()
}

fn finding(evidence: &Evidence, (Jump { at, by, place }, words): Named) -> Option<Finding> {
    let (snapshot, from) = (evidence.snapshot, place.moved(Point { x: -by.x, y: -by.y }));
    let is_then = |time: Moment| time.distance(at) <= SOON / 2;
    let is_sideways = by.x.abs() > by.y.abs();
    let distance = by.x.abs().max(by.y.abs());
    let has_dialog = evidence.widgets(WidgetRole::Dialog).any(|span| span.shown.distance(at) <= SOON);
    let is_under_dialog = is_sideways && distance <= SCROLLBAR && has_dialog;

    let came: Vec<&TextSpan> = evidence.new_lines().filter(|span| is_then(span.shown)).collect();
    let pusher = came
        .iter()
        .find(|span| span.line.first_rect().is_some_and(|rect| rect.y < place.y && rect.bottom() > from.y - distance));
    let has_scrolled = came.iter().any(|span| span.line.scrolled_in) || snapshot.scrolls.iter().copied().any(is_then);
    // Rows close up after one that the action removed, and a message is meant to be noticed.
    let closes_a_gap =
        by.y < 0 && (!evidence.has_text() || evidence.outcome.lines.iter().any(|span| span.gone.is_some_and(is_then)));
    let is_notice = |span: &WidgetSpan| {
        span.widget.rect.overlaps(place) && span.widget.rect.area() * 2 >= place.area()
            || is_then(span.shown)
            || span.gone.is_some_and(is_then)
    };
    // A toast makes room for the next, or grows as its words change.
    let is_toast =
        evidence.states.iter().any(|state| {
            state.looks.is_eased
                && state.during.contains(at)
                && state.swept.overlaps(place)
                && state.swept.area() * 4 >= place.area()
        }) || evidence.outcome.lines.iter().any(|span| span.line.is_alert && Some(span.line.text.as_str()) == words);
    let is_message = is_toast
        || pusher.is_some_and(|span| span.line.is_alert)
        || evidence.widgets(WidgetRole::Notice).any(is_notice);
    // Two pages of one site have much in common, and not all of it in the same place.
    let is_next_page = words.is_none() && evidence.has_navigated(at) && !evidence.has_navigated(at - SOON * 3);
    let around = evidence
        .states
        .iter()
        .filter(|state| state.during.meets(Interval::new(at, at), SOON / 2) && state.swept.overlaps(place));
    // Toasts in a stack jump together.
    let is_a_state = around.clone().any(|state| state.during.contains(at))
        && around
            .map(|state| state.swept.grown(SCROLLBAR))
            .reduce(Rect::union)
            .is_some_and(|all| all.intersection(place).area() * 4 >= place.area() * 3);
    let is_direct = at <= evidence.request.mark.done + DIRECT && !evidence.has_navigated(at);
    let is_slight = distance < NOTICED || place.area() * SMALLEST < snapshot.current.size.area();
    let is_expected = is_next_page
        || has_scrolled
        || closes_a_gap
        || is_message
        || is_a_state
        || is_direct
        || is_sideways && distance * SLIDE > snapshot.current.size.bounds().width && words.is_none();
    if is_slight || is_expected && !is_under_dialog || !was_read(evidence, from, at) {
        return None;
    }

    let way = [["up", "down"], ["left", "right"]][usize::from(is_sideways)]
        [usize::from(if is_sideways { by.x } else { by.y } > 0)];
    let text = format!(
        "{} jumped {distance} px {way}",
        words.map_or_else(|| "content".into(), |words| quote_up_to(words, 60))
    );
    let pushed = pusher.map(|span| format!("{} pushed it", quote_up_to(&span.line.text, 60)));
    let opened = is_under_dialog.then(|| "a dialog opened, and the scrollbar went".to_owned());
    let causes: Vec<String> = opened.or(pushed).into_iter().chain(causes::before(evidence, at)).collect();
    let frame = snapshot.frames.at(at + SOON / 2).map(|frame| frame.id);
    let cause = Some(causes.join("; ")).filter(|cause| !cause.is_empty());
    Some(Finding { cause, frame, ..evidence.finding(FindingKind::LayoutShift, Interval::new(at, at), place, text) })
}

/// Whether there was text in `place` for long enough that someone may have begun to read it.
fn was_read(evidence: &Evidence, place: Rect, at: Moment) -> bool {
    let is_there = |span: &&TextSpan| {
        let mut places = span.line.earlier_rects.iter().map(|&(rect, _)| rect).chain(span.line.rect);
        span.is_on_screen_at(at - SOON / 2)
            && span.is_on_screen_at(at + SOON / 4)
            && places.any(|rect| rect.overlaps(place))
    };
    !evidence.has_text() || evidence.outcome.lines.iter().any(|span| is_there(&span))
}
