//! The waiting half of a verify: reads the span again and again until it has settled.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use super::listing::LIST_LIMIT;
use super::looking::{NO_PICTURE, no_frame};
use super::span_text::SpanText;
use super::{Buffer, Until, VerifyOptions, Warning, answer, compute, toasts};
use crate::analysis::{Analysis, Control, Query};
use crate::model::text::fold;
use crate::model::{
    Error, EventKind, Moment, Pixels, Rect, Result, Sampling, Search, Size, Source, TextSpan, Unread, ms,
};
use crate::timeline::{FrameRange, Input, Mark, Origin};
use crate::verify::{GoneAnswer, Hint, Listings, TextAnswer};

const MAX_WAIT: Duration = ms(45_000);
/// After the longest wait, a target that hangs gets this long for its last answers. Hosts give up on a call soon after.
const LAST_ANSWERS: Duration = ms(2500);
const LIST_EVERY: Duration = ms(150);
const WAIT: Duration = ms(3000);
const TEXT_WAIT: Duration = ms(10_000);
/// The time that a page needs to show what a response brought.
const AFTER_RESPONSE: Duration = ms(120);

pub const NOT_RECORDED: &str = "Not all of the text in the span was recorded.";

/// With frames this old still to be decoded, the screen that we know is not the current one.
const MAX_LAG: Duration = ms(200);

/// What a verify is about.
pub(super) struct VerifyRequest {
    pub live: Arc<Buffer>,
    pub ask: VerifyOptions,
    pub mark: Mark,
    /// The marks before it that concern the buffer, newest first.
    pub earlier: Vec<Mark>,
    /// In the source's pixels.
    pub region: Option<Rect>,
}

/// The span as it stands at one moment.
pub(super) struct Outcome {
    pub now: Moment,
    pub study: Analysis,
    pub reel: FrameRange,
    /// The current frame, if it is decoded.
    pub pixels: Option<Arc<Pixels>>,
    pub size: Size,
    pub window: String,
    /// `None` without a text history.
    pub lines: Option<Vec<TextSpan>>,
    /// Those that came and went between two screenshots.
    pub unsampled: Vec<TextSpan>,
    /// Those that a device announced.
    pub toasts: Vec<TextSpan>,
    pub span_text: SpanText,
    pub last_change: Option<Moment>,
    pub pending: Vec<String>,
    pub settled: bool,
    /// Waiting is of no use: the source is gone, or a dialog blocks it.
    pub is_final: bool,
    pub text: Option<TextAnswer>,
    pub text_gone: Option<GoneAnswer>,
}

