//! From the video's pixels to the display's, one tile at a time, so that a small change costs little.

use super::planes::Planes;
use crate::adapter::colors::Colors;
use crate::adapter::mosaic::Grain;
use crate::model::{Rect, Size};

/// Where one pixel of the display lies along one side of the video.
#[derive(Clone, Copy)]
struct Tap {
    before: u16,
    after: u16,
    /// The share of `after`, in 256ths.
    weight: u16,
    /// The nearest sample of the colour planes.
    color: u16,
}

/// For each grain, the taps of all columns and of all rows.
pub struct Scaling {
    fine: [Vec<Tap>; 2],
    coarse: [Vec<Tap>; 2],
}

fn taps(display: u32, video: u32, grain: Grain) -> Vec<Tap> {
    let step = grain as u32;
    let tap = |index: u32| {
        let middle = (f64::from(index) + 0.5) * f64::from(step * video) / f64::from(display) - 0.5;
        let at = (middle.clamp(0.0, f64::from(video - 1)) * 256.0).round() as u32;
        let [before, after, weight, color] = [at / 256, at.div_ceil(256), at % 256, (at + 127) / 512].map(|n| n as u16);
        Tap { before, after, weight, color }
    };
    (0..display.div_ceil(step)).map(tap).collect()
}

impl Tap {
    #[inline]
    fn blend(self, before: u32, after: u32) -> u32 {
        before * (256 - u32::from(self.weight)) + after * u32::from(self.weight)
    }
}

impl Scaling {
    pub fn new(display: Size, video: Size) -> Self {
        let both = |grain| [taps(display.width, video.width, grain), taps(display.height, video.height, grain)];
        Self { fine: both(Grain::Fine), coarse: both(Grain::Coarse) }
    }

    fn taps_of(&self, place: Rect, grain: Grain) -> [&[Tap]; 2] {
        let ([columns, rows], step) = (if grain == Grain::Fine { &self.fine } else { &self.coarse }, grain as usize);
        let span = |from: i32, to: i32| from as usize / step..(to as usize).div_ceil(step);
        [&columns[span(place.x, place.right())], &rows[span(place.y, place.bottom())]]
    }

    /// The part of the video that `place` is drawn from. It begins at even numbers, as the colour planes do.
    pub fn source_of(&self, place: Rect) -> Rect {
        let [(left, right), (top, bottom)] = self
            .taps_of(place, Grain::Fine)
            .map(|taps| (i32::from(taps[0].before & !1), i32::from(taps[taps.len() - 1].after) + 1));
        Rect::from_edges(left, top, right, bottom)
    }

    /// Fills `rgb` with the rows of `place`.
    pub fn convert(&self, planes: &Planes, colors: Colors, place: Rect, grain: Grain, rgb: &mut Vec<[u8; 3]>) {
        let [columns, rows] = self.taps_of(place, grain);
        rgb.clear();
        for row in rows {
            let (upper, lower) = (planes.row(0, row.before.into()), planes.row(0, row.after.into()));
            let (u, v) = (planes.row(1, row.color.into()), planes.row(2, row.color.into()));
            rgb.extend(columns.iter().map(|column| {
                let down = |x: u16| row.blend(upper[usize::from(x)].into(), lower[usize::from(x)].into());
                let light = (column.blend(down(column.before), down(column.after)) + (1 << 15)) >> 16;
                colors.rgb(light as i32, u[usize::from(column.color)], v[usize::from(column.color)])
            }));
        }
    }

    /// The video's pixel at about this one of the display.
    pub fn pixel(&self, planes: &Planes, colors: Colors, x: usize, y: usize) -> [u8; 3] {
        let nearest = |tap: Tap| usize::from(if tap.weight > 128 { tap.after } else { tap.before });
        let (x, y) = (nearest(self.fine[0][x]), nearest(self.fine[1][y]));
        colors.rgb(planes.row(0, y)[x].into(), planes.row(1, y / 2)[x / 2], planes.row(2, y / 2)[x / 2])
    }
}
