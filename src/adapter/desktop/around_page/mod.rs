//! The native windows of an app whose page another adapter records: their pixels, their elements, and input to them.

mod layout;
mod overlay;

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;

pub use self::layout::Layer;
use self::layout::Layout;
pub use self::overlay::Overlay;
use self::overlay::Pictures;
use super::follower::Follower;
use super::node::Node;
use super::platform::{Desktop, blocking};
use super::recording::Recording;
use super::scene::Scene;
use super::session::Running;
use super::window::{Window, WindowId};
use super::{elements, host};
use crate::adapter::{Observation, Options, Session, Sink};
use crate::model::{Action, Element, Handle, Moment, Placement, Point, Rect, Result, Size, ms};

const LIMIT: Duration = ms(8000);
/// An app that has heard of its new window draws it within this time.
const FIRST_DRAWING: Duration = ms(60);

pub struct AppWindows {
    desktop: Arc<dyn Desktop>,
    pid: u32,
    overlay: Arc<Overlay>,
    /// It follows the page's window, but takes no frames.
    recording: Arc<Recording>,
    session: Running,
    layout: Arc<Mutex<Layout>>,
    /// The window that `recording` follows.
    followed: Mutex<Option<WindowId>>,
    /// Fires when a window or a layer's pixels may have changed. A desktop that is polled never fires it.
    pub changes: Arc<Notify>,
}

/// The app's windows at one moment.
#[derive(Clone, Default)]
pub struct Survey {
    /// The page's own window.
    pub host: Option<Window>,
    /// The host's dialogs and menus, which are drawn onto the page.
    pub layers: Vec<Layer>,
    /// Its other windows that are shown.
    pub others: Vec<Window>,
    /// Whether the host shows something above the page, such as a menu bar.
    pub has_bar: bool,
    /// Whether the layers' pixels differ from those of the last survey.
    pub has_changed: bool,
}

impl AppWindows {
    /// `None` if no desktop can be reached. `sink` hears of passwords, and of the controls that the pointer touches.
    pub async fn of(pid: u32, options: &Options, overlay: Arc<Overlay>, sink: Sink) -> Option<Arc<Self>> {
        let desktop = host::connect(options, false).await.ok()?;
        desktop.skip_web_pages();
        // An Electron app's dialog can be found only by who was listening when it opened.
        host::expect_app(&desktop).await;
        let (layout, changes) = (Arc::<Mutex<Layout>>::default(), Arc::<Notify>::default());
        let recording = Arc::new(Recording::new(desktop.clone(), follower(&desktop, Window::default()), unheard()));
        let (own_layout, own_recording) = (layout.clone(), recording.clone());
        let input_sink = Sink::new(move |observation| match observation {
            Observation::ControlTouched(at, rect) => {
                let Ok((scene, _)) = own_recording.follower().survey() else { return };
                let rect = own_layout.lock().rect_to_picture(on_desktop(rect, &scene));
                sink.send(Observation::ControlTouched(at, rect));
            }
            other => sink.send(other),
        });
        if desktop.tells_changes() {
            let (desktop, layout, changes) = (desktop.clone(), layout.clone(), changes.clone());
            std::thread::spawn(move || relay_changes(&*desktop, &layout, &changes));
        }
        let session = Running::new(desktop.clone(), recording.clone(), input_sink);
        Some(Arc::new(Self { desktop, pid, overlay, recording, session, layout, followed: Mutex::default(), changes }))
    }

    /// Lists the windows, and draws the layers onto the page, which has `size`. `choose` picks the page's window.
    pub async fn survey(
        self: &Arc<Self>,
        size: Size,
        choose: impl FnOnce(&[Window]) -> Option<Window> + Send + 'static,
    ) -> Result<Survey> {
        let own = self.clone();
        blocking(LIMIT, move || own.look(size, choose)).await
    }

    fn look(&self, size: Size, choose: impl FnOnce(&[Window]) -> Option<Window>) -> Result<Survey> {
        let mut followed = self.followed.lock();
        let (mut at, all) = (Moment::now(), self.desktop.windows()?);
        let is_shown = |window: &&Window| window.pid == Some(self.pid) && window.is_proper() && !window.is_hidden;
        let mut others: Vec<Window> = all.iter().filter(is_shown).cloned().collect();
        let host = choose(&others);
        let scene = host.as_ref().map_or(Scene::of_screen(Rect::default()), |host| Scene::of_window(host, &all));
        others.retain(|window| !scene.has(window.id));
        if let Some(host) = host.as_ref().filter(|host| followed.replace(host.id) != Some(host.id)) {
            *self.recording.follower() = follower(&self.desktop, host.clone());
        }
        let layout = Layout::of(&scene, size);
        if !layout.layers.is_empty() {
            // This gives each layer pixels of its own, and has their changes told.
            let _ = self.recording.follower().survey();
        }
        let known: Vec<WindowId> = self.layout.lock().layers.iter().map(|layer| layer.window.id).collect();
        if let Some(new) = layout.layers.iter().rfind(|layer| !known.contains(&layer.window.id)) {
            // Until the app has drawn it, it holds the pixels of whatever was there, which would pass for a flash.
            let _ = self.desktop.ping(&new.window);
            std::thread::sleep(FIRST_DRAWING);
            at = Moment::now();
        }
        // A layer may go between being listed and being read.
        let shoot = |layer: &Layer| {
            Some((self.desktop.shoot(Some(&layer.window), layer.window.rect, false).ok()?, layer.place))
        };
        let has_changed = self.overlay.take_layers(at, Pictures::new(layout.layers.iter().filter_map(shoot).collect()));
        let survey = Survey { host, layers: layout.layers.clone(), others, has_bar: layout.bar >= 16, has_changed };
        *self.layout.lock() = layout;
        Ok(survey)
    }

