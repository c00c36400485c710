mod declarations;
mod layers;
mod properties;
mod transitions;
mod updates;

use std::cell::{RefCell, RefMut};
use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::Method::{Delete, Patch, Post, Put};
use super::*;

const DECLARED: &str = r#"
[params]
fill = { type = "number", range = [0, 100], default = 50 }
count = { type = "integer", range = [1, 1000000], default = 100 }
tint = { type = "color", default = [1, 0.5, 0] }
lit = { type = "toggle" }
shape = { type = "choice", choices = ["ball", "box"] }
mesh = { type = "file", builtin = ["knot"], default = "knot" }
blur.passes = { type = "integer", range = [0, 16], default = 7 }
blur.spread = { type = "number", default = 0.6 }

[params.holes]
type = "list"
max = 4
item.position = { type = "vec2", handle = "position", default = [0, 0] }
item.radius = { type = "number", handle = "radius", range = [0.01, 2], default = 0.25 }
"#;

fn schema(text: &str) -> Schema {
    declared_in("effect.toml", text).unwrap()
}

/// A store that holds one effect, `cut`.
#[derive(Default)]
struct Effect {
    store: RefCell<Store>,
    replaced: RefCell<Vec<Json>>,
}

impl Effect {
    fn undeclared() -> Self {
        Self::default()
    }

    fn store(&self) -> RefMut<'_, Store> {
        self.store.borrow_mut()
    }

    fn snapshot(&self) -> Snapshot {
        self.store().snapshot("cut").unwrap().clone()
    }

    /// What each `Notice::Replaced` has carried.
    fn replaced(&self) -> RefMut<'_, Vec<Json>> {
        for notice in self.store().take_notices() {
            if let Notice::Replaced { before, .. } = notice {
                self.replaced.borrow_mut().push(before.json());
            }
        }
        self.replaced.borrow_mut()
    }

    fn new() -> Self {
        let effect = Self::undeclared();
        effect.configure(json!({}));
        effect.declare(DECLARED);
        effect
    }

    fn declare(&self, text: &str) {
        self.store().declare("cut", schema(text).into(), Arc::new(|_| Ok(())));
    }

    fn configure(&self, config: Json) {
        self.store().configure(json!({ "cut": config }).as_object().unwrap());
    }

    fn try_write(&self, method: Method, path: &str, value: Json) -> Result<Written, Error> {
        self.store().write("cut", &Update { method, path: path.into(), value, transition: None })
    }

    #[track_caller]
    fn write(&self, method: Method, path: &str, value: Json) {
        self.try_write(method, path, value).unwrap();
    }

    #[track_caller]
    fn refusal(&self, method: Method, path: &str, value: Json) -> String {
        self.try_write(method, path, value).unwrap_err().to_string()
    }

    #[track_caller]
    fn get(&self, path: &str) -> Json {
        self.store().snapshots().inspect("cut", path, |_, value| value.json()).unwrap()
    }

    fn live(&self) -> Json {
        self.store().live("cut").to_patch()
    }
}
