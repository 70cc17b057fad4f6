//! Where and when a source's text could not be read.

use std::collections::HashMap;

use super::log::Log;
use crate::model::{Moment, Unread};

pub struct Coverage {
    /// By the adapter's key.
    open: HashMap<u64, Unread>,
    ended: Log<Unread>,
}

impl Default for Coverage {
    fn default() -> Self {
        Self { open: HashMap::new(), ended: Log::new(1000) }
    }
}

impl Coverage {
    /// A part that is open under the same key has moved or changed.
    pub fn begin(&mut self, key: u64, part: Unread) {
        let is_same = |open: &Unread| *open == Unread { since: open.since, ..part.clone() };
        if !self.open.get(&key).is_some_and(is_same) {
            self.end(part.since, key);
            self.open.insert(key, part);
        }
    }

    pub fn end(&mut self, at: Moment, key: u64) {
        if let Some(part) = self.open.remove(&key) {
            self.ended.push(at, Unread { until: Some(at), ..part });
        }
    }

    /// The parts that were unread at `from` or later, the oldest first.
    pub fn since(&self, from: Moment) -> Vec<Unread> {
        let mut parts: Vec<Unread> = self.ended.since(from).chain(self.open.values()).cloned().collect();
        parts.sort_by(|a, b| (a.since, &a.why).cmp(&(b.since, &b.why)));
        parts
    }
}
