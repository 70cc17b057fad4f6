//! One run of `screenrecord`: its bytes into frames, for as long as that works.

use std::sync::Arc;
use std::time::Duration;

use openh264::decoder::Decoder;
use openh264::formats::YUVSource;
use parking_lot::Mutex;
use tokio::sync::mpsc::{Receiver, Sender, channel};
use tokio::time::timeout;

use super::pace::{Pace, Step};
use super::painter::{Painted, Painter};
use super::parameters;
use super::planes::Planes;
use super::shell::Job;
use super::units::{Splitter, Unit};
use crate::adapter::colors::Colors;
use crate::model::text::quote_up_to;
use crate::model::{Moment, Size, ms};

/// Further behind than this, only a new and smaller stream helps.
const HOPELESS: Duration = ms(1500);
/// Messages from the decoder to the painter: those of about three pictures.
const QUEUE: usize = 9;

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

/// What the decoder has for the painter, in the stream's order.
enum Decoded {
    Pending(Option<Moment>),
    Picture { arrived: Moment, planes: Planes, colors: Colors, is_fleeting: bool },
    Skipped(Moment),
}

/// A picture that nothing follows for `silence` is taken for whole. Decoding and painting run side by side, since at
/// 120 Hz each takes most of a core.
pub async fn play(job: Job, painter: Arc<Mutex<Painter>>, silence: Duration, audience: &impl Audience) -> End {
    let (sender, receiver) = channel(QUEUE);
    let decoding = async { Ok(decode_all(job, silence, sender).await) };
    match tokio::try_join!(decoding, paint_all(receiver, painter, audience)) {
        Ok((end, ())) | Err(end) => end,
    }
}

async fn decode_all(mut job: Job, silence: Duration, decoded: Sender<Decoded>) -> End {
    let Ok(decoder) = Decoder::new() else { return End::Undecodable };
    let (decoder, mut splitter) = (Arc::new(Mutex::new(decoder)), Splitter::default());
    let (mut last_arrival, mut pace, mut colors) = (Moment::now(), Pace::default(), Colors::default());
    // The painter outlives this.
    let send = async |message| drop(decoded.send(message).await);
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
        for mut unit in units {
            let (arrived, lag) = (unit.arrived, Moment::now() - last_arrival);
            if lag > HOPELESS {
                return End::Overrun;
            }
            // OpenH264 gives wrong pictures for these, and no error.
            if unit.has_b_slices() {
                return End::Undecodable;
            }
            send(Decoded::Pending(Some(arrived))).await;
            colors = parameters::read_and_relabel(&mut unit.bytes).unwrap_or(colors);
            // Running late, the next picture is there whether or not this one lasted.
            let is_fleeting = is_fleeting && last_arrival - arrived < ms(50);
            let (step, decoder) = (pace.step(arrived, lag, is_fleeting), decoder.clone());
            match tokio::task::spawn_blocking(move || decode(&mut decoder.lock(), &unit, step == Step::Paint)).await {
                Ok(Ok(Some(planes))) => send(Decoded::Picture { arrived, planes, colors, is_fleeting }).await,
                Ok(Ok(None)) if step == Step::Skip => send(Decoded::Skipped(arrived)).await,
                Ok(Ok(None)) => {}
                _ if end.is_some() => {}
                // What was cut short does not decode, and its rest tells that from a picture that never would.
                _ => match timeout(ms(400), job.next()).await {
                    Ok(Ok(Some((at, chunk)))) if splitter.push(at, &chunk).is_err() => return End::Cut,
                    _ => return End::Undecodable,
                },
            }
        }
        send(Decoded::Pending(splitter.picture_since())).await;
        if let Some(end) = end {
            return end;
        }
    }
}

fn decode(decoder: &mut Decoder, unit: &Unit, is_wanted: bool) -> Result<Option<Planes>, End> {
    // A picture that the decoder holds back would be shown late, or never.
    let video = decoder.decode(&unit.bytes).ok().flatten().ok_or(End::Undecodable)?;
    let ((width, height), (y, u, v)) = (video.dimensions(), video.strides());
    let size = Size::new(width as u32, height as u32);
    Ok(is_wanted.then(|| Planes::copy_of(size, [(video.y(), y), (video.u(), u), (video.v(), v)])))
}

async fn paint_all(
    mut decoded: Receiver<Decoded>,
    painter: Arc<Mutex<Painter>>,
    audience: &impl Audience,
) -> Result<(), End> {
    let mut was_letterboxed = false;
    while let Some(message) = decoded.recv().await {
        match message {
            Decoded::Pending(arrived) => audience.pending(arrived),
            Decoded::Skipped(arrived) => audience.skipped(arrived),
            Decoded::Picture { arrived, planes, colors, is_fleeting } => {
                let painter = painter.clone();
                let paint = move || {
                    let mut painter = painter.lock();
                    painter.colors = colors;
                    painter.paint(planes, is_fleeting, arrived)
                };
                let painted = tokio::task::spawn_blocking(paint).await.map_err(|_| End::Undecodable)?;
                let is_letterboxed = painted.as_ref().map_or(was_letterboxed, |painted| painted.is_letterboxed);
                // Nobody saw the screen like that, so it must not become a state.
                if !std::mem::replace(&mut was_letterboxed, is_letterboxed)
                    && is_letterboxed
                    && audience.is_turned().await
                {
                    return Err(End::Turned);
                }
                audience.show(arrived, painted);
            }
        }
    }
    Ok(())
}
