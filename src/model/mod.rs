//! The vocabulary that every other module shares. It imports nothing of ours.

mod action;
mod decode;
mod element;
mod error;
mod event;
mod geometry;
mod keys;
mod match_mode;
mod order;
mod picture;
pub(crate) mod redact;
mod target;
pub(crate) mod text;
mod text_span;
mod time;

pub use action::{Action, Button, Direction, Orientation};
pub(crate) use decode::{MOST_IMAGE_BYTES, check_length, is_upright, may_be_unfinished, size_in};
pub(crate) use element::prefer;
pub use element::{Element, Handle, Placement, Search};
pub use error::{Error, Result};
pub use event::{Event, EventKind, Exit, Output, Sampling, Source};
pub(crate) use event::{Gap, Gesture, Interaction};
pub use geometry::{Point, Rect, Size};
pub use keys::{Chord, DeviceButton, Key, Modifiers};
pub use match_mode::MatchMode;
pub(crate) use order::natural_order;
pub(crate) use picture::{Content, Drawing, Frame, FrameId};
pub use picture::{Picture, Pixels};
pub use target::Target;
pub(crate) use target::{resolve, without_password};
pub use text_span::TextLine;
pub(crate) use text_span::{TextOrigin, TextSource, TextSpan, Unread};
pub use time::Moment;
pub(crate) use time::{Interval, ms, parse_duration};
