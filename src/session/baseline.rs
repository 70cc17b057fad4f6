//! Saves the settled screen as a baseline, or compares it with one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono::Local;
use tokio::time::sleep;

use super::buffer::{Buffer, no_frame};
use super::buffers::Buffers;
use crate::model::text::quote;
use crate::model::{Error, Moment, Rect, Result, Source, TargetKind, redact};
use crate::process::compute;
use crate::store::baselines::{self, Details};
use crate::timeline::{Probe, Snapshot};
use crate::verify::baseline::{Difference, STILL_NOISE, Screen, VIDEO_NOISE, WATCH};
use crate::verify::{Baseline, BaselineStatus, Verification};
use crate::{config, render};

/// With more of the screen masked, a comparison would prove nothing.
const MAX_MASKED_PERCENT: u64 = 80;

/// `answer` has waited for the screen to settle.
pub async fn check(
    buffers: &Buffers,
    buffer: &Arc<Buffer>,
    answer: &Verification,
    name: &str,
    updates: bool,
) -> Result<Baseline> {
    if buffer.recorded.is_some() || answer.has_fixed_end {
        return Err(
            Error::new("A baseline is of a live screen, as it is now.").next("Leave out `span_ms`, or `baseline`.")
        );
    }
    let _turn = buffer.action_turn.lock().await;
    let (began, view) = (Moment::now(), buffer.view()?);
    let path = baselines::path(
        &buffers.config.project,
        &redact::mask(&answer.buffer.target),
        &redact::mask(name),
        view.source,
        &buffer.flavor,
    );
    let blank = |status| Baseline {
        name: name.to_owned(),
        path: path.clone(),
        status,
        difference: Difference::default(),
        masks: Vec::new(),
        sheet: None,
    };
    let mut baseline = match (path.exists(), updates) {
        (true, false) => compare(buffer, began, blank(BaselineStatus::Same)).await?,
        (false, false) if config::variable("CI").is_some_and(|value| value != "false" && value != "0") => {
            blank(BaselineStatus::Missing)
        }
        _ => Baseline {
            masks: save(buffer, answer.mark.at, path.clone()).await?,
            ..blank(if updates { BaselineStatus::Updated } else { BaselineStatus::Saved })
        },
    };
    baseline
        .masks
        .iter_mut()
        .chain(&mut baseline.difference.regions)
        .for_each(|rect| *rect = view.rect_from_source(*rect));
    Ok(baseline)
}

async fn snapshot(buffer: &Buffer, from: Moment) -> Result<Snapshot> {
    // The last screen of a command that has ended is as good as any.
    if !matches!(buffer.info().source, Source::Exited(_)) {
        buffer.check_running()?;
        buffer.ping().await?;
    }
    buffer.ingest.refresh().await;
    buffer.timeline().snapshot(from, Moment::now(), Probe::default()).ok_or_else(no_frame)
}

/// Returns the masks.
async fn save(buffer: &Buffer, mark: Moment, path: PathBuf) -> Result<Vec<Rect>> {
    let began = Moment::now();
    sleep(WATCH).await;
    let snapshot = snapshot(buffer, began).await?;
    // A request that began during the watch is a poll. The list has the oldest first.
    let [all, polls] = [mark, began].map(|from| snapshot.requests.pending(from, snapshot.at));
    if let Some(request) = all.first().filter(|_| all.len() > polls.len()) {
        let cause = format!("The page still waits for {}, so no baseline was saved.", quote(request));
        return Err(Error::new(cause).next("Wait for what it brings, and call again."));
    }
    compute(move || {
        let screen = Screen::of(&snapshot, began, Local::now().into())?.without_changing_lines(&snapshot, began);
        if screen.masked_percent() > MAX_MASKED_PERCENT {
            return Err(Error::new("Nearly all of the screen moves by itself, so no baseline was saved.")
                .next("Stop the motion first."));
        }
        let lines = screen.lines.iter().map(|(text, rect)| (redact::mask(text), rect.to_array()));
        let details =
            Details::new(screen.taken, screen.masks.iter().map(|mask| mask.to_array()).collect(), lines.collect());
        baselines::save(&path, &render::png(&screen.pixels)?.bytes, &details).map(|()| screen.masks)
    })
    .await
}

fn load(path: &Path) -> Result<Screen> {
    let (picture, Details { taken, masks, lines, .. }) = baselines::load(path)?;
    let pixels = render::decode(&picture).map_err(|error| error.within(&format!("The baseline {}", path.display())))?;
    Ok(Screen {
        pixels,
        taken,
        masks: masks.into_iter().map(Rect::from).collect(),
        lines: lines.into_iter().map(|(text, rect)| (text, rect.into())).collect(),
    })
}

/// The baseline was taken at the end of a watch, so a screen that differs is given that time too.
async fn compare(buffer: &Buffer, began: Moment, same: Baseline) -> Result<Baseline> {
    let path = same.path.clone();
    let saved = Arc::new(compute(move || load(&path)).await?);
    let noise = if buffer.capabilities.kind == TargetKind::Phone { VIDEO_NOISE } else { STILL_NOISE };
    loop {
        let (snapshot, own, is_last) = (snapshot(buffer, began).await?, saved.clone(), Moment::now() >= began + WATCH);
        let (difference, sheet) = compute(move || {
            let mut now = Screen::of(&snapshot, snapshot.at, Local::now().into())?;
            if now.pixels.size() != own.pixels.size() {
                return Err(Error::new(format!(
                    "The baseline is {}, and the screen is {}.",
                    own.pixels.size(),
                    now.pixels.size()
                ))
                .next("Save it again."));
            }
            now.lines.iter_mut().for_each(|(text, _)| *text = redact::mask(text));
            let difference = own.compare(&now, noise);
            let sheet = (is_last && !difference.regions.is_empty())
                .then(|| own.sheet(&now, &difference.regions))
                .transpose()?;
            Ok((difference, sheet))
        })
        .await?;
        if difference.regions.is_empty() || is_last {
            let status = if difference.regions.is_empty() { BaselineStatus::Same } else { BaselineStatus::Different };
            return Ok(Baseline { status, difference, sheet, masks: saved.masks.clone(), ..same });
        }
        sleep(began + WATCH - Moment::now()).await;
    }
}
