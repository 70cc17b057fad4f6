//! A kept buffer as a target, and as the subject of `afterimage replay`.

use std::path::Path;

use crate::model::{Moment, Output, Result, Sampling, Source, VerifyOptions};
use crate::store::kept;
use crate::timeline::{Mark, MarkId, Timeline};
use crate::verify::{LateResult, RecordedSpan, Replay, Verification, VerifyRequest, describe, evaluate, late_result};

/// The spans of a kept buffer.
pub struct KeptSpans {
    /// One for each mark.
    pub spans: Vec<RecordedSpan>,
    /// One for each verify that the live buffer answered.
    pub answered: Vec<RecordedSpan>,
    whole: RecordedSpan,
    output: Option<Output>,
}

/// Reads a kept buffer. It gets `name`, unless that is empty.
pub fn open(folder: &Path, name: &str) -> Result<(Timeline, KeptSpans)> {
    let (recording, pictures) = kept::open(folder)?;
    let played = Replay::of(&recording, &pictures).map_err(|error| error.within(&folder.display().to_string()));
    let Replay { mut timeline, mut spans, answered, mut whole } =
        played.map_err(|error| error.or_next("Record it again."))?;
    let states = spans.iter_mut().chain([&mut whole]).map(|span| &mut span.snapshot.state).chain([&mut timeline.state]);
    states.filter(|_| !name.is_empty()).for_each(|state| name.clone_into(&mut state.identity.name));
    // No poll of it will come, so none is to be waited for.
    timeline.state.sampling = Sampling::Stream;
    Ok((timeline, KeptSpans { spans, answered, whole, output: recording.output }))
}

impl KeptSpans {
    pub fn marks(&self) -> Vec<Mark> {
        self.spans.iter().map(|span| span.request.mark.clone()).filter(|mark| mark.id != MarkId::Start).collect()
    }

    pub fn ended(&self) -> Moment {
        self.whole.snapshot.at
    }

    /// The span of a mark, to be verified with other options than the live buffer was given.
    pub fn span(&self, asked: VerifyRequest) -> RecordedSpan {
        let is_it = |span: &&RecordedSpan| asked.mark.id != MarkId::Start && span.request.mark.id == asked.mark.id;
        let mut span = self.spans.iter().find(is_it).unwrap_or(&self.whole).clone();
        let live = &span.request.options;
        span.snapshot.probe.hidden_match.take_if(|_| live.wait_text != asked.options.wait_text);
        let options = VerifyOptions { called: live.called, ..asked.options };
        RecordedSpan { request: VerifyRequest { options, mark: span.request.mark, ..asked }, ..span }
    }

    /// What came after a check's answer and before the next action, if that changes its result.
    pub fn late_result(&self, answered: &RecordedSpan) -> Option<LateResult> {
        let answer = answered.answer.as_ref().filter(|answer| answer.check.is_some())?;
        let rest = self.spans.iter().find(|span| span.request.mark.id == answer.mark.id)?;
        late_result(&rest.snapshot, &answered.request, answer.span.end, false)
    }

    /// What a command had printed, if it had ended within the span.
    pub fn output_of(&self, answer: &Verification) -> Option<Output> {
        self.output.clone().filter(|_| matches!(answer.buffer.source, Source::Exited(_)))
    }
}

pub fn answer(RecordedSpan { request, snapshot, .. }: &RecordedSpan) -> Result<Verification> {
    Ok(Verification { is_replay: true, ..describe(snapshot, request, &evaluate(snapshot, request))? })
}
