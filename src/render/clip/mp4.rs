//! H.264 in an MP4 file. A frame lasts for as long as its picture did, so a still screen costs next to nothing.

use std::time::Duration;

use image::RgbImage;
use muxide::api::{MuxerBuilder, VideoCodec};
use openh264::OpenH264API;
use openh264::encoder::{
    Complexity, Encoder, EncoderConfig, FrameRate, FrameType, QpRange, RateControlMode, UsageType, VuiConfig,
};
use openh264::formats::{RgbSliceU8, YUVBuffer};

use crate::model::{Error, Result, Size, ms};

/// Motion is held to about this, which makes ten seconds under 2 MB.
const BYTES_A_SECOND: f64 = 130_000.0;
/// A clip may be this far ahead of that, as it is after its first picture.
const AHEAD: f64 = 400_000.0;
/// The encoder's own rate control skips frames, and one may be the flash. So the quantiser is raised in these steps.
const QUANTISERS: [u8; 5] = [24, 30, 35, 40, 45];
/// A still picture is repeated this often, since some players stall on a longer frame.
const LONGEST_FRAME: Duration = ms(250);
/// The last frame's length is not stored, so the picture ends on two short ones.
const LAST_FRAMES: Duration = ms(10);
/// A key frame is what a player seeks to, and where the quantiser may change.
const KEY_FRAMES_APART: std::ops::Range<Duration> = ms(700)..ms(10_000);

fn failed(error: impl std::fmt::Display) -> Error {
    Error::new(format!("The MP4 could not be encoded: {error}.")).next("Try a .gif.")
}

fn encoder(quantiser: u8) -> Result<Encoder> {
    let config = EncoderConfig::new()
        .usage_type(UsageType::ScreenContentRealTime)
        .complexity(Complexity::Low)
        .rate_control_mode(RateControlMode::Bufferbased)
        .max_frame_rate(FrameRate::from_hz(30.0))
        .qp(QpRange::new(quantiser, quantiser))
        .skip_frames(false)
        .adaptive_quantization(false)
        .background_detection(false)
        .vui(VuiConfig::bt601());
    Encoder::with_api_config(OpenH264API::from_source(), config).map_err(failed)
}

pub fn encode(size: Size, frames: &mut dyn Iterator<Item = Result<(RgbImage, Duration)>>) -> Result<Vec<u8>> {
    let (dimensions, mut bytes) = ((size.width as usize, size.height as usize), Vec::new());
    let muxer = MuxerBuilder::new(&mut bytes).video(VideoCodec::H264, size.width, size.height, 30.0);
    let mut muxer = muxer.with_fast_start(true).build().map_err(failed)?;
    let (mut own, mut grade, mut began) = (encoder(QUANTISERS[0])?, 0, Duration::ZERO);
    // All bytes so far, and those since the last key frame without it.
    let (mut written, mut recent) = (0.0, 0.0);
    let mut write = |planes: &YUVBuffer, at: Duration| {
        let is_over = written > AHEAD + BYTES_A_SECOND * at.as_secs_f64();
        let is_too_dear =
            is_over && recent > BYTES_A_SECOND * (at - began).as_secs_f64() && grade + 1 < QUANTISERS.len();
        if at - began >= if is_too_dear { KEY_FRAMES_APART.start } else { KEY_FRAMES_APART.end } {
            grade = if is_over { grade + usize::from(is_too_dear) } else { grade.saturating_sub(1) };
            (own, began, recent) = (encoder(QUANTISERS[grade])?, at, 0.0);
        }
        let stream = own.encode(planes).map_err(failed)?;
        let (is_key, packet) = (stream.frame_type() == FrameType::IDR, stream.to_vec());
        (written, recent) =
            (written + packet.len() as f64, recent + if at == began { 0.0 } else { packet.len() as f64 });
        muxer.write_video(at.as_secs_f64(), &packet, is_key).map_err(failed)
    };
    let (mut planes, mut at) = (YUVBuffer::new(dimensions.0, dimensions.1), Duration::ZERO);
    for frame in frames {
        let (image, length) = frame?;
        planes.read_rgb8(RgbSliceU8::new(&image, dimensions));
        let count = length.div_duration_f32(LONGEST_FRAME).ceil().max(1.0) as u32;
        (0..count).try_for_each(|index| write(&planes, at + length * index / count))?;
        at += length;
    }
    [at - LAST_FRAMES * 2, at - LAST_FRAMES].into_iter().try_for_each(|at| write(&planes, at))?;
    muxer.finish().map_err(failed)?;
    Ok(bytes)
}
