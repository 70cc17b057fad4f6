//! The tuned numbers of the method. `tools/corpus score` shows what a change to one does.

use std::time::Duration;

use super::clue::Clue;
use crate::model::ms;

// The score.

/// A candidate with no clue at all.
pub const PRIOR: f32 = -6.0;

/// The points of a clue that plainly holds, or for each doubling of what it counts.
pub const fn weight(clue: Clue) -> f32 {
    match clue {
        Clue::Words => 3.0,
        Clue::NewWords => 13.0,
        Clue::Rewritten => 5.0,
        Clue::InControl => 9.0,
        Clue::Stacked => 7.0,
        Clue::Spins => 4.0,
        Clue::Role => 5.0,
        Clue::OwnInk => 2.0,
        Clue::OwnLines => 0.5,
        Clue::OwnColor => 1.0,
        Clue::Length => 1.0,
        Clue::Returns => 2.5,
        Clue::Absence => 7.5,
        Clue::Series => 2.0,
        Clue::Stutter => -14.0,
        Clue::Gradual => -4.0,
        Clue::BuildUp => -8.0,
        Clue::Loading => -6.5,
        Clue::Step => -8.0,
        Clue::Figure => -2.0,
        Clue::Background => -12.0,
        Clue::ControlLook => -6.0,
        Clue::OwnInput => -20.0,
        Clue::Caret => -20.0,
        Clue::Pointer => -20.0,
        Clue::Scrolled => -16.0,
    }
}

/// A candidate of this length gains nothing by it, and loses nothing.
pub const READABLE: Duration = ms(250);
pub const MAX_LENGTH_DOUBLINGS: f32 = 2.0;
pub const MAX_INK_DOUBLINGS: f32 = 5.0;
pub const MAX_COLOR_DOUBLINGS: f32 = 9.0;
/// Half the points for scrolling are taken when this many tiles have moved for each that is new.
pub const MOVED_PER_OWN: usize = 12;
/// Half the points for a screen that builds up are taken when this many tiles have stayed for each that passed.
pub const LASTING_PER_OWN: usize = 6;
/// A page draws its parts within this time of each other.
pub const BUILDS_UP_IN: Duration = ms(400);
pub const STANDS_IN_FOR: Duration = ms(150);
/// A new page puts its parts in place within this time.
pub const LOADS_IN: Duration = ms(2500);
/// The last keystroke is on screen within this time.
pub const TYPING_DRAWN: Duration = ms(150);
/// An empty place of this part of the screen is missed even if something else comes there.
pub const LARGE_ABSENCE: u64 = 10;

/// Shares of a piece's tiles.
pub const MOST: f32 = 0.5;
pub const NEARLY_ALL: f32 = 0.85;
pub const ALL: f32 = 0.95;

// Ink.

/// Levels between neighbouring pixels that make an edge. JPEG's ringing stays below it.
pub const EDGE: i16 = 20;
/// An edge is still found at this fraction of its contrast, but not below `FAINTEST_EDGE`.
pub const MAX_DIMMING: i16 = 5;
pub const FAINTEST_EDGE: i16 = 5;
/// A shape has this many edge pixels each way in a tile.
pub const LEAST_EDGES: usize = 3;
/// A tile is new if this much of its ink is. One digit of two is about a fifth.
pub const OWN_PERCENT: usize = 10;
/// Levels by which a tile's colour must lie outside those that it has in other frames.
pub const OWN_COLOR: u8 = 8;
/// Pixels are compared for this many candidates of a span at most.
pub const MAX_COMPARED: usize = 48;
/// Thin or faint ink can be too fine for the tiles, so a candidate that lacks only this much is compared too.
pub const PIXELS_MAY_ADD: f32 = 5.0;
/// Tiles that are looked for in another frame, and the offsets that each may propose.
pub const PROBES: usize = 6;
pub const MATCHES_PER_PROBE: usize = 3;
/// Mean levels by which a moved patch may differ: it falls on the codec's blocks in another way.
pub const PATCH_MISFIT: u32 = 8;
/// Each offset is tried on this many tiles, and only the best on all.
pub const SHIFT_SAMPLE: usize = 24;
pub const MAX_SHIFTS: usize = 3;
/// A scrollbar moves centred content by half its width, and what is at the right by all of it.
pub const SCROLLBAR_SHIFTS: [i32; 6] = [-15, -8, -7, 7, 8, 15];

// Things and their parts.

