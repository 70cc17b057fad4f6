//! The end of a program's output.

use std::collections::VecDeque;
use std::io::Read;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::model::ms;

/// The end of what a program wrote, for the error message if it dies.
#[derive(Clone, Default)]
pub struct OutputTail(Arc<Mutex<VecDeque<u8>>>);

impl OutputTail {
    const BYTES: usize = 4096;

    /// Reads `output` to its end on a thread of its own.
    pub fn of(output: impl Read + Send + 'static) -> Self {
        Self::tapped(output, |_| {})
    }

    /// The same, and `on_line` gets each line, without its colours.
    pub(super) fn tapped(
        mut output: impl Read + Send + 'static,
        mut on_line: impl FnMut(&str) + Send + 'static,
    ) -> Self {
        let words = Self::default();
        let tail = words.0.clone();
        std::thread::spawn(move || {
            let (mut chunk, mut line) = ([0; Self::BYTES], Vec::new());
            while let Ok(length @ 1..) = output.read(&mut chunk) {
                for part in chunk[..length].split_inclusive(|&byte| matches!(byte, b'\n' | b'\r')) {
                    line.extend(&part[..part.len().min(Self::BYTES.saturating_sub(line.len()))]);
                    if matches!(part.last(), Some(b'\n' | b'\r')) {
                        on_line(&plain(&std::mem::take(&mut line)));
                    }
                }
                let mut tail = tail.lock();
                tail.extend(&chunk[..length]);
                let excess = tail.len().saturating_sub(Self::BYTES);
                tail.drain(..excess);
            }
        });
        words
    }

    /// Waits a little for the last of it, since a child of the program may keep the pipe open.
    pub async fn complete(&self) -> String {
        for _ in 0..50 {
            if self.has_ended() {
                break;
            }
            tokio::time::sleep(ms(10)).await;
        }
        self.so_far()
    }

    /// All that had the output open have closed it.
    pub(super) fn has_ended(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }

    pub(super) fn so_far(&self) -> String {
        plain(self.0.lock().make_contiguous())
    }
}

fn plain(output: &[u8]) -> String {
    String::from_utf8_lossy(&strip_ansi_escapes::strip(output)).trim().to_owned()
}
