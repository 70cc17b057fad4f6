//! A late result in words.

use super::clock::Clock;
use super::lines;
use crate::model::Id;
use crate::model::text::quote_up_to;
use crate::session::LateNews;
use crate::verify::LateChange;

pub fn late_change(change: &LateChange) -> String {
    match change {
        LateChange::Text(texts) => format!("{} came", lines::some_of(texts, 3)),
        LateChange::Event(event) => format!("{}: {}", lines::kind(event.kind), quote_up_to(&event.text, 200)),
        LateChange::Screen(area) => format!("the screen changed at {area}"),
    }
}

pub fn late(LateNews { checks, mark, result, .. }: &LateNews) -> String {
    let what = late_change(&result.change);
    let checks = checks.iter().map(Id::to_string).collect::<Vec<_>>().join(", ");
    let (at, mark) = (Clock::Mark(mark.at).time(result.at), mark.id);
    format!("Late result of {checks}, at {at} from {mark}: {what}. Judge it with this; `since: {mark}` shows it.")
}
