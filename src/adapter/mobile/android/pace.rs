//! Which pictures become frames when they come faster than they are painted. All are decoded, as they must be.

use std::collections::VecDeque;
use std::time::Duration;

use crate::model::{Moment, ms};

/// With more pictures than this within `WINDOW`, the display runs well above 60 Hz.
const FAST: usize = 20;
const WINDOW: Duration = ms(250);
/// Further behind than this, such a display's pictures are thinned.
const LATE: Duration = ms(40);
/// Further behind than this, any are skipped, but for one in each `WHILE_BEHIND`.
const BEHIND: Duration = ms(500);
const WHILE_BEHIND: Duration = ms(33);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Paint,
    /// Its neighbours are painted, so whatever lasts two pictures is seen. That is no gap.
    Thin,
    /// That is a gap.
    Skip,
}

#[derive(Default)]
pub struct Pace {
    arrivals: VecDeque<Moment>,
    painted: Moment,
    was_painted: bool,
}

impl Pace {
    /// `is_fleeting` says that the next picture followed at once.
    pub fn step(&mut self, arrived: Moment, lag: Duration, is_fleeting: bool) -> Step {
        self.arrivals.retain(|&earlier| arrived - earlier < WINDOW);
        self.arrivals.push_back(arrived);
        let step = match is_fleeting {
            true if lag > LATE && self.was_painted && self.arrivals.len() > FAST => Step::Thin,
            true if lag > BEHIND && arrived - self.painted < WHILE_BEHIND => Step::Skip,
            _ => Step::Paint,
        };
        self.was_painted = step == Step::Paint;
        self.painted = if self.was_painted { arrived } else { self.painted };
        step
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_fast_display_is_thinned_and_never_by_two_pictures_in_a_row() {
        // The rate, the lag, whether the next picture follows at once, and how many of 60 get each step.
        let cases = [
            (120, 10, true, [60, 0, 0]),
            (120, 300, true, [30, 30, 0]),
            (120, 900, true, [15, 15, 30]),
            (120, 900, false, [60, 0, 0]),
            (60, 300, true, [60, 0, 0]),
            (60, 900, true, [30, 0, 30]),
        ];
        for (rate, lag, is_fleeting, expected) in cases {
            let (mut pace, at) = (Pace::default(), |index: u64| Moment::default() + ms(1000 + index * 1000 / rate));
            let steps: Vec<Step> = (0..120).map(|index| pace.step(at(index), ms(lag), is_fleeting)).skip(60).collect();
            let count = |wanted: Step| steps.iter().filter(|&&step| step == wanted).count();
            assert_eq!([Step::Paint, Step::Thin, Step::Skip].map(count), expected, "{rate} {lag}");
        }
    }
}
