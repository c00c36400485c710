//! What a client takes the values to be. An update that depends on that is refused once it is no longer so.

use serde_json::{Map, Value as Json};

use super::{Error, Snapshots, is_equal};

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
