//! A command's output, cut to what a reply can carry. The whole goes to a file.

use super::buffer::Buffer;
use crate::model::{Output, redact};
use crate::store::{Store, files};
use crate::verify::{Omission, Printed};

/// For the head and the tail together, as they stand in the reply. Errors and summaries come last, so the tail gets more.
const HEAD: usize = 2800;
const TAIL: usize = 4800;

/// How many bytes of `lines` fit in `budget`, if each line is quoted and only whole ones are taken.
fn fitting<'a>(lines: impl Iterator<Item = &'a str>, budget: usize) -> usize {
    let (mut taken, mut cost) = (0, 0);
    for line in lines {
        cost += line.len() + 2;
        if cost > budget {
            // One line that is too long alone is cut instead.
            return if taken < budget / 8 { taken + budget / 2 } else { taken };
        }
        taken += line.len();
    }
    taken
}

pub fn printed(buffer: &Buffer, &Output { ref text, dropped_lines }: &Output, store: &Store) -> Printed {
    // A cut could leave half a password.
    let text = redact::mask(text);
    let head = text.floor_char_boundary(fitting(text.split_inclusive('\n'), HEAD));
    let tail = text.ceil_char_boundary(text.len().saturating_sub(fitting(text.split_inclusive('\n').rev(), TAIL)));
    if tail <= head {
        return Printed { head: text, omission: None };
    }
    let lines = text[head..tail].matches('\n').count() as u64 + dropped_lines.saturating_sub(1);
    let (bytes, head, tail) = (tail - head, text[..head].to_owned(), text[tail..].to_owned());
    let file = files::save_output(store, &mut buffer.output_file.lock(), text);
    Printed { head, omission: Some(Omission { lines, bytes, is_file_whole: dropped_lines == 0, file, tail }) }
}
