//! Has frames read for a verify. What is to be read is decided in `verify/ocr`.

use std::sync::Arc;
use std::time::Duration;

use super::buffer::Buffer;
use super::reading_text::{FOR_CAPTIONS, read_area};
use crate::model::{Moment, OcrState, Reading, Result, ms};
use crate::process::compute;
use crate::render;
use crate::timeline::{Entry, Snapshot};
use crate::verify::ocr::Job;
use crate::verify::{Captions, MAX_WAIT, Outcome, VerifyRequest, evaluate};

/// After its wait, a verify begins no reading for an awaited text later than this.
pub const FOR_TEXT: Duration = ms(6000);

/// Puts each reading on the timeline too. At least one area is read, whatever the time.
pub async fn read(buffer: &Buffer, job: Job, deadline: Moment) -> Result<Vec<Arc<Reading>>> {
    let (at, mut readings) = (job.frame.at, Vec::new());
    let pixels = compute(move || render::decode(&job.frame.picture)).await?;
    for area in job.areas {
        let pixels = pixels.clone();
        let reading = compute(move || read_area(&pixels, at, area)).await?;
        buffer.ingest.add(Entry::Read(reading.clone()));
        readings.push(reading);
        if Moment::now() >= deadline {
            break;
        }
    }
    Ok(readings)
}

/// Returns false if OCR has failed, which the snapshot then says.
pub async fn read_into(buffer: &Buffer, snapshot: &mut Snapshot, job: Job, deadline: Moment) -> bool {
    match read(buffer, job, deadline).await {
        Ok(readings) => snapshot.readings.extend(readings),
        Err(error) => snapshot.probe.ocr = OcrState::Unusable(error.in_a_line()),
    }
    snapshot.probe.ocr == OcrState::Ready
}

pub async fn evaluated(snapshot: Snapshot, request: &VerifyRequest) -> (Snapshot, Outcome) {
    let request = request.clone();
    let (outcome, snapshot) = compute(move || (evaluate(&snapshot, &request), snapshot)).await;
    (snapshot, outcome)
}

/// Reads what a verify's last snapshot still lacks: all that bears on an awaited text, and perhaps captions.
pub async fn complete(
    buffer: &Buffer,
    request: &VerifyRequest,
    (mut snapshot, mut outcome): (Snapshot, Outcome),
    with_captions: bool,
) -> (Snapshot, Outcome) {
    let within = |limit: Duration| (Moment::now() + limit).min(request.options.called + MAX_WAIT);
    let deadline = within(FOR_TEXT);
    while let Some((job, _)) = outcome.to_read.take().filter(|_| Moment::now() < deadline) {
        read_into(buffer, &mut snapshot, job, deadline).await;
        (snapshot, outcome) = evaluated(snapshot, request).await;
    }
    if !with_captions || snapshot.probe.ocr != OcrState::Ready {
        return (snapshot, outcome);
    }
    let (own, deadline) = (request.clone(), within(FOR_CAPTIONS));
    let (captions, mut snapshot, outcome) =
        compute(move || (Captions::of(&snapshot, &own, &outcome), snapshot, outcome)).await;
    while let Some(job) = captions.as_ref().and_then(|captions| captions.next(&snapshot, request, outcome.now))
        && Moment::now() < deadline
        && read_into(buffer, &mut snapshot, job, deadline).await
    {}
    (snapshot, outcome)
}
