//! The memory behind a schedule's slots. It is allocated on first use, and starts as zeros.

use std::collections::HashMap;
use std::sync::Arc;

use bytes::Bytes;

use super::blit::Blit;
use super::device::{Fault, Gpu};
use crate::effect::{Contents, Format, Plan, ResourceKind, Shape, Slot, World};
use crate::params::{Layout, Value};
use crate::picture::Picture;

pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// An effect's decoded images, by resource name.
pub type Images = HashMap<String, Arc<Picture>>;

pub const BUFFER_USAGE: wgpu::BufferUsages =
    wgpu::BufferUsages::STORAGE.union(wgpu::BufferUsages::COPY_SRC).union(wgpu::BufferUsages::COPY_DST);

#[derive(Clone)]
pub enum Memory {
    Buffer(wgpu::Buffer),
    Texture(wgpu::TextureView),
}

/// What a supplied slot was last filled from.
enum Supply {
    List(Value, Layout),
    Bytes(Bytes),
    Image(Arc<Picture>),
}

pub struct Stored {
    pub slot: Slot,
    /// The second is only for a ping-pong pair.
    sides: [Option<Memory>; 2],
    /// Which side holds the contents.
    pub front: usize,
    depth: Option<wgpu::TextureView>,
    supply: Option<Supply>,
}

impl Stored {
    pub fn new(slot: Slot) -> Self {
        Self { slot, sides: [None, None], front: 0, depth: None, supply: None }
    }

    pub fn contents(&mut self, gpu: &Gpu) -> Memory {
        self.side(gpu, self.front)
    }

    pub fn side(&mut self, gpu: &Gpu, side: usize) -> Memory {
        let Slot { name, shape, .. } = &self.slot;
        let create = || match *shape {
            Shape::Target { size, format, storage } => {
                let also =
                    if storage { wgpu::TextureUsages::STORAGE_BINDING } else { wgpu::TextureUsages::empty() };
                Memory::Texture(gpu.texture(name, size, texture_format(format), 1, also))
            }
            Shape::Buffer { bytes, .. } => Memory::Buffer(gpu.buffer(name, bytes, BUFFER_USAGE)),
            Shape::Supplied => unreachable!("supplied slots are filled before any pass runs"),
        };
        self.sides[side].get_or_insert_with(create).clone()
    }

    pub fn depth(&mut self, gpu: &Gpu, size: [u32; 2]) -> wgpu::TextureView {
        self.depth
            .get_or_insert_with(|| gpu.texture("depth", size, DEPTH_FORMAT, 1, wgpu::TextureUsages::empty()))
            .clone()
    }

    /// Uploads a list, a scene's buffer or an image that has changed. Tells whether that took new memory.
    pub fn supply(&mut self, gpu: &Gpu, plan: &Plan, world: &World, images: &Images) -> Result<bool, Fault> {
        let resource = &plan.resources[self.slot.resource];
        let (bytes, layouts, supply) = match (&resource.kind, &self.supply) {
            (ResourceKind::Image { .. }, supply) => {
                let image = &images[&resource.name];
                if matches!(supply, Some(Supply::Image(known)) if Arc::ptr_eq(known, image)) {
                    return Ok(false);
                }
                self.sides[0] = Some(Memory::Texture(upload_image(gpu, &resource.name, image)?));
                self.supply = Some(Supply::Image(image.clone()));
                return Ok(true);
            }
            (ResourceKind::Buffer { contents: Contents::List(path), layouts }, supply) => {
                let list =
                    world.values.at(path.split('.')).cloned().unwrap_or(Value::List(Default::default()));
                if matches!(supply, Some(Supply::List(known, layout)) if known.same(&list) && *layout == layouts[0])
                {
                    return Ok(false);
                }
                let count = if let Value::List(items) = &list { items.len() } else { 0 };
                let mut bytes = vec![0; layouts[0].size(count)];
                layouts[0].pack(&list, &mut bytes);
                (bytes.into(), layouts, Supply::List(list, layouts[0].clone()))
            }
            (ResourceKind::Buffer { contents: Contents::Scene(name), layouts }, supply) => {
                let bytes = world.feed.buffer(name).cloned().unwrap_or_default();
                let fits = matches!(&self.sides[0], Some(Memory::Buffer(buffer)) if buffer.size() >= least_size(layouts));
                if fits && matches!(supply, Some(Supply::Bytes(known)) if std::ptr::eq(&**known, &*bytes)) {
                    return Ok(false);
                }
                (bytes.clone(), layouts, Supply::Bytes(bytes))
            }
            _ => return Ok(false),
        };
        let size = least_size(layouts).max(bytes.len() as u64);
        if size > gpu.max_buffer() {
            let (name, needed, limit) = (&resource.name, size >> 20, gpu.max_buffer() >> 20);
            let message = format!("`{name}` takes {needed} MiB, and this GPU binds at most {limit} MiB");
            return Err(Fault::Unfit(resource.location.error(message)));
        }
        let is_new = gpu.checked(|| self.write(gpu, &bytes, size))?;
        self.supply = Some(supply);
        Ok(is_new)
    }

