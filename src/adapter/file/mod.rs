//! A kept buffer, a video or a trace. Its timeline is read from its files, so this session has nothing to report and
//! takes no action.

mod media;
mod step;
mod trace;
mod video;

use async_trait::async_trait;

pub use self::media::MediaFile;
pub use self::step::Step;
pub use self::video::find_ffmpeg;
use super::capabilities::Capabilities;
use super::options::Options;
use super::sink::Sink;
use super::traits::{Adapter, Session};
use crate::model::{Action, Element, Error, Result, Search, Target, TargetKind};

pub struct File;

#[async_trait]
impl Adapter for File {
    fn name(&self) -> &'static str {
        "file"
    }

    fn forms(&self) -> &'static str {
        "a video (.mp4, .mov, .webm, .mkv, .gif), a Playwright trace (.zip), or a kept buffer's folder"
    }

    fn accepts(&self, target: &Target) -> bool {
        matches!(target, Target::Recording(_) | Target::Media(_))
    }

    fn capabilities(&self, _: &Target) -> Capabilities {
        Capabilities::watching(TargetKind::Recording)
    }

    async fn readiness(&self) -> Result<String> {
        Ok("built in".into())
    }

    async fn start(&self, _: &Target, _: &Options, _: Sink) -> Result<Box<dyn Session>> {
        Ok(Box::new(Self))
    }
}

#[async_trait]
impl Session for File {
    async fn perform(&self, _: Action) -> Result<()> {
        Err(Error::new("A recording takes no action.")
            .nothing_was("done")
            .next("Call verify_from_buffer with one of its marks as `since`."))
    }

    async fn elements(&self, _: &Search) -> Result<Vec<Element>> {
        Err(Error::new("A recording has no list of elements.").next("Call verify_from_buffer with `wait_text`."))
    }

    async fn stop(&self) {}
}
