//! The tuned numbers of the background, of loops, of series and of things.

use std::time::Duration;

use crate::model::ms;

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
/// By how much a turn may miss its beat.
pub const OFF_BEAT: Duration = ms(180);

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

/// This many values in one place are a series.
pub const SERIES: usize = 4;
/// Without text, only a place of at most this many pixels is taken for a counter.
pub const COUNTER_SIZE: (i32, i32) = (32, 32);

/// The lines of one thing come and go within this time of each other.
pub const TOGETHER: Duration = ms(250);
/// They lie within this many pixels of each other.
pub const BESIDE: i32 = 48;
/// An icon that draws itself as its dialog opens is done within this time.
pub const ENTRANCE: Duration = ms(1200);
