//! The tally in words.

use super::{captures, records};
use crate::model::text::{count, quote, quote_up_to};
use crate::store::review::{Judged, Overview, Scope, Tally};
use crate::store::{Id, Judgement, Status};

const MAX_ISSUES: usize = 15;
const MAX_SUPERSEDED: usize = 5;
const MAX_DETAILS: usize = 60;

/// A check, a capture or a criterion.
pub(super) struct Item<'a> {
    pub id: Id,
    pub subject: &'a str,
    pub judgement: &'a Judgement,
}

pub(super) fn items(overview: &Overview) -> impl Iterator<Item = Item<'_>> {
    let records =
        overview.records.iter().map(|one| Item { id: one.id, subject: one.subject(), judgement: &one.judgement });
    records.chain(overview.criteria().map(|one| Item { id: one.id, subject: &one.text, judgement: &one.judgement }))
}

/// What failed or is unsure, the latest verdict first.
pub(super) fn issues(overview: &Overview) -> Vec<Item<'_>> {
    let mut issues: Vec<Item> = items(overview).filter(|item| item.judgement.status() < Status::Pending).collect();
    issues
        .sort_by_key(|item| std::cmp::Reverse(item.judgement.verdict().map(|verdict| verdict.timestamp.millis / 1000)));
    issues
}

fn line(item: &Item) -> String {
    let mut line = format!("{}  {}  {}", item.id, item.judgement.status().name(), quote_up_to(item.subject, 120));
    if let Some(verdict) = item.judgement.verdict() {
        line.extend((!verdict.evidence.is_empty()).then(|| format!(": {}", quote_up_to(&verdict.evidence, 300))));
        line.extend(
            (!verdict.criteria.is_empty())
                .then(|| format!("  criteria: {}", super::lines::some_of(&verdict.criteria, 5))),
        );
    }
    line
}

fn some(heading: &str, items: &[Item], most: usize) -> Vec<String> {
    let more = (items.len() > most).then(|| format!("and {} more, in the report", items.len() - most));
    let heading = (!items.is_empty()).then(|| heading.to_owned());
    heading.into_iter().chain(items.iter().take(most).map(line)).chain(more).collect()
}

/// With `detailed`, each item's verdict is listed, those for which `is_first` holds ahead of the rest.
pub fn overview(overview: &Overview, detailed: bool, is_first: impl Fn(Id) -> bool) -> String {
    let place = match overview.scope {
        Scope::Session => "of this session",
        _ if overview.unpicked.total > 0 => "that were picked",
        _ => "in the store",
    };
    let mut lines = vec![format!("Checks and captures {place}: {}.", records::tally(overview.tally()))];
    lines.extend(records::unpicked(overview.unpicked));
    for batch in &overview.batches[overview.batches.len().saturating_sub(10)..] {
        let tally = Tally::of(&batch.criteria);
        let name = batch
            .batch
            .task
            .as_ref()
            .map_or_else(|| format!("Criteria of {}", batch.id), |task| format!("Task {}", quote(task)));
        lines.push(format!("{name}: {}% done; {}.", tally.percent().unwrap_or(0), records::tally(tally)));
    }
    if detailed {
        let mut all: Vec<Item> = items(overview).collect();
        all.sort_by_key(|item| (!is_first(item.id), item.judgement.status() == Status::Pass && !is_first(item.id)));
        lines.extend(some("Each verdict:", &all, MAX_DETAILS));
    } else {
        lines.extend(some("Issues found:", &issues(overview), MAX_ISSUES));
        let mut pending: Vec<Id> =
            items(overview).filter(|item| item.judgement.status() == Status::Pending).map(|item| item.id).collect();
        pending.sort_by_key(|&id| !is_first(id));
        lines.extend((!pending.is_empty()).then(|| format!("Pending, so not passed: {}.", captures::ids(&pending))));
    }
    // Only those that had not passed could hide something.
    let dropped = overview.superseded.iter().rev().filter(|old| old.status != Status::Pass);
    let dropped: Vec<String> = dropped.map(|old| format!("{} ({}) by {}", old.id, old.status.name(), old.by)).collect();
    if !dropped.is_empty() {
        let (named, more) = dropped.split_at(dropped.len().min(MAX_SUPERSEDED));
        let more = if more.is_empty() { String::new() } else { format!(" and {} more", more.len()) };
        lines.push(format!("Superseded by a newer check, so not counted: {}{more}.", named.join(", ")));
    }
    lines.extend(captures::problems(&overview.problems));
    lines.join("\n")
}

pub fn judged(judged: &Judged, all: &Overview, detailed: bool) -> String {
    let mut lines = vec![format!("Recorded {}.", count(judged.verdicts.len(), "verdict"))];
    let ids = |test: &dyn Fn(&(crate::store::Verdict, Status)) -> bool| -> Vec<Id> {
        judged.verdicts.iter().filter(|one| test(one)).map(|(verdict, _)| verdict.id).collect()
    };
    let changed = ids(&|(verdict, before)| ![verdict.status, Status::Pending].contains(before));
    let unseen = ids(&|(verdict, _)| verdict.unseen);
    if !changed.is_empty() {
        lines
            .push(format!("Changed from an earlier verdict, which the report shows too: {}.", captures::ids(&changed)));
    }
    if !unseen.is_empty() {
        let unseen = captures::ids(&unseen);
        lines.push(format!("Passed before batch_verify had shown all their images, which the report says: {unseen}."));
    }
    lines.extend(
        judged
            .batch
            .iter()
            .flat_map(|batch| &batch.batch.skipped)
            .map(|why| format!("Was no part of the batch: {why}")),
    );
    let is_concerned = |id: Id| {
        let in_batch = judged
            .batch
            .iter()
            .any(|batch| batch.batch.members.contains(&id) || batch.criteria.iter().any(|one| one.id == id));
        in_batch || judged.verdicts.iter().any(|(verdict, _)| verdict.id == id)
    };
    lines.push(overview(all, detailed, is_concerned));
    lines.join("\n")
}
