//! Draws native dialogs and menus onto a page's frames.

use std::sync::Arc;

use parking_lot::Mutex;
use xxhash_rust::xxh3::Xxh3;

use super::super::bitmap::Bitmap;
use crate::adapter::mosaic::Canvas;
use crate::adapter::{Observation, Sink};
use crate::model::{Content, Drawing, Moment, Picture, Pixels, Rect, Size, size_in};
use crate::render;

/// Where the picture has grown around a layer, and the page is not.
const BACKDROP: u8 = 0x80;

/// The layers' pixels with their places, the front one last.
#[derive(Default)]
pub struct Pictures {
    bitmaps: Vec<(Bitmap, Rect)>,
    fingerprint: u128,
}

impl Pictures {
    pub fn new(bitmaps: Vec<(Bitmap, Rect)>) -> Self {
        if bitmaps.is_empty() {
            return Self::default();
        }
        let mut hasher = Xxh3::new();
        for (bitmap, place) in &bitmaps {
            hasher.update(&bitmap.fingerprint().to_le_bytes());
            hasher.update(place.to_array().map(i32::to_le_bytes).as_flattened());
        }
        Self { bitmaps, fingerprint: hasher.digest128() }
    }
}

pub struct Overlay {
    sink: Sink,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The page's newest frame.
    page: Option<(Moment, Picture)>,
    layers: Arc<Pictures>,
    layers_changed: Option<Moment>,
}

impl Overlay {
    /// Also gives the sink for the page's adapter. While there is no layer, its frames pass as they are.
    pub fn before(sink: Sink) -> (Arc<Self>, Sink) {
        let marks = sink.marks.clone();
        let overlay = Arc::new(Self { sink, state: Mutex::default() });
        let own = overlay.clone();
        let take = move |observation| match observation {
            Observation::Frame(at, picture) => own.take_page(at, picture),
            other => own.sink.send(other),
        };
        (overlay, Sink::new(take).with_marks(marks))
    }

    fn take_page(&self, mut at: Moment, picture: Picture) {
        let mut state = self.state.lock();
        if state.page.as_ref().is_none_or(|(newest, _)| *newest <= at) {
            state.page = Some((at, picture.clone()));
            // It was on its way when the layers changed, and must not be taken for older than the frame of that change.
            at = state.layers_changed.map_or(at, |changed| at.max(changed));
        }
        self.sink.frame(at, composite(picture, &state.layers, false));
    }

    /// Returns whether they differ from the last.
    pub(super) fn take_layers(&self, at: Moment, layers: Pictures) -> bool {
        let mut state = self.state.lock();
        if state.layers.fingerprint == layers.fingerprint {
            return false;
        }
        let at = state.page.as_ref().map_or(at, |(newest, _)| at.max(*newest));
        (state.layers, state.layers_changed) = (Arc::new(layers), Some(at));
        state.page.iter().for_each(|(_, page)| self.sink.frame(at, composite(page.clone(), &state.layers, true)));
        true
    }
}

/// It is drawn only when it is wanted, so the browser's events are not held up.
struct Composite {
    page: Picture,
    layers: Arc<Pictures>,
    size: Size,
    /// The later frames share the layers' pixels with this one.
    is_first: bool,
}

fn composite(page: Picture, layers: &Arc<Pictures>, is_first: bool) -> Picture {
    let Content::Encoded(bytes) = &page.content else { return page };
    let Some(size) = Some(bytes).filter(|_| !layers.bitmaps.is_empty()).and_then(|bytes| size_in(bytes)) else {
        return page;
    };
    let size = layers.bitmaps.iter().fold(size.bounds(), |all, (_, place)| all.union(*place)).size();
    Picture::drawn(Arc::new(Composite { page, layers: layers.clone(), size, is_first }))
}

impl Composite {
    fn mosaic(&self) -> Arc<dyn Drawing> {
        let (mut canvas, all) = (Canvas::new(self.size), self.size.bounds());
        (0..all.height).for_each(|y| canvas.row(all, y).fill(BACKDROP));
        if let Ok(page) = render::decode(&self.page) {
            let area = page.size().bounds().intersection(all);
            (0..area.height)
                .for_each(|y| canvas.row(area, y).copy_from_slice(&page.row(y as usize)[..area.width as usize * 3]));
        }
        self.layers.bitmaps.iter().for_each(|(bitmap, place)| bitmap.paint(&mut canvas, *place, all));
        canvas.drawing(all, Moment::default())
    }
}

impl Drawing for Composite {
    fn size(&self) -> Size {
        self.size
    }

    fn draw(&self) -> Pixels {
        self.mosaic().draw()
    }

    fn sketch(&self) -> Pixels {
        self.mosaic().sketch()
    }

    fn memory(&self) -> usize {
        let layers = self.layers.bitmaps.iter().map(|(bitmap, _)| bitmap.size.area() as usize * 4);
        self.page.memory() + if self.is_first { layers.sum() } else { 0 }
    }

    fn fingerprint(&self) -> u128 {
        self.page.fingerprint() ^ self.layers.fingerprint
    }
}
