//! The requests that a page is waiting for.

use std::collections::HashMap;
use std::time::Duration;

use super::log::Log;
use crate::model::{Moment, ms};

/// A body that is still coming this long after its headers is a stream, or one that nobody reads.
const BODY_TIME: Duration = ms(1000);
/// Many messages get no answer at all, so one is waited for only this long.
const ANSWER_TIME: Duration = ms(2000);
/// The first answer often only says that the work has begun.
const AFTER_ANSWER: Duration = ms(700);
const MAX_OPEN: usize = 2000;

#[derive(Clone)]
struct Open {
    started: Moment,
    /// It is not waited for after this.
    due: Option<Moment>,
    name: String,
    is_message: bool,
    body: Option<u32>,
    status: Option<u16>,
}

/// A request, as far as it has come.
pub struct Request {
    /// Such as "POST http://localhost/save".
    pub name: String,
    pub started: Moment,
    /// When its headers came, which may be long before the browser tells of its end. Or else its end.
    pub answered: Option<Moment>,
    pub ended: Option<Moment>,
    /// 0 if it failed without one.
    pub status: Option<u16>,
    /// The hash of a write's body.
    pub body: Option<u32>,
}

#[derive(Clone)]
pub struct Requests {
    open: HashMap<String, Open>,
    /// Each with its end.
    ended: Log<(Open, Moment)>,
}

impl Default for Requests {
    fn default() -> Self {
        Self { open: HashMap::new(), ended: Log::new(500) }
    }
}

impl Requests {
    pub fn start(&mut self, at: Moment, id: String, name: String) {
        if self.open.len() >= MAX_OPEN {
            let oldest = self.open.iter().min_by_key(|(_, open)| open.started).map(|(id, _)| id.clone());
            oldest.and_then(|id| self.open.remove(&id));
        }
        self.open.entry(id).or_insert(Open {
            started: at,
            due: None,
            name,
            is_message: false,
            body: None,
            status: None,
        });
    }

    /// It takes the place of the socket's earlier message.
    pub fn send_message(&mut self, at: Moment, id: String, name: String) {
        self.open.remove(&id);
        self.start(at, id.clone(), name);
        self.open.entry(id).and_modify(|open| (open.due, open.is_message) = (Some(at + ANSWER_TIME), true));
    }

    pub fn note_body(&mut self, id: &str, hash: u32) {
        self.open.get_mut(id).into_iter().for_each(|open| open.body = Some(hash));
    }

    pub fn note_status(&mut self, id: &str, status: u16) {
        self.open.get_mut(id).into_iter().for_each(|open| open.status = Some(status));
    }

    pub fn answer(&mut self, at: Moment, id: &str) {
        if let Some(open) = self.open.get_mut(id) {
            open.due = Some(at + BODY_TIME);
        }
    }

    pub fn end(&mut self, at: Moment, id: &str) {
        if let Some(message) = self.open.get_mut(id).filter(|open| open.is_message) {
            message.due = Some(at + AFTER_ANSWER);
        } else if let Some(open) = self.open.remove(id) {
            self.ended.push(at, (open, at));
        }
    }

    /// As they were at `end`.
    pub fn forget_after(&mut self, end: Moment) {
        for (index, (open, at)) in
            std::mem::take(self).take_all().into_iter().enumerate().filter(|(_, (open, _))| open.started <= end)
        {
            match at.filter(|&at| at <= end) {
                Some(at) => self.ended.push(at, (open, at)),
                None => drop(self.open.insert(index.to_string(), open)),
            }
        }
    }

    fn take_all(self) -> Vec<(Open, Option<Moment>)> {
        let ended = self.ended.all().map(|(open, at)| (open.clone(), Some(*at)));
        ended.chain(self.open.into_values().map(|open| (open, None))).collect()
    }

    /// In the order in which they began. A socket's messages are none.
    pub fn all(&self) -> Vec<Request> {
        let ended = self.ended.all().map(|(open, at)| (open, Some(*at)));
        // One whose body nobody reads has had its answer all the same.
        let open =
            self.open.values().filter(|open| !open.is_message).map(|open| (open, open.due.map(|due| due - BODY_TIME)));
        let request = |(open, ended): (&Open, Option<Moment>)| Request {
            name: open.name.clone(),
            started: open.started,
            answered: open.due.map(|due| due - BODY_TIME).or(ended),
            ended,
            status: open.status,
            body: open.body,
        };
        let mut all: Vec<Request> = ended.chain(open).map(request).collect();
        all.sort_by(|a, b| (a.started, &a.name).cmp(&(b.started, &b.name)));
        all
    }

    /// The names of those begun since `mark` that are still awaited, oldest first.
    pub fn pending(&self, mark: Moment, now: Moment) -> Vec<String> {
        let awaited = |open: &&Open| open.started >= mark && open.due.is_none_or(|due| now < due);
        let mut pending: Vec<&Open> = self.open.values().filter(awaited).collect();
        pending.sort_by_key(|open| open.started);
        pending.into_iter().map(|open| open.name.clone()).collect()
    }

    /// When the last request begun since `mark` ended.
    pub fn last_end(&self, mark: Moment) -> Option<Moment> {
        self.ended.since(mark).filter(|(open, _)| open.started >= mark).map(|&(_, ended)| ended).max()
    }
}
