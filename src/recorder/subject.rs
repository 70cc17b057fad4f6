//! The waiting half of a verify: reads the span again and again until it has settled.

use std::sync::Arc;
use std::time::Duration;

use super::echo::Echo;
use super::looking::{NO_PICTURE, no_frame};
use super::polled::Polled;
use super::{Ask, Caveat, GoneAnswer, Hint, Live, TextAnswer, Until, answer, compute, text_wait, toasts};
use crate::analysis::{Control, Question, Study};
use crate::buffer::{Input, Mark, Origin, Reel};
use crate::model::text::fold;
use crate::model::{Error, EventKind, Moment, Pixels, Rect, Result, Sampling, Search, Size, Source, TextSpan, ms};

const MOST_WAIT: Duration = ms(45_000);
const WAIT: Duration = ms(3000);
const TEXT_WAIT: Duration = ms(10_000);
/// The time that a page needs to show what a response brought.
const AFTER_RESPONSE: Duration = ms(120);

/// With frames this old still to be decoded, the screen that we know is not the current one.
const MOST_LAG: Duration = ms(200);

/// What a verify is about.
pub(super) struct Subject {
    pub live: Arc<Live>,
    pub ask: Ask,
    pub mark: Mark,
    /// The marks before it that concern the buffer, newest first.
    pub earlier: Vec<Mark>,
    /// In the source's pixels.
    pub region: Option<Rect>,
}

/// The span as it stands at one moment.
pub(super) struct Reading {
    pub now: Moment,
    pub study: Study,
    pub reel: Reel,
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
    /// Without a history, whether a part of the screen had text that cannot be read.
    pub has_unread: bool,
    pub last_change: Option<Moment>,
    pub pending: Vec<String>,
    pub settled: bool,
    /// Waiting is of no use: the source is gone, or a dialog blocks it.
    pub is_final: bool,
    pub text: Option<TextAnswer>,
    pub text_gone: Option<GoneAnswer>,
}

impl Subject {
    /// Returns the last reading, whether the wait ran out, and why the target does not answer, if it does not.
    pub async fn wait(self: &Arc<Self>) -> Result<(Reading, bool, Option<Caveat>)> {
        let (ask, recording) = (&self.ask, &self.live.recording);
        let wants_text = ask.wants_text();
        let limit = ask.timeout.unwrap_or(if wants_text || self.awaits_exit() { TEXT_WAIT } else { WAIT });
        // An action that took most of the time still gets a moment to show its result.
        let mut deadline = match ask.timeout {
            Some(limit) => (ask.called + limit).max(Moment::now() + limit.min(ms(1000))),
            None => (Moment::now() + limit).min(ask.called + MOST_WAIT),
        };
        let change_deadline = self.mark.done + ask.first_change.or(ask.timeout).unwrap_or(WAIT);
        let mut polled = Polled::default();
        let (mut silence, mut is_confirming, mut asked) = (None, true, Moment::now());
        loop {
            if is_confirming {
                asked = Moment::now();
                silence = self.live.session.catch_up().await.err();
                if !recording.refresh().await && silence.is_none() {
                    silence = Some(Error::new(NO_PICTURE));
                }
            }
            if wants_text && recording.tape().texts.is_none() && !self.should_listen(deadline) {
                polled.update(&self.live, self.mark.at, deadline, is_confirming).await;
            }
            let (began, mut changes) = (Moment::now(), recording.changes());
            let (own, lines) = (self.clone(), polled.clone());
            let mut reading = compute(move || own.read(&lines)).await?;
            reading.settled &= silence.is_none();
            let now = Moment::now();

            let is_met = !self.awaits_exit()
                && reading.has_text()
                && !matches!(reading.text_gone, Some(GoneAnswer::StillThere(_)));
            if wants_text && is_met && ask.timeout.is_none() {
                deadline = deadline.min(now + WAIT);
            }
            let is_idle = reading.last_change.is_none() && now >= change_deadline && silence.is_none();
            let is_done = reading.is_final || (is_met && reading.settled);
            if is_done || (is_met && is_idle) || now >= deadline {
                // An answer from before the screen went still does not show that the target has not hung since.
                let is_stale = reading.settled && reading.last_change.is_some_and(|last| asked < last + ask.settle);
                if is_confirming && (reading.is_final || !is_stale || now >= deadline) {
                    return Ok((
                        reading,
                        !is_done,
                        silence.map(|error| Caveat::Unresponsive(error.cause().to_owned())),
                    ));
                }
                is_confirming = true;
                continue;
            }
            is_confirming = silence.is_some();

            // Reading takes at most a quarter of the time, however fast frames come.
            tokio::time::sleep(((now - began) * 3).clamp(ms(10), ms(250)).min(deadline - now)).await;
            let settles = reading.last_change.map_or(change_deadline, |last| last + ask.settle);
            let next = if settles > now { settles.min(now + ms(100)) } else { now + ms(40) };
            let _ = tokio::time::timeout(next.min(deadline) - Moment::now(), changes.changed()).await;
        }
    }

