//! The memory behind a schedule's slots. It is allocated on first use, and starts as zeros.

use std::collections::HashMap;
use std::sync::Arc;

use bytes::Bytes;

use super::blit::Blit;
use super::device::Gpu;
use super::fault::Fault;
use super::frame::{Frame, filterable};
use super::texture::{DEPTH_FORMAT, Descriptor, Layer, texture_format};
use super::upload::upload;
use crate::effect::{Contents, Plan, ResourceKind, Shape, Slot, World};
use crate::params::{Layout, Value};
use crate::texture::{Dimension, Image, Request};

/// What an effect's images hold, by resource name.
pub type Images = HashMap<String, Supplied>;

#[derive(Clone)]
pub enum Supplied {
    Image(Arc<Image>),
    /// Another effect's picture.
    Frame(Frame),
}

/// By identity, so that no texel is read.
impl PartialEq for Supplied {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Image(a), Self::Image(b)) => Arc::ptr_eq(a, b),
            (Self::Frame(a), Self::Frame(b)) => a.id() == b.id(),
            _ => false,
        }
    }
}

pub const BUFFER_USAGE: wgpu::BufferUsages =
    wgpu::BufferUsages::STORAGE.union(wgpu::BufferUsages::COPY_SRC).union(wgpu::BufferUsages::COPY_DST);

#[derive(Clone)]
pub enum Memory {
    Buffer(wgpu::Buffer),
    Texture(wgpu::TextureView),
}

impl Memory {
    pub fn buffer(self) -> wgpu::Buffer {
        let Self::Buffer(buffer) = self else { unreachable!("the caller picks a buffer's slot") };
        buffer
    }

    pub fn texture(self) -> wgpu::Texture {
        let Self::Texture(view) = self else { unreachable!("the caller picks a target's slot") };
        view.texture().clone()
    }
}

/// What a supplied slot was last filled from.
#[derive(Clone)]
enum Supply {
    List(Value, Layout),
    Bytes(Bytes),
    Image(Supplied),
}

/// A clone shares its memory.
#[derive(Clone)]
pub struct Stored {
    pub slot: Slot,
    /// The second is only for a ping-pong pair.
    sides: [Option<Memory>; 2],
    /// Which side holds the contents.
    pub front: usize,
    /// Whether it was last drawn at an offset, or made from what was.
    pub has_offset: bool,
    depth: Option<wgpu::TextureView>,
    /// What multisampled passes draw to, and then average into the target.
    samples: Option<wgpu::TextureView>,
    supply: Option<Supply>,
}

impl Stored {
    pub fn new(slot: Slot) -> Self {
        Self {
            slot,
            sides: [None, None],
            front: 0,
            has_offset: false,
            depth: None,
            samples: None,
            supply: None,
        }
    }

    pub fn contents(&mut self, gpu: &Gpu) -> Memory {
        self.side(gpu, self.front)
    }

    pub fn side(&mut self, gpu: &Gpu, side: usize) -> Memory {
        let Slot { name, shape, .. } = &self.slot;
        let create = || match *shape {
            Shape::Target { .. } => Memory::Texture(descriptor(shape).create(&gpu.device, name)),
            Shape::Buffer { bytes, .. } => Memory::Buffer(gpu.buffer(name, bytes, BUFFER_USAGE)),
            Shape::Supplied => unreachable!("supplied slots are filled before any pass runs"),
        };
        self.sides[side].get_or_insert_with(create).clone()
    }

    /// A layer of one side of a target, to draw to.
    pub fn layer(&mut self, gpu: &Gpu, side: usize, layer: u32) -> Layer {
        let Memory::Texture(view) = self.side(gpu, side) else { unreachable!("only targets are drawn to") };
        match self.slot.shape {
            Shape::Target { dimension: Dimension::Flat, mipmaps: false, .. } => Layer::whole(&view),
            _ => Layer::of(view.texture(), 0, layer),
        }
    }

    pub fn samples(&mut self, gpu: &Gpu) -> Layer {
        let descriptor =
            Descriptor { multisample: true, mipmaps: false, storage: false, ..descriptor(&self.slot.shape) };
        Layer::whole(self.samples.get_or_insert_with(|| descriptor.create(&gpu.device, "samples")))
    }

