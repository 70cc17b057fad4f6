//! From decoded video to frames. Only the tiles that changed are converted, and frames share the others.

use std::time::Duration;

use super::planes::Planes;
use super::scaling::Scaling;
use crate::adapter::colors::Colors;
use crate::adapter::mobile::likeness;
use crate::adapter::mosaic::{Grain, SIDE, Tiles, places};
use crate::model::{Moment, Picture, Pixels, Rect, Size, ms};

/// Until a tile has been still this long, the end of a fade and the encoder's touching up must get through.
const REST: Duration = ms(500);
/// A caret is in no more tiles than this, and is not worth a screenshot.
const CARET_TILES: usize = 2;

pub struct Painter {
    /// The display's, which the frames have too.
    size: Size,
    pub colors: Colors,
    /// The video as the tiles have it.
    shown: Planes,
    /// The last picture. A tile that was only redrawn differs from `shown` for good, and need not be judged each time.
    last: Planes,
    scaling: Scaling,
    states: Vec<TileState>,
    /// The next picture is a change even if it is like the last.
    is_change_owed: bool,
    /// Tiles have been sharpened since the last frame.
    is_frame_owed: bool,
    tiles: Tiles,
}

struct TileState {
    place: Rect,
    /// The part of the video that it is drawn from.
    source: Rect,
    /// `None` until it is painted.
    grain: Option<Grain>,
    changed: Moment,
    /// It is from a smaller video, or from a picture in which the encoder had much to do.
    is_soft: bool,
}

pub struct Painted {
    pub picture: Picture,
    /// Around all that changed.
    pub changed: Option<Rect>,
    pub is_blacked_out: bool,
    pub is_letterboxed: bool,
}

impl Painter {
    pub fn new(size: Size) -> Self {
        Self::of_video(size, size)
    }

    fn of_video(size: Size, video: Size) -> Self {
        let scaling = Scaling::new(size, video);
        let state = |place: Rect| TileState {
            place,
            source: scaling.source_of(place),
            grain: None,
            changed: Moment::default(),
            is_soft: false,
        };
        Self {
            size,
            colors: Colors::default(),
            shown: Planes::new(video),
            last: Planes::new(video),
            states: places(size).map(state).collect(),
            scaling,
            is_change_owed: false,
            is_frame_owed: false,
            tiles: Tiles::new(size),
        }
    }

    /// Goes on with a new stream if it is for the same size, so that its first key frame is no change.
    pub fn restart(&mut self, size: Size) {
        if size != self.size {
            *self = Self::new(size);
        }
        self.is_change_owed = true;
    }

    /// A video of another size than the display's is scaled to it. While much moves and the next picture is already
    /// there, what moves is kept coarse: at full size, a scroll would fill the buffer in a second.
    pub fn paint(&mut self, planes: Planes, is_fleeting: bool, at: Moment) -> Option<Painted> {
        let video = planes.size;
        if video != self.shown.size {
            *self = Self { colors: self.colors, ..Self::of_video(self.size, video) };
        }
        let touched = self.last.touched_in(&planes);
        self.last = planes;
        let planes = &self.last;
        let is_new = |tile: &TileState| {
            let is_redrawn = || at - tile.changed > REST && self.shown.is_only_redrawn(planes, tile.source);
            tile.grain.is_none()
                || touched.any_in(tile.source) && self.shown.differs(planes, tile.source) && !is_redrawn()
        };
        let is_new: Vec<bool> = self.states.iter().map(is_new).collect();
        let is_upheaval = is_new.iter().filter(|&&is_new| is_new).count() * 5 > is_new.len();
        let mut changed = std::mem::take(&mut self.is_change_owed).then(|| self.size.bounds());
        let mut is_same = !std::mem::take(&mut self.is_frame_owed) && changed.is_none();
        let mut rgb = Vec::with_capacity(SIDE * SIDE);
        for (index, (tile, is_new)) in self.states.iter_mut().zip(is_new).enumerate() {
            if is_new {
                self.shown.take(planes, tile.source);
                // A first picture is no motion.
                let has_moved = tile.grain.is_some();
                tile.changed = if has_moved { at } else { Moment::default() };
                tile.is_soft = video.width < self.size.width || is_upheaval && has_moved;
                changed = Some(changed.map_or(tile.place, |area: Rect| area.union(tile.place)));
            } else if tile.grain == Some(Grain::Fine) {
                continue;
            }
            let grain = if is_new && is_upheaval && is_fleeting { Grain::Coarse } else { Grain::Fine };
            self.scaling.convert(&self.shown, self.colors, tile.place, grain, &mut rgb);
            self.tiles.set(index, tile.place, rgb.as_flattened(), grain, at);
            (tile.grain, is_same) = (Some(grain), false);
        }
        (!is_same).then(|| Painted {
            picture: self.tiles.picture(at),
            changed,
            is_blacked_out: is_blacked_out(self.size, |x, y| self.rgb(x, y)),
            is_letterboxed: self.is_letterboxed(),
        })
    }

