//! Cuts a video into scenes as its frames come. It has no marks, so a scene begins where someone is likely to have acted:
//! at a change after a rest, unless something is on screen that is about to go again.

use super::control::has_same_shapes;
use super::params::{
    GOES_WITHIN, LARGEST_CONTROL, LEAD_IN, LONGEST_SCENE, PASSING_TILES, REST_BEFORE_ACTION, SHORTEST_SCENE, SMALL,
};
use crate::model::{Moment, Rect, ms};
use crate::timeline::tiles::{FrameFingerprint, TileFingerprint};

/// A change after a rest.
struct Onset {
    at: Moment,
    /// The screen that was at rest.
    before: FrameFingerprint,
    /// What changed first, if that could be a control which was pressed.
    control: Option<Rect>,
}

pub struct Cut {
    pub at: Moment,
    /// When and where a control seems to have been pressed.
    pub pressed: Option<(Moment, Rect)>,
}

#[derive(Default)]
pub struct Scenes {
    began: Moment,
    screen: Option<FrameFingerprint>,
    /// When more than a spinner or a clock last changed.
    stirred: Moment,
    /// Those of the present scene. The first `judged` begin no other.
    onsets: Vec<Onset>,
    judged: usize,
}

impl Scenes {
    pub fn push(&mut self, at: Moment, frame: &FrameFingerprint) {
        let Some(before) = self.screen.replace(frame.clone()) else {
            // A toast may come before any rest, and is then told from the first screen.
            return self.onsets.push(Onset { at, before: frame.clone(), control: None });
        };
        let changed =
            before.tiles().iter().zip(frame.tiles()).filter(|(old, new)| old != new && old.differs(new)).count();
        let last = self.onsets.last().map_or(self.began, |onset| onset.at);
        // A screen that never rests is cut all the same.
        if changed > SMALL && at - self.stirred >= REST_BEFORE_ACTION || at - last >= LONGEST_SCENE {
            let is_control = |place: &Rect| place.area() * LARGEST_CONTROL * 4 < frame.size().area();
            let control =
                (before.size() == frame.size()).then(|| before.difference(frame)).flatten().filter(is_control);
            self.onsets.push(Onset { at, before, control });
        }
        if changed > SMALL {
            self.stirred = at;
        }
    }

    /// The start of the next scene, once what followed it is known. At the file's end all is.
    pub fn next_cut(&mut self, now: Moment, is_end: bool) -> Option<Cut> {
        while let Some(onset) = self.onsets.get(self.judged).filter(|onset| is_end || now - onset.at >= GOES_WITHIN) {
            let length = onset.at - self.began;
            if length >= LONGEST_SCENE || length >= SHORTEST_SCENE && !self.has_passing_thing(self.judged) {
                // A scene begins on a whole tenth of a second, so that its time can be typed.
                let at =
                    Moment::default() + ms((onset.at - LEAD_IN - Moment::default()).as_millis() as u64 / 100 * 100);
                let pressed = onset.control.map(|place| (onset.at, place));
                self.begin_at(at);
                return Some(Cut { at, pressed });
            }
            self.judged += 1;
        }
        None
    }

    pub fn begin_at(&mut self, at: Moment) {
        self.onsets.retain(|onset| onset.at > at);
        (self.began, self.judged) = (at, 0);
    }

    /// Whether something had come in this scene by that onset, and its place is as before soon after.
    fn has_passing_thing(&self, index: usize) -> bool {
        let (earlier, [onset, later @ ..]) = self.onsets.split_at(index) else { return false };
        let later: Vec<&FrameFingerprint> = later.iter().map(|next| &next.before).chain(&self.screen).collect();
        let has_passed = |&(tile, look): &(usize, &TileFingerprint)| {
            // A control's hover look has the same shapes.
            let is_other = |old: &&TileFingerprint| old.differs(look) && !has_same_shapes(old, look);
            let mut others = earlier.iter().filter_map(|rest| rest.before.tiles().get(tile)).filter(is_other);
            !look.is_flat()
                && others.any(|old| later.iter().filter_map(|rest| rest.tiles().get(tile)).any(|new| !new.differs(old)))
        };
        onset.before.tiles().iter().enumerate().filter(has_passed).count() >= PASSING_TILES
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Size;
    use crate::timeline::tiles::Grid;

    /// Each screen is its time, which page it has, and whether a toast is on it.
    fn cuts(screens: &[(u64, usize, bool)]) -> Vec<i64> {
        let (mut scenes, grid, mut cuts) = (Scenes::default(), Grid::new(Size::new(640, 480)), Vec::new());
        let ink =
            |cell: usize| TileFingerprint::new(std::array::from_fn(|at| if at == cell { 0 } else { 250 }), [128; 8]);
        for (index, &(at, page, has_toast)) in screens.iter().enumerate() {
            let look = |tile: usize| {
                ink(if tile < 400 {
                    page
                } else if has_toast && tile < 430 {
                    5
                } else {
                    99
                })
            };
            let at = Moment::default() + ms(at);
            cuts.extend(std::iter::from_fn(|| scenes.next_cut(at, false)));
            scenes.push(at, &FrameFingerprint::of_tiles(grid, (0..grid.len()).map(look).collect()));
            cuts.extend(std::iter::from_fn(|| scenes.next_cut(at, index + 1 == screens.len())));
        }
        cuts.iter().map(|cut| cut.at.millis_after(Moment::default())).collect()
    }

    #[test]
    fn a_change_after_a_rest_begins_a_scene_unless_it_follows_the_last_closely() {
        assert_eq!(cuts(&[(0, 1, false), (4000, 2, false), (5500, 3, false), (12_000, 4, false)]), [3800, 11_800]);
    }

    #[test]
    fn no_scene_begins_while_a_toast_is_up() {
        assert_eq!(cuts(&[(0, 1, false), (4000, 1, true), (9000, 1, false), (20_000, 1, true)]), [3800, 19_800]);
        assert_eq!(cuts(&[(0, 1, false), (500, 1, true), (3000, 1, false)]), [0; 0]);
    }
}
