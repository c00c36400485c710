use super::Kind;

pub const KIND: Kind = Kind { name: "mesh", params: "", numbers: &[], buffers: &[], create: |_| todo!() };
