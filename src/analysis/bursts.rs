//! Bursts (a tile's changes with no pause between them) and activities (bursts that touch in place and time).

use std::collections::HashSet;
use std::ops::{Range, RangeInclusive};
use std::time::Duration;

use super::params::REACH;
use crate::model::{Interval, Moment, Rect};
use crate::timeline::tiles::{Pace, Tile, TileFingerprint, TileRuns};

/// Why a tile changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Nothing else explains it, so it is taken as the action's doing.
    Action,
    /// A video or an animation that was running at the mark.
    Motion,
    /// A clock, a caret or a blinking light.
    Tick,
    /// Hover, press or focus on a control.
    Cosmetic,
    /// Too slight to see.
    Faint,
}

#[derive(Clone, Debug)]
pub struct Burst {
    pub tile: Tile,
    /// From its first change to its last.
    pub during: Interval,
    pub changes: u32,
    /// The runs that it brought. It comes to rest on the last.
    pub runs: RangeInclusive<usize>,
    pub cause: Cause,
    pub activity: Option<usize>,
}

impl Burst {
    /// The mean time between its changes.
    pub fn usual(&self) -> Duration {
        self.during.length() / self.changes.saturating_sub(1).max(1)
    }

    /// What the tile showed before, if that is known.
    pub fn before<'a>(&self, tile_runs: &'a TileRuns) -> Option<&'a TileFingerprint> {
        self.runs.start().checked_sub(1).map(|index| tile_runs.runs(self.tile)[index].last_fingerprint())
    }

    pub fn after<'a>(&self, tile_runs: &'a TileRuns) -> &'a TileFingerprint {
        &tile_runs.runs(self.tile)[*self.runs.end()].fingerprint
    }

    /// The looks that are known of it, in order.
    pub fn fingerprints<'a>(&self, tile_runs: &'a TileRuns) -> impl Iterator<Item = &'a TileFingerprint> + use<'a> {
        let runs = tile_runs.runs(self.tile)[self.runs.clone()].iter();
        runs.flat_map(|run| [run.first_fingerprint(), &run.fingerprint, run.last_fingerprint()])
    }
}

/// All bursts, tile by tile and then in order of time.
pub struct Bursts {
    pub all: Vec<Burst>,
    offsets: Vec<usize>,
}

impl Bursts {
    pub fn find(tile_runs: &TileRuns, pace: Pace) -> Self {
        let mut all: Vec<Burst> = Vec::new();
        let mut offsets = vec![0];
        for tile in 0..tile_runs.grid.len() {
            let runs = tile_runs.runs(tile);
            // The first run is where the record starts, not a change, unless it is motion.
            for (index, run) in runs.iter().enumerate().skip(usize::from(runs[0].motion.is_none())) {
                let joins = |burst: &&mut Burst| {
                    burst.tile == tile && (runs[index - 1].fleeting || run.start - runs[index - 1].start < pace.pause)
                };
                if let Some(burst) = all.last_mut().filter(joins) {
                    burst.during.end = run.start;
                    burst.changes += run.frames();
                    burst.runs = *burst.runs.start()..=index;
                } else {
                    all.push(Burst {
                        tile,
                        during: Interval::new(run.start, run.start),
                        changes: run.frames(),
                        runs: index..=index,
                        cause: Cause::Action,
                        activity: None,
                    });
                }
            }
            offsets.push(all.len());
        }
        Self { all, offsets }
    }

    pub fn indices(&self, tile: Tile) -> Range<usize> {
        self.offsets[tile]..self.offsets[tile + 1]
    }

    pub fn of(&self, tile: Tile) -> &[Burst] {
        &self.all[self.indices(tile)]
    }

    /// The burst that brought a run.
    pub fn bringing(&self, tile: Tile, run: usize) -> Option<&Burst> {
        let bursts = self.of(tile);
        bursts.get(bursts.partition_point(|burst| *burst.runs.end() < run)).filter(|burst| burst.runs.contains(&run))
    }

    /// The tile's bursts that come within `slack` of `during`.
    pub fn meeting(&self, tile: Tile, during: Interval, slack: Duration) -> Range<usize> {
        let (bursts, offset) = (self.of(tile), self.offsets[tile]);
        let first = bursts.partition_point(|burst| burst.during.end + slack <= during.start);
        let end = bursts.partition_point(|burst| burst.during.start < during.end + slack);
        offset + first..offset + end.max(first)
    }

    /// Joins the action's bursts since `mark` into activities.
    pub fn link(&mut self, tile_runs: &TileRuns, mark: Moment, pace: Pace) -> Vec<Activity> {
        let is_free =
            |burst: &Burst| burst.cause == Cause::Action && burst.during.end > mark && burst.activity.is_none();
        let mut activities = Vec::new();
        for seed in 0..self.all.len() {
            if !is_free(&self.all[seed]) {
                continue;
            }
            self.all[seed].activity = Some(activities.len());
            let (mut members, mut next, mut during) = (vec![seed], 0, self.all[seed].during);
            while let Some(&member) = members.get(next) {
                let Burst { tile, during: own, .. } = self.all[member];
                during = during.hull(own);
                for near in tile_runs.grid.around(tile, REACH) {
                    for index in self.meeting(near, own, pace.pause) {
                        if is_free(&self.all[index]) {
                            self.all[index].activity = Some(activities.len());
                            members.push(index);
                        }
                    }
                }
                next += 1;
            }
            members.sort_unstable();
            let bounds = tile_runs.grid.bounds(members.iter().map(|&member| self.all[member].tile));
            let runs = members
                .iter()
                .map(|&member| &self.all[member])
                .flat_map(|burst| &tile_runs.runs(burst.tile)[burst.runs.clone()]);
            let merged = runs.clone().map(|run| run.frames() as usize).max().unwrap_or(0);
            let steps = merged.max(runs.map(|run| run.start).collect::<HashSet<_>>().len()) as u32;
            activities.push(Activity { bursts: members, during, bounds, steps });
        }
        activities
    }
}

/// One happening on screen: a toast sliding in, a spinner from start to end, a scroll.
pub struct Activity {
    /// Indices into [`Bursts::all`], in its order.
    pub bursts: Vec<usize>,
    pub during: Interval,
    pub bounds: Rect,
    /// About how many frames it took.
    pub steps: u32,
}

impl Activity {
    /// Its bursts, a list for each tile.
    pub fn by_tile<'a>(&'a self, bursts: &'a Bursts) -> impl Iterator<Item = Vec<&'a Burst>> {
        let groups = self.bursts.chunk_by(|&a, &b| bursts.all[a].tile == bursts.all[b].tile);
        groups.map(|group| group.iter().map(|&index| &bursts.all[index]).collect())
    }

    /// How much, in tone, the screen after it differs from the screen before.
    pub fn net_change(&self, bursts: &Bursts, tile_runs: &TileRuns) -> u64 {
        let net = |own: Vec<&Burst>| Some(own.first()?.before(tile_runs)?.tone(own.last()?.after(tile_runs)));
        self.by_tile(bursts).filter_map(net).map(u64::from).sum()
    }
}
