//! In a browser that others drive, anyone's input sets a mark.

use std::time::Duration;

use super::buffer::Buffer;
use super::buffers::Buffers;
use crate::model::text::{clean, quote_up_to};
use crate::model::{Moment, RealInput, ms};
use crate::timeline::{Entry, Input, Mark, Origin};

/// The page tells of an input a little after it began, and of ours a little after that has ended.
const TOLD_WITHIN: Duration = ms(150);
const LEAD: Duration = ms(5);
/// Keystrokes in one field are one action, unless this lies between them.
const TYPING_PAUSE: Duration = ms(1500);

/// Marks the input that has come since the last call. Whoever is about to use the marks calls it first.
pub async fn adopt(buffers: &Buffers, buffer: &Buffer) {
    // An action of ours that is under way has no end yet to tell its input by.
    let Some(_turn) = buffer.action_turn.try_lock().ok().filter(|_| buffer.capabilities.is_shared) else { return };
    let _ = tokio::time::timeout(ms(500), buffer.catch_up()).await;
    let mut seen = buffer.inputs_seen.lock();
    let inputs: Vec<(Moment, RealInput)> = buffer.timeline().real_inputs.since(seen.0).cloned().collect();
    for (at, RealInput { verb, name }) in inputs {
        seen.0 = seen.0.max(at + Duration::from_micros(1));
        let last = buffers.marks.lock().newest_first().find(|mark| mark.concerns(&buffer.name)).cloned();
        let (own, other) = if last.as_ref().map(|mark| mark.id) == seen.1 { (last, None) } else { (None, last) };
        if other.is_some_and(|mark| covers(buffer, &mark, at)) {
            continue;
        }
        let (is_typing, name) = (verb == "type", Some(name).filter(|name| !name.is_empty()));
        let verb = if is_typing && name.is_some() { "type in".into() } else { clean(&verb) };
        let label = name.iter().fold(verb, |verb, name| format!("{verb} {}", quote_up_to(name, 60)));
        let mut marks = buffers.marks.lock();
        let mark = match own.filter(|own| is_typing && own.label == label && at - own.done < TYPING_PAUSE) {
            Some(own) => marks.finish(own.id, label, at + LEAD).unwrap_or(own),
            None => {
                let input = if is_typing { Input::Typing } else { Input::Other };
                marks.add(label, at - LEAD, at + LEAD, Origin::Ours { buffer: buffer.name.clone(), input })
            }
        };
        drop(marks);
        seen.1 = Some(mark.id);
        buffers.share(Some(buffer), &Entry::Mark(mark));
    }
}

/// Whether an input belongs to a mark that a call has set. `mark_action` stands for all that is done until its verify.
fn covers(buffer: &Buffer, mark: &Mark, input: Moment) -> bool {
    let is_answered = || buffer.timeline().answers.iter().any(|answer| answer.mark.id == mark.id && answer.at < input);
    input <= mark.done + TOLD_WITHIN || mark.origin == Origin::Outside && !is_answered()
}
