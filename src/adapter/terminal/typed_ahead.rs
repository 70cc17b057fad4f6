//! Keeps what is typed ahead masked until it has been read: the prompt that will read it may ask for a password.

use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::task::AbortHandle;

use super::pty::{InputState, Pty};
use crate::model::redact::{self, Certainty};
use crate::model::{Moment, ms};

/// A program that reads within this time was only busy or starting, and the action's label waits for it.
const READ_LIMIT: Duration = ms(250);
/// After the read, a prompt that hid its input prints its line break within this time.
const PROMPT_END: Duration = ms(40);
const POLL: Duration = ms(5);
/// The rest of a long paste is held as one text.
const MAX_LINES: usize = 8;
const MAX_HELD: usize = 500;
/// In bytes. A terminal takes no longer line.
const MAX_LINE: usize = 4096;

pub struct TypedAhead {
    pty: Weak<Pty>,
    held: Mutex<Held>,
}

#[derive(Default)]
struct Held {
    lines: Vec<String>,
    /// The last line has had no Enter yet.
    is_open: bool,
    /// An action is typing, so an empty queue does not mean that all was read.
    is_typing: bool,
    /// Since when nothing has been waiting to be read.
    read_at: Option<Moment>,
    watcher: Option<AbortHandle>,
}

/// An action's typing, for as long as it lasts.
pub struct Typing<'a>(&'a Arc<TypedAhead>);

impl TypedAhead {
    pub fn new(pty: &Arc<Pty>) -> Arc<Self> {
        Arc::new(Self { pty: Arc::downgrade(pty), held: Mutex::default() })
    }

    /// Holds the lines of `text` that no program waits for. `screen` is the text on screen before it.
    pub fn hold(self: &Arc<Self>, text: &str, screen: &[String]) -> Typing<'_> {
        let Some((pty, state)) = self.pty.upgrade().and_then(|pty| pty.input_state().map(|state| (pty, state))) else {
            return Typing(self);
        };
        let mut held = self.held.lock();
        let mut lines: Vec<String> = text.splitn(MAX_LINES, '\n').map(str::to_owned).collect();
        if held.lines.is_empty() && state.is_awaited {
            lines.remove(0);
        } else if let Some(beginning) = held.lines.last().filter(|last| held.is_open && last.len() < MAX_LINE) {
            lines[0].insert_str(0, beginning);
        }
        lines.retain(|line| !line.is_empty());
        redact::update(|redactor| {
            lines.iter().for_each(|line| redactor.learn(line, Certainty::Possible, screen.iter().map(String::as_str)));
        });
        held.lines.append(&mut lines);
        // One that is dropped here stays masked.
        let surplus = held.lines.len().saturating_sub(MAX_HELD);
        held.lines.drain(..surplus);
        (held.is_open, held.is_typing, held.read_at) = (!text.ends_with('\n'), true, None);
        pty.keep_output(!held.lines.is_empty());
        Typing(self)
    }

    /// Decides about the held lines if it can. Returns whether some are still held.
    /// `is_ordinary` says whether their being read is all that it takes.
    fn check(&self, is_ordinary: impl Fn(&InputState) -> bool) -> bool {
        let mut held = self.held.lock();
        let Some(pty) = self.pty.upgrade().filter(|_| !held.lines.is_empty()) else { return false };
        let Some(state) = pty.input_state() else { return false };
        // A line without its Enter is not counted as unread.
        let is_unread = held.is_typing || state.unread > 0 || held.is_open && state.is_by_line && !state.is_awaited;
        held.read_at = (!is_unread).then(|| held.read_at.unwrap_or_else(Moment::now));
        let is_secret = match held.read_at {
            _ if pty.hides_input() => true,
            Some(_) if is_ordinary(&state) => false,
            Some(at) if Moment::now() - at >= PROMPT_END => has_password_prompt(&pty.kept_output(), &held.lines),
            _ => return true,
        };
        redact::update(|redactor| {
            for line in held.lines.drain(..) {
                if is_secret { redactor.learn(&line, Certainty::Given, []) } else { redactor.release(&line) }
            }
        });
        pty.keep_output(false);
        false
    }

    /// Goes on checking after the action has returned.
    fn watch(self: &Arc<Self>) {
        let (mut held, own) = (self.held.lock(), self.clone());
        held.watcher.take().inspect(AbortHandle::abort);
        let task = tokio::spawn(async move {
            while own.check(|_| false) {
                tokio::time::sleep(POLL * 4).await;
            }
        });
        held.watcher = Some(task.abort_handle());
    }
}

impl Typing<'_> {
    /// Waits a little for the program to read, so that ordinary typing shows in the action's label.
    pub async fn finish(self) {
        let (deadline, is_one_line) = (Moment::now() + READ_LIMIT, self.0.held.lock().lines.len() == 1);
        self.0.held.lock().is_typing = false;
        let is_in_time = || Moment::now() < deadline || self.0.held.lock().read_at.is_some();
        // An editor or a shell takes keys one by one. Its output says nothing of a prompt.
        while self.0.check(|state| is_one_line && !state.is_by_line) && is_in_time() {
            tokio::time::sleep(POLL).await;
        }
    }
}

impl Drop for Typing<'_> {
    fn drop(&mut self) {
        self.0.held.lock().is_typing = false;
        self.0.watch();
    }
}

/// With its answer typed ahead, a prompt has the echo off too briefly to be seen. Its output tells: it names a secret,
/// or it ends its own line, since the Enter was not echoed.
fn has_password_prompt(output: &str, typed: &[String]) -> bool {
    let is_prompt = |line: &str| {
        let label = line.rfind([':', '?']).map(|end| &line[..end]);
        line.ends_with(": \n") || line.ends_with("? \n") || label.is_some_and(redact::names_a_secret)
    };
    let is_echo =
        |line: &str| typed.iter().flat_map(|text| text.lines()).any(|own| line.contains(own) && is_prompt(own));
    output.split_inclusive('\n').any(|line| is_prompt(line) && !is_echo(line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prompt_that_hid_its_answer_is_told_by_its_output() {
        let check = |output: &str, typed: &str| has_password_prompt(output, &[typed.to_owned()]);
        assert!(check("x7k2q\nPassword: \nwelcome\n", "x7k2q") && check("x7k2q\nKennwort: \n", "x7k2q"));
        assert!(check("x7k2q\nEnter PIN:welcome\n", "x7k2q"));
        assert!(!check("Ada\nName: Hello Ada\nResults:\n", "Ada") && !check("$ echo token: 1\n", "echo token: 1"));
    }
}
