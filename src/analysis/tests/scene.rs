//! Made-up frames: a page, and what comes and goes on it. Times are in ms.

use std::ops::Range;
use std::sync::Arc;

use crate::analysis::*;
use crate::model::{Moment, Pixels, Rect, Sampling, Size, ms};
use crate::timeline::tiles::{FrameFingerprint, TileHistory};

pub const SIZE: Size = Size::new(640, 368);
pub const WHITE: [u8; 3] = [255; 3];
pub const GREEN: [u8; 3] = [10, 143, 60];
pub const RED: [u8; 3] = [216, 27, 27];
pub const MARK: u64 = 2000;
pub const TOAST: Rect = Rect { x: 400, y: 20, width: 200, height: 56 };

pub fn rect(x: i32, y: i32, width: i32, height: i32) -> Rect {
    Rect::new(x, y, width, height)
}

pub fn at(millis: u64) -> Moment {
    Moment::default() + ms(millis)
}

pub struct Canvas(pub Vec<u8>);

impl Canvas {
    pub fn blend(&mut self, area: Rect, color: [u8; 3], alpha: f32) {
        let area = area.intersection(SIZE.bounds());
        for y in area.y..area.bottom() {
            let start = (y * SIZE.width as i32 + area.x) as usize * 3;
            for pixel in self.0[start..start + area.width as usize * 3].chunks_exact_mut(3) {
                for (level, own) in pixel.iter_mut().zip(color) {
                    *level = if alpha == 1.0 {
                        own
                    } else {
                        (f32::from(*level) * (1.0 - alpha) + f32::from(own) * alpha) as u8
                    };
                }
            }
        }
    }

    pub fn fill(&mut self, area: Rect, color: [u8; 3]) {
        self.blend(area, color, 1.0);
    }

    /// Each character is a pattern of dots of its own, 8 by 12 pixels.
    pub fn write(&mut self, x: i32, y: i32, text: &str, color: [u8; 3]) {
        for (place, character) in text.bytes().enumerate().filter(|(_, character)| *character != b' ') {
            let dots = fastrand::Rng::with_seed(character.into()).u32(..);
            for dot in (0..18).filter(|dot| dots >> dot & 1 == 1) {
                self.fill(rect(x + place as i32 * 8 + dot % 3 * 2, y + dot / 3 * 2, 2, 2), color);
            }
        }
    }

    pub fn message(&mut self, area: Rect, text: &str, color: [u8; 3]) {
        self.fill(area, color);
        self.write(area.x + 12, area.y + 20, text, if color == WHITE { [0; 3] } else { WHITE });
    }

    pub fn page(&mut self, scrolled: i32) {
        self.fill(SIZE.bounds(), WHITE);
        for row in scrolled.max(0) / 30..scrolled / 30 + 14 {
            self.write(
                16,
                row * 30 + 8 - scrolled,
                &format!("{} Order of {} items {}", row * 7919, row * 37 % 91, row * 131),
                [30; 3],
            );
        }
    }
}

pub type Layer = Box<dyn Fn(&mut Canvas, u64)>;

pub struct Scene {
    layers: Vec<(Range<u64>, Layer)>,
    end: u64,
    /// No frames are captured in these.
    stalls: Vec<Range<u64>>,
    step: u64,
    pub query: Query,
}

impl Scene {
    /// A page of text, marked at [`MARK`] and studied `length` later.
    pub fn new(length: u64) -> Self {
        let query = Query { mark: at(MARK), now: at(MARK + length), ..Query::default() };
        Self { layers: Vec::new(), end: MARK + length, stalls: Vec::new(), step: 20, query }
    }

    /// `during` is counted from the mark, and `draw` gets the time since its start.
    pub fn with(mut self, during: Range<i64>, draw: impl Fn(&mut Canvas, u64) + 'static) -> Self {
        let absolute = |time: i64| (MARK as i64 + time) as u64;
        self.layers.push((absolute(during.start)..absolute(during.end), Box::new(draw)));
        self
    }

