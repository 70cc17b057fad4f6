//! Which elements of a page input can reach, and where.

use serde::Deserialize;
use serde_json::json;

use super::{FramePlace, Host, Serial, point};
use crate::model::{Element, Handle, Placement, Point, Result, Search};

/// The answer to `locate`.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Located {
    Ready([f64; 2]),
    Disabled([f64; 2]),
    Relabelled([f64; 2]),
    Blocked(String),
    Gone,
}

/// The elements of all frames. A frame cannot know that a dialog of the page around it lies in front, so that is added.
pub async fn search(host: &dyn Host, search: &Search) -> Result<Vec<Element>> {
    let mut elements = host.elements(search).await?;
    for frame in host.documents().into_iter().skip(1) {
        let is_within = |element: &Element| host.resolve(&element.handle).is_some_and(|(own, _)| own == frame);
        if elements.iter().any(is_within) && is_behind_dialog(host, frame).await {
            for element in elements.iter_mut().filter(|element| is_within(element)) {
                element.covered = element.on_screen;
                element.states.push(Element::INERT.into());
            }
        }
    }
    Ok(elements)
}

async fn is_behind_dialog(host: &dyn Host, frame: Serial) -> bool {
    matches!(host.place(frame, None).await, Ok(Some(FramePlace { blocked: Some(_), .. })))
}

pub async fn locate(host: &dyn Host, handle: &Handle) -> Result<Placement> {
    host.check_usable()?;
    let Some((document, id)) = host.resolve(handle) else { return Ok(Placement::Gone) };
    let mut obstacle = String::new();
    // A frame cannot know that it is itself out of view, or under a header of the page around it.
    for position in [None, Some("center"), Some("end"), Some("start")] {
        let located = host.ask(document, "locate", json!([id, position])).await?;
        let (at, placed): (_, fn(Point) -> Placement) = match located {
            Some(Located::Ready(at)) => (at, Placement::Ready),
            Some(Located::Disabled(at)) => (at, Placement::Disabled),
            Some(Located::Relabelled(at)) => (at, Placement::Relabelled),
            Some(Located::Blocked(reason)) => return Ok(Placement::Blocked(reason)),
            Some(Located::Gone) | None => return Ok(Placement::Gone),
        };
        match host.place(document, Some(at)).await? {
            None => return Ok(Placement::Blocked("is in a hidden frame".into())),
            Some(FramePlace { blocked: None, offset, .. }) => return Ok(placed(point(offset.apply(at)))),
            Some(FramePlace { blocked: Some(reason), .. }) => obstacle = reason,
        }
        if is_behind_dialog(host, document).await {
            break;
        }
    }
    Ok(Placement::Blocked(obstacle))
}
