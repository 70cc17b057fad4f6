//! The window manager's list of windows. `uiautomator` reads only the active one, and tells nothing of the rest.

use super::shell::{QUICK, Shell};
use crate::adapter::mobile::{Layer, LayerKind};
use crate::model::{Rect, Result, Size};

/// The whole list is over 50 kB.
const COMMAND: &str = "dumpsys window windows 2>/dev/null \
    | grep -E 'Window #|mDisplayId=| package=| ty=|touchable region=|rame=|isReadyForDisplay|isVisible='";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// An activity, a dialog or a pop-up.
    App,
    Keyboard,
    SystemBar,
    Toast,
    Other,
}

struct Window {
    kind: Kind,
    package: String,
    frame: Rect,
    /// Where it takes touches. A keyboard's frame is most of the screen.
    touchable: Vec<Rect>,
}

/// Those that are visible on the main display, the topmost first.
pub struct Windows(Vec<Window>);

/// The boxes in `[0,0][9,9]` or `SkRegion((0,0,9,9)(0,9,5,12))`.
fn rects(text: &str) -> Vec<Rect> {
    let edges: Vec<i32> = text.split(['[', ']', '(', ')', ',']).filter_map(|edge| edge.parse().ok()).collect();
    edges.as_chunks().0.iter().map(|&[left, top, right, bottom]| Rect::from_edges(left, top, right, bottom)).collect()
}

impl Window {
    /// `None` unless it is visible on the main display. The format is that of `WindowState.dump`.
    fn parse(text: &str) -> Option<Self> {
        let value = |key: &str| text.split_whitespace().find_map(|word| word.strip_prefix(key));
        let is_visible = value("isVisible=").or_else(|| value("isReadyForDisplay()=")) == Some("true");
        // Types have names from Android 9 on.
        let kind = match value("ty=")?.trim_end_matches('}') {
            "BASE_APPLICATION"
            | "APPLICATION"
            | "APPLICATION_STARTING"
            | "DRAWN_APPLICATION"
            | "1"
            | "2"
            | "3"
            | "4" => Kind::App,
            "APPLICATION_PANEL" | "APPLICATION_SUB_PANEL" | "1000" | "1002" => Kind::App,
            "APPLICATION_ATTACHED_DIALOG" | "APPLICATION_ABOVE_SUB_PANEL" | "1003" | "1005" => Kind::App,
            "INPUT_METHOD" | "2011" => Kind::Keyboard,
            "STATUS_BAR" | "NAVIGATION_BAR" | "2000" | "2019" => Kind::SystemBar,
            "TOAST" | "2005" => Kind::Toast,
            _ => Kind::Other,
        };
        let frame = *rects(value("mFrame=").or_else(|| value("frame="))?).first()?;
        let touchable = value("region=").map_or_else(|| vec![frame], rects);
        let package = value("package=").unwrap_or_default().to_owned();
        (is_visible && value("mDisplayId=").is_none_or(|id| id == "0")).then_some(Self {
            kind,
            package,
            frame,
            touchable,
        })
    }

    fn touchable_as(&self, kind: LayerKind) -> Vec<Layer> {
        self.touchable.iter().map(|&rect| Layer { kind, rect }).collect()
    }
}

impl Windows {
    pub async fn read(shell: &Shell) -> Result<Self> {
        Ok(Self::parse(&shell.text(COMMAND, QUICK).await?))
    }

    fn parse(text: &str) -> Self {
        Self(text.split("Window #").skip(1).filter_map(Window::parse).collect())
    }

    pub fn keyboard(&self) -> Vec<Rect> {
        self.0
            .iter()
            .filter(|window| window.kind == Kind::Keyboard)
            .flat_map(|window| window.touchable.clone())
            .collect()
    }

