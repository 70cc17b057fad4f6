//! From decoded video to frames. Only the tiles that changed are converted, and frames share the others.

use std::time::Duration;

use fast_image_resize::images::{Image, ImageRef};
use fast_image_resize::{FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer};

use super::colors::Colors;
use crate::adapter::mosaic::{Grain, SIDE, Tiles, places};
use crate::model::{Moment, Picture, Pixels, Rect, Size, ms};

/// Levels by which a codec's output wanders where nothing has changed.
const NOISE: u8 = 2;
/// A key frame draws a still screen anew, and gets its edges a little different. So a tile that is at rest has changed
/// only if the mean of some square has, by more than this: each a side and a level, for brightness and for colour.
const REDRAWN: [[(usize, i32); 2]; 2] = [[(4, 20), (16, 3)], [(4, 12), (8, 3)]];
/// Until a tile has been still this long, the end of a fade and the encoder's touching up must get through.
const REST: Duration = ms(500);

/// Brightness, or at half the size a colour difference.
#[derive(Clone, Copy)]
pub struct Plane<'a> {
    pub levels: &'a [u8],
    pub stride: usize,
}

pub struct Painter {
    size: Size,
    pub colors: Colors,
    /// The planes as the tiles have them.
    shown: [Vec<u8>; 3],
    /// `None` for a tile that is not painted yet.
    grains: Vec<Option<Grain>>,
    /// When each tile last changed.
    stirred: Vec<Moment>,
    /// The next picture is a frame even if it is like the last.
    is_frame_owed: bool,
    tiles: Tiles,
}

pub struct Painted {
    pub picture: Picture,
    /// Around all that changed.
    pub changed: Option<Rect>,
    pub is_blacked_out: bool,
    pub is_letterboxed: bool,
}

/// `area` in the pixels of a plane.
fn in_plane(area: Rect, plane: usize) -> [usize; 4] {
    let step = if plane == 0 { 1 } else { 2 };
    [area.x, area.y, area.width, area.height].map(|length| (length as usize).div_ceil(step))
}

impl Painter {
    pub fn new(size: Size) -> Self {
        let shown = [0, 1, 2].map(|plane| {
            let [.., width, height] = in_plane(size.bounds(), plane);
            vec![0; width * height]
        });
        Self {
            size,
            colors: Colors::default(),
            shown,
            grains: places(size).map(|_| None).collect(),
            stirred: places(size).map(|_| Moment::default()).collect(),
            is_frame_owed: false,
            tiles: Tiles::new(size),
        }
    }

    /// Goes on with a new stream if it is for the same size, so that its first key frame is no change.
    pub fn restart(&mut self, size: Size) {
        if size != self.size {
            *self = Self::new(size);
        }
        (self.is_frame_owed, self.colors) = (true, Colors::default());
    }

    /// A video of another `size` than the display's is scaled to it. While much moves and the next picture is already
    /// there, what moves is kept coarse: at full size, a scroll would fill the buffer in a second.
    pub fn paint(&mut self, planes: [Plane; 3], size: Size, is_fleeting: bool, at: Moment) -> Option<Painted> {
        let scaled;
        let planes = if size == self.size {
            planes
        } else {
            scaled = [0, 1, 2]
                .map(|index| scale(planes[index], in_plane(size.bounds(), index), in_plane(self.size.bounds(), index)));
            let plane = |index: usize| Some(Plane { levels: scaled[index].as_deref()?, stride: self.stride(index) });
            [plane(0)?, plane(1)?, plane(2)?]
        };
        let is_new = |(index, place): (usize, Rect)| {
            let is_at_rest = || at - self.stirred[index] > REST;
            self.grains[index].is_none()
                || self.differs(planes, place) && !(is_at_rest() && self.is_only_redrawn(planes, place))
        };
        let is_new: Vec<bool> = places(self.size).enumerate().map(is_new).collect();
        let is_rushing = is_fleeting && is_new.iter().filter(|&&is_new| is_new).count() * 5 > is_new.len();
        let mut changed = std::mem::take(&mut self.is_frame_owed).then(|| self.size.bounds());
        let (mut is_same, mut rgb) = (changed.is_none(), Vec::with_capacity(SIDE * SIDE));
        for (index, place) in places(self.size).enumerate() {
            if is_new[index] {
                self.take(planes, place);
                // A first picture is no motion.
                self.stirred[index] = if self.grains[index].is_some() { at } else { Moment::default() };
                changed = Some(changed.map_or(place, |area: Rect| area.union(place)));
            } else if self.grains[index] == Some(Grain::Fine) {
                continue;
            }
            let grain = if is_new[index] && is_rushing { Grain::Coarse } else { Grain::Fine };
            self.convert(place, grain, &mut rgb);
            self.tiles.set(index, place, rgb.as_flattened(), grain, at);
            (self.grains[index], is_same) = (Some(grain), false);
        }
        (!is_same).then(|| Painted {
            picture: self.tiles.picture(at),
            changed,
            is_blacked_out: is_blacked_out(self.size, |x, y| self.rgb(x, y)),
            is_letterboxed: self.is_letterboxed(),
        })
    }

