//! Whether two pieces of JSON say the same thing, where 7 and 7.0 are one number.

use serde_json::{Map, Value as Json};

type Object = Map<String, Json>;

pub fn is_equal(a: &Json, b: &Json) -> bool {
    compare(a, b, |a, b| a.len() == b.len() && a.keys().all(|name| b.contains_key(name)))
}

/// Equal in all the members that both have, so that a list item's new member does not count as an edit.
pub fn agree(a: &Json, b: &Json) -> bool {
    compare(a, b, |_, _| true)
}

fn compare(a: &Json, b: &Json, names_match: fn(&Object, &Object) -> bool) -> bool {
    let same = |a, b| compare(a, b, names_match);
    match (a, b) {
        (Json::Number(a), Json::Number(b)) => a.as_f64() == b.as_f64(),
        (Json::Array(a), Json::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Json::Object(a), Json::Object(b)) => {
            names_match(a, b) && a.iter().all(|(name, a)| b.get(name).is_none_or(|b| same(a, b)))
        }
        _ => a == b,
    }
}
