//! Why each candidate of a span was kept or dropped, for `replay --explain`.

use serde_json::{Value, json};

use super::clock::Clock;
use super::{lines, seconds};
use crate::analysis::{Candidate, Fate, Kind, Origin};

fn sort(candidate: &Candidate) -> &'static str {
    match (candidate.origin, candidate.state.kind) {
        (_, Kind::Emptied) => "absence",
        (_, Kind::Series(_)) => "series",
        (Origin::Words, _) => "words",
        (Origin::Widget, _) => "widget",
        (Origin::Face, _) => "control",
        (Origin::Piece { .. }, _) => "piece",
        (Origin::Movement { .. }, _) => "movement",
    }
}

fn outcome(fate: Fate, clock: Clock) -> String {
    match fate {
        Fate::Kept => "kept".into(),
        Fate::PartOf(start) => format!("part of the state at {}", clock.time(start)),
        Fate::Dropped => "dropped".into(),
    }
}

/// A line for each. Boxes are in the source's pixels.
pub fn explanation(judged: &[(Candidate, Fate)], clock: Clock) -> String {
    let line = |(candidate, fate): &(Candidate, Fate)| {
        let Candidate { state, score, .. } = candidate;
        let clues: Vec<String> =
            score.clues.iter().map(|(clue, points)| format!("{} {points:+.1}", clue.words())).collect();
        let (start, length) = (clock.time(state.during.start), seconds(state.during.length()));
        let what = format!("{} at {} {}", sort(candidate), state.region, lines::some_of(&state.text, 2));
        format!(
            "\n  {start} for {length}, {}: {}, {:.1} ({})",
            what.trim_end(),
            outcome(*fate, clock),
            score.total(),
            clues.join(", ")
        )
    };
    let heading = if judged.is_empty() { "No candidates." } else { "Candidates; a score above 0 is a state:" };
    judged.iter().map(line).fold(heading.to_owned(), |text, line| text + &line)
}

pub fn explanation_data(judged: &[(Candidate, Fate)], clock: Clock) -> Value {
    let mark = clock.zero();
    let one = |(candidate, fate): &(Candidate, Fate)| {
        let Candidate { state, score, .. } = candidate;
        json!({
            "kind": sort(candidate),
            "start_ms": state.during.start.millis_after(mark),
            "duration_ms": state.during.length().as_millis() as u64,
            "region": state.region.to_array(),
            "outcome": outcome(*fate, clock),
            "score": score.total(),
            "clues": score.clues.iter().map(|(clue, points)| json!([clue.words(), points])).collect::<Vec<_>>(),
        })
    };
    judged.iter().map(one).collect()
}
