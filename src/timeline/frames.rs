//! The frames of one buffer, and which to give up when memory or time runs out.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::time::Duration;

use crate::model::{Frame, FrameId, Interval, Moment, Picture, Size, ms};

/// A frame that stays on screen this long is a held state, not motion.
const HELD: Duration = ms(100);
/// Thinning first leaves a frame this often, so that what stood beside the motion can still be shown.
const THINNED_TO: Duration = ms(200);

/// What a frame is worth under pressure. The least goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum EvictionPriority {
    Motion,
    Sample,
    State,
    Mark,
}

struct Slot {
    id: FrameId,
    at: Moment,
    size: Size,
    /// `None` once the picture is given up. The slot stays, so that its neighbour is not taken for it.
    fingerprint: Option<u128>,
    priority: EvictionPriority,
}

#[derive(Default)]
pub struct Frames {
    slots: VecDeque<Slot>,
    /// Each distinct picture once, with the number of slots that show it.
    pictures: HashMap<u128, (Picture, usize)>,
    memory: usize,
    last_sample: Option<Moment>,
    /// Nothing is known of the time before this.
    horizon: Option<Moment>,
}

impl Frames {
    /// `frame` must not be older than the newest.
    pub fn push(&mut self, frame: Frame, fingerprint: u128) {
        if let Some(last) = self.slots.back_mut().filter(|last| frame.at - last.at >= HELD) {
            last.priority = last.priority.max(EvictionPriority::State);
        }
        let is_sample = self.last_sample.is_none_or(|last| frame.at - last >= THINNED_TO);
        if is_sample {
            self.last_sample = Some(frame.at);
        }
        let stored = self.pictures.entry(fingerprint).or_insert_with(|| {
            self.memory += frame.picture.memory();
            (frame.picture, 0)
        });
        stored.1 += 1;
        let priority = if is_sample { EvictionPriority::Sample } else { EvictionPriority::Motion };
        self.slots.push_back(Slot {
            id: frame.id,
            at: frame.at,
            size: frame.size,
            fingerprint: Some(fingerprint),
            priority,
        });
    }

    /// Keeps the frame that was on screen at `at` longer than motion.
    pub fn keep_state(&mut self, at: Moment) {
        self.raise(at, EvictionPriority::State);
    }

    pub fn keep_mark(&mut self, at: Moment) {
        self.raise(at, EvictionPriority::Mark);
    }

    fn raise(&mut self, at: Moment, priority: EvictionPriority) {
        if let Some(index) = self.slots.partition_point(|slot| slot.at <= at).checked_sub(1) {
            self.slots[index].priority = self.slots[index].priority.max(priority);
        }
    }

    pub fn memory(&self) -> usize {
        self.memory + self.slots.len() * size_of::<Slot>()
    }

    pub fn horizon(&self) -> Option<Moment> {
        self.horizon
    }

    /// Says that the frames before `at` are lost.
    pub fn begin_at(&mut self, at: Moment) {
        self.horizon = Some(at);
    }

    pub fn oldest(&self) -> Option<Moment> {
        self.slots.front().map(|slot| slot.at)
    }

    pub fn current(&self) -> Option<Frame> {
        self.frame(self.slots.back()?)
    }

    pub fn current_fingerprint(&self) -> Option<u128> {
        self.slots.back()?.fingerprint
    }

    pub fn by_id(&self, id: FrameId) -> Option<Frame> {
        self.frame(&self.slots[self.slots.binary_search_by_key(&id, |slot| slot.id).ok()?])
    }

    /// What was on screen at `from` and since.
    pub fn since(&self, from: Moment) -> FrameRange {
        let first = self.slots.partition_point(|slot| slot.at <= from).saturating_sub(1);
        FrameRange { slots: self.slots.range(first..).map(|slot| (slot.at, self.frame(slot))).collect() }
    }

    fn frame(&self, slot: &Slot) -> Option<Frame> {
        let (picture, _) = self.pictures.get(&slot.fingerprint?)?;
        Some(Frame { id: slot.id, at: slot.at, size: slot.size, picture: picture.clone() })
    }

    /// Whether the oldest frame had left the screen by `time`.
    pub fn leaves_by(&self, time: Moment) -> bool {
        self.slots.get(1).is_some_and(|next| next.at <= time)
    }

    /// Drops all that had left the screen by `horizon`.
    pub fn forget_before(&mut self, horizon: Moment) {
        while self.leaves_by(horizon) {
            self.release(0);
            self.slots.pop_front();
            self.horizon = self.oldest();
        }
    }

    /// Gives up pictures until `limit` is met: motion first, then states, then marks, and of each the oldest.
    /// The current frame always stays.
    pub fn thin_to(&mut self, limit: usize) {
        for priority in
            [EvictionPriority::Motion, EvictionPriority::Sample, EvictionPriority::State, EvictionPriority::Mark]
        {
            for index in 0..self.slots.len().saturating_sub(1) {
                if self.memory() <= limit {
                    return;
                }
                if self.slots[index].priority == priority {
                    self.release(index);
                }
            }
        }
    }

