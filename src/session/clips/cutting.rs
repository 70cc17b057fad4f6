//! Cuts a clip from a span: where it begins and ends, and which states are held.

use std::time::Duration;

use crate::analysis::Kind;
use crate::model::{Frame, Interval, Moment, ms};
use crate::render::clip::Clip;
use crate::timeline::{Mark, Snapshot};
use crate::verify::{Role, Verification};

/// The screen is shown for this long before the action, and after it has come to rest.
const LEAD: Duration = ms(600);
const TAIL: Duration = ms(1500);
/// A state that is briefer than this is held.
const TOO_BRIEF: Duration = ms(400);
const MAX_HELD: usize = 12;
const LONGEST_OF_A_CHECK: Duration = ms(15_000);
/// Times with missing frames that are this close are told as one.
const JOINED_WITHIN: Duration = ms(500);

/// From just before the action until the screen is at rest. The time that an agent took to think shows nothing.
pub(super) fn telling_part(snapshot: &Snapshot, answer: &Verification, marks: &[Mark]) -> Interval {
    let acted = marks.iter().map(|mark| mark.done).filter(|&done| done <= answer.now).max();
    let last = answer.last_change.max(acted).unwrap_or(answer.mark.at).max(answer.mark.at);
    // What loops is shown for longer. A live screen that is at rest stays so.
    let end = if answer.settled && answer.loops.is_empty() { last + TAIL } else { answer.now.min(last + TAIL * 3) };
    // A target that was still starting would look like a flash.
    let start = (answer.mark.at - LEAD).max(snapshot.state.ready.min(answer.mark.at));
    Interval::new(start, if answer.is_replay { end.min(answer.now) } else { end })
}

pub(super) fn cut(snapshot: &Snapshot, answer: &Verification, marks: &[Mark], during: Interval) -> Clip {
    let frames = &snapshot.frames;
    let is_brief =
        |role: Role, length: Duration| matches!(role, Role::Passing(Kind::Held | Kind::Emptied)) && length < TOO_BRIEF;
    let brief = answer.entries.iter().filter(|entry| is_brief(entry.role, entry.during.length()));
    let held = brief.filter_map(|entry| Some((frames.by_id(entry.frame?)?.clone(), entry.during.length())));
    let mut held: Vec<(Frame, Duration)> = held.filter(|(frame, _)| during.contains(frame.at)).take(MAX_HELD).collect();
    held.sort_by_key(|(frame, _)| frame.at);
    held.dedup_by_key(|(frame, _)| frame.id);

    let missed = snapshot.gaps.iter().map(|gap| gap.during.intersection(during)).filter(|gap| gap.start < gap.end);
    let mut thinned: Vec<Interval> = frames.thinned(during).chain(missed).collect();
    thinned.sort_by_key(|time| time.start);
    thinned.dedup_by(|later, earlier| {
        earlier.meets(*later, JOINED_WITHIN).then(|| *earlier = earlier.hull(*later)).is_some()
    });
    let actions = marks.iter().filter(|mark| mark.at >= answer.mark.at && mark.at < during.end);
    Clip {
        during,
        frames: frames.within(during).cloned().collect(),
        region: None,
        actions: actions.map(|mark| (mark.at, mark.label.clone())).collect(),
        clicks: snapshot.clicks.clone(),
        held,
        thinned,
    }
}

/// `None` if nothing moved.
pub fn of_check(snapshot: &Snapshot, answer: &Verification, marks: &[Mark]) -> Option<Clip> {
    let during = telling_part(snapshot, answer, marks);
    let end: Moment = during.end.min(during.start + LONGEST_OF_A_CHECK);
    answer.last_change.map(|_| cut(snapshot, answer, marks, Interval::new(during.start, end)))
}
