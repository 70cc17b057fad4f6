//! What is known of the device's screen, and whether its frames can be trusted just now.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Notify, watch};
use tokio::time::timeout;

use super::delay::Delay;
use super::display::{self, Display};
use super::painter::{self, Painted, Painter};
use super::shell::Shell;
use super::stream::End;
use crate::adapter::mobile::Activity;
use crate::adapter::{Observation, Sink};
use crate::model::{Error, Moment, Picture, Pixels, Result, Sampling, Source, ms};
use crate::process::compute;

const BLACK: &str = "The app's part is black: the screen is off (press Power), or the window is secure (FLAG_SECURE), \
    which cannot be recorded. Use a build without that flag; list_elements still reads it.";
const PULSE: Duration = ms(1500);
const RESTART: Duration = ms(4000);
/// A stream is doubted after this long a silence, even where no change was due.
const LONG_SILENCE: Duration = ms(10_000);

/// Where frames come from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Feed {
    /// Frames have been missed since then, for this reason.
    Interrupted(Moment, String),
    /// With the time at which the oldest picture arrived that is not a frame yet.
    Stream(Option<Moment>),
    Screenshots,
    Lost(Moment, Error),
}

pub struct Screen {
    pub shell: Shell,
    pub sink: Sink,
    pub activity: Activity,
    pub delay: Mutex<Delay>,
    pub display: Mutex<Display>,
    pub feed: watch::Sender<Feed>,
    pub painter: Arc<Mutex<Painter>>,
    /// Most of the screen changed, as when it is turned.
    pub upheaval: Notify,
    /// The stream has been found to miss changes, or the display is another.
    pub disproof: Notify,
    /// From when on toasts are announced. `None` while they are not.
    pub hearing_from: Mutex<Option<Moment>>,
    /// The time that the stream's newest frame bears.
    pub last_frame: Mutex<Moment>,
    /// When a change was last due, unless a frame has come since.
    due: Mutex<Option<Moment>>,
    /// When a frame or a screenshot last showed that the stream is right.
    proven: Mutex<Moment>,
    /// Why the device did not answer when it was last asked.
    silence: Mutex<Option<Error>>,
    /// The fingerprint of the last screenshot that became a frame.
    last_shot: Mutex<Option<u128>>,
    /// Since when pictures are being skipped.
    skipping: Mutex<Option<Moment>>,
}

impl Screen {
    pub fn new(shell: Shell, sink: Sink, display: Display) -> Self {
        Self {
            shell,
            sink,
            activity: Activity::default(),
            delay: Mutex::default(),
            painter: Arc::new(Mutex::new(Painter::new(display.size))),
            display: Mutex::new(display),
            feed: watch::Sender::new(Feed::Interrupted(Moment::now(), String::new())),
            upheaval: Notify::new(),
            disproof: Notify::new(),
            hearing_from: Mutex::default(),
            last_frame: Mutex::default(),
            due: Mutex::default(),
            proven: Mutex::new(Moment::now()),
            silence: Mutex::default(),
            last_shot: Mutex::default(),
            skipping: Mutex::default(),
        }
    }

    pub fn is_streaming(&self) -> bool {
        matches!(*self.feed.borrow(), Feed::Stream(_))
    }

    /// Frames no longer come from the stream, and did not from `since` on.
    pub fn interrupt(&self, since: Moment, reason: &str) {
        self.activity.lose_sight();
        self.feed.send_if_modified(|feed| {
            let is_streaming = matches!(feed, Feed::Stream(_));
            if let Feed::Stream(pending) = *feed {
                *feed = Feed::Interrupted(pending.map_or(since, |pending| pending.min(since)), reason.to_owned());
            }
            is_streaming
        });
    }

    /// Frames come this way from now on. Tells of the gap that this ends.
    pub fn resume(&self, feed: Feed, source: Source) {
        if matches!(feed, Feed::Stream(_)) {
            self.sink.sampling(Sampling::Stream);
        }
        match &*self.feed.borrow() {
            Feed::Interrupted(since, reason) if !reason.is_empty() => self.sink.gap(*since, reason),
            Feed::Lost(since, _) => self.sink.gap(*since, "the device was gone"),
            _ => {}
        }
        self.sink.source(source);
        self.feed.send_replace(feed);
    }

    /// In the display's size.
    pub async fn screenshot(&self) -> Result<Picture> {
        let (began, known) = (Moment::now(), self.display.lock().clone());
        let mut shot = self.activity.shoot(known.screenshot(&self.shell)).await?;
        if shot.size() != known.size {
            let display = Display::probe(&self.shell).await?;
            // With `wm size`, a display has fewer pixels than its panel.
            if shot.size() != display.size {
                let (size, filter) = (display.size, image::imageops::FilterType::Triangle);
                shot = Pixels::from_image(image::imageops::resize(shot.image(), size.width, size.height, filter));
            }
            *self.display.lock() = display;
        }
        self.note_blackness(painter::is_blacked_out(shot.size(), |x, y| shot.image()[(x as u32, y as u32)].0));
        let picture = Picture::raw(shot);
        let last = self.last_shot.lock().replace(picture.fingerprint());
        if last != *self.last_shot.lock() && self.hearing_from.lock().is_none_or(|from| began < from) {
            self.sink.send(Observation::UnheardChange(began));
        }
        Ok(picture)
    }