    /// The buffer has exactly `size` bytes, so that `arrayLength` tells the truth.
    fn write(&mut self, gpu: &Gpu, bytes: &[u8], size: u64) -> bool {
        let (buffer, is_new) = match &self.sides[0] {
            Some(Memory::Buffer(buffer)) if buffer.size() == size && bytes.len() as u64 == size => {
                (buffer.clone(), false)
            }
            _ => (gpu.buffer(&self.slot.name, size, BUFFER_USAGE), true),
        };
        gpu.queue.write_buffer(&buffer, 0, bytes);
        self.sides[0] = Some(Memory::Buffer(buffer));
        is_new
    }

    /// How many bytes of a buffer hold items: an empty list still needs room for one.
    pub fn filled(&self) -> u64 {
        match (&self.slot.shape, &self.supply) {
            (Shape::Buffer { bytes, .. }, _) => *bytes,
            (_, Some(Supply::Bytes(bytes))) => bytes.len() as u64,
            (_, Some(Supply::List(Value::List(items), layout))) => layout.size(items.len()) as u64,
            _ => 0,
        }
    }
}

fn least_size(layouts: &[Layout]) -> u64 {
    layouts.iter().map(|layout| layout.size(1) as u64).max().unwrap_or(4)
}

fn upload_image(gpu: &Gpu, name: &str, image: &Picture) -> Result<wgpu::TextureView, Fault> {
    let levels = image.size[0].max(image.size[1]).ilog2() + 1;
    let view = gpu.checked(|| {
        gpu.texture(name, image.size, wgpu::TextureFormat::Rgba8Unorm, levels, wgpu::TextureUsages::empty())
    })?;
    let texture = view.texture();
    gpu.submit("mipmaps", |encoder| {
        let rows = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(4 * image.size[0]),
            rows_per_image: None,
        };
        gpu.queue.write_texture(texture.as_image_copy(), &image.rgba, rows, texture.size());
        let level = |base_mip_level| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                base_mip_level,
                mip_level_count: Some(1),
                ..Default::default()
            })
        };
        for finer in 0..levels - 1 {
            gpu.blit(encoder, Blit::Shrink, &level(finer), &level(finer + 1));
        }
    })?;
    Ok(view)
}

pub fn texture_format(format: Format) -> wgpu::TextureFormat {
    use wgpu::TextureFormat as To;
    match format {
        Format::R8Unorm => To::R8Unorm,
        Format::Rg8Unorm => To::Rg8Unorm,
        Format::Rgba8Unorm => To::Rgba8Unorm,
        Format::R16Float => To::R16Float,
        Format::Rg16Float => To::Rg16Float,
        Format::Rgba16Float => To::Rgba16Float,
        Format::R32Float => To::R32Float,
        Format::Rg32Float => To::Rg32Float,
        Format::Rgba32Float => To::Rgba32Float,
        Format::R32Uint => To::R32Uint,
        Format::Rg32Uint => To::Rg32Uint,
        Format::Rgba32Uint => To::Rgba32Uint,
        Format::R32Sint => To::R32Sint,
    }
}
