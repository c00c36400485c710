//! What a build's calls bind besides slots, and the bind groups made from it all.

use std::collections::HashMap;

use index_vec::IndexVec;

use super::build::Build;
use super::device::Gpu;
use super::fault::Fault;
use super::objects::bind_group;
use super::readback::Readback;
use super::storage::{BUFFER_USAGE, Memory, Stored};
use super::texture::view;
use crate::effect::{Argument, Call, Filter, PassId, Sampling, SlotId, Wrap};
use crate::shader::{Binding, Resource};

/// Each stage of each pass has a word of the guard buffer to itself, at an offset that every adapter can bind.
const GUARD_STRIDE: u64 = 256;
const MAX_STAGES: usize = 2;

/// A schedule that changes with every frame must not gather bind groups without end.
const MAX_GROUPS: usize = 16_384;

/// A pass, one of its stages, and each argument with the side of the pair that it means.
type GroupKey = (PassId, usize, Vec<(Argument, usize)>);

#[derive(Default)]
pub struct Bindings {
    uniforms: Option<wgpu::Buffer>,
    guard: Option<wgpu::Buffer>,
    samplers: HashMap<Sampling, wgpu::Sampler>,
    groups: HashMap<GroupKey, wgpu::BindGroup>,
}

impl Bindings {
    /// Drops the bind groups, since memory that they point at was replaced.
    pub fn forget(&mut self) {
        self.groups.clear();
    }

    pub fn set_uniforms(&mut self, gpu: &Gpu, bytes: &[u8]) {
        let size = bytes.len() as u64;
        if self.uniforms.as_ref().map_or(0, wgpu::Buffer::size) < size {
            let usage = wgpu::BufferUsages::UNIFORM | BUFFER_USAGE;
            self.uniforms = Some(gpu.buffer("uniforms", size.next_power_of_two(), usage));
            self.forget();
        }
        if let Some(buffer) = &self.uniforms {
            gpu.queue.write_buffer(buffer, 0, bytes);
        }
    }

    pub fn group(
        &mut self,
        build: &Build,
        stored: &mut IndexVec<SlotId, Stored>,
        call: &Call,
        stage: usize,
    ) -> wgpu::BindGroup {
        let sided = call.groups[stage].iter().map(|&argument| match argument {
            Argument::Slot { slot, writable } => {
                (argument, stored[slot].front ^ usize::from(writable && call.swaps.contains(&slot)))
            }
            _ => (argument, 0),
        });
        let key = (call.pass, stage, sided.collect());
        if let Some(group) = self.groups.get(&key) {
            return group.clone();
        }
        if self.groups.len() >= MAX_GROUPS {
            self.forget();
        }
        let group = self.create(build, stored, &key);
        self.groups.insert(key, group.clone());
        group
    }

    fn create(
        &mut self,
        build: &Build,
        stored: &mut IndexVec<SlotId, Stored>,
        (pass, stage, arguments): &GroupKey,
    ) -> wgpu::BindGroup {
        enum Held {
            Whole(Memory),
            Part(wgpu::Buffer, u64, u64),
            Sampler(wgpu::Sampler),
        }
        let gpu = &build.gpu;
        let mut hold = |(&(argument, side), variable): (&(Argument, usize), &Binding)| match argument {
            Argument::Slot { slot, .. } => Held::Whole(seen_by(variable, stored[slot].side(gpu, side))),
            Argument::Uniform { offset, size } => {
                Held::Part(self.uniforms.clone().expect("uniforms are set first"), offset as u64, size as u64)
            }
            Argument::Guard => {
                let size = guard_offset(build.plan.passes.next_idx(), 0);
                let guard = self.guard.get_or_insert_with(|| gpu.buffer("loop guard", size, BUFFER_USAGE));
                Held::Part(guard.clone(), guard_offset(*pass, *stage), 4)
            }
            Argument::Sampler(sampling) => {
                Held::Sampler(self.samplers.entry(sampling).or_insert_with(|| sampler(gpu, sampling)).clone())
            }
        };
        let variables = &build.plan.passes[*pass].stages[*stage].entry.bindings;
        let added = build.added(*pass, *stage).map(|buffer| Held::Whole(Memory::Buffer(buffer.clone())));
        let held: Vec<_> = arguments.iter().zip(variables).map(&mut hold).chain(added).collect();
        let resources = held.iter().map(|held| match held {
            Held::Whole(Memory::Buffer(buffer)) => buffer.as_entire_binding(),
            Held::Whole(Memory::Texture(view)) => wgpu::BindingResource::TextureView(view),
            Held::Part(buffer, offset, size) => wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer,
                offset: *offset,
                size: wgpu::BufferSize::new(*size),
            }),
            Held::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
        });
        bind_group(
            &gpu.device,
            &build.plan.passes[*pass].name,
            &build.program(*pass).layouts[*stage],
            resources,
        )
    }

    /// Reads the guard buffer and clears it.
    pub fn check_guard(&self, build: &Build) -> Result<(), Fault> {
        let Some(guard) = &self.guard else { return Ok(()) };
        let readback = Readback::start(&build.gpu, guard.size(), |encoder, staging| {
            encoder.copy_buffer_to_buffer(guard, 0, staging, 0, guard.size());
            encoder.clear_buffer(guard, 0, None);
        })?;
        let cut_short = readback.wait(|bytes| {
            build.plan.passes.iter_enumerated().find_map(|(id, pass)| {
                pass.stages.iter().enumerate().find_map(|(place, stage)| {
                    let word: u32 =
                        bytemuck::pod_read_unaligned(&bytes[guard_offset(id, place) as usize..][..4]);
                    stage.entry.loops.get(word.checked_sub(1)? as usize)
                })
            })
        })?;
        cut_short.map_or(Ok(()), |location| {
            let note = "if it is only long, raise `loop_budget` under `[engine]` in config.toml";
            Err(Fault::Endless(location.error("this loop did not end, and was cut short").note(note)))
        })
    }
}

/// A variable may see a cube as an array, and one that stores sees the finest level alone.
fn seen_by(variable: &Binding, memory: Memory) -> Memory {
    let Memory::Texture(whole) = &memory else { return memory };
    Memory::Texture(match variable.resource {
        Resource::StorageTexture { dimension, .. } => view(whole.texture(), dimension, Some(0)),
        Resource::Texture { dimension, .. } => view(whole.texture(), dimension, None),
        _ => unreachable!("only a texture's variable is bound to one"),
    })
}

fn guard_offset(pass: PassId, stage: usize) -> u64 {
    (pass.index() * MAX_STAGES + stage) as u64 * GUARD_STRIDE
}

fn sampler(gpu: &Gpu, sampling: Sampling) -> wgpu::Sampler {
    let address = match sampling.wrap {
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
    };
    let (filter, mipmap_filter) = match sampling.filter {
        Filter::Linear => (wgpu::FilterMode::Linear, wgpu::MipmapFilterMode::Linear),
        Filter::Nearest => (wgpu::FilterMode::Nearest, wgpu::MipmapFilterMode::Nearest),
    };
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        label: Some("sampler"),
        address_mode_u: address,
        address_mode_v: address,
        address_mode_w: address,
        mag_filter: filter,
        min_filter: filter,
        mipmap_filter,
        lod_max_clamp: if sampling.mipmaps { f32::MAX } else { 0.0 },
        ..Default::default()
    })
}
