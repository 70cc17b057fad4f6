//! A buffer's mocks and its throttle, and the requests that it has made.

use super::buffer::Buffer;
use super::buffers::Buffers;
use super::verify::mark_of;
use crate::model::{Error, Result, RuleChange, TargetKind};
use crate::timeline::{Mark, Request};

/// If the adapter refuses the new rules, the old ones stay.
pub async fn change(buffer: &Buffer, change: RuleChange) -> Result<()> {
    let _turn = buffer.action_turn.lock().await;
    buffer.check_running()?;
    let before = buffer.rules();
    buffer.network.0.lock().apply(change)?;
    let shaped = buffer.session.shape_network(&buffer.network).await;
    shaped.inspect_err(|_| *buffer.network.0.lock() = before)
}

/// Those that began since the mark.
pub async fn requests(buffers: &Buffers, buffer: &Buffer, since: Option<&str>) -> Result<(Mark, Vec<Request>)> {
    if buffer.info().kind != TargetKind::Page {
        return Err(Error::new("This target's requests cannot be seen.").next("That takes a page in a browser."));
    }
    let mark = mark_of(buffers, buffer, since)?;
    buffer.catch_up().await;
    let mut requests = buffer.timeline().requests.all();
    requests.retain(|request| request.started >= mark.at);
    Ok((mark, requests))
}
