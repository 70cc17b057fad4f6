//! The clues that lie around a candidate: its time, its place, and what the source and our own input say.

use super::candidate::{Candidate, Origin};
use super::clue::Clue;
use super::novelty::Novelty;
use super::onsets::is_figure;
use super::params::*;
use super::query::Reports;
use super::score::{Score, doublings};
use super::segment::SizeSegment;
use super::state::{Kind, State};
use crate::model::{Interval, Moment, Rect, TextOrigin, WidgetRole, ms};
use crate::timeline::tiles::{CELLS, Tile, VISIBLE};

/// Those that need no pixels.
pub fn add_surroundings(segment: &SizeSegment, reports: &Reports, candidate: &mut Candidate) {
    let Candidate { state, score, origin } = candidate;
    let length = state.during.length().max(ms(1)).div_duration_f32(READABLE);
    score.add(Clue::Length, length.log2().clamp(-MAX_LENGTH_DOUBLINGS, MAX_LENGTH_DOUBLINGS));
    // A wrong theme is large, a message has several words, and a spinner moves.
    let is_loading =
        reports.navigations.iter().any(|&at| Interval::new(at, at + LOADS_IN).contains(state.during.start));
    let is_small = state.region.area() * LARGEST_OBJECT < segment.tile_runs.grid.size.area();
    let is_small = is_small && state.text.iter().all(|line| !line.contains(' '));
    let is_part = state.kind == Kind::Emptied || state.kind == Kind::Held && is_small && *origin != Origin::Widget;
    score.add(
        Clue::Loading,
        is_loading && is_part && !reports.texts.is_empty() && !has_role(reports, state, segment.span.end),
    );
    if origin.is_exact() {
        return;
    }
    score.add(Clue::Role, has_role(reports, state, segment.span.end));
    score.add(Clue::OwnInput, is_own_input(segment, reports, state));
    // A pointer that rests or creeps is as small as an icon, but does not turn.
    let is_pointer = |side: i32| state.region.width.max(state.region.height) <= side * 3 / 2;
    let is_turning = state.kind == Kind::Moving && state.during.length() >= FILLS_IN;
    score.add(Clue::Pointer, reports.pointer_size.is_some_and(is_pointer) && !is_turning);
    // What left a terminal by scrolling is in its output, and was not taken back.
    let after = Interval::new(state.during.start + ms(1), state.during.end + ms(1));
    score.add(Clue::Scrolled, reports.scrolls.iter().any(|&at| after.contains(at)) || is_scrollbar(segment, state));
}

/// Those that depend on what is the candidate's own.
pub fn add_novelty(segment: &SizeSegment, candidate: &Candidate, novelty: &Novelty, has_text: bool, score: &mut Score) {
    let (state, grid) = (&candidate.state, segment.tile_runs.grid);
    if state.kind != Kind::Emptied {
        score.add(Clue::OwnInk, doublings(novelty.shapes.len(), MAX_INK_DOUBLINGS));
        score.add(Clue::OwnLines, doublings(novelty.lines.len(), MAX_INK_DOUBLINGS));
        score.add(Clue::OwnColor, doublings(novelty.colored.len(), MAX_COLOR_DOUBLINGS));
    }
    score.add(
        Clue::Background,
        novelty.shapes.is_empty() && segment.background.earlier_looks(state.region).next().is_some(),
    );
    if candidate.origin.is_exact() {
        return;
    }
    // Where much has moved, a few scattered tiles are the codec's noise.
    let largest = novelty.longest;
    if largest < OWN_MESSAGE {
        score.add(Clue::Scrolled, novelty.moved as f32 / (novelty.moved + MOVED_PER_OWN * largest + 1) as f32);
    }
    let own = if novelty.shapes.is_empty() { &state.tiles } else { &novelty.shapes };
    let share =
        |test: &dyn Fn(Tile) -> bool| own.iter().filter(|&&tile| test(tile)).count() as f32 / own.len().max(1) as f32;
    let was_detailed =
        |&&tile: &&Tile| segment.tile_runs.fingerprint_at(tile, state.during.start - ms(1)).is_detailed();
    let size = if state.kind == Kind::Emptied { own.iter().filter(was_detailed).count() / 2 } else { own.len() };
    if !score.has(Clue::Spins) {
        score.add(Clue::BuildUp, build_up(segment, state, size));
    }

    let is_small = |cluster: &Vec<Tile>| is_figure(grid, grid.bounds(cluster.iter().copied()));
    if state.kind == Kind::Held && novelty.colored.len() <= own.len() * 4 && grid.clusters(own, 1).iter().all(is_small)
    {
        let next = |tile: Tile| segment.tile_runs.fingerprint_at(tile, state.during.end + segment.pace.fleeting);
        let is_as_before = |tile: Tile| !next(tile).differs(segment.tile_runs.fingerprint_at(tile, segment.span.start));
        let replaced = share(&|tile| !next(tile).is_flat() && !is_as_before(tile));
        // Earlier toasts leave small changes in their place too, but a figure does not slide in on a box.
        let may_be_figure = !candidate.is_eased() || is_figure(grid, state.region);
        score.add(Clue::Figure, replaced * (DIGITS / largest.max(1) as f32).min(1.0));
        score.add(
            Clue::Background,
            share(&|tile| may_be_figure && !next(tile).is_flat() && segment.background.has_figure_in(grid.rect(tile))),
        );
    }
    // With a text history, a line of text would have been found by its words.
    score.add(Clue::Words, state.kind == Kind::Held && largest >= OWN_MESSAGE && !candidate.is_eased() && !has_text);
    let is_touched = |tile: Tile| {
        segment
            .controls
            .iter()
            .any(|control| control.at <= state.during.end && control.halo(grid).overlaps(grid.rect(tile)))
    };
    // A tick that goes by itself is small, and it is what the action was about.
    let is_in_control = segment.controls.iter().any(|control| control.halo(grid).encloses(state.region));
    score.add(
        Clue::Role,
        state.kind != Kind::Moving
            && is_in_control
            && !candidate.is_eased()
            && score.has(Clue::Returns)
            && !score.has(Clue::Role)
            && state.during.length() >= RESTED,
    );
    if state.kind == Kind::Moving {
        score.add(Clue::ControlLook, share(&is_touched) * RIPPLES_FOR.div_duration_f32(state.during.length()).min(1.0));
    }
}

