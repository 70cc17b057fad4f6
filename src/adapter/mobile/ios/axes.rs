//! The picture, the app and the device may each have axes of their own: the app can turn, and so can the simulator.
//! No tool tells which way, so that is found from what is on screen.

use crate::model::{Pixels, Point, Rect, Size};

/// From one rectangle onto another, after quarter turns clockwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mapping {
    pub from: Size,
    pub to: Size,
    pub turns: u8,
}

pub fn is_wide(size: Size) -> bool {
    size.width > size.height
}

impl Mapping {
    /// Those that the two shapes allow. A phone is not held upside down, and an app in a window has none.
    pub fn candidates(from: Size, to: Size) -> Vec<Self> {
        let turns: &[u8] = if is_wide(from) == is_wide(to) { &[0] } else { &[1, 3] };
        let shape = |size: Size| f64::from(size.width.max(size.height)) / f64::from(size.width.min(size.height));
        turns
            .iter()
            .filter(|_| (shape(from) / shape(to) - 1.0).abs() < 0.02)
            .map(|&turns| Self { from, to, turns })
            .collect()
    }

    pub fn inverse(self) -> Self {
        Self { from: self.to, to: self.from, turns: (4 - self.turns) % 4 }
    }

    pub fn point(self, Point { x, y }: Point) -> Point {
        let (across, down) = (f64::from(x) / f64::from(self.from.width), f64::from(y) / f64::from(self.from.height));
        let (across, down) = (0..self.turns).fold((across, down), |(across, down), _| (1.0 - down, across));
        Point {
            x: (across * f64::from(self.to.width)).round() as i32,
            y: (down * f64::from(self.to.height)).round() as i32,
        }
    }

    pub fn rect(self, rect: Rect) -> Rect {
        let (a, b) =
            (self.point(Point { x: rect.x, y: rect.y }), self.point(Point { x: rect.right(), y: rect.bottom() }));
        Rect::from_edges(a.x.min(b.x), a.y.min(b.y), a.x.max(b.x), a.y.max(b.y))
    }
}

/// The candidate under which clearly the most of `boxes` have something drawn in them.
pub fn by_ink(candidates: &[Mapping], boxes: &[Rect], picture: &Pixels) -> Option<Mapping> {
    let inked = |mapping: &Mapping| boxes.iter().map(|&rect| ink(picture, mapping.rect(rect))).sum::<f64>();
    let mut scores: Vec<(f64, Mapping)> = candidates.iter().map(|mapping| (inked(mapping), *mapping)).collect();
    scores.sort_by(|a, b| b.0.total_cmp(&a.0));
    match scores[..] {
        [(best, mapping), (second, _), ..] => (best > second * 1.3 + 0.5).then_some(mapping),
        _ => candidates.first().copied(),
    }
}

/// From 0 for a plain area to 1 for one with as many edges as text has.
fn ink(picture: &Pixels, rect: Rect) -> f64 {
    let rect = rect.intersection(picture.size().bounds());
    let edges = (rect.y..rect.bottom()).map(|y| {
        let row = picture.row(y as usize).as_chunks::<3>().0[rect.x as usize..][..rect.width as usize].windows(3);
        row.filter(|near| near[0][1].abs_diff(near[2][1]) > 40).count()
    });
    if rect.is_empty() { 0.0 } else { (edges.sum::<usize>() as f64 * 50.0 / rect.area() as f64).min(1.0) }
}
