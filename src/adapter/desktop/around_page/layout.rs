//! Where a page's native dialogs and menus lie in its picture. The page itself stays at the top left, so that its
//! coordinates hold whatever opens.

use super::super::scene::Scene;
use super::super::window::{Kind, Window};
use crate::model::{Point, Rect, Size};

/// A dialog, a menu or another pop-up of the page's window.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layer {
    pub window: Window,
    /// In the picture's pixels.
    pub place: Rect,
}

impl Layer {
    /// Whether it keeps input from the page.
    pub fn is_modal(&self) -> bool {
        matches!(self.window.kind, Kind::Dialog | Kind::Menu)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// The front one last.
    pub layers: Vec<Layer>,
    /// The page's top left on the desktop.
    origin: Point,
    /// The picture's pixels for each of the desktop's units.
    scale: i32,
    /// The height of what the window shows above the page, such as a menu bar.
    pub bar: i32,
}

impl Layout {
    /// No protocol tells where in its window a page lies, so it is taken to be at the bottom left. If it is not, a layer
    /// is only drawn in another place, and still takes the input that is aimed at it.
    pub fn of(scene: &Scene, page: Size) -> Self {
        let Some((host, layers)) = scene.layers.split_first() else { return Self::default() };
        let scale = ((page.width as i32 + host.rect.width / 2) / host.rect.width.max(1)).clamp(1, 4);
        let bar = (host.rect.height - page.height as i32 / scale).max(0);
        let origin = Point { x: host.rect.x, y: host.rect.y + bar };
        let mut layout = Self { layers: Vec::new(), origin, scale, bar };
        for window in layers {
            let mut place = layout.rect_to_picture(window.rect);
            // With no window manager, a dialog opens in the corner of the screen.
            if window.kind == Kind::Dialog && !place.overlaps(page.bounds()) {
                (place.x, place.y) = ((page.width as i32 - place.width) / 2, (page.height as i32 - place.height) / 2);
            }
            let place = Rect { x: place.x.max(0), y: place.y.max(0), ..place };
            layout.layers.push(Layer { window: window.clone(), place });
        }
        layout
    }

    pub fn layer_at(&self, pixel: Point) -> Option<&Layer> {
        self.layers.iter().rfind(|layer| layer.window.kind != Kind::Tooltip && layer.place.contains(pixel))
    }

    /// The corner that a point is measured from: in the picture, and on the desktop.
    fn corners(&self, layer: Option<&Layer>) -> (Point, Point) {
        let corner = |rect: Rect| Point { x: rect.x, y: rect.y };
        layer.map_or((Point::default(), self.origin), |layer| (corner(layer.place), corner(layer.window.rect)))
    }

    pub fn to_desktop(&self, pixel: Point) -> Point {
        let ((own, other), scale) = (self.corners(self.layer_at(pixel)), self.scale.max(1));
        Point { x: other.x + (pixel.x - own.x).div_euclid(scale), y: other.y + (pixel.y - own.y).div_euclid(scale) }
    }

    /// What is in the bar comes out above the picture.
    pub fn rect_to_picture(&self, rect: Rect) -> Rect {
        let layer = self.layers.iter().rfind(|layer| layer.window.rect.contains(rect.center()));
        let ((own, other), scale) =
            (self.corners(layer.filter(|layer| layer.window.rect.grown(16).encloses(rect))), self.scale);
        let (x, y) = (own.x + (rect.x - other.x) * scale, own.y + (rect.y - other.y) * scale);
        Rect::new(x, y, rect.width * scale, rect.height * scale)
    }

    /// Whether a part of the desktop is in the bar.
    pub fn is_above_page(&self, rect: Rect) -> bool {
        rect.center().y < self.origin.y
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_control_is_clicked_where_it_is_wherever_its_layer_is_drawn() {
        let window = |kind, rect: [i32; 4]| Window { kind, rect: rect.into(), ..Window::default() };
        let layers = vec![
            window(Kind::Main, [640, 330, 640, 420]),
            window(Kind::Dialog, [0, 0, 200, 80]),
            window(Kind::Menu, [620, 360, 100, 60]),
        ];
        let scene = Scene { rect: layers[0].rect, layers, scale: 1.0 };
        for scale in [1, 2] {
            let layout = Layout::of(&scene, Size::new(640 * scale as u32, 392 * scale as u32));
            let places: Vec<[i32; 4]> =
                layout.layers.iter().map(|layer| layer.place.to_array().map(|n| n / scale)).collect();
            assert_eq!((layout.bar, places), (28, vec![[220, 156, 200, 80], [0, 2, 100, 60]]));
            // A dialog's button, a menu's item, and an entry of the menu bar.
            for control in [[100, 50, 100, 30], [620, 390, 100, 30], [640, 330, 32, 28]].map(Rect::from) {
                assert_eq!(layout.to_desktop(layout.rect_to_picture(control).center()), control.center());
            }
        }
    }
}
