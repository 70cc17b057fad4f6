//! Cuts a recording into spans, each with the snapshot that a verify of it reads.

use std::collections::BTreeMap;

use super::evaluate::evaluate;
use super::request::VerifyRequest;
use crate::model::{Error, Moment, Result, VerifyOptions};
use crate::timeline::{Answer, Entry, Mark, MarkId, Origin, Pictures, Playback, Probe, Recording, Snapshot, Timeline};

/// A span, and what the live buffer was asked about it, if anything.
#[derive(Clone)]
pub struct RecordedSpan {
    pub request: VerifyRequest,
    pub snapshot: Snapshot,
    /// The live buffer's answer, if the span ends where that did.
    pub answer: Option<Box<Answer>>,
}

pub struct Replay {
    /// As it was at the recording's end.
    pub timeline: Timeline,
    /// One for each mark whose frames were kept. The start counts as one if it was verified, or if there is no other.
    pub spans: Vec<RecordedSpan>,
    /// One for each verify that the live buffer answered.
    pub answered: Vec<RecordedSpan>,
    /// From the start to the end.
    pub whole: RecordedSpan,
}

/// A moment at which a snapshot is wanted, and for which request.
struct Cut {
    at: Moment,
    request: VerifyRequest,
    answer: Option<Box<Answer>>,
}

impl Cut {
    fn plain(mark: &Mark, at: Moment) -> Self {
        let options = VerifyOptions { called: mark.at, ..VerifyOptions::default() };
        Self { at, request: VerifyRequest { options, mark: mark.clone(), region: None }, answer: None }
    }

    fn of(answer: &Answer) -> Self {
        let request =
            VerifyRequest { options: answer.options.clone(), mark: answer.mark.clone(), region: answer.region };
        Self { at: answer.at, request, answer: Some(Box::new(answer.clone())) }
    }

    fn take(self, timeline: &Timeline) -> Option<RecordedSpan> {
        let probe = self.answer.as_ref().map_or_else(Probe::default, |answer| answer.probe.clone());
        let snapshot = timeline.snapshot(self.request.mark.at, self.at, probe)?;
        Some(RecordedSpan { request: self.request, snapshot, answer: self.answer })
    }
}

impl Replay {
    pub fn of(recording: &Recording, pictures: &Pictures) -> Result<Self> {
        let (marks, answers) = marks_and_answers(recording);
        let aimings: Vec<Moment> =
            recording.entries.iter().filter(|(_, entry)| matches!(entry, Entry::Aiming)).map(|(at, _)| *at).collect();
        // A span ends just before the next action scrolls to its element.
        let end_of = |pair: &[Mark]| {
            let aimed =
                aimings.iter().rfind(|&&at| pair[0].done < at && at < pair[1].at && pair[1].origin != Origin::Outside);
            *aimed.unwrap_or(&pair[1].at) - std::time::Duration::from_micros(1)
        };
        let ends = marks.windows(2).map(end_of).chain([recording.ended]);
        let mut cuts: Vec<Cut> = marks.iter().zip(ends).map(|(mark, end)| Cut::plain(mark, end.max(mark.at))).collect();
        cuts.extend(answers.iter().map(|answer| Cut::of(answer)));
        cuts.sort_by_key(|cut| cut.at);

        let (mut playback, mut taken) = (Playback::new(recording, pictures), Vec::new());
        for cut in cuts {
            playback.play(cut.at)?;
            taken.extend(playback.has_screen().then(|| cut.take(&playback.timeline)).flatten());
        }
        // A verify has frames read after it has taken its snapshot.
        let read =
            |(_, entry): &(Moment, Entry)| if let Entry::Read(reading) = entry { Some(reading.clone()) } else { None };
        for RecordedSpan { snapshot, .. } in &mut taken {
            snapshot.readings = recording.entries.iter().filter_map(read).filter(|one| one.at <= snapshot.at).collect();
        }
        playback.play(recording.ended)?;
        let (timeline, ended) = playback.finish(recording.ended);
        let whole = Cut::plain(&timeline.state.start_mark(), ended).take(&timeline).ok_or_else(|| {
            Error::new("The recording has no frame.")
                .next("The store may have dropped its images to stay under its cap.")
        })?;

        let (answered, to_next): (Vec<_>, Vec<_>) = taken.into_iter().partition(|span| span.answer.is_some());
        let first_action = marks.first().map(|mark| mark.at);
        let start = match answered.iter().rfind(|span| span.request.mark.id == MarkId::Start) {
            Some(span) if first_action.is_some() => Some(span.clone()),
            last => first_action.is_none().then(|| span_of(Some(&whole), last)).flatten(),
        };
        let of_mark = |mark: &Mark| {
            let is_its = |span: &&RecordedSpan| span.request.mark.id == mark.id;
            span_of(
                to_next.iter().find(is_its),
                answered.iter().filter(|span| span.request.options.span.is_none()).rfind(is_its),
            )
        };
        let spans = start.into_iter().chain(marks.iter().filter_map(of_mark)).collect();
        Ok(Self { timeline, spans, answered, whole })
    }
}

/// The marks that concern the buffer, in order of time, and the answers that it gave.
fn marks_and_answers(recording: &Recording) -> (Vec<Mark>, Vec<&Answer>) {
    let (mut marks, mut answers) = (BTreeMap::new(), Vec::new());
    for (_, entry) in &recording.entries {
        match entry {
            Entry::Mark(mark) if mark.concerns(&recording.identity.name) => drop(marks.insert(mark.id, mark.clone())),
            Entry::MarkRemoved(id) => drop(marks.remove(id)),
            Entry::Answer(answer) => answers.push(&**answer),
            _ => {}
        }
    }
    let mut marks: Vec<Mark> = marks.into_values().collect();
    marks.sort_by_key(|mark| mark.at);
    (marks, answers)
}

/// A mark's span ends where its last live verify did, so that it has the same answer. If more happened after that, it
/// goes on to the next mark.
fn span_of(to_next: Option<&RecordedSpan>, answered: Option<&RecordedSpan>) -> Option<RecordedSpan> {
    let (Some(to_next), Some(answered)) = (to_next, answered) else { return to_next.or(answered).cloned() };
    let (later, since) = (RecordedSpan { request: answered.request.clone(), ..to_next.clone() }, answered.snapshot.at);
    let has_gone_on = later.snapshot.events_since(since).next().is_some()
        || evaluate(&later.snapshot, &later.request).progress.last_change > Some(since);
    Some(if has_gone_on { later } else { answered.clone() })
}
