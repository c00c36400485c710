//! Pipelines, compiled in parallel and remembered by what they were made from.

use std::borrow::Cow;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};

use indexmap::IndexMap;
use parking_lot::Mutex;

use super::device::{Fault, Gpu};
use super::storage::DEPTH_FORMAT;
use super::texture::{SAMPLES, texture_format, view_dimension};
use super::workarounds::Driver;
use crate::diagnostic::Diagnostic;
use crate::effect::{Blend, Cull, Format, Pass, Plan, Raster, Work};
use crate::shader::{Binding, Entry, Resource};

/// Enough for a few large effects. What a running effect holds stays alive regardless.
const REMEMBERED: usize = 96;
/// Enough for a run of undos, and few enough that editing one pass neither fills the memory nor evicts the others.
const REMEMBERED_PER_PASS: usize = 16;

/// Drivers and naga's back ends recurse over a shader's nesting.
const COMPILER_STACK: usize = 64 << 20;

/// Asking reads several files, so it is done once.
static PROCESSORS: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

pub struct Program {
    pub pipeline: Pipeline,
    pub layouts: Vec<wgpu::BindGroupLayout>,
}

pub enum Pipeline {
    Compute(wgpu::ComputePipeline),
    Render(wgpu::RenderPipeline),
}

type Key = (Vec<u64>, Option<Raster>);
type Compiled = Result<Arc<Program>, Fault>;

/// The least recently used first. An entry is empty while its compile runs, so that others wait for it.
#[derive(Default)]
pub struct Programs {
    known: Mutex<IndexMap<Key, Remembered>>,
    compiled: AtomicU64,
}

struct Remembered {
    /// The file and name of the pass that last wanted it.
    pass: (String, String),
    cell: Arc<OnceLock<Compiled>>,
}

impl Programs {
    pub fn compiled(&self) -> u64 {
        self.compiled.load(Ordering::Relaxed)
    }

    fn cell(&self, pass: &Pass) -> Arc<OnceLock<Compiled>> {
        let key = key(pass);
        let mut known = self.known.lock();
        let cell = known.shift_remove(&key).map(|remembered| remembered.cell).unwrap_or_default();
        let owner = (pass.stages[0].entry.location.file.clone(), pass.name.clone());
        let versions: Vec<usize> = (0..known.len()).filter(|&index| known[index].pass == owner).collect();
        known.insert(key, Remembered { pass: owner, cell: cell.clone() });
        if versions.len() >= REMEMBERED_PER_PASS {
            known.shift_remove_index(versions[0]);
        } else if known.len() > REMEMBERED {
            known.shift_remove_index(0);
        }
        cell
    }
}

fn key(pass: &Pass) -> Key {
    let raster = match &pass.work {
        Work::Draw { raster, .. } => Some(raster.clone()),
        _ => None,
    };
    (pass.stages.iter().map(|stage| stage.entry.key).collect(), raster)
}

/// A plan with every pipeline built.
pub struct Build {
    pub plan: Arc<Plan>,
    pub gpu: Arc<Gpu>,
    /// By pass; none for one that runs no shader.
    programs: Vec<Option<Arc<Program>>>,
}

