use super::Kind;

pub const KIND: Kind = Kind { name: "balls", params: "", numbers: &[], buffers: &[], create: |_| todo!() };
