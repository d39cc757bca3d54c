//! Tool schemas in the form that every provider takes.

use serde_json::{Map, Value, json};

/// `schema` as a plain object schema. Providers refuse anything else at the root, so alternatives
/// there become optional properties; the tool still checks its own arguments.
pub(crate) fn portable(schema: &Value) -> Value {
    let mut root = schema.as_object().cloned().unwrap_or_default();
    let mut properties = properties_of(schema);
    for keyword in ["allOf", "anyOf", "oneOf"] {
        for branch in schema[keyword].as_array().into_iter().flatten() {
            for (name, property) in properties_of(branch) {
                let known = properties.entry(name).or_insert_with(|| property.clone());
                if *known != property {
                    *known = json!({"anyOf": [known.take(), property]});
                }
            }
        }
    }
    root.retain(|keyword, _| {
        !["$schema", "allOf", "anyOf", "oneOf", "not", "enum"].contains(&keyword.as_str())
    });
    root.insert("type".to_owned(), "object".into());
    root.insert("properties".to_owned(), properties.into());
    root.into()
}

fn properties_of(schema: &Value) -> Map<String, Value> {
    schema["properties"].as_object().cloned().unwrap_or_default()
}
