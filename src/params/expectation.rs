//! What a client takes the values to be. An update that depends on that is refused once it is no longer so.

use serde_json::{Map, Value as Json};

use super::{Error, Snapshots};

#[derive(Clone, Debug, Default)]
pub struct Expectation {
    pub effect: String,
    /// By their paths in the effect, as they are once any transition has ended.
    pub values: Map<String, Json>,
}

impl Expectation {
    pub fn check(&self, all: &Snapshots) -> Result<(), Error> {
        let now = all.of(&self.effect).map(|snapshot| &snapshot.destination);
        let holds = |path: &str, json| {
            now.and_then(|now| now.get(path)).is_some_and(|now| is_equal(&now.json(), json))
        };
        match self.values.iter().find(|(path, json)| !holds(path, json)) {
            Some((path, _)) => Err(Error::Stale(format!("/{}/{path}", self.effect))),
            None => Ok(()),
        }
    }
}

/// As JSON means it, where 7 and 7.0 are one number.
fn is_equal(a: &Json, b: &Json) -> bool {
    match (a, b) {
        (Json::Number(a), Json::Number(b)) => a.as_f64() == b.as_f64(),
        (Json::Array(a), Json::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_equal(a, b))
        }
        (Json::Object(a), Json::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(name, a)| b.get(name).is_some_and(|b| is_equal(a, b)))
        }
        _ => a == b,
    }
}
