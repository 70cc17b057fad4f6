//! Keeps frames coming: from a stream, from a smaller one, or from screenshots while there is none.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::sleep;

use super::display::Display;
use super::painter::Painted;
use super::screen::{Feed, Screen};
use super::stream::{self, Audience, End};
use crate::adapter::polling;
use crate::model::{Error, Moment, Size, Source, ms};
use crate::render;

/// Shares of the largest size that is asked for. Not every encoder takes the whole, and not every machine decodes it in time.
const SIZES: [(u32, u32); 3] = [(1, 1), (2, 3), (1, 2)];
const BIT_RATE: u32 = 12_000_000;
/// A still screen may give no first frame, so after this long a screenshot stands in.
const FIRST_FRAME: Duration = ms(2000);
const FIRST_SILENCE: Duration = ms(45);
const LONGEST_SILENCE: Duration = ms(400);
const FIRST_RETRY: Duration = ms(2000);
const LONGEST_RETRY: Duration = ms(60_000);

struct Recorder<'a> {
    screen: &'a Screen,
    interval: Duration,
    /// Since Android 14, a recording need not end after three minutes.
    is_unlimited: bool,
    silence: Duration,
    /// An index into `SIZES`.
    size: usize,
    /// Streams in a row that came to nothing, and the reason for the last.
    failures: usize,
    reason: String,
    retry: Duration,
}

pub async fn record(screen: &Screen, interval: Duration, api_level: u32) {
    let mut recorder = Recorder {
        screen,
        interval,
        is_unlimited: api_level >= 34,
        silence: FIRST_SILENCE,
        size: 0,
        failures: 0,
        reason: String::new(),
        retry: FIRST_RETRY,
    };
    loop {
        let outcome = recorder.round().await;
        if let Err(error) = screen.check_display().await.and(outcome) {
            recorder.await_return(error).await;
        }
    }
}

/// A video need be no larger than a reply's image. For 1080x2400 that is less than half as much to decode.
fn video_size(display: Size, (part, whole): (u32, u32)) -> Size {
    let largest = render::fit(display).width.next_multiple_of(16).min(display.width);
    // Encoders want even sides, and are surest of a width that is a multiple of 8. Another shape would get bars.
    let step = if part == whole { 2 } else { 8 };
    let width = (largest * part / whole / step * step).max(step);
    Size::new(width, (display.height * width / display.width).next_multiple_of(2))
}

