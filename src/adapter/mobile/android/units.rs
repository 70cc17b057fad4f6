//! Cuts an H.264 byte stream into pictures. Nothing marks a picture's end but the start of the next.

use h264_reader::rbsp::{BitRead, BitReader, ByteReader};

use crate::model::Moment;

const START: [u8; 3] = [0, 0, 1];

/// The NAL units of one picture, and when its first byte arrived.
#[derive(Debug, PartialEq, Eq)]
pub struct Unit {
    pub arrived: Moment,
    pub bytes: Vec<u8>,
}

/// More of a picture came after it had been taken for whole.
#[derive(Debug, PartialEq, Eq)]
pub struct Cut;

#[derive(Default)]
pub struct Splitter {
    bytes: Vec<u8>,
    arrived: Moment,
    /// No NAL unit starts before this that has not been looked at.
    searched: usize,
    has_slice: bool,
    has_begun: bool,
    /// What was printed ahead of the video.
    pub words: String,
}

/// Each NAL unit in `bytes`, with all that follows it.
pub fn nal_units(bytes: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    memchr::memmem::find_iter(bytes, &START).map(|at| (at, &bytes[at + START.len()..]))
}

impl Unit {
    /// Whether it is predicted from a later picture too.
    pub fn has_b_slices(&self) -> bool {
        let slice_type = |slice: &[u8]| {
            let mut bits = BitReader::new(ByteReader::skipping_h264_header(slice));
            bits.read_ue("first_mb_in_slice").and_then(|_| bits.read_ue("slice_type")).ok()
        };
        let is_b = |(_, unit): (usize, &[u8])| {
            let head = &unit[..unit.len().min(8)];
            head.first().is_some_and(|header| header & 0x1f == 1) && matches!(slice_type(head), Some(1 | 6))
        };
        nal_units(&self.bytes).any(is_b)
    }
}

impl Splitter {
    /// Returns the pictures that `chunk` shows to be whole.
    pub fn push(&mut self, at: Moment, chunk: &[u8]) -> Result<Vec<Unit>, Cut> {
        if self.bytes.is_empty() {
            self.arrived = at;
        }
        self.bytes.extend_from_slice(chunk);
        if !self.has_begun {
            let text = self.bytes.iter().position(|&byte| byte == 0).unwrap_or(self.bytes.len());
            if self.words.len() < 2000 {
                self.words += &String::from_utf8_lossy(&self.bytes[..text]);
            }
            self.bytes.drain(..text);
            (self.has_begun, self.arrived) = (!self.bytes.is_empty(), at);
        }
        let mut whole = Vec::new();
        loop {
            let next = nal_units(&self.bytes[self.searched..]).next();
            let Some((offset, &[header, first, ..])) = next else {
                // A start code may be half there.
                self.searched = self.searched.max(self.bytes.len().saturating_sub(START.len() + 1));
                break;
            };
            let (start, is_slice) = (self.searched + offset, matches!(header & 0x1f, 1 | 5));
            // A slice's first bit says that it starts at the top left.
            let opens = if is_slice { first & 0x80 != 0 } else { matches!(header & 0x1f, 6..=9) };
            self.searched = start + START.len();
            if opens && self.has_slice {
                let rest = self.bytes.split_off(start);
                whole.push(Unit { arrived: self.arrived, bytes: std::mem::replace(&mut self.bytes, rest) });
                (self.arrived, self.searched, self.has_slice) = (at, START.len(), false);
            } else if is_slice && !opens && !self.has_slice {
                return Err(Cut);
            }
            self.has_slice |= is_slice;
        }
        let lead = self.bytes.iter().position(|&byte| byte != 0);
        if lead.is_some_and(|zeros| zeros < 2 || self.bytes[zeros] != 1) { Err(Cut) } else { Ok(whole) }
    }

    /// When the picture that is not known to be whole began to arrive.
    pub fn picture_since(&self) -> Option<Moment> {
        self.has_slice.then_some(self.arrived)
    }

    /// Takes the picture that has begun for whole, after a silence.
    pub fn flush(&mut self) -> Option<Unit> {
        std::mem::take(&mut self.has_slice).then(|| {
            self.searched = 0;
            Unit { arrived: self.arrived, bytes: std::mem::take(&mut self.bytes) }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEY: &[u8] = b"\0\0\0\x01\x67sps\0\0\0\x01\x68pps\0\0\x01\x65\x88top\0\0\x01\x65\x40bottom";
    const NEXT: &[u8] = b"\0\0\x01\x41\x9aonly";

    #[test]
    fn pictures_are_the_same_however_the_bytes_come() {
        let (stream, mut random) = ([b"WARNING: retrying\n", KEY, NEXT, NEXT].concat(), fastrand::Rng::with_seed(2));
        for _ in 0..300 {
            let (mut splitter, mut rest, mut units) = (Splitter::default(), &stream[..], Vec::new());
            while !rest.is_empty() {
                let chunk = rest.split_off(..random.usize(1..=rest.len().min(20))).unwrap();
                units.extend(splitter.push(Moment::default(), chunk).unwrap());
            }
            let pictures: Vec<Vec<u8>> = units.into_iter().chain(splitter.flush()).map(|unit| unit.bytes).collect();
            assert_eq!(pictures, [KEY, NEXT, NEXT]);
            assert_eq!(splitter.words, "WARNING: retrying\n");
        }
    }

    #[test]
    fn b_slices_are_told_from_the_others() {
        let cases: [(&[u8], bool); 5] = [
            (KEY, false),
            (NEXT, false),
            (b"\0\0\x01\x01\x9eonly", true),
            (b"\0\0\x01\x41\xa8only", true),
            (b"\0\0\x01\x01", false),
        ];
        for (bytes, has_any) in cases {
            assert_eq!(Unit { arrived: Moment::default(), bytes: bytes.to_vec() }.has_b_slices(), has_any, "{bytes:?}");
        }
    }

    #[test]
    fn the_rest_of_a_picture_that_was_taken_too_early_is_noticed() {
        for (cut, is_noticed) in [(KEY.len() - 3, true), (KEY.len() - 11, true), (KEY.len(), false)] {
            let mut splitter = Splitter::default();
            splitter.push(Moment::default(), &KEY[..cut]).unwrap();
            splitter.flush().unwrap();
            assert_eq!(splitter.push(Moment::default(), &[&KEY[cut..], NEXT].concat()).is_err(), is_noticed);
        }
    }
}
