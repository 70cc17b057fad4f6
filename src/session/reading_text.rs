//! OCR on a frame, for those who may block and have no buffer.

use std::sync::Arc;
use std::time::Duration;

use crate::model::{Moment, OcrState, Pixels, Reading, Rect, Result, ms, redact};
use crate::timeline::Snapshot;
use crate::verify::{Captions, Outcome, VerifyRequest};
use crate::{ocr, render};

/// No caption of a span is begun later than this.
pub const FOR_CAPTIONS: Duration = ms(1500);

pub fn read_area(pixels: &Pixels, at: Moment, area: Rect) -> Result<Arc<Reading>> {
    let (began, lines) = (Moment::now(), ocr::read(pixels, area)?);
    tracing::debug!(%area, lines = lines.len(), took = ?(Moment::now() - began), "read");
    for line in &lines {
        redact::learn_urls(&line.text);
        redact::learn_misreadings(&line.text);
    }
    Ok(Arc::new(Reading { at, area, lines }))
}

/// Reads the captions of a span that is in no buffer. It blocks, and begins no reading after `deadline`.
pub fn caption(snapshot: &mut Snapshot, request: &VerifyRequest, outcome: &Outcome, deadline: Moment) -> Result<()> {
    let deadline = deadline.min(Moment::now() + FOR_CAPTIONS);
    let is_due = ocr::state() == OcrState::Ready && Moment::now() < deadline;
    let captions = is_due.then(|| Captions::of(snapshot, request, outcome)).flatten();
    while let Some(job) = captions.as_ref().and_then(|captions| captions.next(snapshot, request, outcome.now))
        && Moment::now() < deadline
    {
        let pixels = render::decode(&job.frame.picture)?;
        for area in job.areas {
            snapshot.readings.push(read_area(&pixels, job.frame.at, area)?);
        }
    }
    Ok(())
}
