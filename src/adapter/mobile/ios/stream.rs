//! One run of `axe stream-video`: its bytes into frames, for as long as that works.

use std::io::{self, PipeReader, Read};
use std::process::{Command, Stdio};
use std::time::Duration;

use tokio::sync::mpsc::{Receiver, Sender, channel};
use tokio::time::timeout;

use super::layout::Layout;
use crate::adapter::mosaic::Canvas;
use crate::model::text::{quote_up_to, tail};
use crate::model::{Moment, Picture, Pixels, Rect, ms};
use crate::process::{OutputTail, Process};

/// AXe sends frames at a fixed rate, even of a still screen. So a silence this long is its end.
const SILENCE: Duration = ms(4000);
const FIRST_SILENCE: Duration = ms(8000);

pub struct Frame {
    pub at: Moment,
    /// The picture and the box around its changes. `None` if it is the same as the last.
    pub change: Option<(Picture, Rect)>,
}

/// Dropping it ends AXe.
pub struct Stream {
    frames: Receiver<Result<Frame, String>>,
    patience: Duration,
    said: OutputTail,
    _process: Process,
}

impl Stream {
    /// `shot` is a screenshot from just now. An error here and in `next` says why there is no stream.
    pub fn start(mut command: Command, shot: Pixels) -> Result<Self, String> {
        let spawn = move || {
            let ((video, their_video), (errors, their_errors)) = (io::pipe()?, io::pipe()?);
            command.stdin(Stdio::null()).stdout(their_video).stderr(their_errors);
            io::Result::Ok((Process::spawn(command, None)?, video, errors))
        };
        let (process, video, errors) = spawn().map_err(|error| format!("AXe did not start: {error}"))?;
        let (sender, frames) = channel(4);
        // It ends when AXe does.
        std::thread::spawn(move || read(video, &shot, &sender));
        Ok(Self { frames, patience: FIRST_SILENCE, said: OutputTail::of(errors), _process: process })
    }

    pub async fn next(&mut self) -> Result<Frame, String> {
        match timeout(std::mem::replace(&mut self.patience, SILENCE), self.frames.recv()).await {
            Ok(Some(frame)) => frame,
            Ok(None) => {
                Err(format!("AXe's video ended with {}", quote_up_to(tail(&self.said.complete().await, 200), 200)))
            }
            Err(_) => Err("AXe's video fell silent".into()),
        }
    }
}

fn read(mut video: PipeReader, shot: &Pixels, frames: &Sender<Result<Frame, String>>) -> Option<()> {
    let mut frame = vec![0; Layout::sample_length(shot.size())];
    video.read_exact(&mut frame).ok()?;
    let Some(layout) = Layout::find(&frame, shot) else {
        // The simulator's memory is always upright.
        let is_turned = shot.size().width > shot.size().height;
        let why = if is_turned { "the simulator is turned" } else { "AXe's video does not match a screenshot" };
        return frames.blocking_send(Err(why.into())).ok();
    };
    let rest = frame.len().next_multiple_of(layout.length) - frame.len();
    video.read_exact(&mut frame[..rest]).ok()?;
    let (mut canvas, mut last) = (Canvas::new(layout.size), None::<Vec<u8>>);
    frame = vec![0; layout.length];
    loop {
        video.read_exact(&mut frame[..1]).ok()?;
        let at = Moment::now();
        video.read_exact(&mut frame[1..]).ok()?;
        let change = paint(&mut canvas, layout, &frame, last.as_deref()).map(|area| (canvas.picture(area, at), area));
        frames.blocking_send(Ok(Frame { at, change })).ok()?;
        frame = last.replace(frame).unwrap_or_else(|| vec![0; layout.length]);
    }
}

/// Paints what differs from the `last` frame, and returns the box around that.
fn paint(canvas: &mut Canvas, layout: Layout, frame: &[u8], last: Option<&[u8]>) -> Option<Rect> {
    let paint_row = |y: usize| {
        let pixels = layout.row(frame, y).as_chunks::<4>().0;
        let (left, right) = match last.map(|last| layout.row(last, y).as_chunks::<4>().0) {
            Some(old) if old.as_flattened() == pixels.as_flattened() => return None,
            Some(old) => {
                let differs = |x: &usize| old[*x] != pixels[*x];
                ((0..old.len()).find(differs)?, (0..old.len()).rfind(differs)? + 1)
            }
            None => (0, pixels.len()),
        };
        let area = Rect::from_edges(left as i32, y as i32, right as i32, y as i32 + 1);
        for (rgb, &[blue, green, red, _]) in canvas.row(area, area.y).as_chunks_mut().0.iter_mut().zip(&pixels[left..])
        {
            *rgb = [red, green, blue];
        }
        Some(area)
    };
    (0..layout.size.height as usize).filter_map(paint_row).reduce(Rect::union)
}
