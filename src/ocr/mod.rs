//! Reads text from pixels, with PP-OCRv6 on `rten`. It knows nothing of time, or of which parts are worth reading.

mod detect;
mod dictionary;
mod files;
pub mod install;
mod model;
mod recognize;
mod wrapping;
mod zero;

use parking_lot::Mutex;

use self::detect::{Detector, LineBox};
pub use self::files::ModelFiles;
use self::recognize::Recognizer;
use crate::model::{OcrState, Pixels, ReadLine, Rect, Result};

/// What is looked at around an area, since its lines may reach beyond it.
const MARGIN: (i32, i32) = (48, 32);
/// By how much that is widened while it cuts a line.
const WIDENING: i32 = 384;

/// Loaded when first needed. One reading runs at a time, since each takes all cores.
static MODELS: Mutex<Option<(Detector, Recognizer)>> = Mutex::new(None);

pub fn state() -> OcrState {
    ModelFiles::find().map_or_else(|error| OcrState::Unusable(error.in_a_line()), |_| OcrState::Ready)
}

/// The lines that reach into `area`, each whole, in reading order. It blocks.
pub fn read(frame: &Pixels, area: Rect) -> Result<Vec<ReadLine>> {
    let mut models = MODELS.lock();
    let (detector, recognizer) = match &mut *models {
        Some(models) => models,
        unloaded => {
            let files = ModelFiles::find()?;
            unloaded.insert((Detector::load(&files)?, Recognizer::load(&files)?))
        }
    };
    let mut lines = Vec::new();
    for found in boxes_around(detector, frame, area)? {
        let line = recognizer.read(frame, found.rect)?;
        lines.extend(line.map(|line| ReadLine { is_sure: line.is_sure && !found.is_cut, ..line }));
    }
    Ok(wrapping::join(lines).into_iter().filter(|line| line.rect.overlaps(area)).collect())
}

/// "saved" must not be read without the "Not" to its left, or the "could not be" above it.
fn boxes_around(detector: &Detector, frame: &Pixels, area: Rect) -> Result<Vec<LineBox>> {
    let (bounds, zoom) = (frame.size().bounds(), detect::zoom(frame.size()));
    let (across, down) = (MARGIN.0 * zoom, MARGIN.1 * zoom);
    let mut view = Rect::new(area.x - across, area.y - down, area.width + 2 * across, area.height + 2 * down);
    loop {
        view = view.intersection(bounds);
        let all = detector.find(frame, view)?;
        let is_wanted = |one: &&LineBox| {
            let is_beside =
                |other: &LineBox| wrapping::may_wrap(one.rect, other.rect) || wrapping::may_wrap(other.rect, one.rect);
            one.rect.overlaps(area)
                || !one.is_cut && all.iter().any(|other| other.rect.overlaps(area) && is_beside(other))
        };
        let wanted: Vec<LineBox> = all.iter().filter(is_wanted).copied().collect();
        // A space is narrower than a line is high.
        let goes_left = view.x > 0 && wanted.iter().any(|one| one.rect.x - view.x < one.rect.height / 2);
        let goes_right = view.right() < bounds.right()
            && wanted.iter().any(|one| view.right() - one.rect.right() < one.rect.height / 2);
        if !goes_left && !goes_right {
            return Ok(wanted);
        }
        let [left, right] = [goes_left, goes_right].map(|goes| i32::from(goes) * WIDENING * zoom);
        view = Rect { x: view.x - left, width: view.width + left + right, ..view };
    }
}
