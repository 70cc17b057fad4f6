//! Reads `mock` and `throttle`, which have the `network` tool's arguments.

use super::values::{Pair, Read};
use super::yaml::{Node, Value};
use crate::model::{Mock, MockFields, RuleChange, Throttle};

pub fn mock(main: &Pair) -> Read<RuleChange> {
    let fields = main.map(&["url", "method", "status", "body", "delay_ms", "abort", "times"])?;
    let body = |pair: &Pair| {
        if let Value::Text { text, .. } = &pair.node.value { text.clone() } else { json(&pair.node).to_string() }
    };
    let mock = Mock::new(MockFields {
        url: fields.need("url")?.text()?,
        method: fields.optional("method", Pair::text)?,
        status: fields.optional("status", Pair::count)?,
        body: fields.get("body").map(body),
        delay: fields.optional("delay_ms", Pair::duration)?,
        abort: fields.optional("abort", Pair::switch)?.unwrap_or(false),
        times: fields.optional("times", Pair::positive)?,
    });
    mock.map(RuleChange::Mock).map_err(|error| main.blame(error))
}

pub fn throttle(main: &Pair) -> Read<RuleChange> {
    let fields = main.fields(&["speed", "cpu"])?;
    let throttle =
        Throttle::new(fields.optional("speed", Pair::text)?.as_deref(), fields.optional("cpu", Pair::positive)?);
    throttle.map(RuleChange::Throttle).map_err(|error| main.blame(error))
}

/// A body that is written as a list or a map. What has no quotes is a number, true, false or null if it can be.
fn json(node: &Node) -> serde_json::Value {
    match &node.value {
        _ if node.is_nothing() => serde_json::Value::Null,
        Value::Text { text, is_quoted } => {
            serde_json::from_str(text).ok().filter(|_| !is_quoted).unwrap_or_else(|| text.as_str().into())
        }
        Value::List(items) => items.iter().map(|item| json(item)).collect(),
        Value::Map(pairs) => pairs.iter().map(|pair| (pair.key.clone(), json(&pair.node))).collect(),
    }
}
