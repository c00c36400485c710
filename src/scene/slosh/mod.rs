use super::Kind;

pub const KIND: Kind = Kind { name: "slosh", params: "", numbers: &[], buffers: &[], create: |_| todo!() };
