//! An image as a reply sends it.

use super::budget::Image;
use super::view::View;
use crate::model::{Frame, FrameId, Rect};

pub struct ReplyImage {
    pub frame: FrameId,
    pub image: Image,
    /// The part of the screen that it shows, unless that is all of it.
    pub part: Option<Rect>,
}

impl ReplyImage {
    pub fn new(frame: &Frame, image: Image) -> Self {
        let part = (image.shows != frame.size.bounds()).then(|| View::of(frame.size).rect_from_source(image.shows));
        Self { frame: frame.id, image, part }
    }
}
