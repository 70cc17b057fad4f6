//! How often a source is polled, and what that lets a reply promise. It never reads the clock.

use std::time::Duration;

use crate::model::{Interval, Moment, ms};

/// Displays show hardly more frames than this gives.
const FASTEST: Duration = ms(20);
/// Polling stays fast for this long after a change, since one change often leads to the next.
const AFTER_CHANGE: Duration = ms(1000);
/// Changes that are at most this far apart are one series. A clock's are a second apart.
const SERIES_PAUSE: Duration = ms(2500);
/// A series that goes on for longer than this with no action is a spinner, a caret or a video, and no reason to hurry.
const LONGEST_SERIES: Duration = ms(10_000);

pub struct PollRate {
    /// The interval at rest.
    period: Duration,
    is_fixed: bool,
    /// From the last mark until its result is no longer expected.
    expected: Option<Interval>,
    /// From the first change of the present series to its last.
    series: Option<Interval>,
    /// How long a picture usually takes.
    cost: Duration,
    /// The time and the fingerprint of the last picture.
    last: Option<(Moment, u128)>,
}

/// What one picture says about the time before it.
#[derive(Debug, PartialEq, Eq)]
pub struct Coverage {
    pub interval: Duration,
    /// The time of the picture before, if that is too long ago to count as an interval.
    pub gap_from: Option<Moment>,
}

impl PollRate {
    pub fn new(period: Duration, is_fixed: bool) -> Self {
        Self { period, is_fixed, expected: None, series: None, cost: Duration::ZERO, last: None }
    }

    pub fn expect(&mut self, during: Option<Interval>) {
        if std::mem::replace(&mut self.expected, during) != during {
            self.series = None;
        }
    }

    fn is_fast(&self, now: Moment) -> bool {
        let is_lively = |series: Interval| now - series.end < AFTER_CHANGE && series.length() < LONGEST_SERIES;
        !self.is_fixed && (self.expected.is_some_and(|during| now < during.end) || self.series.is_some_and(is_lively))
    }

    /// The time from the start of one picture to that of the next. A picture that takes longer is followed at once.
    pub fn interval(&self, now: Moment) -> Duration {
        if self.is_fast(now) { FASTEST.min(self.period) } else { self.period }
    }

    /// Notes a picture that shows the moment `at`, and took `cost` to get.
    pub fn note(&mut self, at: Moment, cost: Duration, fingerprint: u128, follows_failure: bool) -> Coverage {
        let before = self.last.replace((at, fingerprint));
        let longest = (self.interval(at).max(self.cost) * 3).max(self.period * 2);
        // One slow picture is told as a gap, and must not make the whole span count as coarse.
        self.cost = match before {
            None => cost,
            Some(_) if cost < self.cost => (self.cost + cost) / 2,
            Some(_) => (self.cost * 3 + cost.min(longest)) / 4,
        };
        let mut interval = self.interval(at).max(self.cost);
        let Some((last, last_fingerprint)) = before else { return Coverage { interval, gap_from: None } };
        let is_gap = follows_failure || at - last > longest;
        if self.is_fast(at) && !is_gap {
            // The rest before a mark is no part of that mark's span.
            let from = self.expected.map_or(last, |during| during.start.max(last));
            interval = interval.max((at - from).min(self.period * 2));
        }
        if fingerprint != last_fingerprint {
            let going = self.series.filter(|series| at - series.end <= SERIES_PAUSE);
            self.series = Some(Interval::new(going.map_or(at, |series| series.start), at));
        }
        Coverage { interval, gap_from: is_gap.then_some(last) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(millis: u64) -> Moment {
        Moment::default() + ms(millis)
    }

    /// Polls a source whose pictures take 24 ms. Gives the time of each picture, and the interval that was reported with it.
    fn poll(rate: &mut PollRate, from: u64, to: u64, screen: impl Fn(u64) -> u64) -> Vec<(u64, u64)> {
        let (mut now, mut reports) = (from, Vec::new());
        while now < to {
            let coverage = rate.note(at(now), ms(24), screen(now).into(), false);
            assert_eq!(coverage.gap_from, None);
            reports.push((now, coverage.interval.as_millis() as u64));
            now += rate.interval(at(now)).as_millis().max(24) as u64;
        }
        reports
    }

    #[test]
    fn it_hurries_after_a_mark_and_never_reports_less_than_it_left_out() {
        let mut rate = PollRate::new(ms(150), false);
        assert_eq!(poll(&mut rate, 0, 400, |_| 0), [(0, 150), (150, 150), (300, 150)]);
        rate.expect(Some(Interval::new(at(400), at(1000))));
        let reports = poll(&mut rate, 400, 5000, |now| u64::from(now > 3000));
        assert!(reports.windows(2).all(|pair| pair[1].0 - pair[0].0 <= pair[1].1));
        let interval_at = |time: u64| reports.iter().find(|(now, _)| *now >= time).unwrap().1;
        assert_eq!([400, 900, 2000, 3500, 4600].map(interval_at), [24, 24, 150, 24, 150]);
    }

    #[test]
    fn it_rests_beside_a_clock_until_the_next_mark() {
        let mut rate = PollRate::new(ms(150), false);
        let reports = poll(&mut rate, 0, 20_000, |now| now / 1000);
        assert!(reports.iter().filter(|(now, _)| *now > 12_500).all(|(_, interval)| *interval == 150));
        rate.expect(Some(Interval::new(at(20_000), at(23_000))));
        assert_eq!(rate.interval(at(20_000)), FASTEST);
    }

    #[test]
    fn a_fixed_interval_is_obeyed() {
        let mut rate = PollRate::new(ms(150), true);
        rate.expect(Some(Interval::new(at(0), at(3000))));
        assert_eq!(poll(&mut rate, 0, 400, |now| now), [(0, 150), (150, 150), (300, 150)]);
    }

    #[test]
    fn a_late_picture_is_a_longer_interval_or_a_gap() {
        let mut rate = PollRate::new(ms(150), false);
        rate.expect(Some(Interval::new(at(0), at(3000))));
        poll(&mut rate, 0, 1, |_| 0);
        assert_eq!(rate.note(at(200), ms(24), 0, false), Coverage { interval: ms(200), gap_from: None });
        assert_eq!(rate.note(at(900), ms(24), 0, false), Coverage { interval: ms(24), gap_from: Some(at(200)) });
    }
}
