//! Joins the text history to the states. Text also finds what tiles cannot: a translucent toast over a video.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::bursts::Cause;
use super::segment::SizeSegment;
use super::state::{Kind, State};
use crate::model::text::without_digits;
use crate::model::{Interval, Moment, Rect, TextSpan, ms};

/// About how long after a change in the text the frame that shows it is captured.
const PAINT_DELAY: Duration = ms(12);
/// This many texts in one place that differ only in their digits are a counter.
const COUNTER: usize = 5;

struct Line<'a> {
    text: &'a str,
    rect: Rect,
    /// With the box that it is drawn on.
    object: Rect,
    during: Interval,
    is_gone: bool,
    is_counter: bool,
}

/// Gives each state its text, and adds a state for each text that passed without one.
pub fn add(segment: &SizeSegment, states: &mut Vec<State>, texts: &[TextSpan]) {
    let lines = lines(segment, texts);
    let mut shown = vec![false; lines.len()];
    for state in states.iter_mut() {
        caption(segment, state, &lines, &mut shown);
    }
    for (index, line) in lines.iter().enumerate() {
        if shown[index] || !line.is_gone || line.is_counter || !is_drawn(segment, line) {
            continue;
        }
        let tiles: Vec<_> = segment.tile_runs.grid.under(line.object).collect();
        let weight = tiles.len() as u64 * 200;
        let mut state = State::new(segment, Kind::Held, line.during, line.during, tiles, weight);
        // Lines that came and went with it, such as a toast's title and body, go in the same picture.
        for other in lines
            .iter()
            .filter(|other| other.during.shared(line.during) * 5 >= other.during.hull(line.during).length() * 4)
        {
            if state.region.grown(48).overlaps(other.rect) {
                state.region = state.region.union(other.rect);
            }
        }
        state.tiles = segment.tile_runs.grid.under(state.region).collect();
        caption(segment, &mut state, &lines, &mut shown);
        states.push(state);
    }
}

fn lines<'a>(segment: &SizeSegment, texts: &'a [TextSpan]) -> Vec<Line<'a>> {
    let in_era = Interval::new(segment.span.start.max(segment.tile_runs.began - segment.pace.pause), segment.span.end);
    let new = texts.iter().filter(|span| in_era.contains(span.shown) && !span.line.scrolled_in);
    let mut lines: Vec<Line> = new
        .filter_map(|span| {
            let (during, rect) = (span.during(segment.span.end), span.line.rect?);
            Some(Line {
                text: &span.line.text,
                rect,
                object: span.line.object()?,
                during: Interval::new(during.start + PAINT_DELAY, during.end + PAINT_DELAY),
                is_gone: span.gone.is_some_and(|gone| gone + segment.pace.fleeting < segment.span.end),
                is_counter: false,
            })
        })
        .collect();
    let pattern = |line: &Line| (without_digits(line.text), line.rect.y / 8);
    let mut counts: HashMap<_, usize> = HashMap::new();
    lines.iter().for_each(|line| *counts.entry(pattern(line)).or_default() += 1);
    lines.iter_mut().for_each(|line| line.is_counter = counts[&pattern(line)] >= COUNTER);
    lines
}

fn caption(segment: &SizeSegment, state: &mut State, lines: &[Line], shown: &mut [bool]) {
    if state.kind == Kind::Emptied {
        return;
    }
    let area = state.region.grown(segment.tile_runs.grid.side() / 2);
    let at = state.whole.middle();
    let time = if state.whole.length().is_zero() { Interval::new(at - ms(8), at + ms(8)) } else { state.whole };
    let fit = |line: &Line| line.during.shared(time);
    let mut present: Vec<usize> = (0..lines.len())
        .filter(|&index| lines[index].rect.overlaps(area) && lines[index].during.meets(time, segment.pace.fleeting))
        .collect();
    present.sort_by_key(|&index| lines[index].rect.reading_order());
    for &index in &present {
        let line = &lines[index];
        // Of the texts that took turns in one place, the frame shows the one whose time fits best.
        let is_rival = |other: &Line| {
            other.rect.overlaps(line.rect) && other.during.shared(line.during).is_zero() && fit(other) > fit(line)
        };
        let is_brief = time.length() < segment.pace.fleeting * 2 && line.during.length() < segment.pace.fleeting * 3;
        let is_in_frame = is_brief || line.during.contains(at) || lingers(segment, line, at);
        if is_in_frame && !present.iter().any(|&other| is_rival(&lines[other])) {
            shown[index] = true;
            // A line that is still on screen is not what passed.
            if line.is_gone {
                state.text.push(line.text.to_owned());
                // Of a translucent toast, the tiles may have found only the letters.
                if line.object.encloses(state.region) {
                    state.region = line.object.intersection(segment.tile_runs.grid.size.bounds());
                }
            }
        }
    }
    let own = |index: &&usize| state.text.iter().any(|text| text == lines[**index].text);
    if present.iter().filter(own).any(|&index| lines[index].during.start > state.during.start - segment.pace.fleeting) {
        state.began_earlier = false;
    }
    state.text.dedup();
}

/// Whether a line that has gone is still in the picture `at`: a page that is being left is painted no more.
fn lingers(segment: &SizeSegment, line: &Line, at: Moment) -> bool {
    let is_untouched = |tile| !segment.tile_runs.changes_in(tile, Interval::new(line.during.middle(), at));
    line.during.end <= at && is_drawn(segment, line) && segment.tile_runs.grid.under(line.rect).all(is_untouched)
}

/// Whether a frame can show the line: its place changed when it came, and not by something ambient alone.
fn is_drawn(segment: &SizeSegment, line: &Line) -> bool {
    let coming = Interval::new(line.during.start - segment.pace.fleeting, line.during.middle());
    let causes = || {
        let bursts =
            segment.tile_runs.grid.under(line.rect).flat_map(|tile| segment.bursts.meeting(tile, coming, ms(1)));
        bursts.map(|index| segment.bursts.all[index].cause)
    };
    let is_a_tick = causes().any(|cause| cause == Cause::Tick)
        && !causes().any(|cause| matches!(cause, Cause::Action | Cause::Motion));
    let going = Interval::new(line.during.middle(), line.during.end + segment.pace.pause);
    let was_erased = segment.tile_runs.grid.under(line.rect).any(|tile| segment.tile_runs.changes_in(tile, going));
    line.during.length() >= segment.pace.fleeting
        && was_erased
        && !is_a_tick
        && causes().any(|cause| cause != Cause::Faint)
}

/// When new text last came where the tiles saw only a control's looks or ambient motion. `texts` are all the
/// lines of the span, and of the time before it.
pub fn last_text_change(segment: &SizeSegment, texts: &[TextSpan]) -> Option<Moment> {
    let old = texts.iter().filter(|span| span.shown <= segment.span.start);
    let old: HashSet<String> = old.map(|span| without_digits(&span.line.text)).collect();
    let is_change = |line: &Line| {
        let coming = Interval::new(line.during.start - segment.pace.fleeting, line.during.start + segment.pace.pause);
        let bursts =
            segment.tile_runs.grid.under(line.rect).flat_map(|tile| segment.bursts.meeting(tile, coming, ms(1)));
        bursts.into_iter().any(|index| match segment.bursts.all[index].cause {
            Cause::Cosmetic => true,
            Cause::Motion | Cause::Tick => !line.is_counter && !old.contains(&without_digits(line.text)),
            _ => false,
        })
    };
    let changes = lines(segment, texts).into_iter().filter(is_change);
    changes.map(|line| if line.is_gone { line.during.end } else { line.during.start }).max()
}
