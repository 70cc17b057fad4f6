//! The one loop for sources that can only be polled.

use std::time::Duration;

use tokio::time::{MissedTickBehavior, interval};

use super::sink::Sink;
use crate::model::{Error, Moment, Picture, Result, Sampling, Source, ms};

/// Failures in a row after which the source counts as gone.
const PATIENCE: u32 = 3;
const RETRY: Duration = ms(1000);

/// A picture, with the time at which its taking began if it had to wait for its turn.
pub struct Shot {
    pub at: Option<Moment>,
    pub picture: Picture,
}

impl From<Picture> for Shot {
    fn from(picture: Picture) -> Self {
        Self { at: None, picture }
    }
}

/// The state of a source that gives no picture for this reason.
pub fn lost(error: &Error) -> Source {
    Source::Lost(error.clause().to_owned())
}

/// Takes a picture every `period`, and tells the sink of gaps, of the interval that is reached, and of a source that is
/// lost or back. It never returns: drop it to stop.
pub async fn poll<Grab: Future<Output = Result<Picture>>>(sink: &Sink, period: Duration, grab: impl Fn() -> Grab) {
    keep(sink, period, grab).await;
}

/// The same for pictures that may bring their own time.
pub async fn keep<Grab, T: Into<Shot>>(sink: &Sink, period: Duration, grab: impl Fn() -> Grab)
where
    Grab: Future<Output = Result<T>>,
{
    loop {
        let grab_live = async || grab().await.inspect(|_| sink.source(Source::Live));
        let error = run(sink, period, grab_live).await;
        sink.source(lost(&error));
        let since = Moment::now();
        while grab().await.is_err() {
            tokio::time::sleep(RETRY).await;
        }
        sink.gap(since, "the source was giving no picture");
    }
}

/// Takes a picture every `period` until `grab` keeps failing, and returns its last error. Drop it to stop.
pub async fn run<Grab, T: Into<Shot>>(sink: &Sink, period: Duration, mut grab: impl FnMut() -> Grab) -> Error
where
    Grab: Future<Output = Result<T>>,
{
    let mut ticks = interval(period);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let (mut reached, mut failures) = (period, 0);
    let mut last: Option<Moment> = None;
    loop {
        ticks.tick().await;
        // Stamped with the start: the picture may be that old, and must not pass for the result of a later action.
        let began = Moment::now();
        match grab().await.map(Into::into) {
            Ok(Shot { at, picture }) => {
                let at = at.unwrap_or(began);
                let since = last.map_or(period, |last| at - last);
                if let Some(last) = last.filter(|_| failures > 0 || since > reached * 3) {
                    sink.gap(last, "the source was slow or failed to give a picture");
                }
                // Never less than this picture took, so that the first answers do not promise too much.
                reached = ((reached * 3 + since) / 4).max(period).max(Moment::now() - at);
                sink.sampling(Sampling::Every(reached));
                sink.frame(at, picture);
                (last, failures) = (Some(at), 0);
            }
            Err(error) if failures + 1 == PATIENCE => return error,
            Err(_) => failures += 1,
        }
    }
}
