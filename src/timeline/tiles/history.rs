//! Each tile's runs: the stretches of time in which it looked the same. Kept up as frames arrive.

use std::collections::VecDeque;
use std::time::Duration;

use super::fingerprint::{FrameFingerprint, NOISE, TileFingerprint, VISIBLE};
use super::grid::{Grid, Tile};
use crate::model::{Interval, Moment, Rect, Sampling, ms};

/// Frames further apart than this are separate changes, and not a slow machine's motion.
const SLOWEST_FRAME: Duration = ms(120);

/// The times that the method works with. They stretch for a source that is only sampled.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    /// A shorter run is one frame of an animation, or a blip.
    pub fleeting: Duration,
    /// A shorter rest does not end a burst of changes.
    pub pause: Duration,
}

impl Pace {
    pub fn of(sampling: Sampling) -> Self {
        let interval = match sampling {
            Sampling::Stream => Duration::ZERO,
            Sampling::Every(interval) => interval,
        };
        Self { fleeting: ms(40).max(interval * 3 / 2), pause: ms(250).max(interval * 5 / 2) }
    }
}

/// Fleeting runs in a row, merged, so that a video costs one entry a tile however long it plays.
#[derive(Clone, Debug)]
pub struct Motion {
    pub first: TileFingerprint,
    pub last: TileFingerprint,
    pub frames: u32,
    /// When its last frame began.
    last_at: Moment,
    /// When it was furthest from what the tile had held before.
    pub peak_at: Moment,
    /// The tone differences of all its steps, added up.
    pub travel: u32,
}

/// It lasts until the tile's next run starts.
#[derive(Clone, Debug)]
pub struct Run {
    pub start: Moment,
    /// For motion, the look at its peak.
    pub fingerprint: TileFingerprint,
    pub fleeting: bool,
    pub motion: Option<Box<Motion>>,
}

impl Run {
    pub fn first_fingerprint(&self) -> &TileFingerprint {
        self.motion.as_ref().map_or(&self.fingerprint, |motion| &motion.first)
    }

    pub fn last_fingerprint(&self) -> &TileFingerprint {
        self.motion.as_ref().map_or(&self.fingerprint, |motion| &motion.last)
    }

    pub fn frames(&self) -> u32 {
        self.motion.as_ref().map_or(1, |motion| motion.frames)
    }

    fn absorb(&mut self, next: &Self, rest: Option<TileFingerprint>) {
        let (fingerprint, start) = (self.fingerprint, self.start);
        let motion = self.motion.get_or_insert_with(|| {
            Box::new(Motion {
                first: fingerprint,
                last: fingerprint,
                frames: 1,
                last_at: start,
                peak_at: start,
                travel: 0,
            })
        });
        let (travel, last_at, peak_at) =
            next.motion.as_ref().map_or((0, next.start, next.start), |own| (own.travel, own.last_at, own.peak_at));
        motion.travel = motion.travel.saturating_add(motion.last.tone(next.first_fingerprint())).saturating_add(travel);
        motion.frames = motion.frames.saturating_add(next.frames());
        (motion.last, motion.last_at) = (*next.last_fingerprint(), last_at);
        if rest.is_some_and(|rest| next.fingerprint.mass(&rest) > fingerprint.mass(&rest)) {
            motion.peak_at = peak_at;
            self.fingerprint = next.fingerprint;
        }
    }
}

/// The runs of frames of one size.
#[derive(Clone)]
pub struct TileRuns {
    pub grid: Grid,
    /// The first frame's time. Nothing is known about what came before.
    pub began: Moment,
    /// When a frame of another size came.
    pub ended: Option<Moment>,
    /// Each frame's time, and how many tiles it changed.
    frames: Vec<(Moment, usize)>,
    /// Never empty. The last is still going.
    runs: Vec<Vec<Run>>,
}

impl TileRuns {
    pub fn runs(&self, tile: Tile) -> &[Run] {
        &self.runs[tile]
    }

