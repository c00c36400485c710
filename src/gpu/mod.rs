//! Runs a plan: pipelines, targets, read-back and timing. The only user of wgpu.
//!
//! Nothing here panics on what a user wrote: every call into wgpu that can fail is inside `Gpu::checked`.

mod adapter;
mod bindings;
mod blit;
mod build;
mod carry;
mod device;
mod encode;
mod exposure;
mod fault;
mod frame;
mod insets;
mod objects;
mod pipeline;
mod probe;
mod programs;
mod readback;
mod runner;
mod screen;
mod storage;
#[cfg(test)]
mod tests;
mod texture;
mod tiles;
mod timer;
mod upload;
mod workarounds;

pub use adapter::Successor;
pub use build::{Build, Form, LiftedPasses, Probed};
pub use device::Gpu;
pub use encode::Offset;
pub use exposure::{Exposure, ExposureFormat};
pub use fault::Fault;
pub use frame::{Frame, FrameId};
pub use probe::ProbeBuffer;
pub use programs::{IsWanted, compiler_thread};
pub use readback::{Pixels, Readback};
pub use runner::{Lasting, Run, Runner, StepResult};
pub use screen::Screen;
pub use storage::{Images, Supplied};
