//! What a back end is given, and what it gives.

use std::error::Error;

use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::ModuleInfo;
use naga::{EntryPoint, Module};

use super::slots::Slot;

/// Why a stage cannot be written.
pub type Refusal = Box<dyn Error>;

/// Shaders count on WGSL's promise that an index out of range does no harm.
pub const BOUNDS_CHECKS: BoundsCheckPolicies = BoundsCheckPolicies {
    index: BoundsCheckPolicy::Restrict,
    buffer: BoundsCheckPolicy::Restrict,
    image_load: BoundsCheckPolicy::ReadZeroSkipWrite,
    binding_array: BoundsCheckPolicy::Unchecked,
};

/// A module with one entry point, ready for a back end.
pub struct Stage {
    pub module: Module,
    pub info: ModuleInfo,
    /// In the order of their `@binding`s.
    pub slots: Vec<Slot>,
}

impl Stage {
    pub fn entry(&self) -> &EntryPoint {
        &self.module.entry_points[0]
    }
}

/// What a back end has made of a stage.
pub struct Written {
    pub text: String,
    /// The entry point's name in the text.
    pub entry: String,
    /// What else the host must know.
    pub notes: Vec<String>,
}
