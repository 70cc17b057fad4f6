//! Actions: find the place, set a mark, send the input.

use std::time::Duration;

use super::intent::{Intent, Planner};
use super::{Acted, Buffer, Buffers, VerifyOptions};
use crate::adapter::{Ability, Observation};
use crate::model::text::quote_up_to;
use crate::model::{Action, Interaction, Moment, Result};
use crate::timeline::{Input, Origin};

#[derive(Clone, Copy, Default)]
pub struct ActOptions {
    /// How long an element is waited for.
    pub timeout: Option<Duration>,
    /// A text will be waited for, so what is on screen before is worth reading even where that is slow.
    pub awaits_text: bool,
    /// Of several elements that match equally, the first is meant. An agent is asked instead.
    pub takes_first: bool,
}

impl ActOptions {
    pub fn before(ask: &VerifyOptions) -> Self {
        Self { timeout: ask.timeout, awaits_text: ask.wants_text(), takes_first: false }
    }
}

impl Buffers {
    pub async fn act(&self, buffer: Option<&str>, intent: Intent, options: ActOptions) -> Result<Acted> {
        self.act_on(&*self.buffer(buffer)?, intent, options).await
    }

    pub async fn act_on(&self, live: &Buffer, intent: Intent, options: ActOptions) -> Result<Acted> {
        let _turn = live.turn.lock().await;
        let is_hover = matches!(intent, Intent::Hover(_));
        let mut planner = Planner::new(live, options);
        let plan = planner.plan(intent, &self.config.project).await?;
        if let Some(first) = plan.actions.first() {
            live.session.prepare(first).await?;
        }
        if !planner.is_drawn {
            // If the target hangs, the action says so itself.
            let _ = live.session.finish_drawing().await;
        }
        let text = if plan.began.is_none() { live.text_now(options.awaits_text).await } else { None };
        if options.awaits_text && text.is_some() {
            // Reading it may have taken seconds, and have paused a device's announcements.
            let _ = live.session.finish_drawing().await;
        }
        let at = plan.began.unwrap_or_else(Moment::now);
        live.recording.timeline().text_before_action = text.iter().flatten().map(|line| line.text.clone()).collect();
        live.keep_text_at(at, text);
        let input = match plan.actions.last() {
            _ if is_hover => Input::Hover,
            Some(Action::Type { .. } | Action::Fill { .. }) => Input::Typing,
            _ => Input::Other,
        };
        let origin = Origin::Ours { buffer: live.name.clone(), input };
        // What is typed joins the label only once it is known to be no password.
        let mark = self.marks.lock().add(plan.label(None), at, at, origin);
        let secrets_before = live.recording.timeline().secrets_typed;
        live.recording.timeline().mark(at);
        self.buffers
            .lock()
            .iter()
            .filter(|other| other.name != live.name)
            .for_each(|other| other.recording.timeline().mark(at));
        for (index, action) in plan.actions.iter().enumerate() {
            match action {
                Action::Open(_) | Action::LaunchApp(_) | Action::TerminateApp(_) => {
                    live.recording.timeline().forget_typed()
                }
                _ => action.typed().into_iter().for_each(|text| live.recording.timeline().typed.push(at, text)),
            }
            if let Err(error) = live.session.perform(action.clone()).await {
                if index == 0 && !error.is_after_input() {
                    self.marks.lock().remove(mark.id);
                }
                return Err(error);
            }
        }
        self.buffers.lock().iter().for_each(|other| other.recording.timeline().frames.keep_mark(at));
        let (label, events, is_secret) = {
            let timeline = live.recording.timeline();
            let is_secret = timeline.secrets_typed != secrets_before;
            let typed = plan.typed.as_ref().map(|typed| match is_secret {
                false => quote_up_to(typed, 60),
                true => "a password".to_owned(),
            });
            (plan.label(typed.as_deref()), timeline.events_since(at), is_secret)
        };
        if let Some(gesture) = plan.gesture().filter(|_| live.lacks(Ability::SeeingOthers)) {
            let interaction = Interaction { at, gesture, element: None, name: String::new() };
            live.recording.sink().send(Observation::Interaction(interaction));
        }
        let mark = self.marks.lock().finish(mark.id, label, Moment::now()).unwrap_or(mark);
        Ok(Acted { buffer: live.info(), mark, events, is_secret, other_matches: planner.other_matches })
    }
}
