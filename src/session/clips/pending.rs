//! The clips of checks that await a verdict. Encoding one at once would slow the verify, and disturb the recording.

use std::collections::VecDeque;
use std::time::Duration;

use parking_lot::Mutex;

use crate::model::{Id, Moment, Result, ms};
use crate::render::clip::{self, Clip, ClipFormat};
use crate::store::{Status, Store, files};

const MAX_BYTES: usize = 24 << 20;
const MAX_CLIPS: usize = 64;
/// No clip is begun this long into a call: of a check that has passed, and of any.
const FOR_PASSES: Duration = ms(1500);
const FOR_ALL: Duration = ms(8000);

/// The oldest first.
#[derive(Default)]
pub struct PendingClips(Mutex<VecDeque<(Id, Clip)>>);

impl PendingClips {
    pub(in crate::session) fn add(&self, check: Id, clip: Clip) {
        if clip.memory() > MAX_BYTES {
            return;
        }
        let mut pending = self.0.lock();
        pending.push_back((check, clip));
        while pending.len() > MAX_CLIPS || pending.iter().map(|(_, clip)| clip.memory()).sum::<usize>() > MAX_BYTES {
            pending.pop_front();
        }
    }

    /// Stores those of the checks that have been judged: failures first, and then the newest. It blocks.
    pub fn store_judged(&self, store: &Store, verdicts: impl Iterator<Item = (Id, Status)>) {
        let (began, mut verdicts) =
            (Moment::now(), verdicts.filter(|(_, status)| *status != Status::Pending).collect::<Vec<_>>());
        verdicts.sort_by_key(|&(check, status)| (status, std::cmp::Reverse(check)));
        for (check, status) in verdicts {
            let clip = {
                let mut pending = self.0.lock();
                pending.iter().position(|(id, _)| *id == check).and_then(|place| pending.remove(place))
            };
            let limit = if status == Status::Pass { FOR_PASSES } else { FOR_ALL };
            if let Some((_, clip)) = clip.filter(|_| Moment::now() - began < limit) {
                keep(store, check, &clip);
            }
        }
    }
}

/// A check has its frames in any case, so a clip that cannot be made is only logged.
pub(super) fn keep(store: &Store, check: Id, clip: &Clip) {
    let save = |format: ClipFormat| -> Result<()> {
        files::save_clip(store, check, format, &clip::encode(clip, format)?.bytes)
    };
    if let Err(error) = save(ClipFormat::Mp4).and_then(|()| save(ClipFormat::Gif)) {
        tracing::warn!(%check, cause = error.cause(), "no clip");
    }
}
