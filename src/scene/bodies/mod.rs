use super::Kind;

pub const KIND: Kind = Kind { name: "bodies", params: "", numbers: &[], buffers: &[], create: |_| todo!() };
