//! Where input reaches an element of a page.

use serde::Deserialize;
use serde_json::json;

use super::{FramePlace, Host, point};
use crate::model::{Handle, Placement, Point, Result};

/// The answer to `locate`.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Located {
    Ready([f64; 2]),
    Disabled([f64; 2]),
    Blocked(String),
    Gone,
}

impl dyn Host + '_ {
    pub async fn locate(&self, handle: &Handle) -> Result<Placement> {
        self.check_usable()?;
        let Some((document, id)) = self.resolve(handle) else { return Ok(Placement::Gone) };
        let (at, placed): (_, fn(Point) -> Placement) = match self.ask(document, "locate", json!([id])).await? {
            Some(Located::Ready(at)) => (at, Placement::Ready),
            Some(Located::Disabled(at)) => (at, Placement::Disabled),
            Some(Located::Blocked(reason)) => return Ok(Placement::Blocked(reason)),
            Some(Located::Gone) | None => return Ok(Placement::Gone),
        };
        Ok(match self.place(document, Some(at)).await? {
            None => Placement::Blocked("is in a hidden frame".into()),
            Some(FramePlace { blocked: None, offset, .. }) => placed(point(offset.apply(at))),
            Some(FramePlace { blocked: Some(reason), .. }) => {
                // The frame cannot know that it is itself out of view.
                self.call(document, "reveal", json!([id])).await?;
                Placement::Blocked(reason)
            }
        })
    }
}
