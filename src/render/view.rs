//! The full-frame image that the model gets, and the way between its pixels and the source's.

use crate::model::{Error, Point, Rect, Result, Size};

// Past any of these a host rescales the image, and coordinates read from it would miss.
pub(super) const LONG_SIDE: u32 = 1568;
pub(super) const SHORT_SIDE: u32 = 768;
const TOKENS: u32 = 1568;
const TOKEN_SIDE: u32 = 28;

fn fits(size: Size) -> bool {
    size.width.max(size.height) <= LONG_SIDE
        && size.width.min(size.height) <= SHORT_SIDE
        && size.width.div_ceil(TOKEN_SIDE) * size.height.div_ceil(TOKEN_SIDE) <= TOKENS
}

/// The largest size of the same shape that no host rescales.
pub fn fit(size: Size) -> Size {
    let long = size.width.max(size.height).max(1);
    let scaled = |target: u32| {
        let side = |side: u32| ((f64::from(side) * f64::from(target) / f64::from(long)).round() as u32).max(1);
        Size::new(side(size.width), side(size.height))
    };
    (1..=long.min(LONG_SIDE)).rev().map(scaled).find(|&size| fits(size)).unwrap_or(Size::new(1, 1))
}

/// Depends on the source's size alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View {
    pub source: Size,
    pub size: Size,
}

impl View {
    pub fn of(source: Size) -> Self {
        Self { source, size: fit(source) }
    }

    /// Source pixels for each of the view's, across and down.
    fn factors(self) -> (f64, f64) {
        let factor = |source: u32, view: u32| f64::from(source) / f64::from(view);
        (factor(self.source.width, self.size.width), factor(self.source.height, self.size.height))
    }

    /// The source pixel under the middle of a view pixel.
    pub fn point_to_source(self, point: Point) -> Point {
        let (across, down) = self.factors();
        Point { x: ((f64::from(point.x) + 0.5) * across) as i32, y: ((f64::from(point.y) + 0.5) * down) as i32 }
    }

    pub fn length_to_source(self, length: u32) -> i32 {
        (f64::from(length) * self.factors().0).round() as i32
    }

    pub fn rect_to_source(self, rect: Rect) -> Rect {
        let (across, down) = self.factors();
        scale(rect, across, down).intersection(self.source.bounds())
    }

    /// A `region` argument in the source's pixels. What hangs over the edge is cut off.
    pub fn region_to_source(self, region: Rect) -> Result<Rect> {
        Some(self.rect_to_source(region.intersection(self.size.bounds())))
            .filter(|_| region.overlaps(self.size.bounds()))
            .ok_or_else(|| {
                Error::new(format!("The region {region} has nothing of the {} image in it.", self.size))
                    .next("Pass [x, y, width, height] in pixels of the full image.")
            })
    }

    pub fn rect_from_source(self, rect: Rect) -> Rect {
        let (across, down) = self.factors();
        scale(rect, 1.0 / across, 1.0 / down)
    }
}

/// Rounds outwards, so that nothing of the box is lost.
fn scale(rect: Rect, across: f64, down: f64) -> Rect {
    let low = |edge: i32, factor: f64| (f64::from(edge) * factor + 1e-6).floor() as i32;
    let high = |edge: i32, factor: f64| (f64::from(edge) * factor - 1e-6).ceil() as i32;
    Rect::from_edges(low(rect.x, across), low(rect.y, down), high(rect.right(), across), high(rect.bottom(), down))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_screens() {
        assert_eq!(fit(Size::new(1280, 720)), Size::new(1280, 720));
        assert_eq!(fit(Size::new(1280, 800)), Size::new(1229, 768));
        assert_eq!(fit(Size::new(3840, 2160)), Size::new(1366, 768));
        assert_eq!(fit(Size::new(1080, 2400)), Size::new(706, 1568));
    }

    #[test]
    fn every_view_fits_and_every_point_maps_into_its_own_pixel() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let view = View::of(Size::new(random.u32(1..9000), random.u32(1..9000)));
            assert!(fits(view.size), "{view:?}");
            let (x, y) = (random.i32(0..view.size.width as i32), random.i32(0..view.size.height as i32));
            let source = view.point_to_source(Point { x, y });
            assert!(view.rect_to_source(Rect::new(x, y, 1, 1)).contains(source), "{view:?} {x},{y}");
            assert_eq!(view.rect_from_source(view.source.bounds()), view.size.bounds());
        }
    }
}
