//! Compares a screen with its baseline, outside the places that moved by themselves when that was saved.

use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, FixedOffset};
use image::{RgbImage, imageops};

use super::present::timeless;
use crate::model::text::without_digits;
use crate::model::{Interval, Moment, Pixels, Point, Rect, Result, TextOrigin, TextSpan, ms};
use crate::render::{self, Encoded};
use crate::timeline::Snapshot;
use crate::timeline::tiles::{Grid, Tile, TileRuns};

/// A clock ticks twice in this time.
pub const WATCH: Duration = ms(2300);
/// What changes only once was on its way in or out.
const LEAST_CHANGES: usize = 2;
/// Changes that stop within this time of their start were one transition.
const TRANSITION: Duration = ms(450);
/// A codec spreads a change over the pixels around it.
const BLEED: i32 = 4;
/// Without text, this many tiles to the left of a ticking digit are taken for the rest of its clock.
const CLOCK_TILES: i32 = 8;
/// A tile differs if this many of its pixels do, by more levels than the source's noise.
const LEAST_PIXELS: usize = 4;
pub const STILL_NOISE: u8 = 10;
pub const VIDEO_NOISE: u8 = 48;
const MAX_PAIRS: usize = 4;
const CONTEXT: i32 = 24;

/// Boxes are in the source's pixels.
pub struct Screen {
    pub pixels: Arc<Pixels>,
    pub taken: DateTime<FixedOffset>,
    pub lines: Vec<(String, Rect)>,
    pub masks: Vec<Rect>,
}

#[derive(Default)]
pub struct Difference {
    /// The largest first.
    pub regions: Vec<Rect>,
    pub text_gone: Vec<String>,
    pub text_new: Vec<String>,
}

fn lines_at(snapshot: &Snapshot, at: Moment) -> Vec<(String, Rect)> {
    let present =
        snapshot.text.spans.iter().filter(|span| span.is_on_screen_at(at) && span.line.origin != TextOrigin::Field);
    present.filter_map(|span| Some((span.line.text.clone(), span.line.rect?))).collect()
}

fn is_in_place(line: Rect, other: Rect) -> bool {
    other.overlaps(line) && other.y.abs_diff(line.y) <= 1
}

impl Screen {
    /// The snapshot's last screen. Nothing was done to the target since `watched_from`.
    pub fn of(snapshot: &Snapshot, watched_from: Moment, taken: DateTime<FixedOffset>) -> Result<Self> {
        let pixels = snapshot.pixels.clone().map_or_else(|| render::decode(&snapshot.current.picture), Ok)?;
        let masks = snapshot
            .tiles
            .runs_at(snapshot.at)
            .map(|runs| masks(runs, &snapshot.text.spans, Interval::new(watched_from, snapshot.at)));
        Ok(Self { pixels, taken, lines: lines_at(snapshot, snapshot.at), masks: masks.unwrap_or_default() })
    }

    pub fn masked_percent(&self) -> u64 {
        let grid = Grid::new(self.pixels.size());
        let masked =
            (0..grid.len()).filter(|&tile| self.masks.iter().any(|mask| mask.contains(grid.rect(tile).center())));
        (masked.count() as u64 * 100).div_ceil(grid.len() as u64)
    }

