//! A video's sequence parameter set, which comes with its key frames.

use h264_reader::nal::sps::SeqParameterSet;
use h264_reader::nal::{NalHeader, WritableNal};
use h264_reader::rbsp::{BitReader, decode_nal};

use super::units::nal_units;
use crate::adapter::colors::Colors;

const MAIN: u8 = 77;
const HIGH: u8 = 100;
/// It has the syntax of High.
const SCALABLE_BASELINE: u8 = 83;
/// OpenH264 refuses a level above 5.2, which a large screen at 120 Hz declares. A level changes no picture.
const HIGHEST_LEVEL: u8 = 52;

/// Returns the colours that `picture` declares, which differ between encoders and which the decoder does not tell.
///
/// Also relabels Main and High. For those OpenH264 holds each picture back in case a B-frame follows, and loses a
/// buffer whenever one is taken out early. It does neither for a Baseline label, and decodes the same. `screenrecord`
/// makes no B-frames.
pub fn read_and_relabel(picture: &mut Vec<u8>) -> Option<Colors> {
    let is_set = |unit: &[u8]| unit.first().is_some_and(|header| header & 0x1f == 7);
    let (_, rest) = nal_units(picture).take(3).find(|(_, unit)| is_set(unit))?;
    let (start, length) = (picture.len() - rest.len(), nal_units(rest).next()?.0);
    let unit = &rest[..=rest[..length].iter().rposition(|&byte| byte != 0)?];
    let mut set = SeqParameterSet::from_bits(BitReader::new(&*decode_nal(unit).ok()?)).ok()?;
    let is_held_back = matches!(set.profile_idc.into(), MAIN | HIGH);
    if is_held_back || set.level_idc > HIGHEST_LEVEL {
        set.profile_idc = if is_held_back { SCALABLE_BASELINE.into() } else { set.profile_idc };
        set.level_idc = set.level_idc.min(HIGHEST_LEVEL);
        let (mut written, place) = (Vec::new(), start..start + unit.len());
        set.write_with_header(NalHeader::new(unit[0]).ok()?, &mut written).ok()?;
        picture.splice(place, written);
    }
    let signal = set.vui_parameters?.video_signal_type?;
    let is_709 = signal.colour_description.is_some_and(|colors| colors.matrix_coefficients == 1);
    Some(Colors::new(is_709, signal.video_full_range_flag))
}
