//! A user's script in the page, as an action that has a value.

use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use super::{begin_mark, finish_mark};
use crate::config::{NO_EXEC, may_run_commands};
use crate::model::text::quote_up_to;
use crate::model::{Error, Moment, Result, ms};
use crate::session::buffer::Buffer;
use crate::session::buffers::Buffers;
use crate::session::results::{Acted, ScriptValue};
use crate::timeline::Input;

const MAX_CHARACTERS: usize = 10_000;
const LIMIT: Duration = ms(30_000);

/// What [`wrapped`] gives.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Value(Value),
    Beginning(String, usize),
    Thrown(String),
}

/// A function is called, as other tools' users expect. What JSON has no form for is given as text.
fn wrapped(function: &str) -> String {
    format!(
        "(async (run) => {{
          try {{
            let value = await run();
            if (typeof value === 'function') value = await value();
            const plain = (one) => one instanceof Element ? one.cloneNode(false).outerHTML
              : one instanceof NodeList || one instanceof HTMLCollection || one instanceof Set || one instanceof Map ? [...one]
              : typeof one === 'bigint' || one instanceof Error || typeof one === 'number' && !isFinite(one) ? String(one)
              : typeof one === 'string' ? one.toWellFormed?.() ?? one : one;
            const json = JSON.stringify(value, (_, one) => plain(one)) ?? 'null';
            if (json.length <= {MAX_CHARACTERS}) return `{{\"value\":${{json}}}}`;
            return JSON.stringify({{ beginning: [plain(json.slice(0, {MAX_CHARACTERS})), json.length] }});
          }} catch (error) {{
            return JSON.stringify({{ thrown: String(error).slice(0, 1000) }});
          }}
        }})({function})"
    )
}

pub async fn evaluate(buffers: &Buffers, buffer: &Buffer, script: &str) -> Result<(Acted, ScriptValue)> {
    buffer.check_running()?;
    let document = buffer
        .document()
        .ok_or_else(|| Error::new("This target runs no scripts.").next("That takes a page in a browser."))?;
    if buffer.capabilities.can_quit && !may_run_commands() {
        return Err(Error::new(format!(
            "{NO_EXEC} is set, and a script in an app's own page may be able to run commands."
        ))
        .next("Record the page by its URL."));
    }
    let _turn = buffer.action_turn.lock().await;
    let mut function = format!("async () => ({}\n)", script.trim_end_matches([';', ' ', '\n']));
    if document.compile(&function).await.is_err() {
        function = format!("async () => {{ {script}\n}}");
        document.compile(&function).await?;
    }
    let _ = buffer.session.finish_drawing().await;
    // The script stays out of the label, since it may hold a token.
    let at = Moment::now();
    let mark = begin_mark(buffers, buffer, "evaluate".into(), at, Input::Other);
    let late = |_| {
        Error::new("The script's promise was still pending after 30 s.")
            .next("Let it return sooner, and wait with `wait_text`.")
    };
    let text = tokio::time::timeout(LIMIT, document.evaluate(&wrapped(&function))).await;
    let mark = finish_mark(buffers, buffer, mark);
    let text = text.map_err(late)??;
    let unreadable = |error| {
        Error::new(format!("The script ran, but its value cannot be read: {error}.")).next("Return a simpler one.")
    };
    let value = match text.map(|text| serde_json::from_str(&text)).transpose().map_err(unreadable)? {
        Some(Outcome::Value(value)) => ScriptValue::Whole(value),
        Some(Outcome::Beginning(json, length)) => ScriptValue::Cut(json, length),
        Some(Outcome::Thrown(why)) => {
            return Err(Error::new(format!("The script threw {}.", quote_up_to(&why, 500)))
                .next("Fix it. What it did before that stays done."));
        }
        None => ScriptValue::Lost,
    };
    Ok((
        Acted { buffer: buffer.info(), mark, events: buffer.events_since(at), is_secret: false, other_matches: 0 },
        value,
    ))
}