    /// How `now`, which has the same size, differs from this baseline.
    pub fn compare(&self, now: &Self, noise: u8) -> Difference {
        let (grid, clocks) = (Grid::new(self.pixels.size()), self.clocks(now));
        let differs = |&tile: &Tile| {
            let rect = grid.rect(tile).intersection(grid.size.bounds());
            let masks: Vec<&Rect> = self.masks.iter().chain(&clocks).filter(|mask| mask.overlaps(rect)).collect();
            let points = (rect.y..rect.bottom()).flat_map(|y| (rect.x..rect.right()).map(move |x| Point { x, y }));
            let mut changed = points.filter(|point| {
                let [old, new] =
                    [self, now].map(|screen| screen.pixels.image().get_pixel(point.x as u32, point.y as u32).0);
                old.iter().zip(new).any(|(old, new)| old.abs_diff(new) > noise)
                    && !masks.iter().any(|mask| mask.contains(*point))
            });
            changed.nth(LEAST_PIXELS - 1).is_some()
        };
        let tiles: Vec<Tile> = (0..grid.len()).filter(differs).collect();
        let mut regions: Vec<Rect> = grid.clusters(&tiles, 2).into_iter().map(|cluster| grid.bounds(cluster)).collect();
        // Under a mask, only a line's digits may differ.
        let is_masked = |rect: &Rect| self.masks.iter().any(|mask| mask.overlaps(*rect));
        let is_kept = |(text, rect): &(String, Rect)| {
            now.lines.iter().any(|(other, place)| {
                is_in_place(*rect, *place)
                    && (without_digits(other) == without_digits(text) || self.tells_the_time(text, now, other))
            })
        };
        regions.extend(
            self.lines
                .iter()
                .filter(|line| is_masked(&line.1) && !now.lines.is_empty() && !is_kept(line))
                .map(|(_, rect)| *rect),
        );
        regions.sort_by_key(|region| std::cmp::Reverse(region.area()));
        let only_in = |own: &Self, other: &Self| {
            let is_news = |(text, rect): &&(String, Rect)| {
                regions.iter().any(|region| region.overlaps(*rect))
                    && other.lines.iter().all(|(known, _)| known != text)
            };
            own.lines.iter().filter(is_news).map(|(text, _)| text.clone()).collect()
        };
        Difference { text_gone: only_in(self, now), text_new: only_in(now, self), regions }
    }

    /// The lines that differ from those of `now` only by the time that has passed, such as today's date.
    fn clocks(&self, now: &Self) -> Vec<Rect> {
        let clock = |(text, rect): &(String, Rect)| {
            let mut others = now.lines.iter().filter(|(other, place)| is_in_place(*rect, *place) && other != text);
            others.find(|(other, _)| self.tells_the_time(text, now, other)).map(|(_, place)| rect.union(*place))
        };
        let grid = Grid::new(self.pixels.size());
        self.lines.iter().filter_map(clock).map(|line| grid.bounds(grid.under(line)).grown(BLEED)).collect()
    }

    fn tells_the_time(&self, own: &str, now: &Self, other: &str) -> bool {
        timeless(own, self.taken) == timeless(other, now.taken)
    }

    /// Leaves out the lines whose words, and not only whose digits, have changed since `from`.
    pub fn without_changing_lines(mut self, snapshot: &Snapshot, from: Moment) -> Self {
        let gone: Vec<&TextSpan> = snapshot.text.spans.iter().filter(|span| span.gone > Some(from)).collect();
        self.lines.retain(|(text, rect)| {
            let had_other_words = |span: &&TextSpan| {
                span.line.rect.is_some_and(|place| place.overlaps(*rect))
                    && without_digits(&span.line.text) != without_digits(text)
            };
            let has_moved = |span: &TextSpan| {
                span.line.text == *text && span.line.earlier_rects.iter().any(|(_, until)| *until > from)
            };
            !self.masks.iter().any(|mask| mask.overlaps(*rect))
                || !gone.iter().any(had_other_words) && !snapshot.text.spans.iter().any(has_moved)
        });
        self
    }

    /// For each of the largest regions, a crop of this screen with one of `now` to its right or below it.
    pub fn sheet(&self, now: &Self, regions: &[Rect]) -> Result<(Encoded, usize)> {
        let pair = |region: &Rect| {
            let area = region.grown(CONTEXT).intersection(self.pixels.size().bounds());
            let (width, height) = (area.width as u32, area.height as u32);
            let (x, y) = if width > height * 3 { (0, height + 6) } else { (width + 6, 0) };
            let mut both = RgbImage::from_pixel(x + width, y + height, image::Rgb([255, 0, 255]));
            imageops::replace(&mut both, render::cut(&self.pixels, area, area.size())?.image(), 0, 0);
            imageops::replace(&mut both, render::cut(&now.pixels, area, area.size())?.image(), x.into(), y.into());
            Ok(Pixels::from_image(both))
        };
        let pairs = regions.iter().take(MAX_PAIRS).map(pair).collect::<Result<Vec<_>>>()?;
        Ok((render::jpeg(&render::sheet(&pairs, u64::MAX)?, 85)?, pairs.len()))
    }
}

