//! One run of `screenrecord`: its bytes into frames, for as long as that works.

use std::sync::Arc;
use std::time::Duration;

use openh264::decoder::Decoder;
use openh264::formats::YUVSource;
use parking_lot::Mutex;
use tokio::time::timeout;

use super::painter::{Painted, Painter, Plane};
use super::parameters;
use super::shell::Job;
use super::units::{Splitter, Unit};
use crate::model::text::quote_up_to;
use crate::model::{Moment, Size, ms};

/// Further behind than this, pictures are decoded, as they must be, but only some become frames.
const BEHIND: Duration = ms(200);
const WHILE_BEHIND: Duration = ms(33);
/// Further behind than this, only a new and smaller stream helps.
const HOPELESS: Duration = ms(1500);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    /// With what the command printed.
    Closed(String),
    Undecodable,
    /// A pause within a picture was taken for its end.
    Cut,
    Overrun,
    /// A screenshot showed a change that it did not.
    Stalled,
    Turned,
}

impl End {
    pub fn reason(&self) -> String {
        match self {
            Self::Closed(words) if words.trim().is_empty() => "screenrecord ended".into(),
            Self::Closed(words) => format!("screenrecord said {}", quote_up_to(words, 200)),
            Self::Undecodable => "the device's video cannot be decoded".into(),
            Self::Cut => "a frame came in pieces, too far apart".into(),
            Self::Stalled => "the device's video stalled".into(),
            Self::Turned => "the screen was turned".into(),
            Self::Overrun => "frames came faster than they could be decoded".into(),
        }
    }
}

/// Takes what a stream brings.
pub trait Audience {
    /// The oldest picture that has arrived and is not a frame yet, if there is one.
    fn pending(&self, arrived: Option<Moment>);

    /// `painted` is `None` for a picture that is the same as the last.
    fn show(&self, arrived: Moment, painted: Option<Painted>);

    fn skipped(&self, arrived: Moment);

    /// Whether the display is no longer the one that the stream was started for.
    fn is_turned(&self) -> impl Future<Output = bool> + Send;
}

/// A picture that nothing follows for `silence` is taken for whole.
pub async fn play(mut job: Job, painter: Arc<Mutex<Painter>>, silence: Duration, audience: &impl Audience) -> End {
    let Ok(decoder) = Decoder::new() else { return End::Undecodable };
    let (decoder, mut splitter) = (Arc::new(Mutex::new(decoder)), Splitter::default());
    let (mut last_arrival, mut last_shown, mut was_letterboxed) = (Moment::now(), Moment::default(), false);
    loop {
        let next = match splitter.picture_since() {
            Some(_) => timeout(last_arrival + silence - Moment::now(), job.next()).await.ok(),
            None => Some(job.next().await),
        };
        let (units, is_fleeting, end) = match next {
            Some(Ok(Some((at, chunk)))) => {
                last_arrival = at;
                let Ok(units) = splitter.push(at, &chunk) else { return End::Cut };
                (units, true, None)
            }
            Some(_) => (splitter.flush().into_iter().collect(), false, Some(End::Closed(splitter.words.clone()))),
            None => (splitter.flush().into_iter().collect(), false, None),
        };
        for unit in units {
            let (arrived, lag) = (unit.arrived, Moment::now() - last_arrival);
            if lag > HOPELESS {
                return End::Overrun;
            }
            audience.pending(Some(arrived));
            // Running late, the next picture is there whether or not this one lasted.
            let is_fleeting = is_fleeting && last_arrival - arrived < ms(50);
            let is_wanted = !is_fleeting || lag < BEHIND || arrived - last_shown >= WHILE_BEHIND;
            let (decoder, painter) = (decoder.clone(), painter.clone());
            let work = move || decode(&mut decoder.lock(), &mut painter.lock(), unit, is_wanted.then_some(is_fleeting));
            match tokio::task::spawn_blocking(work).await {
                Ok(Ok(Some(painted))) => {
                    let is_letterboxed = painted.as_ref().map_or(was_letterboxed, |painted| painted.is_letterboxed);
                    // Nobody saw the screen like that, so it must not become a state.
                    if !std::mem::replace(&mut was_letterboxed, is_letterboxed)
                        && is_letterboxed
                        && audience.is_turned().await
                    {
                        return End::Turned;
                    }
                    audience.show(arrived, painted);
                    last_shown = arrived;
                }
                Ok(Ok(None)) => audience.skipped(arrived),
                _ if end.is_some() => {}
                // What was cut short does not decode, and its rest tells that from a picture that never would.
                _ => match timeout(ms(400), job.next()).await {
                    Ok(Ok(Some((at, chunk)))) if splitter.push(at, &chunk).is_err() => return End::Cut,
                    _ => return End::Undecodable,
                },
            }
        }
        audience.pending(splitter.picture_since());
        if let Some(end) = end {
            return end;
        }
    }
}

/// It is painted only if `is_fleeting` is given.
fn decode(
    decoder: &mut Decoder,
    painter: &mut Painter,
    mut unit: Unit,
    is_fleeting: Option<bool>,
) -> Result<Option<Option<Painted>>, End> {
    painter.colors = parameters::read_and_relabel(&mut unit.bytes).unwrap_or(painter.colors);
    // A picture that the decoder holds back would be shown late, or never.
    let video = decoder.decode(&unit.bytes).ok().flatten().ok_or(End::Undecodable)?;
    let ((width, height), (y, u, v)) = (video.dimensions(), video.strides());
    let planes = [(video.y(), y), (video.u(), u), (video.v(), v)].map(|(levels, stride)| Plane { levels, stride });
    let size = Size::new(width as u32, height as u32);
    Ok(is_fleeting.map(|is_fleeting| painter.paint(planes, size, is_fleeting, unit.arrived)))
}
