//! What a server remembers of its work on the store.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::config::Config;
use crate::model::{Error, Result};
use crate::store::{Record, Stamp, Store, Timestamp};

/// What a video or a trace shows: a record, and the names and bytes of its frames.
pub struct Footage {
    pub record: Record,
    pub files: Vec<(String, Vec<u8>)>,
}

/// Reading one takes the analysis, which the store does not know.
pub type FootageReader = fn(&Path) -> Result<Footage>;

pub struct Review {
    pub config: Config,
    pub store: Arc<Store>,
    /// Each with the event for its images.
    pub(super) watched: Mutex<Vec<(PathBuf, Option<String>)>>,
    /// The files in those that have been dealt with, and what was wrong with each, if anything.
    pub(super) scanned: Mutex<HashMap<PathBuf, (Stamp, Option<Error>)>>,
    pub(super) began: Timestamp,
    pub(super) read_footage: FootageReader,
}

impl Review {
    pub fn new(config: Config, store: Arc<Store>, read_footage: FootageReader) -> Arc<Self> {
        Arc::new(Self {
            config,
            store,
            watched: Mutex::default(),
            scanned: Mutex::default(),
            began: Timestamp::now(),
            read_footage,
        })
    }
}
