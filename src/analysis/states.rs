//! From candidates to the states that a reply lists. Each is weighed against those that were kept before it.

use std::cmp::Reverse;
use std::time::Duration;

use super::candidate::{Candidate, Fate, Origin};
use super::clue::Clue;
use super::novelty::{Comparer, Novelty, Reference};
use super::outline::{looks, looks_the_same, outline};
use super::params::*;
use super::parts::{self, Part};
use super::query::Reports;
use super::segment::SizeSegment;
use super::shift::Ways;
use super::state::{FrameSource, Kind, State};
use super::{clues, faces, pixels, stacks, top_bar, widgets, words};
use crate::model::{Interval, Moment, Rect, ms};
use crate::timeline::tiles::Tile;

/// The states in order of time, and every candidate with what became of it.
pub fn choose(
    segment: &SizeSegment,
    frames: &dyn FrameSource,
    reports: &Reports,
) -> (Vec<State>, Vec<(Candidate, Fate)>) {
    let mut candidates = words::candidates(segment, reports);
    candidates.extend(widgets::candidates(segment, reports));
    candidates.extend(pixels::candidates(segment));
    candidates.extend(faces::candidates(segment, frames, reports));
    candidates.extend(top_bar::candidate(segment));
    candidates.iter_mut().for_each(|candidate| clues::add_surroundings(segment, reports, candidate));
    candidates.sort_by_key(|candidate| turn(segment, candidate));
    let mut chooser = Chooser {
        segment,
        reports,
        comparer: Comparer::new(segment, frames),
        candidates: &candidates,
        states: Vec::new(),
    };
    let judged = candidates.iter().map(|candidate| chooser.judge(candidate)).collect();

    let mut states = chooser.states;
    add_blank_screens(segment, &mut states);
    states.sort_by_key(|state| state.during.start);
    for index in 0..states.len() {
        let is_same = |other: &State| looks_the_same(segment, &states[index], other);
        states[index].is_repeat = states[..index].iter().rev().take(REPEATS_AMONG).any(is_same);
    }
    states.extend(last_screen(segment));
    (states, judged)
}

/// The surest come first, so that a doubtful one can be found to be a part of them. A toast is met where it first rested.
fn turn(segment: &SizeSegment, Candidate { state, origin, score }: &Candidate) -> impl Ord + use<> {
    let has_shapes =
        state.tiles.iter().any(|&tile| segment.tile_runs.fingerprint_at(tile, state.whole.middle()).is_detailed());
    let is_doubtful =
        score.has(Clue::Stutter) || score.has(Clue::Step) || !has_shapes && state.tiles.len() < SMALLEST_DIALOG;
    let length = state.during.length();
    match origin {
        // The messages in a box come before its title.
        Origin::Words => (0, length, Reverse(0)),
        // Each stop of a bar along the top would be a state of its own.
        Origin::Widget if score.has(Clue::Spins) && state.region.y == 0 => (0, Duration::MAX, Reverse(0)),
        Origin::Widget => (1, Duration::MAX, Reverse(state.tiles.len())),
        Origin::Face => (5, ms(0), Reverse(0)),
        _ if state.kind == Kind::Emptied => (4, ms(0), Reverse(state.tiles.len())),
        Origin::Movement { .. } => (2, ms(0), Reverse(state.tiles.len())),
        Origin::Piece { is_eased, .. } => {
            let is_solid = (length >= segment.pace.fleeting * SOLID_FRAMES || !is_eased) && !is_doubtful;
            (if is_solid { 1 } else { 3 }, state.during.start - segment.span.start, Reverse(state.tiles.len()))
        }
    }
}

struct Chooser<'a> {
    segment: &'a SizeSegment,
    reports: &'a Reports<'a>,
    comparer: Comparer<'a>,
    candidates: &'a [Candidate],
    states: Vec<State>,
}