    /// The run that was going at `at`, or the first.
    pub fn index_at(&self, tile: Tile, at: Moment) -> usize {
        self.runs[tile].partition_point(|run| run.start <= at).saturating_sub(1)
    }

    pub fn fingerprint_at(&self, tile: Tile, at: Moment) -> &TileFingerprint {
        &self.runs[tile][self.index_at(tile, at)].fingerprint
    }

    pub fn last_fingerprint(&self, tile: Tile) -> &TileFingerprint {
        &self.runs[tile][self.runs[tile].len() - 1].fingerprint
    }

    /// The times from each change to the next.
    pub fn rests(&self) -> impl Iterator<Item = Interval> {
        let changes = self.frames.iter().filter(|(_, changed)| *changed > 0).map(|(at, _)| *at);
        changes.clone().zip(changes.skip(1)).map(|(start, end)| Interval::new(start, end))
    }

    /// The times, of at least `least`, in which the whole screen had one colour and then showed something again.
    pub fn blank_times(&self, least: Duration) -> impl Iterator<Item = Interval> {
        self.rests().filter(move |rest| {
            let look = |tile: Tile| self.fingerprint_at(tile, rest.start);
            // The last two columns may have a scrollbar.
            let mut tiles = (0..self.grid.len()).filter(|tile| tile % self.grid.columns + 2 < self.grid.columns.max(3));
            rest.length() >= least && tiles.all(|tile| look(tile).is_uniform() && !look(tile).differs(look(0)))
        })
    }

    /// The usual time between the frames of motion in `during`, if there was enough motion to tell.
    pub fn frame_interval(&self, during: Interval) -> Option<Duration> {
        let times = self.frames.iter().filter(|(at, changed)| during.contains(*at) && *changed > 0).map(|(at, _)| *at);
        let mut gaps: Vec<Duration> =
            times.clone().zip(times.skip(1)).map(|(at, next)| next - at).filter(|&gap| gap < SLOWEST_FRAME).collect();
        gaps.sort_unstable();
        gaps.get(gaps.len() * 2 / 3).copied().filter(|_| gaps.len() >= 4)
    }

    /// Merges what is fleeting at a slower pace than the runs were closed at.
    pub fn slow_down(&mut self, pace: Pace) {
        for runs in self.runs.iter_mut().filter(|runs| runs.len() > 2) {
            let mut old = std::mem::take(runs).into_iter().peekable();
            while let Some(mut run) = old.next() {
                run.fleeting |= old.peek().is_some_and(|next| next.start - run.start < pace.fleeting);
                let rest = runs.len().checked_sub(2).map(|index| runs[index].fingerprint);
                match runs.last_mut().filter(|before| before.fleeting && run.fleeting) {
                    Some(before) => before.absorb(&run, rest),
                    None => runs.push(run),
                }
            }
        }
    }

    /// How many frames strictly within `during` changed at least `tiles` tiles.
    pub fn frames_within(&self, during: Interval, tiles: usize) -> usize {
        let later = &self.frames[self.frames.partition_point(|(at, _)| *at <= during.start)..];
        later.iter().take_while(|(at, _)| *at < during.end).filter(|(_, changed)| *changed >= tiles).count()
    }

    /// Whether the tile changed at some time in `during`.
    pub fn changes_in(&self, tile: Tile, during: Interval) -> bool {
        let runs = &self.runs[tile][self.index_at(tile, during.start)..];
        runs[0].motion.is_some() || runs.iter().take(2).any(|run| during.contains(run.start))
    }
}

/// The runs of one buffer.
#[derive(Clone, Default)]
pub struct TileHistory {
    /// One for each size that the source has had, oldest first.
    segments: VecDeque<TileRuns>,
    /// The look of each tile's last run, side by side for a fast comparison.
    current: Vec<TileFingerprint>,
    memory: usize,
}

