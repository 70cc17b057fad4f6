//! Runs one step after another on a buffer, and remembers what each has used up.

mod waits;

use std::sync::Arc;
use std::time::Duration;

use super::event::{Event, Step};
use crate::model::{Button, Element, Error, Moment, Result, ms, without_password};
use crate::model::{Until, VerifyOptions};
use crate::session;
use crate::session::{ActOptions, Buffer, Buffers, Intent, Locator, Purpose, Viewing};
use crate::store::Stored;
use crate::timeline::Mark;

/// For a text, a mutation or a script.
const WAIT: Duration = ms(10_000);
const FIRST_CHANGE: Duration = ms(3000);
/// A click on a checkbox is also an input, with the same time.
const SAME_ACTION: Duration = ms(2);

pub struct StepRunner<'a> {
    buffers: &'a Buffers,
    buffer: &'a Arc<Buffer>,
    timeout: Option<Duration>,
    /// It follows the buffer for good, and leaves to a sequence what happens during one.
    is_standing: bool,
    /// That of the last thing done, by us or by someone else.
    action: Mark,
    /// Nothing has been done in this sequence yet.
    is_untouched: bool,
    /// The texts that have been waited for since `action`.
    texts: Vec<String>,
    /// From when on each of these counts.
    gestures_from: Moment,
    navigations_from: Moment,
    mutations_from: Moment,
    captured: Moment,
    /// The elements of a coming `mutation:`, found before the step that may change or remove them.
    armed: Vec<Element>,
    is_text_next: bool,
}

impl<'a> StepRunner<'a> {
    pub fn new(buffers: &'a Buffers, buffer: &'a Arc<Buffer>, timeout: Option<Duration>) -> Self {
        let now = Moment::now();
        Self {
            buffers,
            buffer,
            timeout,
            is_standing: false,
            action: session::capture::uncaptured_since(&buffers, buffer),
            is_untouched: true,
            texts: Vec::new(),
            gestures_from: now,
            navigations_from: now,
            mutations_from: now,
            captured: now,
            armed: Vec::new(),
            is_text_next: false,
        }
    }

    pub fn standing(buffers: &'a Buffers, buffer: &'a Arc<Buffer>) -> Self {
        Self { is_standing: true, ..Self::new(buffers, buffer, None) }
    }

    /// Calls `keep` with each capture as it is made.
    pub async fn run(&mut self, step: &Step, next: Option<&Step>, mut keep: impl FnMut(Stored)) -> Result<()> {
        let watched = std::mem::take(&mut self.armed);
        if let Some(Event::Mutation(Some(element))) = next.map(|next| &next.event) {
            self.armed = session::act::identify(self.buffer, element, Purpose::Reveal).await.unwrap_or_default();
        }
        self.is_text_next = next.is_some_and(|next| matches!(next.event, Event::Text(_)));
        let (mut event, mut cut) = (step.given.clone(), None);
        let (began, action) = (Moment::now(), self.action.at);
        let locator = |element: &String| Locator::Element(element.clone());
        let viewing = match &step.event {
            Event::Now => {
                self.look(self.action.clone(), VerifyOptions { timeout: self.timeout, ..as_it_stands() }).await?
            }
            Event::Click(element) => {
                let click =
                    Intent::Click { locator: locator(element), button: Button::Left, count: 1, hold: Duration::ZERO };
                self.act(click).await?.0
            }
            Event::Hover(element) => self.act(Intent::Hover(locator(element))).await?.0,
            Event::Open(address) => {
                event = without_password(&event);
                self.act(Intent::Open(address.clone())).await?.0
            }
            Event::Fill(field, text) => {
                let (viewing, is_secret) =
                    self.act(Intent::Fill { text: text.clone(), into: field.as_ref().map(locator) }).await?;
                event = if is_secret { step.masked() } else { event };
                viewing
            }
            Event::Press(keys) => {
                let (viewing, is_secret) = self.act(Intent::Press { keys: keys.clone(), into: None }).await?;
                event = if is_secret { "press:•••".into() } else { event };
                viewing
            }
            Event::Await(gesture, element) => {
                let viewing = self.await_gesture(*gesture, element.as_deref()).await?;
                cut = self.next_action();
                viewing
            }
            Event::Mutation(element) => self.await_mutation(element.as_deref(), watched).await?,
            Event::Text(text) => self.await_text(text).await?,
            Event::Script(script) => self.await_script(script).await?,
            Event::Interval(period, count) => {
                for tick in 1..=*count {
                    tokio::time::sleep(began + *period * tick - Moment::now()).await;
                    let ask =
                        VerifyOptions { timeout: Some(Duration::ZERO), until: Some(Until::Settled), ..as_it_stands() };
                    let viewing = self.look(self.since_captured(), ask).await?;
                    keep(self.capture(viewing, &event, None).await?);
                    if tick < *count {
                        self.buffer.check_running()?;
                    }
                }
                self.mutations_from = self.captured;
                return Ok(());
            }
        };
        if self.is_standing && self.buffer.sequence.covers(viewing.answer.mark.done) {
            self.captured = viewing.answer.now;
        } else {
            keep(self.capture(viewing, &event, cut).await?);
        }
        // What a action has changed counts for the next step, which had no chance to see it happen.
        self.mutations_from = if self.action.at == action { self.captured } else { self.action.at };
        Ok(())
    }

