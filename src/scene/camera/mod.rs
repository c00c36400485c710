use super::Kind;

pub const KIND: Kind = Kind { name: "camera", params: "", numbers: &[], buffers: &[], create: |_| todo!() };