    /// What the other windows add to a dump whose root has this package and box.
    pub fn around(&self, package: &str, root: Rect, screen: Size) -> Vec<Layer> {
        let fits =
            |window: &Window| window.package == package && window.frame.intersection(root).area() * 2 > root.area();
        let find = |test: &dyn Fn(&Window) -> bool| self.0.iter().position(test);
        let active = find(&|window| window.kind == Kind::App && fits(window))
            .or_else(|| find(&fits))
            .or_else(|| find(&|window| window.kind == Kind::App));
        let (above, rest) = self.0.split_at(active.unwrap_or(self.0.len()));
        let over = |window: &Window| match window.kind {
            Kind::Keyboard => window.touchable_as(LayerKind::Keyboard),
            Kind::SystemBar if window.frame.area() * 8 < screen.area() => window.touchable_as(LayerKind::SystemBar),
            Kind::Toast => vec![Layer { kind: LayerKind::Toast, rect: window.frame }],
            // The handle under a field's caret is a window too.
            Kind::App if window.frame.size().width * 8 > screen.width.min(screen.height) => {
                window.touchable_as(LayerKind::PopUp)
            }
            _ => Vec::new(),
        };
        let mut layers: Vec<Layer> = above.iter().flat_map(over).collect();
        let Some((active, below)) = rest.split_first() else { return layers };
        let apps = below.iter().filter(|window| window.kind == Kind::App).map(|window| window.frame);
        let (behind, beside): (Vec<Rect>, _) = apps.partition(|frame| frame.overlaps(active.frame));
        // Under the lock screen, the app's window is not even visible.
        let locked = (active.kind != Kind::App).then(|| screen.bounds());
        let behind = behind.into_iter().chain(locked).reduce(Rect::union);
        layers.extend(behind.map(|rect| Layer { kind: LayerKind::Behind, rect }));
        layers.extend(beside.into_iter().map(|rect| Layer { kind: LayerKind::Beside, rect }));
        layers
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FULL: &str = "[0,0][1080,2400]";

    /// As Android 12 and later print it. `more` comes ahead of the usual lines.
    fn window(package: &str, kind: &str, frame: &str, more: &str) -> String {
        format!(
            "  Window #1 Window{{a u0 {package}}}:\n{more}\n    mDisplayId=0 rootTaskId=1\n    mOwnerUid=1 package={package} appop=NONE
    mAttrs={{(0,0)(fillxfill) sim={{adjust=pan}} ty={kind} fmt=TRANSPARENT
    mHasSurface=true isReadyForDisplay()=true
    Frames: parent={FULL} display={FULL} frame={frame} last={frame} insetsChanged=false\n    isVisible=true\n"
        )
    }

    fn layers(windows: &[String], package: &str) -> Vec<(LayerKind, [i32; 4])> {
        let screen = Size::new(1080, 2400);
        let layers = Windows::parse(&windows.concat()).around(package, screen.bounds(), screen);
        layers.iter().map(|layer| (layer.kind, layer.rect.to_array())).collect()
    }

    #[test]
    fn the_keyboard_is_its_touchable_region_while_it_is_visible() {
        let app = window("shop", "BASE_APPLICATION", FULL, "");
        let with =
            |more: &str| layers(&[window("ime", "INPUT_METHOD", "[0,74][1080,2400]", more), app.clone()], "shop");
        let floating = "touchable region=SkRegion((300,1200,1000,1900)(0,2300,1080,2400))";
        assert_eq!(
            with(floating),
            [(LayerKind::Keyboard, [300, 1200, 700, 700]), (LayerKind::Keyboard, [0, 2300, 1080, 100])]
        );
        assert_eq!(with(&format!("{floating} isVisible=false")), []);
        assert_eq!(with(&format!("{floating} mDisplayId=2")), []);
        assert_eq!(with("touchable region=SkRegion()"), []);
        let old = "Window #3 Window{a u0 InputMethod}:\n mAttrs=WM.LayoutParams{(0,0)(fillxwrap) ty=2011 fl=#1800108}\n\
                   mHasSurface=true isReadyForDisplay()=true\n mFrame=[0,1500][1080,2400] last=[0,0][0,0]";
        assert_eq!(Windows::parse(old).keyboard(), [Rect::new(0, 1500, 1080, 900)]);
    }

    #[test]
    fn windows_other_than_the_dumped_one_are_layers() {
        let app = window("shop", "BASE_APPLICATION", FULL, "");
        let over = |top: String, package: &str| {
            layers(&[top, app.clone(), window("systemui", "WALLPAPER", FULL, "")], package)
        };
        let behind = [(LayerKind::Behind, [0, 0, 1080, 2400])];
        assert_eq!(over(window("shop", "APPLICATION", FULL, ""), "shop"), behind, "a bottom sheet");
        assert_eq!(over(window("permissions", "BASE_APPLICATION", FULL, ""), "permissions"), behind);
        assert_eq!(layers(&[window("systemui", "NOTIFICATION_SHADE", FULL, "")], "systemui"), behind);
        let suggestions = window("shop", "APPLICATION_PANEL", "[40,300][640,700]", "");
        assert_eq!(over(suggestions, "shop"), [(LayerKind::PopUp, [40, 300, 600, 400])]);
        assert_eq!(
            over(window("shop", "APPLICATION_SUB_PANEL", "[40,300][100,360]", ""), "shop"),
            [],
            "a caret's handle"
        );
        assert_eq!(over(window("filter", "APPLICATION_OVERLAY", FULL, ""), "shop"), []);
        assert_eq!(layers(&[], "shop"), []);
    }
}
