//! Which frame a clip shows when, and with what over it.

use std::time::Duration;

use super::span::Clip;
use crate::model::{Frame, Moment, Point, ms};

/// How long a brief state is held.
const HOLD: Duration = ms(1000);
/// A click's ring grows in these steps.
const RING_STEP: Duration = ms(100);
pub const RING_STEPS: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Note {
    /// With how long the state really lasted.
    Held(Duration),
    Thinned,
}

pub struct Shot<'a> {
    pub frame: &'a Frame,
    pub length: Duration,
    pub action: &'a str,
    pub note: Option<Note>,
    /// A click, and the step of its ring.
    pub ring: Option<(Point, u32)>,
}

/// Shots are at least `step` apart. Their lengths add up to the span's, and a second for each hold.
pub fn of(clip: &Clip, step: Duration) -> Vec<Shot<'_>> {
    let Some(first) = clip.frames.first() else { return Vec::new() };
    let (start, end) = (clip.during.start.max(first.at), clip.during.end.max(first.at + step));
    let rings = clip.clicks.iter().flat_map(|&(at, _)| (0..=RING_STEPS).map(move |count| at + RING_STEP * count));
    let mut changes: Vec<Moment> = (clip.frames.iter().map(|frame| frame.at))
        .chain(clip.actions.iter().map(|(at, _)| *at))
        .chain(clip.thinned.iter().flat_map(|during| [during.start, during.end]))
        .chain(rings)
        .collect();
    changes.sort_unstable();
    let mut ticks = vec![start];
    for change in changes.into_iter().filter(|&change| change < end) {
        let last = ticks[ticks.len() - 1];
        ticks.extend((change > last).then(|| change.max(last + step)));
    }
    // The screen at the end is shown too, even if it came less than a step before.
    ticks.push(end.max(ticks[ticks.len() - 1] + step));

    let (mut shots, mut held) = (Vec::new(), clip.held.iter().peekable());
    let shot_at = |at: Moment, length: Duration| Shot {
        frame: &clip.frames[clip.frames.partition_point(|frame| frame.at <= at).saturating_sub(1)],
        length,
        action: clip.actions.iter().rfind(|(began, _)| *began <= at).map_or("", |(_, label)| label),
        note: clip.thinned.iter().any(|during| during.contains(at)).then_some(Note::Thinned),
        ring: clip.clicks.iter().rfind(|(clicked, _)| *clicked <= at).and_then(|&(clicked, point)| {
            Some((point, (at - clicked).div_duration_f32(RING_STEP) as u32)).filter(|&(_, step)| step < RING_STEPS)
        }),
    };
    for pair in ticks.windows(2) {
        while let Some((frame, length)) = held.next_if(|(frame, _)| frame.at <= pair[0]) {
            shots.push(Shot { frame, note: Some(Note::Held(*length)), ring: None, ..shot_at(frame.at, HOLD) });
        }
        shots.push(shot_at(pair[0], pair[1] - pair[0]));
    }
    shots
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{FrameId, Interval, Picture, Size};

    fn at(millis: u64) -> Moment {
        Moment::default() + ms(millis)
    }

    fn clip(times: impl IntoIterator<Item = u64>, end: u64) -> Clip {
        let frame =
            |time| Frame { id: FrameId(time), at: at(time), size: Size::new(1, 1), picture: Picture::encoded(vec![]) };
        let (during, frames) = (Interval::new(at(0), at(end)), times.into_iter().map(frame).collect());
        Clip { during, frames, region: None, actions: vec![], clicks: vec![], held: vec![], thinned: vec![] }
    }

    #[test]
    fn a_flash_between_two_steps_is_held_and_the_rest_keeps_its_time() {
        let mut clip = clip([0, 1000, 1010, 1026], 3000);
        clip.held.push((clip.frames[2].clone(), ms(16)));
        let shots: Vec<_> = of(&clip, ms(60)).iter().map(|shot| (shot.frame.id.0, shot.length, shot.note)).collect();
        let held = (1010, HOLD, Some(Note::Held(ms(16))));
        assert_eq!(shots, [(0, ms(1000), None), (1000, ms(60), None), held, (1026, ms(1940), None)]);
    }

    #[test]
    fn any_span_keeps_its_length_and_ends_on_its_last_frame() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..500 {
            let times =
                (0..random.usize(..60)).scan(0, |time, _| Some(std::mem::replace(time, *time + random.u64(1..90))));
            let times: Vec<u64> = times.chain([6000]).collect();
            let mut clip = clip(times.clone(), 6000 + random.u64(1..100));
            clip.clicks.push((at(random.u64(..6000)), Point::default()));
            let shots = of(&clip, ms(33));
            let length: Duration = shots.iter().map(|shot| shot.length).sum();
            assert!(length.abs_diff(clip.during.length() - ms(times[0])) <= ms(66), "{times:?}");
            assert!(shots.iter().all(|shot| shot.length >= ms(33)) && shots[shots.len() - 1].frame.id.0 == 6000);
        }
    }
}
