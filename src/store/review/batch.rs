//! Opening a batch: which captures, and by which criteria. Both are fixed from then on.

use std::collections::HashSet;

use super::rechecks::take_superseded;
use super::{Page, Review, intake, paging, watch};
use crate::config::{settings, task};
use crate::model::text::{clean, count, fold, quote};
use crate::model::{Error, Moment, Result};
use crate::store::{Batch, Id, Status, Stored, StoredBatch, Timestamp, records, save, worked_on};

/// With these, the criteria fit in a reply beside its images.
const MAX_CRITERIA: usize = 200;
const MAX_CHARACTERS: usize = 20_000;

#[derive(Default)]
pub struct Request {
    /// Ids, files and folders. None means all that are pending.
    pub captures: Vec<String>,
    pub criteria: Vec<String>,
    pub task: Option<String>,
    pub detailed: Option<bool>,
}

#[derive(Default)]
pub struct Opening {
    /// `None` if no capture is pending.
    pub page: Option<Page>,
    /// Why the batch was not saved, so that it has neither ids nor a second page.
    pub unsaved: Option<Error>,
    /// Why files or records are no part of it.
    pub problems: Vec<Error>,
    /// Checks that await a verdict, and are no part of it.
    pub open_checks: Vec<Id>,
}

pub fn open_batch(review: &Review, request: Request, deadline: Moment) -> Result<Opening> {
    let detailed = request.detailed.map_or_else(|| settings::read(&review.config).is_detailed(), Ok)?;
    let task = request.task.as_deref().map(|name| task::read(&review.config, name)).transpose()?;
    let criteria = checked(task.iter().flat_map(|task| &task.criteria), &request.criteria)?;
    let (mut members, problems, open_checks) = if request.captures.is_empty() {
        let all = watch::captures(review, Some(deadline));
        let (deferred, others): (Vec<_>, _) =
            counted_checks(review).into_iter().partition(|check| check.record.deferred);
        // A test's run takes no pass for what was never shown.
        let is_due = |check: &&Stored| {
            check.status() == Status::Pending || check.judgement.verdict().is_some_and(|one| one.unseen)
        };
        (
            deferred.iter().filter(is_due).map(|check| check.id).chain(pending(&all.items)).collect(),
            all.problems,
            pending(&others),
        )
    } else {
        named(review, &request.captures, deadline).map(|(members, problems)| (members, problems, Vec::new()))?
    };
    let mut known = HashSet::new();
    members.retain(|&id| known.insert(id));
    if members.is_empty() {
        return Ok(Opening { page: None, unsaved: None, problems, open_checks });
    }
    let named = problems.iter().filter(|_| !request.captures.is_empty()).take(20);
    let skipped = named.map(|problem| problem.cause().to_owned()).collect();
    let batch =
        Batch { timestamp: Timestamp::now(), members, task: task.map(|task| task.name), criteria, detailed, skipped };
    let (page, unsaved) = match save::batch(&review.store, batch.clone()) {
        Ok(stored) => {
            worked_on::add_batch(&review.store, &stored);
            (paging::first_page(review, stored), None)
        }
        Err(error) => (paging::first_page(review, StoredBatch::unsaved(batch)), Some(error)),
    };
    Ok(Opening { page: Some(page), unsaved, problems, open_checks })
}

/// The checks that await a verdict.
pub fn open_checks(review: &Review) -> Vec<Id> {
    pending(&counted_checks(review))
}

fn counted_checks(review: &Review) -> Vec<Stored> {
    let mut checks = records::checks(&review.store).items;
    take_superseded(&mut checks);
    checks
}

fn named(review: &Review, names: &[String], deadline: Moment) -> Result<(Vec<Id>, Vec<Error>)> {
    let as_id = |name: &str| name.parse::<Id>().ok().filter(|_| !review.config.path(name).exists());
    // A slip in the last name must not leave the first ones taken in.
    for name in names {
        as_id(name)
            .map_or_else(|| intake::locate(review, name).map(drop), |id| records::load(&review.store, id).map(drop))?;
    }
    let (mut members, mut problems) = (Vec::new(), Vec::new());
    for name in names {
        if let Some(id) = as_id(name) {
            members.push(id);
            continue;
        }
        let taken = intake::add(review, &intake::locate(review, name)?, None, Some(deadline), |_, _| {})?;
        if taken.left > 0 {
            return Err(Error::new(format!("{} of {} are not taken in yet.", count(taken.left, "image"), quote(name)))
                .next("Call again: it goes on from there."));
        }
        if taken.captures.is_empty() && taken.problems.is_empty() {
            problems.push(Error::new(format!("{} holds no image.", quote(name))));
        }
        members.extend(taken.captures.iter().map(|(capture, _)| capture.id));
        problems.extend(taken.problems);
    }
    match members.is_empty() {
        true => Err(Error::of_all(&problems).next("Pass PNG, JPEG or WebP files, or a folder of them.")),
        false => Ok((members, problems)),
    }
}

fn pending(all: &[Stored]) -> Vec<Id> {
    all.iter().filter(|one| one.status() == Status::Pending).map(|one| one.id).collect()
}

fn checked<'a>(of_task: impl Iterator<Item = &'a String>, given: &[String]) -> Result<Vec<String>> {
    let mut criteria: Vec<String> = of_task.cloned().collect();
    for text in given.iter().map(|text| clean(text)).filter(|text| !text.is_empty()) {
        if criteria.len() > MAX_CRITERIA || !criteria.iter().any(|known| fold(known) == fold(&text)) {
            criteria.push(text);
        }
    }
    if criteria.len() > MAX_CRITERIA || criteria.iter().map(String::len).sum::<usize>() > MAX_CHARACTERS {
        return Err(Error::new(format!("A batch takes {MAX_CRITERIA} criteria, of {MAX_CHARACTERS} bytes in all."))
            .next("Split them over several batches."));
    }
    Ok(criteria)
}
