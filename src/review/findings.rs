//! All that the store has, and how it adds up.

use std::collections::HashMap;

use serde::Serialize;

use super::Review;
use crate::evidence::{Criterion, Status, Stored, StoredBatch, Timestamp};
use crate::model::{Error, Moment};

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

pub struct Findings {
    /// Checks and captures, in order of time.
    pub records: Vec<Stored>,
    /// Those with criteria. Of several for one task or one list, only the one that was last worked on.
    pub batches: Vec<StoredBatch>,
    /// What could not be read, and so may be anything.
    pub problems: Vec<Error>,
}

impl Findings {
    pub fn tally(&self) -> Tally {
        self.records.iter().map(Stored::status).collect()
    }

    pub fn criteria(&self) -> impl Iterator<Item = &Criterion> {
        self.batches.iter().flat_map(|batch| &batch.criteria)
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

impl Review {
    /// With `since`, only what was made or judged from then on.
    pub fn findings(&self, since: Option<Timestamp>, deadline: Option<Moment>) -> Findings {
        let (captures, checks, all) = (self.captures(deadline), self.store.checks(), self.store.batches());
        let mut newest: HashMap<Vec<String>, StoredBatch> = HashMap::new();
        for batch in all.items.into_iter().filter(|batch| !batch.criteria.is_empty()) {
            let key =
                batch.batch.task.clone().map_or_else(|| batch.batch.criteria.clone(), |task| vec![String::new(), task]);
            if newest.get(&key).is_none_or(|known| last_worked_on(known) <= last_worked_on(&batch)) {
                newest.insert(key, batch);
            }
        }
        let mut batches: Vec<StoredBatch> =
            newest.into_values().filter(|batch| Some(last_worked_on(batch)) >= since).collect();
        batches.sort_by_key(|batch| batch.id);
        let criteria = batches.iter().flat_map(|batch| &batch.criteria).map(|criterion| &criterion.judgement);
        let verdicts =
            checks.items.iter().map(|check| &check.judgement).chain(criteria).filter_map(|one| one.problem.clone());
        let problems = verdicts.chain(checks.problems).chain(captures.problems).chain(all.problems).collect();
        let mut records: Vec<Stored> = checks.items.into_iter().chain(captures.items).collect();
        records.retain(|one| Some(one.added()).max(one.judgement.verdict().map(|verdict| verdict.timestamp)) >= since);
        records.sort_by_key(|one| (one.added(), one.id));
        Findings { records, batches, problems }
    }
}