impl VerifyRequest {
    /// Returns the last reading, whether the wait ran out, and why the target does not answer, if it does not.
    pub async fn wait(self: &Arc<Self>) -> Result<(Outcome, bool, Option<Warning>)> {
        let (ask, recording) = (&self.ask, &self.live.recording);
        let wants_text = ask.wants_text();
        let limit = ask.timeout.unwrap_or(if wants_text || self.awaits_exit() { TEXT_WAIT } else { WAIT });
        // An action that took most of the time still gets a moment to show its result.
        let full_deadline = match ask.timeout {
            Some(limit) => (ask.called + limit).max(Moment::now() + limit.min(ms(1000))),
            None => (Moment::now() + limit).min(ask.called + MAX_WAIT),
        };
        let cutoff = full_deadline.max(ask.called + MAX_WAIT) + LAST_ANSWERS;
        let change_deadline = self.mark.done + ask.first_change.or(ask.timeout).unwrap_or(WAIT);
        let (mut listings, mut can_list) = (Listings::default(), true);
        let (mut silence, mut is_confirming, mut asked) = (None, true, Moment::now());
        // With a text history, elements are listed only to confirm that a text is not there.
        let mut needs_list = wants_text && !self.live.has_text_history();
        let mut found_at = None;
        loop {
            if is_confirming {
                asked = Moment::now();
                silence = timeout(cutoff - asked, self.catch_up()).await.unwrap_or(Err(Error::new(NO_PICTURE))).err();
            }
            let is_list_due = is_confirming || listings.taken.is_none_or(|taken| Moment::now() - taken >= LIST_EVERY);
            if needs_list && is_list_due && !self.should_listen(full_deadline) {
                // The answer may rest on a list that confirms, so that one is not cut short.
                let until = if is_confirming { full_deadline.max(Moment::now() + LIST_LIMIT) } else { full_deadline };
                can_list = self.live.list_text(&mut listings, self.mark.at, until.min(cutoff) - Moment::now()).await;
            }
            let (began, mut changes) = (Moment::now(), recording.changes());
            let (own, known, why) = (self.clone(), listings.clone(), silence.clone());
            let mut reading = compute(move || own.read(&known, why.as_ref())).await?;
            reading.settled &= silence.is_none();
            let now = Moment::now();

            let is_met = !self.awaits_exit() && (reading.has_text() || !can_list) && !reading.has_text_to_go();
            // Once the text has come, only the usual time is left to settle. A text that goes again gets all the rest.
            let has_come = wants_text && (is_met || reading.has_new_doubtful_text(self.mark.at));
            found_at = found_at.or(Some(now)).filter(|_| has_come && ask.timeout.is_none());
            let deadline = found_at.map_or(full_deadline, |at| full_deadline.min(at + WAIT));
            let is_idle = reading.last_change.is_none() && now >= change_deadline && silence.is_none();
            let is_done = reading.is_final || (is_met && reading.settled);
            if is_done || (is_met && is_idle) || now >= deadline {
                // An answer from before the screen went still does not show that the target has not hung since.
                let is_stale = reading.settled && reading.last_change.is_some_and(|last| asked < last + ask.settle);
                let lacks_list = !needs_list && reading.denies_text();
                if is_confirming && !lacks_list && (reading.is_final || !is_stale || now >= deadline) {
                    return Ok((
                        reading,
                        !is_done,
                        silence.map(|error| Warning::Unresponsive(error.cause().to_owned())),
                    ));
                }
                (is_confirming, needs_list) = (true, needs_list || lacks_list);
                continue;
            }
            is_confirming = silence.is_some();

            // Reading takes at most a quarter of the time, however fast frames come.
            tokio::time::sleep(((now - began) * 3).clamp(ms(10), ms(250)).min(deadline - now)).await;
            let settles = reading.last_change.map_or(change_deadline, |last| last + ask.settle);
            let next = if settles > now { settles.min(now + ms(100)) } else { now + ms(40) };
            let _ = timeout(next.min(deadline) - Moment::now(), changes.changed()).await;
        }
    }

    /// Returns once the newest frame is on the timeline. An error says that the target does not answer.
    async fn catch_up(&self) -> Result<()> {
        let answered = self.live.session.catch_up().await;
        let is_fresh = self.live.recording.refresh().await;
        answered.and(if is_fresh { Ok(()) } else { Err(Error::new(NO_PICTURE)) })
    }

    /// A command is waited for to its end, unless the agent is waiting for a prompt of it.
    pub fn awaits_exit(&self) -> bool {
        let by_default = || self.live.info().adapter == "cli" && !self.ask.wants_text();
        self.ask.until.map_or_else(by_default, |until| until == Until::Exit)
    }

