//! Actions: find the place, set a mark, send the input.

mod find;
mod intent;
mod list;
mod options;
mod query;
pub(super) mod refs;
mod script;

use futures_util::future::join_all;

pub use self::find::identify;
use self::intent::Planner;
pub use self::intent::{Intent, Locator, Travel};
pub use self::list::list_elements;
pub use self::options::{ActOptions, Purpose};
pub use self::script::evaluate;
use super::buffer::Buffer;
use super::buffers::Buffers;
use super::results::{Acted, Marked};
use super::text_lists;
use crate::model::text::{clean, quote_up_to, truncate};
use crate::model::{Action, ErrorKind, Interaction, Moment, Result};
use crate::timeline::{Entry, Input, Mark, Observation, Origin};

pub async fn act(buffers: &Buffers, buffer: &Buffer, intent: Intent, options: ActOptions) -> Result<Acted> {
    if buffer.recorded.is_some() {
        // Its own refusal is quicker and clearer than a search for an element.
        buffer.session.perform(Action::Back).await?;
    }
    let _turn = buffer.action_turn.lock().await;
    buffer.ingest.add(Entry::Aiming);
    let is_hover = matches!(intent, Intent::Hover(_));
    let mut planner = Planner::new(buffer, options);
    let plan = planner.plan(intent, &buffers.config.project).await?;
    if let Some(first) = plan.actions.first() {
        buffer.session.prepare(first).await?;
    }
    if !planner.is_drawn {
        // If the target hangs, the action says so itself.
        let _ = buffer.session.finish_drawing().await;
    }
    let listed = if plan.began.is_none() { text_lists::before_mark(buffer, options.awaits_text).await } else { None };
    if options.awaits_text && listed.is_some() {
        // The list may have taken seconds, and have paused a device's announcements.
        let _ = buffer.session.finish_drawing().await;
    }
    let at = plan.began.unwrap_or_else(Moment::now);
    listed.into_iter().for_each(|listed| buffer.ingest.add(Entry::ListedAtMark(at, listed.into())));
    let input = match plan.actions.last() {
        _ if is_hover => Input::Hover,
        Some(Action::Type { .. } | Action::Fill { .. }) => Input::Typing,
        Some(Action::Drag { .. }) => Input::Drag,
        _ => Input::Other,
    };
    // What is typed joins the label only once it is known to be no password.
    let mark = begin_mark(buffers, buffer, plan.label(None), at, input);
    let secrets_before = buffer.ingest.secrets_typed();
    let is_secret = || buffer.ingest.secrets_typed() != secrets_before;
    for (index, action) in plan.actions.iter().enumerate() {
        tracing::debug!(buffer = buffer.name, mark = %mark.id, action = action.name(), "acting");
        if matches!(action, Action::Open(_) | Action::Reload | Action::LaunchApp(_) | Action::TerminateApp(_)) {
            buffer.ingest.add(Entry::Opened);
        }
        if let Action::Click { at: point, .. } | Action::Swipe { from: point, .. } | Action::Drag { from: point, .. } =
            action
        {
            buffer.ingest.add(Entry::Clicked(Moment::now(), *point));
        }
        let performed = {
            let mut typing = Typing { buffer, text: action.typed(), secrets_before, has_succeeded: false };
            let performed = buffer.session.perform(action.clone()).await;
            typing.has_succeeded = performed.is_ok();
            performed
        };
        if performed.as_ref().is_err_and(|error| index == 0 && error.kind() != ErrorKind::AfterInput) {
            buffers.marks.lock().remove(mark.id);
            buffers.share(Some(buffer), &Entry::MarkRemoved(mark.id));
        }
        performed?;
    }
    if let Some(gesture) = plan.gesture().filter(|_| !buffer.capabilities.sees_others) {
        let interaction = Interaction { at, gesture, element: None, name: String::new() };
        buffer.ingest.sink().send(Observation::Interaction(interaction));
    }
    let typed = plan.typed.as_ref().map(|typed| if is_secret() { "a password".into() } else { quote_up_to(typed, 60) });
    let mark = finish_mark(buffers, buffer, Mark { label: plan.label(typed.as_deref()), ..mark });
    let (events, other_matches) = (buffer.events_since(at), planner.other_matches);
    Ok(Acted { buffer: buffer.info(), mark, events, is_secret: is_secret(), other_matches })
}

fn begin_mark(buffers: &Buffers, buffer: &Buffer, label: String, at: Moment, input: Input) -> Mark {
    let mark = buffers.marks.lock().add(label, at, at, Origin::Ours { buffer: buffer.name.clone(), input });
    buffers.share(Some(buffer), &Entry::Mark(mark.clone()));
    mark
}

fn finish_mark(buffers: &Buffers, buffer: &Buffer, mark: Mark) -> Mark {
    let mark = buffers.marks.lock().finish(mark.id, mark.label.clone(), Moment::now()).unwrap_or(mark);
    buffers.share(Some(buffer), &Entry::Mark(mark.clone()));
    mark
}

/// Notes what an action typed, also if that fails or is cancelled. Only afterwards is it known whether it was a password.
struct Typing<'a> {
    buffer: &'a Buffer,
    text: Option<String>,
    secrets_before: usize,
    /// An action that failed may not have come far enough to see its password field.
    has_succeeded: bool,
}

impl Drop for Typing<'_> {
    fn drop(&mut self) {
        let is_secret = !self.has_succeeded || self.buffer.ingest.secrets_typed() != self.secrets_before;
        self.text.take().into_iter().for_each(|text| self.buffer.ingest.add(Entry::Typed { text, is_secret }));
    }
}

/// Marks an action that something else is about to do, or has just done.
pub async fn mark(buffers: &Buffers, label: Option<&str>, is_done: bool) -> Marked {
    let live = buffers.live();
    // A target that hangs is reported by the verify that follows.
    join_all(live.iter().map(|buffer| buffer.session.finish_drawing())).await;
    let lists = join_all(live.iter().filter(|_| !is_done).map(|buffer| text_lists::before_mark(buffer, false))).await;
    let now = Moment::now();
    for (buffer, listed) in live.iter().zip(lists) {
        listed.into_iter().for_each(|listed| buffer.ingest.add(Entry::ListedAtMark(now, listed.into())));
    }
    let checked =
        live.iter().filter_map(|buffer| buffer.timeline().answers.iter().map(|answer| answer.span.end).max()).max();
    let first_ready = live.iter().map(|buffer| buffer.start_mark().done).min();
    let mark = {
        let mut marks = buffers.marks.lock();
        let earliest = checked.max(marks.newest_first().next().map(|mark| mark.at)).max(first_ready);
        let label = truncate(&clean(label.unwrap_or_default()), 200);
        marks.add(label, earliest.filter(|_| is_done).unwrap_or(now), now, Origin::Outside)
    };
    buffers.share(None, &Entry::Mark(mark.clone()));
    Marked { mark, buffers: live.len() }
}
