//! One frame, or a part of it.

use std::path::Path;
use std::sync::Arc;

use super::buffer::{Buffer, Geometry, no_frame};
use super::buffers::Buffers;
use super::results::{Viewed, ViewedPage};
use crate::model::{Error, Frame, FrameId, Moment, Point, Rect, Result};
use crate::process::compute;
use crate::render::{self, ReplyImage, Shot, View};
use crate::store;
use crate::verify::Warning;

pub(super) const NO_PICTURE: &str = "The source has given no picture since this call began.";

pub async fn view(
    buffers: &Buffers,
    name: Option<&str>,
    id: Option<FrameId>,
    region: Option<Rect>,
    save_to: Option<&str>,
) -> Result<Viewed> {
    let (buffer, wanted, warning) = match id {
        Some(id) => find(buffers, name, id).await.map(|(buffer, frame)| (buffer, Some(frame), None))?,
        None => {
            let buffer = buffers.get(name)?;
            let (drawn, is_fresh) = (buffer.session.finish_drawing().await, buffer.ingest.refresh().await);
            let silence = drawn.err().map(|error| error.cause().to_owned()).or((!is_fresh).then(|| NO_PICTURE.into()));
            (buffer, None, silence.map(Warning::Unresponsive))
        }
    };
    let mut viewed = frame(&buffer, wanted, region, warning.into_iter().collect()).await?;
    if let Some(path) = save_to.map(|path| buffers.config.path(path)) {
        let ((_, frame), area) =
            (find(buffers, Some(&buffer.name), viewed.picture.frame).await?, viewed.picture.image.shows);
        let save = move || store::write_new(&path, &render::file_of_part(&frame, area, &path)?.bytes).map(|()| path);
        viewed.saved = Some(compute(save).await.inspect_err(|_| *buffer.last_sent.lock() = None)?);
    }
    Ok(viewed)
}

/// `region` is in the page's own pixels.
pub async fn whole_page(
    buffers: &Buffers,
    buffer: &Buffer,
    region: Option<Rect>,
    save_to: Option<&str>,
) -> Result<ViewedPage> {
    /// Browsers draw no more in one picture.
    const MAX_HEIGHT: u32 = 16_000;
    buffer.check_running()?;
    let document = buffer
        .document()
        .ok_or_else(|| Error::new("This target is no page.").next("Leave `full_page` out, and scroll."))?;
    let page = {
        let _turn = buffer.action_turn.lock().await;
        let _ = buffer.session.finish_drawing().await;
        document.whole_page(MAX_HEIGHT).await?
    };
    let (info, saved) = (buffer.info(), save_to.map(|path| buffers.config.path(path)));
    compute(move || {
        let pixels = render::decode(&page.picture)?;
        let frame = Frame { id: FrameId(0), at: Moment::now(), size: pixels.size(), picture: page.picture };
        let area = frame.size.bounds().intersection(region.unwrap_or(frame.size.bounds()));
        if area.is_empty() {
            return Err(Error::new(format!("The region is outside the page's picture, which is {}.", frame.size))
                .next("Pass one within it."));
        }
        if let Some(path) = &saved {
            store::write_new(path, &render::file_of_part(&frame, area, path)?.bytes)?;
        }
        let shot = |part: Rect| Shot {
            frame: frame.clone(),
            crop: Some(part.moved(Point { x: area.x, y: area.y })),
            pixels: Some(pixels.clone()),
        };
        let parts = render::render_all(&render::parts_of(area.size()).into_iter().map(shot).collect::<Vec<_>>())?;
        let area = region.map_or(page.size.bounds(), |region| region.intersection(page.size.bounds()));
        Ok(ViewedPage { buffer: info, size: page.size, view_width: page.view_width, parts, area, saved })
    })
    .await
}

/// A recording keeps its frames' ids, which another buffer may have too.
async fn find(buffers: &Buffers, name: Option<&str>, id: FrameId) -> Result<(Arc<Buffer>, Frame)> {
    let running = buffers.running.lock().clone();
    let mut found: Vec<_> =
        running.iter().filter_map(|buffer| Some((buffer.clone(), buffer.timeline().frames.by_id(id)?))).collect();
    // A file has a frame for each millisecond, so it is asked only if it is named or nothing else has one.
    let is_meant = |buffer: &&Arc<Buffer>| match name {
        Some(name) => buffer.name == name && found.iter().all(|(other, _)| other.name != name),
        None => found.is_empty(),
    };
    let files: Vec<_> = running.iter().filter(is_meant).filter_map(|buffer| Some((buffer, buffer.file()?))).collect();
    for (buffer, file) in files {
        found.extend(compute(move || file.frame(id)).await?.map(|frame| (buffer.clone(), frame)));
    }
    if found.len() > 1 {
        found.retain(|(buffer, _)| Some(buffer.name.as_str()) == name);
        return found
            .pop()
            .ok_or_else(|| Error::new(format!("Several buffers have a frame {id}.")).next("Name one in `buffer`."));
    }
    found.pop().ok_or_else(|| {
        Error::new(format!("No running buffer has frame {id}: it was evicted, or never existed."))
            .next("Call verify_from_buffer for the frames that there are. A check's frames stay in its folder.")
    })
}

/// Saves the screen as it is now, over any file at `path`.
pub async fn save_screenshot(buffer: &Buffer, path: &Path) -> Result<()> {
    buffer.session.finish_drawing().await?;
    buffer.ingest.refresh().await;
    let (frame, path) = (buffer.timeline().frames.current().ok_or_else(no_frame)?, path.to_owned());
    compute(move || store::replace(&path, &render::file_of_part(&frame, frame.size.bounds(), &path)?.bytes)).await
}

/// `frame` defaults to the current one.
pub(super) async fn frame(
    buffer: &Buffer,
    frame: Option<Frame>,
    region: Option<Rect>,
    mut warnings: Vec<Warning>,
) -> Result<Viewed> {
    let (shot, is_current, window) = {
        let timeline = buffer.timeline();
        let current = timeline.frames.current().ok_or_else(no_frame)?;
        let frame = frame.unwrap_or_else(|| current.clone());
        let is_current = frame.id == current.id;
        warnings.extend(Warning::if_blank(&timeline.tiles, &current, &timeline.state).filter(|_| is_current));
        let crop = region.map(|region| View::of(frame.size).region_to_source(region)).transpose()?;
        let pixels = timeline.pixels.clone().filter(|_| is_current);
        (Shot { frame, crop, pixels }, is_current, timeline.state.recorded_window.clone())
    };
    let frame = shot.frame.clone();
    let image = compute(move || render::render_all(&[shot])).await?.pop();
    let image =
        image.ok_or_else(|| Error::new("The image is too heavy for a reply.").next("Pass a smaller `region`."))?;
    if region.is_none() {
        *buffer.shown.lock() = Some(Geometry { size: frame.size, window });
    }
    let now = buffer.now();
    let (text, age) = (frame.picture.text(), (!is_current).then(|| now - frame.at));
    if region.is_none() {
        *buffer.last_sent.lock() = is_current.then_some(frame.id);
    }
    Ok(Viewed { buffer: buffer.info(), text, picture: ReplyImage::new(&frame, image), age, warnings, saved: None })
}
