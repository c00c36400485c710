//! The buffer that a probe reports to.

use std::sync::Arc;

use super::device::Gpu;
use super::fault::Fault;
use super::readback::Readback;
use super::storage::BUFFER_USAGE;
use crate::shader::probe::{Cell, LIST_WORDS, Window};

const CELLS_START: usize = size_of::<Window>() + LIST_WORDS * size_of::<u32>();

/// A clone shares its memory.
#[derive(Clone)]
pub struct ProbeBuffer {
    gpu: Arc<Gpu>,
    pub(super) buffer: wgpu::Buffer,
}

impl ProbeBuffer {
    pub fn new(gpu: &Arc<Gpu>, window: Window) -> Result<Self, Fault> {
        let buffer = gpu.checked(|| {
            let buffer = gpu.buffer("probe", Self::bytes(window.size), BUFFER_USAGE);
            gpu.queue.write_buffer(&buffer, 0, bytemuck::bytes_of(&window));
            buffer
        })?;
        Ok(Self { gpu: gpu.clone(), buffer })
    }

    /// How large one is that has this many cells along each side.
    pub fn bytes([width, height]: [u32; 2]) -> u64 {
        CELLS_START as u64 + u64::from(width) * u64::from(height) * size_of::<Cell>() as u64
    }

    /// Waits for all that was submitted, and gives `read` the list and the cells.
    pub fn read<T>(&self, read: impl FnOnce(&[u32], &[Cell]) -> T) -> Result<T, Fault> {
        Readback::of_buffer(&self.gpu, &self.buffer, self.buffer.size())?.wait(|bytes| {
            let (list, cells) = (&bytes[size_of::<Window>()..CELLS_START], &bytes[CELLS_START..]);
            read(bytemuck::cast_slice(list), bytemuck::cast_slice(cells))
        })
    }
}
