//! Where a shader expects each number in a buffer.

use serde_json::Value as Json;

use super::value::position;
use super::{Value, json_number};

const SCALAR_BYTES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    F32,
    I32,
    U32,
}

/// Offsets, strides and sizes are in bytes. An atomic is its scalar.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    Scalar(Scalar),
    Vector(Scalar, usize),
    Matrix {
        columns: usize,
        rows: usize,
    },
    /// `count` is `None` where the buffer's size decides it.
    Array {
        item: Box<Layout>,
        stride: usize,
        count: Option<usize>,
    },
    Struct {
        members: Vec<Member>,
        size: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    pub name: String,
    pub offset: usize,
    pub layout: Layout,
}

impl Scalar {
    fn pack(self, number: f64, bytes: &mut [u8]) {
        if let Some(slot) = bytes.first_chunk_mut() {
            *slot = match self {
                Self::F32 => (number as f32).to_le_bytes(),
                Self::I32 => (number.round() as i32).to_le_bytes(),
                Self::U32 => (number.round() as u32).to_le_bytes(),
            };
        }
    }

    fn pack_all(self, numbers: &[f64], len: usize, bytes: &mut [u8]) {
        for (number, slot) in numbers.iter().zip(bytes.as_chunks_mut::<SCALAR_BYTES>().0).take(len) {
            self.pack(*number, slot);
        }
    }

    /// `null` for bytes that are not there.
    fn unpack(self, bytes: &[u8]) -> Json {
        bytes.first_chunk().map_or(Json::Null, |&word| match self {
            Self::F32 => json_number(f32::from_le_bytes(word)),
            Self::I32 => i32::from_le_bytes(word).into(),
            Self::U32 => u32::from_le_bytes(word).into(),
        })
    }

    fn unpack_all(self, len: usize, bytes: &[u8]) -> impl Iterator<Item = Json> {
        (0..len).map(move |index| self.unpack(tail(bytes, index * SCALAR_BYTES)))
    }
}

fn tail(bytes: &[u8], offset: usize) -> &[u8] {
    bytes.get(offset..).unwrap_or_default()
}

/// A matrix's column of three is aligned as one of four.
fn column_stride(rows: usize) -> usize {
    rows.next_power_of_two() * SCALAR_BYTES
}

fn pack_members(places: &[(usize, &Member)], object: &Value, bytes: &mut [u8]) {
    let Value::Object(values) = object else { return };
    for &(index, member) in places {
        if let Some(((_, value), slot)) = values.get_index(index).zip(bytes.get_mut(member.offset..)) {
            member.layout.pack(value, slot);
        }
    }
}

impl Layout {
    /// The size when the array of open length, if there is one, has `count` items. Saturates.
    pub fn size(&self, count: usize) -> usize {
        match self {
            Self::Scalar(_) => SCALAR_BYTES,
            Self::Vector(_, len) => len * SCALAR_BYTES,
            Self::Matrix { columns, rows } => columns * column_stride(*rows),
            Self::Array { stride, count: fixed, .. } => stride.saturating_mul(fixed.unwrap_or(count)),
            Self::Struct { members, size } => members
                .last()
                .map_or(0, |last| last.offset.saturating_add(last.layout.size(count)))
                .max(*size),
        }
    }

    /// Writes `value` at the start of `bytes`, members by name. What either side lacks is left alone: a
    /// vector of four fills a `vec2f` with its first two, and a list fills as many items as fit.
    #[inline(always)]
    pub fn pack(&self, value: &Value, bytes: &mut [u8]) {
        match (self, value) {
            (Self::Scalar(scalar), Value::Vector(numbers)) => scalar.pack_all(numbers, 1, bytes),
            (Self::Vector(scalar, len), Value::Vector(numbers)) => scalar.pack_all(numbers, *len, bytes),
            (Self::Scalar(scalar) | Self::Vector(scalar, _), _) if let Some(number) = value.number() => {
                scalar.pack(number, bytes)
            }
            _ => self.pack_compound(value, bytes),
        }
    }

    fn pack_compound(&self, value: &Value, bytes: &mut [u8]) {
        match (self, value) {
            (Self::Matrix { columns, rows }, Value::Vector(numbers)) => {
                for (column, slot) in
                    numbers.chunks(*rows).zip(bytes.chunks_mut(column_stride(*rows))).take(*columns)
                {
                    Scalar::F32.pack_all(column, *rows, slot);
                }
            }
            (Self::Array { item, stride, count }, Value::List(items)) => {
                let slots = bytes.chunks_mut(*stride).take(count.unwrap_or(usize::MAX));
                let pairs = items.leaves().flatten().zip(slots);
                // A list's items have one schema, so the first tells where all of them keep each member.
                match items.front().and_then(|first| item.places(first)) {
                    Some(places) => pairs.for_each(|(value, slot)| pack_members(&places, value, slot)),
                    None => pairs.for_each(|(value, slot)| item.pack(value, slot)),
                }
            }
            _ => pack_members(&self.places(value).unwrap_or_default(), value, bytes),
        }
    }

    /// For a struct and an object: each member that both have, with its index in the object.
    fn places(&self, value: &Value) -> Option<Vec<(usize, &Member)>> {
        let (Self::Struct { members, .. }, Value::Object(values)) = (self, value) else { return None };
        Some(members.iter().filter_map(|member| Some((position(values, &member.name)?, member))).collect())
    }

    /// Reads `bytes` back; an array of open length takes all that is left.
    pub fn unpack(&self, bytes: &[u8]) -> Json {
        match self {
            Self::Scalar(scalar) => scalar.unpack(bytes),
            Self::Vector(scalar, len) => scalar.unpack_all(*len, bytes).collect(),
            Self::Matrix { columns, rows } => (0..*columns)
                .flat_map(|column| Scalar::F32.unpack_all(*rows, tail(bytes, column * column_stride(*rows))))
                .collect(),
            Self::Array { item, stride, count } => bytes
                .chunks_exact(*stride)
                .take(count.unwrap_or(usize::MAX))
                .map(|slot| item.unpack(slot))
                .collect(),
            Self::Struct { members, .. } => members
                .iter()
                .map(|member| (&member.name, member.layout.unpack(tail(bytes, member.offset))))
                .collect(),
        }
    }
}
