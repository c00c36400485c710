//! A checked value. Copies share their parts, so a snapshot of thousands of holes costs nothing.

use std::sync::Arc;

use indexmap::IndexMap;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(f64),
    /// A vector, a colour, or a matrix column by column.
    Vector(Arc<[f64]>),
    Toggle(bool),
    Choice { index: u32, name: Arc<str> },
    Text(Arc<str>),
    Object(Arc<IndexMap<Arc<str>, Value>>),
    List(imbl::Vector<Value>),
}

impl Value {
    /// The part at a path of member names and list indices.
    pub fn at<S: AsRef<str>>(&self, _path: impl IntoIterator<Item = S>) -> Option<&Value> {
        todo!()
    }

    /// A number, a toggle as 0 or 1, or a choice's index.
    pub fn number(&self) -> Option<f64> {
        todo!()
    }

    /// Equality that answers at once for parts that are shared.
    pub fn same(&self, _other: &Value) -> bool {
        todo!()
    }

    /// The value as a Rust type with the shape of its JSON; members that the type lacks are skipped unread.
    pub fn parse<T: serde::de::DeserializeOwned>(&self) -> Option<T> {
        todo!()
    }
}

impl serde::Serialize for Value {
    fn serialize<S: serde::Serializer>(&self, _serializer: S) -> Result<S::Ok, S::Error> {
        todo!()
    }
}

impl From<f32> for Value {
    fn from(number: f32) -> Self {
        Self::Number(number.into())
    }
}

impl<const N: usize> From<[f32; N]> for Value {
    fn from(numbers: [f32; N]) -> Self {
        Self::Vector(numbers.map(f64::from).into())
    }
}