impl TileHistory {
    /// Takes the next frame. If something detailed ended with it, returns a time at which that was best seen, so
    /// that the frame of that time can be kept longer.
    pub fn push(&mut self, at: Moment, tiles: FrameFingerprint, sampling: Sampling) -> Option<Moment> {
        let FrameFingerprint { grid, fingerprints } = tiles;
        let open = |fingerprint: TileFingerprint| Run { start: at, fingerprint, fleeting: false, motion: None };
        let Some(tile_runs) = self.segments.back_mut().filter(|tile_runs| tile_runs.grid == grid) else {
            self.segments.iter_mut().for_each(|tile_runs| tile_runs.ended = tile_runs.ended.or(Some(at)));
            let runs = fingerprints.iter().map(|&fingerprint| vec![open(fingerprint)]).collect();
            self.segments.push_back(TileRuns { grid, began: at, ended: None, frames: Vec::new(), runs });
            self.current = fingerprints;
            self.measure();
            return None;
        };
        let pace = Pace::of(sampling);
        let (mut starts, mut changed) = (Vec::new(), 0);
        for ((runs, current), fingerprint) in tile_runs.runs.iter_mut().zip(&mut self.current).zip(fingerprints) {
            if fingerprint.distance(current) > NOISE {
                (*current, changed) = (fingerprint, changed + 1);
                let capacity = runs.capacity();
                starts.extend(close_run(runs, at, &fingerprint, pace));
                runs.push(open(fingerprint));
                self.memory += (runs.capacity() - capacity) * RUN_MEMORY;
            }
        }
        tile_runs.frames.push((at, changed));
        starts.sort_unstable();
        starts.get(starts.len() / 2).map(|&start| Interval::new(start, at).middle())
    }

    /// Drops the runs that ended by `horizon`.
    pub fn forget_before(&mut self, horizon: Moment) {
        self.segments.retain(|tile_runs| tile_runs.ended.is_none_or(|ended| ended > horizon));
        if let Some(tile_runs) = self.segments.front_mut() {
            tile_runs.frames.retain(|(at, _)| *at >= horizon);
            for tile in 0..tile_runs.grid.len() {
                let first = tile_runs.index_at(tile, horizon);
                let runs = &mut tile_runs.runs[tile];
                runs.drain(..first);
                runs.shrink_to(runs.len() * 2);
            }
        }
        self.measure();
    }

    /// Drops what came after `end`.
    pub fn forget_after(&mut self, end: Moment) {
        self.segments.retain(|tile_runs| tile_runs.began <= end);
        if let Some(tile_runs) = self.segments.back_mut() {
            tile_runs.ended = None;
            tile_runs.frames.retain(|(at, _)| *at <= end);
            for tile in 0..tile_runs.grid.len() {
                let last = tile_runs.index_at(tile, end);
                tile_runs.runs[tile].truncate(last + 1);
            }
            self.current = (0..tile_runs.grid.len()).map(|tile| *tile_runs.last_fingerprint(tile)).collect();
        }
    }

    fn measure(&mut self) {
        let tiles = self.segments.iter().flat_map(|tile_runs| &tile_runs.runs);
        self.memory = tiles.map(|runs| runs.capacity() * RUN_MEMORY).sum();
    }

    pub fn memory(&self) -> usize {
        self.memory
    }

    /// Whether the newest frame is all one colour.
    pub fn is_blank(&self) -> bool {
        let same = |fingerprint: &TileFingerprint| fingerprint.is_flat() && !fingerprint.differs(&self.current[0]);
        !self.current.is_empty() && self.current.iter().all(same)
    }

    /// Whether the newest frame has nothing at all in the tiles that `rect` touches.
    pub fn is_empty_at(&self, rect: Rect) -> bool {
        let Some(tile_runs) = self.segments.back().filter(|tile_runs| tile_runs.grid.size.bounds().overlaps(rect))
        else {
            return false;
        };
        tile_runs.grid.under(rect).all(|tile| tile_runs.last_fingerprint(tile).is_uniform())
    }

    /// Whether anything was drawn in `rect` at some time in `during`.
    pub fn had_content(&self, rect: Rect, during: Interval) -> bool {
        self.tiles_in(rect, during).any(|(tile_runs, tile)| {
            let runs =
                &tile_runs.runs(tile)[tile_runs.index_at(tile, during.start)..=tile_runs.index_at(tile, during.end)];
            runs.iter().any(|run| !run.fingerprint.is_uniform())
        })
    }

