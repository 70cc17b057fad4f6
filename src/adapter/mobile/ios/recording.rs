//! Keeps frames coming: from AXe's stream, or from screenshots while there is none.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::sleep;

use super::driver::Driver;
use super::screen::Screen;
use super::stream::{Frame, Stream};
use crate::adapter::{Observation, Sink, polling};
use crate::model::{Moment, Sampling, Size, Source, ms};

const FIRST_RETRY: Duration = ms(2000);
const LONGEST_RETRY: Duration = ms(60_000);
/// AXe takes no frame while it waits to write the last, so a longer pause between two is a gap.
const LONGEST_PAUSE: Duration = ms(250);
/// The simulator has finished turning by then.
const TURNING: Duration = ms(1000);

/// A stream that has been found to show the screen.
struct Opened {
    stream: Stream,
    first: Frame,
    size: Size,
}

/// `axe` is one that can stream.
pub async fn record(screen: &Screen, axe: Option<Driver>, interval: Duration) {
    let Some(axe) = axe else { return poll(screen, &screen.sink, interval).await };
    let (mut opened, mut retry) = (open(screen, &axe).await, FIRST_RETRY);
    loop {
        let reason = match opened {
            Ok(opened) => {
                let began = Moment::now();
                let reason = follow(screen, opened, interval).await;
                retry = if Moment::now() - began > LONGEST_RETRY { FIRST_RETRY } else { retry };
                reason
            }
            Err(reason) => reason,
        };
        opened = Ok(stand_in(screen, &axe, interval, reason, &mut retry).await);
    }
}

async fn poll(screen: &Screen, sink: &Sink, interval: Duration) {
    polling::keep(sink, interval, || screen.poll()).await;
}

async fn open(screen: &Screen, axe: &Driver) -> Result<Opened, String> {
    let shot = screen.reference().await.map_err(|error| error.clause().to_owned())?;
    let (size, mut stream) = (shot.size(), Stream::start(axe.stream_command(), shot)?);
    Ok(Opened { first: stream.next().await?, stream, size })
}

/// Returns why the stream ended.
async fn follow(screen: &Screen, Opened { mut stream, first, size }: Opened, interval: Duration) -> String {
    let mut last = first.at;
    screen.disproof.send_replace(None);
    screen.sink.sampling(Sampling::Stream);
    screen.sink.source(Source::Live);
    screen.show(first, size);
    let frames = async {
        loop {
            match stream.next().await {
                Ok(frame) => {
                    if frame.at - last > LONGEST_PAUSE {
                        screen.sink.gap(last, "AXe's video paused");
                    }
                    last = frame.at;
                    screen.show(frame, size);
                }
                Err(reason) => break (last, reason),
            }
        }
    };
    // Nothing announces a turn, and the stream shows the app on its side after one.
    let turns = async {
        loop {
            screen.upheaval.notified().await;
            sleep(TURNING).await;
            let _ = screen.check_stream().await;
        }
    };
    let mut disproof = screen.disproof.subscribe();
    let disproved = async { disproof.wait_for(Option::is_some).await.ok().and_then(|disproof| *disproof) };
    let (since, reason) = tokio::select! {
        end = frames => end,
        Some((since, why)) = disproved => (since, why.to_owned()),
        never = turns => never,
    };
    screen.activity.lose_sight();
    // From now on, a verify waits for the next screenshot.
    screen.sink.sampling(Sampling::Every(interval));
    screen.sink.gap(since, &reason);
    screen.streamed.send_replace(None);
    reason
}

/// Polls screenshots until another stream works.
async fn stand_in(screen: &Screen, axe: &Driver, interval: Duration, reason: String, retry: &mut Duration) -> Opened {
    let reason = Arc::new(Mutex::new(reason));
    let (own, told) = (screen.sink.clone(), reason.clone());
    let sink = Sink::new(move |observation| match observation {
        Observation::Source(Source::Live) => own.source(Source::Fallback(told.lock().clone())),
        other => own.send(other),
    });
    let reopen = async {
        loop {
            sleep(std::mem::replace(retry, (*retry * 2).min(LONGEST_RETRY))).await;
            match open(screen, axe).await {
                Ok(opened) => break opened,
                Err(why) => *reason.lock() = why,
            }
        }
    };
    tokio::select! {
        opened = reopen => opened,
        () = poll(screen, &sink, interval) => std::future::pending().await,
    }
}
