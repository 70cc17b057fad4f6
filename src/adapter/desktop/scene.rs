//! What is in the picture, and the way between its pixels and the desktop's coordinates.

use super::window::{Kind, Window, WindowId};
use crate::model::{Point, Rect, Size};

/// A pop-up that hangs over the window by no more than its shadow does not make the picture grow.
const SHADOW: i32 = 12;

#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    /// The recorded window, then its dialogs and pop-ups, the front one last. There are none for the screen.
    pub layers: Vec<Window>,
    /// The part of the desktop that the picture shows.
    pub rect: Rect,
    /// The picture's pixels for each of the desktop's units: 2 on a Retina display.
    pub scale: f64,
}

impl Scene {
    pub fn of_screen(rect: Rect) -> Self {
        Self { layers: Vec::new(), rect, scale: 1.0 }
    }

    /// `windows` are all that there are, the front one first.
    pub fn of_window(window: &Window, windows: &[Window]) -> Self {
        let belongs = |other: &&Window| !other.is_hidden && other.id != window.id && belongs(other, window, windows);
        let layers: Vec<Window> = [window].into_iter().chain(windows.iter().rev().filter(belongs)).cloned().collect();
        let grow = |rect: Rect, layer: &Window| {
            if rect.grown(SHADOW).encloses(layer.rect) { rect } else { rect.union(layer.rect) }
        };
        Self { rect: layers.iter().fold(window.rect, grow), layers, scale: 1.0 }
    }

    pub fn window(&self) -> Option<&Window> {
        self.layers.first()
    }

    pub fn has(&self, id: WindowId) -> bool {
        self.layers.iter().any(|layer| layer.id == id)
    }

    pub fn layer_at(&self, point: Point) -> Option<&Window> {
        self.layers.iter().rfind(|layer| layer.rect.contains(point))
    }

    pub fn size(&self) -> Size {
        self.to_picture(self.rect).size()
    }

    pub fn to_picture(&self, rect: Rect) -> Rect {
        let scaled = |edge: i32, origin: i32| (f64::from(edge - origin) * self.scale).round() as i32;
        let Rect { x, y, .. } = self.rect;
        Rect::from_edges(scaled(rect.x, x), scaled(rect.y, y), scaled(rect.right(), x), scaled(rect.bottom(), y))
    }

    /// The point under the middle of a pixel.
    pub fn to_desktop(&self, pixel: Point) -> Point {
        let unscaled = |at: i32, origin: i32| origin + ((f64::from(at) + 0.5) / self.scale).floor() as i32;
        Point { x: unscaled(pixel.x, self.rect.x), y: unscaled(pixel.y, self.rect.y) }
    }
}

fn belongs(other: &Window, window: &Window, windows: &[Window]) -> bool {
    let owner_of = |one: &&Window| windows.iter().find(|candidate| Some(candidate.id) == one.owner);
    // Owners may form a ring.
    let owners: Vec<&Window> = std::iter::successors(owner_of(&other), owner_of).take(8).collect();
    if other.rect.width.min(other.rect.height) < 3 || owners.iter().any(|owner| owner.id == window.id) {
        return other.rect.width.min(other.rect.height) >= 3;
    }
    if other.kind == Kind::Main || !other.is_of_same_app(window) || owners.iter().any(|owner| owner.kind == Kind::Main)
    {
        return false;
    }
    if windows.iter().find(|one| one.id == other.id || one.id == window.id).is_some_and(|front| front.id == window.id) {
        return false;
    }
    // Without an owner, it goes with the front one of its app's windows that it touches, or else with the front one.
    let mains = || windows.iter().filter(|main| main.is_of_same_app(window) && main.is_proper() && !main.is_hidden);
    let mains = || mains().filter(|main| main.kind == Kind::Main || main.id == window.id);
    // Toolkits park the windows that they do not need yet far outside the screen.
    let is_parked = !other.rect.overlaps(window.rect.grown(4000))
        || other.rect.right().min(other.rect.bottom()) <= 0 && window.rect.x.min(window.rect.y) >= 0;
    !is_parked
        && mains()
            .find(|main| main.rect.overlaps(other.rect))
            .or(mains().next())
            .is_some_and(|main| main.id == window.id)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn window(id: u64, kind: Kind, owner: Option<u64>, [x, y, width, height]: [i32; 4]) -> Window {
        Window { id, kind, owner, maker: id / 10, rect: Rect::new(x, y, width, height), ..Window::default() }
    }

    #[test]
    fn a_window_comes_with_its_own_dialogs_and_menus_alone() {
        let windows = [
            window(21, Kind::Popup, None, [150, 150, 50, 20]),
            window(15, Kind::Menu, Some(14), [450, 380, 100, 100]),
            window(16, Kind::Menu, None, [810, 110, 50, 50]),
            window(17, Kind::Popup, None, [95, 120, 50, 20]),
            window(18, Kind::Popup, None, [-100, -100, 10, 10]),
            window(14, Kind::Dialog, Some(11), [200, 200, 300, 200]),
            window(11, Kind::Main, None, [100, 100, 400, 300]),
            window(12, Kind::Main, None, [800, 100, 400, 300]),
        ];
        let scene = Scene::of_window(&windows[6], &windows);
        assert_eq!(scene.layers.iter().map(|layer| layer.id).collect::<Vec<_>>(), [11, 14, 17, 15]);
        assert_eq!(scene.rect, Rect::new(100, 100, 450, 380));
        assert_eq!(Scene::of_window(&windows[7], &windows).layers.len(), 2);
    }

    #[test]
    fn a_pixel_maps_back_onto_itself_at_any_scale_and_origin() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..2000 {
            let rect =
                Rect::new(random.i32(-4000..4000), random.i32(-4000..4000), random.i32(1..2000), random.i32(1..2000));
            let scene = Scene { layers: Vec::new(), rect, scale: [1.0, 2.0, 3.0][random.usize(..3)] };
            let pixel =
                Point { x: random.i32(0..scene.size().width as i32), y: random.i32(0..scene.size().height as i32) };
            let Point { x, y } = scene.to_desktop(pixel);
            assert!(rect.contains(Point { x, y }) && scene.to_picture(Rect::new(x, y, 1, 1)).contains(pixel));
        }
    }
}
