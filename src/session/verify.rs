//! A verify: which span is meant, and what is remembered of it.

use std::sync::Arc;
use std::time::Duration;

use super::looking::{no_frame, source_region};
use super::subject::VerifyRequest;
use super::{Answered, Buffer, Buffers, Geometry, TestCheck, Verification, Warning, answer, compute, saving};
use crate::model::text::quote;
use crate::model::{Error, Interval, MatchMode, Moment, Rect, Result, ms};
use crate::timeline::{FrameRange, Mark, Origin};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Until {
    Settled,
    Exit,
}

/// The arguments of a verify.
#[derive(Clone, Debug)]
pub struct VerifyOptions {
    pub expected: Option<String>,
    pub wait_text: Option<String>,
    pub wait_text_gone: Option<String>,
    pub matching: MatchMode,
    pub timeout: Option<Duration>,
    /// How long after the action a first change is waited for, if not for `timeout`. Zero says that none is due.
    pub first_change: Option<Duration>,
    pub max_images: usize,
    pub since: Option<String>,
    pub until: Option<Until>,
    pub settle: Duration,
    pub recency: Option<Duration>,
    pub include_before: bool,
    pub region: Option<Rect>,
    /// When the tool call began, which may have been with an action.
    pub called: Moment,
}

impl Default for VerifyOptions {
    fn default() -> Self {
        Self {
            expected: None,
            wait_text: None,
            wait_text_gone: None,
            matching: MatchMode::default(),
            timeout: None,
            first_change: None,
            max_images: 4,
            since: None,
            until: None,
            settle: ms(300),
            recency: None,
            include_before: false,
            region: None,
            called: Moment::now(),
        }
    }
}

impl VerifyOptions {
    pub(super) fn wants_text(&self) -> bool {
        self.wait_text.is_some() || self.wait_text_gone.is_some()
    }
}

/// An answer, with the frames that it was made from.
pub struct Viewing {
    pub answer: Verification,
    pub(super) reel: FrameRange,
    pub expects_change: bool,
    geometry: Geometry,
    region: Option<Rect>,
}

impl Buffers {
    pub async fn verify(&self, buffer: Option<&str>, ask: VerifyOptions) -> Result<Verification> {
        let live = self.buffer(buffer)?;
        if ask.until == Some(Until::Exit) && !live.is_terminal() {
            return Err(
                Error::new(format!("A {} target has no exit to wait for.", live.adapter)).next("Leave `until` out.")
            );
        }
        let (mark, recency) = (self.mark_of(&live, ask.since.as_deref())?, ask.recency);
        let viewing = self.view_span(&live, mark, ask).await?;
        Ok(self.conclude(&live, viewing, recency, saving::Kind::Check).await)
    }

    /// The check of a step in a test. All the steps since an action judge its whole span, and none judges an earlier one.
    pub async fn verify_step(
        &self,
        live: &Arc<Buffer>,
        mark: Mark,
        ask: VerifyOptions,
        test_check: TestCheck,
    ) -> Result<Verification> {
        let mut viewing = self.view_span(live, mark, ask).await?;
        viewing.answer.entries.iter_mut().for_each(|entry| entry.seen = None);
        viewing.answer.caveats.retain(|caveat| !matches!(caveat, Warning::LateMark(_)));
        Ok(self.conclude(live, viewing, None, saving::Kind::Step(test_check)).await)
    }

    /// Saves a check, and remembers what was shown.
    async fn conclude(
        &self,
        live: &Arc<Buffer>,
        mut viewing: Viewing,
        recency: Option<Duration>,
        kind: saving::Kind,
    ) -> Verification {
        if viewing.answer.expected.is_some() {
            let (store, live) = (self.store.clone(), live.clone());
            viewing = compute(move || {
                let saved = saving::record(&store, &live, &viewing, kind);
                viewing.answer.check = Some(saved.map(|check| (check.id, check.folder)));
                viewing
            })
            .await;
        }
        let Viewing { answer, geometry, region, .. } = viewing;
        if !answer.pictures.is_empty() {
            *live.shown.lock() = Some(geometry);
        }
        let from = recency.map_or(answer.mark.at, |recency| answer.mark.at.max(answer.now - recency));
        live.answered.lock().push(Answered { span: Interval::new(from, answer.now), region, check: answer.check_id() });
        answer
    }

    pub(super) async fn view_span(&self, live: &Arc<Buffer>, mark: Mark, ask: VerifyOptions) -> Result<Viewing> {
        let earlier = self.marks.lock().newest_first().filter(|other| other.at < mark.at).take(32).cloned().collect();
        let view = live.recording.timeline().view().ok_or_else(no_frame)?;
        let region = ask.region.map(|region| source_region(view, region)).transpose()?;
        let subject = Arc::new(VerifyRequest { live: live.clone(), ask, mark, earlier, region });
        let (mut reading, timed_out, silence) = subject.wait().await?;
        subject.explain_absence(&mut reading).await;
        let store = self.store.clone();
        compute(move || {
            Ok(Viewing {
                answer: answer::build(&subject, &reading, timed_out, silence, &store)?,
                reel: reading.reel,
                expects_change: subject.ask.first_change != Some(Duration::ZERO),
                geometry: Geometry { size: reading.size, window: reading.window },
                region,
            })
        })
        .await
    }

    pub(super) fn mark_of(&self, live: &Buffer, since: Option<&str>) -> Result<Mark> {
        let marks = self.marks.lock();
        let own = || marks.newest_first().filter(|mark| mark.concerns(&live.name) && mark.done >= live.started);
        let mut mark = match since.map(str::trim).filter(|since| !since.is_empty()) {
            None => own().next().cloned().unwrap_or_else(|| live.start_mark()),
            Some(since) if since.eq_ignore_ascii_case("start") => live.start_mark(),
            Some(since) => marks.find(since).cloned().ok_or_else(|| {
                let known = marks.newest_first().take(8).map(|mark| format!(", {} ({})", mark.id, mark.label));
                Error::new(format!("There is no mark {}.", quote(since)))
                    .next(format!("Leave `since` out, or pass one of: start{}.", known.collect::<String>()))
            })?,
        };
        // An action reported afterwards cannot have come before the agent first saw this buffer.
        if mark.origin == Origin::Outside && mark.done > live.ready {
            mark.at = mark.at.max(live.ready);
        }
        Ok(mark)
    }
}
