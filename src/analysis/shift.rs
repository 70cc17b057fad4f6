//! Finds how far content has moved: a scroll, a page pushed down by a banner, a toast making room for another.

use super::gray::Gray;
use super::params::{MATCHES_PER_PROBE, PATCH_MISFIT, PROBES, SCROLLBAR_SHIFTS};
use crate::model::{Pixels, Point, Rect};
use crate::timeline::tiles::{Grid, Tile};

/// Which ways content may have moved.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ways {
    None,
    Sideways,
    Any,
    /// Any way, but what has stayed in its place does not count.
    OnlyMoved,
    /// Likewise, but only up and down.
    OnlyScrolled,
    /// Up or down, and aside by a scrollbar that came or went with that.
    Aslant,
}

impl Ways {
    pub fn counts_what_stayed(self) -> bool {
        !matches!(self, Self::OnlyMoved | Self::OnlyScrolled)
    }
}

/// The offsets, straight up, down or sideways, at which `other` has what `frame` has in some of `tiles`.
pub fn likely_shifts(grid: Grid, frame: &Pixels, other: &Pixels, tiles: &[Tile], ways: Ways) -> Vec<Point> {
    let probes = tiles.iter().step_by(tiles.len().div_ceil(PROBES).max(1)).filter(|_| ways != Ways::None);
    let mut shifts: Vec<Point> = Vec::new();
    for shift in probes.flat_map(|&tile| shifts_of(grid, frame, other, tile, ways)) {
        if !shifts.contains(&shift) {
            shifts.push(shift);
        }
    }
    shifts
}

fn shifts_of(grid: Grid, frame: &Pixels, other: &Pixels, tile: Tile, ways: Ways) -> Vec<Point> {
    let (side, bounds, rect) = (grid.side(), grid.size.bounds(), grid.rect(tile));
    let place = Rect::new(rect.x - side / 2, rect.y, side * 2, side).intersection(bounds);
    let patch = Gray::of(frame, place);
    let misfit = |strip: &Gray, there: Rect, limit: u32| {
        patch.rows(place).zip(strip.rows(there)).try_fold(0, |sum, (own, other)| {
            Some(sum + own.iter().zip(other).map(|(a, b)| u32::from(a.abs_diff(*b))).sum::<u32>())
                .filter(|&sum| sum <= limit)
        })
    };
    let (limit, mut found) = (place.area() as u32 * PATCH_MISFIT, Vec::new());
    let row = Gray::of(other, Rect::new(0, place.y, bounds.width, place.height));
    let sideways = (0..=bounds.width - place.width).filter(|_| ways != Ways::OnlyScrolled).map(|x| Rect { x, ..place });
    found.extend(sideways.filter_map(|there| Some((misfit(&row, there, limit)?, there))));
    let asides: &[i32] = if ways == Ways::Aslant { &SCROLLBAR_SHIFTS } else { &[0] };
    for x in asides
        .iter()
        .map(|aside| place.x + aside)
        .filter(|&x| ways != Ways::Sideways && (0..=bounds.width - place.width).contains(&x))
    {
        let column = Gray::of(other, Rect::new(x, 0, place.width, bounds.height));
        let upright = (0..=bounds.height - place.height).map(|y| Rect { x, y, ..place });
        found.extend(upright.filter_map(|there| Some((misfit(&column, there, limit)?, there))));
    }
    let shift = |there: Rect| Point { x: there.x - place.x, y: there.y - place.y };
    found.retain(|&(_, there)| there != place);
    found.sort_unstable_by_key(|&(misfit, there)| (misfit, shift(there).x.abs() + shift(there).y.abs()));
    found.into_iter().take(MATCHES_PER_PROBE).map(|(_, there)| shift(there)).collect()
}
