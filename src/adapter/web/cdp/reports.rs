//! Passes the page script's reports to the sink, in order, and keeps track of where each frame lies.

use std::collections::BTreeMap;
use std::sync::Arc;

use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::timeout;

use super::browser::{Browser, Job};
use super::frames;
use super::tabs::World;
use crate::adapter::web::page::TextTracker;
use crate::model::{Moment, ms};

pub async fn relay(browser: Arc<Browser>, mut jobs: UnboundedReceiver<Job>, text_history: bool) {
    if text_history {
        browser.sink.keeps_text_history();
    }
    let mut documents: BTreeMap<u32, Document> = BTreeMap::new();
    let mut last_job = Moment::now();
    loop {
        // An iframe is shown and hidden by its parent, and hears nothing of it.
        let is_withholding = documents.values().any(|document| document.tracker.is_withholding());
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
                at = browser.clock.moment(report.at);
                let document = documents.entry(world.serial).or_insert_with(|| Document {
                    tracker: TextTracker::new(world.serial),
                    world,
                    measured: None,
                });
                document.measure(&browser).await;
                if document.tracker.place.is_some() && !(report.shown.is_empty() && report.gone.is_empty()) {
                    browser.tabs.send_modify(|tabs| tabs.text_changed = Some(at));
                }
                document.tracker.take(&browser.sink, at, *report);
            }
            Some(Job::Forget(serial)) => {
                for (_, document) in documents.extract_if(.., |&own, _| serial.is_none_or(|serial| serial == own)) {
                    document.tracker.close(&browser.sink, at);
                }
            }
            Some(Job::Barrier(done)) => barrier = Some(done),
            None => {}
        }
        for document in documents.values_mut().filter(|document| document.tracker.has_content()) {
            if document.measure(&browser).await {
                document.tracker.tell(&browser.sink, at);
            }
        }
        barrier.map(|done| done.send(()));
    }
}

struct Document {
    world: World,
    tracker: TextTracker,
    measured: Option<Moment>,
}

impl Document {
    /// Measuring an iframe takes a few calls, so it is not done for each report. True if it was done.
    async fn measure(&mut self, browser: &Browser) -> bool {
        let is_due = self.measured.is_none_or(|measured| Moment::now() - measured > ms(100));
        if is_due {
            if let Ok(Ok(place)) = timeout(ms(300), frames::place_of(browser, &self.world, None)).await {
                self.tracker.place = place;
            }
            self.measured = Some(Moment::now());
        }
        is_due
    }
}
