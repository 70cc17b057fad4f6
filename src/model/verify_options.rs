//! The arguments of a verify.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Moment, Rect, ms};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Until {
    Settled,
    Exit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ScreenPart {
    Whole,
    Changes,
}

/// How a wanted text is compared with the lines on screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MatchMode {
    /// Whole words, in a line that does not negate them.
    #[default]
    Words,
    /// The whole line.
    Exact,
    /// Any part of a line, even of a word.
    Partial,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct VerifyOptions {
    pub expected: Option<String>,
    pub wait_text: Option<String>,
    pub wait_text_gone: Option<String>,
    pub matching: MatchMode,
    pub timeout: Option<Duration>,
    /// How long after the action a first change is waited for, if not for `timeout`. Zero says that none is due.
    pub first_change: Option<Duration>,
    pub max_images: usize,
    pub until: Option<Until>,
    pub settle: Duration,
    /// How long after the mark the span ends, if not now.
    pub span: Option<Duration>,
    pub screen: ScreenPart,
    pub recency: Option<Duration>,
    pub include_before: bool,
    /// In the pixels of the model's image.
    pub region: Option<Rect>,
    /// The name of the baseline that the settled screen is compared with.
    pub baseline: Option<String>,
    pub updates_baseline: bool,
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
            until: None,
            settle: ms(300),
            span: None,
            screen: ScreenPart::Whole,
            recency: None,
            include_before: false,
            region: None,
            baseline: None,
            updates_baseline: false,
            called: Moment::now(),
        }
    }
}

impl VerifyOptions {
    pub fn wants_text(&self) -> bool {
        self.wait_text.is_some() || self.wait_text_gone.is_some()
    }
}
