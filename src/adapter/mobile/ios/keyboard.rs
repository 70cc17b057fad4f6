//! The keyboard belongs to another process, so the app's tree may lack it. Asking what is at a point finds its keys.

use parking_lot::Mutex;

use super::axes::Mapping;
use super::driver::Driver;
use super::tree;
use crate::adapter::mobile::Node;
use crate::model::{Point, Rect};

/// At this share of the screen's height, the middle of every docked keyboard has a letter or a digit.
const KEY_ROW_PERCENT: i32 = 82;
/// Rows of keys, the predictions and an app's own bar.
const MAX_ROWS: usize = 8;
/// In points. It is more than the gap between two rows.
const STEP: i32 = 8;

/// Remembers the first key's box and the keyboard's top, since each question takes about 0.25 s.
#[derive(Default)]
pub struct KeyboardFinder(Mutex<Option<(Rect, i32)>>);

impl KeyboardFinder {
    /// `nodes` and the result are in the app's points, which `to_driver` maps to the driver's.
    pub async fn find(&self, driver: &Driver, nodes: &[Node], to_driver: Mapping) -> Option<Rect> {
        let app = to_driver.from.bounds();
        let keyboard_part = async |y: i32| {
            let found = driver.element_at(to_driver.point(Point { x: app.width / 2, y })).await.ok()?;
            let hit = tree::nodes(&found).into_iter().next()?;
            let is_of_app = nodes.iter().any(|node| !node.is_key && node.rect == hit.rect);
            (!is_of_app && !hit.rect.is_empty() && hit.rect.y > app.height / 3).then_some(hit)
        };
        let key =
            keyboard_part(app.height * KEY_ROW_PERCENT / 100).await.filter(|hit| hit.text.chars().count() == 1)?;
        let known = self.0.lock().filter(|&(first, _)| first == key.rect);
        let mut top = known.map_or(key.rect.y, |(_, top)| top);
        for _ in 0..MAX_ROWS {
            match keyboard_part(top - STEP).await {
                Some(part) if part.rect.y < top => top = part.rect.y,
                _ => break,
            }
        }
        *self.0.lock() = Some((key.rect, top));
        Some(Rect::from_edges(0, top, app.width, app.height))
    }
}
