//! How late the stream is. Its frames bear no time, so that is bounded from both sides.

use std::collections::VecDeque;
use std::time::Duration;

use crate::model::{Moment, ms};

/// What a tap takes at the very least to be drawn and encoded.
const QUICKEST: Duration = ms(20);
/// The least that is allowed for encoding, and for its changing from frame to frame.
const ENCODING: Duration = ms(150);
const JITTER: Duration = ms(60);
/// A later frame is taken to be the app's slowness, not the stream's.
const LONGEST: Duration = ms(1000);
const SAMPLES: usize = 5;

#[derive(Default)]
pub struct Delay {
    round_trip: Option<Duration>,
    /// From a cause on a still screen to the next frame. None can be shorter than the stream's delay.
    samples: VecDeque<Duration>,
    cause: Option<Moment>,
    last_frame: Option<Moment>,
}

impl Delay {
    /// A frame is dated this much before its arrival. The result of a tap still cannot fall before the tap's mark.
    pub fn least(&self) -> Duration {
        self.round_trip.unwrap_or_default() / 2 + QUICKEST
    }

    /// A mark waits this long, so that all that was on screen before it has arrived.
    pub fn most(&self) -> Duration {
        let mut sorted: Vec<Duration> = self.samples.iter().copied().collect();
        sorted.sort_unstable();
        // Not the shortest: something else may have changed just then.
        let typical = sorted.get(sorted.len().saturating_sub(1) / 2).copied().unwrap_or_default();
        (typical + JITTER).max(ENCODING + self.round_trip.unwrap_or_default())
    }

    pub fn note_round_trip(&mut self, time: Duration) {
        self.round_trip = Some(self.round_trip.map_or(time, |known| known.min(time)));
    }

    /// The stream's first frame is one such sample, so that there is a bound before any tap.
    pub fn note_start(&mut self, asked: Moment, first_frame: Moment) {
        if self.samples.is_empty() {
            self.samples.push_back((first_frame - asked).min(LONGEST));
        }
    }

    /// A tap that was `sent` has landed by `done`.
    pub fn note_tap(&mut self, sent: Moment, done: Moment, was_still: bool) {
        self.cause = Some(done).filter(|_| was_still);
        if let Some(frame) = self.last_frame.filter(|&frame| frame > sent) {
            self.note_frame(frame);
        }
    }

    pub fn note_frame(&mut self, arrived: Moment) {
        self.last_frame = Some(arrived);
        self.samples.extend(self.cause.take().map(|cause| arrived - cause).filter(|&time| time < LONGEST));
        if self.samples.len() > SAMPLES {
            self.samples.pop_front();
        }
    }

    pub fn is_still(&self, now: Moment) -> bool {
        self.last_frame.is_none_or(|last| now - last > ENCODING)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_allowance_follows_the_taps_but_not_one_stray_frame() {
        let (at, mut delay) = (|millis: u64| Moment::default() + ms(millis), Delay::default());
        delay.note_start(at(0), at(800));
        assert_eq!(delay.most(), ms(860));
        let mut after = |second: u64, late: u64| {
            delay.note_tap(at(second * 1000 - 50), at(second * 1000), true);
            delay.note_frame(at(second * 1000 + late));
            delay.most().as_millis()
        };
        assert_eq!(
            [after(2, 400), after(4, 5), after(6, 2000), after(9, 20), after(11, 20)],
            [460, 460, 460, 150, 150]
        );
    }
}
