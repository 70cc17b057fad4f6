//! The tools that put a page into a state: by its network, or by a script.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::acting::checked;
use super::app::App;
use super::tool::{Effect, Tool};
use crate::model::{Mock, MockFields, Result, RuleChange, Throttle, ms};
use crate::output::{self, Reply, meta};
use crate::session;

pub fn tools() -> Vec<Tool> {
    vec![Tool::new("network", Effect::Input, network), Tool::new("evaluate", Effect::Input, evaluate)]
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Verb {
    Mock,
    Throttle,
    Clear,
    List,
}

/// Mocks or slows a page's requests until clear, to provoke error and loading states; or lists them.
#[derive(Deserialize, JsonSchema)]
struct NetworkArgs {
    action: Verb,
    /// A part of the URL, or a glob.
    url: Option<String>,
    method: Option<String>,
    status: Option<u32>,
    /// Text or JSON.
    body: Option<String>,
    /// Alone, the real answer comes late.
    delay_ms: Option<u64>,
    abort: Option<bool>,
    #[schemars(range(min = 1))]
    times: Option<u32>,
    /// slow_3g, fast_3g or 4g.
    speed: Option<String>,
    /// Times slower.
    cpu: Option<u32>,
    /// For list. Default: the last action.
    since: Option<String>,
    buffer: Option<String>,
}

async fn network(App { buffers, .. }: App, args: NetworkArgs) -> Result<Reply> {
    let NetworkArgs { action, url, method, status, body, delay_ms, abort, times, speed, cpu, since, buffer } = args;
    let buffer = buffers.get(buffer.as_deref())?;
    let text = match action {
        Verb::List => {
            let (mark, mut requests) = session::network::requests(&buffers, &buffer, since.as_deref()).await?;
            requests.retain(|request| url.as_ref().is_none_or(|part| request.name.contains(part)));
            return Ok(output::page::requests(&buffer.info(), &mark, &requests));
        }
        Verb::Mock => {
            let (url, delay, abort) = (url.unwrap_or_default(), delay_ms.map(ms), abort == Some(true));
            let mock = Mock::new(MockFields { url, method, status, body, delay, abort, times })?;
            session::network::change(&buffer, RuleChange::Mock(mock)).await?;
            "It holds for the requests from now on: act, or reload.".into()
        }
        Verb::Throttle => {
            let throttle = Throttle::new(speed.as_deref(), cpu)?;
            session::network::change(&buffer, RuleChange::Throttle(throttle)).await?;
            "The throttle holds from now on: act, or reload.".into()
        }
        Verb::Clear => {
            let unused = buffer.rules().unused(0);
            session::network::change(&buffer, RuleChange::BackTo(0, Throttle::default())).await?;
            format!("No mock or throttle is in force now. {}", unused.unwrap_or_default()).trim_end().to_owned()
        }
    };
    Ok(Reply::new(text, meta::buffer(&buffer.info(), Value::Null)))
}

/// Runs JavaScript in the page as an action, and returns its value as JSON, up to 10,000 characters.
#[derive(Deserialize, JsonSchema)]
struct EvaluateArgs {
    /// An expression, or statements with return. It may await.
    script: String,
    buffer: Option<String>,
}

async fn evaluate(App { buffers, .. }: App, args: EvaluateArgs) -> Result<Reply> {
    let (acted, value) = session::act::evaluate(&buffers, &*buffers.get(args.buffer.as_deref())?, &args.script).await?;
    Ok(output::page::evaluated(checked(&buffers, acted, None).await?, value))
}
