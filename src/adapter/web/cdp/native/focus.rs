//! The one sign of a native dialog where the app's desktop cannot be reached: the page loses the focus after our input.

use std::time::Duration;

use parking_lot::Mutex;
use serde_json::json;
use tokio::time::timeout;

use super::super::browser::Browser;
use crate::model::{Moment, ms};

const ANSWER_LIMIT: Duration = ms(1000);
/// A page that loses the focus later than this after our input has lost it to its user.
const AFTER_INPUT: Duration = ms(3000);

#[derive(Default)]
pub struct FocusWatch(Mutex<State>);

#[derive(Default)]
struct State {
    had_focus: bool,
    is_taken: bool,
    last_input: Option<Moment>,
}

impl FocusWatch {
    pub fn note_input(&self) {
        self.0.lock().last_input = Some(Moment::now());
    }

    pub async fn is_taken(&self, browser: &Browser) -> bool {
        let (now, session, script) =
            (Moment::now(), browser.recorded(), json!({ "expression": "document.hasFocus()" }));
        let answer = timeout(ANSWER_LIMIT, browser.connection.call(&session, "Runtime.evaluate", script)).await;
        let has_focus = answer.ok().and_then(Result::ok).and_then(|answer| answer["result"]["value"].as_bool());
        let mut state = self.0.lock();
        if let Some(has_focus) = has_focus {
            let was_taken = std::mem::replace(&mut state.had_focus, has_focus)
                && state.last_input.is_some_and(|input| now - input < AFTER_INPUT);
            state.is_taken = !has_focus && (was_taken || state.is_taken);
        }
        state.is_taken
    }
}