impl Chooser<'_> {
    fn judge(&mut self, candidate: &Candidate) -> (Candidate, Fate) {
        let (segment, at) = (self.segment, candidate.state.whole.middle());
        let scored = |novelty: Novelty| {
            let mut score = candidate.score.clone();
            clues::add_novelty(segment, candidate, &novelty, !self.reports.texts.is_empty(), &mut score);
            (novelty, score)
        };
        let (tiles, neighbours) = (self.unread_tiles(candidate), self.neighbours(candidate));
        let references = self.references(candidate, &neighbours);
        let (mut novelty, mut score) = scored(self.comparer.estimate(&tiles, at, &references));
        // What its words or its role have proved needs no pixels.
        let is_proved = candidate.origin.is_exact() && candidate.score.total() > 0.0;
        if !is_proved && score.total() > -PIXELS_MAY_ADD && candidate.state.kind != Kind::Emptied {
            (novelty, score) = scored(self.comparer.compare(&tiles, at, &references));
        }

        score.add(
            Clue::Rewritten,
            self.reports.texts.is_empty()
                && parts::rewrites(segment, &self.states, candidate, &novelty, self.candidates),
        );
        let added =
            stacks::addition(segment, &self.states, candidate, &novelty).filter(|_| self.reports.texts.is_empty());
        score.add(Clue::Stacked, added.is_some());
        let mut judged = Candidate { score, ..candidate.clone() };
        if let Some(region) = added.filter(|_| judged.score.total() > 0.0) {
            let (score, shapes, looks) =
                (judged.score.total(), novelty.shapes.len(), looks(segment, candidate, &novelty));
            judged.state = State { region, swept: region, score, shapes, looks, ..judged.state };
            self.states.push(judged.state.clone());
            return (judged, Fate::Kept);
        }
        // A state that is found again in a later frame has lasted until then.
        let found_in = &novelty.found_in[novelty.found_in.len() - neighbours.len()..];
        let mut fate = Fate::Dropped;
        for (&index, &found) in neighbours.iter().zip(found_in).filter(|_| candidate.state.kind == Kind::Held) {
            let state = &mut self.states[index];
            if state.text.is_empty() && found * 2 >= state.shapes.max(OWN_MESSAGE) && novelty.moved > 0 {
                (state.during, state.swept) =
                    (state.during.hull(judged.state.during), state.swept.union(judged.state.region));
                fate = Fate::PartOf(state.during.start);
            }
        }
        if judged.score.total() > 0.0 && (fate == Fate::Dropped || novelty.longest >= OWN_MESSAGE / 2) {
            fate = self.keep(&mut judged, &novelty);
        }
        (judged, fate)
    }

    /// The tiles of new lines have been judged by their words.
    fn unread_tiles(&self, Candidate { state, origin, .. }: &Candidate) -> Vec<Tile> {
        let (segment, texts, at) = (self.segment, self.reports.texts, state.whole.middle());
        let new = &texts[texts.partition_point(|span| span.shown <= segment.span.start)..];
        let present = new.iter().take_while(|span| span.shown <= at + segment.pace.fleeting).filter(|span| {
            *origin != Origin::Words
                && span.gone.is_none_or(|gone| gone + segment.pace.fleeting > at)
                && span.line.text.contains(char::is_alphanumeric)
        });
        // Text that is drawn at another size, as before its style sheet has come, is other content.
        let is_same_size =
            |rect: Rect, last: Rect| (rect.height - last.height).abs() <= 2 && (rect.width - last.width).abs() <= 2;
        let places = present
            .flat_map(|span| {
                span.places(segment.span.end, MOVE_TOLD_WITHIN / 2).filter(move |&(_, rect)| {
                    span.gone.is_some() || span.line.rect.is_none_or(|last| is_same_size(rect, last))
                })
            })
            .filter(|(during, _)| during.meets(state.whole, segment.pace.pause));
        let rects: Vec<_> = places.map(|(_, rect)| rect).filter(|rect| rect.overlaps(state.region)).collect();
        let is_unread = |&tile: &Tile| !rects.iter().any(|rect| rect.overlaps(segment.tile_runs.grid.rect(tile)));
        state.tiles.iter().copied().filter(is_unread).collect()
    }

    /// The states that it may be a later or an earlier look of.
    fn neighbours(&self, Candidate { state: own, origin, .. }: &Candidate) -> Vec<usize> {
        let is_near = |&index: &usize| {
            let state = &self.states[index];
            let is_same_frame = own.during.contains(state.whole.middle()) && own.kind == Kind::Held;
            let may_hold_it = state.region.grown(FAR_APART).overlaps(own.region);
            state.kind != Kind::Emptied
                && state.during.meets(own.during, SAME_THING_WITHIN)
                && !is_same_frame
                && may_hold_it
                && !has_left(self.segment, state, own)
        };
        (0..self.states.len()).rev().filter(|_| !origin.is_exact()).filter(is_near).take(MAX_NEIGHBOURS).collect()
    }

    /// The frames of `neighbours` come last.
    fn references(&self, Candidate { state, origin, .. }: &Candidate, neighbours: &[usize]) -> Vec<Reference> {
        let (segment, tile_runs) = (self.segment, &self.segment.tile_runs);
        let is_large = state.region.area() * LARGE >= tile_runs.grid.size.area();
        // A shake and a loading bar are their own content, moved.
        let ways = if *origin == (Origin::Movement { returns: true }) && !is_large { Ways::None } else { Ways::Any };
        let mut times = vec![segment.span.end];
        let came_back = matches!(origin, Origin::Piece { came_back: true, .. } | Origin::Words);
        let is_back = |&tile: &Tile| {
            !tile_runs
                .fingerprint_at(tile, segment.span.start)
                .differs(tile_runs.fingerprint_at(tile, state.whole.middle()))
        };
        if !(segment.is_fresh() || came_back && state.tiles.iter().all(is_back) && has_been_away(segment, state)) {
            times.push(segment.span.start);
        }
        // What a dialog covered at the mark was on screen before the action that opened it.
        let is_changed = |&&tile: &&Tile| {
            tile_runs.fingerprint_at(tile, segment.span.start).differs(tile_runs.last_fingerprint(tile))
        };
        if state.tiles.iter().filter(is_changed).count() * 2 > state.tiles.len()
            && state.during.start - segment.span.start <= UNCOVERED_WITHIN
        {
            times.extend(segment.earlier_mark.filter(|&at| at > tile_runs.began));
        }
        times.extend(segment.background.earlier_looks(state.region));
        let mut references: Vec<Reference> = times.into_iter().map(|at| Reference { at, ways }).collect();
        // The middle of a long scroll shows rows that neither end does, but its two neighbours between them do.
        let around = match *origin {
            Origin::Piece { between, .. } => Some([between.0, between.1]),
            Origin::Movement { returns: false } => Some(steps_around(segment, state)),
            _ => None,
        };
        references.extend(
            around.filter(|_| is_large).into_iter().flatten().map(|at| Reference { at, ways: Ways::OnlyMoved }),
        );
        // A list whose rows look alike seems to come back when it scrolls. A shake goes sideways.
        if matches!(origin, Origin::Movement { .. })
            && state.region.height * TALL >= tile_runs.grid.size.bounds().height
            && (*origin == (Origin::Movement { returns: true }) || !is_large)
        {
            references.extend(steps_around(segment, state).map(|at| Reference { at, ways: Ways::OnlyScrolled }));
        }
        references.extend(self.successor(state, *origin));
        references.extend(
            neighbours.iter().map(|&index| Reference { at: self.states[index].whole.middle(), ways: Ways::Any }),
        );
        references
    }

    /// A longer piece that follows at once. A stop on the way to it is a part of it, or has slid in from the side.
    fn successor(&self, own: &State, origin: Origin) -> Option<Reference> {
        let (pace, grid) = (self.segment.pace, self.segment.tile_runs.grid);
        let follows = |other: &&Candidate| {
            let state = &other.state;
            matches!(other.origin, Origin::Piece { .. })
                && Interval::new(own.during.end - ms(1), own.during.end + pace.pause * 2).contains(state.during.start)
                && state.during.length() > own.during.length()
                && state.kind == Kind::Held
                && state.region.grown(BESIDE).overlaps(own.region)
        };
        let is_stop = matches!(origin, Origin::Piece { .. }) && own.during.length() < STALL;
        let next =
            self.candidates.iter().filter(|_| is_stop).filter(follows).max_by_key(|other| other.state.tiles.len())?;
        let is_at_edge = !grid.size.bounds().grown(-1).encloses(own.region);
        let is_eased = own
            .tiles
            .iter()
            .any(|&tile| self.segment.animates(tile, Interval::new(own.during.end, next.state.during.start)));
        (is_eased || own.during.length() < pace.pause).then(|| Reference {
            at: next.state.whole.middle(),
            ways: if is_at_edge { Ways::Any } else { Ways::Sideways },
        })
    }

    fn keep(&mut self, candidate: &mut Candidate, novelty: &Novelty) -> Fate {
        let segment = self.segment;
        if !candidate.origin.is_exact() {
            candidate.state.region = outline(segment, &candidate.state, novelty);
            candidate.state.swept = candidate.state.region;
        }
        candidate.state.looks = looks(segment, candidate, novelty);
        let own = &candidate.state;
        let Some((index, part)) =
            parts::find(segment, &self.states, candidate, novelty, self.candidates, !self.reports.texts.is_empty())
        else {
            // A toast whose text is replaced ends there, though its box stays.
            let is_replaced = |state: &&mut State| {
                state.text.is_empty()
                    && state.region == own.region
                    && state.whole.middle() < own.during.start
                    && state.during.end <= own.during.end + TOGETHER
            };
            self.states
                .iter_mut()
                .filter(is_replaced)
                .for_each(|state| state.during.end = state.during.end.min(own.during.start));
            self.states.push(State { score: candidate.score.total(), shapes: novelty.shapes.len(), ..own.clone() });
            return Fate::Kept;
        };
        let state = &mut self.states[index];
        match part {
            Part::Companion => {
                let is_backdrop =
                    own.region.area() * LARGEST_OBJECT > segment.tile_runs.grid.size.area() && own.text.is_empty();
                state.take_in(
                    own,
                    !is_backdrop
                        && own.kind != Kind::Emptied
                        && (!novelty.shapes.is_empty() || !own.text.is_empty() || own.region.overlaps(state.region)),
                );
            }
            Part::Transition => state.during = state.during.hull(own.during),
            // The source names only one of the dots that a spinner is made of.
            Part::Inner
                if (state.kind, own.kind) == (Kind::Moving, Kind::Moving) && own.region.encloses(state.region) =>
            {
                state.take_in(own, true)
            }
            Part::Inner if own.kind == Kind::Emptied => state.looks.hidden += own.looks.hidden,
            Part::Inner => state.text.splice(..0, own.text.iter().cloned()).for_each(drop),
            Part::Sequel => {
                (state.kind, state.during, state.region) =
                    (Kind::Moving, state.during.hull(own.during), state.region.union(own.region))
            }
        }
        Fate::PartOf(state.during.start)
    }
}