    /// Stores what was on screen since the last action, when a step has failed.
    pub async fn keep_failure(&self, step: &Step, error: &Error) -> Result<Stored> {
        let why = format!("The sequence stopped here: {}", error.cause());
        session::capture::keep_failure(&self.buffers, self.buffer, self.action.clone(), step.masked(), why).await
    }

    async fn capture(&mut self, viewing: Viewing, event: &str, cut: Option<Moment>) -> Result<Stored> {
        self.captured = viewing.answer.now;
        session::capture::capture(&self.buffers, self.buffer, viewing, event, cut).await
    }

    async fn look(&self, mark: Mark, ask: VerifyOptions) -> Result<Viewing> {
        session::verify::look(&self.buffers, self.buffer, mark, ask).await
    }

    /// Waits until the screen has settled after something that should have changed it.
    async fn result_of(&self, mark: Mark) -> Result<Viewing> {
        let timeout = self.timeout.map(|limit| limit.min(WAIT));
        self.look(
            mark,
            VerifyOptions {
                timeout,
                first_change: Some(FIRST_CHANGE),
                until: Some(Until::Settled),
                ..VerifyOptions::default()
            },
        )
        .await
    }

    /// Waits for a change in the document to be drawn, if it is one that can be seen.
    async fn once_drawn(&self, mark: Mark) -> Result<Viewing> {
        let ask =
            VerifyOptions { first_change: Some(ms(300)), until: Some(Until::Settled), ..VerifyOptions::default() };
        let mut viewing = self.look(Mark { done: Moment::now(), ..mark }, ask).await?;
        viewing.expects_change = false;
        Ok(viewing)
    }

    fn since_captured(&self) -> Mark {
        Mark::unlisted(self.captured, String::new())
    }

    fn begin(&mut self, action: Mark) {
        (self.navigations_from, self.gestures_from) = (action.at, action.done + SAME_ACTION);
        (self.action, self.is_untouched) = (action, false);
        self.texts.clear();
    }

    /// Also returns whether a password was typed.
    async fn act(&mut self, intent: Intent) -> Result<(Viewing, bool)> {
        let acted = session::act::act(
            &self.buffers,
            self.buffer,
            intent,
            ActOptions { timeout: self.timeout, awaits_text: self.is_text_next, takes_first: false },
        )
        .await?;
        self.begin(acted.mark.clone());
        Ok((self.result_of(acted.mark).await?, acted.is_secret))
    }
}

/// A look that waits for the screen to settle, but for no change.
fn as_it_stands() -> VerifyOptions {
    VerifyOptions { first_change: Some(Duration::ZERO), ..VerifyOptions::default() }
}
