//! Which lines of text were on screen, and when.

use std::collections::BTreeMap;

use super::log::Log;
use crate::model::{Moment, Rect, TextLine, TextSpan, ms};

const MAX_ON_SCREEN: usize = 5000;
const MAX_PLACES: usize = 8;
const MAX_GONE: usize = 10_000;
/// A long paragraph that grows word by word leaves a copy of itself each time.
const MAX_GONE_BYTES: usize = 8 << 20;

pub struct Texts {
    /// By the adapter's key.
    on_screen: BTreeMap<u64, TextSpan>,
    gone: Log<(u64, TextSpan)>,
    gone_bytes: usize,
    /// When text was last missed.
    incomplete_at: Option<Moment>,
}

impl Default for Texts {
    fn default() -> Self {
        Self { on_screen: BTreeMap::new(), gone: Log::new(MAX_GONE), gone_bytes: 0, incomplete_at: None }
    }
}

impl Texts {
    pub fn show(&mut self, at: Moment, key: u64, mut line: TextLine) {
        self.hide(at, key);
        if let Some((end, _)) = line.text.char_indices().nth(TextLine::MAX_CHARS) {
            line.text = line.text[..end].to_owned();
            self.miss(at);
        }
        if self.on_screen.len() < MAX_ON_SCREEN {
            self.on_screen.insert(key, TextSpan { line, shown: at, gone: None });
        } else {
            self.miss(at);
        }
    }

    pub fn place(&mut self, now: Moment, key: u64, rect: Option<Rect>) {
        if let Some(span) = self.on_screen.get_mut(&key) {
            let earlier = std::mem::replace(&mut span.line.rect, rect);
            let earlier_rects = &mut span.line.earlier_rects;
            earlier_rects.extend(earlier.map(|earlier| (earlier, now)));
            if earlier_rects.len() > MAX_PLACES {
                earlier_rects.remove(1);
            }
        }
    }

    pub fn hide(&mut self, at: Moment, key: u64) {
        // What went again before any display could have shown it was never text on screen.
        if let Some(span) = self.on_screen.remove(&key).filter(|span| at - span.shown >= ms(4)) {
            self.gone_bytes += span.line.text.len();
            while (self.gone.is_full() || self.gone_bytes > MAX_GONE_BYTES)
                && let Some((_, oldest)) = self.gone.drop_oldest()
            {
                self.gone_bytes -= oldest.line.text.len();
            }
            self.gone.push(at, (key, TextSpan { gone: Some(at), ..span }));
        }
    }

    pub fn miss(&mut self, at: Moment) {
        self.incomplete_at = self.incomplete_at.max(Some(at));
    }

    pub fn is_complete_since(&self, from: Moment) -> bool {
        self.incomplete_at < Some(from) && self.gone.dropped_since(from) == 0
    }

    /// The lines that were on screen at `from` or later, in the order in which they came.
    pub fn since(&self, from: Moment) -> Vec<TextSpan> {
        let gone = self.gone.since(from).map(|(key, span)| (key, span));
        let mut all: Vec<(&u64, &TextSpan)> = gone.chain(&self.on_screen).collect();
        all.sort_by_key(|&(key, span)| (span.shown, key));
        all.into_iter().map(|(_, span)| span.clone()).collect()
    }
}
