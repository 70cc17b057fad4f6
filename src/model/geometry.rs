//! Points, sizes and rectangles, in whole pixels.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Error;

/// A position, from the top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Point {
    /// Pixels from the left.
    pub x: i32,
    /// Pixels from the top.
    pub y: i32,
}

/// A width and a height.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    /// In pixels; in columns for a terminal's viewport.
    pub width: u32,
    /// In pixels; in rows for a terminal's viewport.
    pub height: u32,
}

/// A box with its sides along the axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "[i32; 4]", into = "[i32; 4]")]
pub struct Rect {
    /// The left edge.
    pub x: i32,
    /// The top edge.
    pub y: i32,
    /// Never negative.
    pub width: i32,
    /// Never negative.
    pub height: i32,
}

impl From<[i32; 4]> for Rect {
    fn from([x, y, width, height]: [i32; 4]) -> Self {
        Self::new(x, y, width, height)
    }
}

impl From<Rect> for [i32; 4] {
    fn from(rect: Rect) -> Self {
        rect.to_array()
    }
}

impl Size {
    /// A size of `width` by `height`.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    pub(crate) fn area(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    /// The same shape, scaled down if it does not fit in `limit`.
    pub(crate) fn within(self, limit: Self) -> Self {
        let ratio = |limit: u32, own: u32| f64::from(limit) / f64::from(own);
        let scale = ratio(limit.width, self.width).min(ratio(limit.height, self.height)).min(1.0);
        let side = |side: u32| ((f64::from(side) * scale).round() as u32).max(1);
        Self::new(side(self.width), side(self.height))
    }

    pub(crate) fn bounds(self) -> Rect {
        Rect::new(0, 0, self.width as i32, self.height as i32)
    }
}

impl Rect {
    /// Far beyond any screen, and small enough that arithmetic on edges cannot overflow.
    const LIMIT: i32 = 1 << 28;

    /// A box with its top left corner at `x`, `y`.
    pub fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        Self {
            x: x.clamp(-Self::LIMIT, Self::LIMIT),
            y: y.clamp(-Self::LIMIT, Self::LIMIT),
            width: width.clamp(0, Self::LIMIT),
            height: height.clamp(0, Self::LIMIT),
        }
    }

    pub(crate) fn from_edges(left: i32, top: i32, right: i32, bottom: i32) -> Self {
        Self::new(left, top, right.saturating_sub(left), bottom.saturating_sub(top))
    }

    pub(crate) fn right(self) -> i32 {
        self.x.saturating_add(self.width)
    }

    pub(crate) fn bottom(self) -> i32 {
        self.y.saturating_add(self.height)
    }

    pub(crate) fn size(self) -> Size {
        Size::new(self.width.max(0) as u32, self.height.max(0) as u32)
    }

    pub(crate) fn area(self) -> u64 {
        self.size().area()
    }

    pub(crate) fn is_empty(self) -> bool {
        self.area() == 0
    }

    /// A key that sorts lines by row, and then from the left.
    pub(crate) fn reading_order(self) -> (i32, i32) {
        (self.center().y / 8, self.x)
    }

    /// Its middle.
    pub fn center(self) -> Point {
        Point { x: self.x + self.width / 2, y: self.y + self.height / 2 }
    }

    /// Its right and bottom edges are outside it.
    pub fn contains(self, point: Point) -> bool {
        (self.x..self.right()).contains(&point.x) && (self.y..self.bottom()).contains(&point.y)
    }

    pub(crate) fn encloses(self, other: Self) -> bool {
        self.intersection(other).area() == other.area()
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        !self.intersection(other).is_empty()
    }

    pub(crate) fn intersection(self, other: Self) -> Self {
        Self::from_edges(
            self.x.max(other.x),
            self.y.max(other.y),
            self.right().min(other.right()),
            self.bottom().min(other.bottom()),
        )
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self::from_edges(
            self.x.min(other.x),
            self.y.min(other.y),
            self.right().max(other.right()),
            self.bottom().max(other.bottom()),
        )
    }

    /// A negative `margin` shrinks it.
    pub(crate) fn grown(self, margin: i32) -> Self {
        Self::new(self.x - margin, self.y - margin, self.width + 2 * margin, self.height + 2 * margin)
    }

    pub(crate) fn moved(self, by: Point) -> Self {
        Self::new(self.x.saturating_add(by.x), self.y.saturating_add(by.y), self.width, self.height)
    }

    pub(crate) fn to_array(self) -> [i32; 4] {
        [self.x, self.y, self.width, self.height]
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.x, self.y)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl fmt::Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{} {}x{}", self.x, self.y, self.width, self.height)
    }
}

impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let side = |part: &str| part.trim().parse::<u32>().ok().filter(|&n| n > 0);
        text.split_once(['x', 'X', '×', ','])
            .and_then(|(width, height)| Some(Self::new(side(width)?, side(height)?)))
            .ok_or_else(|| {
                Error::new(format!("{} is not a size.", super::text::quote(text)))
                    .next("Write it as WIDTHxHEIGHT, such as \"1280x720\".")
            })
    }
}

impl Point {
    /// The points after this one on a pointer's way. Toolkits ignore a drag that arrives in one jump.
    pub(crate) fn way_to(self, to: Self) -> impl Iterator<Item = Self> {
        const STEPS: i32 = 12;
        let between = |from: i32, to: i32, step: i32| from + (to - from) * step / STEPS;
        (1..=STEPS).map(move |step| Self { x: between(self.x, to.x, step), y: between(self.y, to.y, step) })
    }
}
