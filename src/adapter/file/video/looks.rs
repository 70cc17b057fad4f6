//! The tiles of a video as the analysis is to see them: without the codec's noise, a moving pointer or a phone's clock.
//! The pictures themselves stay as they are.

use std::time::Duration;

use crate::model::{Moment, Rect, Size, ms};
use crate::timeline::tiles::{FrameFingerprint, Grid, Tile, TileFingerprint};

/// Levels by which a codec moves a cell of a plain tile. Near edges it adds this part of their contrast.
const CELL_NOISE: u32 = 6;
const RINGING: u32 = 10;
/// The same for a tile's overall tone, which a codec keeps far better. It is summed over the tile's cells.
const TONE_NOISE: u32 = 50;
/// Changes that are barely above the noise count only beside one of this many times that, in percent.
const PLAIN_CHANGE: u32 = 150;
/// Or else if this many tiles have a new tone, as in a fade.
const FADING_TILES: usize = 8;
/// A tile that has rested this long has a look to which it may go back.
const RESTED: Duration = ms(200);
const EARLIER_LOOKS: usize = 3;
/// A pointer on its way has left a tile within this time. A change of its size counts once it has stayed longer.
const PASSES_IN: Duration = ms(150);
/// A spinner is back in a tile within this time.
const TURNS_IN: Duration = ms(400);
/// With more small changes than this at once, they are no pointer.
const POINTER_PARTS: usize = 3;
/// A pointer has been seen once small changes have passed through this many tiles.
const TRAIL: usize = 40;

#[derive(Clone, Default)]
struct Look {
    /// In the newest picture.
    seen: TileFingerprint,
    /// What the analysis has been given, and since when.
    given: TileFingerprint,
    given_at: Moment,
    earlier: Vec<TileFingerprint>,
    /// From when, and until when, it has been held back.
    withheld: Option<(Moment, Moment)>,
    is_on_trail: bool,
}

/// How far two looks are apart, in percent of what noise can do.
fn apart(one: &TileFingerprint, other: &TileFingerprint) -> u32 {
    let contrast = |look: &TileFingerprint| {
        let (darkest, lightest) =
            look.luma.iter().fold((u8::MAX, 0), |(low, high), &level| (low.min(level), high.max(level)));
        u32::from(lightest - darkest)
    };
    let noise = CELL_NOISE + contrast(one).min(contrast(other)) / RINGING;
    (u32::from(one.distance(other)) * 100 / noise).max(one.tone(other) * 100 / TONE_NOISE)
}

impl Look {
    /// An earlier look that it has again. Giving just that tells the analysis that its place went back.
    fn resumed(&self) -> Option<&TileFingerprint> {
        let nearest = self.earlier.iter().min_by_key(|earlier| apart(earlier, &self.seen))?;
        (apart(nearest, &self.seen) < apart(&self.given, &self.seen).min(100)).then_some(nearest)
    }

    fn give(&mut self, at: Moment) {
        let next = *self.resumed().unwrap_or(&self.seen);
        if at - self.given_at >= RESTED {
            self.earlier.retain(|earlier| *earlier != self.given);
            self.earlier.truncate(EARLIER_LOOKS - 1);
            self.earlier.insert(0, self.given);
        }
        (self.given, self.given_at, self.withheld) = (next, at, None);
    }
}

pub struct Looks {
    grid: Grid,
    /// Empty before the first picture.
    looks: Vec<Look>,
    /// The tiles that differ from what was given, by more than noise.
    differing: Vec<Tile>,
    due: Option<Moment>,
    /// Where small changes have stayed, and when they last went on there.
    busy_places: Vec<(Rect, Moment)>,
    trail: usize,
}

impl Looks {
    pub fn new(size: Size) -> Self {
        let grid = Grid::new(size);
        Self { grid, looks: Vec::new(), differing: Vec::new(), due: None, busy_places: Vec::new(), trail: 0 }
    }

    /// The side of the tiles that a pointer or a finger's dot can touch.
    fn small(&self) -> i32 {
        (self.grid.side() * 3).max(self.grid.size.width.min(self.grid.size.height) as i32 / 13)
    }

    /// `None` until one has been seen to travel.
    pub fn pointer_size(&self) -> Option<i32> {
        (self.trail >= TRAIL).then(|| self.small())
    }

    /// When a change that is held back counts, if it stays.
    pub fn due(&self) -> Option<Moment> {
        self.due
    }

    pub fn frame(&self) -> FrameFingerprint {
        FrameFingerprint::of_tiles(self.grid, self.looks.iter().map(|look| look.given).collect())
    }

    /// Takes the tiles that may have changed. The first call must have them all.
    pub fn see(&mut self, at: Moment, tiles: impl Iterator<Item = (Tile, TileFingerprint)>) {
        if self.looks.is_empty() {
            self.looks = vec![Look::default(); self.grid.len()];
            for (tile, seen) in tiles {
                self.looks[tile] = Look { seen, given: seen, given_at: at - RESTED, ..Look::default() };
            }
            return;
        }
        let mut differing = std::mem::take(&mut self.differing);
        for (tile, seen) in tiles {
            let look = &mut self.looks[tile];
            if std::mem::replace(&mut look.seen, seen) != seen {
                differing.push(tile);
            }
        }
        differing.sort_unstable();
        differing.dedup();
        differing.retain(|&tile| self.differs(tile, at));
        let mut changes = self.grid.clusters(&differing, 2);
        changes.retain(|tiles| self.is_plain(tiles) && !self.is_in_status_bar(tiles));
        self.busy_places.retain(|(_, last)| at - *last <= TURNS_IN);
        self.due = None;
        for tiles in &changes {
            if changes.len() > POINTER_PARTS || self.has_stayed(tiles, at) {
                tiles.iter().for_each(|&tile| self.looks[tile].give(at));
            } else {
                self.differing.extend(tiles);
            }
        }
    }

