//! A capped list of things in order of arrival, which remembers what it had to leave out.

use std::collections::VecDeque;

use crate::model::{Interval, Moment, ms};

#[derive(Clone)]
pub struct Log<T> {
    entries: VecDeque<(Moment, T)>,
    capacity: usize,
    /// Stretches of time from which entries were dropped, and how many from each.
    dropped: VecDeque<(Interval, usize)>,
}

impl<T> Log<T> {
    pub fn new(capacity: usize) -> Self {
        Self { entries: VecDeque::new(), capacity, dropped: VecDeque::new() }
    }

    pub fn push(&mut self, at: Moment, entry: T) {
        if self.is_full() {
            self.drop_oldest();
        }
        self.entries.push_back((at, entry));
    }

    pub fn is_full(&self) -> bool {
        self.entries.len() >= self.capacity
    }

    pub fn drop_oldest(&mut self) -> Option<T> {
        let (dropped, entry) = self.entries.pop_front()?;
        let instant = Interval::new(dropped, dropped);
        match self.dropped.back_mut().filter(|(during, _)| dropped - during.start < ms(50)) {
            Some((during, count)) => (*during, *count) = (during.hull(instant), *count + 1),
            None => self.dropped.push_back((instant, 1)),
        }
        self.dropped.drain(..self.dropped.len().saturating_sub(2500));
        Some(entry)
    }

    pub fn all(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.entries.iter().map(|(_, entry)| entry)
    }

    pub fn since(&self, from: Moment) -> impl DoubleEndedIterator<Item = &T> {
        self.entries.iter().filter(move |(at, _)| *at >= from).map(|(_, entry)| entry)
    }

    /// How many entries since `from` were left out.
    pub fn dropped_since(&self, from: Moment) -> usize {
        self.dropped.iter().filter(|(during, _)| during.end >= from).map(|(_, count)| count).sum()
    }
}
