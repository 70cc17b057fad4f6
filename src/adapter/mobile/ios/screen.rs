//! What is known of the simulator's screen, and whether its frames can be trusted just now.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Notify, watch};

use super::apps::Apps;
use super::simctl::Simctl;
use super::stream::Frame;
use crate::adapter::Sink;
use crate::adapter::mobile::{Activity, likeness};
use crate::model::{Error, Moment, Picture, Pixels, Result, Size, decode_image, ms, size_in};
use crate::process::compute;
use crate::render;

/// One frame may be half read and the next already taken, so only the third is sure to be newer than a call.
const FRAMES_UNDER_WAY: u64 = 3;
/// A stream that shows no change is doubted this long after a mark, and this long after it was last right.
const DUE_WITHIN: Duration = ms(400);
const LONG_STILLNESS: Duration = ms(10_000);
/// Time for the screenshot that is under way and for the next, at 1.2 s each and on a busy Mac.
pub const SCREENSHOTS: Duration = ms(5000);

pub struct Screen {
    pub simctl: Simctl,
    pub udid: String,
    pub sink: Sink,
    pub activity: Activity,
    pub apps: Apps,
    /// How many frames the stream has given. `None` while screenshots are polled.
    pub streamed: watch::Sender<Option<u64>>,
    /// Most of the screen changed, as when it is turned.
    pub upheaval: Notify,
    /// Since when and why the stream is wrong, once a screenshot has shown that.
    pub disproof: watch::Sender<Option<(Moment, &'static str)>>,
    last: Mutex<(Picture, Size)>,
    /// When a change was last due, unless the stream has shown one since.
    due: Mutex<Option<Moment>>,
    /// When a change or a screenshot last showed that the stream is right.
    proven: Mutex<Moment>,
}

async fn screenshot(simctl: &Simctl, udid: &str) -> Result<(Picture, Size)> {
    let file = simctl.screenshot(udid).await?;
    let size = size_in(&file)
        .ok_or_else(|| Error::new("simctl gave no picture.").next("Wait until the simulator has booted."))?;
    Ok((Picture::encoded(file), size))
}

impl Screen {
    /// Takes a screenshot, so that a simulator that shows nothing fails the start at once.
    pub async fn open(simctl: Simctl, udid: String, sink: Sink) -> Result<Self> {
        Ok(Self {
            last: Mutex::new(screenshot(&simctl, &udid).await?),
            simctl,
            udid,
            activity: Activity::default(),
            apps: Apps::new(sink.clone()),
            sink,
            streamed: watch::Sender::new(None),
            upheaval: Notify::new(),
            disproof: watch::Sender::new(None),
            due: Mutex::default(),
            proven: Mutex::default(),
        })
    }

    pub fn size(&self) -> Size {
        self.last.lock().1
    }

    pub fn is_streaming(&self) -> bool {
        self.streamed.borrow().is_some()
    }

    /// A screenshot that is to be a frame.
    pub async fn poll(&self) -> Result<Picture> {
        self.apps.report_crashes();
        let (picture, size) = self.activity.shoot(screenshot(&self.simctl, &self.udid)).await?;
        if std::mem::replace(&mut *self.last.lock(), (picture.clone(), size)).1 != size {
            // No box that was listed is right any longer.
            self.activity.note(Moment::now(), size.bounds());
            self.activity.lose_sight();
        }
        Ok(picture)
    }

    /// A screenshot to hold the stream against.
    pub async fn reference(&self) -> Result<Pixels> {
        let file = self.simctl.screenshot(&self.udid).await?;
        compute(move || decode_image(&file)).await
    }

    /// The newest frame's.
    pub async fn pixels(&self) -> Result<Arc<Pixels>> {
        let picture = self.last.lock().0.clone();
        compute(move || render::decode(&picture)).await
    }

    pub fn show(&self, Frame { at, change }: Frame, size: Size) {
        self.apps.report_crashes();
        if let Some((picture, area)) = change {
            *self.last.lock() = (picture.clone(), size);
            *self.proven.lock() = at;
            self.due.lock().take_if(|due| *due < at);
            self.sink.frame(at, picture);
            self.activity.note(at, area);
            if area.area() * 2 > size.area() && self.is_streaming() {
                self.upheaval.notify_one();
            }
        }
        self.streamed.send_modify(|count| *count = Some(count.map_or(0, |count| count + 1)));
    }

    /// Whether something is about to be done, so that a stream that shows no change is to be doubted.
    pub fn expect_change(&self, is_due: bool) {
        *self.due.lock() = is_due.then(Moment::now);
    }

    /// Returns once the stream has shown the screen as it is now, or has ended.
    pub async fn await_stream(&self) {
        self.await_frames(FRAMES_UNDER_WAY).await;
    }

    /// Returns sooner if the stream ends.
    async fn await_frames(&self, more: u64) {
        let mut streamed = self.streamed.subscribe();
        let Some(first) = *streamed.borrow() else { return };
        let _ = streamed.wait_for(|count| count.is_none_or(|count| count < first || count - first >= more)).await;
    }

    /// The same, but a stream may go on repeating an old picture. So before stillness is believed, a screenshot is compared.
    pub async fn catch_up(&self) -> Result<()> {
        self.await_stream().await;
        let (now, proven) = (Moment::now(), *self.proven.lock());
        let is_overdue = self.due.lock().is_some_and(|due| now - due > DUE_WITHIN);
        if self.is_streaming() && now - proven > if is_overdue { DUE_WITHIN } else { LONG_STILLNESS } {
            self.check_stream().await?;
        }
        Ok(())
    }

    /// Ends the stream if a screenshot shows something else, and waits for the screenshots that stand in.
    pub async fn check_stream(&self) -> Result<()> {
        let (began, proven) = (Moment::now(), *self.proven.lock());
        let shot = self.reference().await?;
        // The change may have come only just now.
        self.await_stream().await;
        let why = if shot.size() == self.size() {
            let shown = self.pixels().await?;
            let is_unlike = compute(move || {
                shown.size() != shot.size() || likeness::is_unlike(&shot, |x, y| shown.image()[(x as u32, y as u32)].0)
            });
            let (is_unlike, mut latest) = (is_unlike.await, self.proven.lock());
            if !is_unlike || *latest != proven {
                *latest = began.max(*latest);
                return Ok(());
            }
            "AXe's video stalled"
        } else {
            "the simulator is turned"
        };
        if self.is_streaming() {
            self.disproof.send_replace(Some((proven, why)));
            self.await_frames(u64::MAX).await;
            self.activity.await_shot(true, SCREENSHOTS).await;
        }
        Ok(())
    }
}
