//! What the display tells: damage, changes of windows, and an app's answers to pings.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{AtomEnum, ClientMessageEvent, ConnectionExt as _, EventMask};
use x11rb::protocol::{Event, composite, damage};

use super::super::platform::{Change, app_hangs};
use super::super::window::Window;
use super::display::{Asked, Display, Failure};
use super::windows;
use crate::model::{Point, Rect, Result, ms};

/// An app draws one frame in several requests.
const DRAWING: Duration = ms(2);
const PING_LIMIT: Duration = ms(1000);

#[derive(Default)]
struct State {
    change: Change,
    /// For each watched window, its damage and where it lies.
    watched: HashMap<u32, (damage::Damage, Point)>,
    /// The numbers of the last ping, and of the last answer.
    pings: (u32, u32),
    is_closed: bool,
}

#[derive(Default)]
pub struct News {
    state: Mutex<State>,
    arrivals: Condvar,
}

impl News {
    /// Reads events on a thread of its own until the connection ends.
    pub fn follow(display: Arc<Display>) -> Arc<Self> {
        let news = Arc::new(Self::default());
        // All connections hear all answers, so each numbers its pings from elsewhere.
        let first = display.x.setup().resource_id_base;
        news.state.lock().pings = (first, first);
        let own = news.clone();
        std::thread::spawn(move || {
            while let Ok(event) = display.x.wait_for_event() {
                own.take(&display, event);
            }
            own.state.lock().is_closed = true;
            own.arrivals.notify_all();
        });
        news
    }

    fn take(&self, display: &Display, event: Event) {
        let (atoms, mut state) = (&display.atoms, self.state.lock());
        match event {
            Event::DamageNotify(damage) => {
                let Some(&(_, origin)) = state.watched.get(&damage.drawable) else { return };
                let area = Rect::new(
                    damage.area.x.into(),
                    damage.area.y.into(),
                    damage.area.width.into(),
                    damage.area.height.into(),
                );
                state.change.area = state.change.area.into_iter().chain([area.moved(origin)]).reduce(Rect::union);
            }
            Event::MapNotify(_)
            | Event::UnmapNotify(_)
            | Event::DestroyNotify(_)
            | Event::ConfigureNotify(_)
            | Event::ReparentNotify(_) => {
                state.change.windows = true;
            }
            Event::PropertyNotify(event)
                if [atoms._NET_WM_NAME, AtomEnum::WM_NAME.into(), atoms.WM_STATE, atoms._NET_CLIENT_LIST]
                    .contains(&event.atom) =>
            {
                state.change.windows = true;
            }
            Event::ClientMessage(message) if message.data.as_data32()[..2] == [atoms._NET_WM_PING, state.pings.0] => {
                state.pings.1 = state.pings.0;
            }
            _ => return,
        }
        self.arrivals.notify_all();
    }

    pub fn watch(&self, display: &Display, windows: &[Window]) -> Asked<()> {
        let mut wanted: HashMap<u32, Point> =
            windows.iter().map(|window| (window.id as u32, Point { x: window.rect.x, y: window.rect.y })).collect();
        if wanted.is_empty() {
            wanted.insert(display.root, Point::default());
        }
        // Any of them may have gone already.
        let (x, mut watched) = (&display.x, self.state.lock().watched.clone());
        for (window, (damage, _)) in watched.extract_if(|window, _| !wanted.contains_key(window)) {
            damage::destroy(x, damage)?.ignore_error();
            composite::unredirect_window(x, window, composite::Redirect::AUTOMATIC)?.ignore_error();
        }
        let new: Vec<u32> = wanted.keys().copied().filter(|window| !watched.contains_key(window)).collect();
        for (window, origin) in wanted {
            let damage = watched.get(&window).map_or_else(|| x.generate_id(), |&(damage, _)| Ok(damage))?;
            watched.insert(window, (damage, origin));
        }
        self.state.lock().watched = watched.clone();
        for window in new {
            // This gives it pixels of its own, which nothing covers. The screen looks as it did.
            if window != display.root {
                composite::redirect_window(x, window, composite::Redirect::AUTOMATIC)?.ignore_error();
            }
            damage::create(x, watched[&window].0, window, damage::ReportLevel::BOUNDING_BOX)?.ignore_error();
        }
        Ok(x.flush()?)
    }

    pub fn await_change(&self, display: &Display) -> Option<Change> {
        let mut state = self.state.lock();
        self.arrivals
            .wait_while(&mut state, |state| !state.is_closed && !state.change.windows && state.change.area.is_none());
        let damages: Vec<damage::Damage> = state.watched.values().map(|&(damage, _)| damage).collect();
        drop(state);
        std::thread::sleep(DRAWING);
        // What is drawn from here on is told anew. What was told before but is still on its way only costs a look.
        for damage in damages {
            damage::subtract(&display.x, damage, x11rb::NONE, x11rb::NONE).ok()?.ignore_error();
        }
        display.x.flush().ok()?;
        let mut state = self.state.lock();
        (!state.is_closed).then(|| std::mem::take(&mut state.change))
    }

    /// Returns at once for an app that answers no pings.
    pub fn ping(&self, display: &Display, window: u32) -> Result<()> {
        if self.send_ping(display, window).is_ok_and(|is_sent| is_sent) {
            let mut state = self.state.lock();
            let is_due = |state: &mut State| state.pings.0 != state.pings.1 && !state.is_closed;
            let is_silent = self.arrivals.wait_while_for(&mut state, is_due, PING_LIMIT).timed_out();
            drop(state);
            if is_silent && windows::place(display, window).is_ok() {
                return Err(app_hangs());
            }
        }
        Ok(())
    }

    fn send_ping(&self, display: &Display, window: u32) -> Result<bool, Failure> {
        let atoms = &display.atoms;
        if !windows::numbers(display, window, atoms.WM_PROTOCOLS)?.contains(&atoms._NET_WM_PING) {
            return Ok(false);
        }
        let number = {
            let pings = &mut self.state.lock().pings;
            pings.0 = pings.0.wrapping_add(1);
            pings.0
        };
        let ping = ClientMessageEvent::new(32, window, atoms.WM_PROTOCOLS, [atoms._NET_WM_PING, number, window, 0, 0]);
        super::display::done(&display.x, display.x.send_event(false, window, EventMask::NO_EVENT, ping)?)?;
        Ok(true)
    }
}
