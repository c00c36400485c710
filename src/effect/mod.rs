//! A manifest and its shaders to a plan of passes, as plain data.
//!
//! `manifest` is the text, a `Plan` has its names resolved, and a `Schedule` has its numbers too.

mod formula;
mod load;
mod manifest;
mod names;
mod pass;
mod plan;
mod resources;
mod schedule;
mod uniforms;
mod unroll;

pub use plan::{
    Blend, Contents, Cull, Filter, Format, ImageFile, PICTURE, Pass, Phase, Plan, Raster, ResourceKind,
    Sampling, Work, Wrap,
};
pub use schedule::Schedule;
pub use uniforms::{Mouse, World};
pub use unroll::{Argument, Call, Shape, Slot};
