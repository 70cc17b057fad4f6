//! The accessibility bus: finding it, and the app and its windows on it.

mod object;
mod roles;
mod shown;
mod walk;

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::future::join_all;
use parking_lot::Mutex;
use zbus::Connection;
use zbus::zvariant::Value;

use self::object::{ACCESSIBLE, COMPONENT, Object};
use self::shown::Shown;
use self::walk::{Calibration, Walk};
use super::super::elements::no_tree;
use super::super::node::Node;
use super::super::platform::{app_hangs, takes_no_focus};
use super::super::window::{Window, WindowId};
use crate::model::{Error, Moment, Point, Rect, Result, ms};

/// For the whole tree.
const LIMIT: Duration = ms(6000);
/// One app that hangs must not hide another.
const APP_LIMIT: Duration = ms(1000);
/// How long Chromium may take to publish a page once it has been woken.
const WAKING: Duration = ms(2500);

pub struct Bus {
    /// The address of the session bus.
    session: Option<String>,
    connection: Mutex<Option<Connection>>,
    shown: Mutex<Option<Shown>>,
    /// The windows that were last read.
    tops: Mutex<HashMap<WindowId, Roots>>,
    skips_web_pages: AtomicBool,
    /// The connections are served by this, from whichever thread they are used.
    runtime: tokio::runtime::Handle,
}

/// Where the search for the object at a point of a window begins.
#[derive(Clone)]
struct Roots {
    top: String,
    /// Chromium's pages, the front one last. Electron lays an empty panel over each, which would answer for every point.
    pages: Vec<Node>,
    calibration: Calibration,
}

async fn connect(address: &str) -> Option<Connection> {
    zbus::connection::Builder::address(address).ok()?.build().await.ok()
}

impl Bus {
    pub fn new(session: Option<String>) -> Self {
        Self {
            session,
            connection: Mutex::default(),
            shown: Mutex::default(),
            tops: Mutex::default(),
            skips_web_pages: AtomicBool::new(false),
            runtime: tokio::runtime::Handle::current(),
        }
    }

    /// `announced` is the address that the display gives.
    async fn connection(&self, announced: Option<String>) -> Result<Connection> {
        if let Some(known) = self.connection.lock().clone() {
            return Ok(known);
        }
        let asked = async {
            let session = connect(self.session.as_deref()?).await?;
            // Qt, Flutter and others publish no tree until this is set, as a screen reader sets it.
            let enable = ("org.a11y.Status", "IsEnabled", Value::from(true));
            let _ = session
                .call_method(Some("org.a11y.Bus"), "/org/a11y/bus", Some(object::PROPERTIES), "Set", &enable)
                .await;
            let reply = session
                .call_method(Some("org.a11y.Bus"), "/org/a11y/bus", Some("org.a11y.Bus"), "GetAddress", &())
                .await;
            reply.ok()?.body().deserialize::<String>().ok()
        };
        for address in [announced, asked.await].into_iter().flatten() {
            if let Some(connection) = connect(&address).await {
                let shown = Shown::listen(&connection).await;
                *self.shown.lock() = shown;
                return Ok(self.connection.lock().insert(connection).clone());
            }
        }
        Err(no_tree("there is no accessibility bus; install at-spi2-core and dbus, then start the app again"))
    }

