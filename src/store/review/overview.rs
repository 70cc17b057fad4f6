//! What a session or the whole store has, and how it adds up.

use serde::Serialize;

use super::Review;
use super::rechecks::{Superseded, take_superseded};
use crate::config::task;
use crate::model::{Error, Moment, Result};
use crate::store::{Criterion, Id, Judgement, Status, Stored, StoredBatch, Timestamp, batches, records, worked_on};

#[derive(Clone, Copy, Default, Serialize)]
pub struct Tally {
    pub total: usize,
    pub passed: usize,
    pub failed: usize,
    pub unsure: usize,
    pub pending: usize,
}

impl FromIterator<Status> for Tally {
    fn from_iter<All: IntoIterator<Item = Status>>(all: All) -> Self {
        let mut tally = Self::default();
        for status in all {
            tally.total += 1;
            *match status {
                Status::Pass => &mut tally.passed,
                Status::Fail => &mut tally.failed,
                Status::Unsure => &mut tally.unsure,
                Status::Pending => &mut tally.pending,
            } += 1;
        }
        tally
    }
}

impl Tally {
    pub fn of<'a>(criteria: impl IntoIterator<Item = &'a Criterion>) -> Self {
        criteria.into_iter().map(|criterion| criterion.judgement.status()).collect()
    }

    /// The share that has passed, rounded down, so that 100 means all. `None` of nothing.
    pub fn percent(self) -> Option<usize> {
        (self.passed * 100).checked_div(self.total)
    }
}

/// What a tally is of.
#[derive(Clone, Copy)]
pub enum Scope {
    /// What this server has made or judged, and the batches that it has worked on.
    Session,
    All,
    /// What was made or judged from then on.
    Since(Timestamp),
}

pub struct Overview {
    pub scope: Scope,
    /// Checks and captures, in order of time.
    pub records: Vec<Stored>,
    pub superseded: Vec<Superseded>,
    /// Those with criteria. Those that judge the same thing anew are merged into the newest.
    pub batches: Vec<StoredBatch>,
    /// What could not be read, and so may be anything.
    pub problems: Vec<Error>,
    /// What a choice of ids has left out.
    pub unpicked: Tally,
}

impl Overview {
    pub fn tally(&self) -> Tally {
        self.records.iter().map(Stored::status).collect()
    }

    pub fn criteria(&self) -> impl Iterator<Item = &Criterion> {
        self.batches.iter().flat_map(|batch| &batch.criteria)
    }

    /// The last failure that a check which has passed took the place of.
    pub fn before(&self, check: &Stored) -> Option<&Stored> {
        let earlier = self.superseded.iter().rev().filter(|old| old.by == check.id && check.status() == Status::Pass);
        earlier.filter_map(|old| old.failed.as_ref()).next()
    }

    /// Keeps only these. A check that was superseded stands for the one that took its place, and a batch for its criteria.
    pub fn pick(&mut self, ids: &[Id]) -> Result<()> {
        let counted = |id: &Id| self.superseded.iter().find(|old| old.id == *id).map_or(*id, |old| old.by);
        let ids: Vec<Id> = ids.iter().map(counted).collect();
        let known = self.records.iter().map(|one| one.id).chain(self.batches.iter().map(|one| one.id));
        let known: Vec<Id> = known.chain(self.criteria().map(|one| one.id)).collect();
        if let Some(id) = ids.iter().find(|id| !known.contains(id)) {
            return Err(
                Error::new(format!("The report has no {id}.")).next("`afterimage report --detailed` lists the ids.")
            );
        }
        let mut unpicked: Vec<Status> =
            self.records.extract_if(.., |one| !ids.contains(&one.id)).map(|one| one.status()).collect();
        for batch in self.batches.iter_mut().filter(|batch| !ids.contains(&batch.id)) {
            unpicked
                .extend(batch.criteria.extract_if(.., |one| !ids.contains(&one.id)).map(|one| one.judgement.status()));
        }
        self.batches.retain(|batch| !batch.criteria.is_empty());
        self.superseded.retain(|old| ids.contains(&old.by));
        self.unpicked = unpicked.into_iter().collect();
        Ok(())
    }