/// The parts of one thing come and go within this time of each other.
pub const TOGETHER: Duration = ms(300);
/// Its lines lie within this many pixels of each other.
pub const BESIDE: i32 = 48;
/// It moves by at most this much to make room for another.
pub const FAR_APART: i32 = 96;
/// A thing may be on its way from one place to the next for this long.
pub const SAME_THING_WITHIN: Duration = ms(1000);
/// A candidate is compared with this many states.
pub const MAX_NEIGHBOURS: usize = 3;
/// A state is compared with this many before it, to say that it is the same again.
pub const REPEATS_AMONG: usize = 32;
/// A piece that lasts this many times as long as a fleeting run is weighed before the movements.
pub const SOLID_FRAMES: u32 = 3;
/// With this many tiles of shapes in a row, a piece within another is a message of its own.
pub const OWN_MESSAGE: usize = 4;
/// An icon is at most this many tiles wide and high.
pub const ICON_TILES: i32 = 6;
/// A candidate of this part of the screen may be a scroll.
pub const LARGE: u64 = 8;
/// So may a movement of this part of its height.
pub const TALL: i32 = 3;
/// An object of more than this part of the screen may include its backdrop.
pub const LARGEST_OBJECT: u64 = 4;
/// A digit or two have at most this many tiles of shapes.
pub const DIGITS: f32 = 3.0;
/// A bar that takes this long to fill is more than a transition.
pub const FILLS_IN: Duration = ms(700);
/// An icon that has moved for this long is a spinner, even if it faded in and out.
pub const SPINS_FOR: Duration = ms(1200);
/// A bar along the top edge grows to at least this many tiles.
pub const BAR_TILES: usize = 8;
/// A thing is the same after a disturbance of at most this length, such as the next toast sliding over it.
pub const DISTURBED_FOR: Duration = ms(700);
/// A dialog has at least this many tiles.
pub const SMALLEST_DIALOG: usize = 40;
/// A dialog that the action closes has gone within this time.
pub const UNCOVERED_WITHIN: Duration = ms(700);

// Text.

/// About how long after a change in the text the frame that shows it is captured.
pub const PAINT_DELAY: Duration = ms(12);
/// A page may tell this late that a line has come to rest.
pub const MOVE_TOLD_WITHIN: Duration = ms(300);
/// A line that comes this soon after another has gone takes its place.
pub const REDRAWN_WITHIN: Duration = ms(50);
/// This many values in one place are a series.
pub const SERIES: usize = 4;
/// A line that took this many values by itself before the mark is a clock or a counter.
pub const UNPROMPTED_VALUES: usize = 1;

// Pieces and movements.

/// Tiles this far apart still belong together: the gap between two words, or one step of a slide.
pub const REACH: usize = 2;
/// A tile that moved for longer than this before it came to rest was not on its way in all that time.
pub const LONGEST_WAY_IN: Duration = ms(500);
/// The parts of even the briefest thing may come this far apart.
pub const LEAST_SLACK: Duration = ms(10);
/// A tile that changes this often in one burst is busy: only a run well above its usual length counts there.
pub const BUSY_CHANGES: u32 = 6;
/// Motion that freezes for less than this has dropped frames, not stopped.
pub const STALL: Duration = ms(600);
/// With fewer detailed tiles than this, a piece amid motion could be a digit of a counter or a part of a spinner.
pub const SMALL: usize = 5;
/// Motion that leaves something else behind must last this long to be more than a transition.
pub const LASTS: Duration = ms(250);
/// Even a gradual change holds something else, if some tiles churn for this long.
pub const DWELLS: Duration = ms(800);
/// Levels by which a tile must differ for nobody to overlook it.
pub const PLAIN_TO_SEE: u8 = 32;

/// Levels that no hover and no ripple reaches.
pub const UNLIKE: u8 = 72;

// Jumps and stalls.

/// A jump moves at least this many tiles of shapes.
pub const JUMPED_TILES: usize = 6;
/// Pixels are compared at this many sudden changes of a span, the largest first.
pub const MAX_JUMPS: usize = 4;
pub const FROZEN_FOR: Duration = ms(500);
/// An animation is running if it has had this many frames in such a time.
pub const STEADY_FRAMES: usize = 8;

// Controls.

/// A control reacts to input within this time. What starts later is a result.
pub const REACTS_WITHIN: Duration = ms(250);
/// A ripple is faint, but takes this long to reach the far corners.
pub const RIPPLES_FOR: Duration = ms(700);
/// A strong colour that stays this long and then goes is no pressed look.
pub const SIGNALS_FOR: Duration = ms(200);
/// A caret that fades takes at most this long to come or go.
pub const BLINKS_IN: Duration = ms(400);
/// Levels that a shadow or a glow may add outside the ring.
pub const GLOW: u8 = 28;
/// Levels by which a ripple may stray from a plain recolouring.
pub const RIPPLE: f32 = 36.0;