    fn stride(&self, plane: usize) -> usize {
        in_plane(self.size.bounds(), plane)[2]
    }

    fn row(&self, plane: usize, x: usize, y: usize, width: usize) -> &[u8] {
        &self.shown[plane][y * self.stride(plane) + x..][..width]
    }

    fn differs(&self, planes: [Plane; 3], place: Rect) -> bool {
        planes.iter().enumerate().any(|(index, plane)| {
            let [x, top, width, height] = in_plane(place, index);
            (top..top + height).any(|y| {
                let pairs = plane.levels[y * plane.stride + x..][..width].iter().zip(self.row(index, x, y, width));
                pairs.fold(0, |most, (new, old)| new.abs_diff(*old).max(most)) > NOISE
            })
        })
    }

    fn is_only_redrawn(&self, planes: [Plane; 3], place: Rect) -> bool {
        planes.iter().enumerate().all(|(index, plane)| {
            let [left, top, width, height] = in_plane(place, index);
            let is_alike = |(x, y): (usize, usize), side: usize, level: i32| {
                let (rows, across) = (y..(y + side).min(top + height), side.min(left + width - x));
                let pairs =
                    rows.flat_map(|y| plane.levels[y * plane.stride + x..].iter().zip(self.row(index, x, y, across)));
                pairs.map(|(new, old)| i32::from(*new) - i32::from(*old)).sum::<i32>().abs()
                    <= level * (side * side) as i32
            };
            REDRAWN[index.min(1)].into_iter().all(|(side, level)| {
                let mut corners = (top..top + height)
                    .step_by(side)
                    .flat_map(|y| (left..left + width).step_by(side).map(move |x| (x, y)));
                corners.all(|corner| is_alike(corner, side, level))
            })
        })
    }

    fn take(&mut self, planes: [Plane; 3], place: Rect) {
        for (index, plane) in planes.iter().enumerate() {
            let ([x, top, width, height], stride) = (in_plane(place, index), self.stride(index));
            for y in top..top + height {
                self.shown[index][y * stride + x..][..width]
                    .copy_from_slice(&plane.levels[y * plane.stride + x..][..width]);
            }
        }
    }

    fn convert(&self, place: Rect, grain: Grain, rgb: &mut Vec<[u8; 3]>) {
        let ([x, top, width, height], colors) = (in_plane(place, 0), self.colors);
        rgb.clear();
        for y in (top..top + height).step_by(grain as usize) {
            let [u, v] = [1, 2].map(|plane| self.row(plane, x / 2, y / 2, width.div_ceil(2)));
            let [upper, lower] = [y, (y + 1).min(top + height - 1)].map(|y| self.row(0, x, y, width));
            match grain {
                Grain::Fine => rgb.extend((0..width).map(|x| colors.rgb(upper[x].into(), u[x / 2], v[x / 2]))),
                Grain::Coarse => rgb.extend((0..u.len()).map(|x| {
                    let (left, right) = (2 * x, (2 * x + 1).min(width - 1));
                    let sum: i32 = [upper[left], upper[right], lower[left], lower[right]].map(i32::from).iter().sum();
                    colors.rgb((sum + 2) / 4, u[x], v[x])
                })),
            }
        }
    }

