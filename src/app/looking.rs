//! The tools that look: at a span, at a frame, at the elements.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::app::App;
use super::tool::{Effect, Tool};
use crate::model::text::fold;
use crate::model::{Error, Rect, Result, ScreenPart, Until, VerifyOptions, ms};
use crate::output::{Reply, meta};
use crate::process::compute;
use crate::store::review::viewing;
use crate::{output, session};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("list_elements", Effect::None, list_elements),
        Tool::new("verify_from_buffer", Effect::Own, verify_from_buffer),
        Tool::new("view_frame", Effect::Own, view_frame),
        Tool::new("save_clip", Effect::Own, save_clip),
    ]
}

#[derive(Default, PartialEq, Deserialize, JsonSchema)]
pub struct CheckArgs {
    /// What should happen, in words. Makes this a saved check.
    expected: Option<String>,
    /// Wait until this text has appeared, however briefly.
    wait_text: Option<String>,
    /// Wait until this text is gone.
    wait_text_gone: Option<String>,
    /// Longest wait. Default: 3000; 10000 for a text or an exit.
    #[schemars(range(max = 45_000))]
    pub timeout_ms: Option<u64>,
    /// Including the current screen; 0 for text only. Default: 4.
    #[schemars(range(max = 8))]
    max_images: Option<usize>,
    /// Stillness that counts as settled. Default: 300.
    #[schemars(range(max = 45_000))]
    settle_ms: Option<u64>,
    /// changes: only what differs from the last image.
    screen: Option<ScreenPart>,
    /// Compare with the screen saved under this name; the first use saves it.
    baseline: Option<String>,
    update_baseline: Option<bool>,
}

impl CheckArgs {
    /// `None` if none of them was given.
    pub fn into_options(self) -> Result<Option<VerifyOptions>> {
        if self.wait_text.iter().chain(&self.wait_text_gone).any(|text| fold(text).is_empty()) {
            return Err(Error::new("The text to wait for is blank, so anything would match.")
                .next("Pass the words that you expect."));
        }
        if self.update_baseline == Some(true) && self.baseline.is_none() {
            return Err(Error::new("`update_baseline` needs `baseline`.").next("Pass the baseline's name."));
        }
        let defaults = VerifyOptions::default();
        Ok((self != Self::default()).then(|| VerifyOptions {
            expected: self.expected,
            wait_text: self.wait_text,
            wait_text_gone: self.wait_text_gone,
            timeout: self.timeout_ms.map(ms),
            max_images: self.max_images.unwrap_or(defaults.max_images),
            settle: self.settle_ms.map_or(defaults.settle, ms),
            screen: self.screen.unwrap_or(defaults.screen),
            baseline: self.baseline,
            updates_baseline: self.update_baseline == Some(true),
            ..defaults
        }))
    }
}

/// Shows what happened since an action, even seconds later. Waits until the screen settles, then returns a timeline,
/// a crop of each state that came and went (toast, spinner, flash of an error) and the current screen.
#[derive(Deserialize, JsonSchema)]
struct VerifyArgs {
    #[serde(flatten)]
    check: CheckArgs,
    /// A mark's id or label, "start", or a time: "30s" ago, "1:12" from the start. Default: the last action.
    since: Option<String>,
    /// Ends the span this long after its start.
    span_ms: Option<u64>,
    /// What to wait for. Default: settled; exit for cli, unless a text is waited for.
    until: Option<Until>,
    /// Instead of states, the distinct frames of the last N ms. Misses what ended earlier.
    recency_ms: Option<u64>,
    /// Add the screen at the mark.
    include_before: Option<bool>,
    /// [x, y, width, height]: ignore changes elsewhere.
    region: Option<[i32; 4]>,
    buffer: Option<String>,
}

