//! Passes the page script's reports to the sink, in order, with each frame's boxes moved into the page's.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::browser::Browser;
use super::elements::FramePlace;
use super::tabs::World;
use crate::adapter::page::{Deed, Line, Offset, Report};
use crate::adapter::{Signal, Sink};
use crate::model::{Interaction, Moment, TextLine, ms};

pub enum Job {
    Report(World, Box<Report>),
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
    if text_history {
        browser.sink.keeps_text_history();
    }
    let mut documents: BTreeMap<u32, Document> = BTreeMap::new();
    let mut last_job = Moment::now();
    loop {
        // An iframe is shown and hidden by its parent, and hears nothing of it.
        let is_withholding = documents.values().any(|document| document.lines.values().any(|(_, is_told)| !is_told));
        let is_lively = Moment::now() - last_job < ms(3000);
        let job = match timeout(ms(if is_withholding && is_lively { 110 } else { 1000 }), jobs.recv()).await {
            Ok(None) => return,
            Ok(job) => job.inspect(|_| last_job = Moment::now()),
            Err(_) if is_withholding => None,
            Err(_) => continue,
        };
        let (mut at, mut barrier) = (Moment::now(), None);
        match job {
            Some(Job::Report(world, report)) => {
                at = moment_of(report.at / 1000.0);
                let document = documents.entry(world.serial).or_insert_with(|| Document::new(world));
                document.measure(&browser).await;
                document.take(&browser, at, *report);
            }
            Some(Job::Forget(serial)) => {
                for (_, mut document) in documents.extract_if(.., |&own, _| serial.is_none_or(|serial| serial == own)) {
                    document.place = None;
                    browser.sink.send(Signal::Footage { key: document.key(0), at, places: Vec::new() });
                    document.tell(&browser.sink, at);
                }
            }
            Some(Job::Barrier(done)) => barrier = Some(done),
            None => {}
        }
        for document in documents.values_mut().filter(|document| !document.lines.is_empty()) {
            if document.measure(&browser).await {
                document.tell(&browser.sink, at);
            }
        }
        barrier.map(|done| done.send(()));
    }
}

/// What one frame has reported.
struct Document {
    world: World,
    /// `None` while it is hidden.
    place: Option<FramePlace>,
    measured: Option<Moment>,
    /// By id, each with whether the sink knows of it.
    lines: BTreeMap<u32, (Line, bool)>,
}

impl Document {
    fn new(world: World) -> Self {
        Self { world, place: None, measured: None, lines: BTreeMap::new() }
    }

    fn key(&self, id: u32) -> u64 {
        u64::from(self.world.serial) << 32 | u64::from(id)
    }

    /// Measuring an iframe takes a few calls, so it is not done for each report. True if it was done.
    async fn measure(&mut self, browser: &Browser) -> bool {
        let is_due = self.measured.is_none_or(|measured| Moment::now() - measured > ms(100));
        if is_due {
            if let Ok(Ok(place)) = timeout(ms(300), browser.place_of(&self.world, None)).await {
                self.place = place;
            }
            self.measured = Some(Moment::now());
        }
        is_due
    }

    fn take(&mut self, browser: &Browser, at: Moment, report: Report) {
        let sink = &browser.sink;
        if self.place.is_some() && !(report.shown.is_empty() && report.gone.is_empty()) {
            browser.tabs.send_modify(|tabs| tabs.text_changed = Some(at));
        }
        if let Some(Deed { gesture, id, name }) = report.interaction {
            sink.send(Signal::Interaction(Interaction { at, gesture, element: Some(self.world.handle(id)), name }));
        }
        for id in report.gone {
            self.lines.remove(&id);
            sink.text_gone(at, self.key(id));
        }
        self.lines.extend(report.shown.into_iter().map(|line| (line.id, (line, false))));
        for &(id, area) in &report.moved {
            self.lines.entry(id).and_modify(|(line, _)| line.area = area);
        }
        self.tell(sink, at);
        let Some(FramePlace { offset, .. }) = &self.place else { return };
        report.moved.iter().for_each(|&(id, area)| sink.send(Signal::TextMoved(self.key(id), Some(offset.rect(area)))));
        report.touched.iter().for_each(|&area| sink.send(Signal::ControlTouched(at, offset.rect(area))));
        report.changed.iter().for_each(|&area| sink.send(Signal::ControlChanged(at, offset.rect(area))));
        if let Some(videos) = report.videos {
            sink.send(Signal::Footage {
                key: self.key(0),
                at,
                places: videos.into_iter().map(|area| offset.rect(area)).collect(),
            });
        }
        if report.lagging {
            sink.send(Signal::TextMissed(at));
        }
    }

    /// Brings the sink up to date on which of the lines can be seen.
    fn tell(&mut self, sink: &Sink, at: Moment) {
        let first_key = self.key(0);
        for (&id, (line, is_told)) in &mut self.lines {
            let place = self.place.as_ref().filter(|place| place.offset.rect(line.area).overlaps(place.visible));
            match (place, std::mem::replace(is_told, place.is_some())) {
                (Some(FramePlace { offset, .. }), false) => {
                    let backing = line.backing.map(|area| Offset { x: 0.0, y: 0.0, ..*offset }.rect(area));
                    let text = TextLine::new(&line.text, Some(offset.rect(line.area)));
                    sink.text_shown(
                        at,
                        first_key + u64::from(id),
                        TextLine { backing, scrolled_in: line.scrolled, ..text },
                    );
                }
                (None, true) => sink.text_gone(at, first_key + u64::from(id)),
                _ => {}
            }
        }
    }
}
