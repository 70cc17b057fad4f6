//! Finds motion that is a state of its own, such as a spinner or a flash, and not the way from one to another.

use super::bursts::{Activity, Burst};
use super::params::{DWELLS, LASTS};
use super::segment::SizeSegment;
use crate::model::{Interval, Moment};
use crate::timeline::tiles::Tile;

pub struct Movement {
    pub tiles: Vec<Tile>,
    pub during: Interval,
    /// When the most of it was to be seen.
    pub peak_at: Moment,
    /// It left the screen as it had found it.
    pub returns: bool,
    /// It got from one screen to another bit by bit.
    pub gradual: bool,
}

/// One tile's part in an activity.
struct Part {
    tile: Tile,
    during: Interval,
    changes: u32,
    travel: u64,
    /// How far, in tone, the tile ended from where it began.
    net: u32,
    /// How far it strayed from both its start and its end, and when.
    peak: (u32, Moment),
}

impl Part {
    fn new(segment: &SizeSegment, bursts: &[&Burst]) -> Option<Self> {
        let (first, last) = (bursts.first()?, bursts.last()?);
        let after = last.after(&segment.tile_runs);
        let before = first.before(&segment.tile_runs).unwrap_or(after);
        let runs = &segment.tile_runs.runs(first.tile)[*first.runs.start()..*last.runs.end()];
        let strayed =
            runs.iter().filter(|run| run.fingerprint.differs(before) && run.fingerprint.differs(after)).map(|run| {
                let at = run.motion.as_ref().map_or(run.start, |motion| motion.peak_at);
                (run.fingerprint.mass(before).min(run.fingerprint.mass(after)), at)
            });
        let within = runs.iter().filter_map(|run| run.motion.as_ref()).map(|motion| motion.travel);
        let between = runs.windows(2).map(|pair| pair[0].last_fingerprint().tone(pair[1].first_fingerprint()));
        Some(Self {
            tile: first.tile,
            during: first.during.hull(last.during),
            changes: bursts.iter().map(|burst| burst.changes).sum(),
            travel: within.chain(between).map(u64::from).sum(),
            net: before.tone(after),
            peak: strayed.max()?,
        })
    }
}

/// The movements that began after the mark and are over.
pub fn passing(segment: &SizeSegment) -> Vec<Movement> {
    let finished = segment.activities.iter().filter_map(|activity| movement(segment, activity));
    finished.filter(|movement| segment.span.end - movement.during.end >= segment.pace.fleeting * 3).collect()
}

fn movement(segment: &SizeSegment, activity: &Activity) -> Option<Movement> {
    let mut parts: Vec<Part> = activity.by_tile(&segment.bursts).filter_map(|own| Part::new(segment, &own)).collect();
    let strayed: u64 = parts.iter().map(|part| u64::from(part.peak.0)).sum();
    let net = activity.net_change(&segment.bursts, &segment.tile_runs);
    let returns = net * 10 < strayed;
    let gradual = !returns && is_gradual(segment, activity, net);
    if !returns {
        parts.retain(|part| match gradual {
            true => part.during.length() >= DWELLS && part.changes >= 10 && part.travel > 3 * u64::from(part.net),
            false => part.changes >= 4,
        });
    }
    let during = parts.iter().map(|part| part.during).reduce(Interval::hull)?;
    let under_way = parts.iter().filter(|part| part.during.start <= segment.span.start).count() * 4 > parts.len();
    if under_way || (!returns && during.length() < LASTS) {
        return None;
    }
    parts.sort_unstable_by_key(|part| part.peak.1);
    let weight: u64 = parts.iter().map(|part| u64::from(part.peak.0)).sum();
    let mut passed = 0;
    let halfway = parts.iter().find(|part| {
        passed += u64::from(part.peak.0);
        passed * 2 >= weight
    });
    Some(Movement {
        tiles: parts.iter().map(|part| part.tile).collect(),
        during,
        // At either end it is mixed with what came before or after.
        peak_at: Some(halfway?.peak.1)
            .filter(|at| at.distance(during.middle()) <= during.length() / 4)
            .unwrap_or(during.middle()),
        returns,
        gradual,
    })
}

/// Whether the way from before to after was covered bit by bit, as in a fade or a slide. A spinner instead comes or
/// goes in one step.
fn is_gradual(segment: &SizeSegment, activity: &Activity, net: u64) -> bool {
    let (mut first_step, mut last_step) = (0, 0);
    for burst in activity.bursts.iter().map(|&index| &segment.bursts.all[index]) {
        let runs = segment.tile_runs.runs(burst.tile);
        let step = |run: usize| {
            run.checked_sub(1).map_or(0, |before| runs[before].last_fingerprint().tone(runs[run].first_fingerprint()))
        };
        if burst.during.start == activity.during.start {
            first_step += u64::from(step(*burst.runs.start()));
        }
        if burst.during.end == activity.during.end {
            last_step += u64::from(step(*burst.runs.end()));
        }
    }
    first_step.max(last_step) * 5 < net * 3
}