    pub fn echo(&self, lines: &[TextSpan]) -> Echo {
        Echo::new(&self.mark, lines)
    }

    /// A command is waited for to its end, unless the agent is waiting for a prompt of it.
    pub fn awaits_exit(&self) -> bool {
        let by_default = || self.live.info().adapter == "cli" && !self.ask.wants_text();
        self.ask.until.map_or_else(by_default, |until| until == Until::Exit)
    }

    /// The question about the span from `mark`.
    pub fn question(&self, mark: Moment, now: Moment) -> Question {
        let tape = self.live.recording.tape();
        let is_hover = *self.mark.input() == Input::Hover;
        let touched = tape.touched.since(mark - ms(2000)).filter(|(at, _)| !is_hover || *at < self.mark.at);
        Question {
            mark,
            now,
            earlier_marks: self.earlier.iter().map(|earlier| earlier.at).filter(|&at| at < mark).collect(),
            is_mark_loose: self.mark.origin == Origin::Outside,
            controls: touched.map(|&(at, rect)| Control { at, rect }).collect(),
            sampling: tape
                .last_polled
                .filter(|(at, _)| *at >= mark)
                .map_or(tape.sampling, |(_, every)| Sampling::Every(every)),
            region: self.region,
            footage: tape
                .footage
                .values()
                .filter(|(since, _)| *since <= mark)
                .flat_map(|(_, places)| places.clone())
                .collect(),
        }
    }

