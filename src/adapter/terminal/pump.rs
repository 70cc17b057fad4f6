//! Feeds the program's output to the emulator, and decides when a screen is finished.

use std::sync::mpsc::{RecvTimeoutError, SyncSender, TrySendError};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::emulator::Emulator;
use super::pty::{Message, Stream};
use crate::model::{Exit, Moment, ms};

/// Programs paint in several writes. A screen is finished once none has come for this long.
const QUIET: Duration = ms(6);
/// Output that never rests gets a frame this often: too brief to count as a state, so it reads as motion.
const CADENCE: Duration = ms(15);
/// A synchronized update that is not ended in this time is shown as it is.
const SYNC_LIMIT: Duration = ms(1000);
/// After the program's exit, children that it left can keep the terminal open for good.
const LAST_OUTPUT: Duration = ms(150);

pub struct Pump(SyncSender<Message>);

/// `began` is before the program was started, so that the empty screen comes before its first output.
pub fn start(emulator: Arc<Mutex<Emulator>>, stream: Stream, began: Moment) -> Pump {
    let Stream { messages, sender } = stream;
    emulator.lock().publish(began, true);
    let mut state = State { emulator: Arc::downgrade(&emulator), ..State::default() };
    std::thread::spawn(move || {
        loop {
            let message = match state.next_deadline() {
                Some(deadline) => messages.recv_timeout(deadline - Moment::now()),
                None => messages.recv().map_err(RecvTimeoutError::from),
            };
            if matches!(message, Err(RecvTimeoutError::Disconnected)) || !state.take(message.ok()) {
                return;
            }
        }
    });
    Pump(sender)
}

impl Pump {
    pub async fn catch_up(&self) {
        let (done, answered) = oneshot::channel();
        let mut barrier = Message::Barrier(done);
        let wait = async {
            while let Err(TrySendError::Full(back)) = self.0.try_send(barrier) {
                barrier = back;
                tokio::time::sleep(ms(1)).await;
            }
            answered.await
        };
        let _ = tokio::time::timeout(ms(500), wait).await;
    }
}

#[derive(Default)]
struct State {
    emulator: Weak<Mutex<Emulator>>,
    /// When the first and the last output came that no frame shows yet.
    unshown: Option<(Moment, Moment)>,
    sync_began: Option<Moment>,
    /// With the time until which more output is waited for.
    exit: Option<(Exit, Moment)>,
    is_output_over: bool,
    barriers: Vec<oneshot::Sender<()>>,
}

impl State {
    fn next_deadline(&self) -> Option<Moment> {
        let exit = self.exit.as_ref().map(|&(_, deadline)| deadline);
        [self.unshown.map(|(_, last)| last + QUIET), self.sync_began.map(|began| began + SYNC_LIMIT), exit]
            .into_iter()
            .flatten()
            .min()
    }

    /// `None` is a deadline that has come. Returns false once there is nothing more to do.
    fn take(&mut self, message: Option<Message>) -> bool {
        let Some(emulator) = self.emulator.upgrade() else { return false };
        let mut emulator = emulator.lock();
        // Output is judged by when it was read, so a pump that runs late still sees each screen.
        let now = if let Some(Message::Output(at, _)) = &message { *at } else { Moment::now() };
        let is_timed = matches!(message, None | Some(Message::Output(..)));
        if let Some((first, last)) = self.unshown.filter(|_| is_timed) {
            let is_finished = now - last >= QUIET;
            if is_finished || now - first >= CADENCE {
                emulator.publish(last, is_finished);
                self.unshown = None;
                self.barriers.drain(..).for_each(|done| _ = done.send(()));
            }
        }
        match message {
            Some(Message::Output(at, bytes)) => {
                let has_ended_one = emulator.feed(at, &bytes);
                self.sync_began =
                    emulator.is_syncing().then(|| self.sync_began.filter(|_| !has_ended_one).unwrap_or(at));
                self.unshown = Some((self.unshown.map_or(at, |(first, _)| first), at));
            }
            Some(Message::Barrier(done)) if self.unshown.is_some() => self.barriers.push(done),
            Some(Message::Barrier(done)) => _ = done.send(()),
            Some(Message::Exited(exit)) => self.exit = Some((exit, now + LAST_OUTPUT)),
            Some(Message::EndOfOutput) => self.is_output_over = true,
            None => {}
        }
        if self.sync_began.take_if(|began| now - *began >= SYNC_LIMIT).is_some() {
            emulator.end_sync(now);
            self.unshown = Some((now, now));
        }
        let Some((exit, _)) = self.exit.take_if(|(_, deadline)| self.is_output_over || (is_timed && now >= *deadline))
        else {
            return true;
        };
        emulator.finish(self.unshown.map_or(now, |(_, last)| last), exit);
        false
    }
}