    /// The elements of the layers, each with its layer. Those in the bar have none.
    pub async fn elements(&self) -> Result<Vec<(Option<WindowId>, Element)>> {
        let (scene, nodes) = self
            .session
            .with_input(LIMIT, |input_driver| {
                input_driver.reader.forget();
                input_driver.reader.tree()
            })
            .await?;
        let layout = self.layout.lock().clone();
        let place = |element: Element| {
            let node: &Node = nodes.iter().find(|node| node.handle == element.handle.0)?;
            let window = node.popup(&scene).map_or(node.window, |popup| popup.id);
            let layer = layout.layers.iter().any(|layer| layer.window.id == window).then_some(window);
            let is_in_bar = scene.window().is_some_and(|host| host.id == window) && layout.is_above_page(node.rect);
            let is_wanted = (layer.is_some() || is_in_bar) && (!element.text.is_empty() || element.is_field());
            is_wanted.then(|| (layer, Element { rect: layout.rect_to_picture(node.rect), ..element }))
        };
        Ok(elements::list(&nodes, &scene)?.into_iter().filter_map(place).collect())
    }

    pub async fn locate(&self, handle: &Handle) -> Result<Placement> {
        let handle = handle.clone();
        let found = self.session.with_input(LIMIT, move |input_driver| input_driver.reader.locate(&handle)).await?;
        let Some((scene, _, placement)) = found else { return Ok(Placement::Gone) };
        let placed =
            |Point { x, y }| self.layout.lock().rect_to_picture(on_desktop(Rect::new(x, y, 1, 1), &scene)).center();
        Ok(match placement {
            Placement::Ready(point) => Placement::Ready(placed(point)),
            Placement::Disabled(point) => Placement::Disabled(placed(point)),
            other => other,
        })
    }

    /// Whether input at a point of the picture is for a layer or the bar.
    pub fn is_at(&self, pixel: Point) -> bool {
        pixel.y < 0 || self.layout.lock().layer_at(pixel).is_some()
    }

    pub async fn prepare(&self, action: Action) -> Result<()> {
        self.session.prepare(&self.on_scene(action).await?).await
    }

    pub async fn perform(&self, action: Action) -> Result<()> {
        self.session.perform(self.on_scene(action).await?).await
    }

    /// Moves the action's points from the page's picture to that of its window.
    async fn on_scene(&self, mut action: Action) -> Result<Action> {
        let (scene, _) = self.session.with_input(LIMIT, |input_driver| input_driver.reader.survey()).await?;
        let layout = self.layout.lock();
        let points = match &mut action {
            Action::Click { at, .. } | Action::Hover(at) | Action::Scroll { at, .. } => vec![at],
            Action::Drag { from, to } | Action::Swipe { from, to } => vec![from, to],
            _ => Vec::new(),
        };
        for point in points {
            let Point { x, y } = layout.to_desktop(*point);
            *point = Point { x: x - scene.rect.x, y: y - scene.rect.y };
        }
        Ok(action)
    }

    pub async fn stop(&self) {
        self.session.stop().await;
    }
}

/// A scene that is never painted has the desktop's scale.
fn on_desktop(rect: Rect, scene: &Scene) -> Rect {
    rect.moved(Point { x: scene.rect.x, y: scene.rect.y })
}

/// The page's adapter tells of the app's windows, in its own words.
fn unheard() -> Sink {
    Sink::new(drop)
}

fn follower(desktop: &Arc<dyn Desktop>, window: Window) -> Follower {
    Follower::new(desktop.clone(), unheard(), Some(window), None)
}

/// Runs until the desktop is closed. What the page itself draws is no news.
fn relay_changes(desktop: &dyn Desktop, layout: &Mutex<Layout>, changes: &Notify) {
    while let Some(change) = desktop.await_change() {
        let is_on_layer = |area: Rect| layout.lock().layers.iter().any(|layer| layer.window.rect.overlaps(area));
        if change.windows || change.area.is_some_and(is_on_layer) {
            changes.notify_one();
        }
    }
}