    pub fn message(self, area: Rect, text: &'static str, color: [u8; 3], during: Range<i64>) -> Self {
        self.with(during, move |canvas, _| canvas.message(area, text, color))
    }

    pub fn toast(self, during: Range<i64>) -> Self {
        self.message(TOAST, "Saved your order", GREEN, during)
    }

    /// `draw` gets how far in the toast is, from 0 to 1.
    pub fn eased(self, during: Range<i64>, ease: u64, draw: fn(&mut Canvas, f32)) -> Self {
        let length = (during.end - during.start) as u64;
        self.with(during, move |canvas, time| draw(canvas, (time.min(length - time) as f32 / ease as f32).min(1.0)))
    }

    pub fn video(self, area: Rect) -> Self {
        self.with(-2000..99_000, move |canvas, time| {
            let mut random = fastrand::Rng::with_seed(time);
            for (x, y) in
                (area.x..area.right()).step_by(8).flat_map(|x| (area.y..area.bottom()).step_by(8).map(move |y| (x, y)))
            {
                canvas.fill(rect(x, y, 8, 8).intersection(area), [random.u8(40..200); 3]);
            }
        })
    }

    pub fn spinner(self, x: i32, y: i32, during: Range<i64>) -> Self {
        self.with(during, move |canvas, time| {
            for dot in 0..24 {
                let angle = dot as f32 * std::f32::consts::TAU / 24.0;
                let shade = if (dot + time / 20) % 24 < 6 { 40 } else { 200 };
                canvas.fill(
                    rect(x + 18 + (angle.cos() * 18.0) as i32, y + 18 + (angle.sin() * 18.0) as i32, 4, 4),
                    [shade; 3],
                );
            }
        })
    }

    pub fn stall(mut self, during: Range<u64>) -> Self {
        self.stalls.push(MARK + during.start..MARK + during.end);
        self
    }

    pub fn touching(mut self, control: Rect) -> Self {
        self.query.controls.push(Control { rect: control, at: at(MARK) });
        self
    }

    /// The newest first, in ms before the mark.
    pub fn after_marks(mut self, before: &[u64]) -> Self {
        self.query.earlier_marks = before.iter().map(|before| at(MARK - before)).collect();
        self
    }

    pub fn polled(mut self, interval: u64) -> Self {
        (self.step, self.query.sampling) = (interval, Sampling::Every(ms(interval)));
        self
    }

    pub fn times(&self) -> impl DoubleEndedIterator<Item = u64> {
        (0..=self.end / self.step)
            .map(|frame| frame * self.step)
            .filter(|time| !self.stalls.iter().any(|stall| stall.contains(time)))
    }

    pub fn draw(&self, time: u64) -> Pixels {
        static PAGE: std::sync::LazyLock<Vec<u8>> = std::sync::LazyLock::new(|| {
            let mut canvas = Canvas(vec![0; SIZE.area() as usize * 3]);
            canvas.page(0);
            canvas.0
        });
        let mut canvas = Canvas(PAGE.clone());
        for (during, draw) in self.layers.iter().filter(|(during, _)| during.contains(&time)) {
            draw(&mut canvas, time - during.start);
        }
        Pixels::new(SIZE, canvas.0).unwrap()
    }

    pub fn analysis(&self) -> Analysis {
        let (mut history, mut last) = (TileHistory::default(), None);
        for time in self.times() {
            let pixels = Some(self.draw(time));
            if pixels != last {
                history.push(at(time), FrameFingerprint::of(pixels.as_ref().unwrap()), self.query.sampling);
                last = pixels;
            }
        }
        Analysis::of(&history, &self.query)
    }

    pub fn states(&self) -> Vec<State> {
        self.analysis().states(self, &Reports::default())
    }
}

impl FrameSource for Scene {
    fn pixels(&self, moment: Moment) -> Option<Arc<Pixels>> {
        self.times().rfind(|&time| at(time) <= moment).map(|time| Arc::new(self.draw(time)))
    }
}
