//! Where the source reports its text, a box with words is one thing however it moves, and whatever moves inside it.

use super::params::{BESIDE, ENTRANCE, TOGETHER};
use super::segment::SizeSegment;
use super::state::{Kind, State};
use crate::model::{Interval, Rect, TextSpan};

/// The lines that came and went together on one box.
struct Thing<'a> {
    lines: Vec<&'a TextSpan>,
    during: Interval,
    /// Where it last rested.
    place: Rect,
    /// All that it has covered.
    swept: Rect,
}

impl Thing<'_> {
    fn is_in(&self, state: &State) -> bool {
        self.during.meets(state.whole, TOGETHER / 5)
            && self.lines.iter().any(|span| state.text.contains(&span.line.text))
    }

    fn explains(&self, state: &State) -> bool {
        let inside = self.swept.grown(BESIDE / 2).intersection(state.region).area();
        inside * 4 >= state.region.area() * 3 && self.during.meets(state.during, TOGETHER)
    }

    /// The last time that its words stood still, which was at `place`.
    fn rest(&self, segment: &SizeSegment) -> Option<Interval> {
        let tile_runs = &segment.tile_runs;
        let least = (self.during.length() / 6).clamp(segment.pace.fleeting, TOGETHER);
        let tiles = self.lines.iter().filter_map(|span| span.line.rect).flat_map(|rect| tile_runs.grid.under(rect));
        let mut edges = vec![(self.during.start, self.during.start), (self.during.end, self.during.end)];
        for tile in tiles {
            let runs = tile_runs.index_at(tile, self.during.start)..=tile_runs.index_at(tile, self.during.end);
            edges.extend(
                runs.map(|run| (segment.time_of(tile, run), tile_runs.runs(tile)[run].fleeting))
                    .map(|(time, is_moving)| (time.start, if is_moving { time.end } else { time.start })),
            );
        }
        edges.sort_unstable();
        let (mut moved_until, mut rest) = (self.during.start, None);
        for (start, end) in edges {
            if start.min(self.during.end) - moved_until >= least {
                rest = Some(Interval::new(moved_until, start.min(self.during.end)));
            }
            moved_until = moved_until.max(end);
        }
        rest
    }
}

fn things<'a>(segment: &SizeSegment, texts: &'a [TextSpan]) -> Vec<Thing<'a>> {
    let mut things: Vec<Thing> = Vec::new();
    let has_passed =
        |span: &&TextSpan| segment.span.contains(span.shown) && span.gone.is_some() && !span.line.scrolled_in;
    for span in texts.iter().filter(has_passed).filter(|span| span.line.backing.is_some()) {
        let (Some(place), Some(swept)) = (span.line.object(), span.line.swept_object()) else { continue };
        let during = span.during(segment.span.end);
        let is_its = |thing: &&mut Thing| {
            let keeps_time = thing.during.start.distance(during.start) <= TOGETHER
                && thing.during.end.distance(during.end) <= TOGETHER;
            keeps_time
                && thing.during.shared(during) * 2 > during.length()
                && thing.place.grown(BESIDE / 2).overlaps(place)
        };
        match things.iter_mut().rev().take(50).find(is_its) {
            Some(thing) => {
                thing.lines.push(span);
                (thing.during, thing.place, thing.swept) =
                    (thing.during.hull(during), thing.place.union(place), thing.swept.union(swept));
            }
            None => things.push(Thing { lines: vec![span], during, place, swept }),
        }
    }
    things
}

/// Gives each thing one state, where the tiles have found it in several places, or with others.
pub fn unify(segment: &SizeSegment, states: &mut Vec<State>, texts: &[TextSpan]) {
    let (things, grid) = (things(segment, texts), segment.tile_runs.grid);
    let is_split = |thing: &&Thing| {
        let own: Vec<&State> = states
            .iter()
            .filter(|state| matches!(state.kind, Kind::Held | Kind::Moving) && thing.is_in(state))
            .collect();
        let is_apart = |other: &Thing| other.during.start.distance(thing.during.start) > TOGETHER;
        own.len() > 1 || own.iter().any(|state| things.iter().any(|other| is_apart(other) && other.is_in(state)))
    };
    let split: Vec<(&Thing, Interval)> =
        things.iter().filter(is_split).filter_map(|thing| Some((thing, thing.rest(segment)?))).collect();
    states.retain_mut(|state| {
        let had_text = !state.text.is_empty();
        for (thing, _) in split.iter().filter(|(thing, _)| thing.during.meets(state.whole, TOGETHER)) {
            state.text.retain(|text| thing.lines.iter().all(|span| span.line.text != *text));
        }
        !had_text || !state.text.is_empty()
    });
    for &(thing, rest) in &split {
        let mut lines = thing.lines.clone();
        lines.sort_by_key(|span| span.line.rect.map(Rect::reading_order));
        let region = thing.place.intersection(grid.size.bounds());
        let tiles: Vec<_> = grid.under(region).collect();
        let state = State::new(segment, Kind::Held, thing.during, rest, tiles, region.area());
        states.push(State { region, text: lines.iter().map(|span| span.line.text.clone()).collect(), ..state });
    }
    let told: Vec<&Thing> = things.iter().filter(|thing| states.iter().any(|state| thing.is_in(state))).collect();
    states.retain(|state| {
        !state.text.is_empty() || !told.iter().any(|thing| thing.explains(state) && is_within(segment, state, &told))
    });
    states.retain(|state| !is_entrance(state, texts));
}

/// Whether things were on screen for nearly all of a state's time. A spinner before a toast is no part of that.
fn is_within(segment: &SizeSegment, state: &State, things: &[&Thing]) -> bool {
    let covered: std::time::Duration =
        things.iter().filter(|thing| thing.explains(state)).map(|thing| thing.during.shared(state.during)).sum();
    (covered + segment.pace.fleeting) * 4 >= state.during.length() * 3
}

/// Motion around words that came with it and have stayed: a dialog's icon, as that draws itself.
fn is_entrance(state: &State, texts: &[TextSpan]) -> bool {
    let came_with_it = |span: &TextSpan| {
        span.gone.is_none()
            && span.shown.distance(state.during.start) <= TOGETHER
            && span.shown < state.during.middle()
            && span.line.rect.is_some_and(|rect| state.region.encloses(rect))
    };
    state.kind == Kind::Moving
        && state.text.is_empty()
        && state.during.length() <= ENTRANCE
        && texts.iter().any(came_with_it)
}
