//! One place that keeps changing alike, such as a counter, is one state with its first, last and extreme values.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::params::{COUNTER_SIZE, SERIES, TOGETHER};
use super::segment::SizeSegment;
use super::state::{Kind, State};
use crate::model::text::without_digits;
use crate::model::{Rect, TextSpan};

/// Takes the states of each series out of `states`, and puts one for it in their place.
pub fn collapse(segment: &SizeSegment, states: &mut Vec<State>, texts: &[TextSpan]) {
    let mut series = Vec::new();
    let mut told: HashSet<&str> = HashSet::new();
    for values in of_text(texts) {
        let place = values.iter().filter_map(|span| span.line.rect).reduce(Rect::union).unwrap_or_default();
        let (first, last) = (values[0], values[values.len() - 1]);
        let during = first.during(segment.span.end).hull(last.during(segment.span.end));
        let own: HashSet<&str> = values.iter().map(|span| span.line.text.as_str()).collect();
        let is_a_value = |state: &State| match state.text.is_empty() {
            true => {
                place.grown(segment.tile_runs.grid.side()).encloses(state.region)
                    && during.contains(state.during.middle())
            }
            false => state.text.iter().any(|text| own.contains(text.as_str())),
        };
        if let Some(shown) = states.iter().find(|state| is_a_value(state)).cloned() {
            let text = telling(&values).into_iter().map(|index| values[index].line.text.clone()).collect();
            series.push(State { kind: Kind::Series(values.len()), during, region: place, text, ..shown });
        }
        states.retain(|state| !(state.text.is_empty() && is_a_value(state)));
        told.extend(own);
    }
    told.extend(grown(texts));
    states.retain_mut(|state| {
        let had_text = !state.text.is_empty();
        state.text.retain(|text| !told.contains(text.as_str()));
        !had_text || !state.text.is_empty()
    });
    collapse_counters(states);
    states.extend(series);
}

/// The places of the first value, the last, the lowest and the highest, in order.
fn telling(values: &[&TextSpan]) -> BTreeSet<usize> {
    let indices = || 0..values.len();
    let numbers = |&index: &usize| -> Vec<i64> {
        let words = values[index].line.text.split(|c: char| !c.is_ascii_digit() && c != '-' && c != ',');
        words.filter_map(|word| word.replace(',', "").parse().ok()).collect()
    };
    [0, values.len() - 1]
        .into_iter()
        .chain(indices().min_by_key(numbers))
        .chain(indices().max_by_key(numbers))
        .collect()
}

/// Lines that follow each other in one place, and differ only in their digits.
fn of_text(texts: &[TextSpan]) -> Vec<Vec<&TextSpan>> {
    let mut chains: BTreeMap<String, Vec<Vec<&TextSpan>>> = BTreeMap::new();
    for span in texts.iter().filter(|span| !span.line.scrolled_in && span.line.text.contains(char::is_numeric)) {
        let alike = chains.entry(without_digits(&span.line.text)).or_default();
        match alike.iter_mut().rev().take(200).find(|chain| replaces(span, chain[chain.len() - 1])) {
            Some(chain) => chain.push(span),
            None => alike.push(vec![span]),
        }
    }
    chains.into_values().flatten().filter(|chain| chain.len() >= SERIES).collect()
}

fn replaces(next: &TextSpan, line: &TextSpan) -> bool {
    line.gone.is_some_and(|gone| gone.distance(next.shown) < TOGETHER / 5)
        && line.line.rect.zip(next.line.rect).is_some_and(|(a, b)| a.overlaps(b))
}

/// The lines that only got longer, as a log or a streamed answer does. Nothing of them has passed.
fn grown(texts: &[TextSpan]) -> impl Iterator<Item = &str> {
    let has_grown = |&(index, span): &(usize, &TextSpan)| {
        let later = &texts[index + 1..];
        let from = later.partition_point(|next| Some(next.shown + TOGETHER) < span.gone);
        let goes_on =
            |next: &TextSpan| next.line.text.strip_prefix(&span.line.text).is_some_and(|rest| rest.starts_with(' '));
        span.line.text.contains(' ') && later[from..].iter().take(200).any(|next| replaces(next, span) && goes_on(next))
    };
    texts.iter().enumerate().filter(has_grown).map(|(_, span)| span.line.text.as_str())
}

/// The same from pixels alone: small states without words that follow each other in one place.
fn collapse_counters(states: &mut Vec<State>) {
    let is_small = |place: Rect| place.width <= COUNTER_SIZE.0 && place.height <= COUNTER_SIZE.1;
    let mut digits: Vec<State> = states
        .extract_if(.., |state| state.kind == Kind::Held && state.text.is_empty() && is_small(state.region))
        .collect();
    digits.sort_by_key(|state| state.during.start);
    let mut chains: Vec<Vec<State>> = Vec::new();
    for state in digits {
        let leads_to_it = |chain: &&mut Vec<State>| {
            let last = &chain[chain.len() - 1];
            is_small(last.region.union(state.region))
                && state.during.start - last.during.end <= last.during.length() * 3
        };
        match chains.iter_mut().find(leads_to_it) {
            Some(chain) => chain.push(state),
            None => chains.push(vec![state]),
        }
    }
    for chain in chains {
        let (during, region) = chain.iter().fold((chain[0].during, chain[0].region), |(during, region), one| {
            (during.hull(one.during), region.union(one.region))
        });
        match chain.len() {
            values @ SERIES.. => states.push(State { kind: Kind::Series(values), during, region, ..chain[0].clone() }),
            _ => states.extend(chain),
        }
    }
}
