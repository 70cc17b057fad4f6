//! Reads a phone's tree. That takes seconds, so a reading serves for as long as the frames vouch for it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;

use super::tree::{self, Item};
use super::{Phone, keyboard_of};
use crate::adapter::Sink;
use crate::model::{Action, Element, Error, Handle, Moment, Rect, Result, ms};

/// A tree can change with no change of pixels.
const OLDEST: Duration = ms(30_000);
/// Where frames cannot vouch for a reading, it still serves the action that it was made for.
const UNVOUCHED: Duration = ms(4000);
/// A keyboard or a screen that slides away after an action has gone by then.
const SLIDES_FOR: Duration = ms(900);

pub struct Reader<P> {
    pub(super) phone: P,
    pub(super) sink: Sink,
    last: Mutex<Option<Arc<Reading>>>,
    /// When and why the last reading failed, unless there has been input since.
    failure: Mutex<Option<(Moment, Error)>>,
    /// A device serves one reader at a time.
    turn: tokio::sync::Mutex<()>,
    /// When the last input was done.
    pub(super) acted: Mutex<Option<Moment>>,
    /// The control that the last input tapped. It stands in for the focus where a tree does not tell that.
    pub(super) tapped: Mutex<Option<Handle>>,
    /// The items of the last reading that had no keyboard.
    without_keyboard: Mutex<Vec<Item>>,
    /// Back was pressed, and the keyboard has not been seen to go. A second press could leave the screen.
    pub(super) is_closing_keyboard: AtomicBool,
}

pub(super) struct Reading {
    began: Moment,
    ended: Moment,
    pub items: Vec<Item>,
    keyboard: Vec<Rect>,
}

impl Reading {
    pub fn item(&self, handle: &Handle) -> Option<&Item> {
        self.items.iter().find(|item| item.element.handle == *handle)
    }

    pub fn elements(&self) -> Vec<Element> {
        self.items.iter().map(|item| item.element.clone()).collect()
    }
}

fn exceeds_caret(area: Rect) -> bool {
    area.width > 128 || area.height > 192
}

impl<P: Phone> Reader<P> {
    pub fn new(phone: P, sink: Sink) -> Self {
        Self {
            phone,
            sink,
            last: Mutex::default(),
            failure: Mutex::default(),
            turn: tokio::sync::Mutex::default(),
            acted: Mutex::default(),
            tapped: Mutex::default(),
            without_keyboard: Mutex::default(),
            is_closing_keyboard: AtomicBool::new(false),
        }
    }

    /// The last reading, unless the screen has changed where it `matters`.
    pub fn still_true(&self, unvouched: Duration, matters: impl Fn(&Reading, Rect) -> bool) -> Option<Arc<Reading>> {
        self.last.lock().clone().filter(|last| {
            let age = Moment::now() - last.ended;
            let has_changed = self.phone.activity().has_changed(last.began, |area| matters(last, area));
            has_changed.map_or(age < unvouched, |has_changed| !has_changed && age < OLDEST)
        })
    }

    pub(super) fn at_hand(&self) -> Option<Arc<Reading>> {
        self.still_true(UNVOUCHED, |_, area| exceeds_caret(area))
    }

    pub(super) async fn read(&self) -> Result<Arc<Reading>> {
        let asked = Moment::now();
        let _turn = self.turn.lock().await;
        // One that ended while this call waited for its turn is as good as its own.
        if let Some(last) = self.still_true(Moment::now() - asked, |_, _| true) {
            return Ok(last);
        }
        let began = Moment::now();
        let tree = self.phone.tree().await;
        *self.failure.lock() = tree.as_ref().err().map(|error| (Moment::now(), error.clone()));
        let tree = tree?;
        let keyboard = keyboard_of(&tree.layers);
        let mut items = tree::items(tree, self.phone.size());
        if keyboard.is_empty() {
            self.without_keyboard.lock().clone_from(&items);
            self.is_closing_keyboard.store(false, Ordering::Relaxed);
        } else {
            items.extend(tree::cut_off(&self.without_keyboard.lock(), &items, &keyboard));
        }
        let reading = Arc::new(Reading { began, ended: Moment::now(), items, keyboard });
        *self.last.lock() = Some(reading.clone()).filter(|_| *self.acted.lock() < Some(began));
        Ok(reading)
    }

    /// Why a reading failed just now. It took many seconds, and another would fail too.
    pub(super) fn recent_failure(&self) -> Option<Error> {
        self.failure.lock().clone().filter(|(at, _)| Moment::now() - *at < UNVOUCHED).map(|(_, error)| error)
    }

    /// A reading that is right about this element.
    pub(super) async fn read_for(&self, handle: &Handle) -> Result<Arc<Reading>> {
        let matters = |last: &Reading, area: Rect| {
            exceeds_caret(area) && last.item(handle).is_none_or(|item| item.element.rect.overlaps(area))
        };
        match self.still_true(UNVOUCHED, matters) {
            Some(reading) => Ok(reading),
            None => self.read().await,
        }
    }

    /// The boxes that the keyboard takes up.
    pub(super) async fn keyboard(&self) -> Result<Vec<Rect>> {
        match self.at_hand() {
            Some(reading) => Ok(reading.keyboard.clone()),
            None => self.phone.keyboard().await,
        }
    }

    /// Closes the keyboard as a person would, where the platform has a way.
    pub(super) async fn close_keyboard(&self) -> Result<()> {
        // Without a keyboard Back would leave the screen, so no earlier reading is relied on.
        if P::BACK_CLOSES_KEYBOARD
            && !self.phone.keyboard().await?.is_empty()
            && !self.is_closing_keyboard.swap(true, Ordering::Relaxed)
        {
            self.send(self.phone.command(&Action::Back)).await?;
            self.await_slide().await;
        }
        Ok(())
    }

    /// Waits until a keyboard or a list has slid in or out. It takes a moment to start.
    pub(super) async fn await_slide(&self) {
        tokio::time::sleep(ms(200)).await;
        self.come_to_rest().await;
    }

    /// All input goes through this.
    pub(super) async fn send(&self, input: impl Future<Output = Result<()>>) -> Result<()> {
        self.phone.activity().await_shot(false, ms(3000)).await;
        let note = || (*self.last.lock(), *self.acted.lock()) = (None, Some(Moment::now()));
        note();
        (*self.tapped.lock(), *self.failure.lock()) = (None, None);
        let outcome = input.await;
        note();
        outcome
    }

    /// Waits until the frames have shown all that is on screen now, and until what the last input set off has stopped.
    pub(super) async fn come_to_rest(&self) {
        tokio::time::sleep(self.phone.delay()).await;
        let (acted, width) = (*self.acted.lock(), self.phone.size().width as i32);
        if let Some(acted) = acted {
            self.phone.activity().rest(acted + self.phone.delay() + SLIDES_FOR, |area| area.width * 2 > width).await;
        }
    }
}
