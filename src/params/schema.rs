//! What a parameter may hold.

use indexmap::IndexMap;

use super::{Error, Value};
use crate::diagnostic::{Diagnostic, Location};

#[derive(Clone, Debug, PartialEq)]
pub struct Schema {
    pub kind: Kind,
    pub description: String,
    /// `None` leaves it to the kind: the middle of a range or 1, `false`, the first choice, an empty list.
    pub default: Option<Value>,
    pub handle: Option<Handle>,
    /// Set by an annotation or a TOML declaration. A bare member only binds to what an owner declares.
    pub owned: bool,
    pub location: Location,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Number(Number),
    Vector { number: Number, len: usize, color: bool },
    Toggle,
    /// A name in JSON, and its index in shaders and arithmetic.
    Choice(Vec<String>),
    /// A path from the project's root, one of the `builtin` names, or empty.
    File { builtin: Vec<String> },
    Object(IndexMap<String, Schema>),
    /// A fixed-size array has `min == max`.
    List { item: Box<Schema>, min: usize, max: usize },
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Number {
    pub integer: bool,
    pub unsigned: bool,
    pub range: Option<[f64; 2]>,
    pub step: Option<f64>,
}

/// How the panel lets a parameter be handled on the picture.
#[derive(Clone, Debug, PartialEq)]
pub enum Handle {
    /// A point to drag.
    Position,
    /// A radius around the position beside it.
    Radius,
    /// Full side lengths around the position beside it.
    Size,
    /// On a list: a click adds an item where this target's alpha, a distance from the camera, says.
    Place { target: String },
}

impl Schema {
    /// A bare declaration, without description, default or handle.
    pub fn new(kind: Kind, location: Location) -> Self {
        Self { kind, description: String::new(), default: None, handle: None, owned: false, location }
    }

    pub fn empty() -> Self {
        Self::new(Kind::Object(IndexMap::new()), Location::default())
    }

    /// Takes in another declaration. Objects and list items unite member by member; an owner wins over a bare
    /// reader of a fitting type; two owners that disagree are an error that names both places.
    pub fn merge(&mut self, _other: Schema) -> Result<(), Diagnostic> {
        todo!()
    }

    /// Checks `json` and makes it the default; an object's members that it leaves out keep theirs.
    pub fn set_default(&mut self, _json: &serde_json::Value) -> Result<(), Error> {
        todo!()
    }

    pub fn default_value(&self) -> Value {
        todo!()
    }

    /// The declaration at a path of member names and list indices.
    pub fn at<S: AsRef<str>>(&self, _path: impl IntoIterator<Item = S>) -> Option<&Schema> {
        todo!()
    }
}
