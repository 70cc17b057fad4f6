//! Checks arguments against a tool's schema, and fixes the forms in which hosts are known to send them.

use serde_json::Value;

use super::schema::JsonObject;
use crate::model::text::{nearest, quote, quote_up_to};
use crate::model::{Error, Result};

pub fn check(tool: &str, arguments: JsonObject, schema: &JsonObject) -> Result<JsonObject> {
    let empty = JsonObject::new();
    let properties = schema.get("properties").and_then(Value::as_object).unwrap_or(&empty);
    let mut checked = JsonObject::new();
    for (name, value) in arguments {
        let Some(property) = properties.get(&name) else { return Err(unknown(tool, &name, properties)) };
        // Some models fill in every argument, with an empty value for those that they do not mean.
        if value.is_null() || (value == "" && name != "text") {
            continue;
        }
        if property["items"]["type"] == "object" {
            checked.insert(name.clone(), objects(&name, value, property)?);
            continue;
        }
        // A mock's body is often given as the JSON that it is.
        let value = if name == "body" && !value.is_string() { value.to_string().into() } else { value };
        let coerced = coerce(&value, property).ok_or_else(|| {
            // Text may be a password.
            let given = if ["text", "events"].contains(&name.as_str()) {
                "that".into()
            } else {
                quote_up_to(value.as_str().unwrap_or(&value.to_string()), 60)
            };
            Error::new(format!("`{name}` cannot be {given}.")).next(format!("Pass {}.", expectation(property)))
        })?;
        checked.insert(name, coerced);
    }
    let mut required = schema.get("required").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
    match required.find(|name| !checked.contains_key(*name)) {
        Some(name) => {
            Err(Error::new(format!("{tool} needs `{name}`.")).next(format!("Pass {}.", expectation(&properties[name]))))
        }
        None => Ok(checked),
    }
}

/// A list of objects, each of which is checked as a tool's arguments are.
fn objects(name: &str, value: Value, property: &Value) -> Result<Value> {
    let parsed = |value: Value| value.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or(value);
    let items = match parsed(value) {
        Value::Array(items) => items,
        only => vec![only],
    };
    let one = |(index, item): (usize, Value)| {
        let place = format!("Entry {} of `{name}`", index + 1);
        match (parsed(item), property["items"].as_object()) {
            (Value::Object(item), Some(schema)) => {
                check("it", item, schema).map(Value::from).map_err(|error| error.within(&place))
            }
            _ => Err(Error::new(format!("{place} is not an object.")).next(format!("Pass {}.", expectation(property)))),
        }
    };
    items.into_iter().enumerate().map(one).collect()
}

fn unknown(tool: &str, name: &str, properties: &JsonObject) -> Error {
    let known: Vec<&str> = properties.keys().map(String::as_str).collect();
    let guess =
        nearest(name, known.iter().copied()).map(|known| format!("Did you mean `{known}`? ")).unwrap_or_default();
    let all = if known.is_empty() { "It takes none.".to_owned() } else { format!("It takes: {}.", known.join(", ")) };
    Error::new(format!("{tool} has no argument {}.", quote(name))).next(guess + &all)
}

fn coerce(value: &Value, property: &Value) -> Option<Value> {
    let text = value.as_str().map(str::trim);
    match property["type"].as_str()? {
        "string" => {
            let text = match value {
                Value::String(text) => text.clone(),
                Value::Number(_) | Value::Bool(_) => value.to_string(),
                _ => return None,
            };
            match property["enum"].as_array() {
                Some(options) => options.iter().find(|option| **option == text.trim().to_lowercase()).cloned(),
                None => Some(text.into()),
            }
        }
        "boolean" => value.as_bool().or_else(|| text?.to_lowercase().parse().ok()).map(Value::from),
        "integer" => {
            let number = value.as_f64().or_else(|| text?.parse().ok())?.round();
            let limit = |name: &str, default: i32| property[name].as_f64().unwrap_or(default.into());
            (limit("minimum", i32::MIN)..=limit("maximum", i32::MAX))
                .contains(&number)
                .then_some((number as i64).into())
        }
        "array" => {
            let items = value.as_array().cloned().or_else(|| list_in(text?, &property["items"]))?;
            let limit = |name: &str| property[name].as_u64().map(|limit| limit as usize);
            let fits =
                (limit("minItems").unwrap_or(0)..=limit("maxItems").unwrap_or(usize::MAX)).contains(&items.len());
            items.iter().map(|item| coerce(item, &property["items"])).collect::<Option<Value>>().filter(|_| fits)
        }
        _ => Some(value.clone()),
    }
}

/// A list that came as text: JSON, a box as timelines write it ("980,24 276x56"), or its one entry.
fn list_in(text: &str, item: &Value) -> Option<Vec<Value>> {
    let numbers = || text.split([',', ' ', 'x']).filter(|part| !part.is_empty()).map(Value::from).collect();
    let only = || (!text.starts_with('[')).then(|| vec![text.into()]);
    serde_json::from_str(text).ok().or_else(|| if item["type"] == "integer" { Some(numbers()) } else { only() })
}

fn expectation(property: &Value) -> String {
    if let Some(options) = property["enum"].as_array() {
        return format!("one of: {}", options.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", "));
    }
    match (property["type"].as_str().unwrap_or_default(), &property["minimum"], &property["maximum"]) {
        ("integer", Value::Null, _) => "a whole number".into(),
        ("integer", least, Value::Null) => format!("a whole number, {least} or more"),
        ("integer", least, most) => format!("a whole number from {least} to {most}"),
        ("boolean", ..) => "true or false".into(),
        ("array", ..) => {
            format!("a list: {}", property["description"].as_str().unwrap_or_default().trim_end_matches('.'))
        }
        _ => "a string".into(),
    }
}
