//! Work on the store: taking outside images in, showing captures in batches, and counting verdicts.
//! All of it reads files or decodes images, so it runs off the runtime's threads.

mod batch;
mod findings;
mod intake;
mod judging;
mod paging;
mod rechecks;
mod viewing;
mod watch;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

pub use batch::{Opening, Request};
pub use findings::{Findings, Scope, Tally};
pub use intake::Taken;
pub use judging::{GivenVerdict, Judged};
pub use paging::{Member, Page, Shown, Slide};
pub use viewing::Recalled;

use super::{Inventory, Stamp, Store, Stored, Timestamp};
use crate::config::Config;
use crate::model::{Error, Moment};

pub struct Review {
    pub config: Config,
    pub store: Arc<Store>,
    /// Each with the event for its images.
    watched: Mutex<Vec<(PathBuf, Option<String>)>>,
    /// The files in those that have been dealt with, and what was wrong with each, if anything.
    scanned: Mutex<HashMap<PathBuf, (Stamp, Option<Error>)>>,
    began: Timestamp,
}

impl Review {
    pub fn new(config: Config, store: Arc<Store>) -> Arc<Self> {
        Arc::new(Self { config, store, watched: Mutex::default(), scanned: Mutex::default(), began: Timestamp::now() })
    }

    /// All captures, with those that have just arrived in a watched folder or the capture folder.
    pub fn captures(&self, deadline: Option<Moment>) -> Inventory<Stored> {
        let unread = self.collect(deadline);
        let mut all = self.store.captures();
        all.problems.extend(all.items.iter().filter_map(|capture| capture.judgement.problem.clone()).chain(unread));
        all
    }
}