    /// Whether a screenshot would improve on the tiles that have not changed since `still_from`.
    pub fn has_soft_tiles(&self, still_from: Moment) -> bool {
        self.states.iter().filter(|tile| tile.is_soft && tile.changed < still_from).count() > CARET_TILES
    }

    /// Takes those tiles from `shot`, where it shows the same. Returns the frame, if that is another now.
    pub fn sharpen(&mut self, shot: &Pixels, still_from: Moment, now: Moment) -> Option<Picture> {
        let (mut rgb, mut is_same) = (Vec::with_capacity(SIDE * SIDE * 3), true);
        for index in 0..self.states.len() {
            let TileState { place, changed, is_soft, .. } = self.states[index];
            if !is_soft || changed >= still_from {
                continue;
            }
            // One that does not fit stays as it is, or each call would take another screenshot.
            self.states[index].is_soft = false;
            if shot.size() == self.size && likeness::is_alike(shot, place, |x, y| self.rgb(x, y)) {
                let columns = place.x as usize * 3..place.right() as usize * 3;
                rgb.clear();
                (place.y..place.bottom()).for_each(|y| rgb.extend(&shot.row(y as usize)[columns.clone()]));
                self.tiles.sharpen(index, &rgb, now);
                (self.states[index].grain, is_same) = (Some(Grain::Fine), false);
            }
        }
        self.is_frame_owed |= !is_same;
        (!is_same).then(|| self.tiles.picture(now))
    }

    fn rgb(&self, x: usize, y: usize) -> [u8; 3] {
        self.scaling.pixel(&self.shown, self.colors, x, y)
    }

    /// Whether both ends are black, as when a turned screen is fitted into the stream's old size.
    fn is_letterboxed(&self) -> bool {
        let whole = self.size.bounds();
        let ends = match whole.width > whole.height {
            true => [0, whole.width * 9 / 10].map(|x| Rect { x, width: whole.width / 10, ..whole }),
            false => [0, whole.height * 9 / 10].map(|y| Rect { y, height: whole.height / 10, ..whole }),
        };
        ends.into_iter().all(|end| is_black(end, |x, y| self.rgb(x, y)))
    }

    /// Whether a screenshot shows something else.
    pub fn is_unlike(&self, shot: &Pixels) -> bool {
        shot.size() != self.size || likeness::is_unlike(shot, |x, y| self.rgb(x, y))
    }
}

fn is_black(area: Rect, rgb: impl Fn(usize, usize) -> [u8; 3]) -> bool {
    let is_black = |x: i32, y: i32| rgb(x as usize, y as usize).iter().all(|&level| level < 8);
    let is_black_at_every = |step: usize| {
        (area.y..area.bottom()).step_by(step).all(|y| (area.x..area.right()).step_by(step).all(|x| is_black(x, y)))
    };
    // The wide steps settle it quickly for an app with a black background.
    [21, 3].into_iter().all(is_black_at_every)
}