impl Build {
    /// Compiles what is not remembered. Gives `None` if `is_wanted` stops holding before that is done.
    pub fn new(
        gpu: &Arc<Gpu>,
        plan: &Arc<Plan>,
        is_wanted: &(dyn Fn() -> bool + Sync),
    ) -> Option<Result<Self, Diagnostic>> {
        let mut entries = plan.passes.iter().flat_map(|pass| &pass.stages).map(|stage| &stage.entry);
        if let Some(refusal) =
            entries.find_map(|entry| entry.software_refusal.clone()).filter(|_| gpu.is_software())
        {
            return Some(Err(refusal));
        }
        let cells: Vec<_> = plan
            .passes
            .iter()
            .map(|pass| (!pass.stages.is_empty()).then(|| gpu.programs.cell(pass)))
            .collect();
        let missing = cells.iter().zip(&plan.passes).filter_map(|(cell, pass)| Some((cell.as_ref()?, pass)));
        let missing: Vec<_> = missing.filter(|(cell, _)| cell.get().is_none()).collect();
        let next = AtomicUsize::new(0);
        let work = || {
            while is_wanted()
                && let Some((cell, pass)) = missing.get(next.fetch_add(1, Ordering::Relaxed))
            {
                cell.get_or_init(|| {
                    gpu.programs.compiled.fetch_add(1, Ordering::Relaxed);
                    gpu.checked(|| Arc::new(compile(gpu, pass)))
                });
            }
        };
        // Not on the shared pool, where a long compile would hold up the physics.
        std::thread::scope(|scope| {
            for _ in missing.iter().take(*PROCESSORS).take_while(|_| is_wanted()) {
                let thread = std::thread::Builder::new().name("compiler".into()).stack_size(COMPILER_STACK);
                thread.spawn_scoped(scope, work).expect("the system can start a thread");
            }
        });

        let mut programs = Vec::new();
        for (cell, pass) in cells.iter().zip(&plan.passes) {
            programs.push(match cell.as_ref().map(|cell| cell.get()) {
                None => None,
                Some(None) => return None,
                Some(Some(Ok(program))) => Some(program.clone()),
                Some(Some(Err(fault))) => {
                    let message = format!("the GPU cannot run the pass `{}`: {fault}", pass.name);
                    let error = pass.stages[0].entry.location.error(&message);
                    return Some(Err(match Driver::remedy(&message) {
                        Some(remedy) => error.note(remedy),
                        None => error,
                    }));
                }
            });
        }
        Some(Ok(Self { plan: plan.clone(), gpu: gpu.clone(), programs }))
    }

    pub(super) fn program(&self, pass: usize) -> &Program {
        self.programs[pass].as_ref().expect("a pass with a shader has a program")
    }
}

fn compile(gpu: &Gpu, pass: &Pass) -> Program {
    let device = &gpu.device;
    let label = Some(pass.name.as_str());
    let entries: Vec<&Entry> = pass.stages.iter().map(|stage| &*stage.entry).collect();
    let modules: Vec<_> = entries.iter().map(|entry| module(gpu, entry)).collect();
    let layouts: Vec<_> = entries.iter().map(|entry| layout(gpu, entry)).collect();
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label,
        bind_group_layouts: &layouts.iter().map(Some).collect::<Vec<_>>(),
        immediate_size: 0,
    });
    let pipeline = match &pass.work {
        Work::Draw { raster, .. } => {
            let stages = [(&modules[1], None), (&modules[0], None)];
            let formats: Vec<_> = raster.formats.iter().map(|&format| texture_format(format)).collect();
            Pipeline::Render(render_pipeline(device, &pass.name, Some(&layout), stages, &formats, raster))
        }
        _ => Pipeline::Compute(device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&layout),
            module: &modules[0],
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        })),
    };
    Program { pipeline, layouts }
}

fn module(gpu: &Gpu, entry: &Entry) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Naga(Cow::Owned(gpu.driver.module(entry, &gpu.device.limits())));
    let checks =
        wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: this drops only wgpu's own counter in each loop, which is sound where every loop ends. An entry's
    // loops are proven to, are built in, or carry our guard.
    unsafe {
        gpu.device.create_shader_module_trusted(
            wgpu::ShaderModuleDescriptor { label: Some(&entry.name), source },
            checks,
        )
    }
}

fn layout(gpu: &Gpu, entry: &Entry) -> wgpu::BindGroupLayout {
    let visibility = match entry.stage {
        naga::ShaderStage::Vertex => wgpu::ShaderStages::VERTEX,
        naga::ShaderStage::Fragment => wgpu::ShaderStages::FRAGMENT,
        _ => wgpu::ShaderStages::COMPUTE,
    };
    let entries = (0..).zip(&entry.bindings);
    let entries = entries.map(|(binding, bound)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility,
        ty: binding_type(bound, gpu.driver.stores_uniforms(entry, &gpu.device.limits())),
        count: None,
    });
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some(&entry.name),
        entries: &entries.collect::<Vec<_>>(),
    })
}