/// A moment of the step before a movement's picture, and one of the step after it.
fn steps_around(segment: &SizeSegment, state: &State) -> [Moment; 2] {
    let (tile_runs, at, step) = (&segment.tile_runs, state.whole.middle(), segment.pace.fleeting);
    if state.tiles.iter().any(|&tile| segment.animates(tile, Interval::new(at - ms(1), at))) {
        return [at - step, at + step];
    }
    let times = || state.tiles.iter().map(|&tile| segment.time_of(tile, tile_runs.index_at(tile, at)));
    [times().map(|time| time.start).max().unwrap_or(at) - ms(1), times().map(|time| time.end).min().unwrap_or(at)]
}

/// Whether the place of `state` was as it is now at some time before `later` came. The same toast twice is two states.
fn has_left(segment: &SizeSegment, state: &State, later: &State) -> bool {
    let between = Interval::new(state.during.end, later.during.start);
    let is_gone = |&tile: &Tile| {
        let run = &segment.tile_runs.runs(tile)[segment.tile_runs.index_at(tile, between.middle())];
        !run.fleeting && !run.fingerprint.differs(segment.tile_runs.last_fingerprint(tile))
    };
    !between.length().is_zero() && state.tiles.iter().chain(&later.tiles).all(is_gone)
}

/// Whether its place was as it is now, shortly before it came.
fn has_been_away(segment: &SizeSegment, state: &State) -> bool {
    state.tiles.iter().any(|&tile| {
        segment
            .tile_runs
            .changes_in(tile, Interval::new(segment.span.start, state.during.start - segment.pace.fleeting))
    })
}

/// A page that goes blank changes only the few tiles that had something, but it is the whole screen that is empty.
fn add_blank_screens(segment: &SizeSegment, states: &mut Vec<State>) {
    for during in segment.tile_runs.blank_times(segment.pace.pause).filter(|during| during.start > segment.span.start) {
        states.retain(|state| !during.contains(state.whole.middle()));
        states.push(State::new(segment, Kind::Emptied, during, during, (0..segment.tile_runs.grid.len()).collect()));
    }
}

/// The screen just before a change of size is gone as a whole.
fn last_screen(segment: &SizeSegment) -> Option<State> {
    let ended = segment.tile_runs.ended?;
    let changes = segment.activities.iter().map(|activity| activity.during.end);
    let since = changes.chain(segment.is_fresh().then_some(segment.tile_runs.began)).max()?;
    let (during, tiles) = (Interval::new(since, ended), (0..segment.tile_runs.grid.len()).collect());
    (during.length() >= segment.pace.pause).then(|| State::new(segment, Kind::Held, during, during, tiles))
}
