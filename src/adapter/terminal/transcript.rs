//! A command's output as it would be read in the scrollback, in bounded memory.

use std::collections::VecDeque;

use crate::model::Output;

const HEAD: usize = 15 << 20;
const TAIL: usize = 1 << 20;

#[derive(Default)]
pub struct Transcript {
    head: String,
    /// Whole lines, and so whole characters, are dropped from its front.
    tail: VecDeque<u8>,
    /// Lines between the two that are not kept.
    dropped: u64,
}

impl Transcript {
    pub fn push(&mut self, line: &str) {
        if self.tail.is_empty() && self.head.len() + line.len() < HEAD {
            self.head.extend([line, "\n"]);
            return;
        }
        self.tail.extend(line.as_bytes().iter().chain(b"\n"));
        while self.tail.len() > TAIL {
            let first_line = self.tail.iter().position(|&byte| byte == b'\n').map_or(self.tail.len(), |end| end + 1);
            self.tail.drain(..first_line);
            self.dropped += 1;
        }
    }

    pub fn followed_by(&self, on_screen: &str) -> Output {
        let gap = if self.dropped > 0 { format!("[{} lines were not kept]\n", self.dropped) } else { String::new() };
        let tail: Vec<u8> = self.tail.iter().copied().collect();
        let mut text = [&self.head, &gap, &*String::from_utf8_lossy(&tail), on_screen].concat();
        text.truncate(text.trim_end().len());
        Output { text, dropped_lines: self.dropped }
    }
}
