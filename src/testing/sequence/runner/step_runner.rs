//! What the steps of a sequence on one buffer have used up, and their looks at it.

use std::sync::Arc;
use std::time::Duration;

use crate::model::{Element, Moment, Result, Until, VerifyOptions, ms};
use crate::session;
use crate::session::{Buffer, Buffers, Viewing};
use crate::timeline::Mark;

/// For a text, a mutation or a script.
pub const WAIT: Duration = ms(10_000);
const FIRST_CHANGE: Duration = ms(3000);
/// A click on a checkbox is also an input, with the same time.
const SAME_ACTION: Duration = ms(2);

pub struct StepRunner<'a> {
    pub buffers: &'a Buffers,
    pub buffer: &'a Arc<Buffer>,
    pub timeout: Option<Duration>,
    /// It follows the buffer for good, and leaves to a sequence what happens during one.
    pub is_standing: bool,
    /// That of the last thing done, by us or by someone else.
    pub action: Mark,
    /// Nothing has been done in this sequence yet.
    pub is_untouched: bool,
    /// The texts that have been waited for since `action`.
    pub texts: Vec<String>,
    /// From when on each of these counts.
    pub gestures_from: Moment,
    pub navigations_from: Moment,
    pub mutations_from: Moment,
    pub captured: Moment,
    /// The elements of a coming `mutation:`, found before the step that may change or remove them.
    pub armed: Vec<Element>,
    pub is_text_next: bool,
}

impl<'a> StepRunner<'a> {
    pub fn new(buffers: &'a Buffers, buffer: &'a Arc<Buffer>, timeout: Option<Duration>) -> Self {
        let now = Moment::now();
        Self {
            buffers,
            buffer,
            timeout,
            is_standing: false,
            action: session::capture::uncaptured_since(buffers, buffer),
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

    pub async fn look(&self, mark: Mark, ask: VerifyOptions) -> Result<Viewing> {
        session::verify::look(self.buffers, self.buffer, mark, ask).await
    }

    /// Waits until the screen has settled after something that should have changed it.
    pub async fn result_of(&self, mark: Mark) -> Result<Viewing> {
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
    pub async fn once_drawn(&self, mark: Mark) -> Result<Viewing> {
        let ask =
            VerifyOptions { first_change: Some(ms(300)), until: Some(Until::Settled), ..VerifyOptions::default() };
        let mut viewing = self.look(Mark { done: Moment::now(), ..mark }, ask).await?;
        viewing.expects_change = false;
        Ok(viewing)
    }

    pub fn since_captured(&self) -> Mark {
        Mark::unlisted(self.captured, String::new())
    }

    pub fn begin(&mut self, action: Mark) {
        (self.navigations_from, self.gestures_from) = (action.at, action.done + SAME_ACTION);
        (self.action, self.is_untouched) = (action, false);
        self.texts.clear();
    }
}

/// A look that waits for the screen to settle, but for no change.
pub fn as_it_stands() -> VerifyOptions {
    VerifyOptions { first_change: Some(Duration::ZERO), ..VerifyOptions::default() }
}
