//! What a parameter may hold.

use std::sync::Arc;

use indexmap::IndexMap;

use super::{Value, path};
use crate::diagnostic::Location;
use crate::formula::component;

/// The length that a list may reach unless its declaration says otherwise.
pub const DEFAULT_MAX_ITEMS: usize = 16384;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schema {
    pub kind: Kind,
    pub description: String,
    /// `None` leaves it to the kind: the middle of a range or 1, `false`, the first choice, an empty list.
    pub default: Option<Value>,
    pub handle: Option<Handle>,
    /// The formula that it follows unless another is set, or a list of them for a vector.
    pub driver: Option<serde_json::Value>,
    /// Whether a change to it starts the simulation again or loads the mesh again, so that it cannot be driven.
    pub resets: bool,
    /// For a toggle, whether the panel turns it on only for a moment.
    pub button: bool,
    /// For a file, the kind that it must be.
    pub accepts: Option<String>,
    /// Choices beside it, by name, and the values that each must have for the panel to show this.
    pub when: IndexMap<String, Vec<String>>,
    /// Set by an annotation or a TOML declaration. A bare member only binds to what an owner declares.
    pub owned: bool,
    pub location: Location,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Number(Number),
    Vector {
        number: Number,
        len: usize,
        color: bool,
    },
    Toggle,
    /// A name in JSON, and its index in shaders and arithmetic.
    Choice(Vec<String>),
    /// A path from the project's root, one of the `builtin` names, or empty.
    File {
        builtin: Vec<String>,
    },
    Object(IndexMap<String, Schema>),
    /// A fixed-size array has `min == max`.
    List {
        item: Box<Schema>,
        min: usize,
        max: usize,
    },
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
    /// The full width across the velocity beside it, or else along x.
    Width,
    /// An arrow from the position beside it.
    Velocity,
    /// Degrees, anticlockwise, about the position beside it.
    Angle,
    /// On a list: a click adds an item where this target's alpha, a distance from the camera, says.
    Place { target: String },
}

impl Handle {
    /// The handle that an annotation or a declaration names. The error lists them.
    pub fn named(name: &str) -> Result<Self, &'static str> {
        let mut handles =
            [Self::Position, Self::Radius, Self::Size, Self::Width, Self::Angle, Self::Velocity].into_iter();
        handles
            .find(|handle| handle.name() == name)
            .ok_or("a handle is `position`, `radius`, `size`, `width`, `angle` or `velocity`")
    }

    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Position => "position",
            Self::Radius => "radius",
            Self::Size => "size",
            Self::Width => "width",
            Self::Angle => "angle",
            Self::Velocity => "velocity",
            Self::Place { .. } => "place",
        }
    }
}

impl Schema {
    /// A bare declaration, without description, default or handle.
    pub fn new(kind: Kind, location: Location) -> Self {
        Self { kind, location, ..Self::default() }
    }

    pub fn empty() -> Self {
        Self::default()
    }

    pub fn default_value(&self) -> Value {
        match (&self.kind, &self.default) {
            (Kind::Object(members), _) => {
                let defaults =
                    members.iter().map(|(name, member)| (name.as_str().into(), member.default_value()));
                Value::Object(Arc::new(defaults.collect()))
            }
            (_, Some(default)) => default.clone(),
            (Kind::Number(number), _) => Value::Number(number.start()),
            (Kind::Vector { number, len, .. }, _) => Value::Vector(vec![number.start(); *len].into()),
            (Kind::Toggle, _) => Value::Toggle(false),
            (Kind::Choice(names), _) => {
                Value::Choice { index: 0, name: names.first().map_or("", |name| name).into() }
            }
            (Kind::File { .. }, _) => Value::Text("".into()),
            (Kind::List { item, min, .. }, _) => {
                Value::List(std::iter::repeat_n(item.default_value(), *min).collect())
            }
        }
    }

