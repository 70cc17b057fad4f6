//! Schemas so plain that every host takes them: one type a property, no references, no unions, no formats.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

pub type JsonObject = serde_json::Map<String, Value>;

/// The description and the schema of a tool's arguments.
pub fn of<Args: JsonSchema>() -> (String, JsonObject) {
    let generator = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true).into_generator();
    let mut schema = plain(generator.into_root_schema_for::<Args>().as_value());
    schema.entry("properties").or_insert_with(|| json!({}));
    let description = schema.shift_remove("description").and_then(|text| text.as_str().map(str::to_owned));
    (description.unwrap_or_default(), schema)
}

fn plain(schema: &Value) -> JsonObject {
    let is_not_null = |value: &&Value| !value.is_null() && *value != "null";
    let kept = schema.as_object().into_iter().flatten().filter_map(|(key, value)| {
        let value = match (key.as_str(), value) {
            ("type", Value::Array(types)) => types.iter().find(is_not_null)?.clone(),
            ("enum", Value::Array(options)) => options.iter().filter(is_not_null).cloned().collect(),
            ("description", Value::String(text)) => text.replace('\n', " ").into(),
            ("items", items) => plain(items).into(),
            ("properties", Value::Object(all)) => {
                all.iter().map(|(name, one)| (name.clone(), Value::from(plain(one)))).collect()
            }
            ("type" | "required" | "minimum" | "maximum" | "minItems" | "maxItems", value) => value.clone(),
            _ => return None,
        };
        Some((key.clone(), value))
    });
    kept.collect()
}
