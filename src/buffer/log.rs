//! A capped list of things in order of arrival, which remembers what it had to leave out.

use std::collections::VecDeque;

use crate::model::Moment;

pub struct Log<T> {
    entries: VecDeque<(Moment, T)>,
    capacity: usize,
    dropped: usize,
    dropped_until: Option<Moment>,
}

impl<T> Log<T> {
    pub fn new(capacity: usize) -> Self {
        Self { entries: VecDeque::new(), capacity, dropped: 0, dropped_until: None }
    }

    pub fn push(&mut self, at: Moment, entry: T) {
        if self.entries.len() >= self.capacity
            && let Some((dropped, _)) = self.entries.pop_front()
        {
            self.dropped += 1;
            self.dropped_until = self.dropped_until.max(Some(dropped));
        }
        self.entries.push_back((at, entry));
    }

    pub fn since(&self, from: Moment) -> impl DoubleEndedIterator<Item = &T> {
        self.entries.iter().filter(move |(at, _)| *at >= from).map(|(_, entry)| entry)
    }

    /// At most this many entries since `from` were left out.
    pub fn dropped_since(&self, from: Moment) -> usize {
        if self.dropped_until >= Some(from) { self.dropped } else { 0 }
    }
}