fn binding_type(binding: &Binding, stores_uniforms: bool) -> wgpu::BindingType {
    use wgpu::{BindingType, BufferBindingType, StorageTextureAccess, TextureSampleType};
    let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    match binding.resource {
        Resource::Uniform { .. } | Resource::Literals(_) if stores_uniforms => {
            buffer(BufferBindingType::Storage { read_only: true })
        }
        Resource::Uniform { .. } | Resource::Literals(_) => buffer(BufferBindingType::Uniform),
        Resource::Storage { writable, .. } => buffer(BufferBindingType::Storage { read_only: !writable }),
        Resource::Guard => buffer(BufferBindingType::Storage { read_only: false }),
        Resource::Sampler { .. } => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        Resource::Texture { kind, dimension, sampled } => {
            let sample_type = match kind {
                naga::ScalarKind::Uint => TextureSampleType::Uint,
                naga::ScalarKind::Sint => TextureSampleType::Sint,
                _ => TextureSampleType::Float { filterable: sampled },
            };
            BindingType::Texture {
                sample_type,
                view_dimension: view_dimension(dimension),
                multisampled: false,
            }
        }
        Resource::StorageTexture { format, dimension, access } => {
            let access = match access {
                _ if access.contains(naga::StorageAccess::ATOMIC) => StorageTextureAccess::Atomic,
                naga::StorageAccess::LOAD => StorageTextureAccess::ReadOnly,
                naga::StorageAccess::STORE => StorageTextureAccess::WriteOnly,
                _ => StorageTextureAccess::ReadWrite,
            };
            let format = Format::of_storage(format).expect("it was matched with a target's format");
            BindingType::StorageTexture {
                access,
                format: texture_format(format),
                view_dimension: view_dimension(dimension),
            }
        }
    }
}

/// `stages` is the vertex stage and the fragment stage, each with its entry point where the module has several.
pub fn render_pipeline(
    device: &wgpu::Device,
    label: &str,
    layout: Option<&wgpu::PipelineLayout>,
    [vertex, fragment]: [(&wgpu::ShaderModule, Option<&str>); 2],
    formats: &[wgpu::TextureFormat],
    raster: &Raster,
) -> wgpu::RenderPipeline {
    let target = |&format| {
        Some(wgpu::ColorTargetState {
            format,
            blend: blend(raster.blend),
            write_mask: wgpu::ColorWrites::ALL,
        })
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(label),
        layout,
        vertex: wgpu::VertexState {
            module: vertex.0,
            entry_point: vertex.1,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module: fragment.0,
            entry_point: fragment.1,
            compilation_options: Default::default(),
            targets: &formats.iter().map(target).collect::<Vec<_>>(),
        }),
        primitive: wgpu::PrimitiveState {
            topology: match raster.strip {
                true => wgpu::PrimitiveTopology::TriangleStrip,
                false => wgpu::PrimitiveTopology::TriangleList,
            },
            cull_mode: match raster.cull {
                Cull::None => None,
                Cull::Back => Some(wgpu::Face::Back),
                Cull::Front => Some(wgpu::Face::Front),
            },
            ..Default::default()
        },
        depth_stencil: raster.depth.then(|| wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::LessEqual),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState {
            count: if raster.multisample { SAMPLES } else { 1 },
            ..Default::default()
        },
        multiview_mask: None,
        cache: None,
    })
}

fn blend(blend: Blend) -> Option<wgpu::BlendState> {
    let combine = |operation| {
        let part = wgpu::BlendComponent {
            src_factor: wgpu::BlendFactor::One,
            dst_factor: wgpu::BlendFactor::One,
            operation,
        };
        wgpu::BlendState { color: part, alpha: part }
    };
    match blend {
        Blend::None => None,
        Blend::Alpha => Some(wgpu::BlendState::ALPHA_BLENDING),
        Blend::Premultiplied => Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        Blend::Add => Some(combine(wgpu::BlendOperation::Add)),
        Blend::Max => Some(combine(wgpu::BlendOperation::Max)),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::shader::Compiler;

    #[test]
    fn a_superseded_build_compiles_nothing_more() {
        let files =
            HashMap::from([("a.wgsl", "@fragment fn main() -> @location(0) vec4f { return vec4f(); }")]);
        let plan = Arc::new(Plan::load("a.wgsl", &files, &Compiler::default(), 1).unwrap());
        let gpu = Gpu::open().unwrap();
        for (is_wanted, is_built, compiled) in [(false, false, 0), (true, true, 1), (false, true, 1)] {
            let build = Build::new(&gpu, &plan, &|| is_wanted);
            assert_eq!((build.is_some_and(|build| build.is_ok()), gpu.compiled()), (is_built, compiled));
        }
    }
}
