//! A tool's arguments: how they are described to a model, and how its answer is read.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// The part of JSON Schema that every provider accepts.
const PORTABLE: [&str; 6] = ["type", "description", "properties", "required", "items", "enum"];

pub fn schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    let generator = settings.with_transform(RecursiveTransform(make_portable)).into_generator();
    let mut schema = generator.into_root_schema_for::<T>();
    // The tool has a description of its own.
    schema.remove("description");
    schema.to_value()
}

fn make_portable(schema: &mut Schema) {
    let Some(keywords) = schema.as_object_mut() else { return };
    keywords.retain(|keyword, _| PORTABLE.contains(&keyword.as_str()));
    // An optional argument is one that is not required; it needs no union with null.
    if let Some(kind) = keywords.get_mut("type")
        && let Some(plain) = kind.as_array().and_then(|kinds| kinds.iter().find(|kind| *kind != "null"))
    {
        *kind = plain.clone();
    }
}

/// Forgives the slips that have one meaning. An unknown argument is not among them: to drop
/// `ignore_case` or `append` would give another result than the model asked for.
pub fn parse<T: DeserializeOwned>(given: &Value, schema: &Value) -> Result<T, String> {
    let known = &schema["properties"];
    let mut arguments = Map::new();
    for (name, value) in given.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        let Some(property) = known.get(name) else {
            let names: Vec<_> =
                known.as_object().into_iter().flat_map(Map::keys).map(String::as_str).collect();
            return Err(format!("there is no argument `{name}`. The arguments: {}", names.join(", ")));
        };
        arguments.insert(name.clone(), respell(value, &property["type"]).unwrap_or_else(|| value.clone()));
    }
    serde_path_to_error::deserialize(Value::Object(arguments)).map_err(|error| error.to_string())
}

/// Reads `"10"` and `10.0` as `10`, `10` as `"10"`, and `"true"` as `true`, where the schema asks for those.
fn respell(value: &Value, kind: &Value) -> Option<Value> {
    match (kind.as_str()?, value) {
        ("integer", Value::String(text)) => text.parse::<i64>().ok().map(Value::from),
        ("integer", Value::Number(number)) => {
            number.to_string().strip_suffix(".0")?.parse::<i64>().ok().map(Value::from)
        }
        ("string", Value::Number(number)) => number.as_i64().map(|number| number.to_string().into()),
        ("boolean", Value::String(text)) => text.to_ascii_lowercase().parse::<bool>().ok().map(Value::from),
        _ => None,
    }
}
