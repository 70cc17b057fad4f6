//! Whether a line says that the app is still at work.

use crate::model::text::{fold, has_error_word};

/// "Loading orders", "Please wait", or anything that ends in dots.
pub fn tells_of_progress(line: &str) -> bool {
    let line = fold(line);
    let first = line.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()).unwrap_or_default();
    let is_doing = line.split(' ').next_back() == Some("busy")
        || first.ends_with("ing") && !["missing", "nothing", "something", "warning"].contains(&first);
    let is_bad = has_error_word(&line);
    !is_bad && (is_doing || line.contains("...") || line.contains("please wait") || line.ends_with('中'))
}

/// A line that says nothing else: "Saving…", but not "Billing" or a long title that is cut with dots.
pub fn is_busy_sign(line: &str) -> bool {
    let line = fold(line.trim_matches(['[', ']', ' ']));
    let is_doing = line.split([' ', '.']).next().is_some_and(|word| word.ends_with("ing")) && line.ends_with("...");
    let is_plain = matches!(line.trim_end_matches('.'), "loading" | "saving" | "please wait");
    is_plain || is_doing && line.split(' ').count() <= 3 && tells_of_progress(&line)
}
