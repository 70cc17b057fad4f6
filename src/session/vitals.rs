//! Signs of life that no frame shows: whether the target answers, and how what was launched for it has ended.

use std::process::ExitStatus;

use super::{Buffer, Plan};
use crate::model::Result;

impl Buffer {
    /// Like [`Self::catch_up`], but an error says that the target does not answer.
    pub async fn ping(&self) -> Result<()> {
        self.session.catch_up().await
    }

    /// How the app or the command in `launch` has ended. `None` while it runs, and if we did not start it.
    pub fn launch_status(&self) -> Option<ExitStatus> {
        self.session.app_status().or_else(|| self.service()?.status())
    }
}

impl Plan {
    /// Whether the server or the device that `launch` is to bring up answers.
    pub async fn is_up(&self) -> bool {
        self.adapter.is_up(&self.target, &self.start.options).await
    }
}