    fn run<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let late = || {
            Error::new("The app's accessibility tree did not answer in time.").next("Try again, or use `x` and `y`.")
        };
        self.runtime.block_on(async { tokio::time::timeout(LIMIT, work).await }).unwrap_or_else(|_| Err(late()))
    }

    pub fn skip_web_pages(&self) {
        self.skips_web_pages.store(true, Ordering::Relaxed);
    }

    /// The nodes of a window, and those of them that are Chromium's pages.
    async fn read(&self, top: &Object<'_>, window: WindowId, calibration: Calibration) -> Result<[Vec<Node>; 2]> {
        let (is_chromium, skips_pages) = (top.is_of_chromium().await, self.skips_web_pages.load(Ordering::Relaxed));
        let deadline = (is_chromium && top.wake().await).then(|| Moment::now() + WAKING);
        loop {
            let walk = Walk::new(skips_pages);
            let nodes = walk.window(top.clone(), window, calibration).await?;
            let pages: Vec<Node> = nodes.iter().filter(|node| is_chromium && walk.is_page(node)).cloned().collect();
            // The window's own controls come first. Without the page, its text would look absent.
            let is_whole = if skips_pages { nodes.len() > 1 } else { !pages.is_empty() };
            if is_whole || deadline.is_none_or(|deadline| Moment::now() > deadline) {
                return Ok([nodes, pages]);
            }
            tokio::time::sleep(ms(50)).await;
        }
    }

    pub fn nodes(&self, announced: Option<String>, windows: &[Window]) -> Result<Vec<Node>> {
        self.run(async {
            let bus = self.connection(announced).await?;
            let apps = Object::registry(&bus).children().await.ok_or_else(|| {
                *self.connection.lock() = None;
                no_tree("the accessibility bus does not answer")
            })?;
            let pids = join_all(apps.iter().map(Object::pid)).await;
            let pid = windows.first().and_then(|window| window.pid);
            // In a sandbox an app has another number than it says, and is then known by its window's title.
            let is_known = pid.is_some() && pids.contains(&pid);
            let apps = apps.iter().zip(pids).filter(|(_, own)| !is_known || *own == pid);
            let tops = join_all(apps.map(|(app, _)| tokio::time::timeout(APP_LIMIT, tops_of(app)))).await;
            if is_known && tops.iter().all(Result::is_err) {
                return Err(app_hangs());
            }
            let mut tops: Vec<Top> = tops.into_iter().flatten().flatten().collect();
            if windows.iter().skip(1).any(|window| tops.iter().all(|top| top.misfit(window, is_known).is_none())) {
                let lately = self.shown.lock().as_ref().map(Shown::handles).unwrap_or_default();
                let lately = lately.iter().map(|handle| Object::of_handle(&bus, handle));
                let own = lately.filter(|object| tops.iter().any(|top| top.object.is_of_same_app(object))).collect();
                tops.extend(showing(own).await);
            }
            let (mut nodes, mut read) = (Vec::new(), HashMap::new());
            for (index, window) in windows.iter().enumerate() {
                let fitting =
                    tops.iter().enumerate().filter_map(|(place, top)| Some((top.misfit(window, is_known)?, place)));
                match fitting.min().map(|(_, place)| tops.remove(place)) {
                    Some(top) => {
                        let calibration = Calibration::of(top.rect, window.rect);
                        let [own, pages] = self.read(&top.object, window.id, calibration).await?;
                        read.insert(window.id, Roots { top: top.object.handle(), pages, calibration });
                        nodes.extend(own);
                    }
                    None if index == 0 => return Err(no_tree("its app is not on the accessibility bus")),
                    None => {}
                }
            }
            *self.tops.lock() = read;
            Ok(nodes)
        })
    }

    pub fn node_at(&self, window: WindowId, point: Point) -> Option<String> {
        let (bus, Roots { top, pages, calibration }) =
            self.connection.lock().clone().zip(self.tops.lock().get(&window).cloned())?;
        let top = pages.into_iter().rfind(|page| page.rect.contains(point)).map_or(top, |page| page.handle);
        let descend = async || {
            let mut object = Object::of_handle(&bus, &top);
            for _ in 0..64 {
                match object.child_at(calibration.undo(point)).await {
                    Some(child) if child.handle() != object.handle() => object = child,
                    _ => break,
                }
            }
            object.handle()
        };
        // Chromium's first answer is a guess, while it asks the page.
        let ask_twice = async {
            descend().await;
            tokio::time::sleep(ms(40)).await;
            Ok(descend().await)
        };
        self.run(ask_twice).ok()
    }

    /// The bus and its registry are started by the first call to them.
    pub fn wake(&self, announced: Option<String>) {
        let _ = self.run(async { Ok(Object::registry(&self.connection(announced).await?).children().await.is_some()) });
    }

    pub fn focus(&self, announced: Option<String>, handle: &str) -> Result<()> {
        self.run(async {
            let bus = self.connection(announced).await?;
            let done = Object::of_handle(&bus, handle).call::<bool>(COMPONENT, "GrabFocus", &()).await == Some(true);
            done.then_some(()).ok_or_else(takes_no_focus)
        })
    }
}

/// A window as its app describes it.
struct Top<'a> {
    object: Object<'a>,
    title: String,
    rect: Rect,
}

async fn tops_of<'a>(app: &Object<'a>) -> Vec<Top<'a>> {
    showing(app.children().await.unwrap_or_default()).await
}

async fn showing<'a>(objects: Vec<Object<'a>>) -> Vec<Top<'a>> {
    let describe = async |object: Object<'a>| {
        let (states, title, rect) =
            tokio::join!(object.states(), object.property::<String>(ACCESSIBLE, "Name"), object.extents());
        states?.is_showing().then_some(Top { title: title.unwrap_or_default(), rect: rect?, object })
    };
    join_all(objects.into_iter().take(200).map(describe)).await.into_iter().flatten().collect()
}

impl Top<'_> {
    /// How badly it fits a window, or `None` if it cannot be that one.
    fn misfit(&self, window: &Window, is_same_app: bool) -> Option<(bool, u32)> {
        let (own, other) = (Calibration::of(self.rect, window.rect).apply(self.rect), window.rect);
        let edges = [own.x - other.x, own.y - other.y, own.right() - other.right(), own.bottom() - other.bottom()];
        let distance: u32 = edges.iter().map(|edge| edge.unsigned_abs()).sum();
        // Some toolkits count the window manager's frame.
        let (is_named, is_there) = (!window.title.is_empty() && self.title == window.title, distance < 120);
        (is_named && is_there || is_same_app && (is_named || is_there)).then_some((!is_named, distance))
    }
}
