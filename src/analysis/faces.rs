//! Candidates within a control that was pressed: its spinner, its "Saving…", its tick. The tiles take those for its
//! pressed look, so its pixels are compared.

use super::candidate::{Candidate, Origin};
use super::clue::Clue;
use super::control::Control;
use super::gray::Gray;
use super::params::*;
use super::query::Reports;
use super::score::Score;
use super::segment::SizeSegment;
use super::state::{FrameSource, Kind, State};
use crate::model::{Interval, Moment, Pixels, Rect};

pub fn candidates(segment: &SizeSegment, frames: &dyn FrameSource, reports: &Reports) -> Vec<Candidate> {
    let is_pressed = |control: &&Control| {
        control.at > segment.span.start
            && control.rect.area() * LARGEST_CONTROL <= segment.tile_runs.grid.size.area()
            && reports.typing.or(reports.dragging).is_none()
    };
    segment
        .controls
        .iter()
        .rfind(is_pressed)
        .and_then(|control| candidate(segment, frames, control))
        .into_iter()
        .collect()
}

fn candidate(segment: &SizeSegment, frames: &dyn FrameSource, control: &Control) -> Option<Candidate> {
    let (runs, grid) = (&segment.tile_runs, segment.tile_runs.grid);
    let face = Some(control.rect.grown(-RIM).intersection(grid.size.bounds()))
        .filter(|face| face.width.min(face.height) > RIM)?;
    let mut changes: Vec<Moment> = grid.under(face).flat_map(|tile| runs.runs(tile)).map(|run| run.start).collect();
    changes.retain(|&at| at > segment.span.start);
    changes.sort_unstable();
    let (&first, &last) = changes.first().zip(changes.last())?;
    // A dialog that shrinks away takes its buttons' labels along.
    let is_calm = |at: Moment| {
        let changed = (0..grid.len())
            .filter(|&tile| runs.fingerprint_at(tile, at).differs(runs.fingerprint_at(tile, segment.span.start)));
        changed.count() * CALM <= grid.len()
    };
    let looks: Vec<Moment> =
        FACE_LOOKS.iter().map(|&after| first + after).take_while(|&at| at < last && is_calm(at)).collect();
    let edges = |at: Moment| {
        frames.pixels(at).filter(|pixels| pixels.size() == grid.size).map(|pixels| Edges::of(&pixels, face))
    };
    let known = [edges(segment.span.start).filter(|_| looks.len() > 1)?, edges(segment.span.end)?];
    // The rim of a ripple is new too, but it is elsewhere at each look.
    let (mut found, mut before) = (Vec::new(), None::<Rect>);
    for (index, &at) in looks.iter().enumerate() {
        let own = edges(at)?.news(&known);
        match own.zip(before) {
            Some((own, before)) if own.intersection(before).area() * 5 >= own.union(before).area() * 2 => {
                found.extend([index - 1, index]);
            }
            _ if !found.is_empty() || own.is_none() && index >= 2 => break,
            _ => {}
        }
        before = own;
    }
    let (&from, &to) = found.first().zip(found.last())?;
    let until = FACE_LOOKS.get(to + 1).map_or(last, |&after| first + after);
    let end = changes.iter().copied().rfind(|&at| at > looks[to] && at <= until).unwrap_or(until.min(last));
    let during = Interval::new(from.checked_sub(1).map_or(first, |earlier| looks[earlier]), end);
    let (at, region) = (looks[(from + to).div_ceil(2)], control.rect.intersection(grid.size.bounds()));
    let is_still = grid.under(face).all(|tile| !runs.changes_in(tile, Interval::new(looks[to - 1], looks[to])));
    let state = State::new(
        segment,
        if is_still { Kind::Held } else { Kind::Moving },
        during,
        Interval::new(at, at),
        grid.under(face).collect(),
    );
    let mut score = Score::default();
    score.add(Clue::InControl, true);
    Some(Candidate { state: State { region, swept: region, ..state }, origin: Origin::Face, score })
}

/// The slopes of a face's pixels, across and down. Their sign does not count, since a pressed look may swap its colours.
struct Edges {
    face: Rect,
    slopes: [Vec<i16>; 2],
}

impl Edges {
    fn of(pixels: &Pixels, face: Rect) -> Self {
        Self { face, slopes: Gray::of(pixels, face.grown(2)).slopes() }
    }

    /// Where it has a shape that none of `known` has. If instead it lacks most of each one's label, all of it.
    fn news(&self, known: &[Self; 2]) -> Option<Rect> {
        let own = self.missing_from(&[&known[0], &known[1]], FACE_DIMMING);
        let is_shape = [0, 1].iter().all(|way| own.iter().filter(|(own, _)| own == way).count() >= FACE_EDGES);
        let lacks_label = |other: &Self| {
            let lost = other.missing_from(&[self], MAX_DIMMING * 2).len();
            lost >= 2 * FACE_EDGES && lost * LABEL_LOST >= other.missing_from(&[], 1).len()
        };
        match known.iter().all(lacks_label) {
            true => Some(self.face),
            false => own.into_iter().map(|(_, pixel)| pixel).reduce(Rect::union).filter(|_| is_shape),
        }
    }

    /// The edges that none of `others` has, even dimmed or a pixel off. Each has its direction and its pixel.
    fn missing_from(&self, others: &[&Self], dimming: i16) -> Vec<(usize, Rect)> {
        let (Rect { x: left, y: top, width, height }, mut missing) = (self.face, Vec::new());
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            for (way, step) in [1, width as usize + 4].into_iter().enumerate() {
                let index = ((y + 2) * (width + 4) + x + 2) as usize;
                let slope = self.slopes[way][index].abs();
                let least = (slope / dimming).max(FAINTEST_EDGE);
                let has_it = |other: &&Self| {
                    [index - step, index, index + step].iter().any(|&near| other.slopes[way][near].abs() >= least)
                };
                if slope >= EDGE && !others.iter().any(has_it) {
                    missing.push((way, Rect::new(left + x, top + y, 1, 1)));
                }
            }
        }
        missing
    }
}