    fn release(&mut self, index: usize) {
        let Some(fingerprint) = self.slots[index].fingerprint.take() else { return };
        if let Entry::Occupied(mut stored) = self.pictures.entry(fingerprint) {
            stored.get_mut().1 -= 1;
            if stored.get().1 == 0 {
                self.memory -= stored.remove().0.memory();
            }
        }
    }
}

/// A stretch of frames, copied out of the buffer.
#[derive(Clone, Default)]
pub struct FrameRange {
    slots: Vec<(Moment, Option<Frame>)>,
}

impl FrameRange {
    pub fn forget_after(&mut self, end: Moment) {
        self.slots.retain(|(at, _)| *at <= end);
    }

    fn index_at(&self, at: Moment) -> Option<usize> {
        self.slots.partition_point(|(start, _)| *start <= at).checked_sub(1)
    }

    pub fn at(&self, at: Moment) -> Option<&Frame> {
        self.slots[self.index_at(at)?].1.as_ref()
    }

    pub fn by_id(&self, id: FrameId) -> Option<&Frame> {
        self.slots.iter().filter_map(|(_, frame)| frame.as_ref()).find(|frame| frame.id == id)
    }

    /// The kept frames that were on screen at some time in `during`.
    pub fn within(&self, during: Interval) -> impl DoubleEndedIterator<Item = &Frame> {
        let first = self.index_at(during.start).unwrap_or(0);
        let end = self.slots.partition_point(|(start, _)| *start < during.end || *start <= during.start);
        self.slots[first..end.max(first)].iter().filter_map(|(_, frame)| frame.as_ref())
    }

    /// The times in `during` whose frames have been given up.
    pub fn thinned(&self, during: Interval) -> impl Iterator<Item = Interval> {
        let lost = self.slots.windows(2).filter(|pair| pair[0].1.is_none());
        lost.map(move |pair| Interval::new(pair[0].0, pair[1].0).intersection(during))
            .filter(|time| time.start < time.end)
    }

    /// The same for several spans, each frame once.
    pub fn within_any(&self, spans: impl Iterator<Item = Interval>) -> BTreeMap<FrameId, &Frame> {
        spans.flat_map(|span| self.within(span)).map(|frame| (frame.id, frame)).collect()
    }

    /// The kept frame nearest to the middle of `during`.
    pub fn best_of(&self, during: Interval) -> Option<&Frame> {
        let middle = during.middle();
        self.at(middle).or_else(|| self.within(during).min_by_key(|frame| frame.at.distance(middle)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(millis: u64) -> Moment {
        Moment::default() + ms(millis)
    }

    fn push(frames: &mut Frames, millis: u64, content: u64) {
        let picture = Picture::encoded(content.to_le_bytes().repeat(1250));
        let fingerprint = picture.fingerprint();
        frames.push(Frame { id: FrameId(millis), at: at(millis), size: Size::new(1, 1), picture }, fingerprint);
    }

    #[test]
    fn identical_frames_are_stored_once() {
        let mut frames = Frames::default();
        (0..100).for_each(|n| push(&mut frames, n * 500, n % 2));
        assert_eq!(frames.memory, 20_000);
        frames.forget_before(at(99 * 500));
        assert_eq!(frames.memory, 10_000);
    }

    #[test]
    fn motion_goes_before_states_and_marks() {
        let mut frames = Frames::default();
        (0..100).chain(150..250).for_each(|n| push(&mut frames, n * 16, n));
        frames.keep_mark(at(20));
        frames.keep_state(at(50));
        frames.thin_to(55_000);
        let kept: Vec<u64> =
            frames.since(at(0)).within(Interval::new(at(0), at(9999))).map(|frame| frame.id.0).collect();
        assert_eq!(kept, [16, 48, 99 * 16, 249 * 16]);
        assert!(frames.since(at(0)).at(at(40)).is_none(), "a thinned frame's neighbour must not stand in for it");
    }

    #[test]
    fn a_still_screen_outlives_the_retention() {
        let mut frames = Frames::default();
        push(&mut frames, 0, 1);
        push(&mut frames, 500_000, 2);
        frames.forget_before(at(380_000));
        assert!(frames.by_id(FrameId(0)).is_some());
        assert_eq!(frames.horizon(), None);
    }

    #[test]
    fn eviction_always_keeps_the_current_frame_and_counts_truly() {
        let mut random = fastrand::Rng::with_seed(7);
        let (mut frames, mut now) = (Frames::default(), 0);
        for _ in 0..3000 {
            now += random.u64(1..300);
            push(&mut frames, now, random.u64(0..40));
            match random.u8(0..8) {
                0 => frames.forget_before(at(random.u64(0..=now + 100))),
                1 => frames.thin_to(random.usize(0..200_000)),
                2 => frames.keep_mark(at(random.u64(0..=now))),
                _ => {}
            }
            assert_eq!(frames.current().unwrap().id, FrameId(now));
            assert_eq!(frames.memory, frames.pictures.len() * 10_000);
            let shown = frames.slots.iter().filter(|slot| slot.fingerprint.is_some()).count();
            assert_eq!(frames.pictures.values().map(|(_, users)| users).sum::<usize>(), shown);
        }
    }
}
