//! Whether a verify goes on waiting, and what it asks of the target meanwhile.

use std::time::Duration;

use super::pattern::{Fit, Pattern};
use super::request::VerifyRequest;
use crate::model::{Event, EventKind, Moment, TargetKind, ms};

const DEFAULT_WAIT: Duration = ms(3000);
const TEXT_WAIT: Duration = ms(10_000);
pub const MAX_WAIT: Duration = ms(45_000);
/// An action that took most of the timeout still gets this long to show its result.
const MIN_WAIT: Duration = ms(1000);
/// After the longest wait, a target that hangs gets this long for its last answers. Hosts give up on a call soon after.
const LAST_ANSWERS: Duration = ms(2500);
const LIST_EVERY: Duration = ms(150);
/// The least time that a list of elements gets where it is needed. A phone takes seconds to give one.
pub const LIST_LIMIT: Duration = ms(4000);
/// How long after an action a toast is more likely than not to have come.
const TOAST_LIKELY: Duration = ms(2000);

/// What the decision needs to know of an outcome.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    pub last_change: Option<Moment>,
    pub settled: bool,
    /// Waiting is of no use: the source is gone, or a dialog blocks it.
    pub is_final: bool,
    /// No text and no exit is awaited any longer.
    pub is_met: bool,
    /// "Not saved" has come. It may well be the result, though "Saved" could still follow it.
    pub has_doubtful_text: bool,
    /// An answer says that a text is not there.
    pub denies_text: bool,
    /// Something goes round in one place. It may be a spinner that will yet end.
    pub is_looping: bool,
    /// The target does not answer.
    pub is_silent: bool,
}

impl Progress {
    /// Whether all that was waited for has come. A reply without that has `timed_out`.
    pub fn is_done(&self) -> bool {
        self.is_final || self.is_met && self.settled
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    Done,
    /// The outcome would do, once the target has shown that it still answers.
    Confirm,
    /// Or until the timeline changes.
    WaitUntil(Moment),
}

/// One verify's wait. It goes in rounds: ask the target, take a snapshot, evaluate it, and call [`Self::next`].
pub struct Wait<'a> {
    request: &'a VerifyRequest,
    deadline: Moment,
    /// No answer of the target's is awaited after this.
    pub cutoff: Moment,
    /// When the awaited text came.
    found_at: Option<Moment>,
    /// In this round the target is asked to catch up.
    is_confirming: bool,
    /// When it was last asked.
    asked: Moment,
    needs_list: bool,
    listed: Option<Moment>,
}

impl<'a> Wait<'a> {
    pub fn new(request: &'a VerifyRequest, kind: TargetKind, has_text_history: bool, now: Moment) -> Self {
        let options = &request.options;
        let usual = if options.wants_text() || request.awaits_exit(kind) { TEXT_WAIT } else { DEFAULT_WAIT };
        let deadline = match options.timeout {
            Some(limit) => (options.called + limit).max(now + limit.min(MIN_WAIT)),
            None => (now + usual).min(options.called + MAX_WAIT),
        };
        Self {
            request,
            deadline,
            cutoff: deadline.max(options.called + MAX_WAIT) + LAST_ANSWERS,
            found_at: None,
            is_confirming: true,
            asked: now,
            // With a text history, elements are listed only to confirm that a text is not there.
            needs_list: options.wants_text() && !has_text_history,
            listed: None,
        }
    }

    /// Begins a round. Returns whether the target is to be asked to catch up.
    pub fn begin_round(&mut self, now: Moment) -> bool {
        if self.is_confirming {
            self.asked = now;
        }
        self.is_confirming
    }

    /// Until when the target may take to list its elements. `None` if no list is due in this round.
    pub fn list_deadline(&self, now: Moment) -> Option<Moment> {
        let is_due = self.is_confirming || self.listed.is_none_or(|listed| now - listed >= LIST_EVERY);
        // The answer may rest on a list that confirms, so that one is not cut short.
        let until = if self.is_confirming { self.deadline.max(now + LIST_LIMIT) } else { self.deadline };
        (self.needs_list && is_due).then_some(until.min(self.cutoff))
    }

    /// A device announces no toast while its elements are listed. So a list is put off while a toast is likely, and is not
    /// taken at all once the awaited one has come. `events` are those since the mark.
    pub fn listens_for_toast(&self, announces_toasts: bool, events: &[Event], now: Moment) -> bool {
        let VerifyRequest { options, mark, .. } = self.request;
        let Some(wanted) = options.wait_text.as_deref().filter(|_| options.wait_text_gone.is_none()) else {
            return false;
        };
        let pattern = Pattern::new(wanted, options.matching);
        announces_toasts && now < self.deadline.min(mark.done + TOAST_LIKELY)
            || events.iter().any(|event| event.kind == EventKind::Toast && pattern.fit(&event.text) == Some(Fit::Clear))
    }

    pub fn time_left(&self, now: Moment) -> Duration {
        self.deadline - now
    }

    pub fn note_list(&mut self, now: Moment) {
        self.listed = Some(now);
    }

    pub fn next(&mut self, progress: &Progress, now: Moment) -> Next {
        let VerifyRequest { options, mark, .. } = self.request;
        // Once the text has come, only the usual time is left to settle. A text that goes again gets all the rest.
        let has_come = options.wants_text() && (progress.is_met || progress.has_doubtful_text);
        self.found_at = self.found_at.or(Some(now)).filter(|_| has_come && options.timeout.is_none());
        let deadline = self.found_at.map_or(self.deadline, |at| self.deadline.min(at + DEFAULT_WAIT));
        let change_deadline = mark.done + options.first_change.or(options.timeout).unwrap_or(DEFAULT_WAIT);
        let is_idle = progress.last_change.is_none() && now >= change_deadline && !progress.is_silent;

        // An agent that names a time is ready to wait that long for a spinner.
        let is_patient =
            progress.is_looping && !progress.is_final && options.timeout.is_some() && !options.wants_text();

        if progress.is_done() && !is_patient || progress.is_met && is_idle || now >= deadline {
            // An answer from before the screen went still does not show that the target has not hung since.
            let is_stale =
                progress.settled && progress.last_change.is_some_and(|last| self.asked < last + options.settle);
            let lacks_list = !self.needs_list && progress.denies_text;
            if self.is_confirming && !lacks_list && (progress.is_final || !is_stale || now >= deadline) {
                return Next::Done;
            }
            (self.is_confirming, self.needs_list) = (true, self.needs_list || lacks_list);
            return Next::Confirm;
        }
        self.is_confirming = progress.is_silent;
        let settles = progress.last_change.map_or(change_deadline, |last| last + options.settle);
        Next::WaitUntil(if settles > now { settles.min(now + ms(100)) } else { now + ms(40) }.min(deadline))
    }
}
