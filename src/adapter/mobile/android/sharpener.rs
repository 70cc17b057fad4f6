//! A phone repeats no picture, so a screen that has come to rest keeps the blur of its motion. A screenshot fixes that.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;

use super::screen::{Feed, Screen};
use crate::model::{Moment, ms};
use crate::process::compute;

/// A tile that changed more recently than this may still be moving.
const STILL_FOR: Duration = ms(200);
/// A screenshot that takes longer holds up the call, and the video on the same link.
const SLOW: Duration = ms(1500);
const PAUSE_IF_SLOW: Duration = ms(30_000);

/// From when on the next screenshot may be taken.
#[derive(Default)]
pub struct Sharpener(Mutex<Moment>);

impl Sharpener {
    /// Returns whether it asked the device, which takes a while.
    pub async fn sharpen(&self, screen: &Arc<Screen>) -> bool {
        let mut allowed_from = self.0.lock().await;
        let (began, own) = (Moment::now(), screen.clone());
        let still_from = began - STILL_FOR;
        if began < *allowed_from
            || !screen.is_streaming()
            || !compute(move || own.painter.lock().has_soft_tiles(still_from)).await
        {
            return false;
        }
        // Set ahead, since the caller may give up first.
        *allowed_from = began + PAUSE_IF_SLOW;
        let (display, delay) = (screen.display.lock().clone(), screen.delay.lock().most());
        let Ok(shot) = display.screenshot(&screen.shell).await else { return true };
        if Moment::now() - began < SLOW {
            *allowed_from = began;
        }
        // Whatever changed while the screenshot was taken is known only once its frame has come.
        tokio::time::sleep(delay).await;
        let screen = screen.clone();
        compute(move || {
            let mut painter = screen.painter.lock();
            let picture = painter.sharpen(&shot, still_from, Moment::now());
            // With a picture on its way, the sharp tiles go with that one. The lock keeps the next from overtaking.
            if let Some(picture) = picture.filter(|_| *screen.feed.borrow() == Feed::Stream(None)) {
                screen.sink.frame(*screen.last_frame.lock(), picture);
            }
        })
        .await;
        true
    }
}
