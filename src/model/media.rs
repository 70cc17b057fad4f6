//! Videos and traces that something else has recorded.

use std::path::Path;
use std::time::Duration;

use super::Moment;

pub const MAX_MEDIA_LENGTH: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MediaKind {
    Video,
    Trace,
}

impl MediaKind {
    /// By the file's ending.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "mp4" | "m4v" | "mov" | "webm" | "mkv" | "gif" => Some(Self::Video),
            "zip" => Some(Self::Trace),
            _ => None,
        }
    }
}

/// Whether a file of this name in a zip file is one of a Playwright trace's logs.
pub fn is_trace_log(name: &str) -> bool {
    !name.contains('/') && (name.ends_with(".trace") || name.ends_with(".network"))
}

/// "1:12.40", as a player shows it. A file begins at `Moment::default()`.
pub fn player_time(at: Moment) -> String {
    let hundredths = (at.millis_after(Moment::default()).max(0) + 5) / 10;
    format!("{}:{:02}.{:02}", hundredths / 6000, hundredths / 100 % 60, hundredths % 100)
}