async fn verify_from_buffer(App { buffers, .. }: App, args: VerifyArgs) -> Result<Reply> {
    let options = args.check.into_options()?.unwrap_or_default();
    let options = VerifyOptions {
        until: args.until,
        span: args.span_ms.map(ms),
        recency: args.recency_ms.map(ms),
        include_before: args.include_before.unwrap_or(false),
        region: args.region.map(Rect::from),
        ..options
    };
    Ok(session::verify::verify(&buffers, args.buffer.as_deref(), args.since.as_deref(), options).await?.into())
}

/// Returns one frame, or a part of it at full resolution.
#[derive(Deserialize, JsonSchema)]
struct ViewArgs {
    /// An id from a timeline, such as f212, or of a capture. Default: the current screen.
    frame: Option<String>,
    /// [x, y, width, height] to zoom in on.
    region: Option<[i32; 4]>,
    /// The whole page, in parts.
    full_page: Option<bool>,
    /// Also write it to this new .png or .jpg file.
    save_to: Option<String>,
    buffer: Option<String>,
}

async fn view_frame(App { buffers, review, .. }: App, args: ViewArgs) -> Result<Reply> {
    if args.full_page == Some(true) {
        if args.frame.is_some_and(|frame| frame != "current") {
            return Err(Error::new("A frame has only what was in view.").next("Leave out `frame`, or `full_page`."));
        }
        let (buffer, region) = (buffers.get(args.buffer.as_deref())?, args.region.map(Rect::from));
        return Ok(output::page::whole_page(
            &session::view::whole_page(&buffers, &buffer, region, args.save_to.as_deref()).await?,
        ));
    }
    if let Some(id) = args.frame.as_deref().and_then(|frame| frame.parse().ok()) {
        let recalled =
            compute(move || viewing::recall(&review, id, args.region.map(Rect::from), args.save_to.as_deref())).await?;
        let saved = recalled.saved.as_ref().map(|path| path.to_string_lossy());
        let data = json!({ "captures": [output::data::capture(&recalled.stored)], "path": saved });
        return Ok(Reply::new(output::recalled(&recalled), data).with_image(&recalled.picture));
    }
    let frame = args.frame.filter(|frame| frame != "current").map(|frame| frame.parse()).transpose()?;
    let viewed = session::view::view(
        &buffers,
        args.buffer.as_deref(),
        frame,
        args.region.map(Rect::from),
        args.save_to.as_deref(),
    )
    .await?;
    let data = json!({ "frame": viewed.picture.frame.to_string(), "path": viewed.saved.as_ref().map(|path| path.to_string_lossy()) });
    Ok(Reply::new(output::viewed(&viewed), meta::buffer(&viewed.buffer, data)).with_image(&viewed.picture))
}

/// Writes a span as a video for people, with clicks shown and brief states held.
#[derive(Deserialize, JsonSchema)]
struct ClipArgs {
    /// A new .mp4 or .gif file.
    path: String,
    /// As in verify_from_buffer.
    since: Option<String>,
    span_ms: Option<u64>,
    /// [x, y, width, height]
    region: Option<[i32; 4]>,
    buffer: Option<String>,
}

async fn save_clip(App { buffers, .. }: App, args: ClipArgs) -> Result<Reply> {
    let (buffer, span) = (buffers.get(args.buffer.as_deref())?, (args.since.as_deref(), args.span_ms.map(ms)));
    Ok(output::saved_clip(
        &session::clips::save(&buffers, &buffer, &args.path, span, args.region.map(Rect::from)).await?,
    ))
}

/// Lists the visible controls and text, a line each: ref (for `element`), role, text, state, box.
/// For a terminal, the screen's text.
#[derive(Deserialize, JsonSchema)]
struct ElementsArgs {
    /// Only those with this text, role or CSS selector, also out of view.
    query: Option<String>,
    buffer: Option<String>,
}

async fn list_elements(App { buffers, .. }: App, args: ElementsArgs) -> Result<Reply> {
    let listing = session::act::list_elements(&*buffers.get(args.buffer.as_deref())?, args.query.as_deref()).await?;
    Ok(Reply::new(output::listing(&listing), meta::buffer(&listing.buffer, Value::Null)))
}
