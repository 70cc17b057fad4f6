//! Candidates from the text history. Lines that came and went together on one box are one thing, however it moves.

use std::collections::HashSet;

use super::bursts::Cause;
use super::candidate::{Candidate, Origin};
use super::clue::Clue;
use super::held::fullest;
use super::lines::{self, Chain};
use super::params::{BESIDE, MOVE_TOLD_WITHIN, PAINT_DELAY, TOGETHER, UNPROMPTED_VALUES};
use super::query::Reports;
use super::score::Score;
use super::segment::SizeSegment;
use super::state::{Kind, State};
use crate::model::text::without_digits;
use crate::model::{Interval, Moment, Rect, TextLine, TextOrigin, TextSpan, WidgetRole, ms};
use crate::timeline::tiles::Tile;

/// A line that came after the mark and has gone, or a series of them.
struct Line<'a> {
    /// More than one if it was drawn anew.
    spans: &'a [&'a TextSpan],
    kind: Kind,
    text: Vec<String>,
    during: Interval,
    is_new: bool,
    is_background: bool,
}

impl Line<'_> {
    fn last(&self) -> &TextLine {
        &self.spans[self.spans.len() - 1].line
    }
}

/// Where and when a line is best seen.
struct Rest {
    during: Interval,
    rect: Rect,
}

pub fn candidates(segment: &SizeSegment, reports: &Reports) -> Vec<Candidate> {
    let (chains, mark) = (lines::chains(reports.texts), segment.span.start);
    let stays = |span: &&TextSpan| span.shown <= mark || span.gone.is_none();
    let known: HashSet<&str> = reports.texts.iter().filter(stays).map(|span| span.line.text.as_str()).collect();
    let ticking: Vec<Rect> = chains.iter().filter(|chain| ticks(segment, chain)).filter_map(Chain::place).collect();
    let mut things: Vec<Vec<Line>> = Vec::new();
    let mut lines: Vec<Line> =
        chains.iter().flat_map(|chain| passing(segment, reports, chain, &known, &ticking)).collect();
    lines.sort_by_key(|line| line.during.start);
    for line in lines {
        let recent = things.iter_mut().rev().take_while(|thing| line.during.start - thing[0].during.start <= TOGETHER);
        match recent.into_iter().find(|thing| thing.iter().any(|other| are_one_thing(reports, other, &line))) {
            Some(thing) => thing.push(line),
            None => things.push(vec![line]),
        }
    }
    things.into_iter().filter_map(|thing| candidate(segment, thing)).collect()
}

/// Whether it was taking new values before the mark, with no action to prompt them.
pub fn ticks(segment: &SizeSegment, chain: &Chain) -> bool {
    let earlier = chain.values().skip(1).map(|spans| spans[0].shown).take_while(|&at| at <= segment.span.start);
    earlier.filter(|&at| !segment.background.is_prompted(at)).count() >= UNPROMPTED_VALUES
}

fn passing<'a>(
    segment: &SizeSegment,
    reports: &Reports,
    chain: &'a Chain,
    known: &HashSet<&str>,
    ticking: &[Rect],
) -> Vec<Line<'a>> {
    let span = Interval::new(segment.span.start.max(segment.tile_runs.began - segment.pace.pause), segment.span.end);
    let Some(place) = chain.place().filter(|_| chain.last().shown > span.start) else { return Vec::new() };
    let is_figure = chain.spans[0].line.text.contains(char::is_numeric) && chain.values().nth(1).is_some();
    let is_background =
        is_figure && (ticking.iter().any(|own| own.overlaps(place)) || segment.background.has_figure_in(place));
    let delayed = |spans: &[&TextSpan]| {
        let during = lines::time_of(spans, span.end);
        Interval::new(during.start + PAINT_DELAY, (during.end + PAINT_DELAY).min(span.end))
    };
    if let Some(values) = chain.series(span.start) {
        // Its picture is of a value from its middle.
        let middle = chain.spans.partition_point(|span| span.shown < values[values.len() / 2].shown);
        let (kind, text) = (Kind::Series(values.len()), lines::telling(&values));
        let during = delayed(&[values[0], chain.last()]);
        return vec![Line {
            spans: &chain.spans[middle..=middle],
            kind,
            text,
            during,
            is_new: !is_background,
            is_background,
        }];
    }
    let has_passed = |spans: &&[&TextSpan]| {
        let (first, last) = (spans[0], spans[spans.len() - 1]);
        span.contains(first.shown)
            && last.gone.is_some_and(|gone| gone + segment.pace.fleeting < span.end)
            && !first.line.scrolled_in
            && last.line.rect.is_some()
            && last.line.origin == TextOrigin::App
            && !lines::has_grown(last, reports.texts)
    };
    let line = |spans: &'a [&'a TextSpan]| {
        let text = &spans[0].line.text;
        let is_new = !is_background && !known.contains(text.as_str()) && text.contains(char::is_alphanumeric);
        Line { spans, kind: Kind::Held, text: vec![text.clone()], during: delayed(spans), is_new, is_background }
    };
    chain.values().filter(has_passed).map(line).collect()
}

