//! Decides whether a text appeared, is gone or is absent, for tools, event sequences and YAML tests alike.
//! No I/O, and time is always an argument.

mod listings;
mod negation;
mod pattern;
mod text;

pub use listings::{Listings, lines_of, unread_part};
pub use pattern::{Doubt, Fit, Pattern};
pub use text::{GoneAnswer, Hint, LOOKBACK, Match, TextAnswer, TextAnswers, TextQuery, TextRecord};
