//! Values through serde, in both directions, with the shape of their JSON.

use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, IntoDeserializer, Visitor};
use serde::{Deserializer, Serialize, Serializer};

use super::Value;

impl Value {
    /// The value as a Rust type with the shape of its JSON; members that the type lacks are skipped unread.
    pub fn parse<T: DeserializeOwned>(&self) -> Option<T> {
        T::deserialize(Part::Value(self)).ok()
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

/// A vector's components are not values, so they cannot be borrowed as such.
#[derive(Clone, Copy)]
enum Part<'a> {
    Value(&'a Value),
    Component(&'a f64),
}

impl<'de> IntoDeserializer<'de> for Part<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Part<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self {
            Self::Component(number) | Self::Value(Value::Number(number)) => match whole(*number) {
                Some(integer) => visitor.visit_i64(integer),
                None => visitor.visit_f64(*number),
            },
            Self::Value(Value::Vector(numbers)) => {
                visitor.visit_seq(SeqDeserializer::new(numbers.iter().map(Self::Component)))
            }
            Self::Value(Value::Toggle(on)) => visitor.visit_bool(*on),
            Self::Value(Value::Choice { name: text, .. } | Value::Text(text)) => {
                visitor.visit_borrowed_str(text)
            }
            Self::Value(Value::Object(members)) => {
                let members = members.iter().map(|(name, value)| (&**name, Self::Value(value)));
                visitor.visit_map(MapDeserializer::new(members))
            }
            Self::Value(Value::List(items)) => {
                visitor.visit_seq(SeqDeserializer::new(items.iter().map(Self::Value)))
            }
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        _variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self {
            Self::Value(Value::Choice { name, .. }) => visitor.visit_enum((&**name).into_deserializer()),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct seq tuple
        tuple_struct map struct identifier
    }
}
