//! What a server remembers of its work on the store.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::config::Config;
use crate::model::Error;
use crate::store::{Stamp, Store, Timestamp};

pub struct Review {
    pub config: Config,
    pub store: Arc<Store>,
    /// Each with the event for its images.
    pub(super) watched: Mutex<Vec<(PathBuf, Option<String>)>>,
    /// The files in those that have been dealt with, and what was wrong with each, if anything.
    pub(super) scanned: Mutex<HashMap<PathBuf, (Stamp, Option<Error>)>>,
    pub(super) began: Timestamp,
}

impl Review {
    pub fn new(config: Config, store: Arc<Store>) -> Arc<Self> {
        Arc::new(Self { config, store, watched: Mutex::default(), scanned: Mutex::default(), began: Timestamp::now() })
    }
}
