//! Captures: a span of a buffer, stored to be judged later.

use std::sync::Arc;
use std::time::Duration;

use super::buffer::Buffer;
use super::buffers::Buffers;
use super::results::Viewing;
use super::saving::{self, Kind};
use super::verify::{look, mark_of};
use crate::model::{Moment, Result, VerifyOptions, ms};
use crate::process::compute;
use crate::store::Stored;
use crate::timeline::Mark;

/// A page that is too busy to give its HTML still gets its capture.
const HTML_LIMIT: Duration = ms(3000);

/// Stores what `viewing` saw, or the part of that before `cut`.
pub async fn capture(
    buffers: &Buffers,
    buffer: &Buffer,
    viewing: Viewing,
    event: &str,
    cut: Option<Moment>,
) -> Result<Stored> {
    let html = match buffer.document() {
        Some(document) => tokio::time::timeout(HTML_LIMIT, document.html()).await.ok().and_then(Result::ok).flatten(),
        None => None,
    };
    *buffer.captured.lock() = viewing.answer.now;
    let (store, kind) = (buffers.store.clone(), Kind::Capture { event: event.to_owned(), html, cut });
    compute(move || saving::save(&store, &viewing, kind)).await
}

/// Stores the span since `mark` as a check, which is pending like any other, so that a failure leaves a trace.
pub async fn keep_failure(
    buffers: &Buffers,
    buffer: &Arc<Buffer>,
    mark: Mark,
    expected: String,
    why: String,
) -> Result<Stored> {
    let at_once = Some(Duration::ZERO);
    let options =
        VerifyOptions { expected: Some(expected), timeout: at_once, first_change: at_once, ..VerifyOptions::default() };
    let (viewing, store) = (look(buffers, buffer, mark, options).await?, buffers.store.clone());
    compute(move || saving::save(&store, &viewing, Kind::Stop(why))).await
}

/// The last action, or the last capture if that came later.
pub fn uncaptured_since(buffers: &Buffers, buffer: &Buffer) -> Mark {
    let (mark, captured) =
        (mark_of(buffers, buffer, None).unwrap_or_else(|_| buffer.start_mark()), *buffer.captured.lock());
    if captured > mark.done { Mark::unlisted(captured, String::new()) } else { mark }
}