    pub fn changed_in(&self, rect: Rect, during: Interval) -> bool {
        self.tiles_in(rect, during).any(|(tile_runs, tile)| tile_runs.changes_in(tile, during))
    }

    /// The tiles that lie mostly in `rect`, so that what stands beside it does not count.
    fn tiles_in(&self, rect: Rect, during: Interval) -> impl Iterator<Item = (&TileRuns, Tile)> {
        let segments =
            self.segments.iter().filter(move |tile_runs| tile_runs.ended.is_none_or(|ended| ended > during.start));
        segments.flat_map(move |tile_runs| {
            let is_thin = rect.width.min(rect.height) < 2 * tile_runs.grid.side();
            let is_inside = move |&tile: &Tile| is_thin || rect.contains(tile_runs.grid.rect(tile).center());
            tile_runs.grid.under(rect).filter(is_inside).map(move |tile| (tile_runs, tile))
        })
    }

    /// A copy of what was going on at `from` and since, so that it can be analysed while recording goes on.
    /// Outside `region` the copy has no change.
    pub fn excerpt(&self, from: Moment, region: Option<Rect>) -> Self {
        let copy = |tile_runs: &TileRuns| {
            let tail = |tile: Tile| match region.is_none_or(|region| region.overlaps(tile_runs.grid.rect(tile))) {
                true => tile_runs.runs[tile][tile_runs.index_at(tile, from)..].to_vec(),
                false => {
                    vec![Run {
                        start: from,
                        fingerprint: *tile_runs.last_fingerprint(tile),
                        fleeting: false,
                        motion: None,
                    }]
                }
            };
            let frames = tile_runs.frames[tile_runs.frames.partition_point(|(at, _)| *at < from)..].to_vec();
            TileRuns { frames, runs: (0..tile_runs.grid.len()).map(tail).collect(), ..*tile_runs }
        };
        let wanted = self.segments.iter().filter(|tile_runs| tile_runs.ended.is_none_or(|ended| ended > from));
        Self { segments: wanted.map(copy).collect(), current: self.current.clone(), memory: 0 }
    }

    /// Those of the size that the source had at `at`.
    pub fn runs_at(&self, at: Moment) -> Option<&TileRuns> {
        self.segments.iter().rfind(|tile_runs| tile_runs.began <= at)
    }

    /// One for each size that the source has had, oldest first.
    pub fn into_segments(self) -> impl Iterator<Item = TileRuns> {
        self.segments.into_iter()
    }
}

/// At most every other run is motion.
const RUN_MEMORY: usize = size_of::<Run>() + size_of::<Motion>() / 2;

/// Ends a tile's last run at `at`. Returns its start if it could be part of a state worth seeing.
fn close_run(runs: &mut Vec<Run>, at: Moment, next: &TileFingerprint, pace: Pace) -> Option<Moment> {
    let mut run = runs.pop()?;
    let length = at - run.start;
    // The steps of a slow fade last long enough to look held, but each is too small to see.
    // A sudden long step is none of them: the source has dropped frames.
    let follows = |before: &Run| {
        let step = run.start - before.motion.as_ref().map_or(before.start, |motion| motion.last_at);
        before.last_fingerprint().distance(&run.fingerprint) <= VISIBLE && length <= step * 3
    };
    let creeping = length < pace.pause && run.fingerprint.distance(next) <= VISIBLE && runs.last().is_some_and(follows);
    run.fleeting = creeping || length < pace.fleeting;
    let rest = runs.len().checked_sub(2).map(|index| runs[index].fingerprint);
    if let Some(before) = runs.last_mut().filter(|before| before.fleeting && run.fleeting) {
        before.absorb(&run, rest);
        return None;
    }
    let returns = runs.last().is_some_and(|before| !before.fingerprint.differs(next));
    let notable = run.fingerprint.is_detailed() && (returns || length >= pace.fleeting * 2);
    let start = run.start;
    runs.push(run);
    notable.then_some(start)
}
