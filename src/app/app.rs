//! What the tools work with, from a server's start to its end.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::late;
use crate::adapter::Registry;
use crate::config::Config;
use crate::model::{Moment, Result, ms};
use crate::render::Encoded;
use crate::session::beside::Companion;
use crate::session::{Buffers, media, stop};
use crate::store::files;
use crate::store::review::{Review, watch};
use crate::testing::sequence::Sequences;
use crate::testing::yaml::runner::TestRuns;

/// For the tests that are running when the server is asked to end.
const TEARDOWN_LIMIT: Duration = ms(3000);

#[derive(Clone)]
pub struct App {
    pub(super) buffers: Arc<Buffers>,
    pub(super) review: Arc<Review>,
    pub(super) sequences: Arc<Sequences>,
    pub(super) runs: Arc<TestRuns>,
    pub(super) companion: Arc<tokio::sync::Mutex<Companion>>,
}

impl App {
    pub fn start(config: Config, registry: Registry) -> Self {
        let buffers = Arc::new(Buffers::new(config, registry));
        let review = Review::new(buffers.config.clone(), buffers.store.clone(), media::capture);
        let watching = review.clone();
        tokio::task::spawn_blocking(move || watch::watch_capture_folder(&watching));
        Self { buffers, review, sequences: Arc::default(), runs: Arc::default(), companion: Arc::default() }
    }

    pub fn has_buffers(&self) -> bool {
        !self.buffers.is_idle()
    }

    /// Saves a reply's images for a reader who gets only text, and returns their paths.
    pub fn save_images(&self, images: &[Encoded]) -> Result<Vec<PathBuf>> {
        files::save_images(&self.buffers.store, images)
    }

    pub async fn stop(self) {
        late::look(&self.buffers, Moment::now()).await;
        // Next, since a host may kill the server half a second after its signal.
        stop::keep_open_checks(&self.buffers).await;
        self.runs.cancel_all(TEARDOWN_LIMIT).await;
        stop::stop_all(&self.buffers).await;
    }
}
