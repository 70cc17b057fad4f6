//! The entries of a timeline in their order of arrival, for its recording.

use std::collections::{HashMap, VecDeque};
use std::mem::{Discriminant, discriminant};

use super::entry::Entry;
use super::observation::Observation;
use crate::model::{Element, Gap, Interval, Moment};

const MAX_BYTES: usize = 8 << 20;

/// What an entry sets, and a later entry may replace or end.
#[derive(PartialEq, Eq, Hash)]
enum Slot {
    Line(u64),
    Place(u64),
    Widget(u64),
    Unread(u64),
    Videos(u64),
    Latest(Discriminant<Observation>),
    Ready,
}

#[derive(Default)]
pub struct Journal {
    entries: VecDeque<(Moment, Entry)>,
    bytes: usize,
    /// Dropped entries that still held, such as a line that stays on screen. Each has its place in the order.
    lasting: HashMap<Slot, (u64, Moment, Entry)>,
    dropped: u64,
    /// From the first entry that was dropped to the last.
    lost: Option<Interval>,
}

impl Journal {
    pub fn push(&mut self, at: Moment, entry: Entry) {
        self.bytes += bytes_of(&entry);
        self.entries.push_back((at, entry));
        while self.bytes > MAX_BYTES
            && let Some((at, oldest)) = self.entries.pop_front()
        {
            self.bytes -= bytes_of(&oldest);
            self.lost = Some(Interval::new(self.lost.map_or(at, |lost| lost.start), at));
            self.keep_if_lasting(at, oldest);
        }
    }

    fn keep_if_lasting(&mut self, at: Moment, entry: Entry) {
        use Observation::*;
        let slot = match &entry {
            Entry::Ready => Slot::Ready,
            Entry::Observed(observation) => match *observation {
                TextShown(_, key, _) => {
                    self.lasting.remove(&Slot::Place(key));
                    Slot::Line(key)
                }
                TextMoved(key, _) if self.lasting.contains_key(&Slot::Line(key)) => Slot::Place(key),
                TextGone(_, key) => {
                    return drop([Slot::Line(key), Slot::Place(key)].map(|slot| self.lasting.remove(&slot)));
                }
                WidgetShown(_, key, _) => Slot::Widget(key),
                WidgetGone(_, key) => return drop(self.lasting.remove(&Slot::Widget(key))),
                Unread(key, _) => Slot::Unread(key),
                UnreadEnded(_, key) => return drop(self.lasting.remove(&Slot::Unread(key))),
                VideoRegions { key, ref places, .. } if places.is_empty() => {
                    return drop(self.lasting.remove(&Slot::Videos(key)));
                }
                VideoRegions { key, .. } => Slot::Videos(key),
                Source(_)
                | Sampling(_)
                | TextHistory
                | Dialog(_)
                | Windows { .. }
                | Page { .. }
                | BlackedOut(_)
                | AnnouncesToasts
                | BecameInteractive(_) => Slot::Latest(discriminant(observation)),
                _ => return,
            },
            _ => return,
        };
        self.dropped += 1;
        self.lasting.insert(slot, (self.dropped, at, entry));
    }

    /// All entries. Where some were dropped, it says so as a source would.
    pub fn entries(&self) -> Vec<(Moment, Entry)> {
        let mut lasting: Vec<_> = self.lasting.values().collect();
        lasting.sort_by_key(|(place, ..)| place);
        let loss = self.lost.into_iter().flat_map(|during| {
            let gap = Gap { during, reason: "the recording does not reach back so far".into() };
            [Observation::Gap(gap), Observation::TextMissed(during.end)].map(|loss| (during.end, Entry::Observed(loss)))
        });
        let lasting = lasting.into_iter().map(|(_, at, entry)| (*at, entry.clone()));
        lasting.chain(loss).chain(self.entries.iter().cloned()).collect()
    }
}

/// An estimate that counts the texts, which are what can be large.
fn bytes_of(entry: &Entry) -> usize {
    let of_element = |one: &Element| size_of::<Element>() + one.text.len() + one.value.as_ref().map_or(0, String::len);
    size_of::<(Moment, Entry)>()
        + match entry {
            Entry::Observed(Observation::TextShown(_, _, line)) => line.text.len(),
            Entry::Observed(Observation::LayoutShift(shift)) => shift.name.len(),
            Entry::Observed(Observation::Event(event)) => event.text.len(),
            Entry::Observed(Observation::RequestStarted { name: text, .. } | Observation::Page { url: text, .. })
            | Entry::Typed { text, .. } => text.len(),
            Entry::Observed(Observation::Windows { titles, .. }) => titles.iter().map(String::len).sum(),
            Entry::Read(reading) => reading.lines.iter().map(|line| 64 + line.text.len() * 9).sum(),
            Entry::Listed(elements) | Entry::ListedAtMark(_, elements) => elements.iter().map(of_element).sum(),
            _ => 0,
        }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{TextLine, ms};

    #[test]
    fn a_flood_leaves_what_is_still_on_screen_and_admits_the_loss() {
        let (mut journal, at) = (Journal::default(), |millis| Moment::default() + ms(millis));
        let show = |key, text: &str| Entry::Observed(Observation::TextShown(at(key), key, TextLine::new(text, None)));
        journal.push(at(0), show(0, "Orders"));
        for key in 1..20_000 {
            journal.push(at(key), show(key, &"x".repeat(1000)));
            journal.push(at(key), Entry::Observed(Observation::TextGone(at(key), key)));
        }
        let entries = journal.entries();
        assert!(matches!(&entries[0].1, Entry::Observed(Observation::TextShown(_, 0, line)) if line.text == "Orders"));
        assert!(entries[..4].iter().any(|(_, entry)| matches!(entry, Entry::Observed(Observation::TextMissed(_)))));
        assert!(entries.len() < 16_000 && journal.lasting.len() <= 2);
    }
}