    fn note_blackness(&self, is_blacked_out: bool) {
        self.sink.send(Observation::BlackedOut(is_blacked_out.then(|| BLACK.into())));
        if is_blacked_out {
            self.activity.lose_sight();
        }
    }

    /// Whether something is about to be done, so that a stream that stays silent is to be doubted.
    pub fn expect_change(&self, is_due: bool) {
        *self.due.lock() = is_due.then(Moment::now);
    }

    /// Restarts the stream if the display has been turned or swapped.
    pub async fn check_display(&self) -> Result<Display> {
        let display = Display::probe(&self.shell).await?;
        let known = std::mem::replace(&mut *self.display.lock(), display.clone());
        if !known.is_like(&display) {
            self.disprove(Moment::now() - self.delay.lock().most(), &End::Turned);
        }
        Ok(display)
    }

    fn disprove(&self, since: Moment, end: &End) {
        if self.is_streaming() {
            self.interrupt(since, &end.reason());
            self.disproof.notify_waiters();
        }
    }

    /// An error if the device is lost, or did not answer the last pulse.
    pub fn check_present(&self) -> Result<()> {
        let loss = if let Feed::Lost(_, error) = &*self.feed.borrow() { Some(error.clone()) } else { None };
        loss.or_else(|| self.silence.lock().clone()).map_or(Ok(()), Err)
    }

    /// Tells within a moment whether the device answers, where a real command may take many seconds.
    pub async fn pulse(&self) -> Result<()> {
        let asked = Moment::now();
        *self.silence.lock() = self.shell.order("true", PULSE).await.err().map(Error::before_input);
        self.delay.lock().note_round_trip(Moment::now() - asked);
        self.check_present()
    }

    pub async fn catch_up(&self) -> Result<()> {
        let asked = Moment::now();
        // The state of the source tells of a loss.
        let is_lost = || matches!(*self.feed.borrow(), Feed::Lost(..));
        if is_lost() {
            return Ok(());
        }
        self.pulse().await.or_else(|error| if is_lost() { Ok(()) } else { Err(error) })?;
        self.check_stream().await?;
        let is_current = |feed: &Feed| match feed {
            Feed::Interrupted(..) => false,
            Feed::Stream(pending) => pending.is_none_or(|arrived| arrived > asked),
            Feed::Screenshots | Feed::Lost(..) => true,
        };
        let late =
            || Error::new("The device's video is being started again, and gives no frames yet.").next("Call again.");
        timeout(RESTART, self.feed.subscribe().wait_for(is_current)).await.map(drop).map_err(|_| late())
    }

    /// A still screen and a dead stream are both silent. So before silence is believed, a screenshot is compared.
    async fn check_stream(&self) -> Result<()> {
        let (now, delay, proven) = (Moment::now(), self.delay.lock().most(), *self.proven.lock());
        let is_overdue = self.due.lock().is_some_and(|due| now - due > delay + ms(250));
        if !self.is_streaming() || now - proven < if is_overdue { ms(400) } else { LONG_SILENCE } {
            return Ok(());
        }
        let (painter, display) = (self.painter.clone(), self.display.lock().clone());
        let stuck = |_| Error::new("The device gives neither video nor a screenshot.").next("Restart it.");
        let bytes = display.screencap(&self.shell).await.map_err(stuck)?;
        // One that is refused is that of a secure window, which the frames tell of.
        if !compute(move || display::decode(&bytes).is_ok_and(|shot| painter.lock().is_unlike(&shot))).await {
            *self.proven.lock() = now;
            return Ok(());
        }
        // The change may have come only just now.
        tokio::time::sleep(delay).await;
        if *self.proven.lock() == proven && *self.feed.borrow() == Feed::Stream(None) {
            self.disprove(proven, &End::Stalled);
        }
        Ok(())
    }

    pub fn pending(&self, arrived: Option<Moment>) {
        self.feed.send_if_modified(|feed| match feed {
            Feed::Stream(pending) => std::mem::replace(pending, arrived) != arrived,
            _ => false,
        });
    }

    pub fn show(&self, arrived: Moment, painted: Option<Painted>) {
        *self.proven.lock() = arrived;
        self.due.lock().take_if(|due| *due < arrived);
        let at = {
            let mut delay = self.delay.lock();
            delay.note_frame(arrived);
            self.sink.date(arrived, arrived - delay.least())
        };
        if let Some(from) =
            self.skipping.lock().take_if(|from| Moment::now() - arrived < ms(100) || arrived - *from > ms(1000))
        {
            self.sink.gap(from, "frames came faster than they could be decoded, and some were skipped");
        }
        let Some(Painted { picture, changed, is_blacked_out, .. }) = painted else { return };
        self.sink.frame(at, picture);
        *self.last_frame.lock() = at;
        if let Some(area) = changed {
            self.activity.note(arrived, area);
            if self.hearing_from.lock().is_none_or(|from| at < from) {
                self.sink.send(Observation::UnheardChange(at));
            }
            if area.area() * 2 > self.display.lock().size.area() {
                self.upheaval.notify_one();
            }
        }
        self.note_blackness(is_blacked_out);
    }

    pub fn skipped(&self, arrived: Moment) {
        self.skipping.lock().get_or_insert(arrived);
    }
}