/// Whether all but the system's bars is black, as a secure window is recorded.
pub fn is_blacked_out(size: Size, rgb: impl Fn(usize, usize) -> [u8; 3]) -> bool {
    let Rect { width, height, .. } = size.bounds();
    is_black(Rect::new(width / 12, height / 12, width * 10 / 12, height * 10 / 12), rgb)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::model::{Content, Drawing};

    const STRIDE: usize = 200;
    static GREY: [u8; STRIDE * STRIDE] = [128; STRIDE * STRIDE];

    fn planes(luma: &[u8], size: Size) -> Planes {
        Planes::copy_of(size, [luma, &GREY, &GREY].map(|levels| (levels, STRIDE)))
    }

    fn drawing(picture: Picture) -> Arc<dyn Drawing> {
        let Content::Drawn(drawing) = picture.content else { panic!() };
        drawing
    }

    fn at(millis: u64) -> Moment {
        Moment::default() + ms(millis)
    }

    #[test]
    fn what_rushed_by_is_coarse_until_it_rests_and_looks_the_same_to_the_analysis() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..20 {
            let size = Size::new(random.u32(16..200), random.u32(16..200));
            let luma: Vec<u8> = GREY.iter().map(|_| random.u8(40..200)).collect();
            let mut painter = Painter::new(size);
            let mut paint = || painter.paint(planes(&luma, size), true, at(0));
            let (rushing, resting) = (paint().unwrap(), paint().unwrap());
            assert!(rushing.changed == Some(size.bounds()) && resting.changed.is_none() && paint().is_none());
            let (coarse, fine) = (drawing(rushing.picture), drawing(resting.picture));
            assert!(coarse.draw().size() == size && coarse.memory() < fine.memory());
            assert_eq!(fine.draw().row(15)[45..48], Colors::default().rgb(luma[15 * STRIDE + 15].into(), 128, 128));
            let (coarse, fine, cells) = (coarse.sketch(), fine.sketch(), size.width as usize / 4 * 3);
            assert!(coarse.row(1)[..cells].iter().zip(fine.row(1)).all(|(a, b)| a.abs_diff(*b) <= 1));
        }
    }

    #[test]
    fn a_scaled_video_leaves_no_trace_of_what_went_at_a_tiles_edge() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..200 {
            let [size, video] = [300, 100].map(|most| Size::new(random.u32(8..most) * 2, random.u32(8..most) * 2));
            let mut spotted = GREY.to_vec();
            spotted[random.usize(..video.height as usize) * STRIDE + random.usize(..video.width as usize)] = 235;
            let (mut painter, plain) =
                (Painter::new(size), Painter::new(size).paint(planes(&GREY, video), false, at(0)));
            let first = painter.paint(planes(&spotted, video), false, at(0));
            let last = painter.paint(planes(&GREY, video), false, at(100)).or(first);
            assert_eq!(last.unwrap().picture.fingerprint(), plain.unwrap().picture.fingerprint(), "{size} {video}");
        }
    }

    #[test]
    fn a_screenshot_sharpens_only_what_is_still_and_alike_and_is_no_change() {
        let (size, video, mut luma) = (Size::new(256, 64), Size::new(128, 32), GREY.to_vec());
        let mut painter = Painter::new(size);
        painter.paint(planes(&luma, video), false, at(0));
        luma[10 * STRIDE + 40..][..8].fill(140);
        luma[11 * STRIDE + 40..][..8].fill(235);
        let soft = drawing(painter.paint(planes(&luma, video), false, at(2000)).unwrap().picture);
        // Stripes that a smaller video shows as grey. The second tile has just changed, and the third shows another thing.
        let level = |x: u32| if x / 64 == 2 { 0 } else { [100, 160][x as usize % 2] };
        let shot = Pixels::from_image(image::RgbImage::from_fn(256, 64, |x, _| image::Rgb([level(x); 3])));
        assert!(painter.has_soft_tiles(at(1000)));
        let sharp = drawing(painter.sharpen(&shot, at(1000), at(2100)).unwrap());
        assert_eq!([0, 64, 128, 192].map(|x| sharp.draw().row(0)[x * 3]), [100, 130, 130, 100]);
        assert!(sharp.sketch() == soft.sketch() && !painter.has_soft_tiles(at(1000)));
        assert_eq!(painter.paint(planes(&luma, video), false, at(2200)).unwrap().changed, None);
    }
}