fn are_one_thing(reports: &Reports, one: &Line, other: &Line) -> bool {
    let (Some(place), Some(other_place)) = (one.last().object(), other.last().object()) else { return false };
    let mut boxes = reports.widgets.iter().filter(|span| {
        matches!(span.widget.role, WidgetRole::Dialog | WidgetRole::Popup)
            && span.shown.distance(one.during.start) <= TOGETHER
    });
    let is_near = place.grown(BESIDE).overlaps(other_place)
        || boxes.any(|span| span.widget.rect.overlaps(place) && span.widget.rect.overlaps(other_place));
    one.kind == Kind::Held && other.kind == Kind::Held && one.during.keeps_time_with(other.during, TOGETHER) && is_near
}

fn candidate(segment: &SizeSegment, mut lines: Vec<Line>) -> Option<Candidate> {
    let grid = segment.tile_runs.grid;
    let rests: Vec<Rest> = lines.iter().filter_map(|line| rest(segment, line)).collect();
    let at = rests.iter().max_by_key(|rest| rest.rect.area())?.during;
    let place = |line: &Line| {
        let span = line.spans.iter().find(|span| span.gone.is_none_or(|gone| gone > at.middle()));
        let own = span.map_or(line.last(), |span| &span.line);
        let moved_to = |rest: &Rest| rest.during.meets(at, ms(1)).then_some(rest.rect);
        let rect = rest(segment, line).as_ref().and_then(moved_to).or(own.rect).unwrap_or_default();
        // The bar that a status stands on has not come with it.
        let (object, before) = (own.object_at(rect), line.during.start - segment.pace.fleeting);
        let is_new = |&tile: &Tile| {
            segment.tile_runs.fingerprint_at(tile, at.middle()).differs(segment.tile_runs.fingerprint_at(tile, before))
        };
        let has_come = grid.bounds(grid.under(object).filter(is_new)).area() * 2 >= object.area();
        (rect, if has_come || object.area() <= rect.area() * 12 { object } else { rect })
    };
    lines.sort_by_cached_key(|line| place(line).0.reading_order());
    let (rects, objects): (Vec<Rect>, Vec<Rect>) = lines.iter().map(place).unzip();
    let mut tiles: Vec<Tile> = rects.iter().flat_map(|&rect| grid.under(rect)).collect();
    tiles.sort_unstable();
    tiles.dedup();
    let during = lines.iter().map(|line| line.during).reduce(Interval::hull)?;
    let region = objects.into_iter().reduce(Rect::union)?.intersection(grid.size.bounds());
    let mut text: Vec<String> = lines.iter().flat_map(|line| line.text.clone()).collect();
    text.dedup();

    let mut score = Score::default();
    score.add(Clue::Words, true);
    score.add(Clue::NewWords, lines.iter().any(|line| line.is_new));
    score.add(Clue::Role, lines.iter().any(|line| line.last().is_alert));
    score.add(Clue::Series, lines[0].kind != Kind::Held);
    let is_tick = |&&tile: &&Tile| segment.cause_at(tile, at.middle()) == Some(Cause::Tick);
    let is_on_beat = tiles.iter().filter(is_tick).count() * 2 > tiles.len();
    score.add(Clue::Background, is_on_beat || lines.iter().all(|line| line.is_background));
    let swept = lines.iter().flat_map(|line| line.spans).flat_map(|span| span.line.objects()).fold(region, Rect::union);
    let state = State { region, text, swept, ..State::new(segment, lines[0].kind, during, at, tiles) };
    (!region.is_empty()).then_some(Candidate { state, origin: Origin::Words, score })
}

