//! The lists of elements that were taken for their text: at marks, and while a verify waited.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::model::{Element, Interval, Moment};

const MAX_AT_MARKS: usize = 16;
const MAX_LISTS: usize = 100;

/// What the target listed at each try in a stretch of time, or why it gave no list.
#[derive(Clone)]
pub struct ElementList {
    pub during: Interval,
    pub elements: Result<Arc<[Element]>, String>,
}

#[derive(Clone, Default)]
pub struct ElementLists {
    at_marks: VecDeque<(Moment, Arc<[Element]>)>,
    lists: VecDeque<ElementList>,
    /// The end of the newest list that was dropped.
    dropped_until: Option<Moment>,
}

impl ElementLists {
    pub fn add_at_mark(&mut self, mark: Moment, elements: Arc<[Element]>) {
        self.at_marks.push_back((mark, elements));
        self.at_marks.drain(..self.at_marks.len().saturating_sub(MAX_AT_MARKS));
    }

    pub fn add(&mut self, now: Moment, elements: Result<Arc<[Element]>, String>) {
        if self.lists.len() == MAX_LISTS {
            self.dropped_until = self.lists.pop_front().map(|oldest| oldest.during.end);
        }
        self.lists.push_back(ElementList { during: Interval::new(now, now), elements });
    }

    pub fn forget_after(&mut self, end: Moment) {
        self.lists.retain(|list| list.during.start <= end);
        self.lists.iter_mut().for_each(|list| list.during.end = list.during.end.min(end));
    }

    pub fn repeat_last(&mut self, now: Moment) {
        self.lists.back_mut().into_iter().for_each(|last| last.during.end = now);
    }

    pub fn last(&self) -> Option<&[Element]> {
        self.lists.back()?.elements.as_deref().ok()
    }

    pub fn at_mark(&self, mark: Moment) -> Option<&[Element]> {
        self.at_marks.iter().find(|(at, _)| *at == mark).map(|(_, elements)| &**elements)
    }

    pub fn at_last_mark(&self) -> &[Element] {
        self.at_marks.back().map_or(&[], |(_, elements)| elements)
    }

    pub fn since(&self, from: Moment) -> impl DoubleEndedIterator<Item = &ElementList> {
        self.lists.iter().filter(move |list| list.during.end >= from)
    }

    pub fn is_complete_since(&self, from: Moment) -> bool {
        self.dropped_until < Some(from)
    }
}
