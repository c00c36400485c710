//! A schema as JSON Schema, with `x-` keys that say which control suits each value.

use serde_json::{Value as Json, json};

use super::{Handle, Kind, Number, Schema, Value};

impl Schema {
    /// Whether both declare the same things in the same order, wherever in their files they do it.
    pub fn is_alike(&self, other: &Self) -> bool {
        let text = |schema: &Self| schema.json_schema().to_string();
        std::ptr::eq(self, other) || text(self) == text(other)
    }

    pub fn json_schema(&self) -> Json {
        let number = || number_schema(self.kind.number().unwrap_or_default());
        let array =
            |items, min, max| json!({"type": "array", "items": items, "minItems": min, "maxItems": max});
        let (control, mut schema) = match &self.kind {
            Kind::Number(_) => ("number", number()),
            Kind::Vector { len, color, .. } => {
                (if *color { "color" } else { "vector" }, array(number(), len, len))
            }
            Kind::Toggle => ("toggle", json!({"type": "boolean"})),
            Kind::Choice(names) => ("choice", json!({"type": "string", "enum": names})),
            Kind::File { builtin } => ("file", json!({"type": "string", "examples": builtin})),
            Kind::Object(members) => {
                let properties: Json =
                    members.iter().map(|(name, member)| (name, member.json_schema())).collect();
                ("group", json!({"type": "object", "properties": properties, "additionalProperties": false}))
            }
            Kind::List { item, min, max } => ("list", array(item.json_schema(), min, max)),
        };
        let (place, handle) = match &self.handle {
            Some(Handle::Place { target }) => (Some(target), None),
            handle => (None, handle.as_ref().map(Handle::name)),
        };
        let keys = [
            ("x-control", json!(control)),
            ("default", self.default_value().json()),
            ("description", json!(Some(&self.description).filter(|text| !text.is_empty()))),
            ("x-step", json!(self.kind.number().and_then(|number| number.step).map(Value::Number))),
            ("x-accepts", json!(self.accepts)),
            ("x-drive", json!(self.driver)),
            ("x-resets", json!(self.resets.then_some(true))),
            ("x-button", json!(self.button.then_some(true))),
            ("x-when", json!(Some(&self.when).filter(|when| !when.is_empty()))),
            ("x-place", json!(place)),
            ("x-handle", json!(handle)),
        ];
        for (key, value) in keys.into_iter().filter(|(_, value)| !value.is_null()) {
            schema[key] = value;
        }
        schema
    }
}

fn number_schema(number: Number) -> Json {
    let mut schema = json!({"type": if number.integer { "integer" } else { "number" }});
    let [low, high] = number.bounds().map(Value::Number);
    if number.range.is_some() || number.unsigned {
        schema["minimum"] = low.json();
    }
    if number.range.is_some() {
        schema["maximum"] = high.json();
    }
    if let Some(step) = number.step {
        schema["x-step"] = Value::Number(step).json();
    }
    schema
}
