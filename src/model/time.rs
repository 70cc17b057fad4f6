//! One monotonic clock for frames, marks and events.

use std::ops::{Add, Sub};
use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);

/// With this cap, sums and differences of moments cannot overflow.
const MAX_MICROS: i64 = 1 << 56;

pub(crate) const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// `500ms`, `2s`, `1.5m`, or a bare number of milliseconds.
pub(crate) fn parse_duration(text: &str) -> Option<Duration> {
    let text = text.trim().to_lowercase();
    let number = text.trim_end_matches(char::is_alphabetic);
    let seconds = match &text[number.len()..] {
        "" | "ms" => 0.001,
        "s" | "sec" => 1.0,
        "m" | "min" => 60.0,
        "h" => 3600.0,
        "d" => 86_400.0,
        _ => return None,
    };
    let millis = (number.trim().parse::<f64>().ok()? * seconds * 1000.0).round();
    (0.0..=1e12).contains(&millis).then(|| ms(millis as u64))
}

/// A point on the server's monotonic clock, which all buffers share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "Micros", into = "Micros")]
pub struct Moment {
    micros: i64,
}

/// A moment in a recording's file.
#[derive(Serialize, Deserialize)]
struct Micros(i64);

impl From<Micros> for Moment {
    fn from(Micros(micros): Micros) -> Self {
        Self { micros: micros.clamp(-MAX_MICROS, MAX_MICROS) }
    }
}

impl From<Moment> for Micros {
    fn from(moment: Moment) -> Self {
        Self(moment.micros)
    }
}

impl Moment {
    /// The present.
    pub fn now() -> Self {
        Self::default() + ORIGIN.elapsed()
    }

    /// Maps a recent reading of this machine's wall clock. The result is never in the future.
    pub(crate) fn from_wall(time: SystemTime) -> Self {
        Self::now() - time.elapsed().unwrap_or_default()
    }

    pub(crate) fn to_wall(self) -> SystemTime {
        SystemTime::now() - (Self::now() - self)
    }

    /// Signed, unlike subtraction.
    pub(crate) fn millis_after(self, other: Self) -> i64 {
        (self.micros - other.micros + 500).div_euclid(1000)
    }

    pub(crate) fn distance(self, other: Self) -> Duration {
        Duration::from_micros(self.micros.abs_diff(other.micros))
    }
}

fn micros(duration: Duration) -> i64 {
    duration.as_micros().min(MAX_MICROS as u128) as i64
}

impl Add<Duration> for Moment {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self { micros: self.micros + micros(duration) }
    }
}

impl Sub<Duration> for Moment {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self { micros: self.micros - micros(duration) }
    }
}

/// Zero if `earlier` is in fact later.
impl Sub for Moment {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        self.max(earlier).distance(earlier)
    }
}

/// From `start` up to, but not including, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Interval {
    /// Its first moment.
    pub start: Moment,
    /// The first moment after it.
    pub end: Moment,
}

impl Interval {
    /// It is empty if `end` is not after `start`.
    pub fn new(start: Moment, end: Moment) -> Self {
        Self { start, end: end.max(start) }
    }

    pub(crate) fn length(self) -> Duration {
        self.end - self.start
    }

    pub(crate) fn middle(self) -> Moment {
        self.start + self.length() / 2
    }

    pub(crate) fn contains(self, at: Moment) -> bool {
        self.start <= at && at < self.end
    }

    pub(crate) fn shared(self, other: Self) -> Duration {
        self.end.min(other.end) - self.start.max(other.start)
    }

    /// Whether the two overlap, or less than `slack` lies between them.
    pub(crate) fn meets(self, other: Self, slack: Duration) -> bool {
        self.start < other.end + slack && other.start < self.end + slack
    }

    pub(crate) fn intersection(self, other: Self) -> Self {
        Self::new(self.start.max(other.start), self.end.min(other.end))
    }

    /// Whether the two begin and end together, to within `slack` and a third of their length.
    pub(crate) fn keeps_time_with(self, other: Self, slack: Duration) -> bool {
        let slack = slack.min(self.length().min(other.length()) / 3 + ms(20));
        self.start.distance(other.start) <= slack && self.end.distance(other.end) <= slack
    }

    pub(crate) fn hull(self, other: Self) -> Self {
        Self::new(self.start.min(other.start), self.end.max(other.end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_duration_is_read_back_and_no_text_overflows_the_clock() {
        let mut random = fastrand::Rng::with_seed(3);
        for millis in std::iter::repeat_with(|| random.u64(..10_000_000)).take(3000) {
            for text in [
                format!("{millis}"),
                format!(" {millis} MS"),
                format!("{}s", millis as f64 / 1e3),
                format!("{}m", millis as f64 / 6e4),
            ] {
                assert_eq!(parse_duration(&text), Some(ms(millis)), "{text}");
            }
        }
        for text in
            crate::model::text::jumbles(&["9", "e", ".", "-", "s", "m", "d", "é", "İ", " ", "inf", "nan"]).take(20_000)
        {
            assert!(
                parse_duration(&text).is_none_or(|length| Moment::default() + length - Moment::default() == length),
                "{text}"
            );
        }
    }
}