fn masks(runs: &TileRuns, texts: &[TextSpan], watched: Interval) -> Vec<Rect> {
    let grid = runs.grid;
    let later_runs = |tile: Tile| &runs.runs(tile)[runs.index_at(tile, watched.start)..];
    let changed: Vec<Tile> = (0..grid.len()).filter(|&tile| runs.changes_in(tile, watched)).collect();
    let mut masks = Vec::new();
    for cluster in grid.clusters(&changed, 1) {
        let slices = [0, 1, 2, 3, 4]
            .map(|index| Interval::new(watched.start + TRANSITION * index, watched.start + TRANSITION * (index + 1)));
        let is_active = |during: &&Interval| cluster.iter().any(|&tile| runs.changes_in(tile, **during));
        let active: Vec<&Interval> = slices.iter().filter(is_active).collect();
        if active.len() < LEAST_CHANGES || active[active.len() - 1].start - active[0].start <= TRANSITION {
            continue;
        }
        let mut mask = grid.bounds(cluster.iter().copied());
        // A clock's minutes do not change while it is watched, so its whole line is masked.
        let lines = texts
            .iter()
            .filter(|span| span.gone > Some(watched.start) || span.shown > watched.start)
            .filter_map(|span| span.line.rect);
        let lines: Vec<Rect> = lines.filter(|line| line.overlaps(mask)).collect();
        let ticks = cluster
            .iter()
            .all(|&tile| later_runs(tile).len() <= 4 && later_runs(tile).iter().all(|run| run.frames() <= 2));
        if ticks && texts.is_empty() {
            for _ in 0..CLOCK_TILES {
                let left = Rect { x: mask.x - grid.side(), width: grid.side(), ..mask };
                if grid.under(left).any(|tile| !runs.last_fingerprint(tile).is_flat()) {
                    mask = mask.union(left);
                }
            }
        }
        // Digits differ in width, and a count gains one.
        let mask = lines.iter().fold(mask, |mask, line| {
            mask.union(Rect { x: line.x - line.height / 2, width: line.width + line.height, ..*line })
        });
        masks.push(grid.bounds(grid.under(mask)).grown(BLEED).intersection(grid.size.bounds()));
    }
    masks
}

#[cfg(test)]
mod tests {
    use super::*;

    fn screen(boxes: &[Rect], lines: &[(&str, Rect)], masks: &[Rect]) -> Screen {
        let is_ink = |x: u32, y: u32| boxes.iter().any(|rect| rect.contains(Point { x: x as i32, y: y as i32 }));
        let image = RgbImage::from_fn(320, 240, |x, y| image::Rgb([if is_ink(x, y) { 238 } else { 255 }; 3]));
        let lines = lines.iter().map(|&(text, rect)| (text.to_owned(), rect)).collect();
        Screen { pixels: Arc::new(Pixels::from_image(image)), taken: DateTime::default(), lines, masks: masks.to_vec() }
    }

    #[test]
    fn a_faint_box_that_moves_by_two_pixels_differs_unless_it_is_masked() {
        let (card, moved) = (Rect::new(40, 40, 60, 20), Rect::new(42, 40, 60, 20));
        let regions = |masks: &[Rect], now: Rect| {
            screen(&[card], &[], masks).compare(&screen(&[now], &[], &[]), STILL_NOISE).regions.len()
        };
        assert_eq!(regions(&[], card), 0);
        assert_eq!(regions(&[card.grown(4)], moved), 0);
        assert!(regions(&[], moved) > 0);
    }

    #[test]
    fn a_line_may_follow_the_clock_but_not_change_by_itself() {
        let (place, ink) = (Rect::new(40, 40, 160, 20), Rect::new(120, 44, 30, 12));
        let baseline = screen(&[], &[("Now 00:00", place)], &[]);
        let taken = baseline.taken + Duration::from_secs(7 * 60);
        let regions = |text: &str| {
            baseline.compare(&Screen { taken, ..screen(&[ink], &[(text, place)], &[]) }, STILL_NOISE).regions.len()
        };
        assert_eq!([regions("Now 00:07"), regions("Now 00:30"), regions("Due 00:07")], [0, 1, 1]);
    }

    #[test]
    fn a_masked_line_may_change_its_digits_but_not_its_words() {
        let place = Rect::new(40, 40, 160, 20);
        let baseline = screen(&[], &[("Updated 12:00:01", place)], &[place]);
        assert!(baseline.compare(&screen(&[], &[("Updated 13:45:59", place)], &[]), STILL_NOISE).regions.is_empty());
        let difference = baseline.compare(&screen(&[], &[("Expired 13:45:59", place)], &[]), STILL_NOISE);
        assert_eq!((difference.regions, difference.text_new), (vec![place], vec!["Expired 13:45:59".to_owned()]));
    }
}
