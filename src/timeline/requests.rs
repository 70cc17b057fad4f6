//! The requests that a page is waiting for.

use std::collections::HashMap;
use std::time::Duration;

use super::log::Log;
use crate::model::{Moment, ms};

/// A body that is still coming this long after its headers is a stream, or one that nobody reads.
const BODY_TIME: Duration = ms(1000);
const MAX_MARKS: usize = 2000;

#[derive(Clone)]
struct Open {
    started: Moment,
    answered: Option<Moment>,
    name: String,
}

#[derive(Clone)]
pub struct Requests {
    open: HashMap<String, Open>,
    /// The start and the end of each.
    ended: Log<(Moment, Moment)>,
}

impl Default for Requests {
    fn default() -> Self {
        Self { open: HashMap::new(), ended: Log::new(200) }
    }
}

impl Requests {
    pub fn start(&mut self, at: Moment, id: String, name: String) {
        if self.open.len() >= MAX_MARKS {
            let oldest = self.open.iter().min_by_key(|(_, open)| open.started).map(|(id, _)| id.clone());
            oldest.and_then(|id| self.open.remove(&id));
        }
        self.open.entry(id).or_insert(Open { started: at, answered: None, name });
    }

    pub fn answer(&mut self, at: Moment, id: &str) {
        if let Some(open) = self.open.get_mut(id) {
            open.answered = Some(at);
        }
    }

    pub fn end(&mut self, at: Moment, id: &str) {
        if let Some(open) = self.open.remove(id) {
            self.ended.push(at, (open.started, at));
        }
    }

    /// The names of those begun since `mark` that are still awaited, oldest first.
    pub fn pending(&self, mark: Moment, now: Moment) -> Vec<String> {
        let awaited = |open: &&Open| open.started >= mark && open.answered.is_none_or(|at| now - at < BODY_TIME);
        let mut pending: Vec<&Open> = self.open.values().filter(awaited).collect();
        pending.sort_by_key(|open| open.started);
        pending.into_iter().map(|open| open.name.clone()).collect()
    }

    /// When the last request begun since `mark` ended.
    pub fn last_end(&self, mark: Moment) -> Option<Moment> {
        self.ended.since(mark).filter(|(started, _)| *started >= mark).map(|&(_, ended)| ended).max()
    }
}