/// The longest time in which the line stood still. `None` if no frame shows it.
fn rest(segment: &SizeSegment, line: &Line) -> Option<Rest> {
    let places = line.spans.iter().flat_map(|span| span.places(segment.span.end, MOVE_TOLD_WITHIN));
    let places: Vec<(Interval, Rect)> = places
        .map(|(during, rect)| (Interval::new(during.start + PAINT_DELAY, during.end + PAINT_DELAY), rect))
        .collect();
    let still = places
        .iter()
        .filter_map(|&(during, rect)| Some(Rest { during: stillness(segment, line, during, rect)?, rect }));
    let longest = still.max_by_key(|rest| rest.during.length());
    // On a translucent box over a video, or beside a spinner, no tile stands still.
    let &(during, rect) = places.iter().max_by_key(|(during, _)| during.length())?;
    let is_fair = |rest: &Rest| rest.during.length() * 8 >= during.length() || !is_drawn(segment, during, rect);
    longest.filter(is_fair).or_else(|| is_drawn(segment, during, rect).then_some(Rest { during, rect }))
}

/// When the most tiles of `rect` held what they had not shown before the line came, and did not show after it.
fn stillness(segment: &SizeSegment, line: &Line, during: Interval, rect: Rect) -> Option<Interval> {
    let (tile_runs, slack) = (&segment.tile_runs, segment.pace.fleeting);
    let around = Interval::new(during.start - slack, during.end + slack);
    let best_run = |tile: Tile| {
        let runs = tile_runs.runs(tile);
        let before = tile_runs.index_at(tile, line.during.start - slack);
        let is_new = |&index: &usize| {
            let came = index > before && runs[index].fingerprint.differs(runs[before].last_fingerprint());
            runs[index].motion.is_none()
                && !runs[index].fingerprint.is_flat()
                && (came || index == 0 && segment.is_fresh())
                && index + 1 < runs.len()
        };
        let indices = tile_runs.index_at(tile, around.start)..=tile_runs.index_at(tile, around.end);
        let times = indices.filter(is_new).map(|index| segment.time_of(tile, index));
        let time = times.max_by_key(|time| (time.shared(during), time.shared(around)))?;
        // A page that is being left is painted no more, so its pixels outlast its text.
        Some((if time.shared(during) > slack { time.intersection(during) } else { time }, 1))
    };
    fullest(&tile_runs.grid.under(rect).filter_map(best_run).collect::<Vec<_>>())
}

/// Whether a line's place changed as it came, and again as it went.
fn is_drawn(segment: &SizeSegment, during: Interval, rect: Rect) -> bool {
    let (tile_runs, pace) = (&segment.tile_runs, segment.pace);
    let coming = Interval::new(during.start - pace.fleeting, during.middle());
    let going = Interval::new(during.middle(), during.end + pace.pause);
    let mut bursts = tile_runs.grid.under(rect).flat_map(|tile| segment.bursts.meeting(tile, coming, ms(1)));
    during.length() >= pace.fleeting
        && bursts.any(|index| segment.bursts.all[index].cause != Cause::Faint)
        && tile_runs.grid.under(rect).any(|tile| tile_runs.changes_in(tile, going))
}

/// When new text last came or went where the tiles saw only a control's looks or the background.
pub fn last_change(segment: &SizeSegment, texts: &[TextSpan]) -> Option<Moment> {
    let (old, new) = texts.split_at(texts.partition_point(|span| span.shown <= segment.span.start));
    let mut shapes = None;
    let mut is_change = |span: &&TextSpan| {
        let coming = Interval::new(span.shown - segment.pace.fleeting, span.shown + segment.pace.pause);
        let tiles = span.line.rect.into_iter().flat_map(|rect| segment.tile_runs.grid.under(rect));
        let mut causes = tiles
            .flat_map(|tile| segment.bursts.meeting(tile, coming, ms(1)))
            .map(|index| segment.bursts.all[index].cause);
        causes.any(|cause| match cause {
            Cause::Cosmetic => true,
            Cause::Motion | Cause::Tick => {
                let known: &HashSet<String> =
                    shapes.get_or_insert_with(|| old.iter().map(|span| without_digits(&span.line.text)).collect());
                span.line.text.contains(char::is_alphabetic) && !known.contains(&without_digits(&span.line.text))
            }
            Cause::Action | Cause::Faint => false,
        })
    };
    let changes = new.iter().filter(|span| !span.line.scrolled_in && is_change(span));
    changes.map(|span| (span.gone.unwrap_or(span.shown) + PAINT_DELAY).min(segment.span.end)).max()
}