    fn differs(&mut self, tile: Tile, at: Moment) -> bool {
        let look = &mut self.looks[tile];
        if apart(&look.seen, &look.given) > 100 {
            return true;
        }
        // The last step of a fade is within the noise.
        if at - look.given_at < RESTED && look.resumed().is_some() {
            look.give(at);
        }
        if look.withheld.is_some() && !std::mem::replace(&mut look.is_on_trail, true) {
            self.trail += 1;
        }
        false
    }

    fn is_plain(&self, tiles: &[Tile]) -> bool {
        let looks = || tiles.iter().map(|&tile| &self.looks[tile]);
        looks().any(|look| apart(&look.seen, &look.given) >= PLAIN_CHANGE)
            || looks().filter(|look| look.seen.tone(&look.given) > TONE_NOISE).count() >= FADING_TILES
    }

    /// A phone's clock, battery and recording timer are none of the app's. A page of a phone's shape is narrower.
    fn is_in_status_bar(&self, tiles: &[Tile]) -> bool {
        let (screen, place) = (self.grid.size.bounds(), self.grid.bounds(tiles.iter().copied()));
        let is_phone = screen.width >= 540 && screen.height * 10 >= screen.width * 17;
        is_phone && place.bottom() <= screen.height / 20 + self.grid.side() && place.width * 2 < screen.width
    }

    /// False for a change that may be a pointer on its way.
    fn has_stayed(&mut self, tiles: &[Tile], at: Moment) -> bool {
        let place = self.grid.bounds(tiles.iter().copied());
        if place.width.max(place.height) > self.small() {
            return true;
        }
        if let Some((_, last)) = self.busy_places.iter_mut().find(|(busy, _)| busy.encloses(place)) {
            *last = at;
            return true;
        }
        let mut first = at;
        for &tile in tiles {
            let withheld = &mut self.looks[tile].withheld;
            let since = withheld.filter(|&(_, last)| at - last <= PASSES_IN).map_or(at, |(since, _)| since);
            (*withheld, first) = (Some((since, at)), first.min(since));
        }
        let has_stayed = at - first >= PASSES_IN;
        if has_stayed {
            self.busy_places.push((place.grown(self.grid.side()), at));
        } else {
            self.due = self.due.into_iter().chain([first + PASSES_IN]).min();
        }
        has_stayed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAGE: Size = Size { width: 640, height: 480 };

    fn look(level: u8) -> TileFingerprint {
        TileFingerprint::new(std::array::from_fn(|cell| if cell == 5 { level } else { 200 }), [128; 8])
    }

    /// `show` gives a box and the level of its ink, for each picture of 40 ms. Returns the pictures in which the
    /// analysis sees a change, and whether a pointer was seen.
    fn changes(size: Size, count: i32, show: impl Fn(i32) -> (Rect, u8)) -> (Vec<i32>, bool) {
        let (mut looks, grid, mut frames) = (Looks::new(size), Grid::new(size), Vec::new());
        for number in 0..count {
            let (place, level) = show(number);
            let tiles =
                (0..grid.len()).map(|tile| (tile, look(if place.overlaps(grid.rect(tile)) { level } else { 200 })));
            looks.see(Moment::default() + ms(number as u64 * 40), tiles);
            frames.push(looks.frame());
        }
        let changed = (1..count).filter(|&n| frames[n as usize].tiles() != frames[n as usize - 1].tiles());
        (changed.collect(), looks.pointer_size().is_some())
    }

    #[test]
    fn a_toast_of_one_picture_counts_at_once_and_noise_never() {
        let toast = Rect::new(300, 400, 200, 40);
        assert_eq!(changes(PAGE, 9, |n| (toast, if n == 4 { 90 } else { 200 })).0, [4, 5]);
        assert_eq!(changes(PAGE, 9, |n| (toast, 196 + n as u8 % 2 * 8)).0, [0; 0]);
    }

    #[test]
    fn a_pointer_on_its_way_is_not_seen_but_an_icon_that_stays_is() {
        assert_eq!(changes(PAGE, 25, |n| (Rect::new(n * 24 - 24, 100, 12, 19), 0)), (vec![], true));
        assert_eq!(changes(PAGE, 25, |n| (Rect::new(64, 96, 12, 12), if n < 10 { 200 } else { 0 })), (vec![14], false));
    }

    #[test]
    fn only_a_phone_has_a_status_bar() {
        let clock = |n: i32| (Rect::new(32, 8, 100, 20), if n < 5 { 200 } else { 0 });
        assert_eq!(changes(Size::new(720, 1600), 20, clock).0, [0; 0]);
        assert_eq!(changes(Size::new(390, 844), 20, clock).0, [5]);
    }
}