    fn read(&self, polled: &Polled) -> Result<Reading> {
        let (mark, ask, recording) = (self.mark.at, &self.ask, &self.live.recording);
        let (clock, backlog) = (Moment::now(), recording.backlog());
        let mut question = self.question(mark, clock);
        let is_wanted = |rect: Rect| self.region.is_none_or(|region| region.overlaps(rect));

        let tape = recording.tape();
        // The span ends where our knowledge does.
        let known_until = if tape.sampling == Sampling::Stream { backlog } else { tape.sampled_at };
        let now = known_until.unwrap_or(clock).min(clock).max(mark).max(tape.sampled_at.unwrap_or(mark));
        question.now = now;
        let is_exact = question.sampling == Sampling::Stream && tape.gaps.since(mark).next().is_none();
        let is_sampled = question.sampling != Sampling::Stream;
        let excerpt = tape.history.ask(question);
        let reel = tape.frames.reel(mark - answer::SHORTLY);
        let (pixels, size) = (tape.pixels.clone(), tape.frames.current().ok_or_else(no_frame)?.size);
        let mut lines = tape.texts.as_ref().map(|texts| texts.since(mark - text_wait::LOOKBACK));
        let (pending, responded) = (tape.requests.pending(mark, clock), tape.requests.last_end(mark));
        // These are changes, though the tiles do not show them.
        let is_exited = matches!(tape.source, Source::Exited(_));
        let unseen = tape.events.since(mark).filter(|event| {
            matches!(event.kind, EventKind::Dialog | EventKind::Window) || is_exited && event.kind == EventKind::Exit
        });
        let unseen = unseen.map(|event| event.at).chain(tape.cursor_moved.filter(|&at| at > mark));
        let edits = tape.control_changes.since(mark).filter(|(_, rect)| is_wanted(*rect)).map(|&(at, _)| at);
        let (last_unseen, edits): (_, Vec<Moment>) = (unseen.max(), edits.collect());
        let is_final = (tape.source.has_ended() || tape.dialog.is_some()) && backlog.is_none();
        let (is_blocked, window) = (tape.dialog.is_some() || is_exited, tape.recorded_window.clone());
        let is_text_whole = tape.texts.as_ref().is_some_and(|texts| texts.is_complete_since(mark));
        let is_evicted = tape.frames.horizon() > Some(mark);
        let lost_after = tape.sampled_at.filter(|_| matches!(tape.source, Source::Lost(_)));
        let may_show_toast = tape.unheard_change.is_some_and(|at| now - at < toasts::LONGEST);
        drop(tape);

        lines.iter_mut().for_each(|lines| lines.retain(|span| span.line.rect.is_none_or(is_wanted)));
        let study = excerpt.study();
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
                    && backlog.is_none_or(|oldest| clock - oldest < MOST_LAG)
                    && pending.is_empty()
                    && responded.is_none_or(|at| is_quiet(at, AFTER_RESPONSE.min(ask.settle)))
        });

        // Where frames may have missed a line's coming, it is believed, unless it is just as it was at the mark.
        let was_there = |span: &TextSpan| in_span.iter().any(|old| old.shown <= mark && old.line == span.line);
        let was_painted =
            |span: &TextSpan| study.was_painted(span) || (!is_exact || is_evicted) && !(is_sampled && was_there(span));
        let lost = || "The source was lost.".to_owned();
        let text = ask.wait_text.as_ref().map(|wanted| match &lines {
            Some(lines) => {
                let echo = self.echo(lines);
                let is_echo = |span: &TextSpan| span.shown > mark && echo.only_mentions(&span.line.text, wanted);
                let (echoes, others): (Vec<TextSpan>, Vec<TextSpan>) = lines.iter().cloned().partition(is_echo);
                match (text_wait::answer(&others, wanted, mark, was_painted), echoes.last()) {
                    (TextAnswer::Absent(_), Some(echo)) => TextAnswer::Absent(Some(Hint::Echo(echo.line.text.clone()))),
                    (answer, _) => answer,
                }
            }
            None => polled.answer(wanted, mark, &study, &toasts),
        });
        let text = text.map(|answer| match answer {
            TextAnswer::Absent(_) if lost_after.is_some() => TextAnswer::Unavailable(lost()),
            answer => answer,
        });
        let text_gone = ask.wait_text_gone.as_ref().map(|wanted| match &lines {
            Some(lines) => match text_wait::answer_gone(lines, wanted, mark) {
                GoneAnswer::NeverThere if is_sampled && is_blocked && !is_text_whole => {
                    GoneAnswer::Unavailable("Not all of the text in the span was recorded.".into())
                }
                answer => answer,
            },
            None => polled.answer_gone(wanted, mark, &toasts, polled.has_unread || may_show_toast),
        });
        // A crash takes all text with it, but no frame shows that.
        let text_gone = text_gone.map(|answer| match answer {
            GoneAnswer::Gone(found) if lost_after.is_some() && found.gone > lost_after => {
                GoneAnswer::Unavailable(lost())
            }
            answer => answer,
        });
        Ok(Reading {
            now,
            study,
            reel,
            pixels,
            size,
            window,
            lines,
            unsampled,
            toasts,
            has_unread: polled.has_unread || may_show_toast && last_change.is_some(),
            last_change,
            pending,
            settled,
            is_final,
            text,
            text_gone,
        })
    }

    /// Looks for what an agent would want to know about a text that did not come.
    pub async fn explain_absence(&self, reading: &mut Reading) {
        let (Some(wanted), Some(TextAnswer::Absent(hint @ None))) = (&self.ask.wait_text, &mut reading.text) else {
            return;
        };
        let searches = [Search::Text(wanted.clone()), Search::OnScreen];
        let found = futures_util::future::join_all(searches.iter().map(|search| self.live.session.elements(search)));
        let mut elements = tokio::time::timeout(ms(500), found).await.into_iter().flatten().flatten().flatten();
        let has_it = |text: &str| fold(text).contains(&fold(wanted));
        *hint = elements.find_map(|element| match element.value.filter(|value| has_it(value)) {
            Some(value) => Some(Hint::InField(value)),
            None if !has_it(&element.text) => None,
            None if element.covered => Some(Hint::NotDrawn(element.text)),
            None => (!element.on_screen).then_some(Hint::OutOfView(element.text)),
        });
        if hint.is_none() {
            *hint = text_wait::similar(reading.lines.as_deref().unwrap_or_default(), wanted, self.mark.at);
        }
    }
}

impl Reading {
    /// Whether there is no point in waiting on for `wait_text`. An old text that has left may yet come anew.
    fn has_text(&self) -> bool {
        match &self.text {
            Some(TextAnswer::Absent(_)) => false,
            Some(TextAnswer::AlreadyPresent(matches)) => matches.iter().any(|found| found.gone.is_none()),
            _ => true,
        }
    }
}