    fn rgb(&self, x: usize, y: usize) -> [u8; 3] {
        let [u, v] = [1, 2].map(|plane| self.row(plane, x / 2, y / 2, 1)[0]);
        self.colors.rgb(self.row(0, x, y, 1)[0].into(), u, v)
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

    /// Whether a screenshot shows something else, if only another word. The two differ a little in colour anyway.
    pub fn is_unlike(&self, shot: &Pixels) -> bool {
        const BLOCK: usize = 8;
        let is_unlike = |&(left, top): &(usize, usize)| {
            let mut sums = [0; 3];
            for (x, y) in (top..top + BLOCK).flat_map(|y| (left..left + BLOCK).map(move |x| (x, y))) {
                let pairs = self.rgb(x, y).into_iter().zip(&shot.row(y)[x * 3..]);
                sums.iter_mut().zip(pairs).for_each(|(sum, (own, theirs))| *sum += i32::from(own) - i32::from(*theirs));
            }
            let mean = (sums[0] * 2 + sums[1] * 5 + sums[2]) / (8 * BLOCK * BLOCK) as i32;
            mean.abs() > 36
        };
        let along = |side: u32| (0..side as usize / BLOCK).map(|block| block * BLOCK);
        let blocks = along(self.size.height).flat_map(|y| along(self.size.width).map(move |x| (x, y)));
        shot.size() != self.size || blocks.filter(is_unlike).count() >= 3
    }
}

fn is_black(area: Rect, rgb: impl Fn(usize, usize) -> [u8; 3]) -> bool {
    let is_black = |x: i32, y: i32| rgb(x as usize, y as usize).iter().all(|&level| level < 8);
    (area.y..area.bottom()).step_by(3).all(|y| (area.x..area.right()).step_by(3).all(|x| is_black(x, y)))
}

/// Whether all but the system's bars is black, as a secure window is recorded.
pub fn is_blacked_out(size: Size, rgb: impl Fn(usize, usize) -> [u8; 3]) -> bool {
    let Rect { width, height, .. } = size.bounds();
    is_black(Rect::new(width / 12, height / 12, width * 10 / 12, height * 10 / 12), rgb)
}

fn scale(plane: Plane, [.., width, height]: [usize; 4], [.., to_width, to_height]: [usize; 4]) -> Option<Vec<u8>> {
    let source = ImageRef::new(plane.stride as u32, height as u32, plane.levels, PixelType::U8).ok()?;
    let mut scaled = Image::new(to_width as u32, to_height as u32, PixelType::U8);
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Bilinear));
    Resizer::new().resize(&source, &mut scaled, &options.crop(0.0, 0.0, width as f64, height as f64)).ok()?;
    Some(scaled.into_vec())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Content;

    #[test]
    fn what_rushed_by_is_coarse_until_it_rests_and_looks_the_same_to_the_analysis() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..20 {
            let size = Size::new(random.u32(16..200), random.u32(16..200));
            let (luma, grey): (Vec<u8>, _) =
                ((0..200 * 200).map(|_| random.u8(40..200)).collect(), vec![128; 100 * 100]);
            let grey = Plane { levels: &grey, stride: 100 };
            let (planes, mut painter) = ([Plane { levels: &luma, stride: 200 }, grey, grey], Painter::new(size));
            let mut paint = || painter.paint(planes, size, true, Moment::default());
            let (rushing, resting) = (paint().unwrap(), paint().unwrap());
            assert!(rushing.changed == Some(size.bounds()) && resting.changed.is_none() && paint().is_none());
            let (Content::Drawn(coarse), Content::Drawn(fine)) = (rushing.picture.content, resting.picture.content)
            else {
                panic!()
            };
            assert!(coarse.draw().size() == size && coarse.memory() < fine.memory());
            assert_eq!(fine.draw().row(15)[45..48], Colors::default().rgb(luma[15 * 200 + 15].into(), 128, 128));
            let (coarse, fine, cells) = (coarse.sketch(), fine.sketch(), size.width as usize / 4 * 3);
            assert!(coarse.row(1)[..cells].iter().zip(fine.row(1)).all(|(a, b)| a.abs_diff(*b) <= 1));
        }
    }
}
