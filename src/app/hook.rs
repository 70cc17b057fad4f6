//! The tool that a host's hooks call around another driver's. It is in no list, since no model is to call it.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::app::App;
use super::tool::{Effect, Tool};
use crate::config::settings;
use crate::model::Result;
use crate::output::{self, Reply};

pub fn hook_tool() -> Tool {
    Tool::new("hook", Effect::None, hook)
}

#[derive(Deserialize, JsonSchema)]
struct HookArgs {
    /// PreToolUse, or the event after a call.
    event: String,
    tool: String,
    /// That of the host's shell tool.
    #[serde(default)]
    command: String,
    #[serde(default)]
    session: String,
}

/// It never fails: a host would show the error beside a call that went well.
async fn hook(App { buffers, companion, .. }: App, args: HookArgs) -> Result<Reply> {
    let tell = async {
        let Some(beside) = settings::read(&buffers.config).beside()? else { return Ok(Vec::new()) };
        let Some(call) = beside.driver.call(&args.tool, &args.command, &args.session) else {
            return Ok(Vec::new());
        };
        let mut companion = companion.lock().await;
        match args.event.as_str() {
            "PreToolUse" => companion.before(&buffers, &beside, &call).await.map(|()| Vec::new()),
            _ => companion.after(&buffers, &beside, &call).await,
        }
    };
    let missed: Result<_> = tell.await;
    let missed =
        missed.inspect_err(|error| tracing::warn!(cause = error.cause(), "a hook saw nothing")).unwrap_or_default();
    let said =
        |line: String| json!({ "hookSpecificOutput": { "hookEventName": args.event, "additionalContext": line } });
    Ok(Reply::new(output::missed(&missed).map_or(json!({}), said).to_string(), Value::Null))
}
