//! One sequence runs on a buffer at a time.

use parking_lot::Mutex;

use crate::model::Moment;

/// When the last sequence on a buffer began, and when it ended if it has. One runs at a time.
#[derive(Default)]
pub struct Turns(Mutex<Option<(Moment, Option<Moment>)>>);

pub struct Turn<'a>(&'a Turns);

impl Turns {
    /// `None` while another runs.
    pub fn enter(&self) -> Option<Turn<'_>> {
        let mut last = self.0.lock();
        last.is_none_or(|(_, ended)| ended.is_some()).then(|| {
            *last = Some((Moment::now(), None));
            Turn(self)
        })
    }

    pub fn covers(&self, at: Moment) -> bool {
        self.0.lock().is_some_and(|(began, ended)| began <= at && ended.is_none_or(|ended| at <= ended))
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.0.lock().iter_mut().for_each(|(_, ended)| *ended = Some(Moment::now()));
    }
}
