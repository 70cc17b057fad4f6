//! Which tiles have been read in which of their looks.

use std::collections::HashMap;
use std::time::Duration;

use crate::analysis::{fullest, has_same_shapes};
use crate::model::{Frame, Interval, Moment, ReadLine, Rect, ms};
use crate::timeline::Snapshot;
use crate::timeline::tiles::{Tile, TileRuns};

/// What has not changed for this long is at rest.
const REST: Duration = ms(100);
/// A way in or out takes at most this long. Longer motion may carry text that never rests.
pub const TRANSITION: Duration = ms(700);
/// What is narrower than this many tiles, such as a spinner or a caret, holds no word.
const WORD: i32 = 4;
/// Tiles this far apart are read together.
const REACH: usize = 3;

/// The areas of one frame that are to be read, the largest first.
#[derive(Clone)]
pub struct Job {
    pub frame: Frame,
    pub areas: Vec<Rect>,
}

impl Job {
    pub fn area(&self) -> u64 {
        self.areas.iter().map(|area| area.area()).sum()
    }
}

/// A line, and the time in which none of its tiles changed.
pub struct Sighting<'a> {
    pub line: &'a ReadLine,
    pub during: Interval,
    /// A tile within it was in motion, so its text may have been another for some of that time.
    pub is_blurred: bool,
}

pub struct Coverage<'a> {
    snapshot: &'a Snapshot,
    pub runs: &'a TileRuns,
    /// The last moment of which the screen is known.
    now: Moment,
    pub sightings: Vec<Sighting<'a>>,
    read: HashMap<Tile, Vec<Interval>>,
}

impl<'a> Coverage<'a> {
    /// Of the frames that have the present size.
    pub fn of(snapshot: &'a Snapshot, now: Moment) -> Option<Self> {
        let runs = snapshot.tiles.runs_at(snapshot.current.at)?;
        let mut own = Self { snapshot, runs, now, sightings: Vec::new(), read: HashMap::new() };
        for reading in snapshot.readings.iter().filter(|reading| reading.at >= runs.began) {
            let sightings: Vec<Sighting> =
                reading.lines.iter().filter_map(|line| own.sight(line, reading.at)).collect();
            if sightings.len() < reading.lines.len() {
                continue;
            }
            for tile in runs.grid.under(reading.area) {
                // A line that has changed in part must be read again as a whole.
                let lines = sightings.iter().filter(|one| one.line.rect.overlaps(runs.grid.rect(tile)));
                let during =
                    own.run_at(tile, reading.at).map(|run| lines.fold(run, |all, one| all.intersection(one.during)));
                own.read.entry(tile).or_default().extend(during);
            }
            own.sightings.extend(sightings);
        }
        own.sightings.sort_by_key(|sighting| sighting.during.start);
        Some(own)
    }

    fn time_of(&self, tile: Tile, index: usize) -> Interval {
        let runs = self.runs.runs(tile);
        Interval::new(runs[index].start, runs.get(index + 1).map_or(self.snapshot.at + ms(1), |next| next.start))
    }

    /// `None` if the runs no longer reach back so far.
    fn run_at(&self, tile: Tile, at: Moment) -> Option<Interval> {
        Some(self.time_of(tile, self.runs.index_at(tile, at))).filter(|run| run.start <= at)
    }

    fn is_in_motion(&self, tile: Tile, at: Moment) -> bool {
        self.runs.runs(tile)[self.runs.index_at(tile, at)].motion.is_some()
    }

