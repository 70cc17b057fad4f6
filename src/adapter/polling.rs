//! The one loop for sources that can only be polled.

use std::time::Duration;

use futures_util::future::OptionFuture;
use tokio::time::sleep;

use super::poll_rate::PollRate;
use super::sink::{Marks, Sink};
use crate::model::{Error, Moment, Picture, Result, Sampling, Source, ms};

/// Failures in a row after which the source counts as gone.
const PATIENCE: u32 = 3;
const RETRY: Duration = ms(1000);
/// A timer that fires this late does not put the later pictures off.
const TIMER_SLACK: Duration = ms(3);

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
/// lost or back. Unless the user has given an interval, it goes as fast as `grab` allows after a mark and while the
/// picture changes. It never returns: drop it to stop.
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
            sleep(RETRY).await;
        }
        sink.gap(since, "the source was giving no picture");
    }
}

/// Takes pictures as [`poll`] does until `grab` keeps failing, and returns its last error. Drop it to stop.
pub async fn run<Grab, T: Into<Shot>>(sink: &Sink, period: Duration, mut grab: impl FnMut() -> Grab) -> Error
where
    Grab: Future<Output = Result<T>>,
{
    let (mut due, mut failures) = (Moment::now(), 0);
    let (mut marks, mut rate) = (sink.marks.clone(), PollRate::new(period, sink.marks.is_none()));
    loop {
        // Stamped with the start: the picture may be that old, and must not pass for the result of a later action.
        let began = Moment::now();
        let shot = grab().await.map(Into::into);
        rate.expect(marks.as_mut().and_then(|marks| *marks.borrow_and_update()));
        match shot {
            Ok(Shot { at, picture }) => {
                let at = at.unwrap_or(began);
                let coverage = rate.note(at, Moment::now() - began, picture.fingerprint(), failures > 0);
                if let Some(last) = coverage.gap_from {
                    sink.gap(last, "the source was slow or failed to give a picture");
                }
                sink.sampling(Sampling::Every(coverage.interval));
                sink.frame(at, picture);
                failures = 0;
            }
            Err(error) if failures + 1 == PATIENCE => return error,
            Err(_) => failures += 1,
        }
        // A source that fails is given its time to recover.
        due = due.max(began - TIMER_SLACK) + if failures > 0 { period } else { rate.interval(Moment::now()) };
        tokio::select! {
            () = sleep(due - Moment::now()) => {}
            Some(Ok(())) = OptionFuture::from(marks.as_mut().map(Marks::changed)), if failures == 0 => due = Moment::now(),
        }
    }
}
