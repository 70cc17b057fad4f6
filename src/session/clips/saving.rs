//! Writes a buffer's span as a clip.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::{cutting, pending};
use crate::model::{Error, Id, Interval, Rect, Result, Size, VerifyOptions, ms};
use crate::process::compute;
use crate::render::clip::{self, Clip, ClipFormat};
use crate::session::buffer::Buffer;
use crate::session::buffers::Buffers;
use crate::session::results::Viewing;
use crate::session::verify::{look, mark_of};
use crate::store;
use crate::timeline::{BufferInfo, Mark};

const LONGEST: Duration = ms(120_000);
/// The clip of a failed test begins with the earliest action that is this close to the last.
const LAST_STEPS: Duration = ms(6000);

pub struct SavedClip {
    pub buffer: BufferInfo,
    pub path: PathBuf,
    pub bytes: usize,
    pub size: Size,
    pub length: Duration,
    pub step: Duration,
    /// How long each state that is held really lasted.
    pub held: Vec<Duration>,
    /// From the start of the span.
    pub thinned: Vec<(Duration, Duration)>,
    /// How much of the span's start was no longer kept.
    pub evicted: Duration,
}

async fn view(buffers: &Buffers, buffer: &Arc<Buffer>, mark: Mark, span: Option<Duration>) -> Result<Viewing> {
    look(buffers, buffer, mark, VerifyOptions { span, first_change: Some(Duration::ZERO), ..VerifyOptions::default() })
        .await
}

/// `region` is in the pixels of the model's image.
pub async fn save(
    buffers: &Buffers,
    buffer: &Arc<Buffer>,
    path: &str,
    (since, span): (Option<&str>, Option<Duration>),
    region: Option<Rect>,
) -> Result<SavedClip> {
    let path = buffers.config.path(path);
    let (format, mark) = (ClipFormat::of(&path)?, mark_of(buffers, buffer, since)?);
    store::check_new(&path)?;
    let region = region.map(|region| buffer.view()?.region_to_source(region)).transpose()?;
    let check_length = |length: Duration| match length > LONGEST {
        true => Err(Error::new(format!("The span is longer than {} s.", LONGEST.as_secs()))
            .nothing_was("written")
            .next("Pass a later `since`, or a smaller `span_ms`.")),
        false => Ok(()),
    };
    span.into_iter().try_for_each(check_length)?;
    let (Viewing { answer, snapshot, .. }, marks) = (view(buffers, buffer, mark, span).await?, buffer.actions());
    let during = if answer.has_fixed_end {
        Interval::new(answer.mark.at, answer.now)
    } else {
        cutting::telling_part(&snapshot, &answer, &marks)
    };
    check_length(during.end - answer.mark.at)?;
    let clip = Clip { region, ..cutting::cut(&snapshot, &answer, &marks, during) };
    let evicted = snapshot.horizon.map_or(Duration::ZERO, |horizon| horizon - answer.mark.at);
    compute(move || {
        let file = clip::encode(&clip, format)?;
        store::write_new(&path, &file.bytes)?;
        let start = clip.frames.first().map_or(during.start, |first| first.at.max(during.start));
        Ok(SavedClip {
            buffer: answer.buffer,
            path,
            bytes: file.bytes.len(),
            size: file.size,
            length: file.length,
            step: file.step,
            held: clip.held.iter().map(|(_, length)| *length).collect(),
            thinned: clip.thinned.iter().map(|time| (time.start - start, time.end - start)).collect(),
            evicted,
        })
    })
    .await
}

/// Stores a clip of a test's last steps with the check of the step that failed.
pub async fn keep_last_steps(buffers: &Buffers, buffer: &Arc<Buffer>, check: Id) {
    let marks = buffer.actions();
    let first = marks.last().and_then(|last| marks.iter().find(|mark| last.at - mark.at <= LAST_STEPS));
    let mark = first.cloned().unwrap_or_else(|| buffer.start_mark());
    let options = VerifyOptions { timeout: Some(Duration::ZERO), ..VerifyOptions::default() };
    let Ok(Viewing { answer, snapshot, .. }) = look(buffers, buffer, mark, options).await else { return };
    let (during, store) = (cutting::telling_part(&snapshot, &answer, &marks), buffers.store.clone());
    let clip = cutting::cut(
        &snapshot,
        &answer,
        &marks,
        Interval::new(during.start.max(during.end - LAST_STEPS * 3), during.end),
    );
    compute(move || pending::keep(&store, check, &clip)).await;
}