    /// The most pressing status of all. Nothing at all is no pass.
    pub fn outcome(&self) -> Status {
        let statuses = self.records.iter().map(Stored::status).chain(self.criteria().map(|one| one.judgement.status()));
        statuses.chain(self.problems.first().map(|_| Status::Pending)).min().unwrap_or(Status::Pending)
    }
}

fn last_worked_on(batch: &StoredBatch) -> Timestamp {
    let verdicts = batch.criteria.iter().filter_map(|criterion| criterion.judgement.verdict());
    verdicts.map(|verdict| verdict.timestamp).fold(batch.batch.timestamp, Timestamp::max)
}

/// One list of criteria may be held against different screens, which is no new judgement of the old ones.
fn judges_anew(StoredBatch { batch: newer, .. }: &StoredBatch, StoredBatch { batch: older, .. }: &StoredBatch) -> bool {
    let has_same_members = || older.members.iter().all(|id| newer.members.contains(id));
    newer.task == older.task && (newer.task.is_some() || newer.criteria == older.criteria && has_same_members())
}

/// The latest verdict on a criterion counts, but a pass from before the newer batch does not.
fn merge(newer: &mut StoredBatch, older: StoredBatch) {
    let of_task = newer.batch.task.is_some();
    for old in older.criteria {
        match newer.criteria.iter_mut().find(|own| own.text == old.text) {
            Some(own) => own.judgement.absorb(old.judgement, newer.batch.timestamp),
            // Leaving a criterion out does not undo its failure.
            None if of_task && old.judgement.status() < Status::Pending => newer.criteria.push(old),
            None => {}
        }
    }
}

/// Items that a task has gained since its batch are pending.
fn add_new_items(review: &Review, batch: &mut StoredBatch) {
    let (Id::Batch(number), Some(Ok(task))) =
        (batch.id, batch.batch.task.as_deref().map(|name| task::read(&review.config, name)))
    else {
        return;
    };
    let new = task.criteria.into_iter().filter(|text| !batch.batch.criteria.contains(text));
    for (index, text) in (batch.batch.criteria.len() as u32 + 1..).zip(new) {
        if batch.criteria.iter().all(|known| known.text != text) {
            batch.criteria.push(Criterion { id: Id::Criterion(number, index), text, judgement: Judgement::default() });
        }
    }
}

pub fn gather(review: &Review, scope: Scope, deadline: Option<Moment>) -> Overview {
    let unread = super::watch::collect(review, deadline);
    let (found, all) = match scope {
        Scope::Session => (worked_on::all_records(&review.store), worked_on::all_batches(&review.store)),
        Scope::All | Scope::Since(_) => {
            let (mut found, captures) = (records::checks(&review.store), records::captures(&review.store));
            found.items.extend(captures.items);
            found.problems.extend(captures.problems);
            (found, batches::all(&review.store))
        }
    };
    let since = if let Scope::Since(time) = scope { Some(time) } else { None };
    let mut batches: Vec<StoredBatch> = Vec::new();
    for batch in all.items.into_iter().rev().filter(|batch| !batch.criteria.is_empty()) {
        match batches.iter_mut().find(|newer| judges_anew(newer, &batch)) {
            Some(newer) => merge(newer, batch),
            None => batches.push(batch),
        }
    }
    batches.iter_mut().for_each(|batch| add_new_items(review, batch));
    batches.retain(|batch| Some(last_worked_on(batch)) >= since);
    batches.sort_by_key(|batch| batch.id);
    let criteria = batches.iter().flat_map(|batch| &batch.criteria).map(|criterion| &criterion.judgement);
    let verdicts =
        found.items.iter().map(|record| &record.judgement).chain(criteria).filter_map(|one| one.problem.clone());
    let problems = verdicts.chain(found.problems).chain(unread).chain(all.problems).collect();
    let mut records = found.items;
    records.retain(|one| Some(one.added()).max(one.judgement.verdict().map(|verdict| verdict.timestamp)) >= since);
    records.sort_by_key(|one| (one.added(), one.id));
    let superseded = take_superseded(&mut records);
    Overview { scope, records, superseded, batches, problems, unpicked: Tally::default() }
}
