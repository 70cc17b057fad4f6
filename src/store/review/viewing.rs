//! Stored images, on their way to a model.

use std::path::PathBuf;
use std::sync::Arc;

use super::Review;
use crate::model::{self, Error, Frame, FrameId, Moment, Pixels, Rect, Result};
use crate::render::{self, ReplyImage, Shot, View};
use crate::store::{Id, RecordState, Stored, disk, records};

/// A stored image that has been decoded, and so is known to be whole.
pub(super) struct Still {
    frame: Frame,
    pub pixels: Arc<Pixels>,
}

impl Still {
    pub fn of(stored: &Stored, state: &RecordState) -> Result<Self> {
        let picture = model::Picture::encoded(stored.image(state)?);
        let pixels = render::decode(&picture)?;
        Ok(Self { frame: Frame { id: FrameId(0), at: Moment::default(), size: pixels.size(), picture }, pixels })
    }

    /// A tall image is never sent whole, so places in it are given in its own pixels.
    fn view(&self) -> View {
        let size = self.frame.size;
        if render::parts_of(size).len() > 1 { View { source: size, size } } else { View::of(size) }
    }

    pub fn picture(&self, area: Rect, share: usize) -> Result<ReplyImage> {
        let bounds = self.frame.size.bounds();
        let crop = Some(area.intersection(bounds)).filter(|&area| area != bounds && !area.is_empty());
        let image =
            render::render_one(&Shot { frame: self.frame.clone(), crop, pixels: Some(self.pixels.clone()) }, share)?;
        Ok(ReplyImage { frame: self.frame.id, part: crop.map(|crop| self.view().rect_from_source(crop)), image })
    }
}

pub struct Recalled {
    pub stored: Stored,
    pub picture: ReplyImage,
    /// The image is tall, and this is only its top.
    pub is_top: bool,
    pub saved: Option<PathBuf>,
}

/// The current screen of a capture or check, or a part of it.
pub fn recall(review: &Review, id: Id, region: Option<Rect>, save_to: Option<&str>) -> Result<Recalled> {
    let stored = records::load(&review.store, id)?;
    let state = stored.record.states.last().ok_or_else(|| Error::new("It has no image."));
    let still = state.and_then(|state| Still::of(&stored, state));
    let still = still.map_err(|error| error.within(&id.to_string()).or_next("Capture it again."))?;
    let asked = region.map(|region| still.view().region_to_source(region)).transpose()?;
    let parts = render::parts_of(still.frame.size);
    let picture = still.picture(asked.unwrap_or(parts[0]), render::MAX_BYTES)?;
    let save = |path| {
        let (path, area) = (review.config.path(path), asked.unwrap_or(still.frame.size.bounds()));
        disk::write_new(&path, &render::file_of_part(&still.frame, area, &path)?.bytes).map(|()| path)
    };
    let saved = save_to.map(save).transpose()?;
    if asked.is_none() && parts.len() == 1 && stored.record.states.len() == 1 {
        stored.note_shown();
    }
    Ok(Recalled { stored, picture, is_top: asked.is_none() && parts.len() > 1, saved })
}
