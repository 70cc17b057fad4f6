//! OCR as one more source of text: which parts of which frames are worth reading, and what the readings say of a span.
//!
//! A reading holds for as long as the tiles under it do not change, so each part is read once.

mod captions;
mod coverage;
mod lines;
mod present;
mod span;

pub use captions::{caption, caption_job, new_lines};
pub use coverage::Job;
pub use present::{PresentText, present_text};
pub use span::{SpanReading, blind_places};