    /// The question about the span from `mark`.
    pub fn question(&self, mark: Moment, now: Moment) -> Query {
        let timeline = self.live.recording.timeline();
        let is_hover = *self.mark.input() == Input::Hover;
        let touched = timeline.touched.since(mark - ms(2000)).filter(|(at, _)| !is_hover || *at < self.mark.at);
        Query {
            mark,
            now,
            earlier_marks: self.earlier.iter().map(|earlier| earlier.at).filter(|&at| at < mark).collect(),
            is_mark_loose: self.mark.origin == Origin::Outside,
            controls: touched.map(|&(at, rect)| Control { at, rect }).collect(),
            sampling: timeline
                .last_polled
                .filter(|(at, _)| *at >= mark)
                .map_or(timeline.sampling, |(_, every)| Sampling::Every(every)),
            region: self.region,
            video_regions: timeline
                .video_regions
                .values()
                .filter(|(since, _)| *since <= mark)
                .flat_map(|(_, places)| places.clone())
                .collect(),
        }
    }

    /// `silence` says why the target does not answer, if it does not.
    fn read(&self, listings: &Listings, silence: Option<&Error>) -> Result<Outcome> {
        let (mark, ask, recording) = (self.mark.at, &self.ask, &self.live.recording);
        let (clock, backlog) = (Moment::now(), recording.backlog());
        let mut question = self.question(mark, clock);
        let is_wanted = |rect: Rect| self.region.is_none_or(|region| region.overlaps(rect));

        let timeline = recording.timeline();
        // The span ends where our knowledge does.
        let known_until = if timeline.sampling == Sampling::Stream { backlog } else { timeline.sampled_at };
        let now = known_until.unwrap_or(clock).min(clock).max(mark).max(timeline.sampled_at.unwrap_or(mark));
        question.now = now;
        let (sampling, is_sampled) = (question.sampling, question.sampling != Sampling::Stream);
        let excerpt = timeline.history.ask(question);
        let reel = timeline.frames.reel(mark - answer::SHORTLY);
        let (pixels, size) = (timeline.pixels.clone(), timeline.frames.current().ok_or_else(no_frame)?.size);
        let mut record = timeline.text_record(mark, clock);
        let mut lines = timeline.texts.as_ref().map(|_| record.spans.clone());
        let (pending, responded) = (timeline.requests.pending(mark, clock), timeline.requests.last_end(mark));
        // These are changes, though the tiles do not show them.
        let is_exited = matches!(timeline.source, Source::Exited(_));
        let unseen = timeline.events.since(mark).filter(|event| {
            matches!(event.kind, EventKind::Dialog | EventKind::Window) || is_exited && event.kind == EventKind::Exit
        });
        let unseen = unseen.map(|event| event.at).chain(timeline.cursor_moved.filter(|&at| at > mark));
        let edits = timeline.control_changes.since(mark).filter(|(_, rect)| is_wanted(*rect)).map(|&(at, _)| at);
        let (last_unseen, edits): (_, Vec<Moment>) = (unseen.max(), edits.collect());
        let is_final = (timeline.source.has_ended() || timeline.dialog.is_some()) && backlog.is_none();
        let (is_blocked, window) = (timeline.dialog.is_some() || is_exited, timeline.recorded_window.clone());
        let has_missed_text = timeline.texts.as_ref().is_some_and(|texts| !texts.is_complete_since(mark));
        let lacks_frames = timeline.frames.horizon() > Some(mark) || timeline.gaps.since(mark).next().is_some();
        let may_show_toast = timeline.unheard_change.is_some_and(|at| now - at < toasts::LONGEST);
        drop(timeline);

        lines.iter_mut().for_each(|lines| lines.retain(|span| span.line.rect.is_none_or(is_wanted)));
        let study = excerpt.analysis();
        let in_span: Vec<TextSpan> =
            lines.iter().flatten().filter(|span| span.gone.is_none_or(|gone| gone > mark)).cloned().collect();
        // A tick or a new value within a control looks like its hover to the tiles, but the target knows better.
        let edited = edits.into_iter().max().filter(|_| study.control_reacted());
        let unsampled = if is_sampled { study.unsampled(&in_span, mark) } else { Vec::new() };
        let between = unsampled.iter().filter_map(|span| span.gone).max();
        let last_change = [study.last_change(), study.last_text_change(&in_span), last_unseen, edited, between]
            .into_iter()
            .flatten()
            .max();
        let mut toasts = self.toasts(now, last_change);
        toasts.retain(|span| span.line.rect.is_none_or(is_wanted));
        let is_quiet = |since: Moment, length: Duration| now - since >= length;
        let settled = last_change.is_some_and(|last| {
            is_blocked
                || is_quiet(last, ask.settle)
                    && backlog.is_none_or(|oldest| clock - oldest < MAX_LAG)
                    && pending.is_empty()
                    && responded.is_none_or(|at| is_quiet(at, AFTER_RESPONSE.min(ask.settle)))
        });

        listings.add_to(&mut record);
        record.spans.extend(toasts.iter().cloned());
        let whole_screen = |since: Moment, why: &str| Unread::new(None, since, why);
        record.unread.extend(silence.map(|error| whole_screen(mark, error.cause())));
        if may_show_toast && (last_change.is_some() || ask.wait_text_gone.is_some()) {
            record.unread.push(whole_screen(clock, "A toast's text cannot be read."));
        }
        if has_missed_text && last_change.is_some() {
            // What a page drew just before its dialog opened cannot be asked for until that is closed.
            let until = (!is_sampled || !is_blocked).then_some(now);
            record.unread.push(Unread { until, ..whole_screen(now, NOT_RECORDED) });
        }
        let span_text =
            SpanText { record, mark, region: self.region, has_history: lines.is_some(), sampling, lacks_frames };
        let (text, text_gone) = span_text.answers(ask, &study);
        Ok(Outcome {
            now,
            study,
            reel,
            pixels,
            size,
            window,
            lines,
            unsampled,
            toasts,
            span_text,
            last_change,
            pending,
            settled,
            is_final,
            text,
            text_gone,
        })
    }

