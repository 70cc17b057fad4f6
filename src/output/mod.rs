//! Results in words, as data, and as HTML and JUnit files. Text that came from a target is always quoted or escaped.

mod batch;
mod beside;
mod buffers;
mod captures;
mod clips;
mod clock;
pub mod data;
mod explanation;
mod extent;
mod files;
mod html;
mod junit;
mod late;
mod lines;
mod markdown;
pub mod meta;
pub mod page;
mod records;
mod reply;
pub mod run;
mod story;
mod verdicts;
mod verification;

use std::time::Duration;

pub use batch::batch;
pub use beside::missed;
pub use buffers::{acted, listing, marked, started, starting, stopped, survey, viewed};
pub use captures::{capture, inventory, progress, recalled, sequence, taken};
pub use clips::saved_clip;
pub use clock::Clock;
pub use explanation::{explanation, explanation_data};
pub use extent::Extent;
pub use files::{
    Destination, Files, check_replaceable, retract, retract_test_report, write, write_test_report, written,
};
pub use late::{late, late_change};
pub use markdown::write_markdown;
pub use reply::{Block, Reply};
pub use story::story_data;
pub use verdicts::{judged, overview};
pub use verification::{replayed, timeline, verification};

/// "0.45 s", or "12.3 s" where hundredths say nothing.
fn seconds(duration: Duration) -> String {
    let digits = if duration.as_secs() < 10 { 2 } else { 1 };
    format!("{:.digits$} s", duration.as_secs_f64())
}