    fn sight(&self, line: &'a ReadLine, at: Moment) -> Option<Sighting<'a>> {
        let grid = self.runs.grid;
        let runs: Option<Vec<Interval>> = grid.under(line.rect.grown(-2)).map(|tile| self.run_at(tile, at)).collect();
        let is_blurred = grid
            .under(line.rect)
            .any(|tile| line.rect.contains(grid.rect(tile).center()) && self.is_in_motion(tile, at));
        Some(Sighting { line, during: runs?.into_iter().reduce(Interval::intersection)?, is_blurred })
    }

    pub fn is_open(&self, during: Interval) -> bool {
        during.end > self.snapshot.at
    }

    fn is_restless(&self, tile: Tile) -> bool {
        self.now - self.time_of(tile, self.runs.runs(tile).len() - 1).start < REST
    }

    /// In order.
    pub fn tiles_in(&self, places: &[Rect]) -> Vec<Tile> {
        let mut tiles: Vec<Tile> = places.iter().flat_map(|&place| self.runs.grid.under(place)).collect();
        tiles.sort_unstable();
        tiles.dedup();
        tiles
    }

    pub fn has_changed(&self, tile: Tile, since: Moment) -> bool {
        self.runs.runs(tile).last().is_some_and(|run| run.start > since)
    }

    /// Those of `tiles` that may have had text at that time, and can be read, but have not been.
    pub fn unread_at(&self, tiles: &[Tile], at: Moment) -> Vec<Tile> {
        let is_unread = |&tile: &Tile| {
            self.run_at(tile, at).is_some_and(|run| !self.is_open(run) || !self.is_restless(tile))
                && self.runs.fingerprint_at(tile, at).is_detailed()
                && !self.is_in_motion(tile, at)
                && !self.read.get(&tile).is_some_and(|times| times.iter().any(|time| time.start <= at && at < time.end))
        };
        tiles.iter().copied().filter(is_unread).collect()
    }

    /// The looks that came after `mark` and have gone.
    fn passed(&self, tile: Tile, mark: Moment) -> impl Iterator<Item = (usize, Interval)> {
        let runs = self.runs.runs(tile);
        let indices = runs.partition_point(|run| run.start <= mark)..runs.len() - 1;
        indices.map(move |index| (index, self.time_of(tile, index)))
    }

    /// The time at which the most of those were on screen that have not been read, and their tiles. With
    /// `only_new`, what is merely dimmed or lit does not count.
    pub fn unread_passing(&self, tiles: &[Tile], mark: Moment, only_new: bool) -> Option<(Moment, Vec<Tile>)> {
        let mut unread: Vec<(Tile, Interval)> = Vec::new();
        for &tile in tiles {
            let (runs, times) = (self.runs.runs(tile), self.read.get(&tile).map_or(&[][..], Vec::as_slice));
            let is_unread = |&(index, during): &(usize, Interval)| {
                let (look, known) = (
                    &runs[index].fingerprint,
                    [self.runs.fingerprint_at(tile, mark), self.runs.last_fingerprint(tile)],
                );
                runs[index].motion.is_none()
                    && look.is_detailed()
                    && !(only_new && known.iter().any(|known| has_same_shapes(known, look)))
                    && times.iter().all(|time| time.shared(during).is_zero())
            };
            unread.extend(self.passed(tile, mark).filter(is_unread).map(|(_, during)| (tile, during)));
        }
        // A message goes before a step of its way in.
        let weighed: Vec<(Interval, u32)> = unread
            .iter()
            .map(|&(_, during)| (during, during.length().min(TRANSITION).as_millis() as u32 + 1))
            .collect();
        let at = fullest(&weighed)?.middle();
        let shown = unread.into_iter().filter(|(_, during)| during.start <= at && at < during.end);
        Some((at, shown.map(|(tile, _)| tile).collect()))
    }

    pub fn can_hold_a_word(&self, tiles: &[Tile]) -> bool {
        let grid = self.runs.grid;
        grid.clusters(tiles, 1).into_iter().any(|cluster| grid.bounds(cluster).width >= WORD * grid.side())
    }

    /// Whether all that these tiles show now has been read.
    pub fn has_present(&self, tiles: &[Tile]) -> bool {
        let is_coming = |&tile: &Tile| self.is_restless(tile) && self.runs.last_fingerprint(tile).is_detailed();
        self.unread_at(tiles, self.snapshot.at).is_empty()
            && !self.can_hold_a_word(&tiles.iter().copied().filter(is_coming).collect::<Vec<_>>())
    }

    /// Whether all has been read that came and went in them since `mark`.
    pub fn has_passing(&self, tiles: &[Tile], mark: Moment) -> bool {
        let has_moved_long = |&tile: &Tile| {
            let runs = self.runs.runs(tile);
            (self.runs.index_at(tile, mark)..runs.len())
                .any(|index| runs[index].motion.is_some() && self.time_of(tile, index).length() > TRANSITION)
        };
        self.has_mark(mark)
            && self.unread_passing(tiles, mark, false).is_none()
            && !self.can_hold_a_word(&tiles.iter().copied().filter(has_moved_long).collect::<Vec<_>>())
    }

    /// False if the screen has changed its size since.
    pub fn has_mark(&self, mark: Moment) -> bool {
        self.snapshot.tiles.runs_at(mark).is_none_or(|then| then.began == self.runs.began)
    }

    /// `None` without tiles, or if the frame is no longer kept.
    pub fn job(&self, tiles: &[Tile], at: Moment) -> Option<Job> {
        let (grid, mut areas) = (self.runs.grid, Vec::<Rect>::new());
        for mut area in grid.clusters(tiles, REACH).into_iter().map(|cluster| grid.bounds(cluster)) {
            while let Some(index) = areas.iter().position(|other| other.overlaps(area)) {
                area = area.union(areas.swap_remove(index));
            }
            areas.push(area);
        }
        areas.sort_by_key(|area| std::cmp::Reverse(area.area()));
        let frame = self.snapshot.frames.at(at).filter(|_| !areas.is_empty())?;
        Some(Job { frame: frame.clone(), areas })
    }
}