    pub fn depth(&mut self, gpu: &Gpu, layer: u32, multisample: bool) -> Layer {
        let Descriptor { size, .. } = descriptor(&self.slot.shape);
        let dimension = if size[2] > 1 { Dimension::Array } else { Dimension::Flat };
        let descriptor =
            Descriptor { size, dimension, format: DEPTH_FORMAT, mipmaps: false, storage: false, multisample };
        self.depth.take_if(|depth| (depth.texture().sample_count() > 1) != multisample);
        let depth = self.depth.get_or_insert_with(|| descriptor.create(&gpu.device, "depth"));
        Layer::of(depth.texture(), 0, layer)
    }

    /// Uploads a list, a scene's buffer or an image that has changed. Tells whether that took new memory.
    pub fn supply(&mut self, gpu: &Gpu, plan: &Plan, world: &World, images: &Images) -> Result<bool, Fault> {
        let resource = &plan.resources[self.slot.resource];
        let (bytes, layouts, supply) = match (&resource.kind, &self.supply) {
            (ResourceKind::Image { request, .. }, _) => {
                return self.supply_image(gpu, &images[&resource.name], request);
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

    fn supply_image(&mut self, gpu: &Gpu, image: &Supplied, request: &Request) -> Result<bool, Fault> {
        let earlier = match (&self.sides[0], &self.supply) {
            (Some(Memory::Texture(view)), Some(Supply::Image(last))) => Some((view, last)),
            _ => None,
        };
        let view = match (image, earlier) {
            (_, Some((_, last))) if last == image => return Ok(false),
            (Supplied::Image(image), Some((view, Supplied::Image(last))))
                if (last.dimension, last.mipmaps) == (image.dimension, image.mipmaps) =>
            {
                upload(gpu, &self.slot.name, image, Some(view))?
            }
            (Supplied::Image(image), _) => upload(gpu, &self.slot.name, image, None)?,
            (Supplied::Frame(frame), _) => self.draw_frame(gpu, frame, request)?,
        };
        let is_new = earlier.is_none_or(|(known, _)| *known != view);
        self.sides[0] = Some(Memory::Texture(view));
        self.has_offset = matches!(image, Supplied::Frame(frame) if frame.has_offset);
        self.supply = Some(Supply::Image(image.clone()));
        Ok(is_new)
    }

    /// A texture that holds a frame, with mipmaps. It is the last frame's, where that fits.
    fn draw_frame(&self, gpu: &Gpu, frame: &Frame, request: &Request) -> Result<wgpu::TextureView, Fault> {
        let &Request { flip, srgb, dimension, .. } = request;
        let format = if srgb { wgpu::TextureFormat::Rgba16Float } else { filterable(&[frame]) };
        let view = match (&self.sides[0], &self.supply) {
            (Some(Memory::Texture(view)), Some(Supply::Image(Supplied::Frame(last))))
                if last.size() == frame.size() && view.texture().format() == format =>
            {
                view.clone()
            }
            _ => {
                let descriptor =
                    Descriptor { dimension, mipmaps: true, ..Descriptor::flat(frame.size(), format) };
                gpu.checked(|| descriptor.create(&gpu.device, &self.slot.name))?
            }
        };
        let finest = Layer::of(view.texture(), 0, 0);
        gpu.submit("inner effect", |encoder| {
            gpu.blitter.draw(encoder, Blit::AsImage { flip, srgb }, &frame.view, &finest);
            gpu.blitter.make_mipmaps(encoder, view.texture());
        })?;
        Ok(view)
    }

    /// All the memory that it holds, to within its mipmaps.
    pub fn bytes(&self) -> u64 {
        let bytes = |memory: &Memory| match memory {
            Memory::Buffer(buffer) => buffer.size(),
            Memory::Texture(view) => {
                view.texture().format().theoretical_memory_footprint(view.texture().size())
            }
        };
        self.sides.iter().flatten().map(bytes).sum()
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

fn descriptor(target: &Shape) -> Descriptor {
    let &Shape::Target { size: [width, height], layers, dimension, format, storage, mipmaps } = target else {
        unreachable!("the caller picks a target's slot")
    };
    let (size, format) = ([width, height, layers], texture_format(format));
    Descriptor { size, dimension, format, mipmaps, storage, multisample: false }
}

fn least_size(layouts: &[Layout]) -> u64 {
    layouts.iter().map(|layout| layout.size(1) as u64).max().unwrap_or(4)
}
