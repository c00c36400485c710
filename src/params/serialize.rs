//! Values through serde, in both directions, with the shape of their JSON.

use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, IntoDeserializer, Visitor};
use serde::{Deserializer, Serialize, Serializer};

use super::Value;

impl Value {
    /// The value as a Rust type with the shape of its JSON; members that the type lacks are skipped unread.
    /// A vector's components are floats, and nothing is an `Option`.
    pub fn parse<T: DeserializeOwned>(&self) -> Option<T> {
        T::deserialize(self).ok()
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::json!(self)
    }
}

/// The integer that a number is, where both hold it exactly.
fn whole(number: f64) -> Option<i64> {
    (number.fract() == 0.0 && number.abs() < 2f64.powi(53)).then_some(number as i64)
}

/// Whole numbers have no fraction, so that 7 reads back as 7.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Number(number) => match whole(*number) {
                Some(integer) => serializer.serialize_i64(integer),
                None => serializer.serialize_f64(*number),
            },
            Self::Vector(numbers) => serializer.collect_seq(numbers.iter().copied().map(Self::Number)),
            Self::Toggle(on) => serializer.serialize_bool(*on),
            Self::Choice { name: text, .. } | Self::Text(text) => serializer.serialize_str(text),
            Self::Object(members) => serializer.collect_map(members.iter()),
            Self::List(items) => serializer.collect_seq(items),
        }
    }
}

impl<'de> IntoDeserializer<'de> for &'de Value {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for &'de Value {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self {
            Value::Number(number) => match whole(*number) {
                Some(integer) => visitor.visit_i64(integer),
                None => visitor.visit_f64(*number),
            },
            Value::Vector(numbers) => visitor.visit_seq(SeqDeserializer::new(numbers.iter().copied())),
            Value::Toggle(on) => visitor.visit_bool(*on),
            Value::Choice { name: text, .. } | Value::Text(text) => visitor.visit_borrowed_str(text),
            Value::Object(members) => {
                visitor.visit_map(MapDeserializer::new(members.iter().map(|(name, value)| (&**name, value))))
            }
            Value::List(items) => visitor.visit_seq(SeqDeserializer::new(items.iter())),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        _variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self {
            Value::Choice { name, .. } => visitor.visit_enum((&**name).into_deserializer()),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct seq tuple
        tuple_struct newtype_struct option map struct identifier
    }
}