    /// The declaration at a path of member names and list indices.
    pub fn at<S: AsRef<str>>(&self, path: impl IntoIterator<Item = S>) -> Option<&Schema> {
        path.into_iter().try_fold(self, |schema, segment| match &schema.kind {
            Kind::Object(members) => members.get(segment.as_ref()),
            Kind::List { item, .. } => path::index(segment.as_ref()).map(|_| &**item),
            _ => None,
        })
    }

    /// The same, where any index of a list leads to its items, and a component to its vector.
    pub fn at_mut<S: AsRef<str>>(&mut self, path: impl IntoIterator<Item = S>) -> Option<&mut Schema> {
        path.into_iter().try_fold(self, |schema, segment| match schema.kind {
            Kind::Object(ref mut members) => members.get_mut(segment.as_ref()),
            Kind::List { ref mut item, .. } => Some(&mut **item),
            Kind::Vector { .. } => Some(schema),
            _ => None,
        })
    }

    /// Whether `Value::number_at` finds a number at a path.
    pub fn has_number_at<S: AsRef<str>>(&self, path: &[S]) -> bool {
        let Some((last, parent)) = path.split_last() else { return false };
        match [parent, path].map(|path| self.at(path).map(|schema| &schema.kind)) {
            [Some(Kind::Vector { len, .. }), _] => component(last.as_ref()).is_some_and(|axis| axis < *len),
            [_, kind] => {
                !matches!(kind, None | Some(Kind::Object(_) | Kind::Vector { .. } | Kind::File { .. }))
            }
        }
    }

    /// The dotted path of every parameter, with `of_vector` after that of each vector.
    pub fn names(&self, of_vector: &str) -> Vec<String> {
        let name = |(at, leaf): (String, &Schema)| {
            at.replace('/', ".") + if matches!(leaf.kind, Kind::Vector { .. }) { of_vector } else { "" }
        };
        self.leaves("").into_iter().map(name).collect()
    }

    /// Every declaration that is not a group, by its path. A list counts as one.
    pub(super) fn leaves(&self, at: &str) -> Vec<(String, &Schema)> {
        match &self.kind {
            Kind::Object(members) => {
                members.iter().flat_map(|(name, member)| member.leaves(&path::join(at, name))).collect()
            }
            _ => vec![(at.to_owned(), self)],
        }
    }
}

impl Default for Kind {
    fn default() -> Self {
        Self::Object(IndexMap::new())
    }
}

impl Kind {
    /// What a number, or each component of a vector, may hold.
    pub fn number(&self) -> Option<Number> {
        match *self {
            Self::Vector { number, color: true, .. } => {
                Some(Number { range: number.range.or(Some([0.0, 1.0])), ..number })
            }
            Self::Number(number) | Self::Vector { number, .. } => Some(number),
            _ => None,
        }
    }
}

impl Number {
    /// The range, within what a shader's 32 bits can hold.
    pub fn bounds(&self) -> [f64; 2] {
        let [least, most] = match (self.integer, self.unsigned) {
            (true, true) => [0.0, u32::MAX.into()],
            (true, false) => [i32::MIN.into(), i32::MAX.into()],
            (false, _) => [f32::MIN.into(), f32::MAX.into()],
        };
        self.range.map_or([least, most], |[low, high]| [low.max(least), high.min(most)])
    }

    /// The allowed number that is nearest.
    pub fn clamp(&self, number: f64) -> f64 {
        let [low, high] = self.bounds();
        if self.integer {
            number.round().max(low.ceil()).min(high.floor())
        } else {
            number.max(low).min(high)
        }
    }

    fn start(&self) -> f64 {
        // Through decimal digits, so that the middle of 0.1 and 0.2 is 0.15.
        let tidy = |middle: f64| format!("{middle:.14e}").parse().unwrap_or(middle);
        self.clamp(self.range.map_or(1.0, |[low, high]| tidy(low.midpoint(high))))
    }
}
