//! The words of a line that tell the present: the time of day, today's date, "3 minutes ago".

use std::sync::LazyLock;

use chrono::{DateTime, FixedOffset, NaiveDateTime, Timelike};
use regex::{Captures, Regex};

const PLACEHOLDER: &str = "\u{fffc}";
/// A page may show the time at which it was loaded.
const MAX_MINUTES_OLD: u32 = 3;
/// The longest come first, so that a year goes with its day.
const DATES: [&str; 18] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%m/%d/%Y",
    "%-m/%-d/%Y",
    "%d/%m/%Y",
    "%-d/%-m/%Y",
    "%d.%m.%Y",
    "%-d.%-m.%Y",
    "%B %-d, %Y",
    "%b %-d, %Y",
    "%-d %B %Y",
    "%-d %b %Y",
    "%B %-d",
    "%b %-d",
    "%-d %B",
    "%-d %b",
    "%A",
    "%a",
];

static TIME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)\b([0-9]{1,2}):([0-9]{2})(:[0-9]{2})?(\s?[ap]m)?\b").expect("it is valid"));
static AGE: LazyLock<Regex> = LazyLock::new(|| {
    let ago = r"(\d+|an?|a few) (second|sec|minute|min|hour|day|week|month|year)s? ago|\d+[smhdw] ago";
    Regex::new(&format!(r"(?i)\b({ago}|just now)\b|^now$")).expect("it is valid")
});

/// The line with a placeholder for each such part. An opening hour or a birthday stays, since it is not the present.
pub fn timeless(line: &str, shown: DateTime<FixedOffset>) -> String {
    let line = AGE.replace_all(line, PLACEHOLDER).into_owned();
    [shown.naive_local(), shown.naive_utc()]
        .into_iter()
        .fold(line, |line, now| without_date(without_time(&line, now), now))
}

fn without_time(line: &str, now: NaiveDateTime) -> String {
    const HALF_A_DAY: u32 = 12 * 60;
    let replace = |parts: &Captures| {
        let [hour, minute] = [1, 2].map(|index| parts[index].parse::<u32>().unwrap_or_default());
        let age = (now.hour() * 60 + now.minute() + HALF_A_DAY - (hour * 60 + minute) % HALF_A_DAY) % HALF_A_DAY;
        if age <= MAX_MINUTES_OLD { PLACEHOLDER.to_owned() } else { parts[0].to_owned() }
    };
    TIME.replace_all(line, replace).into_owned()
}

fn without_date(mut line: String, now: NaiveDateTime) -> String {
    for date in DATES.map(|format| now.format(format).to_string()) {
        let is_whole = |&at: &usize| {
            !line[..at].ends_with(char::is_alphanumeric) && !line[at + date.len()..].starts_with(char::is_alphanumeric)
        };
        if let Some(at) = line.find(&date).filter(is_whole) {
            line.replace_range(at..at + date.len(), PLACEHOLDER);
        }
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_present_is_taken_out() {
        let now = DateTime::parse_from_rfc3339("2026-03-02T14:05:10+01:00").unwrap();
        for (line, expected) in [
            ("Updated 2:04 PM, or 13:05:09 UTC", "Updated _, or _ UTC"),
            ("Open 09:00 to 14:30", "Open 09:00 to 14:30"),
            ("Monday, March 2, 2026", "_, _"),
            ("2026-03-02 to 2026-03-09", "_ to 2026-03-09"),
            ("March 21, 12 March, Monitor", "March 21, 12 March, Monitor"),
            ("Ada pushed 3 minutes ago", "Ada pushed _"),
            ("Buy now", "Buy now"),
        ] {
            assert_eq!(timeless(line, now).replace(PLACEHOLDER, "_"), expected);
        }
    }
}