/// Whether the source had a spinner, a bar, a tooltip or the like in its place, for about its time.
fn has_role(reports: &Reports, state: &State, now: Moment) -> bool {
    reports.widgets.iter().any(|span| {
        let (during, rect) = (span.during(now), span.widget.rect);
        let is_its_place = rect.intersection(state.region).area() * 2 >= rect.area().min(state.region.area());
        let is_its_time =
            span.gone.is_some() && during.shared(state.during) * 2 >= during.length().max(state.during.length());
        is_its_place
            && is_its_time
            && (span.widget.role != WidgetRole::Looping
                || state.kind == Kind::Moving
                || rect.encloses(state.region.grown(-BESIDE)))
    })
}

/// Whether it is what we drag, or our text as it grows in a field. A flash of the field has its whole width.
fn is_own_input(segment: &SizeSegment, reports: &Reports, state: &State) -> bool {
    let side = segment.tile_runs.grid.side();
    let is_dragged = reports.dragging.is_some_and(|during| state.during.end <= during.end + segment.pace.pause);
    let is_in_field = |field: &Rect| field.grown(side).encloses(state.region) && state.region.width < field.width;
    let is_typed = reports.typing.is_some_and(|during| {
        let is_one_line =
            reports.texts.is_empty() && state.region.height <= 2 * side && state.during.length() < segment.pace.pause;
        state.during.end <= during.end + TYPING_DRAWN && (is_one_line || reports.fields.iter().any(is_in_field))
    });
    let mut typed_lines = reports.texts.iter().filter(|span| span.line.origin != TextOrigin::App);
    let is_echo = typed_lines.any(|span| {
        span.during(segment.span.end).meets(state.whole, ms(1))
            && span.line.rect.is_some_and(|rect| rect.grown(side).encloses(state.region))
    });
    is_dragged || is_typed || is_echo
}

/// From 0 to 1: how far it is outweighed by content that came with it, or as it went, and that has stayed.
fn build_up(segment: &SizeSegment, state: &State, own: usize) -> f32 {
    let near = |at: Moment| segment.lasting_between(at - segment.pace.fleeting, at + segment.pace.pause);
    // What stands in for content until that comes is a state, if it stays long enough to be seen.
    let successor = if state.during.length() < STANDS_IN_FOR { near(state.during.end) / 2 } else { 0 };
    let lasting = segment
        .lasting_between(
            state.during.start - segment.pace.fleeting,
            (state.during.start + segment.pace.pause).min(state.during.middle()),
        )
        .max(successor)
        .max(segment.lasting_between(state.during.start - BUILDS_UP_IN, state.during.start) / 2);
    let is_brief = (BUILDS_UP_IN.div_duration_f32(state.during.length().max(ms(1)))).min(1.0);
    is_brief * lasting as f32 / (lasting + LASTING_PER_OWN * own).max(1) as f32
}

/// Whether it lies wholly in the strip along the right edge, where a scrollbar follows every change of length.
fn is_scrollbar(segment: &SizeSegment, state: &State) -> bool {
    let grid = segment.tile_runs.grid;
    let changed = |&tile: &Tile| {
        let (fingerprint, now) =
            (segment.tile_runs.fingerprint_at(tile, state.whole.middle()), segment.tile_runs.last_fingerprint(tile));
        let cells = (0..CELLS * CELLS).filter(move |&cell| fingerprint.cell_distance(now, cell) > VISIBLE);
        cells.map(move |cell| grid.cell_rect(tile, cell).x)
    };
    let edge = grid.size.bounds().width - grid.side();
    let follows_the_page = segment
        .activities
        .iter()
        .any(|activity| activity.bounds.x < edge - 4 * grid.side() && activity.bounds.area() > state.region.area() / 4);
    follows_the_page && state.region.x >= edge - grid.side() && state.tiles.iter().flat_map(changed).all(|x| x >= edge)
}