    /// Looks for what an agent would want to know about a text that did not come.
    pub async fn explain_absence(&self, reading: &mut Outcome) {
        let (Some(wanted), Some(TextAnswer::Absent(hint @ None))) = (&self.ask.wait_text, &mut reading.text) else {
            return;
        };
        let search = Search::Text(wanted.clone());
        let elements = timeout(ms(500), self.live.session.elements(&search)).await.into_iter().flatten().flatten();
        let mut matches = elements.filter(|element| fold(&element.text).contains(&fold(wanted)));
        let unseen = matches.find_map(|element| match element.covered {
            true => Some(Hint::NotDrawn(element.text)),
            false => (!element.on_screen).then_some(Hint::OutOfView(element.text)),
        });
        *hint = unseen.or_else(|| reading.span_text.record.similar(wanted, self.mark.at));
    }
}

impl Outcome {
    /// Whether there is no point in waiting on for `wait_text`. An old text that has left may yet come anew.
    fn has_text(&self) -> bool {
        match &self.text {
            None | Some(TextAnswer::Appeared(_) | TextAnswer::Undated(_)) => true,
            Some(TextAnswer::AlreadyPresent(matches)) => matches.iter().any(|found| found.gone.is_none()),
            Some(TextAnswer::Doubtful(..) | TextAnswer::Absent(_) | TextAnswer::Unavailable(_)) => false,
        }
    }

    /// "Not saved" may well be the result, though "Saved" could still follow it.
    fn has_new_doubtful_text(&self, mark: Moment) -> bool {
        matches!(&self.text, Some(TextAnswer::Doubtful(found, _)) if found.shown > mark) && self.pending.is_empty()
    }

    fn has_text_to_go(&self) -> bool {
        matches!(self.text_gone, Some(GoneAnswer::StillThere(_)))
    }

    /// Whether an answer says that a text is not there.
    fn denies_text(&self) -> bool {
        matches!(self.text, Some(TextAnswer::Absent(_)))
            || matches!(self.text_gone, Some(GoneAnswer::Gone(_) | GoneAnswer::NeverThere))
    }
}
