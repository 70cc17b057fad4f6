//! Recording a model's verdicts. All of a call's are checked before any is stored.

use super::Review;
use crate::model::text::{clean, clean_block, shorten};
use crate::model::{Error, Result};
use crate::store::{Criterion, Id, Status, StoredBatch, Timestamp, Verdict, batches, records, verdicts, worked_on};

const MAX_VERDICTS: usize = 2000;

/// A verdict as it was given.
pub struct GivenVerdict {
    pub id: String,
    pub status: Status,
    pub evidence: String,
    /// Ids or words.
    pub criteria: Vec<String>,
}

pub struct Judged {
    /// Each with the status that it replaces.
    pub verdicts: Vec<(Verdict, Status)>,
    /// The newest that one of them belongs to.
    pub batch: Option<StoredBatch>,
}

/// `before_storing` is called once all the rulings are known to be valid.
pub fn judge(review: &Review, given_verdicts: &[GivenVerdict], before_storing: impl FnOnce()) -> Result<Judged> {
    if !(1..=MAX_VERDICTS).contains(&given_verdicts.len()) {
        return Err(Error::new(format!("`verdicts` has {} entries.", given_verdicts.len()))
            .next(format!("Pass 1 to {MAX_VERDICTS}, such as [{{\"id\": \"s1\", \"status\": \"pass\"}}].")));
    }
    // All of a call's verdicts have one time, so that none supersedes another.
    let now = Timestamp::now();
    let mut verdicts: Vec<(Verdict, Status)> = Vec::new();
    for (index, given) in given_verdicts.iter().enumerate() {
        let refused = |error: Error| error.within(&format!("No verdict was recorded, because of number {}", index + 1));
        let (verdict, before) = verdict(review, given, now).map_err(refused)?;
        if verdicts.iter().any(|(other, _)| other.id == verdict.id) {
            let twice = Error::new(format!("{} has two verdicts in this call.", verdict.id));
            return Err(refused(twice.next("Give it one; it fails if any part of it does.")));
        }
        verdicts.push((verdict, before));
    }
    before_storing();
    for (done, (verdict, _)) in verdicts.iter().enumerate() {
        if let Err(error) = verdicts::save(&review.store, verdict) {
            let overturned =
                verdicts[done..].iter().filter(|(new, old)| *old == Status::Pass && new.status != Status::Pass);
            overturned.for_each(|(verdict, _)| verdicts::void(&review.store, verdict.id));
            let place = format!("{done} of {} verdicts were recorded, but not that on {}", verdicts.len(), verdict.id);
            return Err(error.within(&place));
        }
    }
    let ids: Vec<Id> = verdicts.iter().map(|(verdict, _)| verdict.id).collect();
    worked_on::add(&review.store, ids.iter().copied().filter(|id| id.is_record()));
    let mut batches = worked_on::batches_of(&review.store, &ids);
    batches.iter().for_each(|batch| worked_on::add_batch(&review.store, batch));
    let batch = batches.pop();
    Ok(Judged { verdicts, batch })
}

fn verdict(review: &Review, given: &GivenVerdict, timestamp: Timestamp) -> Result<(Verdict, Status)> {
    let id: Id = given.id.parse()?;
    let was_shown = |id: &Id| records::load(&review.store, *id).is_ok_and(|member| member.was_shown());
    let (before, is_seen) = match id {
        Id::Criterion(..) | Id::Batch(_) => {
            let (batch, criterion) = criterion(review, id)?;
            (criterion.judgement.status(), batch.batch.members.iter().all(was_shown))
        }
        _ => records::load(&review.store, id).map(|stored| (stored.status(), stored.was_shown()))?,
    };
    let in_words = |text: &String| match text.parse() {
        Ok(id @ Id::Criterion(..)) => Ok(criterion(review, id)?.1.text),
        _ => Ok(shorten(&clean(text), 500)),
    };
    let verdict = Verdict {
        id,
        status: given.status,
        evidence: shorten(clean_block(&given.evidence).trim(), 10_000),
        criteria: given.criteria.iter().take(200).map(in_words).collect::<Result<_>>()?,
        timestamp,
        unseen: given.status == Status::Pass && !is_seen,
    };
    Ok((verdict, before))
}

fn criterion(review: &Review, id: Id) -> Result<(StoredBatch, Criterion)> {
    let (Id::Criterion(number, _) | Id::Batch(number) | Id::Check(number) | Id::Capture(number)) = id;
    let batch = batches::load(&review.store, number)?;
    match (batch.criteria.iter().find(|criterion| criterion.id == id).cloned(), batch.criteria.last()) {
        (Some(criterion), _) => Ok((batch, criterion)),
        (None, last) => {
            let range =
                last.map(|last| format!(", and its criteria {}.1 to {}", batch.id, last.id)).unwrap_or_default();
            Err(Error::new(format!("{id} is no criterion of batch {}.", batch.id)).next(format!(
                "Judge each of its captures{range}. For items that a task has gained, call batch_verify anew."
            )))
        }
    }
}
