//! Actions: find the place, set a mark, send the input.

use std::time::Duration;

use super::intent::{Intent, Planner};
use super::{Acted, Ask, Live, Recorder};
use crate::adapter::{Ability, Signal};
use crate::model::text::quote_up_to;
use crate::model::{Action, Interaction, Moment, Result};
use crate::timeline::{Input, Origin};

#[derive(Clone, Copy, Default)]
pub struct Manner {
    /// How long an element is waited for.
    pub patience: Option<Duration>,
    /// A text will be waited for, so what is on screen before is worth reading even where that is slow.
    pub awaits_text: bool,
    /// Of several elements that match equally, the first is meant. An agent is asked instead.
    pub takes_first: bool,
}

impl Manner {
    pub fn before(ask: &Ask) -> Self {
        Self { patience: ask.timeout, awaits_text: ask.wants_text(), takes_first: false }
    }
}

impl Recorder {
    pub async fn act(&self, buffer: Option<&str>, intent: Intent, manner: Manner) -> Result<Acted> {
        self.act_on(&*self.buffer(buffer)?, intent, manner).await
    }

    pub async fn act_on(&self, live: &Live, intent: Intent, manner: Manner) -> Result<Acted> {
        let _turn = live.turn.lock().await;
        let is_hover = matches!(intent, Intent::Hover(_));
        let mut planner = Planner::new(live, manner);
        let plan = planner.plan(intent, &self.config.project).await?;
        if let Some(first) = plan.actions.first() {
            live.session.prepare(first).await?;
        }
        if !planner.is_drawn {
            // If the target hangs, the action says so itself.
            let _ = live.session.finish_drawing().await;
        }
        let text = if plan.began.is_none() { live.text_now(manner.awaits_text).await } else { None };
        if manner.awaits_text && text.is_some() {
            // Reading it may have taken seconds, and have paused a device's announcements.
            let _ = live.session.finish_drawing().await;
        }
        let at = plan.began.unwrap_or_else(Moment::now);
        live.recording.tape().text_before_action = text.iter().flatten().map(|line| line.text.clone()).collect();
        live.keep_text_at(at, text);
        let input = match plan.actions.last() {
            _ if is_hover => Input::Hover,
            Some(Action::Type { .. } | Action::Fill { .. }) => Input::Typing,
            _ => Input::Other,
        };
        let origin = Origin::Ours { buffer: live.name.clone(), input };
        // What is typed joins the label only once it is known to be no password.
        let mark = self.marks.lock().add(plan.label(None), at, at, origin);
        let secrets_before = live.recording.tape().secrets_typed;
        live.recording.tape().mark(at);
        self.buffers
            .lock()
            .iter()
            .filter(|other| other.name != live.name)
            .for_each(|other| other.recording.tape().mark(at));
        for (index, action) in plan.actions.iter().enumerate() {
            match action {
                Action::Open(_) | Action::LaunchApp(_) | Action::TerminateApp(_) => {
                    live.recording.tape().forget_typed()
                }
                _ => action.typed().into_iter().for_each(|text| live.recording.tape().typed.push(at, text)),
            }
            if let Err(error) = live.session.perform(action.clone()).await {
                if index == 0 && !error.is_after_input() {
                    self.marks.lock().remove(mark.id);
                }
                return Err(error);
            }
        }
        self.buffers.lock().iter().for_each(|other| other.recording.tape().frames.keep_mark(at));
        let (label, events, is_secret) = {
            let tape = live.recording.tape();
            let is_secret = tape.secrets_typed != secrets_before;
            let typed = plan.typed.as_ref().map(|typed| match is_secret {
                false => quote_up_to(typed, 60),
                true => "a password".to_owned(),
            });
            (plan.label(typed.as_deref()), tape.events_since(at), is_secret)
        };
        if let Some(gesture) = plan.gesture().filter(|_| live.lacks(Ability::SeeingOthers)) {
            let interaction = Interaction { at, gesture, element: None, name: String::new() };
            live.recording.sink().send(Signal::Interaction(interaction));
        }
        let mark = self.marks.lock().finish(mark.id, label, Moment::now()).unwrap_or(mark);
        Ok(Acted { buffer: live.info(), mark, events, is_secret, rivals: planner.rivals })
    }
}
