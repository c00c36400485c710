//! Which parts of a value a merge patch is about.

use std::sync::Arc;

use serde_json::Value as Json;

use super::Value;

/// The members that a merge patch names, or `None` for the whole.
pub struct Named(Option<Vec<(String, Named)>>);

impl Named {
    pub fn in_patch(patch: &Json) -> Self {
        let member = |(name, patch): (&String, &Json)| (name.clone(), Self::in_patch(patch));
        Self(patch.as_object().map(|members| members.iter().map(member).collect()))
    }

    pub fn pick(&self, value: &Value) -> Value {
        let (Some(named), Value::Object(members)) = (&self.0, value) else { return value.clone() };
        let picked = named.iter().filter_map(|(name, within)| {
            let (name, member) = members.get_key_value(name.as_str())?;
            Some((name.clone(), within.pick(member)))
        });
        Value::Object(Arc::new(picked.collect()))
    }
}