impl Recorder<'_> {
    /// One stream, from its start to its end. An error says that not even screenshots come.
    async fn round(&mut self) -> Result<(), Error> {
        let (screen, is_given_up) = (self.screen, self.failures >= SIZES.len());
        let display = screen.display.lock().clone();
        screen.painter.lock().restart(display.size);
        let run = Run { screen, display: &display, asked: Mutex::new(Moment::now()), began: Mutex::default() };
        let video = async {
            sleep(if is_given_up { self.retry } else { Duration::ZERO }).await;
            *run.asked.lock() = Moment::now();
            stream::play(screen.shell.spawn(self.command(&display)), screen.painter.clone(), self.silence, &run).await
        };
        let end = tokio::select! {
            biased;
            () = screen.disproof.notified() => if screen.display.lock().is_like(&display) { End::Stalled } else { End::Turned },
            end = video => end,
            error = self.stand_in(is_given_up) => return Err(error),
            () = run.until_turned() => End::Turned,
        };
        let reason = end.reason();
        screen.interrupt(Moment::now() - screen.delay.lock().most(), &reason);
        let lasted = run.began.lock().map(|began| Moment::now() - began);
        let has_worked = match end {
            End::Turned => true,
            // More patience may fix it.
            End::Cut => {
                std::mem::replace(&mut self.silence, LONGEST_SILENCE) < LONGEST_SILENCE || lasted > Some(ms(10_000))
            }
            End::Closed(_) => lasted > Some(ms(1000)),
            End::Undecodable | End::Overrun | End::Stalled => lasted > Some(ms(60_000)),
        };
        if end == End::Overrun || !has_worked && lasted.is_none() {
            self.size = if is_given_up { (self.size + 1) % SIZES.len() } else { (self.size + 1).min(SIZES.len() - 1) };
        }
        (self.failures, self.reason) = (if has_worked { 0 } else { self.failures + 1 }, reason);
        self.retry = if is_given_up && !has_worked { (self.retry * 2).min(LONGEST_RETRY) } else { FIRST_RETRY };
        Ok(())
    }

    fn command(&self, display: &Display) -> String {
        let size = video_size(display.size, SIZES[self.size]);
        let limit = if self.is_unlimited { " --time-limit 0" } else { "" };
        let id = display.id.map(|id| format!(" --display-id {id}")).unwrap_or_default();
        format!("screenrecord --output-format=h264 --size {size} --bit-rate {BIT_RATE}{limit}{id} -")
    }

    /// Takes screenshots until the stream gives a frame. Returns only if they fail.
    async fn stand_in(&self, is_given_up: bool) -> Error {
        let screen = self.screen;
        let screenshots = async {
            let reason = if is_given_up { self.reason.clone() } else { "screenrecord has sent no frame yet".into() };
            if !is_given_up && *screen.feed.borrow() != Feed::Screenshots {
                sleep(FIRST_FRAME).await;
            }
            let shoot = async || {
                let picture = screen.screenshot().await?;
                screen.resume(Feed::Screenshots, Source::Fallback(reason.clone()));
                Ok(picture)
            };
            polling::run(&screen.sink, self.interval, shoot).await
        };
        let mut feed = screen.feed.subscribe();
        tokio::select! {
            biased;
            _ = async { feed.wait_for(|feed| matches!(feed, Feed::Stream(_))).await.is_ok() } => std::future::pending().await,
            error = screenshots => error,
        }
    }

    async fn await_return(&mut self, mut error: Error) {
        let screen = self.screen;
        screen.activity.lose_sight();
        let since = match &*screen.feed.borrow() {
            Feed::Interrupted(since, _) | Feed::Lost(since, _) => *since,
            _ => Moment::now(),
        };
        loop {
            screen.sink.source(Source::Lost(error.in_a_line().trim_end_matches('.').into()));
            screen.feed.send_replace(Feed::Lost(since, error));
            sleep(ms(400)).await;
            match screen.check_display().await {
                Ok(_) => break,
                Err(again) => error = again,
            }
        }
        (self.failures, self.size) = (0, 0);
    }
}

/// One stream, which becomes the screen's feed with its first frame.
struct Run<'a> {
    screen: &'a Screen,
    display: &'a Display,
    asked: Mutex<Moment>,
    began: Mutex<Option<Moment>>,
}

impl Run<'_> {
    /// A stream keeps its size when the device is turned or unfolded, and nothing announces that.
    async fn until_turned(&self) {
        loop {
            self.screen.upheaval.notified().await;
            if self.is_turned().await {
                return;
            }
            sleep(ms(1000)).await;
        }
    }
}

impl Audience for Run<'_> {
    async fn is_turned(&self) -> bool {
        self.screen.check_display().await.is_ok_and(|display| !display.is_like(self.display))
    }

    fn pending(&self, arrived: Option<Moment>) {
        self.screen.pending(arrived);
    }

    fn show(&self, arrived: Moment, painted: Option<Painted>) {
        let mut began = self.began.lock();
        if began.is_none() {
            *began = Some(arrived);
            self.screen.delay.lock().note_start(*self.asked.lock(), arrived);
            self.screen.resume(Feed::Stream(Some(arrived)), Source::Live);
        }
        self.screen.show(arrived, painted);
    }

    fn skipped(&self, arrived: Moment) {
        self.screen.skipped(arrived);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_video_is_as_large_as_a_reply_and_has_the_displays_shape() {
        let sizes = |width, height| SIZES.map(|share| video_size(Size::new(width, height), share).to_string());
        assert_eq!(sizes(1080, 2400), ["720x1600", "480x1066", "360x800"]);
        assert_eq!(sizes(2400, 1080)[0], "1568x706");
        assert_eq!(sizes(1440, 3120)[0], "736x1594");
        assert_eq!(sizes(540, 1200)[..2], ["540x1200", "360x800"]);
    }
}
