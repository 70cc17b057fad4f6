//! Passes the page script's reports to the sink, in order, with each frame's boxes moved into the page's.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::oneshot;

use super::browser::Browser;
use super::elements::FramePlace;
use super::tabs::World;
use crate::adapter::Signal;
use crate::adapter::page::{Offset, Report};
use crate::model::{Moment, TextLine, ms};

pub enum Job {
    Report(World, Report),
    /// The text of this world is gone; `None` for that of all.
    Forget(Option<u32>),
    /// Answered once all before it is in the sink.
    Barrier(oneshot::Sender<()>),
}

/// A time that the browser gives, in seconds since 1970.
pub fn moment_of(seconds: f64) -> Moment {
    let wall = Duration::try_from_secs_f64(seconds).ok().and_then(|time| SystemTime::UNIX_EPOCH.checked_add(time));
    wall.map_or_else(Moment::now, Moment::from_wall)
}

pub async fn relay(browser: Arc<Browser>, mut jobs: UnboundedReceiver<Job>, text_history: bool) {
    let sink = &browser.sink;
    if text_history {
        sink.keeps_text_history();
    }
    let mut shown: BTreeSet<u64> = BTreeSet::new();
    let mut places: HashMap<u32, (Moment, FramePlace)> = HashMap::new();
    while let Some(job) = jobs.recv().await {
        let (world, report) = match job {
            Job::Report(world, report) => (world, report),
            Job::Barrier(done) => {
                let _ = done.send(());
                continue;
            }
            Job::Forget(serial) => {
                let (now, is_gone) = (Moment::now(), |own: u32| serial.is_none_or(|serial| serial == own));
                shown.iter().filter(|&&key| is_gone((key >> 32) as u32)).for_each(|&key| sink.text_gone(now, key));
                shown.retain(|&key| !is_gone((key >> 32) as u32));
                places.retain(|&own, _| !is_gone(own));
                continue;
            }
        };
        let at = moment_of(report.at / 1000.0);
        // Measuring an iframe takes a few calls, and a busy one reports in every frame.
        if places.get(&world.serial).is_none_or(|(measured, _)| Moment::now() - *measured > ms(100))
            && let Ok(Ok(place)) = tokio::time::timeout(ms(500), browser.place_of(&world, None)).await
        {
            match place {
                Some(place) => places.insert(world.serial, (Moment::now(), place)),
                None => places.remove(&world.serial),
            };
        }
        let key = |id: u32| u64::from(world.serial) << 32 | u64::from(id);
        report.gone.iter().filter(|&&id| shown.remove(&key(id))).for_each(|&id| sink.text_gone(at, key(id)));
        let Some((_, place)) = places.get(&world.serial) else { continue };
        let rect = |area| place.offset.rect(area);
        report.touched.iter().for_each(|&area| sink.send(Signal::ControlTouched(at, rect(area))));
        report.changed.iter().for_each(|&area| sink.send(Signal::ControlChanged(at, rect(area))));
        if !report.shown.is_empty() || !report.gone.is_empty() {
            browser.tabs.send_modify(|tabs| tabs.text_changed = Some(at));
        }
        if !text_history {
            continue;
        }
        for line in report.shown.into_iter().filter(|line| rect(line.area).overlaps(place.visible)) {
            shown.insert(key(line.id));
            let backing = line.backing.map(|area| Offset { x: 0.0, y: 0.0, ..place.offset }.rect(area));
            let text =
                TextLine { backing, scrolled_in: line.scrolled, ..TextLine::new(line.text, Some(rect(line.area))) };
            sink.text_shown(at, key(line.id), text);
        }
        report.moved.iter().for_each(|&(id, area)| sink.send(Signal::TextMoved(key(id), rect(area))));
        if report.lagging {
            sink.send(Signal::TextMissed(at));
        }
    }
}
