//! A browser's wall clock, which may be another machine's, mapped to ours.

use std::time::{Duration, SystemTime};

use parking_lot::Mutex;

use crate::model::Moment;

/// Until it is told otherwise, it takes the browser's clock for this machine's.
#[derive(Default)]
pub struct Clock(Mutex<Option<Reading>>);

/// In milliseconds.
#[derive(Clone, Copy)]
struct Reading {
    ahead: f64,
    /// Half the round trip: the truth is within this of `ahead`.
    doubt: f64,
}

fn millis_of(at: Moment) -> f64 {
    at.to_wall().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs_f64() * 1000.0
}

impl Clock {
    /// The browser read `theirs`, in milliseconds since 1970, between `asked` and `answered`.
    pub fn compare(&self, asked: Moment, theirs: f64, answered: Moment) {
        // Browsers round their clocks.
        let doubt = (answered - asked).as_secs_f64() * 500.0 + 2.0;
        let new = Reading { ahead: theirs - millis_of(asked + (answered - asked) / 2), doubt };
        let mut known = self.0.lock();
        let is_refuted = |old: Reading| (old.ahead - new.ahead).abs() > old.doubt + new.doubt;
        if theirs.is_finite() && known.is_none_or(|old| new.doubt < old.doubt || is_refuted(old)) {
            *known = Some(new);
        }
    }

    /// A time that the browser gives, in milliseconds since 1970. The result is never in the future.
    pub fn moment(&self, theirs: f64) -> Moment {
        // Rather late than early. What came before a mark has arrived by then, but a result must not fall before it.
        let ahead = self.0.lock().map_or(0.0, |known| known.ahead - known.doubt);
        let since = Duration::try_from_secs_f64((theirs - ahead) / 1000.0).ok();
        since.and_then(|since| SystemTime::UNIX_EPOCH.checked_add(since)).map_or_else(Moment::now, Moment::from_wall)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::ms;

    #[test]
    fn the_quickest_comparison_counts_until_the_clock_is_set() {
        let (clock, start) = (Clock::default(), Moment::now() - ms(60_000));
        let read = |after: u64, ahead: f64| millis_of(start + ms(after)) + ahead;
        let error = |ahead: f64| clock.moment(read(5000, ahead)).distance(start + ms(5000));
        for ahead in [3_600_000.0, -90_000.0] {
            clock.compare(start, read(1900, ahead), start + ms(2000));
            clock.compare(start, read(10, ahead), start + ms(20));
            clock.compare(start, read(100, ahead), start + ms(3000));
            assert!(error(ahead) < ms(200), "{:?}", error(ahead));
        }
    }
}