/// A control of more than this part of the screen is a card or a row, and the tiles can tell what is in it.
pub const LARGEST_CONTROL: u64 = 16;
/// Pixels along a control's border that its ring and its corners may take.
pub const RIM: i32 = 3;
/// How long after its first change a pressed control's face is looked at.
pub const FACE_LOOKS: [Duration; 9] =
    [ms(50), ms(140), ms(240), ms(360), ms(520), ms(750), ms(1100), ms(1600), ms(2400)];
/// A spinner or a tick has this many edge pixels each way.
pub const FACE_EDGES: usize = 10;
/// A label is still found at this fraction of its contrast.
pub const FACE_DIMMING: i16 = 3;
/// A label has gone if this part of its edges has. A spinner in its place has some of the same.
pub const LABEL_LOST: usize = 4;
/// A screen is calm while less than this part of it differs from the mark.
pub const CALM: usize = 5;

// The background.

/// How far before the mark a tile's own rhythm is looked for.
pub const LOOKBACK: Duration = ms(6000);
/// Motion is ambient if it ran this long before the mark, or goes on this long after it. Anything shorter is the
/// end of an earlier transition.
pub const PERSISTS: Duration = ms(800);
/// A tile with this many bursts since the last action is busy, regular or not.
pub const BUSY_BURSTS: usize = 8;
/// How far before the mark the background is learnt.
pub const LEARNT_FOR: Duration = ms(15_000);
/// A page is still loading for this long after its first frame.
pub const LOADING: Duration = ms(700);
/// A change begins something if the tile had rested this long.
pub const RESTED: Duration = ms(100);
/// Changes in one region with less than this between them are one turn of a carousel.
pub const ONE_TURN: Duration = ms(400);
/// A toast comes and goes, so two turns are no rhythm.
pub const LEAST_TURNS: usize = 3;
/// A turn this soon after a mark may be its answer.
pub const PROMPT: Duration = ms(500);
/// After this many, a slide that has not been seen yet is taken for the next turn.
pub const SURE_TURNS: usize = 4;
/// A candidate on a carousel is compared with this many of its slides.
pub const MAX_SLIDES: usize = 4;
/// By how much a turn may miss its beat.
pub const OFF_BEAT: Duration = ms(180);

/// By how much a tile's own tick may miss its beat, and a tenth of that beat besides.
pub const OFF_TICK: Duration = ms(50);
/// Two actions are answered alike if their answers take the same time, to within this.
pub const AS_PROMPT: Duration = ms(100);
/// A tick from this long before a mark to this long after it may be that action's doing.
pub const AIMING: Duration = ms(200);
pub const ANSWERS_IN: Duration = ms(300);
/// By how much a clock may miss its second, and besides that by this fraction of the time since its last.
pub const OFF_PULSE: Duration = ms(60);
pub const DRIFT: u32 = 50;
/// A pulse has stopped after this many beats without a change.
pub const PULSE_MISSES: u32 = 4;
/// A field of figures has had this many changes, at `FIELD_TIMES` different times.
pub const FIELD_CHANGES: usize = 12;
pub const FIELD_TIMES: usize = 6;
/// It never rests for longer than this, and has been going for `FIELD_AGE`.
pub const FIELD_PAUSE: Duration = ms(1200);
pub const FIELD_AGE: Duration = ms(2000);
/// The largest change of a figure, in tiles.
pub const FIGURE: (i32, i32) = (8, 3);

/// Motion loops if it had the same tiles in two such times in a row. Both fit in the default wait.
pub const LOOP_WINDOW: Duration = ms(1400);
/// The share of tiles, in percent, that the two must have in common.
pub const LOOP_OVERLAP: usize = 70;

// The scenes of a video.

/// A change after this long a rest may be an action's.
pub const REST_BEFORE_ACTION: Duration = ms(800);
/// A scene begins this long before that. It is too long for a jump to pass as the action's own doing, which nobody knows.
pub const LEAD_IN: Duration = ms(200);
/// What follows an action this soon is its doing, such as the end of its loading.
pub const SHORTEST_SCENE: Duration = ms(2500);
/// Few toasts outlast this.
pub const GOES_WITHIN: Duration = ms(6000);
/// The fewest tiles of a thing that comes and goes, and so keeps its scene whole.
pub const PASSING_TILES: usize = 2;
pub const LONGEST_SCENE: Duration = ms(30_000);
