//! What an effect's scenes give to its shaders and its arithmetic, and to each other.

use std::collections::HashMap;
use std::sync::Arc;

use bytes::Bytes;

use crate::params::Value;

/// A scene that feeds this matrix, column by column, gets handles on the panel's preview.
pub const VIEW: &str = "clip_from_world";

#[derive(Clone, Default)]
pub struct Feed {
    numbers: HashMap<&'static str, Value>,
    buffers: HashMap<&'static str, Bytes>,
    revision: u64,
}

impl Feed {
    pub fn set_number(&mut self, name: &'static str, value: impl Into<Value>) {
        let value = value.into();
        if self.numbers.get(name) != Some(&value) {
            self.revision += 1;
            self.numbers.insert(name, value);
        }
    }

    /// Every call means an upload and a redraw.
    pub fn set_buffer<T: bytemuck::Pod + Send + Sync>(
        &mut self,
        name: &'static str,
        items: impl Into<Arc<[T]>>,
    ) {
        self.revision += 1;
        self.buffers.insert(name, Bytes::from_owner(PodBytes(items.into())));
    }

    pub fn number(&self, name: &str) -> Option<&Value> {
        self.numbers.get(name)
    }

    pub fn buffer(&self, name: &str) -> Option<&Bytes> {
        self.buffers.get(name)
    }

    /// Grows with every change.
    pub fn revision(&self) -> u64 {
        self.revision
    }
}

struct PodBytes<T>(Arc<[T]>);

impl<T: bytemuck::Pod> AsRef<[u8]> for PodBytes<T> {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}
