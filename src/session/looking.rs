//! One frame, or a part of it.

use std::path::{Path, PathBuf};

use super::{Buffer, Buffers, Geometry, Picture, Viewed, Warning, compute};
use crate::model::text::quote;
use crate::model::{Error, Frame, FrameId, Moment, Rect, Result};
use crate::render::{self, Encoded, Image, Shot, View};
use crate::store;

pub(super) const NO_PICTURE: &str = "The source has given no picture since this call began.";

impl Buffers {
    pub async fn view(
        &self,
        buffer: Option<&str>,
        frame: Option<FrameId>,
        region: Option<Rect>,
        save_to: Option<&str>,
    ) -> Result<Viewed> {
        let (live, frame) = match frame {
            Some(id) => self.frame(id).map(|(live, frame)| (live, Some(frame)))?,
            None => (self.buffer(buffer)?, None),
        };
        let mut caveats = Vec::new();
        if frame.is_none() {
            let drawn = live.session.finish_drawing().await;
            caveats.extend(drawn.err().map(|error| Warning::Unresponsive(error.cause().to_owned())));
            if !live.recording.refresh().await && caveats.is_empty() {
                caveats.push(Warning::Unresponsive(NO_PICTURE.into()));
            }
        }
        let mut viewed = live.view(frame, region, caveats).await?;
        if let Some(path) = save_to {
            let (_, frame) = self.frame(viewed.picture.frame)?;
            let (path, area) = (self.config.path(path), viewed.picture.image.shows);
            viewed.saved = Some(compute(move || cut_out(&frame, area, path)).await?);
        }
        Ok(viewed)
    }

    fn frame(&self, id: FrameId) -> Result<(std::sync::Arc<Buffer>, Frame)> {
        let buffers = self.buffers.lock();
        let found = buffers.iter().find_map(|live| Some((live.clone(), live.recording.timeline().frames.by_id(id)?)));
        found.ok_or_else(|| {
            Error::new(format!("No running buffer has frame {id}: it was evicted, or never existed."))
                .next("Call verify_from_buffer for the frames that there are. A check's frames stay in its folder.")
        })
    }
}

impl Buffer {
    /// The screen as it is now, as a PNG or JPEG file at the source's resolution.
    pub async fn screenshot(&self, as_jpeg: bool) -> Result<Encoded> {
        self.session.finish_drawing().await?;
        self.recording.refresh().await;
        let frame = self.recording.timeline().frames.current().ok_or_else(no_frame)?;
        compute(move || file_of_part(&frame, frame.size.bounds(), as_jpeg)).await
    }

    pub(super) fn text_of(&self, frame: &Frame) -> Option<String> {
        frame.picture.text()
    }

    /// `frame` defaults to the current one.
    pub(super) async fn view(
        &self,
        frame: Option<Frame>,
        region: Option<Rect>,
        mut caveats: Vec<Warning>,
    ) -> Result<Viewed> {
        let (shot, is_current, window) = {
            let timeline = self.recording.timeline();
            let current = timeline.frames.current().ok_or_else(no_frame)?;
            let frame = frame.unwrap_or_else(|| current.clone());
            let is_current = frame.id == current.id;
            caveats.extend(timeline.blankness().filter(|_| is_current));
            let crop = region.map(|region| source_region(View::of(frame.size), region)).transpose()?;
            (
                Shot { frame, crop, pixels: timeline.pixels.clone().filter(|_| is_current) },
                is_current,
                timeline.recorded_window.clone(),
            )
        };
        let frame = shot.frame.clone();
        let image = compute(move || render::render_all(&[shot])).await?.pop();
        let image =
            image.ok_or_else(|| Error::new("The image is too heavy for a reply.").next("Pass a smaller `region`."))?;
        if region.is_none() {
            *self.shown.lock() = Some(Geometry { size: frame.size, window });
        }
        let age = (!is_current).then(|| Moment::now() - frame.at);
        Ok(Viewed {
            buffer: self.info(),
            text: self.text_of(&frame),
            picture: Picture::new(&frame, image),
            age,
            caveats,
            saved: None,
        })
    }
}

impl Picture {
    pub fn new(frame: &Frame, image: Image) -> Self {
        let part = (image.shows != frame.size.bounds()).then(|| View::of(frame.size).rect_from_source(image.shows));
        Self { frame: frame.id, image, part }
    }
}

pub(super) fn no_frame() -> Error {
    Error::new("The buffer has no frame yet.").next("Try again in a moment.")
}

/// A `region` argument in the source's pixels. What hangs over the edge is cut off.
pub fn source_region(view: View, region: Rect) -> Result<Rect> {
    Some(view.rect_to_source(region.intersection(view.size.bounds())))
        .filter(|_| region.overlaps(view.size.bounds()))
        .ok_or_else(|| {
            Error::new(format!("The region {region} has nothing of the {} image in it.", view.size))
                .next("Pass [x, y, width, height] in pixels of the full image.")
        })
}

/// Whether a file of that name is to be a JPEG. The only other format is PNG.
pub fn is_jpeg_name(path: &Path) -> Result<bool> {
    match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "png" => Ok(false),
        "jpg" | "jpeg" => Ok(true),
        _ => Err(Error::new(format!("{} is not the name of an image file.", quote(&path.to_string_lossy())))
            .next("End it with .png or .jpg.")),
    }
}

fn file_of_part(frame: &Frame, area: Rect, as_jpeg: bool) -> Result<Encoded> {
    let file = render::file_of(&frame.picture)?;
    if file.is_jpeg == as_jpeg && area == frame.size.bounds() {
        return Ok(file);
    }
    let part = render::cut(&*render::decode(&frame.picture)?, area, area.size())?;
    if as_jpeg { render::jpeg(&part, 92) } else { render::png(&part) }
}

/// Saves a part of a frame at the source's full resolution, in the format that the name says.
pub fn cut_out(frame: &Frame, area: Rect, path: PathBuf) -> Result<PathBuf> {
    let file = file_of_part(frame, area, is_jpeg_name(&path)?)?;
    store::write_new(&path, &file.bytes).map(|()| path)
}
