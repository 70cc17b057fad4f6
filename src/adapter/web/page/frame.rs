//! A document of a page: its name, and where its frame lies in the picture.

use serde::Deserialize;

use super::{Area, Offset};
use crate::model::{Handle, Rect, Size};

/// Names one document. It counts up, so that handles and text keys from a document that is gone match nothing.
pub type Serial = u32;

/// That of the element which the page script knows as `id`.
pub fn handle(document: Serial, id: u32) -> Handle {
    Handle(format!("{document}.{id}"))
}

/// Where a frame shows in the picture.
pub struct FramePlace {
    pub offset: Offset,
    pub visible: Rect,
    /// Why input at the point that was asked about would not get into the frame.
    pub blocked: Option<String>,
}

/// The answer to `measureFrame`.
#[derive(Clone, Deserialize)]
pub struct Measured {
    #[serde(flatten)]
    pub offset: Offset,
    /// `None` if the iframe is not drawn at all.
    pub visible: Option<Area>,
    pub blocked: Option<String>,
}

impl Measured {
    pub fn is_drawn(&self) -> bool {
        self.visible.is_some()
    }
}

impl FramePlace {
    /// `steps` lead from the main document, which lies at `offset` in a picture of `size`, to the frame.
    pub fn of<'a>(offset: Offset, size: Size, steps: impl IntoIterator<Item = &'a Measured>) -> Option<Self> {
        steps.into_iter().try_fold(Self { offset, visible: size.bounds(), blocked: None }, |outer, step| {
            Some(Self {
                visible: outer.visible.intersection(outer.offset.rect(step.visible?)),
                offset: step.offset.within(outer.offset),
                blocked: outer.blocked.or_else(|| step.blocked.clone()),
            })
        })
    }
}
