//! A manifest and its shaders to a plan of passes, as plain data.
//!
//! `written` is the text, a `Manifest` has what it uses joined in, a `Plan` has its names resolved, and a
//! `Schedule` has its numbers too.

mod bind;
mod blame;
mod declare;
mod feedback;
mod guess;
mod load;
mod loader;
mod manifest;
mod names;
mod parameters;
mod pass;
mod pipeline;
mod plan;
mod resources;
mod schedule;
mod scope;
mod uniforms;
mod unroll;
mod written;

pub use crate::texture::Wrap;
pub use plan::{
    Blend, Bound, Contents, Cull, Fill, Filter, PICTURE, Pass, PassId, Phase, Plan, Raster, ResourceId,
    ResourceKind, Sampling, TargetFormat, Work,
};
pub use schedule::Schedule;
pub use uniforms::{Mouse, World};
pub use unroll::{Argument, Call, Shape, Slot, SlotId};

#[cfg(test)]
mod tests;
