//! Where a shader expects each number in a buffer.

use super::Value;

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
    Matrix { columns: usize, rows: usize },
    /// `count` is `None` where the buffer's size decides it.
    Array { item: Box<Layout>, stride: usize, count: Option<usize> },
    Struct { members: Vec<Member>, size: usize },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    pub name: String,
    pub offset: usize,
    pub layout: Layout,
}

impl Layout {
    /// The size when the array of open length, if there is one, has `count` items. Saturates.
    pub fn size(&self, _count: usize) -> usize {
        todo!()
    }

    /// Writes `value` at the start of `bytes`, members by name. What either side lacks is left alone: a
    /// vector of four fills a `vec2f` with its first two, and a list fills as many items as fit.
    pub fn pack(&self, _value: &Value, _bytes: &mut [u8]) {
        todo!()
    }

    /// Reads `bytes` back; an array of open length takes all that is left.
    pub fn unpack(&self, _bytes: &[u8]) -> serde_json::Value {
        todo!()
    }
}
