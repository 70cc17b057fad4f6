//! What several runs of one file come to together.

use std::sync::Arc;

use super::{Outcome, Section, StepStatus, TestStatus};

/// Each section is given as in its worst run.
pub fn merge(mut merged: Outcome, runs: Vec<Outcome>) -> Outcome {
    let all: Vec<&Arc<Section>> = runs.iter().flat_map(|run| &run.sections).collect();
    for first in &all {
        let is_same = |other: &Section| (other.part, &other.name) == (first.part, &first.name);
        if merged.sections.iter().any(|known| is_same(known)) {
            continue;
        }
        let mut own: Vec<&Section> = all.iter().map(|section| &***section).filter(|section| is_same(section)).collect();
        own.sort_by_key(|section| section.status());
        let mut worst = own[0].clone();
        // A verdict on one run says nothing of another.
        worst.entries.extend(own[1..].iter().flat_map(|section| section.with_status(StepStatus::Pending)).cloned());
        worst.cut_off = own.iter().filter_map(|section| section.cut_off).min();
        let alike = own.iter().filter(|section| section.status() == own[0].status()).count();
        worst.runs = (runs.len() > 1 && own[0].status() != TestStatus::Cancelled).then_some((alike, runs.len()));
        merged.sections.push(Arc::new(worst));
    }
    merged.kept = runs.into_iter().flat_map(|run| run.kept).collect();
    merged
}
