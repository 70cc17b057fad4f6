//! A verify, as pure functions of a snapshot. No I/O, and time is always an argument.
//!
//! [`evaluate`] says how a span stands, [`Wait`] decides whether to wait on, and [`describe`] makes the answer.
//! [`find_text`] says whether a text appeared, is gone or is absent, for tools, event sequences and YAML tests alike.

pub mod baseline;
mod describe;
mod entries;
mod evaluate;
mod findings;
mod late;
mod listings;
mod negation;
mod news;
pub mod ocr;
mod pattern;
mod phrases;
mod present;
mod progress;
mod replay;
mod request;
mod settling;
mod span_text;
#[cfg(test)]
mod tests;
mod text;
mod toasts;
mod verification;
mod wait;
mod warnings;

pub use describe::{Captions, describe, explain};
pub use evaluate::{Outcome, evaluate};
pub use findings::Finding;
pub use late::{LateChange, LateResult, late_result};
pub use listings::{lines_of, unread_part};
pub use pattern::{Doubt, Fit, Pattern};
pub use progress::{is_busy_sign, tells_of_progress};
pub use replay::{RecordedSpan, Replay};
pub use request::VerifyRequest;
pub use text::{GoneAnswer, Hint, Match, TextAnswer, TextAnswers, TextQuery, find_text, fit_by_app};
pub use verification::{Baseline, BaselineStatus, Entry, Omission, Printed, Role, Seen, Verification, Warning};
pub use wait::{LIST_LIMIT, MAX_WAIT, Next, Wait};
