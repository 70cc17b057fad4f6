//! A buffer's events. In a flood the first error is the cause and the rest is noise, so the first ones are kept apart.

use super::log::Log;
use crate::model::{Event, Moment};

/// After each mark, this many different events of each kind outlast a flood.
const FIRST: usize = 20;

pub struct Events {
    /// Each with its place in the order of arrival.
    first: Log<(u64, Event)>,
    later: Log<(u64, Event)>,
    /// Those in `first` that came since the last mark.
    since_mark: Vec<Event>,
    count: u64,
}

impl Default for Events {
    fn default() -> Self {
        Self { first: Log::new(1000), later: Log::new(1000), since_mark: Vec::new(), count: 0 }
    }
}

impl Events {
    pub fn mark(&mut self) {
        self.since_mark.clear();
    }

    pub fn push(&mut self, event: Event) {
        self.count += 1;
        let alike =
            || self.since_mark.iter().filter(|kept| (kept.kind, kept.is_fatal()) == (event.kind, event.is_fatal()));
        if alike().count() < FIRST && alike().all(|kept| kept.text != event.text) {
            self.since_mark.push(event.clone());
            self.first.push(event.at, (self.count, event));
        } else {
            self.later.push(event.at, (self.count, event));
        }
    }

    /// In order of arrival.
    pub fn since(&self, from: Moment) -> impl Iterator<Item = &Event> {
        let mut all: Vec<&(u64, Event)> = self.first.since(from).chain(self.later.since(from)).collect();
        all.sort_by_key(|(number, _)| number);
        all.into_iter().map(|(_, event)| event)
    }

    /// How many events since `from` were left out.
    pub fn dropped_since(&self, from: Moment) -> usize {
        self.first.dropped_since(from) + self.later.dropped_since(from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::EventKind;

    #[test]
    fn a_flood_leaves_the_first_events_of_each_mark_and_of_each_kind() {
        let mut events = Events::default();
        let flood = |events: &mut Events| {
            (0..3000).for_each(|n| {
                events.push(Event::new(Moment::default(), EventKind::ConsoleError, format!("noise {n}")))
            });
        };
        flood(&mut events);
        events.mark();
        events.push(Event::new(Moment::default(), EventKind::ConsoleError, "cause"));
        flood(&mut events);
        events.push(Event::new(Moment::default(), EventKind::Dialog, "alert"));
        flood(&mut events);
        let kept: Vec<&str> = events.since(Moment::default()).map(|event| event.text.as_str()).collect();
        assert_eq!((kept[FIRST], kept[2 * FIRST]), ("cause", "alert"));
        assert_eq!(kept.len() + events.dropped_since(Moment::default()), 9002);
    }
}
