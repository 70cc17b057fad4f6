//! Between a frame's CSS pixels and the picture's.

use serde::Deserialize;

use crate::model::{Point, Rect};

/// Left, top, width and height, in CSS pixels of one frame's viewport.
pub type Area = [f64; 4];

/// Where a frame's viewport lies in the page's.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Offset {
    pub x: f64,
    pub y: f64,
    pub scale: f64,
}

impl Offset {
    pub const NONE: Self = Self { x: 0.0, y: 0.0, scale: 1.0 };

    /// This offset within a parent that itself lies at `outer`.
    pub fn within(self, outer: Self) -> Self {
        let [x, y] = outer.apply([self.x, self.y]);
        Self { x, y, scale: self.scale * outer.scale }
    }

    pub fn apply(self, [x, y]: [f64; 2]) -> [f64; 2] {
        [self.x + x * self.scale, self.y + y * self.scale]
    }

    /// A point or a distance of the picture in the pixels of the main document's view, which input is given in.
    pub fn undo(self, Point { x, y }: Point) -> Point {
        Point { x: (f64::from(x) / self.scale).round() as i32, y: (f64::from(y) / self.scale).round() as i32 }
    }

    /// A point of the picture in this frame's own pixels.
    pub fn invert(self, Point { x, y }: Point) -> Point {
        self.undo(point([f64::from(x) - self.x, f64::from(y) - self.y]))
    }

    pub fn rect(self, [x, y, width, height]: Area) -> Rect {
        let (Point { x, y }, size) =
            (point(self.apply([x, y])), point([width * self.scale + 0.5, height * self.scale + 0.5]));
        Rect::new(x, y, size.x, size.y)
    }
}

pub fn point([x, y]: [f64; 2]) -> Point {
    Point { x: x.floor() as i32, y: y.floor() as i32 }
}
